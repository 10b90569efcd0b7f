package inventory

import (
	"slices"
	"strings"

	"libretto/internal/plan"
)

// A ranking keeps the best of the rows that it is offered.
type ranking struct {
	criteria []*criterion
	limit    int
	best     []ranked
	// bar is the worst that can still be among the best, once there are
	// enough. round counts how often it has been raised.
	bar   ranked
	round int32
}

type ranked struct {
	id, shapeID string
	keys        []any // one for each criterion
}

// A criterion is a preference, applied to bare values.
type criterion struct {
	slot   plan.Slot
	byLoad bool
	// The planner's own comparison is used, on two resources of one property.
	query plan.Query
	a, b  plan.Resource
}

func newRanking(preferences []plan.Preference, limit int) *ranking {
	r := &ranking{limit: limit}
	for _, p := range preferences {
		c := &criterion{slot: plan.Slot{Capability: p.Capability, Property: p.Property}}
		c.a.Properties, c.b.Properties = plan.Typed{}, plan.Typed{}
		switch p.By {
		case plan.LeastAllocated:
			c.byLoad, p.By = true, plan.Lowest
		case plan.MostAllocated:
			c.byLoad, p.By = true, plan.Highest
		default:
		}
		c.query.Prefer = []plan.Preference{{By: p.By, Value: p.Value}}
		r.criteria = append(r.criteria, c)
	}
	return r
}

func (c *criterion) compare(x, y any) int {
	c.a.Properties[""], c.b.Properties[""] = x, y
	return c.query.Compare(&c.a, &c.b)
}

func (c *criterion) column(t *table) *column {
	if c.byLoad {
		return t.allocated
	}
	return t.values[c.slot]
}

func (c *criterion) key(value any) any {
	if c.byLoad {
		return value.(shares).load(c.slot)
	}
	return value
}

// slots returns the properties that the ranking reads.
func (r *ranking) slots() []plan.Slot {
	var slots []plan.Slot
	for _, c := range r.criteria {
		if !c.byLoad {
			slots = append(slots, c.slot)
		}
	}
	return slots
}

// winsTies reports whether a node with that id would beat the bar, if all else were equal.
func (r *ranking) winsTies(id string) bool { return r.round == 0 || id < r.bar.id }

// from returns the function that offers rows of one block of the shape's table.
func (r *ranking) from(sh *shape) func(rows []int32) {
	t := &sh.table
	// How a value compares with the bar holds until the bar is raised.
	type comparison struct {
		round int32
		order int8
	}
	columns, known := make([]*column, len(r.criteria)), make([][]comparison, len(r.criteria))
	for i, c := range r.criteria {
		columns[i] = c.column(t)
		known[i] = make([]comparison, len(columns[i].distinct))
	}
	beatsBar := func(row int32, mayWinTies bool) bool {
		for i, c := range r.criteria {
			code := columns[i].codes[row]
			if known[i][code].round != r.round {
				known[i][code] = comparison{r.round, int8(c.compare(c.key(columns[i].distinct[code]), r.bar.keys[i]))}
			}
			if order := known[i][code].order; order != 0 {
				return order < 0
			}
		}
		return mayWinTies && r.winsTies(t.ids[row])
	}
	return func(rows []int32) {
		if len(rows) == 0 {
			return
		}
		round, mayWinTies := r.round, r.winsTies(t.least[rows[0]/block])
		for _, row := range rows {
			if r.round > 0 && !beatsBar(row, mayWinTies || r.round != round) {
				continue
			}
			entry := ranked{id: t.ids[row], shapeID: sh.id, keys: make([]any, len(r.criteria))}
			for i, c := range r.criteria {
				entry.keys[i] = c.key(columns[i].distinct[columns[i].codes[row]])
			}
			r.add(entry)
		}
	}
}

func (r *ranking) add(entry ranked) {
	if r.best = append(r.best, entry); len(r.best) == 2*r.limit {
		r.trim()
		r.bar, r.round = r.best[r.limit-1], r.round+1
	}
}

func (r *ranking) trim() {
	slices.SortFunc(r.best, func(a, b ranked) int {
		for i, c := range r.criteria {
			if order := c.compare(a.keys[i], b.keys[i]); order != 0 {
				return order
			}
		}
		return strings.Compare(a.id, b.id)
	})
	r.best = r.best[:min(r.limit, len(r.best))]
}
