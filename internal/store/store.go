// Package store opens the database, migrates it and runs transactions.
//
// SQL is written to serve SQLite and PostgreSQL alike: $1 placeholders, and the
// column types TEXT, BIGINT, DOUBLE PRECISION, BOOLEAN, TIMESTAMP and BYTEA.
package store

import (
	"context"
	"database/sql"
	"embed"
	"encoding/base32"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	fileName       = "libretto.db"
	maxReaders     = 32
	keptStatements = 512
)

// DB is an open, migrated database. Its own methods read what is committed;
// all changes go through Write.
type DB struct {
	readers    *sql.DB
	statements *lru.Cache[string, *sql.Stmt]
	writer     *writer
}

// Open opens the database in the folder dir, creating both if need be.
// Several processes may have the same database open.
func Open(ctx context.Context, dir string) (*DB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	path, err := filepath.Abs(filepath.Join(dir, fileName))
	if err != nil {
		return nil, err
	}
	pool, err := sql.Open("sqlite", dataSource(path, "journal_mode(WAL)", "synchronous(FULL)",
		"cache_size(-16384)", "wal_autocheckpoint(4000)", "journal_size_limit(67108864)"))
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, pool, path); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), pool.Close())
	}
	w, err := newWriter(ctx, pool)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	readers, err := sql.Open("sqlite", dataSource(path, "query_only(1)"))
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	readers.SetMaxOpenConns(maxReaders)
	readers.SetMaxIdleConns(maxReaders)
	readers.SetConnMaxIdleTime(time.Minute)
	// An evicted statement may be about to run, so it is left to be freed with its connection.
	statements, err := lru.New[string, *sql.Stmt](keptStatements)
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	return &DB{readers: readers, statements: statements, writer: w}, nil
}

func dataSource(path string, pragmas ...string) string {
	query := url.Values{
		"_pragma":              append([]string{"busy_timeout(15000)", "foreign_keys(1)", "temp_store(MEMORY)"}, pragmas...),
		"_time_integer_format": {"unix_micro"},
		"_inttotime":           {"true"},
		"_timezone":            {"UTC"},
	}
	source := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: query.Encode()}
	return source.String()
}

// migrate holds a file lock, because a script may start the server and add a user at the same moment.
func migrate(ctx context.Context, pool *sql.DB, path string) error {
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	// SQLite would make the file readable by everyone; its journals take the file's mode.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		if err := file.Close(); err != nil {
			return err
		}
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, pool, files)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// Close waits for the write in progress and closes the database.
func (db *DB) Close() error {
	return errors.Join(db.readers.Close(), db.writer.close())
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

// IsDuplicate reports whether err is the violation of a primary key or unique index.
func IsDuplicate(err error) bool {
	code := errorCode(err)
	return code == sqlite3.SQLITE_CONSTRAINT_UNIQUE || code == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY
}

// IsReferenced reports whether err is the violation of a foreign key.
func IsReferenced(err error) bool {
	return errorCode(err) == sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY
}

func errorCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()
	}
	return 0
}
