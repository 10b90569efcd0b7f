package tosca

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// A customFunction is a function that a file declares.
type customFunction struct {
	signatures []signature
	partial    bool // its definition has errors
}

type signature struct {
	arguments []*Schema // the required ones, then the optional ones
	required  int
	variadic  bool
	result    *Schema
}

func (c *checker) defineFunctions() {
	file := body{pairs: pairs(c.Root)}
	c.readFunctions(file, false)
	if topology := topologyKey(file); topology != nil {
		c.readFunctions(body{pairs: pairs(file.get(topology.Value))}, true)
	}
}

// readFunctions reads definitions. Those inside a service template may refine
// one from outside it, by giving its signatures in the same order.
func (c *checker) readFunctions(owner body, refines bool) {
	for key, value := range c.section(owner, "functions") {
		before := c.errors
		b := c.body(value, &functionGrammar, key.Value)
		fn := &customFunction{}
		if outer := c.function(key.Value); outer != nil && refines {
			fn.signatures = slices.Clone(outer.signatures)
		} else if c.require(b, key, "signatures") && isList(b.get("signatures")) && len(b.get("signatures").Content) == 0 {
			c.fail(CodeMissingKey, b.key("signatures"), "function %q needs at least one signature", key.Value)
		}
		if functionName("$"+key.Value) != key.Value {
			c.fail(CodeFunction, key, "%q cannot be the name of a function", key.Value)
		}
		inherited := len(fn.signatures)
		for i, n := range c.list(b, "signatures") {
			if s := c.signature(n); i >= inherited {
				fn.signatures = append(fn.signatures, s)
			}
		}
		fn.partial = c.errors > before
		c.functions.put(c.File, key.Value, fn)
	}
}

func (c *checker) signature(n *yaml.Node) signature {
	b, sc := c.body(n, &signatureGrammar, ""), &scope{}
	s := signature{variadic: c.flag(b, "variadic", false)}
	for _, section := range []string{"arguments", "optional_arguments"} {
		s.required = len(s.arguments)
		for _, argument := range c.list(b, section) {
			s.arguments = append(s.arguments, c.schema(argument, nil, label{noun: "an argument"}, sc))
		}
	}
	if result := b.get("result"); result != nil {
		s.result = c.schema(result, nil, label{noun: "the result"}, sc)
	}
	if implementation := b.get("implementation"); implementation != nil {
		c.implementation(implementation, sc)
	}
	return s
}

func (c *checker) customCall(e *Expr, fn *customFunction, nodes []*yaml.Node, sc *scope) *Expr {
	e.custom, e.open = true, true
	what := label{"an argument of", e.Func}
	fitting := slices.DeleteFunc(slices.Clone(fn.signatures), func(s signature) bool {
		return len(nodes) < s.required || len(nodes) > len(s.arguments) && !s.variadic
	})
	for i, n := range nodes {
		var want *Schema
		if len(fitting) == 1 {
			want = fitting[0].argument(i)
		}
		e.Args = append(e.Args, c.value(n, want, what, sc))
	}
	if len(fitting) > 1 {
		fitting = slices.DeleteFunc(fitting, func(s signature) bool { return !s.accepts(e.Args) })
	}
	switch {
	case len(fitting) == 0 && !fn.partial:
		c.fail(CodeFunction, e.YAML, "no signature of the function $%s takes these arguments", e.Func)
	case len(fitting) == 1:
		e.schema = fitting[0].result
	}
	return e
}

func (s signature) argument(i int) *Schema {
	if len(s.arguments) == 0 {
		return nil
	}
	return s.arguments[min(i, len(s.arguments)-1)]
}

func (s signature) accepts(args []*Expr) bool {
	for i, arg := range args {
		want, base := s.argument(i), staticBase(arg)
		if arg.Kind == Constant {
			if _, violations := Convert(arg.Value, want, nil); len(violations) > 0 {
				return false
			}
		}
		written := base == StringBase && want.Base() >= BytesBase || base == IntegerBase && want.Base() == FloatBase
		if base != AnyBase && want.Base() != AnyBase && min(base, MapBase) != min(want.Base(), MapBase) && !written {
			return false
		}
	}
	return true
}
