package edit

import (
	"fmt"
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

// deleteWithReferences deletes the definitions at paths, and whatever cannot stand without them.
func (e *editor) deleteWithReferences(to tosca.Referent, names map[string]bool, paths []splice.Path) {
	e.doc.Everywhere = true
	doomed := slices.Clone(paths)
	for _, u := range e.references(to, names) {
		if to == tosca.ToInput && e.inlineDefault(u.path) {
			continue
		}
		if path := e.dependent(u.path); path != nil {
			doomed = append(doomed, path)
		}
	}
	outputs := map[string]bool{}
	for _, path := range doomed {
		if name, ok := path[len(path)-1].(string); ok && to != tosca.ToOutput && slices.Equal(path.Parent(), sectionOf(e.t, KindOutput)) {
			outputs[name] = true
		}
	}
	for _, u := range e.references(tosca.ToOutput, outputs) {
		doomed = append(doomed, e.dependent(u.path))
	}
	e.out.Note = lossesNote(paths, doomed[len(paths):])
	e.bridgeSteps(doomed)
	e.remove(doomed...)
}

// lossesNote names what a deletion takes along, other than arrows, whose going is plain to see.
func lossesNote(deleted, dependents []splice.Path) string {
	const mostNamed = 4
	var losses []string
	for _, path := range dependents {
		if len(path) < 3 || path[len(path)-2] == "requirements" || slices.ContainsFunc(deleted, path.HasPrefix) {
			continue
		}
		loss := "part of the " + strings.ReplaceAll(fmt.Sprint(path[1]), "_", " ")
		switch {
		case !isTopology(path[0]):
			loss = fmt.Sprint("part of ", path[1])
		case path[1] == "outputs":
			loss = fmt.Sprint("the output ", path[2])
		case path[1] == "node_templates":
			loss = fmt.Sprint(path[len(path)-1], " of ", path[2])
		}
		if len(losses) <= mostNamed && !slices.Contains(losses, loss) {
			losses = append(losses, loss)
		}
	}
	if len(losses) == 0 {
		return ""
	}
	if len(losses) > mostNamed {
		losses[mostNamed] = "and more"
	}
	return "Deleted with it: " + strings.Join(losses, ", ") + "."
}

// inlineDefault puts an input's default in place of the call of get_input that path leads into.
func (e *editor) inlineDefault(path splice.Path) bool {
	input := e.t.Inputs.Get(e.get(path).Value)
	if input == nil || input.Default == nil || input.Default.YAML == nil {
		return false
	}
	var keys splice.Path
	if path[len(path)-1] == 0 {
		path = path.Parent()
		for _, key := range splice.Items(e.get(path))[1:] {
			var step any
			e.try(key.Decode(&step))
			keys = append(keys, step)
		}
	}
	if key := path[len(path)-1]; key != "get_input" && key != "$get_input" {
		return false
	}
	value := splice.Get(input.Default.YAML, keys...)
	if value != nil {
		e.set(path.Parent(), value)
	}
	return value != nil
}

// dependent returns the smallest part of the template that makes no sense without the name at path.
func (e *editor) dependent(path splice.Path) splice.Path {
	after := func(key string, steps int) splice.Path {
		if i := slices.Index(path, any(key)); i >= 0 && i+steps < len(path) {
			return path[:i+steps+1]
		}
		return nil
	}
	call := callStart(path, e.t.Dialect)
	switch last := path[len(path)-1]; {
	case path[0] == "dsl_definitions" && len(path) == 2:
		return nil
	case len(path) > 2 && path[1] == "outputs":
		return path[:3]
	case len(path) > 3 && path[1] == "substitution_mappings" && call < 0:
		return path[:4]
	case call >= 0 && valueStart(path) > 0 && valueStart(path) <= call:
		return path[:valueStart(path)]
	case call >= 0:
		return path[:call]
	case last == "relationship" || last == "copy":
		return path
	case last == "type" && path[len(path)-2] == "relationship":
		return path.Parent()
	case len(path) > 2 && path[1] == "workflows" && after("activities", 1) != nil:
		return after("activities", 1)
	case len(path) > 2 && path[1] == "workflows" && len(path) > 4:
		return path[:5]
	case after("target_filter", 0) != nil:
		return after("target_filter", 0)
	case after("action", 1) != nil && after("triggers", 1) != nil:
		return after("action", 1)
	case after("outputs", 1) != nil:
		return after("outputs", 1)
	}
	// A requirement goes as a whole, wherever an anchor has put it.
	if last := path[len(path)-1]; last == 0 && path[len(path)-2] != "members" && path[len(path)-2] != "targets" && after("requirements", 1) != nil {
		path = path.Parent()
	}
	if path[len(path)-1] == "node" {
		path = path.Parent()
	}
	if _, inList := path[len(path)-2].(int); inList && len(e.get(path.Parent()).Content) == 2 {
		return path.Parent()
	}
	return path
}

// bridgeSteps lets the workflow steps that led to a doomed step lead to those that came after it.
func (e *editor) bridgeSteps(doomed []splice.Path) {
	workflows := sectionOf(e.t, KindWorkflow)
	for name, workflow := range e.t.Workflows.All() {
		steps := workflows.To(name, "steps")
		isDoomed := func(step string) bool {
			return slices.ContainsFunc(doomed, func(path splice.Path) bool { return slices.Equal(path, steps.To(step)) })
		}
		for stepName, step := range workflow.Steps.All() {
			for key, next := range map[string][]string{"on_success": step.OnSuccess, "on_failure": step.OnFailure} {
				if !isDoomed(stepName) && slices.ContainsFunc(next, isDoomed) {
					e.set(steps.To(stepName, key), words(survivors(workflow, next, isDoomed)...))
				}
			}
		}
	}
}

// survivors replaces each doomed step of a list by the steps that follow its success.
func survivors(workflow *tosca.Workflow, next []string, isDoomed func(string) bool) []string {
	var kept []string
	seen := map[string]bool{}
	for queue := slices.Clone(next); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		switch {
		case seen[name]:
		case isDoomed(name):
			queue = append(queue, workflow.Steps.Get(name).OnSuccess...)
		default:
			kept = append(kept, name)
		}
		seen[name] = true
	}
	return kept
}
