package tosca

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"
)

// inherit gives t all that its parent has.
func (t *Type) inherit() {
	if t.Parent == nil {
		return
	}
	own := *t
	*t = t.Parent.refinement()
	t.Origin, t.Name, t.ID, t.Parent, t.stage, t.partial = own.Origin, own.Name, own.ID, own.Parent, own.stage, own.partial
	t.depth, t.jump = own.depth, own.jump
}

// refinement returns a copy of t that can be changed without changing t.
func (t *Type) refinement() Type {
	r := *t
	r.Properties, r.Attributes = t.Properties.derive(), t.Attributes.derive()
	r.Capabilities, r.Requirements = t.Capabilities.derive(), t.Requirements.derive()
	r.Interfaces, r.Artifacts, r.Triggers = t.Interfaces.derive(), t.Artifacts.derive(), t.Triggers.derive()
	return r
}

func (c *checker) defineType(t *Type) {
	t.inherit()
	var b body
	if t.Kind == InterfaceType {
		b = c.defineInterfaceType(t)
	} else {
		b = c.body(t.YAML, &typeGrammars[t.Kind], t.Name)
	}
	t.Description, t.Metadata, t.Version = b.description(), b.metadata(), ""
	if n := b.get("version"); n != nil {
		t.Version = c.typeVersion(n)
	}
	// A misspelt section leaves the type without what is in it.
	t.partial = t.partial || b.broken || t.Parent != nil && t.Parent.partial
	if t.Kind == InterfaceType {
		return
	}
	sc := &scope{self: t, artifacts: &t.Artifacts}
	if t.Kind == DataType {
		c.defineDataType(t, b)
		return
	}
	c.defineProperties(b, "properties", &t.Properties, t, sc)
	if b.grammar.has("attributes") {
		c.defineProperties(b, "attributes", &t.Attributes, t, sc)
	}
	switch t.Kind {
	case ArtifactType:
		t.MimeType = cmp.Or(c.text(b, "mime_type"), t.MimeType)
		if b.get("file_ext") != nil {
			t.Extensions = texts(c.names(b, "file_ext"))
		}
	case CapabilityType:
		t.ValidSources, t.ValidRelationships = c.capabilityRestrictions(b, t.ValidSources, t.ValidRelationships)
	case RelationshipType:
		t.ValidCapabilities = c.restriction(b, t.ValidCapabilities, []string{"valid_capability_types", "valid_target_types"}, CapabilityType, NodeType)
		t.ValidTargets = c.restriction(b, t.ValidTargets, []string{"valid_target_node_types"}, NodeType)
		t.ValidSources = c.restriction(b, t.ValidSources, []string{"valid_source_node_types"}, NodeType)
	case NodeType:
		c.defineCapabilities(t, b, sc)
		c.defineArtifacts(b, &t.Artifacts, sc)
	case GroupType:
		t.ValidTargets = c.restriction(b, t.ValidTargets, []string{"members", "targets"}, NodeType, GroupType)
	case PolicyType:
		t.ValidTargets = c.restriction(b, t.ValidTargets, []string{"targets"}, NodeType, GroupType)
		c.defineTriggers(b, &t.Triggers, sc)
	}
	if b.grammar.has("interfaces") {
		c.interfaces(b, &t.Interfaces, inDefinition, t, sc)
	}
}

// typeVersion only bends the rules for a bad version, as nothing depends on it.
func (c *checker) typeVersion(n *yaml.Node) string {
	text := c.scalarText(n, "version")
	if _, err := ParseVersion(text); err != nil && text != "" {
		c.bend(CodeValue, n, "version %v", err)
	}
	return text
}

func texts(nodes []*yaml.Node) []string {
	var all []string
	for _, n := range nodes {
		all = append(all, n.Value)
	}
	return all
}

func (c *checker) capabilityRestrictions(b body, sources, relationships []*Type) (_, _ []*Type) {
	return c.restriction(b, sources, []string{"valid_source_node_types", "valid_source_types"}, NodeType),
		c.restriction(b, relationships, []string{"valid_relationship_types"}, RelationshipType)
}

func (c *checker) defineCapabilities(t *Type, owner body, sc *scope) {
	for key, value := range c.section(owner, "capabilities") {
		def := &CapabilityDef{Count: Range{0, Unbounded}}
		inherited := t.Capabilities.Get(key.Value)
		if inherited != nil {
			*def = *inherited
			def.Properties, def.Attributes = inherited.Properties.derive(), inherited.Attributes.derive()
		}
		def.Origin, def.Name = c.origin(key, value), key.Value
		b, typeName := body{grammar: &capabilityDefGrammar, name: key.Value}, value
		if !isScalar(value) {
			b = c.body(value, &capabilityDefGrammar, key.Value)
			if typeName = b.get("type"); typeName == nil && inherited == nil && !t.partial {
				c.require(b, key, "type")
			}
		}
		if typ := c.refinedType(CapabilityType, typeName, def.Type, label{"capability", def.Name}); typ != def.Type {
			def.retype(c.File, typ)
		}
		def.Description = cmp.Or(b.description(), def.Description)
		c.refineProperties(b, "properties", &def.Properties, def.Type, sc)
		c.refineProperties(b, "attributes", &def.Attributes, def.Type, sc)
		def.ValidSources, def.ValidRelationships = c.capabilityRestrictions(b, def.ValidSources, def.ValidRelationships)
		if n := b.get("occurrences"); n != nil {
			def.Count = c.countRange(n, "occurrences", def.Count)
		}
		t.Capabilities.put(c.File, def.Name, def)
	}
}

// retype gives a capability another type. What node types had refined stays
// refined, unless the new type defines it anew.
func (d *CapabilityDef) retype(owner *File, t *Type) {
	old := *d
	d.Type, d.Properties, d.Attributes = t, Table[*Property]{}, Table[*Property]{}
	if t == nil {
		return
	}
	d.Properties, d.Attributes = t.Properties.derive(), t.Attributes.derive()
	if t.ValidSources != nil {
		d.ValidSources = t.ValidSources
	}
	if t.ValidRelationships != nil {
		d.ValidRelationships = t.ValidRelationships
	}
	if old.Type != nil {
		keepRefined(owner, &d.Properties, &old.Properties, &old.Type.Properties)
		keepRefined(owner, &d.Attributes, &old.Attributes, &old.Type.Attributes)
	}
}

func keepRefined[T comparable](owner *File, into, refined, original *Table[T]) {
	for name, item := range refined.All() {
		if before := original.Get(name); item != before && into.Get(name) == before {
			into.put(owner, name, item)
		}
	}
}

func (c *checker) countRange(n *yaml.Node, name string, otherwise Range) Range {
	if count, ok := resolvePlain(n.Value).(int64); ok && count >= 0 {
		c.bend(CodeShape, n, "%s is a range; write [%d, %[2]d]", name, count)
		return Range{count, count}
	}
	r, ok := c.literal(n, primitive(RangeBase), label{noun: name}).(Range)
	if ok && r.Min < 0 {
		c.fail(CodeValue, n, "%s cannot start below 0", name)
	}
	if !ok || r.Min < 0 {
		return otherwise
	}
	return r
}

func (c *checker) defineRequirements(t *Type) {
	if t.Parent != nil {
		t.Requirements = t.Parent.Requirements.derive()
	}
	for key, value := range c.sequence(body{pairs: pairs(t.YAML)}, "requirements") {
		if !c.checkName(key, "requirements") {
			continue
		}
		inherited := t.Requirements.Get(key.Value)
		if inherited != nil && (t.Parent == nil || inherited != t.Parent.Requirements.Get(key.Value)) {
			c.bend(CodeDuplicate, key, "requirement %q is defined twice, and the later one is used; it is first on line %d", key.Value, inherited.Key.Line)
			inherited = nil
		}
		t.Requirements.put(c.File, key.Value, c.requirementDef(t, key, value, inherited))
	}
}

func (c *checker) requirementDef(t *Type, key, value *yaml.Node, inherited *RequirementDef) *RequirementDef {
	def := &RequirementDef{Count: Range{1, 1}}
	if c.Dialect == V20 {
		def.Count = Range{0, Unbounded}
	}
	if inherited != nil {
		*def = *inherited
	}
	def.Origin, def.Name = c.origin(key, value), key.Value
	what := label{"requirement", def.Name}
	b, capability := body{grammar: &requirementDefGrammar, name: def.Name}, value
	if !isScalar(value) {
		b = c.body(value, &requirementDefGrammar, def.Name)
		capability = b.get("capability")
	}
	def.Description = cmp.Or(b.description(), def.Description)
	def.Node = c.refinedType(NodeType, b.get("node"), def.Node, what)
	switch {
	case capability != nil:
		c.requiredCapability(def, deref(capability), b.get("node") != nil && def.Node == nil)
	case inherited == nil && !t.partial && !b.broken:
		c.bend(CodeMissingKey, key, "%s needs a value for \"capability\"", what)
	}
	sc := &scope{source: t, requirement: &Requirement{Def: def}}
	if n := b.get("relationship"); n != nil {
		def.Relationship = c.relationshipDef(n, def.Relationship, what, sc)
	}
	*sc.requirement = *def.assignment()
	if capability != nil || b.get("node") != nil || b.get("relationship") != nil {
		c.checkFulfillable(def)
	}
	if n := b.get("node_filter"); n != nil {
		def.Filters = extend(def.Filters, c.filter(n, sc))
	}
	if n := cmp.Or(b.get("count_range"), b.get("occurrences")); n != nil {
		def.Count = c.countRange(n, "the range of "+what.String(), def.Count)
		if inherited != nil && (def.Count.Min < inherited.Count.Min || def.Count.Max > inherited.Count.Max) {
			c.bendIn2(CodeRefinement, n, "the range of %s must lie within the inherited %s", what, inherited.Count)
		}
	}
	return def
}

// checkFulfillable warns of a definition whose parts do not fit each other.
func (c *checker) checkFulfillable(def *RequirementDef) {
	if reason := (matchKey{target: def.Node, capability: def.Capability}).match().reason; reason != "" {
		c.warn(CodeTarget, def.Key, "only a derived type can fulfil requirement %q, as %s", def.Name, reason)
	}
	if r := def.Relationship; r != nil && !allows(r.ValidCapabilities, def.Capability) &&
		!slices.ContainsFunc(r.ValidCapabilities, func(t *Type) bool { return t.Kind == NodeType || t.DerivesFrom(def.Capability) }) {
		c.warn(CodeTarget, def.Key, "requirement %q asks for a capability of type %s, at which a relationship of type %s cannot end", def.Name, def.Capability.Name, r.Name)
	}
}

// requiredCapability reads the name of a capability type, or of a capability of def.Node.
func (c *checker) requiredCapability(def *RequirementDef, n *yaml.Node, nodeUnknown bool) {
	what := label{"requirement", def.Name}
	if isScalar(n) && c.Lookup(CapabilityType, n.Value) == nil {
		if nodeUnknown {
			return
		}
		if def.Node != nil && def.Node.Capabilities.Has(n.Value) {
			if def.CapabilityName != "" && def.CapabilityName != n.Value {
				c.bend(CodeRefinement, n, "%s inherits the capability %q, which cannot be changed", what, def.CapabilityName)
			}
			def.CapabilityName, def.Capability = n.Value, def.Node.Capabilities.Get(n.Value).Type
			return
		}
		if node := c.Lookup(NodeType, n.Value); node != nil {
			c.bend(CodeUnknownType, n, "%s needs a capability type here, and %q is a node type; give it as \"node\"", what, n.Value)
			def.Node = node
			return
		}
		if def.Node != nil { // which says enough
			def.Capability = c.typeOr(CapabilityType, n, c.failUnless(c.Dialect != V20))
			return
		}
	}
	def.Capability = c.refinedType(CapabilityType, n, def.Capability, what)
}

func (c *checker) relationshipDef(n *yaml.Node, inherited *Type, what label, sc *scope) *Type {
	if !isMap(n) {
		return c.refinedType(RelationshipType, n, inherited, what)
	}
	b := c.body(n, &relationshipGrammar, "")
	if inherited == nil && !c.require(b, n, "type") {
		return nil
	}
	t := c.refinedType(RelationshipType, b.get("type"), inherited, what)
	if t == nil {
		return nil
	}
	refined := t.refinement()
	sc.self = &refined
	c.refineProperties(b, "properties", &refined.Properties, &refined, sc)
	c.refineProperties(b, "attributes", &refined.Attributes, t, sc)
	c.interfaces(b, &refined.Interfaces, inDefinition, t, sc)
	return &refined
}
