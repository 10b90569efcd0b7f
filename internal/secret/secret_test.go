package secret

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

func load(t *testing.T, db *store.DB, path string) *Keeper {
	t.Helper()
	keeper, err := Load(t.Context(), db, path)
	if err != nil {
		t.Fatal(err)
	}
	return keeper
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "new folder", KeyFile) }

func TestOnlyTheSameKeyAndOwnerOpen(t *testing.T) {
	db, path, plain := storetest.Open(t), newPath(t), []byte("hunter2")
	sealed := load(t, db, path).Seal(plain, "row 1")
	again := load(t, db, path)
	if opened, err := again.Open(sealed, "row 1"); err != nil || !bytes.Equal(opened, plain) || bytes.Contains(sealed, plain) {
		t.Errorf("sealed as %q, opened as %q (%v)", sealed, opened, err)
	}
	if _, err := again.Open(sealed, "row 2"); err == nil {
		t.Error("it opened for another owner")
	}
	other := load(t, storetest.Open(t), newPath(t))
	if _, err := other.Open(sealed, "row 1"); err == nil || other.Digest(plain) == again.Digest(plain) {
		t.Error("another installation has the same key")
	}
}

func TestKeyFile(t *testing.T) {
	db, path := storetest.Open(t), newPath(t)
	load(t, db, path)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the key file is %v (%v)", info, err)
	}
	key, _ := os.ReadFile(path)
	if err := os.WriteFile(path, []byte("\ufeff"+string(bytes.TrimSpace(key))+"\r\n"), 0o600); err != nil { // as Notepad saves it
		t.Fatal(err)
	}
	load(t, db, path)
	if err := os.WriteFile(path, []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(t.Context(), db, path); err == nil {
		t.Error("a damaged key was accepted or replaced")
	}
}

func TestADatabaseKeepsToItsKey(t *testing.T) {
	db, missing, foreign := storetest.Open(t), newPath(t), newPath(t)
	load(t, db, newPath(t))
	load(t, storetest.Open(t), foreign)
	for _, path := range []string{missing, foreign} {
		if _, err := Load(t.Context(), db, path); !errors.Is(err, ErrNotTheKey) {
			t.Errorf("loading %s gave %v", path, err)
		}
	}
	if _, err := os.Stat(missing); err == nil {
		t.Error("a second key was made")
	}
	if err := Forget(t.Context(), db); err != nil {
		t.Fatal(err)
	}
	load(t, db, foreign)
}
