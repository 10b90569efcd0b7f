package inventory

import (
	"cmp"
	"context"
	"slices"

	"libretto/internal/plan"
	"libretto/internal/tosca"
)

// search returns the best nodes that a team may see and that may
// meet q, in the order of q.Compare.
func (inv *Inventory) search(ctx context.Context, teamID string, q plan.Query, limit int) ([]ranked, error) {
	all, tick, err := inv.allShapes(ctx)
	if err != nil {
		return nil, err
	}
	best := newRanking(q.Prefer, limit)
	for _, sh := range all {
		if !q.HasType(&sh.Resource) {
			continue
		}
		if err := inv.searchShape(ctx, sh, tick, teamID, q, best); err != nil {
			return nil, err
		}
	}
	best.trim()
	return best.best, nil
}

func (inv *Inventory) searchShape(ctx context.Context, sh *shape, tick int64, teamID string, q plan.Query, best *ranking) error {
	targets := sh.targets(q)
	demands := demandsOf(q, targets)
	slots := best.slots()
	for _, d := range demands {
		slots = append(slots, d.slots...)
	}
	t := &sh.table
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.catchUp(ctx, inv.db, sh.id, tick, slots); err != nil {
		return err
	}

	tests := []test{{newJudge(t.audience, func(audience any) bool { return audience == everyone || audience == teamID })}}
	if len(q.Allocate) > 0 && len(targets) <= 1 {
		tests = append(tests, test{newJudge(t.allocated, func(all any) bool { return hasRoom(all.(shares), q.Allocate, targets) })})
	}
	for _, d := range demands {
		var anyOf test
		for _, slot := range d.slots {
			anyOf = append(anyOf, newJudge(t.values[slot], d.holds))
		}
		tests = append(tests, anyOf)
	}
	// Columns with few distinct values go first, and spare the others most of their comparisons.
	slices.SortStableFunc(tests, func(a, b test) int { return cmp.Compare(a.cost(), b.cost()) })

	offer := best.from(sh)
	const block = 1024
	buffer := make([]int32, 0, min(block, len(t.ids)))
	for start := 0; start < len(t.ids); start += block {
		rows := buffer[:min(block, len(t.ids)-start)]
		for i := range rows {
			rows[i] = int32(start + i)
		}
		for _, test := range tests {
			rows = test.keep(rows)
		}
		for _, row := range rows {
			offer(row)
		}
	}
	return nil
}

// A demand must hold for the value in at least one of its slots.
type demand struct {
	slots []plan.Slot
	holds func(value any) bool
}

func demandsOf(q plan.Query, targets []string) []demand {
	slotsOf := func(capabilities []string, property string) []plan.Slot {
		slots := make([]plan.Slot, len(capabilities))
		for i, name := range capabilities {
			slots[i] = plan.Slot{Capability: name, Property: property}
		}
		return slots
	}
	var demands []demand
	for _, c := range q.Conditions {
		capabilities := []string{c.Capability}
		if c.Capability == plan.Targeted {
			capabilities = targets
		}
		demands = append(demands, demand{slotsOf(capabilities, c.Property), func(v any) bool { return v != nil && meets(v, c) }})
	}
	for property, amount := range q.Allocate {
		demands = append(demands, demand{slotsOf(append([]string{""}, targets...), property), func(v any) bool {
			capacity, ok := plan.Amount(v)
			return ok && plan.Fits(amount, capacity)
		}})
	}
	return demands
}

func meets(v any, c plan.Condition) bool {
	switch c.Op {
	case "equal":
		return equal(v, c.Value)
	case "valid_values":
		list, _ := c.Value.([]any)
		return slices.ContainsFunc(list, func(entry any) bool { return equal(v, entry) })
	}
	order, ok := tosca.Compare(v, c.Value)
	switch c.Op {
	case "greater_than":
		return ok && order > 0
	case "greater_or_equal":
		return ok && order >= 0
	case "less_than":
		return ok && order < 0
	case "less_or_equal":
		return ok && order <= 0
	}
	return true // left to the planner
}

// equal is tosca.Equal with a short cut for text, of which a column may have a million.
func equal(a, b any) bool {
	if x, ok := a.(string); ok {
		if y, ok := b.(string); ok {
			return x == y
		}
	}
	return tosca.Equal(a, b)
}

// hasRoom is false only for a node that is surely too full.
func hasRoom(all shares, wanted map[string]float64, targets []string) bool {
	return !slices.ContainsFunc(all, func(s share) bool {
		amount, ok := wanted[s.Property]
		return ok && slices.Contains(targets, s.Capability) && !plan.Fits(s.amount()+amount, s.Capacity)
	})
}

// A judge asks about each distinct value of a column once, when a row first has it.
type judge struct {
	*column
	holds    func(any) bool
	verdicts []verdict
}

type verdict uint8

const (
	unasked verdict = iota
	passed
	failed
)

func newJudge(c *column, holds func(any) bool) *judge {
	return &judge{column: c, holds: holds, verdicts: make([]verdict, len(c.distinct))}
}

func (j *judge) ask(code int32) verdict {
	j.verdicts[code] = failed
	if j.holds(j.distinct[code]) {
		j.verdicts[code] = passed
	}
	return j.verdicts[code]
}

// A test passes a row that any of its judges passes.
type test []*judge

func (t test) cost() int {
	cost := 0
	for _, j := range t {
		cost += len(j.distinct)
	}
	return cost
}

// keep returns the rows that pass, in the same array.
func (t test) keep(rows []int32) []int32 {
	kept := rows[:0]
	for _, row := range rows {
		for _, j := range t {
			code := j.codes[row]
			if v := j.verdicts[code]; v == passed || v == unasked && j.ask(code) == passed {
				kept = append(kept, row)
				break
			}
		}
	}
	return kept
}
