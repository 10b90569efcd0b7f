// Package target knows the places where a plan is realised, and the states in
// which a service can be there.
package target

// InventoryOnly is the built-in target. It records a plan's nodes in the
// inventory, and starts nothing.
const InventoryOnly = "inventory"

// State says how far a target has got with a service.
type State string

// The states. InventoryOnly has no work to do, and so knows only the first three.
const (
	Recorded State = "recorded" // its nodes are in the inventory; nothing is known to run
	Waiting  State = "waiting"  // something that it needs does not exist yet
	Removed  State = "removed"

	Creating State = "creating"
	Running  State = "running"
	Updating State = "updating"
	Removing State = "removing"
	Faulty   State = "failed" // the last creation, update or removal has failed
)

// Busy reports whether the state is one of a target at work.
func (s State) Busy() bool { return s == Creating || s == Updating || s == Removing }

// States lists the states in the order of a service's life.
func States() []State {
	return []State{Waiting, Recorded, Creating, Running, Updating, Faulty, Removing, Removed}
}
