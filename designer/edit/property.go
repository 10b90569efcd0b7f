package edit

import (
	"fmt"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// property is the property that an operation means.
type property struct {
	owner    string
	path     splice.Path     // of the property as a whole
	part     splice.Path     // of what the operation's path leads to inside it
	def      *tosca.Property // nil if the owner's type is not known
	assigned *tosca.Assignment
	// inline is the requirement whose short form has to be spelt out to hold the property.
	inline splice.Path
}

func (e *editor) property() (property, error) {
	if e.op.Property == "" {
		return property{}, Refuse(Invalid, "Say which property is meant.")
	}
	p, defs, assigned, err := e.propertyOwner()
	if err != nil {
		return p, err
	}
	p.path = p.path.To("properties", e.op.Property)
	if assigned != nil {
		p.assigned = assigned.Get(e.op.Property)
	}
	if defs != nil {
		if p.def = defs.Get(e.op.Property); p.def == nil && !e.mayBeDefined(p.path) {
			return p, Refuse(Invalid, "%s has no property %q.", p.owner, e.op.Property)
		}
	}
	p.part, err = e.below(p.path)
	for i := len(p.path); err == nil && i < len(p.part); i++ {
		if key, ok := p.part[i].(string); ok {
			n := splice.Text(key)
			e.escape(n)
			p.part[i] = n.Value
		}
	}
	return p, err
}

// mayBeDefined gives the benefit of the doubt to what is written already, and to what a missing
// import might define.
func (e *editor) mayBeDefined(path splice.Path) bool {
	return e.get(path) != nil || len(e.t.Missing) > 0
}

// propertyOwner finds the node, capability, relationship, group or policy. Either table may be nil.
func (e *editor) propertyOwner() (p property, defs *tosca.Table[*tosca.Property], assigned *tosca.Table[*tosca.Assignment], err error) {
	var entity *tosca.Entity
	switch {
	case e.op.Kind != "" && e.op.Node == "":
		if p.path, err = e.definition(e.op.Kind, e.op.Name); err != nil {
			return p, nil, nil, err
		}
		if p.owner, entity = e.op.Name, e.entity(e.op.Kind, e.op.Name); entity == nil {
			return p, nil, nil, Refuse(Invalid, "A %s has no properties to assign.", e.op.Kind.words())
		}
	case e.op.Requirement != "":
		n, a, err := e.assignment()
		if err != nil {
			return p, nil, nil, err
		}
		entity = a.Relationship
		p = property{owner: fmt.Sprintf("%s's %s", n.Name, a.Name), path: a.path.To("relationship"), inline: a.path}
		if entity.Name != "" {
			p.path, p.inline = sectionOf(e.t, KindRelationship).To(entity.Name), nil
		}
	default:
		n, err := e.node(e.op.Node)
		if err != nil {
			return p, nil, nil, err
		}
		entity, p = &n.Entity, property{owner: n.Name, path: e.nodePath(n.Name)}
		if e.op.Capability != "" {
			return e.capabilityOf(n, p)
		}
	}
	if entity.Type != nil {
		defs = &entity.Type.Properties
	}
	return p, defs, &entity.Properties, nil
}

func (e *editor) entity(kind Kind, name string) *tosca.Entity {
	switch {
	case kind == KindNode && e.t.Nodes.Has(name):
		return &e.t.Nodes.Get(name).Entity
	case kind == KindGroup && e.t.Groups.Has(name):
		return &e.t.Groups.Get(name).Entity
	case kind == KindPolicy && e.t.Policies.Has(name):
		return &e.t.Policies.Get(name).Entity
	case kind == KindRelationship:
		return e.t.Relationships.Get(name)
	}
	return nil
}

func (e *editor) capabilityOf(n *tosca.Node, p property) (_ property, defs *tosca.Table[*tosca.Property], assigned *tosca.Table[*tosca.Assignment], err error) {
	p.owner, p.path = fmt.Sprintf("%s's %s", n.Name, e.op.Capability), p.path.To("capabilities", e.op.Capability)
	if c := n.Capabilities.Get(e.op.Capability); c != nil {
		assigned = &c.Properties
	}
	if n.Type == nil {
		return p, nil, assigned, nil
	}
	if def := n.Type.Capabilities.Get(e.op.Capability); def != nil {
		return p, &def.Properties, assigned, nil
	}
	if !e.mayBeDefined(p.path) {
		return p, nil, nil, Refuse(Invalid, "%s has no capability %q.", n.Name, e.op.Capability)
	}
	return p, nil, assigned, nil
}

// open prepares the text for a value at p.part.
func (e *editor) open(p property) error {
	if err := e.decideScope(p.part); err != nil {
		return err
	}
	if p.inline != nil {
		e.lengthen(p.inline, "node")
		e.lengthen(p.inline.To("relationship"), "type")
	}
	// A change to one part of the type's default starts from a copy of it.
	if len(p.part) > len(p.path) && p.assigned == nil && p.def != nil && p.def.Default != nil {
		e.set(p.path, e.expression(p.def.Default))
	}
	// A function has no parts: it gives way to the data.
	for end := len(p.path); end < len(p.part); end++ {
		if isCall(e.doc.Find(p.part[:end]), e.t.Dialect) {
			e.set(p.part[:end], splice.Map())
		}
	}
	return nil
}

func (e *editor) setProperty() error {
	p, err := e.property()
	if err != nil {
		return err
	}
	value, err := e.value(p.part)
	if err != nil {
		return err
	}
	e.say("Set %s of %s", e.op.Property, p.owner)
	if splice.Equal(e.get(p.part), value) {
		return nil
	}
	if err := e.open(p); err != nil {
		return err
	}
	e.set(p.part, value)
	return nil
}

func (e *editor) unsetProperty() error {
	p, err := e.property()
	if err != nil {
		return err
	}
	e.say("Unset %s of %s", e.op.Property, p.owner)
	if e.get(p.path) == nil && len(p.part) == len(p.path) {
		return nil
	}
	if err := e.open(p); err != nil {
		return err
	}
	e.remove(p.part)
	return nil
}
