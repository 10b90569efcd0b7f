// Package svg draws arranged pictures: on the designer's canvas, in catalog, review and service pages, and as files.
//
// The markup carries the light colours as attributes, so that an exported file needs no style sheet.
// In a page, diagram.css overrides them with the theme's.
package svg

import (
	"fmt"
	"strings"

	"libretto/designer/diagram"
	"libretto/internal/tosca"
)

// The colours of an exported file.
const (
	paper     = "#ffffff"
	hostPaper = "#f6f7f9"
	border    = "#c9ced6"
	ink       = "#1b1f27"
	faintInk  = "#5b6472"
	lineInk   = "#7d8696"
)

const (
	margin       = 24 // around a picture, for stacks, badges and shadows
	cornerRadius = 8  // of an arrow's bends
	headLength   = 8
	badgeSize    = 10
)

// look is the icon and the tint of a kind of card. An icon is one path on a grid of 24, and not
// a reference to a symbol, as a thousand <use> elements are slow to draw.
type look struct{ icon, colour string }

func lookOf(kind diagram.Kind) look {
	switch kind {
	case diagram.Compute:
		return look{"M5 3.5h14a2 2 0 0 1 2 2v3a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2v-3a2 2 0 0 1 2-2zm0 10h14a2 2 0 0 1 2 2v3a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2v-3a2 2 0 0 1 2-2zM7 7h.5M7 17h.5", "#2563eb"}
	case diagram.Container:
		return look{"M12 2.5l8.5 4.75v9.5L12 21.5l-8.5-4.75v-9.5zM3.5 7.25L12 12l8.5-4.75M12 12v9.500", "#0e7490"}
	case diagram.Software:
		return look{"M12 3l9.5 5L12 13 2.5 8zM2.5 12.5l9.5 5 9.5-5M2.5 16.5l9.5 5 9.5-5", "#7c3aed"}
	case diagram.Application:
		return look{"M5 4h14a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM3 9.5h18M6.5 6.75H7", "#be185d"}
	case diagram.Database:
		return look{"M4 6a8 3 0 0 1 16 0A8 3 0 0 1 4 6v12a8 3 0 0 0 16 0V6M4 12a8 3 0 0 0 16 0", "#047857"}
	case diagram.Storage:
		return look{"M3 13l3-8h12l3 8v5a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zh18M7 16.5h.5m3 0h.5", "#b45309"}
	case diagram.Network:
		return look{"M9.5 3h5v5h-5zM3 16h5v5H3zm13 0h5v5h-5zM12 8v4m-6.5 4v-4h13v4", "#0f766e"}
	case diagram.Security:
		return look{"M12 2.5l8 3V12c0 4.5-3.2 7.8-8 9.5-4.8-1.7-8-5-8-9.5V5.5zM9 12l2.2 2.2L15.5 10", "#c2410c"}
	case diagram.Generic:
	}
	return look{"M6 4h12a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zm3.5 5.5h5v5h-5z", faintInk}
}

// Icon is the path data of a kind's icon, to be stroked on a grid of 24.
func Icon(kind diagram.Kind) string { return lookOf(kind).icon }

func viewBox(p *diagram.Picture) string {
	r := p.Bounds.Grow(margin)
	return fmt.Sprintf("%d %d %d %d", r.X, r.Y, r.W, r.H)
}

func translate(x, y int) string { return fmt.Sprintf("translate(%d %d)", x, y) }

func cardClass(n *diagram.Node) string {
	classes := []string{"card-node"}
	if n.HasGuest {
		classes = append(classes, "is-host")
	}
	if n.Placeholder {
		classes = append(classes, "is-placeholder")
	}
	for _, mark := range []string{string(n.Severity), string(n.Change)} {
		if mark != "" {
			classes = append(classes, "is-"+mark)
		}
	}
	return strings.Join(classes, " ")
}

func arrowClass(e *diagram.Edge) string {
	if e.Change != "" {
		return "arrow is-" + string(e.Change)
	}
	return "arrow"
}

func cardPaper(n *diagram.Node) string {
	if n.HasGuest {
		return hostPaper
	}
	return paper
}

func severityColour(severity tosca.Severity) string {
	if severity == tosca.Error {
		return "#cf222e"
	}
	return "#9a6700"
}

// Describe says in words what a card shows, for its tooltip and for screen readers.
func Describe(n *diagram.Node) string {
	parts := []string{n.Title}
	if n.Subtitle != "" {
		parts = append(parts, n.Subtitle)
	}
	if n.Count != "" {
		parts = append(parts, "× "+n.Count)
	}
	if n.Change != "" {
		parts = append(parts, string(n.Change))
	}
	if n.Note != "" {
		parts = append(parts, string(n.Severity)+": "+n.Note)
	}
	return strings.Join(parts, ", ")
}

// badge is a pill on a card's upper edge.
type badge struct {
	text     string
	x, width int
}

// badges sets a card's pills from right to left.
func badges(n *diagram.Node) []badge {
	count := ""
	if n.Count != "" {
		count = "× " + diagram.Shorten(n.Count, 2*badgeSize)
	}
	var all []badge
	right := n.Box.W - 14
	for _, text := range []string{count, n.Badge, string(n.Change)} {
		if text != "" {
			width := diagram.TextWidth(text, badgeSize) + 12
			all = append(all, badge{text, right - width, width})
			right -= width + 4
		}
	}
	return all
}

// titleLine is the baseline of the title, which is centred where there is no subtitle.
func titleLine(n *diagram.Node) int {
	if n.Subtitle == "" {
		return 33
	}
	return 25
}

// arrowLine is the route with rounded bends, stopping short of the tip.
func arrowLine(route []diagram.Point) string {
	var d strings.Builder
	fmt.Fprintf(&d, "M%d %d", route[0].X, route[0].Y)
	for i := 1; i < len(route)-1; i++ {
		before, bend, after := route[i-1], route[i], route[i+1]
		radius := min(cornerRadius, diagram.Distance(before, bend)/2, diagram.Distance(bend, after)/2)
		in, out := bend.Toward(before, radius), bend.Toward(after, radius)
		fmt.Fprintf(&d, "L%d %dQ%d %d %d %d", in.X, in.Y, bend.X, bend.Y, out.X, out.Y)
	}
	end := route[len(route)-1].Toward(route[len(route)-2], headLength-1)
	fmt.Fprintf(&d, "L%d %d", end.X, end.Y)
	return d.String()
}

func arrowHead(route []diagram.Point) string {
	tip := route[len(route)-1]
	base := tip.Toward(route[len(route)-2], headLength)
	dx, dy := (base.Y-tip.Y)/2, (base.X-tip.X)/2
	return fmt.Sprintf("M%d %dL%d %dL%d %dz", tip.X, tip.Y, base.X+dx, base.Y+dy, base.X-dx, base.Y-dy)
}
