package tosca

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// ExprKind says what an Expr is.
type ExprKind uint8

// The kinds of expression. A list or a map with no function in it is a Constant.
const (
	Constant ExprKind = iota
	Call
	ListOf
	MapOf
)

// An Expr is a value as written, which may hold function calls.
type Expr struct {
	Kind ExprKind
	// Value is a Constant's typed value, with the defaults of complex types
	// filled in. It must not be changed.
	Value any
	Func  string   // a Call's function, by its 2.0 name without the "$"
	Args  []*Expr  // a Call's arguments, a list's entries or a map's values
	Keys  []string // a map's keys
	// Path replaces Args in get_property, get_attribute, get_artifact and
	// available_allocation.
	Path *Path
	// YAML is where the expression is written, with an alias followed. A
	// clause made from a 1.x constraint has that constraint's.
	YAML *yaml.Node

	computed map[int]*Expr // those of Keys that come from a function
	custom   bool          // a function that only its own implementation can compute
	open     bool          // it depends on something besides constants
	schema   *Schema       // what a call is known to give
	// listed has the texts and integers of a long constant list, which is gathered when it is first searched.
	listed func() map[any]bool
}

// Const returns the expression whose value is v.
func Const(v any) *Expr { return &Expr{Value: v} }

// Constant returns the value of e if it holds no function. e may be nil.
func (e *Expr) Constant() (any, bool) {
	if e == nil || e.Kind != Constant {
		return nil, false
	}
	return e.Value, true
}

// Input returns the name of the input if e is a plain get_input. e may be nil.
func (e *Expr) Input() (string, bool) {
	if e == nil || e.Func != "get_input" || len(e.Args) != 1 {
		return "", false
	}
	name, ok := e.Args[0].Value.(string)
	return name, ok
}

// Calls yields every call in e, outer ones first. e may be nil.
func (e *Expr) Calls() iter.Seq[*Expr] {
	return func(yield func(*Expr) bool) { e.walk(yield) }
}

func (e *Expr) walk(yield func(*Expr) bool) bool {
	if e == nil || e.Kind == Constant {
		return true
	}
	if e.Kind == Call && !yield(e) {
		return false
	}
	inner := e.Args
	if e.Path != nil {
		inner = e.Path.Rest
		for _, step := range e.Path.Steps {
			if !step.Index.walk(yield) {
				return false
			}
		}
	}
	for i, arg := range inner {
		if !e.computed[i].walk(yield) {
			return false
		}
		if !arg.walk(yield) {
			return false
		}
	}
	return true
}

// Plain returns e as data in the syntax of a dialect: maps, lists, numbers and
// strings, ready to be written as YAML or JSON.
func (e *Expr) Plain(d Dialect) any {
	switch e.Kind {
	case ListOf:
		return plainAll(e.Args, d)
	case MapOf:
		entries := make(map[string]any, len(e.Keys))
		for i, key := range e.Keys {
			entries[escape(key, d).(string)] = e.Args[i].Plain(d)
		}
		return entries
	case Call:
		name := e.Func
		if d == V20 {
			name = "$" + name
		}
		switch input, isInput := e.Input(); {
		case isInput:
			return map[string]any{name: input}
		case e.Path != nil:
			return map[string]any{name: e.Path.plain(d)}
		case len(e.Args) == 0 && d == V20:
			return name
		}
		return map[string]any{name: plainAll(e.Args, d)}
	}
	return escape(Plain(e.Value), d)
}

func plainAll(list []*Expr, d Dialect) []any {
	all := make([]any, len(list))
	for i, e := range list {
		all[i] = e.Plain(d)
	}
	return all
}

// escape keeps 2.0 from reading text that starts with "$" as a function.
func escape(v any, d Dialect) any {
	if d != V20 {
		return v
	}
	switch v := v.(type) {
	case string:
		if strings.HasPrefix(v, "$") {
			return "$" + v
		}
	case []any:
		list := make([]any, len(v))
		for i, entry := range v {
			list[i] = escape(entry, d)
		}
		return list
	case map[string]any:
		entries := make(map[string]any, len(v))
		for key, entry := range v {
			entries[escape(key, d).(string)] = escape(entry, d)
		}
		return entries
	}
	return v
}

// String returns e on one line, in the syntax of 2.0.
func (e *Expr) String() string { return flow(e.Plain(V20)) }

// flow writes plain data as one line of YAML.
func flow(v any) string {
	var parts []string
	switch v := v.(type) {
	case []any:
		for _, entry := range v {
			parts = append(parts, flow(entry))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, flow(key)+": "+flow(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case string:
		if _, isText := resolvePlain(v).(string); !isText || v != strings.TrimSpace(v) ||
			strings.ContainsAny(v, ",[]{}:#\"'\n&*!|>%@`?") || v[0] == '-' {
			return strconv.Quote(v)
		}
		return v
	case nil:
		return "null"
	}
	return Format(v)
}

// A Path leads through the graph to a property, an attribute or an artifact.
type Path struct {
	// Start is Self, or the name of a node or relationship template (in 1.x,
	// also of a group or a policy).
	Start string
	Steps []Step
	Name  string
	Rest  []*Expr // keys and indexes into the value; see Dig
	// Loose is set for 1.x, where Name may be a capability or a requirement of
	// the entity reached. If it is one, and Rest starts with text, that text
	// names the property: on the capability or, for a requirement, on the
	// target's capability, else on the target, else on the relationship.
	Loose bool
}

// Self starts a path at the node or relationship that holds the expression.
const Self = "SELF"

// StepKind says where a Step goes.
type StepKind uint8

// The steps of a path.
const (
	StepInstance    StepKind = iota // from a node template to one of its nodes
	StepRequirement                 // from a node to a relationship of requirement Name
	StepCapability                  // from a node to capability Name; with no Name, from a relationship to the capability that it ends at
	StepIncoming                    // from a capability to a relationship that ends there
	StepSource                      // from a relationship to its source
	StepTarget                      // from a relationship to its target
	StepHost                        // 1.x HOST: to the nearest node, down the hosting chain, that has the path's Name
)

// A Step is one move along a Path.
type Step struct {
	Kind StepKind
	Name string
	// Type replaces Name where a 1.x filter picks a capability by its type.
	Type  *Type
	Index *Expr // nil means the first
	All   bool  // follow every one, and give a list
}

func (p *Path) plain(d Dialect) []any {
	words := []any{p.Start}
	for i, step := range p.Steps {
		keyword := [...]string{"", "RELATIONSHIP", "CAPABILITY", "RELATIONSHIP", "SOURCE", "TARGET", "HOST"}[step.Kind]
		switch {
		case i == 0 && p.Start == Self && (step.Kind == StepHost || d != V20 && step.Kind >= StepSource):
			words[0] = keyword
		case keyword != "" && d == V20:
			words = append(words, keyword)
		}
		if step.Name != "" {
			words = append(words, step.Name)
		} else if step.Type != nil {
			words = append(words, step.Type.Name)
		}
		if step.All {
			words = append(words, "ALL")
		} else if step.Index != nil {
			words = append(words, step.Index.Plain(d))
		}
	}
	return append(append(words, p.Name), plainAll(p.Rest, d)...)
}

func (p *Path) String() string { return flow(p.plain(V20)) }

// A Rule is one of the conditions that a clause joins with "and". Most compare
// something with a constant, which forms can word and indexes can use.
type Rule struct {
	Clause *Expr
	// Op is equal, greater_than, greater_or_equal, less_than, less_or_equal,
	// valid_values or matches, read as "Subject Op Operand". It is empty when
	// the clause has another form, and then so are the fields below.
	Op      string
	Subject *Expr
	Length  bool // it is the subject's length that is compared
	Operand any  // a list for valid_values; an unanchored pattern for matches
}

// OnValue reports whether the rule is about the whole value being validated.
func (r Rule) OnValue() bool {
	return r.Op != "" && r.Subject.Func == "value" && len(r.Subject.Args) == 0
}

// Rules splits clauses into their conditions.
func Rules(clauses ...*Expr) []Rule {
	var rules []Rule
	for _, clause := range clauses {
		if clause.Func == "and" {
			rules = append(rules, Rules(clause.Args...)...)
		} else {
			rules = append(rules, ruleOf(clause))
		}
	}
	return rules
}

func ruleOf(clause *Expr) Rule {
	op, mirror := clause.Func, ""
	switch op {
	case "equal":
		mirror = op
	case "greater_than", "greater_or_equal":
		mirror = "less" + strings.TrimPrefix(op, "greater")
	case "less_than", "less_or_equal":
		mirror = "greater" + strings.TrimPrefix(op, "less")
	case "valid_values", "matches":
	default:
		return Rule{Clause: clause}
	}
	if clause.custom || len(clause.Args) != 2 {
		return Rule{Clause: clause}
	}
	subject, operand := clause.Args[0], clause.Args[1]
	if subject.Kind == Constant && mirror != "" {
		subject, operand, op = operand, subject, mirror
	}
	if subject.Kind == Constant || operand.Kind != Constant {
		return Rule{Clause: clause}
	}
	rule := Rule{Clause: clause, Op: op, Subject: subject, Operand: operand.Value}
	if subject.Func == "length" && len(subject.Args) == 1 {
		rule.Subject, rule.Length = subject.Args[0], true
	}
	return rule
}
