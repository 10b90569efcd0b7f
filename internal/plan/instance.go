package plan

import (
	"slices"
	"strconv"

	"libretto/internal/tosca"
)

// An instance is a node of the graph: one made from a node template, or a
// resource of the inventory.
type instance struct {
	id       string
	index    int
	scope    *scope
	template *tosca.Node
	resource *Resource

	realised progress
	alias    *instance // what a "select" node stands for
	inner    *scope    // what a substituted node is made of
	waiting  bool      // a "select" node that has no match yet
	chosen   bool      // a resource that the plan uses

	needs     []need
	incoming  []*link
	allocated map[Slot]float64 // by this plan
	reads     []*instance      // those whose run-time values it needs
	task      task
}

// A nodeSet holds the instances of one node template.
type nodeSet struct {
	progress  progress
	instances []instance
	// sourced is set once all that may target these instances has been connected.
	sourced bool
	// selected holds what the instances of a "select" node stand for.
	selected map[*instance]bool
}

// typeFacts are what is worked out once for each node type.
type typeFacts struct {
	lineage []string
	// implied stand in for the mandatory requirements that a template leaves out.
	implied []*tosca.Requirement
}

func (p *planner) facts(t *tosca.Type) *typeFacts {
	facts := p.types[t]
	if facts == nil {
		facts = &typeFacts{lineage: t.Lineage()}
		for _, def := range t.Requirements.Values() {
			if def.Count.Min > 0 {
				facts.implied = append(facts.implied, impliedBy(def))
			}
		}
		p.types[t] = facts
	}
	return facts
}

func impliedBy(def *tosca.RequirementDef) *tosca.Requirement {
	relationship := &tosca.Entity{Type: def.Relationship}
	if def.Relationship != nil {
		relationship.Interfaces = def.Relationship.Interfaces
	}
	return &tosca.Requirement{
		Name: def.Name, Def: def, Count: tosca.Const(def.Count.Min), Relationship: relationship,
		NodeType: def.Node, CapabilityType: def.Capability, CapabilityName: def.CapabilityName, Filters: def.Filters,
	}
}

// expand makes and realises all the nodes of a scope, and of those inside it.
func (p *planner) expand(s *scope) {
	p.scopes = append(p.scopes, s)
	for _, template := range s.template.Nodes.Values() {
		instances, _ := p.instancesOf(s, template)
		for i := range instances {
			inst := &instances[i]
			if p.realise(inst) != nil || inst.alias != nil {
				continue
			}
			p.instances = append(p.instances, inst)
			if inst.inner != nil {
				p.expand(inst.inner)
			}
		}
	}
}

func (p *planner) instancesOf(s *scope, template *tosca.Node) ([]instance, error) {
	set := s.sets[template]
	err := set.progress.once(func() error {
		if err := p.proceed(); err != nil {
			return err
		}
		subject := func() string { return "the count of node " + strconv.Quote(s.prefix+template.Name) }
		count, err := p.whole(&frame{planner: p, scope: s}, template.Count, template.Origin, subject)
		if err != nil {
			return err
		}
		if count > MaxNodes-p.nodeCount {
			return p.refuse(blameInput(s, template.Count,
				problemAt(template.Origin, nil, "the plan would have more than the limit of %d nodes", MaxNodes)))
		}
		p.nodeCount += count
		set.instances = make([]instance, count)
		for i := range set.instances {
			p.initInstance(&set.instances[i], s, template, i)
		}
		return nil
	}, func() error {
		return p.report(problemAt(template.Origin, nil, "the count of node %q depends on itself", s.prefix+template.Name))
	})
	return set.instances, err
}

func (p *planner) initInstance(inst *instance, s *scope, template *tosca.Node, index int) {
	*inst = instance{id: s.prefix + template.Name, index: index, scope: s, template: template}
	if template.Count != nil {
		inst.id += "[" + strconv.Itoa(index) + "]"
	}
	if template.Type == nil {
		return // only a preview gets this far with a broken template
	}
	inst.needs = make([]need, len(template.Requirements))
	for i, r := range template.Requirements {
		inst.needs[i] = need{source: inst, requirement: r}
	}
	if s.outer != nil {
		markMapped(inst)
	}
	for _, r := range p.facts(template.Type).implied {
		if !inst.hasNeed(r.Name) {
			inst.needs = append(inst.needs, need{source: inst, requirement: r, implied: true})
		}
	}
}

// realise follows a node's directives, in order, until one can be met. A node
// that is being realised can be read as its template has it.
func (p *planner) realise(inst *instance) error {
	if inst.template == nil || inst.template.Type == nil || len(inst.template.Directives) == 0 {
		return nil
	}
	return inst.realised.once(func() error {
		directives := slices.DeleteFunc(slices.Clone(inst.template.Directives), func(d string) bool {
			return d != tosca.Select && d != tosca.Substitute && d != tosca.Create
		})
		for i, directive := range directives {
			met, last := true, i == len(directives)-1
			var err error
			switch directive {
			case tosca.Select:
				met, err = p.selectNode(inst, last)
			case tosca.Substitute:
				met, err = p.substitute(inst, last)
			}
			if met || err != nil {
				return err
			}
		}
		return nil
	}, func() error { return nil })
}

// actual returns the node that inst stands for: itself, unless it is selected.
func (p *planner) actual(inst *instance) (*instance, error) {
	if inst.template == nil || !slices.Contains(inst.template.Directives, tosca.Select) {
		return inst, nil
	}
	if err := p.realise(inst); err != nil {
		return nil, err
	}
	if inst.alias != nil {
		return inst.alias, nil
	}
	return inst, nil
}

// wrap returns the instance for a resource. A search may pass over a million,
// so a new one is not remembered until hold is called.
func (p *planner) wrap(r *Resource) *instance {
	if inst := p.resources[r.ID]; inst != nil {
		return inst
	}
	return &instance{id: InventoryPrefix + r.ID, resource: r}
}

func (p *planner) hold(inst *instance) *instance {
	if inst.resource == nil {
		return inst
	}
	if known := p.resources[inst.resource.ID]; known != nil {
		return known
	}
	p.resources[inst.resource.ID] = inst
	return inst
}

// fetch returns the instance for the resource with that ID, or nil.
func (p *planner) fetch(id string) (*instance, error) {
	if inst := p.resources[id]; inst != nil || p.req.Inventory == nil {
		return inst, nil
	}
	r, err := p.req.Inventory.Get(p.ctx, id)
	if err != nil {
		return nil, p.abort(err)
	}
	if r == nil {
		return nil, nil
	}
	return p.hold(p.wrap(r)), nil
}

// is reports whether the node has a type. Every node has the nil type.
func (inst *instance) is(t *tosca.Type) bool {
	switch {
	case t == nil:
		return true
	case inst.resource != nil:
		return slices.Contains(inst.resource.Lineage, t.ID)
	}
	return inst.template.Type.Is(t.ID)
}

func (inst *instance) hasCapability(name string) bool {
	if inst.resource != nil {
		return inst.resource.capability(name) != nil
	}
	return inst.template.Type != nil && inst.template.Type.Capabilities.Has(name)
}

// taken returns how much of a slot is allocated, by others and by this plan.
func (inst *instance) taken(slot Slot) float64 {
	if inst.resource != nil {
		return inst.resource.Allocated[slot] + inst.allocated[slot]
	}
	return inst.allocated[slot]
}

func (inst *instance) candidate() Candidate {
	if inst.resource != nil {
		return Candidate{Node: inst.id, Name: inst.resource.Name, Resource: inst.resource.ID}
	}
	return Candidate{Node: inst.id, Name: inst.id}
}
