package service

import (
	"context"

	"libretto/internal/auth"
	"libretto/internal/plan"
	"libretto/internal/target"
)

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
