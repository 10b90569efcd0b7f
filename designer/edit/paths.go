package edit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

func topologyOf(t *tosca.Template) splice.Path {
	switch {
	case t.Topology.Key != nil:
		return splice.Path{t.Topology.Key.Value}
	case t.Dialect == tosca.V20:
		return splice.Path{"service_template"}
	}
	return splice.Path{"topology_template"}
}

func isTopology(key any) bool { return key == "service_template" || key == "topology_template" }

// sectionOf returns where the definitions of a kind are, or nil if there is no such kind.
func sectionOf(t *tosca.Template, kind Kind) splice.Path {
	switch kind {
	case KindNode, KindRelationship:
		return topologyOf(t).To(string(kind) + "_templates")
	case KindInput, KindOutput, KindGroup, KindWorkflow:
		return topologyOf(t).To(string(kind) + "s")
	case KindPolicy:
		return topologyOf(t).To("policies")
	case KindNodeType, KindDataType:
		return splice.Path{string(kind) + "s"}
	case KindSubstitution:
		return topologyOf(t).To("substitution_mappings")
	case KindTopology:
		return topologyOf(t)
	case KindTemplate:
		return splice.Path{}
	}
	return nil
}

func (k Kind) named() bool { return k != KindSubstitution && k != KindTopology && k != KindTemplate }

func (k Kind) words() string { return strings.ReplaceAll(string(k), "_", " ") }

func (e *editor) nodePath(name string) splice.Path { return sectionOf(e.t, KindNode).To(name) }

// occurrences finds a name in a mapping, or in a list of mappings as requirements and policies are.
func (e *editor) occurrences(section splice.Path, name string) []splice.Path {
	if e.get(section.To(name)) != nil {
		return []splice.Path{section.To(name)}
	}
	var paths []splice.Path
	for i, item := range splice.Items(e.get(section)) {
		if splice.Get(item, name) != nil {
			paths = append(paths, section.To(i, name))
		}
	}
	return paths
}

// addNamed adds an entry to such a section, which is a list unless the file has made it a mapping.
func (e *editor) addNamed(section splice.Path, name string, value *yaml.Node) {
	entry := splice.Pair(name, value)
	if now := e.get(section); now == nil || now.Kind != yaml.MappingNode {
		entry = splice.List(entry)
	}
	e.try(e.doc.Append(section, entry))
}

// definition returns the path of a definition that must exist.
func (e *editor) definition(kind Kind, name string) (splice.Path, error) {
	section := sectionOf(e.t, kind)
	switch {
	case section == nil:
		return nil, Refuse(Invalid, "There is no kind of definition called %q.", kind)
	case !kind.named():
		return section, nil
	case name == "":
		return nil, Refuse(Invalid, "Say which %s is meant.", kind.words())
	}
	if paths := e.occurrences(section, name); len(paths) > 0 {
		return paths[0], nil
	}
	return nil, gone(kind, name)
}

func gone(kind Kind, name string) error {
	return Refuse(Gone, "There is no %s %q. It may have been renamed or deleted.", kind.words(), name)
}

func (e *editor) exists(kind Kind, name string) bool {
	return len(e.occurrences(sectionOf(e.t, kind), name)) > 0
}

func (e *editor) node(name string) (*tosca.Node, error) {
	if name == "" {
		return nil, Refuse(Invalid, "Say which node is meant.")
	}
	if n := e.t.Nodes.Get(name); n != nil {
		return n, nil
	}
	return nil, gone(KindNode, name)
}

// chosen returns the nodes that the operation names, each once and in the order of the file.
func (e *editor) chosen() ([]string, error) {
	names := e.op.Nodes
	if len(names) == 0 {
		names = []string{e.op.Node}
	}
	wanted := map[string]bool{}
	for _, name := range names {
		if _, err := e.node(name); err != nil {
			return nil, err
		}
		wanted[name] = true
	}
	return slices.DeleteFunc(slices.Clone(e.t.Nodes.Names()), func(name string) bool { return !wanted[name] }), nil
}

// below continues base with the operation's path, whose positions JSON may give as numbers or as text.
func (e *editor) below(base splice.Path) (splice.Path, error) {
	path := base
	for _, step := range e.op.Path {
		holder := e.get(path)
		switch step.(type) {
		case nil, bool, []any, map[string]any:
			return nil, Refuse(Invalid, "A path holds keys and positions, not %v.", step)
		}
		key := fmt.Sprint(step)
		_, isText := step.(string)
		if holder != nil && holder.Kind == yaml.SequenceNode || !isText && (holder == nil || holder.Kind != yaml.MappingNode) {
			position, err := strconv.Atoi(key)
			if err != nil || position < 0 || position > math.MaxInt32 {
				return nil, Refuse(Invalid, "%q is not a position in a list.", key)
			}
			path = path.To(position)
		} else {
			path = path.To(key)
		}
	}
	return path, nil
}

// remove deletes what is at the paths, and the sections such as "properties" that this leaves empty.
func (e *editor) remove(paths ...splice.Path) {
	for grown := true; grown; {
		grown = false
		doomed := map[string]map[any]bool{}
		for _, path := range paths {
			parent := pathKey(path.Parent())
			if doomed[parent] == nil {
				doomed[parent] = map[any]bool{}
			}
			doomed[parent][path[len(path)-1]] = e.get(path) != nil
		}
		emptied := map[string]bool{}
		for i, path := range paths {
			parent := path.Parent()
			key := pathKey(parent)
			if _, known := emptied[key]; !known {
				emptied[key] = isSection(parent) && e.allDoomed(parent, doomed[key])
			}
			if emptied[key] {
				paths[i], grown = parent, true
			}
		}
	}
	e.try(e.doc.Delete(paths...))
}

// pathKey makes a path fit to be the key of a map.
func pathKey(path splice.Path) string { return fmt.Sprintf("%q", []any(path)) }

func (e *editor) allDoomed(parent splice.Path, doomed map[any]bool) bool {
	n := e.doc.Find(parent)
	if n == nil || len(n.Content) == 0 || e.doc.Everywhere && e.doc.Shared(parent) {
		return false
	}
	for key := range splice.Entries(n) {
		if !doomed[key] {
			return false
		}
	}
	for i := range splice.Items(n) {
		if !doomed[i] {
			return false
		}
	}
	return true
}

// isSection reports whether path leads to a part of the grammar that is better left out than empty.
func isSection(path splice.Path) bool {
	if len(path) == 1 {
		return !isTopology(path[0])
	}
	if len(path) < 2 || path[1] == "node_templates" && len(path) <= 3 {
		return false
	}
	if inValue(path) {
		return false
	}
	last, above := path[len(path)-1], path[len(path)-2]
	sections := []any{
		"inputs", "outputs", "groups", "policies", "workflows", "relationship_templates", "metadata", "properties", "attributes",
		"capabilities", "requirements", "artifacts", "interfaces", "operations", "constraints", "preconditions", "on_success", "on_failure",
	}
	if len(path) == 3 && isTopology(path[0]) && above != "policies" && above != "substitution_mappings" {
		return false
	}
	return slices.Contains(sections, last) || slices.Contains([]any{"capabilities", "requirements", "interfaces", "policies"}, above) && isTopology(path[0])
}

// inValue reports whether path leads to or into a value, where keys are data and not TOSCA's.
func inValue(path splice.Path) bool { return valueStart(path) >= 0 }

// valueStart is the length of the part of path that leads to a value, or -1 if none does.
func valueStart(path splice.Path) int {
	inTopology := len(path) > 0 && isTopology(path[0])
	for i := 2; i < len(path); i++ {
		switch path[i] {
		case "default", "value", "validation", "constraints", "count", "instance_count", "node_filter", "substitution_filter", "condition":
			if i > 2 || path[1] == "substitution_mappings" || !inTopology {
				return i + 1
			}
		case "properties", "attributes", "inputs":
			if inTopology && i > 2 && i+1 < len(path) {
				return i + 2
			}
			// What follows is the name of a definition, whatever it is called.
			if i > 2 || !inTopology {
				i++
			}
		}
	}
	return -1
}

// keyOrder is the order in which people write the keys of the grammar.
func keyOrder(path splice.Path) []string {
	switch {
	case len(path) == 0:
		return []string{
			"tosca_definitions_version", "profile", "metadata", "description", "dsl_definitions", "repositories", "imports", "data_types",
			"artifact_types", "capability_types", "interface_types", "relationship_types", "node_types", "group_types", "policy_types",
			"topology_template", "service_template",
		}
	case len(path) == 1 && isTopology(path[0]):
		return []string{
			"description", "substitution_mappings", "inputs", "node_templates", "relationship_templates", "groups", "policies", "workflows", "outputs",
		}
	case len(path) == 3 && path[1] == "node_templates", len(path) == 2 && path[0] == "node_types":
		return []string{
			"type", "derived_from", "description", "metadata", "directives", "count", "occurrences", "instance_count", "node_filter",
			"properties", "attributes", "capabilities", "requirements", "interfaces", "artifacts",
		}
	case len(path) == 3 && (path[1] == "inputs" || path[1] == "outputs"):
		return []string{"type", "entry_schema", "description", "required", "default", "value", "constraints", "validation", "metadata"}
	}
	return nil
}
