// Package store opens the database, migrates it and runs transactions.
package store

// DB is an open, migrated database.
type DB struct{}
