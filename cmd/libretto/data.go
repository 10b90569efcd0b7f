package main

import (
	"context"
	"errors"

	"libretto/internal/store"
)

// dataFlags say where an installation is kept.
type dataFlags struct {
	Data     string `help:"The folder of the database and the encryption key (default ./${default})." default:"data" placeholder:"DIR" type:"path"`
	Database string `hidden:""`
}

// withStore runs fn on the installation's database, which may be in use by a running portal.
func (f dataFlags) withStore(ctx context.Context, fn func(*store.DB) error) error {
	if f.Database != "" {
		return errors.New("--database is not supported yet: this version keeps its data in SQLite, in the folder given by --data")
	}
	db, err := store.Open(ctx, f.Data)
	if err != nil {
		return err
	}
	return errors.Join(fn(db), db.Close())
}
