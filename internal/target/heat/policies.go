package heat

import (
	"slices"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/target"
)

const etsi = "tosca.policies.nfv."

func is(policy *plan.Group, typeID string) bool { return policy.Template.Type.Is(typeID) }

func (t *translator) planPolicies() {
	var monitors []*plan.Group
	for _, policy := range t.plan.Policies {
		switch {
		case is(policy, plan.SelectionPolicy), is(policy, etsi+"SupportedVnfInterface"):
		case is(policy, "tosca.policies.Placement"):
			t.planPlacement(policy)
		case is(policy, "tosca.policies.Scaling"):
			t.planScaling(policy)
		case is(policy, etsi+"SecurityGroupRule"):
			t.planRuleSet(policy, t.targets(policy))
		case slices.ContainsFunc(etsiScaling, func(name string) bool { return is(policy, etsi+name) }):
		case policy.Template.Triggers.Len() > 0:
			monitors = append(monitors, policy)
		default:
			t.note(nil, "The rule %q is not enforced, since OpenStack has nothing like it.", policy.Name)
		}
	}
	t.planAspects()
	t.planCopies()
	for _, policy := range monitors {
		t.planTriggers(policy, nil)
	}
}

// targets includes those that Tacker's policies name in a property.
func (t *translator) targets(policy *plan.Group) []*node {
	var nodes []*node
	for _, id := range policy.Nodes {
		nodes = append(nodes, t.byID[id])
	}
	scope := strings.TrimSuffix(policy.Name, policy.Template.Name)
	for _, name := range list(policy.Properties["targets"]) {
		if n := t.byID[scope+text(name)]; n != nil {
			nodes = append(nodes, n)
		} else {
			t.gap(target.Incomplete, nil, "The rule %q is about %q, which the service does not have.", policy.Name, text(name))
		}
	}
	return nodes
}

// leaveOutOf is leaveOut for a policy.
func (t *translator) leaveOutOf(policy *plan.Group, used ...string) {
	for _, name := range sortedKeys(policy.Properties) {
		if !slices.Contains(used, name) && !isBlank(policy.Properties[name]) {
			t.note(nil, "The setting %q of the rule %q is not enforced, since OpenStack has nothing like it.", name, policy.Name)
		}
	}
}

func (t *translator) planPlacement(policy *plan.Group) {
	servers := t.serversUnder(t.targets(policy))
	if len(servers) == 0 {
		t.note(nil, "The rule %q is about none of this service's machines, and is not enforced.", policy.Name)
		return
	}
	p, owner := policy.Properties, servers[0]
	if zone := given(p["availability_zone"]); zone != nil {
		for _, s := range servers {
			s.machine.zone = t.setting(s, "availability_zone", zone)
		}
	}
	t.leaveOutOf(policy, "availability_zone", "policy", "strict", "scope", "targets")
	kind := affinity(policy)
	if kind == "" {
		return
	}
	if scope := text(p["scope"]); scope != "" && scope != "nfvi_node" && strings.Contains(kind, "anti") {
		t.gap(target.Incomplete, owner, "The rule %q keeps machines on different hosts, but OpenStack cannot keep them apart by %s.", policy.Name, scope)
	}
	set := t.define(t.another(resourceName(policy.Name)+".placement"), owner, nil, "OS::Nova::ServerGroup", obj("policies", []any{kind}))
	for _, s := range servers {
		if s.machine.placement != nil {
			t.gap(target.Incomplete, s, "A machine on OpenStack follows only one rule of placement, so not %q.", policy.Name)
		} else {
			s.machine.placement = set
		}
	}
}

// affinity returns the policy of the server group that a placement asks for,
// or nothing if its type is about something else, such as a region.
func affinity(policy *plan.Group) string {
	asked := strings.ToLower(text(policy.Properties["policy"]))
	words := asked
	if asked == "" {
		words = strings.ToLower(strings.Join(policy.Template.Type.Lineage(), " "))
	}
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(words, part) })
	}
	kind := "affinity"
	switch {
	case has("anti", "spread", "apart"):
		kind = "anti-affinity"
	case !has("affinity", "colocat") && policy.Template.Type.Properties.Len() > 0:
		return ""
	}
	if policy.Properties["strict"] == false || strings.HasPrefix(asked, "soft") {
		return "soft-" + kind
	}
	return kind
}
