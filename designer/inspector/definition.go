package inspector

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"libretto/designer/edit"
	"libretto/internal/tosca"
)

// typed is the body of a new definition, with its keys in their customary order.
type typed struct {
	Type        string `json:"type"`
	EntrySchema *typed `json:"entry_schema,omitempty"`
	Required    *bool  `json:"required,omitempty"`
	File        string `json:"file,omitempty"`
}

// newDefinition returns the body of an input or a property of the posted type.
func newDefinition(posted url.Values) typed {
	body := typed{Type: text(posted, "type")}
	if body.Type == "list" || body.Type == "map" {
		body.EntrySchema = &typed{Type: "string"}
	}
	return body
}

// definition returns the editors that inputs and the properties of types share.
func (d Draft) definition(p place, def *tosca.Property) []*Editor {
	retype := single(selectInput("type", "Type", d.nameOf(def.Type), d.dataTypeOptions()), func(to string) (*edit.Op, error) {
		return d.retype(p, def, to), nil
	})
	editors := []*Editor{retype}
	if base := def.Base(); base == tosca.ListBase || base == tosca.MapBase {
		entries, present := p.at("entry_schema"), ""
		if def.Entries() != nil {
			present = d.nameOf(def.Entries().Type)
		}
		editors = append(editors, single(selectInput("entries", "Of", present, d.dataTypeOptions()), func(to string) (*edit.Op, error) {
			if entries.yaml.Text() != "" {
				return entries.set(to), nil
			}
			return entries.at("type").set(to), nil
		}))
	}
	value := d.valueAt(p.at("default"), &tosca.Property{Name: "Default", Schema: def.Schema}, def.Default)
	value.Plain = true
	required := toggle("required", "Required", def.Required, func(required bool) *edit.Op { return p.at("required").set(required) })
	return append(editors, value.editor("default"), required, p.description())
}

// retype changes a definition's type, and drops what cannot hold for the new one.
func (d Draft) retype(p place, def *tosca.Property, to string) *edit.Op {
	ops := []edit.Op{*p.at("type").set(to)}
	schema := &tosca.Schema{Type: d.Lookup(tosca.DataType, to)}
	var stale []string
	if schema.Base() != def.Base() {
		stale = []string{"constraints", "validation"}
	}
	if value, constant := def.Default.Constant(); constant {
		if converted, violations := tosca.Convert(tosca.Plain(value), schema, nil); len(violations) > 0 {
			stale = append(stale, "default")
		} else if !same(converted, value) {
			ops = append(ops, *p.at("default").set(converted))
		}
	}
	if base := schema.Base(); base != tosca.ListBase && base != tosca.MapBase {
		stale = append(stale, "entry_schema", "key_schema")
	} else if def.EntrySchema == nil && schema.Entries() == nil {
		ops = append(ops, *p.at("entry_schema", "type").set("string"))
	}
	for _, key := range stale {
		if op := p.at(key).unset(); op != nil {
			ops = append(ops, *op)
		}
	}
	return batch(ops...)
}

func (d Draft) limits(p place, def *tosca.Property) *Section {
	return &Section{Title: "Limits", Editors: d.constraints(p, &def.Schema, def.Validation), Empty: "Its type sets the limits."}
}

func (d Draft) inputPanel(s Subject) *Panel {
	input := d.Inputs.Get(s.Name)
	if input == nil {
		return nil
	}
	p := placeOf(s.Kind, s.Name, input.Origin)
	sections := []*Section{{Editors: append([]*Editor{renamer(s)}, d.definition(p, input)...)}, d.limits(p, input)}
	if hints := d.inputHints(p); hints != nil {
		sections = append(sections, hints)
	}
	return &Panel{
		Icon: "log-in", Title: s.Name, Subtitle: "Input", Back: toTemplate, Buttons: deleter(s),
		Sections: append(sections, d.uses(s.Name)),
	}
}

// uses lists the nodes in whose text an input is named.
func (d Draft) uses(input string) *Section {
	section := &Section{Title: "Used by", Empty: "No node uses this input yet."}
	var lines []int
	for _, reference := range d.References {
		if reference.To == tosca.ToInput && reference.Name == input {
			lines = append(lines, reference.YAML.Line)
		}
	}
	for _, n := range d.Nodes.Values() {
		last := n.YAML
		for len(last.Content) > 0 {
			last = last.Content[len(last.Content)-1]
		}
		if slices.ContainsFunc(lines, func(line int) bool { return n.Key.Line <= line && line <= last.Line }) {
			section.Editors = append(section.Editors, link(n.Name, shortName(n.Type), nodeSubject(n)))
		}
	}
	return section
}

var typeKinds = map[edit.Kind]tosca.Kind{edit.KindNodeType: tosca.NodeType, edit.KindDataType: tosca.DataType}

// dataPrefix marks the data types among the types to derive from.
const dataPrefix = "data:"

func (d Draft) types() *Section {
	section := &Section{Title: "Types", Empty: "Node and data types of your own, derived from those that exist."}
	for _, kind := range []edit.Kind{edit.KindNodeType, edit.KindDataType} {
		for name, t := range d.Defined[typeKinds[kind]].All() {
			section.Editors = append(section.Editors, link(name, cmp.Or(shortName(t.Parent), "data"), Subject{Kind: kind, Name: name}))
		}
	}
	section.Folded = len(section.Editors) == 0
	parents := []Option{{dataPrefix, "Data: a set of fields"}}
	for _, o := range d.dataTypeOptions() {
		parents = append(parents, Option{dataPrefix + o.Value, "Data: " + o.Label})
	}
	for _, o := range d.typeOptions(tosca.NodeType, nil) {
		parents = append(parents, Option{o.Value, "Node: " + o.Label})
	}
	kindOf := func(posted url.Values) (edit.Kind, string) {
		if parent, isData := strings.CutPrefix(text(posted, "parent"), dataPrefix); isData {
			return edit.KindDataType, parent
		}
		return edit.KindNodeType, text(posted, "parent")
	}
	section.Adder = adder("type", []*Input{selectInput("parent", "Derived from", dataPrefix, parents)}, func(name string, posted url.Values) (*edit.Op, error) {
		kind, parent := kindOf(posted)
		body := object{"derived_from": parent}
		if parent == "" {
			body = object{"properties": object{}}
		}
		return &edit.Op{Op: edit.Add, Kind: kind, Name: name, Value: encode(body)}, nil
	})
	section.Adder.then = func(posted url.Values) Subject {
		kind, _ := kindOf(posted)
		return opens(kind)(posted)
	}
	return section
}

func (d Draft) typePanel(s Subject) *Panel {
	t := d.Defined[typeKinds[s.Kind]].Get(s.Name)
	if t == nil {
		return nil
	}
	p := placeOf(s.Kind, s.Name, t.Origin)
	if s.Part != "" {
		return d.propertyPanel(s, p.at("properties", s.Part), t.Properties.Get(s.Part))
	}
	parents := d.typeOptions(t.Kind, func(other *tosca.Type) bool { return !other.DerivesFrom(t) })
	parent := single(selectInput("parent", "Derived from", d.nameOf(t.Parent), none("Nothing", parents)), p.at("derived_from").setText)
	panel := &Panel{
		Icon: "shapes", Title: s.Name, Subtitle: "Type of " + t.Kind.String(), Back: toTemplate, Buttons: deleter(s),
		Sections: []*Section{{Editors: []*Editor{renamer(s), parent, p.description()}}},
	}
	if t.Kind == tosca.DataType && t.Base != tosca.ComplexBase && t.Parent != nil {
		own := t.Validation[min(len(t.Parent.Validation), len(t.Validation)):]
		panel.Sections = append(panel.Sections, &Section{Title: "Limits", Editors: d.constraints(p, &tosca.Schema{Type: t}, own)})
		return panel
	}
	properties := &Section{Title: "Properties", Empty: "It has only those that it inherits."}
	for _, name := range p.at("properties").yaml.Keys() {
		if def := t.Properties.Get(name); def != nil {
			properties.Editors = append(properties.Editors, link(name, shortName(def.Type), Subject{Kind: s.Kind, Name: s.Name, Part: name}))
		}
	}
	properties.Adder = adder("property", []*Input{selectInput("type", "Type", "string", d.dataTypeOptions())}, func(name string, posted url.Values) (*edit.Op, error) {
		if t.Properties.Has(name) {
			return nil, invalid("%s has a property %s already.", s.Name, name)
		}
		// Optional at first, so that the values of this type stay valid.
		body := newDefinition(posted)
		body.Required = new(false)
		return p.at("properties", name).set(body), nil
	})
	panel.Sections = append(panel.Sections, properties)
	return panel
}

func (d Draft) propertyPanel(s Subject, p place, def *tosca.Property) *Panel {
	if def == nil || !p.yaml.Present() {
		return nil
	}
	owner := Subject{Kind: s.Kind, Name: s.Name}
	remove := remover("Delete "+s.Part, p.unset())
	remove.Then = &owner
	panel := &Panel{
		Icon: "tag", Title: s.Part, Subtitle: "Property", Back: &owner, Buttons: []Button{remove},
		Sections: []*Section{{Editors: d.definition(p, def)}, d.limits(p, def)},
	}
	if s.Kind == edit.KindDataType {
		panel.Sections = append(panel.Sections, &Section{Title: "In the form", Editors: d.wording(p, def)})
	}
	return panel
}
