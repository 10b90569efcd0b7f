// Package inventory holds the nodes that exist already and can fulfil a requirement.
package inventory

import (
	"libretto/internal/library"
	"libretto/internal/secret"
	"libretto/internal/store"
)

// Inventory is the set of existing nodes of one installation.
type Inventory struct {
	db      *store.DB
	library *library.Library
	keeper  *secret.Keeper
}

// New returns the inventory kept in db.
func New(db *store.DB, lib *library.Library, keeper *secret.Keeper) *Inventory {
	return &Inventory{db: db, library: lib, keeper: keeper}
}
