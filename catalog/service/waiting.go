package service

import (
	"context"
	"errors"
	"time"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/logs"
	"libretto/internal/pause"
	"libretto/internal/store"
	"libretto/internal/target"
)

// resumeWaiting lets waiting services go on once the inventory has what they need, until
// ctx ends. Any number of processes may do so at once, as only one can store a revision.
func (s *Services) resumeWaiting(ctx context.Context) {
	var swept time.Time
	var sweptTick int64
	var heldUp bool // a service had what it needs, or might have, and could not go on
	for wait := time.Duration(0); ; {
		if pause.For(ctx, max(wait, time.Second)) != nil {
			return
		}
		began := time.Now()
		tick, err := s.inventory.Tick(ctx)
		if err == nil && (tick != sweptTick || heldUp && time.Since(swept) > lookAgain) {
			swept, sweptTick = began, tick
			heldUp, err = s.resumeAll(ctx)
		}
		logs.Failure(ctx, "waiting services are held up", err)
		// However many wait, they take little of a processor.
		wait = min(9*time.Since(began), time.Minute)
	}
}

// resumeAll tries each waiting service, the oldest first.
func (s *Services) resumeAll(ctx context.Context) (heldUp bool, err error) {
	ids, err := store.Column[string](ctx, s.db, `SELECT id FROM services WHERE state = $1 ORDER BY id`, string(target.Waiting))
	heldUp = err != nil
	for _, id := range ids {
		failure := s.resume(ctx, id)
		if failure == nil || errors.Is(failure, errStays) {
			continue
		}
		// A refusal is for the service's team, whose page leads to it.
		if heldUp = true; fault.IsFailure(failure) {
			err = failure
		}
	}
	return heldUp, err
}

var errStays = errors.New("the service stays as it is")

func (s *Services) resume(ctx context.Context, id string) error {
	actor := auth.System()
	propose := func() (*Proposal, error) {
		found, err := s.Get(ctx, actor, id)
		if err != nil {
			return nil, err
		}
		if found.State != target.Waiting {
			return nil, errStays
		}
		// Most go on waiting, and a terse plan finds that out sooner.
		var p *Proposal
		for _, terse := range []bool{true, false} {
			// Unlike a refresh, this keeps the building blocks that the team has seen.
			p, err = s.propose(ctx, found, Change{Kind: KindInputs}, nil, planning{actor: asMember(actor, found.Team), terse: terse})
			if err != nil {
				return nil, err
			}
			if p.Plan().Waits() {
				return nil, errStays
			}
		}
		p.kind, p.note = KindRefresh, "Went on, as what it waited for exists now"
		return p, nil
	}
	_, err := s.commit(ctx, actor, request{}, propose)
	return err
}
