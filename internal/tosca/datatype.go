package tosca

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

func (c *checker) defineDataType(t *Type, b body) {
	s := Schema{Type: t, KeySchema: t.KeySchema, EntrySchema: t.EntrySchema, Validation: t.Validation}
	c.restrictSchema(&s, b, &scope{})
	t.KeySchema, t.EntrySchema, t.Validation = s.KeySchema, s.EntrySchema, s.Validation
	switch properties := b.get("properties"); {
	case t.partial || t.Base == ComplexBase:
		c.defineProperties(b, "properties", &t.Properties, t, &scope{})
		if t.Parent == nil && !t.partial && !b.broken && c.identity != builtInIdentity && properties == nil {
			c.bendIn2(CodeMissingKey, t.Key, "data type %q needs derived_from or properties", t.Name)
		} else if isMap(properties) && len(properties.Content) == 0 {
			c.bendIn2(CodeShape, properties, "the properties of data type %q are empty", t.Name)
		}
	case properties != nil:
		c.fail(CodeMisplaced, b.key("properties"), "data type %q derives from %q, so it cannot have properties", t.Name, t.Parent.Name)
	}
	if t.Base == ScalarBase {
		c.defineUnits(t, b)
		return
	}
	for _, name := range []string{"units", "prefixes", "canonical_unit", "data_type"} {
		if key := b.key(name); key != nil && !t.partial {
			c.fail(CodeScalarType, key, "data type %q does not derive from scalar, so it cannot have %s", t.Name, name)
			return
		}
	}
}

func (c *checker) defineUnits(t *Type, b body) {
	inherited, before := t.Units, c.errors
	u := &Units{}
	if inherited != nil {
		*u = *inherited
	} else if t.Parent.Parent != nil || !c.require(b, t.Key, "units") {
		return // without units, which has been reported
	}
	if n := b.get("data_type"); n != nil && !c.numberType(u, n, inherited != nil) {
		return
	}
	u.bare = c.multipliers(b, "units", u.bare, u)
	u.prefixes = c.multipliers(b, "prefixes", u.prefixes, u)
	if u.List = u.bare; len(u.prefixes) > 0 {
		u.List = nil
		for _, unit := range u.bare {
			for _, prefix := range u.prefixes {
				if len(u.List) < maxUnits {
					u.List = append(u.List, Unit{prefix.Name + unit.Name, prefix.Multiplier * unit.Multiplier})
				}
			}
		}
		if len(u.bare) > 1 && (b.key("prefixes") != nil || b.key("units") != nil) {
			c.bend(CodeScalarType, b.key("prefixes"), "scalar type %q has prefixes, so it must have just one unit", t.Name)
		}
	}
	if c.errors == before {
		c.canonicalUnit(t, b, u, inherited != nil)
	}
	if t.Units = nil; c.errors == before {
		t.Units = u
	}
}

const maxUnits = 1000

func (c *checker) numberType(u *Units, n *yaml.Node, inherits bool) bool {
	number := c.findType(DataType, n)
	switch {
	case number == nil || number.partial:
		return false
	case number.Base != IntegerBase && number.Base != FloatBase:
		c.fail(CodeScalarType, n, "the data_type of a scalar must be integer or float, or derive from one")
		return false
	case inherits && !number.same(u.numberSchema().Type):
		c.fail(CodeRefinement, n, "the data_type of a scalar cannot be changed; %q is inherited", u.numberSchema().Type.Name)
		return false
	}
	u.number, u.Whole = number, number.Base == IntegerBase
	return true
}

func (u *Units) numberSchema() *Schema {
	if u.number == nil {
		return primitive(FloatBase)
	}
	return &Schema{Type: u.number}
}

func (c *checker) multipliers(b body, section string, inherited []Unit, u *Units) []Unit {
	n := b.get(section)
	if n != nil && !isMap(n) {
		c.fail(CodeShape, n, "%s must be a map of names to multipliers, not %s", section, shapeOf(n))
	}
	list := slices.Clone(inherited)
	for key, value := range entries(n) {
		var v any
		if isScalar(value) {
			v = scalarValue(deref(value))
		}
		multiplier, isNumber := toFloat(v)
		_, whole := v.(int64)
		at := slices.IndexFunc(list, func(unit Unit) bool { return unit.Name == key.Value })
		switch {
		case strings.ContainsAny(key.Value, " \t") || key.Value == "" && section == "units":
			c.fail(CodeScalarType, key, "a name in %s cannot be empty or have a space in it", section)
		case !isNumber || !(multiplier > 0):
			c.fail(CodeScalarType, value, "the multiplier of %q must be a number above 0", key.Value)
		case u.Whole && !whole:
			c.fail(CodeScalarType, value, "the multiplier of %q must be an integer, as the scalar's data_type is", key.Value)
		case at >= 0 && list[at].Multiplier != multiplier:
			c.fail(CodeRefinement, value, "the inherited multiplier of %q cannot be changed", key.Value)
		case len(list) == maxUnits:
			c.fail(CodeLimit, key, "%s has more entries than the limit of %d", section, maxUnits)
			return list
		case at < 0:
			list = append(list, Unit{key.Value, multiplier})
		}
	}
	return list
}

func (c *checker) canonicalUnit(t *Type, b body, u *Units, inherits bool) {
	var ones []string
	for _, unit := range u.List {
		if unit.Multiplier == 1 {
			ones = append(ones, unit.Name)
		}
	}
	n, name := b.get("canonical_unit"), c.text(b, "canonical_unit")
	_, known := u.find(name)
	switch {
	case inherits && name != "" && name != u.Canonical:
		c.fail(CodeRefinement, n, "the canonical_unit cannot be changed; %q is inherited", u.Canonical)
	case inherits:
	case name != "" && !known:
		c.fail(CodeScalarType, n, "the canonical_unit %q is not one of the units %s", name, u.names())
	case name != "" && !slices.Contains(ones, name):
		c.fail(CodeScalarType, n, "the canonical_unit %q must have the multiplier 1", name)
	case name != "":
		u.Canonical = name
	case len(ones) == 0:
		c.fail(CodeScalarType, t.Key, "scalar type %q needs a unit with the multiplier 1 (with prefixes, also a prefix with it)", t.Name)
	case len(ones) > 1:
		c.fail(CodeScalarType, t.Key, "scalar type %q needs a canonical_unit, as %s have the multiplier 1", t.Name, listOf(ones, "and"))
	default:
		u.Canonical = ones[0]
	}
}
