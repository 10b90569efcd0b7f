package storetest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// A Postgres is a PostgreSQL server on loopback that one test has to itself.
type Postgres struct {
	URL string

	t   testing.TB
	dir string
}

// StartPostgres runs a server until the test ends. Without PostgreSQL the test is skipped, except under CI.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	p := &Postgres{t: t}
	if _, err := p.script("find"); err != nil && os.Getenv("CI") == "" {
		t.Skip("PostgreSQL is not installed")
	}
	// Not the test's own folder, which the server's user could not enter.
	var err error
	if p.dir, err = os.MkdirTemp("/tmp", "libretto-postgres-"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.Crash()
		if err := os.RemoveAll(p.dir); err != nil {
			t.Error(err)
		}
	})
	p.Start()
	return p
}

// Start starts the server again, at the same address.
func (p *Postgres) Start() {
	p.t.Helper()
	p.URL = p.must("start")
}

// Crash stops the server at once, with no checkpoint.
func (p *Postgres) Crash() {
	p.t.Helper()
	p.must("stop")
}

// NewURL returns the address of an empty schema on the server.
func (p *Postgres) NewURL() string { return newSchema(p.t, p.URL) }

func (p *Postgres) must(command string) string {
	p.t.Helper()
	output, err := p.script(command)
	if err != nil {
		p.t.Fatalf("server.sh %s: %v\n%s", command, err, output)
	}
	return output
}

func (p *Postgres) script(command string) (string, error) {
	_, source, _, _ := runtime.Caller(0)
	script := filepath.Join(filepath.Dir(source), "server.sh")
	output, err := exec.CommandContext(context.WithoutCancel(p.t.Context()), script, command, p.dir).CombinedOutput()
	return strings.TrimSpace(string(output)), err
}
