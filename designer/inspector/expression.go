package inspector

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// shown returns an expression as the form model takes it: data in which each
// function is a tosca.Pending with the function's JSON.
func shown(e *tosca.Expr, d tosca.Dialect) any {
	return data(e, d, func(call any) any { return tosca.Pending{Reason: string(encode(call))} })
}

// written undoes shown, for an operation.
func written(v any) any {
	switch v := v.(type) {
	case tosca.Pending:
		return json.RawMessage(v.Reason)
	case []any:
		entries := make([]any, len(v))
		for i, entry := range v {
			entries[i] = written(entry)
		}
		return entries
	case object:
		entries := object{}
		for key, entry := range v {
			entries[key] = written(entry)
		}
		return entries
	}
	return v
}

// data returns an expression as an operation takes it, with each outermost
// call passed through wrap.
func data(e *tosca.Expr, d tosca.Dialect, wrap func(any) any) any {
	if e == nil {
		return nil
	}
	if e.Kind == tosca.Constant {
		return withoutDefaults(e.Value, tosca.Metadata{YAML: e.YAML}.Data())
	}
	inner := wrap
	if e.Kind == tosca.Call {
		inner = func(call any) any { return call }
	}
	args := make([]any, len(e.Args))
	entries := object{}
	for i, arg := range e.Args {
		if args[i] = data(arg, d, inner); e.Kind == tosca.MapOf {
			entries[e.Keys[i]] = args[i]
		}
	}
	switch name, isInput := e.Input(); {
	case e.Kind == tosca.ListOf:
		return args
	case e.Kind == tosca.MapOf:
		return entries
	case isInput:
		return wrap(getInput(name))
	case e.Path != nil:
		call, _ := e.Plain(d).(object)
		return wrap(object{"$" + e.Func: slices.Collect(maps.Values(call))[0]})
	}
	return wrap(object{"$" + e.Func: args})
}

func getInput(name string) object { return object{"$get_input": name} }

// withoutDefaults returns the parts of a checked value that its YAML has.
func withoutDefaults(v, yaml any) any {
	switch v := v.(type) {
	case []any:
		given, _ := yaml.([]any)
		entries := slices.Clone(v)
		for i := range min(len(v), len(given)) {
			entries[i] = withoutDefaults(v[i], given[i])
		}
		return entries
	case object:
		given, isMap := yaml.(object)
		entries := object{}
		for key, entry := range v {
			if _, has := given[key]; has || !isMap || strings.HasPrefix(key, "$") {
				entries[key] = withoutDefaults(entry, given[key])
			}
		}
		return entries
	}
	return v
}
