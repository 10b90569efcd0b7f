package plan_test

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"testing"

	"libretto/internal/plan"
)

const databases = `
    old: {type: Db, properties: {version: "9.6", region: eu}, capabilities: {access: {properties: {slots: 9, room: 9 GB}}}}
    eu1: {type: Db, properties: {version: "15.0", region: eu}, capabilities: {access: {properties: {slots: 2, room: 500 MB}}}}
    eu2: {type: Cluster, properties: {version: "16.0", region: eu}, capabilities: {access: {properties: {slots: 4, room: 2 GB}}}}
    us: {type: Db, properties: {version: "16.10", region: us}, requirements: [host: rack]}
    rack: {type: App, properties: {name: big}}`

// client has one node with the given assignment of "db", and perhaps a selection policy.
func client(t *testing.T, requirement, policy string) plan.Request {
	t.Helper()
	body := `
  inputs: {region: {type: string, default: eu}, n: {type: integer, default: 1}}
  node_templates:
    app:
      type: App
      count: {$get_input: n}
      properties: {name: {$get_property: [SELF, RELATIONSHIP, db, TARGET, region]}}
      requirements:
        - db: ` + requirement
	if policy != "" {
		body += "\n  policies: [choice: {type: libretto.Selection, targets: [app], properties: " + policy + "}]"
	}
	return plan.Request{Template: service(t, body), Inventory: inventory(t, databases)}
}

const modern = `{node_filter: {$and: [
            $greater_or_equal: [$get_property: [SELF, TARGET, version], "15.0"],
            $equal: [$get_input: region, $get_property: [SELF, TARGET, region]]]}}`

func TestSelectionIsExplained(t *testing.T) {
	p := mustPlan(t, client(t, modern, ""))
	wantEdges(t, p, "app[0] db inventory:eu1")
	wantValues(t, p.Node("app[0]").Properties, map[string]string{"name": "eu"})
	wantStages(t, p.Steps, "inventory:eu1", "app[0]")
	wantText(t, p.Uses(), "[eu1]")
	s := p.Selections[0]
	wantText(t, []any{s.Key, s.State, s.Reason}, "[app[0].db met It is the first of those that fit.]")
	wantText(t, s.Matches, "[{inventory:eu1 eu1 eu1} {inventory:eu2 eu2 eu2}]")
	wantText(t, s.Misses, "[{{inventory:old old old} [version must be at least 15.0, but is 9.6]} {{inventory:us us us} [region must be eu, but is us]}]")
}

func TestFilters(t *testing.T) {
	for requirement, want := range map[string]string{
		`{node: Cluster}`: "eu2",
		`{node_filter: {$greater_than: [$get_property: [SELF, TARGET, version], "16.9"]}}`:                     "us",
		`{node_filter: {$greater_than: [$get_property: [SELF, CAPABILITY, room], 2000 MB]}}`:                   "old",
		`{node_filter: {$equal: [$get_property: [SELF, TARGET, CAPABILITY, access, slots], 4]}}`:               "eu2",
		`{node_filter: {$equal: [$get_property: [SELF, TARGET, RELATIONSHIP, host, TARGET, name], big]}}`:      "us",
		`{node_filter: {$greater_or_equal: [$available_allocation: [SELF, CAPABILITY, room], 3 GB]}}`:          "old",
		`{node_filter: {$not: [$equal: [$get_property: [SELF, TARGET, region], eu]]}}`:                         "us",
		`{allocation: {slots: 3, room: 1 GB}}`:                                                                 "eu2",
		`{count: 2, allocation: {slots: {$product: [$difference: [2, $relationship_index], 2]}}}`:              "eu2 eu1",
		`{count: 3, node_filter: {$valid_values: [$get_property: [SELF, TARGET, region], [eu, antarctica]]}}`:  "eu1 eu2 old",
		`{count: 9, optional: true, node_filter: {$matches: [$get_property: [SELF, TARGET, region], "^u.*"]}}`: "us",
		`{optional: true, directives: [internal]}`:                                                             "",
	} {
		wantText(t, targets(mustPlan(t, client(t, requirement, ""))), want)
	}
}

func TestCapabilityDirectivesLimitWhoMayConnect(t *testing.T) {
	database := func(side string) string {
		return "\n    own: {type: Db, capabilities: {access: {directives: [" + side + "]}}}"
	}
	for side, want := range map[string][2]int{"internal": {1, 0}, "external": {0, 1}} {
		inside := client(t, `{optional: true, directives: [internal]}`+database(side), "")
		outside := client(t, `{optional: true}`, "")
		outside.Inventory = inventory(t, database(side))
		if got := [2]int{len(mustPlan(t, inside).Relationships), len(mustPlan(t, outside).Relationships)}; got != want {
			t.Errorf("%s: relationships from inside and outside are %v, want %v", side, got, want)
		}
	}
}

func targets(p *plan.Plan) string {
	var names []string
	for _, r := range p.Relationships {
		names = append(names, strings.TrimPrefix(r.Target, plan.InventoryPrefix))
	}
	return strings.Join(names, " ")
}

func TestUnmatched(t *testing.T) {
	req := client(t, modern, "")
	req.Inputs = map[string]any{"region": "asia"}
	failure := mustFail(t, req, `the db of "app[0]" needs 1 Db, and none fits`, "eu1: region must be asia, but is eu")
	if failure.Problems[0].Selection != "app[0].db" || failure.Selections[0].State != plan.Unmet {
		t.Errorf("got %+v", failure)
	}
	req.Secret = func([]string) bool { return true }
	if failure := mustFail(t, req, "region must be (secret)"); strings.Contains(fmt.Sprint(failure, *failure.Selections[0]), "asia") {
		t.Errorf("a secret shows in %v", failure)
	}
	req.Inventory = nil
	mustFail(t, req, "there is none")
}

func TestPreferences(t *testing.T) {
	for prefer, want := range map[string]string{
		`[]`:                                 "eu1 eu1 eu2",
		`[{by: highest, property: version}]`: "eu2 eu2 eu2",
		`[{by: lowest, property: version}]`:  "old old old",
		`[{by: least_allocated}]`:            "eu1 eu2 old",
		`[{by: most_allocated}, {by: highest, capability: access, property: room}]`:                    "old old old",
		`[{by: equal, property: region, value: eu}, {by: lowest, capability: access, property: room}]`: "eu1 eu1 eu2",
	} {
		req := client(t, "{allocation: {slots: 1}}", "{prefer: "+prefer+"}")
		req.Inputs = map[string]any{"n": 3}
		wantText(t, targets(mustPlan(t, req)), want)
	}
	mustFail(t, client(t, "{}", "{prefer: [by: lowest]}"), "names no property")
}

func TestPreferencesAmongOwnNodes(t *testing.T) {
	p := mustPlan(t, plan.Request{Template: service(t, `
  node_templates:`+databases+`
    app: {type: App, requirements: [db: {}]}
  policies: [newest: {type: libretto.Selection, properties: {prefer: [{by: highest, property: version}]}}]`)})
	wantEdges(t, p, "us host rack", "app db us")
}

func TestTooFew(t *testing.T) {
	const impossible = "{allocation: {slots: 99}}"
	p := mustPlan(t, client(t, impossible, "{when_too_few: wait}"))
	if !p.Waits() || p.Selections[0].Order != nil {
		t.Errorf("got %+v", *p.Selections[0])
	}
	wantValues(t, p.Node("app[0]").Properties, map[string]string{"name": "(pending)"})

	p = mustPlan(t, client(t, impossible, "{when_too_few: order, item: db, item_inputs: {region: {$get_input: region}}}"))
	wantText(t, *p.Selections[0].Order, "{db map[region:eu]}")

	mustFail(t, client(t, impossible, "{when_too_few: wait, requirement: host}"), "none fits")
	mustFail(t, client(t, impossible, "{when_too_few: order}"), "names no item")
}

func TestChoicesAndKeeping(t *testing.T) {
	req := client(t, modern, "")
	req.Choices = map[string][]string{"app[0].db": {"eu2"}}
	chosen, _ := stored(t, mustPlan(t, req))
	wantText(t, targets(chosen), "eu2")

	for id, want := range map[string]string{"old": "version must be at least 15.0", "rack": "not available", "gone": "not available"} {
		req.Choices["app[0].db"] = []string{id}
		mustFail(t, req, want)
	}

	req.Choices, req.Keep = nil, chosen
	kept := mustPlan(t, req)
	wantText(t, kept.Selections[0].Matches, "[{inventory:eu2 eu2 eu2} {inventory:eu1 eu1 eu1}]")
	req.Inputs = map[string]any{"region": "us"}
	wantText(t, targets(mustPlan(t, req)), "us")
}

func TestAllocationsOfOthersCount(t *testing.T) {
	resources := resourcesOf(t, service(t, `
  node_templates:
    db: {type: Db, capabilities: {access: {properties: {room: 1 GB}}}}
    tenant: {type: App, requirements: [db: {node: db, allocation: {room: 600 MB}}]}`))
	req := client(t, "{allocation: {room: 400 MB}}", "")
	req.Inventory = plan.NewScan(resources)
	wantText(t, mustPlan(t, req).Allocations, "[{app[0] db inventory:db db {access room} 4e+08 1e+09 400 MB}]")
	req.Inputs = map[string]any{"n": 2}
	mustFail(t, req, `"app[1]"`, "the room left must be at least 400 MB, but is 0 GB")
}

func TestOptionalGoesLast(t *testing.T) {
	p := mustPlan(t, plan.Request{Template: service(t, `
  node_templates:
    db: {type: Db, capabilities: {access: {properties: {slots: 2}}}}
    may: {type: App, requirements: [db: {optional: true, allocation: {slots: 1}}]}
    must: {type: App, requirements: [db: {allocation: {slots: 1}}]}
    named: {type: App, requirements: [db: {node: db, allocation: {slots: 1}}]}`)})
	wantEdges(t, p, "must db db", "named db db")
}

func TestSelectNodes(t *testing.T) {
	template := func(directives, region string) plan.Request {
		return plan.Request{Inventory: inventory(t, databases), Template: service(t, `
  node_templates:
    shared: {type: Db, directives: `+directives+`, node_filter: {$equal: [$get_property: [SELF, region], `+region+`]}}
    a: {type: App, requirements: [db: shared]}
    b: {type: App, requirements: [db: {}]}
  outputs: {version: {value: {$get_property: [shared, version]}}}`)}
	}
	p := mustPlan(t, template("[select]", "us"))
	wantNodes(t, p, "a", "b", "inventory:us")
	wantEdges(t, p, "a db inventory:us", "b db inventory:us")
	wantValues(t, p.Outputs, map[string]string{"version": "16.10"})

	mustFail(t, template("[select]", "asia"), `"shared" needs 1 Db`)
	wantEdges(t, mustPlan(t, template("[select, substitute, create]", "asia")), "a db shared", "b db shared")

	req := template("[select]", "asia")
	req.Trial = true
	p = mustPlan(t, req)
	wantText(t, p.Node("shared").State, "waiting")
	wantValues(t, p.Outputs, map[string]string{"version": "(pending)"})
}

func TestSimpleProfileFilters(t *testing.T) {
	machines := resourcesOf(t, simple(t, `
  node_templates:
    a: {type: Compute, capabilities: {host: {properties: {mem_size: 4 GB}}, os: {properties: {type: linux}}}}
    b: {type: Compute, capabilities: {host: {properties: {mem_size: 4 GiB}}, os: {properties: {type: windows}}}}
    c: {type: Compute, capabilities: {host: {properties: {mem_size: 4 GiB}}, os: {properties: {type: linux}}}}`))
	var back []*plan.Resource
	roundTrip(t, machines, &back)
	p := mustPlan(t, plan.Request{Inventory: plan.NewScan(back), Template: simple(t, `
  node_templates:
    windows:
      type: tosca.nodes.Compute
      node_filter: {capabilities: [tosca.capabilities.OperatingSystem: {properties: [type: windows]}]}
    tool: {type: tosca.nodes.SoftwareComponent, requirements: [host: windows]}
    dbms:
      type: tosca.nodes.DBMS
      requirements:
        - host:
            node_filter:
              capabilities:
                - host: {properties: [mem_size: {greater_or_equal: 4096 MiB}]}
                - os: {properties: [type: {equal: linux}]}`)})
	wantEdges(t, p, "tool host inventory:b", "dbms host inventory:c")
}

// endless is an inventory with no end, which records what it is asked.
type endless struct {
	plan.Inventory
	queries []plan.Query
}

func (e *endless) Find(ctx context.Context, q plan.Query) iter.Seq2[*plan.Resource, error] {
	e.queries = append(e.queries, q)
	model, err := e.Get(ctx, "eu2")
	return func(yield func(*plan.Resource, error) bool) {
		for i := 0; ; i++ {
			r := *model
			r.ID = fmt.Sprintf("%09d", i)
			if !yield(&r, err) {
				return
			}
		}
	}
}

func TestAnIndexIsAskedForLittle(t *testing.T) {
	req := client(t, strings.Replace(modern, "{", "{allocation: {room: 1 GB}, ", 1), "")
	index := &endless{Inventory: req.Inventory}
	req.Inventory = index
	s := mustPlan(t, req).Selections[0]
	if len(s.Matches) != plan.MaxMatches || !s.More {
		t.Errorf("got %d matches, and More is %v", len(s.Matches), s.More)
	}
	wantText(t, index.queries, "[{Db Access  [[{ version greater_or_equal 15.0}] [{ region equal eu}]] map[room:1e+09] []} {Db Access  [] map[] []}]")
}

func TestPreview(t *testing.T) {
	s, err := plan.Preview(t.Context(), client(t, modern, ""), "app", "db", 100)
	if err != nil || len(s.Matches) != 2 || len(s.Misses) != 2 {
		t.Fatalf("got %+v, %v", s, err)
	}
	if _, err := plan.Preview(t.Context(), client(t, modern, ""), "app", "nope", 100); err == nil {
		t.Error("a requirement that does not exist has a preview")
	}
}

func TestCapabilityOccurrencesAndSources(t *testing.T) {
	template := check(t, `
tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  Disk:
    derived_from: tosca.nodes.Storage.BlockStorage
    capabilities: {attachment: {type: tosca.capabilities.Attachment, occurrences: [0, 1]}}
  Guest:
    derived_from: tosca.nodes.Root
    requirements: [host: {capability: tosca.capabilities.Compute, occurrences: [0, 1]}]
topology_template:
  relationship_templates:
    mount: {type: tosca.relationships.AttachesTo, properties: {location: {concat: [/, {get_property: [TARGET, name]}]}}}
  node_templates:
    first: {type: Disk, properties: {name: one}}
    second: {type: Disk, properties: {name: two}}
    a: {type: tosca.nodes.Compute, requirements: [local_storage: {relationship: mount}]}
    b: {type: tosca.nodes.Compute, requirements: [local_storage: {relationship: mount}]}
    guest: {type: Guest, requirements: [host: {capability: tosca.capabilities.Compute}]}
  outputs:
    where: {value: {get_property: [mount, location]}}`)
	mustFail(t, plan.Request{Template: template}, "a: host does not serve a Guest")
	p := mustPlan(t, plan.Request{Template: template, Trial: true})
	wantEdges(t, p, "a local_storage first", "b local_storage second")
	wantValues(t, p.Relationships[1].Properties, map[string]string{"location": "/two"})
	wantValues(t, p.Outputs, map[string]string{"where": "/one"})
}
