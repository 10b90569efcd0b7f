package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"libretto/catalog/form"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/prose"
)

// NoPlan is the error of a request whose values are valid but cannot be
// planned. It wraps a fault.Invalid, and explains the choices as far as they got.
type NoPlan struct {
	Selections    []*plan.Selection
	Substitutions []*plan.Substitution
	fault         error
	plain         fault.Fields // nil if fault has no word of TOSCA
}

// Plain returns the faults for someone who knows only the form.
func (e *NoPlan) Plain() fault.Fields {
	if e.plain == nil {
		return fault.FieldsOf(e.fault)
	}
	return e.plain
}

func (e *NoPlan) Error() string { return e.fault.Error() }
func (e *NoPlan) Unwrap() error { return e.fault }

// explainedPlan keeps the planner's own reasons if the choices only confirm what it would pick.
func explainedPlan(ctx context.Context, req plan.Request) (*plan.Plan, error) {
	if len(req.Choices) == 0 {
		return makePlan(ctx, req)
	}
	free := req
	free.Choices = nil
	if p, err := plan.Make(ctx, free); err == nil && confirms(req.Choices, p) {
		return p, nil
	}
	p, err := makePlan(ctx, req)
	if err != nil {
		return nil, err
	}
	for key := range req.Choices {
		if !slices.ContainsFunc(p.Selections, func(sel *plan.Selection) bool { return sel.Key == key }) {
			return nil, fault.InField(ChoiceField+key, "There is nothing called “%s” to choose for.", key)
		}
	}
	return p, nil
}

func confirms(choices map[string][]string, p *plan.Plan) bool {
	confirmed := 0
	for _, sel := range p.Selections {
		ids, given := choices[sel.Key]
		if given && slices.EqualFunc(ids, sel.Chosen, func(id string, c plan.Candidate) bool { return id == c.Resource }) {
			confirmed++
		}
	}
	return confirmed == len(choices)
}

func makePlan(ctx context.Context, req plan.Request) (*plan.Plan, error) {
	made, err := plan.Make(ctx, req)
	failure, ok := errors.AsType[*plan.Error](err)
	if !ok {
		return made, err
	}
	var faults, plain fault.Fields
	inputs := form.New(req.Template)
	for _, problem := range failure.Problems {
		field := "plan"
		blamed := inputs.Field(problem.Input)
		words := plainProblem(failure, problem, blamed)
		if blamed != nil && problem.Demand != "" {
			problem.Message = words
		}
		switch {
		case problem.Selection != "":
			field = ChoiceField + problem.Selection
		case problem.Input != "":
			field = InputField + problem.Input
		}
		faults.Add(field, "%s", Sentence(problem.Message))
		if said := (fault.Field{Name: field, Message: words}); !slices.Contains(plain, said) {
			plain = append(plain, said)
		}
	}
	return nil, &NoPlan{failure.Selections, failure.Substitutions, faults.Err(), plain}
}

// plainProblem words a problem without the template's terms. blamed may be nil.
func plainProblem(failure *plan.Error, problem plan.Problem, blamed *form.Field) string {
	part := prose.Name(problem.Node)
	unprovided := func(sub *plan.Substitution) bool { return sub.Node == problem.Node && sub.Chosen.Name == "" }
	unmet := slices.IndexFunc(failure.Selections, func(sel *plan.Selection) bool { return sel.Key == problem.Selection && sel.State == plan.Unmet })
	switch {
	case blamed != nil && problem.Demand != "":
		return Sentence(blamed.Label + " " + problem.Demand)
	case unmet >= 0:
		return Need(failure.Selections[unmet]) + " was not found. Try other settings, or order what is missing first."
	case problem.Selection != "":
		return fmt.Sprintf("What was chosen for %s does not fit, or is no longer there. Choose again.", part)
	case blamed != nil:
		return blamed.Label + " does not work together with the other settings."
	case slices.ContainsFunc(failure.Substitutions, unprovided):
		return fmt.Sprintf("Nothing in the catalog can provide %s with these settings.", part)
	case part != "":
		return prose.Capital(part) + " cannot be set up with these settings. Try others, or ask whoever looks after this item."
	}
	return "It cannot be set up with these settings. Try others, or ask whoever looks after this item."
}

// Need returns what a selection looks for, in words: "Database for shop".
func Need(sel *plan.Selection) string {
	if sel.Requirement == "" {
		return form.Label(prose.Name(sel.Node))
	}
	return form.Label(sel.Requirement) + " for " + prose.Name(sel.Node)
}

// Sentence gives one of the planner's messages a capital and a full stop.
func Sentence(text string) string {
	if text == "" {
		return ""
	}
	text = prose.Capital(text)
	if !strings.ContainsAny(text[len(text)-1:], ".?!") {
		text += "."
	}
	return text
}
