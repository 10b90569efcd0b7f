package form

import (
	"fmt"
	"iter"
	"net/url"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// A Slot is one field as it stands in a browser: what is typed in it, and what
// is wrong with that.
type Slot struct {
	*Field
	// Name is the name of its control, such as "in.disks.0.size".
	Name string
	// Text is what the control shows. It is always empty for a secret.
	Text string
	// Extra is a quantity's unit, a range's upper end, or the zone of a picked time.
	Extra string
	// Key is the name of a map's row.
	Key string
	// Slots are a group's fields, or the rows of a list or a map.
	Slots []*Slot
	// Present is set for a group that is not left out.
	Present bool
	// Function is the Reason of the tosca.Pending that an Editor's slot holds.
	Function string

	Error  string
	Hidden bool // by its condition
	Locked bool // by the preset

	parent *Slot
	state  *State
	// held is a value that the control cannot show: a secret, or text that a
	// browser would alter. It counts until something else is typed.
	held any
}

// What follows a slot's name in the names of its further controls.
const (
	PartExtra = ":extra"
	PartKey   = ":key"
	PartFile  = ":file"
	// PartFunction is an Editor's alone.
	PartFunction = ":function"

	partSet  = ":set"
	partRow  = ":row"
	partKept = ":kept"
)

// escape keeps the dots and colons in a name apart from those between names.
func escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), ".", "%2E") }

// child returns a slot inside s that shows v, or the field's default for nil.
func (s *Slot) child(f *Field, v any) *Slot {
	child := &Slot{Field: f, parent: s, state: s.state}
	s.state.made++
	if f.Secret && v == Mask {
		v = nil
	}
	if v == nil && !f.editor {
		v = f.Default
	}
	function, isFunction := v.(tosca.Pending)
	switch {
	case isFunction && f.editor:
		child.Function = function.Reason
	case isFunction:
		f.kind.show(child, nil)
	case child.conceals():
		child.held = v
	default:
		f.kind.show(child, v)
		if text, ok := v.(string); ok && f.takesText() && (text == "" || strings.Contains(text, "\r")) {
			child.held = v
		}
	}
	return child
}

// conceals reports whether the slot is a control for a secret.
func (s *Slot) conceals() bool { return s.Secret && !s.Nested() }

// recurs reports whether the slot is inside another of the same field, where
// opening it unasked would never end.
func (s *Slot) recurs() bool {
	for outer := s.parent; outer != nil && !s.IsRow(); outer = outer.parent {
		if outer.Field == s.Field {
			return true
		}
		if outer.IsRow() {
			break
		}
	}
	return false
}

// IsRow reports whether the slot is an entry of a list or a map.
func (s *Slot) IsRow() bool { return s.parent != nil && s.parent.Entry != nil }

// Parent returns the slot that s is in, or nil for that of an input.
func (s *Slot) Parent() *Slot {
	if s.parent == s.state.root {
		return nil
	}
	return s.parent
}

// Changed reports whether the slot holds something other than its default.
func (s *Slot) Changed() bool {
	v := s.value()
	return v != nil && v != "" && !tosca.Equal(s.Default, s.cast(v))
}

// Kept reports whether a secret's control stands for a value while it is empty.
func (s *Slot) Kept() bool { return s.conceals() && s.held != nil && s.held != "" }

// KeptDefault reports whether that value is the default.
func (s *Slot) KeptDefault() bool {
	return s.Kept() && tosca.Format(s.Default) == tosca.Format(s.held)
}

// Optional reports whether the slot can be left without a value.
func (s *Slot) Optional() bool {
	return s.editor && !s.IsRow() || s.Computed || !s.Required && s.Default == nil
}

// value returns what was entered, or nil for nothing.
func (s *Slot) value() any {
	switch {
	case s.Function != "":
		return tosca.Pending{Reason: s.Function}
	case s.held != nil || s.conceals():
		return s.held
	}
	v := s.kind.entered(s)
	if text, ok := v.(string); ok && !s.takesText() {
		v = strings.TrimSpace(text)
	}
	if v == "" && s.Optional() {
		return nil
	}
	return v
}

// entry is value for a row, which is there even if it is empty.
func (s *Slot) entry() any {
	if v := s.value(); v != nil {
		return v
	}
	return ""
}

// An Option is one entry of a choice.
type Option struct {
	Value, Label string
	Selected     bool
}

// Options returns what a Select or a Radio offers. What the slot holds is
// always among them, so that showing a form changes nothing.
func (s *Slot) Options() []Option {
	var options []Option
	chosen := -1
	if s.Text != "" {
		chosen = s.choice(s.cast(s.kind.entered(s)))
	}
	for i, choice := range s.Choices {
		shown := Slot{Field: s.Field}
		s.kind.show(&shown, choice.Value)
		if i == chosen {
			shown.Text = s.Text
		}
		options = append(options, Option{shown.Text, choice.Label, shown.Text == s.Text})
	}
	if chosen < 0 && s.Text != "" {
		options = append(options, Option{s.Text, s.Text, true})
	}
	if s.choice("") < 0 && (s.Text == "" || s.Optional()) {
		label := "Choose…"
		if s.editor && s.Default != nil {
			label = "Default (" + s.Display(s.Default) + ")"
		} else if s.Optional() {
			label = "Not set"
		}
		options = slices.Insert(options, 0, Option{"", label, s.Text == ""})
	}
	return options
}

// A Param is the name and value of a hidden control.
type Param struct{ Name, Value string }

// Params returns the hidden controls that go with the slot's visible ones.
func (s *Slot) Params() []Param {
	var params []Param
	if s.IsRow() {
		params = append(params, Param{s.parent.Name + partRow, "1"})
	}
	if s.editor {
		params = append(params, Param{s.Name + PartFunction, s.Function})
	}
	switch {
	case s.Function != "":
	case s.Control == Group && !s.Present:
		params = append(params, Param{s.Name + partSet, ""})
	case s.Nested():
		params = append(params, Param{s.Name + partSet, "1"})
	case s.conceals() && s.state.opts.Keeper != nil:
		params = append(params, Param{s.Name + partKept, s.state.seal(s)})
	case s.Control == DateTime:
		params = append(params, Param{s.Name + PartExtra, s.Extra})
	}
	return params
}

// All yields the slot and all inside it.
func (s *Slot) All() iter.Seq[*Slot] {
	return func(yield func(*Slot) bool) { s.walk(yield) }
}

func (s *Slot) walk(yield func(*Slot) bool) bool {
	return yield(s) && !slices.ContainsFunc(s.Slots, func(inner *Slot) bool { return !inner.walk(yield) })
}

// rename names the slot, and all inside it, by where they now are.
func (s *Slot) rename(name string, locked bool) {
	s.Name, s.Locked = name, locked
	for i, inner := range s.Slots {
		switch {
		case inner.IsRow():
			inner.rename(fmt.Sprintf("%s.%d", name, i), locked)
		case s.parent == nil:
			inner.rename(name+"."+escape(inner.Field.Name), s.state.Preset.Locks(inner.Field.Name))
		default:
			inner.rename(name+"."+escape(inner.Field.Name), locked)
		}
	}
}

// Path returns the names, keys and positions that lead to the slot's value.
func (s *Slot) Path() []any {
	if s.parent == nil {
		return nil
	}
	switch at := path(s.parent.Path()); s.parent.Control {
	case List:
		return at.to(slices.Index(s.parent.Slots, s))
	case Map:
		return at.to(s.Key)
	default:
		return at.to(s.Field.Name)
	}
}

// at returns the slot at a path, or the last that there is on the way.
func (s *Slot) at(p path) *Slot {
	if len(p) == 0 {
		return s
	}
	for i, inner := range s.Slots {
		if s.Control == List && p[0] == i || s.Control == Map && p[0] == inner.Key || s.Control == Group && p[0] == inner.Field.Name {
			return inner.at(p[1:])
		}
	}
	return s
}
