package store

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"libretto/internal/fault"
)

const (
	// maxBatchAge bounds how long a finished write waits for others to share its commit.
	maxBatchAge = 8 * time.Millisecond
	// maxBatchSize stays below the 64 savepoints beyond which PostgreSQL slows every reader.
	maxBatchSize = 60
	// maxQueued bounds the statements that a transaction holds back.
	maxQueued = 256
)

// Write runs fn as a transaction. When it returns nil the changes are on disk;
// when fn fails or panics, or any of its statements fails, none of them is kept.
//
// Writes run one at a time, across all replicas, so do slow work before, not
// inside. Inside fn, read through tx, and never call Write again.
func (db *DB) Write(ctx context.Context, fn func(tx *Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	tx := &Tx{}
	b, err := db.writer.run(context.WithoutCancel(ctx), tx, fn)
	if b != nil {
		// A refusal waits too, and gives way: it may rest on a change that is not yet committed.
		<-b.done
		err = cmp.Or(b.err, err)
	}
	if err != nil {
		return err
	}
	for _, after := range tx.afterCommit {
		after()
	}
	return nil
}

// SkipLocked ends the SELECT with which a statement given to Lease picks its row.
const SkipLocked = ` FOR UPDATE SKIP LOCKED`

// Lease runs an UPDATE … RETURNING of one row in a queue of work, as a
// transaction of its own, when its Row is scanned. On PostgreSQL it does not
// wait its turn among writes, so a lease is taken and kept during a long one.
func (db *DB) Lease(ctx context.Context, query string, args ...any) Row {
	if db.HasReplicas() {
		return db.QueryRow(ctx, query, args...)
	}
	return rowFunc(func(dest ...any) error {
		return db.Write(ctx, func(tx *Tx) error {
			return tx.QueryRow(ctx, strings.Replace(query, SkipLocked, "", 1), args...).Scan(dest...)
		})
	})
}

// Tx is a transaction. It is valid only inside the function given to Write.
type Tx struct {
	session     session
	queued      []statement
	failure     error
	afterCommit []func()
}

// Exec runs a statement.
func (tx *Tx) Exec(ctx context.Context, query string, args ...any) error {
	_, err := tx.Change(ctx, query, args...)
	return err
}

// Change runs a statement and returns the number of rows that it changed.
func (tx *Tx) Change(ctx context.Context, query string, args ...any) (int64, error) {
	return tx.send(ctx, newStatement(query, args, nil))
}

// Queue is Exec for a statement whose own failure the caller need not tell from
// others. It goes with the next one, which spares a round trip to PostgreSQL,
// so its error may come from any later call, or from Write.
func (tx *Tx) Queue(ctx context.Context, query string, args ...any) error {
	if len(tx.queued) == maxQueued {
		return tx.Exec(ctx, query, args...)
	}
	tx.queued = append(tx.queued, newStatement(query, args, nil))
	return tx.failure
}

// Each implements Querier.
func (tx *Tx) Each(ctx context.Context, fn func(Row) error, query string, args ...any) error {
	_, err := tx.send(ctx, newStatement(query, args, fn))
	return err
}

// QueryRow implements Querier.
func (tx *Tx) QueryRow(ctx context.Context, query string, args ...any) Row {
	return firstRow(ctx, tx, query, args)
}

// AfterCommit has Write call fn once the changes are on disk, and not otherwise.
func (tx *Tx) AfterCommit(fn func()) {
	tx.afterCommit = append(tx.afterCommit, fn)
}

// send does nothing after a statement has failed. PostgreSQL would not, and SQLite may have left the transaction.
func (tx *Tx) send(ctx context.Context, statements ...statement) (int64, error) {
	if tx.failure != nil {
		return 0, tx.failure
	}
	statements, tx.queued = append(tx.queued, statements...), tx.queued[:0]
	changed, err := tx.session.run(context.WithoutCancel(ctx), statements...)
	if theirs, ok := errors.AsType[readerError](err); ok {
		return changed, theirs.error
	}
	tx.failure = explain(err)
	return changed, tx.failure
}

// writer runs the transactions of this process. Those that queue up while it is
// busy become savepoints of one batch, and so share the cost of a sync.
type writer struct {
	engine  engine
	waiting atomic.Int32

	mu    sync.Mutex
	batch *batch
	// refusal is why a batch could last not begin, at the time refusedAt.
	refusal   error
	refusedAt time.Time
}

type batch struct {
	session session
	started time.Time
	size    int
	done    chan struct{}
	err     error
}

// A savepoint is set before a transaction's turn comes, so that there is one to go back to however early it fails.
const (
	setSavepoint     = "SAVEPOINT turn"
	releaseSavepoint = "RELEASE turn"
	undoToSavepoint  = "ROLLBACK TO turn"
)

func (w *writer) run(ctx context.Context, tx *Tx, fn func(*Tx) error) (b *batch, err error) {
	arrived := time.Now()
	w.waiting.Add(1)
	w.mu.Lock()
	w.waiting.Add(-1)
	defer w.mu.Unlock()

	if w.batch == nil {
		// All who waited through a failed attempt share its answer, and do not each wait as long again.
		if w.refusedAt.After(arrived) {
			return nil, w.refusal
		}
		s, err := w.engine.begin(ctx)
		if err != nil {
			w.refusal, w.refusedAt = explain(err), time.Now()
			return nil, w.refusal
		}
		w.batch = &batch{session: s, started: time.Now(), done: make(chan struct{})}
		w.batch.do(ctx, setSavepoint)
	}
	b = w.batch
	b.size++
	defer w.settle(ctx)
	if b.err != nil {
		return b, b.err
	}

	tx.session = b.session
	kept := false
	defer func() {
		if !kept {
			b.do(ctx, undoToSavepoint)
		}
		// The whole batch is lost, as on a full disk. The statement that failed knows best why.
		if b.err != nil && fault.Is(tx.failure, fault.Unavailable) {
			b.err = tx.failure
		}
	}()
	if err = fn(tx); err == nil {
		_, err = tx.send(ctx, statement{query: releaseSavepoint}, statement{query: setSavepoint})
	}
	kept = err == nil
	return b, err
}

func (b *batch) do(ctx context.Context, query string) {
	_, err := b.session.run(ctx, statement{query: query})
	b.err = explain(err)
}

// settle ends the batch, unless a waiting transaction can join it.
func (w *writer) settle(ctx context.Context) {
	b := w.batch
	if b.err == nil && w.waiting.Load() > 0 && b.size < maxBatchSize && time.Since(b.started) < maxBatchAge {
		return
	}
	w.finish(ctx)
}

// finish commits the batch, and lets its transactions return.
func (w *writer) finish(ctx context.Context) {
	b := w.batch
	if b.err == nil {
		b.do(ctx, "COMMIT")
	}
	if b.err != nil {
		_, _ = b.session.run(ctx, statement{query: "ROLLBACK"}) // fails only if the transaction is over already
	}
	b.session.end()
	w.batch = nil
	close(b.done)
}
