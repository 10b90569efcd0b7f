package tosca

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"
)

// A query is a call whose path is followed once all is defined.
type query struct {
	*checker
	call     *Expr
	want     *Schema
	what     label
	compared *Expr // the comparison of the call with a constant, if it is in one
	scope    *scope
	nodes    []*yaml.Node
	holder   *Assignment
}

// A spot is where a path has got to, as far as types and templates can tell.
type spot struct {
	typ         *Type // nil when it cannot be known
	entity      *Entity
	node        *Node // the node itself, or the owner of the capability or relationship
	capability  *CapabilityDef
	requirement *Requirement
	source      *Type
	// exact is false where the thing may turn out to be of a derived type.
	exact bool
}

func nodeSpot(n *Node) spot {
	exact := !slices.Contains(n.Directives, Select)
	return spot{typ: n.Type, entity: &n.Entity, node: n, exact: exact}
}

func (r *run) followQueries() {
	needs := map[*Assignment][]*Assignment{}
	for i := range r.queries {
		q := &r.queries[i]
		if q.call.Path == nil {
			if q.template != nil && q.template.Inputs.Has(deref(q.nodes[0]).Value) {
				q.refer(ToInput, q.nodes[0])
			}
			continue
		}
		if q.node = ""; q.scope.node != nil {
			q.node = q.scope.node.Name
		}
		if target := q.follow(); target != nil && q.holder != nil && target.Value.Kind != Constant {
			needs[q.holder] = append(needs[q.holder], target)
		}
	}
	done := make(map[*Assignment]bool, len(needs)) // false while it is on the stack
	for _, q := range r.queries {
		if _, seen := done[q.holder]; !seen && needs[q.holder] != nil {
			q.findCycle(q.holder, needs, done)
		}
	}
}

func (c *checker) findCycle(a *Assignment, needs map[*Assignment][]*Assignment, done map[*Assignment]bool) {
	done[a] = false
	for _, next := range needs[a] {
		if finished, seen := done[next]; !seen {
			c.findCycle(next, needs, done)
		} else if !finished {
			c.node = ""
			c.fail(CodeCycle, a.Value.YAML, "property %q depends on itself, through %q on line %d", a.Key.Value, next.Key.Value, next.Key.Line)
		}
	}
	done[a] = true
}

// follow checks the path, and returns the assignment at which it surely ends, if any.
func (q *query) follow() *Assignment {
	p := q.call.Path
	at := q.start()
	for _, step := range p.Steps {
		at = q.step(at, step)
	}
	if at.typ == nil || at.typ.partial {
		return nil
	}
	switch q.call.Func {
	case "get_operation_output":
		if iface := at.interfaces().Get(p.Name); iface == nil {
			q.missing(at, "interface", p.Name, at.interfaces().Names())
		} else if operation := Format(p.Rest[0].Value); !iface.Operations.Has(operation) {
			q.missing(at, "operation", operation, iface.Operations.Names())
		}
		return nil
	case "get_artifact":
		artifacts := &at.typ.Artifacts
		if at.node != nil {
			artifacts = &at.node.Artifacts
		}
		if !artifacts.Has(p.Name) && at.exact {
			q.missing(at, "artifact", p.Name, artifacts.Names())
		}
		return nil
	}
	return q.member(at)
}

func (s spot) interfaces() *Table[*Interface] {
	if s.entity != nil {
		return &s.entity.Interfaces
	}
	return &s.typ.Interfaces
}

func (q *query) start() spot {
	name, sc := q.call.Path.Start, q.scope
	switch {
	case name == Self && sc.requirement != nil:
		return q.relationshipSpot(sc.requirement, spot{typ: sc.source, node: sc.node})
	case name == Self && sc.node != nil:
		return nodeSpot(sc.node)
	case name == Self:
		if sc.noSelf {
			q.fail(CodeFunction, q.nodes[0], "SELF means nothing here, outside any node or relationship")
		}
		return spot{typ: sc.self, entity: sc.entity, exact: sc.entity != nil}
	case q.template == nil:
		q.bendIn2(CodeFunction, q.nodes[0], "a type cannot name a template; start the path with SELF")
		return spot{}
	}
	t := q.template
	if sc.inType() {
		q.bendIn2(CodeFunction, q.nodes[0], "a type cannot name a template; start the path with SELF")
	}
	if n := t.Nodes.Get(name); n != nil {
		q.refer(ToNode, q.nodes[0])
		return nodeSpot(n)
	}
	if e := t.Relationships.Get(name); e != nil {
		q.refer(ToRelationship, q.nodes[0])
		return spot{typ: e.Type, entity: e, exact: true}
	}
	if g := cmp.Or(t.Groups.Get(name), t.Policies.Get(name)); g != nil {
		q.refer(ToGroup, q.nodes[0])
		return spot{typ: g.Type, entity: &g.Entity, exact: true}
	}
	if !sc.inType() {
		q.unknownNode(q.nodes[0], t.Relationships.Names())
	} else if q.Dialect != V20 {
		q.bend(CodeUnknownName, q.nodes[0], "this type needs a node %q in each template that uses it", name)
	}
	return spot{}
}

func (q *query) relationshipSpot(r *Requirement, from spot) spot {
	return spot{typ: r.Relationship.Type, entity: r.Relationship, node: from.node, source: from.typ, requirement: r}
}

func (q *query) step(at spot, step Step) spot {
	r := at.requirement
	switch {
	case step.Kind == StepInstance:
		return at
	case step.Kind == StepSource && r != nil && at.node != nil:
		return nodeSpot(at.node)
	case step.Kind == StepSource && r != nil:
		return spot{typ: at.source}
	case step.Kind == StepTarget && r != nil && r.Target != nil:
		return nodeSpot(r.Target)
	case step.Kind == StepTarget && r != nil:
		return spot{typ: r.NodeType}
	case step.Kind == StepCapability && r != nil && r.Capability != nil:
		return spot{typ: r.Capability.Type, capability: r.Capability, node: r.Target, exact: nodeSpot(r.Target).exact}
	case step.Kind == StepCapability && r != nil:
		return spot{typ: r.CapabilityType}
	case at.typ == nil || at.typ.partial || at.typ.Kind != NodeType || step.Kind == StepHost:
	case step.Kind == StepSource || step.Kind == StepTarget:
		q.severity(at)(CodeFunction, q.call.YAML, "SOURCE and TARGET lead from a relationship, and this is a node")
	case step.Kind == StepCapability:
		if def := at.typ.Capabilities.Get(step.Name); def != nil {
			return spot{typ: def.Type, capability: def, node: at.node, exact: at.exact}
		}
		q.missing(at, "capability", step.Name, at.typ.Capabilities.Names())
	case step.Kind == StepRequirement:
		if def := at.typ.Requirements.Get(step.Name); def != nil {
			return q.relationshipSpot(at.assignment(def, step), at)
		}
		q.missing(at, "requirement", step.Name, at.typ.Requirements.Names())
	}
	return spot{}
}

// assignment returns the requirement that a step takes, or what its definition promises.
func (s spot) assignment(def *RequirementDef, step Step) *Requirement {
	if s.node != nil && step.Index == nil && !step.All {
		for _, r := range s.node.Requirements {
			if r.Def == def {
				return r
			}
		}
	}
	return def.assignment()
}

// member checks the property or attribute at the end of the path.
func (q *query) member(at spot) *Assignment {
	name, rest := q.call.Path.Name, q.call.Path.Rest
	if q.call.Path.Loose && len(rest) > 0 && baseOf(rest[0].Value) == StringBase && at.typ.Kind == NodeType {
		if at.typ.Capabilities.Has(name) {
			at = q.step(at, Step{Kind: StepCapability, Name: name})
			name, rest = Format(rest[0].Value), rest[1:]
		} else if at.typ.Requirements.Has(name) {
			return nil // it may be in any of three places
		}
		if at.typ == nil || at.typ.partial {
			return nil
		}
	}
	properties, attributes := &at.typ.Properties, &at.typ.Attributes
	if at.capability != nil {
		properties, attributes = &at.capability.Properties, &at.capability.Attributes
	}
	def := properties.Get(name)
	isAttribute := q.call.Func == "get_attribute"
	switch {
	case isAttribute:
		def = cmp.Or(attributes.Get(name), def)
	case def == nil && attributes.Has(name):
		q.bend(CodeUnknownName, q.wordAt(name), "%q is an attribute, which get_attribute reads", name)
		return nil
	}
	switch {
	case def == nil && isAttribute:
		q.missing(at, "attribute", name, slices.Concat(attributes.Names(), properties.Names()))
		return nil
	case def == nil:
		q.missing(at, "property", name, properties.Names())
		return nil
	}
	if q.call.Func == "available_allocation" && !allocatable(def) {
		q.fail(CodeFunction, q.call.YAML, "property %q is not a number, so it cannot be allocated", name)
	}
	q.checkType(q.dig(&def.Schema, rest, q.severity(at)), at)
	return at.assigned(name, len(rest) == 0 && !isAttribute)
}

func (q *query) checkType(have *Schema, at spot) {
	if slices.ContainsFunc(q.call.Path.Steps, func(s Step) bool { return s.All }) {
		have = listSchema(have)
	}
	q.checkComparison(have, at)
	if q.call.Func == "get_attribute" && q.Dialect != V20 || !at.exact && q.scope.filter {
		return // orchestrators of 1.x give attributes as they see fit
	}
	q.checkAssignable(have, q.want, q.call.YAML, q.what)
}

// checkComparison looks for a constant that the value can never be compared with.
func (q *query) checkComparison(have *Schema, at spot) {
	if q.compared == nil || have.Base() == AnyBase || have.Base() >= ListBase {
		return
	}
	for _, arg := range q.compared.Args {
		values, isList := arg.Value.([]any)
		if !isList {
			values = []any{arg.Value}
		}
		for _, v := range values {
			_, isNumber := toFloat(v)
			if _, err := convertSimple(v, have.Base(), have.units()); err != nil && baseOf(v) != AnyBase && (!isNumber || have.Base() != IntegerBase) {
				q.failUnless(!at.exact)(CodeValue, arg.YAML, "what is compared with %q %v", q.call.Path.Name, err)
			}
		}
	}
}

func (s spot) assigned(name string, wanted bool) *Assignment {
	switch {
	case !wanted || !s.exact:
		return nil
	case s.capability == nil && s.entity != nil && (s.node == nil || s.node.Count == nil):
		return s.entity.Properties.Get(name)
	case s.capability != nil && s.node != nil && s.node.Count == nil && s.node.Capabilities.Has(s.capability.Name):
		return s.node.Capabilities.Get(s.capability.Name).Properties.Get(name)
	}
	return nil
}

// severity says how bad it is that a path leads nowhere from a spot.
func (q *query) severity(at spot) reporter {
	switch {
	case q.scope.filter || !at.exact && at.typ != q.scope.self:
		return q.warn // a derived type may have it
	case !at.exact || q.call.Func == "get_attribute":
		return q.bend // it stays pending until a target reports it
	}
	return q.fail
}

func (q *query) missing(at spot, noun, name string, known []string) {
	owner := label{at.typ.Kind.String() + " type", at.typ.Name}
	switch {
	case at.capability != nil:
		owner = label{"capability", at.capability.Name}
	case at.entity != nil && at.entity.Name != "":
		owner = label{at.typ.Kind.String(), at.entity.Name}
	}
	q.severity(at)(CodeUnknownName, q.wordAt(name), "%s has no %s %q", owner, noun, name).suggest(q.nearest(name, known))
}

// wordAt returns where in the path a name is written.
func (q *query) wordAt(name string) *yaml.Node {
	for _, n := range q.nodes[1:] {
		if deref(n).Value == name {
			return n
		}
	}
	return q.call.YAML
}

func allocatable(def *Property) bool {
	return slices.Contains([]Base{AnyBase, IntegerBase, FloatBase, ScalarBase}, def.Base())
}
