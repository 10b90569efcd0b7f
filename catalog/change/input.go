package change

import (
	"slices"

	"libretto/catalog/form"
	"libretto/internal/splice"
	"libretto/internal/tosca"
)

func (c *comparison) inputs(before, after Side) {
	pairs(&before.Template.Inputs, &after.Template.Inputs, func(name string, old, now *tosca.Property) {
		t, said := c.about(Input, name), len(c.found)
		was, is := before.Form.Field(name), after.Form.Field(name)
		switch {
		case was != nil && is == nil && now != nil:
			t.changed(Major, "now has a fixed value")
		case was != nil || is != nil:
			t.field(was, is)
		}
		if len(c.found) == said && old != nil && now != nil && !splice.Equal(old.YAML, now.YAML) {
			t.changed(Patch, "is changed in its details; see the text")
		}
	})
	for _, rule := range after.Form.Rules {
		if !slices.ContainsFunc(before.Form.Rules, func(old *form.Rule) bool {
			return old.Check.Source == rule.Check.Source && source(old.When) == source(rule.When)
		}) {
			c.about(Input, rule.Field.Name).changed(Major, "has a new rule: %s", rule.Check.Text)
		}
	}
	c.presets(before.Form, after.Form)
}

func source(c *form.Condition) string {
	if c == nil {
		return ""
	}
	return c.Source
}

func (c *comparison) presets(before, after *form.Form) {
	for _, now := range after.Presets {
		switch t, old := c.about(Preset, now.Name), before.Preset(now.Name); {
		case old == nil:
			t.note(Added, Minor, "is new")
		case len(without(now.Locked, old.Locked)) > 0:
			t.changed(Major, "now locks %s", without(now.Locked, old.Locked)[0])
		case !tosca.Equal(old.Values, now.Values):
			t.changed(Minor, "has other values")
		}
	}
	for _, old := range before.Presets {
		if after.Preset(old.Name) == nil {
			c.about(Preset, old.Name).note(Removed, Major, "is removed")
		}
	}
}

// Covers reports whether wide accepts every value that narrow does, as far as that can be shown.
func Covers(wide, narrow *form.Field) bool {
	c := newComparison()
	c.about(Input, "").values(narrow, wide)
	return c.found.Level() != Major
}

// field compares an input, or a property of an input's data type. One side may be nil.
func (t topic) field(old, now *form.Field) {
	switch {
	case now == nil:
		t.note(Removed, Major, "is removed")
	case old == nil && now.Needed():
		t.note(Added, Major, "is new, and required without a default")
	case old == nil:
		t.note(Added, Minor, "is new")
	default:
		t.need(old, now)
		t.preset(old, now)
		t.values(old, now)
		t.look(old, now)
	}
}

func (t topic) need(old, now *form.Field) {
	switch {
	case now.Needed() && !old.Needed():
		t.changed(Major, "is now required, without a default")
	case old.Required && !now.Required:
		t.changed(Minor, "is now optional")
	}
	if source(old.When) == source(now.When) {
		return
	}
	// A required field may now be asked of orders from which it was hidden.
	level := Minor
	if now.Needed() && old.When != nil {
		level = Major
	}
	if now.When == nil {
		t.changed(level, "is now always asked for")
	} else {
		t.changed(level, "is now asked for when %s", now.When.Text)
	}
}

func (t topic) preset(old, now *form.Field) {
	switch was, is := old.Default, now.Default; {
	case tosca.Equal(was, is) || now.Needed():
	case is == nil:
		t.changed(Minor, "no longer has a fixed default")
	case old.HoldsSecret() || now.HoldsSecret():
		t.changed(Minor, "has a new default")
	case was == nil:
		t.changed(Minor, "now defaults to %s", quote(tosca.Const(is)))
	default:
		t.changed(Minor, "now defaults to %s instead of %s", quote(tosca.Const(is)), quote(tosca.Const(was)))
	}
}

func (t topic) look(old, now *form.Field) {
	if now.Secret && !old.Secret {
		t.changed(Patch, "is now secret")
	} else if old.Secret && !now.Secret {
		t.changed(Minor, "is no longer secret")
	}
	if old.Label != now.Label {
		t.changed(Patch, "is now labelled “%s”", now.Label)
	}
	if old.Help != now.Help {
		t.changed(Patch, "has a new help text")
	}
}

// values compares what two fields accept.
func (t topic) values(old, now *form.Field) {
	pair := [2]*form.Field{old, now}
	if old == nil || now == nil || t.seen[pair] || !t.base(old.Schema, now.Schema) {
		return
	}
	t.seen[pair] = true
	t.limits(old.Accepts(), now.Accepts())
	if keys := now.Schema.Keys(); keys != nil {
		t.about(t.subject, t.name+" (its keys)").limits(old.Schema.Keys(), keys)
	}
	t.about(t.subject, t.name+"[]").values(old.Entry, now.Entry)
	for _, inner := range now.Fields {
		t.about(t.subject, t.name+"."+inner.Name).field(named(old.Fields, inner.Name), inner)
	}
	for _, inner := range old.Fields {
		if now.Schema.Base() == tosca.ComplexBase && named(now.Fields, inner.Name) == nil {
			t.about(t.subject, t.name+"."+inner.Name).field(inner, nil)
		}
	}
}

func named(fields []*form.Field, name string) *form.Field {
	if i := slices.IndexFunc(fields, func(f *form.Field) bool { return f.Name == name }); i >= 0 {
		return fields[i]
	}
	return nil
}

// base compares the kinds of value, and reports whether the rest can be compared.
func (t topic) base(old, now *tosca.Schema) bool {
	was, is := old.Base(), now.Base()
	switch {
	case was == is && is == tosca.ScalarBase:
		return t.units(old.Type.Units, now.Type.Units)
	case was == is:
		return true
	case is == tosca.AnyBase:
		t.changed(Minor, "now takes a value of any type")
		return true
	case was == tosca.IntegerBase && is == tosca.FloatBase:
		t.changed(Minor, "now takes decimal numbers too")
		return true
	case was == tosca.AnyBase:
		t.changed(Major, "must now be of type %s", now.Type.Name)
	default:
		t.changed(Major, "is now of type %s instead of %s", now.Type.Name, old.Type.Name)
	}
	return false
}

func (t topic) units(old, now *tosca.Units) bool {
	for _, unit := range old.List {
		if _, err := now.Parse("1 " + unit.Name); err != nil {
			t.changed(Major, "no longer takes the unit %s", unit.Name)
			return false
		}
	}
	if now.Whole && !old.Whole {
		t.changed(Major, "now takes only whole numbers")
	}
	return true
}
