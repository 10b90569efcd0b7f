package diagram

import (
	"fmt"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// maxDetails is how many clauses of a filter a card lists.
const maxDetails = 4

// The badges of nodes that a service does not create itself.
const (
	selectedBadge    = "from inventory"
	substitutedBadge = "from catalog"
)

// FromTemplate draws a template's nodes and requirements, without its problems.
func FromTemplate(t *tosca.Template) *Picture {
	p := &Picture{Nodes: make([]*Node, 0, t.Nodes.Len())}
	kinds := make(map[*tosca.Type]Kind)
	for _, node := range t.Nodes.All() {
		card := cardOf(node, kinds)
		p.Nodes = append(p.Nodes, card)
		host := node.Host()
		for i, requirement := range node.Requirements {
			if requirement == host && host.Target != node {
				card.Host = host.Target.Name
				// With one on each copy of the host, the host's stack says it all.
				if host.Index != nil && card.Count == countText(host.Target.Count) {
					card.Count = ""
				}
				continue
			}
			p.addRequirement(node, requirement, countNamed(node.Requirements[:i], requirement.Name))
		}
	}
	return p
}

func countNamed(requirements []*tosca.Requirement, name string) int {
	count := 0
	for _, r := range requirements {
		if r.Name == name {
			count++
		}
	}
	return count
}

// cardOf makes a node's card. It notes the kinds of the types that it meets, as many nodes share one.
func cardOf(node *tosca.Node, kinds map[*tosca.Type]Kind) *Node {
	card := &Node{ID: node.Name, Title: node.Name, Count: countText(node.Count)}
	if node.Type == nil {
		// While its import is missing, the name as written is all that is known of the type.
		written := tosca.Metadata{YAML: node.YAML}.Get("type").Text()
		card.Subtitle, card.Kind = TypeLabel(written), KindOf([]string{written})
	} else {
		if _, met := kinds[node.Type]; !met {
			kinds[node.Type] = KindOf(node.Type.Lineage())
		}
		card.Subtitle, card.Kind = TypeLabel(node.Type.ID), kinds[node.Type]
	}
	switch {
	case slices.Contains(node.Directives, tosca.Select):
		card.Badge, card.Placeholder = selectedBadge, true
		if node.Filter != nil {
			card.Details = filterLines(node.Filter)
		}
	case slices.Contains(node.Directives, tosca.Substitute):
		card.Badge = substitutedBadge
	}
	return card
}

func (p *Picture) addRequirement(node *tosca.Node, r *tosca.Requirement, index int) {
	edge := &Edge{
		ID:    fmt.Sprintf("%s → %s #%d", node.Name, r.Name, index),
		From:  node.Name,
		Label: r.Name,
		Index: index,
	}
	p.Edges = append(p.Edges, edge)
	if r.Target != nil {
		edge.To = r.Target.Name
		return
	}
	edge.To, edge.Dashed = edge.ID, true
	wanted := &Node{
		ID:          edge.ID,
		Title:       "any node",
		Subtitle:    "from the inventory",
		Placeholder: true,
		Dangling:    true,
		Details:     filterLines(r.Filters...),
		Count:       countText(r.Count),
	}
	switch {
	case r.NodeType != nil && r.NodeType.Parent != nil:
		wanted.Title, wanted.Kind = "any "+TypeLabel(r.NodeType.ID), KindOf(r.NodeType.Lineage())
	case r.CapabilityType != nil:
		wanted.Title, wanted.Kind = "any "+TypeLabel(r.CapabilityType.ID), KindOf(r.CapabilityType.Lineage())
	}
	if r.Optional {
		wanted.Badge = "optional"
	}
	p.Nodes = append(p.Nodes, wanted)
}

// countText words a count: the number, or the input that it comes from. One is not worth a word.
func countText(count *tosca.Expr) string {
	if count == nil {
		return ""
	}
	if value, ok := count.Constant(); ok {
		if value == int64(1) {
			return ""
		}
		return tosca.Format(value)
	}
	return inputIn(count, "n")
}

// inputIn names the first input that an expression reads.
func inputIn(e *tosca.Expr, otherwise string) string {
	for call := range e.Calls() {
		if name, ok := call.Input(); ok {
			return name
		}
	}
	return otherwise
}

// filterLines words each clause of a filter, as in "version ≥ 15".
func filterLines(filters ...*tosca.Expr) []string {
	var lines []string
	for _, rule := range tosca.Rules(filters...) {
		lines = append(lines, ruleText(rule))
	}
	if len(lines) > maxDetails {
		lines = append(lines[:maxDetails-1], fmt.Sprintf("and %d more conditions", len(lines)-maxDetails+1))
	}
	return lines
}

func ruleText(rule tosca.Rule) string {
	if rule.Clause.Func == "or" {
		var alternatives []string
		for _, clause := range rule.Clause.Args {
			alternatives = append(alternatives, strings.Join(filterLines(clause), " and "))
		}
		return strings.Join(alternatives, " or ")
	}
	op, subject, operand := rule.Op, rule.Subject, tosca.Format(rule.Operand)
	if op == "" && len(rule.Clause.Args) == 2 {
		op, subject, operand = rule.Clause.Func, rule.Clause.Args[0], inputIn(rule.Clause.Args[1], "…")
	}
	sign := operatorSign(op)
	if sign == "" || subject.Path == nil {
		return "a further condition"
	}
	name := subject.Path.Name
	if rule.Length {
		name = "length of " + name
	}
	return name + " " + sign + " " + operand
}

func operatorSign(op string) string {
	switch op {
	case "equal":
		return "="
	case "greater_than":
		return ">"
	case "greater_or_equal":
		return "≥"
	case "less_than":
		return "<"
	case "less_or_equal":
		return "≤"
	case "valid_values":
		return "in"
	case "matches":
		return "matches"
	}
	return ""
}

// MarkProblems marks each card with the worst of its problems.
func (p *Picture) MarkProblems(problems []tosca.Problem) {
	worst := make(map[string]tosca.Problem)
	for _, problem := range problems {
		if known, ok := worst[problem.Node]; !ok || (known.Severity != tosca.Error && problem.Severity == tosca.Error) {
			worst[problem.Node] = problem
		}
	}
	for _, node := range p.Nodes {
		if problem, ok := worst[node.ID]; ok {
			node.Severity, node.Note = problem.Severity, problem.Message
		}
	}
}
