// Package diagram turns templates and plans into pictures, and lays them out.
//
// Hosting is drawn as nesting, other relationships as labelled arrows, a dangling requirement as a
// dashed placeholder and a count as a stack of cards. The package knows geometry; markup is in views/svg.
package diagram

import (
	"libretto/designer/edit"
	"libretto/internal/tosca"
)

// Picture is a set of nested cards and the arrows between them. Arrange gives it its geometry.
type Picture struct {
	Nodes  []*Node // once arranged, each host comes before its guests
	Edges  []*Edge
	Bounds Rect
}

// Node is one card.
type Node struct {
	ID       string
	Host     string // ID of the card that this one is drawn inside, if any
	Title    string
	Subtitle string
	Kind     Kind

	Placeholder bool           // dashed: something to be found, not created
	Dangling    bool           // stands for a requirement, not for a node
	Details     []string       // extra lines, such as the clauses of a filter
	Count       string         // "3", or the name of an input; drawn as a stack
	Badge       string         // a word or two, such as "optional"
	Link        string         // where a click leads
	Severity    tosca.Severity // of its worst problem, if any
	Note        string         // what the severity is about
	Change      Change

	Box      Rect // set by Arrange, like the two below
	HasGuest bool
	Pinned   bool // has a saved position
}

// Edge is one arrow.
type Edge struct {
	ID       string // made from the ends and the label where empty
	From, To string
	Label    string // in a template's picture, the requirement
	Index    int    // which of the node's assignments of that requirement
	Dashed   bool
	Change   Change

	Route   []Point // set by Arrange: corners, from tail to head
	LabelAt Point   // the centre of the label
}

// Kind chooses a card's icon and tint.
type Kind string

// The kinds of card.
const (
	Generic     Kind = ""
	Compute     Kind = "compute"
	Container   Kind = "container"
	Software    Kind = "software"
	Application Kind = "application"
	Database    Kind = "database"
	Storage     Kind = "storage"
	Network     Kind = "network"
	Security    Kind = "security"
)

// Change marks how a card or arrow differs from an earlier version.
type Change string

// The changes that a review shows.
const (
	Added   Change = "added"
	Changed Change = "changed"
	Removed Change = "removed"
)

// Positions are the saved places of cards, by ID: the top left corner, from that of the host for a guest.
type Positions = map[string]edit.Point

// Node returns the card with the given ID, or nil.
func (p *Picture) Node(id string) *Node {
	for _, node := range p.Nodes {
		if node.ID == id {
			return node
		}
	}
	return nil
}

func (e *Edge) endsID() string { return e.From + " → " + e.Label + " → " + e.To }
