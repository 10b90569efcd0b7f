package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/dustin/go-humanize"

	"libretto/internal/secret"
	"libretto/internal/store"
)

func init() {
	register("backup", "Write all data to a file, while the portal runs.", &backupCmd{})
	register("restore", "Make a new installation out of a backup, on SQLite or PostgreSQL.", &restoreCmd{})
	register("key", "Manage the encryption key.", &keyCmd{})
}

type backupCmd struct {
	File string `arg:"" help:"The file to create."`
	dataFlags
}

func (c *backupCmd) Run(ctx context.Context) error {
	fmt.Fprintln(os.Stderr, "Backing up…")
	if err := store.Backup(ctx, c.location(), c.File); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is never overwritten; name a new file", c.File)
	} else if err != nil {
		return err
	}
	info, err := os.Stat(c.File)
	if err != nil {
		return err
	}
	fmt.Printf("Wrote %s (%s).\n", c.File, humanize.Bytes(uint64(info.Size())))
	fmt.Printf("The encryption key is not in it, so its secrets stay unreadable. A restored portal needs that key:\n"+
		"keep a copy of %s, apart from the backups. It does not change.\n", c.keyFile())
	return nil
}

type restoreCmd struct {
	File string `arg:"" help:"A file that backup wrote." type:"existingfile"`
	dataFlags
}

func (c *restoreCmd) Run(ctx context.Context) error {
	fmt.Fprintln(os.Stderr, "Restoring…")
	if err := store.Restore(ctx, c.File, c.location()); err != nil {
		return err
	}
	return c.withStore(ctx, func(db *store.DB) error {
		fmt.Printf("Restored %s into %s.\n", c.File, db)
		if err := secret.Verify(ctx, db, c.keyFile()); err != nil {
			fmt.Printf("A backup does not hold the encryption key. The portal will not start yet, as %v.\n", err)
		} else {
			fmt.Printf("A backup does not hold the encryption key. The portal will use %s; give every replica a copy.\n", c.keyFile())
		}
		return nil
	})
}

type keyCmd struct {
	Forget keyForgetCmd `cmd:"" help:"Give up a key that is lost, and with it every stored secret, so that the portal starts with a new one."`
}

type keyForgetCmd struct {
	dataFlags
}

func (c *keyForgetCmd) Run(ctx context.Context) error {
	return c.withInstallation(ctx, func(db *store.DB) error {
		if err := secret.Verify(ctx, db, c.keyFile()); err == nil {
			return fmt.Errorf("the key is not lost: the portal starts with %s", c.keyFile())
		} else if !errors.Is(err, secret.ErrNotTheKey) {
			return err
		}
		if err := secret.Forget(ctx, db); err != nil {
			return err
		}
		fmt.Printf("The next start takes or makes the key %s. What was encrypted with the lost key stays unreadable.\n", c.keyFile())
		return nil
	})
}
