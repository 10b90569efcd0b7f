package web

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"libretto/catalog/catalogtest"
	"libretto/internal/auth"
)

const notesItem = `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  inputs:
    name: {type: string, default: plain}
    size: {type: integer, default: 3, constraints: [greater_or_equal: 0]}
    ratio: {type: float, default: 1.0}
    password: {type: string, required: false}
  node_templates:
    db: {type: tosca.nodes.DBMS, properties: {root_password: {get_input: password}}}
  outputs:
    echo: {value: {get_input: name}}
`

// order places an order through the API as the consumer, and returns the service's id.
func (s *site) order(t testing.TB, body string, headers ...string) string {
	t.Helper()
	response := s.send(auth.Consumer, http.MethodPost, apiPrefix+"/services", body, headers...)
	var created struct{ ID string }
	if err := json.Unmarshal(response.Body.Bytes(), &created); err != nil || response.Code != http.StatusCreated {
		t.Fatalf("%s: %d %s", body, response.Code, response.Body)
	}
	return created.ID
}

// expect makes a request as the consumer. A text that starts with "!" must be missing from the answer.
func (s *site) expect(t testing.TB, request, body string, status int, texts ...string) {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	response := s.send(auth.Consumer, method, path, body)
	if response.Code != status {
		t.Errorf("%s: %d, want %d: %.2000s", request, response.Code, status, response.Body)
	}
	for _, text := range texts {
		if text, banned := strings.CutPrefix(text, "!"); strings.Contains(response.Body.String(), text) == banned {
			t.Errorf("%s: has %q: %t\n%.2000s", request, text, banned, response.Body)
		}
	}
}

func TestServiceAPI(t *testing.T) {
	s := newSite(t)
	catalogtest.Publish(t, s.catalog, "notes", notesItem)
	const services = apiPrefix + "/services"
	s.expect(t, "POST "+services, `{"item":"notes","inputs":{"size":-1,"name":5}}`, 422, `"field":"name"`, `"field":"inputs.size"`, `"field":"inputs.name"`)
	s.expect(t, "POST "+services, `{"item":"nothing","name":"x"}`, 422, `"field":"item"`)
	s.expect(t, "POST "+services, `{"item":"notes","name":"x","inputs":[]}`, 422, `"field":"inputs"`)

	const order = `{"item":"notes","name":"=1+1","inputs":{"size":9007199254740993,"name":"<b>{{ x }} $get_input","password":"hunter2"}}`
	s.expect(t, "POST "+services+"/preview", order, 200, `"steps"`, "!hunter2")
	id := s.order(t, order, "Idempotency-Key", "one")
	if s.order(t, order, "Idempotency-Key", "one") != id {
		t.Error("a retry made a second service")
	}
	one := services + "/" + id
	s.expect(t, "GET "+one, "", 200, `"state":"recorded"`, `"size":9007199254740993`, `{{ x }} $get_input`, `"nodes"`, "!hunter2")
	s.expect(t, "GET /services/"+id, "", 200, "&lt;b&gt;{{ x }} $get_input", "!<b>", "!hunter2")
	for _, export := range []string{"/services.csv", services + ".csv?item=notes"} {
		s.expect(t, "GET "+export, "", 200, id+",'=1+1,notes,1.0.0,inventory,recorded,consumer")
	}
	if code := s.send(auth.Designer, http.MethodGet, one, "").Code; code != http.StatusNotFound {
		t.Errorf("another team gets %d", code)
	}

	const change = `{"kind":"inputs","revision":1,"inputs":{"size":0}}`
	s.expect(t, "POST "+one+"/changes/preview", change, 200, `"from":"9007199254740993","to":"0"`)
	s.expect(t, "POST "+one+"/changes", change, 200, `"revision":2`)
	s.expect(t, "POST "+one+"/changes", change, 409, "in the meantime")
	s.expect(t, "GET "+one+"/revisions/2", "", 200, `"size":0`, "!hunter2")
	s.expect(t, "POST "+one+"/reveal", "", 200, `"password":"hunter2"`)
	s.expect(t, "DELETE "+one+"?revision=1", "", 409)
	s.expect(t, "DELETE "+one, "", 200, `"state":"removed"`)
	s.expect(t, "DELETE "+one, "", 200, `"revision":3`)
	s.expect(t, "GET "+services, "", 200, `"services":[]`)
	for _, page := range []string{"", "/parts", "/history", "/history/1", "/history/3"} {
		s.expect(t, "GET /services/"+id+page, "", 200)
	}
}

func TestOrderPage(t *testing.T) {
	s := newSite(t)
	catalogtest.Publish(t, s.catalog, "notes", notesItem)
	const page = "POST /items/notes/order"
	s.expect(t, page, "_name=kept&in.size=-1&in.password=hunter2", 422, `value="kept"`, "at least 0", "!hunter2")
	s.expect(t, page, "_name=&in.size=0", 422, "Give it a name.", `value="0"`)
	s.expect(t, page, "_name=a&in.password=hunter2", 200, "What will be created", "!hunter2")
	for range 2 { // a double click
		s.expect(t, page, "_name=a&_key=k&_do=confirm", 303)
	}
	if rows := strings.Count(s.send(auth.Consumer, http.MethodGet, "/services.csv", "").Body.String(), "\n"); rows != 2 {
		t.Errorf("the export has %d rows", rows)
	}
	s.expect(t, "POST /items/notes/order?from=nothing", "", 404)
}

func TestOvertakenChangeKeepsBothPeoplesValues(t *testing.T) {
	s := newSite(t)
	catalogtest.Publish(t, s.catalog, "notes", notesItem)
	id := s.order(t, `{"item":"notes","name":"shared"}`)
	s.expect(t, "POST "+apiPrefix+"/services/"+id+"/changes", `{"kind":"inputs","revision":1,"inputs":{"size":77}}`, 200)
	for _, step := range []string{"review", "confirm"} {
		s.expect(t, "POST /services/"+id+"/change", "_revision=1&in.size=3&in.name=mine&in.ratio=1&in.password=hunter2&_do="+step, 409,
			"in the meantime", `value="77"`, `value="mine"`, `name="_revision" value="2"`, "!hunter2")
	}
}

func TestInventoryAPI(t *testing.T) {
	s := newSite(t)
	const inventory = apiPrefix + "/inventory"
	response := s.send(auth.Admin, http.MethodPost, inventory,
		`{"name":"Big iron","type":"Compute","team":"consumer","capabilities":{"host":{"num_cpus":64,"mem_size":"1 TB"}}}`)
	var node struct{ ID string }
	if err := json.Unmarshal(response.Body.Bytes(), &node); err != nil || response.Code != http.StatusCreated {
		t.Fatalf("%d %s", response.Code, response.Body)
	}
	catalogtest.Publish(t, s.catalog, "guest", `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    web:
      type: tosca.nodes.WebServer
      requirements:
        - host: {node_filter: {capabilities: [host: {properties: [num_cpus: {in_range: [8, 64]}, mem_size: {greater_or_equal: 512 gb}]}]}}
`)
	id := s.order(t, `{"item":"guest","name":"guest"}`)
	s.expect(t, "GET "+apiPrefix+"/services/"+id, "", 200, `"target":"inventory:`+node.ID)
	s.expect(t, "GET "+inventory+"/"+node.ID, "", 200, `"mem_size":"1 TB"`, `"total":1`)
	s.expect(t, "GET "+inventory+"?q=compute", "", 200, "Big iron", "!guest")
	if code := s.send(auth.Admin, http.MethodDelete, inventory+"/"+node.ID, "").Code; code != http.StatusConflict {
		t.Errorf("removing a node that is in use gives %d", code)
	}
	if response := s.send(auth.Admin, http.MethodPost, inventory+"/files?shared=true", notesItem); response.Code != http.StatusCreated {
		t.Errorf("%d %s", response.Code, response.Body)
	}
}
