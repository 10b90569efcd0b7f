package inspector

import (
	"net/url"
	"slices"

	"libretto/catalog/form"
	"libretto/designer/edit"
	"libretto/internal/tosca"
)

func (d Draft) presets(f *form.Form, p place) *Section {
	section := &Section{Title: "Presets", Folded: len(f.Presets) == 0, Empty: "Named sets of values, such as small, medium and large."}
	for _, preset := range f.Presets {
		section.Editors = append(section.Editors, link(preset.Label, preset.Description, Subject{Kind: KindPreset, Name: preset.Name}))
	}
	section.Adder = adder("preset", nil, func(name string, _ url.Values) (*edit.Op, error) {
		if f.Preset(name) != nil {
			return nil, invalid("There is a preset %s already.", name)
		}
		return d.changeHint(p, []any{name}, object{"label": form.Label(name)})
	})
	section.Adder.then = opens(KindPreset)
	return section
}

func (d Draft) presetPanel(s Subject) *Panel {
	f := form.New(d.Template)
	preset := f.Preset(s.Name)
	if preset == nil {
		return nil
	}
	change := func(value any, path ...any) (*edit.Op, error) {
		return d.changeHint(d.wholeFile().at("metadata", form.HintPresets), append([]any{s.Name}, path...), value)
	}
	wording := func(key, label, value string) *Editor {
		return single(textInput(key, label, value), func(to string) (*edit.Op, error) { return change(to, key) })
	}
	values := &Section{Title: "Values", Empty: "The form has no fields yet."}
	locks := &Input{Name: "locked", Label: "Locked", Control: Checks, Values: preset.Locked}
	for _, field := range f.Fields {
		var expr *tosca.Expr
		if value, given := preset.Values[field.Name]; given {
			expr = tosca.Const(value)
			locks.Options = append(locks.Options, Option{field.Name, field.Label})
		}
		def := *d.Inputs.Get(field.Name)
		def.Required = false
		v := d.value(&def, expr)
		v.Plain, v.write = true, func(value any) (*edit.Op, error) { return change(value, "values", field.Name) }
		values.Editors = append(values.Editors, v.editor("value "+field.Name))
	}
	locked := &Section{Title: "Locked", Note: "cannot be changed when ordering", Empty: "Give the preset a value first."}
	if len(locks.Options) > 0 {
		locked.Editors = []*Editor{{ID: locks.Name, Inputs: []*Input{locks}, apply: func(posted url.Values) (*edit.Op, error) {
			if slices.Equal(slices.Sorted(slices.Values(posted[locks.Name])), slices.Sorted(slices.Values(preset.Locked))) {
				return nil, nil
			}
			return change(append([]string{}, posted[locks.Name]...), "locked")
		}}}
	}
	op, _ := change(nil)
	remove := remover("Delete "+s.Name, op)
	remove.Then = &Subject{}
	return &Panel{
		Icon: "sliders-horizontal", Title: preset.Label, Subtitle: "Preset", Back: toTemplate, Buttons: []Button{remove},
		Sections: []*Section{
			{Editors: []*Editor{wording("label", "Label", preset.Label), wording("description", "Description", preset.Description)}},
			values, locked,
		},
	}
}
