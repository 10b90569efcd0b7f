package edit

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

func referents() map[Kind]tosca.Referent {
	return map[Kind]tosca.Referent{
		KindNode: tosca.ToNode, KindInput: tosca.ToInput, KindOutput: tosca.ToOutput,
		KindGroup: tosca.ToGroup, KindRelationship: tosca.ToRelationship, KindWorkflow: tosca.ToWorkflow,
	}
}

// use is a place in the text that names a definition.
type use struct {
	path splice.Path
	// alone is set where the name comes from an anchor that also serves as plain text elsewhere.
	alone bool
}

func (e *editor) uses(kind Kind, name string) []use {
	if referent, ok := referents()[kind]; ok {
		return e.references(referent, map[string]bool{name: true})
	}
	var uses []use
	if _, isType := kind.typeKind(); isType {
		for _, path := range splice.Search(e.t.Root, func(path splice.Path, n *yaml.Node) bool {
			return splice.Resolve(n).Value == name && e.namesType(kind, path, name)
		}) {
			uses = append(uses, use{path: path})
		}
	}
	return uses
}

// namesType reports whether the scalar at path stands where a node or data type is expected.
func (e *editor) namesType(kind Kind, path splice.Path, name string) bool {
	if len(path) < 3 || inValue(path) || slices.Contains(path, "metadata") {
		return false
	}
	key := path[len(path)-1]
	if _, inList := key.(int); inList {
		key = path[len(path)-2]
	}
	inRequirement := path[len(path)-3] == "requirements"
	isOwnType := len(path) == 4 && path[1] == "node_templates"
	switch {
	case key == "derived_from":
		return path[0] == string(kind)+"s"
	case kind == KindDataType && path[0] == "functions":
		return slices.Contains([]any{"arguments", "result", "type", "entry_schema", "key_schema"}, key)
	case kind == KindDataType:
		holders := []any{"properties", "attributes", "inputs", "outputs"}
		above := path[len(path)-2]
		return key == "entry_schema" || key == "key_schema" || key == "data_type" ||
			key == "type" && (above == "entry_schema" || above == "key_schema" || slices.Contains(holders, path[len(path)-3]))
	case key == "node" || inRequirement && isTopology(path[0]):
		return !e.t.Nodes.Has(name)
	case key == "members" || key == "targets":
		return !isTopology(path[0])
	}
	return key == "type" && isOwnType || slices.Contains([]any{"node_type", "valid_source_types", "valid_source_node_types", "valid_target_node_types"}, key)
}

// plainlyRefers recognises a reference by its place alone, as the checker does not look inside keys
// that it does not know, or that are given twice.
func (e *editor) plainlyRefers(path splice.Path, to tosca.Referent) bool {
	// A workflow has inputs of its own.
	if len(path) < 4 || !isTopology(path[0]) || path[1] == "workflows" || slices.Contains(path, "metadata") {
		return false
	}
	position, inList := path[len(path)-1].(int)
	if inList {
		path = path.Parent()
	}
	key, _ := path[len(path)-1].(string)
	if position == 0 && isFunctionName(key, e.t.Dialect) {
		function := strings.TrimPrefix(key, "$")
		return to == tosca.ToInput && function == "get_input" ||
			to == tosca.ToNode && inList && (function == "get_property" || function == "get_attribute" || function == "get_artifact")
	}
	isMember := inList && (path[1] == "groups" && key == "members" || path[1] == "policies" && key == "targets")
	return isMember && !inValue(path) && (to == tosca.ToNode || to == tosca.ToGroup)
}

// references finds where one of the names is used.
func (e *editor) references(to tosca.Referent, names map[string]bool) []use {
	wanted := map[*yaml.Node]bool{}
	for _, r := range e.t.References {
		if r.To == to && names[r.Name] {
			wanted[r.YAML] = true
		}
	}
	if len(names) == 0 {
		return nil
	}
	alsoText := map[*yaml.Node]bool{}
	paths := splice.Search(e.t.Root, func(path splice.Path, n *yaml.Node) bool {
		n = splice.Resolve(n)
		isText := wanted[n] && n.Anchor != "" && isPlainText(path, e.t.Dialect)
		if isText {
			alsoText[n] = true
		}
		return wanted[n] && !isText || !wanted[n] && n.Kind == yaml.ScalarNode && names[n.Value] && e.plainlyRefers(path, to)
	})
	uses := make([]use, len(paths))
	for i, path := range paths {
		uses[i] = use{path: path, alone: len(alsoText) > 0 && alsoText[e.get(path)]}
	}
	return uses
}

// isPlainText reports whether a scalar at path is data, which names nothing.
func isPlainText(path splice.Path, d tosca.Dialect) bool {
	if slices.Contains(path, "substitution_mappings") || slices.Contains(path, "outputs") && callStart(path, d) >= 0 {
		return false
	}
	looksUp := slices.ContainsFunc(path, func(step any) bool {
		key, _ := step.(string)
		return strings.HasPrefix(strings.TrimPrefix(key, "$"), "get_") && isFunctionName(key, d)
	})
	return !looksUp && (inValue(path) || slices.Contains(path, "metadata") || path[len(path)-1] == "description")
}

// callStart is the length of the part of path that leads to its outermost function call, or -1.
func callStart(path splice.Path, d tosca.Dialect) int {
	return slices.IndexFunc(path, func(step any) bool {
		key, _ := step.(string)
		return isFunctionName(key, d)
	})
}

func (e *editor) followRename(uses []use, to string) {
	for _, u := range uses {
		if !u.alone || !slices.Contains(u.path, "dsl_definitions") {
			e.doc.Everywhere = !u.alone
			e.set(u.path, splice.Text(to))
		}
	}
}
