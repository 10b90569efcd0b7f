package tosca_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gopkg.in/yaml.v3"

	"libretto/internal/tosca"
	"libretto/internal/tosca/toscatest"
)

func seeds(t testing.TB) [][]byte {
	all := [][]byte{toscatest.Topology(10)}
	for _, pattern := range []string{"testdata/check/*.yaml", "profiles/libretto.yaml", "../../catalog/starter/items/*/*.yaml"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			source, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, source)
		}
	}
	return all
}

// exercise checks a file, both alone and as an import, and uses what comes out.
func exercise(t *testing.T, source []byte) {
	lenient := tosca.Check(tosca.Single("main.yaml", source), tosca.Options{})
	strict := tosca.Check(tosca.Single("main.yaml", source), tosca.Options{Strict: true})
	if strict.Valid() && !lenient.Valid() {
		t.Errorf("valid only when strict: %v", lenient.Err())
	}
	tosca.Check(bundleOf("main.yaml", header13+"imports: [other.yaml]", "other.yaml", string(source)), tosca.Options{})
	for _, p := range lenient.Problems {
		if p.Line < 1 || p.Column < 1 || p.Code == "" || p.File == "" {
			t.Errorf("incomplete problem: %+v", p)
		}
	}
	lenient.Types(tosca.NodeType)
	use := func(e *tosca.Expr, s *tosca.Schema) {
		if e != nil {
			v, _ := tosca.Eval(e, nil)
			tosca.Convert(v, s, nil)
			_ = e.String()
		}
	}
	for _, p := range slices.Concat(lenient.Inputs.Values(), lenient.Outputs.Values()) {
		use(p.Preset(), &p.Schema)
	}
	for _, n := range lenient.Nodes.Values() {
		use(n.Filter, nil)
		for _, a := range n.Properties.Values() {
			use(a.Value, nil)
		}
	}
}

// mangle swaps parts of a document with each other and with odd values, which
// reaches further into the checker than changing bytes does.
func mangle(source []byte, seed uint64) []byte {
	roots, err := tosca.DecodeYAML(source)
	if err != nil || len(roots) == 0 {
		return source
	}
	var nodes []*yaml.Node
	var collect func(n *yaml.Node)
	collect = func(n *yaml.Node) {
		nodes = append(nodes, n)
		for _, child := range n.Content {
			collect(child)
		}
	}
	collect(roots[0])
	odd := []string{"~", "[]", "{}", "''", "-1", "[[]]", "[{}]", "{[]: {}}", "$value", "{$and: []}", "[SELF]", "[SELF, CAPABILITY]", "scalar", "UNBOUNDED"}
	random := rand.New(rand.NewPCG(seed, 0))
	for range 1 + random.IntN(12) {
		var replacement yaml.Node
		text, _ := yaml.Marshal(nodes[random.IntN(len(nodes))])
		if random.IntN(3) == 0 {
			text = []byte(odd[random.IntN(len(odd))])
		}
		if yaml.Unmarshal(text, &replacement) == nil && len(replacement.Content) == 1 && len(nodes) > 3 {
			*nodes[3+random.IntN(len(nodes)-3)] = *replacement.Content[0]
		}
	}
	text, err := yaml.Marshal(roots[0])
	if err != nil {
		return source
	}
	return text
}

func TestMangledFilesNeverPanic(t *testing.T) {
	for i, source := range seeds(t) {
		for seed := range uint64(40) {
			exercise(t, mangle(source, uint64(i)<<32|seed))
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, source := range seeds(f) {
		f.Add(source)
	}
	f.Fuzz(exercise)
}

func FuzzCheckMangled(f *testing.F) {
	sources := seeds(f)
	f.Add(uint64(0))
	f.Fuzz(func(t *testing.T, seed uint64) { exercise(t, mangle(sources[seed%uint64(len(sources))], seed)) })
}

// Whatever text is taken as a value of a type survives the trip through JSON.
func FuzzValues(f *testing.F) {
	file := check(header13)
	for _, text := range []string{"4 GiB", "1e3ms", "1.2.3.beta-4", "2024-04-14t09:30:00.5+02:00", "0x1F", "-.inf", "aGk=", "no", "1,5", "0.0.0.\xb8"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"integer", "float", "boolean", "bytes", "timestamp", "version", "scalar-unit.size", "scalar-unit.time"} {
			schema := &tosca.Schema{Type: file.Lookup(tosca.DataType, name)}
			v, violations := tosca.Convert(text, schema, nil)
			if len(violations) > 0 {
				continue
			}
			stored, err := json.Marshal(tosca.Plain(v))
			if err != nil {
				t.Fatalf("%s %q: %v", name, text, err)
			}
			var data any = json.Number(stored)
			if stored[0] == '"' {
				err = json.Unmarshal(stored, &data)
			}
			if again, violations := tosca.Convert(data, schema, nil); err != nil || len(violations) > 0 || tosca.Format(again) != tosca.Format(v) {
				t.Errorf("%s %q was stored as %s, and came back as %v, %v", name, text, stored, again, violations)
			}
		}
	})
}
