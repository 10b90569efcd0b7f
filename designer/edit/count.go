package edit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/catalog/form"
	"libretto/internal/splice"
	"libretto/internal/tosca"
)

func (e *editor) setCount() error {
	n, err := e.node(e.op.Node)
	if err != nil {
		return err
	}
	path := e.nodePath(n.Name)
	count, err := e.optionalValue(path.To("count"))
	if err != nil {
		return err
	}
	if count != nil && !isCall(count, e.t.Dialect) && (count.ShortTag() != "!!int" || strings.HasPrefix(count.Value, "-")) {
		return Refuse(Invalid, "A count is a whole number from 0 up, or a function.")
	}
	switch {
	case e.t.Dialect == tosca.V20 && n.Count == nil:
		e.setOrRemove(path.To("count"), count)
	case e.t.Dialect == tosca.V20 && count == nil:
		e.uncount([]*tosca.Node{n}, nil)
	case e.t.Dialect == tosca.V20:
		e.recount(n, count)
	case count == nil:
		e.remove(path.To("instance_count"), path.To("occurrences"))
	case e.t.Dialect == tosca.V13:
		if e.get(path.To("occurrences")) == nil {
			e.set(path.To("occurrences"), splice.Flow(splice.List(splice.Plain("0"), splice.Text("UNBOUNDED"))))
		}
		e.set(path.To("instance_count"), count)
	default:
		return Refuse(Invalid, "A count needs TOSCA 1.3 or 2.0, and this file is %s.", e.t.Dialect)
	}
	e.say("Set the count of %s", n.Name)
	return nil
}

func (e *editor) makeOptional() error {
	n, name, err := e.countInput("with_%s")
	if err != nil {
		return err
	}
	hints := splice.Pair(form.HintLabel, splice.Text("Include "+strings.ToLower(form.Label(n.Name))))
	put(hints, form.HintChoices, splice.Flow(splice.Map(splice.Plain("1"), splice.Text("Yes"), splice.Plain("0"), splice.Text("No"))))
	e.addCountInput(n, name, "1", Clause{Operator: "valid_values", Value: json.RawMessage("[1,0]")}, hints)

	// What runs on the node goes with it, and what merely uses it must be able to do without.
	e.countGuests(n, name)
	goes := func(other *tosca.Node) bool { return other != nil && (other == n || isHostedOn(other, n)) }
	for _, other := range e.t.Nodes.Values() {
		if goes(other) {
			continue
		}
		for _, a := range e.assignments(other, func(r *tosca.Requirement) bool { return goes(r.Target) }) {
			e.lengthen(a.path, "node")
			e.set(a.path.To("optional"), splice.Plain("true"))
		}
	}
	e.say("Make %s optional", n.Name)
	return nil
}

// usualMost limits a new count, as an order for a million is never meant. The designer can change it.
const usualMost = 10

func (e *editor) makeRepeated() error {
	n, name, err := e.countInput("%s_count")
	if err != nil {
		return err
	}
	value, _ := n.Count.Constant()
	present, ok := value.(int64)
	if !ok {
		present = 1
	}
	allowed := Clause{Operator: "in_range", Value: fmt.Appendf(nil, "[%d,%d]", min(present, 1), max(present, usualMost))}
	e.addCountInput(n, name, fmt.Sprint(present), allowed, nil)

	repeated := e.countGuests(n, name)
	e.connectCopies(name, repeated, func(_ *tosca.Node, r *tosca.Requirement) bool { return repeated[r.Target] })
	e.say("Make %s repeatable", n.Name)
	return nil
}

// countInput finds the node whose count is to come from an input, and that input's name.
func (e *editor) countInput(pattern string) (*tosca.Node, string, error) {
	n, err := e.node(e.op.Node)
	if err != nil {
		return nil, "", err
	}
	if e.t.Dialect != tosca.V20 {
		return nil, "", Refuse(Invalid, "Only TOSCA 2.0 can make a node optional or repeatable, and this file is %s.", e.t.Dialect)
	}
	if n.Count != nil && n.Count.Kind != tosca.Constant {
		return nil, "", Refuse(Invalid, "The count of %s comes from an input or a function already.", n.Name)
	}
	name := cmp.Or(e.op.Name, freeName(fmt.Sprintf(pattern, snakeCase(n.Name)), e.t.Inputs.Has))
	if input := e.t.Inputs.Get(name); input != nil && input.Base() != tosca.IntegerBase {
		return nil, "", Refuse(Invalid, "The input %s is not an integer, so it cannot be a count.", name)
	}
	return n, name, validName(name)
}

func (e *editor) addCountInput(n *tosca.Node, name, initial string, allowed Clause, hints *yaml.Node) {
	e.set(e.nodePath(n.Name).To("count"), e.call("get_input", splice.Text(name)))
	if e.t.Inputs.Has(name) {
		return
	}
	validation, err := e.constraints([]Clause{allowed})
	e.try(err)
	body := splice.Pair("type", splice.Text("integer"))
	put(body, "default", splice.Plain(initial))
	put(body, "validation", validation)
	put(body, "metadata", hints)
	e.set(sectionOf(e.t, KindInput).To(name), body)
	e.out.Created = []string{name}
}
