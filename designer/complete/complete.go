// Package complete suggests what can be typed at a place in a TOSCA file: keys, types and names.
package complete

import (
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// Suggestion is one thing that could be typed.
type Suggestion struct {
	Text   string `json:"text"`
	Key    bool   `json:"key,omitempty"` // a colon follows it
	Detail string `json:"detail,omitempty"`
}

// Place says where in a file the cursor is.
type Place struct {
	File string
	// Path has the keys that lead there. Positions in lists are left out.
	Path []string
	// InValue is set when the cursor is after "key:", on the line of the last key of Path.
	InValue bool
}

// At returns the suggestions for a place in one of the template's files.
func At(t *tosca.Template, place Place) []Suggestion {
	c := completer{template: t, file: t.File, path: place.Path}
	if i := slices.IndexFunc(t.Files, func(f *tosca.File) bool { return f.Name == place.File }); i >= 0 {
		c.file = t.Files[i]
	}
	if place.InValue && len(c.path) > 0 {
		return c.values()
	}
	return append(c.names(), c.keys()...)
}

type completer struct {
	template *tosca.Template
	file     *tosca.File
	path     []string
}

// at reports whether the path ends as the pattern does. In a pattern "*" is any key, and "a|b" either.
func (c completer) at(pattern string) bool {
	steps := strings.Fields(pattern)
	if len(steps) > len(c.path) {
		return false
	}
	return slices.EqualFunc(steps, c.path[len(c.path)-len(steps):], func(step, key string) bool {
		return step == "*" || slices.Contains(strings.Split(step, "|"), key)
	})
}

// node returns the node template that the place is in, if its type is known.
func (c completer) node() *tosca.Node {
	if len(c.path) < 3 || c.path[1] != "node_templates" {
		return nil
	}
	if node := c.template.Nodes.Get(c.path[2]); node != nil && node.Type != nil {
		return node
	}
	return nil
}

// names suggests the keys that a node's type defines.
func (c completer) names() []Suggestion {
	node := c.node()
	switch {
	case c.at("members|targets"):
		return c.nodeNames(func(*tosca.Node) bool { return true })
	case node == nil:
		return nil
	case c.at("node_templates * properties"):
		return propertyKeys(&node.Type.Properties)
	case c.at("node_templates * attributes"):
		return propertyKeys(&node.Type.Attributes)
	case c.at("node_templates * capabilities"):
		return asKeys(node.Type.Capabilities.Names())
	case c.at("node_templates * requirements"):
		return asKeys(node.Type.Requirements.Names())
	case c.at("node_templates * interfaces"):
		return asKeys(node.Interfaces.Names())
	case c.at("node_templates * capabilities * properties"):
		if capability := node.Type.Capabilities.Get(c.path[4]); capability != nil {
			return propertyKeys(&capability.Properties)
		}
	case c.at("node_templates * interfaces * operations"),
		c.at("node_templates * interfaces *") && c.file.Dialect < tosca.V13:
		if operations := node.Interfaces.Get(c.path[4]); operations != nil {
			return asKeys(operations.Operations.Names())
		}
	}
	return nil
}

func (c completer) values() []Suggestion {
	if kind, ok := c.typeKind(); ok {
		return c.typeNames(kind)
	}
	switch {
	case c.at("tosca_definitions_version"):
		return asValues(tosca.V20.String(), tosca.V13.String())
	case c.at("get_input|$get_input"):
		return asValues(c.template.Inputs.Names()...)
	case c.at("get_property|$get_property|get_attribute|$get_attribute"):
		return append(asValues(tosca.Self), c.nodeNames(func(*tosca.Node) bool { return true })...)
	case c.at("members|targets|target"):
		return c.nodeNames(func(*tosca.Node) bool { return true })
	case c.at("node_templates * requirements *"), c.at("node_templates * requirements * node"):
		return c.targets()
	case c.at("directives"):
		return asValues(tosca.Select, tosca.Substitute)
	case c.at("required|optional"):
		return asValues("true", "false")
	case c.at("properties|inputs|outputs *"), c.at("value|count"):
		return c.functions()
	}
	return nil
}

// typeKind tells which kind of type is named at the place, if one is.
func (c completer) typeKind() (tosca.Kind, bool) {
	for kind := tosca.DataType; kind <= tosca.PolicyType; kind++ {
		if c.at(kind.String() + "_types * derived_from") {
			return kind, true
		}
	}
	for _, rule := range []struct {
		pattern string
		kind    tosca.Kind
	}{
		{"node_templates * type", tosca.NodeType},
		{"substitution_mappings node_type", tosca.NodeType},
		{"node_types * requirements * node", tosca.NodeType},
		{"node_types * requirements|capabilities *", tosca.CapabilityType},
		{"node_types * capabilities * type", tosca.CapabilityType},
		{"requirements * capability", tosca.CapabilityType},
		{"requirements * relationship", tosca.RelationshipType},
		{"relationship type", tosca.RelationshipType},
		{"relationship_templates * type", tosca.RelationshipType},
		{"groups * type", tosca.GroupType},
		{"policies * type", tosca.PolicyType},
		{"artifacts * type", tosca.ArtifactType},
		{"interfaces * type", tosca.InterfaceType},
		{"properties|attributes|inputs|outputs * type|entry_schema|key_schema", tosca.DataType},
		{"entry_schema|key_schema type", tosca.DataType},
	} {
		if c.at(rule.pattern) {
			return rule.kind, true
		}
	}
	return 0, false
}

func (c completer) typeNames(kind tosca.Kind) []Suggestion {
	var names []string
	if kind == tosca.DataType {
		names = strings.Fields("string integer float boolean list map timestamp version")
	}
	for _, named := range c.file.Types(kind) {
		if !slices.Contains(names, named.Name) {
			names = append(names, named.Name)
		}
	}
	return asValues(names...)
}

// targets suggests the nodes that can fulfil the requirement at the place.
func (c completer) targets() []Suggestion {
	source := c.node()
	return c.nodeNames(func(target *tosca.Node) bool {
		if source == nil || target.Type == nil || !source.Type.Requirements.Has(c.path[4]) {
			return target != source
		}
		_, err := tosca.Match(source.Type, source.Type.Requirements.Get(c.path[4]), target.Type)
		return target != source && err == nil
	})
}

func (c completer) nodeNames(fits func(*tosca.Node) bool) []Suggestion {
	var names []Suggestion
	for name, node := range c.template.Nodes.All() {
		if !fits(node) {
			continue
		}
		suggestion := Suggestion{Text: name}
		if node.Type != nil {
			suggestion.Detail = node.Type.ShortName()
		}
		names = append(names, suggestion)
	}
	return names
}

func (c completer) functions() []Suggestion {
	var calls []Suggestion
	for _, name := range tosca.FunctionNames(c.file.Dialect) {
		if c.file.Dialect == tosca.V20 {
			name = "$" + name
		}
		calls = append(calls, Suggestion{Text: name, Key: true, Detail: "function"})
	}
	return calls
}

func propertyKeys(properties *tosca.Table[*tosca.Property]) []Suggestion {
	keys := asKeys(properties.Names())
	for i, property := range properties.Values() {
		if property.Type != nil {
			keys[i].Detail = property.Type.Name
		}
	}
	return keys
}

func asKeys(names []string) []Suggestion {
	keys := asValues(names...)
	for i := range keys {
		keys[i].Key = true
	}
	return keys
}

func asValues(names ...string) []Suggestion {
	values := make([]Suggestion, len(names))
	for i, name := range names {
		values[i].Text = name
	}
	return values
}
