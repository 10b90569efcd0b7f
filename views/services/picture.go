package serviceview

import (
	"fmt"
	"slices"
	"strings"

	"libretto/catalog/service"
	"libretto/designer/diagram"
	"libretto/designer/edit"
	"libretto/internal/plan"
	"libretto/views/items"
)

// mostDrawnSteps is the number of steps beyond which a graph is too small to read.
const mostDrawnSteps = 60

// picture draws one level of a plan. link, which may be nil, gives the address that opens a part.
func picture(source *service.Source, p *plan.Plan, inside string, link func(id string) string) *diagram.Picture {
	pic := diagram.FromPlan(p, inside, link).Plain()
	for _, card := range pic.Nodes {
		if !strings.HasPrefix(card.ID, plan.InventoryPrefix) {
			card.Title = counted(card.Title)
		}
	}
	if inside == "" {
		return items.Arranged(pic, source.Content)
	}
	pic.Arrange(nil, nil)
	return pic
}

// trail returns the ids of the parts that lead to one inside others, and its own.
func trail(p *plan.Plan, id string) []string {
	var ids []string
	for n := p.Node(id); n != nil; n = p.Node(n.Parent) {
		ids = append(ids, n.ID)
	}
	slices.Reverse(ids)
	return ids
}

func stepVerb(step *plan.Step) string {
	switch step.Action {
	case "use":
		return "Use"
	case "wait":
		return "Wait for"
	case "assemble":
		return "Put together"
	case "run":
		return "Work on"
	default:
		return "Create"
	}
}

func stepParts(p *plan.Plan, step *plan.Step) string {
	names := make([]string, len(step.Nodes))
	for i, id := range step.Nodes {
		names[i] = partName(id, p)
	}
	return strings.Join(names, ", ")
}

// stages groups steps by what can be done at the same time.
func stages(steps []*plan.Step) [][]*plan.Step {
	var all [][]*plan.Step
	for _, step := range steps {
		for len(all) < step.Stage {
			all = append(all, nil)
		}
		all[step.Stage-1] = append(all[step.Stage-1], step)
	}
	return all
}

// stepsPicture draws each stage as a row.
func stepsPicture(p *plan.Plan, steps []*plan.Step) *diagram.Picture {
	pic := &diagram.Picture{}
	for _, step := range steps {
		card := &diagram.Node{
			ID: step.ID, Title: stepParts(p, step), Subtitle: fmt.Sprintf("%d · %s", step.Stage, stepVerb(step)),
			Placeholder: step.Action == "use" || step.Action == "wait",
		}
		if step.Action == "run" {
			card.Details = []string{spaced(step.ID)}
		}
		if len(step.Nodes) > 0 && p.Node(step.Nodes[0]) != nil {
			card.Kind = diagram.KindOf(p.Node(step.Nodes[0]).Lineage)
		}
		pic.Nodes = append(pic.Nodes, card)
		for _, before := range step.After {
			pic.Edges = append(pic.Edges, &diagram.Edge{From: before, To: step.ID})
		}
		for _, before := range step.OnFailureOf {
			pic.Edges = append(pic.Edges, &diagram.Edge{From: before, To: step.ID, Label: "if it fails", Dashed: true})
		}
	}
	pic.Arrange(nil, nil) // which gives the cards their sizes
	pic.Arrange(inRows(pic, stages(steps)), nil)
	return pic
}

// inRows places the cards of each stage side by side, centred below the stage before.
func inRows(pic *diagram.Picture, stages [][]*plan.Step) diagram.Positions {
	const gap, rowGap = 24, 48
	positions, y := diagram.Positions{}, 0
	for _, stage := range stages {
		width, height := -gap, 0
		for _, step := range stage {
			box := pic.Node(step.ID).Box
			width, height = width+box.W+gap, max(height, box.H)
		}
		x := -width / 2
		for _, step := range stage {
			positions[step.ID] = edit.Point{X: float64(x), Y: float64(y)}
			x += pic.Node(step.ID).Box.W + gap
		}
		y += height + rowGap
	}
	return positions
}
