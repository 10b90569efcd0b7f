package edit

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// assignment is a requirement that a node template writes, with its place in the text.
type assignment struct {
	*tosca.Requirement
	path splice.Path
}

// assignments lists those of a node's requirements that are written in the node itself.
func (e *editor) assignments(n *tosca.Node, keep func(*tosca.Requirement) bool) []assignment {
	var all []assignment
	seen := map[string]int{}
	for _, r := range n.Requirements {
		paths := e.occurrences(e.nodePath(n.Name).To("requirements"), r.Name)
		if i := seen[r.Name]; i < len(paths) && keep(r) {
			all = append(all, assignment{r, paths[i]})
		}
		seen[r.Name]++
	}
	return all
}

func (e *editor) named(n *tosca.Node, requirement string) []assignment {
	return e.assignments(n, func(r *tosca.Requirement) bool { return r.Name == requirement })
}

// assignment returns the one that the operation's node, requirement and index mean.
func (e *editor) assignment() (*tosca.Node, assignment, error) {
	n, err := e.node(e.op.Node)
	if err != nil {
		return nil, assignment{}, err
	}
	if all := e.named(n, e.op.Requirement); e.op.Index >= 0 && e.op.Index < len(all) {
		return n, all[e.op.Index], nil
	}
	return nil, assignment{}, Refuse(Gone, "%s has no such connection %q. It may have been removed.", n.Name, e.op.Requirement)
}

// lengthen turns the short form of a value at path, such as "host: server", into the long one.
func (e *editor) lengthen(path splice.Path, key string) {
	if n := e.doc.Find(path); n != nil && n.Kind != yaml.MappingNode && !splice.IsNull(n) {
		short := *n
		short.LineComment = ""
		e.set(path, splice.Pair(key, &short))
	}
}

// retarget points an assignment at a node, and keeps all else that it says but its filter.
func (e *editor) retarget(a assignment, target string) {
	if e.get(a.path).Kind != yaml.MappingNode {
		e.set(a.path, splice.Text(target))
		return
	}
	e.set(a.path.To("node"), splice.Text(target))
	e.remove(a.path.To("node_filter"))
	// A count of the old target's copies goes with it.
	if a.Target != nil && sameCount(a.Count, a.Target.Count) {
		e.remove(a.path.To("count"))
	}
	// A capability's name belongs to the type of the old target.
	next := e.t.Nodes.Get(target)
	if a.CapabilityName != "" && next != nil && !next.Type.Capabilities.Has(a.CapabilityName) {
		e.remove(a.path.To("capability"))
	}
}

func (e *editor) connect() error {
	source, err := e.node(e.op.Node)
	if err != nil {
		return err
	}
	target, err := e.node(e.op.Target)
	if err != nil {
		return err
	}
	def, err := requirementFor(source, e.op.Requirement, target)
	if err != nil {
		return err
	}
	if e.op.Capability != "" && !target.Type.Capabilities.Has(e.op.Capability) {
		return Refuse(Invalid, "%s has no capability %q.", target.Name, e.op.Capability)
	}
	if err := e.knownRelationship(); err != nil {
		return err
	}
	details := splice.Map()
	put(details, "capability", textOrNil(e.op.Capability))
	put(details, "relationship", textOrNil(e.op.Relationship))

	// A requirement that takes one target, and dangles, is fulfilled rather than written twice.
	all := e.named(source, def.Name)
	dangling := slices.IndexFunc(all, func(a assignment) bool { return a.Target == nil })
	if dangling >= 0 && (def.IsHosting() || int64(len(all)) >= def.Count.Max) {
		e.retarget(all[dangling], target.Name)
		for key, value := range splice.Entries(details) {
			e.lengthen(all[dangling].path, "node")
			e.set(all[dangling].path.To(key), value)
		}
	} else {
		value := splice.Text(target.Name)
		if len(details.Content) > 0 {
			value = splice.Map(slices.Concat(splice.Pair("node", value).Content, details.Content)...)
		}
		e.addNamed(e.nodePath(source.Name).To("requirements"), def.Name, value)
	}
	if def.IsHosting() {
		e.setPosition(source.Name, e.op.At)
	}
	e.linked(source.Name, target)
	e.say("Connect %s to %s", source.Name, target.Name)
	return nil
}

func (e *editor) knownRelationship() error {
	name := e.op.Relationship
	if name != "" && !e.t.Relationships.Has(name) && e.t.Lookup(tosca.RelationshipType, name) == nil {
		return Refuse(Invalid, "The template knows no relationship type %q.", name)
	}
	return nil
}

func (e *editor) reconnect() error {
	source, a, err := e.assignment()
	if err != nil {
		return err
	}
	target, err := e.node(e.op.Target)
	if err != nil || target == a.Target {
		return err
	}
	if err := fits(source, a.Def, target); err != nil {
		return err
	}
	if a.IsHosting() && isHostedOn(target, source) {
		return Refuse(Invalid, "%s is hosted on %s, so it cannot host it: that would be a cycle.", target.Name, source.Name)
	}
	if host := source.Host(); a.IsHosting() && host != nil && host != a.Requirement {
		return Refuse(Invalid, "%s is already hosted on %s, and a node has one host.", source.Name, host.Target.Name)
	}
	e.changeHost(source, a.Requirement, target)
	e.retarget(a, target.Name)
	if a.IsHosting() {
		e.setPosition(source.Name, e.op.At)
	}
	e.linked(source.Name, target)
	e.say("Connect %s to %s", source.Name, target.Name)
	return nil
}

func (e *editor) disconnect() error {
	n, err := e.node(e.op.Node)
	if err != nil {
		return err
	}
	var doomed []assignment
	if e.op.Target == "" {
		_, a, err := e.assignment()
		if err != nil {
			return err
		}
		doomed = []assignment{a}
	} else {
		doomed = e.assignments(n, func(r *tosca.Requirement) bool {
			return r.Target != nil && r.Target.Name == e.op.Target && cmp.Or(e.op.Requirement, r.Name) == r.Name
		})
	}
	if len(doomed) == 0 {
		return Refuse(Gone, "%s is not connected to %s.", n.Name, e.op.Target)
	}
	if slices.ContainsFunc(doomed, func(a assignment) bool { return a.Requirement == n.Host() }) {
		e.changeHost(n, n.Host(), nil)
		e.setPosition(n.Name, e.op.At)
	}
	e.removeAssignments(doomed)
	e.say("Disconnect the %s of %s", doomed[0].Name, n.Name)
	return nil
}

func (e *editor) removeAssignments(doomed []assignment) {
	var paths []splice.Path
	for _, a := range doomed {
		paths = append(paths, a.path)
	}
	e.remove(paths...)
}

func (e *editor) setRelationship() error {
	n, a, err := e.assignment()
	if err != nil {
		return err
	}
	if err := e.knownRelationship(); err != nil {
		return err
	}
	path := a.path.To("relationship")
	if now := e.get(path); now != nil && now.Kind == yaml.MappingNode {
		path = path.To("type")
	}
	if e.op.Relationship != "" {
		e.lengthen(a.path, "node")
	}
	e.setOrRemove(path, textOrNil(e.op.Relationship))
	e.say("Change the relationship of %s's %s", n.Name, a.Name)
	return nil
}
