package diagram

import (
	"math"
	"slices"
)

// farthest is the largest coordinate of a saved position that is heeded. Browsers draw nothing much beyond it.
const farthest = 5_000_000

// box is a card while it is laid out. The canvas itself is a box without a node.
type box struct {
	*Node
	rect   Rect // from the corner of the host
	title  Rect // the header's size, and at last its place
	host   *box
	guests []*box
	links  []link // the arrows between different guests, or what they hold
	heads  int    // how many arrows end here
	depth  int
	placed bool
}

// link is an arrow as one host sees it: from and to are guests that are, or hold, its ends.
type link struct {
	from, to *box
	arrow    *arrow
}

// arrow is an edge with its ends looked up.
type arrow struct {
	*Edge
	tail, head *box
}

// Arrange gives every card a place and every arrow a route. Cards with a saved position keep it, unless
// they would cover another. With the previous picture of the same subject, all else stays where it was.
func (p *Picture) Arrange(saved Positions, previous *Picture) {
	canvas, boxes := p.nest()
	arrows := p.connect(boxes)
	for _, guest := range canvas.guests {
		guest.size(saved)
	}
	earlier := remember(previous)
	placeRoots(canvas, saved, earlier)

	p.Nodes = p.Nodes[:0]
	for _, guest := range canvas.guests {
		p.fix(guest, Point{})
	}
	routeAll(canvas, arrows, earlier, earlier.disturbed(p))
	p.measure()
}

// nest builds the tree of boxes. A host that is missing, or that would close a cycle, is dropped.
func (p *Picture) nest() (canvas *box, boxes map[string]*box) {
	canvas = &box{}
	boxes = make(map[string]*box, len(p.Nodes))
	all := make([]box, len(p.Nodes))
	for i, node := range p.Nodes {
		all[i].Node = node
		boxes[node.ID] = &all[i]
	}
	for i := range all {
		b := &all[i]
		b.host = boxes[b.Host]
		if b.Host == "" || b.host == nil || b.holds(b.host) {
			b.host, b.Host = canvas, ""
		}
		b.host.guests = append(b.host.guests, b)
	}
	canvas.setDepth(0)
	return canvas, boxes
}

func (b *box) setDepth(depth int) {
	b.depth = depth
	for _, guest := range b.guests {
		guest.setDepth(depth + 1)
	}
}

// holds reports whether other is b or lies inside it.
func (b *box) holds(other *box) bool {
	for ; other != nil; other = other.host {
		if other == b {
			return true
		}
	}
	return false
}

// root is the outermost card around b.
func (b *box) root() *box {
	for b.depth > 1 {
		b = b.host
	}
	return b
}

// connect drops the edges that lack an end, and tells each host of the arrows among its guests.
func (p *Picture) connect(boxes map[string]*box) []*arrow {
	p.Edges = slices.DeleteFunc(p.Edges, func(e *Edge) bool { return boxes[e.From] == nil || boxes[e.To] == nil })
	arrows := make([]*arrow, len(p.Edges))
	for i, edge := range p.Edges {
		if edge.ID == "" {
			edge.ID = edge.endsID()
		}
		a := &arrow{Edge: edge, tail: boxes[edge.From], head: boxes[edge.To]}
		arrows[i] = a
		a.head.heads++
		from, to := a.tail, a.head
		for from.host != to.host {
			if from.depth > to.depth {
				from = from.host
			} else {
				to = to.host
			}
		}
		if from != to {
			from.host.links = append(from.host.links, link{from, to, a})
		}
	}
	return arrows
}

// size arranges the guests of b, and makes it large enough to hold them.
func (b *box) size(saved Positions) {
	b.title = b.header()
	b.rect = Rect{W: max(minCardWidth, b.title.W), H: b.title.H}
	b.HasGuest = len(b.guests) > 0
	if !b.HasGuest {
		return
	}
	for _, guest := range b.guests {
		guest.size(saved)
		guest.pin(saved)
	}
	placeRest(b, innerSpacing)
	squeeze(b.guests)
	inside := extent(b.guests)
	shift(b.guests, hostPadding-inside.X, b.title.H-inside.Y)
	b.rect.W = max(b.rect.W, inside.W+2*hostPadding)
	b.rect.H += inside.H + hostPadding
	b.widen(b.rect.W)
}

// widen sets the width of b. Guests that stand in one column fill it.
func (b *box) widen(width int) {
	b.rect.W = width
	if slices.ContainsFunc(b.guests, func(guest *box) bool { return guest.rect.X != hostPadding }) {
		return
	}
	for _, guest := range b.guests {
		guest.widen(width - 2*hostPadding)
	}
}

func (b *box) pin(saved Positions) {
	at, ok := saved[b.ID]
	b.Pinned = ok && max(math.Abs(at.X), math.Abs(at.Y)) <= farthest
	if b.Pinned {
		b.put(Point{int(math.Round(at.X)), int(math.Round(at.Y))})
	}
}

func (b *box) put(at Point) {
	b.rect.moveTo(at)
	b.placed = true
}

// fix turns the places of b and its guests into places on the canvas, and lists them in painting order.
func (p *Picture) fix(b *box, origin Point) {
	b.Box = Rect{origin.X + b.rect.X, origin.Y + b.rect.Y, b.rect.W, b.rect.H}
	b.title.moveTo(b.Box.corner())
	p.Nodes = append(p.Nodes, b.Node)
	for _, guest := range b.guests {
		p.fix(guest, b.Box.corner())
	}
}

func (p *Picture) measure() {
	p.Bounds = Rect{}
	if len(p.Nodes) == 0 {
		return
	}
	p.Bounds = p.Nodes[0].Box
	for _, node := range p.Nodes {
		p.Bounds = p.Bounds.union(node.Box)
	}
	for _, edge := range p.Edges {
		p.Bounds = p.Bounds.union(edge.LabelBox())
		for _, corner := range edge.Route {
			p.Bounds = p.Bounds.union(span(corner, corner))
		}
	}
}

func extent(boxes []*box) Rect {
	all := boxes[0].rect
	for _, b := range boxes[1:] {
		all = all.union(b.rect)
	}
	return all
}

func shift(boxes []*box, dx, dy int) {
	for _, b := range boxes {
		b.rect.X += dx
		b.rect.Y += dy
	}
}
