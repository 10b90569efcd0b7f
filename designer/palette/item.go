package palette

import (
	"path"
	"strings"

	"libretto/catalog"
	"libretto/designer/edit"
	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// itemEntry offers a catalog item as the type that it stands in for, if the template can have that type.
func itemEntry(t *tosca.Template, release *catalog.Release, known map[string]Entry) (Entry, bool) {
	typ := release.Template.Substitution.Type
	entry, ok := known[typ.ID]
	if !ok {
		entry, ok = entryFor(typ, release.Template.NameOf(typ), ""), sameGrammar(t.File, release.Template.File)
		entry.Item = release.Item.Slug
	}
	entry.Label, entry.Description, entry.Substitute = release.Item.Name, release.Item.Summary, true
	return entry, ok
}

// Borrow returns the operations that add a node for an item to stand in for, where only the item
// defines its type. They copy the files of types that the bundle lacks, and the last pastes the node.
func Borrow(bundle tosca.Bundle, item *catalog.Content) []edit.Op {
	source := item.Template
	var ops []edit.Op
	for _, file := range source.Files {
		name := path.Join(path.Dir(bundle.Entry), strings.TrimPrefix(file.Path, path.Dir(source.Path)+"/"))
		_, present := bundle.Files[name]
		if data, own := item.Bundle.Files[file.Name]; own && !present && file != source.File {
			ops = append(ops, edit.Op{Op: edit.AddFile, File: name, Data: data})
		}
	}

	typ := source.Substitution.Type
	node := splice.Pair("type", splice.Text(source.NameOf(typ)))
	node.Content = append(node.Content, splice.Text("directives"), splice.Flow(splice.List(splice.Text(tosca.Substitute))))
	nodes := splice.Pair("node_templates", splice.Pair(strings.ToLower(typ.ShortName()), node))
	root := splice.Map()
	for key, section := range splice.Entries(source.Root) {
		if key == source.Topology.Key.Value {
			section = nodes
		}
		root.Content = append(root.Content, splice.Text(key), section)
	}
	return append(ops, edit.Op{Op: edit.Paste, Text: splice.Format(root)})
}
