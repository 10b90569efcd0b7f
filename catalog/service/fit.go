package service

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"libretto/catalog/targets"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/target"
)

// A Fit says whether a target can realise an item or a draft.
type Fit struct {
	Target      string       `json:"target"`
	Kind        string       `json:"kind"`
	Description string       `json:"description,omitempty"`
	Realisable  bool         `json:"realisable"`
	Teams       []auth.Team  `json:"teams" doc:"Those of the caller's teams for which this holds."`
	Gaps        []target.Gap `json:"gaps,omitempty" doc:"What the target cannot realise, or does in another way."`
}

// Fits judges a source, with its default values, for each target of the actor's
// teams. An order is judged again, with its own values.
func (s *Services) Fits(ctx context.Context, actor auth.Actor, source *Source) ([]Fit, error) {
	if err := actor.Require(auth.Consumer); err != nil {
		return nil, err
	}
	places, err := s.targets.Places(ctx, actor.TeamIDs()...)
	if err != nil {
		return nil, err
	}
	fits := []Fit{}
	plans := map[string]func() (*plan.Plan, error){} // by team, each made when it is first needed
	for _, at := range places {
		if plans[at.Team.ID] == nil {
			plans[at.Team.ID] = sync.OnceValues(func() (*plan.Plan, error) { return s.trialPlan(ctx, actor, source, at.Team) })
		}
		gaps, err := s.gapsAt(source, at, plans[at.Team.ID])
		if err != nil {
			return nil, err
		}
		fit := Fit{
			Target: at.Name, Kind: at.KindName, Description: at.Description, Teams: []auth.Team{at.Team},
			Realisable: !slices.ContainsFunc(gaps, target.Gap.Blocks), Gaps: gaps,
		}
		switch last := len(fits) - 1; {
		case last < 0 || fits[last].Target != at.Name:
			fits = append(fits, fit)
		case fits[last].Realisable == fit.Realisable:
			fits[last].Teams = append(fits[last].Teams, at.Team)
		case fit.Realisable:
			fits[last] = fit
		}
	}
	return fits, nil
}

func (s *Services) gapsAt(source *Source, at targets.Place, trial func() (*plan.Plan, error)) ([]target.Gap, error) {
	key, err := json.Marshal([]any{source.id, at.Name, at.TestedAt, at.Scope})
	if err != nil {
		return nil, err
	}
	if gaps, known := s.gaps.Get(string(key)); known {
		return gaps, nil
	}
	p, err := trial()
	if fault.Is(err, fault.Invalid) {
		// Other values may well be planned, and the order's own are judged.
		return []target.Gap{{Severity: target.Note, Message: "Whether it fits depends on the values that are ordered."}}, nil
	} else if err != nil {
		return nil, err
	}
	scope, _ := scopes(target.Service{}, at.Scope)
	t, err := at.Kind.Translate(target.Request{Plan: p, Service: scope, Offer: at.Connection.Offer})
	if err != nil {
		return nil, err
	}
	// The order form asks for these.
	t.Gaps = slices.DeleteFunc(t.Gaps, func(gap target.Gap) bool { return gap.Input != "" })
	// A plan that made choices rests on the inventory and the catalog of the moment.
	if !source.unsaved && len(p.Selections)+len(p.Substitutions) == 0 {
		s.gaps.Add(string(key), t.Gaps)
	}
	return t.Gaps, nil
}

// trialPlan plans a source as far as it goes with its default values.
func (s *Services) trialPlan(ctx context.Context, actor auth.Actor, source *Source, team auth.Team) (*plan.Plan, error) {
	req, err := s.catalog.PlanRequest(ctx, actor, source.Content)
	if err != nil {
		return nil, err
	}
	req.Inventory = s.inventory.View(team.ID)
	return makePlan(ctx, req)
}
