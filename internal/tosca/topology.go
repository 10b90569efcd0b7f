package tosca

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"
)

// topology reads the entry's service template. Everything is named first, as
// anything may refer to anything.
func (c *checker) topology(t *Template) {
	c.template = t
	file := body{pairs: pairs(c.Root)}
	key := topologyKey(file)
	if key == nil {
		return
	}
	t.Topology = c.origin(key, file.pairs[file.find(deref(key).Value)+1])
	b := c.body(t.Topology.YAML, &topologyGrammar, "")
	t.TopologyDescription = b.description()
	if b.get("node_templates") == nil && !b.broken {
		c.bendIn2(CodeMissingKey, key, "the service_template needs node_templates")
	}
	if len(pairs(b.get("node_templates")))/2 > MaxNodes {
		c.fail(CodeLimit, b.key("node_templates"), "there are more node templates than the limit of %d", MaxNodes)
		return
	}
	tc := &topologyChecker{checker: c, matches: map[matchKey]matchResult{}, plain: map[*RequirementDef]*Entity{}}
	tc.declare(b)
	top := &scope{noSelf: true}
	for key, value := range c.section(b, "inputs") {
		t.Inputs.put(c.File, key.Value, tc.input(key, value, top))
	}
	for _, e := range t.Relationships.Values() {
		b := c.body(withCopy(c, e, &t.Relationships, ToRelationship), &relationshipTemplateGrammar, e.Name)
		c.entity(e, b, &scope{self: e.Type, entity: e})
	}
	for _, n := range t.Nodes.Values() {
		tc.readNode(n)
	}
	c.node = ""
	tc.checkHosting()
	tc.readGroups()
	tc.readWorkflows()
	for key, value := range c.section(b, "outputs") {
		p := c.property(key, value, nil, parameterGrammar.named("output"), top)
		if p.Value = p.Preset(); p.Value == nil {
			c.bend(CodeMissingKey, key, "output %q needs a value", key.Value)
			p.Value = Const(nil)
		}
		t.Outputs.put(c.File, key.Value, p)
	}
	if b.get("substitution_mappings") != nil {
		tc.readSubstitution(b)
	}
	tc.reportUnmet()
}

// A topologyChecker remembers what large templates ask again and again.
type topologyChecker struct {
	*checker
	matches map[matchKey]matchResult
	// plain holds the relationship of requirements that say nothing about it.
	plain map[*RequirementDef]*Entity
}

func (c *topologyChecker) declare(b body) {
	t := c.template
	count := len(pairs(b.get("node_templates"))) / 2
	t.Nodes.reserve(c.File, count)
	nodes := make([]Node, 0, count)
	for key, value := range c.section(b, "node_templates") {
		if !t.Nodes.Has(key.Value) {
			nodes = append(nodes, Node{Entity: Entity{Origin: c.origin(key, value), Name: key.Value}})
			t.Nodes.put(c.File, key.Value, &nodes[len(nodes)-1])
		}
	}
	for _, n := range t.Nodes.Values() {
		c.node = n.Name
		c.setType(&n.Entity, NodeType, b.get("node_templates"))
	}
	c.node = ""
	for key, value := range c.section(b, "relationship_templates") {
		e := &Entity{Origin: c.origin(key, value), Name: key.Value}
		c.setType(e, RelationshipType, b.get("relationship_templates"))
		t.Relationships.put(c.File, e.Name, e)
	}
	for key, value := range c.section(b, "groups") {
		c.declareGroup(&t.Groups, GroupType, key, value)
	}
	for key, value := range c.sequence(b, "policies") {
		if c.checkName(key, "policies") {
			c.declareGroup(&t.Policies, PolicyType, key, value)
		}
	}
	for key, value := range c.section(b, "workflows") {
		t.Workflows.put(c.File, key.Value, &Workflow{Origin: c.origin(key, value), Name: key.Value})
	}
}

// setType finds an entity's type, which it may have from a sibling that it copies.
func (c *checker) setType(e *Entity, kind Kind, siblings *yaml.Node) {
	name := field(e.YAML, "type")
	switch original := field(e.YAML, "copy"); {
	case name != nil:
		e.Type = c.typeOr(kind, name, c.fail)
		if kind == NodeType && e.Type != nil && e.Type.partial {
			c.checkAncestry(e.Type, name)
		}
	case original != nil:
		if n := c.template.Nodes.Get(original.Value); kind == NodeType && n != nil {
			name = field(n.YAML, "type")
		} else {
			name = field(field(siblings, original.Value), "type")
		}
		e.Type = c.Lookup(kind, Metadata{name}.Text())
	case isMap(e.YAML) && !c.misspelt(e.YAML, "type") || isNull(e.YAML):
		c.fail(CodeMissingKey, e.Key, "%s %q needs a value for \"type\"", kind, e.Name)
	}
}

// checkAncestry refuses a type whose parent is unknown, if its own file has let that pass.
func (c *checker) checkAncestry(t *Type, at *yaml.Node) {
	first := t
	for first.Parent != nil {
		first = first.Parent
	}
	if parent := field(first.YAML, "derived_from"); isText(parent) && first.File.imported && first.File.Dialect != V20 && !c.incomplete {
		c.fail(CodeUnknownType, at, "node type %q cannot be used: it descends from %q, which %s does not have", t.Name, parent.Value, first.File.Name)
	}
}

// misspelt reports whether a map has a slip for a key, which is reported as such.
func (c *checker) misspelt(n *yaml.Node, name string) bool {
	for key := range entries(n) {
		if nearest(key.Value, []string{name}) != "" {
			return true
		}
	}
	return false
}

func (o *Origin) written() *yaml.Node { return o.YAML }

// withCopy returns an entity's YAML, laid over that of the sibling that it copies.
func withCopy[T interface{ written() *yaml.Node }](c *checker, e *Entity, siblings *Table[T], to Referent) *yaml.Node {
	name := field(e.YAML, "copy")
	if name == nil || c.scalarText(name, "copy") == "" {
		return e.YAML
	}
	if !siblings.Has(name.Value) {
		c.fail(CodeUnknownName, name, "there is no %q to copy", name.Value).suggest(c.nearest(name.Value, siblings.Names()))
		return e.YAML
	}
	c.refer(to, name)
	original := siblings.Get(name.Value).written()
	if field(original, "copy") != nil {
		c.fail(CodeMisplaced, name, "%q is a copy itself, so it cannot be copied", name.Value)
		return e.YAML
	}
	return layer(deref(e.YAML), original)
}

// layer merges two maps, down to the level of single properties.
func layer(top, bottom *yaml.Node) *yaml.Node {
	if !isMap(top) || !isMap(bottom) {
		return top
	}
	result := &yaml.Node{Kind: yaml.MappingNode, Line: top.Line, Column: top.Column}
	for key, value := range entries(top) {
		switch under := field(bottom, key.Value); {
		case key.Value == "properties" || key.Value == "attributes" || key.Value == "inputs" || key.Value == "artifacts":
			if isMap(value) && isMap(under) {
				merge := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!merge"}
				value = &yaml.Node{Kind: yaml.MappingNode, Line: value.Line, Column: value.Column, Content: extend(pairs(value), merge, under)}
			}
		case !isFunction(value) && key.Value != "node_filter":
			value = layer(value, under)
		}
		result.Content = append(result.Content, key, value)
	}
	for key, value := range entries(bottom) {
		if field(top, key.Value) == nil {
			result.Content = append(result.Content, key, value)
		}
	}
	return result
}

func (c *topologyChecker) input(key, value *yaml.Node, sc *scope) *Property {
	if isValue(value, nil, &parameterGrammar) && !isMap(value) {
		c.bend(CodeShape, value, "input %q needs a definition; this is taken as its default", key.Value)
	}
	p := c.property(key, value, nil, parameterGrammar.named("input"), sc)
	// An input's value comes from outside, so one that is given here is a default.
	p.Default, p.Value = cmp.Or(p.Default, p.Value), nil
	return p
}

// entity reads what nodes, relationships, groups and policies have in common.
func (c *checker) entity(e *Entity, b body, sc *scope) {
	e.Description, e.Metadata = b.description(), b.metadata()
	var properties, attributes *Table[*Property]
	if e.Type != nil {
		properties, attributes, e.Interfaces = &e.Type.Properties, &e.Type.Attributes, e.Type.Interfaces.derive()
	}
	c.assign(b, "properties", &e.Properties, properties, e.Type, cmp.Or(e.Key, e.YAML), sc)
	c.assignAttributes(b, &e.Attributes, attributes, properties, e.Type, sc)
	if b.get("interfaces") != nil {
		c.interfaces(b, &e.Interfaces, inTemplate, e.Type, sc)
	}
}

// refer records a mention of something in the template.
func (c *checker) refer(to Referent, n *yaml.Node) {
	n = deref(n)
	c.template.References = append(c.template.References, Reference{To: to, Name: n.Value, YAML: n})
}

// unreadable reports whether a section of the topology is of the wrong shape,
// which excuses references to what should be in it.
func (c *checker) unreadable(section string) bool {
	n := field(c.template.Topology.YAML, section)
	return !isNull(n) && !isMap(n) || n == nil && c.misspelt(c.template.Topology.YAML, section)
}

// findNode returns the node that a scalar names, or reports that there is none.
func (c *checker) findNode(n *yaml.Node, others ...[]string) *Node {
	if c.scalarText(n, "the name of a node") == "" {
		return nil
	}
	node := c.template.Nodes.Get(deref(n).Value)
	if node == nil {
		c.unknownNode(n, others...)
	} else {
		c.refer(ToNode, n)
	}
	return node
}

func (c *checker) unknownNode(n *yaml.Node, others ...[]string) {
	if name := deref(n).Value; !c.unreadable("node_templates") {
		c.fail(CodeUnknownName, n, "there is no node %q", name).suggest(c.nearest(name, append(others, c.template.Nodes.Names())...))
	}
}

// sortReferences orders them as in the file, and drops those that aliases and copies repeat.
func (t *Template) sortReferences() {
	slices.SortFunc(t.References, func(a, b Reference) int {
		return cmp.Or(cmp.Compare(a.YAML.Line, b.YAML.Line), cmp.Compare(a.YAML.Column, b.YAML.Column), cmp.Compare(a.To, b.To))
	})
	t.References = slices.Compact(t.References)
}
