package form

import (
	"fmt"
	"maps"
	"slices"

	"libretto/internal/tosca"
)

// wrongShape reports a value that is not the list or map that its field needs.
func wrongShape(c *checker, f *Field, at path, v any) any {
	_, violations := tosca.Convert(v, f.Schema, nil)
	c.violated(at, violations)
	return v
}

func tooMany(c *checker, at path, n int) bool {
	if n > MaxRows {
		c.fail(at, fmt.Sprintf("has more than the limit of %d entries", MaxRows))
	}
	return n > MaxRows
}

// mostUnasked is the number of slots beyond which even a required group waits
// to be asked for. Types that each require two of the next would double them
// at every level.
const mostUnasked = 20_000

// group is a data type with properties. One that is optional is left out
// until it is asked for.
type group struct{}

func (k group) show(s *Slot, v any) {
	values, given := v.(map[string]any)
	wanted := s.Required && !s.Computed && (!s.editor || s.Default == nil)
	if given || wanted && !s.recurs() && s.state.made < mostUnasked {
		k.open(s, values)
	}
}

func (group) open(s *Slot, values map[string]any) {
	s.Present, s.Slots = true, nil
	for _, f := range s.Fields {
		s.Slots = append(s.Slots, s.child(f, values[f.Name]))
	}
}

func (k group) read(s *Slot, p *post) {
	if set, posted := p.get(s.Name + partSet); posted && set == "" {
		s.Present, s.Slots = false, nil
	} else if posted && !s.Present {
		k.open(s, nil)
	}
	for _, inner := range s.Slots {
		p.read(inner, s.Name+"."+escape(inner.Field.Name))
	}
}

func (group) entered(s *Slot) any {
	if !s.Present {
		return nil
	}
	values := map[string]any{}
	for _, inner := range s.Slots {
		if v := inner.value(); v != nil {
			values[inner.Field.Name] = v
		}
	}
	return values
}

func (group) accept(c *checker, f *Field, at path, v any) any {
	given, ok := v.(map[string]any)
	if !ok {
		return wrongShape(c, f, at, v)
	}
	scope := newScope(f, given)
	accepted := map[string]any{}
	for _, inner := range f.Fields {
		v, isGiven := given[inner.Name]
		here := at.to(inner.Name)
		switch {
		case !scope.applies(inner):
			c.hidden[here.key()] = true
			if c.strict && v != nil {
				c.value(inner, here, v) // dropped, but held to the JSON Schema like any other
			}
		case isGiven && v == nil && (inner.When == nil || inner.Needed()) && inner.Schema.Base() != tosca.AnyBase:
			c.fail(here, "cannot be null; give a value, or leave it out")
		case v != nil:
			if v, ok := c.value(inner, here, v); ok {
				accepted[inner.Name] = v
			}
		case inner.Secret && c.kept(here) != nil:
			accepted[inner.Name] = c.kept(here)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if f.field(name) != nil {
			continue
		}
		if f.Schema == nil {
			c.fail(at.to(name), "is not a known field")
		} else {
			accepted[name] = given[name] // fixed or unknown: Convert tells which
		}
	}
	return accepted
}

// rows is what lists and maps share.
type rows struct{}

func (rows) read(s *Slot, p *post) {
	if _, posted := p.get(s.Name + partSet); !posted {
		return
	}
	before := s.Slots
	s.Slots = nil
	for i := range min(len(p.values[s.Name+partRow]), MaxRows+1) {
		row := s.child(s.Entry, nil)
		// Rows may have moved, so none takes a secret from the one that was in its place.
		if i < len(before) && !s.holdsSecret {
			row = before[i]
		}
		name := fmt.Sprintf("%s.%d", s.Name, i)
		row.Key, _ = p.get(name + PartKey)
		p.read(row, name)
		s.Slots = append(s.Slots, row)
	}
}

// none reports whether having no rows means no value, as opposed to an empty one.
func (rows) none(s *Slot) bool {
	return len(s.Slots) == 0 && !s.Present && (!s.Required || s.Computed || s.editor && s.Default != nil) && (s.Default == nil || s.editor)
}

// list is rows in an order.
type list struct{ rows }

func (list) show(s *Slot, v any) {
	entries, isList := v.([]any)
	s.Present = isList && len(entries) == 0
	for _, entry := range entries {
		s.Slots = append(s.Slots, s.child(s.Entry, entry))
	}
}

func (k list) entered(s *Slot) any {
	if k.none(s) {
		return nil
	}
	entries := make([]any, len(s.Slots))
	for i, row := range s.Slots {
		entries[i] = row.entry()
	}
	return entries
}

func (list) accept(c *checker, f *Field, at path, v any) any {
	entries, ok := v.([]any)
	if !ok {
		return wrongShape(c, f, at, v)
	}
	if tooMany(c, at, len(entries)) {
		return []any{}
	}
	accepted := make([]any, len(entries))
	for i, entry := range entries {
		accepted[i], _ = c.value(f.Entry, at.to(i), entry)
	}
	return accepted
}

// dictionary is rows that each have a name.
type dictionary struct{ rows }

func (dictionary) show(s *Slot, v any) {
	entries, isMap := v.(map[string]any)
	s.Present = isMap && len(entries) == 0
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		row := s.child(s.Entry, entries[key])
		row.Key = key
		s.Slots = append(s.Slots, row)
	}
}

func (k dictionary) entered(s *Slot) any {
	if k.none(s) {
		return nil
	}
	entries := map[string]any{}
	for _, row := range slices.Backward(s.Slots) {
		entries[row.Key] = row.entry()
	}
	return entries
}

func (dictionary) accept(c *checker, f *Field, at path, v any) any {
	entries, ok := v.(map[string]any)
	if !ok {
		return wrongShape(c, f, at, v)
	}
	accepted := map[string]any{}
	if tooMany(c, at, len(entries)) {
		return accepted
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		_, subject := c.find(at)
		if key == "" {
			c.say(at.to(key), "Each entry of "+trimComma(subject)+" needs a name.")
		} else if _, violations := tosca.Convert(key, f.Schema.Keys(), nil); len(violations) > 0 {
			c.say(at.to(key), fmt.Sprintf("The name “%s” in %s %s.", key, subject, violations[0].Message))
		}
		accepted[key], _ = c.value(f.Entry, at.to(key), entries[key])
	}
	return accepted
}
