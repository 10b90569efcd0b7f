package plan

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"libretto/internal/tosca"
)

// A Resource is a node of the inventory, as plain data.
type Resource struct {
	ID   string `json:"id"`
	Name string `json:"name"` // what people choose it by
	Type string `json:"type"`
	// Lineage has the IDs of the type and its ancestors, nearest first.
	Lineage      []string     `json:"lineage"`
	Properties   Typed        `json:"properties,omitempty"`
	Attributes   Typed        `json:"attributes,omitempty"`
	Capabilities []Capability `json:"capabilities,omitempty"`
	Links        []Link       `json:"links,omitempty"`
	// Allocated has what others have taken, in canonical units. It changes
	// while the rest does not, so it is left out of the JSON.
	Allocated map[Slot]float64 `json:"-"`
}

// A Capability is one of a Resource's.
type Capability struct {
	Name       string   `json:"name"`
	Lineage    []string `json:"lineage"`
	Properties Typed    `json:"properties,omitempty"`
	// Sources has the IDs of the node types that may target it. Empty allows all.
	Sources []string `json:"sources,omitempty"`
	// Internal is set when only the nodes of its own service may target it.
	Internal bool `json:"internal,omitempty"`
}

// A Link is a relationship from one resource to another, for filters to follow.
type Link struct {
	Requirement string `json:"requirement"`
	Target      string `json:"target"`
	Capability  string `json:"capability,omitempty"`
	Hosting     bool   `json:"hosting,omitempty"`
}

// A Slot names a property of a capability or, with no Capability, of a node.
type Slot struct {
	Capability string `json:"capability,omitempty"`
	Property   string `json:"property"`
}

func (r *Resource) capability(name string) *Capability {
	for i := range r.Capabilities {
		if r.Capabilities[i].Name == name {
			return &r.Capabilities[i]
		}
	}
	return nil
}

// Value returns a property, or nil.
func (r *Resource) Value(s Slot) any {
	if s.Capability == "" {
		return r.Properties[s.Property]
	}
	if c := r.capability(s.Capability); c != nil {
		return c.Properties[s.Property]
	}
	return nil
}

// Load returns the share, from 0 to 1, that is allocated of the fullest
// property that s names. An empty field of s stands for any.
func (r *Resource) Load(s Slot) float64 {
	load := 0.0
	for slot, used := range r.Allocated {
		if s.Capability != "" && s.Capability != slot.Capability || s.Property != "" && s.Property != slot.Property {
			continue
		}
		if capacity, ok := Amount(r.Value(slot)); ok && capacity > 0 {
			load = max(load, used/capacity)
		}
	}
	return load
}

// Amount returns a value that can be allocated, in its canonical unit.
func Amount(v any) (float64, bool) {
	switch v := v.(type) {
	case int64:
		return float64(v), true
	case float64:
		return v, !math.IsNaN(v) && !math.IsInf(v, 0)
	case tosca.Scalar:
		return v.Quantity, !math.IsInf(v.Quantity, 0)
	}
	return 0, false
}

// Fits reports whether a total of allocations stays within a capacity. It
// forgives rounding, so that three times 0.1 fits in 0.3.
func Fits(total, capacity float64) bool { return total <= capacity+1e-14*math.Abs(capacity) }

// Resources returns the nodes that a plan from Make brings into being, for an
// inventory to hold, with the plan's own allocations from them. id gives the
// ID of the resource for the id of a node. Secrets are sealed: a plan that
// reads one from the inventory gets a pending value.
func (p *Plan) Resources(id func(node string) string) []*Resource {
	var resources []*Resource
	byNode := make(map[string]*Resource, len(p.Nodes))
	for _, n := range p.Nodes {
		if n.Template == nil || n.State == Waiting {
			continue
		}
		r := &Resource{ID: id(n.ID), Name: n.ID, Type: n.Type, Lineage: n.Lineage,
			Properties: sealed(n.Properties), Attributes: sealed(n.Attributes)}
		for name, def := range n.Template.Type.Capabilities.All() {
			c := Capability{Name: name, Properties: sealed(n.Capabilities[name]), Sources: validSources(def),
				Internal: onlyFrom(n.Template, name, "internal")}
			// The substituted node offers this one. To offer it twice would double its capacity.
			if !slices.Contains(n.mapped, name) {
				c.Lineage = def.Type.Lineage()
			}
			r.Capabilities = append(r.Capabilities, c)
		}
		resources, byNode[n.ID] = append(resources, r), r
	}
	for _, rel := range p.Relationships {
		target, existing := strings.CutPrefix(rel.Target, InventoryPrefix)
		if !existing {
			target = id(target)
		}
		if r := byNode[rel.Source]; r != nil {
			r.Links = append(r.Links, Link{rel.Requirement, target, rel.Capability, rel.Hosting})
		}
	}
	for _, a := range p.Allocations {
		if r := byNode[a.Target]; r != nil {
			if r.Allocated == nil {
				r.Allocated = map[Slot]float64{}
			}
			r.Allocated[a.Slot] += a.Amount
		}
	}
	return resources
}

func validSources(def *tosca.CapabilityDef) []string {
	types := def.ValidSources
	if len(types) == 0 && def.Type != nil {
		types = def.Type.ValidSources
	}
	var ids []string
	for _, t := range types {
		ids = append(ids, t.ID)
	}
	return ids
}

// sealed copies values without the contents of their secrets.
func sealed(values map[string]any) map[string]any {
	if len(values) == 0 {
		return nil
	}
	safe := make(map[string]any, len(values))
	for name, v := range values {
		if _, secret := v.(Secret); secret {
			v = Secret{}
		}
		safe[name] = v
	}
	return safe
}

// Typed is like Values, but its JSON keeps the types of versions, timestamps
// and scalars, which a filter needs to compare them with no template at hand.
type Typed map[string]any

// MarshalJSON writes a value that JSON has no type for as {"$as": type, "text": value}.
func (t Typed) MarshalJSON() ([]byte, error) {
	return Values(mapLeaves(map[string]any(t), tag).(map[string]any)).MarshalJSON()
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (t *Typed) UnmarshalJSON(data []byte) error {
	var values Values
	if err := json.Unmarshal(data, &values); err != nil {
		return err
	}
	for name, v := range values {
		values[name] = mapLeaves(v, untag)
	}
	*t = Typed(values)
	return nil
}

// mapLeaves copies v, with each part that change accepts replaced.
func mapLeaves(v any, change func(any) (any, bool)) any {
	if changed, ok := change(v); ok {
		return changed
	}
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, entry := range v {
			list[i] = mapLeaves(entry, change)
		}
		return list
	case map[string]any:
		entries := make(map[string]any, len(v))
		for key, entry := range v {
			entries[key] = mapLeaves(entry, change)
		}
		return entries
	}
	return v
}

func tag(v any) (any, bool) {
	var as string
	switch v := v.(type) {
	case tosca.Version:
		as = "version"
	case tosca.Timestamp:
		as = "timestamp"
	case tosca.Scalar:
		as = v.Units.Canonical
		for _, unit := range v.Units.List {
			as += fmt.Sprintf(",%s=%g", unit.Name, unit.Multiplier)
		}
	default:
		return nil, false
	}
	return map[string]any{"$as": as, "text": tosca.Format(v)}, true
}

func untag(v any) (any, bool) {
	entries, _ := v.(map[string]any)
	as, ok := entries["$as"].(string)
	if !ok || len(entries) != 2 {
		return nil, false
	}
	var t tosca.Type
	switch as {
	case "version":
		t.Base = tosca.VersionBase
	case "timestamp":
		t.Base = tosca.TimestampBase
	default:
		canonical, list, _ := strings.Cut(as, ",")
		t.Base, t.Units = tosca.ScalarBase, &tosca.Units{Canonical: canonical}
		for unit := range strings.SplitSeq(list, ",") {
			name, text, _ := strings.Cut(unit, "=")
			multiplier, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return nil, false
			}
			t.Units.List = append(t.Units.List, tosca.Unit{Name: name, Multiplier: multiplier})
		}
	}
	typed, violations := tosca.Convert(entries["text"], &tosca.Schema{Type: &t}, nil)
	return typed, len(violations) == 0
}

// onlyFrom reports whether a capability's directives allow just one side:
// "internal" or "external".
func onlyFrom(n *tosca.Node, capability, side string) bool {
	c := n.Capabilities.Get(capability)
	return c != nil && len(c.Directives) == 1 && c.Directives[0] == side
}
