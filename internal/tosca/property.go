package tosca

import (
	"cmp"

	"gopkg.in/yaml.v3"
)

func sectionGrammar(section string) *grammar {
	if section == "attributes" {
		return &attributeGrammar
	}
	return &propertyGrammar
}

// defineProperties reads the properties or attributes of a type.
func (c *checker) defineProperties(b body, section string, table *Table[*Property], owner *Type, sc *scope) {
	table.reserve(c.File, len(pairs(b.get(section)))/2)
	for key, value := range c.section(b, section) {
		inherited := table.Get(key.Value)
		p := c.property(key, value, inherited, sectionGrammar(section), sc)
		if inherited == nil && !owner.partial && field(value, "type") == nil {
			c.fail(CodeMissingKey, key, "%s %q needs a definition with a \"type\"", sectionGrammar(section).noun, key.Value)
		}
		if inherited == nil && owner.partial && p.Type == nil {
			p.Required = false // the unknown parent may say so
		}
		c.putProperty(table, p, owner)
	}
}

// refineProperties reads what a node type changes in a capability or a relationship.
func (c *checker) refineProperties(b body, section string, table *Table[*Property], of *Type, sc *scope) {
	for key, value := range c.section(b, section) {
		inherited := table.Get(key.Value)
		if inherited == nil && of != nil && !of.partial {
			report := c.bend
			if field(value, "type") == nil {
				report = c.fail
			}
			report(CodeUnknownName, key, "%s type %q has no %s %q", of.Kind, of.Name, sectionGrammar(section).noun, key.Value).
				suggest(c.nearest(key.Value, table.Names()))
		}
		c.putProperty(table, c.property(key, value, inherited, sectionGrammar(section), sc), of)
	}
}

// A need is a property that was defined with no value to fall back on. A
// derived type may have given it one since.
type need struct {
	name string
	next *need
}

func (p *Property) needsValue() bool { return p.Required && p.Preset() == nil }

func (c *checker) putProperty(table *Table[*Property], p *Property, owner *Type) {
	if before := table.Get(p.Name); owner != nil && table == &owner.Properties && p.needsValue() && (before == nil || !before.needsValue()) {
		owner.needs = &need{p.Name, owner.needs}
	}
	table.put(c.File, p.Name, p)
}

// isDefinition reports whether a map has only the keys of a definition.
func isDefinition(n *yaml.Node, g *grammar) bool {
	for key := range entries(n) {
		if !g.has(key.Value) {
			return false
		}
	}
	return isMap(n)
}

// isValue tells the short form of a refinement, which is just a value, from a
// definition.
func isValue(n *yaml.Node, inherited *Property, g *grammar) bool {
	switch {
	case !isMap(n):
		return !isNull(n)
	case isFunction(n):
		return true
	case isDefinition(n, g) || !g.has("mapping") && inherited == nil:
		return false
	case inherited == nil || inherited.Type == nil:
		return field(n, "type") == nil && field(n, "value") == nil && field(n, "default") == nil
	}
	return inherited.Base() >= MapBase && field(n, "type") == nil
}

// property reads the definition, or refinement, of a property, attribute or parameter.
func (c *checker) property(key, value *yaml.Node, inherited *Property, g *grammar, sc *scope) *Property {
	p := c.refining(key, value, inherited)
	if inherited == nil {
		p.Required = g != &attributeGrammar
	}
	what := label{g.noun, p.Name}
	if isValue(value, inherited, g) {
		if c.Dialect == V20 && g != &attributeGrammar || g.has("mapping") && inherited == nil {
			c.fix(p, value, what, sc)
		} else { // 1.x has no fixed properties; such a value is a new default
			p.Default = c.preset(value, p, what, sc)
		}
		return p
	}
	b := c.body(value, g, p.Name)
	p.Description = cmp.Or(b.description(), p.Description)
	p.Status = cmp.Or(c.text(b, "status"), p.Status)
	if b.get("metadata") != nil {
		p.Metadata = b.metadata()
	}
	c.readSchema(&p.Schema, b, what, sc)
	if b.get("properties") != nil && g == &propertyGrammar {
		c.refineInside(p, b, sc)
	}
	if g != &attributeGrammar {
		p.Required = c.flag(b, "required", p.Required)
	}
	if inherited != nil && inherited.Required && !p.Required {
		c.bendIn2(CodeRefinement, b.get("required"), "%s is inherited as required, and cannot become optional", what)
	}
	if n := b.get("default"); n != nil {
		if p.Default = nil; isNull(n) && p.Base() != NilBase {
			c.bendIn2(CodeValue, n, "the default of %s is empty; leave it out", what)
		} else {
			p.Default = c.preset(n, p, label{"the default of " + g.noun, p.Name}, sc)
		}
	}
	if n := b.get("value"); n != nil && g == &propertyGrammar && c.Dialect != V20 && (inherited == nil || c.Dialect < V13) {
		c.bend(CodeUnknownKey, b.key("value"), "in %s, %s cannot have a fixed value, so this is its default", c.Dialect, what)
		p.Default = c.preset(n, p, what, sc)
	} else if n != nil && g != &attributeGrammar {
		c.fix(p, n, what, sc)
	} else if inherited != nil && inherited.Value != nil && b.get("default") != nil {
		c.bendIn2(CodeRefinement, b.key("default"), "%s has a fixed value, so it cannot get a default", what)
		if c.Dialect != V20 {
			p.Value = nil
		}
	}
	if inherited != nil && p.Default == inherited.Default && !c.deferring && (len(p.Validation) > len(inherited.Validation) || p.Type != inherited.Type) {
		c.checkInheritedDefault(p, what)
	}
	if n := b.get("mapping"); n != nil && g.has("mapping") {
		if b.get("value") != nil {
			c.fail(CodeMisplaced, b.key("mapping"), "%s has a value or a mapping, not both", what)
		}
		c.mapOutput(p, n, sc)
	}
	return p
}

// checkInheritedDefault drops a default that a refinement no longer allows, so
// that templates have to give a value.
func (c *checker) checkInheritedDefault(p *Property, what label) {
	v, ok := p.Default.Constant()
	if _, pending := FirstPending(v); !ok || pending {
		return
	}
	if broken := p.validate(v, nil); len(broken) > 0 {
		c.warn(CodeConstraint, p.Key, "%s %s here, so its inherited default %s no longer applies", what, broken[0].Message, p.Default)
		p.Default = nil
	}
}

// refineInside reads refinements of the properties of a property's data type,
// which the community's Kubernetes profiles make.
func (c *checker) refineInside(p *Property, b body, sc *scope) {
	if p.Base() != ComplexBase || c.deferring {
		c.bend(CodeUnknownKey, b.key("properties"), "%s has no key \"properties\", so it is ignored", b.what())
		return
	}
	c.bend(CodeUnknownKey, b.key("properties"), "TOSCA refines the inside of %s only through a derived data type", b.what())
	refined := p.Type.refinement()
	c.refineProperties(b, "properties", &refined.Properties, &refined, sc)
	p.Type = &refined
}

// refining returns a new definition that starts as the inherited one, if any.
func (c *checker) refining(key, value *yaml.Node, inherited *Property) *Property {
	p := &Property{}
	if inherited != nil {
		*p = *inherited
	}
	p.Origin, p.Name = c.origin(key, value), key.Value
	return p
}

func (c *checker) fix(p *Property, n *yaml.Node, what label, sc *scope) {
	if p.Value != nil && c.Dialect == V20 && (p.Value.YAML == nil || flow(untyped(p.Value.YAML)) != flow(untyped(n))) {
		c.fail(CodeRefinement, n, "%s has a fixed value already, which cannot be changed", what)
	}
	p.Value = c.preset(n, p, what, sc)
}

func (c *checker) preset(n *yaml.Node, p *Property, what label, sc *scope) *Expr {
	e := c.whenDefined(&c.presets, func() *Expr { return c.value(n, &p.Schema, what, sc) })
	e.YAML = deref(n)
	return e
}

// schema reads a schema definition, or the refinement of an inherited one.
func (c *checker) schema(n *yaml.Node, inherited *Schema, what label, sc *scope) *Schema {
	s := &Schema{}
	if inherited != nil {
		*s = *inherited
	}
	if !isMap(n) {
		s.Type = c.dataType(n, s.Type, what)
		return s
	}
	b := c.body(n, &schemaGrammar, "")
	if inherited == nil && b.get("type") == nil && !b.broken {
		c.bend(CodeMissingKey, n, "%s needs a value for \"type\"", what)
	}
	s.Description = cmp.Or(b.description(), s.Description)
	c.readSchema(s, b, what, sc)
	return s
}

func (c *checker) dataType(n *yaml.Node, inherited *Type, what label) *Type {
	t := c.refinedType(DataType, n, inherited, what)
	if t != nil && t.Name == "scalar" && t.BuiltIn() {
		c.fail(CodeScalarType, n, "%s cannot be of type scalar itself; derive a data type with units from it", what)
		return nil
	}
	return t
}

func (c *checker) readSchema(s *Schema, b body, what label, sc *scope) {
	s.Type = c.dataType(b.get("type"), s.Type, what)
	if s.Type != nil && s.Type.Base >= ListBase && s.Type.Base <= MapBase {
		s.Type.advance(complete) // for the schemas of its entries
	}
	c.restrictSchema(s, b, sc)
}

// restrictSchema reads the schemas of keys and entries, and the validation.
func (c *checker) restrictSchema(s *Schema, b body, sc *scope) {
	base := s.Base()
	if n := b.get("entry_schema"); n != nil {
		if base != ListBase && base != MapBase && base != AnyBase {
			c.bend(CodeMisplaced, b.key("entry_schema"), "%s is not a list or a map, so its entry_schema is ignored", b.what())
		} else {
			s.EntrySchema = c.schema(n, s.Entries(), label{"the entry_schema of " + b.grammar.noun, b.name}, sc)
		}
	}
	if n := b.get("key_schema"); n != nil {
		if base != MapBase && base != AnyBase {
			c.bend(CodeMisplaced, b.key("key_schema"), "%s is not a map, so its key_schema is ignored", b.what())
		} else if s.KeySchema = c.schema(n, cmp.Or(s.Keys(), &Schema{}), label{"the key_schema of " + b.grammar.noun, b.name}, sc); s.KeySchema.Base() > StringBase {
			c.bendIn2(CodeValue, n, "the keys of %s must be of type string, or derive from it", b.what())
		}
	}
	validation, constraints := b.get("validation"), b.get("constraints")
	if validation == nil && constraints == nil || !b.grammar.has("validation") {
		return
	}
	inner := *sc
	inner.value = s
	if validation != nil {
		s.Validation = extend(s.Validation, c.whenDefined(&c.clauses, func() *Expr { return c.condition(validation, "validation", &inner) }))
	}
	if isMap(constraints) {
		c.bend(CodeShape, constraints, "constraints must be a list; put \"- \" before each")
	} else if constraints != nil && !isList(constraints) {
		c.wrongSection(b, "constraints", "a list")
		return
	}
	for operator, operand := range constraintsOf(constraints) {
		s.Validation = extend(s.Validation, c.whenDefined(&c.clauses, func() *Expr {
			return c.constraint(operator, operand, &Expr{Kind: Call, Func: "value", open: true}, s, &inner)
		}))
	}
}
