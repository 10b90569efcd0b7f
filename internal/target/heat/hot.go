package heat

import (
	"maps"
	"slices"
)

// A value of a HOT template is nil, a string, a bool, an int64, a float64, a
// []any or an object; or it refers to something, as a *resource, an attribute
// or a *parameter does.

// An object is a map that keeps its order.
type object []field

type field struct {
	key   string
	value any
}

// obj makes an object from keys and values in turn, without those that are nil.
func obj(pairs ...any) object {
	return make(object, 0, len(pairs)/2).with(pairs...)
}

func (o object) with(pairs ...any) object {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != nil {
			o = append(o, field{pairs[i].(string), pairs[i+1]})
		}
	}
	return o
}

// call is a call of one of HOT's functions.
func call(function string, args ...any) object { return object{{function, args}} }

// some returns nil for an empty list, so that obj leaves it out.
func some[S ~[]E, E any](list S) any {
	if len(list) == 0 {
		return nil
	}
	return list
}

// functions are the keys that make Heat read a map of one entry as a call.
var functions = []string{
	"get_attr", "get_file", "get_param", "get_resource", "list_join", "repeat", "resource_facade",
	"str_replace", "digest", "str_split", "map_merge", "yaql", "map_replace", "if", "filter",
	"str_replace_strict", "make_url", "list_concat", "str_replace_vstrict", "list_concat_unique",
	"contains", "Ref", "Fn::Select", "Fn::GetAZs", "Fn::Join", "Fn::Split", "Fn::Replace",
	"Fn::Base64", "Fn::MemberListToMap", "Fn::ResourceFacade",
}

// data returns a map whose keys are users' text. Where Heat would take it for
// a call, it gets its key only after Heat has looked for calls.
func data(o object) object {
	if len(o) == 1 && slices.Contains(functions, o[0].key) {
		return call("map_replace", object{{"key", o[0].value}}, obj("keys", obj("key", o[0].key)))
	}
	return o
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// A resource is one of a stack's. As a value it is its own id.
type resource struct {
	name       string
	kind       string // empty until it is defined
	properties object
	after      []*resource
	condition  *parameter // if set, it is created only where that is true
	owner      *node      // nil if it serves the whole service
	group      *group     // set if each member of a group has one
}

// An attribute is one of a resource's, or a part of it.
type attribute struct {
	of     *resource
	path   []any
	isList bool
}

func (r *resource) attribute(path ...any) attribute { return attribute{of: r, path: path} }

type parameter struct {
	name        string
	kind        string // empty for one that Heat supplies
	description string
	preset      any
	constraints []any
	hidden      bool
	secret      any // the value that the driver sends
}

// nameOf is a parameter's name, as the start of a path into its value.
type nameOf struct{ *parameter }

// A memberOutput is the name of an output of a group's members, in an attribute's path.
type memberOutput string

type output struct {
	name, description string
	value             any
}

type template struct {
	file        string
	description string
	parameters  []*parameter
	resources   []*resource
	outputs     []output
}

// A nested value is a template with the values of its parameters, as the
// definition of a group's members.
type nested struct {
	template *template
	values   object
}

// walk calls visit for each reference in a value.
func walk(v any, visit func(reference any)) {
	switch v := v.(type) {
	case object:
		for _, f := range v {
			walk(f.value, visit)
		}
	case []any:
		for _, entry := range v {
			walk(entry, visit)
		}
	case nameOf:
		visit(v.parameter)
	case nested:
		walk(v.values, visit)
	case *resource, attribute, *parameter:
		visit(v)
	}
}

// referent returns the resource that a reference is to, or nil.
func referent(reference any) *resource {
	if a, ok := reference.(attribute); ok {
		return a.of
	}
	r, _ := reference.(*resource)
	return r
}

// declareParameters lists those that the template uses, in the order of their first use.
func (t *template) declareParameters() {
	seen := map[*parameter]bool{}
	declare := func(reference any) {
		if p, ok := reference.(*parameter); ok && p.kind != "" && !seen[p] {
			seen[p], t.parameters = true, append(t.parameters, p)
		}
	}
	for _, r := range t.resources {
		if r.condition != nil {
			declare(r.condition)
		}
		walk(r.properties, declare)
	}
	for _, o := range t.outputs {
		walk(o.value, declare)
	}
}
