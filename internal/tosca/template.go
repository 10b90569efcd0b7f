package tosca

import (
	"errors"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Dialect is a version of the TOSCA language. Later ones compare greater.
type Dialect uint8

// The dialects.
const (
	V10 Dialect = iota + 1
	V11
	V12
	V13
	V20
)

// String returns the value of tosca_definitions_version.
func (d Dialect) String() string {
	return [...]string{"", "tosca_simple_yaml_1_0", "tosca_simple_yaml_1_1", "tosca_simple_yaml_1_2", "tosca_simple_yaml_1_3", "tosca_2_0"}[d]
}

// A Template is a checked bundle. With errors in it, it holds all that could
// still be understood, and a type that was not found is nil.
type Template struct {
	*File // the entry
	// Problems are in the order of files and lines.
	Problems []Problem
	// Files are the entry and all that it imports, built-in profiles aside.
	Files []*File
	// Resolved lists what the Resolver supplied, and Missing what nobody could.
	Resolved, Missing []Ref

	// Topology is the service_template or topology_template; its Key is nil
	// in a file that has none.
	Topology            Origin
	TopologyDescription string
	Inputs              Table[*Property]
	Outputs             Table[*Property]
	Nodes               Table[*Node]
	Relationships       Table[*Entity]
	Groups              Table[*Group]
	Policies            Table[*Group]
	Workflows           Table[*Workflow]
	Substitution        *Substitution
	// References lists each place in the entry file that names one of the above.
	References []Reference

	// bundles is here and not in File, which other bundles may share.
	bundles map[*File]*Bundle
}

// Content returns the file of an artifact, if the bundle that names it has it.
func (t *Template) Content(a *Artifact) ([]byte, bool) {
	bundle := t.bundles[a.File]
	if bundle == nil || a.Location == "" || a.Path() == "" {
		return nil, false
	}
	content, err := place{bundle: bundle, path: a.Path()}.read()
	return content, err == nil
}

// Valid reports whether the template has no errors.
func (t *Template) Valid() bool {
	return !slices.ContainsFunc(t.Problems, func(p Problem) bool { return p.Severity == Error })
}

// Errors returns the problems that are not warnings.
func (t *Template) Errors() []Problem {
	return slices.DeleteFunc(slices.Clone(t.Problems), func(p Problem) bool { return p.Severity != Error })
}

// Err returns the template's errors, one a line, or nil.
func (t *Template) Err() error {
	var all []error
	for _, p := range t.Errors() {
		all = append(all, errors.New(p.String()))
	}
	return errors.Join(all...)
}

// A Reference is a scalar that names something in the same template. Through
// an alias, YAML is the anchored scalar.
type Reference struct {
	To   Referent
	Name string
	YAML *yaml.Node
}

// Referent says what a Reference names.
type Referent uint8

// The things that can be referred to.
const (
	ToNode Referent = iota
	ToInput
	ToOutput
	ToGroup
	ToRelationship
	ToWorkflow
)

// An Assignment gives a property or an attribute its value.
type Assignment struct {
	Key   *yaml.Node
	Def   *Property // nil when the type defines no such thing
	Value *Expr
}

// An Entity is what nodes, relationships, groups and policies share. Its
// tables hold only what the template assigns.
type Entity struct {
	Origin
	Name        string // empty for a relationship written inside a requirement
	Type        *Type
	Description string
	Metadata    Metadata
	Properties  Table[*Assignment]
	Attributes  Table[*Assignment]
	// Interfaces are the type's, with what the template assigns merged in.
	Interfaces Table[*Interface]
}

// Property returns the assigned value of a property, else the type's, else nil.
func (e *Entity) Property(name string) *Expr {
	if e.Type == nil {
		return effective(&e.Properties, &Table[*Property]{}, name)
	}
	return effective(&e.Properties, &e.Type.Properties, name)
}

func effective(assigned *Table[*Assignment], defs *Table[*Property], name string) *Expr {
	if a := assigned.Get(name); a != nil {
		return a.Value
	}
	if def := defs.Get(name); def != nil {
		return def.Preset()
	}
	return nil
}

// The directives of a node. 1.x's "selectable" and "substitutable" are read as
// these, and a 1.x node with a node_filter has Select.
const (
	Create     = "create"
	Select     = "select"
	Substitute = "substitute"
)

// A Node is a node template.
type Node struct {
	Entity
	Directives   []string
	Capabilities Table[*Capability] // only those that the template assigns to
	Requirements []*Requirement     // only those that the template writes
	Artifacts    Table[*Artifact]   // the type's and its own
	Count        *Expr              // nil means one; 1.3's instance_count too
	Filter       *Expr              // SELF is the candidate node
}

// CapabilityProperty returns the assigned value of a capability's property,
// else the type's, else nil.
func (n *Node) CapabilityProperty(capability, name string) *Expr {
	if c := n.Capabilities.Get(capability); c != nil {
		return effective(&c.Properties, &c.Def.Properties, name)
	}
	if n.Type != nil {
		if def := n.Type.Capabilities.Get(capability); def != nil {
			return effective(&Table[*Assignment]{}, &def.Properties, name)
		}
	}
	return nil
}

// Host returns the requirement that places n on another node of the template, or nil.
func (n *Node) Host() *Requirement {
	for _, r := range n.Requirements {
		if r.Target != nil && r.IsHosting() {
			return r
		}
	}
	return nil
}

// A Capability holds what a node template assigns to one of its capabilities.
type Capability struct {
	Origin
	Def        *CapabilityDef
	Properties Table[*Assignment]
	Attributes Table[*Assignment]
	Directives []string
}

// A Requirement is a requirement assignment, with the definition's demands
// merged in. Without a Target it is dangling.
type Requirement struct {
	Origin
	Name   string
	Def    *RequirementDef // never nil
	Target *Node
	Index  *Expr // which of Target's instances, or nil
	// Capability is the capability of Target that fulfils the requirement.
	Capability *CapabilityDef

	NodeType       *Type // what a target must be; each may be unset
	CapabilityType *Type
	CapabilityName string
	Filters        []*Expr // all must hold; SELF is the relationship

	// Relationship is never nil, though its Type may be. Requirements that
	// name one relationship template share it.
	Relationship *Entity
	Count        *Expr // nil means one
	Optional     bool
	Allocation   Table[*Assignment]
	Directives   []string
}

// IsHosting reports whether the requirement places its node on or in the target.
func (r *Requirement) IsHosting() bool { return isHosting(r.Name, r.Relationship.Type) }

// A Group is a group with its members, or a policy with its targets.
type Group struct {
	Entity
	Nodes    []*Node
	Groups   []*Group
	Triggers Table[*Trigger] // a policy's own; its type has more
}

// A Trigger runs activities when an event occurs.
type Trigger struct {
	Origin
	Name        string
	Description string
	Event       string
	Condition   *Expr // 2.0 only; 1.x conditions are checked for form and left in YAML
	Action      []*Activity
}

// A Workflow is an imperative workflow.
type Workflow struct {
	Origin
	Name           string
	Description    string
	Inputs         Table[*Property]
	Outputs        Table[*Property]
	Precondition   *Expr
	Steps          Table[*WorkflowStep]
	Implementation *Implementation
}

// A WorkflowStep runs activities on a node or a group.
type WorkflowStep struct {
	Origin
	Name                 string
	Node                 *Node
	Group                *Group
	Requirement          string // set when the step is about a relationship of Node
	Filters              []*Expr
	Activities           []*Activity
	OnSuccess, OnFailure []string
}

// An Activity is one thing that a step or a trigger does.
type Activity struct {
	Kind   string // delegate, set_state, call_operation or inline
	Name   string // the workflow, the state, or "interface.operation"
	Inputs Table[*Assignment]
}

// A Substitution says how a template stands in for a node of some type.
type Substitution struct {
	Origin
	Type         *Type
	Filter       *Expr // SELF is the node to be substituted
	Properties   []*ValueMapping
	Attributes   []*ValueMapping
	Capabilities []*CapabilityMapping
	Requirements []*RequirementMapping
	Operations   []*OperationMapping
}

// A ValueMapping ties a property of the substituted node to an input, or one
// of its attributes to an output.
type ValueMapping struct {
	Origin
	Path      *Path  // from SELF, the substituted node
	Parameter string // the input or output
	// Value is set in place of Parameter by 1.x files: for a property, the
	// value that the node must have; for an attribute, where it comes from.
	Value *Expr
}

// A CapabilityMapping ties a capability of the substituted node to one inside.
type CapabilityMapping struct {
	Origin
	Name       string
	Node       *Node
	Capability string
}

// A RequirementMapping passes the targets of a requirement of the substituted
// node on to requirements inside.
type RequirementMapping struct {
	Origin
	Name    string
	Count   int64 // how many assignments it takes: 0 when not given, or Unbounded
	Targets []MappedRequirement
}

// A MappedRequirement is a requirement of a node or, with no Requirement, a
// node with the select directive.
type MappedRequirement struct {
	Node        *Node
	Requirement string
}

// An OperationMapping ties an operation of the substituted node to a workflow.
type OperationMapping struct {
	Interface, Operation, Workflow string
}

// Path returns where in its bundle the artifact's file is: relative to the
// file that names it. It returns "" for an artifact that is elsewhere.
func (a *Artifact) Path() string {
	switch {
	case a.Repository != "" || strings.Contains(a.Location, "://"):
		return ""
	case path.IsAbs(a.Location):
		return path.Clean(a.Location[1:])
	}
	return path.Join(path.Dir(a.File.Path), a.Location)
}
