package tosca

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// A File is one checked TOSCA file.
type File struct {
	// Name is how messages name the file: its Path or, outside the template's
	// own bundle, the URL or profile that it came by.
	Name   string
	Path   string // in its bundle
	Source []byte
	// Root is the top-level map. It is nil when the YAML cannot be read.
	Root        *yaml.Node
	Dialect     Dialect
	Profile     string
	Description string
	Metadata    Metadata
	// Defined holds the types that the file itself defines, by Kind.
	Defined [kinds]Table[*Type]

	identity     uint64 // of its content
	imported     bool   // it is not the entry
	problems     []Problem
	repositories Table[string]
	functions    Table[*customFunction]
	imports      []importedFile
	simple       *File // the Simple Profile that a 1.x file has without asking
	// aliases are the other names of a built-in profile's types.
	aliases [kinds]map[string]*Type

	// visible is this file, then all that it imports without a namespace.
	visible    []*File
	namespaces map[string][]*File
	// index saves walking visible, where that is long.
	index [kinds]map[string]*Type
	// incomplete is set when an import failed, which excuses unknown names.
	incomplete bool
	checker    *checker // while it is being checked
}

type importedFile struct {
	namespace string
	file      *File
}

// link works out what the file can see. All files have their imports by then.
func (f *File) link() {
	seen := map[*File]bool{}
	var visit func(*File)
	visit = func(file *File) {
		if seen[file] {
			return
		}
		seen[file] = true
		f.visible = append(f.visible, file)
		for _, imported := range file.imports {
			if imported.namespace == "" {
				visit(imported.file)
				continue
			}
			if f.namespaces == nil {
				f.namespaces = map[string][]*File{}
			}
			f.namespaces[imported.namespace] = append(f.namespaces[imported.namespace], imported.file)
		}
	}
	visit(f)
}

// indexTypes saves a file with many imports from searching each for every name.
func (f *File) indexTypes() {
	if len(f.visible) <= smallTable {
		return
	}
	for kind := range kinds {
		f.index[kind] = map[string]*Type{}
		for _, file := range slices.Backward(f.visible) {
			for name, t := range file.Defined[kind].All() {
				f.index[kind][name] = t
			}
		}
	}
}

// Lookup returns the type that a name means in f, or nil.
func (f *File) Lookup(kind Kind, name string) *Type {
	if t := f.defined(kind, name); t != nil {
		return t
	}
	if t := inNamespace(f, name, func(file *File, name string) *Type { return file.defined(kind, name) }); t != nil {
		return t
	}
	if t := primitives().Defined[kind].Get(name); t != nil {
		return t
	}
	if f.simple != nil {
		return f.simple.aliases[kind][name]
	}
	return nil
}

func (f *File) defined(kind Kind, name string) *Type {
	if f.index[kind] != nil {
		return f.index[kind][name]
	}
	for _, file := range f.visible {
		if t := file.Defined[kind].Get(name); t != nil {
			return t
		}
	}
	return nil
}

// inNamespace resolves a name such as "my:k8s:Pod".
func inNamespace[T any](f *File, name string, find func(*File, string) *T) *T {
	files := []*File{f}
	for len(files) > 0 {
		namespace, rest, qualified := strings.Cut(name, ":")
		if !qualified {
			break
		}
		var inner []*File
		for _, outer := range files {
			for _, file := range outer.namespaces[namespace] {
				if found := find(file, rest); found != nil {
					return found
				}
				if !slices.Contains(inner, file) {
					inner = append(inner, file)
				}
			}
		}
		files, name = inner, rest
	}
	return nil
}

func (f *File) function(name string) *customFunction {
	find := func(f *File, name string) *customFunction {
		for _, file := range f.visible {
			if fn := file.functions.Get(name); fn != nil {
				return fn
			}
		}
		return nil
	}
	if fn := find(f, name); fn != nil {
		return fn
	}
	return inNamespace(f, name, find)
}

// A NamedType is a type with the name by which a file refers to it.
type NamedType struct {
	Name string
	Type *Type
}

// Types returns all the types of a kind that f can name, each once: its own,
// then imported, then built-in ones.
func (f *File) Types(kind Kind) []NamedType {
	var all []NamedType
	type view struct {
		prefix string
		file   *File
	}
	listed := map[uint64]bool{}
	add := func(prefix string, file *File) {
		for name, t := range file.Defined[kind].All() {
			if f.Lookup(kind, prefix+name) == t && f.mayUse(t) {
				all = append(all, NamedType{prefix + name, t})
			}
		}
	}
	for views := []view{{"", f}}; len(views) > 0; views = views[1:] {
		for _, file := range views[0].file.visible {
			if listed[file.identity] && file.identity != builtInIdentity {
				continue
			}
			listed[file.identity] = true
			add(views[0].prefix, file)
			for _, imported := range file.imports {
				if imported.namespace != "" {
					views = append(views, view{views[0].prefix + imported.namespace + ":", imported.file})
				}
			}
		}
	}
	if f.simple != nil {
		add("", f.simple)
	}
	add("", primitives())
	seen := map[*Type]bool{}
	return slices.DeleteFunc(all, func(named NamedType) bool {
		again := seen[named.Type]
		seen[named.Type] = true
		return again
	})
}

// mayUse reports false for the primitive types that f's dialect lacks.
func (f *File) mayUse(t *Type) bool {
	if t.File != primitives() {
		return true
	}
	if t.Base == ScalarBase || t.Base == RangeBase {
		return f.Dialect != V20 && t.Name != "scalar"
	}
	return t.Base != NilBase && t.Base != BytesBase || f.Dialect == V20
}

// NameOf returns the name to write in f for a type, or "" if f cannot name it.
func (f *File) NameOf(t *Type) string {
	if found := f.Lookup(t.Kind, t.Name); found != nil && found.same(t) {
		return t.Name
	}
	for _, named := range f.Types(t.Kind) {
		if named.Type.same(t) {
			return named.Name
		}
	}
	return ""
}
