package plan_test

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"libretto/internal/corpus"
	"libretto/internal/plan"
	"libretto/internal/tosca"
	"libretto/internal/tosca/local"
)

func load(t *testing.T, path string) *tosca.Template {
	t.Helper()
	bundle, err := local.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return tosca.Check(bundle, tosca.Options{Resolver: &local.Resolver{
		Profiles: []string{corpus.Path(t, "oasis-community", "profiles")},
		Map: map[string]string{
			"https://raw.githubusercontent.com/grycap/tosca/main/custom_types.yaml": corpus.Path(t, "im-catalog", "custom_types.yaml"),
			"https://example.com/custom_types/wordpress.yaml":                       corpus.Path(t, "heat-translator", "custom_types", "wordpress.yaml"),
		},
	}})
}

func valid(t *testing.T, path string) *tosca.Template {
	t.Helper()
	template := load(t, corpus.Path(t, path))
	if err := template.Err(); err != nil {
		t.Fatal(err)
	}
	return template
}

func TestCorpusCounts(t *testing.T) {
	for _, c := range []struct {
		file   string
		inputs map[string]any
		edges  string
	}{
		{"specifying-number-of-node-representations/s124.yaml", map[string]any{"number-of-sites": 2},
			"site[0] vpn sdwan, site[1] vpn sdwan"},
		{"node-specific-input-values/s125.yaml", map[string]any{"number-of-sites": 2, "location": []any{"Austin", "Boston"}},
			"site[0] vpn sdwan, site[1] vpn sdwan"},
		{"many-to-one-relationships/s126.yaml", map[string]any{"number-of-left": 3},
			"left[0] uses right, left[1] uses right, left[2] uses right"},
		{"one-to-many-relationships/s127a.yaml", map[string]any{"number-of-right": 3},
			"left uses right[0], left uses right[1], left uses right[2]"},
		{"full-mesh/s128a.yaml", map[string]any{"number-of-left": 2, "number-of-right": 2},
			"left[0] uses right[0], left[0] uses right[1], left[1] uses right[0], left[1] uses right[1]"},
		{"random-pairs/s130a.yaml", map[string]any{"number-of-nodes": 3},
			"left[0] uses right[0], left[1] uses right[1], left[2] uses right[2]"},
		{"many-to-many-relationships/s133a.yaml", map[string]any{"number-of-left": 3, "number-of-right": 2},
			"left[0] uses right[0], left[1] uses right[1], left[2] uses right[0]"},
	} {
		t.Run(c.file, func(t *testing.T) {
			p := mustPlan(t, plan.Request{Template: valid(t, "oasis-2.0/"+c.file), Inputs: c.inputs})
			wantEdges(t, p, strings.Split(c.edges, ", ")...)
		})
	}
	// Six nodes ask for two units each, and there are six units.
	mustFail(t, plan.Request{Template: valid(t, "oasis-2.0/many-to-many-relationships/s131a.yaml")},
		`the uses of "left[3]" needs 2 Right, and none fits`)
}

func TestCorpusFilters(t *testing.T) {
	for _, c := range []struct {
		file, small, large, edges string
	}{
		{"node-filter-definition/s62a.yaml", "{num-cpus: 2, mem-size: 511 MB}", "{num-cpus: 4, mem-size: 512 MB}", "my-node host inventory:large"},
		{"available_allocation/s103a.yaml", "{num-cpus: 2, mem-size: 900 MB}", "{num-cpus: 3, mem-size: 256 MB}", ""},
		{"capability-allocation/s61a.yaml", "{num-cpu: 1, mem-size: 900 MB}", "{num-cpu: 2, mem-size: 128 MB}", "my-application host inventory:large"},
		{"capability-allocation/capability-allocation-float.yaml", "{speed: 1.9, mem-size: 900 MB}", "{speed: 2.5, mem-size: 128 MB}", "my-application host inventory:large"},
	} {
		t.Run(c.file, func(t *testing.T) {
			req := plan.Request{Template: valid(t, "oasis-2.0/"+c.file)}
			mustFail(t, req, "there is none")
			req.Inventory = plan.NewScan([]*plan.Resource{host(t, req.Template, "a_small", c.small), host(t, req.Template, "large", c.large)})
			p := mustPlan(t, req)
			wantText(t, p.Uses(), "[large]")
			wantEdges(t, p, strings.FieldsFunc(c.edges, func(r rune) bool { return r == ',' })...)
			wantText(t, p.Selections[0].Misses[0].Name, "a_small")
		})
	}
	machines := resourcesOf(t, valid(t, "oasis-2.0/node-filter-definition/computeInfrastructure.yaml"))
	p := mustPlan(t, plan.Request{Template: valid(t, "oasis-2.0/node-filter-definition/node-filter-select.yaml"), Inventory: plan.NewScan(machines)})
	wantEdges(t, p, "software1 host inventory:larger_host", "software2 host inventory:larger_host")
}

// host makes a Compute with the given properties, on the node or on its capability, wherever the template defines them.
func host(t *testing.T, template *tosca.Template, id, properties string) *plan.Resource {
	t.Helper()
	data, err := tosca.ParseData(id, []byte(properties))
	if err != nil {
		t.Fatal(err)
	}
	compute := template.Lookup(tosca.NodeType, "Compute")
	capability := template.Defined[tosca.CapabilityType].Values()[0]
	r := &plan.Resource{ID: id, Name: id, Lineage: compute.Lineage(), Properties: plan.Typed{},
		Capabilities: []plan.Capability{{Name: "host", Lineage: capability.Lineage(), Properties: plan.Typed{}}}}
	for name, v := range data.(map[string]any) {
		into, def := r.Properties, compute.Properties.Get(name)
		if def == nil {
			into, def = r.Capabilities[0].Properties, capability.Properties.Get(name)
		}
		into[name], _ = tosca.Convert(v, &def.Schema, nil)
	}
	return r
}

func TestCorpusRequirementMappings(t *testing.T) {
	const (
		two      = "mapping-multiple-requirements-with-the-same-name/s135a.yaml"
		three    = "requirement-count/s59a.yaml"
		dangling = "requirement-count/s60a.yaml"
		hosted   = "requirement-mapping-and-selectable-nodes/s143a.yaml"
	)
	for _, c := range []struct{ top, substitute, edges string }{
		{two, "mapping-multiple-requirements-with-the-same-name/s136a.yaml", "software1 service server1, software2 service server2"},
		{two, "mapping-multiple-requirements-with-the-same-name/s138a.yaml", "software service server1, software service server2"},
		{two, "mapping-multiple-requirements-with-the-same-name/s139a.yaml", "software service server1, software service server2"},
		{three, "requirement-mapping-rules/s147a.yaml", "software1 service server1, software2 service server2, software3 service server3"},
		{dangling, "requirement-mapping-rules/s148a.yaml", "software1 service server1, software2 service server2, software3 service server3"},
		{two, "requirement-mapping-rules/s148a.yaml", "software1 service server1, software2 service server2"},
		{three, "handling-unbounded-requirement-count-ranges/s150.yaml", "software1 service server1, software1 service server3, software2 service server2"},
		{hosted, "mapping-a-requirement-multiple-times/s142.yaml", "software1 host compute, software2 host compute"},
		{hosted, "requirement-mapping-and-selectable-nodes/s144a.yaml", "software1 host compute, software2 host compute"},
	} {
		t.Run(c.substitute, func(t *testing.T) {
			top := valid(t, "oasis-2.0/"+c.top)
			if c.top == hosted {
				// The suite gives this node another type than its substitutes are for.
				top.Nodes.Get("client").Type = top.Lookup(tosca.NodeType, "Client")
			}
			p := mustPlan(t, plan.Request{Template: top, Substitutes: []plan.Substitute{substitute("inner", valid(t, "oasis-2.0/"+c.substitute))}})
			var leaving []string
			for _, r := range p.Relationships {
				if source, inside := strings.CutPrefix(r.Source, "client/"); inside && !strings.HasPrefix(r.Target, "client/") {
					leaving = append(leaving, source+" "+r.Requirement+" "+r.Target)
				}
			}
			wantText(t, strings.Join(leaving, ", "), c.edges)
		})
	}
}

func TestOnlineBoutique(t *testing.T) {
	top := valid(t, "oasis-community/examples/online_boutique/main.yaml")
	p := mustPlan(t, plan.Request{Template: top,
		Substitutes: []plan.Substitute{substitute("microservice", valid(t, "oasis-community/examples/substitutions/microservice/main.yaml"))}})
	if len(p.Substitutions) != top.Nodes.Len() || len(p.Nodes) != 5*top.Nodes.Len() {
		t.Errorf("%d microservices became %d nodes", top.Nodes.Len(), len(p.Nodes))
	}
	var called []string
	for _, r := range p.Relationships {
		if r.Source == "checkout/pod" && r.Requirement == "endpoint" {
			called = append(called, r.Target)
		}
	}
	wantText(t, called, "[catalog/service cart/service shipping/service currency/service payment/service email/service]")
	wantValues(t, p.Node("frontend/service").Properties, map[string]string{
		"spec": "{ports: [{name: http, port: 80, targetPort: \"8080\"}], selector: {app: frontend}, type: ClusterIP}"})
	account, _ := tosca.Dig(p.Node("cart/deployment").Properties["spec"], "template", "spec", "serviceAccountName")
	wantText(t, account, "cart")
}

// Each template is planned with what it asks for. Those that the checker
// refuses are invalid on purpose, or import what the corpus lacks.
func TestHeatTranslatorPlans(t *testing.T) {
	planned := 0
	err := filepath.WalkDir(corpus.Path(t, "heat-translator"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "hot_output" {
			return cmp.Or(err, fs.SkipDir)
		}
		if filepath.Ext(path) != ".yaml" {
			return nil
		}
		if template := load(t, path); template.Valid() && template.Topology.Key != nil {
			planned++
			t.Run(entry.Name(), func(t *testing.T) { plansWhole(t, template) })
		}
		return nil
	})
	if err != nil || planned < 60 {
		t.Errorf("planned only %d templates: %v", planned, err)
	}
}

func TestIMCatalogPlans(t *testing.T) {
	refused := map[string]string{
		"templates/htcondor_cluster.yml": `the default of input "fe_mem"`, // not among the sizes that it allows
		"templates/kubernetes_ha.yaml":   "is not at hand",                // it imports types that the corpus lacks
	}
	for line := range strings.Lines(string(corpus.Read(t, "im-catalog", "expected.tsv"))) {
		if file, kind, _ := strings.Cut(strings.TrimSpace(line), "\t"); kind == "service" {
			t.Run(file, func(t *testing.T) {
				template := load(t, corpus.Path(t, "im-catalog", file))
				if reason, ok := refused[file]; ok {
					mustFail(t, plan.Request{Template: template}, reason)
					return
				}
				plansWhole(t, template)
			})
		}
	}
}

func plansWhole(t *testing.T, template *tosca.Template) {
	t.Helper()
	inputs := map[string]any{}
	for name, def := range template.Inputs.All() {
		if def.Required && def.Preset() == nil {
			inputs[name] = example(&def.Schema)
		}
	}
	p := mustPlan(t, plan.Request{Template: template, Inputs: inputs})
	if len(p.Nodes) != template.Nodes.Len() || len(p.Steps) != len(p.Nodes) || len(p.Outputs) != template.Outputs.Len() {
		t.Errorf("%d node templates became %d nodes and %d steps", template.Nodes.Len(), len(p.Nodes), len(p.Steps))
	}
	if back, _ := stored(t, p); !plan.Diff(back, p).None() {
		t.Errorf("the plan changes when it is stored: %+v", plan.Diff(back, p))
	}
	for _, w := range p.Warnings {
		t.Log(w)
	}
}

// example returns a value that fits a schema of the corpus.
func example(s *tosca.Schema) any {
	for _, rule := range tosca.Rules(s.Clauses()...) {
		if choices, ok := rule.Operand.([]any); ok && rule.Op == "valid_values" {
			return choices[0]
		}
	}
	switch s.Base() {
	case tosca.ListBase:
		return []any{example(s.Entries())}
	case tosca.MapBase:
		return map[string]any{"a": example(s.Entries())}
	case tosca.ComplexBase:
		fields := map[string]any{}
		for name, def := range s.Type.Properties.All() {
			if def.Required && def.Preset() == nil {
				fields[name] = example(&def.Schema)
			}
		}
		return fields
	case tosca.ScalarBase:
		return "1 " + s.Type.Units.List[len(s.Type.Units.List)-1].Name
	case tosca.BooleanBase:
		return true
	}
	return "1"
}
