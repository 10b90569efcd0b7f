package inspector

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"libretto/catalog/form"
	"libretto/designer/edit"
	"libretto/internal/tosca"
)

// Clauses build a node filter, or the constraints of a definition, row by row.
type Clauses struct {
	// Rows end with an empty one, which adds a clause.
	Rows []*ClauseRow

	draft    Draft
	subjects []subject
	// operands are what a value box suggests.
	operands []Option
}

// A ClauseRow is one condition. Constraints have no Subject. Join is "and" or
// "or", where there is a row above and the file's version has the choice.
type ClauseRow struct {
	Join, Subject, Operator, Operand *Input
}

// A subject is a property that a clause can be about.
type subject struct {
	capability, property string
	schema               *tosca.Schema
}

func (s subject) name() string { return strings.TrimPrefix(s.capability+"."+s.property, ".") }

// A condition is a row's content.
type condition struct {
	subject, operator, operand string
	or                         bool // it is an alternative to the row above
}

func operators(s *tosca.Schema) []Option {
	equality := []Option{{"equal", "is"}, {"valid_values", "is one of"}}
	lengths := []Option{{"min_length", "min. length"}, {"max_length", "max. length"}, {"length", "length is"}}
	order := []Option{{"greater_or_equal", "at least"}, {"greater_than", "above"}, {"less_or_equal", "at most"}, {"less_than", "below"}}
	switch s.Base() {
	case tosca.StringBase:
		return slices.Concat(equality, []Option{{"pattern", "matches"}}, lengths)
	case tosca.ListBase, tosca.MapBase:
		return lengths
	case tosca.BooleanBase:
		return equality[:1]
	case tosca.ComplexBase, tosca.RangeBase, tosca.BytesBase, tosca.NilBase:
		return nil
	}
	return slices.Concat(order, equality)
}

// clauses returns the builder for some clauses. subjectOf names what an
// expression looks at, and write makes the operation that replaces them all.
func (d Draft) clauses(id string, clauses []*tosca.Expr, subjects []subject, subjectOf func(*tosca.Expr) (string, bool), write func([]edit.Clause) *edit.Op) *Editor {
	c := &Clauses{draft: d, subjects: subjects}
	editor := &Editor{ID: id}
	var conditions []condition
	for _, rule := range tosca.Rules(clauses...) {
		for i, alternative := range alternatives(rule) {
			row, ok := conditionOf(alternative, subjectOf)
			if _, err := c.clause(row); !ok || err != nil {
				editor.Note = "This has a condition that only the source can change: " + rule.Clause.String()
				return editor
			}
			row.or = i > 0
			conditions = append(conditions, row)
		}
	}
	for _, name := range d.Inputs.Names() {
		if c.isFilter() {
			c.operands = append(c.operands, Option{"{" + name + "}", "the input " + name})
		}
	}
	c.show(conditions)
	editor.Clauses = c
	editor.apply = func(posted url.Values) (*edit.Op, error) {
		entered := c.read(posted)
		c.show(entered)
		if slices.Equal(entered, conditions) {
			return nil, nil
		}
		all, err := c.all(entered)
		return write(all), err
	}
	return editor
}

func (c *Clauses) isFilter() bool { return len(c.subjects) != 1 || c.subjects[0].property != "" }

func (c *Clauses) subject(name string) (subject, bool) {
	i := slices.IndexFunc(c.subjects, func(s subject) bool { return s.name() == name })
	if i < 0 {
		return subject{}, false
	}
	return c.subjects[i], true
}

// alternatives returns the rules that a rule joins with "or", if each is a single one, and else the rule itself.
func alternatives(rule tosca.Rule) []tosca.Rule {
	if args := rule.Clause.Args; rule.Clause.Func == "or" && len(args) > 0 && len(tosca.Rules(args...)) == len(args) {
		return tosca.Rules(args...)
	}
	return []tosca.Rule{rule}
}

// conditionOf reads a rule, or a comparison with an input, as a row.
func conditionOf(rule tosca.Rule, subjectOf func(*tosca.Expr) (string, bool)) (condition, bool) {
	row := condition{operator: rule.Op, operand: tosca.Format(rule.Operand)}
	if args := rule.Clause.Args; rule.Op == "" && len(args) == 2 {
		if input, ok := args[1].Input(); ok {
			rule.Subject, row.operator, row.operand = args[0], rule.Clause.Func, "{"+input+"}"
		}
	}
	if rule.Subject == nil {
		return row, false
	}
	values, _ := rule.Operand.([]any)
	switch {
	case rule.Length:
		row.operator = map[string]string{"equal": "length", "greater_or_equal": "min_length", "less_or_equal": "max_length"}[rule.Op]
	case rule.Op == "matches":
		// The builder's patterns hold for the whole text.
		inner, anchored := strings.CutPrefix(row.operand, "^(?:")
		if row.operator = "pattern"; anchored && strings.HasSuffix(inner, ")$") {
			row.operand = strings.TrimSuffix(inner, ")$")
		} else if !strings.HasPrefix(row.operand, "^") || !strings.HasSuffix(row.operand, "$") || strings.Contains(row.operand, "|") {
			row.operand = ".*(?:" + row.operand + ").*"
		}
	case rule.Op == "valid_values":
		list := tosca.Format(values)
		row.operand = list[1 : len(list)-1]
	}
	var ok bool
	row.subject, ok = subjectOf(rule.Subject)
	return row, ok
}

func (c *Clauses) show(conditions []condition) {
	var choices []Option
	for _, s := range c.subjects {
		choices = append(choices, options(s.name())...)
	}
	c.Rows = nil
	for i, entry := range append(slices.Clip(conditions), condition{}) {
		about, _ := c.subject(entry.subject)
		row := &ClauseRow{}
		offered := operators(about.schema)
		switch isNew := i == len(conditions); {
		case isNew && c.isFilter():
			row.Subject = selectInput(fmt.Sprint("subject", i), "Add a condition", "", none("Add a condition…", choices))
		case isNew:
			row.Operator = selectInput(fmt.Sprint("operator", i), "Add a limit", "", none("Add a limit…", offered))
		default:
			if i > 0 && c.draft.Dialect == tosca.V20 {
				row.Join = selectInput(fmt.Sprint("join", i), fmt.Sprint("Join ", i+1), map[bool]string{false: "and", true: "or"}[entry.or], options("and", "or"))
			}
			if c.isFilter() {
				row.Subject = selectInput(fmt.Sprint("subject", i), fmt.Sprint("Property ", i+1), entry.subject, choices)
			}
			row.Operator = selectInput(fmt.Sprint("operator", i), fmt.Sprint("Comparison ", i+1), entry.operator, offered)
			row.Operand = textInput(fmt.Sprint("operand", i), fmt.Sprint("Value ", i+1), entry.operand)
			row.Operand.Options = c.operands
			if entry.operator == "valid_values" {
				row.Operand.Placeholder = "a, b, c"
			}
		}
		c.Rows = append(c.Rows, row)
	}
}

func (c *Clauses) read(posted url.Values) []condition {
	var all []condition
	joinable := false // the group of alternatives that a row can join has a member
	for i := 0; ; i++ {
		part := func(name string) string { return text(posted, fmt.Sprint(name, i)) }
		joinable = joinable && part("join") == "or"
		row := condition{part("subject"), part("operator"), part("operand"), joinable}
		if row.subject == "" && row.operator == "" {
			return all
		}
		if posted.Get(form.ParamAction) == fmt.Sprint("operand", i) {
			continue // its button removes it
		}
		about, _ := c.subject(row.subject)
		if offered := operators(about.schema); len(offered) > 0 && !slices.ContainsFunc(offered, func(o Option) bool { return o.Value == row.operator }) {
			row.operator = offered[0].Value
		}
		all, joinable = append(all, row), true
	}
}

func (c *Clauses) all(conditions []condition) ([]edit.Clause, error) {
	var all []edit.Clause
	for _, row := range conditions {
		clause, err := c.clause(row)
		if err != nil {
			return nil, err
		}
		all = append(all, clause)
	}
	return all, nil
}

func (c *Clauses) clause(row condition) (edit.Clause, error) {
	about, known := c.subject(row.subject)
	if !known || row.operand == "" || !slices.ContainsFunc(operators(about.schema), func(o Option) bool { return o.Value == row.operator }) {
		return edit.Clause{}, errUnfinished
	}
	operand, err := c.operand(row, &tosca.Schema{Type: unconstrained(about.schema)})
	return edit.Clause{Capability: about.capability, Property: about.property, Operator: row.operator, Value: encode(operand), Or: row.or}, err
}

// unconstrained returns a type like the schema's that takes any value, since
// a bound need not be within the bounds itself.
func unconstrained(s *tosca.Schema) *tosca.Type {
	if s == nil || s.Type == nil {
		return nil
	}
	return &tosca.Type{Base: s.Type.Base, Units: s.Type.Units}
}

func (c *Clauses) operand(row condition, schema *tosca.Schema) (any, error) {
	if name := strings.Trim(row.operand, "{}"); row.operand == "{"+name+"}" && c.draft.Inputs.Has(name) {
		return getInput(name), nil
	}
	var operand any = row.operand
	switch {
	case row.operator == "pattern":
		if err := tosca.CheckPattern(row.operand); err != nil {
			return nil, invalid("The pattern cannot be read: %v.", err)
		}
	case strings.HasSuffix(row.operator, "length"):
		schema = &tosca.Schema{Type: &tosca.Type{Base: tosca.IntegerBase}}
	case row.operator == "valid_values":
		operand, _ = tosca.ParseData("list", []byte("["+row.operand+"]"))
		schema = &tosca.Schema{Type: &tosca.Type{Base: tosca.ListBase}, EntrySchema: schema}
	}
	value, violations := tosca.Convert(operand, schema, nil)
	if len(violations) > 0 {
		return nil, invalid("“%s” %s.", row.operand, violations[0].Message)
	}
	return value, nil
}
