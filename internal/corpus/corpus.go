// Package corpus finds, for tests, the public TOSCA files that are kept outside the repository.
package corpus

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the path of a file or folder of the corpus, which is in
// $TOSCA_CORPUS or else in ../shared/corpus. Without a corpus it skips the test.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	dir := os.Getenv("TOSCA_CORPUS")
	if dir == "" {
		dir = "../shared/corpus"
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(filepath.Dir(source), "..", "..", dir)
	}
	// Resolved, because filepath.WalkDir does not enter a root that is a link.
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		t.Skipf("no corpus of TOSCA files at %s; set TOSCA_CORPUS to run this test", dir)
	}
	return filepath.Join(resolved, filepath.Join(elem...))
}

// Read returns the content of a file of the corpus.
func Read(t testing.TB, elem ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path(t, elem...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}
