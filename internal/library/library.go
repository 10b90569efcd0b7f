// Package library holds the type definitions that templates can import.
package library

import "libretto/internal/store"

// Library resolves imports from built-in profiles and uploaded files.
type Library struct{ db *store.DB }

// New returns the library kept in db.
func New(db *store.DB) *Library { return &Library{db: db} }
