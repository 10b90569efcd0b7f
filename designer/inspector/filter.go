package inspector

import (
	"libretto/designer/edit"
	"libretto/internal/tosca"
)

// constraints returns the builder for what a definition allows.
func (d Draft) constraints(p place, s *tosca.Schema, own []*tosca.Expr) []*Editor {
	if len(operators(s)) == 0 && len(own) == 0 {
		return nil
	}
	isValue := func(e *tosca.Expr) (string, bool) { return "", e.Func == "value" && len(e.Args) == 0 }
	return []*Editor{d.clauses("constraints", own, []subject{{schema: s}}, isValue, func(all []edit.Clause) *edit.Op {
		op := p.op(edit.SetConstraints)
		op.Filter = all
		return &op
	})}
}

func clausesOf(filter *tosca.Expr) []*tosca.Expr {
	if filter == nil {
		return nil
	}
	return []*tosca.Expr{filter}
}

// filter returns the builder for a filter on nodes of a type. through is the
// capability type by which a requirement reaches them, if there is one.
func (d Draft) filter(clauses []*tosca.Expr, nodeType, through *tosca.Type, write func([]edit.Clause) *edit.Op) *Editor {
	if nodeType == nil {
		return &Editor{ID: "filter", Note: "Choose a type to set conditions on its properties."}
	}
	var subjects []subject
	add := func(capability string, defs []*tosca.Property) {
		for _, def := range defs {
			if len(operators(&def.Schema)) > 0 {
				subjects = append(subjects, subject{capability, def.Name, &def.Schema})
			}
		}
	}
	add("", nodeType.Properties.Values())
	for name, capability := range nodeType.Capabilities.All() {
		add(name, capability.Properties.Values())
	}
	if len(subjects) == 0 && len(clauses) == 0 {
		return &Editor{ID: "filter", Note: "This type has no properties to set conditions on."}
	}
	return d.clauses("filter", clauses, subjects, func(e *tosca.Expr) (string, bool) {
		if e.Func != "get_property" || e.Path.Start != tosca.Self || len(e.Path.Rest) > 0 {
			return "", false
		}
		about := subject{property: e.Path.Name}
		for _, step := range e.Path.Steps {
			if step.Kind == tosca.StepCapability {
				about.capability = capabilityName(step, nodeType, through)
			} else if step.Kind != tosca.StepTarget {
				return "", false
			}
		}
		return about.name(), true
	}, write)
}

// capabilityName returns the capability of a node type that a step leads to.
func capabilityName(step tosca.Step, nodeType, through *tosca.Type) string {
	if step.Type != nil {
		through = step.Type
	}
	for name, capability := range nodeType.Capabilities.All() {
		if step.Name == "" && capability.Type.DerivesFrom(through) {
			return name
		}
	}
	return step.Name
}
