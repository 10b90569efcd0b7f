package tosca

import "gopkg.in/yaml.v3"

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

	identity uint64
}

const builtInIdentity = 1

type typeState uint8

// Cache shares checked imports between calls of Check.
type Cache struct{}

// NewCache returns an empty cache.
func NewCache() *Cache { return &Cache{} }

// Check reads a bundle with all that it imports, and checks it.
func Check(b Bundle, opts Options) *Template { return &Template{File: &File{Name: b.Entry}} }

// A NamedType is a type with the name by which a file refers to it.
type NamedType struct {
	Name string
	Type *Type
}

// Lookup returns the type that a name means in f, or nil.
func (f *File) Lookup(kind Kind, name string) *Type { return nil }

// Types returns all the types of a kind that f can name: its own, then imported, then built-in ones.
func (f *File) Types(kind Kind) []NamedType { return nil }

// NameOf returns the name to write in f for a type, or "" if f cannot name it.
func (f *File) NameOf(t *Type) string { return "" }

// SimpleProfile is the name by which a 2.0 file imports the Simple Profile.
const SimpleProfile = "org.oasis-open.simple:2.0"

// BuiltIns returns the built-in profiles.
func BuiltIns() []*File { return nil }

// Match returns the capability through which a node of type target fulfils a
// requirement of a node of type source. The error says why there is none.
func Match(source *Type, def *RequirementDef, target *Type) (*CapabilityDef, error) { return nil, nil }

// ParseData reads YAML or JSON, such as a file of inputs, as data for Convert.
func ParseData(name string, source []byte) (any, error) { return nil, nil }
