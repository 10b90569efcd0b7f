package plan

import (
	"libretto/internal/tosca"
)

// indexQuery adds to the search's query all that an index can test. Leaving a
// clause out is always safe, as each candidate is judged in full.
func (s *search) indexQuery() (Query, error) {
	q := s.query
	f := &frame{planner: s.planner, scope: s.source.scope, node: s.source, self: place{node: s.source}}
	if s.need != nil {
		f = s.frameOf(s.need.next(nil, ""))
		for name, a := range s.need.requirement.Allocation.All() {
			if f.dependsOnCandidate(a.Value) {
				continue
			}
			_, amount, err := s.askedOf(f, name, a, nil)
			if err != nil {
				return q, err
			}
			if amount > 0 {
				if q.Allocate == nil {
					q.Allocate = map[string]float64{}
				}
				q.Allocate[name] = amount
			}
		}
	}
	q.Conditions = s.conditions(f, s.filters...)
	return q, nil
}

// conditions returns what follows from all of the clauses, in the form of Query.Conditions.
func (s *search) conditions(f *frame, clauses ...*tosca.Expr) [][]Condition {
	var all [][]Condition
	for _, written := range tosca.Rules(clauses...) {
		if anyOf := s.alternatives(f, written.Clause); anyOf != nil {
			all = append(all, anyOf)
		}
	}
	return all
}

// alternatives returns conditions of which one holds wherever the clause does, or nil if it knows of none.
func (s *search) alternatives(f *frame, clause *tosca.Expr) []Condition {
	if clause.Func == "or" {
		var anyOf []Condition
		for _, branch := range clause.Args {
			implied := s.conditions(f, branch)
			if len(implied) == 0 {
				return nil
			}
			anyOf = append(anyOf, implied[0]...)
		}
		return anyOf
	}
	rule, _ := f.bind(clause)
	if rule.Op == "" || rule.Op == "matches" || rule.Length {
		return nil
	}
	if condition, ok := s.condition(rule); ok {
		return []Condition{condition}
	}
	return nil
}

func (s *search) condition(rule tosca.Rule) (Condition, bool) {
	capability, ok := s.capabilityRead(rule.Subject)
	if !ok {
		return Condition{}, false
	}
	c := Condition{Capability: capability, Property: rule.Subject.Path.Name, Op: rule.Op}
	def := s.definitionOf(c)
	if rule.Op != "valid_values" {
		c.Value, ok = operandFor(rule.Operand, def)
		return c, ok
	}
	choices, ok := rule.Operand.([]any)
	typed := make([]any, len(choices))
	for i := 0; ok && i < len(choices); i++ {
		typed[i], ok = operandFor(choices[i], def)
	}
	c.Value = typed
	return c, ok
}

// capabilityRead returns Condition.Capability for a call that reads a whole
// property of the candidate or of one of its capabilities.
func (s *search) capabilityRead(call *tosca.Expr) (string, bool) {
	if call.Func != "get_property" || call.Path.Start != tosca.Self || len(call.Path.Rest) > 0 {
		return "", false
	}
	steps := call.Path.Steps
	if s.need != nil {
		switch {
		case len(steps) > 0 && steps[0].Kind == tosca.StepTarget:
			steps = steps[1:]
		case len(steps) != 1 || steps[0].Kind != tosca.StepCapability:
			return "", false
		case steps[0].Name == "" && steps[0].Type == nil:
			return Targeted, s.query.CapabilityType != "" || s.query.CapabilityName != ""
		}
	}
	if len(steps) == 0 {
		return "", true
	}
	return steps[0].Name, len(steps) == 1 && steps[0].Kind == tosca.StepCapability && steps[0].Name != ""
}

// definitionOf returns the definition of a condition's property, if the types
// that the search asks for have it.
func (s *search) definitionOf(c Condition) *tosca.Property {
	switch {
	case c.Capability == Targeted && s.capabilityType != nil:
		return s.capabilityType.Properties.Get(c.Property)
	case s.nodeType == nil:
		return nil
	case c.Capability == "":
		return s.nodeType.Properties.Get(c.Property)
	}
	if capability := s.nodeType.Capabilities.Get(c.Capability); capability != nil {
		return capability.Properties.Get(c.Property)
	}
	return nil
}

// operandFor gives a value the type of a property, where that is sure not to
// change what it is equal to.
func operandFor(v any, def *tosca.Property) (any, bool) {
	base := tosca.AnyBase
	if def != nil {
		base = def.Base()
	}
	special := base == tosca.VersionBase || base == tosca.ScalarBase || base == tosca.TimestampBase
	switch v := v.(type) {
	case bool:
		return v, base == tosca.BooleanBase || base == tosca.AnyBase
	case string:
		// Text that starts with a letter is no version, scalar or timestamp.
		if base == tosca.StringBase || base == tosca.AnyBase && v >= "A" {
			return v, true
		}
	case int64:
		if base == tosca.IntegerBase || base == tosca.FloatBase {
			return v, true
		}
	case float64:
		return v, base == tosca.IntegerBase || base == tosca.FloatBase // as a version, 1.10 has become 1.1
	case tosca.Version, tosca.Scalar, tosca.Timestamp:
	default:
		return nil, false
	}
	if !special {
		return nil, false
	}
	typed, violations := tosca.Convert(v, &tosca.Schema{Type: def.Type}, nil)
	return typed, len(violations) == 0
}
