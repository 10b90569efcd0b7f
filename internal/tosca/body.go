package tosca

import (
	"cmp"
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"
)

// A body is the map of one definition, with merges applied.
type body struct {
	pairs   []*yaml.Node
	grammar *grammar
	name    string
	broken  bool // its shape or keys are wrong, which excuses what it lacks
}

// what names the definition in a message.
func (b body) what() string { return label{b.grammar.noun, b.name}.String() }

// A label names something in a message. It is put together only when needed.
type label struct{ noun, name string }

func (l label) String() string {
	if l.name == "" {
		return l.noun
	}
	return l.noun + " " + strconv.Quote(l.name)
}

func (b body) find(name string) int {
	for i := len(b.pairs) - 2; i >= 0; i -= 2 {
		if deref(b.pairs[i]).Value == name {
			return i
		}
	}
	return -1
}

func (b body) key(name string) *yaml.Node {
	if i := b.find(name); i >= 0 {
		return b.pairs[i]
	}
	return nil
}

// get returns the value of a key, with an alias followed, or nil.
func (b body) get(name string) *yaml.Node {
	if i := b.find(name); i >= 0 {
		return deref(b.pairs[i+1])
	}
	return nil
}

func (b body) description() string { return Metadata{b.get("description")}.Text() }
func (b body) metadata() Metadata  { return Metadata{b.get("metadata")} }

// body checks that n is a map with the keys of a grammar. Null is an empty map.
func (c *checker) body(n *yaml.Node, g *grammar, name string) body {
	b := c.looseBody(n, g, name)
	for i := 0; i < len(b.pairs); i += 2 {
		if key := deref(b.pairs[i]); !c.knownKey(b, key, b.pairs[i+1]) && c.unknownKey(b, key) {
			b.broken = true
		}
	}
	return b
}

// looseBody is body for a definition whose keys the caller goes through.
func (c *checker) looseBody(n *yaml.Node, g *grammar, name string) body {
	b := body{pairs: pairs(n), grammar: g, name: name}
	if !isMap(n) && !isNull(n) {
		c.fail(CodeShape, n, "%s must be a map, not %s", b.what(), shapeOf(n))
		b.broken = true
	}
	return b
}

func (c *checker) knownKey(b body, key, value *yaml.Node) bool {
	own, other := b.grammar.v1, b.grammar.v2
	if c.Dialect == V20 {
		own, other = other, own
	}
	switch name := key.Value; {
	case slices.Contains(b.grammar.both, name) || slices.Contains(own, name):
	case name == "description":
		c.checkDescription(value)
	case name == "metadata":
		c.checkMetadata(value)
	case !slices.Contains(other, name):
		return false
	case counterpart(name) != "" && slices.Contains(own, counterpart(name)):
		c.bend(CodeUnknownKey, key, "in %s, %q is called %q", c.Dialect, name, counterpart(name)).Suggestion = counterpart(name)
	default:
		c.bend(CodeUnknownKey, key, "in %s, %s has no key %q", c.Dialect, b.what(), name)
	}
	return true
}

// unknownKey reports a key, and returns whether that was an error.
func (c *checker) unknownKey(b body, key *yaml.Node) bool {
	near := c.nearest(key.Value, b.grammar.all())
	if near == "" && b.grammar.extensible {
		c.bend(CodeUnknownKey, key, "%s has no key %q, so it is ignored", b.what(), key.Value)
		return false
	}
	c.fail(CodeUnknownKey, key, "%s has no key %q", b.what(), key.Value).suggest(near)
	return true
}

func (c *checker) checkDescription(n *yaml.Node) {
	switch {
	case isNull(n):
		c.bendIn2(CodeShape, n, "the description is empty")
	case !isText(n):
		c.bend(CodeShape, n, "a description must be text, not %s", shapeOf(n))
	}
}

func (c *checker) checkMetadata(n *yaml.Node) {
	if isNull(n) {
		c.bendIn2(CodeShape, n, "metadata is empty; leave it out")
	} else if !isMap(n) {
		c.bend(CodeShape, n, "metadata must be a map, not %s", shapeOf(n))
	}
	for key, value := range entries(n) {
		switch {
		case isNull(value) && deref(value).Value == "":
			c.bend(CodeShape, key, "metadata %q has no value", key.Value)
		case !isScalar(value) && c.Dialect != V20:
			c.bend(CodeShape, value, "before TOSCA 2.0, metadata %q must be text, not %s", key.Value, shapeOf(value))
		}
	}
}

func shapeOf(n *yaml.Node) string {
	switch {
	case isMap(n):
		return "a map"
	case isList(n):
		return "a list"
	}
	return describe(scalarValue(deref(n)))
}

// require reports a key that is missing or empty, and returns whether it is there.
func (c *checker) require(b body, at *yaml.Node, name string) bool {
	if !isNull(b.get(name)) {
		return true
	}
	if !b.broken {
		c.fail(CodeMissingKey, cmp.Or(b.key(name), at), "%s needs a value for %q", b.what(), name)
	}
	return false
}

// text returns the text under a key, or "".
func (c *checker) text(b body, name string) string {
	n := b.get(name)
	if isNull(n) {
		if n != nil {
			c.bendIn2(CodeShape, b.key(name), "%s has no value", name)
		}
		return ""
	}
	return c.scalarText(n, name)
}

func (c *checker) scalarText(n *yaml.Node, what string) string {
	switch {
	case !isScalar(n) || isNull(n):
		c.fail(CodeShape, n, "%s must be text, not %s", what, shapeOf(n))
		return ""
	case !isText(n):
		c.bendIn2(CodeShape, n, "%s must be text; put it in quotes", what)
	}
	return deref(n).Value
}

// flag returns the boolean under a key.
func (c *checker) flag(b body, name string, otherwise bool) bool {
	if n := b.get(name); n != nil {
		if v, ok := c.literal(n, primitive(BooleanBase), label{noun: name}).(bool); ok {
			return v
		}
	}
	return otherwise
}

// section yields the named things in the map under a key. Of a name that is
// given twice, which the parser has reported, both are yielded.
func (c *checker) section(b body, name string) func(yield func(key, value *yaml.Node) bool) {
	// Kept small enough to be inlined, which saves the loop's body a trip to the heap.
	return func(yield func(key, value *yaml.Node) bool) { c.eachInSection(b, name, yield) }
}

func (c *checker) eachInSection(b body, name string, yield func(key, value *yaml.Node) bool) {
	n := b.get(name)
	if n != nil && !isMap(n) {
		c.wrongSection(b, name, "a map")
	}
	for key, value := range entries(n) {
		if c.checkName(key, name) && !yield(key, value) {
			return
		}
	}
}

func (c *checker) checkName(key *yaml.Node, section string) bool {
	switch {
	case key.Kind != yaml.ScalarNode || key.Value == "":
		c.fail(CodeShape, key, "each entry of %s needs a name", section)
		return false
	case !isText(key):
		c.bendIn2(CodeShape, key, "a name in %s must be text; put %s in quotes", section, key.Value)
	}
	return true
}

func (c *checker) wrongSection(b body, name, shape string) {
	if n := b.get(name); isNull(n) {
		c.bendIn2(CodeShape, b.key(name), "%s is empty; fill it in, or leave it out", name)
	} else {
		c.fail(CodeShape, n, "%s must be %s, not %s", name, shape, shapeOf(n))
	}
}

// list returns the entries of the list under a key.
func (c *checker) list(b body, name string) []*yaml.Node {
	n := b.get(name)
	if isList(n) {
		return n.Content
	}
	if n != nil {
		c.wrongSection(b, name, "a list")
	}
	return nil
}

// names returns the scalars of the list under a key. One alone is a bent rule.
func (c *checker) names(b body, name string) []*yaml.Node {
	if n := b.get(name); isScalar(n) && !isNull(n) {
		c.bend(CodeShape, n, "%s must be a list; write [%s]", name, n.Value)
		return []*yaml.Node{n}
	}
	var names []*yaml.Node
	for _, n := range c.list(b, name) {
		if c.scalarText(n, "an entry of "+name) != "" {
			names = append(names, deref(n))
		}
	}
	return names
}

// sequence yields the named things in a list of maps of one key each, such as
// requirements. A plain map in its place is a bent rule.
func (c *checker) sequence(b body, name string) func(yield func(key, value *yaml.Node) bool) {
	return func(yield func(key, value *yaml.Node) bool) { c.eachInSequence(b, name, yield) }
}

func (c *checker) eachInSequence(b body, name string, yield func(key, value *yaml.Node) bool) {
	if n := b.get(name); isMap(n) {
		c.bend(CodeShape, n, "%s must be a list; put \"- \" before each name", name)
		entries(n)(yield)
		return
	}
	for _, entry := range c.list(b, name) {
		content := pairs(entry)
		if len(content) > 2 && isNull(content[1]) {
			c.bend(CodeShape, content[2], "this belongs to %q, so it must be indented further", content[0].Value)
			inside := &yaml.Node{Kind: yaml.MappingNode, Line: content[2].Line, Column: content[2].Column, Content: content[2:]}
			content = []*yaml.Node{content[0], inside}
		}
		if len(content) != 2 {
			c.fail(CodeShape, entry, "each entry of %s must be a map with one name in it; check the indentation", name)
		} else if !yield(deref(content[0]), content[1]) {
			return
		}
	}
}

// origin returns where a definition is.
func (c *checker) origin(key, value *yaml.Node) Origin {
	return Origin{File: c.File, Key: key, YAML: value}
}
