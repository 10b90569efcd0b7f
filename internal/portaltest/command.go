package portaltest

import (
	"os/exec"
	"strings"
	"testing"
)

// A Shell is the surroundings in which a command is run. The zero Shell is the test's own.
type Shell struct {
	Dir string
	Env []string
}

// A Result is how a command has ended.
type Result struct {
	Status         int
	Stdout, Stderr string
}

// Output returns all that the command has printed.
func (r Result) Output() string { return r.Stdout + r.Stderr }

// Run runs the program to its end, whatever its status.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	return Shell{}.Run(t, args...)
}

// Run runs the program to its end, whatever its status.
func (s Shell) Run(t testing.TB, args ...string) Result {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Binary(t), args...)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	return resultOf(t, cmd)
}

// Expect is Run for a command that must end with a status.
func (s Shell) Expect(t testing.TB, status int, args ...string) Result {
	t.Helper()
	r := s.Run(t, args...)
	if r.Status != status {
		t.Fatalf("libretto %s: status %d, want %d\n%s", strings.Join(args, " "), r.Status, status, r.Output())
	}
	return r
}

func resultOf(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return Result{Status: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}
