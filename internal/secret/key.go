package secret

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/store"
	"libretto/internal/wholefile"
)

// KeyFile is the usual name of the key's file, in the data folder.
const KeyFile = "secret.key"

// ErrNotTheKey says that a database's secrets were encrypted with a key that is not at hand.
var ErrNotTheKey = errors.New("the database's secrets need the key with which they were encrypted")

// Load reads the key in a file, and makes one at an installation's first start.
// The database remembers which key it has, so that no replica and no restored
// copy goes on with another, and stores what the rest cannot read.
func Load(ctx context.Context, db *store.DB, path string) (keeper *Keeper, err error) {
	err = db.Write(ctx, func(tx *store.Tx) error {
		if keeper, err = recognise(ctx, tx, path); !store.IsMissing(err) {
			return err
		}
		if keeper, err = read(path); errors.Is(err, fs.ErrNotExist) {
			if err = createKey(path); err == nil {
				keeper, err = read(path)
			}
		}
		if err != nil {
			return fmt.Errorf("load the encryption key: %w", err)
		}
		return tx.Exec(ctx, `INSERT INTO key_check (digest) VALUES ($1)`, keeper.fingerprint())
	})
	return keeper, err
}

// Verify returns the error that Load would, and changes nothing.
func Verify(ctx context.Context, db *store.DB, path string) error {
	if _, err := recognise(ctx, db, path); !store.IsMissing(err) {
		return err
	}
	return nil
}

// recognise fails with a missing row if the database has no key yet.
func recognise(ctx context.Context, q store.Querier, path string) (*Keeper, error) {
	wanted, err := store.Value[string](ctx, q, `SELECT digest FROM key_check`)
	if err != nil {
		return nil, err
	}
	keeper, err := read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w, and %s does not exist: copy the key there, or name its file with --key-file", ErrNotTheKey, path)
	case err != nil:
		return nil, fmt.Errorf("load the encryption key: %w", err)
	case keeper.fingerprint() != wanted:
		return nil, fmt.Errorf("%w, and %s holds another: copy the right key there, or name its file with --key-file", ErrNotTheKey, path)
	}
	return keeper, nil
}

// Forget has the database accept whichever key Load finds or makes next. What was sealed with the old one cannot be opened with that.
func Forget(ctx context.Context, db *store.DB) error {
	return db.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Exec(ctx, `DELETE FROM key_check`); err != nil {
			return err
		}
		return audit.Record(ctx, tx, auth.System(), audit.Event{Action: "key.forget", Subject: "Encryption key"})
	})
}

func (k *Keeper) fingerprint() string { return k.Digest([]byte("which key is this?")) }

func read(path string) (*Keeper, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	key, err := hex.DecodeString(strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")))
	if err != nil || len(key) != keySize {
		return nil, fmt.Errorf("%s is not a key of %d hexadecimal digits", path, 2*keySize)
	}
	return New(key)
}

func createKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	key := make([]byte, keySize)
	rand.Read(key)
	return wholefile.Create(path, func(scratch string) error { return os.WriteFile(scratch, fmt.Appendf(nil, "%x\n", key), 0o600) })
}
