package diagram

import (
	"slices"

	"gopkg.in/yaml.v3"

	"libretto/internal/tosca"
)

// Compare draws after, with what was removed since before, and marks each difference.
// Without a before, nothing is marked.
func Compare(before, after *tosca.Template) *Picture {
	p := FromTemplate(after)
	if before == nil {
		return p
	}
	old := FromTemplate(before)
	// An arrow's number among its like shifts when an earlier one goes, so arrows are told by their ends.
	for _, edge := range slices.Concat(old.Edges, p.Edges) {
		edge.ID = edge.endsID()
	}
	was, is := remember(old), remember(p)

	for _, node := range p.Nodes {
		switch earlier := was.nodes[node.ID]; {
		case earlier == nil:
			node.Change = Added
		case node.Dangling:
			if node.Title != earlier.Title || !slices.Equal(node.Details, earlier.Details) {
				node.Change = Changed
			}
		case !sameYAML(before.Nodes.Get(node.ID).YAML, after.Nodes.Get(node.ID).YAML):
			node.Change = Changed
		}
	}
	for _, edge := range p.Edges {
		if was.edges[edge.ID] == nil {
			edge.Change = Added
		}
	}
	for _, node := range old.Nodes {
		if is.nodes[node.ID] == nil {
			node.Change = Removed
			p.Nodes = append(p.Nodes, node)
		}
	}
	for _, edge := range old.Edges {
		if is.edges[edge.ID] == nil {
			edge.Change = Removed
			p.Edges = append(p.Edges, edge)
		}
	}
	return p
}

// sameYAML compares what two nodes say, whatever their comments and style.
func sameYAML(a, b *yaml.Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Alias != nil:
		return sameYAML(a.Alias, b)
	case b.Alias != nil:
		return sameYAML(a, b.Alias)
	}
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameYAML)
}
