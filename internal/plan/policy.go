package plan

import (
	"maps"
	"slices"

	"libretto/internal/tosca"
)

// SelectionPolicy is the ID of the policy type, in the profile "libretto", that
// guides a selection.
const SelectionPolicy = "libretto.Selection"

// policy is what the selection policies say to do when too few match.
type policy struct {
	given bool
	waits bool
	order *Order
}

func (s *scope) policiesOf(template *tosca.Node) []*tosca.Group {
	if s.policies == nil {
		s.policies = map[*tosca.Node][]*tosca.Group{}
		for _, g := range s.template.Policies.Values() {
			if !g.Type.Is(SelectionPolicy) {
				continue
			}
			for _, node := range members(g) {
				s.policies[node] = append(s.policies[node], g)
			}
			if len(g.Nodes)+len(g.Groups) == 0 {
				s.policies[nil] = append(s.policies[nil], g)
			}
		}
	}
	return slices.Concat(s.policies[template], s.policies[nil])
}

// readPolicy applies the policies that target the source, then those with no
// targets. Their preferences add up; the first to say so decides about waiting.
func (s *search) readPolicy() error {
	scope := s.source.scope
	decided := false
	for _, g := range scope.policiesOf(s.source.template) {
		known := len(s.problems)
		values := s.properties(scope, place{entity: &g.Entity})
		if len(s.problems) > known {
			return errReported
		}
		if only, ok := values["requirement"]; ok && only != s.selection.Requirement {
			continue
		}
		s.policy.given = true
		if err := s.readPreferences(g, values); err != nil {
			return err
		}
		if decided || !g.Properties.Has("when_too_few") && values["when_too_few"] == "fail" {
			continue
		}
		decided, s.policy.waits = true, values["when_too_few"] != "fail"
		if values["when_too_few"] == "order" {
			item, _ := values["item"].(string)
			if item == "" {
				return s.refuse(problemAt(g.Origin, nil, "policy %q says to order an item first, and names no item", g.Name))
			}
			s.policy.order = &Order{Item: item, Inputs: itemInputs(values["item_inputs"])}
		}
	}
	return nil
}

func itemInputs(v any) Values {
	_, secret := v.(Secret)
	v, _ = unwrap(v)
	entries, _ := v.(map[string]any)
	var inputs Values
	for name, entry := range entries {
		inputs = inputs.with(name, value{v: entry, secret: secret}.shown())
	}
	return inputs
}

func (s *search) readPreferences(g *tosca.Group, values Values) error {
	list, _ := values["prefer"].([]any)
	for _, entry := range list {
		fields, _ := entry.(map[string]any)
		if _, unknown := tosca.FirstPending(entry); unknown {
			continue
		}
		p := Preference{By: Ranking(tosca.Format(fields["by"])), Capability: tosca.Format(fields["capability"]),
			Property: tosca.Format(fields["property"]), Value: tosca.Format(fields["value"])}
		if p.Property == "" && !p.byLoad() {
			return s.refuse(problemAt(g.Origin, nil, "policy %q prefers by %q, and names no property", g.Name, p.By))
		}
		s.query.Prefer = append(s.query.Prefer, p)
	}
	return nil
}

func (p Preference) byLoad() bool { return p.By == LeastAllocated || p.By == MostAllocated }

// describe continues "it has".
func (p Preference) describe() string {
	switch p.By {
	case LeastAllocated:
		return "the most room left"
	case MostAllocated:
		return "the least room left"
	case Equal:
		return "the best claim, where " + p.Property + " " + p.Value + " is preferred"
	}
	return "the " + string(p.By) + " " + p.Property
}

// rank sorts candidates by the preferences, and otherwise leaves their order.
func (s *search) rank(candidates []*instance) error {
	views := make(map[*instance]*Resource, len(candidates))
	for _, candidate := range candidates {
		inst, err := s.actual(candidate)
		if err != nil {
			return err
		}
		if views[candidate], err = s.view(inst); err != nil {
			return err
		}
	}
	slices.SortStableFunc(candidates, func(a, b *instance) int { return rank(s.query.Prefer, views[a], views[b]) })
	return nil
}

// view returns as much of a node as ranking needs, with this plan's allocations.
func (s *search) view(inst *instance) (*Resource, error) {
	var view Resource
	if inst.resource != nil {
		view = *inst.resource
	}
	view.Allocated = maps.Clone(view.Allocated)
	if view.Allocated == nil {
		view.Allocated = map[Slot]float64{}
	}
	for slot := range inst.allocated {
		view.Allocated[slot] = inst.taken(slot)
	}
	if inst.resource != nil {
		return &view, nil
	}
	slots := slices.Collect(maps.Keys(inst.allocated))
	for _, p := range s.query.Prefer {
		slots = append(slots, Slot{p.Capability, p.Property})
	}
	view.Properties = Typed{}
	for _, slot := range slots {
		v, _, err := s.property(nil, place{node: inst, capability: slot.Capability}, slot.Property)
		if err != nil {
			return nil, err
		}
		into := view.Properties
		if slot.Capability != "" {
			if view.capability(slot.Capability) == nil {
				view.Capabilities = append(view.Capabilities, Capability{Name: slot.Capability, Properties: Typed{}})
			}
			into = view.capability(slot.Capability).Properties
		}
		into[slot.Property] = v.shown()
	}
	return &view, nil
}
