package web

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/auth/authtest"
	"libretto/internal/secret"
	"libretto/internal/store/storetest"
)

// leastRoles says who may reach each route, as "METHOD /path/:parameter". The
// routes_*_test.go files fill it, apart from the code that they check.
var leastRoles = map[string]auth.Role{}

func allow(role auth.Role, routes ...string) {
	for _, route := range routes {
		// The router would let the second handler replace the first without a word.
		if _, listed := leastRoles[route]; listed {
			panic(route + " is listed twice")
		}
		leastRoles[route] = role
	}
}

// site is a portal with one user of each role, who is named after it.
type site struct {
	*Server
	actors map[auth.Role]auth.Actor
	tokens map[auth.Role]string
}

func newSite(t testing.TB) *site {
	t.Helper()
	keeper, err := secret.New([]byte(t.Name()))
	if err != nil {
		t.Fatal(err)
	}
	s := &site{Server: New(storetest.Open(t), keeper, Config{}), actors: map[auth.Role]auth.Actor{}, tokens: map[auth.Role]string{}}
	for _, role := range auth.Roles {
		actor := authtest.User(t, s.db, string(role), role)
		s.actors[role] = actor
		if s.tokens[role], err = s.accounts.AddToken(t.Context(), actor, actor.ID, "", 0); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// send makes a request as the user with the role. The body is JSON for the API, and otherwise a form.
// Headers are given as names and values in turn.
func (s *site) send(role auth.Role, method, path, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if strings.HasPrefix(path, apiPrefix) {
		request.Header.Set("Content-Type", "application/json")
	}
	if role != anyone {
		request.Header.Set("Authorization", "Bearer "+s.tokens[role])
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response := httptest.NewRecorder()
	s.ServeHTTP(response, request)
	return response
}

func TestEveryRouteWithEveryRole(t *testing.T) {
	s := newSite(t)
	parameter := regexp.MustCompile(`:\w+|\*`)
	served := map[string]bool{}
	for _, route := range s.echo.Routes() {
		name := strings.Replace(route.Method, http.MethodHead, http.MethodGet, 1) + " " + route.Path
		served[name] = true
		least, listed := leastRoles[name]
		if !listed {
			t.Errorf("%q is in no routes_*_test.go: say who may reach it", name)
			continue
		}
		for _, role := range append([]auth.Role{anyone}, auth.Roles...) {
			// Tokens are asked for as their own user, and all else by an id that does not exist.
			path := strings.Replace(route.Path, "/users/:user/tokens", "/users/"+cmp.Or(s.actors[role].ID, "1")+"/tokens", 1)
			response := s.send(role, route.Method, parameter.ReplaceAllString(path, "1"), "")
			want := "let in"
			if least != anyone && role == anyone {
				want = "asked to sign in"
			} else if least != anyone && !s.actors[role].Is(least) {
				want = "forbidden"
			}
			if got := outcome(route.Path, response); got != want {
				t.Errorf("%s as %q: %s (%d), want %s", name, role, got, response.Code, want)
			}
		}
	}
	for name := range leastRoles {
		if !served[name] {
			t.Errorf("%q is listed, but is not a route", name)
		}
	}
}

func outcome(path string, response *httptest.ResponseRecorder) string {
	toSignIn := strings.HasPrefix(response.Header().Get("Location"), signInPath) && path != "/sign-out"
	switch {
	case response.Code == http.StatusUnauthorized || toSignIn:
		return "asked to sign in"
	case response.Code == http.StatusForbidden:
		return "forbidden"
	case response.Code >= http.StatusInternalServerError:
		return "failed"
	default:
		return "let in"
	}
}
