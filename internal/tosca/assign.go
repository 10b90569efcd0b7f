package tosca

import (
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"
)

// assign reads the properties that b assigns, and reports at owner those that
// it should. Without defs, any property will do.
func (c *checker) assign(b body, section string, into *Table[*Assignment], defs *Table[*Property], of *Type, owner *yaml.Node, sc *scope) {
	var slips []string
	if n := b.get(section); n != nil {
		count := len(pairs(n)) / 2
		into.reserve(c.File, count)
		assignments := make([]Assignment, 0, count)
		for key, value := range c.section(b, section) {
			assignments = append(assignments, Assignment{Key: key})
			a := &assignments[len(assignments)-1]
			if defs != nil {
				a.Def = defs.Get(key.Value)
			}
			if a.Def == nil && defs != nil && !of.partial {
				slips = append(slips, c.unknownMember(b, "property", key, defs, of))
			}
			sc.holder = a
			c.setAssignment(into, a, value, "property", sc)
			sc.holder = nil
		}
		b.broken = b.broken || !isMap(n) && !isNull(n)
	}
	if defs == nil {
		return
	}
	c.checkAcrossProperties(into, defs)
	if b.broken || sc.node != nil && sc.requirement == nil && slices.Contains(sc.node.Directives, Select) {
		return
	}
	for def := range requiredOf(defs, of) {
		if !into.Has(def.Name) && !slices.Contains(slips, def.Name) {
			c.fail(CodeMissingValue, owner, "%s needs a value for property %q", b.what(), def.Name).Name = def.Name
		}
	}
}

func (c *checker) setAssignment(into *Table[*Assignment], a *Assignment, value *yaml.Node, noun string, sc *scope) {
	if a.Def == nil {
		a.Value = c.value(value, nil, label{noun, a.Key.Value}, sc)
	} else {
		a.Value = c.assigned(value, a.Def, noun, sc)
	}
	if a.Value != nil {
		into.put(c.File, a.Key.Value, a)
	}
}

// unknownMember reports a name that defs lack, and returns the one meant, if any.
func (c *checker) unknownMember(b body, noun string, key *yaml.Node, defs *Table[*Property], of *Type) string {
	near := c.nearest(key.Value, defs.Names())
	p := c.fail(CodeUnknownName, key, "%s has no %s %q", b.what(), noun, key.Value)
	if of.Kind == NodeType && defs == &of.Properties {
		for name, capability := range of.Capabilities.All() {
			if capability.Properties.Has(key.Value) {
				p.Message += fmt.Sprintf("; it belongs to the capability %q", name)
				return ""
			}
		}
	}
	p.suggest(near)
	return near
}

// requiredOf yields the properties that a template must assign. defs are those
// of a type, or a refinement of them.
func requiredOf(defs *Table[*Property], of *Type) func(yield func(*Property) bool) {
	return func(yield func(*Property) bool) {
		if of == nil || defs != &of.Properties {
			for _, def := range defs.Values() {
				if def.needsValue() && !yield(def) {
					return
				}
			}
			return
		}
		for n := of.needs; n != nil; n = n.next {
			if def := defs.Get(n.name); def.needsValue() && !yield(def) {
				return
			}
		}
	}
}

// checkAcrossProperties checks the clauses that compare a property with others of SELF.
func (c *checker) checkAcrossProperties(assigned *Table[*Assignment], defs *Table[*Property]) {
	for _, a := range assigned.Values() {
		if a.Def == nil || a.Value.Kind != Constant {
			continue
		}
		for _, clause := range a.Def.Validation {
			if clause.looksAround() {
				across := Schema{Validation: []*Expr{clause}}
				c.validate(a.Value.Value, &across, a.Value.YAML, label{"property", a.Def.Name}, siblings{assigned, defs})
			}
		}
	}
}

func (e *Expr) looksAround() bool {
	return e.Path != nil || slices.ContainsFunc(e.Args, (*Expr).looksAround)
}

// siblings is the Env in which only the constant properties of SELF are known.
type siblings struct {
	assigned *Table[*Assignment]
	defs     *Table[*Property]
}

func (siblings) Input(string) (any, error) { return Pending{}, nil }

func (s siblings) Query(call *Expr) (any, error) {
	if p := call.Path; call.Func == "get_property" && p.Start == Self && len(p.Steps)+len(p.Rest) == 0 {
		if v, ok := effective(s.assigned, s.defs, p.Name).Constant(); ok {
			return v, nil
		}
	}
	return Pending{}, nil
}

// assignAttributes reads initial values. Each property is an attribute too.
func (c *checker) assignAttributes(b body, into *Table[*Assignment], attributes, properties *Table[*Property], of *Type, sc *scope) {
	if b.get("attributes") == nil {
		return
	}
	for key, value := range c.section(b, "attributes") {
		a := &Assignment{Key: key}
		if of != nil {
			if a.Def = attributes.Get(key.Value); a.Def == nil {
				a.Def = properties.Get(key.Value)
			}
			if a.Def == nil && !of.partial {
				c.unknownMember(b, "attribute", key, attributes, of)
			}
		}
		if isExtendedAttribute(value, a.Def) {
			if c.Dialect == V20 {
				c.warn(CodeShape, value, "TOSCA 2.0 assigns an attribute just its value, with no description")
			}
			if value = field(value, "value"); value == nil {
				continue
			}
		}
		c.setAssignment(into, a, value, "attribute", sc)
	}
}

// isExtendedAttribute recognises 1.x's {description: …, value: …}.
func isExtendedAttribute(n *yaml.Node, def *Property) bool {
	for key := range entries(n) {
		if key.Value != "description" && key.Value != "value" {
			return false
		}
	}
	return len(pairs(n)) > 0 && (def == nil || def.Base() < MapBase)
}
