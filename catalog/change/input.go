package change

import (
	"libretto/internal/tosca"
)

func (c *comparison) inputs(before, after *tosca.Template) {
	pairs(&before.Inputs, &after.Inputs, func(name string, old, now *tosca.Property) {
		c.about(Input, name).field(old, now)
	})
}

// Covers reports whether wide accepts every value that narrow does, as far as that can be shown.
func Covers(wide, narrow *tosca.Schema) bool {
	c := &comparison{secret: func(*tosca.Property) bool { return true }, open: map[[2]*tosca.Type]bool{}}
	c.about(Input, "").schema(narrow, wide)
	return c.found.Level() != Major
}

func mustBeGiven(p *tosca.Property) bool { return p.Required && p.Preset() == nil }

// field compares an input, or a property of an input's data type.
func (t topic) field(old, now *tosca.Property) {
	switch {
	case now == nil:
		t.note(Removed, Major, "is removed")
		return
	case old == nil && mustBeGiven(now):
		t.note(Added, Major, "is new, and required without a default")
		return
	case old == nil:
		t.note(Added, Minor, "is new")
		return
	case old.Value == nil && now.Value != nil:
		t.changed(Major, "now has a fixed value")
	case old.Value != nil && now.Value == nil && !mustBeGiven(now):
		t.changed(Minor, "can now be chosen")
	case mustBeGiven(now) && !mustBeGiven(old):
		t.changed(Major, "is now required, without a default")
	case now.Required && !old.Required:
		t.changed(Major, "can no longer be left empty")
	case old.Required && !now.Required:
		t.changed(Minor, "is now optional")
	}
	t.preset(old, now)
	t.schema(&old.Schema, &now.Schema)
	switch was, is := t.secret(old), t.secret(now); {
	case is && !was:
		t.changed(Patch, "is now secret")
	case was && !is:
		t.changed(Minor, "is no longer secret")
	case !SameYAML(old.Metadata.YAML, now.Metadata.YAML):
		t.changed(Patch, "is presented differently in the form")
	}
	if old.Description != now.Description {
		t.changed(Patch, "has a new description")
	}
}

func (t topic) preset(old, now *tosca.Property) {
	was, is := old.Preset(), now.Preset()
	switch {
	case sameValue(was, is) || is == nil && mustBeGiven(now):
	case is == nil:
		t.changed(Minor, "no longer has a default")
	case t.secret(old) || t.secret(now):
		t.changed(Minor, "has a new default")
	case was == nil:
		t.changed(Minor, "now defaults to %s", quote(is))
	default:
		t.changed(Minor, "now defaults to %s instead of %s", quote(is), quote(was))
	}
}

func (t topic) schema(old, now *tosca.Schema) {
	if !t.base(old, now) {
		return
	}
	t.limits(old, now)
	switch now.Base() {
	case tosca.ListBase, tosca.MapBase:
		t.about(t.subject, t.name+"[]").schema(old.Entries(), now.Entries())
		if keys := now.Keys(); keys != nil {
			t.about(t.subject, t.name+" (its keys)").limits(old.Keys(), keys)
		}
	case tosca.ComplexBase:
		pair := [2]*tosca.Type{old.Type, now.Type}
		if old.Type == now.Type || t.open[pair] {
			return
		}
		t.open[pair] = true
		pairs(&old.Type.Properties, &now.Type.Properties, func(name string, was, is *tosca.Property) {
			t.about(t.subject, t.name+"."+name).field(was, is)
		})
	default:
	}
}

// base compares the kinds of value, and reports whether the rest can be compared.
func (t topic) base(old, now *tosca.Schema) bool {
	was, is := old.Base(), now.Base()
	switch {
	case was == is && is == tosca.ScalarBase:
		return t.units(old, now)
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

func (t topic) units(old, now *tosca.Schema) bool {
	for _, unit := range old.Type.Units.List {
		if _, err := now.Type.Units.Parse("1 " + unit.Name); err != nil {
			t.changed(Major, "no longer takes the unit %s", unit.Name)
			return false
		}
	}
	if now.Type.Units.Whole && !old.Type.Units.Whole {
		t.changed(Major, "now takes only whole numbers")
	}
	return true
}
