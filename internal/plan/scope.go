package plan

import (
	"fmt"
	"maps"
	"slices"

	"libretto/internal/tosca"
)

// A scope is one use of a template: the ordered one, or a substitute.
type scope struct {
	template *tosca.Template
	prefix   string    // of its nodes' ids
	outer    *instance // the node that it stands in for, or nil
	source   Source
	depth    int

	inputs   map[string]value // those that were given
	sets     map[*tosca.Node]*nodeSet
	pools    map[typeKey]*pool
	policies map[*tosca.Node][]*tosca.Group
	// sources has, by node template, those that name it as a target, and under
	// nil those with a dangling requirement. It is built when first needed.
	sources map[*tosca.Node][]*tosca.Node
	// passed has, by requirement of outer, where its relationships were dealt.
	passed map[string]map[tosca.MappedRequirement][]*link
}

func newScope(t *tosca.Template) *scope {
	s := &scope{template: t, inputs: map[string]value{}, sets: make(map[*tosca.Node]*nodeSet, t.Nodes.Len())}
	sets := make([]nodeSet, t.Nodes.Len())
	for i, node := range t.Nodes.Values() {
		s.sets[node] = &sets[i]
	}
	return s
}

func (p *planner) openRoot() *scope {
	root := newScope(p.req.Template)
	given := make(map[string]value, len(p.req.Inputs))
	for _, name := range slices.Sorted(maps.Keys(p.req.Inputs)) {
		if !root.template.Inputs.Has(name) {
			_ = p.report(Problem{Input: name, Message: fmt.Sprintf("there is no input %q", name)})
		}
		given[name] = value{v: p.req.Inputs[name]}
	}
	for _, problem := range p.giveInputs(root, given) {
		_ = p.report(problem)
	}
	return root
}

// giveInputs types and checks the inputs of a scope.
func (p *planner) giveInputs(s *scope, given map[string]value) []Problem {
	var problems []Problem
	complain := func(def *tosca.Property, complaint string) {
		problem := problemAt(def.Origin, nil, "input %q %s", def.Name, complaint)
		problem.Input = def.Name
		problems = append(problems, problem)
	}
	var present []*tosca.Property
	for name, def := range s.template.Inputs.All() {
		in, ok := given[name]
		switch {
		case in.v != nil:
			in.v, _ = tosca.Convert(in.v, &def.Schema, nil)
			s.inputs[name], present = in, append(present, def)
		case ok && (!def.Required || def.Preset() == nil):
			s.inputs[name] = value{} // emptied on purpose, or hidden by the form
		case !def.Required || def.Preset() != nil:
		case p.req.Trial && s.outer == nil:
			s.inputs[name] = p.openInput(def)
		default:
			complain(def, "needs a value")
		}
	}
	// Only now can a clause look at the other inputs.
	for _, def := range present {
		in := given[def.Name]
		var violations []tosca.Violation
		in.v, violations = tosca.Convert(in.v, &def.Schema, &frame{planner: p, scope: s})
		for _, violation := range violations {
			complain(def, wording(violation))
		}
		if fixed, ok := def.Value.Constant(); ok && !tosca.Equal(fixed, in.v) {
			complain(def, "is fixed, and cannot be changed")
		}
		s.inputs[def.Name] = in
	}
	return problems
}

// wording continues a sentence about a whole value.
func wording(v tosca.Violation) string {
	if len(v.Path) > 0 {
		return "is not valid: " + v.Error()
	}
	return v.Message
}

func (p *planner) input(s *scope, name string) (value, error) {
	if in, ok := s.inputs[name]; ok {
		return in, nil
	}
	def := s.template.Inputs.Get(name)
	if def == nil {
		return value{}, fmt.Errorf("there is no input %q", name)
	}
	return p.compute(cellKey{scope: s, kind: inputKind, name: name}, def.Preset(), def)
}

func (p *planner) output(s *scope, def *tosca.Property) (value, error) {
	if def.Preset() == nil && def.Mapping != nil {
		call := &tosca.Expr{Kind: tosca.Call, Func: "get_attribute", Path: def.Mapping}
		return p.compute(cellKey{scope: s, kind: outputKind, name: def.Name}, call, def)
	}
	return p.compute(cellKey{scope: s, kind: outputKind, name: def.Name}, def.Preset(), def)
}

// members returns the node templates of a group or a policy, each once.
func members(g *tosca.Group) []*tosca.Node {
	var nodes []*tosca.Node
	seenNodes, seenGroups := map[*tosca.Node]bool{}, map[*tosca.Group]bool{g: true}
	for queue := []*tosca.Group{g}; len(queue) > 0; queue = queue[1:] {
		for _, node := range queue[0].Nodes {
			if !seenNodes[node] {
				seenNodes[node], nodes = true, append(nodes, node)
			}
		}
		for _, inner := range queue[0].Groups {
			if !seenGroups[inner] {
				seenGroups[inner], queue = true, append(queue, inner)
			}
		}
	}
	return nodes
}
