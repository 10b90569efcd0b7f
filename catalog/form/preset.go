package form

import (
	"cmp"
	"maps"
	"slices"

	"gopkg.in/yaml.v3"

	"libretto/internal/tosca"
)

// A Preset is a named set of values, such as "small".
type Preset struct {
	Name, Label, Description string
	Values                   map[string]any // typed; they may hold secrets
	Locked                   []string       // the inputs that keep the preset's value
}

// Locks reports whether the preset fixes an input. p may be nil.
func (p *Preset) Locks(input string) bool { return p != nil && slices.Contains(p.Locked, input) }

func (b *builder) presets(hint tosca.Metadata, f *Form) []*Preset {
	var presets []*Preset
	for _, name := range hint.Keys() {
		body := hint.Get(name)
		p := &Preset{
			Name:        name,
			Label:       cmp.Or(body.Get("label").Text(), Label(name)),
			Description: body.Get("description").Text(),
			Values:      map[string]any{},
		}
		lockAll, _ := flag(body.Get("locked"))
		for _, input := range body.Get("values").Keys() {
			field := f.Field(input)
			if field == nil {
				b.warn("The preset %q gives a value to %q, which is not an input.", name, input)
				continue
			}
			value, violations := tosca.Convert(body.Get("values").Get(input).Data(), field.Schema, nil)
			if len(violations) > 0 {
				b.warn("In the preset %q, %s %s.", name, input, violations[0].Error())
				continue
			}
			p.Values[input] = value
			if lockAll || slices.ContainsFunc(body.Get("locked").List(), func(m tosca.Metadata) bool { return m.Text() == input }) {
				p.Locked = append(p.Locked, input)
			}
		}
		presets = append(presets, p)
	}
	return presets
}

// PresetsHint returns the value to store under HintPresets in a template's
// metadata: a map in TOSCA 2.0, and that map as text before.
func PresetsHint(presets []*Preset, dialect tosca.Dialect) (*yaml.Node, error) {
	type body struct {
		Label       string   `yaml:"label,omitempty"`
		Description string   `yaml:"description,omitempty"`
		Values      any      `yaml:"values"`
		Locked      []string `yaml:"locked,omitempty,flow"`
	}
	hint := &yaml.Node{Kind: yaml.MappingNode}
	for _, p := range presets {
		var name, value yaml.Node
		name.SetString(p.Name)
		if err := value.Encode(body{p.Label, p.Description, tosca.Plain(p.Values), p.Locked}); err != nil {
			return nil, err
		}
		hint.Content = append(hint.Content, &name, &value)
	}
	return Hint(hint, dialect)
}

// Hint returns a list or a map in the form in which a dialect's metadata can
// hold it.
func Hint(value *yaml.Node, dialect tosca.Dialect) (*yaml.Node, error) {
	if dialect == tosca.V20 {
		return value, nil
	}
	text, err := yaml.Marshal(value)
	var hint yaml.Node
	hint.SetString(string(text))
	return &hint, err
}

// overlay returns the values of all the layers, of which later ones win.
func overlay(layers ...map[string]any) map[string]any {
	values := map[string]any{}
	for _, layer := range layers {
		maps.Copy(values, layer)
	}
	return values
}
