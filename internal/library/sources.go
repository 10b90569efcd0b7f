package library

import (
	"cmp"
	"context"
	"slices"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/tosca"
)

// Kinds lists the kinds of type, the most looked for first.
var Kinds = []tosca.Kind{
	tosca.NodeType, tosca.CapabilityType, tosca.RelationshipType, tosca.DataType,
	tosca.ArtifactType, tosca.InterfaceType, tosca.GroupType, tosca.PolicyType,
}

// Source is somewhere that types come from: a built-in profile, or an entry as it checks now. It must not be changed.
type Source struct {
	ID       string
	Name     string
	Entry    *Entry // nil for a built-in profile
	Main     *tosca.File
	Types    []Type // those that it defines
	Problems []tosca.Problem
	Imports  Pins

	files []*tosca.File
}

// Type is a type, with the source through which it is seen.
type Type struct {
	*tosca.Type
	Source *Source
}

// ImportedName returns the name by which a template that imports the source refers to the type.
func (t Type) ImportedName() string { return cmp.Or(t.Source.Main.NameOf(t.Type), t.Name) }

// sourceList is the library's sources at one Revision.
type sourceList struct {
	revision int64
	sources  []*Source
}

// Sources returns the entries by name, and then the built-in profiles, newest first.
func (l *Library) Sources(ctx context.Context, actor auth.Actor) ([]*Source, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return nil, err
	}
	revision, err := l.Revision(ctx)
	if err != nil {
		return nil, err
	}
	if known := l.sources.Load(); known != nil && known.revision == revision {
		return known.sources, nil
	}
	entries, err := l.Entries(ctx, actor)
	if err != nil {
		return nil, err
	}
	var sources []*Source
	for _, entry := range entries {
		source, err := l.readSource(ctx, entry)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	builtIns := slices.Clone(tosca.BuiltIns())
	slices.SortStableFunc(builtIns, func(a, b *tosca.File) int { return cmp.Compare(b.Dialect, a.Dialect) })
	for _, file := range builtIns {
		source := &Source{ID: file.Name, Name: file.Name, Main: file, files: []*tosca.File{file}}
		source.addTypes(file)
		sources = append(sources, source)
	}
	l.sources.Store(&sourceList{revision: revision, sources: sources})
	return sources, nil
}

func (l *Library) readSource(ctx context.Context, entry Entry) (*Source, error) {
	files, err := l.content(ctx, entry.Digest)
	if err != nil {
		return nil, err
	}
	template, pins, err := l.checkEntry(ctx, tosca.Bundle{Entry: entry.Path, Files: files}, entry.Name)
	if err != nil {
		return nil, err
	}
	source := &Source{ID: entry.ID, Name: entry.Name, Entry: &entry, Main: template.File, Problems: template.Problems, Imports: pins, files: template.Files}
	for _, file := range template.Files {
		if _, own := files[file.Name]; own {
			source.addTypes(file)
		}
	}
	return source, nil
}

func (s *Source) addTypes(file *tosca.File) {
	for _, kind := range Kinds {
		for _, t := range file.Defined[kind].Values() {
			s.Types = append(s.Types, Type{Type: t, Source: s})
		}
	}
}

func (s *Source) lookup(kind tosca.Kind, name string) *tosca.Type {
	for _, file := range append([]*tosca.File{s.Main}, s.files...) {
		if t := file.Lookup(kind, name); t != nil {
			return t
		}
	}
	return nil
}

// Source returns the source with the given id.
func (l *Library) Source(ctx context.Context, actor auth.Actor, id string) (*Source, error) {
	sources, err := l.Sources(ctx, actor)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(sources, func(s *Source) bool { return s.ID == id }); i >= 0 {
		return sources[i], nil
	}
	return nil, fault.New(fault.NotFound, "The library has no such file or profile.")
}

// Type returns a type that a source defines or imports. The kind is a word such as "node".
func (l *Library) Type(ctx context.Context, actor auth.Actor, sourceID, kind, name string) (Type, error) {
	source, err := l.Source(ctx, actor, sourceID)
	if err != nil {
		return Type{}, err
	}
	if i := slices.IndexFunc(Kinds, func(k tosca.Kind) bool { return k.String() == kind }); i >= 0 {
		if t := source.lookup(Kinds[i], name); t != nil {
			return Type{Type: t, Source: source}, nil
		}
	}
	return Type{}, fault.New(fault.NotFound, "%s has no %s type %s.", source.Name, kind, name)
}
