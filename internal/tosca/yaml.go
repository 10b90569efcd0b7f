package tosca

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// deref follows an alias.
func deref(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// pairs returns a mapping's keys and values in turn, with "<<" merges applied.
// For anything else it returns nothing.
func pairs(n *yaml.Node) []*yaml.Node {
	if n = deref(n); n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	for i := 0; i < len(n.Content); i += 2 {
		if isMerge(n.Content[i]) {
			return merged(n)
		}
	}
	return n.Content
}

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

// merged lets a map's own keys win over merged ones, and earlier merges over later.
func merged(n *yaml.Node) []*yaml.Node {
	var all []*yaml.Node
	taken := map[string]bool{}
	for i := 0; i < len(n.Content); i += 2 {
		taken[deref(n.Content[i]).Value] = true
	}
	for i := 0; i < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		if !isMerge(key) {
			all = append(all, key, value)
			continue
		}
		sources := []*yaml.Node{value}
		if isList(value) {
			sources = deref(value).Content
		}
		for _, source := range sources {
			for key, value := range entries(source) {
				if !taken[key.Value] {
					taken[key.Value] = true
					all = append(all, key, value)
				}
			}
		}
	}
	return all
}

// entries yields a mapping's keys, with aliases followed, and its values as written.
func entries(n *yaml.Node) func(yield func(key, value *yaml.Node) bool) {
	return func(yield func(key, value *yaml.Node) bool) {
		content := pairs(n)
		for i := 0; i < len(content); i += 2 {
			if !yield(deref(content[i]), content[i+1]) {
				return
			}
		}
	}
}

// field returns the value under a key, with an alias followed, or nil.
func field(n *yaml.Node, name string) *yaml.Node {
	for key, value := range entries(n) {
		if key.Value == name {
			return deref(value)
		}
	}
	return nil
}

func isMap(n *yaml.Node) bool    { return n != nil && deref(n).Kind == yaml.MappingNode }
func isList(n *yaml.Node) bool   { return n != nil && deref(n).Kind == yaml.SequenceNode }
func isScalar(n *yaml.Node) bool { return n != nil && deref(n).Kind == yaml.ScalarNode }
func isNull(n *yaml.Node) bool   { return n == nil || isScalar(n) && deref(n).Tag == "!!null" }

func isText(n *yaml.Node) bool {
	if !isScalar(n) {
		return false
	}
	n = deref(n)
	if !mayBeTyped(n) {
		return true
	}
	_, ok := resolvePlain(n.Value).(string)
	return ok
}

// mayBeTyped reports false for a scalar that can only be text.
func mayBeTyped(n *yaml.Node) bool {
	if n.Style&yaml.TaggedStyle != 0 {
		return n.Tag != "!!str"
	}
	return n.Style == 0 && (n.Tag != "!!str" || n.Value != "" && isDigit(n.Value[len(n.Value)-1]) && n.Value[0] <= '9')
}

// scalarValue returns what a scalar means in the core schema of YAML 1.2.
// The parser's own tags follow 1.1 in places, where 017 is octal and a date is
// a type of its own.
func scalarValue(n *yaml.Node) any {
	if !mayBeTyped(n) {
		return n.Value
	}
	return resolvePlain(n.Value)
}

func resolvePlain(text string) any {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "true", "True", "TRUE":
		return true
	case "false", "False", "FALSE":
		return false
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1)
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1)
	case ".nan", ".NaN", ".NAN":
		return math.NaN()
	}
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0o") {
		if n, err := strconv.ParseInt(text, 0, 64); err == nil && !strings.Contains(text, "_") {
			return n
		}
		return text
	}
	whole := true
	for i := range len(text) {
		switch c := text[i]; {
		case isDigit(c), i == 0 && (c == '-' || c == '+'):
		case c == '.' || c == '-' || c == '+' || c|0x20 == 'e':
			whole = false
		default:
			return text
		}
	}
	if whole {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n
		}
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return f
	}
	return text
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// untyped returns YAML as data, with no schema to go by.
func untyped(n *yaml.Node) any { return toData(n, scalarValue) }

func toData(n *yaml.Node, scalar func(*yaml.Node) any) any {
	switch n = deref(n); n.Kind {
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, entry := range n.Content {
			list[i] = toData(entry, scalar)
		}
		return list
	case yaml.MappingNode:
		values := map[string]any{}
		for key, value := range entries(n) {
			values[key.Value] = toData(value, scalar)
		}
		return values
	}
	return scalar(n)
}

// Metadata is the free-form metadata of a definition, or a part of it. The
// zero Metadata is absent, and so is all inside it.
type Metadata struct{ YAML *yaml.Node }

// Present reports whether m is there at all.
func (m Metadata) Present() bool { return m.YAML != nil }

// Get returns what is under a key.
func (m Metadata) Get(key string) Metadata { return Metadata{field(m.YAML, key)} }

// Text returns a scalar as it is written, and "" for anything else.
func (m Metadata) Text() string {
	if !isScalar(m.YAML) || isNull(m.YAML) {
		return ""
	}
	return m.YAML.Value
}

// Keys returns a map's keys in order.
func (m Metadata) Keys() []string {
	var keys []string
	for key := range entries(m.YAML) {
		keys = append(keys, key.Value)
	}
	return keys
}

// List returns a list's entries.
func (m Metadata) List() []Metadata {
	if !isList(m.YAML) {
		return nil
	}
	list := make([]Metadata, len(m.YAML.Content))
	for i, entry := range m.YAML.Content {
		list[i] = Metadata{deref(entry)}
	}
	return list
}

// Data returns m as data for Convert, in which numbers keep their text.
func (m Metadata) Data() any {
	if m.YAML == nil {
		return nil
	}
	return toData(m.YAML, writtenValue)
}
