package diagram

import (
	"cmp"
	"math"
	"slices"
)

// A layout in layers is as tall as its fullest column, so that a large tree or star comes out as a strip.
// This file cuts such a strip into bands, sets them side by side, and leads the arrows between them around.

const (
	tallestUnfolded = 3000
	// mostCut is how many separate lines may have to pass from one band to the next.
	mostCut = mostLanes
	bandGap = 2*clearance + 2*mostLanes*laneSpacing
	// An arrow with more cards than this between its ends goes around them all, and not through their gaps.
	mostThreaded = 40
)

// fold gives a laid out component about the wanted shape, unless that would cut many arrows.
func fold(part *component, space spacing) {
	whole := extent(part.boxes)
	count := int(math.Round(math.Sqrt(space.aspect * float64(whole.H) / float64(whole.W))))
	if whole.H <= tallestUnfolded || count < 2 {
		return
	}
	boxes := slices.SortedStableFunc(slices.Values(part.boxes), func(a, b *box) int { return cmp.Compare(a.rect.Y, b.rect.Y) })
	cut := linesCut(boxes, part.links)
	height := whole.H / count
	starts := []int{0}
	for band := 1; band < count; band++ {
		start := bestCut(boxes, cut, whole.Y+band*height, height/6)
		if start == 0 || cut[start] > mostCut {
			return
		}
		starts = append(starts, start)
	}
	x := 0
	for i, end := range append(starts[1:], len(boxes)) {
		band := boxes[starts[i]:end]
		was := extent(band)
		shift(band, x-was.X, -was.Y)
		x += was.W + bandGap
	}
}

// linesCut counts, for each of the sorted boxes, the lines that a cut just above it goes through.
// Arrows to one head join, and count once.
func linesCut(boxes []*box, links []link) []int {
	place := make(map[*box]int, len(boxes))
	for i, b := range boxes {
		place[b] = i
	}
	reach := map[*box][2]int{}
	for _, l := range links {
		known, ok := reach[l.arrow.head]
		if !ok {
			known = [2]int{place[l.to], place[l.to]}
		}
		reach[l.arrow.head] = [2]int{min(known[0], place[l.from]), max(known[1], place[l.from])}
	}
	cut := make([]int, len(boxes)+1)
	for _, ends := range reach {
		cut[ends[0]+1]++
		cut[ends[1]+1]--
	}
	for i := range boxes {
		cut[i+1] += cut[i]
	}
	return cut
}

// bestCut returns the box, at most leeway from y, above which the fewest lines are cut; or 0 if there is none.
func bestCut(boxes []*box, cut []int, y, leeway int) (best int) {
	off := func(i int) int { return abs(boxes[i].rect.Y - y) }
	for i := 1; i < len(boxes); i++ {
		if off(i) <= leeway && (best == 0 || cmp.Or(cut[i]-cut[best], off(i)-off(best)) < 0) {
			best = i
		}
	}
	return best
}

// around returns a route that passes above or below all the cards, or nil if there is no free one.
func (r *router) around(a *arrow) []Point {
	all := extent(r.canvas.guests)
	walls := r.walls(a, all)
	edge, outward := all.Y, -1
	if a.head.Box.Y > all.Y+all.H/2 {
		edge, outward = all.Bottom(), 1
	}
	exits, entries := a.sideways()
	blocked := func(stub []Point) bool {
		return crosses(append(slices.Clip(stub), Point{stub[len(stub)-1].X, edge}), walls)
	}
	exits, entries = slices.DeleteFunc(exits, blocked), slices.DeleteFunc(entries, blocked)
	for lane := range mostLanes {
		y := edge + outward*(2*clearance+lane*laneSpacing)
		out, in := r.firstFree(exits, y, a), r.firstFree(entries, y, a)
		if out == nil || in == nil {
			return nil
		}
		slices.Reverse(in)
		if route := slices.Concat(out, in); out[len(out)-1] != in[0] && r.free(route, a) {
			return route
		}
	}
	return nil
}

// sideways lists the ways from each end of an arrow into the gutter beside its outermost host:
// to the right from the tail, and to the left from the head, with room for the label.
func (a *arrow) sideways() (exits, entries [][]Point) {
	tail, head, tailRoot := a.tail.Box, a.head.Box, a.tail.root().Box
	from, to := Point{tail.Right(), tail.Y + HeaderHeight/2}, Point{head.X, head.Y + HeaderHeight/2}
	foot, below := Point{tail.X + tail.W/2, tail.Bottom()}, tailRoot.Bottom()+clearance
	for lane := range mostLanes {
		x := tailRoot.Right() + clearance + lane*laneSpacing
		exits = append(exits, []Point{from, {x, from.Y}}, []Point{foot, {foot.X, below}, {x, below}})
		entries = append(entries, []Point{to, {a.head.root().Box.X - a.labelWidth() - clearance - lane*laneSpacing, to.Y}})
	}
	return exits, entries
}

// firstFree extends the first stub that it can up or down to y.
func (r *router) firstFree(stubs [][]Point, y int, a *arrow) []Point {
	for _, stub := range stubs {
		if way := append(slices.Clip(stub), Point{stub[len(stub)-1].X, y}); r.free(way, a) {
			return way
		}
	}
	return nil
}
