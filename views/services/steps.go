package serviceview

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"libretto/designer/diagram"
	"libretto/designer/edit"
	"libretto/internal/plan"
	"libretto/internal/prose"
)

// Beyond these, a graph of steps is too small to read, and only the list is shown.
const (
	mostDrawnSteps = 60
	mostInARow     = 6
)

// A task is one step or, as a stack, the like steps of a part's many instances.
type task struct {
	*plan.Step
	title string
	count int
	after []*task
}

// A schedule has the tasks of each stage, which can be done at the same time.
type schedule [][]*task

func scheduleOf(p *plan.Plan, steps []*plan.Step) schedule {
	const mostApart = 3
	type likeness struct {
		stage int
		id    string
	}
	like := func(step *plan.Step) likeness {
		return likeness{step.Stage, prose.Uncounted(step.ID)}
	}
	alike := map[likeness]int{}
	for _, step := range steps {
		alike[like(step)]++
	}
	var stages schedule
	stacks, tasks := map[likeness]*task{}, map[string]*task{}
	for _, step := range steps {
		key := like(step)
		t := stacks[key]
		if t == nil {
			t = &task{Step: step, title: stepParts(p, step.Nodes), count: 1}
			if alike[key] > mostApart && len(step.Nodes) == 1 {
				t.title, t.count = prose.Name(prose.Uncounted(step.Nodes[0])), alike[key]
				stacks[key] = t
			}
			for len(stages) < step.Stage {
				stages = append(stages, nil)
			}
			stages[step.Stage-1] = append(stages[step.Stage-1], t)
		}
		tasks[step.ID] = t
		for _, id := range step.After {
			if before := tasks[id]; before != nil && !slices.Contains(t.after, before) {
				t.after = append(t.after, before)
			}
		}
	}
	return stages
}

func stepParts(p *plan.Plan, ids []string) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = partName(id, p)
	}
	return strings.Join(names, ", ")
}

func (t *task) verb() string {
	switch t.Action {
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

func (t *task) String() string {
	if t.count > 1 {
		return fmt.Sprintf("%s %s × %d", t.verb(), t.title, t.count)
	}
	return t.verb() + " " + t.title
}

func (s schedule) drawable() bool {
	tasks := 0
	for _, stage := range s {
		if tasks += len(stage); tasks > mostDrawnSteps || len(stage) > mostInARow {
			return false
		}
	}
	return true
}

func (t *task) card(p *plan.Plan) *diagram.Node {
	card := &diagram.Node{ID: t.ID, Title: t.title, Subtitle: t.verb(), Placeholder: t.Action == "use" || t.Action == "wait"}
	if t.count > 1 {
		card.Count = strconv.Itoa(t.count)
	}
	if t.Action == "run" {
		card.Details = []string{prose.Name(t.ID)}
	}
	if len(t.Nodes) > 0 && p.Node(t.Nodes[0]) != nil {
		card.Kind = diagram.KindOf(p.Node(t.Nodes[0]).Lineage)
	}
	return card
}

// picture draws each stage as a row. An arrow that follows from others is left out.
func (s schedule) picture(p *plan.Plan) *diagram.Picture {
	pic := &diagram.Picture{}
	earlier := map[*task]map[*task]bool{}
	for _, t := range slices.Concat(s...) {
		pic.Nodes, earlier[t] = append(pic.Nodes, t.card(p)), map[*task]bool{}
		for _, before := range t.after {
			maps.Copy(earlier[t], earlier[before])
		}
		for _, before := range t.after {
			if !earlier[t][before] {
				pic.Edges = append(pic.Edges, &diagram.Edge{From: before.ID, To: t.ID})
			}
			earlier[t][before] = true
		}
		for _, id := range t.OnFailureOf {
			if pic.Node(id) != nil {
				pic.Edges = append(pic.Edges, &diagram.Edge{From: id, To: t.ID, Label: "if it fails", Dashed: true})
			}
		}
	}
	(&diagram.Picture{Nodes: slices.Clone(pic.Nodes)}).Arrange(nil, nil) // which gives the cards their sizes
	pic.Arrange(s.rows(pic), nil)
	return pic
}

// rows places the cards of each stage side by side, centred below the stage before.
func (s schedule) rows(pic *diagram.Picture) diagram.Positions {
	const gap = 40
	positions, y := diagram.Positions{}, 0
	for _, stage := range s {
		width, height := -gap, 0
		for _, t := range stage {
			box := pic.Node(t.ID).Box
			width, height = width+box.W+gap, max(height, box.H)
		}
		x := -width / 2
		for _, t := range stage {
			positions[t.ID] = edit.Point{X: float64(x), Y: float64(y)}
			x += pic.Node(t.ID).Box.W + gap
		}
		y += height + gap
	}
	return positions
}
