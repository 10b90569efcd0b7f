package target

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"libretto/internal/prose"
)

// A Driver works on one target. It is safe for concurrent use on different
// services, and keeps no state that matters: any call may be cut off at any
// point, and be made again by another process.
//
// Only Drift waits for the target's work. To realise a service, call Apply and
// then Observe, until the phase is Ready or Failed.
type Driver interface {
	// Test signs in, checks that the credentials allow what a service needs,
	// and asks what the target has to offer. It leaves nothing behind.
	Test(ctx context.Context) (*Connection, error)
	// Apply has the target start on a translation, and on pruning what it no
	// longer holds. It does no harm where the target has that translation
	// already or is working on it, and tries again where it has failed. While
	// the target is busy with another, the error is temporary.
	Apply(ctx context.Context, s Service, t *Translation) error
	// Observe says how far the target has got with a translation.
	Observe(ctx context.Context, s Service, t *Translation) (*Status, error)
	// Losses names the nodes with stored data that going from one translation
	// to another would replace or delete. It asks the target nothing.
	Losses(from, to *Translation) ([]Finding, error)
	// Obstacles names the nodes for which the target would refuse to go from one
	// translation to another, as for a disk that gets smaller. It asks the target nothing.
	Obstacles(from, to *Translation) ([]Finding, error)
	// Holds reports whether the target has anything of a service.
	Holds(ctx context.Context, s Service) (bool, error)
	// Drift says where what is really there differs from a translation that was Ready.
	Drift(ctx context.Context, s Service, t *Translation) ([]Finding, error)
	// Repair is Apply that also puts right what Drift finds. Observe follows it.
	Repair(ctx context.Context, s Service, t *Translation) error
	// Remove has the target delete all that the service owns there. Call it
	// until it reports that all is gone.
	Remove(ctx context.Context, s Service) (gone bool, err error)
}

// A Connection is the result of a test that went well.
type Connection struct {
	// Summary is a line for the admin: as whom, where, which version.
	Summary  string   `json:"summary"`
	Warnings []string `json:"warnings,omitempty"`
	// Offer is the kind's own account of what the target has, such as flavors
	// or kinds of object. It holds no secret. Keep it for Request.Offer.
	Offer json.RawMessage `json:"offer,omitempty"`
}

// Phase says how far a target has got with a service, or with one of its nodes.
type Phase string

// The phases.
const (
	// Pending means that the target has not started. For a service it means that
	// the target lacks this translation, or a part of it: Apply is due.
	Pending Phase = "pending"
	Working Phase = "working"
	Ready   Phase = "ready"
	Failed  Phase = "failed"
)

// Status is what a target reports of a service. It holds no secret.
type Status struct {
	Phase Phase `json:"phase"`
	// Reason is the target's own, for a failure or a delay.
	Reason string `json:"reason,omitempty"`
	// Nodes has, by id, the nodes of the plan that the target realises.
	Nodes map[string]NodeStatus `json:"nodes,omitempty"`
	// Attributes is for plan.Request.Reported, and complete once Phase is Ready.
	Attributes map[string]map[string]any `json:"attributes,omitempty"`
	// Outputs has those that only the target can compute, such as a script's
	// results. They go over the outputs of a plan that is made with Attributes.
	Outputs map[string]any `json:"outputs,omitempty"`
}

// NodeStatus is what a target reports of one node.
type NodeStatus struct {
	Phase  Phase  `json:"phase"`
	Reason string `json:"reason,omitempty"`
}

// A Finding is a loss, an obstacle or a drift, in a sentence for consumers.
type Finding struct {
	Node    string `json:"node,omitempty"`
	Message string `json:"message"`
}

func (f Finding) String() string {
	if f.Node == "" {
		return f.Message
	}
	return prose.Name(f.Node) + ": " + f.Message
}

// Shrunk is the obstacle of a node whose disk would get smaller.
func Shrunk(node string) Finding {
	return Finding{Node: node, Message: "A disk can grow, but cannot be made smaller. Keep its size, or raise it."}
}

// An Error is a driver's failure, in words that may be shown and logged.
type Error struct {
	Message string
	// Node is the id of the node at fault, where the target says.
	Node string
	// Temporary is set if the same call may work later, with nothing changed.
	Temporary bool
}

func (e *Error) Error() string { return e.Message }

// Refused returns an error that no retry will help.
func Refused(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...)}
}

// Unavailable returns an error that may pass.
func Unavailable(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...), Temporary: true}
}

// CanRetry reports whether a retry can help. It can unless a driver says otherwise.
func CanRetry(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return err != nil && (!ok || failure.Temporary)
}
