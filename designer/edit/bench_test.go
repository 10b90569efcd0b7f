package edit

import (
	"fmt"
	"strings"
	"testing"

	"libretto/internal/tosca"
)

// hub returns a draft whose nodes all depend on one and have a type and a workflow step of their own.
// It is all on one line, as JSON often is.
func hub(size int) (d *draft, names []string) {
	var types, nodes, steps strings.Builder
	for i := range size {
		names = append(names, fmt.Sprint("n", i))
		fmt.Fprintf(&types, "T%d: {derived_from: tosca.nodes.Root}, ", i)
		fmt.Fprintf(&nodes, "n%[1]d: {type: T%[1]d, requirements: [{dependency: hub}]}, ", i)
		fmt.Fprintf(&steps, "s%[1]d: {target: n%[1]d, activities: [{set_state: started}], on_success: [last]}, ", i)
	}
	text := fmt.Sprintf("{tosca_definitions_version: tosca_simple_yaml_1_3, node_types: {%s}, topology_template: {node_templates: {%shub: {type: Compute}}, "+
		"workflows: {w: {steps: {%slast: {target: hub, activities: [{set_state: started}]}}}}}}\n", &types, &nodes, &steps)
	return newDraft(tosca.Single("main.yaml", []byte(text)), tosca.Options{}), names
}

// BenchmarkWideEdits times operations that touch every node.
func BenchmarkWideEdits(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		d, names := hub(size)
		t := must(d.check(d.Bundle))
		copied := must(Apply(d.State, t, Op{Op: Copy, Nodes: names}, d.check)).Text
		for _, op := range []Op{{Op: RenameNode, Node: "hub", To: "centre"}, {Op: DeleteNode, Nodes: names}, {Op: Paste, Text: copied}} {
			b.Run(fmt.Sprint(op.Op, "/", size), func(b *testing.B) {
				for b.Loop() {
					must(Apply(d.State, t, op, d.check))
				}
			})
		}
	}
}
