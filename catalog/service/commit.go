package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"libretto/catalog/inventory"
	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// maxAttempts bounds how often a request is planned again because another got there first.
const maxAttempts = 50

// commit proposes and stores, and starts over if what the proposal rests on has
// changed meanwhile. So planning, which takes the time, holds no lock.
func (s *Services) commit(ctx context.Context, actor auth.Actor, req request, propose func() (*Proposal, error)) (*Detail, error) {
	for attempt := range maxAttempts {
		if attempt == 1 {
			s.contest.Lock()
			defer s.contest.Unlock()
		}
		if done, err := s.earlier(ctx, actor, &req); done != nil || err != nil {
			return done, err
		}
		stored, err := s.attempt(ctx, actor, req, propose)
		switch {
		case err == nil:
			return stored, nil
		case errors.Is(err, inventory.ErrChanged) || store.IsDuplicate(err):
			continue
		}
		// What stood in the way may be this very request, sent twice.
		if done, _ := s.earlier(ctx, actor, &req); done != nil {
			return done, nil
		}
		return nil, err
	}
	return nil, fault.New(fault.Conflict, "Other orders keep taking what this one needs. Try again.")
}

func (s *Services) attempt(ctx context.Context, actor auth.Actor, req request, propose func() (*Proposal, error)) (*Detail, error) {
	p, err := propose()
	if err != nil {
		return nil, err
	}
	if p.before != nil && p.Difference().None() {
		unchanged, err := s.read(ctx, p.Service.ID)
		if err != nil {
			return nil, err
		}
		return s.detail(ctx, unchanged)
	}
	records, err := s.records(p, actor, req)
	if err != nil {
		return nil, err
	}
	if err := s.db.Write(ctx, func(tx *store.Tx) error { return s.save(ctx, tx, records) }); err != nil {
		return nil, err
	}
	return &records[len(records)-1].Detail, nil
}

// rehearse returns the refusal that storing a proposal would meet, and keeps nothing.
func (s *Services) rehearse(ctx context.Context, actor auth.Actor, p *Proposal) error {
	records, err := s.records(p, actor, request{})
	if err != nil {
		return err
	}
	undo := errors.New("only a rehearsal")
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		if err := s.save(ctx, tx, records); err != nil {
			return err
		}
		return undo
	})
	if errors.Is(err, undo) || errors.Is(err, inventory.ErrChanged) {
		return nil
	}
	return err
}

// A record is a proposal, encoded, so that its transaction has only to write.
type record struct {
	Detail
	proposal     *Proposal
	actor        auth.Actor
	request      request
	inputs, plan string
}

// records are stored in order, in one transaction.
type records []*record

func (s *Services) records(p *Proposal, actor auth.Actor, req request) (records, error) {
	var all records
	for _, first := range p.First {
		before, err := s.records(first, actor, request{})
		if err != nil {
			return nil, err
		}
		all = append(all, before...)
	}
	r, err := s.record(p, actor, req)
	return append(all, r), err
}

func (s *Services) record(p *Proposal, actor auth.Actor, req request) (*record, error) {
	wanted, now := p.wanted, store.Now()
	public, secretInputs := wanted.source.Form.Split(wanted.inputs)
	revision := &Revision{
		Entry:  Entry{Number: p.Service.Revision, Kind: p.kind, Note: p.note, Actor: actor.Name, At: now, ShouldExist: wanted.shouldExist, Version: p.Service.Version},
		Preset: wanted.preset, Inputs: tosca.Plain(public).(map[string]any), Plan: wanted.plan,
		serviceID: p.Service.ID, sourceID: wanted.source.id,
	}
	r := &record{Detail: Detail{Service: p.Service, Current: revision}, proposal: p, actor: actor, request: req}
	if r.UpdatedAt = now; p.before == nil {
		r.CreatedAt = now
	}
	r.Realised = cmp.Or(r.realised(), r.Realised)
	inputs, inputsErr := json.Marshal(revision.Inputs)
	planned, planErr := json.Marshal(wanted.plan)
	r.inputs, r.plan = string(inputs), string(planned)

	var sealErr error
	if computed := wanted.plan.Secrets(); wanted.shouldExist && len(secretInputs)+len(computed) > 0 {
		revision.sealed, sealErr = s.seal(secrets{Inputs: tosca.Plain(secretInputs), Plan: computed}, r.ID)
	}
	return r, errors.Join(inputsErr, planErr, sealErr)
}

func (s *Services) save(ctx context.Context, tx *store.Tx, all records) error {
	for _, r := range all {
		err := r.save(ctx, tx)
		if err != nil {
			return err
		}
		if r.OnTarget() {
			err = s.deploy(ctx, tx, r)
		} else {
			err = r.proposal.holding.Store(ctx, tx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *record) save(ctx context.Context, tx *store.Tx) error {
	saveService := r.update
	if r.Revision == 1 {
		saveService = r.insert
	}
	if err := saveService(ctx, tx); err != nil {
		return err
	}
	if r.request.outdated != "" {
		if err := tx.Exec(ctx, `UPDATE service_revisions SET request_key = NULL WHERE service_id = $1 AND number = 1`, r.request.outdated); err != nil {
			return err
		}
	}
	rev := r.Current
	err := tx.Queue(ctx, `
		INSERT INTO service_revisions (service_id, `+entryColumns+`, preset, source_id, request_key, fingerprint, inputs, secrets, plan)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)`,
		r.ID, rev.Number, string(rev.Kind), rev.Note, rev.Actor, rev.At, rev.ShouldExist, rev.Version,
		rev.Preset, rev.sourceID, r.request.storedKey(), r.request.fingerprint, r.inputs, rev.sealed, r.plan)
	if err != nil {
		return err
	}
	if err := r.proposal.wanted.source.save(ctx, tx, r.Service, rev.ShouldExist); err != nil {
		return err
	}
	if err := r.announceRevision(ctx, tx, rev.Kind, r.actor); err != nil {
		return err
	}
	return audit.Record(ctx, tx, r.actor, audit.Event{
		Action: "service." + string(rev.Kind), Subject: r.Name, Link: r.Link(), Detail: strings.TrimSpace(r.Item + " " + r.Version),
	})
}

func (r *record) insert(ctx context.Context, tx *store.Tx) error {
	words, err := indexName(ctx, tx, r.ID, r.Name)
	if err != nil {
		return err
	}
	return tx.Queue(ctx, `
		INSERT INTO services (id, name, words, team_id, shared, item, version, target, revision, realised, state, created_at, updated_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 1, $9, $10, $11, $11)`,
		r.ID, r.Name, words, r.Team.ID, r.Shared, r.Item, r.Version, r.Target, r.realised(), string(r.State), r.CreatedAt)
}

// update fails with ErrChanged if the service is no longer as the proposal saw it.
func (r *record) update(ctx context.Context, tx *store.Tx) error {
	changed, err := tx.Change(ctx, `
		UPDATE services SET version = $1, revision = $2, realised = COALESCE(NULLIF($3, 0), realised), state = $4, updated_at = $5
		WHERE id = $6 AND revision = $7 AND shared = $8 AND name = $9`,
		r.Version, r.Revision, r.realised(), string(r.State), r.UpdatedAt, r.ID, r.Revision-1, r.Shared, r.Name)
	if err == nil && changed == 0 {
		return inventory.ErrChanged
	}
	return err
}

// realised returns the revision if the target has carried it out, and else 0.
func (r *record) realised() int64 {
	if r.State == target.Waiting || r.OnTarget() {
		return 0
	}
	return r.Revision
}
