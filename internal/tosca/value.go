package tosca

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Values are plain Go values; Base lists their types. Each marshals to the
// JSON from which Convert makes it again.

// Pending stands for a value that is not known yet.
type Pending struct {
	Reason string `json:"pending"`
	// Term says how the value will come about, where that is known, so that a
	// target can compute it. JSON leaves it behind.
	Term *Term `json:"-"`
}

// A Term is a function of values, some of which are pending.
type Term struct {
	// Func is a built-in function, DigTerm, or a name that an Env has given to
	// one of its own answers.
	Func string
	Args []any
	// Call is set for a built-in function. Args are the values of its arguments.
	Call *Expr
}

// DigTerm is the function of a Term whose Args are those of Dig.
const DigTerm = "dig"

// FirstPending returns the first part of v that is not known yet.
func FirstPending(v any) (Pending, bool) {
	switch v := v.(type) {
	case Pending:
		return v, true
	case []any:
		for _, entry := range v {
			if p, ok := FirstPending(entry); ok {
				return p, true
			}
		}
	case map[string]any:
		var first Pending
		found := false
		for _, entry := range v {
			if p, ok := FirstPending(entry); ok && (!found || p.Reason < first.Reason) {
				first, found = p, true
			}
		}
		return first, found
	}
	return Pending{}, false
}

// A Range is a 1.x range, or a count range. Max may be Unbounded.
type Range struct{ Min, Max int64 }

func (r Range) plain() []any {
	if r.Max == Unbounded {
		return []any{r.Min, "UNBOUNDED"}
	}
	return []any{r.Min, r.Max}
}

func (r Range) String() string { return flow(r.plain()) }

// MarshalJSON writes the range as a list of its two ends.
func (r Range) MarshalJSON() ([]byte, error) { return json.Marshal(r.plain()) }

// Plain returns v made only of strings, numbers, booleans, nil, lists and
// maps, as JSON and YAML can hold it. A Pending stays as it is.
func Plain(v any) any {
	switch v := v.(type) {
	case Scalar, Version, Timestamp, []byte:
		return Format(v)
	case Range:
		return v.plain()
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return Format(v)
		}
	case []any:
		list := make([]any, len(v))
		for i, entry := range v {
			list[i] = Plain(entry)
		}
		return list
	case map[string]any:
		entries := make(map[string]any, len(v))
		for key, entry := range v {
			entries[key] = Plain(entry)
		}
		return entries
	}
	return v
}

// Format returns v as text for people. Text is returned as it is, and nil as "".
func Format(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return formatFloat(v)
	case []byte:
		return base64.StdEncoding.EncodeToString(v)
	case []any, map[string]any:
		return flow(Plain(v))
	case Pending:
		return "(pending)"
	}
	return fmt.Sprint(v)
}

func formatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return ".nan"
	case math.IsInf(f, 1):
		return ".inf"
	case math.IsInf(f, -1):
		return "-.inf"
	case size != 0 && (size < 1e-9 || size >= 1e21):
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// Equal reports whether two values are the same, by the rules of Compare.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case nil, bool:
		return a == b
	case Pending:
		other, ok := b.(Pending)
		return ok && a.Reason == other.Reason
	case []byte:
		other, ok := like(b, a).([]byte)
		return ok && bytes.Equal(a, other)
	case Range:
		return like(b, a) == any(a)
	case []any:
		if r, ok := b.(Range); ok {
			return Equal(r, a)
		}
		other, ok := b.([]any)
		return ok && slices.EqualFunc(a, other, Equal)
	case map[string]any:
		other, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, other, Equal)
	}
	order, ok := Compare(a, b)
	return ok && order == 0
}

// Compare orders two values: numbers by size, scalars by quantity, versions
// part by part, timestamps by instant. Text or a number beside a scalar, a
// version or a timestamp is read as one. It reports false if they have no order.
func Compare(a, b any) (int, bool) {
	a, b = like(a, b), like(b, a)
	switch a := a.(type) {
	case string:
		other, ok := b.(string)
		return strings.Compare(a, other), ok
	case int64:
		if other, ok := b.(int64); ok {
			return cmp.Compare(a, other), true
		}
	case Scalar:
		other, ok := b.(Scalar)
		return a.compare(other), ok && a.Units.Canonical == other.Units.Canonical
	case Version:
		other, ok := b.(Version)
		return a.Compare(other), ok
	case Timestamp:
		other, ok := b.(Timestamp)
		return a.Time.Compare(other.Time), ok
	}
	x, xOK := toFloat(a)
	y, yOK := toFloat(b)
	return cmp.Compare(x, y), xOK && yOK && !math.IsNaN(x) && !math.IsNaN(y)
}

// like reads an untyped v as a value of model's type, if it can be one.
func like(v, model any) any {
	var t Type
	switch model := model.(type) {
	case Scalar:
		t.Base, t.Units = ScalarBase, model.Units
	case Version:
		t.Base = VersionBase
	case Timestamp:
		t.Base = TimestampBase
	case Range:
		t.Base = RangeBase
	case []byte:
		t.Base = BytesBase
	default:
		return v
	}
	if typed, err := convertSimple(v, t.Base, t.Units); err == nil {
		return typed
	}
	return v
}

func toFloat(v any) (float64, bool) {
	switch v := v.(type) {
	case int64:
		return float64(v), true
	case float64:
		return v, true
	}
	return 0, false
}

// Dig follows keys and indexes into a value. Inside a pending value all is
// pending, and inside an absent one, or under a key that a map lacks, all is nil.
func Dig(v any, keys ...any) (any, error) {
	for at, key := range keys {
		p, pending := key.(Pending)
		if !pending {
			p, pending = v.(Pending)
		}
		if pending {
			return Pending{Reason: p.Reason, Term: &Term{Func: DigTerm, Args: append([]any{v}, keys[at:]...)}}, nil
		}
		if r, ok := v.(Range); ok {
			v = []any{r.Min, r.Max}
		}
		switch inside := v.(type) {
		case nil:
			return nil, nil
		case map[string]any:
			v = inside[Format(key)]
		case []any:
			i, ok := key.(int64)
			if !ok || i < 0 || i >= int64(len(inside)) {
				return nil, fmt.Errorf("a list of %d has no entry %s", len(inside), Format(key))
			}
			v = inside[i]
		default:
			return nil, fmt.Errorf("%s has no part %q", describe(v), Format(key))
		}
	}
	return v, nil
}

// describe names what a value is. It never quotes the value, which may be secret.
func describe(v any) string {
	switch v.(type) {
	case nil:
		return "nothing"
	case string:
		return "text"
	case int64:
		return "an integer"
	case float64:
		return "a decimal number"
	case bool:
		return "a boolean"
	case []byte:
		return "bytes"
	case Scalar:
		return "a quantity"
	case Version:
		return "a version"
	case Timestamp:
		return "a timestamp"
	case Range:
		return "a range"
	case []any:
		return "a list"
	}
	return "a map"
}
