package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// maxBatchAge bounds how long a finished write waits for others to share its commit.
const maxBatchAge = 8 * time.Millisecond

// Write runs fn as a transaction. When it returns nil the changes are on disk;
// when fn fails or panics, none of them is kept.
//
// Writes run one at a time, so do slow work before, not inside. Inside fn, read
// through tx, and never call Write again.
func (db *DB) Write(ctx context.Context, fn func(tx *Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	tx := &Tx{writer: db.writer}
	b, err := db.writer.run(context.WithoutCancel(ctx), tx, fn)
	if b != nil {
		// A refusal waits too: it may rest on a change that is not yet committed.
		<-b.done
		if err == nil {
			err = b.err
		}
	}
	if err != nil {
		return err
	}
	for _, after := range tx.afterCommit {
		after()
	}
	return nil
}

// Tx is a transaction. It is valid only inside the function given to Write.
type Tx struct {
	writer      *writer
	afterCommit []func()
}

// Exec runs a statement.
func (tx *Tx) Exec(ctx context.Context, query string, args ...any) error {
	_, err := tx.Change(ctx, query, args...)
	return err
}

// Change runs a statement and returns the number of rows that it changed.
func (tx *Tx) Change(ctx context.Context, query string, args ...any) (int64, error) {
	return tx.writer.exec(context.WithoutCancel(ctx), query, args...)
}

// Each implements Querier.
func (tx *Tx) Each(ctx context.Context, fn func(Row) error, query string, args ...any) error {
	w := tx.writer
	stmt, err := w.prepare(context.WithoutCancel(ctx), query)
	if err != nil {
		return err
	}
	// While its rows are open the statement is out of the cache, so that fn can run the same query.
	w.statements.Remove(query)
	defer w.keep(query, stmt)
	return eachRow(ctx, stmt, fn, args)
}

// QueryRow implements Querier.
func (tx *Tx) QueryRow(ctx context.Context, query string, args ...any) Row {
	return firstRow(ctx, tx, query, args)
}

// AfterCommit has Write call fn once the changes are on disk, and not otherwise.
func (tx *Tx) AfterCommit(fn func()) {
	tx.afterCommit = append(tx.afterCommit, fn)
}

// writer owns the one connection that writes. Transactions that queue up while
// it is busy become savepoints of one batch, and so share the cost of a sync.
type writer struct {
	pool    *sql.DB
	waiting atomic.Int32

	mu         sync.Mutex
	conn       *sql.Conn
	statements *lru.Cache[string, *sql.Stmt]
	batch      *batch
}

type batch struct {
	started time.Time
	done    chan struct{}
	err     error
}

func newWriter(ctx context.Context, pool *sql.DB) (*writer, error) {
	statements, err := lru.New[string, *sql.Stmt](keptStatements)
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	return &writer{pool: pool, conn: conn, statements: statements}, nil
}

func (w *writer) run(ctx context.Context, tx *Tx, fn func(*Tx) error) (*batch, error) {
	w.waiting.Add(1)
	w.mu.Lock()
	w.waiting.Add(-1)
	defer w.mu.Unlock()

	if w.batch == nil {
		if _, err := w.exec(ctx, "BEGIN IMMEDIATE"); err != nil {
			return nil, fmt.Errorf("begin a transaction: %w", err)
		}
		w.batch = &batch{started: time.Now(), done: make(chan struct{})}
	}
	b := w.batch
	defer w.settle(ctx)

	if _, b.err = w.exec(ctx, "SAVEPOINT write"); b.err != nil {
		return b, b.err
	}
	succeeded := false
	defer func() {
		if !succeeded {
			// This fails if SQLite has given up the whole batch, as it does on a full disk.
			_, b.err = w.exec(ctx, "ROLLBACK TO write")
		}
		if b.err == nil {
			_, b.err = w.exec(ctx, "RELEASE write")
		}
	}()
	err := fn(tx)
	succeeded = err == nil
	return b, err
}

// settle ends the batch, unless a waiting transaction can join it.
func (w *writer) settle(ctx context.Context) {
	b := w.batch
	if b.err == nil && w.waiting.Load() > 0 && time.Since(b.started) < maxBatchAge {
		return
	}
	if b.err == nil {
		_, b.err = w.exec(ctx, "COMMIT")
	}
	if b.err != nil {
		b.err = fmt.Errorf("commit: %w", b.err)
		_, _ = w.exec(ctx, "ROLLBACK") // fails only if SQLite has rolled back already
	}
	w.batch = nil
	close(b.done)
}

func (w *writer) exec(ctx context.Context, query string, args ...any) (int64, error) {
	stmt, err := w.prepare(ctx, query)
	if err != nil {
		return 0, err
	}
	result, err := stmt.ExecContext(ctx, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (w *writer) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := w.statements.Get(query); ok {
		return stmt, nil
	}
	stmt, err := w.conn.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	w.keep(query, stmt)
	return stmt, nil
}

// keep caches stmt, and closes the statement that has to make room for it.
func (w *writer) keep(query string, stmt *sql.Stmt) {
	old, ok := w.statements.Peek(query)
	if !ok && w.statements.Len() == keptStatements {
		_, old, ok = w.statements.RemoveOldest()
	}
	if ok {
		_ = old.Close()
	}
	w.statements.Add(query, stmt)
}

func (w *writer) close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, stmt := range w.statements.Values() {
		_ = stmt.Close()
	}
	w.statements.Purge()
	return errors.Join(w.conn.Close(), w.pool.Close())
}
