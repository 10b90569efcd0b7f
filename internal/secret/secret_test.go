package secret

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func load(t *testing.T, dir string) *Keeper {
	t.Helper()
	keeper, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return keeper
}

func TestOnlyTheSameKeyAndOwnerOpen(t *testing.T) {
	dir, plain := t.TempDir(), []byte("hunter2")
	sealed := load(t, dir).Seal(plain, "row 1")
	if opened, err := load(t, dir).Open(sealed, "row 1"); err != nil || !bytes.Equal(opened, plain) || bytes.Contains(sealed, plain) {
		t.Errorf("sealed as %q, opened as %q (%v)", sealed, opened, err)
	}
	if _, err := load(t, dir).Open(sealed, "row 2"); err == nil {
		t.Error("it opened for another owner")
	}
	other := load(t, t.TempDir())
	if _, err := other.Open(sealed, "row 1"); err == nil || other.Digest(plain) == load(t, dir).Digest(plain) {
		t.Error("another installation has the same key")
	}
}

func TestKeyFile(t *testing.T) {
	dir := t.TempDir()
	load(t, dir)
	path := filepath.Join(dir, keyFile)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the key file is %v (%v)", info, err)
	}
	if err := os.WriteFile(path, []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(dir); err == nil {
		t.Error("a damaged key was accepted or replaced")
	}
}
