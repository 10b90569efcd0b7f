// Package target knows the places where a plan is realised, and the states in
// which a service can be there.
package target

import "libretto/internal/plan"

// InventoryOnly is the built-in target. It records a plan's nodes in the
// inventory, and starts nothing.
const InventoryOnly = "inventory"

// State says how far a target has got with a service.
type State string

// The states.
const (
	Recorded State = "recorded" // its nodes are in the inventory; nothing is known to run
	Waiting  State = "waiting"  // something that it needs does not exist yet
	Removed  State = "removed"
)

// States lists the states in the order of a service's life.
func States() []State { return []State{Waiting, Recorded, Removed} }

// Record returns the state in which InventoryOnly leaves a service. Having no
// work to do, it gets there in the transaction that stores the desired state.
func Record(p *plan.Plan, shouldExist bool) State {
	switch {
	case !shouldExist:
		return Removed
	case p.Waits():
		return Waiting
	}
	return Recorded
}
