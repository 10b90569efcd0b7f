// Package palette lists what a designer can add to a template: the node types that it knows, those
// of the library that it could import, and catalog items that can stand in for a node.
package palette

import (
	"cmp"
	"slices"
	"strings"

	"libretto/catalog"
	"libretto/designer/diagram"
	"libretto/internal/library"
	"libretto/internal/tosca"
)

// Group is a section of the palette.
type Group struct {
	Title   string
	Entries []Entry
	Folded  bool // closed until it is opened or searched
}

// Entry is one thing that can be added.
type Entry struct {
	Label       string
	Description string
	Kind        diagram.Kind
	// Name is the type's name in the template or, with Import, in what has to be imported first.
	Name, Import string
	// Substitute marks a catalog item. The node gets the substitute directive.
	Substitute bool
	// Item is set when the type has to be borrowed from that catalog item; see Borrow.
	Item string
}

// Groups returns the palette for a template.
func Groups(t *tosca.Template, sources []*library.Source, substitutes []*catalog.Release) []Group {
	known := make(map[string]Entry)
	sections := make(map[string][]Entry)
	for _, named := range t.Types(tosca.NodeType) {
		entry := entryFor(named.Type, named.Name, "")
		if _, listed := known[named.Type.ID]; listed {
			continue
		}
		known[named.Type.ID] = entry
		title := sectionOf(entry.Kind)
		if named.Type.File == t.File {
			title = ownSection
		}
		sections[title] = append(sections[title], entry)
	}
	importable := libraryGroups(t, sources, known)
	for _, release := range substitutes {
		if entry, ok := itemEntry(t, release, known); ok {
			sections[catalogSection] = append(sections[catalogSection], entry)
		}
	}

	var groups []Group
	for _, title := range []string{ownSection, "Compute", "Software", "Data", "Network", "Other", catalogSection} {
		if entries := sections[title]; len(entries) > 0 {
			groups = append(groups, Group{Title: title, Entries: sorted(entries)})
		}
	}
	groups = append(groups, importable...)
	tellApart(groups)
	return groups
}

// tellApart adds to a label that is taken already the part of the type's name before it, as in "Compute (indigo)".
func tellApart(groups []Group) {
	owners := make(map[string]*Entry)
	for _, group := range groups {
		for i := range group.Entries {
			entry := &group.Entries[i]
			other := owners[entry.Label]
			if other == nil {
				owners[entry.Label] = entry
				continue
			}
			// The type with the shorter name is the more general, and keeps the plain label.
			if len(entry.Name) < len(other.Name) {
				owners[entry.Label], entry = entry, other
			}
			family := strings.TrimRight(strings.TrimSuffix(entry.Name, entry.Label), ".:")
			if family != "" && !entry.Substitute {
				entry.Label += " (" + family[strings.LastIndexByte(family, '.')+1:] + ")"
			}
		}
	}
}

const (
	ownSection     = "In this template"
	catalogSection = "Catalog"
)

func sectionOf(kind diagram.Kind) string {
	switch kind {
	case diagram.Compute, diagram.Container:
		return "Compute"
	case diagram.Software, diagram.Application:
		return "Software"
	case diagram.Database, diagram.Storage:
		return "Data"
	case diagram.Network, diagram.Security:
		return "Network"
	case diagram.Generic:
	}
	return "Other"
}

func entryFor(t *tosca.Type, name, imported string) Entry {
	return Entry{
		Label:       diagram.TypeLabel(t.ID),
		Description: t.Description,
		Kind:        diagram.KindOf(t.Lineage()),
		Name:        name,
		Import:      imported,
	}
}

// libraryGroups lists, file by file, the library's node types that are not known yet, and adds them to known.
func libraryGroups(t *tosca.Template, sources []*library.Source, known map[string]Entry) []Group {
	var groups []Group
	for _, source := range sources {
		imported, ok := importOf(t, source)
		if !ok {
			continue
		}
		var entries []Entry
		for _, typ := range source.Types {
			if _, listed := known[typ.ID]; typ.Kind == tosca.NodeType && !listed {
				known[typ.ID] = entryFor(typ.Type, typ.ImportedName(), imported)
				entries = append(entries, known[typ.ID])
			}
		}
		if len(entries) > 0 {
			groups = append(groups, Group{Title: imported, Entries: sorted(entries), Folded: imported != tosca.SimpleProfile})
		}
	}
	return groups
}

// importOf returns what t would import to know a source's types, if it can. Only a 2.0
// template imports built-in profiles: an older one has its own already.
func importOf(t *tosca.Template, source *library.Source) (string, bool) {
	if source.Entry == nil {
		return source.Main.Profile, t.Dialect == tosca.V20 && source.Main.Dialect == tosca.V20 && source.Main.Profile != ""
	}
	return source.Name, sameGrammar(t.File, source.Main)
}

func sameGrammar(a, b *tosca.File) bool { return (a.Dialect == tosca.V20) == (b.Dialect == tosca.V20) }

// sorted orders entries by name, with abstract types last.
func sorted(entries []Entry) []Entry {
	rank := func(e Entry) int {
		if e.Label == "Root" || strings.HasPrefix(e.Label, "Abstract.") {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Label, b.Label))
	})
	return entries
}
