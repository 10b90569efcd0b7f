// Package service turns orders into services and keeps them through their changes.
//
// A service is a series of revisions, of which the last is its desired state:
// a version, inputs, and whether it should exist. Every order and change first
// becomes a Proposal, which can be shown, and is then stored in one transaction
// together with what it takes from and gives to the inventory. On a real target,
// that transaction also queues a task, which a worker then carries out.
package service

import (
	"context"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"libretto/catalog"
	"libretto/catalog/inventory"
	"libretto/catalog/targets"
	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/secret"
	"libretto/internal/store"
	"libretto/internal/target"
)

// Services is the set of services of one installation.
type Services struct {
	db        *store.DB
	library   *library.Library
	catalog   *catalog.Catalog
	inventory *inventory.Inventory
	targets   *targets.Targets
	keeper    *secret.Keeper
	customs   *lru.Cache[string, *Source]
	gaps      *lru.Cache[string, []target.Gap]
	worker    *worker

	// contest lines up the requests that have lost a race for the inventory once.
	contest sync.Mutex
	// wake tells Run that there is an upgrade to work on.
	wake *store.Bell
}

// New returns the services kept in db.
func New(db *store.DB, lib *library.Library, cat *catalog.Catalog, inv *inventory.Inventory, ts *targets.Targets, keeper *secret.Keeper) *Services {
	s := &Services{db: db, library: lib, catalog: cat, inventory: inv, targets: ts, keeper: keeper, wake: db.Bell("upgrades")}
	s.worker = &worker{Services: s, pace: usualPace(), wake: db.Bell("deployments"), inFlight: map[string]int{}}
	// These fail only for a size below one.
	s.customs, _ = lru.New[string, *Source](32)
	s.gaps, _ = lru.New[string, []target.Gap](4096)
	return s
}

// A Service is an accepted order, as lists show it.
type Service struct {
	ID        string       `json:"id"`
	Name      string       `json:"name"`
	Team      auth.Team    `json:"team"`
	Shared    bool         `json:"shared" doc:"Whether the orders of other teams may select its nodes."`
	Item      string       `json:"item,omitempty" doc:"Left out for a custom service."`
	Version   string       `json:"version,omitempty"`
	Target    string       `json:"target" doc:"The name of its target, or inventory."`
	Revision  int64        `json:"revision" doc:"The number of its latest revision. A change must name it."`
	Realised  int64        `json:"realised" doc:"The last revision that its target has carried out, or 0."`
	State     target.State `json:"state" enum:"waiting,recorded,creating,running,updating,failed,removing,removed"`
	CreatedAt time.Time    `json:"created_at"`
	UpdatedAt time.Time    `json:"updated_at"`
}

// Link returns the path of the service's page.
func (s Service) Link() string { return "/services/" + s.ID }

// Custom reports whether the service was made straight from a draft.
func (s Service) Custom() bool { return s.Item == "" }

// OnTarget reports whether the service is for a real target, and not only recorded.
func (s Service) OnTarget() bool { return s.Target != target.InventoryOnly }

func (s Service) holder() inventory.Holder {
	return inventory.Holder{ID: s.ID, Name: s.Name, Shared: s.Shared}
}

const selectServices = `
	SELECT s.id, s.name, t.id, t.name, t.personal, s.shared, s.item, s.version, s.target, s.revision, s.realised, s.state, s.created_at, s.updated_at
	FROM services s CROSS JOIN teams t WHERE t.id = s.team_id`

func scanService(row store.Row) (Service, error) {
	var s Service
	err := row.Scan(&s.ID, &s.Name, &s.Team.ID, &s.Team.Name, &s.Team.Personal, &s.Shared, &s.Item, &s.Version,
		&s.Target, &s.Revision, &s.Realised, &s.State, &s.CreatedAt, &s.UpdatedAt)
	return s, err
}

func errNoService() error { return fault.New(fault.NotFound, "There is no such service.") }

func (s *Services) read(ctx context.Context, id string) (Service, error) {
	found, err := scanService(s.db.QueryRow(ctx, selectServices+` AND s.id = $1`, id))
	if store.IsMissing(err) {
		return Service{}, errNoService()
	}
	return found, err
}

// find returns a service that the actor may see and change.
func (s *Services) find(ctx context.Context, actor auth.Actor, id string) (Service, error) {
	if err := actor.Require(auth.Consumer); err != nil {
		return Service{}, err
	}
	found, err := s.read(ctx, id)
	if err == nil && !actor.ActsFor(found.Team.ID) {
		return Service{}, errNoService()
	}
	return found, err
}

// A Detail is a service with its desired state.
type Detail struct {
	Service
	Current *Revision
	// Deployment is nil unless the service is on a real target.
	Deployment *Deployment
	// Repeated is set in the answer to a request that had been carried out before.
	Repeated bool
}

// Get returns a service of one of the actor's teams.
func (s *Services) Get(ctx context.Context, actor auth.Actor, id string) (*Detail, error) {
	found, err := s.find(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	return s.detail(ctx, found)
}

func (s *Services) detail(ctx context.Context, of Service) (*Detail, error) {
	current, err := s.revision(ctx, of.ID, of.Revision)
	if err != nil {
		return nil, err
	}
	d := &Detail{Service: of, Current: current}
	if !of.OnTarget() {
		return d, nil
	}
	if d.Deployment, err = s.deployment(ctx, of.ID); err != nil {
		return nil, err
	}
	// A task ends in one transaction with the state that it leads to. If that came between the reads, they disagree.
	now, err := s.read(ctx, of.ID)
	if err == nil && (now.State != of.State || now.Revision != of.Revision) {
		return s.detail(ctx, now)
	}
	return d, err
}

// Share sets whether the orders of other teams may select a service's nodes.
func (s *Services) Share(ctx context.Context, actor auth.Actor, id string, shared bool) error {
	found, err := s.find(ctx, actor, id)
	if err != nil {
		return err
	}
	action := "service.unshare"
	if shared {
		action = "service.share"
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		changed, err := tx.Change(ctx, `UPDATE services SET shared = $1 WHERE id = $2 AND shared <> $1`, shared, id)
		if err != nil || changed == 0 {
			return err
		}
		if err := s.inventory.Share(ctx, tx, id, shared); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: action, Subject: found.Name, Link: found.Link()})
	})
}
