package tosca

import (
	"math"
	"slices"
	"strings"
	"sync"
)

// A function is a built-in function.
type function struct {
	min, max int  // arguments
	result   Base // AnyBase when it depends on the arguments
	// takes lists the bases that each argument may have; the last entry
	// repeats. An empty entry allows all.
	takes    [][]Base
	compares bool // its two arguments are of one type, or a list of it
	v1       bool // 1.x has it too
	// apply is nil for the functions that an Env answers.
	apply func(args []any) (any, error)
}

var builtInFunctions = sync.OnceValue(func() map[string]function {
	const many = Unbounded
	var (
		boolean  = [][]Base{{BooleanBase}}
		text     = []Base{StringBase}
		lists    = []Base{ListBase}
		numbers  = []Base{IntegerBase, FloatBase}
		amounts  = []Base{IntegerBase, FloatBase, ScalarBase}
		sequence = [][]Base{{StringBase, ListBase}}
		holder   = []Base{ListBase, MapBase, ComplexBase}
		keyed    = []Base{MapBase, ComplexBase}
	)
	test := func(takes [][]Base, apply func(a, b any) (bool, error)) function {
		return function{min: 2, max: 2, result: BooleanBase, takes: takes, apply: func(args []any) (any, error) {
			if args[0] == nil || args[1] == nil {
				return false, nil
			}
			return apply(args[0], args[1])
		}}
	}
	comparison := func(f function) function {
		f.compares = true
		return f
	}
	order := func(holds func(order int) bool) function {
		ordered := [][]Base{{IntegerBase, FloatBase, StringBase, TimestampBase, VersionBase, ScalarBase}}
		return comparison(test(ordered, func(a, b any) (bool, error) {
			order, ok := Compare(a, b)
			return ok && holds(order), nil
		}))
	}
	rounding := func(round func(float64) float64) function {
		return function{min: 1, max: 1, result: IntegerBase, takes: [][]Base{numbers}, apply: roundWith(round)}
	}
	return map[string]function{
		"get_input":            {min: 1, max: many, v1: true},
		"get_property":         {min: 2, max: many, v1: true},
		"get_attribute":        {min: 2, max: many, v1: true},
		"get_artifact":         {min: 2, max: many, v1: true, result: StringBase},
		"get_operation_output": {min: 4, max: 4, v1: true},
		"get_nodes_of_type":    {min: 1, max: 1, v1: true, result: ListBase},
		"available_allocation": {min: 2, max: many},
		"value":                {max: many},
		"node_index":           {result: IntegerBase},
		"relationship_index":   {result: IntegerBase},

		"and": {min: 2, max: many, result: BooleanBase, takes: boolean},
		"or":  {min: 2, max: many, result: BooleanBase, takes: boolean},
		"not": {min: 1, max: 1, result: BooleanBase, takes: boolean, apply: func(args []any) (any, error) {
			return args[0] != true, nil
		}},
		"xor": {min: 2, max: 2, result: BooleanBase, takes: boolean, apply: func(args []any) (any, error) {
			return (args[0] == true) != (args[1] == true), nil
		}},

		"equal": {min: 2, max: 2, result: BooleanBase, compares: true, apply: func(args []any) (any, error) {
			return Equal(args[0], args[1]), nil
		}},
		"greater_than":     order(func(o int) bool { return o > 0 }),
		"greater_or_equal": order(func(o int) bool { return o >= 0 }),
		"less_than":        order(func(o int) bool { return o < 0 }),
		"less_or_equal":    order(func(o int) bool { return o <= 0 }),
		"valid_values": comparison(test([][]Base{nil, lists}, func(a, b any) (bool, error) {
			return hasEntries(true, entriesOf)(b, []any{a})
		})),
		"matches": test([][]Base{text}, matches),

		"has_prefix": test(sequence, within(strings.HasPrefix, func(at, _ int) bool { return at == 0 })),
		"has_suffix": test(sequence, within(strings.HasSuffix, func(at, last int) bool { return at == last })),
		"contains":   test(sequence, within(strings.Contains, func(_, _ int) bool { return true })),
		"has_entry": test([][]Base{holder, nil}, func(a, b any) (bool, error) {
			return hasEntries(true, entriesOf)(a, []any{b})
		}),
		"has_key": test([][]Base{keyed, nil}, func(a, b any) (bool, error) {
			return hasEntries(true, keysOf)(a, []any{Format(b)})
		}),
		"has_all_entries": test([][]Base{holder, lists}, hasEntries(true, entriesOf)),
		"has_any_entry":   test([][]Base{holder, lists}, hasEntries(false, entriesOf)),
		"has_all_keys":    test([][]Base{keyed, lists}, hasEntries(true, keysOf)),
		"has_any_key":     test([][]Base{keyed, lists}, hasEntries(false, keysOf)),

		"length": {min: 1, max: 1, result: IntegerBase, apply: length,
			takes: [][]Base{{StringBase, BytesBase, ListBase, MapBase, ComplexBase}}},
		"concat":       {min: 1, max: many, v1: true, apply: concat},
		"join":         {min: 1, max: 2, v1: true, result: StringBase, takes: [][]Base{lists, text}, apply: join},
		"token":        {min: 3, max: 3, v1: true, result: StringBase, takes: [][]Base{text, text, {IntegerBase}}, apply: token},
		"union":        {min: 1, max: many, result: ListBase, takes: [][]Base{lists}, apply: setOperation(false)},
		"intersection": {min: 1, max: many, result: ListBase, takes: [][]Base{lists}, apply: setOperation(true)},

		"sum":        {min: 1, max: many, takes: [][]Base{amounts}, apply: fold(add)},
		"difference": {min: 2, max: 2, takes: [][]Base{amounts}, apply: fold(subtract)},
		"product":    {min: 1, max: many, takes: [][]Base{amounts, numbers}, apply: fold(multiply)},
		"quotient":   {min: 2, max: 2, takes: [][]Base{amounts, numbers}, apply: fold(divide)},
		"remainder":  {min: 2, max: 2, takes: [][]Base{{IntegerBase, ScalarBase}, {IntegerBase}}, apply: fold(remainder)},
		"round":      rounding(roundHalfDown),
		"floor":      rounding(math.Floor),
		"ceil":       rounding(math.Ceil),
	}
})

// FunctionNames returns the built-in functions of a dialect, without "$".
func FunctionNames(d Dialect) []string {
	var names []string
	for name, fn := range builtInFunctions() {
		if d == V20 && !onlyV1(name) || d != V20 && fn.v1 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func onlyV1(name string) bool { return name == "get_operation_output" || name == "get_nodes_of_type" }
