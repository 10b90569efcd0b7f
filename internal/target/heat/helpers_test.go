package heat_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/target/heat"
	"libretto/internal/tosca"
	"libretto/internal/tosca/local"
)

// An order is a 1.3 topology with what it takes to translate it.
type order struct {
	types    string // before the topology
	topology string
	files    map[string]string
	inputs   map[string]any
	offer    *heat.Offer
}

func (o order) translate(t testing.TB) *target.Translation {
	t.Helper()
	source := "tosca_definitions_version: tosca_simple_yaml_1_3\n" + o.types + "\ntopology_template:" + o.topology
	bundle := tosca.Single("service.yaml", []byte(source))
	for name, content := range o.files {
		bundle.Files[name] = []byte(content)
	}
	return translate(t, tosca.Check(bundle, tosca.Options{}), o.inputs, o.offer)
}

func (o order) with(inputs map[string]any) order {
	o.inputs = inputs
	return o
}

func translate(t testing.TB, template *tosca.Template, inputs map[string]any, offer *heat.Offer) *target.Translation {
	t.Helper()
	secret := func(path []string) bool { return strings.Contains(path[0], "password") }
	p, err := plan.Make(t.Context(), plan.Request{Template: template, Inputs: inputs, Secret: secret, Trial: true})
	must(t, err)
	request := target.Request{Plan: p}
	if offer != nil {
		request.Offer, err = json.Marshal(offer)
		must(t, err)
	}
	translation, err := heat.Kind{}.Translate(request)
	must(t, err)
	return translation
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t testing.TB, text []byte) map[string]any {
	t.Helper()
	var hot map[string]any
	if err := yaml.Unmarshal(text, &hot); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return hot
}

// find follows a path of keys with spaces between them.
func find(v any, path string) any {
	for key := range strings.FieldsSeq(path) {
		entries, _ := v.(map[string]any)
		v = entries[key]
	}
	return v
}

// expect takes paths in a template and the YAML that is wanted there, in turn.
func expect(t testing.TB, text []byte, pairs ...string) {
	t.Helper()
	hot := parse(t, text)
	for i := 0; i < len(pairs); i += 2 {
		var want any
		must(t, yaml.Unmarshal([]byte(pairs[i+1]), &want))
		if got := find(hot, pairs[i]); fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", want) {
			t.Errorf("%s:\n got %v\nwant %v", pairs[i], got, want)
		}
	}
}

// expectGaps takes the start of each gap that is wanted, as "severity node: message".
func expectGaps(t testing.TB, translation *target.Translation, wanted ...string) {
	t.Helper()
	var all strings.Builder
	for _, gap := range translation.Gaps {
		fmt.Fprintf(&all, "\n%s %s", gap.Severity, gap)
	}
	for _, want := range wanted {
		if !strings.Contains(all.String(), "\n"+want) {
			t.Errorf("no gap %q among:%s", want, &all)
		}
	}
	if len(wanted) == 0 && all.Len() > 0 {
		t.Errorf("want no gaps, have:%s", &all)
	}
}

// awkward texts are those that YAML 1.1, HOT or a shell might take for something else.
var awkward = []any{"no", "On", "~", "null", "1:30", "010", "1_000", "1e3", "0x1F", "2001-01-01", "=", "<<", "", " ", "- a", "a: b", "# c", "*d", "!e",
	"{{ x }}", "$(id)", "$get_input", "{get_param: x}", "<b>", "=1+1", "%index%", `"\`, "it's", "a\nb\n", " a\n", "a\n\n", "a\n\tb \n", "a\r\n",
	"\n", "a\u2028b\u0085\uFEFF", "\x01\x7f", "日本語 😀", "https://example.org:8443/a", "---\n...\n"}

// starter translates one of the starter catalog's wikis.
func starter(t testing.TB, item string, inputs map[string]any) *target.Translation {
	t.Helper()
	all := map[string]any{"admin_password": "a long password", "database_password": "another password"}
	maps.Copy(all, inputs)
	return translate(t, starterItem(t, "wiki/"+item), all, nil)
}

func starterItem(t testing.TB, name string) *tosca.Template {
	t.Helper()
	bundle, err := local.Open("../../../catalog/starter/items/" + name + ".yaml")
	must(t, err)
	return tosca.Check(bundle, tosca.Options{})
}
