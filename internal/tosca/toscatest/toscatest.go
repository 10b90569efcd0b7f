// Package toscatest makes templates for tests and benchmarks, and measures
// work against the floor that the speed budgets use.
package toscatest

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"gopkg.in/yaml.v3"
)

// Topology returns a valid TOSCA 1.3 template of about n nodes. They come in
// tiers of five: server_i hosts web_i and dbms_i, which host app_i and db_i.
func Topology(n int) []byte {
	var text bytes.Buffer
	text.WriteString(`tosca_definitions_version: tosca_simple_yaml_1_3
description: Tiers of five nodes.
topology_template:
  inputs:
    cpus:
      type: integer
      default: 2
      constraints:
        - in_range: [1, 64]
    db_port:
      type: integer
      default: 5432
  node_templates:
`)
	for i := range n / 5 {
		fmt.Fprintf(&text, tier, i, 1+i%8)
		if i > 0 {
			fmt.Fprintf(&text, "        - dependency: app_%d\n", i/2)
		}
	}
	return text.Bytes()
}

const tier = `    # Tier %[1]d
    server_%[1]d:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties:
            num_cpus: { get_input: cpus }
            mem_size: %[2]d GB
            disk_size: 20 GB
        os:
          properties:
            type: linux
            distribution: debian
    web_%[1]d:
      type: tosca.nodes.WebServer
      requirements:
        - host: server_%[1]d
    dbms_%[1]d:
      type: tosca.nodes.DBMS
      properties:
        port: { get_input: db_port }
      requirements:
        - host: server_%[1]d
    db_%[1]d:
      type: tosca.nodes.Database
      properties:
        name: { concat: [db_, "%[1]d"] }
        port: { get_property: [dbms_%[1]d, port] }
      requirements:
        - host: dbms_%[1]d
    app_%[1]d:
      type: tosca.nodes.WebApplication
      properties:
        context_root: /app%[1]d
      requirements:
        - host: web_%[1]d
        - dependency: db_%[1]d
`

// AgainstParse runs work in turn with a bare parse of the sources, and reports
// the ratio of their median times as "x-parse".
func AgainstParse(b *testing.B, sources [][]byte, work func()) {
	b.Helper()
	var parses, works []time.Duration
	for b.Loop() {
		b.StopTimer()
		start := time.Now()
		for _, source := range sources {
			if err := yaml.Unmarshal(source, new(yaml.Node)); err != nil {
				b.Fatal(err)
			}
		}
		parses = append(parses, time.Since(start))
		b.StartTimer()
		start = time.Now()
		work()
		works = append(works, time.Since(start))
	}
	slices.Sort(parses)
	slices.Sort(works)
	b.ReportMetric(float64(works[len(works)/2])/float64(parses[len(parses)/2]), "x-parse")
}
