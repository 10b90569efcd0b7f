package tosca

import (
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"
)

// A scope says what the functions in a value can refer to.
type scope struct {
	self   *Type   // the type of SELF, if known
	entity *Entity // SELF, in a template
	node   *Node   // the node template around the value
	// requirement is set where SELF is its relationship, and source is then
	// the type that has it.
	requirement *Requirement
	source      *Type
	value       *Schema // what $value is, in a validation clause
	inputs      *Table[*Property]
	artifacts   *Table[*Artifact]
	filter      bool
	noSelf      bool // as in the template's inputs and outputs, and in an interface type
	// operand is set for a value that is only compared with others, and so need
	// not be a valid one itself.
	operand bool
	holder  *Assignment // the property whose value this is
}

func (sc *scope) inType() bool {
	return sc.entity == nil && sc.node == nil && sc.inputs == nil && (sc.self != nil || sc.source != nil)
}

// broken stands in for a value that could not be read. Being pending, it
// causes no further problems.
func broken(at *yaml.Node) *Expr { return &Expr{Value: Pending{Reason: "it has an error"}, YAML: at} }

// value reads a value that may hold functions. want may be nil.
func (c *checker) value(n *yaml.Node, want *Schema, what label, sc *scope) *Expr {
	n = deref(n)
	before := c.errors
	var e *Expr
	switch name, args, isCall := c.callIn(n, want); {
	case isCall:
		e = c.call(n, name, args, want, what, sc)
		c.checkResult(e, want, what, sc)
		return e
	case n.Kind == yaml.SequenceNode && (want.Base() == ListBase || want.Base() == AnyBase):
		e = c.listValue(n, want, what, sc)
	case n.Kind == yaml.MappingNode && want.Base() == ComplexBase && want.Type.Properties.Len() > 0:
		e = c.complexValue(n, want.Type, what, sc)
	case n.Kind == yaml.MappingNode && (want.Base() >= MapBase || want.Base() == AnyBase):
		e = c.mapValue(n, want, what, sc)
	default:
		e = &Expr{Value: c.literal(n, want, what), YAML: n}
	}
	if e.Kind == Constant && c.errors == before && !sc.operand {
		c.validate(e.Value, want, n, what, nil)
	}
	return e
}

func (c *checker) validate(v any, s *Schema, at *yaml.Node, what label, env Env) {
	for _, violation := range s.validate(v, env) {
		if isScalar(at) {
			c.fail(CodeConstraint, at, "%s is %s, but %s", what, shown(at), violation.Message)
		} else {
			c.fail(CodeConstraint, at, "%s %s", what, violation.Message)
		}
	}
}

// shown quotes a scalar for a message.
func shown(n *yaml.Node) string {
	const most = 60
	if text := []rune(n.Value); len(text) > most {
		return flow(string(text[:most]) + "…")
	}
	if isText(n) {
		return `"` + strings.ReplaceAll(n.Value, "\n", `\n`) + `"`
	}
	return n.Value
}

func (c *checker) operand(n *yaml.Node, want *Schema, what label, sc *scope) *Expr {
	inner := *sc
	inner.operand = true
	if units := want.units(); units != nil && isScalar(n) && Equal(scalarValue(deref(n)), int64(0)) {
		c.bend(CodeValue, n, "%s needs a unit; write 0 %s", what, units.Canonical)
		return &Expr{Value: Scalar{Unit: units.Canonical, Units: units}, YAML: deref(n)}
	}
	return c.value(n, want, what, &inner)
}

// literal reads a value of a simple type.
func (c *checker) literal(n *yaml.Node, want *Schema, what label) any {
	base := want.Base()
	var raw any
	if n.Kind == yaml.ScalarNode {
		raw = scalarValue(n)
		if text, ok := raw.(string); ok && c.Dialect == V20 && strings.HasPrefix(text, "$$") {
			raw = text[1:]
		}
		if baseOf(raw) == base && base != BooleanBase || base == AnyBase {
			return raw
		}
	} else {
		raw = untyped(n)
	}
	input := raw
	if n.Kind == yaml.ScalarNode && raw != nil && baseOf(raw) != StringBase {
		input = n.Value
	}
	v, err := convertSimple(input, base, want.units())
	switch {
	case err == nil:
		c.checkNotation(n, raw, v, what)
		return v
	case n.Kind == yaml.ScalarNode && raw != nil:
		c.fail(CodeValue, n, "%s is %s, but %v", what, shown(n), err)
	case len(pairs(n)) == 2 && base < ListBase:
		key := n.Content[0].Value
		c.fail(CodeValue, n, "%s %v", what, err).suggest(c.nearestFunction(key))
	default:
		c.fail(CodeValue, n, "%s %v", what, err)
	}
	return broken(n).Value
}

// checkNotation reports a value that is clear, but not written as its type demands.
func (c *checker) checkNotation(n *yaml.Node, raw, v any, what label) {
	_, quoted := raw.(string)
	switch v := v.(type) {
	case string:
		if !quoted {
			c.bend(CodeValue, n, "%s is text, so %s needs quotes", what, n.Value)
		}
	case int64:
		c.bend(CodeValue, n, "%s is an integer; write %d", what, v)
	case float64:
		if quoted {
			c.bend(CodeValue, n, "%s is a number; write it without quotes", what)
		}
	case bool:
		if quoted || c.Dialect == V20 && n.Value != Format(v) {
			c.bend(CodeValue, n, "%s is read as %t; write that, without quotes, in place of %s", what, v, shown(n))
		}
	case []byte:
		if n.Tag == "!!binary" {
			c.bend(CodeValue, n, "%s must be Base64 in plain text, without the tag !!binary", what)
		}
	case Version:
		if !strings.Contains(v.Text, ".") {
			c.bend(CodeValue, n, "%s is a version, which has a minor number too; write \"%s.0\"", what, v.Text)
		} else if !quoted {
			c.bendIn2(CodeValue, n, "%s is a version, so %s needs quotes", what, n.Value)
		}
	case Timestamp:
		if !v.standard() {
			c.bendIn2(CodeValue, n, "%s must be written as in RFC 3339, such as 2024-04-14T09:30:00Z", what)
		}
	case Scalar:
		if !strings.ContainsAny(n.Value, " \t") {
			c.bendIn2(CodeValue, n, "%s needs a space before its unit", what)
		}
	}
}

func (c *checker) listValue(n *yaml.Node, want *Schema, what label, sc *scope) *Expr {
	e := &Expr{Kind: ListOf, YAML: n, Args: make([]*Expr, len(n.Content))}
	if want.Entries() != nil && !strings.HasPrefix(what.noun, "an entry") {
		what.noun = "an entry of " + what.noun
	}
	for i, entry := range n.Content {
		e.Args[i] = c.value(entry, want.Entries(), what, sc)
	}
	return folded(e)
}

func (c *checker) mapValue(n *yaml.Node, want *Schema, what label, sc *scope) *Expr {
	e := &Expr{Kind: MapOf, YAML: n}
	for key, value := range entries(n) {
		name := key.Value
		switch {
		case key.Kind != yaml.ScalarNode && isFunction(key):
			computed := c.value(key, primitive(StringBase), label{"a key of " + what.noun, what.name}, sc)
			if e.computed == nil {
				e.computed = map[int]*Expr{}
			}
			e.computed[len(e.Keys)], e.open, name = computed, true, computed.String()
		case key.Kind != yaml.ScalarNode:
			c.fail(CodeShape, key, "a key of %s must be text, not %s", what, shapeOf(key))
			return broken(n)
		case c.Dialect == V20 && strings.HasPrefix(name, "$$"):
			name = name[1:]
		case c.Dialect == V20 && functionName(name) != "":
			c.bend(CodeFunction, key, "a function must be the only key of its map; for text, write \"$%s\"", name)
		}
		if want.Keys() != nil && isScalar(key) {
			c.validate(c.literal(key, want.Keys(), label{"a key of " + what.noun, what.name}), want.Keys(), key, label{"a key of " + what.noun, what.name}, nil)
		} else if isScalar(key) && !isText(key) && want.Base() == MapBase {
			c.bendIn2(CodeValue, key, "a key of %s is text, so %s needs quotes", what, name)
		}
		e.Keys, e.Args = append(e.Keys, name), append(e.Args, c.value(value, want.Entries(), label{"entry", name}, sc))
	}
	return folded(e)
}

func (c *checker) complexValue(n *yaml.Node, t *Type, what label, sc *scope) *Expr {
	e := &Expr{Kind: MapOf, YAML: n}
	var slips []string
	for key, value := range entries(n) {
		def := t.Properties.Get(key.Value)
		if def == nil {
			near := c.nearest(key.Value, t.Properties.Names())
			c.fail(CodeUnknownName, key, "data type %q has no property %q", t.Name, key.Value).suggest(near)
			slips = append(slips, near)
		} else if v := c.assigned(value, def, "property", sc); v != nil {
			e.Keys, e.Args = append(e.Keys, def.Name), append(e.Args, v)
		}
	}
	for _, def := range t.Properties.Values() {
		switch preset := def.Preset(); {
		case preset == nil && !def.Required || slices.Contains(e.Keys, def.Name):
		case preset != nil:
			if c.force(preset); preset.Value == any(unread) {
				c.fail(CodeCycle, preset.YAML, "the default of property %q would hold itself without end", def.Name)
			}
			e.Keys, e.Args = append(e.Keys, def.Name), append(e.Args, preset)
		case !slices.Contains(slips, def.Name):
			c.fail(CodeMissingValue, n, "%s needs a value for %q", what, def.Name)
		}
	}
	return folded(e)
}

// assigned reads the value given to a property. It returns nil for null,
// which leaves the property unset.
func (c *checker) assigned(n *yaml.Node, def *Property, noun string, sc *scope) *Expr {
	what := label{noun, def.Name}
	if isNull(n) && def.Base() != NilBase {
		if def.Preset() != nil || !def.Required {
			c.bendIn2(CodeValue, n, "%s has no value; leave it out", what)
		}
		return nil
	}
	e := c.value(n, &def.Schema, what, sc)
	if def.Value != nil && noun == "property" {
		c.force(def.Value)
		if def.Value.Kind == Constant && e.Kind == Constant && Equal(def.Value.Value, e.Value) {
			c.bend(CodeRefinement, n, "%s has a fixed value, and cannot be assigned", what)
		} else {
			c.fail(CodeRefinement, n, "%s has the fixed value %s, and cannot be assigned", what, def.Value)
		}
	}
	return e
}

// folded turns a list or a map of constants into one constant.
func folded(e *Expr) *Expr {
	constant := e.computed == nil
	for _, arg := range e.Args {
		constant, e.open = constant && arg.Kind == Constant, e.open || arg.open
	}
	if constant {
		e.Value, _ = Eval(e, nil) // constants cannot fail
		e.Kind, e.Args, e.Keys = Constant, nil, nil
		if list, _ := e.Value.([]any); len(list) > smallTable {
			e.listed = sync.OnceValue(func() map[any]bool { return simpleEntries(list) })
		}
	}
	return e
}
