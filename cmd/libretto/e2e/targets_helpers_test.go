package e2e

import (
	"bytes"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"libretto/catalog/service"
	"libretto/internal/portaltest"
)

type object = map[string]any

// addTarget adds a target, and gives it to a team.
func addTarget(t *testing.T, admin *portaltest.User, name, kind string, credentials []byte, team string, namespaces ...string) {
	t.Helper()
	var added struct{ Problem string }
	admin.Call(http.MethodPost, "/api/v1/targets", object{"name": name, "kind": kind, "credentials": string(credentials)}, &added)
	if added.Problem != "" {
		t.Fatalf("%s fails its test: %s", name, added.Problem)
	}
	admin.Call(http.MethodPut, "/api/v1/targets/"+name+"/teams/"+team, object{"namespaces": append([]string{}, namespaces...)}, nil)
}

// A deployed service is one as the API shows it.
type deployed struct {
	service.Service
	Outputs    object
	Deployment *service.Deployment
}

func readService(user *portaltest.User, id string) (s deployed) {
	user.Call(http.MethodGet, "/api/v1/services/"+id, nil, &s)
	return s
}

func awaitService(t *testing.T, user *portaltest.User, id string, done func(deployed) bool) deployed {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		s := readService(user, id)
		if done(s) {
			return s
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s is still %s: %+v", s.Name, s.State, s.Deployment)
		}
	}
}

// awaitState waits until the target is done with a service, which must then be in a state.
func awaitState(t *testing.T, user *portaltest.User, id, state string) deployed {
	t.Helper()
	s := awaitService(t, user, id, func(s deployed) bool { return s.Deployment == nil || !s.Deployment.Busy })
	if string(s.State) != state {
		t.Fatalf("%s is %s, want %s: %+v", s.Name, s.State, state, s.Deployment)
	}
	return s
}

// changeService bases a change on the service's latest revision.
func changeService(user *portaltest.User, id, kind string, more object) {
	change := object{"kind": kind, "revision": readService(user, id).Revision}
	maps.Copy(change, more)
	user.Call(http.MethodPost, "/api/v1/services/"+id+"/changes", change, nil)
}

// publishVariant publishes a starter item as version 2.0.0, with a text in it replaced.
func publishVariant(t *testing.T, admin *portaltest.User, item, old, replacement string) {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(starterItems, item, item+".yaml"))
	if err != nil || !bytes.Contains(source, []byte(old)) {
		t.Fatalf("%s lacks %q: %v", item, old, err)
	}
	draft := admin.Create("/api/v1/drafts", strings.Replace(string(source), old, replacement, 1))
	admin.Call(http.MethodPost, "/api/v1/drafts/"+draft+"/submit", object{"item": item, "version": "2.0.0"}, nil)
	admin.Call(http.MethodPost, "/api/v1/items/"+item+"/versions/2.0.0/approve", nil, nil)
}

// wantNowhere fails if a secret is in the portal's files, or in what a user gets for any of the paths.
func wantNowhere(t *testing.T, secret string, portal *portaltest.Portal, user *portaltest.User, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if status, answer := user.Do(http.MethodGet, path, nil); status != http.StatusOK || bytes.Contains(answer, []byte(secret)) {
			t.Errorf("%s answers %d, or shows a secret:\n%s", path, status, answer)
		}
	}
	wantInNoFile(t, portal.Dir, secret)
}
