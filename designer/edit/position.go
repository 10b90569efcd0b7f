package edit

import (
	"maps"
	"math"
	"slices"

	"libretto/internal/tosca"
)

// maxCoordinate bounds the canvas.
const maxCoordinate = 1e7

// Clamped returns the nearest point that is on the canvas.
func (p Point) Clamped() Point {
	clamp := func(v float64) float64 { return math.Max(-maxCoordinate, math.Min(maxCoordinate, v)) }
	return Point{X: clamp(p.X), Y: clamp(p.Y)}
}

func (e *editor) setPosition(node string, to *Point) {
	if to != nil {
		to = new(to.Clamped())
	}
	if delete(e.out.Change.Positions, node); !e.IsAt(node, to) {
		e.out.Change.Positions[node] = Swap[*Point]{From: e.Position(node), To: to}
	}
}

// placeable reports whether a name may have a position. The canvas also draws things that are not
// nodes, and goes on showing the nodes of a text that is broken, so not every name can be looked up.
func (e *editor) placeable(name string) bool {
	return name != "" && len(name) <= 4*MaxName && len(e.Positions)+len(e.out.Change.Positions) <= 4*tosca.MaxNodes
}

func (e *editor) move() error {
	positions := e.op.Positions
	if e.op.At != nil {
		positions = map[string]Point{e.op.Node: *e.op.At}
	}
	if len(positions) == 0 {
		return Refuse(Invalid, "Say which nodes move, and where to.")
	}
	for name, p := range positions {
		if !e.placeable(name) || !Unreadable(e.t) && !e.drawn(name) {
			return gone(KindNode, name)
		}
		e.setPosition(name, &p)
	}
	e.say("Move %s", countOf(slices.Collect(maps.Keys(positions))))
	return nil
}

// drawn reports whether name is a node, or something that the canvas names after one, such as the
// placeholder of a dangling requirement.
func (e *editor) drawn(name string) bool {
	for end := len(name); end > 0; end-- {
		if (end == len(name) || !isNameByte(name[end])) && e.t.Nodes.Has(name[:end]) {
			return true
		}
	}
	return false
}

func isNameByte(b byte) bool {
	return b == '_' || b == '-' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

func (e *editor) place() error {
	for name, p := range e.op.Positions {
		if e.Position(name) == nil && e.placeable(name) {
			e.setPosition(name, &p)
		}
	}
	return nil
}

func (e *editor) arrange() error {
	names := e.op.Nodes
	if len(names) == 0 {
		names = slices.Collect(maps.Keys(e.Positions))
	}
	for _, name := range names {
		e.setPosition(name, nil)
	}
	e.say("Arrange automatically")
	return nil
}
