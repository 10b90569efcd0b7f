package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// substitute chooses the template that realises a node. Unless it is the last
// resort, finding none is no problem.
func (p *planner) substitute(inst *instance, last bool) (bool, error) {
	if err := p.proceed(); err != nil {
		return false, err
	}
	if inst.scope.depth == MaxDepth {
		return false, p.refuse(problemAt(inst.template.Origin, inst,
			"substitutions are nested deeper than the limit of %d; is there a cycle? %s", MaxDepth, chainOf(inst.scope, nil)))
	}
	record := &Substitution{Node: inst.id}
	var chosen *scope
	for _, candidate := range p.substitutesFor(inst) {
		inner, objection, err := p.fit(inst, candidate)
		switch {
		case err != nil:
			return false, err
		case objection != "":
		case chosen == nil:
			chosen, record.Chosen = inner, candidate.Source
			continue
		case record.Chosen.Name == p.kept.substitutes[inst.id].Name:
			objection = "it fits too, but the service uses " + record.Chosen.String() + " already"
		default:
			objection = "it fits too, but " + record.Chosen.String() + " comes first"
		}
		record.Rejected = append(record.Rejected, Rejection{candidate.Source, objection})
	}
	p.plan.Substitutions = append(p.plan.Substitutions, record)
	if inst.inner = chosen; chosen != nil || !last {
		return chosen != nil, nil
	}
	var reasons []string
	for _, r := range record.Rejected {
		reasons = append(reasons, fmt.Sprintf("%s: %s", r.Source, r.Reason))
	}
	outcome := "there is none"
	if len(reasons) > 0 {
		outcome = "none fits (" + strings.Join(reasons, "; ") + ")"
	}
	return false, p.report(problemAt(inst.template.Origin, inst,
		"%q needs a substitute for %s, and %s", inst.id, inst.template.Type.Name, outcome))
}

// substitutesFor returns those of a related type, best first: the one in use,
// then by nearness of type, then those with a filter, as the more specific.
func (p *planner) substitutesFor(inst *instance) []Substitute {
	distance := func(s Substitute) int {
		if s.Template.Substitution == nil {
			return -1
		}
		return typeDistance(inst.template.Type, s.Template.Substitution.Type)
	}
	var candidates []Substitute
	for _, s := range p.req.Substitutes {
		if distance(s) >= 0 {
			candidates = append(candidates, s)
		}
	}
	kept := p.kept.substitutes[inst.id]
	slices.SortStableFunc(candidates, func(a, b Substitute) int {
		return cmp.Or(
			trueFirst(a.Source == kept, b.Source == kept),
			trueFirst(a.Name == kept.Name, b.Name == kept.Name),
			cmp.Compare(distance(a), distance(b)),
			trueFirst(a.Template.Substitution.Filter != nil, b.Template.Substitution.Filter != nil))
	})
	return candidates
}

// fit returns the scope in which a substitute would realise a node, or an objection.
func (p *planner) fit(inst *instance, candidate Substitute) (*scope, string, error) {
	mapping := candidate.Template.Substitution
	if objection := mereNamesake(inst.template.Type, mapping.Type); objection != "" {
		return nil, objection, nil
	}
	inner := newScope(candidate.Template)
	inner.prefix, inner.outer, inner.source, inner.depth = inst.id+"/", inst, candidate.Source, inst.scope.depth+1
	f := &frame{planner: p, scope: inner, node: inst, self: place{node: inst}}

	filters := demandedValues(mapping)
	if mapping.Filter != nil {
		filters = append(filters, mapping.Filter)
	}
	given, err := f.mappedInputs()
	if errors.Is(err, errReported) {
		return nil, "", err
	}
	if err != nil {
		return nil, "its mapping of properties " + err.Error(), nil
	}
	problems := p.giveInputs(inner, given)
	if holds, failed, err := f.test(filters, true, false); !holds || err != nil {
		return nil, listFailures(failed), err
	}
	if len(problems) > 0 {
		return nil, "its " + problems[0].Message, nil
	}
	// A substitute may hold a node of its own type, as long as each level differs.
	for s := inst.scope; s.outer != nil; s = s.outer.scope {
		if s.template == inner.template && maps.EqualFunc(s.inputs, inner.inputs, func(a, b value) bool { return tosca.Equal(a.v, b.v) }) {
			return nil, "it would make a cycle: " + chainOf(inner, s), nil
		}
	}
	return inner, "", nil
}

// chainOf names the substitutes that lead to a scope, starting at from or at the top.
func chainOf(s, from *scope) string {
	var names []string
	for ; s.outer != nil; s = s.outer.scope {
		if names = append(names, s.source.Name); s == from {
			break
		}
	}
	slices.Reverse(names)
	return strings.Join(names, " → ")
}

func propertyAt(path *tosca.Path) *tosca.Expr {
	return &tosca.Expr{Kind: tosca.Call, Func: "get_property", Path: path}
}

// demandedValues turns 1.x's mappings of properties to constants into filters.
func demandedValues(mapping *tosca.Substitution) []*tosca.Expr {
	var filters []*tosca.Expr
	for _, m := range mapping.Properties {
		if _, constant := m.Value.Constant(); constant {
			filters = append(filters, &tosca.Expr{Kind: tosca.Call, Func: "equal", Args: []*tosca.Expr{propertyAt(m.Path), m.Value}})
		}
	}
	return filters
}

// mappedInputs reads, from the node at SELF, the inputs of the frame's scope.
func (f *frame) mappedInputs() (map[string]value, error) {
	t := f.scope.template
	paths := map[string]*tosca.Path{}
	if t.Dialect < tosca.V20 { // where an input takes the property of its own name
		for _, name := range t.Inputs.Names() {
			paths[name] = &tosca.Path{Start: tosca.Self, Name: name}
		}
	}
	for _, m := range t.Substitution.Properties {
		if name, isInput := m.Value.Input(); isInput || m.Parameter != "" {
			paths[cmp.Or(m.Parameter, name)] = m.Path
		}
	}
	given := map[string]value{}
	for _, name := range t.Inputs.Names() {
		if paths[name] == nil {
			continue
		}
		v, err := f.eval(propertyAt(paths[name]))
		if err != nil {
			return nil, err
		}
		if v.v != nil {
			given[name] = v
		}
	}
	return given, nil
}

// mappedAttribute returns the attribute of a substituted node that its substitute supplies.
func (p *planner) mappedAttribute(at place, name string) (value, bool, error) {
	owner := at.owner()
	if owner == nil || owner.template == nil || !slices.Contains(owner.template.Directives, tosca.Substitute) {
		return value{}, false, nil
	}
	if err := p.realise(owner); err != nil || owner.inner == nil {
		return value{}, false, err
	}
	inner := owner.inner
	for _, m := range inner.template.Substitution.Attributes {
		if m.Path.Name != name || !leadsTo(m.Path, at) {
			continue
		}
		v, err := p.mappedValue(inner, m)
		if err == nil && at.link != nil && m.Path.Steps[0].All {
			if v.v, err = tosca.Dig(v.v, int64(at.link.index)); err != nil {
				err = fmt.Errorf("output %q: %w", m.Parameter, err)
			}
		}
		return v, true, err
	}
	// In 1.x an attribute takes the output of its own name.
	if def := inner.template.Outputs.Get(name); def != nil && inner.template.Dialect < tosca.V20 && at == (place{node: owner}) {
		v, err := p.output(inner, def)
		return v, true, err
	}
	return value{}, false, nil
}

func (p *planner) mappedValue(inner *scope, m *tosca.ValueMapping) (value, error) {
	if def := inner.template.Outputs.Get(m.Parameter); def != nil {
		return p.output(inner, def)
	}
	return p.compute(cellKey{scope: inner, kind: attributeKind, name: m.Path.String()}, m.Value, nil)
}

// leadsTo reports whether the path of a mapping, from the substituted node, ends at a place.
func leadsTo(path *tosca.Path, at place) bool {
	if len(path.Steps) == 0 {
		return at.link == nil && at.capability == ""
	}
	step := path.Steps[0]
	if step.Kind == tosca.StepCapability {
		return step.Name == at.capability
	}
	index, _ := step.Index.Constant()
	number, _ := index.(int64)
	return at.link != nil && at.link.name == step.Name && (step.All || int(number) == at.link.index)
}
