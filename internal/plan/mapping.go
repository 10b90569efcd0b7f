package plan

import (
	"cmp"
	"slices"

	"libretto/internal/tosca"
)

// markMapped marks the needs of a node inside a substitute that take their
// targets from the substituted node, and adds those that the template leaves out.
func markMapped(inst *instance) {
	for _, m := range inst.scope.template.Substitution.Requirements {
		for _, target := range m.Targets {
			if target.Node != inst.template || target.Requirement == "" {
				continue
			}
			dangling := false
			for i := range inst.needs {
				if n := &inst.needs[i]; n.requirement.Name == target.Requirement && n.requirement.Target == nil {
					n.mapped, dangling = true, true
				}
			}
			if def := inst.template.Type.Requirements.Get(target.Requirement); !dangling && def != nil {
				r := impliedBy(def)
				if inst.hasNeed(def.Name) {
					r.Count = tosca.Const(int64(0)) // those with targets meet the minimum
				}
				inst.needs = append(inst.needs, need{source: inst, requirement: r, implied: true, mapped: true})
			}
		}
	}
}

// passedTo returns the relationships of the substituted node that go to one
// requirement or "select" node inside, and whether more are awaited.
func (p *planner) passedTo(s *scope, to tosca.MappedRequirement) (links []*link, waits bool, err error) {
	var seen []string
	for _, m := range s.template.Substitution.Requirements {
		if !slices.Contains(m.Targets, to) || slices.Contains(seen, m.Name) {
			continue
		}
		seen = append(seen, m.Name)
		outer, outerWaits, err := p.outgoing(s.outer, m.Name)
		if err != nil {
			return nil, false, err
		}
		if s.passed[m.Name] == nil {
			if s.passed == nil {
				s.passed = map[string]map[tosca.MappedRequirement][]*link{}
			}
			s.passed[m.Name] = deal(outer, s.template.Substitution.Requirements, m.Name)
		}
		links, waits = append(links, s.passed[m.Name][to]...), waits || outerWaits
	}
	return links, waits, nil
}

// deal shares out the relationships of one requirement among its mappings.
func deal(links []*link, all []*tosca.RequirementMapping, name string) map[tosca.MappedRequirement][]*link {
	mappings := slices.DeleteFunc(slices.Clone(all), func(m *tosca.RequirementMapping) bool { return m.Name != name })
	slices.SortStableFunc(mappings, func(a, b *tosca.RequirementMapping) int {
		// What takes all the rest stays last, whatever it maps onto.
		return cmp.Or(trueFirst(a.Count != tosca.Unbounded, b.Count != tosca.Unbounded), trueFirst(isMandatory(a), isMandatory(b)))
	})
	dealt := map[tosca.MappedRequirement][]*link{}
	for _, m := range mappings {
		count := int(min(max(m.Count, 1), int64(len(links))))
		if m.Count == 0 && len(mappings) == 1 {
			count = len(links)
		}
		for _, target := range m.Targets {
			dealt[target] = append(dealt[target], links[:count]...)
		}
		links = links[count:]
	}
	return dealt
}

func isMandatory(m *tosca.RequirementMapping) bool {
	return slices.ContainsFunc(m.Targets, func(target tosca.MappedRequirement) bool {
		if target.Requirement == "" {
			return true
		}
		def := target.Node.Type.Requirements.Get(target.Requirement)
		return def != nil && def.Count.Min > 0 || slices.ContainsFunc(target.Node.Requirements, func(r *tosca.Requirement) bool {
			return r.Name == target.Requirement && r.Target == nil && !r.Optional
		})
	})
}

// takePassed gives a mapped need its share of the substituted node's targets.
// It reports whether that settles the need; if not, it is dangling like any other.
func (p *planner) takePassed(n *need) (bool, error) {
	r := n.requirement
	passed, waits, err := p.passedTo(n.source.scope, tosca.MappedRequirement{Node: n.source.template, Requirement: r.Name})
	if err != nil {
		return false, err
	}
	// Each assignment takes its count, and the last one all that there is room for.
	room, last, before := r.Def.Count.Max, true, true
	for i := range n.source.needs {
		other := &n.source.needs[i]
		switch {
		case other == n:
			before = false
		case other.requirement.Name != r.Name:
		case other.mapped && !before:
			last = false
		case other.mapped:
			passed = passed[min(other.count, len(passed)):]
			fallthrough
		default:
			room -= int64(other.count)
		}
	}
	if !last {
		room = int64(n.count)
	}
	s := p.needSearch(n)
	s.named = true
	for _, outer := range passed[:min(int64(len(passed)), max(room, 0))] {
		target, capability, err := p.enter(outer.target, outer.capability, func(inst *instance) bool { return !inst.is(r.NodeType) })
		if err != nil {
			return false, err
		}
		if own := target.capabilitiesFor(s.query); len(own) > 0 && !slices.Contains(own, capability) {
			capability = own[0]
		}
		verdict, err := s.judgeLink(n.next(target, capability), true)
		if err != nil {
			return false, err
		}
		if !verdict.fits {
			return false, s.reportPassed(target, verdict)
		}
		if err := p.join(verdict.link, verdict.shares); err != nil {
			return false, err
		}
	}
	n.awaited = waits
	return waits || len(n.links) >= n.count || r.Optional, nil
}

func (s *search) reportPassed(target *instance, v verdict) error {
	return s.report(problemAt(s.origin(), s.source, "%s is given %s by %q, which does not fit: %s",
		s.subject(), target.candidate().Name, s.source.scope.outer.id, listFailures(v.failed)))
}

// takePassedNode makes a "select" node stand for a target of the substituted
// node, if one is mapped to it. It reports whether that settles the node.
func (s *search) takePassedNode() (bool, error) {
	inst := s.source
	if inst.scope.outer == nil {
		return false, nil
	}
	passed, waits, err := s.passedTo(inst.scope, tosca.MappedRequirement{Node: inst.template})
	if err != nil || inst.index >= len(passed) {
		inst.waiting = waits
		return waits, err
	}
	outer := passed[inst.index]
	target, _, err := s.enter(outer.target, outer.capability, func(other *instance) bool { return !other.is(inst.template.Type) })
	if err != nil {
		return false, err
	}
	s.named = true
	verdict, err := s.judge(target, true)
	if err != nil {
		return false, err
	}
	if !verdict.fits {
		return false, s.reportPassed(target, verdict)
	}
	inst.alias = target
	return true, nil
}

// enter follows capability mappings into substituted nodes, while further says so.
func (p *planner) enter(node *instance, capability string, further func(*instance) bool) (*instance, string, error) {
	for further(node) {
		if err := p.realise(node); err != nil || node.inner == nil {
			return node, capability, err
		}
		mappings := node.inner.template.Substitution.Capabilities
		i := slices.IndexFunc(mappings, func(m *tosca.CapabilityMapping) bool { return m.Name == capability })
		if i < 0 {
			break
		}
		instances, err := p.instancesOf(node.inner, mappings[i].Node)
		if err != nil || len(instances) == 0 {
			return node, capability, err
		}
		inside, err := p.actual(&instances[0])
		if err != nil {
			return node, capability, err
		}
		node, capability = inside, mappings[i].Capability
	}
	return node, capability, nil
}

// mappedFrom returns the capabilities of the substituted node that are mapped to one of node's.
func mappedFrom(node *instance, capability string) []string {
	if node.scope.outer == nil || node.index > 0 {
		return nil
	}
	var names []string
	for _, m := range node.scope.template.Substitution.Capabilities {
		if m.Node == node.template && m.Capability == capability {
			names = append(names, m.Name)
		}
	}
	return names
}
