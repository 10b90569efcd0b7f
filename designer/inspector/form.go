package inspector

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"libretto/catalog/form"
	"libretto/designer/edit"
	"libretto/internal/splice"
)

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
	in := textInput("section "+section.Title, "Section help", section.Help)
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
