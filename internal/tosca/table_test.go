package tosca

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// Whatever is derived from a table, and however that is changed, each table
// keeps reading like a plain list of its own.
func TestDerivedTablesNeverDisturbEachOther(t *testing.T) {
	type plain struct {
		table  Table[int]
		names  []string
		values []int
	}
	owners := []*File{{}, {}}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		all := []*plain{{}}
		for range 120 {
			parent := all[len(all)-1-random.IntN(min(len(all), 1+int(seed%4)))]
			child := &plain{parent.table.derive(), slices.Clone(parent.names), slices.Clone(parent.values)}
			owner := owners[min(random.IntN(12), 1)]
			for range random.IntN(6) {
				name, value := strconv.Itoa(random.IntN(2*len(child.names)+1)), random.Int()
				child.table.put(owner, name, value)
				if i := slices.Index(child.names, name); i >= 0 {
					child.values[i] = value
				} else {
					child.names, child.values = append(child.names, name), append(child.values, value)
				}
			}
			all = append(all, child)
		}
		for _, p := range all {
			if !slices.Equal(p.table.Names(), p.names) || !slices.Equal(p.table.Values(), p.values) {
				t.Fatalf("seed %d: a table has changed", seed)
			}
			for _, name := range all[len(all)-1].names {
				i := slices.Index(p.names, name)
				if p.table.Has(name) != (i >= 0) || i >= 0 && p.table.Get(name) != p.values[i] {
					t.Fatalf("seed %d: wrong entry for %q", seed, name)
				}
			}
		}
	}
}
