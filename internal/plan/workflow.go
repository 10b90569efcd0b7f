package plan

import (
	"maps"

	"libretto/internal/tosca"
)

func (p *planner) workflow(s *scope, def *tosca.Workflow) *Workflow {
	w := &Workflow{Name: s.prefix + def.Name, Description: def.Description}
	if def.Implementation != nil && def.Implementation.Primary != nil {
		w.Implementation = Location(def.Implementation.Primary)
	}
	// A workflow's own inputs are given when it is run.
	inside := *s
	inside.inputs = maps.Clone(s.inputs)
	for _, name := range def.Inputs.Names() {
		inside.inputs[name] = pending("it is given when workflow %q is run", w.Name)
	}
	tasks := make([]*task, def.Steps.Len())
	byName := make(map[string]*task, len(tasks))
	for i, step := range def.Steps.Values() {
		tasks[i] = &task{step: p.workflowStep(s, &inside, step)}
		byName[step.Name] = tasks[i]
	}
	for i, step := range def.Steps.Values() {
		lead := func(names []string, failure bool) {
			for _, name := range names {
				if next := byName[name]; next != nil {
					next.edges = append(next.edges, edge{to: tasks[i], strength: cannotYield, failure: failure})
				}
			}
		}
		lead(step.OnSuccess, false)
		lead(step.OnFailure, true)
	}
	w.Steps = sequence(tasks, func(_ strength, loop []*task) {
		p.warn(problemAt(def.Origin, nil, "workflow %q loops, and is shown as if it ran once: %s", w.Name, describeLoop(loop)))
	})
	return w
}

// workflowStep computes the inputs of activities in the scope inside, which knows the workflow's inputs.
func (p *planner) workflowStep(s, inside *scope, def *tosca.WorkflowStep) *Step {
	step := &Step{ID: def.Name, Action: "run"}
	var targets []*tosca.Node
	switch {
	case def.Node != nil:
		targets = []*tosca.Node{def.Node}
	case def.Group != nil:
		targets = members(def.Group)
	}
	step.Nodes, _ = p.nodeIDs(s, targets...)
	f := &frame{planner: p, scope: inside}
	if len(step.Nodes) == 1 && len(targets) == 1 {
		only, _ := p.actual(&s.sets[targets[0]].instances[0])
		f.self = place{node: only}
	}
	for _, activity := range def.Activities {
		op := &Operation{Name: activity.Kind + " " + activity.Name, Target: def.Requirement}
		switch activity.Kind {
		case "call_operation":
			op.Name = activity.Name
		case "inline":
			op.Workflow = s.prefix + activity.Name
		}
		for name, a := range activity.Inputs.All() {
			f.giveInput(op, name, a.Value, a.Def, def.Origin)
		}
		step.Operations = append(step.Operations, op)
	}
	return step
}
