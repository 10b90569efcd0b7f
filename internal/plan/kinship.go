package plan

import (
	"fmt"
	"slices"

	"libretto/internal/tosca"
)

// Serves reports whether a template that stands in for the offered type is tried for a node of the other.
func Serves(offered, node *tosca.Type) bool { return typeDistance(node, offered) >= 0 }

// typeDistance ranks what a substitute offers for what a node is: the same
// type, then a subtype, then an ancestor. It is -1 for one that cannot serve.
func typeDistance(node, offered *tosca.Type) int {
	const ancestors = 1 << 20
	if offered == nil {
		return -1
	}
	if steps := slices.Index(offered.Lineage(), node.ID); steps >= 0 {
		return steps
	}
	if steps := slices.Index(node.Lineage(), offered.ID); steps >= 0 && offered.ID != "tosca.nodes.Root" {
		return ancestors + steps
	}
	return -1
}

// mereNamesake objects to an offered type that serves the node's only in name.
// Two templates define their types apart, so one definition may be a later
// edition of the other, with more parts; but then the other has none of its own.
func mereNamesake(node, offered *tosca.Type) string {
	if ancestor := ancestorNamed(offered, node.ID); ancestor != nil {
		offered = ancestor
	} else {
		node = ancestorNamed(node, offered.ID)
	}
	if node == nil || node == offered || node.BuiltIn() && offered.BuiltIn() {
		return ""
	}
	lacking, extra := partOnlyOf(node, offered), partOnlyOf(offered, node)
	if lacking == "" || extra == "" {
		return ""
	}
	return fmt.Sprintf("its %s is another type of that name, which has %s and lacks %s", offered.Name, extra, lacking)
}

func ancestorNamed(t *tosca.Type, id string) *tosca.Type {
	for t != nil && t.ID != id {
		t = t.Parent
	}
	return t
}

// partOnlyOf names a part of a node type that the other does not have. What the
// Simple Profile defines is left out, as its editions differ both ways.
func partOnlyOf(t, other *tosca.Type) string {
	standard := t
	for standard != nil && !standard.BuiltIn() {
		standard = standard.Parent
	}
	if standard == nil {
		standard = &tosca.Type{}
	}
	for _, name := range t.Properties.Names() {
		if !other.Properties.Has(name) && !standard.Properties.Has(name) {
			return fmt.Sprintf("the property %q", name)
		}
	}
	for _, name := range t.Capabilities.Names() {
		if !other.Capabilities.Has(name) && !standard.Capabilities.Has(name) {
			return fmt.Sprintf("the capability %q", name)
		}
	}
	for _, name := range t.Requirements.Names() {
		if !other.Requirements.Has(name) && !standard.Requirements.Has(name) {
			return fmt.Sprintf("the requirement %q", name)
		}
	}
	return ""
}
