package tosca

import (
	"cmp"

	"gopkg.in/yaml.v3"
)

func (c *checker) declareGroup(table *Table[*Group], kind Kind, key, value *yaml.Node) {
	if first := table.Get(key.Value); first != nil {
		if kind == PolicyType { // in a list, where the parser does not see it
			c.fail(CodeDuplicate, key, "policy %q is given twice; it is first on line %d", key.Value, first.Key.Line)
		}
		return
	}
	g := &Group{Entity: Entity{Origin: c.origin(key, value), Name: key.Value}}
	c.setType(&g.Entity, kind, nil)
	table.put(c.File, g.Name, g)
}

func (c *checker) readGroups() {
	for _, g := range c.template.Groups.Values() {
		b := c.body(g.YAML, &groupGrammar, g.Name)
		c.entity(&g.Entity, b, &scope{self: g.Type, entity: &g.Entity})
		c.readMembers(g, b, "members")
		c.readMembers(g, b, "targets")
	}
	for _, g := range c.template.Policies.Values() {
		b, sc := c.body(g.YAML, &policyGrammar, g.Name), &scope{self: g.Type, entity: &g.Entity}
		c.entity(&g.Entity, b, sc)
		c.readMembers(g, b, "targets")
		c.defineTriggers(b, &g.Triggers, sc)
	}
}

func (c *checker) readMembers(g *Group, b body, section string) {
	for _, n := range c.names(b, section) {
		node, group := c.nodeOrGroup(n)
		var t *Type
		switch {
		case node != nil:
			g.Nodes, t = append(g.Nodes, node), node.Type
		case group != nil && group.contains(g):
			c.fail(CodeCycle, n, "group %q is a member of itself, through %q", g.Name, group.Name)
		case group != nil:
			g.Groups, t = append(g.Groups, group), group.Type
		}
		if g.Type != nil && !allows(g.Type.ValidTargets, t) {
			c.bend(CodeTarget, n, "the %s of %s must be of type %s, which %q is not", section, b.what(), typeNames(g.Type.ValidTargets), n.Value)
		}
	}
}

func (g *Group) contains(other *Group) bool {
	seen := map[*Group]bool{g: true}
	for queue := []*Group{g}; len(queue) > 0; queue = queue[1:] {
		for _, inner := range queue[0].Groups {
			if !seen[inner] {
				seen[inner], queue = true, append(queue, inner)
			}
		}
	}
	return seen[other]
}

func (c *checker) nodeOrGroup(n *yaml.Node) (*Node, *Group) {
	if g := c.template.Groups.Get(n.Value); g != nil && !c.template.Nodes.Has(n.Value) {
		c.refer(ToGroup, n)
		return nil, g
	}
	if !c.template.Nodes.Has(n.Value) && c.unreadable("groups") {
		return nil, nil
	}
	return c.findNode(n, c.template.Groups.Names()), nil
}

// defineTriggers reads the triggers of a policy or its type. Those of 1.x
// come in many forms that tools made up, so little in them is an error.
func (c *checker) defineTriggers(owner body, table *Table[*Trigger], sc *scope) {
	for key, value := range c.section(owner, "triggers") {
		if table.Has(key.Value) {
			c.bendIn2(CodeRefinement, key, "trigger %q is inherited, and cannot be changed", key.Value)
		}
		b := c.body(value, &triggerGrammar, key.Value)
		t := &Trigger{Origin: c.origin(key, value), Name: key.Value, Description: b.description()}
		event := Metadata{cmp.Or(b.get("event"), b.get("event_type"))}
		t.Event = cmp.Or(event.Text(), event.Get("type").Text())
		if t.Event == "" && !b.broken {
			c.bend(CodeMissingKey, key, "trigger %q needs the name of an event", t.Name)
		}
		if n := b.get("condition"); n != nil && c.Dialect == V20 {
			t.Condition = c.condition(n, "a condition", sc)
		}
		if node := field(b.get("target_filter"), "node"); isScalar(node) && c.template != nil && c.template.Nodes.Has(node.Value) {
			c.refer(ToNode, node)
		}
		switch action := b.get("action"); {
		case action == nil && !b.broken:
			c.bend(CodeMissingKey, key, "trigger %q needs a value for \"action\"", t.Name)
		case c.Dialect >= V13 && (c.Dialect == V20 || isList(action)):
			t.Action = c.activities(b, "action", nil, sc)
		}
		table.put(c.File, t.Name, t)
	}
}
