// Package service turns orders into services and keeps them through their changes.
package service

import (
	"libretto/catalog"
	"libretto/catalog/inventory"
	"libretto/internal/library"
	"libretto/internal/secret"
	"libretto/internal/store"
)

// Services is the set of services of one installation.
type Services struct {
	db        *store.DB
	library   *library.Library
	catalog   *catalog.Catalog
	inventory *inventory.Inventory
	keeper    *secret.Keeper
}

// New returns the services kept in db.
func New(db *store.DB, lib *library.Library, cat *catalog.Catalog, inv *inventory.Inventory, keeper *secret.Keeper) *Services {
	return &Services{db: db, library: lib, catalog: cat, inventory: inv, keeper: keeper}
}
