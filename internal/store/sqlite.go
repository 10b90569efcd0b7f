package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/pressly/goose/v3"
)

const (
	sqliteFile     = "libretto.db"
	sqliteReaders  = 32
	keptStatements = 512
)

// sqliteEngine is its own session, as it has one connection that writes.
type sqliteEngine struct {
	path             string
	readers, writers *sql.DB
	reading          prepared
	// These are set by the first write, which comes after the migrations.
	conn    *sql.Conn
	writing prepared
}

func connectSQLite(file string) (*DB, error) {
	path, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	// SQLite would make the file readable by everyone; its journals take the file's mode.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		if err := file.Close(); err != nil {
			return nil, err
		}
	}
	e := &sqliteEngine{path: path}
	if e.writers, _, err = e.plain(); err != nil {
		return nil, err
	}
	if e.readers, err = sql.Open("sqlite", sqliteSource(path, "query_only(1)")); err != nil {
		return nil, errors.Join(err, e.writers.Close())
	}
	e.readers.SetMaxOpenConns(sqliteReaders)
	e.readers.SetMaxIdleConns(sqliteReaders)
	e.readers.SetConnMaxIdleTime(time.Minute)
	// A reader's evicted statement may be about to run, so it is not closed at once.
	e.reading = newPrepared(e.readers.PrepareContext, nil)
	return newDB(e), nil
}

func sqliteSource(path string, pragmas ...string) string {
	query := url.Values{
		"_pragma":              append([]string{"busy_timeout(15000)", "foreign_keys(1)", "temp_store(MEMORY)"}, pragmas...),
		"_time_integer_format": {"unix_micro"},
		"_inttotime":           {"true"},
		"_timezone":            {"UTC"},
	}
	source := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: query.Encode()}
	return source.String()
}

func (e *sqliteEngine) String() string { return e.path }

func (e *sqliteEngine) read(ctx context.Context, s statement) error {
	each := s.each
	s.each = func(row Row) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return each(row)
	}
	_, err := e.reading.run(ctx, s)
	return err
}

func (e *sqliteEngine) begin(ctx context.Context) (session, error) {
	if e.conn == nil {
		var err error
		if e.conn, err = e.writers.Conn(ctx); err != nil {
			return nil, err
		}
		e.writing = newPrepared(e.conn.PrepareContext, func(_ string, evicted *compiled) { _ = evicted.Close() })
	}
	_, err := e.run(ctx, statement{query: "BEGIN IMMEDIATE"})
	return e, err
}

func (e *sqliteEngine) run(ctx context.Context, statements ...statement) (changed int64, err error) {
	for _, s := range statements {
		if changed, err = e.writing.run(ctx, s); err != nil {
			return 0, err
		}
	}
	return changed, nil
}

func (*sqliteEngine) end() {}

func (e *sqliteEngine) tryLock(_ context.Context, name string) (func(), error) {
	lock := flock.New(e.path + "." + name + ".lock")
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

func (e *sqliteEngine) plain() (*sql.DB, goose.Dialect, error) {
	pool, err := sql.Open("sqlite", sqliteSource(e.path,
		"journal_mode(WAL)", "synchronous(FULL)", "cache_size(-16384)", "wal_autocheckpoint(4000)", "journal_size_limit(67108864)"))
	return pool, goose.DialectSQLite3, err
}

// close leaves the writer for last, which then folds the journal into the file.
func (e *sqliteEngine) close() error {
	err := e.readers.Close()
	if e.conn != nil {
		e.writing.statements.Purge()
		err = errors.Join(err, e.conn.Close())
	}
	return errors.Join(err, e.writers.Close())
}

// prepared runs statements, and keeps them compiled.
type prepared struct {
	prepare    func(context.Context, string) (*sql.Stmt, error)
	statements *lru.Cache[string, *compiled]
}

// A compiled statement is closed once nothing refers to it. Its pool would keep it for ever.
type compiled struct{ *sql.Stmt }

func newPrepared(prepare func(context.Context, string) (*sql.Stmt, error), evict func(string, *compiled)) prepared {
	statements, _ := lru.NewWithEvict(keptStatements, evict) // fails only for a size below one
	return prepared{prepare: prepare, statements: statements}
}

// run is not interrupted. That would cost a goroutine for each statement, and roll back every write that shares the commit.
func (p prepared) run(ctx context.Context, s statement) (int64, error) {
	ctx = context.WithoutCancel(ctx)
	stmt, known := p.statements.Get(s.query)
	if !known {
		fresh, err := p.prepare(ctx, s.query)
		if err != nil {
			return 0, err
		}
		stmt = &compiled{fresh}
		runtime.AddCleanup(stmt, func(unused *sql.Stmt) { _ = unused.Close() }, fresh)
		p.statements.Add(s.query, stmt)
	}
	defer runtime.KeepAlive(stmt)
	if s.each == nil {
		result, err := stmt.ExecContext(ctx, s.args...)
		if err != nil {
			return 0, err
		}
		return result.RowsAffected()
	}
	found, err := stmt.QueryContext(ctx, s.args...)
	if err != nil {
		return 0, err
	}
	defer found.Close()
	return 0, s.readRows(found)
}
