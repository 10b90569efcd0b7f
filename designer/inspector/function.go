package inspector

import (
	"iter"
	"net/url"
	"slices"
	"strings"

	"libretto/catalog/form"
	"libretto/designer/edit"
	"libretto/internal/fault"
	"libretto/internal/tosca"
)

// A Picker offers what can stand in one slot of a value.
type Picker struct {
	Slot    *form.Slot
	ToInput *edit.Op
	Reset   *edit.Op
	// Fetches is set where a function can stand, and Groups has those that fit.
	Fetches bool
	Groups  []*PickGroup
	// More is set when the search has to be narrowed to see all.
	More bool
	// Joins is set where text can be put together from parts, and Text is what
	// the slot holds in that form.
	Joins bool
	Text  string
}

// A PickGroup is the picks of one function.
type PickGroup struct {
	Title string
	Picks []Pick
}

// A Pick is one call.
type Pick struct{ Label, Type, Function string }

// mostPicks is the length of a picker's group.
const mostPicks = 60

// A source is something that a function can fetch.
type source struct {
	function string
	node     *tosca.Node // nil for an input
	via      string      // a capability
	def      *tosca.Property
}

func (s source) label() string {
	if s.node == nil {
		return s.def.Name
	}
	return strings.Join(slices.DeleteFunc([]string{s.node.Name, s.via, s.def.Name}, func(part string) bool { return part == "" }), ".")
}

// isCommonplace reports whether every node of the type has the same to offer,
// which would bury the rest: a capability's default, or a standard attribute.
func (s source) isCommonplace() bool {
	if s.via == "" {
		return slices.Contains([]string{"tosca_id", "tosca_name", "state"}, s.def.Name)
	}
	capability := s.node.Capabilities.Get(s.via)
	return s.function == "get_property" && (capability == nil || !capability.Properties.Has(s.def.Name))
}

func (s source) call(d tosca.Dialect, self *tosca.Node) object {
	if s.node == nil {
		return getInput(s.def.Name)
	}
	path := []any{s.node.Name}
	if s.node == self {
		path[0] = tosca.Self
	}
	if s.via != "" && d == tosca.V20 {
		path = append(path, "CAPABILITY")
	}
	if s.via != "" {
		path = append(path, s.via)
	}
	return object{"$" + s.function: append(path, s.def.Name)}
}

// neighboursFirst returns the nodes, beginning with one and all that it needs, the nearest first.
func (d Draft) neighboursFirst(start *tosca.Node) []*tosca.Node {
	var nodes []*tosca.Node
	listed := map[*tosca.Node]bool{nil: true}
	list := func(n *tosca.Node) {
		if !listed[n] {
			listed[n], nodes = true, append(nodes, n)
		}
	}
	list(start)
	for i := 0; i < len(nodes); i++ {
		for _, r := range nodes[i].Requirements {
			list(r.Target)
		}
	}
	for _, n := range d.Nodes.Values() {
		list(n)
	}
	return nodes
}

// sources yields the inputs, the properties that have a value, and the attributes. near may be nil.
func (d Draft) sources(near *tosca.Node) iter.Seq[source] {
	return func(yield func(source) bool) {
		for _, input := range d.Inputs.Values() {
			if !yield(source{function: "get_input", def: input}) {
				return
			}
		}
		for _, node := range d.neighboursFirst(near) {
			if slices.ContainsFunc(sourcesOf(node), func(s source) bool { return !yield(s) }) {
				return
			}
		}
	}
}

func sourcesOf(node *tosca.Node) []source {
	if node.Type == nil {
		return nil
	}
	var all []source
	add := func(via string, properties, attributes []*tosca.Property, value func(string) *tosca.Expr) {
		for _, def := range properties {
			// A node from the inventory brings values that the template does not know.
			if value(def.Name) != nil || slices.Contains(node.Directives, tosca.Select) {
				all = append(all, source{"get_property", node, via, def})
			}
		}
		for _, def := range attributes {
			all = append(all, source{"get_attribute", node, via, def})
		}
	}
	add("", node.Type.Properties.Values(), node.Type.Attributes.Values(), node.Property)
	for name, capability := range node.Type.Capabilities.All() {
		add(name, capability.Properties.Values(), capability.Attributes.Values(),
			func(property string) *tosca.Expr { return node.CapabilityProperty(name, property) })
	}
	return all
}

// fits reports whether values of one schema can stand where another is wanted.
func fits(have, want *tosca.Schema) bool {
	for range tosca.MaxNesting {
		switch base := want.Base(); {
		case base == tosca.AnyBase || have.Base() == tosca.AnyBase:
			return true
		case base != have.Base():
			return base == tosca.FloatBase && have.Base() == tosca.IntegerBase
		case base == tosca.ComplexBase:
			return have.Type.DerivesFrom(want.Type)
		case base == tosca.ScalarBase:
			return have.Type.Units != nil && want.Type.Units != nil && have.Type.Units.Canonical == want.Type.Units.Canonical
		}
		have, want = have.Entries(), want.Entries()
	}
	return true
}

// picker returns what fits the slot that a post names, among all whose name
// has the search text in it.
func (v *Value) picker(posted url.Values, search string) (*Picker, error) {
	slot := v.State().Form.Read(posted, nil, form.Options{}).Named(posted.Get(ParamSlot))
	if slot == nil {
		return nil, fault.New(fault.NotFound, "That field is no longer there.")
	}
	base := slot.Schema.Base()
	picker := &Picker{Slot: slot, ToInput: v.ToInput(slot), Text: slot.Text}
	if slot.Parent() == nil {
		picker.Reset = v.Reset()
	}
	if picker.Fetches = !v.Plain; v.Plain {
		return picker, nil
	}
	picker.Joins = !v.onlyInputs && (base == tosca.StringBase || base == tosca.AnyBase)
	if slot.Function != "" {
		picker.Text = Describe(slot.Function).Text
	}
	groups := map[string]*PickGroup{"get_input": {Title: "Inputs"}, "get_property": {Title: "Properties"}, "get_attribute": {Title: "Known once it runs"}}
	for s := range v.draft.sources(v.self) {
		if !v.offers(s, search) || !fits(&s.def.Schema, slot.Schema) {
			continue
		}
		if group := groups[s.function]; len(group.Picks) == mostPicks {
			picker.More = true
		} else {
			group.Picks = append(group.Picks, Pick{s.label(), shortName(s.def.Type), string(encode(s.call(v.draft.Dialect, v.self)))})
		}
	}
	picker.Groups = slices.DeleteFunc([]*PickGroup{groups["get_input"], groups["get_property"], groups["get_attribute"]},
		func(g *PickGroup) bool { return len(g.Picks) == 0 })
	return picker, nil
}

// is reports whether a source is the property that v edits.
func (v *Value) is(s source) bool {
	return s.node != nil && s.node.Name == v.set.Node && v.set.Requirement == "" && s.via == v.set.Capability && s.def.Name == v.set.Property
}

func (v *Value) offers(s source, search string) bool {
	if s.node != nil && (v.onlyInputs || v.is(s) || search == "" && s.isCommonplace()) {
		return false
	}
	return strings.Contains(strings.ToLower(s.label()), strings.ToLower(search))
}
