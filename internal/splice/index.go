package splice

import (
	"fmt"

	"gopkg.in/yaml.v3"
)

// An Index finds keys, and remembers the places of those in large mappings, so that an edit of every
// node does not search among all nodes for each. The mappings must not change while it is in use.
// The nil Index remembers nothing.
type Index map[*yaml.Node]map[string]int

// largeMapping is the number of keys from which an Index remembers them.
const largeMapping = 32

// Get returns the node at path below n, through aliases and merges, or nil.
func Get(n *yaml.Node, path ...any) *yaml.Node { return Index(nil).Get(n, path...) }

// Get is like the function of that name.
func (x Index) Get(n *yaml.Node, path ...any) *yaml.Node {
	n = Resolve(n)
	for _, key := range path {
		holder, i := x.locate(n, key)
		if holder == nil {
			return nil
		}
		n = Resolve(valueAt(holder, i))
	}
	return n
}

// locate finds a key or position in n. The holder is n, a mapping that n merges, or nil.
func (x Index) locate(n *yaml.Node, key any) (holder *yaml.Node, i int) {
	if n == nil {
		return nil, 0
	}
	if i := x.indexOf(n, key); i >= 0 {
		return n, i
	}
	return x.locateMerged(n, key)
}

// locateMerged finds a key in the mappings that n merges.
func (x Index) locateMerged(n *yaml.Node, key any) (holder *yaml.Node, i int) {
	for _, layer := range x.merged(n) {
		if i := x.indexOf(layer, key); i >= 0 {
			return layer, i
		}
	}
	return nil, 0
}

// merged lists all that n merges, the strongest first.
func (x Index) merged(n *yaml.Node) []*yaml.Node {
	if x.indexOf(n, "<<") < 0 {
		return nil
	}
	return layers(n)[1:]
}

func indexOf(n *yaml.Node, key any) int { return Index(nil).indexOf(n, key) }

// indexOf is the place of a key or position among n's own entries, or -1.
func (x Index) indexOf(n *yaml.Node, key any) int {
	switch n.Kind {
	case yaml.SequenceNode:
		if i, ok := key.(int); ok && i >= 0 && i < len(n.Content) {
			return i
		}
	case yaml.MappingNode:
		name, found := fmt.Sprint(key), -1
		if x != nil && size(n) >= largeMapping {
			return x.placesIn(n)[name] - 1
		}
		for i := range size(n) {
			if keyAt(n, i) == name && outranks(n, found) {
				found = i
			}
		}
		return found
	}
	return -1
}

// outranks reports whether a key that is given again takes over from its earlier place, which may be -1.
// The first that has a value counts.
func outranks(n *yaml.Node, earlier int) bool { return earlier < 0 || isOmitted(valueAt(n, earlier)) }

// placesIn returns the places of a mapping's keys, counted from 1.
func (x Index) placesIn(n *yaml.Node) map[string]int {
	if x[n] == nil {
		places := make(map[string]int, size(n))
		for i := range size(n) {
			if name := keyAt(n, i); outranks(n, places[name]-1) {
				places[name] = i + 1
			}
		}
		x[n] = places
	}
	return x[n]
}
