package splice

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// Search returns the paths of the values that match, in the order in which they are written. It does
// not follow aliases, but offers the aliases themselves. match must not keep the path that it is given.
func Search(root *yaml.Node, match func(Path, *yaml.Node) bool) []Path {
	var found []Path
	var visit func(Path, *yaml.Node)
	visit = func(path Path, n *yaml.Node) {
		if match(path, n) {
			found = append(found, slices.Clone(path))
		}
		for i := range size(n) {
			visit(append(path, stepTo(n, i)), valueAt(n, i))
		}
	}
	visit(make(Path, 0, 32), root)
	return found
}

func stepTo(n *yaml.Node, i int) any {
	if n.Kind == yaml.MappingNode {
		return keyAt(n, i)
	}
	return i
}

// PathAt returns the path of the key or scalar that starts at a line and column, or nil.
func PathAt(root *yaml.Node, line, column int) (path Path, isKey bool) {
	for n := root; len(n.Content) > 0; {
		after := slices.IndexFunc(n.Content, func(child *yaml.Node) bool {
			return child.Line > line || child.Line == line && child.Column > column
		})
		if after == 0 {
			break
		}
		if after < 0 {
			after = len(n.Content)
		}
		i := after - 1
		child := n.Content[i]
		if n.Kind == yaml.MappingNode {
			isKey, i = i%2 == 0, i/2
		}
		path = append(path, stepTo(n, i))
		if child.Kind == yaml.ScalarNode && child.Line == line && child.Column == column {
			return path, isKey
		}
		n = child
	}
	return nil, false
}
