package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"libretto/internal/secret"
	"libretto/internal/store"
)

// dataFlags say where an installation is kept.
type dataFlags struct {
	Data     string      `help:"The folder of the SQLite database and the encryption key (default ./${default})." default:"data" placeholder:"DIR" type:"path"`
	Database databaseURL `help:"Keep the data in PostgreSQL: postgres://user:password@host/name." placeholder:"URL"`
	KeyFile  string      `help:"The file of the encryption key (default: secret.key in the data folder)." placeholder:"FILE"`
}

type databaseURL string

// Validate does not repeat the address, which may hold a password.
func (u databaseURL) Validate() error {
	if scheme, _, _ := strings.Cut(string(u), "://"); u != "" && scheme != "postgres" && scheme != "postgresql" {
		return errors.New("the address must begin with postgres://; for SQLite, name a folder with --data")
	}
	return nil
}

func (f dataFlags) location() store.Location {
	return store.Location{Dir: f.Data, URL: string(f.Database)}
}

func (f dataFlags) keyFile() string {
	return cmp.Or(f.KeyFile, filepath.Join(f.Data, secret.KeyFile))
}

// withStore runs fn on the installation's database, which may be in use by a running portal.
func (f dataFlags) withStore(ctx context.Context, fn func(*store.DB) error) error {
	db, err := store.Open(ctx, f.location())
	if err != nil {
		return err
	}
	return errors.Join(fn(db), db.Close())
}
