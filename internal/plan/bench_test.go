package plan_test

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"libretto/internal/plan"
)

// tiers writes a topology of n nodes, in tiers of five that depend on each other.
func tiers(n int) string {
	var source strings.Builder
	source.WriteString(`tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  inputs:
    cpus: {type: integer, default: 2, constraints: [in_range: [1, 64]]}
    db_port: {type: integer, default: 5432}
  node_templates:
`)
	for i := range n / 5 {
		fmt.Fprintf(&source, `    server_%[1]d:
      type: tosca.nodes.Compute
      capabilities:
        host: {properties: {num_cpus: {get_input: cpus}, mem_size: %[2]d GB, disk_size: 20 GB}}
        os: {properties: {type: linux, distribution: debian}}
    web_%[1]d:
      type: tosca.nodes.WebServer
      requirements: [host: server_%[1]d]
    dbms_%[1]d:
      type: tosca.nodes.DBMS
      properties: {port: {get_input: db_port}}
      requirements: [host: server_%[1]d]
    db_%[1]d:
      type: tosca.nodes.Database
      properties: {name: {concat: [db_, "%[1]d"]}, port: {get_property: [dbms_%[1]d, port]}}
      requirements: [host: dbms_%[1]d]
    app_%[1]d:
      type: tosca.nodes.WebApplication
      properties: {context_root: /app%[1]d}
      requirements:
        - host: web_%[1]d
        - dependency: db_%[1]d
`, i, 1+i%8)
		if i > 0 {
			fmt.Fprintf(&source, "        - dependency: app_%d\n", i/2)
		}
	}
	return source.String()
}

// BenchmarkBudgetPlan compares checking and planning a file with parsing it as
// YAML. The budget is 3 times, and 200 MB for 10,000 nodes: MB-allocated counts
// garbage too, so the heap is never larger.
func BenchmarkBudgetPlan(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			source := tiers(size)
			var parsing, planning time.Duration
			var before, after runtime.MemStats
			for b.Loop() {
				runtime.GC()
				start := time.Now()
				if err := yaml.Unmarshal([]byte(source), new(yaml.Node)); err != nil {
					b.Fatal(err)
				}
				parsing += time.Since(start)

				runtime.GC()
				runtime.ReadMemStats(&before)
				start = time.Now()
				mustPlan(b, plan.Request{Template: check(b, source)})
				planning += time.Since(start)
				runtime.ReadMemStats(&after)
			}
			b.ReportMetric(float64(planning)/float64(parsing), "x-parse")
			b.ReportMetric(planning.Seconds()*1000/float64(b.N), "ms/plan")
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/1e6, "MB-allocated")
		})
	}
}

func BenchmarkJSON(b *testing.B) {
	p := mustPlan(b, plan.Request{Template: check(b, tiers(10_000))})
	b.ReportAllocs()
	for b.Loop() {
		if err := json.NewEncoder(io.Discard).Encode(p); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkMake measures planning alone, for each way in which a plan can be large.
func BenchmarkMake(b *testing.B) {
	for _, c := range []struct{ name, requirement string }{
		{"tiers", ""},
		{"pairs", "{node: right, allocation: {slots: 1}}"},
		{"dangling", "{allocation: {slots: 1}}"},
	} {
		b.Run(c.name, func(b *testing.B) {
			req := plan.Request{Template: check(b, tiers(10_000))}
			if c.requirement != "" {
				req.Template = service(b, `
  node_templates:
    right: {type: Db, count: 5000, capabilities: {access: {properties: {slots: 1}}}}
    left: {type: App, count: 5000, requirements: [db: `+c.requirement+`]}`)
			}
			b.ReportAllocs()
			for b.Loop() {
				mustPlan(b, req)
			}
		})
	}
}
