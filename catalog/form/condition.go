package form

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"libretto/internal/tosca"
)

// A Condition is a statement about fields, such as "tls and port != 443".
type Condition struct {
	Source string // as written
	Text   string // in the form's words: "TLS is on and Port is not 443"

	expr   *tosca.Expr
	fields []*Field
}

// A Rule is a demand that spans fields.
type Rule struct {
	When, Check *Condition // When may be nil
	Message     string
	Field       *Field // beside which the message is shown
}

func (c *Condition) holds(env tosca.Env) bool {
	result, err := tosca.Eval(c.expr, env)
	return err == nil && result == true
}

// link reads the conditions among siblings.
func (b *builder) link(fields siblings, top bool) {
	read := map[*Field]bool{} // by some condition; no other field can close a cycle
	for _, f := range fields.inOrder {
		source := f.hints.Get(HintWhen).Text()
		if top {
			source = cmp.Or(source, b.tabs.hintsOf(f.Name).Get("enabled_by").Text())
		}
		if source == "" {
			continue
		}
		when, err := parseCondition(source, fields.byName)
		if err != nil {
			b.warn("The condition of %s cannot be read: %v.", f.Name, err)
			continue
		}
		for _, other := range when.fields {
			read[other] = true
		}
		switch {
		case read[f] && slices.Contains(when.Deciders(), f):
			b.warn("The condition of %s depends on %[1]s itself.", f.Name)
		case !top && f.Needed():
			b.warn("%s cannot have a condition, as its data type requires it.", f.Name)
		default:
			f.When = when
		}
	}
}

// Deciders returns the fields that the condition reads, and those that decide whether they are shown. c may be nil.
func (c *Condition) Deciders() []*Field {
	var all []*Field
	seen := map[*Field]bool{}
	for queue := []*Condition{c}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == nil {
			continue
		}
		for _, f := range queue[0].fields {
			if !seen[f] {
				seen[f], all, queue = true, append(all, f), append(queue, f.When)
			}
		}
	}
	return all
}

func (b *builder) rules(hint tosca.Metadata, root *Field) []*Rule {
	var rules []*Rule
	for i, entry := range hint.List() {
		check, err := parseCondition(cmp.Or(entry.Text(), entry.Get("check").Text()), root.byName)
		var when *Condition
		if source := entry.Get("when").Text(); err == nil && source != "" {
			when, err = parseCondition(source, root.byName)
		}
		if err != nil {
			b.warn("Rule %d cannot be read: %v.", i+1, err)
			continue
		}
		message := "Make sure that " + check.Text + "."
		if when != nil {
			message = fmt.Sprintf("When %s, make sure that %s.", when.Text, check.Text)
		}
		rules = append(rules, &Rule{
			When: when, Check: check,
			Message: cmp.Or(entry.Get("message").Text(), message),
			Field:   cmp.Or(root.field(entry.Get("field").Text()), check.fields[0]),
		})
	}
	return rules
}

// Condition reads a condition on the form's inputs.
func (f *Form) Condition(source string) (*Condition, error) {
	return parseCondition(source, f.root.byName)
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|'[^']*'|[=!<>]+|[\[\](),]|[^\s=!<>\[\](),]+`)
})

// maxTokens bounds the depth of the parser's recursion.
const maxTokens = 1000

// A parser reads this grammar:
//
//	any  = all {"or" all}
//	all  = test {"and" test}
//	test = "not" test | "(" any ")" | NAME [OPERATOR operand | "in" "[" value {"," value} "]"]
type parser struct {
	tokens   []string
	siblings map[string]*Field
	used     []*Field
	err      error
}

// A phrase is a part of a condition, for the evaluator and for people.
type phrase struct {
	expr *tosca.Expr
	text string
}

func parseCondition(source string, siblings map[string]*Field) (*Condition, error) {
	p := &parser{tokens: tokenPattern().FindAllString(source, maxTokens+1), siblings: siblings}
	if len(p.tokens) > maxTokens {
		return nil, fmt.Errorf("it has more than %d words", maxTokens)
	}
	whole := p.any()
	if p.err == nil && len(p.tokens) > 0 {
		p.err = fmt.Errorf("%q is not expected", p.tokens[0])
	}
	if p.err != nil {
		return nil, p.err
	}
	return &Condition{Source: source, Text: whole.text, expr: whole.expr, fields: p.used}, nil
}

func (p *parser) fail(err error) phrase {
	p.err, p.tokens = cmp.Or(p.err, err), nil
	return phrase{}
}

func (p *parser) take(token string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.fail(fmt.Errorf("%q is missing", token))
	}
}

func (p *parser) any() phrase {
	return p.joined("or", func() phrase { return p.joined("and", p.test) })
}

func (p *parser) joined(word string, part func() phrase) phrase {
	left := part()
	for p.take(word) {
		right := part()
		left = phrase{call(word, left.expr, right.expr), left.text + " " + word + " " + right.text}
	}
	return left
}

func (p *parser) test() phrase {
	if p.take("not") {
		inner := p.test()
		text := "not (" + inner.text + ")"
		if inner.expr != nil && inner.expr.Func == "not" {
			text = strings.NewReplacer(" is on", " is off", " is set", " is not set").Replace(inner.text)
		}
		return phrase{call("not", inner.expr), text}
	}
	if p.take("(") {
		inner := p.any()
		p.expect(")")
		return phrase{inner.expr, "(" + inner.text + ")"}
	}
	if len(p.tokens) == 0 {
		return p.fail(errors.New("a name is missing"))
	}
	f := p.name()
	if f == nil {
		return p.fail(fmt.Errorf("there is no field %q", p.tokens[0]))
	}
	if p.take("in") {
		return p.among(f)
	}
	for _, op := range []struct{ token, function, text string }{
		{"==", "equal", "is"}, {"=", "equal", "is"}, {"!=", "equal", "is not"},
		{">", "greater_than", "is more than"}, {">=", "greater_or_equal", "is at least"},
		{"<", "less_than", "is less than"}, {"<=", "less_or_equal", "is at most"},
	} {
		if !p.take(op.token) {
			continue
		}
		operand := p.operand(f)
		expr := call(op.function, valueOf(f), operand.expr)
		if op.token == "!=" {
			expr = call("not", expr)
		}
		return phrase{expr, f.Label + " " + op.text + " " + operand.text}
	}
	return isSet(f)
}

func valueOf(f *Field) *tosca.Expr { return call("get_input", tosca.Const(f.Name)) }

// isSet holds when a field has a value that is not off, zero or empty.
func isSet(f *Field) phrase {
	empty := []any{nil, false, "", int64(0), []any{}, map[string]any{}}
	if units := f.Units(); len(units) > 0 {
		empty = append(empty, f.cast("0 "+units[0]))
	}
	var tests []*tosca.Expr
	for _, v := range empty {
		tests = append(tests, call("equal", tosca.Const(v), valueOf(f)))
	}
	text := f.Label + " is set"
	if f.Schema.Base() == tosca.BooleanBase {
		text = f.Label + " is on"
	}
	return phrase{call("not", call("or", tests...)), text}
}

func (p *parser) among(f *Field) phrase {
	p.expect("[")
	var tests []*tosca.Expr
	var texts []string
	for more := true; more; more = p.take(",") {
		value := p.value(f)
		tests, texts = append(tests, call("equal", valueOf(f), value.expr)), append(texts, value.text)
	}
	p.expect("]")
	return phrase{call("or", tests...), f.Label + " is " + alternatives(texts)}
}

// name takes the next token if it names a field.
func (p *parser) name() *Field {
	f := p.siblings[p.tokens[0]]
	if f != nil {
		p.tokens, p.used = p.tokens[1:], append(p.used, f)
	}
	return f
}

// operand reads another field or a value. One of f's choices is a value even
// if a field has the same name.
func (p *parser) operand(f *Field) phrase {
	if len(p.tokens) > 0 && f.choice(p.tokens[0]) < 0 {
		if other := p.name(); other != nil {
			return phrase{valueOf(other), other.Label}
		}
	}
	return p.value(f)
}

// value reads a value of f's type. It may have several words, as in 4 GB.
func (p *parser) value(f *Field) phrase {
	end := slices.IndexFunc(p.tokens, func(token string) bool {
		return token == "and" || token == "or" || strings.ContainsAny(token[:1], "=!<>[](),")
	})
	if end < 0 {
		end = len(p.tokens)
	}
	if end == 0 {
		return p.fail(fmt.Errorf("a value for %s is missing", f.Name))
	}
	text := strings.Join(p.tokens[:end], " ")
	p.tokens = p.tokens[end:]
	var v any = text
	if quote := text[0]; len(text) > 1 && (quote == '"' || quote == '\'') && text[len(text)-1] == quote {
		v = text[1 : len(text)-1]
	} else if f.Schema.Base() == tosca.AnyBase {
		v = parseUntyped(text)
	}
	typed, violations := tosca.Convert(v, f.Schema, nil)
	if len(violations) > 0 && violations[0].Clause == nil {
		return p.fail(fmt.Errorf("%q, compared with %s, %s", text, f.Name, violations[0].Message))
	}
	return phrase{tosca.Const(typed), f.Display(typed)}
}
