package tosca

import (
	"fmt"

	"gopkg.in/yaml.v3"
)

// An Env answers the functions that look beyond their own arguments. Either
// method may answer with a Pending, or with nil for a value that is not set.
type Env interface {
	// Input returns the typed value of an input.
	Input(name string) (any, error)
	// Query answers get_property, get_attribute, get_artifact and
	// available_allocation, which have a Path; node_index and
	// relationship_index; and 1.x's get_nodes_of_type (Args[0] is the type's
	// ID) and get_operation_output (Path leads to the entity, and its Name and
	// Rest are the interface, the operation and the output).
	Query(call *Expr) (any, error)
}

// Eval computes an expression. A function of something pending is pending, as
// is a custom function, and with a nil env all that would need one. A
// comparison with a value that is not set is false. The result has the types
// of its parts: pass it to Convert to hold it to a schema.
func Eval(e *Expr, env Env) (any, error) { return evaluator{env: env}.eval(e) }

type evaluator struct {
	env   Env
	value any // what $value returns
}

func (ev evaluator) eval(e *Expr) (any, error) {
	switch e.Kind {
	case Constant:
		return e.Value, nil
	case ListOf:
		return ev.all(e.Args)
	case MapOf:
		values, err := ev.all(e.Args)
		if err != nil {
			return nil, err
		}
		entries := make(map[string]any, len(values))
		for i, v := range values {
			var key any = e.Keys[i]
			if e.computed[i] != nil {
				key, err = ev.eval(e.computed[i])
			}
			if _, pending := key.(Pending); pending || err != nil {
				return key, err
			}
			entries[Format(key)] = v
		}
		return entries, nil
	}
	return ev.call(e)
}

func (ev evaluator) all(list []*Expr) ([]any, error) {
	values := make([]any, len(list))
	for i, e := range list {
		var err error
		if values[i], err = ev.eval(e); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (ev evaluator) call(e *Expr) (any, error) {
	if e.custom {
		return Pending{Reason: fmt.Sprintf("it needs the custom function %q, which runs only on a target", e.Func)}, nil
	}
	switch e.Func {
	case "and", "or":
		return ev.logic(e)
	case "value", "get_input":
		return ev.lookUp(e)
	}
	fn := builtInFunctions()[e.Func]
	if fn.apply == nil {
		if ev.env == nil {
			return Pending{Reason: "it depends on the rest of the service"}, nil
		}
		return ev.env.Query(e)
	}
	args, err := ev.all(e.Args)
	if err != nil {
		return nil, err
	}
	if e.Func == "valid_values" && e.Args[1].listed != nil && isSimple(args[0]) && e.Args[1].listed()[args[0]] {
		return true, nil
	}
	for _, arg := range args {
		if p, ok := FirstPending(arg); ok {
			return Pending{Reason: p.Reason, Term: &Term{Func: e.Func, Args: args, Call: e}}, nil
		}
	}
	if fn.compares {
		args[0], args[1] = asWritten(e.Args[0], args[0], args[1]), asWritten(e.Args[1], args[1], args[0])
	}
	result, err := fn.apply(args)
	if err != nil {
		return nil, fmt.Errorf("%s %w", e.Func, err)
	}
	return result, nil
}

// asWritten returns the text of a literal that is compared with a version or
// with text, where 1.10 is not 1.1.
func asWritten(e *Expr, v, other any) any {
	base := baseOf(other)
	if e.Kind != Constant || e.YAML == nil || base != VersionBase && base != StringBase {
		return v
	}
	if list, ok := v.([]any); ok && isList(e.YAML) && len(list) == len(e.YAML.Content) {
		texts := make([]any, len(list))
		for i, entry := range list {
			texts[i] = numberAsWritten(deref(e.YAML.Content[i]), entry)
		}
		return texts
	}
	return numberAsWritten(e.YAML, v)
}

func numberAsWritten(n *yaml.Node, v any) any {
	if _, isNumber := toFloat(v); isNumber && isScalar(n) {
		return n.Value
	}
	return v
}

func (ev evaluator) lookUp(e *Expr) (any, error) {
	if e.Func == "value" && len(e.Args) == 0 {
		return ev.value, nil
	}
	keys, err := ev.all(e.Args)
	if err != nil {
		return nil, err
	}
	if e.Func == "value" {
		return Dig(ev.value, keys...)
	}
	if ev.env == nil {
		return Pending{Reason: "it depends on an input"}, nil
	}
	name := Format(keys[0])
	v, err := ev.env.Input(name)
	if err != nil {
		return nil, err
	}
	if v, err = Dig(v, keys[1:]...); err != nil {
		return nil, fmt.Errorf("input %q: %w", name, err)
	}
	return v, nil
}

// logic decides as soon as it can, even if other arguments are pending.
func (ev evaluator) logic(e *Expr) (any, error) {
	decisive := e.Func == "or"
	var result any = !decisive
	for _, arg := range e.Args {
		v, err := ev.eval(arg)
		if err != nil {
			return nil, err
		}
		if v == nil {
			v = false
		}
		switch v := v.(type) {
		case Pending:
			result = Pending{Reason: v.Reason}
		case bool:
			if v == decisive {
				return v, nil
			}
		default:
			return nil, fmt.Errorf("%s needs booleans, not %s", e.Func, describe(v))
		}
	}
	return result, nil
}
