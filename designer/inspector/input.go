package inspector

import (
	"net/url"
	"slices"
	"strings"

	"libretto/designer/edit"
	"libretto/internal/tosca"
)

// A Control is the way in which an Input is shown.
type Control uint8

// The controls.
const (
	Text Control = iota
	LongText
	Select
	Switch
	Checks
)

// An Input is a plain control. Typed values have a Value.
type Input struct {
	Name, Label string
	Placeholder string
	Control     Control
	Values      []string // several only for Checks
	// Options are the choices, or what a Text suggests.
	Options []Option
}

// An Option is one choice of an Input.
type Option struct{ Value, Label string }

// Value returns what the input holds.
func (in *Input) Value() string { return strings.Join(in.Values, "") }

// Has reports whether the input holds a value.
func (in *Input) Has(value string) bool { return slices.Contains(in.Values, value) }

// on is the value of a Switch that is on.
const on = "on"

func options(values ...string) []Option {
	all := make([]Option, len(values))
	for i, value := range values {
		all[i] = Option{value, value}
	}
	return all
}

func textInput(name, label, value string) *Input {
	return &Input{Name: name, Label: label, Values: []string{value}}
}

// selectInput keeps the present value on offer, whatever the choices are.
func selectInput(name, label, value string, choices []Option) *Input {
	if !slices.ContainsFunc(choices, func(o Option) bool { return o.Value == value }) {
		choices = append([]Option{{value, value}}, choices...)
	}
	return &Input{Name: name, Label: label, Control: Select, Values: []string{value}, Options: choices}
}

// text returns what was typed into an input, without the space around it.
func text(posted url.Values, name string) string {
	return strings.TrimSpace(strings.ReplaceAll(posted.Get(name), "\r\n", "\n"))
}

// single returns an editor of one input, which applies when that has changed.
func single(in *Input, apply func(string) (*edit.Op, error)) *Editor {
	before := strings.TrimSpace(in.Value())
	return &Editor{ID: in.Name, Inputs: []*Input{in}, apply: func(posted url.Values) (*edit.Op, error) {
		if after := text(posted, in.Name); after != before {
			return apply(after)
		}
		return nil, nil
	}}
}

func toggle(name, label string, value bool, apply func(bool) *edit.Op) *Editor {
	in := &Input{Name: name, Label: label, Control: Switch}
	if value {
		in.Values = []string{on}
	}
	return single(in, func(state string) (*edit.Op, error) { return apply(state == on), nil })
}

// textEditor edits the text under a key.
func (p place) textEditor(key, label, placeholder string, control Control) *Editor {
	in := textInput(key, label, strings.TrimSpace(p.at(key).yaml.Text()))
	in.Placeholder, in.Control = placeholder, control
	return single(in, p.at(key).setText)
}

func (p place) description() *Editor { return p.textEditor("description", "Description", "", LongText) }

// renamer edits the name of a definition. References follow.
func renamer(s Subject) *Editor {
	return single(textInput("name", "Name", s.Name), func(to string) (*edit.Op, error) {
		if to == "" {
			return nil, invalid("It needs a name.")
		}
		if s.Kind == edit.KindNode {
			return &edit.Op{Op: edit.RenameNode, Node: s.Name, To: to}, nil
		}
		return &edit.Op{Op: edit.Rename, Kind: s.Kind, Name: s.Name, To: to}, nil
	})
}

func remover(label string, op *edit.Op) Button { return Button{Label: label, Icon: "trash-2", Op: op} }

func deleter(s Subject) []Button {
	button := remover("Delete "+s.Name, &edit.Op{Op: edit.Delete, Kind: s.Kind, Name: s.Name})
	button.Then = &Subject{}
	return []Button{button}
}

// adder returns the editor that asks for a name, and for more, and adds something.
func adder(what string, more []*Input, add func(name string, posted url.Values) (*edit.Op, error)) *Editor {
	return &Editor{
		ID: "add " + what, Submit: "Add " + what,
		Inputs: append([]*Input{textInput("name", "Name", "")}, more...),
		apply: func(posted url.Values) (*edit.Op, error) {
			if text(posted, "name") == "" {
				return nil, invalid("Give the %s a name.", what)
			}
			return add(text(posted, "name"), posted)
		},
	}
}

// typeOptions returns the types of a kind that the template can name, and that pass a test.
func (d Draft) typeOptions(kind tosca.Kind, keep func(*tosca.Type) bool) []Option {
	var all []Option
	for _, named := range d.Types(kind) {
		if keep == nil || keep(named.Type) {
			label := named.Name
			// Every normative type of a kind begins alike, as in "tosca.nodes.".
			if parts := strings.SplitN(label, ".", 3); len(parts) == 3 && parts[0] == "tosca" {
				label = parts[2]
			}
			all = append(all, Option{named.Name, label})
		}
	}
	return all
}

// dataTypeOptions puts the everyday types first, in everyday words.
func (d Draft) dataTypeOptions() []Option {
	all := slices.DeleteFunc([]Option{
		{"string", "Text"}, {"integer", "Whole number"}, {"float", "Decimal number"}, {"boolean", "Yes or no"},
		{"scalar-unit.size", "Size"}, {"scalar-unit.time", "Duration"}, {"scalar-unit.frequency", "Frequency"},
		{"scalar-unit.bitrate", "Bit rate"}, {"version", "Version"}, {"timestamp", "Date and time"},
		{"range", "Range"}, {"list", "List"}, {"map", "Map"},
	}, func(o Option) bool { return d.Lookup(tosca.DataType, o.Value) == nil })
	for _, other := range d.typeOptions(tosca.DataType, nil) {
		if !slices.ContainsFunc(all, func(o Option) bool { return o.Value == other.Value }) {
			all = append(all, other)
		}
	}
	return all
}

// nameOf returns the name by which the template knows a type, or "" for none.
func (d Draft) nameOf(t *tosca.Type) string {
	if t == nil {
		return ""
	}
	return d.NameOf(t)
}

func shortName(t *tosca.Type) string {
	if t == nil {
		return ""
	}
	if t.Kind == tosca.DataType && t.Base != tosca.ComplexBase {
		return t.Name
	}
	return t.ShortName()
}

func none(label string, choices []Option) []Option { return append([]Option{{"", label}}, choices...) }
