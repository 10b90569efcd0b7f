package service

import (
	"context"
	"slices"

	"libretto/catalog"
	"libretto/catalog/inventory"
	"libretto/internal/auth"
	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// A Proposal is an order or a change that has been checked and planned, but not stored.
type Proposal struct {
	// Service is as it would be.
	Service Service
	// First has the orders that a policy places before this one, for what it needs.
	First []*Proposal
	// Notes has what a real target leaves out or does in another way.
	Notes []target.Gap
	// Losses has the stored data that a change would replace or delete.
	Losses []target.Finding

	kind           Kind
	note           string
	before, wanted *desire // before is nil for an order
	view           *inventory.View
	holding        *inventory.Holding
	placement      *placement
}

// Source returns what the service would be made from.
func (p *Proposal) Source() *Source { return p.wanted.source }

// Inputs returns the values that the service would have, with secrets masked.
func (p *Proposal) Inputs() map[string]any { return p.wanted.source.Form.Masked(p.wanted.inputs) }

// Plan returns the plan that the service would have.
func (p *Proposal) Plan() *plan.Plan { return p.wanted.plan }

// Difference returns what would be added, changed and removed.
func (p *Proposal) Difference() Difference {
	d := differ(p.Service, p.before, p.wanted)
	if d.None() && p.placement != nil && p.placement.revised {
		d.Service = []plan.ValueChange{{Name: "Set-up on " + p.Service.Target, From: "as it was", To: "as suits the target now"}}
	}
	return d
}

// planning is what a plan depends on, beyond the desired state.
type planning struct {
	actor   auth.Actor
	choices map[string][]string
	keep    *plan.Plan
	// ancestors are the items for whose sake this order is placed.
	ancestors []string
	// findOnly places no orders first, and asks no target.
	findOnly bool
	// keptOnly allows no building blocks but those of keep.
	keptOnly bool
	// terse is for a plan that nobody will read; see plan.Request.
	terse bool
}

// plan completes a proposal whose source and inputs are settled.
func (s *Services) plan(ctx context.Context, p *Proposal, how planning) error {
	source := p.wanted.source
	substitutes, err := s.substitutes(ctx, source.Template, how)
	if err != nil {
		return err
	}
	req := plan.Request{
		Template: source.Template, Inputs: p.wanted.inputs, Secret: source.Form.HoldsSecret,
		Inventory: p.view, Substitutes: substitutes, Choices: how.choices, Keep: how.keep, Terse: how.terse,
	}
	if p.wanted.plan, err = explainedPlan(ctx, req); err != nil {
		return err
	}
	if how.findOnly {
		return p.hold()
	}
	if err := s.orderFirst(ctx, p, req, how); err != nil {
		return err
	}
	if p.Service.OnTarget() {
		if err := s.place(ctx, p); err != nil {
			return err
		}
	}
	return p.hold()
}

// hold works out what follows from the proposal's plan.
func (p *Proposal) hold() (err error) {
	p.Service.Item, p.Service.Version = p.wanted.source.slugAndNumber()
	p.Service.State = p.wanted.goal(p.Service)
	if p.Service.State == target.Running {
		p.Service.State = p.Service.stateDuring(TaskApply)
	} else if p.Service.State == target.Removed && p.Service.OnTarget() {
		p.Service.State = target.Removing
	}
	p.holding, err = p.view.Hold(p.Service.holder(), p.wanted.plan)
	return err
}

// substitutes returns the catalog's current building blocks and, after them,
// the older versions that the plan to keep is using.
func (s *Services) substitutes(ctx context.Context, t *tosca.Template, how planning) ([]plan.Substitute, error) {
	abstract := func(n *tosca.Node) bool { return slices.Contains(n.Directives, tosca.Substitute) }
	if !slices.ContainsFunc(t.Nodes.Values(), abstract) {
		return nil, nil
	}
	releases, err := s.catalog.Substitutes(ctx, how.actor)
	if err != nil {
		return nil, err
	}
	if how.keptOnly {
		releases = nil
	}
	if how.keep != nil {
		for _, kept := range how.keep.Substitutions {
			id := kept.Chosen.ID
			if id == "" || slices.ContainsFunc(releases, func(r *catalog.Release) bool { return r.Version.ID == id }) {
				continue
			}
			release, err := s.catalog.Release(ctx, id)
			if err != nil {
				return nil, err
			}
			releases = append(releases, release)
		}
	}
	substitutes := make([]plan.Substitute, len(releases))
	for i, r := range releases {
		substitutes[i] = r.AsSubstitute()
	}
	return substitutes, nil
}
