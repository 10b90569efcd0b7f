package tosca

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/prose"
)

// A stage is how far the checking of a type has come.
type stage uint8

const (
	declared stage = iota
	deriving       // its ancestors are being resolved
	derived        // Parent and Base are set
	defined        // all is set but a node type's requirements, which look at other node types
	complete
)

func (c *checker) declareTypes() {
	file := body{pairs: pairs(c.Root)}
	for kind := range kinds {
		section := kind.Section()
		c.Defined[kind].reserve(c.File, len(pairs(file.get(section)))/2)
		for key, value := range c.section(file, section) {
			kind := c.kindMeant(kind, key, value)
			t := &Type{Origin: c.origin(key, value), Kind: kind, Name: key.Value, ID: key.Value}
			if c.identity == builtInIdentity {
				t.ID = normativeID(c.File, kind, t.Name)
			} else if reserved := primitives().Defined[kind].Get(t.Name); reserved != nil && (c.mayUse(reserved) || t.Name == "scalar") {
				c.bendIn2(CodeDuplicate, key, "%q is the name of a built-in type", t.Name)
			}
			if !c.Defined[kind].Has(t.Name) {
				c.Defined[kind].put(c.File, t.Name, t)
			}
		}
	}
}

// kindMeant sees through a type that stands in the wrong section, by the
// normative type from which it derives.
func (c *checker) kindMeant(kind Kind, key, value *yaml.Node) Kind {
	parent := Metadata{field(value, "derived_from")}.Text()
	if c.simple == nil || !strings.HasPrefix(parent, "tosca.") || c.simple.aliases[kind][parent] != nil {
		return kind
	}
	for other := range kinds {
		if c.simple.aliases[other][parent] != nil {
			c.bend(CodeMisplaced, key, "%q derives from %s type, so it belongs in %s_types", key.Value, prose.WithArticle(other.String()), other)
			return other
		}
	}
	return kind
}

// advance brings t, and its ancestors first, to a stage.
func (t *Type) advance(goal stage) {
	if t == nil || t.stage >= goal {
		return
	}
	c := t.File.checker
	if t.stage == declared {
		c.deriveType(t)
	}
	if t.stage == derived && goal >= defined {
		t.stage = defined
		t.Parent.advance(defined)
		c.defineType(t)
	}
	if t.stage == defined && goal == complete {
		t.stage = complete
		t.Parent.advance(complete)
		if t.Kind == NodeType {
			c.defineRequirements(t)
		}
	}
}

func (c *checker) deriveType(t *Type) {
	t.stage = deriving
	name := field(t.YAML, "derived_from")
	if t.Kind == DataType {
		t.Base = ComplexBase
		if name == nil && c.Dialect != V20 { // as the 1.0 specification writes PortDef
			name = field(t.YAML, "type")
		}
	}
	if name != nil {
		parent := c.typeOr(t.Kind, name, c.failUnless(c.imported && c.Dialect != V20))
		if parent == t {
			parent = cmp.Or(c.hiddenBy(t), t)
		}
		if parent != nil && parent.stage == deriving {
			c.fail(CodeCycle, name, "%s type %q derives from itself, through %q", t.Kind, t.Name, parent.Name)
			parent = nil
		}
		parent.advance(derived)
		t.Parent, t.partial = parent, parent == nil || parent.partial
	}
	switch {
	case t.Parent != nil:
		t.Base, t.depth, t.jump = t.Parent.Base, t.Parent.depth+1, t.Parent
		if j := t.Parent.jump; j != nil && j.jump != nil && t.Parent.depth-j.depth == j.depth-j.jump.depth {
			t.jump = j.jump
		}
	case t.partial:
		t.Base = AnyBase
	}
	t.stage = derived
}

// hiddenBy returns the imported or built-in type that has t's name, or nil.
func (c *checker) hiddenBy(t *Type) *Type {
	for _, file := range c.visible[1:] {
		if hidden := file.Defined[t.Kind].Get(t.Name); hidden != nil {
			return hidden
		}
	}
	if c.simple != nil {
		return c.simple.aliases[t.Kind][t.Name]
	}
	return nil
}

// findType returns the type that a scalar names, or reports that there is none.
// An imported file works without it, with that part unchecked.
func (c *checker) findType(kind Kind, n *yaml.Node) *Type {
	return c.typeOr(kind, n, c.failUnless(c.imported))
}

// failUnless reports an error or, where the meaning is clear, a bent rule.
func (c *checker) failUnless(clear bool) reporter {
	if clear {
		return c.bend
	}
	return c.fail
}

func (c *checker) typeOr(kind Kind, n *yaml.Node, report reporter) *Type {
	if n = deref(n); isScalar(n) && (n.Value == "" || n.Value == "~") {
		c.fail(CodeMissingKey, n, "the name of %s type is missing here", prose.WithArticle(kind.String()))
		return nil
	}
	if !isScalar(n) {
		c.fail(CodeShape, n, "the name of %s type must be text, not %s", prose.WithArticle(kind.String()), shapeOf(n))
		return nil
	}
	t := c.Lookup(kind, n.Value)
	switch {
	case t == nil:
		return c.unknownType(kind, n, report)
	case c.Dialect == V20 && !c.mayUse(t) && t.Name != "scalar":
		c.warn(CodeUnknownType, n, "TOSCA 2.0 has no type %q of its own, so that of 1.3 is used", t.Name)
	}
	return t
}

func (c *checker) unknownType(kind Kind, n *yaml.Node, report reporter) *Type {
	if c.imported {
		// Older tools put all of a template's imports into one namespace.
		c.contextual = true
		if t := c.entry.Lookup(kind, n.Value); t != nil && !t.BuiltIn() {
			c.borrowed = c.borrowed || t.File == c.entry
			c.bend(CodeUnknownType, n, "%s type %q is from a file that this one does not import", kind, n.Value)
			return t
		}
	}
	if c.simple != nil || strings.HasPrefix(n.Value, "tosca.") && c.identity != builtInIdentity {
		if t := simpleProfile(V13).aliases[kind][n.Value]; t != nil {
			c.bend(CodeUnknownType, n, "%s type %q is not in %s, so that of 1.3 is used", kind, n.Value, c.Dialect)
			return t
		}
	}
	if c.incomplete || c.imported && c.entry.incomplete && c.Dialect != V20 {
		return nil
	}
	near := c.nearestType(kind, n.Value)
	if meant := foreignTypeName(n.Value); meant != "" && kind == DataType {
		near = meant
	}
	if strings.EqualFold(near, n.Value) {
		c.bend(CodeUnknownType, n, "%s type %q is written %q", kind, n.Value, near).Suggestion = near
		return c.Lookup(kind, near)
	}
	p := report(CodeUnknownType, n, "there is no %s type %q", kind, n.Value)
	for other := range kinds {
		if c.Lookup(other, n.Value) != nil {
			p.Message += "; that is the name of " + prose.WithArticle(other.String()) + " type"
			return nil
		}
	}
	p.suggest(near)
	if p.Suggestion == "" && c.Dialect == V20 && builtIn(SimpleProfile).Lookup(kind, strings.TrimPrefix(n.Value, normativePrefix(kind))) != nil {
		p.Message += "; for the Simple Profile's types, import the profile " + SimpleProfile
	}
	return nil
}

// foreignTypeName returns what TOSCA calls a type of another language, or "".
func foreignTypeName(name string) string {
	return map[string]string{"int": "integer", "str": "string", "bool": "boolean", "number": "float", "double": "float",
		"array": "list", "dict": "map", "object": "map"}[name]
}

// nearestType also finds a type whose name lacks, or has the wrong, prefix.
func (c *checker) nearestType(kind Kind, name string) string {
	if c.suggestions > maxSuggestions {
		return ""
	}
	last := func(name string) string { return name[strings.LastIndexAny(name, ".:")+1:] }
	var full, short []string
	for _, named := range c.Types(kind) {
		full, short = append(full, named.Name), append(short, last(named.Name))
	}
	if near := c.nearest(name, full); near != "" {
		return near
	}
	if i := slices.Index(short, last(name)); i >= 0 {
		return full[i]
	}
	if i := slices.Index(short, nearest(last(name), short)); i >= 0 && short[i] != "" {
		return full[i]
	}
	return ""
}

// refinedType returns the type under a key, which must descend from the
// inherited one; or the inherited one, if the key is not there.
func (c *checker) refinedType(kind Kind, n *yaml.Node, inherited *Type, what label) *Type {
	if n == nil {
		return inherited
	}
	t := c.findType(kind, n)
	if t != nil && inherited != nil && !t.partial && !t.DerivesFrom(inherited) {
		c.bend(CodeRefinement, n, "%s inherits the %s type %q, from which %q does not derive", what, t.Kind, inherited.Name, t.Name)
	}
	return t
}

// restriction reads a list of allowed types, which may only narrow the inherited one.
func (c *checker) restriction(b body, inherited []*Type, keys []string, kinds ...Kind) []*Type {
	i := slices.IndexFunc(keys, func(key string) bool { return b.get(key) != nil })
	if i < 0 {
		return inherited
	}
	var list []*Type
	unknown := false
	for _, n := range c.names(b, keys[i]) {
		kind := kinds[0]
		if len(kinds) > 1 && c.Lookup(kind, n.Value) == nil && c.Lookup(kinds[1], n.Value) != nil {
			kind = kinds[1]
		}
		t := c.typeOr(kind, n, c.failUnless(c.Dialect != V20))
		if t == nil {
			unknown = true
			continue
		}
		if !allows(inherited, t) {
			c.bendIn2(CodeRefinement, n, "%s may only narrow what is inherited, %s, which %q is not", keys[i], typeNames(inherited), t.Name)
		}
		list = append(list, t)
	}
	if unknown {
		return nil
	}
	return list
}

// allows reports whether t meets a restriction.
func allows(restriction []*Type, t *Type) bool {
	return len(restriction) == 0 || t == nil || t.partial || slices.ContainsFunc(restriction, t.DerivesFrom)
}

func typeNames(types []*Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Name
	}
	return listOf(names, "or")
}
