package diagram

import (
	"strconv"
	"strings"

	"libretto/internal/plan"
)

// maxInstances is how many nodes of one template are drawn one by one. More become a stack.
const maxInstances = 8

// FromPlan draws one level of a plan: the top, or what is inside the substituted node with the given id.
// What that level is connected to beyond itself is drawn dashed. If link is not nil, it gives the
// address that opens a substituted node.
func FromPlan(p *plan.Plan, inside string, link func(id string) string) *Picture {
	level := planLevel{
		inside:    inside,
		nodes:     make(map[string]*plan.Node, len(p.Nodes)),
		instances: make(map[nodeTemplate][]*plan.Node),
		cards:     make(map[string]*Node),
		link:      link,
	}
	for _, node := range p.Nodes {
		level.nodes[node.ID] = node
		if node.State != plan.Existing {
			level.instances[templateOf(node)] = append(level.instances[templateOf(node)], node)
		}
	}
	for _, node := range p.Nodes {
		if level.owns(node) {
			level.card(node)
		}
	}
	drawn := make(map[string]bool)
	for _, r := range p.Relationships {
		if edge := level.relate(r); edge != nil && !drawn[edge.endsID()] {
			drawn[edge.endsID()] = true
			level.picture.Edges = append(level.picture.Edges, edge)
		}
	}
	return &level.picture
}

// nodeTemplate is what the instances of one node template have in common.
type nodeTemplate struct{ parent, name string }

func templateOf(node *plan.Node) nodeTemplate { return nodeTemplate{node.Parent, node.Name} }

type planLevel struct {
	inside    string
	nodes     map[string]*plan.Node
	instances map[nodeTemplate][]*plan.Node
	cards     map[string]*Node
	link      func(id string) string
	picture   Picture
}

func (l *planLevel) owns(node *plan.Node) bool {
	return node.Parent == l.inside && node.State != plan.Existing
}

// visible returns the node that stands for id on this level: itself, or the substituted node around it.
func (l *planLevel) visible(id string) *plan.Node {
	node := l.nodes[id]
	for node != nil && node.Parent != l.inside && node.Parent != "" {
		node = l.nodes[node.Parent]
	}
	return node
}

// relate nests the source in the target, or returns the arrow between them. Either may be beside the point.
func (l *planLevel) relate(r *plan.Relationship) *Edge {
	source, target := l.visible(r.Source), l.visible(r.Target)
	if source == nil || target == nil || source == target || (!l.owns(source) && !l.owns(target)) {
		return nil
	}
	if source.ID == l.inside || target.ID == l.inside {
		return nil
	}
	from, to := l.card(source), l.card(target)
	if r.Hosting && source.ID == r.Source && (from.Host == "" || from.Host == to.ID) {
		from.Host = to.ID
		return nil
	}
	return &Edge{From: from.ID, To: to.ID, Label: r.Requirement, Dashed: to.Placeholder}
}

// card returns the card that shows node, and adds it on first use.
func (l *planLevel) card(node *plan.Node) *Node {
	title, count := node.Name, ""
	if instances := l.instances[templateOf(node)]; node.State != plan.Existing && len(instances) > maxInstances {
		node, count = instances[0], strconv.Itoa(len(instances))
	} else if node.State != plan.Existing {
		title = strings.TrimPrefix(node.ID, node.Parent+"/")
	}
	if card := l.cards[node.ID]; card != nil {
		return card
	}
	card := &Node{
		ID:          node.ID,
		Title:       title,
		Subtitle:    TypeLabel(node.Type),
		Kind:        KindOf(node.Lineage),
		Count:       count,
		Placeholder: !l.owns(node) || node.State == plan.Waiting,
	}
	if node.State != plan.Substituted {
		card.Badge = string(node.State)
	} else if l.link != nil {
		card.Link, card.Badge = l.link(node.ID), "open ›"
	}
	l.cards[node.ID] = card
	l.picture.Nodes = append(l.picture.Nodes, card)
	return card
}
