package tosca

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"
)

func (c *topologyChecker) readNode(n *Node) {
	c.node = n.Name
	b := c.body(withCopy(c.checker, &n.Entity, &c.template.Nodes, ToNode), &nodeGrammar, n.Name)
	sc := &scope{self: n.Type, entity: &n.Entity, node: n, artifacts: &n.Artifacts}
	c.readDirectives(n, b)
	if n.Type != nil {
		n.Artifacts = n.Type.Artifacts.derive()
	}
	if b.get("artifacts") != nil {
		c.defineArtifacts(b, &n.Artifacts, sc)
	}
	c.entity(&n.Entity, b, sc)
	c.readCapabilities(n, b, sc)
	if count := cmp.Or(b.get("count"), b.get("instance_count")); count != nil {
		n.Count = c.count(count, sc)
	}
	if occurrences := b.get("occurrences"); occurrences != nil {
		allowed := c.countRange(occurrences, "occurrences", Range{0, Unbounded})
		if n.Count == nil && allowed.Min > 1 {
			n.Count = &Expr{Value: allowed.Min, YAML: occurrences}
		} else if count, ok := constantCount(n.Count); ok && n.Count != nil && (count < allowed.Min || count > allowed.Max) {
			c.fail(CodeCount, n.Count.YAML, "the count %d is outside the node's occurrences, %s", count, allowed)
		}
	}
	if filter := b.get("node_filter"); filter != nil {
		n.Filter = c.filter(filter, sc)
	}
	if requirements := b.get("requirements"); requirements != nil {
		n.Requirements = make([]*Requirement, 0, len(requirements.Content))
		for key, value := range c.sequence(b, "requirements") {
			if c.checkName(key, "requirements") {
				n.Requirements = append(n.Requirements, c.requirement(n, key, value))
			}
		}
		c.checkCounts(n)
	}
}

func (c *checker) readDirectives(n *Node, b body) {
	if b.get("directives") != nil {
		for _, word := range c.names(b, "directives") {
			directive := word.Value
			if older := slices.Index([]string{"selectable", "substitutable"}, directive); older >= 0 {
				directive = []string{Select, Substitute}[older]
			}
			if c.knownDirective(word, directive, Create, Select, Substitute) {
				n.Directives = append(n.Directives, directive)
			}
		}
	}
	if key := b.key("node_filter"); key != nil && !slices.Contains(n.Directives, Select) {
		if c.Dialect == V20 || len(n.Directives) > 0 {
			c.warn(CodeMisplaced, key, "a node_filter has no effect without the directive \"select\"")
		} else {
			n.Directives = []string{Select}
		}
	}
}

// knownDirective lets a tool's own directive pass, but not a slip, which
// would create what was meant to be found.
func (c *checker) knownDirective(at *yaml.Node, directive string, known ...string) bool {
	if slices.Contains(known, directive) {
		return true
	}
	if near := c.nearest(directive, known); near != "" {
		c.fail(CodeValue, at, "there is no directive %q", directive).suggest(near)
	} else {
		c.brokenIn2()(CodeValue, at, "the directive %q is ignored; those that count here are %s", directive, listOf(known, "and"))
	}
	return false
}

// scopeDirectives reads where the other end of a relationship may be.
func (c *checker) scopeDirectives(b body) (directives []string) {
	for _, word := range c.names(b, "directives") {
		if c.knownDirective(word, word.Value, "internal", "external") {
			directives = append(directives, word.Value)
		}
	}
	return directives
}

func (c *checker) count(n *yaml.Node, sc *scope) *Expr {
	e := c.value(n, primitive(IntegerBase), label{noun: "count"}, sc)
	if count, ok := e.Value.(int64); ok && count < 0 {
		c.fail(CodeValue, n, "count cannot be negative")
		return broken(n)
	}
	return e
}

func constantCount(e *Expr) (int64, bool) {
	if e == nil {
		return 1, true
	}
	count, ok := e.Value.(int64)
	return count, ok
}

func (c *checker) readCapabilities(n *Node, node body, sc *scope) {
	if n.Type == nil {
		// With no types to go by, they are read only for what they refer to.
		for _, value := range entries(node.get("capabilities")) {
			c.value(value, nil, label{noun: "a capability"}, sc)
		}
		return
	}
	var slips []string
	n.Capabilities.reserve(c.File, len(pairs(node.get("capabilities")))/2)
	for key, value := range c.section(node, "capabilities") {
		def := n.Type.Capabilities.Get(key.Value)
		if def == nil {
			if near := c.nearest(key.Value, n.Type.Capabilities.Names()); !n.Type.partial {
				c.fail(CodeUnknownName, key, "node %q has no capability %q", n.Name, key.Value).suggest(near)
				slips = append(slips, near)
			}
			continue
		}
		capability := &Capability{Origin: c.origin(key, value), Def: def}
		b := c.body(value, &capabilityGrammar, def.Name)
		c.assignCapability(capability, b, key, sc)
		c.assignAttributes(b, &capability.Attributes, &def.Attributes, &def.Properties, def.Type, sc)
		capability.Directives = c.scopeDirectives(b)
		n.Capabilities.put(c.File, def.Name, capability)
	}
	for _, def := range n.Type.Capabilities.Values() {
		if !n.Capabilities.Has(def.Name) && slices.ContainsFunc(def.Properties.Values(), (*Property).needsValue) && !slices.Contains(slips, def.Name) {
			c.assignCapability(&Capability{Def: def}, body{grammar: &capabilityGrammar, name: def.Name, broken: node.broken}, n.Key, sc)
		}
	}
}

func (c *checker) assignCapability(capability *Capability, b body, at *yaml.Node, sc *scope) {
	if def := capability.Def; def.Type == nil {
		c.assign(b, "properties", &capability.Properties, nil, nil, at, sc)
	} else {
		c.assign(b, "properties", &capability.Properties, &def.Properties, def.Type, at, sc)
	}
}

// checkHosting reports each circle of nodes that host each other.
func (c *topologyChecker) checkHosting() {
	reached := make(map[*Node]*Node, c.template.Nodes.Len()) // by the walk from which node
	for _, start := range c.template.Nodes.Values() {
		for n := start; reached[n] == nil; {
			reached[n] = start
			host := n.Host()
			if host == nil {
				break
			}
			if reached[host.Target] == start {
				c.node = n.Name
				c.fail(CodeCycle, host.YAML, "node %q is hosted on itself, through %q", n.Name, host.Target.Name)
			}
			n = host.Target
		}
	}
	c.node = ""
}

// reportUnmet warns of mandatory requirements that a node leaves out. The
// template is valid all the same: they are filled from the inventory, if at all.
func (c *topologyChecker) reportUnmet() {
	mapped := map[MappedRequirement]bool{}
	if s := c.template.Substitution; s != nil {
		for _, m := range s.Requirements {
			for _, target := range m.Targets {
				mapped[target] = true
			}
		}
	}
	for _, n := range c.template.Nodes.Values() {
		if n.Type == nil || slices.Contains(n.Directives, Select) || slices.ContainsFunc(n.Requirements, (*Requirement).undefined) {
			continue
		}
		for _, def := range n.Type.Requirements.Values() {
			// The 2.0 Simple Profile sets no least count, but its software needs a host as ever.
			mandatory := def.Count.Min > 0 || def.File.identity == builtInIdentity && def.IsHosting()
			if !mandatory || slices.ContainsFunc(n.Requirements, func(r *Requirement) bool { return r.Def == def }) ||
				mapped[MappedRequirement{n, def.Name}] {
				continue
			}
			c.node = n.Name
			if def.IsHosting() {
				c.warn(CodeUnmetRequirement, n.Key, "node %q needs a host", n.Name).Name = def.Name
			} else {
				c.warn(CodeUnmetRequirement, n.Key, "node %q leaves out its requirement %q", n.Name, def.Name).Name = def.Name
			}
		}
	}
	c.node = ""
}
