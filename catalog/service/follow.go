package service

import (
	"context"

	"libretto/internal/auth"
	"libretto/internal/store"
	"libretto/internal/target"
)

// handOver returns the outcome of a service whose upgrade has been stored. One
// that has failed on its target is being retried, and so is given to it again.
func (s *Services) handOver(ctx context.Context, actor auth.Actor, stored *Detail) (Outcome, error) {
	if !stored.OnTarget() || stored.State == target.Waiting {
		return Upgraded, nil
	}
	if stored.State == target.Faulty {
		if _, err := s.Act(ctx, actor, stored.ID, ActionRetry); err != nil {
			return Failed, err
		}
	}
	return Applying, nil
}

// follow notes how the services of an upgrade's last batch have fared on their
// targets. The next batch waits for all of them, so that a version that fails
// there stops the upgrade too.
func (s *Services) follow(ctx context.Context, u *Upgrade) error {
	return s.db.Write(ctx, func(tx *store.Tx) error {
		settle := func(state target.State, outcome Outcome, detail string) (int64, error) {
			return tx.Change(ctx, `
				UPDATE upgrade_services SET outcome = $1, detail = COALESCE(NULLIF($2, ''), detail)
				WHERE upgrade_id = $3 AND outcome = $4 AND (SELECT state FROM services WHERE id = service_id) = $5`,
				outcome, detail, u.ID, Applying, state)
		}
		if _, err := settle(target.Running, Upgraded, ""); err != nil {
			return err
		}
		if _, err := settle(target.Removed, Skipped, "Its team has removed it meanwhile."); err != nil {
			return err
		}
		failures, err := settle(target.Faulty, Failed, "It has failed on its target. Its team can see why, and roll back.")
		if err != nil {
			return err
		}
		var waiting, pending bool
		const has = `EXISTS (SELECT 1 FROM upgrade_services WHERE upgrade_id = $1 AND outcome = `
		if err := tx.QueryRow(ctx, `SELECT `+has+`$2), `+has+`$3)`, u.ID, Applying, Pending).Scan(&waiting, &pending); err != nil {
			return err
		}
		next := u.after(pending)
		if failures > 0 && !u.PassOverFails {
			next = Stopped
		} else if waiting {
			return nil
		}
		return u.moveOn(ctx, tx, next)
	})
}

// after returns the state that follows a batch without a failure.
func (u *Upgrade) after(pending bool) UpgradeState {
	switch {
	case !pending:
		return Finished
	case u.PauseBetween && !u.DryRun:
		return Paused
	}
	return Running
}

// moveOn leaves an upgrade alone that someone has paused or cancelled.
func (u *Upgrade) moveOn(ctx context.Context, tx *store.Tx, next UpgradeState) error {
	return tx.Exec(ctx, `UPDATE upgrades SET state = $1 WHERE id = $2 AND state = $3`, next, u.ID, Running)
}
