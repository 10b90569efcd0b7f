package plan

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"libretto/internal/tosca"
)

// An Inventory holds the nodes that exist already, as one team may see them.
// When a service is planned again, it must leave out that service's own nodes
// and allocations.
type Inventory interface {
	// Find yields every resource that meets q, in the order of q.Compare. It
	// may yield others too, as the planner checks each one. The planner stops
	// as soon as it has enough, and may call Get before it does.
	Find(ctx context.Context, q Query) iter.Seq2[*Resource, error]
	// Get returns the resource with that ID, or nil.
	Get(ctx context.Context, id string) (*Resource, error)
}

// A Query is the part of a selection that an index can answer.
type Query struct {
	// NodeType and CapabilityType are IDs of types, and CapabilityName is a
	// capability's name. Each may be empty.
	NodeType, CapabilityType, CapabilityName string
	// Conditions has lists of alternatives. One of each list must hold.
	Conditions [][]Condition
	// Allocate has, by property, the amounts that must still be free. The
	// property is one of the targeted capability, or else of the node.
	Allocate map[string]float64
	Prefer   []Preference
}

// Targeted stands for the name of a capability that has the Query's
// CapabilityType and CapabilityName.
const Targeted = "*"

// A Condition compares a property with a value, as tosca.Compare does. The
// value has the property's type. A property that is unset, pending or secret
// meets no condition.
type Condition struct {
	Capability string // a name, Targeted, or empty for a property of the node
	Property   string
	// Op is equal, greater_than, greater_or_equal, less_than, less_or_equal
	// or valid_values, for which Value is a list.
	Op    string
	Value any
}

// A Preference is one way to rank resources.
type Preference struct {
	By         Ranking
	Capability string // a name, or empty for a property of the node
	Property   string // for the rankings by allocation it may be empty; see Resource.Load
	Value      string // for Equal
}

// Ranking says which resources come first. Those that lack the property come last.
type Ranking string

// The rankings.
const (
	Lowest         Ranking = "lowest"
	Highest        Ranking = "highest"
	Equal          Ranking = "equal"
	LeastAllocated Ranking = "least_allocated"
	MostAllocated  Ranking = "most_allocated"
)

// Compare orders resources by the preferences, and then by ID, byte for byte.
func (q Query) Compare(a, b *Resource) int {
	return cmp.Or(rank(q.Prefer, a, b), cmp.Compare(a.ID, b.ID))
}

func rank(preferences []Preference, a, b *Resource) int {
	for _, p := range preferences {
		if order := p.compare(a, b); order != 0 {
			return order
		}
	}
	return 0
}

func (p Preference) compare(a, b *Resource) int {
	slot := Slot{p.Capability, p.Property}
	switch p.By {
	case LeastAllocated:
		return cmp.Compare(a.Load(slot), b.Load(slot))
	case MostAllocated:
		return cmp.Compare(b.Load(slot), a.Load(slot))
	}
	x, y := a.Value(slot), b.Value(slot)
	if p.By == Equal {
		return trueFirst(equalsText(x, p.Value), equalsText(y, p.Value))
	}
	if order := trueFirst(hasOrder(x), hasOrder(y)); order != 0 {
		return order
	}
	order, ok := tosca.Compare(x, y)
	switch {
	case !ok:
		return 0
	case p.By == Highest:
		return -order
	}
	return order
}

func equalsText(v any, text string) bool {
	_, secret := v.(Secret)
	return v != nil && !secret && (tosca.Equal(v, text) || tosca.Format(v) == text)
}

func hasOrder(v any) bool {
	_, ok := tosca.Compare(v, v)
	return ok
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// Scan is the inventory that looks at every resource in turn.
type Scan struct {
	resources []*Resource // by ID
}

// NewScan returns the inventory of the given resources.
func NewScan(resources []*Resource) *Scan {
	return &Scan{slices.SortedFunc(slices.Values(resources), Query{}.Compare)}
}

// Find yields the resources of the right type, and leaves the rest to the planner.
func (s *Scan) Find(_ context.Context, q Query) iter.Seq2[*Resource, error] {
	return func(yield func(*Resource, error) bool) {
		resources := s.resources
		if len(q.Prefer) > 0 {
			resources = slices.DeleteFunc(slices.Clone(resources), func(r *Resource) bool { return !q.HasType(r) })
			slices.SortFunc(resources, q.Compare)
		}
		for _, r := range resources {
			if q.HasType(r) && !yield(r, nil) {
				return
			}
		}
	}
}

// Get returns the resource with that ID, or nil.
func (s *Scan) Get(_ context.Context, id string) (*Resource, error) {
	i, found := slices.BinarySearchFunc(s.resources, id, func(r *Resource, id string) int { return cmp.Compare(r.ID, id) })
	if !found {
		return nil, nil
	}
	return s.resources[i], nil
}

// HasType reports whether a resource has the node type and the capability that q asks for.
func (q Query) HasType(r *Resource) bool {
	if q.NodeType != "" && !slices.Contains(r.Lineage, q.NodeType) {
		return false
	}
	return q.CapabilityType == "" && q.CapabilityName == "" || slices.ContainsFunc(r.Capabilities, q.targets)
}

func (q Query) targets(c Capability) bool {
	return (q.CapabilityName == "" || q.CapabilityName == c.Name) &&
		(q.CapabilityType == "" || slices.Contains(c.Lineage, q.CapabilityType))
}
