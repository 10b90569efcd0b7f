package plan

import (
	"errors"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// order derives one step for each node, after those of the nodes that it relies on.
func (p *planner) order() {
	all := slices.Concat(p.used, p.instances)
	steps, ids, tasks := make([]Step, len(all)), make([]string, len(all)), make([]*task, len(all))
	for i, inst := range all {
		ids[i] = inst.id
		steps[i] = Step{ID: inst.id, Action: inst.action(), Nodes: ids[i : i+1 : i+1]}
		if inst.template != nil && !inst.waiting {
			steps[i].Operations = p.operations(inst, setUp)
			steps[i].Teardown = p.operations(inst, takeDown)
		}
		inst.task.step, tasks[i] = &steps[i], &inst.task
	}
	for _, inst := range p.instances {
		inst.addEdges()
	}
	for _, inst := range p.instances {
		if outer := inst.scope.outer; outer != nil {
			outer.task.edges = append(outer.task.edges, edge{to: &inst.task, strength: cannotYield})
		}
	}
	warned := false
	p.plan.Steps = sequence(tasks, func(weakest strength, loop []*task) {
		switch {
		case weakest == cannotYield:
			_ = p.refuse(Problem{Node: loop[0].step.ID, Message: "these nodes each need the next to be there first, so none can start: " + describeLoop(loop)})
		case weakest == connects && !warned:
			warned = true
			p.warn(Problem{Node: loop[0].step.ID, Message: "these nodes rely on each other, so one is set up before its target is there: " + describeLoop(loop)})
		}
	})
}

func describeLoop(loop []*task) string {
	const most = 10
	var ids []string
	for _, t := range loop[:min(most, len(loop))] {
		ids = append(ids, t.step.ID)
	}
	if len(loop) > most {
		ids = append(ids, "…")
	}
	return strings.Join(append(ids, ids[0]), " → ")
}

func (inst *instance) action() string {
	switch {
	case inst.resource != nil:
		return "use"
	case inst.waiting:
		return "wait"
	case inst.inner != nil:
		return "assemble"
	}
	return "create"
}

func (inst *instance) addEdges() {
	t := &inst.task
	add := func(other *instance, s strength) {
		if other != inst && other.task.step != nil {
			t.edges = append(t.edges, edge{to: &other.task, strength: s})
		}
	}
	first := true // among the nodes of its scope
	for i := range inst.needs {
		r := inst.needs[i].requirement
		s := connects
		if r.IsHosting() || r.Relationship.Type != nil && r.Relationship.Type.ID == "tosca.relationships.DependsOn" {
			s = cannotYield
		}
		for _, l := range inst.needs[i].links {
			add(l.target, s)
			first = first && l.target.scope != inst.scope
		}
	}
	for _, other := range inst.reads {
		add(other, readsValue)
	}
	// What a substituted node waits for, its parts wait for.
	if outer := inst.scope.outer; outer != nil && first {
		t.edges = append(t.edges, outer.task.edges...)
	}
}

// The usual operations that set a node up and take it down, in their order.
var (
	setUp = []string{
		"create", "pre_configure_source", "pre_configure_target", "configure",
		"post_configure_source", "post_configure_target", "start", "add_target", "add_source",
	}
	takeDown = []string{"remove_target", "remove_source", "stop", "delete"}
)

// operations returns those of a node and of its relationships that have an
// implementation, in the order in which they run.
func (p *planner) operations(inst *instance, lifecycle []string) []*Operation {
	var list []*Operation
	if inst.inner != nil {
		for _, m := range inst.inner.template.Substitution.Operations {
			if slices.Contains(lifecycle, m.Operation) {
				list = append(list, &Operation{Name: m.Interface + "." + m.Operation, Workflow: inst.inner.prefix + m.Workflow})
			}
		}
	} else {
		list = p.appendOperations(list, lifecycle, place{node: inst}, inst.template.Interfaces.Values())
	}
	for i := range inst.needs {
		for _, l := range inst.needs[i].links {
			list = p.appendOperations(list, lifecycle, place{link: l}, l.need.requirement.Relationship.Interfaces.Values())
		}
	}
	position := func(op *Operation) int {
		return slices.Index(lifecycle, op.Name[strings.LastIndexByte(op.Name, '.')+1:])
	}
	slices.SortStableFunc(list, func(a, b *Operation) int { return position(a) - position(b) })
	return list
}

func (p *planner) appendOperations(list []*Operation, lifecycle []string, at place, interfaces []*tosca.Interface) []*Operation {
	for _, face := range interfaces {
		for _, def := range face.Operations.Values() {
			if def.Implementation == nil || def.Implementation.Primary == nil {
				continue
			}
			if !slices.Contains(lifecycle, def.Name) {
				continue
			}
			op := &Operation{Name: face.Name + "." + def.Name, Implementation: Location(def.Implementation.Primary), Definition: def}
			if at.link != nil {
				op.Target = at.link.target.id
			}
			f := &frame{planner: p, scope: at.owner().scope, node: at.owner(), self: at}
			for _, input := range slices.Concat(face.Inputs.Values(), def.Inputs.Values()) {
				f.giveInput(op, input.Name, input.Preset(), input, input.Origin)
			}
			list = append(list, op)
		}
	}
	return list
}

// giveInput computes an input of an operation. Libretto runs no operation, so
// one that cannot be computed does not stand in the way of a plan.
func (f *frame) giveInput(op *Operation, name string, e *tosca.Expr, def *tosca.Property, at tosca.Origin) {
	if e == nil {
		return
	}
	v, err := f.typed(e, def)
	switch {
	case errors.Is(err, errReported):
	case err != nil:
		f.warn(problemAt(at, f.node, "input %q of operation %s of %s %s", name, op.Name, f.self, err))
	case v.v != nil:
		op.Inputs = op.Inputs.with(name, v.shown())
	}
}

// Location returns an artifact's path in its bundle, or its address.
func Location(a *tosca.Artifact) string {
	switch {
	case a.Repository != "" && !strings.Contains(a.Location, "://"):
		return strings.TrimSuffix(a.Repository, "/") + "/" + strings.TrimPrefix(a.Location, "/")
	case a.File == nil || a.Path() == "":
		return a.Location
	}
	return a.Path()
}
