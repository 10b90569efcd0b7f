package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"libretto/catalog/inventory"
	"libretto/catalog/targets"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/prose"
	"libretto/internal/store"
	"libretto/internal/target"
)

// A parcel is all that a worker needs of a revision, fixed when that was accepted.
type parcel struct {
	Translation *target.Translation `json:"translation"`
	// Resources are the inventory's nodes as the plan saw them.
	Resources []*plan.Resource `json:"resources,omitempty"`
}

// parcels returns those that a service's target may have something of, oldest first.
func (s *Services) parcels(ctx context.Context, serviceID string, fromRevision int64) ([]*parcel, error) {
	return store.All(ctx, s.db, func(row store.Row) (*parcel, error) {
		var sealed []byte
		if err := row.Scan(&sealed); err != nil {
			return nil, err
		}
		p := &parcel{}
		return p, s.unseal(sealed, serviceID, p)
	}, `SELECT sealed FROM translations WHERE service_id = $1 AND revision >= $2 ORDER BY revision`, serviceID, fromRevision)
}

// A placement is what a proposal means for a real target.
type placement struct {
	scope  target.Service
	sealed []byte // the parcel; nil while the service waits
	// revised is set if the translation is not the last one. With the same plan,
	// that comes from what the target offers now, or from the team's namespaces.
	revised bool
}

// place translates a proposal for its target, or says why that cannot take it.
func (s *Services) place(ctx context.Context, p *Proposal) error {
	at, err := s.targets.Place(ctx, p.Service.Target, p.Service.Team)
	if err != nil {
		return err
	}
	earlier, err := s.parcels(ctx, p.Service.ID, 0)
	if err != nil {
		return err
	}
	if p.Plan().Waits() && len(earlier) > 0 {
		return &NoPlan{Selections: p.Plan().Selections,
			fault: fault.InField("plan", "This needs something that does not exist yet, and a service that has been started cannot wait. Order that first.")}
	}
	had, err := s.scopeOf(ctx, p.Service)
	if err != nil {
		return err
	}
	now, ever := scopes(had, at.Scope)
	translation, err := at.Kind.Translate(target.Request{Plan: p.Plan(), Service: now, Offer: at.Connection.Offer})
	if err != nil {
		return err
	}
	var faults fault.Fields
	for _, gap := range translation.Gaps {
		if gap.Blocks() {
			faults.Add("target", "%s cannot provide %s. %s", at.Name, cmp.Or(prose.Name(gap.Node), "this"), gap.Message)
		}
	}
	if err := faults.Err(); err != nil {
		return err
	}
	p.Notes, p.placement = translation.Gaps, &placement{scope: ever}
	if p.Plan().Waits() {
		return nil
	}
	p.placement.revised = len(earlier) > 0 && earlier[len(earlier)-1].Translation.Digest() != translation.Digest()
	if err := s.weigh(p, at.Target, earlier, translation); err != nil {
		return err
	}
	resources, err := p.view.Resources(ctx, p.Plan().Uses())
	if err != nil {
		return err
	}
	p.placement.sealed, err = s.seal(parcel{translation, resources}, p.Service.ID)
	return err
}

func (s *Services) scopeOf(ctx context.Context, of Service) (target.Service, error) {
	var scope target.Service
	err := s.db.QueryRow(ctx, `SELECT scope FROM deployments WHERE service_id = $1`, of.ID).Scan(store.JSON(&scope))
	if scope.ID, scope.Name = of.ID, of.Name; store.IsMissing(err) {
		return scope, nil
	}
	return scope, err
}

// scopes returns where a service may be now, and where it may ever have been.
// It keeps its default namespace for as long as its team has that.
func scopes(had target.Service, given targets.Scope) (now, ever target.Service) {
	now, ever = had, had
	now.ClusterWide, ever.ClusterWide = given.ClusterWide, given.ClusterWide || had.ClusterWide
	now.Namespaces = union(had.Namespaces[:min(1, len(had.Namespaces))], given.Namespaces)
	now.Namespaces = slices.DeleteFunc(now.Namespaces, func(name string) bool { return !slices.Contains(given.Namespaces, name) })
	ever.Namespaces = union(now.Namespaces, had.Namespaces)
	return now, ever
}

// union returns the entries of both lists, each at its first place.
func union[T comparable](first, second []T) []T {
	var all []T
	for _, entry := range slices.Concat(first, second) {
		if !slices.Contains(all, entry) {
			all = append(all, entry)
		}
	}
	return all
}

// weigh notes the stored data that a change would lose, and refuses one that the target cannot make.
func (s *Services) weigh(p *Proposal, on *targets.Target, earlier []*parcel, next *target.Translation) error {
	driver, err := s.targets.Driver(on)
	if err != nil {
		return err
	}
	// Only what has run counts here, so that a disk that failed to grow can be rolled back.
	if p.Service.Realised > 0 && len(earlier) > 0 {
		obstacles, err := driver.Obstacles(earlier[0].Translation, next)
		if err != nil {
			return err
		}
		var faults fault.Fields
		for _, obstacle := range obstacles {
			faults.Add("target", "%s", prose.Capital(obstacle.String()))
		}
		if err := faults.Err(); err != nil {
			return err
		}
	}
	// A change that has failed leaves a mixture of all the earlier translations.
	for _, before := range earlier {
		losses, err := driver.Losses(before.Translation, next)
		if err != nil {
			return err
		}
		p.Losses = union(p.Losses, losses)
	}
	return nil
}

// errLosses is wrapped by the refusal of a change whose losses nobody has accepted.
var errLosses = errors.New("stored data would be lost")

func (p *Proposal) refuseLosses() error {
	if len(p.Losses) == 0 {
		return nil
	}
	messages := make([]string, len(p.Losses))
	for i, loss := range p.Losses {
		messages[i] = prose.Capital(loss.String())
	}
	return errors.Join(errLosses, fault.New(fault.Conflict,
		"This change would lose stored data. %s To go ahead all the same, accept the losses.", strings.Join(messages, " ")))
}

// deploy stores the part of a record that is about its real target.
func (s *Services) deploy(ctx context.Context, tx *store.Tx, r *record) error {
	if err := r.proposal.holding.Reserve(ctx, tx); err != nil {
		return err
	}
	if !r.Current.ShouldExist {
		return s.assign(ctx, tx, r.ID, TaskRemove)
	}
	at := r.proposal.placement
	err := tx.Exec(ctx, `
		INSERT INTO deployments (service_id, target, scope, task, ticket, effort, lease, leased_until, progress)
		VALUES ($1, $2, $3, '', 0, '{}', '', $4, '{}') ON CONFLICT (service_id) DO UPDATE SET scope = excluded.scope`,
		r.ID, r.Target, store.JSON(at.scope), store.Now())
	if store.IsReferenced(err) { // the target has just been removed
		return inventory.ErrChanged
	}
	if err != nil || at.sealed == nil {
		return err
	}
	if err := tx.Exec(ctx, `INSERT INTO translations (service_id, revision, sealed) VALUES ($1, $2, $3)`, r.ID, r.Revision, at.sealed); err != nil {
		return err
	}
	return s.assign(ctx, tx, r.ID, TaskApply)
}
