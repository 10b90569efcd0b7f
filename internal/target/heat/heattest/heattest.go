// Package heattest gives tests the real Heat that server.sh starts, with ways to
// look into it and to make things go wrong there.
package heattest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"libretto/internal/target/heat"
)

// A Server is a running Heat.
type Server struct {
	// Credentials are a clouds.yaml.
	Credentials []byte

	t testing.TB
}

// Cloud returns the server that the environment names, or skips the test.
func Cloud(t testing.TB) *Server {
	t.Helper()
	path := os.Getenv("LIBRETTO_TEST_CLOUDS")
	if path == "" {
		t.Skip("this needs a real Heat; run make test-targets")
	}
	credentials, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return &Server{Credentials: credentials, t: t}
}

// Call sends a request to a path of Heat or to a whole address, and decodes the
// answer into answer, which may be nil. It fails the test unless that succeeds.
func (s *Server) Call(method, path string, body, answer any) {
	s.t.Helper()
	var content io.Reader
	if body != nil {
		text, err := json.Marshal(body)
		s.must(err)
		content = bytes.NewReader(text)
	}
	if strings.HasPrefix(path, "/") {
		path = os.Getenv("HEAT_URL") + path
	}
	request, err := http.NewRequest(method, path, content)
	s.must(err)
	request.Header.Set("X-Subject-Token", os.Getenv("HEAT_TOKEN")) // for Keystone to say whose it is
	request.Header.Set("X-Auth-Token", os.Getenv("HEAT_TOKEN"))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	s.must(err)
	if response.StatusCode >= 300 {
		s.t.Fatalf("%s %s: %s: %s", method, path, response.Status, text)
	}
	if answer != nil {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		s.must(decoder.Decode(answer))
	}
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// A Stack is one of Heat's.
type Stack struct {
	ID     string `json:"id"`
	Name   string `json:"stack_name"`
	Status string `json:"stack_status"`
	Reason string `json:"stack_status_reason"`
}

// Path is the stack's, for Call.
func (s Stack) Path() string { return "/stacks/" + s.Name + "/" + s.ID }

// Stacks returns those with a service's name, of which there should be one at most.
func (s *Server) Stacks(serviceID string) []Stack {
	s.t.Helper()
	var answer struct{ Stacks []Stack }
	s.Call(http.MethodGet, "/stacks?name="+heat.StackName(serviceID), nil, &answer)
	return answer.Stacks
}

// Await waits until a service's stack has a status, and returns it.
func (s *Server) Await(serviceID, status string) Stack {
	s.t.Helper()
	var stacks []Stack
	for deadline := time.Now().Add(4 * time.Minute); time.Now().Before(deadline); time.Sleep(400 * time.Millisecond) {
		stacks = s.Stacks(serviceID)
		if len(stacks) == 1 && stacks[0].Status == status {
			return stacks[0]
		}
		if len(stacks) == 1 && strings.HasSuffix(stacks[0].Status, "_FAILED") {
			break
		}
	}
	s.t.Fatalf("want one stack that is %s, have %+v", status, stacks)
	return Stack{}
}

// Any stands for every service, or every resource, in Fail and Hold.
const Any = "any"

// Fail makes creating or updating a resource fail, until undo is called. A
// node's main resource has its name; scripts cannot be made to fail.
func (s *Server) Fail(serviceID, resource, reason string) (undo func()) {
	return s.fault(serviceID, resource, "fail", reason)
}

// Hold keeps the creation of a resource in progress, until release is called.
func (s *Server) Hold(serviceID, resource string) (release func()) {
	return s.fault(serviceID, resource, "hold", "")
}

// Lose makes a resource look as if someone had deleted it, until it is replaced.
func (s *Server) Lose(serviceID, resource string) {
	s.Break(serviceID, resource, "It could not be found (HTTP 404)")
}

// Break makes a resource fail its checks, until it is replaced or undo is called.
func (s *Server) Break(serviceID, resource, reason string) (undo func()) {
	return s.fault(serviceID, resource, "check", reason)
}

func (s *Server) fault(serviceID, resource, kind, reason string) func() {
	s.t.Helper()
	stack := Any
	if serviceID != Any {
		stack = heat.StackName(serviceID)
	}
	path := filepath.Join(os.Getenv("LIBRETTO_TEST_HEAT_FAULTS"), stack+"."+resource+"."+kind)
	s.must(os.WriteFile(path, []byte(reason), 0o600))
	undo := func() { _ = os.Remove(path) } // it may be gone already
	s.t.Cleanup(undo)
	return undo
}
