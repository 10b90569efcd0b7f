package tosca_test

import (
	"bytes"
	"fmt"
	"testing"

	"libretto/internal/corpus"
	"libretto/internal/tosca"
	"libretto/internal/tosca/local"
	"libretto/internal/tosca/toscatest"
)

// BenchmarkBudgetCheck checks each shape from cold, parsing included. The
// budget is twice the parse.
func BenchmarkBudgetCheck(b *testing.B) {
	shapes := []struct {
		name string
		make func(n int) tosca.Bundle
	}{
		{"tiers", func(n int) tosca.Bundle { return tosca.Single("main.yaml", toscatest.Topology(n)) }},
		{"derivation", deepDerivation},
		{"imports", manyImports},
		{"functions", functionChain},
	}
	for _, shape := range shapes {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) { benchmarkCheck(b, shape.make(n), nil) })
		}
	}
	b.Run("kubernetes", func(b *testing.B) {
		profiles := corpus.Path(b, "oasis-community", "profiles")
		bundle, err := local.Open(profiles + "/io/kubernetes/1.35/profile.yaml")
		if err != nil {
			b.Fatal(err)
		}
		benchmarkCheck(b, bundle, &local.Resolver{Profiles: []string{profiles}})
	})
}

func benchmarkCheck(b *testing.B, bundle tosca.Bundle, resolver tosca.Resolver) {
	options := tosca.Options{Resolver: resolver}
	t := tosca.Check(bundle, options)
	if err := t.Err(); err != nil {
		b.Fatal(err)
	}
	var sources [][]byte
	for _, file := range t.Files {
		sources = append(sources, bytes.ReplaceAll(file.Source, []byte(`\/`), []byte("/"))) // which the bare parser refuses
	}
	b.ReportAllocs()
	toscatest.AgainstParse(b, sources, func() { tosca.Check(bundle, options) })
}

const header20 = "tosca_definitions_version: tosca_2_0\n"

// deepDerivation has a chain of n/2 node types that each add a property and
// refine one, and n/2 nodes of types all along it.
func deepDerivation(n int) tosca.Bundle {
	text := bytes.NewBufferString(header20 + `capability_types: {Link: {}}
node_types:
  T0:
    properties: {p0: {type: integer, default: 0}}
    capabilities: {link: Link}
    requirements: [next: {capability: Link, node: T0}]
`)
	for i := 1; i < n/2; i++ {
		fmt.Fprintf(text, "  T%d:\n    derived_from: T%d\n    properties:\n      p%[1]d: {type: integer, default: %[1]d}\n      p0: {default: %[1]d}\n", i, i-1)
	}
	text.WriteString("service_template:\n  node_templates:\n")
	for i := range n / 2 {
		fmt.Fprintf(text, "    n%d:\n      type: T%[1]d\n      properties: {p%[1]d: 1}\n      requirements:\n        - next: n%d\n", i, (i+1)%(n/2))
	}
	return tosca.Single("main.yaml", text.Bytes())
}

// manyImports has n/5 files that all import one more, and nodes of their types.
func manyImports(n int) tosca.Bundle {
	b := tosca.Single("base.yaml", []byte(header20+"node_types:\n  Base:\n    properties: {size: {type: integer, default: 1}}\n"))
	imports, nodes := bytes.NewBufferString(header20+"imports:\n"), bytes.NewBufferString("service_template:\n  node_templates:\n")
	for i := range n / 5 {
		name := fmt.Sprintf("types/%d.yaml", i)
		fmt.Fprintf(imports, "  - %s\n", name)
		text := bytes.NewBufferString(header20 + "imports:\n  - ../base.yaml\nnode_types:\n")
		for j := range 5 {
			fmt.Fprintf(text, "  T%d_%d:\n    derived_from: Base\n    properties:\n      label: {type: string}\n", i, j)
			fmt.Fprintf(nodes, "    n%d_%d:\n      type: T%[1]d_%[2]d\n      properties: {label: x}\n", i, j)
		}
		b.Files[name] = text.Bytes()
	}
	b.Entry, b.Files["main.yaml"] = "main.yaml", append(imports.Bytes(), nodes.Bytes()...)
	return b
}

// functionChain has n nodes, each with values computed from those of the next.
func functionChain(n int) tosca.Bundle {
	text := bytes.NewBufferString(header20 + `node_types:
  Step:
    properties:
      total: {type: integer, validation: {$greater_or_equal: [$value, 0]}}
      label: {type: string}
service_template:
  inputs: {step: {type: integer, default: 1}}
  node_templates:
`)
	for i := range n - 1 {
		fmt.Fprintf(text, `    n%d:
      type: Step
      properties:
        total: {$sum: [{$get_property: [n%d, total]}, {$product: [{$get_input: step}, 2]}]}
        label: {$token: [{$concat: [{$get_property: [n%[2]d, label]}, "-", x]}, "-", 0]}
`, i, i+1)
	}
	fmt.Fprintf(text, "    n%d: {type: Step, properties: {total: 0, label: end}}\n", n-1)
	return tosca.Single("main.yaml", text.Bytes())
}

// BenchmarkLongChoices checks a list of n entries, each of which must be one of n choices.
func BenchmarkLongChoices(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		var words bytes.Buffer
		for i := range n {
			fmt.Fprintf(&words, "v%d,", i)
		}
		text := fmt.Appendf(nil, header20+`service_template:
  inputs:
    zones: {type: list, default: [%[1]s], entry_schema: {type: string, validation: {$valid_values: [$value, [%[1]s]]}}}
  node_templates: {}
`, words.Bytes())
		b.Run(fmt.Sprint(n), func(b *testing.B) { benchmarkCheck(b, tosca.Single("main.yaml", text), nil) })
	}
}
