package heat_test

import (
	"fmt"
	"runtime"
	"testing"

	"libretto/internal/tosca"
	"libretto/internal/tosca/toscatest"
)

// BenchmarkBudgetTranslateHeat compares checking, planning and translating a
// file with parsing it as YAML. The budget is 5 times, and 200 MB for 10,000 nodes.
func BenchmarkBudgetTranslateHeat(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			source := toscatest.Topology(size)
			work := func() { translate(b, tosca.Check(tosca.Single("tiers.yaml", source), tosca.Options{}), nil, nil) }
			toscatest.AgainstParse(b, [][]byte{source}, work)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			work()
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/1e6, "MB-allocated")
		})
	}
}
