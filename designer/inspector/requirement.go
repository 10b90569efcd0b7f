package inspector

import (
	"fmt"
	"slices"
	"strings"

	"libretto/designer/edit"
	"libretto/internal/tosca"
)

// An assignment is one of a node's assignments of a requirement or, with a nil
// Requirement, the next that it could have.
type assignment struct {
	*tosca.Requirement
	node  *tosca.Node
	name  string
	index int
}

func assignments(n *tosca.Node, name string) []assignment {
	var all []assignment
	for _, r := range n.Requirements {
		if r.Name == name {
			all = append(all, assignment{r, n, name, len(all)})
		}
	}
	return all
}

func (a assignment) op(name string) edit.Op {
	return edit.Op{Op: name, Node: a.node.Name, Requirement: a.name, Index: a.index}
}

func (a assignment) subject() Subject {
	return Subject{Kind: KindRequirement, Name: a.node.Name, Part: a.name, Index: a.index}
}

// isCounted reports whether this is the assignment whose matches the planner
// previews: the first of its name that is dangling.
func (a assignment) isCounted() bool { return a.index == firstDangling(assignments(a.node, a.name)) }

func firstDangling(all []assignment) int {
	return slices.IndexFunc(all, func(a assignment) bool { return a.Target == nil })
}

// mostWithChoices is how many assignments of one requirement each offer every node that fits. Where
// there are more, the panel would grow with their square, so each offers those on its own panel only.
const mostWithChoices = 20

func (d Draft) requirements(n *tosca.Node) *Section {
	section := &Section{Title: "Requirements", Empty: "This type needs no other node."}
	for name, def := range n.Type.Requirements.All() {
		all := assignments(n, name)
		counted, many := firstDangling(all), len(all) > mostWithChoices
		if int64(len(all)) < def.Count.Max {
			all = append(all, assignment{node: n, name: name, index: len(all)})
		}
		for _, a := range all {
			candidates := d.Nodes.Values()
			if many && a.Requirement != nil {
				candidates = nil
			}
			editor := d.target(a, name, candidates)
			if a.Requirement != nil {
				editor.Buttons = []Button{{Label: "Details of " + name, Icon: "chevron-right", Then: new(a.subject())}}
			}
			section.Editors = append(section.Editors, editor)
			if a.index == counted {
				section.Editors = append(section.Editors, d.matches(n, name))
			}
		}
	}
	return section
}

// The values of a target's choices. A node's name follows its prefix.
const (
	fromInventory = "inventory"
	nodePrefix    = "node:"
)

// target chooses what fulfils a requirement, among the candidates that can.
func (d Draft) target(a assignment, label string, candidates []*tosca.Node) *Editor {
	present, blank := "", "Not connected"
	switch {
	case a.Requirement == nil && a.index > 0:
		blank = "Add another…"
	case a.Requirement != nil && a.Target != nil:
		present = nodePrefix + a.Target.Name
	case a.Requirement != nil:
		present = fromInventory
	}
	choices := []Option{{"", blank}}
	if name, connected := strings.CutPrefix(present, nodePrefix); connected && !slices.Contains(candidates, a.Target) {
		choices = append(choices, Option{present, name})
	}
	for _, n := range candidates {
		if nodePrefix+n.Name == present || n != a.node && a.fits(n.Type) {
			choices = append(choices, Option{nodePrefix + n.Name, n.Name})
		}
	}
	choices = append(choices, Option{fromInventory, "From the inventory"})
	return single(selectInput(fmt.Sprint("requirement ", a.name, " ", a.index), label, present, choices), func(to string) (*edit.Op, error) {
		op := a.op(edit.Reconnect)
		switch op.Target = strings.TrimPrefix(to, nodePrefix); {
		case to == "":
			op = a.op(edit.Disconnect)
		case to == fromInventory:
			op = a.op(edit.SetDangling)
		case a.Requirement == nil:
			op.Op, op.Index = edit.Connect, 0
		}
		return &op, nil
	})
}

// fits reports whether a node of some type can fulfil the requirement.
func (a assignment) fits(target *tosca.Type) bool {
	if target == nil {
		return false
	}
	_, err := tosca.Match(a.node.Type, a.node.Type.Requirements.Get(a.name), target)
	return err == nil
}

func (d Draft) requirementPanel(s Subject) *Panel {
	n := d.Nodes.Get(s.Name)
	if n == nil || n.Type == nil {
		return nil
	}
	all := assignments(n, s.Part)
	if s.Index >= len(all) || !n.Type.Requirements.Has(s.Part) {
		return nil
	}
	a := all[s.Index]
	disconnect := remover("Disconnect", new(a.op(edit.Disconnect)))
	disconnect.Then = new(nodeSubject(n))
	panel := &Panel{
		Icon: "spline", Title: a.name, Subtitle: "Requirement",
		Back: new(nodeSubject(n)), Buttons: []Button{disconnect},
		Sections: []*Section{{Editors: []*Editor{d.target(a, "Fulfilled by", d.Nodes.Values())}}},
	}
	panel.Sections[0].Editors[0].Note = a.Def.Description
	if a.Target == nil {
		panel.Sections = append(panel.Sections, d.dangling(a))
	}
	panel.Sections = append(panel.Sections, d.relationship(a))
	return panel
}

// dangling says which node of the inventory is to fulfil a requirement.
func (d Draft) dangling(a assignment) *Section {
	op := a.op(edit.SetDangling)
	if a.NodeType != a.Def.Node {
		op.Type = d.nameOf(a.NodeType)
	}
	if a.CapabilityName != a.Def.CapabilityName {
		op.Capability = a.CapabilityName
	} else if a.CapabilityType != a.Def.Capability {
		op.Capability = d.nameOf(a.CapabilityType)
	}
	own := slices.DeleteFunc(slices.Clone(a.Filters), func(e *tosca.Expr) bool { return slices.Contains(a.Def.Filters, e) })
	fitting := d.typeOptions(tosca.NodeType, a.fits)
	// Another type has other properties, so the conditions go with the old one.
	nodeType := single(selectInput("type", "Type", op.Type, none("Any that fits", fitting)), func(to string) (*edit.Op, error) {
		retyped := op
		retyped.Type = to
		return &retyped, nil
	})
	filter := d.filter(own, a.NodeType, a.CapabilityType, func(all []edit.Clause) *edit.Op {
		filtered := op
		filtered.Filter = all
		return &filtered
	})
	section := &Section{Title: "Which one", Editors: []*Editor{nodeType, filter}}
	if a.isCounted() {
		section.Editors = append(section.Editors, d.matches(a.node, a.name))
	}
	body := nodePlace(a.node).at("requirements").entry(slices.Index(a.node.Requirements, a.Requirement)).at(a.name)
	if d.Dialect == tosca.V20 && len(body.yaml.Keys()) > 0 {
		optional := toggle("optional", "Optional", a.Optional, func(is bool) *edit.Op { return body.at("optional").set(is) })
		optional.Note = "An order goes through even if nothing matches."
		section.Editors = append(section.Editors, optional)
	}
	return section
}

func (d Draft) relationship(a assignment) *Section {
	relationship := a.Relationship
	section := &Section{Title: "Relationship", Note: relationship.Name}
	fitting := d.typeOptions(tosca.RelationshipType, func(t *tosca.Type) bool {
		return a.Def.Relationship == nil || t.Is(a.Def.Relationship.ID)
	})
	section.Editors = append(section.Editors, single(selectInput("relationship", "Kind", d.nameOf(relationship.Type), fitting), func(to string) (*edit.Op, error) {
		op := a.op(edit.SetRelation)
		op.Relationship = to
		return &op, nil
	}))
	if relationship.Type != nil {
		owner := a.op("")
		if relationship.Name != "" {
			owner = edit.Op{Kind: edit.KindRelationship, Name: relationship.Name}
		}
		section.Editors = append(section.Editors, d.properties(owner, &relationship.Type.Properties, &relationship.Properties)...)
	}
	return section
}
