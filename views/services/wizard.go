package serviceview

import (
	"errors"
	"slices"
	"strings"

	"libretto/catalog"
	"libretto/catalog/form"
	"libretto/catalog/inventory"
	"libretto/catalog/service"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/views/ui"
)

// The names of a wizard's own controls, beside those of its form.
const (
	ParamName     = "_name"
	ParamTeam     = "_team"
	ParamTarget   = "_target"
	ParamAccept   = "_accept" // the losses of a change
	ParamShared   = "_shared"
	ParamRevision = "_revision"
	ParamKey      = "_key"
	ParamChoice   = "_choice." // followed by the key of a selection
	ParamDo       = "_do"
)

// The values of ParamDo.
const (
	DoReview  = "review"
	DoBack    = "back"
	DoConfirm = "confirm"
)

// A Wizard leads to an order or a change in two pages: a form, then a summary to confirm.
type Wizard struct {
	Title, Lead string
	Crumbs      []ui.Link
	Action      string // the address of both pages
	Confirm     string // the words on the last button
	Removal     bool

	Source *service.Source
	// Successor is what to order in place of a deprecated item, if anything is.
	Successor *catalog.Item
	// Fits has, for an order, the targets of the consumer's teams.
	Fits []service.Fit
	// Service is nil for an order.
	Service *service.Service
	// State is nil for a change that asks for nothing.
	State *form.State
	// Only, if not nil, limits the form to these inputs. Everything is the address of the whole form.
	Only       []string
	Everything string
	// Own has the values of the wizard's own controls, and their errors.
	Own ui.Form
	// Err is why the last step failed, and Faults are those of its fields that are beside no control.
	Err    error
	Faults fault.Fields

	Proposal   *service.Proposal
	Key        string
	Dependants inventory.Dependants
}

func (w *Wizard) cancel() string { return w.Crumbs[len(w.Crumbs)-1].Href }

func (w *Wizard) noPlan() *service.NoPlan {
	failure, _ := errors.AsType[*service.NoPlan](w.Err)
	return failure
}

// technical returns, for designers, the planner's own account of why there is no plan.
func (w *Wizard) technical(actor auth.Actor) fault.Fields {
	failure := w.noPlan()
	if failure == nil || !actor.Is(auth.Designer) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(fault.FieldsOf(failure)), func(f fault.Field) bool { return slices.Contains(failure.Plain(), f) })
}

// shown returns the state with only the fields that are asked for.
func (w *Wizard) shown() *form.State {
	if w.Only == nil {
		return w.State
	}
	state, f := *w.State, *w.State.Form
	section := &form.Section{}
	for _, field := range f.Fields {
		if slices.Contains(w.Only, field.Name) {
			section.Fields = append(section.Fields, field)
		}
	}
	f.Fields, f.Sections, f.Steps, f.Presets = section.Fields, []*form.Section{section}, false, nil
	state.Form = &f
	return &state
}

// offer returns what the consumer can choose between, or nil if there is no choice.
func (w *Wizard) offer(sel *plan.Selection) []plan.Candidate {
	// What is ordered first has no lasting id yet.
	unnameable := func(c plan.Candidate) bool {
		return c.Resource == "" || slices.ContainsFunc(w.Proposal.First, func(first *service.Proposal) bool {
			return strings.HasPrefix(c.Resource, first.Service.ID)
		})
	}
	candidates := slices.DeleteFunc(slices.Clone(sel.Matches), unnameable)
	if len(candidates) <= len(sel.Chosen) || slices.ContainsFunc(sel.Chosen, unnameable) {
		return nil
	}
	return candidates
}

func teamOptions(actor auth.Actor) []ui.Option {
	options := make([]ui.Option, len(actor.Teams))
	for i, team := range actor.Teams {
		options[i] = ui.Option{Value: team.ID, Label: team.Name}
		if team.Personal {
			options[i].Label = "Only me"
		}
	}
	return options
}

func createdParts(p *plan.Plan) int {
	count := 0
	for _, n := range p.Nodes {
		if n.State == "" {
			count++
		}
	}
	return count
}
