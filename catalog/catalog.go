// Package catalog holds items and their reviewed, immutable versions: how they
// are submitted, reviewed, found and taken out of use.
package catalog

import (
	"context"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"libretto/internal/library"
	"libretto/internal/store"
)

// How many versions stay checked in memory, and how many bytes of files they may have together.
const (
	keptContents = 256
	keptBytes    = 32 << 20
)

// Catalog is the set of items of one installation.
type Catalog struct {
	db       *store.DB
	library  *library.Library
	contents *lru.Cache[string, *Content] // by digest
	kept     atomic.Int64                 // the bytes of their files

	known   atomic.Pointer[index]
	reading sync.Mutex // held while known is brought up to date
}

// New returns the catalog kept in db.
func New(db *store.DB, lib *library.Library) *Catalog {
	c := &Catalog{db: db, library: lib}
	forget := func(_ string, content *Content) { c.kept.Add(-content.size()) }
	c.contents, _ = lru.NewWithEvict(keptContents, forget) // fails only for a size below one
	c.known.Store(newIndex(0, map[string]*Item{}))
	return c
}

// Seed runs load if no earlier start of the installation has seen it through.
func (c *Catalog) Seed(ctx context.Context, load func() error) error {
	return c.db.Alone(ctx, "seed", func() error {
		seeded, err := store.Value[bool](ctx, c.db, `SELECT seeded FROM catalog_state`)
		if err != nil || seeded {
			return err
		}
		if err := load(); err != nil {
			return err
		}
		return c.db.Write(ctx, func(tx *store.Tx) error { return tx.Exec(ctx, `UPDATE catalog_state SET seeded = TRUE`) })
	})
}
