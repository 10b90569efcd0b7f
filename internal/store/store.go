// Package store opens the database, migrates it, runs transactions, carries
// news between replicas, and makes and restores backups.
//
// SQL is written to serve SQLite and PostgreSQL alike: $1 placeholders, and the
// column types TEXT, BIGINT, DOUBLE PRECISION, BOOLEAN, TIMESTAMP and BYTEA.
// On both, text is compared by its bytes, and writes run one at a time.
package store

import (
	"context"
	"database/sql"
	"encoding/base32"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/google/uuid"
	"github.com/pressly/goose/v3"

	"libretto/internal/pause"
)

// A Location says where a database is: in PostgreSQL if it has a URL, and otherwise in SQLite in the folder Dir.
type Location struct {
	Dir string
	URL string
}

func (at Location) file() string { return filepath.Join(at.Dir, sqliteFile) }

// An engine is what differs between SQLite and PostgreSQL.
type engine interface {
	// String names the database for messages, without any password.
	fmt.Stringer
	// read runs a query on what is committed.
	read(ctx context.Context, s statement) error
	// begin starts a transaction, once no other of any process is under way.
	begin(ctx context.Context) (session, error)
	// tryLock takes a lock that is held until unlock is called or the process ends. It returns nil if another has it.
	tryLock(ctx context.Context, name string) (unlock func(), err error)
	// plain returns a connection pool for migrations and backups, which the caller closes.
	plain() (*sql.DB, goose.Dialect, error)
	close() error
}

// A session is the connection of a transaction.
type session interface {
	// run stops at the first statement that fails. It returns the number of rows that the last one changed.
	run(ctx context.Context, statements ...statement) (int64, error)
	// end gives the connection back, after a commit or rollback.
	end()
}

// DB is an open, migrated database. Its own methods read what is committed;
// all changes go through Write.
type DB struct {
	engine engine
	writer *writer
	// news is nil on SQLite, which has no replicas.
	news *news
}

// Open opens a database, and creates or migrates its tables.
// Several processes may have the same database open.
func Open(ctx context.Context, at Location) (*DB, error) {
	db, err := connect(ctx, at)
	if err != nil {
		return nil, err
	}
	if err := db.migrate(ctx, Schema()); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", db, err), db.Close())
	}
	return db, nil
}

func connect(ctx context.Context, at Location) (*DB, error) {
	if at.URL == "" {
		return connectSQLite(at.file())
	}
	return connectPostgres(ctx, at.URL)
}

func newDB(e engine) *DB { return &DB{engine: e, writer: &writer{engine: e}} }

// String names the database, without any password.
func (db *DB) String() string { return db.engine.String() }

// Close waits for the write in progress and closes the database.
func (db *DB) Close() error {
	if db.news != nil {
		db.news.close()
	}
	db.writer.mu.Lock()
	defer db.writer.mu.Unlock()
	// A batch that is open for one more write has the connection, for which closing would wait for ever.
	if db.writer.batch != nil {
		db.writer.finish(context.Background())
	}
	return db.engine.close()
}

// Alone runs fn while no other process runs one under the same name. It waits for its turn.
func (db *DB) Alone(ctx context.Context, name string, fn func() error) error {
	const retry = 25 * time.Millisecond
	for {
		unlock, err := db.engine.tryLock(ctx, name)
		if err != nil {
			return explain(err)
		}
		if unlock != nil {
			defer unlock()
			return fn()
		}
		if err := pause.For(ctx, retry); err != nil {
			return err
		}
	}
}

// NewID returns a unique id of 26 letters and digits. Later ids sort after earlier ones.
func NewID() string {
	id := uuid.Must(uuid.NewV7())
	return idEncoding.EncodeToString(id[:])
}

var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// Now returns the time at the precision with which a TIMESTAMP column keeps it.
func Now() time.Time {
	return time.Now().UTC().Truncate(time.Microsecond)
}
