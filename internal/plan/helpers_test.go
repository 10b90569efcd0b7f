package plan_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"libretto/internal/plan"
	"libretto/internal/tosca"
)

// types are what most tests build their templates from.
const types = `
tosca_definitions_version: tosca_2_0
imports:
  - profile: libretto
data_types:
  Size: {derived_from: scalar, data_type: float, units: {B: 1}, prefixes: {"": 1, M: 1000000, G: 1000000000}}
capability_types:
  Access:
    properties:
      slots: {type: integer, required: false}
      room: {type: Size, required: false}
    attributes:
      address: {type: string}
  Host: {}
relationship_types:
  Uses:
    properties:
      label: {type: string, required: false}
    attributes:
      session: {type: string}
  HostedOn: {}
interface_types:
  Lifecycle:
    operations: {create: {}, start: {}, stop: {}}
node_types:
  Base:
    properties:
      name: {type: string, required: false}
      number: {type: integer, required: false}
      names: {type: list, entry_schema: string, required: false}
    attributes:
      ip: {type: string}
    capabilities:
      host: Host
    requirements:
      - host: {capability: Host, relationship: HostedOn}
      - db: {capability: Access, node: Db, relationship: Uses}
    interfaces:
      Standard: {type: Lifecycle}
  App: {derived_from: Base}
  Db:
    derived_from: Base
    properties:
      version: {type: version, required: false}
      region: {type: string, required: false}
    capabilities:
      access: Access
  Cluster: {derived_from: Db}
`

// service checks a 2.0 template with the given body of its service_template.
func service(t testing.TB, body string) *tosca.Template {
	t.Helper()
	return check(t, "tosca_definitions_version: tosca_2_0\nimports: [types.yaml, profile: libretto]\nservice_template:"+body)
}

// simple checks a 1.3 template with the given body of its topology_template.
func simple(t testing.TB, body string) *tosca.Template {
	t.Helper()
	return check(t, "tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:"+body)
}

func check(t testing.TB, source string) *tosca.Template {
	t.Helper()
	bundle := tosca.Single("service.yaml", []byte(source))
	bundle.Files["types.yaml"] = []byte(types)
	template := tosca.Check(bundle, tosca.Options{})
	if err := template.Err(); err != nil {
		t.Fatal(err)
	}
	return template
}

func mustPlan(t testing.TB, req plan.Request) *plan.Plan {
	t.Helper()
	p, err := plan.Make(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// mustFail returns the error of a request that has no plan, which must say all of want.
func mustFail(t testing.TB, req plan.Request, want ...string) plan.Error {
	t.Helper()
	_, err := plan.Make(t.Context(), req)
	failure, ok := errors.AsType[*plan.Error](err)
	if !ok {
		t.Fatalf("got error %v, want one that says %q", err, want)
	}
	for _, part := range want {
		if !strings.Contains(failure.Error(), part) {
			t.Errorf("the error does not say %q:\n%v", part, failure)
		}
	}
	return *failure
}

func resourcesOf(t testing.TB, template *tosca.Template) []*plan.Resource {
	t.Helper()
	return mustPlan(t, plan.Request{Template: template}).Resources(func(node string) string { return node })
}

// inventory returns the inventory of the given node templates.
func inventory(t testing.TB, nodes string) plan.Inventory {
	t.Helper()
	return plan.NewScan(resourcesOf(t, service(t, "\n  node_templates:"+nodes)))
}

func substitute(name string, template *tosca.Template) plan.Substitute {
	return plan.Substitute{Source: plan.Source{Name: name}, Template: template}
}

// wantEdges compares the relationships, each written as "source requirement target".
func wantEdges(t testing.TB, p *plan.Plan, want ...string) {
	t.Helper()
	var got []string
	for _, r := range p.Relationships {
		got = append(got, r.Source+" "+r.Requirement+" "+r.Target)
		if p.Node(r.Source) == nil || p.Node(r.Target) == nil {
			t.Errorf("an end of %v is no node of the plan", *r)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("relationships:\n got %q\nwant %q", got, want)
	}
}

func wantNodes(t testing.TB, p *plan.Plan, want ...string) {
	t.Helper()
	var got []string
	for _, n := range p.Nodes {
		got = append(got, n.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("nodes:\n got %q\nwant %q", got, want)
	}
}

// wantValues compares values as text; one that is pending is "(pending)".
func wantValues(t testing.TB, got plan.Values, want map[string]string) {
	t.Helper()
	for name, text := range want {
		if tosca.Format(got[name]) != text {
			t.Errorf("%s is %q, want %q", name, tosca.Format(got[name]), text)
		}
	}
}

// wantStages compares the steps, with each stage written as its ids and spaces between.
func wantStages(t testing.TB, steps []*plan.Step, want ...string) {
	t.Helper()
	var got []string
	for _, step := range steps {
		if step.Stage > len(got) {
			got = append(got, step.ID)
		} else {
			got[step.Stage-1] += " " + step.ID
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("stages:\n got %q\nwant %q", got, want)
	}
}

func wantText(t testing.TB, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("\n got %s\nwant %s", text, want)
	}
}
