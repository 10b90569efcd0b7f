// Package targets keeps the real targets that admins have added: their
// credentials, what their last test found, and which teams may use them.
package targets

import (
	"bytes"
	"context"
	"sync"
	"time"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/secret"
	"libretto/internal/store"
	"libretto/internal/target"
)

// Targets is the set of targets of one installation.
type Targets struct {
	db     *store.DB
	keeper *secret.Keeper
	kinds  []target.Kind

	mu      sync.Mutex
	drivers map[string]opened
}

// An opened driver is kept, with its session, for as long as the credentials stay the same.
type opened struct {
	target.Driver
	sealed []byte
}

// New returns the targets kept in db, which can be of the given kinds.
func New(db *store.DB, keeper *secret.Keeper, kinds ...target.Kind) *Targets {
	return &Targets{db: db, keeper: keeper, kinds: kinds, drivers: map[string]opened{}}
}

// Kinds returns the kinds of target that there are.
func (ts *Targets) Kinds() []target.Kind { return ts.kinds }

// Kind returns the kind with a name.
func (ts *Targets) Kind(name string) (target.Kind, error) {
	for _, kind := range ts.kinds {
		if kind.Name() == name {
			return kind, nil
		}
	}
	return nil, fault.New(fault.NotFound, "There is no such kind of target.")
}

// A Target is a cloud or a cluster. It shows nothing of its credentials.
type Target struct {
	Name        string             `json:"name"`
	KindName    string             `json:"kind"`
	Description string             `json:"description,omitempty"`
	Connection  *target.Connection `json:"connection,omitempty" doc:"What the last successful test found. Until there is one, the target takes no orders."`
	Problem     string             `json:"problem,omitempty" doc:"Why the last test failed, if it did."`
	TestedAt    time.Time          `json:"tested_at"`

	Kind   target.Kind `json:"-"`
	sealed []byte
}

// Link returns the path of the target's page.
func (t *Target) Link() string { return "/admin/targets/" + t.Name }

const targetColumns = `t.name, t.kind, t.description, t.connection, t.problem, t.tested_at, t.credentials`

func (ts *Targets) scan(row store.Row, more ...any) (*Target, error) {
	t := &Target{}
	err := row.Scan(append([]any{&t.Name, &t.KindName, &t.Description, store.JSON(&t.Connection), &t.Problem, &t.TestedAt, &t.sealed}, more...)...)
	if err != nil {
		return nil, err
	}
	t.Kind, err = ts.Kind(t.KindName)
	return t, err
}

// Named returns a target for the portal's own work on a service that is there.
func (ts *Targets) Named(ctx context.Context, name string) (*Target, error) {
	t, err := ts.scan(ts.db.QueryRow(ctx, `SELECT `+targetColumns+` FROM targets t WHERE t.name = $1`, name))
	if store.IsMissing(err) {
		return nil, fault.New(fault.NotFound, "There is no such target.")
	}
	return t, err
}

// Driver returns the driver of a target.
func (ts *Targets) Driver(t *Target) (target.Driver, error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if known := ts.drivers[t.Name]; bytes.Equal(known.sealed, t.sealed) {
		return known.Driver, nil
	}
	credentials, err := ts.keeper.Open(t.sealed, sealOwner(t.Name))
	if err != nil {
		return nil, err
	}
	driver, err := t.Kind.Open(credentials)
	if err != nil {
		return nil, err
	}
	ts.drivers[t.Name] = opened{driver, t.sealed}
	return driver, nil
}

func sealOwner(name string) string { return "target " + name }

// A Detail is a target as admins see it.
type Detail struct {
	*Target
	Teams    []Grant `json:"teams"`
	Services int     `json:"services" doc:"How many services are on it."`
}

// Get returns a target to an admin.
func (ts *Targets) Get(ctx context.Context, actor auth.Actor, name string) (*Detail, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, err
	}
	t, err := ts.Named(ctx, name)
	if err != nil {
		return nil, err
	}
	d := &Detail{Target: t}
	if d.Teams, err = ts.grantsOf(ctx, name); err != nil {
		return nil, err
	}
	d.Services, err = store.Value[int](ctx, ts.db, `SELECT COUNT(*) FROM deployments WHERE target = $1`, name)
	return d, err
}

// List returns all targets to an admin, by name.
func (ts *Targets) List(ctx context.Context, actor auth.Actor) ([]*Detail, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, err
	}
	names, err := store.Column[string](ctx, ts.db, `SELECT name FROM targets ORDER BY name`)
	if err != nil {
		return nil, err
	}
	all := make([]*Detail, len(names))
	for i, name := range names {
		if all[i], err = ts.Get(ctx, actor, name); err != nil {
			return nil, err
		}
	}
	return all, nil
}
