package service

import (
	"context"
	"sync"
	"time"

	"libretto/internal/logs"
	"libretto/internal/pause"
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

// A worker moves targets toward the desired states, one short step at a time.
// Its queue is the database, and it holds a lease on a service for the length of
// a step, so any number of processes can work side by side, and be killed.
type worker struct {
	*Services
	pace
	wake *store.Bell

	mu       sync.Mutex
	inFlight map[string]int // by target
}

// A job is a leased step.
type job struct {
	target   string
	scope    target.Service
	task     Task
	ticket   int64
	lease    string
	leasedAt time.Time
	effort   effort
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
				defer w.wake.RingHere()
				defer w.count(j.target, -1)
				w.take(ctx, j)
			})
			continue
		}
		queued := false
		if err == nil {
			queued, err = store.Value[bool](ctx, w.db, `SELECT EXISTS (SELECT 1 FROM deployments WHERE due_at IS NOT NULL)`)
		}
		logs.Failure(ctx, "work on targets is held up", err)
		switch {
		case err != nil:
			w.wake.Wait(ctx, w.lease/4)
		case queued:
			w.wake.Wait(ctx, w.soonest/2)
		default:
			w.wake.Wait(ctx, w.lease)
		}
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
	j := &job{lease: store.NewID(), leasedAt: store.Now()}
	args := store.Args{j.leasedAt, j.lease, j.leasedAt.Add(w.lease)}
	due := `SELECT service_id FROM deployments WHERE due_at <= $1 AND leased_until <= $1 AND target NOT IN ` + args.In(full) + ` ORDER BY due_at LIMIT 1`
	err := w.db.Lease(ctx, `
		UPDATE deployments SET lease = $2, leased_until = $3 WHERE service_id = (`+due+store.SkipLocked+`)
		RETURNING target, scope, task, ticket, effort, doubt_since, progress`, args...).
		Scan(&j.target, store.JSON(&j.scope), &j.task, &j.ticket, store.JSON(&j.effort), &j.doubtSince, store.JSON(&j.progress))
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
	renewing.Go(func() { w.renew(leased, j, cancel) })
	err := w.step(leased, j)
	logs.Failure(leased, "a step on a target could not be noted", err, "service", j.scope.ID)
	cancel()
	renewing.Wait()
	if err == nil || ctx.Err() != nil {
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), w.lease)
		defer cancel()
		_, err = w.extend(last, j, 0)
		logs.Failure(ctx, "a lease could not be given back", err, "service", j.scope.ID)
	}
}

// renew keeps a lease until ctx ends. It calls lost before another process can
// take over, even if the database has stopped answering.
func (w *worker) renew(ctx context.Context, j *job, lost func()) {
	defer lost()
	safe := w.lease * 3 / 4 // the rest allows for clocks that differ
	watchdog := time.AfterFunc(time.Until(j.leasedAt.Add(safe)), lost)
	defer watchdog.Stop()
	for {
		if pause.For(ctx, w.lease/4) != nil {
			return
		}
		asked := time.Now()
		if held, err := w.extend(ctx, j, w.lease); err != nil || !held {
			return
		}
		watchdog.Reset(safe - time.Since(asked))
	}
}

func (w *worker) extend(ctx context.Context, j *job, by time.Duration) (held bool, err error) {
	err = w.db.Lease(ctx, `UPDATE deployments SET leased_until = $1 WHERE service_id = $2 AND lease = $3 RETURNING TRUE`,
		store.Now().Add(by), j.scope.ID, j.lease).Scan(&held)
	if store.IsMissing(err) {
		return false, nil
	}
	return held, err
}
