package heat

import (
	"slices"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// A group is machines that are copied together, with all that is on them.
type group struct {
	scale
	servers  []*node
	policy   *plan.Group // the scaling policy that asks for it, or nil
	resource *resource
	alarms   []alarm

	member  *template // nil if the group is bare
	values  object    // of the member's parameters
	passed  map[string]*parameter
	exposed map[string]string
}

// A scale has values of the plan. Any may be nil.
type scale struct{ least, most, initial, step, cooldown any }

// newGroup is named after its first machine, which outlasts any policy's name.
func (t *translator) newGroup(servers []*node, s scale) *group {
	s.least = given(s.least, s.initial, int64(1))
	s.initial = given(s.initial, s.least)
	s.most = given(s.most, s.initial)
	if order, ok := tosca.Compare(s.least, s.most); ok && order > 0 {
		t.gap(target.Unrealisable, servers[0], "It is to have at least %s copies, and at most %s.", text(s.least), text(s.most))
	}
	// The profile's default of one copy gives way to the limits that are set.
	if order, ok := tosca.Compare(s.initial, s.least); ok && order < 0 {
		s.initial = s.least
	}
	if order, ok := tosca.Compare(s.initial, s.most); ok && order > 0 {
		t.note(servers[0], "It starts with %s copies, which is the most that it may have.", text(s.most))
		s.initial = s.most
	}
	g := &group{scale: s, servers: servers, resource: t.part(servers[0], "group")}
	for _, n := range servers {
		n.group = g
	}
	t.groups = append(t.groups, g)
	return g
}

// ungrouped returns the machines of a policy that no other has made a group of.
func (t *translator) ungrouped(policy *plan.Group) []*node {
	var free []*node
	for _, s := range t.serversUnder(t.targets(policy)) {
		if s.group == nil {
			free = append(free, s)
		} else {
			t.gap(target.Incomplete, s, "A machine on OpenStack follows only one rule of scaling, so not %q.", policy.Name)
		}
	}
	return free
}

// ownScale is what a machine says of its own copies.
func ownScale(n *node) scale {
	own, profile := n.Capabilities["scalable"], n.Properties["vdu_profile"]
	s := scale{
		least:   given(own["min_instances"], at(profile, "min_number_of_instances")),
		most:    given(own["max_instances"], at(profile, "max_number_of_instances")),
		initial: given(own["count"], own["default_instances"]),
	}
	// A count beside limits that are left at one is a fixed number of copies.
	if s.initial != nil && s.least == int64(1) && s.most == int64(1) {
		s.least, s.most = s.initial, s.initial
	}
	return s
}

func (t *translator) planScaling(policy *plan.Group) {
	servers := t.ungrouped(policy)
	if len(servers) == 0 {
		t.note(nil, "The rule %q has no machine to scale, and is not enforced.", policy.Name)
		return
	}
	p, s := policy.Properties, ownScale(servers[0])
	if given(p["min_instances"], p["max_instances"]) != nil {
		s.initial = nil
	}
	g := t.newGroup(servers, scale{
		least: given(p["min_instances"], s.least), most: given(p["max_instances"], s.most),
		initial: given(p["default_instances"], s.initial), step: p["increment"], cooldown: p["cooldown"],
	})
	g.policy = policy
	t.planLoadAlarms(g)
	t.planTriggers(policy, g)
	t.leaveOutOf(policy, "targets", "min_instances", "max_instances", "default_instances", "increment", "cooldown", "cpu_high", "cpu_low")
}

// planCopies makes groups of the machines that ask for copies themselves.
func (t *translator) planCopies() {
	for _, n := range t.nodes {
		if !n.created() || n.group != nil {
			continue
		}
		s := ownScale(n)
		single := func(v any) bool { return v == nil || v == int64(1) }
		switch {
		case single(s.least) && single(s.most) && single(s.initial):
		case n.machine != nil:
			t.newGroup([]*node{n}, s)
		default:
			t.note(n, "It runs once on each machine that it is on, and is not scaled by itself.")
		}
	}
}

// etsiScaling names the policy types that planAspects reads.
var etsiScaling = []string{"ScalingAspects", "VduScalingAspectDeltas", "VduInitialDelta", "InstantiationLevels", "VduInstantiationLevels"}

// planAspects makes a group of the machines that one of ETSI's aspects scales alike.
func (t *translator) planAspects() {
	var aspects, level any
	for _, policy := range t.plan.Policies {
		if is(policy, etsi+"ScalingAspects") {
			aspects = policy.Properties["aspects"]
		}
		if is(policy, etsi+"InstantiationLevels") {
			level = policy.Properties["default_level"]
		}
	}
	initial, steps, aspectOf := map[*node]any{}, map[*node]any{}, map[*node]any{}
	for _, policy := range t.plan.Policies {
		p := policy.Properties
		for _, id := range policy.Nodes {
			switch n := t.byID[id]; {
			case is(policy, etsi+"VduInitialDelta"):
				initial[n] = given(initial[n], at(p["initial_delta"], "number_of_instances"))
			case is(policy, etsi+"VduInstantiationLevels"):
				initial[n] = given(at(p["levels"], level, "number_of_instances"), initial[n])
			case is(policy, etsi+"VduScalingAspectDeltas"):
				deltas := list(at(aspects, p["aspect"], "step_deltas"))
				aspectOf[n], steps[n] = text(p["aspect"]), at(p["deltas"], at(deltas, int64(0)), "number_of_instances")
				if steps[n] == nil || slices.ContainsFunc(deltas, func(delta any) bool { return !tosca.Equal(delta, deltas[0]) }) {
					t.note(n, "The steps of %q are not all given or not all alike, so it is scaled by %s at a time.", aspectOf[n], text(given(steps[n], int64(1))))
				}
			}
		}
	}
	alike := map[string]*group{}
	for _, n := range t.nodes {
		s := ownScale(n)
		s.initial, s.step = initial[n], steps[n]
		if n.machine == nil || n.group != nil || s.initial == nil && aspectOf[n] == nil || s.least == int64(1) && s.most == int64(1) {
			continue
		}
		key := tosca.Format([]any{given(aspectOf[n], n.ID), s.least, s.most, s.initial, s.step})
		if g := alike[key]; g != nil {
			g.servers, n.group = append(g.servers, n), g
		} else {
			alike[key] = t.newGroup([]*node{n}, s)
		}
	}
}

// isBare reports whether a member is one server and nothing else, which needs no template of its own.
func (g *group) isBare() bool {
	n := g.servers[0]
	return len(g.servers) == 1 && !n.machine.scripted && !n.machine.balanced && !n.machine.public &&
		len(n.ports()) == 0 && len(linked(n.out, volume)) == 0
}

func (t *translator) realiseGroups() {
	for _, g := range t.groups {
		n := g.servers[0]
		cooldown := t.setting(n, "cooldown", g.cooldown)
		// Every update would undo the alarms' work, and return to this number.
		if len(g.alarms) > 0 && tosca.Equal(g.initial, g.least) {
			g.initial = nil
		}
		t.define(g.resource, n, nil, "OS::Heat::AutoScalingGroup", obj(
			"min_size", t.setting(n, "min_instances", g.least),
			"max_size", t.setting(n, "max_instances", g.most),
			"desired_capacity", t.setting(n, "default_instances", g.initial),
			"cooldown", cooldown,
		))
		if tosca.Equal(g.least, g.most) && len(g.alarms) == 0 {
			continue
		}
		out, in := t.steps(n, given(g.step, int64(1)))
		// Each signal needs a user in Keystone, which not every cloud lets Heat make.
		var condition *parameter
		if len(g.alarms) == 0 {
			condition = t.declare("signals", parameter{name: "scaling_signals", kind: "boolean", preset: false,
				description: "Whether to create the addresses at which other systems can scale the groups that have no alarm."})
			t.note(n, "Nothing says when to scale it, so it keeps its first number of copies. The parameter %q lets other systems scale it.", condition.name)
		}
		for _, way := range []field{{"scale_out", out}, {"scale_in", in}} {
			t.define(t.part(n, way.key), n, nil, "OS::Heat::ScalingPolicy", obj("auto_scaling_group_id", g.resource,
				"adjustment_type", "change_in_capacity", "scaling_adjustment", way.value, "cooldown", cooldown)).condition = condition
		}
		t.realiseAlarms(g)
	}
}

func (t *translator) steps(n *node, step any) (out, in any) {
	if whole, ok := step.(int64); ok {
		return whole, -whole
	}
	out = given(t.setting(n, "increment", step), int64(1))
	return out, obj("yaql", obj("expression", "0 - $.data", "data", out))
}
