package inventory

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"libretto/internal/plan"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

const seededNodes = 1_000_000

// seed registers one node, and has the database make the others from it. All
// are of one type and shared, so that every search has to consider each.
func seed(b *testing.B) (*Inventory, string) {
	b.Helper()
	ctx := b.Context()
	inv, admin := open(b)
	model := "    model: {type: Store, properties: {region: REGION, version: 7000001.0, price: 8000002.5, label: LABEL}, capabilities: {main: {properties: {seats: 9000003}}}}\n"
	ids, err := inv.RegisterFile(ctx, admin, Owner{Shared: true}, "model.yaml", []byte(types+model))
	check(b, err)
	const atATime = 100_000
	for from := 1; from < seededNodes; from += atATime {
		check(b, inv.db.Write(ctx, func(tx *store.Tx) error {
			return tx.Exec(ctx, `
				WITH RECURSIVE numbers (i) AS (SELECT CAST($1 AS BIGINT) UNION ALL SELECT i + 1 FROM numbers WHERE i < $2)
				INSERT INTO inventory_nodes (id, shape_id, service_id, team_id, audience, name, allocated, described, tick, body)
				SELECT id || (10000000 + i), shape_id, '', team_id, audience, 'store ' || i, allocated, described, tick,
					REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(body, 'REGION', 'r' || (i % 50)), '7000001', '' || (9 + i % 9)),
						'8000002', '' || (i * 7919 % 10007)), 'LABEL', 'l' || i), '9000003', '' || (i % 64))
				FROM numbers, (SELECT * FROM inventory_nodes WHERE id = $3) model`, from, min(from+atATime, seededNodes)-1, ids[0])
		}))
	}
	storetest.Settle(b, inv.db)
	return inv, admin.ID
}

// BenchmarkBudgetSelection fulfils filtered requirements among 1,000,000 nodes, explanations included.
func BenchmarkBudgetSelection(b *testing.B) {
	inv, team := seed(b)
	is := func(op, property, value string) string {
		return fmt.Sprintf("{$%s: [$get_property: [SELF, TARGET, %s], %s]}", op, property, value)
	}
	region, recent := is("equal", "region", "r7"), is("greater_or_equal", "version", `"15.0"`)
	cases := []struct {
		name, first, second, prefer string
		found                       int
	}{
		{"cheapest", recent, is("less_than", "price", "5000.0"), "{by: lowest, property: price}", 1},
		{"common", region, recent, "", 1},
		{"least_allocated", recent, is("greater_than", "price", "1.0"), "{by: least_allocated}", 1},
		{"no_match", recent, is("less_than", "version", `"12.0"`), "", 0},
		{"one_of_two", "{$or: [" + is("equal", "label", "l999998") + ", " + is("less_than", "price", "0.0") + "]}", is("greater_than", "price", "0.0"), "", 1},
		{"one_match", is("equal", "label", "l999998"), is("greater_than", "price", "0.0"), "", 1},
	}
	for _, c := range cases {
		b.Run(c.name, func(b *testing.B) {
			client := template(b, fmt.Sprintf(
				"    client: {type: Client, requirements: [store: {node: Store, optional: true, allocation: {seats: 2}, node_filter: {$and: [%s, %s]}}]}\n"+
					"  policies: [choice: {type: libretto.Selection, targets: [client], properties: {prefer: [%s]}}]\n", c.first, c.second, c.prefer))
			fulfil := func() time.Duration {
				start := time.Now()
				p, err := plan.Make(b.Context(), plan.Request{Template: client, Inventory: inv.View(team)})
				check(b, err)
				if len(p.Uses()) != c.found {
					b.Fatalf("found %d, want %d", len(p.Uses()), c.found)
				}
				return time.Since(start)
			}
			first := fulfil() // which reads the properties that it is the first to ask about
			var times []time.Duration
			for b.Loop() {
				times = append(times, fulfil())
			}
			slices.Sort(times)
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
			b.ReportMetric(first.Seconds(), "first-s")
			b.ReportMetric(float64(memory.HeapAlloc>>20), "heap-MB")
		})
	}
}
