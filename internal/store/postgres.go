package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/fnv"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	// postgresReaders applies unless the URL has pool_max_conns.
	postgresReaders = 10
	connectTimeout  = 5 * time.Second
	// answerTimeout is how long a write waits for a server that has gone silent. It is above the lock_timeout.
	answerTimeout = 30 * time.Second
)

// sessionSettings see to it that a replica which hangs or vanishes holds its locks for seconds only.
const sessionSettings = `
	SET idle_in_transaction_session_timeout = '10s';
	SET lock_timeout = '15s';
	SET tcp_keepalives_idle = 10;
	SET tcp_keepalives_interval = 5;
	SET tcp_keepalives_count = 3;
	SET timezone = 'UTC';
	SET jit = off`

type postgresEngine struct {
	readers *pgxpool.Pool
	// writer has a connection of its own, so that no number of reads holds up a write.
	writer *pgxpool.Pool
	schema string
}

func connectPostgres(ctx context.Context, address string) (*DB, error) {
	config, err := postgresConfig(address)
	if err != nil {
		return nil, err
	}
	e := &postgresEngine{}
	if e.readers, err = pgxpool.NewWithConfig(ctx, config.Copy()); err != nil {
		return nil, err
	}
	config.MaxConns, config.MinConns, config.MinIdleConns = 1, 0, 0
	if e.writer, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		e.readers.Close()
		return nil, err
	}
	if err := e.inspect(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", e, err), e.close())
	}
	db := newDB(e)
	db.news = newNews(e)
	return db, nil
}

func postgresConfig(address string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		// Its words would repeat the address, whose password cannot be told from the rest.
		return nil, errors.New("the database's address cannot be read: write it as postgres://user:password@host:5432/name, " +
			"with special characters in the password percent-encoded, and check the files that it names")
	}
	if !strings.Contains(address, "pool_max_conns") {
		config.MaxConns = postgresReaders
	}
	config.MaxConns = max(config.MaxConns, 4) // each lock that is held takes one
	config.PingTimeout = connectTimeout
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		config.ConnConfig.RuntimeParams["application_name"] = "libretto"
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sessionSettings)
		return err
	}
	return config, nil
}

func (e *postgresEngine) inspect(ctx context.Context) error {
	var encoding string
	err := e.readers.QueryRow(ctx, `SELECT COALESCE(current_schema(), ''), current_setting('server_encoding')`).Scan(&e.schema, &encoding)
	switch {
	case err != nil:
		return err
	case e.schema == "":
		return errors.New("no schema of its search_path exists; create one")
	case encoding != "UTF8":
		return fmt.Errorf("its encoding is %s; create it with ENCODING 'UTF8'", encoding)
	}
	return nil
}

func (e *postgresEngine) String() string {
	config := e.readers.Config().ConnConfig
	return fmt.Sprintf("the PostgreSQL database %q at %s", config.Database, net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))))
}

// key names a lock or a channel, which installations in other schemas of the database do not share.
func (e *postgresEngine) key(name string) int64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte("libretto " + e.schema + " " + name))
	return int64(hash.Sum64() >> 1)
}

func (e *postgresEngine) read(ctx context.Context, s statement) error {
	found, err := e.readers.Query(ctx, s.query, s.args...)
	if err != nil {
		return err
	}
	return readToEnd(s, found)
}

// readToEnd closes the rows, which is when PostgreSQL reports a failure after the first of them.
func readToEnd(s statement, found pgx.Rows) error {
	defer found.Close()
	if err := s.readRows(found); err != nil {
		return err
	}
	found.Close()
	return found.Err()
}

func (e *postgresEngine) begin(ctx context.Context) (session, error) {
	conn, err := e.writer.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	s := postgresSession{conn}
	// A stricter isolation would fix what the transaction sees before it has the lock.
	_, err = s.run(ctx, statement{query: "BEGIN ISOLATION LEVEL READ COMMITTED"},
		statement{query: "SELECT pg_advisory_xact_lock($1)", args: []any{e.key("write")}})
	if err != nil {
		s.end()
		return nil, err
	}
	return s, nil
}

type postgresSession struct{ conn *pgxpool.Conn }

// run sends the statements together, and waits for the server once.
func (p postgresSession) run(ctx context.Context, statements ...statement) (changed int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	var batch pgx.Batch
	for _, s := range statements {
		batch.Queue(s.query, s.args...)
	}
	results := p.conn.SendBatch(ctx, &batch)
	defer results.Close()
	for _, s := range statements {
		found, err := results.Query()
		if err != nil {
			return 0, err
		}
		if s.each == nil {
			s.each = func(Row) error { return Stop }
		}
		if err := readToEnd(s, found); err != nil {
			return 0, err
		}
		changed = found.CommandTag().RowsAffected()
	}
	return changed, results.Close()
}

// end has the pool close a connection that is still in a transaction.
func (p postgresSession) end() { p.conn.Release() }

func (e *postgresEngine) tryLock(ctx context.Context, name string) (func(), error) {
	conn, err := e.readers.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	locked := false
	if err := conn.QueryRow(ctx, `SELECT pg_try_advisory_lock($1)`, e.key(name)).Scan(&locked); err != nil || !locked {
		conn.Release()
		return nil, err
	}
	return func() {
		defer conn.Release()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectTimeout)
		defer cancel()
		if _, err := conn.Exec(ctx, `SELECT pg_advisory_unlock($1)`, e.key(name)); err != nil {
			_ = conn.Conn().Close(ctx) // which unlocks too
		}
	}, nil
}

func (e *postgresEngine) plain() (*sql.DB, goose.Dialect, error) {
	config := e.readers.Config().ConnConfig
	config.RuntimeParams["timezone"] = "UTC"
	return stdlib.OpenDB(*config), goose.DialectPostgres, nil
}

func (e *postgresEngine) close() error {
	e.readers.Close()
	e.writer.Close()
	return nil
}
