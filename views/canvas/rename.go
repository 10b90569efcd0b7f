package canvas

import (
	"libretto/designer/edit"
	"libretto/internal/tosca"
)

// Rename tells the page that a definition has another name, so that the selection, and
// whatever is being typed about it, go along.
type Rename struct {
	Kind edit.Kind `json:"kind"`
	From string    `json:"from"`
	To   string    `json:"to"`
}

// renames compares the templates, and so finds those of an undo or of typing in the source too.
func renames(before, after *tosca.Template) (all []Rename) {
	if before == after {
		return nil
	}
	all = renamed(all, edit.KindNode, &before.Nodes, &after.Nodes)
	all = renamed(all, edit.KindInput, &before.Inputs, &after.Inputs)
	all = renamed(all, edit.KindOutput, &before.Outputs, &after.Outputs)
	all = renamed(all, edit.KindGroup, &before.Groups, &after.Groups)
	all = renamed(all, edit.KindPolicy, &before.Policies, &after.Policies)
	all = renamed(all, edit.KindNodeType, &before.Defined[tosca.NodeType], &after.Defined[tosca.NodeType])
	return renamed(all, edit.KindDataType, &before.Defined[tosca.DataType], &after.Defined[tosca.DataType])
}

// renamed appends the rename that leads from one table to the other, if one name is all the difference.
func renamed[T any](all []Rename, kind edit.Kind, before, after *tosca.Table[T]) []Rename {
	if before.Len() != after.Len() {
		return all
	}
	var found []Rename
	names := after.Names()
	for i, name := range before.Names() {
		if name != names[i] {
			found = append(found, Rename{kind, name, names[i]})
		}
	}
	if len(found) != 1 {
		return all
	}
	return append(all, found[0])
}
