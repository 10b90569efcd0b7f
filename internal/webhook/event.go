// Package webhook tells other systems what happens to versions and services.
//
// An event is stored by the transaction that causes it, once for each webhook
// that takes it, and then posted until its receiver accepts it. Requests are
// signed as the Standard Webhooks specification describes.
package webhook

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"libretto/internal/store"
)

// Type says what has happened. Its first part is the kind of thing to which it happened.
type Type string

// The types of event.
const (
	VersionSubmitted        Type = "version.submitted"
	VersionCommented        Type = "version.commented"
	VersionChangesRequested Type = "version.changes_requested"
	VersionWithdrawn        Type = "version.withdrawn"
	VersionPublished        Type = "version.published"
	VersionDeprecated       Type = "version.deprecated"
	VersionRetired          Type = "version.retired"
	VersionReinstated       Type = "version.reinstated"

	ServiceOrdered          Type = "service.ordered"
	ServiceChanged          Type = "service.changed"
	ServiceRemovalRequested Type = "service.removal_requested"
	ServiceWaiting          Type = "service.waiting"
	ServiceRecorded         Type = "service.recorded"
	ServiceRunning          Type = "service.running"
	ServiceFailed           Type = "service.failed"
	ServiceRemoved          Type = "service.removed"

	testEvent Type = "webhook.test"
)

// About returns the kind of thing to which such an event happens: "version" or "service".
func (t Type) About() string {
	kind, _, _ := strings.Cut(string(t), ".")
	return kind
}

// A Choice is a type that a webhook can take.
type Choice struct {
	Type    Type
	Meaning string
}

// Choices lists them all.
var Choices = []Choice{
	{VersionSubmitted, "A version is put up for review."},
	{VersionCommented, "Someone comments on it."},
	{VersionChangesRequested, "A reviewer sends it back."},
	{VersionWithdrawn, "It is taken out of review."},
	{VersionPublished, "It is approved or imported."},
	{VersionDeprecated, "Its use is discouraged."},
	{VersionRetired, "It can no longer be ordered."},
	{VersionReinstated, "It is published again."},
	{ServiceOrdered, "An order is accepted."},
	{ServiceChanged, "Its inputs, version, plan or name change."},
	{ServiceRemovalRequested, "Someone asks for its removal."},
	{ServiceWaiting, "It needs something that is missing."},
	{ServiceRecorded, "It is in the inventory, with no target."},
	{ServiceRunning, "Its target has carried it out."},
	{ServiceFailed, "Its target could not do so."},
	{ServiceRemoved, "It is gone."},
}

// Event is something that has happened.
type Event struct {
	Type    Type
	Subject string // the id of what it happened to
	Data    any    // sent as JSON; never a secret, an input's value, or a text that could quote one
}

func (e Event) payload(at time.Time) (string, error) {
	text, err := json.Marshal(struct {
		Type      Type      `json:"type"`
		Timestamp time.Time `json:"timestamp"`
		Data      any       `json:"data"`
	}{e.Type, at, e.Data})
	return string(text), err
}

// Emit stores an event for the webhooks that take it, as part of the transaction that makes it happen.
func Emit(ctx context.Context, tx *store.Tx, e Event) error {
	now := store.Now()
	payload, err := e.payload(now)
	if err != nil {
		return err
	}
	return tx.Queue(ctx, `
		INSERT INTO webhook_deliveries (webhook_id, id, type, subject, payload, created_at, due_at)
		SELECT w.id, $1, e.type, $2, $3, $4, $4 FROM webhook_events e JOIN webhooks w ON w.id = e.webhook_id
		WHERE e.type = $5 AND NOT w.disabled`, store.NewID(), e.Subject, payload, now, string(e.Type))
}
