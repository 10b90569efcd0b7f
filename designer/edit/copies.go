package edit

import (
	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// This file keeps connections true to the counts of their ends, as nodes come to be repeated and cease to be.

// connectCopies wires the kept assignments to nodes that are repeated by an input. Each copy of a node uses
// its own copy of another, and what can use any number of them, as a load balancer can, uses all.
func (e *editor) connectCopies(input string, newly map[*tosca.Node]bool, keep func(*tosca.Node, *tosca.Requirement) bool) {
	repeated := func(n *tosca.Node) bool { return newly[n] || countedBy(n) == input }
	for _, n := range e.t.Nodes.Values() {
		isPlain := func(r *tosca.Requirement) bool {
			return repeated(r.Target) && r.Index == nil && r.Count == nil && keep(n, r)
		}
		for _, a := range e.assignments(n, isPlain) {
			switch {
			case repeated(n) && a.Target != n:
				e.pair(a)
			case !repeated(n) && takesAll(a):
				e.useAll(a, input)
			}
		}
	}
}

func takesAll(a assignment) bool { return !a.IsHosting() && a.Def.Count.Max == tosca.Unbounded }

func (e *editor) useAll(a assignment, input string) {
	e.lengthen(a.path, "node")
	e.set(a.path.To("count"), e.call("get_input", splice.Text(input)))
}

// countedBy names the input from which a node's count comes, if one does.
func countedBy(n *tosca.Node) string {
	if n == nil {
		return ""
	}
	input, _ := n.Count.Input()
	return input
}

// link is a connection that an operation has made, by the names of its nodes.
type link struct{ source, target string }

// linked notes a new connection to a node, in case that is repeated.
func (e *editor) linked(source string, target *tosca.Node) {
	if e.t.Dialect == tosca.V20 && countedBy(target) != "" {
		e.toRepeated = &link{source, target.Name}
	}
}

// joinCopies treats a new connection to a repeated node as if it had been there when the node was made repeatable.
func (e *editor) joinCopies(l link) {
	source, target := e.t.Nodes.Get(l.source), e.t.Nodes.Get(l.target)
	input := countedBy(target)
	if source == nil || input == "" {
		return
	}
	var newly map[*tosca.Node]bool
	if host := source.Host(); host != nil && host.Target == target && source.Count == nil {
		e.set(e.nodePath(source.Name).To("count"), e.call("get_input", splice.Text(input)))
		newly = e.countGuests(source, input)
	}
	e.connectCopies(input, newly, func(n *tosca.Node, r *tosca.Requirement) bool {
		return n == source && r.Target == target || newly[n] || newly[r.Target]
	})
}

// pair points each instance of an assignment's node at the target's instance with the same index.
func (e *editor) pair(a assignment) {
	e.set(e.targetPath(a), splice.Flow(splice.List(splice.Text(a.Target.Name), splice.Text("$node_index"))))
}

func (e *editor) targetPath(a assignment) splice.Path {
	if e.get(a.path).Kind == yaml.MappingNode {
		return a.path.To("node")
	}
	return a.path
}

// countGuests takes the count of all that n hosts from an input, unless it has a count of its own.
// It returns those nodes, and n.
func (e *editor) countGuests(n *tosca.Node, input string) map[*tosca.Node]bool {
	counted := map[*tosca.Node]bool{n: true}
	for _, guest := range e.t.Nodes.Values() {
		if guest != n && guest.Count == nil && isHostedOn(guest, n) {
			counted[guest] = true
			e.set(e.nodePath(guest.Name).To("count"), e.call("get_input", splice.Text(input)))
		}
	}
	return counted
}

// sameCount reports whether two counts are given, and are written alike.
func sameCount(a, b *tosca.Expr) bool { return a != nil && b != nil && a.String() == b.String() }

// followsHost reports whether a node is repeated because its host is: there is one of it on each copy.
func (e *editor) followsHost(n *tosca.Node) bool {
	host := n.Host()
	return e.t.Dialect == tosca.V20 && host != nil && sameCount(n.Count, host.Target.Count) && (host.Index != nil || countedBy(n) != "")
}

// withFollowers returns the nodes, and all that follow them as hosts, or follow those.
func (e *editor) withFollowers(nodes ...*tosca.Node) map[*tosca.Node]bool {
	all := map[*tosca.Node]bool{}
	for _, n := range nodes {
		all[n] = true
	}
	for grown := len(all) > 0; grown; {
		grown = false
		for _, n := range e.t.Nodes.Values() {
			if !all[n] && n.Count != nil && e.followsHost(n) && all[n.Host().Target] {
				all[n], grown = true, true
			}
		}
	}
	return all
}

// recount gives a node that has a count another one, together with its followers and what uses all their copies.
func (e *editor) recount(n *tosca.Node, count *yaml.Node) {
	alike := e.withFollowers(n)
	usesAll := func(r *tosca.Requirement) bool { return alike[r.Target] && sameCount(r.Count, n.Count) }
	for name, other := range e.t.Nodes.All() {
		if alike[other] {
			e.set(e.nodePath(name).To("count"), count)
		}
		for _, a := range e.assignments(other, usesAll) {
			e.set(a.path.To("count"), count)
		}
	}
}

// uncount leaves one of each of the nodes and of their followers. It comes before
// any other edit, and spares the nodes that are about to be deleted.
func (e *editor) uncount(nodes []*tosca.Node, deleted map[string]bool) {
	if len(nodes) == 0 {
		return
	}
	single := e.withFollowers(nodes...)
	for name, n := range e.t.Nodes.All() {
		if deleted[name] {
			continue
		}
		if single[n] {
			e.remove(e.nodePath(name).To("count"))
		}
		touched := func(r *tosca.Requirement) bool {
			return r.Target != nil && (single[n] || single[r.Target]) && !deleted[r.Target.Name]
		}
		for _, a := range e.assignments(n, touched) {
			e.unpair(a, single[a.Target])
		}
	}
}

// changeHost takes back the count that a node had from its host, if r is the
// assignment of that host and is about to lead elsewhere, or with a nil target nowhere.
func (e *editor) changeHost(n *tosca.Node, r *tosca.Requirement, target *tosca.Node) {
	staysRepeated := countedBy(n) != "" && countedBy(n) == countedBy(target)
	if r == n.Host() && e.followsHost(n) && !staysRepeated {
		e.uncount([]*tosca.Node{n}, nil)
	}
}

// unpair undoes what connectCopies did to an assignment, of which at least one end is no longer repeated.
func (e *editor) unpair(a assignment, targetIsSingle bool) {
	switch name := splice.Text(a.Target.Name); {
	case a.Index != nil && a.Index.Func == "node_index":
		e.set(e.targetPath(a), name)
		if !targetIsSingle && takesAll(a) && countedBy(a.Target) != "" {
			e.useAll(a, countedBy(a.Target))
		}
	case !targetIsSingle || !sameCount(a.Count, a.Target.Count):
	case len(e.get(a.path).Content) == 4: // node and count
		e.set(a.path, name)
	default:
		e.remove(a.path.To("count"))
	}
}
