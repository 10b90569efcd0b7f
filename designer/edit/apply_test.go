package edit

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"libretto/internal/tosca"
)

// draft is a state that operations are applied to, one after the other.
type draft struct {
	State
	t       *tosca.Template
	options tosca.Options
}

func (d *draft) check(b tosca.Bundle) (*tosca.Template, error) { return tosca.Check(b, d.options), nil }

func (d *draft) text() string { return string(d.Bundle.Files[d.Bundle.Entry]) }

func (d *draft) apply(op Op) (Outcome, error) {
	out, err := Apply(d.State, d.t, op, d.check)
	if err != nil {
		return out, err
	}
	if d.State, err = d.After(out.Change); err != nil {
		return out, err
	}
	d.t, err = d.check(d.Bundle)
	return out, err
}

func newDraft(b tosca.Bundle, options tosca.Options) *draft {
	return &draft{State: State{Bundle: b}, t: tosca.Check(b, options), options: options}
}

func sample(t testing.TB, name string) *draft {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	d := newDraft(tosca.Single("main.yaml", text), tosca.Options{})
	if err := d.t.Err(); err != nil {
		t.Fatal(err)
	}
	return d
}

func parseOp(t testing.TB, text string) (op Op) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &op); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return op
}

func (d *draft) must(t testing.TB, op string) Outcome {
	t.Helper()
	out, err := d.apply(parseOp(t, op))
	if err != nil {
		t.Fatalf("%s: %v", op, err)
	}
	return out
}

// changedLines lists the lines that went and came, without their indentation.
func changedLines(before, after string) string {
	var lines []string
	for _, e := range udiff.Lines(before, after) {
		for line := range strings.Lines(before[e.Start:e.End]) {
			lines = append(lines, "-"+strings.TrimSpace(line))
		}
		for line := range strings.Lines(e.New) {
			lines = append(lines, "+"+strings.TrimSpace(line))
		}
	}
	return strings.Join(lines, " | ")
}

func TestOperationsChangeOnlyTheirLines(t *testing.T) {
	cases := []struct{ name, file, op, want string }{
		{"in a flow map", "shop", `{"op":"set_property","node":"server","capability":"host","property":"num_cpus","value":4}`,
			`-host: {properties: {num_cpus: 2,  mem_size: 4 GB}} | +host: {properties: {num_cpus: 4,  mem_size: 4 GB}}`},
		{"beside a comment", "shop", `{"op":"set_property","node":"db","property":"name","value":"007"}`,
			`-name: db  # as the driver knows it | +name: '007'  # as the driver knows it`},
		{"in a block scalar", "shop", `{"op":"set","kind":"node","name":"db","path":["description"],"value":"db holds the orders,\nand no more.\n"}`,
			`-and db_2 the rest. | +and no more.`},
		{"a function in 1.3", "shop", `{"op":"set_property","node":"db","property":"port","value":{"$get_input":"port"}}`,
			`+port: { get_input: port }`},
		{"a dollar in 1.3", "shop", `{"op":"set_property","node":"db","property":"user","value":"$x"}`, `+user: $x`},
		{"a dollar in 2.0", "flow", `{"op":"set_property","node":"site","property":"context_root","value":"$x"}`,
			`-"properties": {"context_root": "\/"}, | +"properties": {"context_root": "$$x"},`},
		{"an empty default", "shop", `{"op":"add","kind":"input","name":"note","value":{"type":"string","default":""}}`,
			`+note: | +type: string | +default: ''`},
		{"the last property goes with its section", "shop", `{"op":"unset_property","node":"dbms","property":"port"}`,
			`-properties: | -port: { get_input: port }`},
		{"a part of a default", "anchors", `{"op":"set_property","node":"three","property":"limits","path":["soft"],"value":6}`,
			`+limits: | +hard: 9 | +soft: 6`},
		{"an item of a list", "anchors", `{"op":"set_property","node":"three","property":"tags","path":[2],"value":"no"}`,
			`-tags: [a, b] | +tags: [a, b, "no"]`},

		{"rename a node", "shop", `{"op":"rename_node","node":"db","to":"orders"}`,
			`-db: | +orders: | -name: { concat: [{ get_property: [db, name] }, "_2"] } | +name: { concat: [{ get_property: [orders, name] }, "_2"] } | ` +
				`-node: db | +node: orders | -- dependency: db | +- dependency: orders | -members: [db, db_2] | +members: [orders, db_2] | ` +
				`-targets: [db, web] | +targets: [orders, web] | -target: db | +target: orders | ` +
				`-value: { get_attribute: [db, tosca_name] } | +value: { get_attribute: [orders, tosca_name] } | -feature: [db, feature] | +feature: [orders, feature]`},
		{"rename where an anchor is text too", "anchors", `{"op":"rename_node","node":"köln","to":"bonn"}`,
			`-köln: | +bonn: | -- host: *name | +- host: bonn`},
		{"rename through a shared list", "anchors", `{"op":"rename_node","node":"münchen","to":"ulm"}`,
			`-münchen: *machine | +ulm: *machine | -- host: münchen | +- host: ulm`},
		{"rename an input", "shop", `{"op":"rename","kind":"input","name":"port","to":"db_port"}`,
			`-port: | +db_port: | -port: { get_input: port } | +port: { get_input: db_port }`},
		{"rename a data type", "anchors", `{"op":"rename","kind":"data_type","name":"Limits","to":"Bounds"}`,
			`-Limits: | +Bounds: | -limits: {type: Limits, default: {soft: 5, hard: 9}} | +limits: {type: Bounds, default: {soft: 5, hard: 9}}`},
		{"delete an input", "shop", `{"op":"delete","kind":"input","name":"port"}`,
			`-inputs: | -port: | -type: integer | -default: 5432 | - | -port: { get_input: port } | +port: 5432`},

		{"add a hosted node", "shop", `{"op":"add_node","type":"tosca.nodes.WebApplication","host":"web"}`,
			`+ | +web_application: | +type: tosca.nodes.WebApplication | +requirements: | +- host: web`},
		{"connect", "shop", `{"op":"connect","node":"web","target":"db_2"}`, `+- dependency: db_2`},
		{"disconnect", "shop", `{"op":"disconnect","node":"db_2","target":"db"}`, `-- dependency: | -node: db`},
		{"nest leaves the others of an anchor", "anchors", `{"op":"nest","node":"two","host":"köln"}`,
			`-requirements: *placed | +requirements: | +- host: köln`},
		{"a relationship's type", "shop", `{"op":"set_relationship","node":"web","requirement":"dependency","relationship":"tosca.relationships.DependsOn"}`,
			`-- dependency: db | +- dependency: | +node: db | +relationship: tosca.relationships.DependsOn`},
		{"a filter in 1.3", "shop", `{"op":"set_dangling","node":"db","requirement":"host","filter":[{"property":"port","operator":"greater_than","value":1024}]}`,
			`-- host: dbms | +- host: | +node: tosca.nodes.DBMS | +node_filter: | +properties: | +- port: { greater_than: 1024 }`},
		{"a filter in 2.0", "anchors", `{"op":"set_dangling","node":"three","requirement":"host","filter":[{"capability":"host","property":"num_cpus","operator":"equal","value":2}]}`,
			`-- host: *name | +- host: | +node: Compute | +node_filter: | +$equal: [{$get_property: [SELF, TARGET, CAPABILITY, host, num_cpus]}, 2]`},
		{"an operation", "shop", `{"op":"set_operation","node":"server","interface":"Standard","name":"create","value":"up.sh"}`,
			`+interfaces: | +Standard: | +operations: | +create: up.sh`},
		{"a policy", "shop", `{"op":"add","kind":"policy","name":"far","value":{"type":"tosca.policies.Placement","targets":["db"]}}`,
			`+- far: | +type: tosca.policies.Placement | +targets: [db]`},

		{"only this user of an anchor", "anchors", `{"op":"set_property","node":"three","property":"threads","value":2,"scope":"this"}`, `+threads: 2`},
		{"all users of an anchor", "anchors", `{"op":"set_property","node":"three","property":"threads","value":2,"scope":"all"}`, `-threads: 8 | +threads: 2`},
		{"a property to an input", "anchors", `{"op":"property_to_input","node":"three","property":"threads","scope":"all"}`,
			`+inputs: | +threads: | +type: integer | +description: How many jobs run at once. | +default: 8 | +validation: {$less_or_equal: [$value, 64]} | ` +
				`-threads: 8 | +threads: {$get_input: threads}`},
		{"a property to an input that exists", "shop", `{"op":"property_to_input","node":"db","property":"port","name":"port"}`,
			`+port: { get_input: port }`},
		{"repeatable", "anchors", `{"op":"make_repeated","node":"three"}`,
			`+inputs: | +three_count: | +type: integer | +default: 1 | +validation: | +$and: | +- $greater_or_equal: [$value, 1] | +- $less_or_equal: [$value, 10] | +count: {$get_input: three_count}`},
		{"a count in 1.3", "shop", `{"op":"set_count","node":"web","value":3}`, `+occurrences: [0, UNBOUNDED] | +instance_count: 3`},
		{"constraints in 1.3", "shop", `{"op":"set_constraints","kind":"input","name":"port","filter":[{"operator":"in_range","value":[1,9999]}]}`,
			`+constraints: | +- in_range: [1, 9999]`},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d := sample(t, c.file)
			before := d.text()
			d.must(t, c.op)
			if got := changedLines(before, d.text()); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if err := d.t.Err(); err != nil {
				t.Errorf("%v in\n%s", err, d.text())
			}
		})
	}
}

func TestRefusalsGiveTheirReason(t *testing.T) {
	cases := []struct{ file, op, code, reason string }{
		{"anchors", `{"op":"connect","node":"one","requirement":"host","target":"köln"}`, Invalid, "already hosted on münchen"},
		{"shop", `{"op":"nest","node":"dbms","host":"db"}`, Invalid, "cycle"},
		{"shop", `{"op":"nest","node":"db","host":"web"}`, Invalid, "web cannot be the host of db"},
		{"shop", `{"op":"connect","node":"web","target":"web"}`, Invalid, "its own"},
		{"shop", `{"op":"connect","node":"web","target":"db"}`, Invalid, "already the dependency"},
		{"shop", `{"op":"rename_node","node":"db","to":"db_2"}`, Invalid, "taken"},
		{"shop", `{"op":"rename_node","node":"db","to":"SELF"}`, Invalid, "meaning of its own"},
		{"shop", `{"op":"rename_node","node":"db","to":""}`, Invalid, "name is needed"},
		{"shop", `{"op":"set_property","node":"old","property":"port","value":1}`, Gone, `no node "old"`},
		{"shop", `{"op":"set_property","node":"db","property":"prot","value":1}`, Invalid, `no property "prot"`},
		{"shop", `{"op":"set_property","node":"db","property":"port"}`, Invalid, "value is needed"},
		{"shop", `{"op":"set_property","node":"db","property":"name","path":["x"],"value":1}`, Invalid, "not a map"},
		{"shop", `{"op":"add_node","type":"Nothing"}`, Invalid, "no node type"},
		{"shop", `{"op":"make_optional","node":"db"}`, Invalid, "Only TOSCA 2.0"},
		{"shop", `{"op":"add_file","file":"../x"}`, Invalid, "cannot be a file's name"},
		{"shop", `{"op":"delete_file","file":"main.yaml"}`, Invalid, "entry template"},
		{"shop", `{"op":"paste","text":"hello"}`, Invalid, "not a TOSCA template"},
		{"shop", `{"op":"fly"}`, Invalid, "no operation"},
		{"anchors", `{"op":"delete","kind":"node_type","name":"Worker"}`, Invalid, "still used"},
		{"anchors", `{"op":"set_property","node":"one","property":"threads","value":1}`, Shared, "anchor"},
		{"anchors", `{"op":"set_property","node":"two","property":"threads","value":1}`, Shared, "anchor"},
		{"anchors", `{"op":"unset_property","node":"three","property":"threads"}`, Shared, "anchor"},
	}
	for _, c := range cases {
		_, err := sample(t, c.file).apply(parseOp(t, c.op))
		if refusal, ok := errors.AsType[*Refusal](err); !ok || refusal.Code != c.code || !strings.Contains(refusal.Message, c.reason) {
			t.Errorf("%s: got %v, want %s: %s", c.op, err, c.code, c.reason)
		}
	}
}

func TestDeleteTakesReferencesAlong(t *testing.T) {
	d := sample(t, "shop")
	d.must(t, `{"op":"delete_node","node":"db"}`)
	for _, p := range d.t.Errors() {
		if p.Code != tosca.CodeMissingValue {
			t.Error(p)
		}
	}
	for _, want := range []string{"members: [db_2]", "targets: [web]", "on_success: [resume]", "user: 'db'", "keeps its orders in db.", "x-reviewed-by"} {
		if !strings.Contains(d.text(), want) {
			t.Errorf("%q is missing from\n%s", want, d.text())
		}
	}
	if d.t.Outputs.Len() > 0 || len(d.t.Nodes.Get("web").Requirements) != 1 {
		t.Errorf("references are left in\n%s", d.text())
	}
}

func TestUnknownKeysAreKeptAndFollowRenames(t *testing.T) {
	d := sample(t, "shop")
	d.must(t, `{"op":"set","kind":"policy","name":"near","path":["x-vendor"],"yaml":"{a: {get_input: port}, b: {get_attribute: [db, state]}, c: db}"}`)
	d.must(t, `{"op":"batch","ops":[{"op":"rename_node","node":"db","to":"orders"},{"op":"rename","kind":"input","name":"port","to":"p"}]}`)
	if want := "x-vendor: { a: { get_input: p }, b: { get_attribute: [orders, state] }, c: db }"; !strings.Contains(d.text(), want) {
		t.Errorf("%q is missing from\n%s", want, d.text())
	}
}

func TestFunctionsAndEmptyTextReadBack(t *testing.T) {
	d := sample(t, "flow")
	d.must(t, `{"op":"add","kind":"input","name":"root","value":{"type":"string","default":""}}`)
	d.must(t, `{"op":"set_property","node":"site","property":"context_root","value":{"$get_input":"root"}}`)
	if name, _ := d.t.Nodes.Get("site").Property("context_root").Input(); name != "root" {
		t.Errorf("the property is not the function:\n%s", d.text())
	}
	if value, ok := d.t.Inputs.Get("root").Default.Constant(); !ok || value != "" {
		t.Errorf("the default is %#v", value)
	}
}

func TestPasteAcrossVersions(t *testing.T) {
	copied := sample(t, "shop").must(t, `{"op":"copy","nodes":["db","dbms"]}`).Text
	d := sample(t, "flow")
	if _, err := d.apply(Op{Op: Paste, Text: copied, Host: "vm"}); err != nil {
		t.Fatal(err)
	}
	dbms := d.t.Nodes.Get("dbms")
	if input, _ := dbms.Property("port").Input(); !d.t.Valid() || input != "port" || dbms.Host().Target.Name != "vm" || d.t.Nodes.Get("db").Host().Target != dbms {
		t.Errorf("%v in\n%s", d.t.Err(), d.text())
	}
}

func TestPasteBringsTypesAndRenames(t *testing.T) {
	from := sample(t, "anchors")
	from.must(t, `{"op":"move","positions":{"münchen":{"x":100,"y":50},"two":{"x":8,"y":9}}}`)
	copied := from.must(t, `{"op":"copy","nodes":["two","münchen"]}`).Text
	d := sample(t, "flow")
	for range 2 {
		if _, err := d.apply(Op{Op: Paste, Text: copied, At: &Point{X: 1, Y: 2}}); err != nil {
			t.Fatal(err)
		}
	}
	if !d.t.Valid() || d.t.Nodes.Get("two_2").Host().Target.Name != "münchen_2" {
		t.Fatalf("%v in\n%s", d.t.Err(), d.text())
	}
	if d.Positions["münchen_2"] != (Point{1, 2}) || d.Positions["two_2"] != (Point{8, 9}) {
		t.Errorf("positions: %v", d.Positions)
	}
}

func TestDeletionSaysWhatGoesWithIt(t *testing.T) {
	note := sample(t, "shop").must(t, `{"op":"delete_node","node":"db"}`).Note
	if !strings.Contains(note, "name of db_2") || strings.Contains(note, "web") {
		t.Errorf("the note is %q", note)
	}
	if note := sample(t, "flow").must(t, `{"op":"delete_node","node":"httpd"}`).Note; note != "" {
		t.Errorf("where only arrows go, the note is %q", note)
	}
}

func TestOptionalNodeTakesItsGuestsAlong(t *testing.T) {
	d := sample(t, "flow")
	d.must(t, `{"op":"connect","node":"vm","requirement":"dependency","target":"site"}`)
	d.must(t, `{"op":"make_optional","node":"httpd"}`)
	if input, _ := d.t.Nodes.Get("site").Count.Input(); !d.t.Valid() || input != "with_httpd" || !d.t.Nodes.Get("vm").Requirements[0].Optional {
		t.Errorf("%v in\n%s", d.t.Err(), d.text())
	}
}

func TestRenamedInputIsFollowedInHints(t *testing.T) {
	d := sample(t, "shop")
	d.must(t, `{"op":"add","kind":"input","name":"why","value":{"type":"string","metadata":{"when":"port != 80 and why_port == 'port'"}}}`)
	d.must(t, `{"op":"set","kind":"template","path":["metadata","presets"],"value":"small:\n  values: {port: 1, why: x}\n  locked: [port]\n"}`)
	d.must(t, `{"op":"rename","kind":"input","name":"port","to":"p"}`)
	for _, want := range []string{"p != 80 and why_port == 'port'", "values: {p: 1, why: x}", "locked: [p]"} {
		if !strings.Contains(d.text(), want) {
			t.Errorf("%q is missing from\n%s", want, d.text())
		}
	}
	d.must(t, `{"op":"delete","kind":"input","name":"p"}`)
	if strings.Contains(d.text(), "when:") || !strings.Contains(d.text(), "values: {why: x}") {
		t.Errorf("the input is still mentioned in\n%s", d.text())
	}
}

func TestRenamedFileIsFollowed(t *testing.T) {
	d := sample(t, "shop")
	d.must(t, `{"op":"batch","ops":[
		{"op":"add_file","file":"types.yaml","text":"tosca_definitions_version: tosca_simple_yaml_1_3\n"},
		{"op":"add_file","file":"up.sh","text":"true\n"},
		{"op":"add_import","import":"types.yaml"},
		{"op":"set_operation","node":"web","interface":"Standard","name":"create","value":"up.sh"},
		{"op":"rename_file","file":"types.yaml","to":"lib/types.yaml"},
		{"op":"rename_file","file":"main.yaml","to":"defs/shop.yaml"}]}`)
	if !d.t.Valid() || d.Bundle.Entry != "defs/shop.yaml" || !strings.Contains(d.text(), "- ../lib/types.yaml") || !strings.Contains(d.text(), "create: ../up.sh") {
		t.Errorf("%v in\n%s", d.t.Err(), d.text())
	}
}

func TestFixesMendTheirProblems(t *testing.T) {
	for _, version := range []string{"tosca_simple_yaml_1_3\ntopology_template:", "tosca_2_0\nservice_template:"} {
		text := "tosca_definitions_version: " + version + "\n  node_templates:\n    db:\n      type: Database\n      properties:\n        prot: 1\n"
		d := newDraft(tosca.Single("main.yaml", []byte(text)), tosca.Options{})
		var labels []string
		for mended := true; mended && len(labels) < 10; {
			mended = false
			for _, p := range d.t.Problems {
				if fixes := Fixes(d.t, p); len(fixes) > 0 {
					if _, err := d.apply(fixes[0].Op); err != nil {
						t.Fatalf("%s: %v", fixes[0].Label, err)
					}
					labels, mended = append(labels, fixes[0].Label), true
					break
				}
			}
		}
		all := strings.Join(labels, ", ")
		if !d.t.Valid() || !strings.Contains(all, "Add a DBMS") || !strings.Contains(all, "Change to port") {
			t.Errorf("after %s: %v in\n%s", all, d.t.Problems, d.text())
		}
	}
}

func TestTargetsAgreeWithConnect(t *testing.T) {
	for target, why := range Targets(sample(t, "shop").t, "db", "dependency") {
		if _, err := sample(t, "shop").apply(Op{Op: Connect, Node: "db", Requirement: "dependency", Target: target}); reason(err) != why {
			t.Errorf("%s: Targets says %q, and Connect %v", target, why, err)
		}
	}
	if hosts := Hosts(sample(t, "shop").t, "db"); hosts["dbms"] != "" || hosts["server"] == "" {
		t.Errorf("hosts of a database: %v", hosts)
	}
}
