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

// connectCopies wires the kept assignments to nodes that are repeated by an input. Each copy of a node uses
// its own copy of another, and what can use any number of them, as a load balancer can, uses all.
func (e *editor) connectCopies(input string, newly map[*tosca.Node]bool, keep func(*tosca.Node, *tosca.Requirement) bool) {
	repeated := func(n *tosca.Node) bool { return newly[n] || countedBy(n) == input }
	for _, n := range e.t.Nodes.Values() {
		isPlain := func(r *tosca.Requirement) bool {
			return repeated(r.Target) && r.Index == nil && r.Count == nil && keep(n, r)
		}
		for _, a := range e.assignments(n, isPlain) {
			switch {
			case repeated(n) && a.Target != n:
				e.pair(a)
			case !repeated(n) && !a.IsHosting() && a.Def.Count.Max == tosca.Unbounded:
				e.lengthen(a.path, "node")
				e.set(a.path.To("count"), e.call("get_input", splice.Text(input)))
			}
		}
	}
}

// countedBy names the input from which a node's count comes, if one does.
func countedBy(n *tosca.Node) string {
	if n == nil {
		return ""
	}
	input, _ := n.Count.Input()
	return input
}

// link is a connection that an operation has made, by the names of its nodes.
type link struct{ source, target string }

// linked notes a new connection to a node, in case that is repeated.
func (e *editor) linked(source string, target *tosca.Node) {
	if e.t.Dialect == tosca.V20 && countedBy(target) != "" {
		e.toRepeated = &link{source, target.Name}
	}
}

// joinCopies treats a new connection to a repeated node as if it had been there when the node was made repeatable.
func (e *editor) joinCopies(l link) {
	source, target := e.t.Nodes.Get(l.source), e.t.Nodes.Get(l.target)
	input := countedBy(target)
	if source == nil || input == "" {
		return
	}
	var newly map[*tosca.Node]bool
	if host := source.Host(); host != nil && host.Target == target && source.Count == nil {
		e.set(e.nodePath(source.Name).To("count"), e.call("get_input", splice.Text(input)))
		newly = e.countGuests(source, input)
	}
	e.connectCopies(input, newly, func(n *tosca.Node, r *tosca.Requirement) bool {
		return n == source && r.Target == target || newly[n] || newly[r.Target]
	})
}

// pair points each instance of an assignment's node at the target's instance with the same index.
func (e *editor) pair(a assignment) {
	path := a.path
	if e.get(path).Kind == yaml.MappingNode {
		path = path.To("node")
	}
	e.set(path, splice.Flow(splice.List(splice.Text(a.Target.Name), splice.Text("$node_index"))))
}

// countGuests takes the count of all that n hosts from an input, unless it has a count of its own.
// It returns those nodes, and n.
func (e *editor) countGuests(n *tosca.Node, input string) map[*tosca.Node]bool {
	counted := map[*tosca.Node]bool{n: true}
	for _, guest := range e.t.Nodes.Values() {
		if guest != n && guest.Count == nil && isHostedOn(guest, n) {
			counted[guest] = true
			e.set(e.nodePath(guest.Name).To("count"), e.call("get_input", splice.Text(input)))
		}
	}
	return counted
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
