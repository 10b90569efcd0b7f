package inspector

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"libretto/catalog/form"
	"libretto/designer/edit"
	"libretto/internal/fault"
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
	panel.Problems = d.problemsOf(n)
	retype := single(selectInput("type", "Type", cmp.Or(d.nameOf(n.Type), written), d.typeOptions(tosca.NodeType, nil)), func(to string) (*edit.Op, error) {
		return &edit.Op{Op: edit.ChangeType, Node: n.Name, Type: to}, nil
	})
	panel.Sections = []*Section{{Editors: []*Editor{renamer(s), retype}}}
	if n.Type == nil {
		return panel
	}
	panel.Sections[0].Editors = append(panel.Sections[0].Editors, d.origin(n))
	if slices.Contains(n.Directives, tosca.Select) {
		filter := d.filter(clausesOf(n.Filter), n.Type, nil,
			func(all []edit.Clause) *edit.Op { return &edit.Op{Op: edit.SetFilter, Node: n.Name, Filter: all} })
		panel.Sections = append(panel.Sections, &Section{Title: "Which one", Editors: []*Editor{filter, d.matches(n, "")}})
	}
	if editors := d.nodeProperties(n, "", &n.Type.Properties, &n.Properties); len(editors) > 0 {
		panel.Sections = append(panel.Sections, &Section{Title: "Properties", Editors: editors})
	}
	panel.Sections = append(panel.Sections, d.capabilities(n)...)
	if !isFound(n) || len(n.Requirements) > 0 {
		panel.Sections = append(panel.Sections, d.requirements(n))
	}
	if d.Dialect >= tosca.V13 {
		panel.Sections = append(panel.Sections, d.instances(n))
	}
	if text := nodePlace(n).yaml; !isFound(n) || text.Get("interfaces").Present() || text.Get("artifacts").Present() {
		panel.Sections = append(panel.Sections, d.operations(n), d.artifacts(n))
	}
	panel.Sections = append(panel.Sections, d.about(n))
	return panel
}

// mostProblems is how many of a node's problems its panel has room for. The page lists them all.
const mostProblems = 3

func (d Draft) problemsOf(n *tosca.Node) []tosca.Problem {
	var errors, warnings []tosca.Problem
	for _, problem := range d.Problems {
		if problem.Node == n.Name && problem.Severity == tosca.Error {
			errors = append(errors, problem)
		} else if problem.Node == n.Name {
			warnings = append(warnings, problem)
		}
	}
	all := slices.Concat(errors, warnings)
	return all[:min(len(all), mostProblems)]
}

// isFound reports whether a node always comes from the inventory, with the values that it has there.
func isFound(n *tosca.Node) bool { return slices.Equal(n.Directives, []string{tosca.Select}) }

// nodeProperties returns the editors of a node's own properties, or of a capability's.
func (d Draft) nodeProperties(n *tosca.Node, capability string, defs *tosca.Table[*tosca.Property], assigned *tosca.Table[*tosca.Assignment]) []*Editor {
	editors := d.properties(edit.Op{Node: n.Name, Capability: capability}, defs, assigned)
	return slices.DeleteFunc(editors, func(e *Editor) bool { return isFound(n) && !e.Value.Assigned })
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
		editors := d.nodeProperties(n, name, &def.Properties, assigned)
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

// origin says where a node comes from.
func (d Draft) origin(n *tosca.Node) *Editor {
	ways := []Option{{"", "Created with the service"}, {tosca.Select, "Selected from the inventory"}, {tosca.Substitute, "Substituted from the catalog"}}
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
	if way == tosca.Substitute {
		origin.Note = d.standIns(n.Type)
	}
	return origin
}

// standIns says which catalog items could take the place of a node of a type.
func (d Draft) standIns(t *tosca.Type) string {
	switch names, err := d.Substitutes(t); {
	case err != nil:
		return fault.Message(err)
	case len(names) == 0:
		return "No item of the catalog stands in for " + shortName(t) + " yet, so this cannot be ordered."
	default:
		return "Each order takes the best fit of: " + strings.Join(names, ", ") + "."
	}
}

// instances says how many of a node there are.
func (d Draft) instances(n *tosca.Node) *Section {
	section := &Section{Title: "Instances", Folded: n.Count == nil}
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
