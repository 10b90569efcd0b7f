package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/logs"
	"libretto/internal/store"
)

// lookAgain is how often Run looks for work that it was not told of, or that failed.
const lookAgain = 10 * time.Second

// Run works on targets and carries out bulk upgrades until ctx ends. All progress
// is in the database, so it takes up where an earlier process stopped.
func (s *Services) Run(ctx context.Context) {
	var working sync.WaitGroup
	defer working.Wait()
	working.Go(func() { s.worker.run(ctx) })
	working.Go(func() { s.resumeWaiting(ctx) })
	for ctx.Err() == nil {
		worked, err := s.runUpgrades(ctx)
		logs.Failure(ctx, "a bulk upgrade is held up", err)
		if !worked {
			s.wake.Wait(ctx, lookAgain)
		}
	}
}

// runUpgrades leaves upgrades to one replica at a time, or two would each take a batch where a pause is due between them.
func (s *Services) runUpgrades(ctx context.Context) (worked bool, err error) {
	open, err := store.Value[bool](ctx, s.db, `SELECT EXISTS (SELECT 1 FROM upgrades u WHERE u.state = $2 OR `+applying+`)`, Applying, Running)
	if err != nil || !open {
		return false, err
	}
	err = s.db.Alone(ctx, "upgrades", func() error {
		worked, err = s.runBatches(ctx)
		return err
	})
	return worked, err
}

const applying = `EXISTS (SELECT 1 FROM upgrade_services WHERE upgrade_id = u.id AND outcome = $1)`

// runBatches follows the upgrades that wait for targets, gives each other
// running one a batch, and reports whether any got on.
func (s *Services) runBatches(ctx context.Context) (worked bool, err error) {
	followed, err := store.All(ctx, s.db, scanUpgrade, selectUpgrades+` WHERE `+applying, Applying)
	for _, u := range followed {
		err = errors.Join(err, s.follow(ctx, u))
	}
	running, failure := store.All(ctx, s.db, scanUpgrade, selectUpgrades+` WHERE NOT `+applying+` AND u.state = $2 ORDER BY u.id`, Applying, Running)
	err = errors.Join(err, failure)
	for _, u := range running {
		failure := s.runBatch(ctx, u)
		worked, err = worked || failure == nil, errors.Join(err, failure)
	}
	return worked, err
}

// runBatch notes its results only at its end. If it is cut short, the keys of
// its requests tell the next run which services it had already upgraded.
func (s *Services) runBatch(ctx context.Context, u *Upgrade) error {
	var inputs map[string]any
	unreadable := s.unseal(u.inputs, u.ID, &inputs)
	if fault.IsFailure(unreadable) {
		return unreadable
	}
	batch, err := store.All(ctx, s.db, func(row store.Row) (*Result, error) {
		r := &Result{}
		return r, row.Scan(&r.Service, &r.From)
	}, `SELECT service_id, from_version FROM upgrade_services WHERE upgrade_id = $1 AND outcome = $2 ORDER BY service_id LIMIT $3`, u.ID, Pending, u.BatchSize+1)
	if err != nil {
		return err
	}
	next := u.after(len(batch) > u.BatchSize)
	batch = batch[:min(len(batch), u.BatchSize)]
	for i, r := range batch {
		if unreadable != nil {
			r.Outcome, r.Detail = Failed, "This upgrade was started with an encryption key that the portal no longer has. Start a new one."
		} else if err := s.upgradeOne(ctx, u, r, inputs); err != nil {
			return err
		}
		if r.Outcome == Applying {
			next = Running
		}
		if r.Outcome == Failed && !u.PassOverFails && !u.DryRun {
			batch, next = batch[:i+1], Stopped
			break
		}
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		for _, r := range batch {
			err := tx.Exec(ctx, `UPDATE upgrade_services SET outcome = $1, detail = $2 WHERE upgrade_id = $3 AND service_id = $4`, r.Outcome, r.Detail, u.ID, r.Service)
			if err != nil {
				return err
			}
		}
		return u.moveOn(ctx, tx, next)
	})
}

var errMoved = errors.New("the service is no longer on the version to move from")

// upgradeOne fills in a result. Its error is the server's, not the service's.
func (s *Services) upgradeOne(ctx context.Context, u *Upgrade, r *Result, inputs map[string]any) error {
	// That the starter manages the item, checked then, is what lets them change any team's service.
	actor := auth.Actor{ID: u.actorID, Name: u.Actor, Role: auth.Admin}
	propose := func() (*Proposal, error) {
		p, err := s.proposeUpgrade(ctx, actor, u, r, inputs)
		if err != nil {
			return nil, err
		}
		if r.Detail = p.Difference().tally(); !u.AcceptLosses {
			return p, p.refuseLosses()
		}
		if len(p.Losses) > 0 {
			r.Detail += " Stored data is replaced or deleted."
		}
		return p, nil
	}
	var err error
	outcome := Upgraded
	if u.DryRun {
		var p *Proposal
		if p, err = propose(); err == nil {
			err = s.rehearse(ctx, actor, p)
		}
	} else {
		key := s.digest([]byte(u.ID + r.Service))
		var stored *Detail
		if stored, err = s.commit(ctx, actor, request{key: key, fingerprint: key}, propose); err == nil {
			outcome, err = s.handOver(ctx, actor, stored)
		}
	}
	_, unplanned := errors.AsType[*NoPlan](err)
	switch {
	case err == nil:
		r.Outcome = outcome
	case errors.Is(err, errLosses):
		r.Outcome, r.Detail = Failed, "It would lose stored data, which this upgrade does not allow. Its team can see what by trying the upgrade."
	case fault.FieldsOf(err).Get("target") != "": // the reasons may name the team's own values
		r.Outcome, r.Detail = Failed, "Its target cannot take the new version. Its team can see why by trying the upgrade."
	case errors.Is(err, errMoved):
		r.Outcome, r.Detail = Skipped, "Its team has removed it or changed its version meanwhile."
	case fault.IsFailure(err):
		return err
	case unplanned: // the reasons may name the team's own nodes and values
		r.Outcome, r.Detail = Failed, "The new version cannot be planned for it. Its team can see why by trying the upgrade."
	case fault.Is(err, fault.Conflict):
		r.Outcome, r.Detail = Failed, "Other services depend on something that the new version would take away."
	default:
		r.Outcome, r.Detail = Failed, firstMessage(err)
	}
	return nil
}

func (s *Services) proposeUpgrade(ctx context.Context, actor auth.Actor, u *Upgrade, r *Result, inputs map[string]any) (*Proposal, error) {
	found, err := s.Get(ctx, actor, r.Service)
	if err != nil {
		return nil, err
	}
	if found.Version != r.From || !found.Current.ShouldExist {
		return nil, errMoved
	}
	source, err := s.sourceFor(ctx, actor, Order{Item: u.Item, Version: u.Version})
	if err != nil {
		return nil, err
	}
	missing := maps.Clone(inputs)
	maps.DeleteFunc(missing, func(name string, _ any) bool { return found.Current.Inputs[name] != nil })
	return s.propose(ctx, found, Change{Kind: KindUpgrade, Inputs: missing}, source, planning{actor: asMember(actor, found.Team)})
}

// tally counts the parts that are added, changed and removed.
func (d Difference) tally() string {
	var parts []string
	count := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	count(len(d.Added), "added")
	count(len(d.Changed), "changed")
	count(len(d.Removed), "removed")
	if len(parts) == 0 {
		return "No part changes."
	}
	return "Parts: " + strings.Join(parts, ", ") + "."
}
