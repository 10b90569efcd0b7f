package change

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"libretto/catalog/form"
	"libretto/internal/proptest"
	"libretto/internal/tosca"
)

func side(t interface{ Fatal(...any) }, types, inputs, nodes string) Side {
	source := fmt.Sprintf("tosca_definitions_version: tosca_simple_yaml_1_3\ndata_types: {%s}\n"+
		"topology_template:\n  inputs: {%s}\n  node_templates: {%s}\n", types, inputs, nodes)
	template := tosca.Check(tosca.Single("t.yaml", []byte(source)), tosca.Options{})
	if err := template.Err(); err != nil {
		t.Fatal(err, "\n", source)
	}
	return Side{template, form.New(template)}
}

const vm = "vm: {type: tosca.nodes.Compute}"

func sentences(all Changes) string {
	var lines []string
	for _, c := range all {
		lines = append(lines, string(c.Level)+": "+c.String())
	}
	return strings.Join(lines, "\n")
}

func TestInputs(t *testing.T) {
	size := func(c string) string { return "x: {type: scalar-unit.size, constraints: [" + c + "]}" }
	number := func(c string) string { return "x: {type: integer, constraints: [" + c + "]}" }
	text := func(c string) string { return "x: {type: string, constraints: [" + c + "]}" }
	for _, test := range [][3]string{
		{size("less_or_equal: 32 GB"), size("less_or_equal: 64 GB"), "minor: input x now allows up to 64 GB (before: up to 32 GB)"},
		{size("less_or_equal: 4 GiB"), size("less_or_equal: 4 GB"), "major: input x now allows up to 4 GB (before: up to 4 GiB)"},
		{size("less_or_equal: 4 GB"), size("less_or_equal: 4000 MB"), "patch: input x is changed in its details; see the text"},
		{number("greater_than: 0"), number("greater_or_equal: 1"), "patch: input x is changed in its details; see the text"},
		{"x: {type: integer}", number("greater_than: 0"), "major: input x now allows only 1 or more"},
		{number("in_range: [1, 3]"), number("valid_values: [1, 2, 3]"), "patch: input x now allows only 1, 2, 3"},
		{number("in_range: [1, 4]"), number("valid_values: [1, 2, 4]"), "major: input x now allows only 1, 2, 4"},
		{number("valid_values: [1, 2]"), number("in_range: [1, 9]"), "minor: input x is no longer limited to 1, 2"},
		{text("valid_values: [a, b]"), text("valid_values: [b, c]"), "major: input x no longer allows a\nminor: input x now also allows c"},
		{text("max_length: 9"), text("max_length: 8"), "major: input x now allows a length of up to 8 (before: up to 9)"},
		{"x: {type: string}", text("pattern: 'a+'"), "major: input x now must match the pattern a+"},
		{text("pattern: 'a+'"), "x: {type: string}", "minor: input x no longer has to match the pattern a+"},
		{"x: {type: string}", "x: {type: string, metadata: {choices: '[a, b]'}}", "major: input x now allows only a, b"},
		{"x: {type: string}", "", "major: input x is removed"},
		{"", "x: {type: string}", "major: input x is new, and required without a default"},
		{"", "x: {type: string, required: false}", "minor: input x is new"},
		{"x: {type: string, default: a}", "x: {type: string}", "major: input x is now required, without a default"},
		{"x: {type: string, required: false}", "x: {type: string}", "major: input x is now required, without a default"},
		{"x: {type: string, default: a}", "x: {type: string, default: b}", "minor: input x now defaults to b instead of a"},
		{"password: {type: string, default: a}", "password: {type: string, default: b}", "minor: input password has a new default"},
		{"x: {type: integer}", "x: {type: float}", "minor: input x now takes decimal numbers too"},
		{"x: {type: string}", "x: {type: integer}", "major: input x is now of type integer instead of string"},
		{"x: {type: list, entry_schema: integer}", "x: {type: list, entry_schema: {type: integer, constraints: [less_than: 9]}}", "major: input x[] now allows only up to 8"},
	} {
		if got := sentences(Compare(side(t, "", test[0], vm), side(t, "", test[1], vm))); got != test[2] {
			t.Errorf("from %s\nto %s\n got %s\nwant %s", test[0], test[1], got, test[2])
		}
	}
}

func TestDataTypeThatContainsItself(t *testing.T) {
	tree := func(more string) Side {
		return side(t, "Tree: {properties: {below: {type: list, entry_schema: Tree, required: false}"+more+"}}", "x: {type: Tree}", vm)
	}
	got := Compare(tree(""), tree(", label: {type: string}")).Breaking()
	if !strings.Contains(sentences(got), "input x.label is new, and required") {
		t.Errorf("got %v", got)
	}
}

func TestNodes(t *testing.T) {
	before := side(t, "", "", vm+`, old: {type: tosca.nodes.Compute},
    db: {type: tosca.nodes.DBMS, properties: {port: 1, root_password: hunter2}, requirements: [host: old]}`)
	after := side(t, "", "", `vm: {type: tosca.nodes.Compute, capabilities: {host: {properties: {num_cpus: 2}}}}, net: {type: tosca.nodes.network.Network},
    db: {type: tosca.nodes.DBMS, properties: {port: 2, root_password: hunter3}, requirements: [host: vm]}`)
	const want = `patch: node vm now sets host.num_cpus to 2
minor: node net is new, of type tosca.nodes.network.Network
patch: node db now sets port to 2 instead of 1
patch: node db sets root_password to a new value
minor: node db now has vm as its host
minor: node db no longer has old as its host
minor: node old is removed`
	if got := sentences(Compare(before, after)); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := Compare(after, after); got != nil {
		t.Errorf("a template differs from itself by %v", got)
	}
}

func TestWhatIsNotBreakingAcceptsEveryOldOrder(t *testing.T) {
	clause := rapid.Custom(func(t *rapid.T) string {
		n := rapid.IntRange(-4, 4).Draw(t, "n")
		op := rapid.SampledFrom([]string{"greater_than", "greater_or_equal", "less_than", "less_or_equal", "equal", "valid_values"}).Draw(t, "op")
		if op == "valid_values" {
			return fmt.Sprintf("%s: [%d, %d]", op, n, n+rapid.IntRange(1, 3).Draw(t, "step"))
		}
		return fmt.Sprintf("%s: %d", op, n)
	})
	input := rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprintf("x: {type: %s, required: %t, constraints: [%s]}", rapid.SampledFrom([]string{"integer", "float"}).Draw(t, "type"),
			rapid.Bool().Draw(t, "required"), strings.Join(rapid.SliceOfN(clause, 0, 2).Draw(t, "clauses"), ", "))
	})
	proptest.Check(t, func(t *rapid.T) {
		before, after := side(t, "", input.Draw(t, "before"), vm), side(t, "", input.Draw(t, "after"), vm)
		if Compare(before, after).Level() == Major {
			return
		}
		orders := []map[string]any{{}}
		for n := int64(-9); n <= 9; n++ {
			orders = append(orders, map[string]any{"x": n}, map[string]any{"x": float64(n) + 0.5})
		}
		for _, order := range orders {
			_, was := before.Form.Check(order, form.Options{})
			if _, is := after.Form.Check(order, form.Options{}); was == nil && is != nil {
				t.Fatalf("%v is now refused: %v", order, is)
			}
		}
	})
}
