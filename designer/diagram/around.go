package diagram

import "slices"

// An arrow with more cards than this between its ends goes around them all, and not through their gaps.
const mostThreaded = 40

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
