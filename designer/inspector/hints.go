package inspector

import (
	"cmp"
	"fmt"
	"net/url"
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

func (d Draft) formPanel(Subject) *Panel {
	f, hints := form.New(d.Template), d.wholeFile().at("metadata")
	panel := &Panel{Icon: "text-cursor-input", Title: "Form", Subtitle: "Pick a field to edit it"}
	for i, section := range f.Sections {
		fields := &Section{Title: cmp.Or(section.Title, "Fields")}
		for j, field := range section.Fields {
			editor := link(field.Label, "", Subject{Kind: edit.KindInput, Name: field.Name})
			editor.Buttons = movers(field.Label, j, len(section.Fields), func(to int) *edit.Op { return d.moveField(section, j, to) })
			fields.Editors = append(fields.Editors, editor)
		}
		if section.Title != "" && !section.Advanced {
			fields.Editors = append(fields.Editors, d.sectionEditor(f, i, hints.at(form.HintSections)))
		}
		panel.Sections = append(panel.Sections, fields)
	}
	if len(f.Sections) == 0 {
		panel.Sections = []*Section{{Title: "Fields", Empty: "The form asks for nothing yet."}}
	}
	panel.Sections[len(panel.Sections)-1].Adder = d.inputAdder()
	if len(f.Sections) > 1 {
		layout := hints.at(form.HintLayout)
		choices := []Option{{"", "All on one page"}, {form.LayoutSteps, "One step at a time"}}
		editor := single(selectInput("layout", "Sections", layout.yaml.Text(), choices), layout.setText)
		panel.Sections = append(panel.Sections, &Section{Title: "Layout", Editors: []*Editor{editor}})
	}
	panel.Sections = append(panel.Sections, d.presets(f, hints.at(form.HintPresets)), d.rules(f, hints.at(form.HintRules)))
	return panel
}

// movers returns the buttons that move one of n things. At an end one has no Op.
func movers(label string, at, n int, move func(to int) *edit.Op) []Button {
	if n < 2 {
		return nil
	}
	buttons := []Button{{Label: "Move " + label + " up", Icon: "arrow-up"}, {Label: "Move " + label + " down", Icon: "arrow-down"}}
	if at > 0 {
		buttons[0].Op = move(at - 1)
	}
	if at < n-1 {
		buttons[1].Op = move(at + 1)
	}
	return buttons
}

// moveField swaps two neighbours. Where the order of the inputs decides, it
// changes that, and otherwise it numbers the section's fields.
func (d Draft) moveField(section *form.Section, from, to int) *edit.Op {
	numbered := slices.ContainsFunc(section.Fields, func(f *form.Field) bool {
		return d.Inputs.Get(f.Name).Metadata.Get(form.HintOrder).Present()
	})
	if !numbered && !d.Metadata.Get(form.HintTabs).Present() {
		return &edit.Op{Op: edit.Reorder, Kind: edit.KindInput, Name: section.Fields[max(from, to)].Name, Before: section.Fields[min(from, to)].Name}
	}
	fields := slices.Clone(section.Fields)
	fields[from], fields[to] = fields[to], fields[from]
	var ops []edit.Op
	for i, f := range fields {
		order := placeOf(edit.KindInput, f.Name, d.Inputs.Get(f.Name).Origin).at("metadata", form.HintOrder)
		if number := fmt.Sprint(i + 1); order.yaml.Text() != number {
			ops = append(ops, *d.setHint(order, splice.Plain(number)))
		}
	}
	return batch(ops...)
}

// sectionEditor edits the help of one of a form's sections, and moves it.
func (d Draft) sectionEditor(f *form.Form, at int, p place) *Editor {
	section := f.Sections[at]
	titled := slices.DeleteFunc(slices.Clone(f.Sections), func(s *form.Section) bool { return s.Title == "" || s.Advanced })
	write := func(sections []*form.Section, help string) *edit.Op {
		hint := splice.Map()
		for _, s := range sections {
			text := s.Help
			if s == section {
				text = help
			}
			hint.Content = append(hint.Content, splice.Text(s.Title), splice.Text(text))
		}
		return d.setHint(p, hint)
	}
	in := textInput("section "+section.Title, "Section", section.Help)
	in.Placeholder = "A line of help"
	editor := single(in, func(help string) (*edit.Op, error) { return write(titled, help), nil })
	from := slices.Index(titled, section)
	editor.Buttons = movers("the section "+section.Title, from, len(titled), func(to int) *edit.Op {
		moved := slices.Clone(titled)
		moved[from], moved[to] = moved[to], moved[from]
		return write(moved, section.Help)
	})
	return editor
}

func (d Draft) rules(f *form.Form, p place) *Section {
	entries := form.Structured(p.yaml).List()
	section := &Section{Title: "Rules", Folded: len(entries) == 0, Empty: "Demands that span fields, such as that a minimum is not above its maximum."}
	for i, entry := range entries {
		words := cmp.Or(entry.Text(), entry.Get("check").Text())
		if c, err := f.Condition(words); err == nil {
			words = c.Text
		}
		remove, _ := d.changeHint(p, []any{i}, nil)
		section.Editors = append(section.Editors, &Editor{
			ID: fmt.Sprint("rule ", i), Title: words, Note: entry.Get("message").Text(),
			Buttons: []Button{remover(fmt.Sprint("Remove rule ", i+1), remove)},
		})
	}
	var fields []Option
	for _, field := range f.Fields {
		fields = append(fields, Option{field.Name, field.Label})
	}
	if len(fields) == 0 {
		return section
	}
	comparisons := []Option{{"<=", "be at most"}, {"<", "be less than"}, {">=", "be at least"}, {">", "be more than"}, {"==", "be"}, {"!=", "not be"}}
	operand := textInput("operand", "Field or value", "")
	operand.Options = fields
	section.Adder = &Editor{
		ID: "add rule", Submit: "Add rule",
		Inputs: []*Input{selectInput("field", "Field", fields[0].Value, fields), selectInput("comparison", "Must", "<=", comparisons), operand, textInput("message", "Message", "")},
		apply: func(posted url.Values) (*edit.Op, error) {
			rule := object{"check": text(posted, "field") + " " + text(posted, "comparison") + " " + text(posted, "operand")}
			if _, err := f.Condition(rule["check"].(string)); err != nil {
				return nil, invalid("The rule cannot be read: %v.", err)
			}
			if message := text(posted, "message"); message != "" {
				rule["message"] = message
			}
			return d.changeHint(p, []any{len(entries)}, rule)
		},
	}
	return section
}
