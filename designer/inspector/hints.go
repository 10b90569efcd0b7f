package inspector

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/catalog/form"
	"libretto/designer/edit"
	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// setHint writes a hint that is not text, in the way that the dialect's
// metadata can hold it.
func (d Draft) setHint(p place, value *yaml.Node) *edit.Op {
	text := splice.Format(value)
	if d.Dialect < tosca.V20 {
		if strings.Count(text, "\n") <= 1 {
			text = strings.TrimSpace(text)
		}
		return p.set(text)
	}
	op := p.op(edit.Set)
	op.YAML = text
	return &op
}

func (d Draft) setFlag(p place, value bool) *edit.Op {
	return d.setHint(p, splice.Plain(fmt.Sprint(value)))
}

// changeHint sets a part of a hint that is a list or a map, or for nil removes
// it. The hint may be text that holds the YAML.
func (d Draft) changeHint(p place, path []any, value any) (*edit.Op, error) {
	whole := form.Structured(p.yaml)
	if value == nil && len(path) == 1 && len(whole.Keys())+len(whole.List()) <= 1 {
		return p.unset(), nil
	}
	if whole.Present() && p.yaml.Text() == "" {
		op := below(*p.set(value), path)
		if value == nil {
			op.Op, op.Value = edit.Unset, nil
		}
		return &op, nil
	}
	node, err := splice.FromJSON(encode(value))
	if err != nil {
		return nil, err
	}
	if !whole.Present() {
		for _, part := range slices.Backward(path) {
			if key, isKey := part.(string); isKey {
				node = splice.Pair(key, node)
			} else {
				node = splice.List(node)
			}
		}
		return d.setHint(p, node), nil
	}
	document, err := splice.Parse([]byte(p.yaml.Text()))
	if err == nil && value == nil {
		err = document.Delete(path)
	} else if err == nil {
		err = document.Set(path, node)
	}
	if err != nil {
		return nil, invalid("The hint cannot be changed here: %v. Change it in the source.", err)
	}
	return p.set(string(document.Bytes())), nil
}

// wording returns the editors of how an input, or a data type's property, is shown.
func (d Draft) wording(p place, def *tosca.Property) []*Editor {
	hints := p.at("metadata")
	editors := []*Editor{
		hints.textEditor(form.HintLabel, "Label", form.Label(def.Name), Text),
		hints.textEditor(form.HintHelp, "Help", "The description", LongText),
	}
	field := form.Editor(def).Field(def.Name)
	if field == nil {
		return editors
	}
	if !field.Nested() && field.Schema.Base() != tosca.BooleanBase && field.Control != form.Range {
		editors = append(editors, d.choices(hints.at(form.HintChoices), field))
	}
	if len(field.Choices) == 0 && (field.Control == form.Number || len(field.Controls()) > 0) {
		editors = append(editors, hints.textEditor(form.HintPlaceholder, "Example", "Shown in the empty box", Text))
	}
	if controls := field.Controls(); len(controls) > 0 {
		names := map[form.Control]string{
			form.Text: "One line", form.LongText: "Several lines", form.Email: "Email address", form.URL: "Web address",
			form.File: "Contents of a file", form.Select: "Drop-down list", form.Radio: "Radio buttons",
		}
		choices := none("Automatic", nil)
		for _, control := range controls {
			choices = append(choices, Option{string(control), names[control]})
		}
		control := hints.at(form.HintControl)
		editors = append(editors, single(selectInput("control", "Shown as", control.yaml.Text(), choices), control.setText))
	}
	secret := hints.at(form.HintSecret)
	isSecret := form.IsSecret(def)
	if p.kind == edit.KindInput {
		isSecret = form.New(d.Template).Field(def.Name).Secret
	}
	return append(editors, toggle("secret", "Secret", isSecret, func(is bool) *edit.Op { return d.setFlag(secret, is) }))
}

// labelSeparator stands between a choice and its label.
const labelSeparator = " = "

func (d Draft) choices(p place, field *form.Field) *Editor {
	var lines []string
	hint := form.Structured(p.yaml)
	for _, entry := range hint.List() {
		lines = append(lines, entry.Text())
	}
	for _, key := range hint.Keys() {
		lines = append(lines, strings.TrimSuffix(key+labelSeparator+hint.Get(key).Text(), labelSeparator+key))
	}
	in := textInput("choices", "Choices", strings.Join(lines, "\n"))
	in.Control, in.Placeholder = LongText, "One a line, such as\neu = Europe"
	return single(in, func(entered string) (*edit.Op, error) {
		plain, labelled := splice.List(), splice.Map()
		for line := range strings.Lines(entered) {
			value, label, _ := strings.Cut(strings.TrimSpace(line), labelSeparator)
			if value == "" {
				continue
			}
			if _, violations := tosca.Convert(value, field.Schema, nil); len(violations) > 0 {
				return nil, invalid("“%s” %s.", value, violations[0].Message)
			}
			plain.Content = append(plain.Content, splice.Text(value))
			labelled.Content = append(labelled.Content, splice.Text(value), splice.Text(cmp.Or(label, value)))
		}
		switch {
		case entered == "":
			return p.unset(), nil
		case strings.Contains(entered, labelSeparator):
			return d.setHint(p, labelled), nil
		}
		return d.setHint(p, splice.Flow(plain)), nil
	})
}

// inputHints returns nil for an input that the form does not ask for.
func (d Draft) inputHints(p place) *Section {
	f := form.New(d.Template)
	field := f.Field(p.name)
	if field == nil {
		return nil
	}
	hints := p.at("metadata")
	section := hints.textEditor(form.HintSection, "Section", "None", Text)
	advanced := false
	for _, s := range f.Sections {
		if slices.Contains(s.Fields, field) {
			advanced = s.Advanced
			section.Inputs[0].Placeholder = cmp.Or(s.Title, "None")
		}
		if !s.Advanced && s.Title != "" {
			section.Inputs[0].Options = append(section.Inputs[0].Options, options(s.Title)...)
		}
	}
	tuck := toggle("advanced", "Advanced", advanced, func(is bool) *edit.Op { return d.setFlag(hints.at(form.HintAdvanced), is) })
	editors := append(d.wording(p, d.Inputs.Get(p.name)), section, tuck)
	return &Section{Title: "In the form", Editors: append(editors, when(f, field, hints.at(form.HintWhen))...)}
}

// when returns a choice of simple conditions on the other fields, and a box
// for any other.
func when(f *form.Form, field *form.Field, p place) []*Editor {
	var present string
	if field.When != nil {
		present = field.When.Source
	}
	sources := []string{present}
	for _, other := range f.Fields {
		if other == field || other.HoldsSecret() {
			continue
		}
		if len(other.Choices) == 0 || other.Schema.Base() == tosca.BooleanBase {
			sources = append(sources, other.Name, "not "+other.Name)
			continue
		}
		for _, choice := range other.Choices {
			sources = append(sources, other.Name+` == "`+tosca.Format(choice.Value)+`"`)
		}
	}
	choices := none("Always", nil)
	for i, source := range sources {
		if c, err := f.Condition(source); err == nil && (i == 0 || source != present) {
			choices = append(choices, Option{source, "When " + c.Text})
		}
	}
	set := func(source string) (*edit.Op, error) {
		if _, err := f.Condition(source); source != "" && err != nil {
			return nil, invalid("The condition cannot be read: %v.", err)
		}
		return p.setText(source)
	}
	editors := []*Editor{single(selectInput("shown", "Asked for", present, choices), set)}
	if p.yaml.Present() {
		editor := single(textInput("when", "Condition", p.yaml.Text()), set)
		editor.Note = "Combine names and values with and, or, not, ==, !=, <, > and in [a, b]."
		editors = append(editors, editor)
	}
	return editors
}
