package plan_test

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"testing"

	"libretto/internal/plan"
	"libretto/internal/tosca"
	"libretto/internal/tosca/toscatest"
)

// BenchmarkBudgetPlan compares checking and planning a file with parsing it as
// YAML. The budget is 3 times, and 200 MB for 10,000 nodes: MB-allocated counts
// garbage too, so the heap is never larger.
func BenchmarkBudgetPlan(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			source := toscatest.Topology(size)
			work := func() {
				mustPlan(b, plan.Request{Template: tosca.Check(tosca.Single("tiers.yaml", source), tosca.Options{})})
			}
			toscatest.AgainstParse(b, [][]byte{source}, work)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			work()
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/1e6, "MB-allocated")
		})
	}
}

func BenchmarkJSON(b *testing.B) {
	p := mustPlan(b, plan.Request{Template: check(b, string(toscatest.Topology(10_000)))})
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
			req := plan.Request{Template: check(b, string(toscatest.Topology(10_000)))}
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
