package complete

import (
	"slices"
	"strings"
	"testing"

	"libretto/internal/tosca"
)

const modern = `tosca_definitions_version: tosca_2_0
imports: [{profile: "org.oasis-open.simple:2.0"}]
service_template:
  inputs:
    port: {type: integer}
  node_templates:
    vm: {type: Compute}
    dbms: {type: DBMS}
    db: {type: Database}
    untyped: half
`

const older = `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    vm: {type: tosca.nodes.Compute}
`

func TestSuggestions(t *testing.T) {
	const nodes = "service_template node_templates "
	for _, c := range []struct {
		source, place string // a place that ends with a colon is in the value
		want, not     string
	}{
		{modern, "", "service_template imports profile", "topology_template"},
		{older, "", "topology_template", "service_template profile"},
		{modern, "service_template", "node_templates outputs", "imports"},
		{modern, nodes + "untyped", "type count requirements", ""},
		{older, "topology_template node_templates vm", "type", "count"},
		{modern, nodes + "new type:", "Compute WebServer", "string HostedOn"},
		{modern, nodes + "db properties", "name port", "type"},
		{modern, nodes + "vm capabilities", "host os", ""},
		{modern, nodes + "vm capabilities host properties", "num_cpus mem_size", ""},
		{modern, nodes + "db requirements", "host dependency", ""},
		{modern, nodes + "db requirements host:", "dbms", "vm db"},
		{modern, nodes + "db requirements host node:", "dbms", "vm"},
		{modern, nodes + "db requirements host relationship:", "HostedOn", "Compute"},
		{modern, nodes + "db properties port:", "$get_input", "get_input"},
		{modern, nodes + "db properties port $get_input:", "port", "vm"},
		{modern, nodes + "db interfaces Standard operations", "create", ""},
		{modern, "service_template inputs port", "default validation", "constraints"},
		{older, "topology_template inputs port", "default constraints", "validation"},
		{modern, "service_template inputs port type:", "integer string", "Compute"},
		{modern, "service_template groups all members:", "vm db", ""},
		{modern, "node_types Mine derived_from:", "Root Compute", "integer"},
		{modern, "node_types Mine properties size", "type default", "derived_from"},
	} {
		template := tosca.Check(tosca.Single("a.yaml", []byte(c.source)), tosca.Options{})
		path, inValue := strings.CutSuffix(c.place, ":")
		var got []string
		for _, suggestion := range At(template, Place{File: "a.yaml", Path: strings.Fields(path), InValue: inValue}) {
			got = append(got, suggestion.Text)
		}
		for _, word := range strings.Fields(c.want + " " + c.not) {
			if wanted := slices.Contains(strings.Fields(c.want), word); slices.Contains(got, word) != wanted {
				t.Errorf("at %q, %s should be suggested: %v; got %v", c.place, word, wanted, got)
			}
		}
	}
}

func TestAnyPlaceIsAnswered(t *testing.T) {
	for _, source := range []string{modern, "", "{"} {
		template := tosca.Check(tosca.Single("a.yaml", []byte(source)), tosca.Options{})
		for _, path := range []string{"", "node_templates vm requirements host", "x node_templates vm requirements host y"} {
			for _, suggestion := range At(template, Place{Path: strings.Fields(path), InValue: true}) {
				if suggestion.Text == "" {
					t.Errorf("an empty suggestion at %q", path)
				}
			}
		}
	}
}
