package tosca

import (
	"cmp"

	"gopkg.in/yaml.v3"
)

// assignment returns the requirement as its definition alone has it.
func (d *RequirementDef) assignment() *Requirement {
	return d.assignmentWith(d.relationship())
}

func (d *RequirementDef) relationship() *Entity {
	e := &Entity{Type: d.Relationship}
	if e.Type != nil {
		e.Interfaces = e.Type.Interfaces.derive()
	}
	return e
}

func (d *RequirementDef) assignmentWith(relationship *Entity) *Requirement {
	return &Requirement{Name: d.Name, Def: d, NodeType: d.Node, CapabilityType: d.Capability, CapabilityName: d.CapabilityName,
		Filters: d.Filters, Relationship: relationship}
}

// undefined reports whether the node's type has no such requirement.
func (r *Requirement) undefined() bool { return r.Def.Key == nil }

func (c *topologyChecker) requirement(n *Node, key, value *yaml.Node) *Requirement {
	before := c.errors
	def := c.findRequirement(n, key, value)
	if c.plain[def] == nil {
		c.plain[def] = def.relationship()
	}
	r := def.assignmentWith(c.plain[def])
	r.Origin = c.origin(key, value)
	if isScalar(value) && !isNull(value) {
		c.readTarget(r, deref(value), nil)
	} else {
		c.requirementBody(n, r, deref(value))
	}
	if r.Relationship == c.plain[def] && def.Relationship != nil && r.Target != nil {
		for p := range requiredOf(&def.Relationship.Properties, def.Relationship) {
			c.bend(CodeMissingValue, key, "the relationship of requirement %q needs a value for property %q", r.Name, p.Name)
		}
	}
	if r.Target != nil && r.Target.Type != nil && c.errors == before {
		c.matchTarget(n, r)
	}
	if r.Allocation.Len() > 0 {
		c.checkAllocation(r)
	}
	return r
}

func (c *checker) findRequirement(n *Node, key, value *yaml.Node) *RequirementDef {
	if n.Type != nil {
		if def := n.Type.Requirements.Get(key.Value); def != nil {
			return def
		}
		if !n.Type.partial {
			spelledOut := c.Dialect != V20 && field(value, "node") != nil && field(value, "relationship") != nil
			c.failUnless(spelledOut)(CodeUnknownName, key, "node %q has no requirement %q", n.Name, key.Value).
				suggest(c.nearest(key.Value, n.Type.Requirements.Names()))
		}
	}
	return &RequirementDef{Name: key.Value, Count: Range{0, Unbounded}}
}

func (c *topologyChecker) requirementBody(n *Node, r *Requirement, value *yaml.Node) {
	sc := &scope{node: n, source: n.Type, requirement: r, artifacts: &n.Artifacts}
	if isList(value) {
		c.readTarget(r, value, sc)
		return
	}
	b := c.body(value, &requirementGrammar, r.Name)
	if target := b.get("node"); target != nil {
		c.readTarget(r, target, sc)
	}
	if capability := b.get("capability"); capability != nil {
		c.readCapability(r, capability)
	}
	if relationship := b.get("relationship"); relationship != nil {
		c.readRelationship(r, relationship, sc)
	}
	if filter := b.get("node_filter"); filter != nil {
		r.Filters = extend(r.Filters, c.filter(filter, sc))
	}
	if count := b.get("count"); count != nil {
		r.Count = c.count(count, sc)
	}
	r.Optional, r.Directives = c.flag(b, "optional", false), c.scopeDirectives(b)
	if occurrences := b.get("occurrences"); occurrences != nil {
		least := c.countRange(occurrences, "occurrences", Range{1, 1}).Min
		if r.Optional = least == 0; least > 1 && r.Target == nil {
			r.Count = &Expr{Value: least, YAML: occurrences}
		}
	}
	for key, value := range c.section(b, "allocation") {
		a := &Assignment{Key: key, Def: r.allocated(key.Value)}
		var want *Schema
		if a.Def != nil {
			want = &a.Def.Schema
		}
		a.Value = c.operand(value, want, label{"the allocation of", key.Value}, sc)
		r.Allocation.put(c.File, key.Value, a)
	}
}

// allocated returns the definition of a property of the capability wanted, or nil.
func (r *Requirement) allocated(name string) *Property {
	if r.CapabilityType == nil {
		return nil
	}
	return r.CapabilityType.Properties.Get(name)
}

func (c *checker) checkAllocation(r *Requirement) {
	for name, a := range r.Allocation.All() {
		if r.Capability != nil {
			a.Def = cmp.Or(r.Capability.Properties.Get(name), a.Def)
		}
		switch amount, _ := toFloat(a.Value.Value); {
		case a.Def == nil && r.CapabilityType != nil:
			c.warn(CodeUnknownName, a.Key, "capability type %q has no property %q, so only a derived one can be allocated from", r.CapabilityType.Name, name).
				suggest(c.nearest(name, r.CapabilityType.Properties.Names()))
		case a.Def != nil && !allocatable(a.Def):
			c.fail(CodeValue, a.Key, "property %q is not a number, so it cannot be allocated", name)
		case amount < 0:
			c.fail(CodeValue, a.Value.YAML, "the allocation of %q cannot be negative", name)
		}
	}
}

// readTarget reads a node template, with or without an index, or a node type.
func (c *checker) readTarget(r *Requirement, n *yaml.Node, sc *scope) {
	if isList(n) {
		if len(n.Content) != 2 {
			c.fail(CodeShape, n, "the node of requirement %q must be a name, or a list of a name and an index", r.Name)
			return
		}
		r.Target = c.findNode(n.Content[0])
		r.Index = c.value(n.Content[1], primitive(IntegerBase), label{noun: "an index"}, sc)
		if index, ok := r.Index.Value.(int64); ok && index < 0 {
			c.fail(CodeValue, n.Content[1], "an index cannot be negative")
		}
		return
	}
	if isScalar(n) && !c.template.Nodes.Has(n.Value) {
		if t := c.Lookup(NodeType, n.Value); t != nil {
			if r.NodeType != nil && !t.partial && !t.DerivesFrom(r.NodeType) {
				c.bend(CodeTarget, n, "requirement %q needs a node of type %s, which %s is not", r.Name, r.NodeType.Name, t.Name)
			}
			r.NodeType = t
			return
		}
		if c.incomplete && c.nearest(n.Value, c.template.Nodes.Names()) == "" {
			return // it may be a type from the import that is missing
		}
	}
	r.Target = c.findNode(n)
}

// readCapability reads the name of a capability of the target, or of a capability type.
func (c *checker) readCapability(r *Requirement, n *yaml.Node) {
	name := c.scalarText(n, "capability")
	target := r.NodeType
	if r.Target != nil {
		target = r.Target.Type
	}
	t := c.Lookup(CapabilityType, name)
	switch {
	case name == "":
	case target != nil && target.Capabilities.Has(name) || t == nil && r.Target == nil:
		if r.CapabilityName != "" && r.CapabilityName != name {
			c.bend(CodeRefinement, n, "requirement %q is defined with the capability %q, which cannot be changed", r.Name, r.CapabilityName)
		}
		r.CapabilityName = name
	case t != nil:
		if r.CapabilityName != "" {
			c.bend(CodeRefinement, n, "requirement %q is defined with the capability %q, which cannot be changed", r.Name, r.CapabilityName)
		}
		if r.CapabilityType != nil && !t.partial && !t.DerivesFrom(r.CapabilityType) {
			c.bend(CodeTarget, n, "requirement %q needs a capability of type %s, which %s is not", r.Name, r.CapabilityType.Name, t.Name)
		}
		r.CapabilityType = t
	case target != nil && !target.partial && !c.incomplete:
		c.fail(CodeUnknownName, n, "%q is neither a capability of node %q nor a capability type", name, r.Target.Name).
			suggest(c.nearest(name, target.Capabilities.Names()))
	}
}

// readRelationship reads a relationship type, a relationship template, or an assignment.
func (c *checker) readRelationship(r *Requirement, n *yaml.Node, sc *scope) {
	defined := r.Def.Relationship
	b, typeName := body{grammar: &relationshipGrammar}, n
	if isMap(n) {
		b = c.body(n, &relationshipGrammar, "")
		typeName = b.get("type")
	}
	e := &Entity{Origin: c.origin(nil, n), Type: defined}
	if typeName != nil {
		template := c.template.Relationships.Get(typeName.Value)
		if template != nil && (c.Dialect != V20 || c.Lookup(RelationshipType, typeName.Value) == nil) {
			c.refer(ToRelationship, typeName)
			if e.Type = template.Type; len(b.pairs) <= 2 {
				e = template
			} else {
				b.pairs = pairs(layer(n, template.YAML))
			}
		} else if e.Type = c.relationshipType(typeName); e.Type != nil && defined != nil && e.Type.same(defined) {
			e.Type = defined // with the definition's refinements
		}
		if e.Type != nil && defined != nil && !e.Type.partial && !e.Type.DerivesFrom(defined) {
			c.bend(CodeTarget, typeName, "requirement %q needs a relationship of type %s, which %s is not", r.Name, defined.Name, e.Type.Name)
		}
	}
	if r.Relationship = e; e.Name == "" {
		b.grammar, b.name = relationshipGrammar.named("the relationship of requirement"), r.Name
		c.entity(e, b, sc)
	}
}

func (c *checker) relationshipType(n *yaml.Node) *Type {
	if isScalar(n) && c.Lookup(RelationshipType, n.Value) == nil {
		if near := c.nearest(n.Value, c.template.Relationships.Names()); near != "" {
			c.fail(CodeUnknownName, n, "there is no relationship type or template %q", n.Value).suggest(near)
			return nil
		}
	}
	return c.findType(RelationshipType, n)
}

// checkCounts holds the assignments of each requirement to its range.
func (c *checker) checkCounts(n *Node) {
	if n.Type == nil {
		return
	}
	for _, def := range n.Type.Requirements.Values() {
		var all, mandatory int64
		var last *Requirement
		exact := true
		for _, r := range n.Requirements {
			if r.Def != def {
				continue
			}
			count, known := constantCount(r.Count)
			count = min(count, Unbounded-all)
			if all, exact, last = all+count, exact && known, r; !r.Optional {
				mandatory += count
			}
		}
		switch {
		case all > def.Count.Max: // 1.x types often leave out their occurrences, which then are one
			c.failUnless(c.Dialect != V20)(CodeCount, last.Key, "node %q has requirement %q %d times, but its type allows at most %d", n.Name, def.Name, all, def.Count.Max)
		case last != nil && exact && mandatory < def.Count.Min:
			c.bend(CodeCount, last.Key, "requirement %q of node %q needs at least %d that are not optional, and has %d", def.Name, n.Name, def.Count.Min, mandatory)
		}
	}
}
