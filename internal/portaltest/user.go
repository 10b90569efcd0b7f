package portaltest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/gorilla/websocket"

	"libretto/internal/auth"
)

// Password is the password of every user that AddUser adds.
const Password = "correct horse battery"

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

// On returns the user as a client of another replica.
func (u *User) On(replica *Portal) *User { return replica.UserWithToken(u.Name, u.Token) }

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

// Dial opens a WebSocket with the user's token, at the http:// address of any replica. It may be called from any goroutine.
func (u *User) Dial(ctx context.Context, address string) (*websocket.Conn, error) {
	socket, response, err := websocket.DefaultDialer.DialContext(ctx, "ws"+strings.TrimPrefix(address, "http"), http.Header{"Authorization": {"Bearer " + u.Token}})
	if response != nil {
		_ = response.Body.Close()
	}
	return socket, err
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
