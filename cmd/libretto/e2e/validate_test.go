package e2e

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"libretto/internal/portaltest"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
	"libretto/internal/tosca/toscatest"
)

func TestValidateCommand(t *testing.T) {
	const v13, v20 = "tosca_definitions_version: tosca_simple_yaml_1_3\n", "tosca_definitions_version: tosca_2_0\n"
	var archive bytes.Buffer
	if err := csar.WriteZip(&archive, tosca.Single("main.yaml", toscatest.Topology(5))); err != nil {
		t.Fatal(err)
	}
	shell := portaltest.Shell{Dir: folderWith(t, map[string]string{
		"shop.yaml":           v13 + "topology_template:\n  node_templates:\n    db: {type: Compute, propertes: {}}\n",
		"bent.yaml":           v13 + "topology_template: {inputs: {a: {type: string, required: no}}}\n",
		"by-url.yaml":         v13 + "imports: ['https://example.org/t/types.yaml']\n",
		"by-profile.yaml":     v20 + "imports: [profile: 'org.example:1']\n",
		"lib/deep/types.yaml": v20 + "profile: org.example:1\n",
		"good.csar":           archive.String(),
		"torn.csar":           archive.String()[:100],
	})}
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"shop.yaml", 1, `shop.yaml:4:25: node "db" has no key "propertes"; did you mean "properties"? [unknown-key]
     4 |     db: {type: Compute, propertes: {}}
       |                         ^
shop.yaml: invalid, 1 error
`},
		{"bent.yaml", 0, "bent.yaml: valid, 1 warning"},
		{"bent.yaml --strict", 1, "bent.yaml: invalid, 1 error"},
		{"good.csar --strict", 0, "good.csar: valid"},
		{"torn.csar", 1, "[bad-archive]"},
		{"shop.yaml good.csar", 1, "good.csar: valid"},
		{"by-url.yaml", 1, "is not fetched"},
		{"by-url.yaml --map https://example.org/t/types.yaml=lib/deep/types.yaml", 0, "valid"},
		{"by-url.yaml --map https://example.org/t=lib/deep", 0, "valid"},
		{"by-profile.yaml", 1, `the profile "org.example:1" is not known`},
		{"by-profile.yaml --profiles lib", 0, "valid"},
		{"absent.yaml", 2, "absent.yaml"},
		{"shop.yaml --map nothing", 2, "URL=PATH"},
		{"shop.yaml --profiles absent", 2, "takes a folder"},
		{"--strict", 2, "expected"},
	} {
		if r := shell.Run(t, strings.Fields("validate "+c.args)...); r.Status != c.status || !strings.Contains(r.Output(), c.want) {
			t.Errorf("validate %s: status %d, want %d with %q:\n%s", c.args, r.Status, c.status, c.want, r.Output())
		}
	}

	output := shell.Expect(t, 1, "validate", "--format", "json", "shop.yaml").Stdout
	var verdicts []struct {
		Valid    bool
		Problems []tosca.Problem
	}
	if err := json.Unmarshal([]byte(output), &verdicts); err != nil {
		t.Fatal(err)
	}
	if p := verdicts[0].Problems[0]; verdicts[0].Valid || p.Code != tosca.CodeUnknownKey || p.Line != 4 || p.Node != "db" || p.Suggestion != "properties" {
		t.Errorf("got %s", output)
	}
}

// BenchmarkBudgetValidateProcess times the whole process on five nodes.
func BenchmarkBudgetValidateProcess(b *testing.B) {
	five := fileWith(b, "five.yaml", string(toscatest.Topology(5)))
	portaltest.Binary(b)
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		portaltest.Shell{}.Expect(b, 0, "validate", five)
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
}
