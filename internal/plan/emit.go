package plan

import (
	"maps"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// emit computes every value, and writes the graph into the plan.
func (p *planner) emit(root *scope) {
	slices.SortFunc(p.used, func(a, b *instance) int { return strings.Compare(a.id, b.id) })
	nodes := make([]Node, len(p.instances)+len(p.used))
	relationships := make([]Relationship, 0, p.linkCount)
	for i, inst := range p.instances {
		if p.proceed() != nil {
			return
		}
		p.emitNode(&nodes[i], inst)
		for j := range inst.needs {
			for _, l := range inst.needs[j].links {
				relationships = append(relationships, p.relationship(l))
			}
		}
	}
	for i, inst := range p.used {
		emitResource(&nodes[len(p.instances)+i], inst)
	}
	p.plan.Nodes, p.plan.Relationships = pointers(nodes), pointers(relationships)

	p.plan.Template, p.plan.SecretInputs = root.template, p.secretInputs(root)
	p.plan.Outputs = Values{}
	for name, def := range root.template.Outputs.All() {
		v, _ := p.output(root, def)
		p.plan.Outputs[name] = v.shown()
	}
	for _, s := range p.scopes {
		p.plan.Groups = p.appendGroups(p.plan.Groups, s, s.template.Groups.Values())
		p.plan.Policies = p.appendGroups(p.plan.Policies, s, s.template.Policies.Values())
		for _, w := range s.template.Workflows.Values() {
			p.plan.Workflows = append(p.plan.Workflows, p.workflow(s, w))
		}
	}
}

func pointers[T any](items []T) []*T {
	list := make([]*T, len(items))
	for i := range items {
		list[i] = &items[i]
	}
	return list
}

func (p *planner) emitNode(n *Node, inst *instance) {
	t, at := inst.template, place{node: inst}
	*n = Node{ID: inst.id, Type: t.Type.Name, Lineage: p.facts(t.Type).lineage, Name: t.Name, Template: t, Within: inst.scope.template}
	if inst.scope.outer != nil {
		n.Parent = inst.scope.outer.id
	}
	if inst.waiting {
		n.State = Waiting
		return
	}
	n.Properties = p.properties(inst.scope, at)
	for _, def := range t.Type.Capabilities.Values() {
		if len(mappedFrom(inst, def.Name)) > 0 {
			n.mapped = append(n.mapped, def.Name)
		}
		if values := p.capabilityValues(inst, def); len(values) > 0 {
			if n.Capabilities == nil {
				n.Capabilities = map[string]Values{}
			}
			n.Capabilities[def.Name] = values
		}
	}
	for name, a := range t.Artifacts.All() {
		if v, _ := p.computeArtifact(inst, a); v.v != nil {
			n.Artifacts = n.Artifacts.with(name, v.shown())
		}
	}
	attributes := t.Attributes.Names()
	if reported := p.req.Reported[inst.id]; reported != nil {
		attributes = slices.AppendSeq(attributes, maps.Keys(reported))
	}
	if inst.inner != nil {
		n.State = Substituted
		for _, m := range inst.inner.template.Substitution.Attributes {
			if len(m.Path.Steps) == 0 {
				attributes = append(attributes, m.Path.Name)
			}
		}
	}
	for _, name := range attributes {
		if v, _, _ := p.attribute(inst.scope, at, name); v.v != nil {
			n.Attributes = n.Attributes.with(name, v.shown())
		}
	}
}

// capabilityValues shares one map among all the nodes that leave a capability
// at constant defaults, as most do with most.
func (p *planner) capabilityValues(inst *instance, def *tosca.CapabilityDef) Values {
	if def.Properties.Len() == 0 {
		return nil
	}
	assigned := inst.template.Capabilities.Has(def.Name)
	if values, ok := p.presets[def]; ok && !assigned {
		return values
	}
	values := p.properties(inst.scope, place{node: inst, capability: def.Name})
	computed := func(property *tosca.Property) bool {
		return property.Preset() != nil && property.Preset().Kind != tosca.Constant
	}
	if !assigned && !slices.ContainsFunc(def.Properties.Values(), computed) {
		p.presets[def] = values
	}
	return values
}

func emitResource(n *Node, inst *instance) {
	r := inst.resource
	*n = Node{ID: inst.id, Type: r.Type, Lineage: r.Lineage, Name: r.Name, State: Existing,
		Properties: sealed(r.Properties), Attributes: sealed(r.Attributes)}
	for _, c := range r.Capabilities {
		if len(c.Properties) > 0 {
			if n.Capabilities == nil {
				n.Capabilities = map[string]Values{}
			}
			n.Capabilities[c.Name] = sealed(c.Properties)
		}
	}
}

func (p *planner) relationship(l *link) Relationship {
	requirement := l.need.requirement
	r := Relationship{Source: l.source.id, Requirement: l.name, Target: l.target.id, Capability: l.capability,
		Hosting: requirement.IsHosting(), Template: requirement.Relationship,
		Properties: p.properties(l.source.scope, place{link: l})}
	if requirement.Relationship.Type != nil {
		r.Type = requirement.Relationship.Type.Name
	}
	// Between two substituted nodes the relationship stays as it was drawn.
	// Those inside them have their own.
	if l.target.inner != nil && l.source.inner == nil {
		inside, capability, _ := p.enter(l.target, l.capability, func(*instance) bool { return true })
		if inside != l.target {
			r.Via, r.Target, r.Capability = r.Target, inside.id, capability
		}
	}
	return r
}

func (p *planner) appendGroups(list []*Group, s *scope, groups []*tosca.Group) []*Group {
	for _, g := range groups {
		group := &Group{Name: s.prefix + g.Name, Template: g, Properties: p.properties(s, place{entity: &g.Entity})}
		if g.Type != nil {
			group.Type = g.Type.Name
		}
		group.Nodes, _ = p.nodeIDs(s, members(g)...)
		list = append(list, group)
	}
	return list
}

// nodeIDs returns the ids of the nodes that node templates stand for.
func (p *planner) nodeIDs(s *scope, templates ...*tosca.Node) ([]string, error) {
	ids := []string{}
	for _, template := range templates {
		instances, err := p.instancesOf(s, template)
		if err != nil {
			return nil, err
		}
		for i := range instances {
			inst, err := p.actual(&instances[i])
			if err != nil {
				return nil, err
			}
			ids = append(ids, inst.id)
		}
	}
	return ids, nil
}
