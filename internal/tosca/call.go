package tosca

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// functionName returns the function that a 2.0 key or scalar calls, or "".
func functionName(text string) string {
	if len(text) < 2 || text[0] != '$' {
		return ""
	}
	name, _, _ := strings.Cut(text[1:], "$") // a suffix tells repeated keys apart
	for i, r := range text[1:] {
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !unicode.IsDigit(r) && !strings.ContainsRune(":.-$", r)) {
			return ""
		}
	}
	return name
}

// isFunction reports whether a map is a call in the syntax of any dialect.
func isFunction(n *yaml.Node) bool {
	content := pairs(n)
	return len(content) == 2 && (functionName(content[0].Value) != "" || isV1Call(content[0], content[1]))
}

// isV1Call needs a list after the names that data might also use, as a
// Credential does "token".
func isV1Call(key, args *yaml.Node) bool {
	return builtInFunctions()[key.Value].v1 && (isList(args) || strings.HasPrefix(key.Value, "get_"))
}

// callIn returns the function that n calls, and its arguments. The other
// dialect's syntax counts only where n could not be data.
func (c *checker) callIn(n *yaml.Node, want *Schema) (name string, args *yaml.Node, ok bool) {
	if n.Kind == yaml.ScalarNode {
		if c.Dialect == V20 || c.inCondition {
			name = functionName(n.Value)
		}
		return name, nil, name != "" && len(name) == len(n.Value)-1
	}
	content := pairs(n)
	if len(content) != 2 {
		return "", nil, false
	}
	key, args := deref(content[0]), deref(content[1])
	base := want.Base()
	couldBeData := base == AnyBase || base == MapBase || base == ComplexBase
	if name = functionName(key.Value); name != "" && (c.Dialect == V20 || c.inCondition || !couldBeData) {
		if c.Dialect != V20 && !c.inCondition {
			c.bend(CodeFunction, key, "before TOSCA 2.0, functions have no \"$\"")
		}
		return name, args, true
	}
	if !isV1Call(key, args) || c.Dialect == V20 && couldBeData || base == ComplexBase && want.Type.Properties.Has(key.Value) {
		return "", nil, false
	}
	c.bendIn2(CodeFunction, key, "in TOSCA 2.0, functions start with \"$\"; write $%s", key.Value)
	return key.Value, args, true
}

func (c *checker) nearestFunction(name string) string {
	near := c.nearest(strings.TrimPrefix(name, "$"), FunctionNames(c.Dialect))
	if near != "" && c.Dialect == V20 {
		return "$" + near
	}
	return near
}

func argumentsOf(args *yaml.Node) []*yaml.Node {
	switch {
	case isList(args):
		return args.Content
	case isNull(args):
		return nil
	}
	return []*yaml.Node{args}
}

// condition reads an expression that must give a boolean.
func (c *checker) condition(n *yaml.Node, what string, sc *scope) *Expr {
	before := c.errors
	if content := pairs(n); len(content) > 0 && !isFunction(n) || !isMap(n) && !isScalar(n) {
		p := c.fail(CodeFunction, n, "%s must be one function that gives true or false", what)
		if len(content) == 2 && builtInFunctions()[content[0].Value].result == BooleanBase {
			p.suggest("$" + content[0].Value)
		}
		return unchecked(n)
	}
	c.inCondition = true
	defer func() { c.inCondition = false }()
	if e := c.operand(n, primitive(BooleanBase), label{noun: what}, sc); c.errors == before {
		return e
	}
	return unchecked(n)
}

func (c *checker) call(n *yaml.Node, name string, args *yaml.Node, want *Schema, what label, sc *scope) *Expr {
	e, nodes := &Expr{Kind: Call, Func: name, YAML: n}, argumentsOf(args)
	fn, builtIn := builtInFunctions()[name]
	if custom := c.function(name); custom != nil {
		return c.customCall(e, custom, nodes, sc)
	} else if !builtIn {
		return c.undeclaredCall(e, nodes, sc)
	}
	if onlyV1(name) {
		c.bendIn2(CodeFunction, n, "TOSCA 2.0 has no function $%s", name)
	}
	if len(nodes) < fn.min || len(nodes) > fn.max {
		if (name != "and" && name != "or") || len(nodes) == 0 {
			c.fail(CodeFunction, n, "%s takes %s, not %d", name, argumentCount(fn.min, fn.max), len(nodes))
			return broken(n)
		}
		c.bend(CodeFunction, n, "$%s takes at least 2 arguments", name)
	}
	before := c.errors
	if fn.result != AnyBase {
		e.schema = primitive(fn.result)
	}
	switch {
	case fn.apply == nil && name != "and" && name != "or":
		e.open = true
		c.queryCall(e, nodes, want, what, sc)
	case fn.compares:
		c.comparison(e, nodes, sc)
	default:
		c.arguments(e, nodes, want, sc)
	}
	for i, arg := range e.Args {
		e.open = e.open || arg.open
		if len(fn.takes) > 0 {
			c.checkArgument(e, arg, fn.takes[min(i, len(fn.takes)-1)])
		}
	}
	if name == "matches" && baseOf(e.Args[1].Value) == StringBase {
		c.checkPattern(Format(e.Args[1].Value), e.Args[1].YAML)
	}
	if c.errors > before {
		return broken(n)
	}
	return e
}

func argumentCount(least, most int) string {
	switch {
	case most == Unbounded:
		return fmt.Sprintf("%d or more arguments", least)
	case least != most:
		return fmt.Sprintf("%d to %d arguments", least, most)
	case least == 1:
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", least)
}

func (c *checker) arguments(e *Expr, nodes []*yaml.Node, want *Schema, sc *scope) {
	what := label{"an argument of", e.Func}
	var each *Schema
	switch e.Func {
	case "concat", "union", "intersection":
		if want.Base() == ListBase {
			each = listSchema(want.Entries())
		}
	case "sum", "difference":
		if want.Base() == ScalarBase {
			each = want
		}
	}
	e.Args = make([]*Expr, len(nodes))
	for i, n := range nodes {
		switch {
		case each != nil && (isList(n) || isScalar(n)), i == 0 && want.Base() == ScalarBase && e.Func != "concat" && e.schema == nil:
			e.Args[i] = c.operand(n, cmp.Or(each, want), what, sc)
		default:
			e.Args[i] = c.value(n, nil, what, sc)
		}
		if (e.Func == "concat" || e.Func == "join") && each == nil {
			e.Args[i] = asText(e.Args[i])
		}
	}
	if e.schema == nil {
		e.schema = c.resultOf(e, each)
	}
}

// resultOf returns what a function gives whose result depends on its arguments, if that is known.
func (c *checker) resultOf(e *Expr, each *Schema) *Schema {
	has := func(bases ...Base) bool {
		return slices.ContainsFunc(e.Args, func(arg *Expr) bool { return slices.Contains(bases, staticBase(arg)) })
	}
	switch first := staticBase(e.Args[0]); {
	case e.Func == "concat" && has(ListBase) && has(StringBase) && c.Dialect == V20:
		c.fail(CodeFunction, e.YAML, "concat joins texts or lists, not both")
	case e.Func == "concat" && (each != nil || first == ListBase):
		return primitive(ListBase)
	case e.Func == "concat" && first != AnyBase:
		return primitive(StringBase)
	case e.Func == "concat" || first != IntegerBase && first != FloatBase:
	case e.Func == "quotient" || has(FloatBase):
		return primitive(FloatBase)
	case !has(AnyBase, ScalarBase, StringBase):
		return primitive(IntegerBase)
	}
	return nil
}

// asText keeps a number as it is written, so that 1.10 is joined as "1.10".
func asText(e *Expr) *Expr {
	if e.Kind == Constant && isScalar(e.YAML) {
		e.Value = asWritten(e, e.Value, "")
	}
	return e
}

// staticBase returns what e is known to give, or AnyBase.
func staticBase(e *Expr) Base {
	switch e.Kind {
	case Constant:
		return baseOf(e.Value)
	case ListOf:
		return ListBase
	case MapOf:
		return MapBase
	}
	return e.schema.Base()
}

func (c *checker) checkArgument(e, arg *Expr, allowed []Base) {
	base := staticBase(arg)
	switch {
	case base == AnyBase || len(allowed) == 0 || slices.Contains(allowed, base):
	case base == StringBase && arg.Kind == Constant && slices.Contains(allowed, ScalarBase): // a scalar of a type not known here
	case base < ListBase && slices.Equal(allowed, []Base{StringBase}):
		c.bendIn2(CodeFunction, arg.YAML, "%s needs text here, not %s", e.Func, baseNames[base])
	default:
		c.fail(CodeFunction, arg.YAML, "%s cannot take %s here", e.Func, baseNames[base])
	}
}

// comparison reads a literal as a value of the type that it is compared with.
func (c *checker) comparison(e *Expr, nodes []*yaml.Node, sc *scope) {
	what := label{"the value in", e.Func}
	first, second := 0, 1
	if _, _, isCall := c.callIn(deref(nodes[0]), nil); !isCall && e.Func != "valid_values" {
		first, second = 1, 0
	}
	e.Args = make([]*Expr, 2)
	e.Args[first] = c.operand(nodes[first], nil, what, sc)
	want := e.Args[first].schema
	if want.Base() == IntegerBase && !isList(nodes[second]) && deref(nodes[second]).Tag == "!!float" {
		want = primitive(FloatBase)
	}
	if e.Func == "valid_values" {
		want = listSchema(want)
	}
	asked := len(c.queries) - 1
	e.Args[second] = c.operand(nodes[second], want, what, sc)
	a, b := e.Args[first], e.Args[second]
	switch _, comparable := Compare(a.Value, b.Value); {
	case a.Path != nil && b.Kind == Constant && c.queries[asked].call == a:
		c.queries[asked].compared = e
	case a.Kind == Constant && b.Kind == Constant && !comparable && e.Func != "valid_values" && baseOf(a.Value) != baseOf(b.Value) &&
		baseOf(a.Value) != AnyBase && baseOf(b.Value) != AnyBase:
		c.bend(CodeFunction, e.YAML, "%s compares %s with %s", e.Func, describe(a.Value), describe(b.Value))
	}
}

// undeclaredCall reads a function that only the orchestrator might know.
func (c *checker) undeclaredCall(e *Expr, nodes []*yaml.Node, sc *scope) *Expr {
	if e.Func == "in_range" && len(nodes) == 2 {
		c.bend(CodeFunction, e.YAML, "TOSCA 2.0 has no function $in_range; use $greater_or_equal and $less_or_equal")
		subject := c.value(nodes[0], nil, label{"an argument of", e.Func}, sc)
		return c.inRange(deref(nodes[1]), subject, subject.schema, sc)
	}
	switch near := c.nearestFunction(e.Func); {
	case near != "" && len(nodes) > 0:
		c.fail(CodeFunction, e.YAML, "there is no function $%s", e.Func).suggest(near)
		return broken(e.YAML)
	case c.incomplete:
	case len(nodes) == 0:
		c.warn(CodeFunction, e.YAML, "$%s is read as a function, which is not defined; for text, write \"$$%[1]s\"", e.Func).suggest(near)
	default:
		c.warn(CodeFunction, e.YAML, "the function $%s is not defined, so its value stays pending", e.Func)
	}
	e.custom, e.open = true, true
	for _, n := range nodes {
		e.Args = append(e.Args, c.value(n, nil, label{"an argument of", e.Func}, sc))
	}
	return e
}

// checkResult holds a call to the type that is wanted of it.
func (c *checker) checkResult(e *Expr, want *Schema, what label, sc *scope) {
	before := c.errors
	if e.Kind != Call || e.Path != nil { // a path is followed later
		return
	}
	c.checkAssignable(e.schema, want, e.YAML, what)
	if e.open || c.errors > before || want.Base() == AnyBase {
		return
	}
	v, err := Eval(e, nil)
	if err != nil {
		c.fail(CodeFunction, e.YAML, "%v", err)
		return
	}
	_, violations := Convert(v, want, nil)
	for _, violation := range violations {
		if violation.Clause == nil || !sc.operand {
			c.fail(CodeValue, e.YAML, "%s %v", what, violation)
		}
	}
}

// checkAssignable compares types. What only the value can decide is left to planning.
func (c *checker) checkAssignable(have, want *Schema, at *yaml.Node, what label) {
	from, to := have.Base(), want.Base()
	report := c.fail
	switch {
	case from == AnyBase || to == AnyBase || from == IntegerBase && to == FloatBase:
		return
	case from == ScalarBase && to == ScalarBase:
		if have.units() == nil || want.units() == nil || have.units().Canonical == want.units().Canonical {
			return
		}
	case from == to && from == ComplexBase:
		if have.Type.DerivesFrom(want.Type) || want.Type.DerivesFrom(have.Type) {
			return
		}
		report = c.bend
	case from == to:
		c.checkAssignable(have.Entries(), want.Entries(), at, label{"an entry of " + what.noun, what.name})
		return
	case from >= MapBase && to >= MapBase, from == ListBase && to == RangeBase:
		return
	case from < ListBase && to < ListBase && (from == StringBase || to == StringBase || to == VersionBase || from == FloatBase && to == IntegerBase):
		report = c.bend
	}
	report(CodeValue, at, "%s is of type %s, but this gives %s", what, want.Type.Name, have.Type.Name)
}
