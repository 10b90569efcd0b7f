// Package designer holds drafts: their files, their log of edits and the rooms in which people edit them.
package designer

import (
	"libretto/catalog"
	"libretto/internal/library"
	"libretto/internal/store"
)

// Drafts is the set of drafts of one installation.
type Drafts struct {
	db      *store.DB
	library *library.Library
	catalog *catalog.Catalog
}

// New returns the drafts kept in db.
func New(db *store.DB, lib *library.Library, cat *catalog.Catalog) *Drafts {
	return &Drafts{db: db, library: lib, catalog: cat}
}
