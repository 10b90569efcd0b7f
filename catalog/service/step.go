package service

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"libretto/catalog/inventory"
	"libretto/internal/fault"
	"libretto/internal/logs"
	"libretto/internal/store"
	"libretto/internal/target"
)

const (
	stepTimeout = 10 * time.Minute
	// maxCheckSetbacks ends a check early, as someone is waiting for its answer.
	maxCheckSetbacks = 4
)

// effort is how far a task has got.
type effort struct {
	// Applied is set while the target has what it needs, and is only watched.
	Applied  bool          `json:"applied,omitempty"`
	Setbacks int           `json:"setbacks,omitempty"` // in a row
	Waited   time.Duration `json:"waited,omitempty"`
}

// An ending is what is stored when a task is over.
type ending func(context.Context, *store.Tx) error

// step moves a task on, and notes the result.
func (w *worker) step(ctx context.Context, j *job) error {
	end, err := w.advance(ctx, j)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil && end != nil {
		if err = w.note(ctx, j, nil, end); err == nil {
			return nil
		}
	}
	// The longer a task has taken, the less often it is looked at.
	wait := min(max(j.effort.Waited/10, w.soonest), max(w.latest/6, w.soonest))
	if err == nil {
		j.effort.Setbacks = 0
	} else {
		j.effort.Setbacks++
		wait = w.backOff(j.effort.Setbacks)
		if mayPass := w.explain(ctx, j, err); !mayPass || j.task == TaskCheck && j.effort.Setbacks > maxCheckSetbacks {
			return w.fail(ctx, j)
		}
	}
	if j.effort.Waited += wait; j.effort.Waited > w.patience {
		j.progress.Reason = "The target has not finished in time. " + j.progress.Reason
		return w.fail(ctx, j)
	}
	due := store.Now().Add(wait)
	return w.note(ctx, j, &due, nil)
}

// backOff doubles with each setback. Its chance part keeps the services of one outage from coming back together.
func (w *worker) backOff(setbacks int) time.Duration {
	wait := min(w.soonest<<min(setbacks, 16), w.latest)
	return wait - rand.N(wait/4)
}

// explain puts an error into the job's progress, and reports whether it may pass.
func (w *worker) explain(ctx context.Context, j *job, err error) (mayPass bool) {
	failure, worded := errors.AsType[*target.Error](err)
	switch {
	case worded:
	case errors.Is(err, inventory.ErrChanged):
		return true
	case errors.Is(err, context.DeadlineExceeded):
		failure = &target.Error{Message: "The target does not answer.", Temporary: true}
	case fault.Is(err, fault.Unavailable):
		failure = &target.Error{Message: fault.Message(err), Temporary: true}
	case fault.IsFailure(err):
		logs.Failure(ctx, "a step on a target has failed", err, "service", j.scope.ID)
		failure = &target.Error{Message: "Something went wrong in Libretto. Its log says what.", Temporary: true}
	default:
		failure = &target.Error{Message: firstMessage(err)}
	}
	j.progress.Reason = failure.Message
	if failure.Node != "" && !failure.Temporary && j.task != TaskCheck {
		if j.progress.Nodes == nil {
			j.progress.Nodes = map[string]target.NodeStatus{}
		}
		j.progress.Nodes[failure.Node] = target.NodeStatus{Phase: target.Failed, Reason: failure.Message}
	}
	return failure.Temporary
}

func (w *worker) fail(ctx context.Context, j *job) error {
	if j.task == TaskCheck {
		return w.note(ctx, j, nil, w.checked(j, Drift{Problem: j.progress.Reason}))
	}
	return w.note(ctx, j, nil, func(ctx context.Context, tx *store.Tx) error {
		if err := tx.Exec(ctx, `UPDATE services SET state = $1, updated_at = $2 WHERE id = $3`, target.Faulty, store.Now(), j.scope.ID); err != nil {
			return err
		}
		failed, err := scanService(tx.QueryRow(ctx, selectServices+` AND s.id = $1`, j.scope.ID))
		if err != nil {
			return err
		}
		return failed.announceState(ctx, tx, target.Faulty)
	})
}

// note stores a job, with when its next step is due or else its ending. It does
// nothing if the service has got another task meanwhile, or another worker.
func (w *worker) note(ctx context.Context, j *job, due *time.Time, end ending) error {
	return w.db.Write(ctx, func(tx *store.Tx) error {
		changed, err := tx.Change(ctx, `UPDATE deployments SET effort = $1, progress = $2, due_at = $3 WHERE service_id = $4 AND ticket = $5 AND lease = $6`,
			store.JSON(j.effort), store.JSON(j.progress), due, j.scope.ID, j.ticket, j.lease)
		if err != nil || changed == 0 || end == nil {
			return err
		}
		tx.AfterCommit(w.Services.wake.RingHere) // a bulk upgrade may be waiting for this
		return end(ctx, tx)
	})
}

// advance talks to the target. It returns no ending while the task goes on.
func (w *worker) advance(ctx context.Context, j *job) (end ending, err error) {
	// Otherwise one service would bring the portal down, and again after each start.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	of, err := w.read(ctx, j.scope.ID)
	if err != nil {
		return nil, err
	}
	on, err := w.targets.Named(ctx, j.target)
	if err != nil {
		return nil, err
	}
	driver, err := w.targets.Driver(on)
	if err != nil {
		return nil, err
	}
	if j.task == TaskRemove {
		return w.remove(ctx, j, driver, of)
	}
	parcels, err := w.parcels(ctx, of.ID, of.Revision)
	if err != nil || len(parcels) == 0 { // none, if the service is to be removed by now
		return nil, err
	}
	wanted := parcels[0]
	switch {
	case j.task == TaskCheck:
		findings, err := driver.Drift(ctx, j.scope, wanted.Translation)
		return w.checked(j, Drift{Findings: findings}), err
	case !j.effort.Applied:
		return nil, w.apply(ctx, j, driver, wanted.Translation)
	}
	return w.observe(ctx, j, driver, of, wanted)
}

func (w *worker) apply(ctx context.Context, j *job, driver target.Driver, t *target.Translation) error {
	now := store.Now()
	if err := w.setDoubt(ctx, j, &now); err != nil {
		return err
	}
	send := driver.Apply
	if j.task == TaskRepair {
		send = driver.Repair
	}
	err := send(ctx, j.scope, t)
	if target.CanRetry(err) {
		return err
	}
	j.effort.Applied, j.progress.Reason = err == nil, ""
	if err == nil {
		j.doubtSince = nil // a refusal says nothing of the requests before
	}
	if err := w.setDoubt(ctx, j, j.doubtSince); err != nil {
		return err
	}
	return err
}

func (w *worker) setDoubt(ctx context.Context, j *job, since *time.Time) error {
	return w.db.Write(ctx, func(tx *store.Tx) error {
		changed, err := tx.Change(ctx, `UPDATE deployments SET doubt_since = $1 WHERE service_id = $2 AND lease = $3`, since, j.scope.ID, j.lease)
		if err == nil && changed == 0 {
			return target.Unavailable("Another process has taken over.")
		}
		return err
	})
}

func (w *worker) observe(ctx context.Context, j *job, driver target.Driver, of Service, wanted *parcel) (ending, error) {
	status, err := driver.Observe(ctx, j.scope, wanted.Translation)
	if err != nil {
		return nil, err
	}
	j.progress = Progress{Reason: status.Reason, Nodes: status.Nodes}
	switch status.Phase {
	case target.Ready:
		return w.realise(ctx, of, wanted, status)
	case target.Failed:
		return nil, target.Refused("%s", status.Reason)
	case target.Pending:
		j.effort.Applied = false
	case target.Working:
	}
	return nil, nil
}

func (w *worker) remove(ctx context.Context, j *job, driver target.Driver, of Service) (ending, error) {
	gone, err := driver.Remove(ctx, j.scope)
	if err != nil || !gone {
		return nil, err
	}
	// A creation that was cut off may yet arrive, and would then be nobody's.
	if j.doubtSince != nil && time.Since(*j.doubtSince) < w.doubt {
		return nil, nil
	}
	return func(ctx context.Context, tx *store.Tx) error { return w.release(ctx, tx, of) }, nil
}

func (w *worker) checked(j *job, drift Drift) ending {
	j.progress.Reason, drift.CheckedAt = "", store.Now()
	return func(ctx context.Context, tx *store.Tx) error {
		return tx.Exec(ctx, `UPDATE deployments SET task = '', drift = $1 WHERE service_id = $2`, store.JSON(drift), j.scope.ID)
	}
}
