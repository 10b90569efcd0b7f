package edit

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// anyOp fills every field of an operation with something that is in the template, or nearly makes sense.
func anyOp(r *rand.Rand, d *draft, clipboard string) Op {
	e := &editor{}
	paths := splice.Search(d.t.Root, func(splice.Path, *yaml.Node) bool { return true })
	path := pick(r, paths)
	word := func(likely ...string) string {
		if r.IntN(4) > 0 && len(likely) > 0 {
			return pick(r, likely)
		}
		return pick(r, []string{"", "", "x", "a b", fmt.Sprint(pick(r, pick(r, paths)))})
	}
	rarely := func(likely ...string) string { return pick(r, []string{"", "", word(likely...)}) }
	value := func() json.RawMessage {
		return json.RawMessage(pick(r, []string{``, `null`, `1`, `"x"`, `[]`, `{}`, `[1,2]`, `{"$get_input":"x"}`, `{"$get_input":[]}`, `{"type":"string"}`, `[{"a":"b\nc"}]`, `{"<<":1}`}))
	}
	nodes := d.t.Nodes.Names()
	op := Op{
		Op:   pick(r, slices.Concat(slices.Sorted(maps.Keys(e.inText())), slices.Sorted(maps.Keys(e.besideText())))),
		Node: word(nodes...), Host: word(nodes...), Target: word(nodes...), Before: word(nodes...), To: word("new"),
		Kind: Kind(word("node", "input", "output", "group", "policy", "workflow", "node_type", "data_type", "substitution", "topology", "template")),
		Name: word(slices.Concat(nodes, d.t.Inputs.Names(), d.t.Groups.Names(), d.t.Policies.Names(), d.t.Outputs.Names())...),
		Type: word("Compute", "Database", "Worker"), Requirement: rarely("host", "dependency"), Index: r.IntN(5)/2 - 1 + r.IntN(2),
		Capability: rarely("host", "feature"), Relationship: rarely("DependsOn"), Property: word("name", "port", "tags", "limits", "queue"),
		Interface: word("Standard"), Import: rarely("a.yaml"), File: word("main.yaml", "a.yaml"), Text: pick(r, []string{clipboard, d.text(), "x"}),
		Value: value(), YAML: rarely("&a [*a]", "a: |\n  b", "? [a]\n: b", "- &a x\n- *a"), Scope: pick(r, []string{"", scopeThis, scopeAll}),
		Directives: []string{word("select")}, At: &Point{X: 1e300},
		Filter: []Clause{{Property: word("p"), Capability: rarely(), Operator: word("in_range", "pattern", "valid_values", "length"), Value: value()}},
	}
	if r.IntN(2) == 0 {
		op.Kind, op.Path = KindTemplate, path
	} else if r.IntN(2) == 0 {
		op.Path = []any{pick(r, []any{"a", 0.0, -1.0, 1.5, nil, "type", "requirements"})}
	}
	return op
}

// TestNonsenseIsRefusedOrWritten also lets operations mangle the template, for the next to stumble over.
func TestNonsenseIsRefusedOrWritten(t *testing.T) {
	for _, file := range must(filepath.Glob("testdata/*.yaml")) {
		for seed := range uint64(10 * *rounds) {
			r := rand.New(rand.NewPCG(seed, 3))
			d := newDraft(tosca.Single("main.yaml", must(os.ReadFile(file))), tosca.Options{})
			clipboard := sample(t, pick(r, []string{"shop", "anchors"})).text()
			for range 150 {
				before, op := *d, anyOp(r, d, clipboard)
				if problem := tryNonsense(d, op); problem != "" {
					op.Text = op.Text[:min(len(op.Text), 40)]
					t.Fatalf("%s, seed %d: %s: %s\non\n%s", file, seed, must(json.Marshal(op)), problem, before.text())
				}
				if Unreadable(d.t) || len(d.text()) > 8000 {
					*d = before
				}
			}
		}
	}
}

func tryNonsense(d *draft, op Op) (problem string) {
	defer func() {
		if p := recover(); p != nil {
			problem = fmt.Sprintf("%v\n%s", p, debug.Stack())
		}
	}()
	if _, err := d.apply(op); err != nil && reason(err) == "" {
		return err.Error()
	}
	if _, err := splice.Parse([]byte(d.text())); err != nil && op.Op != WriteFile && op.Op != SetEntry {
		return fmt.Sprintf("%v in\n%s", err, d.text())
	}
	for _, p := range d.t.Problems {
		Fixes(d.t, p)
	}
	return ""
}
