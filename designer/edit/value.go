package edit

import (
	"encoding/json"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

func (e *editor) hasValue() bool { return len(e.op.Value) > 0 || e.op.YAML != "" }

// value returns the operation's value as it is to be written at path.
func (e *editor) value(path splice.Path) (*yaml.Node, error) {
	if e.op.YAML == "" {
		return e.fromJSON(e.op.Value, path)
	}
	doc, err := splice.Parse([]byte(e.op.YAML))
	if err != nil {
		return nil, Refuse(Invalid, "The value is not YAML: %s.", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if n := doc.Find(nil); n != nil {
		return n, nil
	}
	return splice.Plain("null"), nil
}

// optionalValue is value for the operations in which none, or null, means to remove.
func (e *editor) optionalValue(path splice.Path) (*yaml.Node, error) {
	if !e.hasValue() {
		return nil, nil
	}
	n, err := e.value(path)
	if splice.IsNull(n) {
		return nil, err
	}
	return n, err
}

func (e *editor) fromJSON(data json.RawMessage, path splice.Path) (*yaml.Node, error) {
	if len(data) == 0 {
		return nil, Refuse(Invalid, "A value is needed.")
	}
	n, err := splice.FromJSON(data)
	if err != nil {
		return nil, Refuse(Invalid, "The value is not JSON.")
	}
	return n, e.spell(n, path)
}

// spell rewrites data, in place, the way the file's version of TOSCA spells it at path.
func (e *editor) spell(n *yaml.Node, path splice.Path) error {
	if len(path) > tosca.MaxNesting {
		return Refuse(Invalid, "A value has at most %d levels.", tosca.MaxNesting)
	}
	isValue := inValue(path)
	if !isValue && slices.Contains(path, "metadata") {
		return nil
	}
	if n.Kind == yaml.ScalarNode {
		if isValue && (n.Value != "$value" || !slices.Contains(path, "validation")) {
			e.escape(n)
		}
		return nil
	}
	for i, item := range splice.Items(n) {
		if err := e.spell(item, path.To(i)); err != nil {
			return err
		}
	}
	if n.Kind == yaml.SequenceNode {
		if isWordList(n, path) {
			splice.Flow(n)
		}
		return nil
	}
	for key, child := range splice.Entries(n) {
		if err := e.spell(child, path.To(key)); err != nil {
			return err
		}
	}
	if len(n.Content) == 2 && isFunctionName(n.Content[0].Value, e.t.Dialect) {
		return e.spellCall(n)
	}
	for i := 0; isValue && i < len(n.Content); i += 2 {
		e.escape(n.Content[i])
	}
	return nil
}

// isWordList reports whether n is one of the grammar's short lists, which people write on one line.
func isWordList(n *yaml.Node, path splice.Path) bool {
	if len(path) == 0 || slices.ContainsFunc(n.Content, func(item *yaml.Node) bool { return item.Kind != yaml.ScalarNode }) {
		return false
	}
	return !inValue(path) || slices.Contains(path, "constraints") || slices.Contains(path, "substitution_mappings")
}

// escape keeps 2.0 from reading text that starts with "$" as a function.
func (e *editor) escape(n *yaml.Node) {
	if e.t.Dialect == tosca.V20 && strings.HasPrefix(n.Value, "$") {
		n.Value = "$" + n.Value
	}
}

func isFunctionName(key string, d tosca.Dialect) bool {
	if strings.HasPrefix(key, "$") {
		return !strings.HasPrefix(key, "$$")
	}
	return d != tosca.V20 && hasFunction(d, key)
}

func hasFunction(d tosca.Dialect, name string) bool {
	return slices.ContainsFunc(tosca.FunctionNames(d), func(known string) bool { return strings.TrimPrefix(known, "$") == name })
}

func isCall(n *yaml.Node, d tosca.Dialect) bool {
	return n != nil && n.Kind == yaml.MappingNode && len(n.Content) == 2 && isFunctionName(n.Content[0].Value, d)
}

func (e *editor) spellCall(n *yaml.Node) error {
	key, args := n.Content[0], n.Content[1]
	name := strings.TrimPrefix(key.Value, "$")
	switch {
	case e.t.Dialect == tosca.V20 && args.Kind == yaml.SequenceNode && len(args.Content) == 0:
		*n = *key
		return nil
	case e.t.Dialect == tosca.V20:
	case hasFunction(e.t.Dialect, name):
		key.Value = name
		if (name == "get_property" || name == "get_attribute") && len(args.Content) > 3 && args.Content[1].Value == "CAPABILITY" {
			args.Content = slices.Delete(args.Content, 1, 2)
		}
	case hasFunction(tosca.V20, name):
		return Refuse(Invalid, "The function %s needs TOSCA 2.0, and this file is %s.", key.Value, e.t.Dialect)
	default:
		return nil
	}
	splice.Flow(n)
	return nil
}

// call writes a function call in the file's version.
func (e *editor) call(name string, args *yaml.Node) *yaml.Node {
	if e.t.Dialect == tosca.V20 {
		name = "$" + name
	}
	return splice.Flow(splice.Pair(name, args))
}

// expression writes a value of any checked file in this file's version.
func (e *editor) expression(x *tosca.Expr) *yaml.Node {
	data, err := json.Marshal(x.Plain(e.t.Dialect))
	e.try(err)
	n, err := splice.FromJSON(data)
	if err != nil {
		e.try(err)
		return splice.Plain("null")
	}
	if x.Kind == tosca.Call && n.Kind == yaml.MappingNode {
		splice.Flow(n)
	}
	return n
}

func words(list ...string) *yaml.Node {
	n := splice.Flow(splice.List())
	for _, word := range list {
		n.Content = append(n.Content, splice.Text(word))
	}
	return n
}

// put adds an entry to a mapping that is being built, unless there is no value.
func put(n *yaml.Node, key string, value *yaml.Node) {
	if value != nil {
		n.Content = append(n.Content, splice.Text(key), value)
	}
}

// textOrNil makes nothing of an empty string.
func textOrNil(s string) *yaml.Node {
	if s == "" {
		return nil
	}
	return splice.Text(s)
}
