package store

import (
	"context"
	"time"
)

// A Bell wakes a loop that waits for work, in this process and in every replica.
type Bell struct {
	db   *DB
	name string
	rung chan struct{}
}

// Bell returns a bell for one loop of this process. Its name is one word.
func (db *DB) Bell(name string) *Bell {
	b := &Bell{db: db, name: name, rung: make(chan struct{}, 1)}
	db.Hear(name, func(string) { b.RingHere() })
	return b
}

// Ring wakes the loops of all replicas. In a transaction, give it to AfterCommit.
func (b *Bell) Ring() {
	b.RingHere()
	b.db.Tell(b.name, "")
}

// RingHere wakes the loop of this process only.
func (b *Bell) RingHere() {
	select {
	case b.rung <- struct{}{}:
	default:
	}
}

// Wait returns when the bell has rung, ctx ends or some time has passed.
func (b *Bell) Wait(ctx context.Context, atMost time.Duration) {
	select {
	case <-ctx.Done():
	case <-b.rung:
	case <-time.After(atMost):
	}
}
