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

// Query implements tosca.Env.
func (f *frame) Query(call *tosca.Expr) (any, error) {
	switch call.Func {
	case "node_index":
		if f.node == nil {
			return nil, errors.New("$node_index is used outside a node")
		}
		return int64(f.node.index), nil
	case "relationship_index":
		if f.self.link == nil {
			return nil, errors.New("$relationship_index is used outside a requirement")
		}
		return int64(f.self.link.index), nil
	case "get_nodes_of_type":
		return f.nodesOfType(tosca.Format(call.Args[0].Value))
	}
	route, err := f.follow(call.Path)
	if err != nil || route.blocked != nil {
		return route.blocked, err
	}
	keys := make([]any, len(call.Path.Rest))
	for i, e := range call.Path.Rest {
		if keys[i], err = tosca.Eval(e, f); err != nil {
			return nil, err
		}
	}
	if !route.many {
		if len(route.places) == 0 {
			return nil, nil
		}
		return f.read(call, route.places[0], keys)
	}
	all := make([]any, len(route.places))
	for i, at := range route.places {
		if all[i], err = f.read(call, at, keys); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (f *frame) nodesOfType(id string) (any, error) {
	ids := []any{}
	for _, template := range f.scope.template.Nodes.Values() {
		if !template.Type.Is(id) {
			continue
		}
		nodes, err := f.nodeIDs(f.scope, template)
		if err != nil {
			return nil, err
		}
		for _, node := range nodes {
			ids = append(ids, node)
		}
	}
	return ids, nil
}

// read answers a function at the end of its path.
func (f *frame) read(call *tosca.Expr, at place, keys []any) (any, error) {
	path := call.Path
	switch call.Func {
	case "get_operation_output":
		f.waitFor(at)
		return operationOutput(at, path), nil
	case "get_artifact":
		return f.artifact(at, path.Name)
	case "available_allocation":
		return f.available(at, path.Name)
	}
	get := f.property
	if call.Func == "get_attribute" {
		get = f.tracedAttribute
	}
	v, found, err := f.lookUp(get, at, path.Name)
	if err == nil && !found && path.Loose && len(keys) > 0 {
		if name, ok := keys[0].(string); ok {
			v, err = f.lookUpLoosely(get, at, path.Name, name)
			keys = keys[1:]
		}
	}
	if err != nil {
		return nil, err
	}
	if call.Func == "get_attribute" && v.isPending() {
		f.waitFor(at)
	}
	f.tainted = f.tainted || v.secret
	return tosca.Dig(v.v, keys...)
}

type getter func(s *scope, at place, name string) (value, bool, error)

// lookUp goes on from a relationship that lacks a value to its source, which is
// what SELF often means to those who write a requirement.
func (f *frame) lookUp(get getter, at place, name string) (value, bool, error) {
	v, found, err := get(f.scope, at, name)
	if found || err != nil || at.link == nil || at.link.source.resource != nil {
		return v, found, err
	}
	if inSource, found, err := get(f.scope, place{node: at.link.source}, name); found || err != nil {
		return inSource, found, err
	}
	return v, false, nil
}

// lookUpLoosely reads 1.x's [node, capability or requirement, name].
func (f *frame) lookUpLoosely(get getter, at place, part, name string) (value, error) {
	var places []place
	switch {
	case at.node == nil:
	case at.node.hasCapability(part):
		places = []place{{node: at.node, capability: part}}
	default:
		links, waits, err := f.outgoing(at.node, part)
		if err != nil || len(links) == 0 && waits {
			return pending("the %s of %s is not found yet", part, at), err
		}
		if len(links) > 0 {
			l := links[0]
			places = []place{{node: l.target, capability: l.capability}, {node: l.target}, {link: l}}
		}
	}
	if len(places) == 0 {
		v, _, err := get(f.scope, at, part)
		return v, err
	}
	var v value
	for _, next := range places {
		var found bool
		var err error
		if v, found, err = get(f.scope, next, name); found || err != nil {
			return v, err
		}
	}
	return v, nil
}

// waitFor notes that the frame's node needs another to be running.
func (f *frame) waitFor(at place) {
	other := at.owner()
	if f.node == nil || other == nil || other == f.node || other.resource != nil {
		return
	}
	if recent := f.node.reads[max(0, len(f.node.reads)-8):]; !slices.Contains(recent, other) {
		f.node.reads = append(f.node.reads, other)
	}
}

func (f *frame) artifact(at place, name string) (any, error) {
	if at.node == nil || at.node.template == nil || at.node.waiting {
		return pending("it is a file of %s", at).v, nil
	}
	a := at.node.template.Artifacts.Get(name)
	if a == nil {
		return nil, fmt.Errorf("%s has no artifact %q", at, name)
	}
	if a.Computed == nil {
		return Location(a), nil
	}
	v, err := f.computeArtifact(at.node, a)
	f.tainted = f.tainted || v.secret
	return v.v, err
}

func (p *planner) computeArtifact(inst *instance, a *tosca.Artifact) (value, error) {
	return p.compute(cellKey{inst.scope, place{node: inst}, artifactKind, a.Name}, a.Computed, nil)
}

// available returns how much of a property has not been allocated so far.
func (f *frame) available(at place, name string) (any, error) {
	if at.node == nil {
		return nil, errors.New("available_allocation needs a path to a capability")
	}
	slot, capacity, err := f.capacity(at.node, at.capability, name)
	f.tainted = f.tainted || capacity.secret
	return less(capacity.v, at.node.taken(slot)), err
}

// capacity finds the property that an allocation draws on: the capability's or,
// as the specification's own examples have it, the node's.
func (p *planner) capacity(node *instance, capability, name string) (Slot, value, error) {
	v, found, err := p.property(nil, place{node: node, capability: capability}, name)
	if found || err != nil {
		return Slot{capability, name}, v, err
	}
	v, _, err = p.property(nil, place{node: node}, name)
	return Slot{Property: name}, v, err
}

// less takes an amount in canonical units from a value, and keeps its type.
func less(v any, amount float64) any {
	switch v := v.(type) {
	case int64:
		return v - int64(amount)
	case float64:
		return v - amount
	case tosca.Scalar:
		rest, _ := tosca.Subtract(v, tosca.Scalar{Number: amount, Unit: v.Units.Canonical, Quantity: amount, Units: v.Units})
		return rest
	}
	return v
}
