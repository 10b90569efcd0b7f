package portaltest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

// Portal is a running `libretto serve`.
type Portal struct {
	URL string
	// Dir is its data folder, and Database the URL of its database if that is PostgreSQL.
	Dir, Database string

	t       testing.TB
	flags   []string
	wrapper []string
	address string
	process *exec.Cmd
	output  *bufio.Scanner
	log     syncBuffer
	// troubled is set where a test causes the errors in the log.
	troubled bool
}

// Start runs a new installation until the test ends, with more flags for serve. The test fails if the portal logs an error.
func Start(t testing.TB, flags ...string) *Portal {
	t.Helper()
	return StartAt(t, storetest.Location(t), flags...)
}

// StartAt is Start for an installation that may exist already.
func StartAt(t testing.TB, at store.Location, flags ...string) *Portal {
	t.Helper()
	p := &Portal{t: t, Dir: at.Dir, Database: at.URL, flags: flags}
	for {
		p.address = nextAddress()
		if p.launch() {
			break
		} else if !strings.Contains(p.Log(), "address already in use") {
			t.Fatalf("the portal stopped:\n%s", p.Log())
		}
		p.log = syncBuffer{}
	}
	t.Cleanup(func() {
		p.Kill()
		log := p.Log()
		if !p.troubled && strings.Contains(log, "ERROR") || strings.Contains(log, "panic") || strings.Contains(log, "DATA RACE") {
			t.Errorf("the portal logged:\n%s", withoutRoutine(log))
		}
	})
	return p
}

func withoutRoutine(log string) string {
	lines := slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool { return strings.Contains(line, "level=INFO") })
	return strings.Join(lines, "\n")
}

// Ports lie below those that the system hands out, so that nothing takes one while its portal restarts.
var (
	firstPort = rand.Int64N(10_000)
	portsUsed atomic.Int64
)

func nextAddress() string {
	return fmt.Sprint("127.0.0.1:", 10_000+(firstPort+portsUsed.Add(1))%10_000)
}

// Location returns where the portal's installation is.
func (p *Portal) Location() store.Location { return store.Location{Dir: p.Dir, URL: p.Database} }

// Replica runs a second portal on the same installation.
func (p *Portal) Replica() *Portal {
	p.t.Helper()
	return StartAt(p.t, p.Location(), p.flags...)
}

// ExpectErrors lets the portal log errors, and give them to windows that are opened from now on, without failing the test.
func (p *Portal) ExpectErrors() { p.troubled = true }

func (p *Portal) launch() (running bool) {
	p.t.Helper()
	p.process = p.command(context.Background(), append([]string{"serve", "--listen", p.address}, p.flags...))
	p.process.Stderr = &p.log
	output, err := p.process.StdoutPipe()
	if err := errors.Join(err, p.process.Start()); err != nil {
		p.t.Fatal(err)
	}
	p.output = bufio.NewScanner(output)
	link := p.printedLink()
	if p.URL == "" {
		p.URL = link
	}
	return link != ""
}

func (p *Portal) command(ctx context.Context, args []string) *exec.Cmd {
	line := slices.Concat(p.wrapper, []string{Binary(p.t)}, args, []string{"--data", p.Dir, "--database", p.Database})
	return exec.CommandContext(ctx, line[0], line[1:]...)
}

// printedLink returns the link that ends the portal's next line of output, or "" if it has stopped.
func (p *Portal) printedLink() string {
	if !p.output.Scan() {
		_ = p.process.Wait()
		return ""
	}
	line := p.output.Text()
	return line[strings.LastIndexByte(line, ' ')+1:]
}

// SetupPath returns the path of the one-time link that the portal printed. Call it once, on a portal that started without an admin.
func (p *Portal) SetupPath() string { return strings.TrimPrefix(p.printedLink(), p.URL) }

// PID returns the id of the portal's process.
func (p *Portal) PID() int { return p.process.Process.Pid }

// Log returns what the portal has written to standard error.
func (p *Portal) Log() string { return p.log.String() }

// Kill ends the portal without warning.
func (p *Portal) Kill() {
	_ = p.process.Process.Kill() // it may have ended already
	_ = p.process.Wait()
	http.DefaultClient.CloseIdleConnections()
}

// Stop asks the portal to end, and returns the error of its exit status once it has.
func (p *Portal) Stop() error {
	return errors.Join(p.process.Process.Signal(syscall.SIGTERM), p.process.Wait())
}

// Restart kills the portal and starts it again at the same address.
func (p *Portal) Restart() {
	p.t.Helper()
	p.Kill()
	if !p.launch() {
		p.t.Fatalf("the portal stopped:\n%s", withoutRoutine(p.Log()))
	}
}

// RestartUnder is Restart through a command that ends by becoming the program named in its further arguments.
func (p *Portal) RestartUnder(wrapper ...string) {
	p.t.Helper()
	p.wrapper = wrapper
	p.Restart()
}

// Run runs another command on the portal's installation, and returns its output.
func (p *Portal) Run(args ...string) string {
	p.t.Helper()
	cmd := p.command(p.t.Context(), args)
	cmd.Stdin = strings.NewReader(Password)
	r := resultOf(p.t, cmd)
	if r.Status != 0 {
		p.t.Fatalf("libretto %s: status %d\n%s", strings.Join(args, " "), r.Status, r.Output())
	}
	return strings.TrimSpace(r.Stdout)
}

type syncBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
