package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// folderWith returns a new folder that holds files, by their paths.
func folderWith(t testing.TB, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		name = filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// fileWith returns the path of a file in a folder of its own.
func fileWith(t testing.TB, name, content string) string {
	t.Helper()
	return filepath.Join(folderWith(t, map[string]string{name: content}), name)
}
