package plan

import (
	"fmt"
	"slices"

	"libretto/internal/tosca"
)

// A need is one requirement assignment of one instance.
type need struct {
	source      *instance
	requirement *tosca.Requirement
	implied     bool // the template leaves it out
	mapped      bool // it takes its targets from the substituted node

	counted  progress
	count    int
	first    int // the $relationship_index of its first relationship
	progress progress
	links    []*link
	awaited  bool // it lacks targets that it should have
}

// A link is a relationship of the graph.
type link struct {
	need           *need // nil between two resources
	name           string
	source, target *instance
	capability     string
	index          int
}

func (n *need) String() string {
	return fmt.Sprintf("requirement %q of %q", n.requirement.Name, n.source.id)
}

func (n *need) origin() tosca.Origin {
	if n.implied {
		return n.source.template.Origin
	}
	return n.requirement.Origin
}

// mayStayOpen reports whether a mandatory need can do without a target. Real
// templates leave out much that 1.x, by default, and the Simple Profile call
// mandatory. A 2.0 type asks for a least count only on purpose.
func (n *need) mayStayOpen() bool {
	file := n.requirement.Def.File
	return n.implied && (n.mapped || file.Dialect < tosca.V20 || file.Profile == tosca.SimpleProfile)
}

// next returns the relationship that n would make next.
func (n *need) next(target *instance, capability string) *link {
	return &link{need: n, name: n.requirement.Name, source: n.source, target: target, capability: capability, index: n.first + len(n.links)}
}

func (p *planner) frameOf(l *link) *frame {
	return &frame{planner: p, scope: l.source.scope, node: l.source, self: place{link: l}}
}

func (inst *instance) hasNeed(name string) bool {
	return slices.ContainsFunc(inst.needs, func(n need) bool { return n.requirement.Name == name })
}

// danglingNeed returns the first need of that name with no target, or one that
// the node's type implies, or nil.
func (inst *instance) danglingNeed(name string) *need {
	for i := range inst.needs {
		if n := &inst.needs[i]; n.requirement.Name == name && n.requirement.Target == nil {
			return n
		}
	}
	def := inst.template.Type.Requirements.Get(name)
	if def == nil {
		return nil
	}
	r := impliedBy(def)
	r.Count = nil
	inst.needs = append(inst.needs, need{source: inst, requirement: r})
	return &inst.needs[len(inst.needs)-1]
}

// The rounds in which needs are fulfilled. Those with no choice go first, so
// that others do not take the capacity that they depend on.
const (
	fixedRound = iota
	namedRound
	mandatoryRound
	optionalRound
	mappedRound
)

func (n *need) round() int {
	r := n.requirement
	switch {
	case n.mapped:
		return mappedRound
	case r.Optional:
		return optionalRound
	case r.Target == nil:
		return mandatoryRound
	case r.Target.Count == nil || r.Index != nil:
		return fixedRound
	}
	return namedRound
}

func (p *planner) connect() {
	for round := fixedRound; round <= mappedRound; round++ {
		for _, inst := range p.instances {
			for i := range inst.needs {
				if n := &inst.needs[i]; n.progress == fresh && n.round() == round && !inst.waiting {
					_ = p.fulfil(n)
				}
			}
		}
	}
}

func (p *planner) fulfil(n *need) error {
	return n.progress.once(func() error {
		if err := p.proceed(); err != nil {
			return err
		}
		if err := p.countNeed(n); err != nil {
			return err
		}
		if n.mapped {
			if settled, err := p.takePassed(n); settled || err != nil {
				return err
			}
		}
		if n.requirement.Target != nil {
			return p.connectNamed(n)
		}
		return p.connectDangling(n)
	}, func() error {
		return p.report(problemAt(n.origin(), n.source, "%s cannot be met: the choice of its target depends on that target", n))
	})
}

// countNeed works out the counts of n and of the other assignments of its
// requirement, and holds their sum to the requirement's range.
func (p *planner) countNeed(n *need) error {
	return n.counted.once(func() error {
		total, mandatory, computed := 0, 0, (*tosca.Expr)(nil)
		for i := range n.source.needs {
			other := &n.source.needs[i]
			r := other.requirement
			if r.Name != n.requirement.Name {
				continue
			}
			other.first, other.count = total, 1
			if r.Count != nil {
				var err error
				subject := func() string { return "the count of " + other.String() }
				if other.count, err = p.whole(p.frameOf(other.next(nil, "")), r.Count, other.origin(), subject); err != nil {
					return err
				}
				if r.Count.Kind != tosca.Constant {
					computed = r.Count
				}
			}
			if total += other.count; !r.Optional {
				mandatory += other.count
			}
			if other != n {
				other.counted = done
			}
		}
		// The checker has seen to counts that are constant.
		allowed := n.requirement.Def.Count
		if computed != nil && (int64(mandatory) < allowed.Min || int64(total) > allowed.Max) {
			return p.report(blameInput(n.source.scope, computed,
				problemAt(n.origin(), n.source, "%s has a count of %d, outside its range of %s", n, total, allowed)))
		}
		return nil
	}, func() error { return p.report(problemAt(n.origin(), n.source, "the count of %s depends on itself", n)) })
}

// connectNamed fulfils a need that names a node template.
func (p *planner) connectNamed(n *need) error {
	r := n.requirement
	targets, err := p.instancesOf(n.source.scope, r.Target)
	if err != nil {
		return err
	}
	if r.Target.Count == nil && n.count == 1 && r.Index == nil && len(r.Filters) == 0 && r.Allocation.Len() == 0 {
		target, err := p.actual(&targets[0])
		if err != nil {
			return err
		}
		return p.join(n.next(target, capabilityName(r)), nil)
	}
	s := p.needSearch(n)
	s.named = true
	if r.Index != nil {
		err = s.takeIndexed(targets)
	} else {
		err = s.takeFromPool(n.source.scope.namedPool(r.Target, targets))
	}
	if err != nil || s.satisfied() || r.Optional {
		return err
	}
	message := fmt.Sprintf("%s needs %d of %q, and %s", n, n.count, r.Target.Name, s.shortfall())
	return p.report(blameInput(n.source.scope, r.Target.Count, problemAt(n.origin(), n.source, "%s", message)))
}

func capabilityName(r *tosca.Requirement) string {
	if r.Capability != nil {
		return r.Capability.Name
	}
	return r.CapabilityName
}

func (s *search) takeIndexed(targets []instance) error {
	n := s.need
	for !s.satisfied() {
		subject := func() string { return "the index of " + n.String() }
		index, err := s.whole(s.frameOf(n.next(nil, "")), n.requirement.Index, n.origin(), subject)
		if err != nil {
			return err
		}
		if s.req.Trial {
			index = min(index, max(0, len(targets)-1)) // either may be a guess
		}
		if index >= len(targets) {
			s.note = fmt.Sprintf("there is no %s[%d]", n.requirement.Target.Name, index)
			return nil
		}
		if took, err := s.try(&targets[index]); !took {
			return err
		}
	}
	return nil
}

func (p *planner) connectDangling(n *need) error {
	r := n.requirement
	if n.count == 0 {
		return nil
	}
	// 1.x's Container.Application asks for any endpoint at all. To pick one
	// for a template that says nothing would tie it to an arbitrary node.
	if n.implied && n.source.scope.template.Dialect < tosca.V20 && r.NodeType == nil && r.Relationship.Type == nil {
		return nil
	}
	s := p.needSearch(n)
	if err := s.run(); err != nil {
		return err
	}
	err := s.conclude()
	n.awaited = !s.satisfied() && !r.Optional
	return err
}

// join adds a relationship to the graph, with what it allocates.
func (p *planner) join(l *link, shares []Allocation) error {
	if p.linkCount++; p.linkCount > MaxRelationships {
		return p.refuse(problemAt(l.need.origin(), l.source, "the plan would have more than the limit of %d relationships", MaxRelationships))
	}
	l.target = p.use(l.target)
	l.need.links = append(l.need.links, l)
	l.target.incoming = append(l.target.incoming, l)
	for _, share := range shares {
		if l.target.allocated == nil {
			l.target.allocated = map[Slot]float64{}
		}
		l.target.allocated[share.Slot] += share.Amount
	}
	p.plan.Allocations = append(p.plan.Allocations, shares...)
	return nil
}

// use makes a resource a node of the plan.
func (p *planner) use(inst *instance) *instance {
	if inst = p.hold(inst); inst.resource != nil && !inst.chosen {
		inst.chosen = true
		p.used = append(p.used, inst)
	}
	return inst
}

// selectNode finds what a node with the select directive stands for. Unless
// it is the last resort, finding nothing is no problem.
func (p *planner) selectNode(inst *instance, last bool) (bool, error) {
	s := p.nodeSearch(inst)
	if settled, err := s.takePassedNode(); settled || err != nil {
		return true, err
	}
	s.selection.Optional = !last
	if err := s.run(); err != nil {
		return false, err
	}
	err := s.conclude()
	inst.waiting = s.selection.State == Waiting
	return s.satisfied() || inst.waiting, err
}
