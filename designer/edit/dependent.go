package edit

import (
	"fmt"
	"slices"
	"strings"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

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
	gone := make(map[string]bool, len(deleted))
	for _, path := range deleted {
		gone[pathKey(path)] = true
	}
	isInsideDeleted := func(path splice.Path) bool {
		for ; len(path) > 0; path = path.Parent() {
			if gone[pathKey(path)] {
				return true
			}
		}
		return false
	}
	var losses []string
	for _, path := range dependents {
		if len(losses) > mostNamed {
			break
		}
		if len(path) < 3 || path[len(path)-2] == "requirements" || isInsideDeleted(path) {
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
		if !slices.Contains(losses, loss) {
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
	doomedSteps := map[[2]any]bool{} // by workflow and step
	for _, path := range doomed {
		if n := len(workflows); len(path) == n+3 && path.HasPrefix(workflows) && path[n+1] == "steps" {
			doomedSteps[[2]any{path[n], path[n+2]}] = true
		}
	}
	for name, workflow := range e.t.Workflows.All() {
		steps := workflows.To(name, "steps")
		isDoomed := func(step string) bool { return doomedSteps[[2]any{name, step}] }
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
