package splice

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/tosca"
)

// maxCopied bounds a copy, which aliases could otherwise make endless.
const maxCopied = 200_000

// ErrTooLarge reports a value whose aliases expand without end, or nearly so.
var ErrTooLarge = fmt.Errorf("with its aliases expanded, the value has more than %d parts or %d levels", maxCopied, tosca.MaxNesting)

// Text returns a scalar that every YAML reader takes for the string s, "007" and "no" included.
func Text(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s}
	if strings.Contains(s, "\n") {
		n.Style = yaml.LiteralStyle
		return n
	}
	// YAML 1.1 readers give "=" and "<<" meanings of their own.
	if plain, err := yaml.Marshal(s); err != nil || string(plain) != s+"\n" || s == "=" || s == "<<" {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// Plain returns a scalar written without quotes, such as a number or a boolean.
func Plain(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: s}
	n.Tag = n.ShortTag()
	return n
}

// Map returns a mapping of keys and values given in turn.
func Map(pairs ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Content: pairs}
}

// Pair returns a mapping with one key.
func Pair(key string, value *yaml.Node) *yaml.Node { return Map(Text(key), value) }

// List returns a sequence.
func List(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Content: items}
}

// Flow marks a collection to be written on one line, and returns it.
func Flow(n *yaml.Node) *yaml.Node {
	n.Style |= yaml.FlowStyle
	return n
}

// FromJSON converts a JSON value, keeping the order of keys and the digits of numbers.
func FromJSON(data []byte) (*yaml.Node, error) {
	if !json.Valid(data) {
		return nil, errors.New("the value is not JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decodeJSON(decoder)
}

func decodeJSON(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case nil:
		return Plain("null"), nil
	case string:
		return Text(token), nil
	case json.Delim:
		n := List()
		if token == '{' {
			n = Map()
		}
		for decoder.More() {
			child, err := decodeJSON(decoder)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		_, err := decoder.Token()
		return n, err
	}
	return Plain(fmt.Sprint(token)), nil
}

// Resolve follows an alias.
func Resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Entries yields the keys and values of a mapping, those that it merges included.
func Entries(n *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		seen := map[string]bool{}
		for _, layer := range layers(Resolve(n)) {
			for i := range size(layer) {
				key := keyAt(layer, i)
				if isMerge(layer.Content[2*i]) || seen[key] || isOmitted(valueAt(layer, i)) && indexOf(layer, key) != i {
					continue
				}
				seen[key] = true
				if !yield(key, Resolve(valueAt(layer, i))) {
					return
				}
			}
		}
	}
}

// Items returns the items of a sequence, and none for anything else.
func Items(n *yaml.Node) []*yaml.Node {
	if n = Resolve(n); n == nil || n.Kind != yaml.SequenceNode {
		return nil
	}
	return n.Content
}

// layers lists a mapping and all that it merges, the strongest first.
func layers(n *yaml.Node) []*yaml.Node {
	if n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	var all []*yaml.Node
	seen := map[*yaml.Node]bool{}
	var visit func(*yaml.Node)
	visit = func(n *yaml.Node) {
		if n == nil || n.Kind != yaml.MappingNode || seen[n] {
			return
		}
		seen[n] = true
		all = append(all, n)
		for i := range size(n) {
			if !isMerge(n.Content[2*i]) {
				continue
			}
			visit(Resolve(valueAt(n, i)))
			for _, item := range Items(valueAt(n, i)) {
				visit(Resolve(item))
			}
		}
	}
	visit(n)
	return all
}

// Copy returns a deep copy of n with its aliases and merges expanded, and no anchors.
func Copy(n *yaml.Node) (*yaml.Node, error) { return CopyWith(n, nil) }

// CopyWith is Copy, with some nodes exchanged for others on the way.
func CopyWith(n *yaml.Node, exchange map[*yaml.Node]*yaml.Node) (*yaml.Node, error) {
	c := copier{exchange: exchange}
	whole := c.copy(n, 0)
	if c.count > maxCopied {
		return nil, ErrTooLarge
	}
	return whole, nil
}

type copier struct {
	exchange map[*yaml.Node]*yaml.Node
	count    int
}

func (c *copier) copy(n *yaml.Node, depth int) *yaml.Node {
	if other := c.exchange[Resolve(n)]; other != nil {
		n = other
	}
	twin := *Resolve(n)
	twin.Anchor, twin.Content = "", nil
	if c.count++; c.count > maxCopied || depth > tosca.MaxNesting {
		c.count = maxCopied + 1
		return &twin
	}
	for _, item := range Items(n) {
		twin.Content = append(twin.Content, c.copy(item, depth+1))
	}
	for rank, layer := range layers(Resolve(n)) {
		for i := range size(layer) {
			key := layer.Content[2*i]
			if !isMerge(key) && (rank == 0 || indexOf(&twin, keyAt(layer, i)) < 0) {
				twin.Content = append(twin.Content, c.copy(key, depth+1), c.copy(valueAt(layer, i), depth+1))
			}
		}
	}
	return &twin
}

// Equal reports whether two nodes hold the same data, whatever their style and the order of their keys.
// One of them must be finite.
func Equal(a, b *yaml.Node) bool {
	a, b = Resolve(a), Resolve(b)
	if a == nil || b == nil {
		return a == b
	}
	if a.Kind != b.Kind {
		return false
	}
	switch a.Kind {
	case yaml.MappingNode:
		unmatched := 0
		for key, value := range Entries(a) {
			if !Equal(value, Get(b, key)) {
				return false
			}
			unmatched++
		}
		for range Entries(b) {
			unmatched--
		}
		return unmatched == 0
	case yaml.SequenceNode:
		return len(a.Content) == len(b.Content) && commonPrefix(a.Content, b.Content) == len(a.Content)
	}
	return a.ShortTag() == b.ShortTag() && (a.Value == b.Value || IsNull(a))
}

func commonPrefix(a, b []*yaml.Node) int {
	n := 0
	for n < min(len(a), len(b)) && Equal(a[n], b[n]) {
		n++
	}
	return n
}

// IsNull reports whether n is absent or null.
func IsNull(n *yaml.Node) bool {
	return n == nil || n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null"
}

func size(n *yaml.Node) int {
	if n.Kind == yaml.MappingNode {
		return len(n.Content) / 2
	}
	return len(n.Content)
}

// keyAt is the i-th key of a mapping. One that is a list, as in substitution mappings, reads as "[a, b]".
func keyAt(n *yaml.Node, i int) string {
	key := Resolve(n.Content[2*i])
	if !isCollection(key) {
		return key.Value
	}
	parts := make([]string, len(key.Content))
	for j, part := range key.Content {
		parts[j] = Resolve(part).Value
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func valueAt(n *yaml.Node, i int) *yaml.Node {
	if n.Kind == yaml.MappingNode {
		return n.Content[2*i+1]
	}
	return n.Content[i]
}

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

func isCollection(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode
}

func isBlock(n *yaml.Node) bool {
	return isCollection(n) && n.Style&yaml.FlowStyle == 0 && len(n.Content) > 0
}

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// isOmitted reports whether n is the null that stands where nothing was written.
func isOmitted(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0
}

func hasProperties(n *yaml.Node) bool { return n.Anchor != "" || n.Style&yaml.TaggedStyle != 0 }
