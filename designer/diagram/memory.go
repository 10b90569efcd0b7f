package diagram

// memory is the previous picture, indexed. It is what keeps an edit from reshuffling the canvas.
type memory struct {
	nodes map[string]*Node
	edges map[string]*Edge
	roots []*Node
}

func remember(previous *Picture) memory {
	if previous == nil {
		return memory{}
	}
	m := memory{
		nodes: make(map[string]*Node, len(previous.Nodes)),
		edges: make(map[string]*Edge, len(previous.Edges)),
	}
	for _, node := range previous.Nodes {
		m.nodes[node.ID] = node
		if node.Host == "" {
			m.roots = append(m.roots, node)
		}
	}
	for _, edge := range previous.Edges {
		m.edges[edge.ID] = edge
	}
	return m
}

// placeRoots places the outermost cards: where they were put, else where they were, else where they fit.
func placeRoots(canvas *box, saved Positions, earlier memory) {
	var fresh []*box
	for _, b := range canvas.guests {
		b.pin(saved)
		if b.placed {
			continue
		}
		if at, ok := earlier.placeOf(b); ok {
			b.put(at)
		} else {
			fresh = append(fresh, b)
		}
	}
	earlier.followRename(canvas, fresh)
	placeRest(canvas, outerSpacing)
}

// placeOf finds where b was. A new host takes the place of the card that it has taken in.
func (m memory) placeOf(b *box) (Point, bool) {
	if was := m.nodes[b.ID]; was != nil {
		return was.Box.corner(), was.Host == ""
	}
	for _, guest := range b.guests {
		if at, ok := m.placeOf(guest); ok {
			return at, true
		}
	}
	return Point{}, false
}

// followRename takes one card gone and one card new for a rename, as when a name is typed over in the source.
func (m memory) followRename(canvas *box, fresh []*box) {
	if len(fresh) != 1 {
		return
	}
	present := make(map[string]bool, len(canvas.guests))
	for _, b := range canvas.guests {
		present[b.ID] = true
	}
	var gone []*Node
	for _, node := range m.roots {
		if !present[node.ID] {
			gone = append(gone, node)
		}
	}
	if len(gone) == 1 {
		fresh[0].put(gone[0].Box.corner())
	}
}

// disturbed lists the cards of p that are new, or have moved or grown.
func (m memory) disturbed(p *Picture) []Rect {
	var rects []Rect
	for _, node := range p.Nodes {
		if !m.unmoved(node) {
			rects = append(rects, node.Box)
		}
	}
	return rects
}

func (m memory) unmoved(node *Node) bool {
	was := m.nodes[node.ID]
	return was != nil && was.Box == node.Box
}

// keepRoute gives a its previous route, if its ends have stayed and nothing has come in its way.
func (m memory) keepRoute(a *arrow, disturbed []Rect) bool {
	was := m.edges[a.ID]
	if was == nil || was.From != a.From || was.To != a.To || was.Label != a.Label ||
		!m.unmoved(a.tail.Node) || !m.unmoved(a.head.Node) || crosses(was.Route, disturbed) {
		return false
	}
	a.Route, a.LabelAt = was.Route, was.LabelAt
	return true
}
