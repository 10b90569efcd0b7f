package plan

import (
	"errors"
	"fmt"
	"slices"

	"libretto/internal/tosca"
)

// A frame is the tosca.Env in which one expression is evaluated.
type frame struct {
	*planner
	scope *scope
	node  *instance // whose index $node_index is, or nil
	self  place

	expr    *tosca.Expr // what is being evaluated, if it is known
	cell    *cell       // where the result goes, if it is kept
	tainted bool        // a secret has been read
}

func (f *frame) eval(e *tosca.Expr) (value, error) {
	f.expr, f.tainted = e, false
	v, err := tosca.Eval(e, f)
	f.expr = nil
	if err != nil && !errors.Is(err, errReported) {
		err = fmt.Errorf("cannot be computed: %w", err)
	}
	if f.tainted {
		v = guardTerms(v)
	}
	return value{v: v, secret: f.tainted}, err
}

// typed evaluates an expression and holds it to a definition, which may be
// nil. An error other than errReported continues a sentence about the value.
func (f *frame) typed(e *tosca.Expr, def *tosca.Property) (value, error) {
	v, err := f.eval(e)
	if err == nil {
		err = f.charge(v.v)
	}
	if err != nil || def == nil || v.v == nil || e.Kind == tosca.Constant && !f.looksAround(&def.Schema) {
		return v, err
	}
	if f.cell != nil {
		f.cell.value, f.cell.checking = v, true
	}
	known := len(f.problems)
	typed, violations := tosca.Convert(v.v, &def.Schema, f)
	switch {
	case len(violations) == 0:
		return value{v: typed, secret: f.tainted}, nil
	case len(f.problems) > known:
		return value{}, errReported
	case violations[0].Clause != nil && f.meansNone(e, typed):
		f.warn(problemAt(f.scope.template.Inputs.Get(tosca.Format(e.Args[0].Value)).Origin, f.node,
			"the %s of %s is zero, which is taken to mean none, although it %s", def.Name, f.self, violations[0].Message))
		return value{v: typed, secret: f.tainted}, nil
	}
	return value{}, errors.New(wording(violations[0]))
}

// split returns v, the value of e, with those parts hidden that a secret went into.
func (f *frame) split(e *tosca.Expr, s *tosca.Schema, v any) any {
	list, isList := v.([]any)
	entries, isMap := v.(map[string]any)
	switch {
	case e == nil:
		return Hide(v)
	case e.Kind == tosca.Constant:
		return v
	case e.Kind == tosca.ListOf && isList && len(list) == len(e.Args):
		list = slices.Clone(list)
		for i, entry := range e.Args {
			list[i] = f.split(entry, s.Entries(), list[i])
		}
		return list
	case e.Kind == tosca.MapOf && isMap:
		parts := make(map[string]any, len(entries))
		for key, entry := range entries {
			inner, schema := (*tosca.Expr)(nil), s.Entries()
			if s.Base() == tosca.ComplexBase && s.Type.Properties.Has(key) {
				def := s.Type.Properties.Get(key)
				inner, schema = def.Preset(), &def.Schema
			}
			if i := slices.Index(e.Keys, key); i >= 0 {
				inner = e.Args[i]
			}
			parts[key] = f.split(inner, schema, entry)
		}
		return parts
	}
	part, err := f.eval(e)
	return value{v: v, secret: part.secret || err != nil}.shown()
}

// meansNone reports whether a value is a zero quantity that a 1.x template's
// author offers for an input. Production catalogs say "no disk" with a size of
// 0 GB, although a volume has at least 1 MB.
func (f *frame) meansNone(e *tosca.Expr, v any) bool {
	name, isInput := e.Input()
	input := f.scope.template.Inputs.Get(name)
	if quantity, ok := v.(tosca.Scalar); !ok || quantity.Quantity != 0 || !isInput || input == nil || f.scope.template.Dialect == tosca.V20 {
		return false
	}
	preset, _ := input.Default.Constant()
	return tosca.Equal(v, preset) || slices.ContainsFunc(tosca.Rules(input.Clauses()...), func(r tosca.Rule) bool { return r.Op == "valid_values" })
}

// looksAround reports whether a schema has clauses that read other values, and
// that the checker therefore could not apply.
func (p *planner) looksAround(s *tosca.Schema) bool {
	if s == nil {
		return false
	}
	looks, known := p.contextual[s]
	if known {
		return looks
	}
	p.contextual[s] = false // a data type may hold itself
	for _, clause := range s.Clauses() {
		for call := range clause.Calls() {
			looks = looks || call.Path != nil || call.Func == "get_input" || call.Func == "node_index"
		}
	}
	looks = looks || p.looksAround(s.Entries())
	if s.Type != nil {
		looks = looks || slices.ContainsFunc(s.Type.Properties.Values(), func(def *tosca.Property) bool { return p.looksAround(&def.Schema) })
	}
	p.contextual[s] = looks
	return looks
}

// Input implements tosca.Env.
func (f *frame) Input(name string) (any, error) {
	in, err := f.input(f.scope, name)
	if in.secret || f.scope.outer == nil && f.readsSecret(name) {
		f.tainted = true
	}
	return in.v, err
}

// readsSecret reports whether the expression reads a secret part of an input.
// The name of a site is no secret just because the site has a key too.
func (f *frame) readsSecret(input string) bool {
	isSecret := f.req.Secret
	if isSecret == nil || !isSecret([]string{input}) {
		return false
	}
	for call := range f.expr.Calls() {
		if call.Func != "get_input" {
			continue
		}
		if name, constant := call.Args[0].Constant(); !constant || name == input && isSecret(f.knownPath(call)) {
			return true
		}
	}
	return f.expr == nil
}

// knownPath returns the arguments of a get_input, as far as they can be told
// without reading an input.
func (f *frame) knownPath(call *tosca.Expr) []string {
	var path []string
	for _, arg := range call.Args {
		key, known := arg.Constant()
		if arg.Func == "node_index" || arg.Func == "relationship_index" {
			index, err := f.Query(arg)
			key, known = index, err == nil
		}
		if !known {
			break
		}
		path = append(path, tosca.Format(key))
	}
	return path
}
