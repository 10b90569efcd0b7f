// Package storetest gives tests a real, empty database.
package storetest

import (
	"testing"

	"libretto/internal/store"
)

// Open returns a migrated database that is removed when the test ends.
func Open(t testing.TB) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), t.TempDir())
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
