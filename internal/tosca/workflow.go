package tosca

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

func (c *checker) readWorkflows() {
	workflows := c.template.Workflows.Values()
	bodies := make([]body, len(workflows))
	// Inputs come first, as one workflow may inline another.
	for i, w := range workflows {
		bodies[i] = c.body(w.YAML, &workflowGrammar, w.Name)
		c.inputs(bodies[i], &w.Inputs, inDefinition, &scope{})
	}
	for i, w := range workflows {
		b, sc := bodies[i], &scope{inputs: &w.Inputs}
		w.Description = b.description()
		c.outputs(b, &w.Outputs, inDefinition, sc)
		if n := b.get("precondition"); n != nil {
			w.Precondition = c.condition(n, "a precondition", sc)
		}
		for _, n := range c.list(b, "preconditions") {
			if target := field(n, "target"); isScalar(target) {
				c.nodeOrGroup(target)
			} else {
				c.fail(CodeMissingKey, n, "a precondition needs a value for \"target\"")
			}
		}
		if n := b.get("implementation"); n != nil {
			if b.get("steps") != nil {
				c.fail(CodeMisplaced, b.key("implementation"), "workflow %q has steps or an implementation, not both", w.Name)
			}
			w.Implementation = c.implementation(n, sc)
		}
		for key, value := range c.section(b, "steps") {
			w.Steps.put(c.File, key.Value, &WorkflowStep{Origin: c.origin(key, value), Name: key.Value})
		}
		for _, step := range w.Steps.Values() {
			c.readStep(w, step, sc)
		}
	}
}

func (c *checker) readStep(w *Workflow, s *WorkflowStep, workflow *scope) {
	b := c.body(s.YAML, &stepGrammar, s.Name)
	if c.require(b, s.Key, "target") {
		s.Node, s.Group = c.nodeOrGroup(b.get("target"))
	}
	sc := &scope{inputs: workflow.inputs}
	var interfaces *Table[*Interface]
	s.Requirement = c.text(b, "target_relationship")
	switch n := s.Node; {
	case s.Group != nil && s.Requirement != "":
		c.fail(CodeMisplaced, b.key("target_relationship"), "a group has no relationships")
	case n == nil || n.Type == nil || n.Type.partial:
	case s.Requirement == "":
		sc.self, sc.entity, interfaces = n.Type, &n.Entity, &n.Interfaces
	case !n.Type.Requirements.Has(s.Requirement):
		c.fail(CodeUnknownName, b.get("target_relationship"), "node %q has no requirement %q", n.Name, s.Requirement).
			suggest(c.nearest(s.Requirement, n.Type.Requirements.Names()))
	default:
		sc.source, sc.requirement = n.Type, nodeSpot(n).assignment(n.Type.Requirements.Get(s.Requirement), Step{})
		if sc.requirement.Relationship.Type != nil {
			interfaces = &sc.requirement.Relationship.Interfaces
		}
	}
	for _, n := range c.list(b, "filter") {
		if c.Dialect == V20 {
			s.Filters = append(s.Filters, c.condition(n, "a filter", sc))
		}
	}
	if c.require(b, s.Key, "activities") {
		s.Activities = c.activities(b, "activities", interfaces, sc)
	}
	s.OnSuccess, s.OnFailure = c.nextSteps(w, b, "on_success"), c.nextSteps(w, b, "on_failure")
}

func (c *checker) nextSteps(w *Workflow, b body, name string) (next []string) {
	names := []*yaml.Node{b.get(name)}
	if !isText(names[0]) { // the specification shows both one name and a list
		names = c.names(b, name)
	}
	for _, n := range names {
		if w.Steps.Has(n.Value) {
			if n.Value == b.name && name == "on_success" {
				c.warn(CodeCycle, n, "step %q follows itself, so it would never end", n.Value)
			}
			next = append(next, n.Value)
		} else {
			c.fail(CodeUnknownName, n, "workflow %q has no step %q", w.Name, n.Value).suggest(c.nearest(n.Value, w.Steps.Names()))
		}
	}
	return next
}

var activityKinds = []string{"delegate", "set_state", "call_operation", "inline"}

// activities reads a list of them. interfaces are those of their target, if known.
func (c *checker) activities(owner body, section string, interfaces *Table[*Interface], sc *scope) (all []*Activity) {
	for key, value := range c.sequence(owner, section) {
		a := &Activity{Kind: key.Value}
		if !slices.Contains(activityKinds, a.Kind) {
			c.fail(CodeUnknownKey, key, "there is no activity %q; there are %s", a.Kind, listOf(activityKinds, "and")).
				suggest(c.nearest(a.Kind, activityKinds))
			continue
		}
		b, name := body{}, deref(value)
		if isMap(value) && a.Kind != "set_state" {
			b = c.body(value, &activityGrammar, "")
			nameKey := "workflow"
			if a.Kind == "call_operation" {
				nameKey = "operation"
			}
			if name = b.get(nameKey); !c.require(b, key, nameKey) {
				continue
			}
		}
		if a.Name = c.scalarText(name, a.Kind); a.Name == "" {
			continue
		}
		var defs *Table[*Property]
		if a.Kind == "call_operation" && interfaces != nil {
			defs = c.operationInputs(name, interfaces)
		} else if a.Kind == "inline" && c.template != nil {
			if w := c.findWorkflow(name); w != nil {
				defs = &w.Inputs
			}
		}
		c.activityInputs(a, b, defs, name, sc)
		all = append(all, a)
	}
	return all
}

func (c *checker) findWorkflow(n *yaml.Node) *Workflow {
	w := c.template.Workflows.Get(n.Value)
	if w != nil {
		c.refer(ToWorkflow, n)
	} else if !c.unreadable("workflows") {
		c.fail(CodeUnknownName, n, "there is no workflow %q", n.Value).suggest(c.nearest(n.Value, c.template.Workflows.Names()))
	}
	return w
}

// operationInputs finds "interface.operation", and returns all the inputs that it takes.
func (c *checker) operationInputs(n *yaml.Node, interfaces *Table[*Interface]) *Table[*Property] {
	var known []string
	for name, iface := range interfaces.All() {
		operation, ok := strings.CutPrefix(n.Value, name+".")
		if !ok && iface.Type != nil { // 1.x also names the interface by its type
			operation, ok = strings.CutPrefix(n.Value, iface.Type.Name+".")
		}
		if op := iface.Operations.Get(operation); ok && op != nil {
			inputs := iface.Inputs.derive()
			for name, input := range op.Inputs.All() {
				inputs.put(c.File, name, input)
			}
			return &inputs
		}
		if ok && (iface.Type == nil || iface.Type.partial) {
			return nil
		}
		for _, operation := range iface.Operations.Names() {
			known = append(known, name+"."+operation)
		}
	}
	c.fail(CodeUnknownName, n, "the target has no operation %q", n.Value).suggest(c.nearest(n.Value, known))
	return nil
}

func (c *checker) activityInputs(a *Activity, b body, defs *Table[*Property], at *yaml.Node, sc *scope) {
	for key, value := range c.section(b, "inputs") {
		input := &Assignment{Key: key}
		if defs != nil {
			if input.Def = defs.Get(key.Value); input.Def == nil {
				c.bend(CodeUnknownName, key, "%q has no input %q", a.Name, key.Value).suggest(c.nearest(key.Value, defs.Names()))
			}
		}
		c.setAssignment(&a.Inputs, input, value, "input", sc)
	}
	if defs == nil {
		return
	}
	for _, def := range defs.Values() {
		given := a.Inputs.Get(def.Name)
		switch {
		case !def.Required || def.Preset() != nil:
		case given == nil:
			c.bendIn2(CodeMissingValue, at, "%q needs a value for its input %q", a.Name, def.Name)
		case sc.inputs != nil:
			name, _ := given.Value.Input()
			if from := sc.inputs.Get(name); from != nil && !from.Required && from.Preset() == nil {
				c.bendIn2(CodeMissingValue, given.Value.YAML, "input %q of %q is required, but the workflow's input %q is optional", def.Name, a.Name, name)
			}
		}
	}
}
