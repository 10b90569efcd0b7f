// Package inventoryview holds the pages on which the inventory is browsed, and resources are registered.
package inventoryview

import (
	"maps"
	"slices"

	"libretto/catalog/form"
	"libretto/catalog/inventory"
	"libretto/internal/auth"
	"libretto/internal/plan"
	"libretto/internal/tosca"
	"libretto/views/ui"
)

// A Picker is the page on which a registration begins, with a type or a file.
type Picker struct {
	Libraries []ui.Option
	Types     []ui.Option
	Teams     []auth.Team
	Form      ui.Form
}

// An Editor is the form for one registered node.
type Editor struct {
	Title, Action, Cancel string
	Kind                  *inventory.Kind
	State                 *form.State
	Teams                 []auth.Team
	Own                   ui.Form
}

func crumb() ui.Link { return ui.Link{Label: "Inventory", Href: "/inventory"} }

func teamOptions(teams []auth.Team) []ui.Option {
	options := make([]ui.Option, len(teams))
	for i, team := range teams {
		options[i] = ui.Option{Value: team.ID, Label: team.Name}
	}
	return options
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// usage words how much of a capacity is taken, in the unit in which the capacity is written.
func usage(n *inventory.Node, a inventory.Allocation) string {
	values := n.Properties
	if a.Capability != "" {
		values = n.Capabilities[a.Capability]
	}
	taken := a.Taken
	if scalar, ok := values[a.Property].(tosca.Scalar); ok && scalar.Quantity != 0 {
		taken = taken * scalar.Number / scalar.Quantity
	}
	return tosca.Format(taken) + " of " + tosca.Format(values[a.Property])
}

func slotName(s plan.Slot) string {
	if s.Capability == "" {
		return s.Property
	}
	return s.Capability + "." + s.Property
}
