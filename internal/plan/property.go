package plan

import (
	"libretto/internal/tosca"
)

// property returns a property of a place, and whether the place has one of that name.
func (p *planner) property(s *scope, at place, name string) (value, bool, error) {
	if at.node != nil && at.node.resource != nil {
		v := at.node.resource.Value(Slot{at.capability, name})
		return fromResource(v), v != nil, nil
	}
	if at.node != nil && at.node.waiting {
		return pending("%q is not found yet", at.node.id), true, nil
	}
	e, def := at.definition(name, propertyKind)
	v, err := p.compute(cellKey{at.scopeOr(s), at, propertyKind, name}, e, def)
	return v, e != nil || def != nil, err
}

// fromResource keeps the secrets of one service from flowing into another.
func fromResource(v any) value {
	if _, secret := v.(Secret); secret {
		return value{v: tosca.Pending{Reason: "it is a secret of another service"}, secret: true}
	}
	return value{v: v}
}

// attribute is like property. Every property is an attribute too.
func (p *planner) attribute(s *scope, at place, name string) (value, bool, error) {
	owner := at.owner()
	if at.node != nil && at.capability == "" {
		if v, ok := p.req.Reported[owner.id][name]; ok {
			return value{v: v}, true, nil
		}
		if owner.resource != nil && owner.resource.Attributes[name] != nil {
			return fromResource(owner.resource.Attributes[name]), true, nil
		}
		if name == "tosca_name" && owner.template != nil {
			return value{v: owner.template.Name}, true, nil
		}
	}
	if v, ok, err := p.mappedAttribute(at, name); ok || err != nil {
		return v, ok, err
	}
	e, def := at.definition(name, attributeKind)
	// The default of "state" is where a node starts, and says nothing of a service that is up.
	if e != nil && name != "state" && (at.node == nil || !at.node.waiting) {
		v, err := p.compute(cellKey{at.scopeOr(s), at, attributeKind, name}, e, def)
		return v, true, err
	}
	v, isProperty, err := p.property(s, at, name)
	if err != nil || v.v != nil || isProperty && def == nil {
		return v, true, err
	}
	return pending("the %s of %q is known once it runs", name, at.name()), def != nil, nil
}

// definition returns what gives a place's property or attribute its value, and what defines it.
func (at place) definition(name string, kind valueKind) (*tosca.Expr, *tosca.Property) {
	assigned, defs := at.tables(kind)
	var def *tosca.Property
	if defs != nil {
		def = defs.Get(name)
	}
	if assigned != nil {
		if a := assigned.Get(name); a != nil {
			if a.Def != nil {
				def = a.Def
			}
			return a.Value, def
		}
	}
	if def == nil {
		return nil, nil
	}
	return def.Preset(), def
}

// tables returns what is assigned at a place, and what is defined. Either may be nil.
func (at place) tables(kind valueKind) (assigned *tosca.Table[*tosca.Assignment], defs *tosca.Table[*tosca.Property]) {
	entity := at.entity
	switch {
	case at.link != nil && at.link.need != nil:
		entity = at.link.need.requirement.Relationship
	case at.node != nil && at.node.template != nil:
		entity = &at.node.template.Entity
	}
	switch {
	case entity == nil:
	case at.capability == "":
		assigned = either(kind, &entity.Properties, &entity.Attributes)
		if entity.Type != nil {
			defs = either(kind, &entity.Type.Properties, &entity.Type.Attributes)
		}
	case entity.Type != nil:
		if c := at.node.template.Capabilities.Get(at.capability); c != nil {
			assigned = either(kind, &c.Properties, &c.Attributes)
		}
		if def := entity.Type.Capabilities.Get(at.capability); def != nil {
			defs = either(kind, &def.Properties, &def.Attributes)
		}
	}
	return assigned, defs
}

func either[T any](kind valueKind, properties, attributes T) T {
	if kind == attributeKind {
		return attributes
	}
	return properties
}

// properties returns all the properties of a place that have a value.
func (p *planner) properties(s *scope, at place) Values {
	var values Values
	add := func(name string, e *tosca.Expr, def *tosca.Property) {
		v, err := p.compute(cellKey{s, at, propertyKind, name}, e, def)
		if _, constant := e.Constant(); constant && err == nil {
			err = p.charge(v.v) // each instance repeats it
		}
		if err == nil && v.v != nil {
			values = values.with(name, v.shown())
		}
	}
	assigned, defs := at.tables(propertyKind)
	if assigned != nil {
		for _, name := range assigned.Names() {
			e, def := at.definition(name, propertyKind)
			add(name, e, def)
		}
	}
	if defs != nil {
		for _, def := range defs.Values() {
			if def.Preset() != nil && (assigned == nil || !assigned.Has(def.Name)) {
				add(def.Name, def.Preset(), def)
			}
		}
	}
	return values
}
