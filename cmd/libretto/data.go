package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"libretto/internal/secret"
	"libretto/internal/store"
)

// dataFlags say where an installation is kept.
type dataFlags struct {
	Data     dataFolder  `help:"The folder of the SQLite database and the encryption key (default ./${default})." default:"data" placeholder:"DIR" type:"path"`
	Database databaseURL `help:"Keep the data in PostgreSQL: postgres://user:password@host/name." placeholder:"URL"`
	KeyFile  string      `help:"The file of the encryption key (default: secret.key in the data folder)." placeholder:"FILE"`
}

type dataFolder string

// Validate catches a URL under the wrong flag, which would start SQLite in a folder that is named after a password.
func (f dataFolder) Validate() error {
	if parts := strings.Split(filepath.ToSlash(string(f)), "/"); slices.Contains(parts, "postgres:") || slices.Contains(parts, "postgresql:") {
		return errors.New("this names a folder; give PostgreSQL's address with --database")
	}
	return nil
}

type databaseURL string

// Validate does not repeat the address, which may hold a password.
func (u databaseURL) Validate() error {
	scheme, rest, _ := strings.Cut(string(u), "://")
	if u != "" && scheme != "postgres" && scheme != "postgresql" {
		return errors.New("the address must begin with postgres://; for SQLite, name a folder with --data")
	}
	// Part of such a password would be looked up as a host, and shown in the error.
	rest, _, _ = strings.Cut(rest, "?")
	if user, _, found := strings.Cut(rest, "@"); strings.Count(rest, "@") > 1 || found && strings.Contains(user, "/") {
		return errors.New("in a password, write @ as %40 and / as %2F, or give it in PGPASSWORD")
	}
	return nil
}

func (f dataFlags) location() store.Location {
	return store.Location{Dir: string(f.Data), URL: string(f.Database)}
}

func (f dataFlags) keyFile() string {
	return cmp.Or(f.KeyFile, filepath.Join(string(f.Data), secret.KeyFile))
}

// withStore runs fn on the installation's database, which may be in use by a running portal.
func (f dataFlags) withStore(ctx context.Context, fn func(*store.DB) error) error {
	db, err := store.Open(ctx, f.location())
	if err != nil {
		return err
	}
	return errors.Join(fn(db), db.Close())
}

// withInstallation is withStore for a command that has no use for a new installation.
func (f dataFlags) withInstallation(ctx context.Context, fn func(*store.DB) error) error {
	if err := f.location().Installed(); err != nil {
		return err
	}
	return f.withStore(ctx, fn)
}
