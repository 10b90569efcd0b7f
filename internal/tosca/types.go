package tosca

import (
	"math"
	"strings"
)

// Kind is one of the eight kinds of type.
type Kind uint8

// The kinds of type.
const (
	DataType Kind = iota
	ArtifactType
	CapabilityType
	InterfaceType
	RelationshipType
	NodeType
	GroupType
	PolicyType
	kinds
)

var sections = [kinds]string{"data_types", "artifact_types", "capability_types", "interface_types",
	"relationship_types", "node_types", "group_types", "policy_types"}

// String returns a word such as "node".
func (k Kind) String() string { return strings.TrimSuffix(k.Section(), "_types") }

// Section returns the key under which a file defines such types.
func (k Kind) Section() string { return sections[k] }

// Base is the built-in type from which a data type descends.
type Base uint8

// The bases, each with the Go type of its values.
const (
	AnyBase       Base = iota // no type was given: any of the below
	StringBase                // string
	IntegerBase               // int64
	FloatBase                 // float64
	BooleanBase               // bool
	BytesBase                 // []byte
	NilBase                   // nil
	TimestampBase             // Timestamp
	VersionBase               // Version
	RangeBase                 // Range
	ScalarBase                // Scalar
	ListBase                  // []any
	MapBase                   // map[string]any
	ComplexBase               // map[string]any, by property name
)

// Unbounded is the upper end of a count or range that has none.
const Unbounded = math.MaxInt64

// A Type is a type of any kind. Its tables hold what it inherits too, refined.
// Which fields are in use depends on Kind.
type Type struct {
	Origin
	Kind Kind
	Name string // as defined, without a namespace
	// ID is the name by which types of different templates are compared. It
	// is Name, except that every edition of the Simple Profile, 2.0 included,
	// uses the full names of 1.3, such as "tosca.nodes.Compute".
	ID          string
	Parent      *Type
	Description string
	Version     string
	Metadata    Metadata

	Properties   Table[*Property]
	Attributes   Table[*Property]
	Capabilities Table[*CapabilityDef]  // node
	Requirements Table[*RequirementDef] // node
	Interfaces   Table[*Interface]      // node, relationship, group
	Artifacts    Table[*Artifact]       // node
	Triggers     Table[*Trigger]        // policy
	Interface    *Interface             // interface: its inputs and operations

	// Restrictions. An empty list allows all.
	ValidSources       []*Type // capability, relationship
	ValidTargets       []*Type // relationship: target nodes; group: members; policy: targets
	ValidCapabilities  []*Type // relationship
	ValidRelationships []*Type // capability

	Base        Base    // data
	Validation  []*Expr // data: clauses on $value, inherited ones first
	KeySchema   *Schema // data
	EntrySchema *Schema // data
	Units       *Units  // data, with ScalarBase

	MimeType   string   // artifact
	Extensions []string // artifact

	stage stage
	// depth counts its ancestors, and jump is one of them, chosen so that any
	// other is a logarithmic number of steps away.
	depth int
	jump  *Type
	needs *need // the properties that it or an ancestor left to templates
	// partial is set when a parent could not be found, so that what seems to
	// be missing from this type is not reported as well.
	partial bool
}

// Is reports whether t or one of its ancestors has the given ID. It is the
// test to use between templates. A nil type is nothing.
func (t *Type) Is(id string) bool {
	for ; t != nil; t = t.Parent {
		if t.ID == id {
			return true
		}
	}
	return false
}

// Lineage returns the IDs of t and of its ancestors, nearest first.
func (t *Type) Lineage() []string {
	var ids []string
	for ; t != nil; t = t.Parent {
		ids = append(ids, t.ID)
	}
	return ids
}

// DerivesFrom reports whether t is ancestor or descends from it. Unlike Is,
// it tells apart types of one name from different files.
func (t *Type) DerivesFrom(ancestor *Type) bool {
	if ancestor == nil {
		return false
	}
	if t.ancestorAt(ancestor.depth) == ancestor {
		return true
	}
	for ; t != nil; t = t.Parent {
		if t.same(ancestor) {
			return true
		}
	}
	return false
}

func (t *Type) ancestorAt(depth int) *Type {
	for t != nil && t.depth > depth {
		if t.jump != nil && t.jump.depth >= depth {
			t = t.jump
		} else {
			t = t.Parent
		}
	}
	return t
}

// same sees through a file that was checked twice, and through the editions
// of the Simple Profile.
func (t *Type) same(other *Type) bool {
	return t == other || t.File.identity == other.File.identity && t.ID == other.ID
}

// BuiltIn reports whether the type comes with Libretto.
func (t *Type) BuiltIn() bool { return t.File.identity == builtInIdentity }

// ShortName returns the last part of a dotted name.
func (t *Type) ShortName() string { return t.Name[strings.LastIndexByte(t.Name, '.')+1:] }

// A Schema is a data type with its further restrictions.
type Schema struct {
	Type        *Type // nil when no type is given
	Description string
	Validation  []*Expr // its own clauses on $value; see Clauses
	KeySchema   *Schema // as given here; see Keys
	EntrySchema *Schema // as given here; see Entries
}

// Base returns the built-in type that values of s have. s may be nil.
func (s *Schema) Base() Base {
	if s == nil || s.Type == nil {
		return AnyBase
	}
	return s.Type.Base
}

// Clauses returns every clause that a value must meet: the type's, then its own.
func (s *Schema) Clauses() []*Expr {
	switch {
	case s == nil:
		return nil
	case s.Type == nil || len(s.Type.Validation) == 0:
		return s.Validation
	}
	return extend(s.Type.Validation, s.Validation...)
}

// Entries returns the schema of a list's or map's entries, or nil if any will do.
func (s *Schema) Entries() *Schema {
	switch {
	case s == nil:
		return nil
	case s.EntrySchema != nil || s.Type == nil:
		return s.EntrySchema
	}
	return s.Type.EntrySchema
}

// Keys returns the schema of a map's keys, or nil if any text will do.
func (s *Schema) Keys() *Schema {
	switch {
	case s == nil:
		return nil
	case s.KeySchema != nil || s.Type == nil:
		return s.KeySchema
	}
	return s.Type.KeySchema
}

// A Property defines a property, an attribute or a parameter. A template's
// inputs and outputs are parameters.
type Property struct {
	Origin
	Schema
	Name     string
	Metadata Metadata
	Required bool
	Default  *Expr
	Value    *Expr // a fixed value; for an output or an operation's input, its value
	Mapping  *Path // the attribute into which an operation's output goes
	Status   string
}

// Preset returns the value that holds when none is assigned, or nil.
func (p *Property) Preset() *Expr {
	if p.Value != nil {
		return p.Value
	}
	return p.Default
}

// A CapabilityDef is a capability of a node type. Its tables are those of the
// capability type, refined.
type CapabilityDef struct {
	Origin
	Name               string
	Description        string
	Type               *Type
	Properties         Table[*Property]
	Attributes         Table[*Property]
	ValidSources       []*Type
	ValidRelationships []*Type
	Count              Range // 1.x occurrences: how many relationships may end here
}

// A RequirementDef is a requirement of a node type.
type RequirementDef struct {
	Origin
	Name        string
	Description string
	Capability  *Type
	// CapabilityName is set when the definition names a capability of Node.
	CapabilityName string
	Node           *Type
	// Relationship is the relationship type. Where the definition refines it,
	// this is a copy of that type with the refinements. It may be nil.
	Relationship *Type
	Filters      []*Expr
	Count        Range
}

// IsHosting reports whether the requirement places its node on or in the target.
func (d *RequirementDef) IsHosting() bool { return isHosting(d.Name, d.Relationship) }

func isHosting(requirement string, relationship *Type) bool {
	for t := relationship; t != nil; t = t.Parent {
		if t.ShortName() == "HostedOn" {
			return true
		}
	}
	return requirement == "host"
}

// An Interface is a set of operations, with all that types and templates have
// added to it.
type Interface struct {
	Origin
	Name          string
	Description   string
	Type          *Type
	Inputs        Table[*Property]
	Operations    Table[*Operation]
	Notifications Table[*Operation]
}

// An Operation is an operation or a notification. The value assigned to an
// input is that input's Value.
type Operation struct {
	Origin
	Name           string
	Description    string
	Implementation *Implementation
	Inputs         Table[*Property]
	Outputs        Table[*Property]
}

// An Implementation names the artifacts that carry out an operation.
type Implementation struct {
	Primary      *Artifact
	Dependencies []*Artifact
	Timeout      int64  // seconds, or 0
	Host         string // 1.x operation_host
}

// An Artifact is a file that a node needs.
type Artifact struct {
	Origin
	Name        string // empty when defined inside an implementation
	Description string
	Type        *Type  // nil when only a file name is given
	Location    string // as written; see Path
	Computed    *Expr  // in place of Location, where a function gives it
	Repository  string // the repository's URL, if one is named
	DeployPath  string
	Version     string
	Checksum    string
	Algorithm   string
	Properties  Table[*Assignment]
}

// extend appends without ever writing to list's array, which others may share.
func extend[T any](list []T, more ...T) []T {
	return append(list[:len(list):len(list)], more...)
}
