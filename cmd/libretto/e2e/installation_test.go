package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

const (
	furnishedSecret = "a secret that outlives its database"

	furnishedTypes = `tosca_definitions_version: tosca_2_0
capability_types:
  Seats: {properties: {seats: {type: integer}}}
relationship_types:
  Uses: {}
node_types:
  Pool: {properties: {password: {type: string, required: false}}, capabilities: {access: Seats}}
  App:
    properties: {title: {type: string}, password: {type: string}, size: {type: integer}}
    requirements: [pool: {capability: Seats, node: Pool, relationship: Uses, count_range: [1, 1]}]
`
	furnishedTemplate = "\ufefftosca_definitions_version: tosca_2_0\r\n" + `imports: [types.yaml] # from the library
service_template:
  inputs:
    title: {type: string, default: Café}
    password: {type: string}
    size: {type: integer, default: 9007199254740993}
  node_templates:
    app:
      type: App
      properties: {title: {$get_input: title}, password: {$get_input: password}, size: {$get_input: size}}
      requirements: [pool: {allocation: {seats: 2}}]
`
)

// A recollection is what the API said of an installation, by path.
type recollection struct {
	// Draft and Service can still be changed. The service has furnishedSecret as its password.
	Draft, Service string
	Answers        map[string]any
}

// furnish stores some of everything that people store, and returns what the API then says of it.
func furnish(t *testing.T, portal *portaltest.Portal, more ...func(admin *portaltest.User) (paths []string)) recollection {
	t.Helper()
	admin, dana := portal.AddUser("ada", auth.Admin, "Web"), portal.AddUser("Dana Ünal", auth.Designer, "Web", "Data")
	post := func(as *portaltest.User, path string, body any) string { return as.Create("/api/v1"+path, body) }
	post(dana, "/library/files?name=types.yaml", furnishedTypes)
	admin.Call(http.MethodPut, "/api/v1/library/hosts/types.example", nil, nil)
	pool := post(admin, "/inventory", object{
		"name": "Main pool", "type": "Pool", "library": "types.yaml", "shared": true,
		"properties": object{"password": furnishedSecret}, "capabilities": object{"access": object{"seats": 20}},
	})

	draft := post(dana, "/drafts?name=Shop", furnishedTemplate)
	release := func(version string, steps ...string) {
		post(dana, "/drafts/"+draft+"/edits", object{"op": "set", "kind": "input", "name": "title", "path": []string{"default"}, "value": "Café " + version})
		post(dana, "/drafts/"+draft+"/submit", object{"item": "shop", "version": version, "notes": "Notes on **" + version + "**"})
		for _, step := range steps {
			post(admin, "/items/shop/versions/"+version+"/"+step, object{"comment": "A word on " + step})
		}
	}
	post(dana, "/drafts/"+draft+"/edits", object{"op": "write_file", "file": "scripts/empty.sh", "text": ""})
	post(dana, "/drafts/"+draft+"/edits", object{"op": "move", "node": "app", "at": object{"x": 40, "y": 80}})
	release("1.0.0", "comment", "approve")
	clone := post(dana, "/drafts/clone", object{"item": "shop"})

	order := func(name string, what object) string {
		what["name"], what["team"], what["inputs"] = name, "Web", object{"password": furnishedSecret}
		return post(dana, "/services", what)
	}
	kept, removed, custom := order("Kept", object{"item": "shop"}), order("Removed", object{"item": "shop"}), order("Custom", object{"draft": clone})
	changeService(dana, kept, "inputs", object{"inputs": object{"title": ""}})
	changeService(dana, removed, "remove", nil)
	release("1.1.0", "approve")
	upgrade := post(admin, "/upgrades", object{"item": "shop"})
	portaltest.Eventually(t, "the upgrade has finished", func() bool {
		var found struct{ State string }
		admin.Call(http.MethodGet, "/api/v1/upgrades/"+upgrade, nil, &found)
		return found.State == "finished"
	})
	post(admin, "/items/shop/versions/1.0.0/deprecate", object{"comment": "Take 1.1.0."})
	release("1.2.0")

	paths := []string{
		"/users", "/teams", "/library/files", "/library/hosts", "/inventory", "/inventory/" + pool, "/drafts", "/reviews", "/items?q=shop",
		"/items/shop", "/items/shop/form", "/services", "/services?state=removed", "/services?q=kep", "/upgrades/" + upgrade, "/upgrades/" + upgrade + "/services",
		"/audit?q=shop", "/drafts/" + clone + "/origin",
	}
	for _, id := range []string{draft, clone} {
		paths = append(paths, "/drafts/"+id, "/drafts/"+id+"/source", "/drafts/"+id+"/history")
	}
	for _, version := range []string{"1.0.0", "1.1.0", "1.2.0"} {
		paths = append(paths, "/items/shop/versions/"+version)
	}
	for _, id := range []string{kept, removed, custom} {
		paths = append(paths, "/services/"+id, "/services/"+id+"/revisions", "/services/"+id+"/revisions/1")
	}
	for _, add := range more {
		paths = append(paths, add(admin)...)
	}
	r := recollection{Draft: draft, Service: kept, Answers: object{}}
	for _, path := range paths {
		r.Answers[path] = answerAt(t, admin, path)
	}
	return r
}

func answerAt(t *testing.T, user *portaltest.User, path string) any {
	t.Helper()
	status, text := user.Do(http.MethodGet, "/api/v1"+path, nil)
	if status != http.StatusOK {
		t.Fatalf("%s: %d %s", path, status, text)
	}
	var answer any
	if decodeExactly(text, &answer) != nil {
		return string(text)
	}
	return answer
}

// wantWhole fails unless the portal still says all that was said, and what it holds can still be used.
func (r recollection) wantWhole(t *testing.T, portal *portaltest.Portal) {
	t.Helper()
	admin := portal.UserWithToken("ada", portal.Run("token", "add", "ada"))
	for path, then := range r.Answers {
		if lost := lacking(then, answerAt(t, admin, path)); lost != "" {
			t.Errorf("%s: answer%s", path, lost)
		}
	}
	signedIn(t, portal, "ada")
	changeService(admin, r.Service, "inputs", object{"inputs": object{"title": "Changed"}})
	var revealed struct{ Inputs object }
	if admin.Call(http.MethodPost, "/api/v1/services/"+r.Service+"/reveal", nil, &revealed); revealed.Inputs["password"] != furnishedSecret {
		t.Errorf("the secret is now %q", revealed.Inputs["password"])
	}
	dana := portal.UserWithToken("Dana Ünal", portal.Run("token", "add", "Dana Ünal"))
	dana.Call(http.MethodPost, "/api/v1/drafts/"+r.Draft+"/edits", object{"op": "undo"}, nil)
	admin.Call(http.MethodPost, "/api/v1/items/shop/versions/1.2.0/approve", nil, nil)
	dana.Create("/api/v1/services", object{"item": "shop", "name": "New", "inputs": object{"password": "another"}})
}

// lacking says where a value has lost or changed something. Objects may gain keys.
func lacking(then, now any) string {
	switch then := then.(type) {
	case object:
		now, _ := now.(object)
		for key, value := range then {
			if lost := lacking(value, now[key]); lost != "" {
				return "." + key + lost
			}
		}
		return ""
	case []any:
		now, _ := now.([]any)
		if len(now) != len(then) {
			return fmt.Sprintf(" had %d entries, and has %d", len(then), len(now))
		}
		for i, value := range then {
			if lost := lacking(value, now[i]); lost != "" {
				return fmt.Sprint("[", i, "]", lost)
			}
		}
		return ""
	}
	if !reflect.DeepEqual(then, now) {
		return fmt.Sprintf(" was %q, and is %q", then, now)
	}
	return ""
}

func decodeExactly(text []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(value)
}
