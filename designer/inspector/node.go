package inspector

import (
	"cmp"
	"net/url"
	"slices"

	"libretto/catalog/form"
	"libretto/designer/edit"
	"libretto/internal/plan"
	"libretto/internal/tosca"
)

func nodeSubject(n *tosca.Node) Subject { return Subject{Kind: edit.KindNode, Name: n.Name} }

func nodePlace(n *tosca.Node) place { return placeOf(edit.KindNode, n.Name, n.Origin) }

func (d Draft) nodePanel(s Subject) *Panel {
	n := d.Nodes.Get(s.Name)
	if n == nil {
		return nil
	}
	written := nodePlace(n).at("type").yaml.Text()
	panel := &Panel{Icon: "box", Title: n.Name, Subtitle: cmp.Or(shortName(n.Type), written)}
	for _, problem := range d.Problems {
		if problem.Node == n.Name {
			panel.Problems = append(panel.Problems, problem)
		}
	}
	retype := single(selectInput("type", "Type", cmp.Or(d.nameOf(n.Type), written), d.typeOptions(tosca.NodeType, nil)), func(to string) (*edit.Op, error) {
		return &edit.Op{Op: edit.ChangeType, Node: n.Name, Type: to}, nil
	})
	panel.Sections = []*Section{{Editors: []*Editor{renamer(s), retype}}}
	if n.Type == nil {
		return panel
	}
	if slices.Contains(n.Directives, tosca.Select) {
		filter := d.filter(clausesOf(n.Filter), n.Type, nil,
			func(all []edit.Clause) *edit.Op { return &edit.Op{Op: edit.SetFilter, Node: n.Name, Filter: all} })
		panel.Sections = append(panel.Sections, &Section{Title: "Which one", Editors: []*Editor{filter, d.matches(n, "")}})
	}
	if editors := d.properties(edit.Op{Node: n.Name}, &n.Type.Properties, &n.Properties); len(editors) > 0 {
		panel.Sections = append(panel.Sections, &Section{Title: "Properties", Editors: editors})
	}
	panel.Sections = append(panel.Sections, d.capabilities(n)...)
	panel.Sections = append(panel.Sections, d.requirements(n), d.instances(n), d.operations(n), d.artifacts(n), d.about(n))
	return panel
}

// capabilities returns a section for each capability that has properties.
// Those that the template uses are open, and so is the first of a node that
// has nothing else to set.
func (d Draft) capabilities(n *tosca.Node) []*Section {
	var sections []*Section
	for name, def := range n.Type.Capabilities.All() {
		assigned := &tosca.Table[*tosca.Assignment]{}
		if capability := n.Capabilities.Get(name); capability != nil {
			assigned = &capability.Properties
		}
		editors := d.properties(edit.Op{Node: n.Name, Capability: name}, &def.Properties, assigned)
		if len(editors) == 0 {
			continue
		}
		open := len(sections) == 0 && n.Type.Properties.Len() == 0 ||
			slices.ContainsFunc(editors, func(e *Editor) bool { return e.Value.Assigned || e.Value.Missing() })
		sections = append(sections, &Section{Title: form.Label(name), Note: "capability", Folded: !open, Editors: editors})
	}
	return sections
}

func (d Draft) matches(n *tosca.Node, requirement string) *Editor {
	return &Editor{ID: "matches " + requirement, Matches: func() (*plan.Selection, error) { return d.Matches(n.Name, requirement) }}
}

// instances says where a node comes from, and how many there are.
func (d Draft) instances(n *tosca.Node) *Section {
	ways := []Option{{"", "Created with the service"}, {tosca.Select, "Selected from the inventory"}, {tosca.Substitute, "Substituted by a catalog item"}}
	way := ""
	for _, directive := range []string{tosca.Substitute, tosca.Select} {
		if slices.Contains(n.Directives, directive) {
			way = directive
		}
	}
	origin := single(selectInput("directive", "Origin", way, ways), func(to string) (*edit.Op, error) {
		op := edit.Op{Op: edit.SetDirectives, Node: n.Name}
		if to != "" {
			op.Directives = []string{to}
		}
		if to != tosca.Select && n.Filter != nil {
			return batch(edit.Op{Op: edit.SetFilter, Node: n.Name}, op), nil
		}
		return &op, nil
	})
	section := &Section{Title: "Instances", Folded: way == "" && n.Count == nil, Editors: []*Editor{origin}}
	if d.Dialect < tosca.V13 {
		return section
	}
	atLeastNone := &tosca.Expr{Kind: tosca.Call, Func: "greater_or_equal", Args: []*tosca.Expr{{Kind: tosca.Call, Func: "value"}, tosca.Const(int64(0))}}
	count := d.value(&tosca.Property{
		Name: "Count", Default: tosca.Const(int64(1)),
		Schema: tosca.Schema{Type: d.Lookup(tosca.DataType, "integer"), Validation: []*tosca.Expr{atLeastNone}},
	}, n.Count)
	count.set = edit.Op{Op: edit.SetCount, Node: n.Name}
	count.unset, count.onlyInputs = count.set, true
	section.Editors = append(section.Editors, count.editor("count"))
	if _, constant := n.Count.Constant(); d.Dialect == tosca.V20 && (constant || n.Count == nil) {
		section.Editors = append(section.Editors, &Editor{ID: "vary", Note: "Let whoever orders it decide:", Buttons: []Button{
			{Label: "Make optional", Icon: "toggle-right", Worded: true, Op: &edit.Op{Op: edit.MakeOptional, Node: n.Name}},
			{Label: "Make repeatable", Icon: "layers", Worded: true, Op: &edit.Op{Op: edit.MakeRepeated, Node: n.Name}},
		}})
	}
	return section
}

func (d Draft) about(n *tosca.Node) *Section {
	section := &Section{Title: "About", Folded: n.Description == "", Editors: []*Editor{nodePlace(n).description()}}
	section.Editors[0].Note = n.Type.Description
	if d.Defined[tosca.NodeType].Has(n.Type.Name) {
		link := &Link{Label: n.Type.Name, Detail: "Edit this type", To: Subject{Kind: edit.KindNodeType, Name: n.Type.Name}}
		section.Editors = append(section.Editors, &Editor{ID: "own type", Link: link})
	}
	section.Adder = adder("derived type", nil, func(name string, _ url.Values) (*edit.Op, error) {
		return batch(
			edit.Op{Op: edit.Add, Kind: edit.KindNodeType, Name: name, Value: encode(object{"derived_from": d.nameOf(n.Type)})},
			edit.Op{Op: edit.ChangeType, Node: n.Name, Type: name},
		), nil
	})
	section.Adder.Note = "A type of your own for this node, to which you can add properties."
	section.Adder.then = opens(edit.KindNodeType)
	return section
}

// opens leads to the panel of what an adder has added.
func opens(kind edit.Kind) func(url.Values) Subject {
	return func(posted url.Values) Subject { return Subject{Kind: kind, Name: text(posted, "name")} }
}
