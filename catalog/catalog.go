// Package catalog holds items and their reviewed, immutable versions.
package catalog

import (
	"libretto/internal/library"
	"libretto/internal/store"
)

// Catalog is the set of items of one installation.
type Catalog struct {
	db      *store.DB
	library *library.Library
}

// New returns the catalog kept in db.
func New(db *store.DB, lib *library.Library) *Catalog { return &Catalog{db: db, library: lib} }
