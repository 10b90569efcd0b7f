package tosca_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"libretto/internal/tosca"
)

// Each file of testdata/check says on each faulty line what is reported there:
// ERROR always, BENT as an error only when strict, WARNING never as an error.
func TestAnnotatedFiles(t *testing.T) {
	names, _ := filepath.Glob("testdata/check/*.yaml")
	if len(names) == 0 {
		t.Fatal("no test data")
	}
	for _, name := range names {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(name), func(t *testing.T) { checkAnnotations(t, source, false) })
		t.Run(filepath.Base(name)+"/strict", func(t *testing.T) { checkAnnotations(t, source, true) })
	}
}

func checkAnnotations(t *testing.T, source []byte, strict bool) {
	annotation := regexp.MustCompile(`^(ERROR|BENT|WARNING) "(.*)"$`)
	problems := tosca.Check(tosca.Single("main.yaml", source), tosca.Options{Strict: strict}).Problems
	for i, line := range strings.Split(string(source), "\n") {
		for _, comment := range strings.Split(line, " # ")[1:] {
			m := annotation.FindStringSubmatch(comment)
			severity := tosca.Warning
			if m[1] == "ERROR" || m[1] == "BENT" && strict {
				severity = tosca.Error
			}
			at := slices.IndexFunc(problems, func(p tosca.Problem) bool {
				return p.Line == i+1 && p.Severity == severity && strings.Contains(p.Message, m[2])
			})
			if at < 0 {
				t.Errorf("line %d: missing %s: %s", i+1, severity, m[2])
				continue
			}
			problems = slices.Delete(problems, at, at+1)
		}
	}
	for _, p := range problems {
		t.Errorf("unexpected: %s", p)
	}
}

func check(source string) *tosca.Template {
	return tosca.Check(tosca.Single("main.yaml", []byte(source)), tosca.Options{})
}

func mustCheck(t *testing.T, source string) *tosca.Template {
	t.Helper()
	template := check(source)
	if err := template.Err(); err != nil {
		t.Fatal(err)
	}
	return template
}

const header13 = "tosca_definitions_version: tosca_simple_yaml_1_3\n"

func TestBuiltInProfilesAreFaultless(t *testing.T) {
	for _, f := range append(tosca.BuiltIns(), tosca.Editions()...) {
		if problems := tosca.ProblemsOf(f); len(problems) > 0 {
			t.Errorf("%s: %v", f.Name, problems)
		}
	}
}

func TestReferencesNameEachMentionOnce(t *testing.T) {
	template := mustCheck(t, header13+`description: db
dsl_definitions: {port: &port {get_property: [db, port]}}
topology_template:
  inputs: {db: {type: string}}
  node_templates:
    db: {type: DBMS, properties: {root_password: {get_input: db}}}
    db_2: {type: Database, properties: {name: db, port: *port}, requirements: [host: db]}
    db_3: {copy: db_2}
  groups: {all: {type: tosca.groups.Root, members: [db, db_2]}}
  policies: [near: {type: tosca.policies.Placement, targets: [db, all]}]
  workflows: {up: {steps: {one: {target: db, activities: [set_state: started]}}}}
`)
	var lines []int
	for _, r := range template.References {
		if r.To == tosca.ToNode && r.Name == "db" {
			lines = append(lines, r.YAML.Line)
		}
	}
	if want := []int{3, 8, 10, 11, 12}; !slices.Equal(lines, want) {
		t.Errorf("node db is named on lines %v, want %v", lines, want)
	}
	copied := template.Nodes.Get("db_3")
	if copied.Host().Target.Name != "db" || copied.Property("name").Value != "db" {
		t.Errorf("the copy lacks what its original has")
	}
}

func TestConstraintsAndFiltersBecomeClauses(t *testing.T) {
	template := mustCheck(t, header13+`topology_template:
  inputs:
    name: {type: string, constraints: [pattern: "[a-z]+", min_length: 2]}
    size: {type: scalar-unit.size, constraints: [in_range: [1 GB, UNBOUNDED]]}
  node_templates:
    db:
      type: DBMS
      requirements:
        - host:
            node_filter:
              capabilities:
                - os: {properties: [version: {greater_or_equal: 9.10}, type: linux]}
`)
	clauses := slices.Concat(template.Inputs.Get("name").Clauses(), template.Inputs.Get("size").Clauses(),
		template.Nodes.Get("db").Requirements[0].Filters)
	var got []string
	for _, rule := range tosca.Rules(clauses...) {
		got = append(got, rule.Clause.String())
	}
	want := []string{
		`{$matches: [$value, "^(?:[a-z]+)$"]}`,
		`{$greater_or_equal: [{$length: [$value]}, 2]}`,
		`{$greater_or_equal: [$value, 1 GB]}`,
		`{$greater_or_equal: [{$get_property: [SELF, TARGET, CAPABILITY, os, version]}, "9.10"]}`,
		`{$equal: [{$get_property: [SELF, TARGET, CAPABILITY, os, type]}, linux]}`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestEditionsOfTheSimpleProfileAreOneFamily(t *testing.T) {
	old := mustCheck(t, "tosca_definitions_version: tosca_simple_yaml_1_0\n")
	current := mustCheck(t, header20+"imports: [profile: "+tosca.SimpleProfile+"]\n")
	for _, named := range current.Types(tosca.NodeType) {
		if simple := mustCheck(t, header13).Lookup(tosca.NodeType, named.Type.ID); simple == nil || !simple.DerivesFrom(named.Type) {
			t.Errorf("%s has the ID %s, which 1.3 lacks", named.Name, named.Type.ID)
		}
	}
	if name := current.NameOf(old.Lookup(tosca.NodeType, "tosca.nodes.BlockStorage")); name != "Storage.BlockStorage" {
		t.Errorf("2.0 calls block storage %q", name)
	}
	web := current.Lookup(tosca.NodeType, "WebServer")
	if _, err := tosca.Match(web, web.Requirements.Get("host"), old.Lookup(tosca.NodeType, "Compute")); err != nil {
		t.Errorf("a 1.0 server cannot host a 2.0 web server: %v", err)
	}
}
