package service

import (
	"context"
	"encoding/json"
	"time"

	"libretto/catalog/form"
	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/store"
)

// Kind says what a revision does.
type Kind string

// The kinds of revision.
const (
	KindOrder    Kind = "order"
	KindInputs   Kind = "inputs"
	KindUpgrade  Kind = "upgrade"
	KindRollback Kind = "rollback"
	KindRefresh  Kind = "refresh" // the same inputs, planned against what exists now
	KindRemove   Kind = "remove"
)

// An Entry is a revision as the history lists it.
type Entry struct {
	Number      int64     `json:"number"`
	Kind        Kind      `json:"kind" enum:"order,inputs,upgrade,rollback,refresh,remove"`
	Note        string    `json:"note" doc:"What was done, in a sentence."`
	Actor       string    `json:"actor"`
	At          time.Time `json:"at"`
	ShouldExist bool      `json:"should_exist"`
	Version     string    `json:"version,omitempty"`
}

const entryColumns = `number, kind, note, actor_name, created_at, should_exist, version`

func (e *Entry) fields() []any {
	return []any{&e.Number, &e.Kind, &e.Note, &e.Actor, &e.At, &e.ShouldExist, &e.Version}
}

// A Revision is one desired state of a service. It shows no secret.
type Revision struct {
	Entry
	Preset string
	Inputs map[string]any // plain values, with form.Mask for each secret
	Plan   *plan.Plan

	serviceID, sourceID string
	sealed              []byte
}

func (s *Services) revision(ctx context.Context, serviceID string, number int64) (*Revision, error) {
	r := &Revision{serviceID: serviceID}
	err := s.db.QueryRow(ctx, `
		SELECT `+entryColumns+`, preset, source_id, inputs, secrets, plan
		FROM service_revisions WHERE service_id = $1 AND number = $2`, serviceID, number).
		Scan(append(r.fields(), &r.Preset, &r.sourceID, store.JSON(&r.Inputs), &r.sealed, store.JSON(&r.Plan))...)
	if store.IsMissing(err) {
		return nil, fault.New(fault.NotFound, "The service has no revision %d.", number)
	}
	return r, err
}

// HasSecrets reports whether there is anything to reveal.
func (r *Revision) HasSecrets() bool { return len(r.sealed) > 0 }

// historyPage is the number of revisions that History returns at most.
const historyPage = 50

// History returns a service's revisions below a number (0 for no limit), newest first.
func (s *Services) History(ctx context.Context, actor auth.Actor, id string, before int64) ([]Entry, error) {
	found, err := s.find(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	if before <= 0 {
		before = found.Revision + 1
	}
	return store.All(ctx, s.db, func(row store.Row) (Entry, error) {
		var e Entry
		err := row.Scan(e.fields()...)
		return e, err
	}, `SELECT `+entryColumns+` FROM service_revisions WHERE service_id = $1 AND number < $2 ORDER BY number DESC LIMIT $3`, id, before, historyPage)
}

// Revision returns a revision of a service, and how it differs from the one before.
func (s *Services) Revision(ctx context.Context, actor auth.Actor, id string, number int64) (*Revision, Difference, error) {
	found, err := s.find(ctx, actor, id)
	if err != nil {
		return nil, Difference{}, err
	}
	r, to, err := s.desireAt(ctx, found, number)
	if err != nil {
		return nil, Difference{}, err
	}
	var from *desire
	if number > 1 {
		if _, from, err = s.desireAt(ctx, found, number-1); err != nil {
			return nil, Difference{}, err
		}
	}
	return r, differ(found, from, to), nil
}

// A desire is a desired state with its secrets in the clear. It never leaves the package.
type desire struct {
	source      *Source
	preset      string
	inputs      map[string]any // typed
	plan        *plan.Plan
	shouldExist bool
}

// secrets is what is encrypted of a revision.
type secrets struct {
	Inputs any         `json:"inputs"`
	Plan   plan.Values `json:"plan"`
}

func (s *Services) desireAt(ctx context.Context, of Service, number int64) (*Revision, *desire, error) {
	r, err := s.revision(ctx, of.ID, number)
	if err != nil {
		return nil, nil, err
	}
	d, err := s.open(ctx, &Detail{Service: of, Current: r})
	return r, d, err
}

// open returns the rest of the desire too where its secrets cannot be read.
func (s *Services) open(ctx context.Context, of *Detail) (*desire, error) {
	r := of.Current
	source, err := s.Source(ctx, of)
	if err != nil {
		return nil, err
	}
	var hidden secrets
	if r.HasSecrets() {
		if err = s.unseal(r.sealed, r.serviceID, &hidden); err == nil {
			r.Plan.Unseal(hidden.Plan)
		}
	}
	secretInputs, _ := hidden.Inputs.(map[string]any)
	inputs := form.Join(r.Inputs, secretInputs)
	// Checking gives the values their types again. Should the form have grown
	// stricter since, they stay plain, and the service can still be changed or removed.
	if typed, err := source.Form.Check(inputs, form.Options{}); err == nil {
		for name := range inputs {
			inputs[name] = typed[name]
		}
	}
	return &desire{source: source, preset: r.Preset, inputs: inputs, plan: r.Plan, shouldExist: r.ShouldExist}, err
}

func (s *Services) seal(v any, owner string) ([]byte, error) {
	text, err := json.Marshal(v)
	return s.keeper.Seal(text, owner), err
}

func (s *Services) unseal(sealed []byte, owner string, into any) error {
	text, err := s.keeper.Open(sealed, owner)
	if err != nil {
		return err
	}
	return store.JSON(into).Scan(string(text))
}

// Revealed has the real values of a service's inputs and outputs that hold a secret.
type Revealed struct {
	Inputs  plan.Values `json:"inputs"`
	Outputs plan.Values `json:"outputs"`
}

// Reveal shows a service's secrets to a member of its team, and notes that in
// the audit log. Being an admin is not enough.
func (s *Services) Reveal(ctx context.Context, actor auth.Actor, id string) (*Revealed, error) {
	found, err := s.Get(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	if !actor.InTeam(found.Team.ID) {
		return nil, fault.New(fault.Forbidden, "Only members of %s can see the secrets of its services.", found.Team.Name)
	}
	d, err := s.open(ctx, found)
	if err != nil {
		return nil, err
	}
	revealed := &Revealed{Outputs: plan.Values{}}
	_, revealed.Inputs = d.source.Form.Split(d.inputs)
	outputs, err := s.outputsInTheClear(found, d)
	if err != nil {
		return nil, err
	}
	for name, v := range outputs {
		if hidden, ok := v.(plan.Secret); ok {
			revealed.Outputs[name], _ = hidden.Reveal()
		}
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		return audit.Record(ctx, tx, actor, audit.Event{Action: "service.reveal", Subject: found.Name, Link: found.Link()})
	})
	if err != nil {
		return nil, err
	}
	return revealed, nil
}
