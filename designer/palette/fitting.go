package palette

import (
	"libretto/internal/library"
	"libretto/internal/tosca"
)

// TypeOf returns the type that an entry stands for, or nil.
func TypeOf(t *tosca.Template, sources []*library.Source, entry Entry) *tosca.Type {
	if entry.Import == "" {
		return t.Lookup(tosca.NodeType, entry.Name)
	}
	for _, source := range sources {
		if imported, ok := importOf(t, source); ok && imported == entry.Import {
			return source.Main.Lookup(tosca.NodeType, entry.Name)
		}
	}
	return nil
}

// Fitting names the types of which a new node could fulfil a requirement of the node called source.
// With an empty requirement, any of the node's will do.
func Fitting(t *tosca.Template, source, requirement string) []string {
	node := t.Nodes.Get(source)
	if node == nil || node.Type == nil {
		return nil
	}
	var names []string
	for _, candidate := range t.Types(tosca.NodeType) {
		for name, def := range node.Type.Requirements.All() {
			if requirement != "" && name != requirement {
				continue
			}
			if _, err := tosca.Match(node.Type, def, candidate.Type); err == nil {
				names = append(names, candidate.Name)
				break
			}
		}
	}
	return names
}
