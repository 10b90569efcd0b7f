package service

import (
	"context"
	"encoding/json"
	"slices"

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
	for _, at := range places {
		gaps, err := s.gapsAt(ctx, actor, source, at)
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

func (s *Services) gapsAt(ctx context.Context, actor auth.Actor, source *Source, at targets.Place) ([]target.Gap, error) {
	key, err := json.Marshal([]any{source.id, at.Name, at.TestedAt, at.Scope})
	if err != nil {
		return nil, err
	}
	if gaps, known := s.gaps.Get(string(key)); known {
		return gaps, nil
	}
	p, err := s.trialPlan(ctx, actor, source, at.Team)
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

// A Preview is a translation that can be shown. It holds no secret.
type Preview struct {
	Kind       string            `json:"kind"`
	Realisable bool              `json:"realisable"`
	Gaps       []target.Gap      `json:"gaps,omitempty"`
	Document   string            `json:"document" doc:"YAML: a Heat template, or Kubernetes manifests."`
	Files      map[string]string `json:"files,omitempty" doc:"The same by file name, where the target takes it better in parts."`
}

func previewOf(kind target.Kind, t *target.Translation) *Preview {
	p := &Preview{Kind: kind.Name(), Realisable: t.Realisable(), Gaps: t.Gaps, Document: string(t.Document), Files: map[string]string{}}
	for name, text := range t.Files {
		p.Files[name] = string(text)
	}
	return p
}

func translate(kind target.Kind, req target.Request) (*Preview, error) {
	t, err := kind.Translate(req)
	if err != nil {
		return nil, err
	}
	return previewOf(kind, t), nil
}

// Translate shows a designer a source, with its default values, in the language of a kind of target.
func (s *Services) Translate(ctx context.Context, actor auth.Actor, source *Source, kind target.Kind) (*Preview, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return nil, err
	}
	team, err := actor.Team("")
	if err != nil {
		return nil, err
	}
	p, err := s.trialPlan(ctx, actor, source, team)
	if err != nil {
		return nil, err
	}
	return translate(kind, target.Request{Plan: p})
}

// TranslateService shows a service in the language of a kind of target. For the
// kind that it is on, that is what its target was given.
func (s *Services) TranslateService(ctx context.Context, actor auth.Actor, id string, kind target.Kind) (*Preview, error) {
	found, err := s.Get(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	if !found.Current.ShouldExist {
		return nil, errRemoved()
	}
	sent, err := s.parcels(ctx, id, found.Revision)
	if err != nil {
		return nil, err
	}
	if len(sent) > 0 {
		on, err := s.targets.Named(ctx, found.Target)
		if err != nil {
			return nil, err
		}
		if on.KindName == kind.Name() {
			return previewOf(kind, sent[0].Translation), nil
		}
	}
	d, err := s.open(ctx, found)
	if err != nil {
		return nil, err
	}
	view, err := s.inventory.ViewOf(ctx, found.Team.ID, id)
	if err != nil {
		return nil, err
	}
	p, err := s.replan(ctx, d, plan.Request{Inventory: view, Trial: true})
	if err != nil {
		return nil, err
	}
	return translate(kind, target.Request{Plan: p, Service: target.Service{Name: found.Name}})
}
