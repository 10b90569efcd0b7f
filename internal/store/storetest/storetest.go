// Package storetest gives tests a real, empty database.
package storetest

import (
	"context"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"libretto/internal/store"
)

// serverVariable names the PostgreSQL server on which all tests are to run. `make test-postgres` sets it.
const serverVariable = "LIBRETTO_TEST_POSTGRES"

// Location returns a place for a database, which is removed when the test ends.
func Location(t testing.TB) store.Location {
	t.Helper()
	at := store.Location{Dir: t.TempDir()}
	if server := os.Getenv(serverVariable); server != "" {
		at.URL = newSchema(t, server)
	}
	return at
}

// newSchema is much quicker than a new database.
func newSchema(t testing.TB, server string) string {
	t.Helper()
	schema := "test_" + store.NewID()
	run := func(statement string) {
		ctx := context.WithoutCancel(t.Context())
		conn, err := pgx.Connect(ctx, server)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close(ctx)
		if _, err := conn.Exec(ctx, statement); err != nil {
			t.Fatal(err)
		}
	}
	run("CREATE SCHEMA " + schema)
	t.Cleanup(func() { run("DROP SCHEMA " + schema + " CASCADE") })
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return address.String()
}

// Open returns a migrated database that is removed when the test ends.
func Open(t testing.TB) *store.DB {
	t.Helper()
	return OpenAt(t, Location(t))
}

// OpenAt opens a database until the test ends. Opening one twice gives two replicas.
func OpenAt(t testing.TB, at store.Location) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), at)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

// Settle gives PostgreSQL the statistics that it would gather by itself within a minute of a bulk insert.
func Settle(t testing.TB, db *store.DB) {
	t.Helper()
	if !db.HasReplicas() {
		return
	}
	tables, err := store.Column[string](t.Context(), db, `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`)
	if err == nil {
		err = db.Write(t.Context(), func(tx *store.Tx) error { return tx.Exec(t.Context(), `ANALYZE `+strings.Join(tables, ", ")) })
	}
	if err != nil {
		t.Fatal(err)
	}
}
