package family

import (
	"slices"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// countDef describes the count of a node or a requirement as if it were a property.
func countDef() *tosca.Property {
	atLeastNone := &tosca.Expr{Kind: tosca.Call, Func: "greater_or_equal", Args: []*tosca.Expr{
		{Kind: tosca.Call, Func: "value"}, tosca.Const(int64(0)),
	}}
	return &tosca.Property{
		Name: "count", Default: tosca.Const(int64(1)),
		Schema: tosca.Schema{Type: &tosca.Type{Name: "integer", Base: tosca.IntegerBase}, Validation: []*tosca.Expr{atLeastNone}},
	}
}

// appendSlot adds the slot at a path, if the body has a value there.
func appendSlot(slots []*slot, body *yaml.Node, def *tosca.Property, value *tosca.Expr, path ...string) []*slot {
	for _, key := range path {
		body = splice.Get(body, key)
	}
	if body == nil || value == nil || def == nil {
		return slots
	}
	return append(slots, &slot{path: slices.Clone(path), def: def, value: value, yaml: body})
}

func nodeSlots(n *tosca.Node, body *yaml.Node) []*slot {
	slots := entitySlots(&n.Entity, body)
	for capability, assigned := range n.Capabilities.All() {
		for name, a := range assigned.Properties.All() {
			slots = appendSlot(slots, body, a.Def, a.Value, "capabilities", capability, "properties", name)
		}
	}
	return appendSlot(slots, body, countDef(), n.Count, "count")
}

// entitySlots returns the properties and the operations' inputs of what is at a path in body.
func entitySlots(e *tosca.Entity, body *yaml.Node, path ...string) []*slot {
	var slots []*slot
	add := func(def *tosca.Property, value *tosca.Expr, rest ...string) {
		slots = appendSlot(slots, body, def, value, slices.Concat(path, rest)...)
	}
	// The definition of an operation's input holds what is assigned to it.
	addInput := func(input *tosca.Property, rest ...string) {
		def := *input
		def.Value = nil
		add(&def, input.Value, append(rest, inputSection, input.Name)...)
	}
	for name, a := range e.Properties.All() {
		add(a.Def, a.Value, "properties", name)
	}
	for face, assigned := range e.Interfaces.All() {
		for _, input := range assigned.Inputs.Values() {
			addInput(input, "interfaces", face)
		}
		for name, operation := range assigned.Operations.All() {
			for _, input := range operation.Inputs.Values() {
				addInput(input, "interfaces", face, "operations", name)
				addInput(input, "interfaces", face, name) // before 1.3
			}
		}
	}
	return slots
}

// put sets the value at a path in a map, adding the maps on the way.
func put(n, value *yaml.Node, path ...string) {
	if len(path) == 0 {
		*n = *value
		return
	}
	if n.Kind != yaml.MappingNode {
		*n = *splice.Map()
	}
	inner := splice.Get(n, path[0])
	if inner == nil {
		inner = splice.Map()
		n.Content = append(n.Content, splice.Text(path[0]), inner)
	}
	put(inner, value, path[1:]...)
}

// drop removes keys from a map.
func drop(n *yaml.Node, keys ...string) {
	for i := len(n.Content) - 2; n.Kind == yaml.MappingNode && i >= 0; i -= 2 {
		if slices.Contains(keys, n.Content[i].Value) {
			n.Content = slices.Delete(n.Content, i, i+2)
		}
	}
}

// enter adds a named entry to the section of a map that is under key. A
// section that is not there yet becomes a list if asList is set.
func enter(n *yaml.Node, key, name string, body *yaml.Node, asList bool) {
	if splice.IsNull(splice.Get(n, key)) {
		empty := splice.Map()
		if asList {
			empty = splice.List()
		}
		put(n, empty, key)
	}
	if section := splice.Get(n, key); section.Kind == yaml.SequenceNode {
		section.Content = append(section.Content, splice.Pair(name, body))
	} else {
		section.Content = append(section.Content, splice.Text(name), body)
	}
}
