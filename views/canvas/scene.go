// Package canvas is the designer page, and the picture that the server keeps up to date in it.
package canvas

import (
	"context"
	"hash/fnv"
	"reflect"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"libretto/designer"
	"libretto/designer/diagram"
	"libretto/designer/edit"
	"libretto/internal/tosca"
	"libretto/views/svg"
)

// mostFixed is how many problems are offered fixes. More would slow every edit, and nobody reads that far.
const mostFixed = 20

// Scene is what the editors in one room see. It remembers the last picture, so that
// an edit leaves the rest of the layout alone and sends only what has changed.
type Scene struct {
	snapshot *designer.Snapshot
	picture  *diagram.Picture
	problems []Problem
}

// Update is all of a scene, or what has changed in it.
type Update struct {
	Whole      bool        `json:"whole,omitempty"`
	Cards      []Card      `json:"cards,omitempty"` // hosts before their guests
	Arrows     []Arrow     `json:"arrows,omitempty"`
	GoneCards  []string    `json:"goneCards,omitempty"`
	GoneArrows []string    `json:"goneArrows,omitempty"`
	Renamed    []Rename    `json:"renamed,omitempty"`
	Problems   []Problem   `json:"problems,omitzero"` // nil if they are as before
	Missing    []tosca.Ref `json:"missing,omitempty"`
	Broken     bool        `json:"broken,omitempty"`
	// Palette changes whenever the template comes to know other node types.
	Palette string `json:"palette"`
}

// Card is a node of the picture, with its markup and what the page needs in order to handle it.
type Card struct {
	ID           string   `json:"id"`
	Host         string   `json:"host"`
	Title        string   `json:"title"`
	Type         string   `json:"type"`
	Description  string   `json:"description"`
	X            int      `json:"x"`
	Y            int      `json:"y"`
	W            int      `json:"w"`
	H            int      `json:"h"`
	Pinned       bool     `json:"pinned"`
	Dangling     bool     `json:"dangling"`
	Requirements []string `json:"requirements,omitempty"`
	SVG          string   `json:"svg,omitempty"` // left out for a card that has only moved
}

// Arrow is an edge of the picture, with its markup.
type Arrow struct {
	ID          string          `json:"id"`
	From        string          `json:"from"`
	To          string          `json:"to"`
	Requirement string          `json:"requirement"`
	Index       int             `json:"index"`
	Route       []diagram.Point `json:"route"`
	Line        string          `json:"line"`
	Label       string          `json:"label"`
}

// Problem is a problem with the operations that would put it right.
type Problem struct {
	tosca.Problem
	Fixes []edit.Fix `json:"fixes,omitempty"`
}

// Whole returns all of the scene at a snapshot.
func (s *Scene) Whole(snapshot *designer.Snapshot) any {
	s.advance(snapshot)
	update := s.changesSince(Scene{picture: &diagram.Picture{}})
	update.Whole = true
	return update
}

// Delta returns what has changed since the previous snapshot.
func (s *Scene) Delta(snapshot *designer.Snapshot) any {
	if s.snapshot == nil {
		return s.Whole(snapshot)
	}
	before := *s
	s.advance(snapshot)
	update := s.changesSince(before)
	update.Renamed = renames(before.snapshot.Good, snapshot.Good)
	return update
}

func (s *Scene) advance(snapshot *designer.Snapshot) {
	if snapshot == s.snapshot {
		return
	}
	previous := s.picture
	if s.snapshot != nil && startsAfresh(s.snapshot, snapshot) {
		previous = nil
	}
	if s.snapshot == nil || s.snapshot.Template != snapshot.Template {
		s.problems = problemsOf(snapshot.Template)
	}
	s.snapshot, s.picture = snapshot, diagram.FromTemplate(snapshot.Good)
	s.picture.MarkProblems(snapshot.Good.Problems)
	s.picture.Arrange(snapshot.Positions, previous)
}

// startsAfresh reports whether the last layout is better forgotten: all positions have been
// given up for an automatic layout, or a missing import has come and may change what nests in what.
func startsAfresh(before, after *designer.Snapshot) bool {
	return len(after.Positions) == 0 && (len(before.Positions) > 0 || len(after.Good.Missing) < len(before.Good.Missing))
}

func problemsOf(t *tosca.Template) []Problem {
	problems := make([]Problem, len(t.Problems))
	for i, problem := range t.Problems {
		problems[i].Problem = problem
		if i < mostFixed {
			problems[i].Fixes = edit.Fixes(t, problem)
		}
	}
	return problems
}

func (s *Scene) changesSince(before Scene) Update {
	update := Update{Missing: s.snapshot.Good.Missing, Broken: s.snapshot.Broken, Palette: paletteVersion(s.snapshot.Good)}
	if !reflect.DeepEqual(before.problems, s.problems) {
		update.Problems = s.problems
	}

	var nodes []*diagram.Node
	onlyMoved := map[*diagram.Node]bool{}
	nodes, update.GoneCards = compare(before.picture.Nodes, s.picture.Nodes,
		func(n *diagram.Node) string { return n.ID },
		func(was, n *diagram.Node) bool {
			same := reflect.DeepEqual(was, n) && slices.Equal(before.requirements(was), s.requirements(n))
			if !same {
				onlyMoved[n] = looksAlike(*was, *n)
			}
			return same
		})
	for _, n := range nodes {
		card := Card{
			ID: n.ID, Host: n.Host, Title: n.Title, Type: n.Subtitle, Description: svg.Describe(n),
			X: n.Box.X, Y: n.Box.Y, W: n.Box.W, H: n.Box.H,
			Pinned: n.Pinned, Dangling: n.Dangling, Requirements: s.requirements(n),
		}
		if !onlyMoved[n] {
			card.SVG = markup(svg.Card(n))
		}
		update.Cards = append(update.Cards, card)
	}

	var edges []*diagram.Edge
	edges, update.GoneArrows = compare(before.picture.Edges, s.picture.Edges,
		func(e *diagram.Edge) string { return e.ID },
		func(a, b *diagram.Edge) bool { return reflect.DeepEqual(a, b) })
	for _, e := range edges {
		update.Arrows = append(update.Arrows, Arrow{
			ID: e.ID, From: e.From, To: e.To, Requirement: e.Label, Index: e.Index,
			Route: e.Route, Line: markup(svg.Line(e)), Label: markup(svg.Label(e)),
		})
	}
	return update
}

// looksAlike reports whether two cards differ in nothing but their place.
func looksAlike(a, b diagram.Node) bool {
	a.Box.X, a.Box.Y, a.Pinned = b.Box.X, b.Box.Y, b.Pinned
	return reflect.DeepEqual(a, b)
}

// compare returns the parts that are new or different, and the IDs of those that have gone.
func compare[T any](before, after []T, id func(T) string, same func(a, b T) bool) (changed []T, gone []string) {
	left := make(map[string]T, len(before))
	for _, part := range before {
		left[id(part)] = part
	}
	for _, part := range after {
		if earlier, ok := left[id(part)]; !ok || !same(earlier, part) {
			changed = append(changed, part)
		}
		delete(left, id(part))
	}
	for id := range left {
		gone = append(gone, id)
	}
	return changed, gone
}

// requirements names what a card can be connected by. One that is found in the inventory has its connections already.
func (s *Scene) requirements(card *diagram.Node) []string {
	if node := s.snapshot.Good.Nodes.Get(card.ID); node != nil && node.Type != nil && !card.Placeholder {
		return node.Type.Requirements.Names()
	}
	return nil
}

func paletteVersion(t *tosca.Template) string {
	hash := fnv.New64a()
	for _, named := range t.Types(tosca.NodeType) {
		hash.Write([]byte(named.Name + "\n"))
	}
	return strconv.FormatUint(hash.Sum64(), 36)
}

func markup(part templ.Component) string {
	// The picture's components only write, and writing to memory does not fail.
	text, _ := templ.ToGoHTML(context.Background(), part)
	return string(text)
}
