package tosca

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"
)

func (c *topologyChecker) readSubstitution(topology body) {
	key, n := topology.key("substitution_mappings"), topology.get("substitution_mappings")
	b := c.body(n, &substitutionGrammar, "")
	if !c.require(b, key, "node_type") {
		return
	}
	s := &Substitution{Origin: c.origin(key, n), Type: c.findType(NodeType, b.get("node_type"))}
	// With an unknown type, the mappings are still read for what they name inside.
	t := cmp.Or(s.Type, &Type{Origin: Origin{File: c.File}, Kind: NodeType, partial: true})
	sc, before := &scope{self: t}, c.errors
	if filter := b.get("substitution_filter"); filter != nil {
		s.Filter = c.filter(filter, sc)
	}
	s.Properties = c.valueMappings(b, "properties", sc)
	s.Attributes = c.valueMappings(b, "attributes", sc)
	for _, input := range c.template.Inputs.Values() {
		mapped := slices.ContainsFunc(s.Properties, func(m *ValueMapping) bool { return m.Parameter == input.Name })
		if !mapped && input.Required && input.Default == nil && c.errors == before {
			c.bendIn2(CodeMapping, input.Key, "input %q has no default, so a property must be mapped to it", input.Name)
		}
	}
	for key, value := range c.section(b, "capabilities") {
		if m := c.capabilityMapping(t, key, value); m != nil {
			s.Capabilities = append(s.Capabilities, m)
		}
	}
	requirements := c.sequence
	if c.Dialect != V20 && isMap(b.get("requirements")) {
		requirements = c.section
	}
	for key, value := range requirements(b, "requirements") {
		if m := c.requirementMapping(t, key, value); m != nil {
			s.Requirements = append(s.Requirements, m)
		}
	}
	c.checkMappedCounts(s, t)
	for key, value := range c.section(b, "interfaces") {
		s.Operations = append(s.Operations, c.operationMappings(t, key, value)...)
	}
	if s.Type != nil {
		c.template.Substitution = s
	}
}

// mappingOf unwraps 1.x's {mapping: […]}.
func mappingOf(n *yaml.Node) *yaml.Node { return cmp.Or(field(n, "mapping"), deref(n)) }

func (c *checker) valueMappings(b body, section string, sc *scope) (all []*ValueMapping) {
	if n := b.get(section); n != nil && !isMap(n) {
		c.wrongSection(b, section, "a map")
	}
	function, parameters, to, noun := "get_property", &c.template.Inputs, ToInput, "input"
	if section == "attributes" {
		function, parameters, to, noun = "get_attribute", &c.template.Outputs, ToOutput, "output"
	}
	for key, value := range entries(b.get(section)) {
		m := &ValueMapping{Origin: c.origin(key, value)}
		words := argumentsOf(key)
		if len(words) == 0 {
			c.fail(CodeShape, key, "each entry of %s needs a name", section)
			continue
		}
		name, want := mappingOf(value), (*Schema)(nil)
		if input := field(name, "get_input"); isScalar(input) && to == ToInput {
			name = input
		} else if isList(name) && len(name.Content) == 1 {
			name = deref(name.Content[0])
		}
		if p := parameters.Get(name.Value); p != nil && isScalar(name) {
			c.refer(to, name)
			m.Parameter, want = p.Name, &p.Schema
		} else if m.Value = c.mappedValue(key, value, function, sc); m.Value == nil {
			c.fail(CodeMapping, name, "%s must be mapped to one of the template's %ss", flow(untyped(key)), noun).
				suggest(c.nearest(name.Value, parameters.Names()))
			continue
		}
		subject := call(function, key)
		c.queryCall(subject, append([]*yaml.Node{{Kind: yaml.ScalarNode, Tag: "!!str", Value: Self}}, words...), want, label{noun, m.Parameter}, sc)
		if m.Path = subject.Path; m.Path != nil {
			all = append(all, m)
		}
	}
	return all
}

// mappedValue reads what 1.x allows in place of a parameter, or returns nil.
func (c *checker) mappedValue(key, value *yaml.Node, function string, sc *scope) *Expr {
	mapping := mappingOf(value)
	switch {
	case c.Dialect == V20:
		return nil
	case isList(mapping) && len(mapping.Content) >= 2 && c.template.Nodes.Has(deref(mapping.Content[0]).Value):
		inside := call(function, mapping)
		c.queryCall(inside, mapping.Content, nil, label{}, &scope{})
		if inside.Path == nil {
			return broken(mapping)
		}
		return inside
	case function == "get_attribute" && !isFunction(mapping):
		return nil
	}
	var want *Schema
	if def := sc.self.Properties.Get(key.Value); def != nil {
		want = &def.Schema
	}
	if isList(mapping) && len(mapping.Content) == 1 && want.Base() != ListBase {
		return nil
	}
	return c.operand(cmp.Or(field(value, "value"), value), want, label{"property", key.Value}, &scope{})
}

// hasMember reports a name that the substituted type lacks.
func (c *checker) hasMember(t *Type, noun string, n *yaml.Node, known []string) bool {
	if !t.partial && !slices.Contains(known, n.Value) {
		c.fail(CodeMapping, n, "node type %q has no %s %q", t.Name, noun, n.Value).suggest(c.nearest(n.Value, known))
		return false
	}
	return true
}

// mappedMember reads [node, name], where members lists the names that a type has.
func (c *checker) mappedMember(n *yaml.Node, noun string, members func(*Type) []string) (*Node, string) {
	if n = deref(n); !isList(n) || len(n.Content) != 2 || !isScalar(n.Content[1]) {
		c.fail(CodeShape, n, "a %s is mapped to a list of a node and one of its own, as in [node, name]", noun)
		return nil, ""
	}
	node, name := c.findNode(n.Content[0]), deref(n.Content[1])
	if node == nil || node.Type == nil || !c.hasMember(node.Type, noun, name, members(node.Type)) {
		return nil, ""
	}
	return node, name.Value
}

func capabilityNames(t *Type) []string  { return t.Capabilities.Names() }
func requirementNames(t *Type) []string { return t.Requirements.Names() }

func (c *checker) capabilityMapping(t *Type, key, value *yaml.Node) *CapabilityMapping {
	if !c.hasMember(t, "capability", key, capabilityNames(t)) || c.Dialect != V20 && isMap(mappingOf(value)) {
		return nil // 1.x may give the capability's properties in place of a mapping
	}
	node, name := c.mappedMember(mappingOf(value), "capability", capabilityNames)
	if node == nil {
		return nil
	}
	outer, inner := t.Capabilities.Get(key.Value), node.Type.Capabilities.Get(name)
	if outer != nil && inner != nil && outer.Type != nil && !allows([]*Type{outer.Type}, inner.Type) {
		c.bend(CodeMapping, value, "capability %q is of type %s, which %q of node %q is not", key.Value, outer.Type.Name, name, node.Name)
	}
	return &CapabilityMapping{Origin: c.origin(key, value), Name: key.Value, Node: node, Capability: name}
}

func (c *checker) requirementMapping(t *Type, key, value *yaml.Node) *RequirementMapping {
	m, name := &RequirementMapping{Origin: c.origin(key, value)}, key
	if isList(key) && len(key.Content) == 2 {
		if name, m.Count = deref(key.Content[0]), Unbounded; deref(key.Content[1]).Value != "UNBOUNDED" {
			m.Count, _ = constantCount(c.count(key.Content[1], &scope{}))
		}
	}
	if m.Name = name.Value; !c.checkName(name, "requirements") || !c.hasMember(t, "requirement", name, requirementNames(t)) {
		return nil
	}
	targets := []*yaml.Node{mappingOf(value)}
	if list := targets[0]; c.Dialect != V20 && (isMap(list) || isNull(list)) {
		return nil
	} else if isList(list) && !c.isMemberPair(list) {
		targets = list.Content
	}
	for _, target := range targets {
		if mapped := c.mappedRequirement(deref(target)); mapped.Node != nil {
			c.checkMappedCapability(t.Requirements.Get(m.Name), mapped, target)
			m.Targets = append(m.Targets, mapped)
		}
	}
	return m
}

// checkMappedCapability warns where the target that is passed in may not have what is needed inside.
func (c *checker) checkMappedCapability(outer *RequirementDef, mapped MappedRequirement, at *yaml.Node) {
	if outer == nil || outer.Capability == nil || mapped.Requirement == "" {
		return
	}
	inner := mapped.Node.Type.Requirements.Get(mapped.Requirement)
	if inner != nil && inner.Capability != nil && !outer.Capability.Is(inner.Capability.ID) && !inner.Capability.Is(outer.Capability.ID) {
		c.warn(CodeMapping, at, "requirement %q is met by a capability of type %s, but %q of node %q needs one of type %s",
			outer.Name, outer.Capability.Name, inner.Name, mapped.Node.Name, inner.Capability.Name)
	}
}

// isMemberPair tells [node, requirement] from a list of two selectable nodes.
func (c *checker) isMemberPair(n *yaml.Node) bool {
	if len(n.Content) != 2 || !isScalar(n.Content[0]) || !isScalar(n.Content[1]) {
		return false
	}
	first, second := c.template.Nodes.Get(deref(n.Content[0]).Value), deref(n.Content[1]).Value
	return first == nil || first.Type == nil || first.Type.Requirements.Has(second) || !c.template.Nodes.Has(second)
}

func (c *checker) mappedRequirement(n *yaml.Node) MappedRequirement {
	if isScalar(n) {
		node := c.findNode(n)
		if node != nil && !slices.Contains(node.Directives, Select) {
			c.fail(CodeMapping, n, "a requirement can be mapped to node %q only if that has the directive \"select\"", node.Name)
		}
		return MappedRequirement{Node: node}
	}
	node, name := c.mappedMember(n, "requirement", requirementNames)
	if node != nil && node.Type.Requirements.Has(name) {
		var fulfilled int64
		for _, r := range node.Requirements {
			if r.Name == name && r.Target != nil {
				fulfilled++
			}
		}
		if fulfilled > 0 && fulfilled >= node.Type.Requirements.Get(name).Count.Max {
			c.bend(CodeMapping, n, "requirement %q of node %q is fulfilled already, so nothing can be mapped to it", name, node.Name)
		}
	}
	return MappedRequirement{node, name}
}

func (m MappedRequirement) mandatory() bool {
	if m.Node.Type == nil {
		return false
	}
	def := m.Node.Type.Requirements.Get(m.Requirement)
	return def != nil && def.Count.Min > 0
}

// checkMappedCounts holds the mappings of each requirement to its range.
func (c *checker) checkMappedCounts(s *Substitution, t *Type) {
	taken, needed := map[string]int64{}, map[string]int64{}
	for _, m := range s.Requirements {
		def, before := t.Requirements.Get(m.Name), taken[m.Name]
		taken[m.Name] = before + min(max(m.Count, 1), Unbounded-before)
		if slices.ContainsFunc(m.Targets, MappedRequirement.mandatory) {
			needed[m.Name]++
		}
		switch {
		case before == Unbounded:
			c.fail(CodeMapping, m.Key, "an earlier mapping takes all the rest of requirement %q", m.Name)
		case def != nil && m.Count != Unbounded && taken[m.Name] > def.Count.Max && before <= def.Count.Max:
			c.bend(CodeMapping, m.Key, "requirement %q is mapped more often than the %d times that a node can have it", m.Name, def.Count.Max)
		case def != nil && c.Dialect == V20 && needed[m.Name]-1 == def.Count.Min && slices.ContainsFunc(m.Targets, MappedRequirement.mandatory):
			c.warn(CodeMapping, m.Key, "requirement %q is mapped to a mandatory one, but a node is sure to have it only %d times", m.Name, def.Count.Min)
		}
	}
}

func (c *checker) operationMappings(t *Type, key, value *yaml.Node) (all []*OperationMapping) {
	if !c.hasMember(t, "interface", key, t.Interfaces.Names()) {
		return nil
	}
	if !isMap(value) {
		c.fail(CodeShape, value, "interface %q must map operations to workflows", key.Value)
	}
	iface := t.Interfaces.Get(key.Value)
	for operation, workflow := range entries(value) {
		if iface != nil && !c.hasMember(t, "operation", operation, slices.Concat(iface.Operations.Names(), iface.Notifications.Names())) {
			continue
		}
		if c.scalarText(workflow, "the name of a workflow") != "" && c.findWorkflow(deref(workflow)) != nil {
			all = append(all, &OperationMapping{Interface: key.Value, Operation: operation.Value, Workflow: deref(workflow).Value})
		}
	}
	return all
}
