package service

import (
	"context"
	"encoding/json"
	"time"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

const (
	// maxKey is the length that an idempotency key may have.
	maxKey = 255
	// repeatWindow is how long an order without a key is taken for a retry of an identical one.
	repeatWindow = 10 * time.Minute
)

// A request identifies an order or a change, so that sending it again does nothing more.
type request struct {
	key         string // "" if it has none
	fingerprint string // keyed, as a request may hold secrets
	implied     bool   // the key was not given, but is the request itself
	// outdated is the service whose order has the implied key, though this is no retry of it.
	outdated string
}

func (s *Services) newRequest(actor auth.Actor, key string, content any) (request, error) {
	if len(key) > maxKey {
		return request{}, fault.New(fault.Invalid, "An idempotency key can have at most %d characters.", maxKey)
	}
	text, err := json.Marshal([]any{actor.ID, content})
	if err != nil {
		return request{}, err
	}
	req := request{fingerprint: s.digest(text)}
	if key != "" {
		req.key = s.digest([]byte(actor.ID + " " + key))
	}
	return req, nil
}

// digest keeps 128 bits, which is plenty, and halves an index.
func (s *Services) digest(data []byte) string { return s.keeper.Digest(data)[:32] }

func (r request) repeatable() request {
	r.key, r.implied = r.fingerprint, true
	return r
}

// storedKey is NULL for a request without a key, which the unique index then ignores.
func (r request) storedKey() any {
	if r.key == "" {
		return nil
	}
	return r.key
}

func errKeyReused() error {
	return fault.New(fault.Conflict, "A request with this key has been carried out already, with other values. To make another request, start afresh with a new key.")
}

// earlier returns the service for which the same request has been carried out, or nil.
func (s *Services) earlier(ctx context.Context, actor auth.Actor, req *request) (*Detail, error) {
	if req.key == "" {
		return nil, nil
	}
	var id, fingerprint string
	err := s.db.QueryRow(ctx, `SELECT service_id, fingerprint FROM service_revisions WHERE request_key = $1`, req.key).Scan(&id, &fingerprint)
	switch {
	case store.IsMissing(err):
		return nil, nil
	case err != nil:
		return nil, err
	case fingerprint != req.fingerprint:
		return nil, errKeyReused()
	}
	found, err := s.Get(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	if req.implied && (found.Revision > 1 || time.Since(found.CreatedAt) > repeatWindow) {
		req.outdated = id
		return nil, nil
	}
	found.Repeated = true
	return found, nil
}
