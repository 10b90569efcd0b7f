package diagram

import (
	"cmp"
	"slices"
)

const (
	clearance   = 24 // between a card and an arrow that passes it
	laneSpacing = 12 // between parallel arrows
	mostLanes   = 12 // that are tried for an arrow that steps aside once
	tooClose    = 7  // parallel lines nearer than this read as one
)

// mostEffort bounds the work on one picture, counted in grid points and cards looked at. Past it the
// remaining arrows, which are the longest, run over whatever is in their way: a tangle that large
// cannot be followed by eye anyway, and the canvas has to stay quick.
const mostEffort = 600_000

// router draws arrows as level and upright lines that keep clear of cards and of each other.
// Arrows with the same tail or the same head may share a line, and so fork and join.
type router struct {
	canvas *box
	tracks [2]map[int][]track // level and upright lines in use, by their y or x in steps of the grid
	labels map[Point][]*arrow // by the cell of their centre
	routed map[*box][]*arrow  // by their tails
	grid   grid
	effort int // spent so far
}

// track is a straight part of a route.
type track struct {
	at, from, to int
	arrow        *arrow
}

// The axes along which a line can run.
const (
	levelAxis = iota
	uprightAxis
)

func routeAll(canvas *box, arrows []*arrow, earlier memory, disturbed []Rect) {
	var kept, open []*arrow
	for _, a := range arrows {
		if earlier.keepRoute(a, disturbed) {
			kept = append(kept, a)
		} else {
			open = append(open, a)
		}
	}
	if len(open) == 0 {
		return
	}
	r := &router{canvas: canvas, tracks: [2]map[int][]track{{}, {}}, labels: map[Point][]*arrow{}, routed: map[*box][]*arrow{}}
	for _, a := range kept {
		r.occupy(a)
		r.addLabel(a)
	}
	// Short arrows have the fewest ways to go, so they choose first.
	slices.SortStableFunc(open, func(a, b *arrow) int { return cmp.Compare(a.reach(), b.reach()) })
	for _, a := range open {
		a.Route = r.route(a)
		r.occupy(a)
	}
	r.effort = 0
	for _, a := range open {
		r.placeLabel(a)
	}
}

func (a *arrow) reach() int { return Distance(a.tail.Box.corner(), a.head.Box.corner()) }

func (r *router) route(a *arrow) []Point {
	if a.tail.holds(a.head) || a.head.holds(a.tail) {
		return a.loop()
	}
	area := a.tail.root().Box.union(a.head.root().Box).Grow(3 * clearance)
	direct := a.directRoutes()
	if r.effort < mostEffort {
		walls := r.walls(a, area)
		for _, route := range direct {
			if !crosses(route, walls) && r.free(route, a) {
				return route
			}
		}
		if len(walls) > mostThreaded {
			if route := r.around(a); route != nil {
				return route
			}
		}
		if route := r.search(a, area, walls); route != nil {
			return route
		}
		// What blocks the way may reach beyond the area.
		for _, wall := range walls {
			area = area.union(wall.Grow(2 * clearance))
		}
		if route := r.search(a, area, r.walls(a, area)); route != nil {
			return route
		}
	}
	if len(direct) > 0 {
		return direct[0]
	}
	return a.loop()
}

func (r *router) walls(a *arrow, area Rect) []Rect {
	walls := a.walls(r.canvas, area, nil)
	r.effort += len(r.canvas.guests)/64 + len(walls)
	return walls
}

// loop leaves by the right and comes back from the right. It suits an arrow to the card itself or to its host.
func (a *arrow) loop() []Point {
	from := Point{a.tail.Box.Right(), a.tail.Box.Y + HeaderHeight/2 + laneSpacing}
	to := Point{a.head.Box.Right(), a.head.Box.Y + HeaderHeight/2 - laneSpacing}
	x := max(from.X, to.X) + clearance + a.labelWidth()/2
	return []Point{from, {x, from.Y}, {x, to.Y}, to}
}

// walls lists what the arrow must go around within area: other cards, and the titles of the hosts that it is in.
func (a *arrow) walls(host *box, area Rect, walls []Rect) []Rect {
	for _, b := range host.guests {
		switch {
		case !b.Box.overlaps(area):
		case b == a.tail || b == a.head:
			walls = append(walls, b.Box)
		case b.holds(a.tail) || b.holds(a.head):
			walls = a.walls(b, area, append(walls, b.title.Grow(-gridStep)))
		default:
			walls = append(walls, b.Box.Grow(gridStep/2))
		}
	}
	return walls
}

// directRoutes are the plain shapes, the best first: a straight line, one that steps aside once,
// and, for a tail with other guests in its way, one that passes below its host.
func (a *arrow) directRoutes() [][]Point {
	tail, head := a.tail.Box, a.head.Box
	tailRoot, headRoot := a.tail.root().Box, a.head.root().Box
	if a.tail.root() == a.head.root() {
		tailRoot, headRoot = tail, head
	}
	from, to := Point{tail.Right(), tail.Y + HeaderHeight/2}, Point{head.X, head.Y + HeaderHeight/2}
	start, end, direction := tailRoot.Right(), headRoot.X, 1
	if head.Right() < tail.X {
		from.X, to.X = tail.X, head.Right()
		start, end, direction = tailRoot.X, headRoot.Right(), -1
	}
	if (to.X-from.X)*direction < clearance {
		return uprightRoutes(tail, head)
	}
	var lanes []int
	room := max(clearance, min((end-start)*direction-clearance-a.labelWidth(), mostLanes*laneSpacing))
	for offset := clearance; offset <= room && offset+laneSpacing < (to.X-start)*direction; offset += laneSpacing {
		lanes = append(lanes, start+offset*direction)
	}

	var routes [][]Point
	if abs(from.Y-to.Y) <= 2*gridStep {
		// One end gives way to a straight line: the tail, if the head is where other arrows join.
		y := from.Y
		if a.head.heads > 1 {
			y = to.Y
		}
		routes = append(routes, []Point{{from.X, y}, {to.X, y}})
	} else {
		for _, x := range lanes {
			routes = append(routes, []Point{from, {x, from.Y}, {x, to.Y}, to})
		}
	}
	if tail == tailRoot {
		return routes
	}
	foot := Point{tail.X + tail.W/2, tail.Bottom()}
	y := tailRoot.Bottom() + clearance
	if abs(y-to.Y) <= 2*gridStep {
		return append(routes, []Point{foot, {foot.X, y}, {to.X, y}})
	}
	for _, x := range lanes {
		routes = append(routes, []Point{foot, {foot.X, y}, {x, y}, {x, to.Y}, to})
	}
	return routes
}

// uprightRoutes is the straight line between cards that are above one another, if there is one.
func uprightRoutes(tail, head Rect) [][]Point {
	left, right := max(tail.X, head.X), min(tail.Right(), head.Right())
	x := (left + right) / 2
	switch {
	case right-left < clearance:
		return nil
	case head.Y-tail.Bottom() >= clearance+LabelHeight:
		return [][]Point{{{x, tail.Bottom()}, {x, head.Y}}}
	case tail.Y-head.Bottom() >= clearance+LabelHeight:
		return [][]Point{{{x, tail.Y}, {x, head.Bottom()}}}
	}
	return nil
}

func crosses(route []Point, walls []Rect) bool {
	for i := 1; i < len(route); i++ {
		if slices.ContainsFunc(walls, span(route[i-1], route[i]).overlaps) {
			return true
		}
	}
	return false
}

// trackOf describes the line from a to b.
func trackOf(a, b Point) (axis int, t track) {
	if a.Y == b.Y {
		return levelAxis, track{at: a.Y, from: min(a.X, b.X), to: max(a.X, b.X)}
	}
	return uprightAxis, track{at: a.X, from: min(a.Y, b.Y), to: max(a.Y, b.Y)}
}

func (r *router) occupy(a *arrow) {
	r.routed[a.tail] = append(r.routed[a.tail], a)
	for i := 1; i < len(a.Route); i++ {
		axis, t := trackOf(a.Route[i-1], a.Route[i])
		t.arrow = a
		key := snap(t.at)
		r.tracks[axis][key] = append(r.tracks[axis][key], t)
	}
}

// free reports whether a can take route without being mistaken for another arrow.
func (r *router) free(route []Point, a *arrow) bool {
	for i := 1; i < len(route); i++ {
		axis, wanted := trackOf(route[i-1], route[i])
		if len(r.rivals(axis, wanted, a, nil)) > 0 {
			return false
		}
	}
	return true
}

// rivals appends the tracks of other arrows that a would be confused with along the wanted one.
func (r *router) rivals(axis int, wanted track, a *arrow, found []track) []track {
	for key := snap(wanted.at) - gridStep; key <= snap(wanted.at)+gridStep; key += gridStep {
		for _, t := range r.tracks[axis][key] {
			if abs(t.at-wanted.at) >= tooClose || t.from > wanted.to || t.to < wanted.from {
				continue
			}
			forksOrJoins := (t.arrow.tail == a.tail) != (t.arrow.head == a.head)
			if !forksOrJoins || t.at != wanted.at {
				found = append(found, t)
			}
		}
	}
	return found
}
