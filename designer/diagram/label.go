package diagram

import "slices"

// labelCell is the side of the cells that labels are indexed by. No label is wider.
const labelCell = 256

// placeLabel puts the label on the route, as near the head as it can without covering anything.
func (r *router) placeLabel(a *arrow) {
	if r.shareLabel(a) {
		return
	}
	spots := a.labelSpots()
	if a.LabelAt = spots[0]; r.effort >= mostEffort {
		return
	}
	area := span(a.Route[0], a.Route[0])
	for _, corner := range a.Route {
		area = area.union(span(corner, corner))
	}
	walls := r.walls(a, area.Grow(maxLabelWidth))
	least := -1
	for _, spot := range spots {
		cost := r.labelCost(a, spot, walls)
		if least < 0 || cost < least {
			a.LabelAt, least = spot, cost
		}
		if cost == 0 {
			break
		}
	}
	r.addLabel(a)
}

// shareLabel lets a use the label of an arrow that it has joined, if the two say the same.
func (r *router) shareLabel(a *arrow) bool {
	last := span(a.Route[len(a.Route)-2], a.Route[len(a.Route)-1])
	for _, other := range r.labelsNear(a.Route[len(a.Route)-1]) {
		if other.head == a.head && other.Label == a.Label && last.union(span(other.LabelAt, other.LabelAt)) == last {
			a.LabelAt = other.LabelAt
			return true
		}
	}
	return false
}

// labelSpots lists places along the route, from the head back: on level lines first, where text reads best.
func (a *arrow) labelSpots() []Point {
	const headRoom, mostPerLine = 14, 8
	var level, upright []Point
	longest := 0
	for i := len(a.Route) - 1; i > 0; i-- {
		from, to := a.Route[i-1], a.Route[i]
		length, middle := Distance(from, to), Point{(from.X + to.X) / 2, (from.Y + to.Y) / 2}
		half := a.labelWidth() / 2
		if from.Y != to.Y || length < 2*half+headRoom {
			if length > longest {
				upright, longest = slices.Insert(upright, 0, middle), length
			} else {
				upright = append(upright, middle)
			}
			continue
		}
		if len(a.Route) == 2 {
			level = append(level, middle)
		}
		back := (from.X - to.X) / length
		for n, offset := 0, half+headRoom; n < mostPerLine && offset+half <= length; n, offset = n+1, offset+2*gridStep {
			level = append(level, Point{to.X + back*offset, to.Y})
		}
		level = append(level, middle)
	}
	return append(level, upright...)
}

// labelCost weighs what a label at spot would cover: cards and labels are worse than lines.
func (r *router) labelCost(a *arrow, spot Point, walls []Rect) int {
	rect := a.labelBoxAt(spot)
	cost := 0
	if slices.ContainsFunc(walls, rect.overlaps) {
		cost += 8
	}
	for _, end := range []*box{a.tail, a.head} {
		for host := end.host; host.Node != nil; host = host.host {
			if rect.overlaps(host.Box) && host.Box.union(rect) != host.Box {
				cost++
			}
		}
	}
	for _, other := range r.labelsNear(spot) {
		if other.LabelBox().overlaps(rect) {
			cost += 8
		}
	}
	return cost + r.linesUnder(rect, a)
}

// linesUnder counts the lines through rect that a's label does not describe.
func (r *router) linesUnder(rect Rect, a *arrow) int {
	count := 0
	for axis, bounds := range [2]Rect{rect, {rect.Y, rect.X, rect.H, rect.W}} {
		for key := snap(bounds.Y); key <= snap(bounds.Bottom()); key += gridStep {
			for _, t := range r.tracks[axis][key] {
				described := t.arrow == a || (axis == levelAxis && t.arrow.Label == a.Label)
				if !described && (Rect{t.from, t.at, t.to - t.from, 0}).overlaps(bounds) {
					count++
				}
			}
		}
	}
	return min(count, 4)
}

func cellOf(p Point) Point { return Point{p.X / labelCell, p.Y / labelCell} }

func (r *router) addLabel(a *arrow) {
	if a.Label == "" {
		return
	}
	cell := cellOf(a.LabelAt)
	sameText := func(other *arrow) bool { return other.LabelAt == a.LabelAt && other.Label == a.Label }
	if !slices.ContainsFunc(r.labels[cell], sameText) {
		r.labels[cell] = append(r.labels[cell], a)
	}
}

func (r *router) labelsNear(p Point) []*arrow {
	var near []*arrow
	cell := cellOf(p)
	for x := cell.X - 1; x <= cell.X+1; x++ {
		for y := cell.Y - 1; y <= cell.Y+1; y++ {
			near = append(near, r.labels[Point{x, y}]...)
		}
	}
	return near
}
