package inventory

import (
	"cmp"
	"context"
	"encoding/json"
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
		for _, way := range d {
			slots = append(slots, way.slot)
		}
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
		for _, way := range d {
			anyOf = append(anyOf, way.judge(t.values[way.slot]))
		}
		tests = append(tests, anyOf)
	}
	// Columns with few distinct values go first, and spare the others most of their comparisons.
	slices.SortStableFunc(tests, func(a, b test) int { return cmp.Compare(a.cost(), b.cost()) })

	offer := best.from(sh)
	buffer := make([]int32, 0, min(block, len(t.ids)))
	for start := 0; start < len(t.ids); start += block {
		if len(q.Prefer) == 0 && !best.winsTies(t.least[start/block]) {
			continue
		}
		rows := buffer[:min(block, len(t.ids)-start)]
		for i := range rows {
			rows[i] = int32(start + i)
		}
		for _, test := range tests {
			rows = test.keep(rows)
		}
		offer(rows)
	}
	return nil
}

// A demand must be met in at least one of its ways.
type demand []way

// A way is something that may hold for the value in one slot.
type way struct {
	slot  plan.Slot
	holds func(value any) bool
	equal any // the one value for which it holds, or nil
}

// judge looks text up, as a column may have a million names to compare it with.
func (w way) judge(c *column) *judge {
	j := newJudge(c, w.holds)
	if text, isText := w.equal.(string); isText && !c.typed {
		for code := range j.verdicts {
			j.verdicts[code] = failed
		}
		written, _ := json.Marshal(text) // which cannot fail for text
		if code, ok := c.codeOf[string(written)]; ok {
			j.verdicts[code] = passed
		}
	}
	return j
}

// in returns the demand that w holds for a property of any of the capabilities.
func (w way) in(capabilities []string, property string) demand {
	d := make(demand, len(capabilities))
	for i, name := range capabilities {
		w.slot = plan.Slot{Capability: name, Property: property}
		d[i] = w
	}
	return d
}

func demandsOf(q plan.Query, targets []string) []demand {
	var demands []demand
	for _, anyOf := range q.Conditions {
		var d demand
		for _, c := range anyOf {
			capabilities := []string{c.Capability}
			if c.Capability == plan.Targeted {
				capabilities = targets
			}
			w := way{holds: func(v any) bool { return v != nil && meets(v, c) }}
			if c.Op == "equal" {
				w.equal = c.Value
			}
			d = append(d, w.in(capabilities, c.Property)...)
		}
		demands = append(demands, d)
	}
	for property, amount := range q.Allocate {
		w := way{holds: func(v any) bool {
			capacity, ok := plan.Amount(v)
			return ok && plan.Fits(amount, capacity)
		}}
		demands = append(demands, w.in(append([]string{""}, targets...), property))
	}
	return demands
}

func meets(v any, c plan.Condition) bool {
	switch c.Op {
	case "equal":
		return tosca.Equal(v, c.Value)
	case "valid_values":
		list, _ := c.Value.([]any)
		return slices.ContainsFunc(list, func(entry any) bool { return tosca.Equal(v, entry) })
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
