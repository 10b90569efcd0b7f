package form

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"libretto/internal/fault"
	"libretto/internal/tosca"
)

// The names of the controls that belong to the form as a whole.
const (
	// ParamAction is the name of each button that changes the form without
	// submitting it. Its value comes from Action.
	ParamAction = "_form"
	ParamPreset = "_preset"
	// ParamInputs is a file of inputs, which the action Load reads.
	ParamInputs = "_inputs"

	// prefix starts the name of each field's control, in a link as well.
	prefix = "in"
)

// A Verb is what a button does.
type Verb string

// The verbs, each with its subject.
const (
	Add       Verb = "add"    // a list or a map gets a row; an optional group is opened
	Remove    Verb = "remove" // a row, an optional group or a kept secret
	Up        Verb = "up"     // a row
	Down      Verb = "down"   // a row
	UsePreset Verb = "preset" // a preset, or none
	Load      Verb = "load"   // no subject
	Try       Verb = "try"    // no subject: a preview checks its values
)

// Action returns the value of the button that does verb to a slot or a preset.
func Action(verb Verb, name string) string { return string(verb) + ":" + name }

// A State is a form as one person sees it.
type State struct {
	Form   *Form
	Preset *Preset // nil for none
	// Acted is set when the post came from one of the form's own buttons, so
	// that it is to be shown again, not submitted.
	Acted bool
	// Focus names the slot that such a button leads to.
	Focus string
	// Notice says how loading a file or trying the values went, and NoticeIsError whether badly.
	Notice        string
	NoticeIsError bool

	root *Slot
	opts Options
	made int // slots
}

// Fill returns the form as it is first shown: with the defaults, then the
// previous values, the preset's and the given ones over them.
func (f *Form) Fill(opts Options) *State {
	s := &State{Form: f, opts: opts}
	s.root = &Slot{Field: f.root, state: s}
	group{}.open(s.root, opts.Previous)
	s.usePreset(opts.Preset)
	s.set(opts.Values)
	s.settle()
	return s
}

// Read returns the form as a browser posted it, and does what a pressed button
// asks. files holds the uploads, by the names of their controls. A field that
// the post does not mention is as Fill leaves it.
func (f *Form) Read(values url.Values, files map[string][]byte, opts Options) *State {
	p := &post{values: values, files: files}
	if preset, posted := p.get(ParamPreset); posted {
		opts.Preset = preset
	}
	s := f.Fill(opts)
	s.root.kind.read(s.root, p)
	action, pressed := p.get(ParamAction)
	verb, subject, _ := strings.Cut(action, ":")
	if s.Acted = pressed; pressed {
		s.act(Verb(verb), subject, files[ParamInputs])
	}
	s.settle()
	if Verb(verb) == Try {
		if _, err := s.Check(); err == nil {
			s.Notice = "The form accepts these values."
		}
	}
	return s
}

// Refill returns the form as it was first shown, with the given values over that.
func (s *State) Refill(values map[string]any) *State {
	opts := s.opts
	opts.Values = values
	return s.Form.Fill(opts)
}

// Slot returns the slot of an input, or nil.
func (s *State) Slot(input string) *Slot {
	if slot := s.root.at(path{input}); slot != s.root {
		return slot
	}
	return nil
}

// Slots returns the slots of the inputs, in order.
func (s *State) Slots() []*Slot { return s.root.Slots }

// Named returns the slot whose control has that name, or nil.
func (s *State) Named(name string) *Slot {
	for slot := range s.root.All() {
		if slot.Name == name && slot != s.root {
			return slot
		}
	}
	return nil
}

// set shows values in place of what their fields hold, unless those are locked.
func (s *State) set(values map[string]any) {
	for i, slot := range s.root.Slots {
		if v := values[slot.Field.Name]; v != nil && v != Mask && !s.Preset.Locks(slot.Field.Name) {
			s.root.Slots[i] = s.root.child(slot.Field, v)
		}
	}
}

func (s *State) usePreset(name string) {
	left, preset := s.Preset, s.Form.Preset(name)
	s.Preset = nil
	if left != nil && preset != nil {
		// What only the last preset filled in must not pass for part of this one.
		for i, slot := range s.root.Slots {
			if v, filled := left.Values[slot.Field.Name]; filled && tosca.Equal(v, slot.cast(slot.value())) {
				s.root.Slots[i] = s.root.child(slot.Field, nil)
			}
		}
	}
	if preset != nil {
		s.set(preset.Values)
	}
	s.Preset = preset
}

func (s *State) act(verb Verb, subject string, file []byte) {
	slot := s.Named(subject)
	switch {
	case verb == UsePreset:
		s.usePreset(subject)
	case verb == Load:
		s.load(file)
	case slot == nil || slot.Locked:
	case verb == Add && slot.Control == Group:
		group{}.open(slot, nil)
		s.Focus = slot.Name
	case verb == Add && slot.Nested() && len(slot.Slots) < MaxRows:
		s.Focus = fmt.Sprintf("%s.%d", slot.Name, len(slot.Slots))
		slot.Slots = append(slot.Slots, slot.child(slot.Entry, nil))
	case slot.IsRow():
		s.moveRow(verb, slot)
	case verb == Remove:
		slot.Present, slot.Slots, slot.held, slot.Function = false, nil, nil, ""
		s.Focus = slot.Name
	}
}

func (s *State) moveRow(verb Verb, row *Slot) {
	rows := row.parent
	from := slices.Index(rows.Slots, row)
	if verb == Remove {
		rows.Slots = slices.Delete(rows.Slots, from, from+1)
		s.Focus = rows.Name
		return
	}
	to := from + map[Verb]int{Up: -1, Down: 1}[verb]
	to = max(0, min(to, len(rows.Slots)-1))
	rows.Slots[from], rows.Slots[to] = rows.Slots[to], rows.Slots[from]
	s.Focus = fmt.Sprintf("%s.%d", rows.Name, to)
}

// load fills in a YAML or JSON file of inputs.
func (s *State) load(file []byte) {
	s.NoticeIsError = true
	if len(file) == 0 {
		s.Notice = "Choose a file first."
		return
	}
	data, err := tosca.ParseData("line", file)
	values, isMap := data.(map[string]any)
	if err != nil {
		s.Notice = "The file is not YAML or JSON. See " + strings.Replace(err.Error(), "line:", "line ", 1)
		return
	}
	if !isMap {
		s.Notice = "The file must give a value for each name, as in “size: 4 GB”."
		return
	}
	if inner, wrapped := values["inputs"].(map[string]any); wrapped && s.Form.Field("inputs") == nil {
		values = inner
	}
	s.set(values)
	var ignored []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if s.Form.Field(name) == nil || s.Preset.Locks(name) {
			ignored = append(ignored, name)
		}
	}
	s.NoticeIsError = len(ignored) == len(values)
	s.Notice = "Filled in " + counted(int64(len(values)-len(ignored)), "value", "values") + " from the file."
	if len(ignored) > 0 {
		s.Notice += " Left out, as unknown or locked: " + strings.Join(ignored, ", ") + "."
	}
}

// settle names the slots and marks those that are hidden.
func (s *State) settle() {
	s.root.rename(prefix, false)
	for outer := range s.root.All() {
		if outer.Control != Group || !slices.ContainsFunc(outer.Fields, func(f *Field) bool { return f.When != nil }) {
			continue
		}
		values, _ := outer.kind.entered(outer).(map[string]any)
		scope := newScope(outer.Field, values)
		for _, slot := range outer.Slots {
			slot.Hidden = !scope.applies(slot.Field)
		}
	}
}

// Check is Form.Check for what the state holds. It also puts each error
// beside its field.
func (s *State) Check() (map[string]any, error) {
	c := newChecker(s.Form)
	entered, _ := s.root.kind.entered(s.root).(map[string]any)
	values := c.run(entered, s.Preset)
	for _, m := range c.faults {
		if slot := s.root.at(m.at); slot.Error == "" {
			slot.Error = m.message
		}
	}
	s.root.findTwins(c)
	return c.result(values)
}

// findTwins reports rows of a map that have the same name, which the values
// can no longer show.
func (s *Slot) findTwins(c *checker) {
	seen := map[string]bool{}
	for _, inner := range s.Slots {
		if s.Control == Map && seen[inner.Key] {
			inner.Error = fmt.Sprintf("The name “%s” is used twice.", inner.Key)
			if inner.Key == "" {
				inner.Error = "This entry needs a name."
			}
			c.say(inner.Path(), inner.Error)
		}
		seen[inner.Key] = true
		if !inner.Hidden {
			inner.findTwins(c)
		}
	}
}

// Blame puts errors that were found later, such as by planning, beside the
// fields that they name, and returns those that name none.
func (s *State) Blame(errors fault.Fields) (rest fault.Fields) {
	slots := map[string]*Slot{}
	for slot := range s.root.All() {
		slots[path(slot.Path()).String()] = slot
	}
	for _, e := range errors {
		if slot := slots[strings.TrimPrefix(e.Name, "inputs.")]; slot != nil && slot != s.root {
			slot.Error = e.Message
		} else {
			rest = append(rest, e)
		}
	}
	return rest
}

// Faulty returns the slots that have an error, in order.
func (s *State) Faulty() []*Slot {
	var faulty []*Slot
	for slot := range s.root.All() {
		if slot.Error != "" {
			faulty = append(faulty, slot)
		}
	}
	return faulty
}

// Params returns the whole state as hidden controls, for a page that carries
// it along without showing it. Read makes the same state from them.
func (s *State) Params() []Param {
	params := []Param{{ParamPreset, s.PresetName()}}
	for slot := range s.root.All() {
		if slot == s.root {
			continue
		}
		params = append(params, slot.Params()...)
		if slot.parent.Control == Map {
			params = append(params, Param{slot.Name + PartKey, slot.Key})
		}
		if !slot.Nested() {
			params = append(params, Param{slot.Name, slot.Text})
		}
		if slot.Control == Quantity || slot.Control == Range {
			params = append(params, Param{slot.Name + PartExtra, slot.Extra})
		}
	}
	return params
}

// PresetName returns the name of the preset in use, or "".
func (s *State) PresetName() string {
	if s.Preset == nil {
		return ""
	}
	return s.Preset.Name
}

// FromLink returns the values that a link's query gives, as in
// "in.cpus=4&in.tags=[a,b]". Secrets do not belong in links, and are left out.
func (f *Form) FromLink(query url.Values) map[string]any {
	values := map[string]any{}
	for _, field := range f.Fields {
		name := prefix + "." + field.Name
		if !query.Has(name) || field.holdsSecret {
			continue
		}
		switch text := query.Get(name); {
		case field.Nested() || field.Control == Range:
			values[field.Name], _ = tosca.ParseData(name, []byte(text))
		case field.Schema.Base() == tosca.AnyBase:
			values[field.Name] = parseUntyped(text)
		default:
			values[field.Name] = text
		}
	}
	return values
}
