package plan

// A task is a step while the steps are being put in order.
type task struct {
	step  *Step
	edges []edge

	progress progress
	next     int // the first edge that has not been followed
	depth    int // its place on the stack while it is running
	seenBy   *task
}

// An edge says that a task comes after another.
type edge struct {
	to       *task
	strength strength
	failure  bool // it comes after the other's failure
}

// strength decides which edge gives way in a cycle.
type strength uint8

const (
	dropped     strength = iota
	readsValue           // one node needs a run-time value of the other
	connects             // peers may well connect to each other
	cannotYield          // hosting, an explicit dependency, a workflow's order
)

// sequence gives each task's step its Stage and After, and returns the steps
// by stage. For each cycle it drops the weakest edge, after calling cycle with
// that edge's strength and the tasks, of which the first comes after the second.
func sequence(tasks []*task, cycle func(weakest strength, tasks []*task)) []*Step {
	var stack []*task
	push := func(t *task) {
		t.progress, t.depth = running, len(stack)
		stack = append(stack, t)
	}
	stages := 0
	for i := 0; i < len(tasks); {
		if len(stack) == 0 {
			if tasks[i].progress == done {
				i++
				continue
			}
			push(tasks[i])
		}
		t := stack[len(stack)-1]
		if t.next == len(t.edges) {
			stack = stack[:len(stack)-1]
			t.finish()
			stages = max(stages, t.step.Stage)
			continue
		}
		switch e := t.edges[t.next]; {
		case e.strength == dropped || e.to.progress == done:
			t.next++
		case e.to.progress == fresh:
			push(e.to)
		default:
			loop := stack[e.to.depth:]
			weakest := t
			for _, member := range loop {
				if member.following().strength < weakest.following().strength {
					weakest = member
				}
			}
			cycle(weakest.following().strength, loop)
			weakest.following().strength = dropped
			for _, unwound := range stack[weakest.depth+1:] {
				unwound.progress = fresh
			}
			stack = stack[:weakest.depth+1]
		}
	}
	return byStage(tasks, stages)
}

func (t *task) following() *edge { return &t.edges[t.next] }

func (t *task) finish() {
	t.progress, t.step.Stage = done, 1
	for _, e := range t.edges {
		if e.strength == dropped {
			continue
		}
		t.step.Stage = max(t.step.Stage, e.to.step.Stage+1)
		switch {
		case e.failure:
			t.step.OnFailureOf = append(t.step.OnFailureOf, e.to.step.ID)
		case e.to.seenBy != t:
			e.to.seenBy = t
			t.step.After = append(t.step.After, e.to.step.ID)
		}
	}
}

// byStage is a counting sort, which keeps the template's order within a stage.
func byStage(tasks []*task, stages int) []*Step {
	starts := make([]int, stages+2)
	for _, t := range tasks {
		starts[t.step.Stage+1]++
	}
	for stage := 1; stage < len(starts); stage++ {
		starts[stage] += starts[stage-1]
	}
	steps := make([]*Step, len(tasks))
	for _, t := range tasks {
		steps[starts[t.step.Stage]] = t.step
		starts[t.step.Stage]++
	}
	return steps
}
