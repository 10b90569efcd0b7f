// Package portaltest runs the real binary for tests, and drives it over HTTP and in headless Chromium.
package portaltest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// scratch holds the binary. Main makes and removes it.
var scratch string

// Main runs the tests of a package that uses portaltest. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "libretto-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	defer func() { closeBrowser() }()
	m.Run()
}

func moduleRoot() string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "..")
}

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "libretto")
	cmd := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-s -w", "-o", path, "./cmd/libretto")
	cmd.Dir = moduleRoot()
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build libretto: %w\n%s", err, output)
	}
	return path, nil
})

// Binary returns the path of the program, built from the working tree.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}
