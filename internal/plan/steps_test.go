package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"libretto/internal/plan"
)

func TestStepsWaitForRunTimeValues(t *testing.T) {
	p := mustPlan(t, plan.Request{Template: service(t, `
  node_templates:
    a: {type: App, properties: {name: {$get_attribute: [b, ip]}}}
    b: {type: App, requirements: [host: c]}
    c: {type: App, properties: {name: {$get_attribute: [b, ip]}}}`)})
	wantStages(t, p.Steps, "c", "b", "a")
}

func TestHostingCycleHasNoPlan(t *testing.T) {
	mustFail(t, plan.Request{Template: service(t, `
  node_templates:
    a: {type: App, requirements: [host: {}]}
    b: {type: App, requirements: [host: a]}`)}, "none can start: a → b → a")
}

// However nodes connect to each other, each gets one step, after its host's.
func TestStepsRespectHosting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		const size = 12
		var body strings.Builder
		body.WriteString("\n  node_templates:")
		for _, i := range random.Perm(size) {
			requirements := fmt.Sprintf("db: n%d, db: n%d", (i+1+random.IntN(size-1))%size, (i+1+random.IntN(size-1))%size)
			if i > 0 {
				requirements += fmt.Sprintf(", host: n%d", random.IntN(i))
			}
			fmt.Fprintf(&body, "\n    n%d: {type: Db, requirements: [%s]}", i, requirements)
		}
		p := mustPlan(t, plan.Request{Template: service(t, body.String())})
		steps := map[string]*plan.Step{}
		for _, step := range p.Steps {
			for _, id := range step.After {
				if steps[id] == nil || steps[id].Stage >= step.Stage {
					t.Fatalf("%s is not before %s in %s", id, step.ID, body.String())
				}
			}
			steps[step.ID] = step
		}
		for _, r := range p.Relationships {
			if r.Hosting && !slices.Contains(steps[r.Source].After, r.Target) {
				t.Fatalf("%s does not wait for its host in %s", r.Source, body.String())
			}
		}
	}
}

func TestWorkflow(t *testing.T) {
	p := mustPlan(t, plan.Request{Template: simple(t, `
  node_templates:
    a: {type: tosca.nodes.Compute}
    b: {type: tosca.nodes.Compute}
  groups:
    both: {type: tosca.groups.Root, members: [a, b]}
  workflows:
    restart:
      steps:
        start: {target: both, activities: [call_operation: Standard.start, set_state: started]}
        stop_a: {target: a, activities: [call_operation: Standard.stop], on_success: [start], on_failure: [give_up]}
        stop_b: {target: b, activities: [call_operation: Standard.stop], on_success: [start]}
        give_up: {target: a, activities: [set_state: error]}`)})
	steps := p.Workflows[0].Steps
	wantStages(t, steps, "stop_a stop_b", "start give_up")
	wantText(t, []any{steps[2].Nodes, steps[2].After, steps[2].Operations[1].Name, steps[3].OnFailureOf}, "[[a b] [stop_a stop_b] set_state started [stop_a]]")
	wantText(t, p.Groups[0].Nodes, "[a b]")
}
