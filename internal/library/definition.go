package library

import (
	"strings"

	"libretto/internal/tosca"
)

// TypeRef names a type as it is seen from a source.
type TypeRef struct {
	Source string `json:"source" doc:"The id of a library file or built-in profile."`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
}

// Ref returns what finds t again through Library.Type.
func (t Type) Ref() TypeRef {
	return TypeRef{Source: t.Source.ID, Kind: t.Kind.String(), Name: t.ImportedName()}
}

// Definition is a type with all that it inherits.
type Definition struct {
	TypeRef
	Description  string    `json:"description,omitempty"`
	DefinedIn    string    `json:"defined_in"`
	Ancestors    []TypeRef `json:"ancestors" doc:"The nearest first."`
	Derived      []TypeRef `json:"derived" doc:"The types that the same source derives from it."`
	Rules        []string  `json:"rules,omitempty" doc:"What a value of a data type must meet."`
	Sources      []TypeRef `json:"valid_sources,omitempty"`
	Targets      []TypeRef `json:"valid_targets,omitempty" doc:"The types of capability, node or member that it may be applied to."`
	Properties   []Member  `json:"properties"`
	Attributes   []Member  `json:"attributes"`
	Capabilities []Member  `json:"capabilities"`
	Requirements []Member  `json:"requirements"`
	Interfaces   []Member  `json:"interfaces"`
	Operations   []Member  `json:"operations"`
}

// Member is a property, attribute, capability, requirement, interface or operation of a type.
type Member struct {
	Name         string   `json:"name"`
	Description  string   `json:"description,omitempty"`
	Type         *TypeRef `json:"type,omitempty" doc:"For a requirement, the capability that it needs."`
	Entries      *TypeRef `json:"entries,omitempty" doc:"The type of the entries of a list or map."`
	Node         *TypeRef `json:"node,omitempty"`
	Relationship *TypeRef `json:"relationship,omitempty"`
	Required     bool     `json:"required"`
	Default      string   `json:"default,omitempty"`
	Rules        []string `json:"rules,omitempty"`
	Parts        []string `json:"parts,omitempty" doc:"The properties of a capability, or the operations of an interface."`
	From         *TypeRef `json:"inherited_from,omitempty"`
}

// Definition describes the type in full.
func (t Type) Definition() Definition {
	d := Definition{
		TypeRef:     t.Ref(),
		Description: strings.TrimSpace(t.Description),
		DefinedIn:   t.File.Name,
		Ancestors:   []TypeRef{},
		Derived:     []TypeRef{},
		Rules:       rules(t.Validation),
		Sources:     t.refs(t.ValidSources),
		Targets:     append(t.refs(t.ValidCapabilities), t.refs(t.ValidTargets)...),

		Properties:   members(t, func(of *tosca.Type) *tosca.Table[*tosca.Property] { return &of.Properties }, t.property),
		Attributes:   members(t, func(of *tosca.Type) *tosca.Table[*tosca.Property] { return &of.Attributes }, t.attribute),
		Capabilities: members(t, func(of *tosca.Type) *tosca.Table[*tosca.CapabilityDef] { return &of.Capabilities }, t.capability),
		Requirements: members(t, func(of *tosca.Type) *tosca.Table[*tosca.RequirementDef] { return &of.Requirements }, t.requirement),
		Interfaces:   members(t, func(of *tosca.Type) *tosca.Table[*tosca.Interface] { return &of.Interfaces }, t.interfaceOf),
		Operations:   members(t, operationsOf, func(o *tosca.Operation) Member { return Member{Description: o.Description} }),
	}
	for parent := t.Parent; parent != nil; parent = parent.Parent {
		d.Ancestors = append(d.Ancestors, *t.ref(parent))
	}
	for _, child := range t.Source.Types {
		if child.Parent == t.Type {
			d.Derived = append(d.Derived, child.Ref())
		}
	}
	return d
}

// members describes one of the type's tables, its own definitions first.
// An inherited one comes from the farthest ancestor that has it unrefined.
func members[T comparable](t Type, table func(*tosca.Type) *tosca.Table[T], describe func(T) Member) []Member {
	own, inherited := []Member{}, []Member{}
	for name, definition := range table(t.Type).All() {
		member := describe(definition)
		member.Name, member.Description = name, strings.TrimSpace(member.Description)
		var from *tosca.Type
		for parent := t.Parent; parent != nil && table(parent).Get(name) == definition; parent = parent.Parent {
			from = parent
		}
		member.From = t.ref(from)
		if from == nil {
			own = append(own, member)
		} else {
			inherited = append(inherited, member)
		}
	}
	return append(own, inherited...)
}

func operationsOf(t *tosca.Type) *tosca.Table[*tosca.Operation] {
	if t.Interface == nil {
		return &tosca.Table[*tosca.Operation]{}
	}
	return &t.Interface.Operations
}

func (t Type) attribute(p *tosca.Property) Member {
	member := Member{Description: p.Description, Type: t.ref(p.Type), Rules: rules(p.Validation)}
	if entries := p.Entries(); entries != nil {
		member.Entries = t.ref(entries.Type)
	}
	if preset := p.Preset(); preset != nil {
		member.Default = preset.String()
	}
	return member
}

func (t Type) property(p *tosca.Property) Member {
	member := t.attribute(p)
	member.Required = p.Required && p.Preset() == nil
	return member
}

func (t Type) capability(c *tosca.CapabilityDef) Member {
	return Member{Description: c.Description, Type: t.ref(c.Type), Parts: c.Properties.Names()}
}

func (t Type) requirement(r *tosca.RequirementDef) Member {
	return Member{Description: r.Description, Type: t.ref(r.Capability), Node: t.ref(r.Node), Relationship: t.ref(r.Relationship), Required: r.Count.Min > 0}
}

func (t Type) interfaceOf(i *tosca.Interface) Member {
	return Member{Description: i.Description, Type: t.ref(i.Type), Parts: i.Operations.Names()}
}

// ref names another type as t's source sees it, or else in the built-in profile from which a lenient check took it.
func (t Type) ref(other *tosca.Type) *TypeRef {
	if other == nil {
		return nil
	}
	ref := Type{Type: other, Source: t.Source}.Ref()
	if t.Source.lookup(other.Kind, ref.Name) == nil {
		for _, file := range tosca.BuiltIns() {
			if name := file.NameOf(other); name != "" {
				ref.Source, ref.Name = file.Name, name
			}
		}
	}
	return &ref
}

func (t Type) refs(others []*tosca.Type) []TypeRef {
	var refs []TypeRef
	for _, other := range others {
		if other != nil {
			refs = append(refs, *t.ref(other))
		}
	}
	return refs
}

func rules(clauses []*tosca.Expr) []string {
	var worded []string
	for _, rule := range tosca.Rules(clauses...) {
		worded = append(worded, rule.Demand())
	}
	return worded
}
