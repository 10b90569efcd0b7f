package edit

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// operand returns the value of a clause, ready to be written.
func (e *editor) operand(c Clause) (*yaml.Node, error) {
	if c.Or && e.t.Dialect != tosca.V20 {
		return nil, Refuse(Invalid, "Only TOSCA 2.0 can join conditions with “or”, and this file is %s.", e.t.Dialect)
	}
	value, err := e.fromJSON(c.Value, sectionOf(e.t, KindInput).To("", "constraints"))
	if err != nil {
		return nil, err
	}
	switch c.Operator {
	case "equal", "greater_than", "greater_or_equal", "less_than", "less_or_equal", "length", "min_length", "max_length", "pattern":
	case "valid_values":
		if value.Kind != yaml.SequenceNode && !isCall(value, e.t.Dialect) {
			return nil, Refuse(Invalid, "valid_values takes a list.")
		}
	case "in_range":
		if len(splice.Items(value)) != 2 {
			return nil, Refuse(Invalid, "in_range takes a list of the lowest and the highest value.")
		}
	default:
		return nil, Refuse(Invalid, "There is no operator %q.", c.Operator)
	}
	return value, nil
}

// conditions writes a clause about a subject in the functions of 2.0.
func conditions(subject *yaml.Node, operator string, operand *yaml.Node) []*yaml.Node {
	compare := func(function string, left, right *yaml.Node) *yaml.Node {
		return splice.Pair("$"+function, splice.Flow(splice.List(left, right)))
	}
	length := splice.Pair("$length", splice.List(subject))
	switch operator {
	case "in_range":
		all := []*yaml.Node{compare("greater_or_equal", subject, operand.Content[0])}
		if operand.Content[1].Value != "UNBOUNDED" {
			all = append(all, compare("less_or_equal", subject, operand.Content[1]))
		}
		return all
	case "length":
		operator, subject = "equal", length
	case "min_length":
		operator, subject = "greater_or_equal", length
	case "max_length":
		operator, subject = "less_or_equal", length
	case "pattern":
		// A pattern is about the whole text, while $matches looks anywhere in it.
		operator = "matches"
		if p := operand.Value; !strings.HasPrefix(p, "^") || !strings.HasSuffix(p, "$") {
			operand = splice.Text("^(?:" + p + ")$")
		}
	}
	return []*yaml.Node{compare(operator, subject, operand)}
}

func conjunction(all []*yaml.Node) *yaml.Node {
	switch len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	}
	return splice.Pair("$and", splice.List(all...))
}

// A formula is conditions in 2.0 that must all hold. Each is a list of alternatives, and each of those a conjunction.
type formula [][][]*yaml.Node

func (f *formula) add(c Clause, subject, operand *yaml.Node) {
	if !c.Or || len(*f) == 0 {
		*f = append(*f, nil)
	}
	last := &(*f)[len(*f)-1]
	*last = append(*last, conditions(subject, c.Operator, operand))
}

func (f *formula) written() *yaml.Node {
	var all []*yaml.Node
	for _, alternatives := range *f {
		if len(alternatives) == 1 {
			all = append(all, alternatives[0]...)
			continue
		}
		either := splice.List()
		for _, alternative := range alternatives {
			either.Content = append(either.Content, conjunction(alternative))
		}
		all = append(all, splice.Pair("$or", either))
	}
	return conjunction(all)
}

// nodeFilter writes the operation's filter. In 2.0, steps lead from SELF to the candidate node.
func (e *editor) nodeFilter(steps ...string) (*yaml.Node, error) {
	var all formula
	properties, capabilities := splice.List(), splice.List()
	for _, c := range e.op.Filter {
		operand, err := e.operand(c)
		if err != nil {
			return nil, err
		}
		if c.Property == "" {
			return nil, Refuse(Invalid, "Each condition of a filter needs a property.")
		}
		if e.t.Dialect == tosca.V20 {
			path := slices.Concat([]string{tosca.Self}, steps)
			if c.Capability != "" {
				path = append(path, "CAPABILITY", c.Capability)
			}
			all.add(c, e.call("get_property", words(append(path, c.Property)...)), operand)
			continue
		}
		list := properties
		if c.Capability != "" {
			list = capabilityConditions(capabilities, c.Capability)
		}
		list.Content = append(list.Content, splice.Pair(c.Property, splice.Flow(splice.Pair(c.Operator, operand))))
	}
	if e.t.Dialect == tosca.V20 || len(e.op.Filter) == 0 {
		return all.written(), nil
	}
	filter := splice.Map()
	if len(properties.Content) > 0 {
		put(filter, "properties", properties)
	}
	if len(capabilities.Content) > 0 {
		put(filter, "capabilities", capabilities)
	}
	return filter, nil
}

// capabilityConditions returns the list of conditions on a capability in a 1.x filter, adding it if need be.
func capabilityConditions(capabilities *yaml.Node, name string) *yaml.Node {
	for _, item := range capabilities.Content {
		if list := splice.Get(item, name, "properties"); list != nil {
			return list
		}
	}
	list := splice.List()
	capabilities.Content = append(capabilities.Content, splice.Pair(name, splice.Pair("properties", list)))
	return list
}

func (e *editor) constraintsKey() string {
	if e.t.Dialect == tosca.V20 {
		return "validation"
	}
	return "constraints"
}

// constraints writes clauses on a value, or nil for none.
func (e *editor) constraints(clauses []Clause) (*yaml.Node, error) {
	var all formula
	list := splice.List()
	for _, c := range clauses {
		operand, err := e.operand(c)
		if err != nil {
			return nil, err
		}
		if e.t.Dialect == tosca.V20 {
			all.add(c, splice.Text("$value"), operand)
		} else {
			list.Content = append(list.Content, splice.Pair(c.Operator, operand))
		}
	}
	if e.t.Dialect == tosca.V20 || len(clauses) == 0 {
		return all.written(), nil
	}
	return list, nil
}

func (e *editor) setConstraints() error {
	path, err := e.part()
	if err != nil {
		return err
	}
	value, err := e.constraints(e.op.Filter)
	if err != nil {
		return err
	}
	if err := e.decideScope(path.To(e.constraintsKey())); err != nil {
		return err
	}
	if value != nil {
		e.lengthen(path, "type")
	}
	e.setOrRemove(path.To(e.constraintsKey()), value)
	e.say("Change what %s allows", e.op.Name)
	return nil
}
