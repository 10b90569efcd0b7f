package plan_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"libretto/internal/plan"
	"libretto/internal/tosca"
)

const sites = `
  inputs:
    names: {type: list, entry_schema: string}
    count: {type: integer, default: 2}
  node_templates:
    hub: {type: Db}
    site:
      type: App
      count: {$get_input: count}
      properties:
        name: {$get_input: [names, $node_index]}
        number: {$sum: [$node_index, 1]}
      requirements: [db: hub]
  outputs:
    all: {value: {$get_property: [site, ALL, name]}}
    second: {value: {$get_property: [site, 1, number]}}
    clients: {value: {$get_property: [hub, CAPABILITY, access, RELATIONSHIP, ALL, SOURCE, name]}}
    ip: {value: {$concat: ["http://", $get_attribute: [hub, ip]]}}`

func TestInstances(t *testing.T) {
	req := plan.Request{Template: service(t, sites), Inputs: map[string]any{"names": []any{"a", "b"}}}
	p := mustPlan(t, req)
	wantNodes(t, p, "hub", "site[0]", "site[1]")
	wantEdges(t, p, "site[0] db hub", "site[1] db hub")
	wantValues(t, p.Node("site[1]").Properties, map[string]string{"name": "b", "number": "2"})
	wantValues(t, p.Outputs, map[string]string{"all": "[a, b]", "second": "2", "clients": "[a, b]", "ip": "(pending)"})
	wantStages(t, p.Steps, "hub", "site[0] site[1]")

	req.Reported = map[string]map[string]any{"hub": {"ip": "10.0.0.1"}}
	wantValues(t, mustPlan(t, req).Outputs, map[string]string{"ip": "http://10.0.0.1"})

	req.Inputs["count"] = 0
	p = mustPlan(t, req)
	wantNodes(t, p, "hub")
	wantValues(t, p.Outputs, map[string]string{"all": "[]", "second": ""})
}

func TestBadInputs(t *testing.T) {
	template := service(t, sites)
	one := []any{"a"}
	for _, c := range []struct {
		inputs      map[string]any
		input, want string
	}{
		{nil, "names", `input "names" needs a value`},
		{map[string]any{"names": one, "cuont": 1}, "cuont", `there is no input "cuont"`},
		{map[string]any{"names": one, "count": "many"}, "count", `input "count" must be`},
		{map[string]any{"names": one, "count": -1}, "count", "0 or more, but is -1"},
		{map[string]any{"names": one, "count": 1 << 40}, "count", "limit of 100000 nodes"},
		{map[string]any{"names": one}, "names", `property "name" of "site[1]" cannot be computed: input "names": a list of 1 has no entry 1`},
	} {
		failure := mustFail(t, plan.Request{Template: template, Inputs: c.inputs}, c.want)
		if len(failure.Problems) != 1 || failure.Problems[0].Input != c.input {
			t.Errorf("want one problem about input %q, got %#v", c.input, failure.Problems)
		}
	}
}

func TestTrialNeedsNoInputs(t *testing.T) {
	p := mustPlan(t, plan.Request{Template: service(t, sites), Trial: true})
	wantValues(t, p.Node("site[0]").Properties, map[string]string{"name": "(pending)", "number": "1"})
}

func TestCircularValues(t *testing.T) {
	mustFail(t, plan.Request{Template: service(t, `
  node_templates:
    a: {type: App, properties: {name: {$get_property: [SELF, RELATIONSHIP, db, TARGET, name]}}, requirements: [db: {}]}
    b: {type: Db, properties: {name: {$get_property: [a, name]}}}`)}, "depends on itself")
	mustFail(t, plan.Request{Template: service(t, `
  node_templates:
    a: {type: App}
    b: {type: App, count: {$length: [$get_attribute: [a, ip]]}}`)}, "must be known when the service is planned")
}

func TestRelationshipPatterns(t *testing.T) {
	for name, c := range map[string]struct {
		right, left, requirement string
		want                     string // the targets of each left node
	}{
		"one to many":      {"3", "1", "{node: right, count: 3}", "012"},
		"full mesh":        {"2", "2", "{node: right, count: 2}", "01 01"},
		"matched pairs":    {"3", "3", "[right, $node_index]", "0 1 2"},
		"mismatched pairs": {"2", "3", "[right, $remainder: [$node_index, 2]]", "0 1 0"},
		"by own index":     {"3", "1", "{node: [right, $difference: [2, $relationship_index]], count: 2}", "21"},
		// Filling each in turn would leave the last source with one target.
		"tight fit": {"3", "3", "{node: right, count: 2, allocation: {slots: 1}}", "01 20 12"},
	} {
		t.Run(name, func(t *testing.T) {
			p := mustPlan(t, plan.Request{Template: service(t, fmt.Sprintf(`
  node_templates:
    right: {type: Db, count: %s, capabilities: {access: {properties: {slots: 2}}}}
    left: {type: App, count: %s, requirements: [db: %s]}`, c.right, c.left, c.requirement))})
			var want []string
			for i, targets := range strings.Fields(c.want) {
				for _, target := range targets {
					want = append(want, fmt.Sprintf("left[%d] db right[%c]", i, target))
				}
			}
			wantEdges(t, p, want...)
		})
	}
}

func TestTooFewInstances(t *testing.T) {
	template := func(requirement string) *tosca.Template {
		return service(t, `
  inputs: {n: {type: integer, default: 2}}
  node_templates:
    right: {type: Db, count: {$get_input: n}, capabilities: {access: {properties: {slots: 1}}}}
    left: {type: App, count: 3, requirements: [db: `+requirement+`]}`)
	}
	mustFail(t, plan.Request{Template: template("[right, $node_index]")}, "there is no right[2]")
	mustFail(t, plan.Request{Template: template("{node: right, count: 3}")}, "only 2 fit")
	mustFail(t, plan.Request{Template: template("{node: right, allocation: {slots: 1}}")},
		`requirement "db" of "left[2]"`, "the slots left must be at least 1, but is 0")
	p := mustPlan(t, plan.Request{Template: template("{node: [right, $node_index], optional: true}")})
	wantEdges(t, p, "left[0] db right[0]", "left[1] db right[1]")
}

func TestComputedCountKeepsToItsRange(t *testing.T) {
	mustFail(t, plan.Request{Inputs: map[string]any{"n": 2}, Template: check(t, `
tosca_definitions_version: tosca_2_0
imports: [profile: "org.oasis-open.simple:2.0"]
service_template:
  inputs: {n: {type: integer}}
  node_templates:
    vm: {type: Compute, count: 2}
    tool: {type: SoftwareComponent, requirements: [host: {node: vm, count: {$get_input: n}}]}`)}, "outside its range of [0, 1]")
}

func TestPeersDoNotTargetThemselves(t *testing.T) {
	p := mustPlan(t, plan.Request{Template: service(t, `
  node_templates:
    peer: {type: Db, count: 3, requirements: [db: {node: Db, count: 2}]}`)})
	for _, r := range p.Relationships {
		if r.Source == r.Target {
			t.Errorf("%s targets itself", r.Source)
		}
	}
	if len(p.Relationships) != 6 || len(p.Steps) != 3 || len(p.Warnings) != 1 {
		t.Errorf("got %d relationships, %d steps and warnings %v", len(p.Relationships), len(p.Steps), p.Warnings)
	}
}

func TestRelationshipValues(t *testing.T) {
	p := mustPlan(t, plan.Request{Template: service(t, `
  inputs: {labels: {type: list, entry_schema: string, default: [x, y, z]}}
  node_templates:
    db: {type: Db, count: 3, properties: {number: $node_index}, capabilities: {access: {properties: {slots: 7}}}}
    app:
      type: App
      requirements:
        - db: {node: [db, 2], relationship: &labelled {properties: {label: {$get_input: [labels, $relationship_index]}}}}
        - db: {node: db, count: 2, relationship: *labelled}
  outputs:
    labels: {value: {$get_property: [app, RELATIONSHIP, db, ALL, label]}}
    targets: {value: {$get_property: [app, RELATIONSHIP, db, ALL, TARGET, number]}}
    slots: {value: {$get_property: [app, RELATIONSHIP, db, 1, CAPABILITY, slots]}}
    session: {value: {$get_attribute: [app, RELATIONSHIP, db, session]}}`)})
	wantValues(t, p.Outputs, map[string]string{"labels": `[x, y, z]`, "targets": "[2, 0, 1]", "slots": "7", "session": "(pending)"})
}

func TestSimpleProfileFunctions(t *testing.T) {
	p := mustPlan(t, plan.Request{Template: simple(t, `
  node_templates:
    vm:
      type: tosca.nodes.Compute
      capabilities: {host: {properties: {num_cpus: 4}}}
    dbms:
      type: tosca.nodes.DBMS
      properties: {port: 5432}
      requirements: [host: vm]
    db:
      type: tosca.nodes.Database
      properties:
        name: {get_attribute: [SELF, tosca_name]}
        port: {get_property: [HOST, port]}
        user: {get_attribute: [HOST, private_address]}
      capabilities: {database_endpoint: {properties: {port: {get_property: [SELF, port]}}}}
      artifacts: {dump: {file: data/dump.sql, type: tosca.artifacts.File}}
      requirements:
        - host: dbms
        - dependency:
            node: vm
            relationship:
              type: tosca.relationships.DependsOn
              interfaces:
                Configure:
                  operations:
                    pre_configure_source:
                      implementation: link.sh
                      inputs:
                        from: {get_property: [SOURCE, name]}
                        cpus: {get_property: [TARGET, host, num_cpus]}
      interfaces:
        Standard:
          operations:
            stop: stop.sh
            start: start.sh
            create:
              implementation: create.sh
              inputs:
                dump: {get_artifact: [SELF, dump]}
                key: {get_operation_output: [dbms, Standard, create, key]}
  outputs:
    capability: {value: {get_property: [db, database_endpoint, port]}}
    requirement: {value: {get_property: [db, host, port]}}
    machines: {value: {get_nodes_of_type: tosca.nodes.Compute}}
    state: {value: {get_attribute: [db, state]}}`)})
	wantValues(t, p.Node("db").Properties, map[string]string{"name": "db", "port": "5432", "user": "(pending)"})
	wantValues(t, p.Node("vm").Capabilities["scalable"], map[string]string{"max_instances": "1"})
	wantValues(t, p.Outputs, map[string]string{"capability": "5432", "requirement": "5432", "machines": "[vm]", "state": "(pending)"})

	operations := p.Steps[2].Operations
	if len(operations) != 3 {
		t.Fatalf("got %d operations, want 3", len(operations))
	}
	wantText(t, []string{operations[0].Name, operations[1].Name, operations[2].Implementation}, "[Standard.create Configure.pre_configure_source start.sh]")
	wantValues(t, operations[0].Inputs, map[string]string{"dump": "data/dump.sql", "key": "(pending)"})
	wantValues(t, operations[1].Inputs, map[string]string{"from": "db", "cpus": "4"})
}

func TestSimpleProfileInstanceCount(t *testing.T) {
	wantNodes(t, mustPlan(t, plan.Request{Template: simple(t, `
  inputs: {n: {type: integer, default: 2}}
  node_templates:
    vm: {type: tosca.nodes.Compute, occurrences: [1, UNBOUNDED], instance_count: {get_input: n}}`)}), "vm[0]", "vm[1]")
}

func TestRequirementsThatAreLeftOut(t *testing.T) {
	p := mustPlan(t, plan.Request{Template: simple(t, `
  node_templates:
    vm: {type: tosca.nodes.Compute}
    docker: {type: tosca.nodes.Container.Runtime}
    app: {type: tosca.nodes.Container.Application, requirements: [host: docker]}
    site: {type: tosca.nodes.WebApplication}`)})
	wantEdges(t, p, "docker host vm", "app host docker")
	if len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0].Message, `the host of "site" is left open`) {
		t.Errorf("warnings: %v", p.Warnings)
	}
}

const withSecrets = `
  inputs:
    password: {type: string}
    accounts: {type: list, entry_schema: {type: map, entry_schema: string}}
  node_templates:
    db: {type: Db, properties: {name: {$concat: ["pw=", $get_input: password]}}}
    app:
      type: App
      count: 1
      properties:
        name: {$get_input: [accounts, $node_index, user]}
        names: [$get_input: [accounts, $node_index, key]]
        number: {$length: [$get_property: [db, name]]}
      interfaces: {Standard: {operations: {create: {implementation: a.sh, inputs: {pw: {$get_input: password}}}}}}
  outputs:
    url: {value: {$get_property: [db, name]}}`

func secretRequest(t *testing.T, password string) plan.Request {
	return plan.Request{
		Template: service(t, withSecrets),
		Inputs:   map[string]any{"password": password, "accounts": []any{map[string]any{"user": "ann", "key": "hunter3"}}},
		Secret:   func(path []string) bool { return path[len(path)-1] != "user" },
	}
}

// stored returns a plan as it comes back from JSON, and that JSON.
func stored(t *testing.T, p *plan.Plan) (*plan.Plan, string) {
	t.Helper()
	var back plan.Plan
	return &back, roundTrip(t, p, &back)
}

func roundTrip(t *testing.T, from, into any) string {
	t.Helper()
	data, err := json.Marshal(from)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, into); err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSecrets(t *testing.T) {
	p := mustPlan(t, secretRequest(t, "hunter2"))
	wantValues(t, p.Node("app[0]").Properties, map[string]string{"name": "ann", "names": plan.Mask, "number": plan.Mask})
	back, text := stored(t, p)
	resources := p.Resources(func(id string) string { return id })
	text += fmt.Sprintf("%#v %v", p.Outputs, p.Outputs) + roundTrip(t, resources, new([]plan.Resource))
	if strings.Contains(text, "hunter") {
		t.Fatalf("a secret shows in %s", text)
	}

	var secrets plan.Values
	roundTrip(t, p.Secrets(), &secrets)
	back.Unseal(secrets)
	if changes := plan.Diff(back, p); !changes.None() {
		t.Errorf("a stored plan differs from itself: %+v", changes)
	}
	wantText(t, plan.Diff(back, mustPlan(t, secretRequest(t, "hunter4"))).Outputs, "[{url (secret) (secret)}]")
	back.Reveal()
	wantValues(t, back.Outputs, map[string]string{"url": "pw=hunter2"})

	// Another service can use the node, and learns nothing of its secrets.
	other := plan.Request{Inventory: plan.NewScan(resources), Template: service(t, `
  node_templates:
    app: {type: App, properties: {name: {$get_property: [SELF, RELATIONSHIP, db, TARGET, name]}}, requirements: [db: {}]}`)}
	if leaked := mustPlan(t, other).Secrets(); len(leaked) > 0 {
		t.Errorf("got the secrets %v", leaked)
	}
	other.Template = service(t, `
  node_templates:
    db: {type: Db, directives: [select], node_filter: {$equal: [$get_property: [SELF, name], pw=hunter2]}}`)
	mustFail(t, other, "but is (secret)")
}

func TestDiff(t *testing.T) {
	template := service(t, sites)
	before, _ := stored(t, mustPlan(t, plan.Request{Template: template, Inputs: map[string]any{"names": []any{"a", "b"}}}))
	after := mustPlan(t, plan.Request{Template: template, Inputs: map[string]any{"names": []any{"a", "x", "c"}, "count": 3}})
	changes := plan.Diff(before, after)
	wantText(t, changes.Changed, "[{site[1] [{name b x}]}]")
	if len(changes.Added) != 1 || changes.Added[0].ID != "site[2]" || len(changes.Connected) != 1 || len(changes.Removed) > 0 {
		t.Errorf("got %+v", changes)
	}
	if removal := plan.Diff(after, nil); len(removal.Removed) != 4 || len(removal.Disconnected) != 3 {
		t.Errorf("got %+v", removal)
	}
}

func TestJSONKeepsValues(t *testing.T) {
	back, text := stored(t, mustPlan(t, plan.Request{Template: service(t, `
  node_templates:
    bare: {type: App}
  outputs:
    big: {type: integer, value: 9007199254740993}
    endless: {type: float, value: .inf}
    later: {value: [$get_attribute: [bare, ip]]}`)}))
	if !strings.Contains(text, `"properties":{}`) || !strings.Contains(text, `"relationships":[]`) {
		t.Errorf("something empty is missing or null in %s", text)
	}
	wantValues(t, back.Outputs, map[string]string{"big": "9007199254740993", "endless": ".inf", "later": "[(pending)]"})
}

func TestNothingToPlan(t *testing.T) {
	mustFail(t, plan.Request{Template: check(t, types)}, "defines no service")
	broken := tosca.Check(tosca.Single("a.yaml", []byte("tosca_definitions_version: tosca_2_0\nservice_template: {node_templates: {a: {type: Nope}}}")), tosca.Options{})
	mustFail(t, plan.Request{Template: broken}, "a.yaml:2:", "Nope")
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := plan.Make(ctx, plan.Request{Template: service(t, sites), Trial: true}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestValidationThatReadsOtherValues(t *testing.T) {
	template := check(t, `
tosca_definitions_version: tosca_2_0
node_types:
  Pool:
    properties:
      least: {type: integer, validation: {$less_or_equal: [$value, $get_property: [SELF, most]]}}
      most: {type: integer, validation: {$greater_or_equal: [$value, $get_property: [SELF, least]]}}
service_template:
  inputs: {most: {type: integer}}
  node_templates:
    pool: {type: Pool, properties: {least: 3, most: {$get_input: most}}}`)
	mustPlan(t, plan.Request{Template: template, Inputs: map[string]any{"most": 3}})
	mustFail(t, plan.Request{Template: template, Inputs: map[string]any{"most": 2}}, `of "pool" must meet the rule`)
}

func TestLimits(t *testing.T) {
	mustFail(t, plan.Request{Inputs: map[string]any{"text": strings.Repeat("x", 1<<20)}, Template: service(t, `
  inputs: {text: {type: string}}
  node_templates: {a: {type: App, count: 100000, properties: {name: {$get_input: text}}}}`)}, "limit of 64 MiB")
	mustFail(t, plan.Request{Template: service(t, `
  node_templates:
    a: {type: App, count: 1000, requirements: [db: {node: b, count: 1000}]}
    b: {type: Db, count: 1000}`)}, "limit of 500000 relationships")
}

// A designer's draft is broken most of the time, and is previewed all the same.
func TestDamagedTemplatesNeverPanic(t *testing.T) {
	const sound = `tosca_definitions_version: tosca_2_0
imports: [types.yaml, profile: libretto]
service_template:
  inputs: {n: {type: integer, default: 2}, names: {type: list, entry_schema: string, default: [x, y]}}
  node_templates:
    db: {type: Db, count: {$get_input: n}, directives: [substitute, create], capabilities: {access: {properties: {slots: 2}}}}
    old: {type: Db, directives: [select], node_filter: {$equal: [$get_property: [SELF, region], $get_attribute: [db, 0, ip]]}}
    app:
      type: App
      properties: {name: {$get_input: [names, $node_index]}, names: {$get_property: [db, ALL, CAPABILITY, access, RELATIONSHIP, ALL, SOURCE, name]}}
      requirements:
        - host: [db, $node_index]
        - db: {count: 2, allocation: {slots: 1}, node_filter: {$not: [$equal: [$get_property: [SELF, TARGET, name], $get_property: [SELF, SOURCE, name]]]}}
        - db: {node: old, relationship: {properties: {label: {$get_property: [SELF, TARGET, region]}}}}
  policies: [choice: {type: libretto.Selection, targets: [app], properties: {prefer: [by: least_allocated], when_too_few: wait}}]
  workflows: {up: {steps: {one: {target: db, activities: [call_operation: Standard.create], on_success: [one]}}}}
  outputs: {ip: {value: {$get_attribute: [app, RELATIONSHIP, db, ALL, CAPABILITY, address]}}}`
	word := regexp.MustCompile(`[$\w.]+`)
	places, words := word.FindAllStringIndex(sound, -1), append(word.FindAllString(sound, -1), "~", "[]", "{}", "-1")
	random := rand.New(rand.NewPCG(3, 4))
	req := plan.Request{Inventory: inventory(t, databases), Substitutes: []plan.Substitute{sized(t, "any", "{$equal: [1, 1]}")}, Trial: true}
	planned := 0
	for range 1000 {
		at := places[random.IntN(len(places))]
		bundle := tosca.Single("service.yaml", []byte(sound[:at[0]]+words[random.IntN(len(words))]+sound[at[1]:]))
		bundle.Files["types.yaml"] = []byte(types)
		req.Template = tosca.Check(bundle, tosca.Options{})
		_, _ = plan.Preview(t.Context(), req, "app", "db", 5)
		_, _ = plan.Preview(t.Context(), req, "old", "", 5)
		p, err := plan.Make(t.Context(), req)
		if failure, ok := errors.AsType[*plan.Error](err); p == nil && (!ok || len(failure.Problems) == 0) {
			t.Fatalf("no plan and no reason: %v", err)
		}
		if p != nil {
			planned++
		}
	}
	if planned == 0 {
		t.Error("no template was sound enough to plan")
	}
}
