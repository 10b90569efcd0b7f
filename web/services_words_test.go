package web

import (
	"net/http"
	"strings"
	"testing"

	"libretto/catalog/catalogtest"
	"libretto/internal/auth"
)

func TestPlanningFaultsAreInTheFormsWords(t *testing.T) {
	s := newSite(t)
	catalogtest.Publish(t, s.catalog, "agent", `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  inputs:
    port: {type: integer, default: 80, metadata: {label: Listening port}}
    cpus: {type: integer}
  node_templates:
    small: {type: tosca.nodes.Compute, capabilities: {host: {properties: {num_cpus: 2}}}}
    agent:
      type: tosca.nodes.WebServer
      capabilities: {data_endpoint: {properties: {port: {get_input: port}}}}
      requirements:
        - host: {node_filter: {capabilities: [host: {properties: [num_cpus: {greater_or_equal: {get_input: cpus}}]}]}}
`)
	s.expect(t, "POST /items/agent/order", "_name=a&in.port=80&in.cpus=64", 422,
		"Host for agent was not found.", "Number of CPUs must be at least 64, but is 2.", "!num_cpus")
	s.expect(t, "POST /items/agent/order", "_name=a&in.port=70000&in.cpus=1", 422, "Listening port must be at most 65535.", "!capability")

	catalogtest.Publish(t, s.catalog, "walled", `tosca_definitions_version: tosca_2_0
node_types: {Wall: {}}
service_template:
  node_templates:
    outer_wall: {type: Wall, count: 1, directives: [substitute]}
`)
	page := s.send(auth.Consumer, http.MethodPost, "/items/walled/order", "_name=a").Body.String()
	if !strings.Contains(page, "Nothing in the catalog can provide outer wall 1") || strings.Contains(page, "substitute") || strings.Contains(page, "[0]") {
		t.Errorf("a consumer is told: %s", page)
	}
}

func TestSharingKeepsSecretsThatTheTemplateHolds(t *testing.T) {
	s := newSite(t)
	catalogtest.Publish(t, s.catalog, "fixed", `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    db: {type: tosca.nodes.DBMS, properties: {port: 5432, root_password: hunter2, admin_credential: {user: me, token: hunter3}}}
`)
	id := s.order(t, `{"item": "fixed", "name": "a", "shared": true}`)
	got := s.send(auth.Designer, http.MethodGet, apiPrefix+"/inventory/"+id+".db", "").Body.String()
	if !strings.Contains(got, "5432") || strings.Contains(got, "hunter") {
		t.Errorf("another team gets %s", got)
	}
}

func TestABulkUpgradeAsksForWhatIsNew(t *testing.T) {
	s := newSite(t)
	catalogtest.Publish(t, s.catalog, "notes", notesItem)
	s.order(t, `{"item": "notes", "name": "a"}`)
	catalogtest.Publish(t, s.catalog, "notes", strings.Replace(notesItem, "  inputs:\n", "  inputs:\n    pages: {type: integer}\n    token: {type: string}\n", 1))
	got := s.send(auth.Admin, http.MethodPost, "/items/notes/services", "in.pages=77&in.token=hunter2&batch_size=5000").Body.String()
	for text, want := range map[string]bool{"A batch has between": true, `value="77"`: true, "hunter2": false, "in.size": false} {
		if strings.Contains(got, text) != want {
			t.Errorf("whether the refusal has %s must be %t: %s", text, want, got)
		}
	}
}

func TestARetryIsMarked(t *testing.T) {
	s := newSite(t)
	catalogtest.Publish(t, s.catalog, "notes", notesItem)
	for _, want := range []string{"false", "true"} {
		response := s.send(auth.Consumer, http.MethodPost, apiPrefix+"/services", `{"item": "notes", "name": "a"}`)
		if got := response.Header().Get("Idempotent-Replayed"); got != want {
			t.Errorf("replayed is %q, want %s", got, want)
		}
	}
}
