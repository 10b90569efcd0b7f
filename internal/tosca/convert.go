package tosca

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// A Violation is one reason why a value does not fit its schema.
type Violation struct {
	// Path leads to the part at fault: strings for keys and properties, ints
	// for list entries.
	Path []any
	// Clause is the condition that failed, one of Rules(schema.Clauses()...).
	// It is nil when the value is missing or of the wrong type.
	Clause *Expr
	// Message continues a sentence about the part, as in "must be at least
	// 2 GB". It never quotes the value, which may be secret.
	Message string
}

func (v Violation) Error() string {
	if len(v.Path) == 0 {
		return v.Message
	}
	parts := make([]string, len(v.Path))
	for i, part := range v.Path {
		parts[i] = fmt.Sprint(part)
	}
	return strings.Join(parts, ".") + " " + v.Message
}

// Convert gives v the type of a schema, fills in the defaults of complex
// types, and checks every validation clause. It takes typed values, decoded
// JSON (use json.Number for exact integers), and text for any simple type, as
// a form sends it. Pending parts pass. env serves clauses that look at other
// values, and may be nil; so may s, for a value of no type.
func Convert(v any, s *Schema, env Env) (any, []Violation) {
	c := converter{env: env}
	return c.convert(v, s), c.violations
}

type converter struct {
	env        Env
	path       []any
	violations []Violation
}

func (c *converter) fail(clause *Expr, message string) {
	c.violations = append(c.violations, Violation{Path: slices.Clone(c.path), Clause: clause, Message: message})
}

func (c *converter) inside(key, v any, s *Schema) any {
	c.path = append(c.path, key)
	defer func() { c.path = c.path[:len(c.path)-1] }()
	if len(c.path) > MaxNesting {
		c.fail(nil, fmt.Sprintf("is nested deeper than the limit of %d levels", MaxNesting))
		return nil
	}
	return c.convert(v, s)
}

func (c *converter) convert(v any, s *Schema) any {
	if _, pending := v.(Pending); pending {
		return v
	}
	before := len(c.violations)
	list, isList := v.([]any)
	values, isMap := v.(map[string]any)
	switch base := s.Base(); {
	case isList && (base == ListBase || base == AnyBase):
		v = c.list(list, s)
	case isMap && base == ComplexBase && s.Type.Properties.Len() > 0:
		v = c.complex(values, s.Type)
	case isMap && (base == MapBase || base == AnyBase || base == ComplexBase):
		v = c.entries(values, s)
	default:
		typed, err := convertSimple(v, base, s.units())
		if err != nil {
			c.fail(nil, err.Error())
			return v
		}
		v = typed
	}
	if len(c.violations) == before {
		for _, broken := range s.validate(v, c.env) {
			c.fail(broken.Clause, broken.Message)
		}
	}
	return v
}

func (c *converter) list(list []any, s *Schema) []any {
	typed := make([]any, len(list))
	for i, entry := range list {
		typed[i] = c.inside(i, entry, s.Entries())
	}
	return typed
}

func (c *converter) entries(values map[string]any, s *Schema) map[string]any {
	typed := make(map[string]any, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if s.Keys() != nil {
			c.inside(key, key, s.Keys())
		}
		typed[key] = c.inside(key, values[key], s.Entries())
	}
	return typed
}

func (c *converter) complex(values map[string]any, t *Type) map[string]any {
	typed := make(map[string]any, len(values))
	failAt := func(name, message string) {
		c.violations = append(c.violations, Violation{Path: extend(c.path, any(name)), Message: message})
	}
	for name, def := range t.Properties.All() {
		v, given := values[name]
		given = given && (v != nil || def.Base() == NilBase)
		switch {
		case given:
			typed[name] = c.inside(name, v, &def.Schema)
			if fixed, ok := def.Value.Constant(); ok && !Equal(fixed, typed[name]) {
				failAt(name, "is fixed, and cannot be changed")
			}
		case def.Preset() != nil:
			preset, err := Eval(def.Preset(), c.env)
			if err != nil {
				failAt(name, "has a default that cannot be computed: "+err.Error())
			}
			typed[name] = preset
		case def.Required:
			failAt(name, "is required")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !t.Properties.Has(name) {
			failAt(name, "is not a known field")
		}
	}
	return typed
}

func (s *Schema) units() *Units {
	if s == nil || s.Type == nil {
		return nil
	}
	return s.Type.Units
}

// writtenValue is scalarValue, except that a number keeps its text until a
// schema says what it is: 1.10 may be a version, and 007 a name.
func writtenValue(n *yaml.Node) any {
	v := scalarValue(n)
	if _, isNumber := toFloat(v); isNumber {
		return json.Number(n.Value)
	}
	return v
}

var errComma = errors.New("must not have a comma: write decimals with a point, as in 1.5, and no separators of thousands")

// convertSimple makes a value of any base but list, map and complex.
func convertSimple(v any, base Base, units *Units) (any, error) {
	switch number := v.(type) {
	case int:
		v = int64(number)
	case json.Number:
		if v = any(string(number)); base == AnyBase || base == RangeBase {
			v = resolvePlain(string(number))
		}
	}
	if base == AnyBase || base == NilBase && v == nil || baseOf(v) == base && base != ScalarBase {
		return v, nil
	}
	if list, ok := v.([]any); ok && base == RangeBase {
		return convertRange(list)
	}
	switch v.(type) {
	case nil, []any, map[string]any, Range:
		return nil, fmt.Errorf("must be %s, not %s", baseNames[base], describe(v))
	}
	if base == StringBase {
		return Format(v), nil
	}
	return parseSimple(strings.TrimSpace(Format(v)), base, units)
}

func parseSimple(text string, base Base, units *Units) (any, error) {
	switch base {
	case IntegerBase, FloatBase:
		return parseNumber(text, base)
	case BooleanBase:
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			return true, nil
		case "false", "no", "off":
			return false, nil
		}
	case BytesBase:
		if data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), "")); err == nil {
			return data, nil
		}
	case TimestampBase:
		return ParseTimestamp(text)
	case VersionBase:
		return ParseVersion(text)
	case ScalarBase:
		if units == nil { // the type's own fault, and reported there
			return text, nil
		}
		return units.Parse(text)
	}
	return nil, errors.New("must be " + baseNames[base])
}

func parseNumber(text string, base Base) (any, error) {
	switch number := resolvePlain(text).(type) {
	case int64:
		if base == FloatBase {
			return float64(number), nil
		}
		return number, nil
	case float64:
		switch {
		case base == FloatBase:
			return number, nil
		case number != math.Trunc(number):
		case math.Abs(number) > 1<<53: // digits would be lost
			return nil, fmt.Errorf("must be a whole number between %d and %d", math.MinInt64, math.MaxInt64)
		default:
			return int64(number), nil
		}
	}
	if _, isNumber := toFloat(resolvePlain(strings.ReplaceAll(text, ",", ""))); isNumber && strings.Contains(text, ",") {
		return nil, errComma
	}
	return nil, errors.New("must be " + baseNames[base])
}

func convertRange(ends []any) (any, error) {
	if len(ends) != 2 {
		return nil, errors.New("must be " + baseNames[RangeBase])
	}
	if ends[1] == "UNBOUNDED" {
		ends = []any{ends[0], int64(Unbounded)}
	}
	low, lowErr := convertSimple(ends[0], IntegerBase, nil)
	high, highErr := convertSimple(ends[1], IntegerBase, nil)
	if lowErr != nil || highErr != nil {
		return nil, errors.New("must be " + baseNames[RangeBase])
	}
	r := Range{low.(int64), high.(int64)}
	if r.Min > r.Max {
		return nil, errors.New("must not end before it starts")
	}
	return r, nil
}

var baseNames = [...]string{
	AnyBase: "a value", StringBase: "text", IntegerBase: "a whole number", FloatBase: "a number",
	BooleanBase: "true or false", BytesBase: "Base64 text", NilBase: "null", TimestampBase: "a date and time",
	VersionBase: "a version", RangeBase: "a range of two whole numbers", ScalarBase: "a number with a unit",
	ListBase: "a list", MapBase: "a map", ComplexBase: "a map of fields",
}

func baseOf(v any) Base {
	switch v.(type) {
	case string:
		return StringBase
	case int64:
		return IntegerBase
	case float64:
		return FloatBase
	case bool:
		return BooleanBase
	case []byte:
		return BytesBase
	case Timestamp:
		return TimestampBase
	case Version:
		return VersionBase
	case Range:
		return RangeBase
	case Scalar:
		return ScalarBase
	case []any:
		return ListBase
	case map[string]any:
		return MapBase
	}
	return AnyBase
}
