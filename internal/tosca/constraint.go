package tosca

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// This file turns the constraints and filters of 1.x into the clauses of 2.0.

var constraintOperators = []string{"equal", "greater_than", "greater_or_equal", "less_than", "less_or_equal",
	"in_range", "valid_values", "length", "min_length", "max_length", "pattern", "schema"}

// constraintsOf yields the operators and operands of a list of constraints, or
// of one. A bare value, which means "equal", has no operator.
func constraintsOf(n *yaml.Node) func(yield func(operator, operand *yaml.Node) bool) {
	return func(yield func(operator, operand *yaml.Node) bool) {
		if n == nil {
			return
		}
		list := []*yaml.Node{n}
		if isList(n) {
			list = deref(n).Content
		}
		for _, entry := range list {
			if (!isMap(entry) || isFunction(entry)) && !yield(nil, entry) {
				return
			}
			for operator, operand := range entries(entry) {
				if !isFunction(entry) && !yield(operator, operand) {
					return
				}
			}
		}
	}
}

func call(name string, at *yaml.Node, args ...*Expr) *Expr {
	return &Expr{Kind: Call, Func: name, Args: args, YAML: at, open: true}
}

// unchecked stands in for a clause that could not be read. All values meet it.
func unchecked(at *yaml.Node) *Expr { return &Expr{Value: true, YAML: at} }

// constraint returns the clause that says of subject what a constraint says.
func (c *checker) constraint(operator, operand *yaml.Node, subject *Expr, s *Schema, sc *scope) *Expr {
	name, before := "equal", c.errors
	if operand = deref(operand); operator != nil {
		name = operator.Value
	}
	what := label{"the constraint", name}
	bound := func(n *yaml.Node, s *Schema) *Expr { return c.operand(n, s, what, sc) }
	clause := unchecked(operand)
	switch base := s.Base(); name {
	case "equal":
		clause = call(name, operand, subject, bound(operand, s))
	case "greater_than", "greater_or_equal", "less_than", "less_or_equal":
		if c.applies(operator, base, IntegerBase, FloatBase, StringBase, TimestampBase, VersionBase, ScalarBase) {
			clause = call(name, operand, subject, bound(operand, s))
		}
	case "in_range":
		if c.applies(operator, base, IntegerBase, FloatBase, StringBase, TimestampBase, VersionBase, ScalarBase, RangeBase) {
			clause = c.inRange(operand, subject, s, sc)
		}
	case "valid_values":
		if entry := s.Entries(); base == ListBase && isList(operand) && !slices.ContainsFunc(operand.Content, isList) {
			c.bend(CodeConstraint, operator, "valid_values is about the entries of this list, so it belongs in the entry_schema")
			clause = call("has_all_entries", operand, bound(operand, listSchema(entry)), subject)
		} else {
			clause = call(name, operand, subject, bound(operand, listSchema(s)))
		}
	case "length", "min_length", "max_length":
		comparison := map[string]string{"length": "equal", "min_length": "greater_or_equal", "max_length": "less_or_equal"}[name]
		if c.applies(operator, base, StringBase, BytesBase, ListBase, MapBase, ComplexBase) {
			clause = call(comparison, operand, call("length", operand, subject), bound(operand, primitive(IntegerBase)))
		}
	case "pattern":
		// 1.x asks for the whole value to match, and 2.0 for any part of it.
		if pattern := c.scalarText(operand, "a pattern"); c.applies(operator, base, StringBase) && c.checkPattern(pattern, operand) {
			clause = call("matches", operand, subject, Const("^(?:"+pattern+")$"))
		}
	case "schema":
		c.warn(CodeConstraint, operator, "values are not checked against an external schema")
	default:
		c.fail(CodeUnknownKey, operator, "there is no constraint %q", name).suggest(c.nearest(name, constraintOperators))
	}
	if c.errors > before {
		return unchecked(operand)
	}
	return clause
}

func listSchema(entry *Schema) *Schema {
	return &Schema{Type: primitive(ListBase).Type, EntrySchema: entry}
}

func (c *checker) applies(operator *yaml.Node, base Base, to ...Base) bool {
	if base == AnyBase || slices.Contains(to, base) {
		return true
	}
	c.bend(CodeConstraint, operator, "%s says nothing about %s, so it is ignored", operator.Value, baseNames[base])
	return false
}

func (c *checker) inRange(n *yaml.Node, subject *Expr, s *Schema, sc *scope) *Expr {
	if !isList(n) || len(n.Content) != 2 {
		c.fail(CodeShape, n, "in_range needs a list of two values, the least and the most")
		return unchecked(n)
	}
	low, high := subject, subject
	if s.Base() == RangeBase && subject.Func == "value" {
		low, high = call("value", n, Const(int64(0))), call("value", n, Const(int64(1)))
		s = primitive(IntegerBase)
	}
	what := label{"the constraint", "in_range"}
	least := call("greater_or_equal", n, low, c.operand(n.Content[0], s, what, sc))
	if deref(n.Content[1]).Value == "UNBOUNDED" {
		return least
	}
	most := call("less_or_equal", n, high, c.operand(n.Content[1], s, what, sc))
	if order, ok := Compare(least.Args[1].Value, most.Args[1].Value); ok && order > 0 {
		c.fail(CodeValue, n, "in_range ends before it starts")
	}
	return call("and", n, least, most)
}

// checkPattern reports whether a regular expression can be used.
func (c *checker) checkPattern(pattern string, at *yaml.Node) bool {
	err := CheckPattern(pattern)
	if err != nil {
		c.fail(CodeConstraint, at, "the pattern cannot be read: %v", err)
	}
	return err == nil
}

// filter reads a node filter or a substitution filter of any dialect.
func (c *checker) filter(n *yaml.Node, sc *scope) *Expr {
	inner := *sc
	inner.filter = true
	if !isMap(n) || isFunction(n) || c.Dialect == V20 && !isDefinition(n, &filterGrammar) {
		return c.condition(n, "a filter", &inner)
	}
	c.bendIn2(CodeShape, n, "in TOSCA 2.0 a filter is a condition, such as {$equal: [...]}")
	var toNode []Step
	candidate := sc.self
	if sc.requirement != nil {
		toNode, candidate = []Step{{Kind: StepTarget}}, sc.requirement.NodeType
	}
	b := c.body(n, &filterGrammar, "")
	var properties *Table[*Property]
	if candidate != nil {
		properties = &candidate.Properties
	}
	clauses := c.propertyFilters(b, toNode, properties, &inner)
	for key, value := range c.sequence(b, "capabilities") {
		step := Step{Kind: StepCapability, Name: key.Value}
		if properties = nil; candidate != nil && candidate.Capabilities.Has(key.Value) {
			properties = &candidate.Capabilities.Get(key.Value).Properties
		} else if t := c.Lookup(CapabilityType, key.Value); t != nil {
			step.Name, step.Type, properties = "", t, &t.Properties
		} else if candidate != nil && !candidate.partial {
			c.warn(CodeUnknownName, key, "the type that is filtered has no capability %q, so only a derived one can match", key.Value).
				suggest(c.nearest(key.Value, candidate.Capabilities.Names()))
		}
		filter := c.body(value, &filterGrammar, "")
		clauses = append(clauses, c.propertyFilters(filter, extend(toNode, step), properties, &inner)...)
	}
	switch len(clauses) {
	case 0:
		return unchecked(n)
	case 1:
		return clauses[0]
	}
	return call("and", n, clauses...)
}

// propertyFilters reads constraints on properties, of which defs may know the types.
func (c *checker) propertyFilters(b body, steps []Step, defs *Table[*Property], sc *scope) (clauses []*Expr) {
	for key, value := range c.sequence(b, "properties") {
		subject := call("get_property", key)
		subject.Path = &Path{Start: Self, Steps: steps, Name: key.Value}
		var s *Schema
		if defs != nil && defs.Has(key.Value) {
			s = &defs.Get(key.Value).Schema
		} else if defs != nil {
			c.warn(CodeUnknownName, key, "the type that is filtered has no property %q, so only a derived one can match", key.Value).
				suggest(c.nearest(key.Value, defs.Names()))
		}
		if isList(value) && s.Base() == ListBase && !slices.ContainsFunc(deref(value).Content, isMap) {
			clauses = append(clauses, c.constraint(nil, value, subject, s, sc))
			continue
		}
		for operator, operand := range constraintsOf(value) {
			clauses = append(clauses, c.constraint(operator, operand, subject, s, sc))
		}
	}
	return clauses
}
