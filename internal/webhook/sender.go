package webhook

import (
	"context"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/logs"
	"libretto/internal/store"
)

// A round is the deliveries to one webhook that are sent under one lease, and noted in one transaction.
const (
	maxRound  = 128
	maxAtOnce = 8
)

// pace is the timing of the sender.
type pace struct {
	// poll is how often the outbox is looked at. Waking the sender instead would cost every order a question to the database.
	poll    time.Duration
	timeout time.Duration // of a request
	// round is how long after its start a round begins requests. Its lease must outlast that and a timeout.
	round, lease time.Duration
	// rest is the pause after a round of which nothing was accepted, so that a backlog does not batter a receiver that is down.
	rest    time.Duration
	retries []time.Duration
}

func usualPace() pace {
	return pace{
		poll: time.Second, timeout: 15 * time.Second, round: 5 * time.Second, lease: 30 * time.Second, rest: 5 * time.Second,
		retries: []time.Duration{5 * time.Second, time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour,
			6 * time.Hour, 12 * time.Hour, 24 * time.Hour, 24 * time.Hour},
	}
}

// Run sends what is due until ctx ends. Each webhook is served on its own, so a
// slow one holds up no other, and by one process at a time, which may be killed.
func (ws *Webhooks) Run(ctx context.Context) {
	var rounds sync.WaitGroup
	defer rounds.Wait()
	roundOver := ws.db.Bell("webhooks")
	for ctx.Err() == nil {
		ids, err := store.Column[string](ctx, ws.db, `
			SELECT id FROM webhooks w WHERE NOT disabled AND leased_until <= $1
			AND EXISTS (SELECT 1 FROM webhook_deliveries WHERE webhook_id = w.id AND due_at <= $1)`, store.Now())
		logTrouble(ctx, err)
		for _, id := range ids {
			lease, err := ws.take(ctx, id)
			if logTrouble(ctx, err); lease != "" {
				rounds.Go(func() {
					defer roundOver.RingHere()
					logTrouble(ctx, ws.serve(ctx, id, lease))
				})
			}
		}
		roundOver.Wait(ctx, ws.poll)
	}
}

// logTrouble passes over a webhook that has been removed meanwhile.
func logTrouble(ctx context.Context, err error) {
	if fault.IsFailure(err) {
		logs.Failure(ctx, "webhooks are held up", err)
	}
}

// take returns a lease on the webhook, or "" if another process was first.
func (ws *Webhooks) take(ctx context.Context, id string) (string, error) {
	lease, taken := store.NewID(), int64(0)
	err := ws.db.Write(ctx, func(tx *store.Tx) (err error) {
		now := store.Now()
		taken, err = tx.Change(ctx, `UPDATE webhooks SET lease = $2, leased_until = $3 WHERE id = $1 AND NOT disabled AND leased_until <= $4`,
			id, lease, now.Add(ws.lease), now)
		return err
	})
	if err != nil || taken == 0 {
		return "", err
	}
	return lease, nil
}

// serve does a round. After an error of the database the lease runs out, and the round is done again.
func (ws *Webhooks) serve(ctx context.Context, id, lease string) error {
	// Stopping ends the requests only, so that what was sent is noted and the lease given back.
	sending, ctx := ctx, context.WithoutCancel(ctx)
	to, err := ws.receiver(ctx, id)
	if err != nil {
		return err
	}
	due, err := store.All(ctx, ws.db, scanDelivery, selectDeliveries+` AND due_at <= $2 ORDER BY due_at, id LIMIT $3`, id, store.Now(), maxRound)
	if err != nil {
		return err
	}
	attempts := ws.postAll(sending, to, due)
	return ws.db.Write(ctx, func(tx *store.Tx) error {
		held, err := tx.Change(ctx, `UPDATE webhooks SET leased_until = $3 WHERE id = $1 AND lease = $2`, id, lease, store.Now().Add(ws.restAfter(attempts)))
		if held == 0 {
			return err
		}
		for _, a := range attempts {
			if err := a.note(ctx, tx, id, ws.retryOf(a)); err != nil {
				return err
			}
		}
		if slices.ContainsFunc(attempts, func(a attempt) bool { return a.status == http.StatusGone }) {
			return to.giveUp(ctx, tx)
		}
		return nil
	})
}

// postAll sends the events of one subject in their order, and those of different subjects side by side.
func (ws *Webhooks) postAll(ctx context.Context, to receiver, due []Delivery) []attempt {
	var subjects []string
	bySubject := map[string][]Delivery{}
	for _, d := range due {
		if bySubject[d.subject] == nil {
			subjects = append(subjects, d.subject)
		}
		bySubject[d.subject] = append(bySubject[d.subject], d)
	}
	var posting errgroup.Group
	posting.SetLimit(maxAtOnce)
	attempts, start := make([][]attempt, len(subjects)), time.Now()
	for i, subject := range subjects {
		posting.Go(func() error {
			for _, d := range bySubject[subject] {
				if time.Since(start) > ws.round {
					break
				}
				a := ws.post(ctx, to, d)
				if a.status == 0 && ctx.Err() != nil {
					break // the portal is stopping, which is not the receiver's failure
				}
				attempts[i] = append(attempts[i], a)
			}
			return nil
		})
	}
	_ = posting.Wait() // none of them returns an error
	return slices.Concat(attempts...)
}

func (p pace) restAfter(attempts []attempt) time.Duration {
	if len(attempts) == 0 || slices.ContainsFunc(attempts, func(a attempt) bool { return accepted(a.status) }) {
		return 0
	}
	return p.rest
}

// retryOf returns when a failed attempt is repeated, or nil. The chance part keeps the events of one outage from coming back together.
func (p pace) retryOf(a attempt) *time.Time {
	if a.of.Attempts >= len(p.retries) {
		return nil
	}
	wait := max(p.retries[a.of.Attempts], a.retryAfter)
	return new(store.Now().Add(wait + rand.N(wait/10+1)))
}

// giveUp disables a webhook whose receiver has said that it wants no more, unless the URL has been changed since.
func (r receiver) giveUp(ctx context.Context, tx *store.Tx) error {
	if changed, err := tx.Change(ctx, `UPDATE webhooks SET disabled = TRUE WHERE id = $1 AND url = $2 AND NOT disabled`, r.ID, r.URL); changed == 0 {
		return err
	}
	r.Disabled = true
	return r.record(ctx, tx, auth.System(), "gone")
}
