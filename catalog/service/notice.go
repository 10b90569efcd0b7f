package service

import (
	"context"
	"slices"

	"libretto/catalog"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/plan"
)

// Notices are what a service's team may want to act on.
type Notices struct {
	Newer    string        `json:"newer_version,omitempty" doc:"A higher version to which it can be upgraded."`
	Standing catalog.State `json:"version_state,omitempty" doc:"Set when its version is deprecated or retired."`
	Reason   string        `json:"version_reason,omitempty"`
	// NowMet, Outdated and Unfit come from planning the service again.
	NowMet   []string `json:"can_now_be_met,omitempty" doc:"The keys of waiting or optional selections for which a refresh would find more."`
	Outdated bool     `json:"outdated,omitempty" doc:"Whether a refresh would change anything."`
	Unfit    string   `json:"unfit,omitempty" doc:"Why it could not be planned today."`
}

// Notices compares a service, as Get returned it, with the catalog and the inventory of today.
func (s *Services) Notices(ctx context.Context, actor auth.Actor, of *Detail) (Notices, error) {
	var n Notices
	if !of.Current.ShouldExist {
		return n, nil
	}
	source, err := s.Source(ctx, of)
	if err != nil {
		return n, err
	}
	if v := source.Version; v != nil {
		if v.State != catalog.Published {
			n.Standing, n.Reason = v.State, v.Reason
		}
		if it, err := s.catalog.Item(ctx, actor, of.Item); err == nil && it.Orderable() && it.Current.NewerThan(v) {
			n.Newer = it.Current.Number
		}
	}
	before := of.Current.Plan
	if len(before.Selections)+len(before.Substitutions) == 0 {
		return n, nil
	}
	p, err := s.propose(ctx, of, Change{Kind: KindRefresh}, nil, planning{actor: asMember(actor, of.Team), findOnly: true})
	if fault.Is(err, fault.Invalid) {
		n.Unfit = firstMessage(err)
		return n, nil
	} else if err != nil {
		return n, err
	}
	n.Outdated = !p.Difference().None()
	for _, now := range p.Plan().Selections {
		if slices.ContainsFunc(before.Selections, func(old *plan.Selection) bool { return old.Key == now.Key && len(old.Chosen) < len(now.Chosen) }) {
			n.NowMet = append(n.NowMet, now.Key)
		}
	}
	return n, nil
}
