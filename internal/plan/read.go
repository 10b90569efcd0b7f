package plan

import (
	"errors"
	"fmt"
	"slices"

	"libretto/internal/tosca"
)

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
