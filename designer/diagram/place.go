package diagram

import (
	"cmp"
	"math"
	"slices"
)

// spacing is the room left between cards that share a host.
type spacing struct {
	rows    int // between cards above one another
	columns int // between unconnected cards side by side
	aspect  float64
}

var (
	outerSpacing = spacing{rows: 48, columns: 64, aspect: 1.6}
	innerSpacing = spacing{rows: 16, columns: 16, aspect: 0.9}
)

// arrowRoom is the length of an arrow beside its label: the fork, the head and some line.
const arrowRoom = 56

// placeRest places the guests of host that have no place yet, and moves apart those that overlap.
func placeRest(host *box, space spacing) {
	placed := slices.DeleteFunc(slices.Clone(host.guests), func(b *box) bool { return !b.placed })
	if len(placed) > 0 {
		placeBesideNeighbours(host.links, separate(placed, space), space)
		placed = slices.DeleteFunc(slices.Clone(host.guests), func(b *box) bool { return !b.placed })
	}

	rest := slices.DeleteFunc(slices.Clone(host.guests), func(b *box) bool { return b.placed })
	if len(rest) == 0 {
		return
	}
	links := slices.DeleteFunc(slices.Clone(host.links), func(l link) bool { return l.from.placed || l.to.placed })
	var blocks [][]*box
	for _, part := range components(rest, links) {
		layOutInLayers(part, space)
		if host.Node == nil {
			fold(part, space)
		}
		blocks = append(blocks, part.boxes)
	}
	pack(blocks, space)
	if len(placed) > 0 {
		above := extent(placed)
		shift(rest, above.X, above.Bottom()+space.rows)
	}
}

// separate pushes each card that covers an earlier one to the right or down, whichever is shorter.
// Those with a saved position come first, and then those nearest the top left. A card that finds no
// room nearby loses its place.
func separate(boxes []*box, space spacing) *floor {
	slices.SortStableFunc(boxes, func(a, b *box) int {
		switch {
		case a.Pinned == b.Pinned:
			return cmp.Compare(a.rect.X+a.rect.Y, b.rect.X+b.rect.Y)
		case a.Pinned:
			return -1
		}
		return 1
	})
	taken := &floor{}
	for _, b := range boxes {
		b.rect, b.placed = taken.dodge(b.rect, 0, func(r *Rect, other Rect) {
			right, down := other.Right()-r.X, other.Bottom()-r.Y
			// The gaps are narrower than a layout's own, so that a push dies away after a few cards.
			if right < down {
				r.X += right + space.columns*3/2
			} else {
				r.Y += down + min(space.rows, clearance)
			}
		})
		if b.placed {
			taken.add(b.rect)
		}
	}
	return taken
}

// placeBesideNeighbours puts each new card that is connected to a placed one beside it, in the arrow's
// direction, if there is room nearby.
func placeBesideNeighbours(links []link, taken *floor, space spacing) {
	waiting := map[*box][]link{} // links between new cards, which count again once one end has a place
	for queue := slices.Clip(links); len(queue) > 0; queue = queue[1:] {
		l := queue[0]
		if l.from.placed == l.to.placed {
			if !l.from.placed {
				waiting[l.from], waiting[l.to] = append(waiting[l.from], l), append(waiting[l.to], l)
			}
			continue
		}
		b, at := l.to, Point{l.from.rect.Right() + l.gap(), l.from.rect.Y + l.drop()}
		if l.to.placed {
			b, at = l.from, Point{l.to.rect.X - l.gap() - l.from.rect.W, l.to.rect.Y - l.drop()}
		}
		b.rect.moveTo(at)
		if b.rect, b.placed = nearestFreeRow(b.rect, taken, space.rows); b.placed {
			taken.add(b.rect)
			queue = append(queue, waiting[b]...)
		}
	}
}

// nearestFreeRow moves a rectangle up or down to where it covers nothing.
func nearestFreeRow(from Rect, taken *floor, gap int) (Rect, bool) {
	up, upIsFree := taken.dodge(from, gap/2, func(r *Rect, other Rect) { r.Y = other.Y - gap - r.H })
	down, downIsFree := taken.dodge(from, gap/2, func(r *Rect, other Rect) { r.Y = other.Bottom() + gap })
	if upIsFree && (!downIsFree || from.Y-up.Y < down.Y-from.Y) {
		return up, true
	}
	return down, downIsFree
}

// gap is the distance between the link's cards that leaves room for its label.
func (l link) gap() int { return snapUp(l.arrow.labelWidth() + arrowRoom) }

// drop is how much lower than from the box to must be for the arrow to run level.
func (l link) drop() int { return offsetIn(l.arrow.tail, l.from) - offsetIn(l.arrow.head, l.to) }

func offsetIn(b, outer *box) int {
	y := 0
	for ; b != outer; b = b.host {
		y += b.rect.Y
	}
	return y
}

// component is a connected set of boxes.
type component struct {
	boxes []*box
	links []link
}

// components splits boxes into connected sets, in the order of their first members.
func components(boxes []*box, links []link) []*component {
	neighbours := make(map[*box][]*box)
	for _, l := range links {
		neighbours[l.from] = append(neighbours[l.from], l.to)
		neighbours[l.to] = append(neighbours[l.to], l.from)
	}
	var parts []*component
	partOf := make(map[*box]*component, len(boxes))
	for _, b := range boxes {
		if partOf[b] == nil {
			parts = append(parts, &component{})
			partOf[b] = parts[len(parts)-1]
			for queue := []*box{b}; len(queue) > 0; queue = queue[1:] {
				for _, next := range neighbours[queue[0]] {
					if partOf[next] == nil {
						partOf[next] = partOf[b]
						queue = append(queue, next)
					}
				}
			}
		}
		partOf[b].boxes = append(partOf[b].boxes, b)
	}
	for _, l := range links {
		partOf[l.from].links = append(partOf[l.from].links, l)
	}
	return parts
}

// pack sets blocks in rows, the tallest first, to fill a rectangle of about the wanted shape.
func pack(blocks [][]*box, space spacing) {
	type block struct {
		boxes []*box
		Rect
	}
	sized := make([]block, len(blocks))
	area, width := 0, 0
	for i, boxes := range blocks {
		sized[i] = block{boxes, extent(boxes)}
		area += (sized[i].W + space.columns) * (sized[i].H + space.rows)
		width = max(width, sized[i].W)
	}
	width = max(width, int(math.Sqrt(float64(area)*space.aspect)*1.15))
	slices.SortStableFunc(sized, func(a, b block) int { return cmp.Compare(b.H, a.H) })

	x, y, bottom := 0, 0, 0
	for _, b := range sized {
		if x+b.W > width {
			x, y = 0, bottom+space.rows
		}
		shift(b.boxes, x-b.X, y-b.Y)
		x += b.W + space.columns
		bottom = max(bottom, y+b.H)
	}
}

// squeeze closes wide empty bands between guests, so that a position from elsewhere cannot blow up a host.
func squeeze(boxes []*box) {
	squeezeAxis(boxes, maxLabelWidth+arrowRoom+2*gridStep, func(r *Rect) (*int, int) { return &r.X, r.W })
	squeezeAxis(boxes, HeaderHeight+2*hostPadding, func(r *Rect) (*int, int) { return &r.Y, r.H })
}

func squeezeAxis(boxes []*box, widest int, axis func(*Rect) (start *int, length int)) {
	start := func(b *box) int {
		at, _ := axis(&b.rect)
		return *at
	}
	sorted := slices.SortedFunc(slices.Values(boxes), func(a, b *box) int { return cmp.Compare(start(a), start(b)) })
	reach, closed := start(sorted[0]), 0
	for _, b := range sorted {
		at, length := axis(&b.rect)
		closed += max(0, *at-closed-reach-widest)
		*at -= closed
		reach = max(reach, *at+length)
	}
}
