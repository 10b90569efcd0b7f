package tosca

import (
	"cmp"

	"gopkg.in/yaml.v3"
)

// A setting is where an interface is written.
type setting uint8

const (
	inInterfaceType setting = iota
	inDefinition            // of a node, relationship or group type
	inTemplate
)

func (i *Interface) refinement() *Interface {
	if i == nil {
		return &Interface{}
	}
	r := *i
	r.Inputs, r.Operations, r.Notifications = i.Inputs.derive(), i.Operations.derive(), i.Notifications.derive()
	return &r
}

func (c *checker) defineInterfaceType(t *Type) body {
	t.Interface = t.Interface.refinement()
	t.Interface.Origin, t.Interface.Name, t.Interface.Type = t.Origin, t.Name, t
	b := c.looseBody(t.YAML, &typeGrammars[InterfaceType], t.Name)
	c.interfaceBody(t.Interface, b, inInterfaceType, &scope{noSelf: c.Dialect == V20})
	return b
}

// interfaces reads the interfaces of a type or a template into those that it inherits.
func (c *checker) interfaces(owner body, table *Table[*Interface], where setting, of *Type, sc *scope) {
	for key, value := range c.section(owner, "interfaces") {
		name := key.Value
		b := c.looseBody(value, &interfaceGrammar, name)
		typeName := b.get("type")
		if !table.Has(name) && typeName == nil {
			name, typeName = c.unknownInterface(key, table, where, of)
		}
		inherited := table.Get(name)
		iface := inherited.refinement()
		iface.Origin, iface.Name = c.origin(key, value), name
		if t := c.refinedType(InterfaceType, typeName, iface.Type, label{"interface", name}); t != iface.Type {
			iface.retype(c.File, t)
		}
		if where == inTemplate && b.get("type") != nil {
			c.bendIn2(CodeUnknownKey, b.key("type"), "an interface gets its type in the %s's type, not here", owner.grammar.noun)
		}
		c.interfaceBody(iface, b, where, sc)
		table.put(c.File, name, iface)
	}
}

// unknownInterface handles a new interface without a type. Some files name an
// interface by its type; it returns the name meant, or that type.
func (c *checker) unknownInterface(key *yaml.Node, table *Table[*Interface], where setting, of *Type) (string, *yaml.Node) {
	if t := c.Lookup(InterfaceType, key.Value); t != nil && c.Dialect != V20 {
		for name, iface := range table.All() {
			if iface.Type.DerivesFrom(t) {
				return name, nil
			}
		}
		c.bend(CodeUnknownName, key, "interface %q is new here, and is taken to be of the type of that name", key.Value)
		return key.Value, key
	}
	near := c.nearest(key.Value, table.Names())
	switch {
	case of == nil || of.partial:
	case near != "" || where == inTemplate && c.Dialect == V20:
		c.fail(CodeUnknownName, key, "%s type %q has no interface %q", of.Kind, of.Name, key.Value).suggest(near)
	default:
		c.bend(CodeMissingKey, key, "interface %q is new here, so it needs a value for \"type\"", key.Value)
	}
	return key.Value, nil
}

// retype gives an interface another type, and keeps what had been added to it.
func (i *Interface) retype(owner *File, t *Type) {
	old := *i
	if i.Type = t; t == nil {
		return
	}
	fresh, original := t.Interface.refinement(), &Interface{}
	if old.Type != nil {
		original = old.Type.Interface
	}
	i.Inputs, i.Operations, i.Notifications = fresh.Inputs, fresh.Operations, fresh.Notifications
	keepRefined(owner, &i.Inputs, &old.Inputs, &original.Inputs)
	keepRefined(owner, &i.Operations, &old.Operations, &original.Operations)
	keepRefined(owner, &i.Notifications, &old.Notifications, &original.Notifications)
}

func (c *checker) interfaceBody(i *Interface, b body, where setting, sc *scope) {
	i.Description = cmp.Or(b.description(), i.Description)
	c.inputs(b, &i.Inputs, where, sc)
	for key, value := range c.section(b, "operations") {
		c.operation(i, &i.Operations, key, value, where, sc)
	}
	for key, value := range c.section(b, "notifications") {
		c.operation(i, &i.Notifications, key, value, where, sc)
	}
	// Until 1.3, operations stand right in the interface.
	for n := 0; n < len(b.pairs); n += 2 {
		key, value := deref(b.pairs[n]), b.pairs[n+1]
		if c.knownKey(b, key, value) || !c.checkName(key, "an interface") {
			continue
		}
		if c.Dialect == V20 && !i.Operations.Has(key.Value) && nearest(key.Value, b.grammar.all()) != "" {
			c.unknownKey(b, key)
			continue
		}
		c.bendIn2(CodeUnknownKey, key, "in TOSCA 2.0, operation %q belongs under \"operations\"", key.Value)
		c.operation(i, &i.Operations, key, value, where, sc)
	}
}

func (c *checker) operation(i *Interface, table *Table[*Operation], key, value *yaml.Node, where setting, sc *scope) {
	op := &Operation{}
	if inherited := table.Get(key.Value); inherited != nil {
		*op = *inherited
		op.Inputs, op.Outputs = inherited.Inputs.derive(), inherited.Outputs.derive()
	} else if where != inInterfaceType && i.Type != nil && !i.Type.partial {
		report, near := c.bend, c.nearest(key.Value, table.Names())
		if near != "" {
			report = c.fail
		}
		report(CodeUnknownName, key, "interface type %q has no operation or notification %q", i.Type.Name, key.Value).suggest(near)
	}
	op.Origin, op.Name = c.origin(key, value), key.Value
	table.put(c.File, op.Name, op)
	implementation := value
	if isMap(value) && field(value, "primary") == nil && field(value, "file") == nil {
		b := c.body(value, &operationGrammar, op.Name)
		op.Description = cmp.Or(b.description(), op.Description)
		c.inputs(b, &op.Inputs, where, sc)
		c.outputs(b, &op.Outputs, where, sc)
		implementation = b.get("implementation")
	}
	if isNull(implementation) {
		return
	}
	if where == inInterfaceType {
		c.brokenIn2()(CodeMisplaced, implementation, "operation %q cannot have an implementation in an interface type", op.Name)
	}
	op.Implementation = c.implementation(implementation, sc)
}

// brokenIn2 reports what 2.0 forbids, and 1.x only advises against.
func (c *checker) brokenIn2() reporter {
	if c.Dialect == V20 {
		return c.bend
	}
	return c.warn
}

func (c *checker) inputs(b body, table *Table[*Property], where setting, sc *scope) {
	for key, value := range c.section(b, "inputs") {
		inherited := table.Get(key.Value)
		// 1.x templates often write an assignment out as a definition.
		spelledOut := c.Dialect != V20 && isDefinition(value, &parameterGrammar) && field(value, "type") != nil &&
			(inherited == nil || inherited.Base() < MapBase)
		if where != inTemplate || spelledOut {
			if where == inInterfaceType && inherited == nil && !isMap(value) {
				c.brokenIn2()(CodeShape, value, "input %q of an interface type needs a definition, such as {type: string}", key.Value)
			}
			table.put(c.File, key.Value, c.property(key, value, inherited, &parameterGrammar, sc))
			continue
		}
		p := c.refining(key, value, inherited)
		if isNull(value) {
			p.Value = &Expr{YAML: deref(value)}
		} else {
			c.fix(p, value, label{"input", p.Name}, sc)
		}
		table.put(c.File, key.Value, p)
	}
}

func (c *checker) outputs(b body, table *Table[*Property], where setting, sc *scope) {
	for key, value := range c.section(b, "outputs") {
		if where == inInterfaceType && (isList(value) || field(value, "mapping") != nil) {
			c.brokenIn2()(CodeMisplaced, value, "output %q cannot be mapped in an interface type, which has no attributes", key.Value)
			sc = &scope{}
		}
		var p *Property
		if isMap(value) {
			p = c.property(key, value, table.Get(key.Value), &parameterGrammar, sc)
		} else {
			p = c.refining(key, value, table.Get(key.Value))
			c.mapOutput(p, value, sc)
		}
		table.put(c.File, key.Value, p)
	}
}
