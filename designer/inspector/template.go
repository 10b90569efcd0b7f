package inspector

import (
	"cmp"
	"net/url"
	"slices"

	"libretto/designer/edit"
	"libretto/internal/tosca"
)

var toTemplate = &Subject{}

func (d Draft) templatePanel() *Panel {
	file := d.wholeFile()
	metadata := file.at("metadata")
	groups := d.groups(edit.KindGroup, "Groups", "Nodes that belong together, for policies to apply to.")
	policies := d.groups(edit.KindPolicy, "Policies", "Rules for nodes or groups, such as scaling or which inventory nodes to prefer.")
	return &Panel{
		Icon: "file-code", Title: "Template", Subtitle: "Select a node to edit it",
		Sections: []*Section{
			{Editors: []*Editor{metadata.textEditor("display_name", "Title", metadata.at("template_name").yaml.Text(), Text), file.description()}},
			d.listing(), d.inputs(), d.outputs(), groups, policies, d.types(), d.substitution(),
		},
	}
}

func link(label, detail string, to Subject) *Editor {
	return &Editor{ID: to.Query(), Link: &Link{label, detail, to}}
}

// definer returns the adder of a definition, which then shows its panel.
func definer[Body any](kind edit.Kind, what string, more []*Input, body func(url.Values) Body) *Editor {
	editor := adder(what, more, func(name string, posted url.Values) (*edit.Op, error) {
		return &edit.Op{Op: edit.Add, Kind: kind, Name: name, Value: encode(body(posted))}, nil
	})
	editor.then = opens(kind)
	return editor
}

func (d Draft) inputs() *Section {
	section := &Section{Title: "Inputs", Empty: "What the order form asks for. Any property becomes one with the arrow beside it."}
	for name, input := range d.Inputs.All() {
		section.Editors = append(section.Editors, link(name, shortName(input.Type), Subject{Kind: edit.KindInput, Name: name}))
	}
	section.Adder = d.inputAdder()
	return section
}

func (d Draft) inputAdder() *Editor {
	return definer(edit.KindInput, "input", []*Input{selectInput("type", "Type", "string", d.dataTypeOptions())}, newDefinition)
}

func (d Draft) outputs() *Section {
	section := &Section{Title: "Outputs", Empty: "What a service shows once it exists, such as its address."}
	for name, output := range d.Outputs.All() {
		value := describe(data(output.Value, d.Dialect, func(call any) any { return call }))
		section.Editors = append(section.Editors, link(name, value.Label, Subject{Kind: edit.KindOutput, Name: name}))
	}
	section.Adder = definer(edit.KindOutput, "output", nil, func(url.Values) object { return object{"value": ""} })
	return section
}

func (d Draft) outputPanel(s Subject) *Panel {
	output := d.Outputs.Get(s.Name)
	if output == nil {
		return nil
	}
	p := placeOf(s.Kind, s.Name, output.Origin)
	value := d.valueAt(p.at("value"), &tosca.Property{Name: "Value", Schema: output.Schema, Default: tosca.Const("")}, output.Value)
	editor := value.editor("value")
	editor.Note = "Use the button beside the value to take it from a node."
	return &Panel{
		Icon: "log-out", Title: s.Name, Subtitle: "Output", Back: toTemplate, Buttons: deleter(s),
		Sections: []*Section{{Editors: []*Editor{renamer(s), editor, p.description()}}},
	}
}

// groupsOf returns the groups or the policies, with the kind of their types.
func (d Draft) groupsOf(kind edit.Kind) (*tosca.Table[*tosca.Group], tosca.Kind) {
	if kind == edit.KindPolicy {
		return &d.Policies, tosca.PolicyType
	}
	return &d.Groups, tosca.GroupType
}

// selectionPolicy is Libretto's own policy type, and profile is where it comes from.
const (
	selectionPolicy = "libretto.Selection"
	profile         = "libretto"
)

func (d Draft) groups(kind edit.Kind, title, empty string) *Section {
	all, typeKind := d.groupsOf(kind)
	section := &Section{Title: title, Folded: all.Len() == 0, Empty: empty}
	for name, group := range all.All() {
		section.Editors = append(section.Editors, link(name, shortName(group.Type), Subject{Kind: kind, Name: name}))
	}
	types := d.typeOptions(typeKind, nil)
	needsProfile := kind == edit.KindPolicy && d.Lookup(typeKind, selectionPolicy) == nil
	if needsProfile {
		types = append(types, options(selectionPolicy)...)
	}
	if len(types) == 0 {
		return section
	}
	section.Adder = adder(string(kind), []*Input{selectInput("type", "Type", types[0].Value, types)}, func(name string, posted url.Values) (*edit.Op, error) {
		add := edit.Op{Op: edit.Add, Kind: kind, Name: name, Value: encode(object{"type": text(posted, "type")})}
		if needsProfile && text(posted, "type") == selectionPolicy {
			return batch(edit.Op{Op: edit.AddImport, Import: profile}, add), nil
		}
		return &add, nil
	})
	section.Adder.then = opens(kind)
	return section
}

func (d Draft) groupPanel(s Subject) *Panel {
	all, typeKind := d.groupsOf(s.Kind)
	group := all.Get(s.Name)
	if group == nil {
		return nil
	}
	p := placeOf(s.Kind, s.Name, group.Origin)
	retype := single(selectInput("type", "Type", d.nameOf(group.Type), d.typeOptions(typeKind, nil)), p.at("type").setText)
	panel := &Panel{
		Icon: "group", Title: s.Name, Subtitle: "Group", Back: toTemplate, Buttons: deleter(s),
		Sections: []*Section{
			{Editors: []*Editor{renamer(s), retype, p.description()}},
			{Title: "Members", Editors: []*Editor{d.members(p.at("members"), group.Type, nil)}},
		},
	}
	if s.Kind == edit.KindPolicy {
		panel.Icon, panel.Subtitle = "scale", "Policy"
		panel.Sections[1] = &Section{Title: "Applies to", Editors: []*Editor{d.members(p.at("targets"), group.Type, d.Groups.Values())}}
	}
	if group.Type != nil && group.Type.Properties.Len()+group.Properties.Len() > 0 {
		editors := d.properties(edit.Op{Kind: s.Kind, Name: s.Name}, &group.Type.Properties, &group.Properties)
		panel.Sections = append(panel.Sections, &Section{Title: "Properties", Editors: editors})
	}
	return panel
}

// members chooses among the nodes, and some groups, that a type allows.
func (d Draft) members(list place, t *tosca.Type, groups []*tosca.Group) *Editor {
	in := &Input{Name: "members", Label: "Members", Control: Checks}
	for _, entry := range list.yaml.List() {
		in.Values = append(in.Values, entry.Text())
	}
	offer := func(e *tosca.Entity) {
		if in.Has(e.Name) || t == nil || len(t.ValidTargets) == 0 || slices.ContainsFunc(t.ValidTargets, e.Type.DerivesFrom) {
			in.Options = append(in.Options, options(e.Name)...)
		}
	}
	for _, n := range d.Nodes.Values() {
		offer(&n.Entity)
	}
	for _, g := range groups {
		offer(&g.Entity)
	}
	before := in.Values
	editor := &Editor{ID: in.Name, Inputs: []*Input{in}, apply: func(posted url.Values) (*edit.Op, error) {
		after := slices.Clone(posted[in.Name])
		// Those that stay keep their order, ahead of the new ones.
		position := func(name string) int { return cmp.Or(slices.Index(before, name)+1, len(before)+1) }
		slices.SortStableFunc(after, func(a, b string) int { return position(a) - position(b) })
		switch {
		case slices.Equal(after, before):
			return nil, nil
		case len(after) == 0:
			return list.unset(), nil
		}
		return list.set(after), nil
	}}
	if len(in.Options) == 0 {
		editor.Note = "No node of the template is of a type that it takes."
	}
	return editor
}
