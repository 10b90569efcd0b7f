package diagram

import (
	"cmp"
	"slices"
)

// This file is Sugiyama's method: cards go into columns so that arrows point right, each column is
// ordered to avoid crossings, and cards slide within it until their arrows run level.

const (
	sweeps = 6
	// An arrow across more columns than this has no lane kept free for it, which bounds the work.
	longestLane = 5
	laneHeight  = 8
)

// item is a card in a column, or, without a box, a lane for an arrow that passes through the column.
type item struct {
	box         *box
	left, right []tie
	column      int
	rank        float64 // place in the column
	y, height   int
}

// tie joins items of neighbouring columns. The arrow runs level when the owner is at other.y + drop.
type tie struct {
	other *item
	drop  int
}

// step is a link turned, if need be, to point right.
type step struct {
	from, to  *item
	drop, gap int
}

func layOutInLayers(part *component, space spacing) {
	if len(part.links) == 0 {
		return
	}
	items, steps := orient(part)
	columns := assignColumns(items, steps)
	gaps := make([]int, len(columns))
	for _, s := range steps {
		gaps[s.to.column] = max(gaps[s.to.column], s.gap)
		s.tie(columns)
	}
	orderColumns(columns)
	levelColumns(columns, space.rows)

	x := 0
	for i, column := range columns {
		if i > 0 {
			x += max(gaps[i], arrowRoom) + forkRoom(columns[i-1])
		}
		width := 0
		for _, it := range column {
			if it.box != nil {
				it.box.rect.moveTo(Point{x, it.y})
				width = max(width, it.box.rect.W)
			}
		}
		x += width
	}
}

// forkRoom is the extra width for the upright lines of the cards that point at several others.
func forkRoom(column []*item) int {
	forks := 0
	for _, it := range column {
		if len(it.right) > 1 {
			forks++
		}
	}
	return snapUp(min(forks, 6) * laneSpacing)
}

// orient returns the items in an order in which all steps lead forward. Links that close a cycle are turned.
func orient(part *component) ([]*item, []step) {
	targets := make(map[*box][]*box, len(part.boxes))
	for _, l := range part.links {
		targets[l.from] = append(targets[l.from], l.to)
	}
	itemOf := make(map[*box]*item, len(part.boxes))
	items := make([]*item, 0, len(part.boxes))
	var visit func(*box)
	visit = func(b *box) {
		if itemOf[b] != nil {
			return
		}
		it := &item{box: b, height: b.rect.H}
		itemOf[b] = it
		for _, target := range slices.Backward(targets[b]) {
			visit(target)
		}
		it.rank = -float64(len(items))
		items = append(items, it)
	}
	for _, b := range slices.Backward(part.boxes) {
		visit(b)
	}
	slices.Reverse(items)

	steps := make([]step, len(part.links))
	for i, l := range part.links {
		s := step{itemOf[l.from], itemOf[l.to], l.drop(), l.gap()}
		if s.from.rank > s.to.rank {
			s.from, s.to, s.drop = s.to, s.from, -s.drop
		}
		steps[i] = s
	}
	return items, steps
}

// assignColumns puts each item right of all that point at it, then pulls items toward what they point at.
func assignColumns(items []*item, steps []step) [][]*item {
	targets := make(map[*item][]*item, len(items))
	sources := make(map[*item]int, len(items))
	for _, s := range steps {
		targets[s.from] = append(targets[s.from], s.to)
		sources[s.to]++
	}
	last := 0
	for _, it := range items {
		last = max(last, it.column)
		for _, target := range targets[it] {
			target.column = max(target.column, it.column+1)
		}
	}
	for _, it := range slices.Backward(items) {
		if len(targets[it]) == 0 || (len(targets[it]) < sources[it] && len(targets[it]) > 1) {
			continue
		}
		nearest := slices.MinFunc(targets[it], func(a, b *item) int { return cmp.Compare(a.column, b.column) })
		it.column = nearest.column - 1
	}
	columns := make([][]*item, last+1)
	for _, it := range items {
		columns[it.column] = append(columns[it.column], it)
	}
	return columns
}

// tie joins the ends of the step, through a lane in each column between them.
func (s step) tie(columns [][]*item) {
	if s.to.column-s.from.column > longestLane {
		return
	}
	join := func(from, to *item, drop int) {
		from.right = append(from.right, tie{to, -drop})
		to.left = append(to.left, tie{from, drop})
	}
	from, drop := s.from, s.drop
	for c := s.from.column + 1; c < s.to.column; c++ {
		// Lanes line up with the middle of the header that the arrow ends at.
		const offset = (HeaderHeight - laneHeight) / 2
		lane := &item{column: c, height: laneHeight}
		columns[c] = append(columns[c], lane)
		join(from, lane, drop+offset)
		from, drop = lane, -offset
	}
	join(from, s.to, drop)
}

// sweep visits the columns from one side and then from the other, each with the ties that face the columns just seen.
func sweep(columns [][]*item, visit func(column []*item, ties func(*item) []tie)) {
	for _, column := range slices.Backward(columns) {
		visit(column, func(it *item) []tie { return it.right })
	}
	for _, column := range columns {
		visit(column, func(it *item) []tie { return it.left })
	}
}

// orderColumns sorts each column by the mean rank of its items' neighbours.
func orderColumns(columns [][]*item) {
	renumber := func(column []*item) {
		for i, it := range column {
			it.rank = (float64(i) + 0.5) / float64(len(column))
		}
	}
	for _, column := range columns {
		renumber(column)
	}
	for range sweeps {
		sweep(columns, func(column []*item, ties func(*item) []tie) {
			sortTied(column, ties)
			renumber(column)
		})
	}
}

// sortTied reorders the items that have ties, and leaves the others where they are.
func sortTied(column []*item, ties func(*item) []tie) {
	var tied []*item
	for _, it := range column {
		if len(ties(it)) == 0 {
			continue
		}
		sum := 0.0
		for _, t := range ties(it) {
			// Arrows that leave one host at different heights keep that order.
			sum += t.other.rank + float64(t.drop)*1e-7
		}
		it.rank = sum / float64(len(ties(it)))
		tied = append(tied, it)
	}
	slices.SortStableFunc(tied, func(a, b *item) int { return cmp.Compare(a.rank, b.rank) })
	for i, it := range column {
		if len(ties(it)) > 0 {
			column[i], tied = tied[0], tied[1:]
		}
	}
}

// levelColumns gives each item its y.
func levelColumns(columns [][]*item, gap int) {
	for range sweeps {
		sweep(columns, func(column []*item, ties func(*item) []tie) { level(column, ties, gap) })
	}
	// So far each column has looked one way only, which leaves small steps in arrows that could be straight.
	sweep(columns, func(column []*item, ties func(*item) []tie) {
		level(column, func(it *item) []tie {
			if len(ties(it)) == 1 {
				return ties(it)
			}
			return slices.Concat(it.left, it.right)
		}, gap)
	})
}

// level moves the items of a column as near as their order allows to where their arrows run level.
// Neighbours that want the same room are pooled and move as one (isotonic regression).
func level(column []*item, ties func(*item) []tie, gap int) {
	type pool struct{ sum, weight, size int }
	var pools []pool
	offsets := make([]int, len(column))
	for i, it := range column {
		if i > 0 {
			offsets[i] = offsets[i-1] + column[i-1].height + gapBetween(column[i-1], it, gap)
		}
		want, weight := it.y, 1
		if len(ties(it)) > 0 {
			want, weight = medianWish(ties(it)), 64
		}
		p := pool{(want - offsets[i]) * weight, weight, 1}
		for len(pools) > 0 {
			top := pools[len(pools)-1]
			if top.sum*p.weight <= p.sum*top.weight {
				break
			}
			p = pool{p.sum + top.sum, p.weight + top.weight, p.size + top.size}
			pools = pools[:len(pools)-1]
		}
		pools = append(pools, p)
	}
	i := 0
	for _, p := range pools {
		for range p.size {
			column[i].y = snap(p.sum/p.weight) + offsets[i]
			i++
		}
	}
}

func gapBetween(a, b *item, gap int) int {
	if a.box == nil || b.box == nil {
		return 2 * gridStep
	}
	return gap
}

func medianWish(ties []tie) int {
	wishes := make([]int, len(ties))
	for i, t := range ties {
		wishes[i] = t.other.y + t.drop
	}
	slices.Sort(wishes)
	return (wishes[(len(wishes)-1)/2] + wishes[len(wishes)/2]) / 2
}
