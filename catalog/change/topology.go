package change

import (
	"slices"
	"strings"

	"libretto/catalog/form"
	"libretto/internal/splice"
	"libretto/internal/tosca"
)

func (c *comparison) nodes(before, after *tosca.Template) {
	pairs(&before.Nodes, &after.Nodes, func(name string, old, now *tosca.Node) {
		t := c.about(Node, name)
		switch {
		case now == nil:
			t.note(Removed, Minor, "is removed")
		case old == nil:
			t.note(Added, Minor, "is new, of type %s", now.Type.Name)
		default:
			t.node(old, now)
		}
	})
}

func (t topic) node(old, now *tosca.Node) {
	said := len(t.found)
	t.entity(&old.Entity, &now.Entity)
	pairs(&old.Capabilities, &now.Capabilities, func(name string, was, is *tosca.Capability) {
		none := &tosca.Capability{}
		if was == nil {
			was = none
		}
		if is == nil {
			is = none
		}
		t.assignments(name+".", &was.Properties, &is.Properties)
	})
	t.value("its count", old.Count, now.Count, false)
	was, is := links(old), links(now)
	for _, link := range without(is, was) {
		t.changed(Minor, "now has %s", link)
	}
	for _, link := range without(was, is) {
		t.changed(Minor, "no longer has %s", link)
	}
	for _, part := range []struct{ key, words string }{
		{"interfaces", "operations"}, {"artifacts", "artifacts"}, {"node_filter", "filters"}, {"directives", "directives"},
	} {
		if !splice.Equal(splice.Get(old.YAML, part.key), splice.Get(now.YAML, part.key)) {
			t.changed(Patch, "has other %s", part.words)
		}
	}
	if len(t.found) == said && !splice.Equal(old.YAML, now.YAML) {
		t.changed(Patch, "is changed in its details; see the text")
	}
}

func (t topic) entity(old, now *tosca.Entity) {
	if old.Type.ID != now.Type.ID {
		t.changed(Minor, "is now of type %s instead of %s", now.Type.Name, old.Type.Name)
	}
	t.assignments("", &old.Properties, &now.Properties)
}

func (t topic) assignments(prefix string, old, now *tosca.Table[*tosca.Assignment]) {
	pairs(old, now, func(name string, was, is *tosca.Assignment) {
		if was != nil && is != nil && sameValue(was.Value, is.Value) {
			return
		}
		var values [2]*tosca.Expr
		secret := false
		for i, a := range []*tosca.Assignment{was, is} {
			if a != nil {
				values[i] = a.Value
				secret = secret || a.Def == nil || form.IsSecret(a.Def)
			}
		}
		t.value(prefix+name, values[0], values[1], secret)
	})
}

func (t topic) value(name string, was, is *tosca.Expr, secret bool) {
	switch {
	case sameValue(was, is):
	case is == nil:
		t.changed(Patch, "no longer sets %s", name)
	case secret:
		t.changed(Patch, "sets %s to a new value", name)
	case was == nil:
		t.changed(Patch, "now sets %s to %s", name, quote(is))
	default:
		t.changed(Patch, "now sets %s to %s instead of %s", name, quote(is), quote(was))
	}
}

// links words a node's requirements.
func links(n *tosca.Node) []string {
	var words []string
	for _, r := range n.Requirements {
		if r.Target != nil {
			words = append(words, r.Target.Name+" as its "+r.Name)
			continue
		}
		link := "its " + r.Name + " found in the inventory"
		for _, filter := range r.Filters {
			link += ", where " + filter.String()
		}
		words = append(words, link)
	}
	return words
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}

func (c *comparison) groups(subject string, before, after *tosca.Table[*tosca.Group]) {
	pairs(before, after, func(name string, old, now *tosca.Group) {
		t := c.about(subject, name)
		switch {
		case now == nil:
			t.note(Removed, Minor, "is removed")
		case old == nil:
			t.note(Added, Minor, "is new, of type %s", now.Type.Name)
		default:
			said := len(t.found)
			t.entity(&old.Entity, &now.Entity)
			if is := members(now); is != members(old) {
				t.changed(Minor, "now covers %s", is)
			}
			if len(t.found) == said && !splice.Equal(old.YAML, now.YAML) {
				t.changed(Patch, "is changed in its details; see the text")
			}
		}
	})
}

func members(g *tosca.Group) string {
	var names []string
	for _, n := range g.Nodes {
		names = append(names, n.Name)
	}
	for _, inner := range g.Groups {
		names = append(names, inner.Name)
	}
	if len(names) == 0 {
		return "nothing"
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

func (c *comparison) outputs(before, after *tosca.Template) {
	pairs(&before.Outputs, &after.Outputs, func(name string, old, now *tosca.Property) {
		t := c.about(Output, name)
		switch {
		case now == nil:
			t.note(Removed, Minor, "is removed")
		case old == nil:
			t.note(Added, Minor, "is new")
		case !sameValue(old.Preset(), now.Preset()):
			t.changed(Patch, "has a new value")
		}
	})
}

// rest covers the sections that are compared only as a whole.
func (c *comparison) rest(before, after *tosca.Template) {
	t := c.about(Whole, "")
	if before.Dialect != after.Dialect {
		t.changed(Patch, "is now written in %s", after.Dialect)
	}
	for _, part := range []struct{ key, words string }{
		{"description", "a new description"}, {"metadata", "other metadata"}, {"imports", "other imports"},
	} {
		if !splice.Equal(splice.Get(before.Root, part.key), splice.Get(after.Root, part.key)) {
			t.changed(Patch, "has %s", part.words)
		}
	}
	for _, key := range []string{"substitution_mappings", "workflows", "relationship_templates"} {
		if !splice.Equal(splice.Get(before.Topology.YAML, key), splice.Get(after.Topology.YAML, key)) {
			t.changed(Minor, "has other %s", strings.ReplaceAll(key, "_", " "))
		}
	}
	for kind := range after.Defined {
		pairs(&before.Defined[kind], &after.Defined[kind], func(name string, old, now *tosca.Type) {
			t := c.about(tosca.Kind(kind).String()+" type", name)
			switch {
			case now == nil:
				t.note(Removed, Patch, "is removed")
			case old == nil:
				t.note(Added, Patch, "is new")
			case !splice.Equal(old.YAML, now.YAML):
				t.changed(Patch, "is defined differently")
			}
		})
	}
}
