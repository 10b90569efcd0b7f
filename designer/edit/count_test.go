package edit

import (
	"slices"
	"testing"

	"libretto/internal/plan"
	"libretto/internal/tosca"
)

func TestRepeatedHostTakesItsGuestsAlong(t *testing.T) {
	d := newDraft(tosca.Single("main.yaml", []byte(`tosca_definitions_version: tosca_2_0
imports:
  - profile: org.oasis-open.simple:2.0
service_template:
  node_templates:
    lb: {type: LoadBalancer, requirements: [application: app]}
    app: {type: WebApplication, requirements: [host: {node: web}, dependency: cache]}
    web: {type: WebServer, requirements: [host: vm]}
    vm: {type: Compute}
    cache: {type: Compute}
`)), tosca.Options{})
	d.must(t, `{"op":"make_repeated","node":"vm"}`)
	d.must(t, `{"op":"rename_node","node":"vm","to":"server"}`)
	wantConnected(t, d, "app[0] cache", "app[0] web[0]", "app[1] cache", "app[1] web[1]",
		"lb app[0]", "lb app[1]", "web[0] server[0]", "web[1] server[1]")
}

func TestConnectingToARepeatedNode(t *testing.T) {
	d := newDraft(tosca.Single("main.yaml", []byte(`tosca_definitions_version: tosca_2_0
imports:
  - profile: org.oasis-open.simple:2.0
service_template:
  node_templates:
    lb: {type: LoadBalancer}
    app: {type: WebApplication, requirements: [host: web]}
    web: {type: WebServer, requirements: [host: single]}
    vm: {type: Compute}
    single: {type: Compute}
`)), tosca.Options{})
	d.must(t, `{"op":"make_repeated","node":"vm"}`)
	d.must(t, `{"op":"add_node","type":"SoftwareComponent","name":"agent","host":"vm"}`)
	d.must(t, `{"op":"nest","node":"web","host":"vm"}`)
	d.must(t, `{"op":"connect","node":"lb","requirement":"application","target":"app"}`)
	hosting := []string{"agent[0] vm[0]", "agent[1] vm[1]", "app[0] web[0]", "app[1] web[1]", "web[0] vm[0]", "web[1] vm[1]"}
	wantConnected(t, d, append(hosting, "lb app[0]", "lb app[1]")...)

	d.must(t, `{"op":"reconnect","node":"lb","requirement":"application","target":"single"}`)
	wantConnected(t, d, append(hosting, "lb single")...)
}

func TestLeavingARepeatedHost(t *testing.T) {
	const source = `tosca_definitions_version: tosca_2_0
imports:
  - profile: org.oasis-open.simple:2.0
service_template:
  node_templates:
    lb: {type: LoadBalancer, requirements: [application: app]}
    app: {type: WebApplication, requirements: [host: web, dependency: agent]}
    web: {type: WebServer, requirements: [host: vm]}
    agent: {type: SoftwareComponent, requirements: [host: vm, dependency: web]}
    vm: {type: Compute}
    single: {type: Compute}
`
	const onSingle = `{"op":"nest","node":"web","host":"single"}`
	for _, ops := range [][]string{
		{onSingle},
		{`{"op":"reconnect","node":"web","requirement":"host","target":"single"}`},
		{`{"op":"nest","node":"web"}`, onSingle},
		{`{"op":"disconnect","node":"web","requirement":"host"}`, onSingle},
		{`{"op":"set_dangling","node":"web","requirement":"host"}`, onSingle},
	} {
		d := newDraft(tosca.Single("main.yaml", []byte(source)), tosca.Options{})
		d.must(t, `{"op":"make_repeated","node":"vm"}`)
		for _, op := range ops {
			d.must(t, op)
		}
		wantConnected(t, d, "lb app", "app web", "web single", "app agent[0]", "app agent[1]",
			"agent[0] vm[0]", "agent[1] vm[1]", "agent[0] web", "agent[1] web")
	}

	d := newDraft(tosca.Single("main.yaml", []byte(source)), tosca.Options{})
	d.must(t, `{"op":"make_repeated","node":"vm"}`)
	d.must(t, `{"op":"delete_node","node":"vm"}`)
	d.must(t, onSingle)
	d.must(t, `{"op":"nest","node":"agent","host":"single"}`)
	wantConnected(t, d, "lb app", "app web", "web single", "app agent", "agent single", "agent web")
}

func TestGuestsFollowTheCountOfTheirHost(t *testing.T) {
	d := newDraft(tosca.Single("main.yaml", []byte(`tosca_definitions_version: tosca_2_0
imports:
  - profile: org.oasis-open.simple:2.0
service_template:
  node_templates:
    lb: {type: LoadBalancer, requirements: [application: app]}
    app: {type: WebApplication, requirements: [host: web]}
    web: {type: WebServer, requirements: [host: vm]}
    vm: {type: Compute}
`)), tosca.Options{})
	d.must(t, `{"op":"make_repeated","node":"vm"}`)
	d.must(t, `{"op":"set_count","node":"vm","value":3}`)
	wantConnected(t, d, "lb app[0]", "lb app[1]", "lb app[2]",
		"app[0] web[0]", "app[1] web[1]", "app[2] web[2]", "web[0] vm[0]", "web[1] vm[1]", "web[2] vm[2]")
	d.must(t, `{"op":"set_count","node":"vm"}`)
	wantConnected(t, d, "lb app", "app web", "web vm")
}

func TestMovingBetweenRepeatedHosts(t *testing.T) {
	d := newDraft(tosca.Single("main.yaml", []byte(`tosca_definitions_version: tosca_2_0
imports:
  - profile: org.oasis-open.simple:2.0
service_template:
  node_templates:
    web: {type: WebServer, requirements: [host: old]}
    old: {type: Compute}
    vm: {type: Compute}
`)), tosca.Options{})
	d.must(t, `{"op":"make_repeated","node":"old"}`)
	d.must(t, `{"op":"make_repeated","node":"vm"}`)
	d.must(t, `{"op":"nest","node":"web","host":"vm"}`)
	wantConnected(t, d, "web[0] vm[0]", "web[1] vm[1]")
}

// wantConnected plans the draft with two copies of vm.
func wantConnected(t *testing.T, d *draft, want ...string) {
	t.Helper()
	p, err := plan.Make(t.Context(), plan.Request{Template: d.t, Inputs: map[string]any{"vm_count": int64(2)}})
	if err != nil {
		t.Fatalf("%v in\n%s", err, d.text())
	}
	var got []string
	for _, r := range p.Relationships {
		got = append(got, r.Source+" "+r.Target)
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("the plan connects %q in\n%s", got, d.text())
	}
}
