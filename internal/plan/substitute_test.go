package plan_test

import (
	"testing"

	"libretto/internal/plan"
	"libretto/internal/tosca"
)

func sized(t *testing.T, name, filter string) plan.Substitute {
	t.Helper()
	return substitute(name, service(t, `
  substitution_mappings:
    node_type: Db
    substitution_filter: `+filter+`
    properties:
      name: name
      [CAPABILITY, access, slots]: slots
    attributes:
      ip: ip
      [CAPABILITY, access, address]: ip
    capabilities: {access: [engine, access]}
    requirements: [host: [engine, host]]
    interfaces: {Standard: {create: install}}
  inputs:
    name: {type: string}
    slots: {type: integer, default: 1, validation: {$less_than: [$value, 100]}}
  node_templates:
    disk: {type: App}
    engine: {type: Db, properties: {name: {$get_input: name}, number: {$get_input: slots}}}
  outputs:
    ip: {type: string, value: {$concat: [`+name+`, "-", $get_property: [engine, name]]}}
  workflows:
    install:
      steps: {only: {target: engine, activities: [call_operation: Standard.create]}}`))
}

func abstractRequest(t *testing.T, slots int) plan.Request {
	t.Helper()
	return plan.Request{
		Inputs: map[string]any{"slots": slots},
		Template: service(t, `
  inputs: {slots: {type: integer}, name: {type: string, default: main}}
  node_templates:
    app: {type: App, requirements: [db: db]}
    db:
      type: Db
      directives: [substitute]
      properties: {name: {$get_input: name}}
      capabilities: {access: {properties: {slots: {$get_input: slots}}}}
      requirements: [host: rack]
    rack: {type: App}
  outputs:
    ip: {value: {$get_attribute: [db, ip]}}
    address: {value: {$get_attribute: [app, RELATIONSHIP, db, CAPABILITY, address]}}`),
		Substitutes: []plan.Substitute{
			sized(t, "small", "{$less_or_equal: [$get_property: [SELF, CAPABILITY, access, slots], 10]}"),
			sized(t, "large", "{$greater_or_equal: [$get_property: [SELF, CAPABILITY, access, slots], 5]}"),
		},
	}
}

func TestSubstitution(t *testing.T) {
	p := mustPlan(t, abstractRequest(t, 20))
	wantNodes(t, p, "app", "db", "db/disk", "db/engine", "rack")
	wantEdges(t, p, "app db db/engine", "db host rack", "db/engine host rack")
	wantText(t, []any{p.Relationships[0].Via, p.Node("db").State, p.Node("db/disk").Parent}, "[db substituted db]")
	wantValues(t, p.Node("db/engine").Properties, map[string]string{"name": "main", "number": "20"})
	wantValues(t, p.Outputs, map[string]string{"ip": "large-main", "address": "large-main"})
	wantStages(t, p.Steps, "rack", "db/disk db/engine", "db", "app")
	wantText(t, []string{p.Steps[3].Operations[0].Workflow, p.Workflows[0].Name, p.Workflows[0].Steps[0].Nodes[0]}, "[db/install db/install db/engine]")
	record := p.Substitutions[0]
	wantText(t, []any{record.Chosen, record.Rejected[0].Name, record.Rejected[0].Reason}, "[large small access.slots must be at most 10, but is 20]")
}

func TestSubstituteIsKeptWhileItFits(t *testing.T) {
	req := abstractRequest(t, 7)
	wantText(t, mustPlan(t, req).Substitutions[0].Chosen, "small")
	req.Keep, _ = stored(t, mustPlan(t, abstractRequest(t, 20)))
	wantText(t, mustPlan(t, req).Substitutions[0].Chosen, "large")
	req.Inputs["slots"] = 2
	wantText(t, mustPlan(t, req).Substitutions[0].Chosen, "small")
}

func TestNoSubstituteFits(t *testing.T) {
	req := abstractRequest(t, 200)
	mustFail(t, req, `"db" needs a substitute for Db`, "small: access.slots must be at most 10", `large: its input "slots" must be less than 100`)
	req.Substitutes = nil
	mustFail(t, req, "there is none")
}

func TestSubstituteForAnotherTypeOfTheSameName(t *testing.T) {
	withCache := func(properties, body string) *tosca.Template {
		return check(t, `
tosca_definitions_version: tosca_2_0
node_types:
  Cache: {properties: {`+properties+`}}
service_template: `+body)
	}
	const size, ways, path = "size: {type: integer, default: 1}", "ways: {type: integer, default: 2}", "path: {type: string, default: /}"
	offer := func(properties string) []plan.Substitute {
		return []plan.Substitute{substitute("other", withCache(properties, "{substitution_mappings: {node_type: Cache}, node_templates: {inner: {type: Cache}}}"))}
	}
	req := plan.Request{Template: withCache(size+", "+ways, "{node_templates: {cache: {type: Cache, directives: [substitute]}}}")}
	for _, edition := range []string{size, size + ", " + ways + ", " + path} {
		req.Substitutes = offer(edition)
		wantNodes(t, mustPlan(t, req), "cache", "cache/inner")
	}
	req.Substitutes = offer(size + ", " + path)
	mustFail(t, req, `its Cache is another type of that name, which has the property "path" and lacks the property "ways"`)
}

func TestSecretsStaySecretInsideSubstitutes(t *testing.T) {
	req := abstractRequest(t, 1)
	req.Secret = func(path []string) bool { return path[0] == "name" }
	p := mustPlan(t, req)
	wantValues(t, p.Node("db/engine").Properties, map[string]string{"name": plan.Mask, "number": "1"})
	wantValues(t, p.Outputs, map[string]string{"ip": plan.Mask})
}

func TestRecursion(t *testing.T) {
	wrapper := func(name, from, filter, to, number string) plan.Substitute {
		return substitute(name, service(t, `
  substitution_mappings: {node_type: `+from+`, substitution_filter: `+filter+`, properties: {number: n}}
  inputs: {n: {type: integer}}
  node_templates:
    part: {type: `+to+`, directives: [substitute], properties: {number: `+number+`}}`))
	}
	const positive, same = "{$greater_than: [$get_property: [SELF, number], 0]}", "{$get_input: n}"
	leaf := substitute("leaf", service(t, `
  substitution_mappings: {node_type: App}
  node_templates: {leaf: {type: App}}`))
	req := plan.Request{Template: service(t, `
  node_templates: {top: {type: App, directives: [substitute], properties: {number: 2}}}`)}

	req.Substitutes = []plan.Substitute{leaf, wrapper("down", "App", positive, "App", "{$difference: [$get_input: n, 1]}")}
	wantNodes(t, mustPlan(t, req), "top", "top/part", "top/part/part", "top/part/part/leaf")

	req.Substitutes = []plan.Substitute{wrapper("a", "App", positive, "Db", same), wrapper("b", "Db", positive, "App", same)}
	mustFail(t, req, "it would make a cycle: a → b → a")

	req.Substitutes = []plan.Substitute{wrapper("up", "App", positive, "App", "{$sum: [$get_input: n, 1]}")}
	mustFail(t, req, "deeper than the limit of 32", "cycle")
}

func TestSimpleProfileSubstitution(t *testing.T) {
	p := mustPlan(t, plan.Request{
		Template: simple(t, `
  node_templates:
    vm: {type: tosca.nodes.Compute}
    dbms: {type: tosca.nodes.DBMS, directives: [substitute], properties: {port: 5433}, requirements: [host: vm]}
    db: {type: tosca.nodes.Database, properties: {name: shop}, requirements: [host: dbms]}`),
		Substitutes: []plan.Substitute{substitute("postgres", simple(t, `
  inputs: {port: {type: integer}}
  substitution_mappings:
    node_type: tosca.nodes.DBMS
    substitution_filter: {properties: [port: {greater_than: 5000}]}
    properties: {port: [port]}
    capabilities: {host: [engine, host]}
    requirements: {host: [engine, host]}
  node_templates:
    engine: {type: tosca.nodes.DBMS, properties: {port: {get_input: port}}}`))},
	})
	wantEdges(t, p, "dbms host vm", "dbms/engine host vm", "db host dbms/engine")
	wantValues(t, p.Node("dbms/engine").Properties, map[string]string{"port": "5433"})
}

func TestMappedCapabilityIsOfferedOnce(t *testing.T) {
	req := client(t, "{count: 2, optional: true}", "")
	req.Inventory = plan.NewScan(mustPlan(t, abstractRequest(t, 1)).Resources(func(id string) string { return id }))
	wantText(t, targets(mustPlan(t, req)), "db")
}

func TestRequirementMappingRules(t *testing.T) {
	request := func(mappings, nodes string) plan.Request {
		return plan.Request{
			Template: service(t, `
  node_templates:
    a: {type: Db, properties: {region: eu}}
    b: {type: Db, properties: {region: us}}
    top:
      type: App
      directives: [substitute]
      requirements: [db: {node: a, relationship: {properties: {label: first}}}, db: {node: b, relationship: {properties: {label: second}}}]
  outputs: {sessions: {value: {$get_attribute: [top, RELATIONSHIP, db, ALL, session]}}}`),
			Substitutes: []plan.Substitute{substitute("inner", check(t, `
tosca_definitions_version: tosca_2_0
imports: [types.yaml]
node_types:
  Single: {derived_from: App, requirements: [db: {count_range: [0, 1]}]}
service_template:
  substitution_mappings:
    node_type: App
    properties: {[RELATIONSHIP, db, ALL, label]: labels}
    attributes: {[RELATIONSHIP, db, ALL, session]: sessions}
    requirements: `+mappings+`
  inputs: {labels: {type: list, entry_schema: string}}
  outputs: {sessions: {type: list, entry_schema: string, value: {$get_input: labels}}}
  node_templates: `+nodes))},
		}
	}
	p := mustPlan(t, request("[db: [x, db]]", "{x: {type: Single}}"))
	wantEdges(t, p, "top db a", "top db b", "top/x db a")
	wantValues(t, p.Outputs, map[string]string{"sessions": "[first, second]"})

	// The mandatory one is served first, although it is mapped last.
	p = mustPlan(t, request("[db: [x, db], db: [y, db], db: [z, db]]", "{x: {type: App}, y: {type: App}, z: {type: App, requirements: [db: {}]}}"))
	wantEdges(t, p, "top db a", "top db b", "top/x db b", "top/z db a")

	mustFail(t, request("[db: [x, db]]", "{x: {type: App, requirements: [db: {node_filter: {$has_prefix: [$get_property: [SELF, TARGET, region], e]}}]}}"),
		`the db of "top/x" is given b by "top", which does not fit: region must start with e, but is us`)
}
