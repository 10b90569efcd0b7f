package tosca

import (
	"fmt"
	"strings"
)

// validate returns the clauses of s that v breaks. A clause that depends on
// something not known yet is not broken.
func (s *Schema) validate(v any, env Env) (broken []Violation) {
	if s == nil {
		return nil
	}
	if s.Type != nil {
		broken = failing(broken, s.Type.Validation, v, env)
		if scalar, ok := v.(Scalar); ok && scalar.Units.number != nil {
			var number any = scalar.Number
			if scalar.Units.Whole {
				number = int64(scalar.Number)
			}
			broken = failing(broken, scalar.Units.number.Validation, number, env)
		}
	}
	return failing(broken, s.Validation, v, env)
}

func failing(broken []Violation, clauses []*Expr, v any, env Env) []Violation {
	for _, clause := range clauses {
		if clause.Func == "and" {
			broken = failing(broken, clause.Args, v, env)
			continue
		}
		result, err := evaluator{env: env, value: v}.eval(clause)
		switch {
		case err != nil:
			broken = append(broken, Violation{Clause: clause, Message: "cannot be checked: " + err.Error()})
		case result == false && !aboutAbsentPart(clause, v):
			broken = append(broken, Violation{Clause: clause, Message: ruleOf(clause).Demand()})
		}
	}
	return broken
}

// aboutAbsentPart reports whether a clause compares an optional part of v
// that was left out. There is then nothing for it to hold of.
func aboutAbsentPart(clause *Expr, v any) bool {
	for _, arg := range clause.Args {
		if arg.Func == "length" && len(arg.Args) == 1 {
			arg = arg.Args[0]
		}
		if arg.Func == "value" && len(arg.Args) > 0 {
			if part, err := (evaluator{value: v}).eval(arg); part == nil && err == nil {
				return true
			}
		}
	}
	return false
}

// Demand words the rule as the rest of a sentence about its subject, such as
// "must be at least 2 GB".
func (r Rule) Demand() string {
	if r.Op == "" || r.Subject.Func == "value" && !r.OnValue() {
		return "must meet the rule " + r.Clause.String()
	}
	operand := Format(r.Operand)
	switch r.Op {
	case "matches":
		if inner, ok := strings.CutPrefix(operand, "^(?:"); ok && strings.HasSuffix(inner, ")$") {
			operand = strings.TrimSuffix(inner, ")$")
		}
		return "must match the pattern " + operand
	case "valid_values":
		choices, _ := r.Operand.([]any)
		names := make([]string, len(choices))
		for i, choice := range choices {
			names[i] = flow(Plain(choice))
		}
		operand = listOf(names, "or")
	case "greater_than":
		operand = "more than " + operand
	case "greater_or_equal":
		operand = "at least " + operand
	case "less_than":
		operand = "less than " + operand
	case "less_or_equal":
		operand = "at most " + operand
	}
	if r.Length {
		return "must have a length of " + operand
	}
	return "must be " + operand
}

// listOf joins words as a sentence does, and cuts a long list short.
func listOf(words []string, conjunction string) string {
	const most = 20
	switch n := len(words); {
	case n <= 1:
		return strings.Join(words, "")
	case n > most:
		return fmt.Sprintf("%s %s %d more", strings.Join(words[:most], ", "), conjunction, n-most)
	default:
		return strings.Join(words[:n-1], ", ") + " " + conjunction + " " + words[n-1]
	}
}
