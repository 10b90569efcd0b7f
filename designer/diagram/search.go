package diagram

import (
	"container/heap"
	"slices"
)

// Costs are in pixels of extra length that a route would rather take.
const (
	bendCost      = 48
	offSideCost   = 40  // for a top or bottom port, as arrows read best from left to right
	grazeCost     = 200 // for a bend that leaves little room for the arrow's end
	sharingFactor = 8   // for each pixel along another arrow or along a host's border
)

// maxGridPoints is the size of the largest grid that is searched.
const maxGridPoints = 30_000

// headings are right, down, left and up; heading%2 is the axis.
var headings = [4]Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}

// grid is the lines that a route may follow. Its buffers serve one search after another.
type grid struct {
	xs, ys []int
	ways   [2][]way // by axis and point: the way from that point to the next on the right, or below
	cost   []int32  // by state, which is point*4 + heading; 0 is unreached
	parent []int32
	queue  queue
}

type way uint8

const (
	shared way = 1 << iota // with a line that the arrow could be mistaken for
	forked                 // with another arrow from the same tail
	blocked
)

// port is a point on a card's side, with the heading that leads away from the card.
type port struct {
	Point
	heading int
}

func ports(r Rect) [4]port {
	x, y := r.X+r.W/2, r.Y+HeaderHeight/2
	return [4]port{{Point{r.Right(), y}, 0}, {Point{x, r.Bottom()}, 1}, {Point{r.X, y}, 2}, {Point{x, r.Y}, 3}}
}

func (p port) cost() int { return p.heading % 2 * offSideCost }

// search finds the cheapest route with A*, or returns nil.
func (r *router) search(a *arrow, area Rect, walls []Rect) []Point {
	g := &r.grid
	var borders []Rect
	for _, end := range []*box{a.tail, a.head} {
		for host := end.host; host.Node != nil; host = host.host {
			borders = append(borders, host.Box)
		}
	}
	g.drawLines(a, area, walls, borders)
	points := len(g.xs) * len(g.ys)
	if points > maxGridPoints {
		return nil
	}
	r.effort += points
	g.reset(points)
	for _, wall := range walls {
		g.mark(wall, blocked, levelAxis, uprightAxis)
	}
	for _, b := range borders {
		g.markBorder(b)
	}
	r.markRivals(a, area)
	for _, sibling := range r.routed[a.tail] {
		for i := 1; i < len(sibling.Route); i++ {
			axis, _ := trackOf(sibling.Route[i-1], sibling.Route[i])
			g.mark(span(sibling.Route[i-1], sibling.Route[i]).Grow(1), forked, axis)
		}
	}
	// An upright line just before the head's column would run through the labels there.
	labels := Rect{a.head.root().Box.X - a.labelWidth() - clearance, area.Y, a.labelWidth() + clearance, area.H}
	if a.tail.root().Box.Right() < labels.X {
		g.mark(labels, shared, uprightAxis)
	}
	return g.cheapest(ports(a.tail.Box), ports(a.head.Box))
}

// drawLines lays lines through the ports and around each wall, with spare lanes around the arrow's own ends.
func (g *grid) drawLines(a *arrow, area Rect, walls, borders []Rect) {
	g.xs, g.ys = g.xs[:0], g.ys[:0]
	surround := func(r Rect) {
		g.xs = append(g.xs, max(r.X, area.X), min(r.Right(), area.Right()))
		g.ys = append(g.ys, max(r.Y, area.Y), min(r.Bottom(), area.Bottom()))
	}
	for _, wall := range walls {
		surround(wall.Grow(clearance - gridStep/2))
		if wall.overlaps(a.tail.root().Box) || wall.overlaps(a.head.root().Box) {
			surround(wall.Grow(gridStep / 2)) // between guests there is less room
		}
	}
	for _, border := range borders {
		surround(border.Grow(clearance))
	}
	for _, end := range []*box{a.tail, a.head} {
		surround(end.Box.Grow(clearance))
		for lane := 1; lane <= 3; lane++ {
			surround(end.root().Box.Grow(clearance + lane*laneSpacing))
		}
		for _, p := range ports(end.Box) {
			g.xs, g.ys = append(g.xs, p.X), append(g.ys, p.Y)
		}
	}
	slices.Sort(g.xs)
	slices.Sort(g.ys)
	g.xs, g.ys = slices.Compact(g.xs), slices.Compact(g.ys)
}

func (g *grid) reset(points int) {
	g.ways[levelAxis] = zeroed(g.ways[levelAxis], points)
	g.ways[uprightAxis] = zeroed(g.ways[uprightAxis], points)
	g.cost = zeroed(g.cost, 4*points)
	g.parent = zeroed(g.parent, 4*points)
	g.queue = g.queue[:0]
}

func zeroed[T any](buffer []T, length int) []T {
	buffer = slices.Grow(buffer[:0], length)[:length]
	clear(buffer)
	return buffer
}

// mark flags the ways along the given axes that run through the inside of r.
func (g *grid) mark(r Rect, flag way, axes ...int) {
	left, right := between(g.xs, r.X, r.Right())
	top, bottom := between(g.ys, r.Y, r.Bottom())
	for _, axis := range axes {
		// The way that enters r starts one point before it.
		for row := max(0, top-headings[axis].Y); row < bottom; row++ {
			for column := max(0, left-headings[axis].X); column < right; column++ {
				g.ways[axis][row*len(g.xs)+column] |= flag
			}
		}
	}
}

// between returns the range of the lines that lie strictly between low and high.
func between(lines []int, low, high int) (first, end int) {
	first, _ = slices.BinarySearch(lines, low+1)
	end, _ = slices.BinarySearch(lines, high)
	return first, end
}

func (g *grid) markBorder(b Rect) {
	const margin = 10
	g.mark(Rect{b.X, b.Y, b.W, 0}.Grow(margin), shared, levelAxis)
	g.mark(Rect{b.X, b.Bottom(), b.W, 0}.Grow(margin), shared, levelAxis)
	g.mark(Rect{b.X, b.Y, 0, b.H}.Grow(margin), shared, uprightAxis)
	g.mark(Rect{b.Right(), b.Y, 0, b.H}.Grow(margin), shared, uprightAxis)
}

func (r *router) markRivals(a *arrow, area Rect) {
	var found []track
	for _, y := range r.grid.ys {
		found = r.rivals(levelAxis, track{at: y, from: area.X, to: area.Right()}, a, found[:0])
		for _, t := range found {
			r.grid.mark(Rect{t.from, y - 1, t.to - t.from, 2}, shared, levelAxis)
		}
	}
	for _, x := range r.grid.xs {
		found = r.rivals(uprightAxis, track{at: x, from: area.Y, to: area.Bottom()}, a, found[:0])
		for _, t := range found {
			r.grid.mark(Rect{x - 1, t.from, 2, t.to - t.from}, shared, uprightAxis)
		}
	}
}

func (g *grid) state(p Point, heading int) int {
	column, _ := slices.BinarySearch(g.xs, p.X)
	row, _ := slices.BinarySearch(g.ys, p.Y)
	return (row*len(g.xs)+column)*4 + heading
}

func (g *grid) point(state int) Point { return Point{g.xs[state/4%len(g.xs)], g.ys[state/4/len(g.xs)]} }

// advance returns the state one point further on, and the cost of getting there.
func (g *grid) advance(state, heading int) (next, cost int, ok bool) {
	column, row := state/4%len(g.xs)+headings[heading].X, state/4/len(g.xs)+headings[heading].Y
	if column < 0 || row < 0 || column == len(g.xs) || row == len(g.ys) {
		return 0, 0, false
	}
	next = (row*len(g.xs)+column)*4 + heading
	w := g.ways[heading%2][min(state, next)/4]
	cost = Distance(g.point(state), g.point(next))
	if w&shared != 0 {
		cost *= sharingFactor
	} else if w&forked != 0 {
		cost /= 2
	}
	if heading != state%4 {
		cost += bendCost
	}
	return next, cost, w&blocked == 0
}

func (g *grid) cheapest(starts, goals [4]port) []Point {
	var ends [4]int
	for i, goal := range goals {
		ends[i] = g.state(goal.Point, (goal.heading+2)%4)
	}
	target := span(goals[0].Point, goals[1].Point).union(span(goals[2].Point, goals[3].Point))
	reach := func(state, parent, cost int) {
		at := g.point(state)
		if i := slices.Index(ends[:], state); i >= 0 {
			cost += goals[i].cost()
		}
		if g.cost[state] != 0 && int(g.cost[state]) <= cost {
			return
		}
		g.cost[state], g.parent[state] = int32(cost), int32(parent)
		remaining := max(0, target.X-at.X, at.X-target.Right()) + max(0, target.Y-at.Y, at.Y-target.Bottom())
		heap.Push(&g.queue, candidate{state, cost, cost + remaining})
	}
	for _, start := range starts {
		reach(g.state(start.Point, start.heading), -1, 1+start.cost())
	}
	for len(g.queue) > 0 {
		c := heap.Pop(&g.queue).(candidate)
		if c.cost > int(g.cost[c.state]) {
			continue
		}
		if slices.Contains(ends[:], c.state) {
			return g.corners(c.state)
		}
		for heading := range headings {
			next, cost, ok := g.advance(c.state, heading)
			turns := heading != c.state%4
			if !ok || heading == (c.state+2)%4 || (turns && g.parent[c.state] < 0) {
				continue
			}
			if turns && g.grazes(c.state, starts, goals) {
				cost += grazeCost
			}
			reach(next, c.state, c.cost+cost)
		}
	}
	return nil
}

// grazes reports whether a point is right beside one of the two cards.
func (g *grid) grazes(state int, starts, goals [4]port) bool {
	at := g.point(state)
	near := func(p [4]port) bool {
		return at.X > p[2].X-laneSpacing-1 && at.X < p[0].X+laneSpacing+1 && at.Y > p[3].Y-laneSpacing-1 && at.Y < p[1].Y+laneSpacing+1
	}
	return near(starts) || near(goals)
}

func (g *grid) corners(state int) []Point {
	route := []Point{g.point(state)}
	for g.parent[state] >= 0 {
		parent := int(g.parent[state])
		if parent%4 != state%4 || g.parent[parent] < 0 {
			route = append(route, g.point(parent))
		}
		state = parent
	}
	slices.Reverse(route)
	return route
}

type candidate struct{ state, cost, estimate int }

// queue is a heap of candidates, the most promising first.
type queue []candidate

func (q *queue) Len() int           { return len(*q) }
func (q *queue) Less(i, j int) bool { return (*q)[i].estimate < (*q)[j].estimate }
func (q *queue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(c any)         { *q = append(*q, c.(candidate)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
