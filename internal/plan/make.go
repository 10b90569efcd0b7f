package plan

import (
	"context"
	"errors"
	"fmt"

	"libretto/internal/tosca"
)

// Make resolves a request. Where it has no plan, the error is an *Error.
func Make(ctx context.Context, req Request) (*Plan, error) {
	p := newPlanner(ctx, req)
	for _, problem := range req.Template.Errors() {
		p.problems = append(p.problems, Problem{Message: problem.Message, Node: problem.Node,
			File: problem.File, Line: problem.Line, Column: problem.Column})
	}
	if len(p.problems) == 0 && req.Template.Topology.Key == nil {
		p.problems = append(p.problems, Problem{Message: fmt.Sprintf("%s defines no service, so there is nothing to plan", req.Template.Name)})
	}
	var root *scope
	// Whatever depends on something else asks for it, and gets it made on the
	// spot. The phases only see to it that nothing is left out. Each needs the
	// one before to have gone well, which keeps follow-on errors away.
	phases := []func(){
		func() { root = p.openRoot() },
		func() { p.expand(root) },
		p.connect,
		p.noteUnusedChoices,
		func() { p.emit(root) },
		p.order,
	}
	for _, phase := range phases {
		if err := p.failure(); err != nil {
			return nil, err
		}
		phase()
	}
	if err := p.failure(); err != nil {
		return nil, err
	}
	return p.plan, nil
}

// Preview returns what one dangling requirement of a node template would
// select now or, with no requirement, what a "select" node would. It plans no
// more than it must, as a trial, and so serves a draft that has errors
// elsewhere. It lists up to limit matches.
func Preview(ctx context.Context, req Request, node, requirement string, limit int) (*Selection, error) {
	req.Trial = true
	p := newPlanner(ctx, req)
	p.maxMatches = limit
	root := p.openRoot()
	if template := req.Template.Nodes.Get(node); template != nil && template.Type != nil {
		first := &instance{}
		p.initInstance(first, root, template, 0)
		if selection := p.preview(first, requirement); selection != nil && p.fault == nil {
			return selection, nil
		}
	}
	if err := p.failure(); err != nil {
		return nil, err
	}
	return nil, &Error{Problems: []Problem{{Node: node, Message: fmt.Sprintf("node %q selects nothing there", node)}}}
}

func (p *planner) preview(inst *instance, requirement string) *Selection {
	s := p.nodeSearch(inst)
	if requirement != "" {
		n := inst.danglingNeed(requirement)
		if n == nil || p.countNeed(n) != nil {
			return nil
		}
		s = p.needSearch(n)
	}
	s.listAll = true
	if s.run() != nil {
		return nil
	}
	_ = s.conclude() // a trial's selection cannot fail
	return s.selection
}

// A planner holds the state of one call of Make.
type planner struct {
	ctx  context.Context
	req  Request
	plan *Plan

	instances  []*instance // those of templates, in the order of Plan.Nodes
	scopes     []*scope
	cells      map[cellKey]*cell
	types      map[*tosca.Type]*typeFacts
	presets    map[*tosca.CapabilityDef]Values
	contextual map[*tosca.Schema]bool

	resources map[string]*instance // the inventory's nodes that are of interest, by ID
	used      []*instance          // those of them that were chosen
	samples   map[typeKey][]*Resource
	kept      *earlier

	nodeCount, linkCount, valueBytes, candidateCount int
	maxMatches                                       int

	problems []Problem
	fault    error // of the inventory or the context
	stopped  bool  // a fault or a limit has ended the work
}

func newPlanner(ctx context.Context, req Request) *planner {
	return &planner{
		ctx: ctx, req: req, plan: &Plan{}, maxMatches: MaxMatches,
		cells:      map[cellKey]*cell{},
		types:      map[*tosca.Type]*typeFacts{},
		presets:    map[*tosca.CapabilityDef]Values{},
		contextual: map[*tosca.Schema]bool{},
		resources:  map[string]*instance{},
		samples:    map[typeKey][]*Resource{},
		kept:       remember(req.Keep),
	}
}

// errReported is returned for what has been recorded already, as a problem or
// as the fault. Callers pass it on, or carry on with other work.
var errReported = errors.New("reported")

const maxProblems = 50

func (p *planner) failure() error {
	switch {
	case p.fault != nil:
		return p.fault
	case len(p.problems) > 0:
		return &Error{Problems: p.problems, Selections: p.plan.Selections, Substitutions: p.plan.Substitutions}
	}
	return nil
}

func (p *planner) report(problem Problem) error {
	if !p.stopped {
		p.problems = append(p.problems, problem)
		p.stopped = len(p.problems) == maxProblems
	}
	return errReported
}

// refuse reports a problem after which there is no use in going on.
func (p *planner) refuse(problem Problem) error {
	err := p.report(problem)
	p.stopped = true
	return err
}

func (p *planner) warn(problem Problem) {
	if len(p.plan.Warnings) < maxProblems {
		p.plan.Warnings = append(p.plan.Warnings, problem)
	}
}

func (p *planner) abort(err error) error {
	if p.fault == nil {
		p.fault, p.stopped = err, true
	}
	return errReported
}

// proceed returns an error once the work has been stopped or cancelled.
func (p *planner) proceed() error {
	if err := p.ctx.Err(); err != nil {
		return p.abort(err)
	}
	if p.stopped {
		return errReported
	}
	return nil
}

// problemAt makes a problem about the text at an origin. inst may be nil.
func problemAt(at tosca.Origin, inst *instance, format string, args ...any) Problem {
	problem := Problem{Message: fmt.Sprintf(format, args...)}
	if inst != nil {
		problem.Node = inst.id
	}
	if at.File != nil && at.Key != nil {
		problem.File, problem.Line, problem.Column = at.File.Name, at.Key.Line, at.Key.Column
	}
	return problem
}

// progress tracks work that is done once, when it is first asked for. To be
// asked for while running is to depend on oneself.
type progress uint8

const (
	fresh progress = iota
	running
	done
	failed
)

// once runs work unless it has run. circular reports the case that it is running.
func (state *progress) once(work, circular func() error) error {
	switch *state {
	case running:
		return circular()
	case failed:
		return errReported
	case fresh:
		*state = running
		if err := work(); err != nil {
			*state = failed
			return err
		}
		*state = done
	case done:
	}
	return nil
}
