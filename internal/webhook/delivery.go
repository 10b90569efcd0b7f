package webhook

import (
	"context"
	"time"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

const (
	// KeptDays is how long a delivery is kept, whatever has become of it.
	KeptDays = 14
	pageSize = 25
	// sweepSize keeps a sweep from holding up other writes.
	sweepSize = 1000
)

// State says how far a delivery has got.
type State string

// The states.
const (
	Waiting   State = "waiting"
	Delivered State = "delivered"
	Failed    State = "failed"
)

// Delivery is one event on its way to one webhook.
type Delivery struct {
	ID          string     `json:"id" doc:"Sent as webhook-id, and the same in every attempt."`
	Type        Type       `json:"type"`
	State       State      `json:"state" enum:"waiting,delivered,failed"`
	Payload     string     `json:"payload" doc:"The body, exactly as it is signed."`
	CreatedAt   time.Time  `json:"created_at"`
	DueAt       *time.Time `json:"due_at,omitempty" doc:"When it is tried next."`
	Attempts    int        `json:"attempts"`
	AttemptedAt *time.Time `json:"attempted_at,omitempty"`
	Status      int        `json:"status,omitempty" doc:"The HTTP status of the last attempt, if it was answered."`
	Outcome     string     `json:"outcome,omitempty" doc:"The result of the last attempt, in words."`

	subject string
}

const selectDeliveries = `
	SELECT id, type, subject, payload, created_at, due_at, attempts, attempted_at, status, outcome
	FROM webhook_deliveries WHERE webhook_id = $1`

func scanDelivery(row store.Row) (Delivery, error) {
	d := Delivery{State: Failed}
	err := row.Scan(&d.ID, &d.Type, &d.subject, &d.Payload, &d.CreatedAt, &d.DueAt, &d.Attempts, &d.AttemptedAt, &d.Status, &d.Outcome)
	if d.DueAt != nil {
		d.State = Waiting
	} else if accepted(d.Status) {
		d.State = Delivered
	}
	return d, err
}

// Filter narrows the list of deliveries.
type Filter struct {
	Undelivered bool   `query:"undelivered" doc:"Leave out those that were accepted."`
	Before      string `query:"before"`
}

// Deliveries returns a page of a webhook's deliveries, newest first, and the Before of the next page if there is one.
func (ws *Webhooks) Deliveries(ctx context.Context, actor auth.Actor, id string, f Filter) (page []Delivery, next string, err error) {
	if _, err := ws.Get(ctx, actor, id); err != nil {
		return nil, "", err
	}
	query, args := selectDeliveries, store.Args{id}
	if f.Undelivered {
		query += ` AND status NOT BETWEEN 200 AND 299`
	}
	if f.Before != "" {
		query += ` AND id < ` + args.Add(f.Before)
	}
	query += ` ORDER BY id DESC LIMIT ` + args.Add(pageSize+1)
	page, err = store.All(ctx, ws.db, scanDelivery, query, args...)
	page, next = store.Page(page, pageSize, func(d Delivery) string { return d.ID })
	return page, next, err
}

// Test sends an event of its own type at once, even to a disabled webhook, and does not try it again.
func (ws *Webhooks) Test(ctx context.Context, actor auth.Actor, id string) (Delivery, error) {
	w, err := ws.Get(ctx, actor, id)
	if err != nil {
		return Delivery{}, err
	}
	eventID, now := store.NewID(), store.Now()
	payload, err := Event{Type: testEvent, Data: map[string]string{"id": id, "name": w.Name, "actor": actor.Name}}.payload(now)
	if err != nil {
		return Delivery{}, err
	}
	err = ws.db.Write(ctx, func(tx *store.Tx) error {
		return tx.Exec(ctx, `INSERT INTO webhook_deliveries (webhook_id, id, type, subject, payload, created_at) VALUES ($1, $2, $3, $1, $4, $5)`,
			id, eventID, string(testEvent), payload, now)
	})
	if store.IsReferenced(err) {
		return Delivery{}, errNoWebhook()
	} else if err != nil {
		return Delivery{}, err
	}
	return ws.Redeliver(ctx, actor, id, eventID)
}

// Redeliver sends a delivery at once, and returns what came of it. If it was waiting and fails, it goes on waiting.
func (ws *Webhooks) Redeliver(ctx context.Context, actor auth.Actor, id, deliveryID string) (Delivery, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return Delivery{}, err
	}
	to, err := ws.receiver(ctx, id)
	if err != nil {
		return Delivery{}, err
	}
	d, err := ws.delivery(ctx, id, deliveryID)
	if err != nil {
		return Delivery{}, err
	}
	ctx = context.WithoutCancel(ctx) // what was sent is noted, whether or not the admin waits
	result := ws.post(ctx, to, d)
	if err := ws.db.Write(ctx, func(tx *store.Tx) error { return result.note(ctx, tx, id, d.DueAt) }); err != nil {
		return Delivery{}, err
	}
	return ws.delivery(ctx, id, deliveryID)
}

func (ws *Webhooks) delivery(ctx context.Context, id, deliveryID string) (Delivery, error) {
	d, err := scanDelivery(ws.db.QueryRow(ctx, selectDeliveries+` AND id = $2`, id, deliveryID))
	if store.IsMissing(err) {
		err = fault.New(fault.NotFound, "There is no such delivery. They are kept for %d days.", KeptDays)
	}
	return d, err
}

// note stores an attempt. If it failed, the next is due at retry, unless the delivery has ended meanwhile.
func (a attempt) note(ctx context.Context, tx *store.Tx, webhookID string, retry *time.Time) error {
	if accepted(a.status) {
		retry = nil
	}
	return tx.Queue(ctx, `
		UPDATE webhook_deliveries SET attempts = attempts + 1, attempted_at = $3, status = $4, outcome = $5,
			due_at = CASE WHEN due_at IS NULL THEN due_at ELSE $6 END
		WHERE webhook_id = $1 AND id = $2`, webhookID, a.of.ID, a.at, a.status, a.outcome, retry)
}

// Sweep removes old deliveries.
func (ws *Webhooks) Sweep(ctx context.Context) (err error) {
	for removed := int64(sweepSize); err == nil && removed == sweepSize; {
		err = ws.db.Write(ctx, func(tx *store.Tx) (err error) {
			removed, err = tx.Change(ctx, `
				DELETE FROM webhook_deliveries WHERE (webhook_id, id) IN (
					SELECT webhook_id, id FROM webhook_deliveries WHERE created_at < $1 LIMIT $2)`, store.Now().AddDate(0, 0, -KeptDays), sweepSize)
			return err
		})
	}
	return err
}
