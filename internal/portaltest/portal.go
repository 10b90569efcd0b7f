// Package portaltest runs the real binary for tests, and drives it over HTTP and in headless Chromium.
package portaltest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"libretto/internal/auth"
)

// Password is the password of every user that AddUser adds.
const Password = "correct horse battery"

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

// Portal is a running `libretto serve` with a data folder of its own.
type Portal struct {
	URL string
	Dir string

	t       testing.TB
	process *exec.Cmd
	output  *bufio.Scanner
	log     bytes.Buffer
}

// Start runs a new installation until the test ends. The test fails if the portal logs an error.
func Start(t testing.TB) *Portal {
	t.Helper()
	p := &Portal{t: t, Dir: t.TempDir()}
	p.serve("127.0.0.1:0")
	t.Cleanup(func() {
		p.Kill()
		if log := p.log.String(); strings.Contains(log, "ERROR") || strings.Contains(log, "panic") {
			t.Errorf("the portal logged:\n%s", log)
		}
	})
	return p
}

func (p *Portal) serve(address string) {
	p.t.Helper()
	p.process = exec.CommandContext(context.Background(), Binary(p.t), "serve", "--listen", address, "--data", p.Dir)
	p.process.Stderr = &p.log
	output, err := p.process.StdoutPipe()
	if err := errors.Join(err, p.process.Start()); err != nil {
		p.t.Fatal(err)
	}
	p.output = bufio.NewScanner(output)
	p.URL = p.printedLink()
}

// printedLink returns the link that ends the portal's next line of output.
func (p *Portal) printedLink() string {
	p.t.Helper()
	if !p.output.Scan() {
		p.Kill()
		p.t.Fatalf("the portal stopped:\n%s", &p.log)
	}
	line := p.output.Text()
	return line[strings.LastIndexByte(line, ' ')+1:]
}

// SetupPath returns the path of the one-time link that the portal printed. Call it once, on a portal that started without an admin.
func (p *Portal) SetupPath() string { return strings.TrimPrefix(p.printedLink(), p.URL) }

// PID returns the id of the portal's process.
func (p *Portal) PID() int { return p.process.Process.Pid }

// Kill ends the portal without warning.
func (p *Portal) Kill() {
	_ = p.process.Process.Kill() // it may have ended already
	_ = p.process.Wait()
	http.DefaultClient.CloseIdleConnections()
}

// Restart kills the portal and starts it again at the same address.
func (p *Portal) Restart() {
	p.t.Helper()
	p.Kill()
	p.serve(strings.TrimPrefix(p.URL, "http://"))
}

// Run runs another command on the portal's data folder, and returns its output.
func (p *Portal) Run(args ...string) string {
	p.t.Helper()
	cmd := exec.CommandContext(p.t.Context(), Binary(p.t), append(args, "--data", p.Dir)...)
	var complaints bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(Password), &complaints
	output, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("libretto %s: %v\n%s%s", strings.Join(args, " "), err, output, &complaints)
	}
	return strings.TrimSpace(string(output))
}

// User is someone who can call the portal's API and sign in to it.
type User struct {
	Name   string
	Token  string
	portal *Portal
}

// AddUser adds a user and a token through the command line. Teams are created as needed.
func (p *Portal) AddUser(name string, role auth.Role, teams ...string) *User {
	p.t.Helper()
	args := []string{"user", "add", name, "--role", string(role), "--password-stdin"}
	for _, team := range teams {
		args = append(args, "--team", team)
	}
	p.Run(args...)
	return p.UserWithToken(name, p.Run("token", "add", name))
}

// UserWithToken returns a user who exists already.
func (p *Portal) UserWithToken(name, token string) *User {
	return &User{Name: name, Token: token, portal: p}
}

// Do sends a request with the user's token. A body of bytes or a string is sent as it is, and any other as JSON.
func (u *User) Do(method, path string, body any) (status int, answer []byte) {
	t := u.portal.t
	t.Helper()
	var data []byte
	var err error
	contentType := "application/octet-stream"
	switch body := body.(type) {
	case nil:
	case []byte:
		data = body
	case string:
		data = []byte(body)
	default:
		contentType = "application/json"
		if data, err = json.Marshal(body); err != nil {
			t.Fatal(err)
		}
	}
	request, err := http.NewRequestWithContext(t.Context(), method, u.portal.URL+path, bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+u.Token)
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if answer, err = io.ReadAll(response.Body); err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, answer
}

// Call is Do for a request that must succeed. Unless result is nil, the answer is read into it as JSON.
func (u *User) Call(method, path string, body, result any) {
	t := u.portal.t
	t.Helper()
	status, answer := u.Do(method, path, body)
	if status >= http.StatusMultipleChoices {
		t.Fatalf("%s %s as %s: %d %s", method, path, u.Name, status, answer)
	}
	if result != nil {
		if err := json.Unmarshal(answer, result); err != nil {
			t.Fatalf("%s %s: %v in %s", method, path, err, answer)
		}
	}
}

// Create posts a body, and returns the id in the answer.
func (u *User) Create(path string, body any) string {
	u.portal.t.Helper()
	var created struct{ ID string }
	u.Call(http.MethodPost, path, body, &created)
	return created.ID
}
