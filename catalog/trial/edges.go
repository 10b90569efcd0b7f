package trial

import (
	"libretto/catalog/form"
	"libretto/internal/tosca"
)

// The sides of a range, as the direction that leads into it.
const (
	low  = 1
	high = -1
)

// edges returns each choice of a field, or the ends of its range. Where a
// number has no bound, they are the values that its author may not have thought of.
func edges(field *form.Field) []any {
	if len(field.Choices) > 0 {
		values := make([]any, len(field.Choices))
		for i, choice := range field.Choices {
			values[i] = choice.Value
		}
		return values
	}
	switch field.Schema.Base() {
	case tosca.BooleanBase:
		return []any{false, true}
	case tosca.IntegerBase, tosca.FloatBase:
		return append(edge(field, field.Min, low, int64(0), int64(-1)), edge(field, field.Max, high, int64(1e9))...)
	case tosca.ScalarBase:
		return append(edge(field, field.Min, low, "0 "+field.Schema.Type.Units.Canonical), edge(field, field.Max, high)...)
	case tosca.ListBase:
		return []any{[]any{}}
	default:
		return append(edge(field, field.Min, low), edge(field, field.Max, high)...)
	}
}

// edge returns the value at a bound, or just inside it, and open if there is no bound.
func edge(field *form.Field, b *form.Bound, inward float64, open ...any) []any {
	if b == nil {
		return open
	}
	if !b.Exclusive {
		return []any{b.Value}
	}
	const hair = 0.001
	switch value := b.Value.(type) {
	case int64:
		if field.Schema.Base() == tosca.IntegerBase {
			return []any{value + int64(inward)}
		}
		return []any{float64(value) + hair*inward}
	case float64:
		return []any{value + hair*inward}
	case tosca.Scalar:
		if value.Units.Whole {
			return []any{tosca.Format(value.Number+inward) + " " + value.Unit}
		}
		return []any{tosca.Format(value.Number+hair*inward) + " " + value.Unit}
	}
	return nil
}
