package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/portaltest"
)

const shopTemplate = `tosca_definitions_version: tosca_simple_yaml_1_3
description: A shop on one server.  # shown in the catalog
topology_template:
  inputs:
    cpus: {type: integer, default: 2, constraints: [{in_range: [1, 8]}]}
  node_templates:
    server:
      type: tosca.nodes.Compute
      capabilities: {host: {properties: {num_cpus: {get_input: cpus}}}}
    db:
      type: tosca.nodes.DBMS
      properties:
        port: 5432  # the usual one
      requirements: [{host: server}]
`

// TestScriptFromUploadToService makes the calls that scripts outside the project rely on.
func TestScriptFromUploadToService(t *testing.T) {
	portal := portaltest.Start(t)
	dana, ravi, cleo := portal.AddUser("dana", auth.Designer), portal.AddUser("ravi", auth.Reviewer), portal.AddUser("cleo", auth.Consumer)
	expect := func(user *portaltest.User, method, path string, body any, want int) []byte {
		t.Helper()
		status, answer := user.Do(method, "/api/v1"+path, body)
		if status != want {
			t.Fatalf("%s %s as %s: %d %s, want %d", method, path, user.Name, status, answer, want)
		}
		return answer
	}
	type object = map[string]any

	draft := "/api/v1/drafts/" + dana.Create("/api/v1/drafts", shopTemplate)
	dana.Call(http.MethodPost, draft+"/edits", object{"op": "rename_node", "node": "server", "to": "vm"}, nil)
	dana.Call(http.MethodPost, draft+"/edits", object{"op": "set_property", "node": "db", "property": "port", "value": 5433}, nil)
	dana.Call(http.MethodPost, draft+"/edits", object{"op": "set_property", "node": "db", "property": "port", "value": 1}, nil)
	portal.Restart()
	dana.Call(http.MethodPost, draft+"/edits", object{"op": "undo"}, nil)
	want := strings.NewReplacer("    server:", "    vm:", "host: server", "host: vm", "5432", "5433").Replace(shopTemplate)
	if _, source := dana.Do(http.MethodGet, draft+"/source", nil); string(source) != want {
		t.Fatalf("the source is:\n%s", source)
	}

	dana.Call(http.MethodPost, draft+"/submit", object{"item": "shop", "version": "1.0.0"}, nil)
	order := object{"item": "shop", "name": "my-shop", "inputs": object{"cpus": 4}}
	expect(cleo, http.MethodGet, "/items/shop/form", nil, http.StatusNotFound)
	expect(dana, http.MethodPost, "/items/shop/versions/1.0.0/approve", nil, http.StatusForbidden)
	ravi.Call(http.MethodPost, "/api/v1/items/shop/versions/1.0.0/approve", nil, nil)

	var schema struct {
		Properties map[string]struct{ Maximum int }
	}
	if cleo.Call(http.MethodGet, "/api/v1/items/shop/form", nil, &schema); schema.Properties["cpus"].Maximum != 8 {
		t.Errorf("the form's schema is %+v", schema)
	}
	var problem struct{ Errors fault.Fields }
	refusal := expect(cleo, http.MethodPost, "/services", object{"item": "shop", "name": "big", "inputs": object{"cpus": 9}}, http.StatusUnprocessableEntity)
	if err := json.Unmarshal(refusal, &problem); err != nil || len(problem.Errors) != 1 || !strings.Contains(problem.Errors[0].Name, "cpus") {
		t.Errorf("the refusal is %s", refusal)
	}
	var service struct {
		ID, State string
		Inputs    struct{ CPUs int }
		Plan      struct{ Nodes []struct{ ID string } }
	}
	if err := json.Unmarshal(expect(cleo, http.MethodPost, "/services", order, http.StatusCreated), &service); err != nil {
		t.Fatal(err)
	}

	portal.Restart()
	cleo.Call(http.MethodGet, "/api/v1/services/"+service.ID, nil, &service)
	if service.State != "recorded" || service.Inputs.CPUs != 4 || len(service.Plan.Nodes) != 2 {
		t.Errorf("the service is %+v", service)
	}
	expect(dana, http.MethodGet, "/services/"+service.ID, nil, http.StatusNotFound)
	expect(portal.AddUser("ada", auth.Admin), http.MethodGet, "/services/"+service.ID, nil, http.StatusOK)
}

func TestCommandsSayWhatIsWrong(t *testing.T) {
	portal := portaltest.Start(t)
	portal.AddUser("ada", auth.Admin)
	for _, c := range []struct {
		args   string
		status int
		says   string
	}{
		{"", 2, "libretto --help"},
		{"user add bob", 2, "--role"},
		{"user add bob --role root", 2, "consumer"},
		{"user add ADA --role consumer", 1, "libretto: There is already a user named ADA."},
		{"user add bob --role consumer --password-stdin", 1, "no password"},
		{"token add nobody", 1, `no user named "nobody"`},
		{"serve --listen " + strings.TrimPrefix(portal.URL, "http://"), 1, "--listen"},
		{"serve --listen 127.0.0.1:0 --database postgres:///libretto?host=" + t.TempDir(), 1, "open the PostgreSQL database"},
	} {
		r := portaltest.Shell{Env: []string{"LIBRETTO_DATA=" + portal.Dir}}.Run(t, strings.Fields(c.args)...)
		if r.Status != c.status || r.Stdout != "" || !strings.Contains(r.Stderr, c.says) {
			t.Errorf("libretto %s: %+v", c.args, r)
		}
	}
}
