package change

import (
	"math"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// limits are a schema's clauses, sorted into those that can be ordered and the rest.
type limits struct {
	low, high, shortest, longest bound
	choices                      []any // nil when the values are not listed
	others                       []tosca.Rule
}

// A bound with no value is open.
type bound struct {
	value     any
	exclusive bool
}

// The sides on which a bound can be.
const (
	below = -1
	above = 1
)

// room is positive if b leaves more room on its side than other, and negative if less.
func (b bound) room(other bound, side int) int {
	switch {
	case b.value == nil && other.value == nil:
		return 0
	case b.value == nil:
		return 1
	case other.value == nil:
		return -1
	}
	order, ok := tosca.Compare(b.value, other.value)
	switch {
	case !ok:
		return -1
	case order != 0 || b.exclusive == other.exclusive:
		return order * side
	case b.exclusive:
		return -1
	}
	return 1
}

func (b *bound) tighten(rule tosca.Rule, side int, whole bool) {
	next := bound{rule.Operand, strings.HasSuffix(rule.Op, "_than")}
	// More than 0 and at least 1 are the same to an integer.
	if n, ok := next.value.(int64); ok && whole && next.exclusive && n > math.MinInt64 && n < math.MaxInt64 {
		next = bound{value: n - int64(side)}
	}
	if next.room(*b, side) < 0 {
		*b = next
	}
}

func limitsOf(s *tosca.Schema) limits {
	var l limits
	for _, rule := range tosca.Rules(s.Clauses()...) {
		low, high, whole := &l.low, &l.high, s.Base() == tosca.IntegerBase
		if rule.Length {
			low, high, whole = &l.shortest, &l.longest, true
		}
		switch {
		case !rule.OnValue() || rule.Op == "matches" || rule.Length && rule.Op == "valid_values":
			l.others = append(l.others, rule)
		case rule.Op == "valid_values":
			l.choices, _ = rule.Operand.([]any)
		case rule.Op == "equal" && !rule.Length:
			l.choices = []any{rule.Operand}
		case rule.Op == "equal":
			low.tighten(rule, below, whole)
			high.tighten(rule, above, whole)
		case strings.HasPrefix(rule.Op, "greater"):
			low.tighten(rule, below, whole)
		default:
			high.tighten(rule, above, whole)
		}
	}
	if l.choices != nil {
		l.choices = append([]any{}, accepted(s, l.choices, true)...)
	}
	return l
}

// accepted returns the values that s accepts or, with want false, those that it refuses.
func accepted(s *tosca.Schema, values []any, want bool) []any {
	return slices.DeleteFunc(slices.Clone(values), func(v any) bool {
		_, broken := tosca.Convert(tosca.Plain(v), s, nil)
		return (len(broken) == 0) != want
	})
}

// every lists all that a schema accepts, where that is a short list.
func (l limits) every(s *tosca.Schema) ([]any, bool) {
	const most = 256
	low, hasLow := l.low.value.(int64)
	high, hasHigh := l.high.value.(int64)
	switch {
	case l.choices != nil:
		return l.choices, true
	case s.Base() == tosca.BooleanBase:
		return accepted(s, []any{false, true}, true), true
	case s.Base() == tosca.IntegerBase && hasLow && hasHigh && float64(high)-float64(low) < most:
		var all []any
		for offset := range high - low + 1 {
			all = append(all, low+offset)
		}
		return accepted(s, all, true), true
	}
	return nil, false
}

func (t topic) limits(old, now *tosca.Schema) {
	was, is := limitsOf(old), limitsOf(now)
	// What looks tighter breaks nothing if every value of before still passes.
	tighter := Major
	var lost []any
	values, finite := was.every(old)
	if finite {
		if lost = accepted(now, values, false); len(lost) == 0 {
			tighter = Patch
		}
	}
	switch {
	case was.choices != nil:
		if len(lost) > 0 {
			t.changed(Major, "no longer allows %s", listed(lost))
		}
		if is.choices == nil {
			t.changed(Minor, "is no longer limited to %s", listed(was.choices))
		} else if gained := accepted(old, is.choices, false); len(gained) > 0 {
			t.changed(Minor, "now also allows %s", listed(gained))
		}
		return
	case is.choices != nil:
		t.changed(tighter, "now allows only %s", listed(is.choices))
		return
	}
	t.bound(was.low, is.low, below, "", tighter)
	t.bound(was.high, is.high, above, "", tighter)
	t.bound(was.shortest, is.shortest, below, "a length of ", tighter)
	t.bound(was.longest, is.longest, above, "a length of ", tighter)
	for _, rule := range missingFrom(was.others, is.others) {
		t.changed(tighter, "now %s", rule.Demand())
	}
	for _, rule := range missingFrom(is.others, was.others) {
		t.changed(Minor, "no longer has to %s", strings.TrimPrefix(rule.Demand(), "must "))
	}
}

func (t topic) bound(was, is bound, side int, measure string, tighter Level) {
	room := is.room(was, side)
	level := Minor
	if room < 0 {
		level = tighter
	}
	switch {
	case room == 0:
	case is.value == nil:
		t.changed(level, "is no longer limited to %s%s", measure, was.words(side))
	case was.value == nil:
		t.changed(level, "now allows only %s%s", measure, is.words(side))
	default:
		t.changed(level, "now allows %s%s (before: %s)", measure, is.words(side), was.words(side))
	}
}

func (b bound) words(side int) string {
	value := tosca.Format(b.value)
	switch {
	case side == above && b.exclusive:
		return "less than " + value
	case side == above:
		return "up to " + value
	case b.exclusive:
		return "more than " + value
	}
	return value + " or more"
}

// missingFrom returns the rules that known lacks.
func missingFrom(known, rules []tosca.Rule) []tosca.Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule tosca.Rule) bool {
		return slices.ContainsFunc(known, func(other tosca.Rule) bool { return sameValue(rule.Clause, other.Clause) })
	})
}

func listed(values []any) string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = quote(tosca.Const(v))
	}
	return strings.Join(words, ", ")
}
