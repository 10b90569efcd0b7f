package diagram

import "cmp"

// Point is a place on the canvas, in CSS pixels at full zoom.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Toward returns the point at a distance from p, on the level or upright line that leads to other.
func (p Point) Toward(other Point, distance int) Point {
	return Point{p.X + cmp.Compare(other.X, p.X)*distance, p.Y + cmp.Compare(other.Y, p.Y)*distance}
}

// Rect is an upright rectangle.
type Rect struct {
	X, Y, W, H int
}

// Right is the x of the right side.
func (r Rect) Right() int { return r.X + r.W }

// Bottom is the y of the lower side.
func (r Rect) Bottom() int { return r.Y + r.H }

// Grow returns the rectangle with a margin on every side.
func (r Rect) Grow(margin int) Rect {
	return Rect{r.X - margin, r.Y - margin, r.W + 2*margin, r.H + 2*margin}
}

func (r Rect) corner() Point { return Point{r.X, r.Y} }

func (r *Rect) moveTo(p Point) { r.X, r.Y = p.X, p.Y }

// overlaps reports whether the insides meet. A rectangle without width or height stands for a line.
func (r Rect) overlaps(o Rect) bool {
	return r.X < o.Right() && o.X < r.Right() && r.Y < o.Bottom() && o.Y < r.Bottom()
}

func (r Rect) union(o Rect) Rect {
	x, y := min(r.X, o.X), min(r.Y, o.Y)
	return Rect{x, y, max(r.Right(), o.Right()) - x, max(r.Bottom(), o.Bottom()) - y}
}

// span is the rectangle with a and b at opposite corners.
func span(a, b Point) Rect {
	return Rect{min(a.X, b.X), min(a.Y, b.Y), abs(a.X - b.X), abs(a.Y - b.Y)}
}

// Distance is the length of a way from a to b along level and upright lines.
func Distance(a, b Point) int { return abs(a.X-b.X) + abs(a.Y-b.Y) }

func abs(n int) int { return max(n, -n) }

// gridStep is the spacing of the grid that cards are sized to, and that the canvas snaps to.
const gridStep = 8

// snapUp rounds a length up to the grid.
func snapUp(n int) int { return (n + gridStep - 1) &^ (gridStep - 1) }

// snap rounds a coordinate to the nearest grid line.
func snap(n int) int { return (n + gridStep/2) &^ (gridStep - 1) }
