package edit

import (
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// positionsKey is where, in the metadata of copied text, the nodes' positions travel.
const positionsKey = "libretto_positions"

// pasteOffset sets a copy apart from its original.
const pasteOffset = 40

// copyNodes writes a template that holds the nodes, and the inputs, types and imports that they need.
func (e *editor) copyNodes() error {
	names, err := e.chosen()
	if err != nil {
		return err
	}
	nodes, positions := splice.Map(), splice.Flow(splice.Map())
	for _, name := range names {
		put(nodes, name, e.get(e.nodePath(name)))
		if p := e.Position(name); p != nil {
			put(positions, name, splice.List(coordinate(p.X), coordinate(p.Y)))
		}
	}
	topology := splice.Map()
	put(topology, "inputs", usedBy(e.t, nodes, KindInput))
	put(topology, "node_templates", nodes)
	put(topology, "relationship_templates", usedBy(e.t, nodes, KindRelationship))

	root := splice.Pair("tosca_definitions_version", splice.Text(e.t.Dialect.String()))
	if len(positions.Content) > 0 {
		put(root, "metadata", splice.Pair(positionsKey, positions))
	}
	put(root, "repositories", e.get(splice.Path{"repositories"}))
	put(root, "imports", e.get(splice.Path{"imports"}))
	root.Content = append(root.Content, ownTypes(e.t, topology).Content...)
	put(root, topologyOf(e.t).String(), topology)
	if root, err = splice.Copy(root); err != nil {
		return Refuse(Invalid, "This cannot be copied: %v.", err)
	}
	e.out.Text = splice.Format(root)
	return nil
}

func coordinate(v float64) *yaml.Node { return splice.Plain(strconv.FormatFloat(v, 'f', -1, 64)) }

// partsOf adds to a set, which may be nil, all that n holds, through aliases too.
func partsOf(n *yaml.Node, set map[*yaml.Node]bool) map[*yaml.Node]bool {
	if set == nil {
		set = map[*yaml.Node]bool{}
	}
	if n = splice.Resolve(n); n != nil && !set[n] {
		set[n] = true
		for _, child := range n.Content {
			partsOf(child, set)
		}
	}
	return set
}

// usedBy returns the inputs or relationship templates of t that the nodes refer to, or nil.
func usedBy(t *tosca.Template, nodes *yaml.Node, kind Kind) *yaml.Node {
	inside := partsOf(nodes, nil)
	used := map[string]bool{}
	for _, r := range t.References {
		used[r.Name] = used[r.Name] || r.To == referents()[kind] && inside[r.YAML]
	}
	found := splice.Map()
	for name, body := range splice.Entries(splice.Get(t.Root, sectionOf(t, kind)...)) {
		if used[name] {
			put(found, name, body)
		}
	}
	if len(found.Content) == 0 {
		return nil
	}
	return found
}

// ownTypes returns, by section, the types of t's own file that n mentions, directly or not.
func ownTypes(t *tosca.Template, n *yaml.Node) *yaml.Node {
	seen := partsOf(n, nil)
	for {
		before := len(seen)
		mentioned := map[string]bool{}
		for scalar := range seen {
			mentioned[scalar.Value] = true
		}
		sections := splice.Map()
		for key, section := range splice.Entries(t.Root) {
			types := splice.Map()
			for name, body := range splice.Entries(section) {
				if strings.HasSuffix(key, "_types") && mentioned[name] {
					put(types, name, body)
					partsOf(body, seen)
				}
			}
			if len(types.Content) > 0 {
				put(sections, key, types)
			}
		}
		if len(seen) == before {
			return sections
		}
	}
}
