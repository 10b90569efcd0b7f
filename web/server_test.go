package web

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/auth/account"
	"libretto/static"
)

func TestAnswers(t *testing.T) {
	s := newSite(t)
	for _, c := range []struct {
		name         string
		role         auth.Role
		method, path string
		body         string
		headers      []string
		status       int
		has, lacks   string
	}{
		{name: "a wrong token", method: "GET", path: "/api/v1/me", headers: []string{"Authorization", "Bearer wrong"}, status: 401, has: `"detail"`},
		{name: "no such page", method: "GET", path: "/nowhere", status: 404, has: "<h1>Not found"},
		{name: "no such operation", role: auth.Admin, method: "GET", path: "/api/v1/nowhere", status: 404, has: `"status":404`},
		{name: "broken JSON", role: auth.Admin, method: "POST", path: "/api/v1/users", body: `{"password": "hunter2 hunter2"`, status: 400, lacks: "hunter2"},
		{name: "a missing field", role: auth.Admin, method: "POST", path: "/api/v1/users", body: `{"password": "hunter2 hunter2"}`, status: 422, has: "name", lacks: "hunter2"},
		{name: "an error in a field", role: auth.Admin, method: "POST", path: "/api/v1/teams", body: `{"name": " "}`, status: 422, has: `"errors":[{"field":"name","message":"Enter a name."}]`},
		{name: "JSON as curl -d sends it", role: auth.Admin, method: "POST", path: "/api/v1/teams", body: `{"name": "Shop"}`,
			headers: []string{"Content-Type", "application/x-www-form-urlencoded", "Accept", "*/*"}, status: 201, has: `"name":"Shop"`},
		{name: "a form keeps what was typed, as text", role: auth.Admin, method: "POST", path: "/admin/users", body: "name=<b>x&role=designer&password=hunter2",
			status: 422, has: `value="&lt;b&gt;x"`, lacks: "hunter2"},
		{name: "a form from another site", role: auth.Admin, method: "POST", path: "/admin/teams", body: "name=Forged", headers: []string{"Sec-Fetch-Site", "cross-site"}, status: 403},
		{name: "a form from another port", method: "POST", path: "/sign-in", headers: []string{"Sec-Fetch-Site", "same-site"}, status: 403},
		{name: "a call from another origin", role: auth.Admin, method: "POST", path: "/api/v1/teams", body: `{"name": "Forged"}`, headers: []string{"Origin", "http://other.invalid"}, status: 403},
		{name: "nothing forged was done", role: auth.Admin, method: "GET", path: "/api/v1/teams", status: 200, has: "Shop", lacks: "Forged"},
		{name: "a large form from nobody", method: "POST", path: "/sign-in", body: "name=" + strings.Repeat("a", maxAnonymousForm), status: 413},
		{name: "a large body", role: auth.Admin, method: "POST", path: "/api/v1/teams", body: strings.Repeat(" ", 16<<20+1), status: 413, has: "the limit of 16777216 bytes."},
		{name: "a form that cannot be read", role: auth.Admin, method: "POST", path: "/admin/teams", body: "name=%zz", status: 422},
		{name: "a consumer's navigation", role: auth.Consumer, method: "GET", path: "/account", status: 200, has: "Catalog", lacks: "Drafts"},
		{name: "the style sheet", method: "GET", path: static.Path("app.css"), status: 200, has: "--accent"},
		{name: "sources are not served", method: "GET", path: static.Path("ts/app.ts"), status: 404},
	} {
		response := s.send(c.role, c.method, c.path, c.body, c.headers...)
		body := response.Body.String()
		if response.Code != c.status || !strings.Contains(body, c.has) || c.lacks != "" && strings.Contains(body, c.lacks) {
			t.Errorf("%s: %d %.300s", c.name, response.Code, body)
		}
		if policy := response.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'self'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: the policy is %q", c.name, policy)
		}
	}
}

func TestSignInLeadsOnlyToThisSite(t *testing.T) {
	s := newSite(t)
	if _, err := s.accounts.AddUser(t.Context(), auth.System(), account.NewUser{Name: "cleo", Role: auth.Consumer, Password: "password"}); err != nil {
		t.Fatal(err)
	}
	for next, want := range map[string]string{
		"/services%3Fq%3Da":     "/services?q=a",
		"https://other.invalid": "/",
		"//other.invalid":       "/",
		"/%5Cother.invalid":     "/",
		"/%09/other.invalid":    "/",
	} {
		response := s.send(anyone, http.MethodPost, signInPath, "name=cleo&password=password&next="+next)
		if got := response.Header().Get("Location"); got != want {
			t.Errorf("next=%s leads to %q, want %q", next, got, want)
		}
		if cookie := response.Header().Get("Set-Cookie"); !strings.Contains(cookie, "HttpOnly; SameSite=Lax") {
			t.Errorf("the cookie is %q", cookie)
		}
	}
}

func TestOpenAPIDescribesEveryOperation(t *testing.T) {
	s := newSite(t)
	var document struct {
		Paths map[string]map[string]struct{ Summary string }
	}
	if err := json.Unmarshal(s.send(anyone, http.MethodGet, apiPrefix+"/openapi.json", "").Body.Bytes(), &document); err != nil {
		t.Fatal(err)
	}
	described := map[string]bool{"GET " + apiPrefix + "/openapi.json": true}
	for path, operations := range document.Paths {
		for method, operation := range operations {
			described[strings.ToUpper(method)+" "+strings.NewReplacer("{", ":", "}", "").Replace(path)] = operation.Summary != ""
		}
	}
	for _, route := range s.echo.Routes() {
		if strings.HasPrefix(route.Path, apiPrefix) && route.Method != http.MethodHead && !described[route.Method+" "+route.Path] {
			t.Errorf("%s %s has no summary in the document", route.Method, route.Path)
		}
	}
}

func TestJSONBodies(t *testing.T) {
	s := newSite(t)
	for body, want := range map[string]string{
		"\ufeff" + `{"name": "shop"}`: `"name":"shop"`,
		`{"name": 5}`:                 "(name: expected string)",
	} {
		if got := s.send(auth.Admin, http.MethodPost, apiPrefix+"/teams", body).Body.String(); !strings.Contains(got, want) {
			t.Errorf("%q is answered with %s", body, got)
		}
	}
}
