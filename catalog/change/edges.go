package change

import (
	"libretto/internal/tosca"
)

// Edges returns the values of a schema at which a template is likeliest to
// fail: each choice, and the ends of its range. Where a number has no bound,
// they are the values that its author probably did not think of.
func Edges(s *tosca.Schema) []any {
	l := limitsOf(s)
	var edges []any
	switch base := s.Base(); {
	case l.choices != nil:
		return l.choices
	case base == tosca.BooleanBase:
		edges = []any{false, true}
	case base == tosca.IntegerBase || base == tosca.FloatBase:
		edges = append(l.low.edge(below, int64(0), int64(-1)), l.high.edge(above, int64(1e9))...)
	case base == tosca.ScalarBase:
		edges = append(l.low.edge(below, "0 "+s.Type.Units.Canonical), l.high.edge(above)...)
	case base == tosca.VersionBase || base == tosca.TimestampBase:
		edges = append(l.low.edge(below), l.high.edge(above)...)
	case base == tosca.ListBase:
		edges = []any{[]any{}}
	}
	return accepted(s, edges, true)
}

// edge returns the value at the bound, or just inside it, and open for no bound.
func (b bound) edge(side int, open ...any) []any {
	step := -0.001 * float64(side)
	switch value := b.value.(type) {
	case nil:
		return open
	case float64:
		if b.exclusive {
			return []any{value + step}
		}
	case tosca.Scalar:
		if b.exclusive && value.Units.Whole {
			return []any{tosca.Format(value.Quantity-float64(side)) + " " + value.Units.Canonical}
		} else if b.exclusive {
			return []any{tosca.Format(value.Number+step) + " " + value.Unit}
		}
	}
	return []any{b.value}
}
