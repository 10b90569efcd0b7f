// Package inventory holds the nodes that exist already and can fulfil a
// requirement: those of services, and those that an admin has registered.
//
// The database is the truth. Selection runs on an index in memory, which
// catches up with the database before every search.
package inventory

import (
	"context"

	"libretto/internal/library"
	"libretto/internal/secret"
	"libretto/internal/store"
)

// Inventory is the set of existing nodes of one installation.
type Inventory struct {
	db      *store.DB
	library *library.Library
	keeper  *secret.Keeper
	shapes  shapes
}

// New returns the inventory kept in db.
func New(db *store.DB, lib *library.Library, keeper *secret.Keeper) *Inventory {
	return &Inventory{db: db, library: lib, keeper: keeper}
}

// A node's audience is its team's id, or one of these.
const (
	everyone = "*"
	nobody   = "" // it has been removed
)

func audienceOf(teamID string, shared bool) string {
	if shared {
		return everyone
	}
	return teamID
}

// Tick returns a number that grows whenever the inventory changes.
func (inv *Inventory) Tick(ctx context.Context) (int64, error) {
	return store.Value[int64](ctx, inv.db, `SELECT tick FROM inventory_clock`)
}

// A change is a transaction that writes to the inventory.
type change struct {
	*store.Tx
	inv  *Inventory
	tick int64
}

// begin advances the clock, and so locks out every other change until tx ends.
func (inv *Inventory) begin(ctx context.Context, tx *store.Tx) (change, error) {
	tick, err := store.Value[int64](ctx, tx, `UPDATE inventory_clock SET tick = tick + 1 RETURNING tick`)
	return change{Tx: tx, inv: inv, tick: tick}, err
}

func (inv *Inventory) write(ctx context.Context, fn func(change) error) error {
	return inv.db.Write(ctx, func(tx *store.Tx) error {
		c, err := inv.begin(ctx, tx)
		if err != nil {
			return err
		}
		return fn(c)
	})
}
