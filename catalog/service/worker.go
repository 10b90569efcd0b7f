package service

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"libretto/internal/store"
	"libretto/internal/target"
)

// The steps that one process takes at a time. A target that hangs holds up only its own share.
const (
	maxSteps          = 16
	maxStepsPerTarget = 4
)

// pace is the timing of the work on targets.
type pace struct {
	// lease is how long work stays with a process that has stopped renewing it.
	lease time.Duration
	// soonest and latest bound the wait between two steps of a task.
	soonest, latest time.Duration
	// patience is how long a task may wait in all. Time when no portal runs does not count.
	patience time.Duration
	// doubt is how long a request that got no answer may still take effect.
	doubt time.Duration
}

func usualPace() pace {
	return pace{lease: 10 * time.Second, soonest: 300 * time.Millisecond, latest: time.Minute, patience: time.Hour, doubt: time.Minute}
}

// A bell wakes a loop that waits for work.
type bell chan struct{}

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// wait returns when the bell rings, ctx ends or some time has passed.
func (b bell) wait(ctx context.Context, atMost time.Duration) {
	select {
	case <-ctx.Done():
	case <-b:
	case <-time.After(atMost):
	}
}

// A worker moves targets toward the desired states, one short step at a time.
// Its queue is the database, and it holds a lease on a service for the length of
// a step, so any number of processes can work side by side, and be killed.
type worker struct {
	*Services
	pace
	wake bell

	mu       sync.Mutex
	inFlight map[string]int // by target
}

// A job is a leased step.
type job struct {
	target string
	scope  target.Service
	task   Task
	ticket int64
	lease  string
	effort effort
	// doubtSince is set if a request to the target may still be on its way.
	doubtSince *time.Time
	progress   Progress
}

func (w *worker) run(ctx context.Context) {
	var steps sync.WaitGroup
	defer steps.Wait()
	for ctx.Err() == nil {
		j, err := w.claim(ctx)
		if j != nil {
			w.count(j.target, 1)
			steps.Go(func() {
				defer w.wake.ring()
				defer w.count(j.target, -1)
				w.take(ctx, j)
			})
			continue
		}
		queued := false
		if err == nil {
			queued, err = store.Value[bool](ctx, w.db, `SELECT EXISTS (SELECT 1 FROM deployments WHERE due_at IS NOT NULL)`)
		}
		logFailure(ctx, "work on targets is held up", err)
		if queued {
			w.wake.wait(ctx, w.soonest/2)
		} else {
			w.wake.wait(ctx, w.lease)
		}
	}
}

func logFailure(ctx context.Context, message string, err error, attributes ...any) {
	if err != nil && ctx.Err() == nil {
		slog.ErrorContext(ctx, message, append(attributes, "error", err)...)
	}
}

func (w *worker) count(target string, steps int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inFlight[target] += steps
}

// room reports whether another step can start, and on which targets it cannot.
func (w *worker) room() (ok bool, full []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	total, full := 0, []string{target.InventoryOnly}
	for name, steps := range w.inFlight {
		if total += steps; steps >= maxStepsPerTarget {
			full = append(full, name)
		}
	}
	return total < maxSteps, full
}

// claim leases the step that has been due the longest, and returns nil if there is none to take.
func (w *worker) claim(ctx context.Context) (*job, error) {
	ok, full := w.room()
	if !ok {
		return nil, nil
	}
	const free = `due_at <= $1 AND leased_until <= $1`
	args := store.Args{store.Now()}
	query := `SELECT service_id FROM deployments WHERE ` + free + ` AND target NOT IN ` + args.In(full) + ` ORDER BY due_at LIMIT 1`
	id, err := store.Value[string](ctx, w.db, query, args...)
	j := &job{lease: store.NewID()}
	if err == nil {
		err = w.db.Write(ctx, func(tx *store.Tx) error {
			now := store.Now()
			err := tx.Exec(ctx, `UPDATE deployments SET lease = $2, leased_until = $3 WHERE service_id = $4 AND `+free, now, j.lease, now.Add(w.lease), id)
			if err != nil {
				return err
			}
			return tx.QueryRow(ctx, `SELECT target, scope, task, ticket, effort, doubt_since, progress FROM deployments WHERE service_id = $1 AND lease = $2`, id, j.lease).
				Scan(&j.target, store.JSON(&j.scope), &j.task, &j.ticket, store.JSON(&j.effort), &j.doubtSince, store.JSON(&j.progress))
		})
	}
	switch {
	case store.IsMissing(err):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return j, nil
}

// take does a step, for only as long as its lease holds. After an error of the
// database the lease is left to run out, and the step is then taken again.
func (w *worker) take(ctx context.Context, j *job) {
	leased, cancel := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		defer cancel()
		w.renew(leased, j)
	})
	err := w.step(leased, j)
	logFailure(leased, "a step on a target could not be noted", err, "service", j.scope.ID)
	cancel()
	renewing.Wait()
	if err == nil || ctx.Err() != nil {
		_, err = w.extend(context.WithoutCancel(ctx), j, 0)
		logFailure(ctx, "a lease could not be given back", err, "service", j.scope.ID)
	}
}

// renew returns when ctx ends or the lease is lost.
func (w *worker) renew(ctx context.Context, j *job) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(w.lease / 4):
		}
		if held, err := w.extend(ctx, j, w.lease); err != nil || !held {
			return
		}
	}
}

func (w *worker) extend(ctx context.Context, j *job, by time.Duration) (held bool, err error) {
	err = w.db.Write(ctx, func(tx *store.Tx) error {
		changed, err := tx.Change(ctx, `UPDATE deployments SET leased_until = $1 WHERE service_id = $2 AND lease = $3`, store.Now().Add(by), j.scope.ID, j.lease)
		held = changed > 0
		return err
	})
	return held, err
}
