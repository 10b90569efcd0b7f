package family

import (
	"context"
	"slices"

	"libretto/catalog"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/tosca"
)

// A Merger is the one template that stands for several items.
type Merger struct {
	Name string
	// Content is nil when fewer than two of the items can be merged.
	Content *catalog.Content
	// Inputs are those that the merge adds, and Notes what a designer should look at.
	Inputs []Input
	Notes  []string
	// Restricted is set when not everyone may see the items in it.
	Restricted bool
	// Proofs has one entry for each item. Only those that hold have a preset.
	Proofs []Proof
}

// An Input stands for something in which the items differ.
type Input struct {
	Name     string   `json:"name"`
	Replaces string   `json:"replaces"`
	Values   []string `json:"values" doc:"The different values that the items have; none for a secret."`
}

// Merge makes one template of the current versions of some items. An item
// whose preset would not plan as the item does is left out, with the reason.
func Merge(ctx context.Context, cat *catalog.Catalog, actor auth.Actor, slugs []string) (*Merger, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return nil, err
	}
	var releases []*catalog.Release
	seen := map[string]bool{}
	for _, slug := range slugs {
		r, err := cat.Open(ctx, actor, slug, "")
		if err != nil {
			return nil, err
		}
		if !seen[slug] {
			releases, seen[slug] = append(releases, r), true
		}
	}
	if len(releases) < 2 {
		return nil, fault.InField("items", "Choose at least two items to merge.")
	}
	model := releases[0].Template
	var leftOut []Proof
	// Leaving an item out changes the template, so what remains is merged and proved again.
	for {
		merger, err := attempt(ctx, cat, actor, releases, model)
		if err != nil {
			return nil, err
		}
		proofs := merger.Proofs
		releases = slices.DeleteFunc(releases, func(r *catalog.Release) bool {
			return slices.ContainsFunc(proofs, func(p Proof) bool { return p.Item == r.Item && p.refuted })
		})
		if !slices.ContainsFunc(proofs, func(p Proof) bool { return p.refuted }) {
			merger.Proofs = append(proofs, leftOut...)
			return merger, nil
		}
		leftOut = append(leftOut, slices.DeleteFunc(proofs, func(p Proof) bool { return !p.refuted })...)
	}
}

func attempt(ctx context.Context, cat *catalog.Catalog, actor auth.Actor, releases []*catalog.Release, model *tosca.Template) (*Merger, error) {
	members := make([]*member, len(releases))
	for i, r := range releases {
		var err error
		if members[i], err = takeApart(r, model); err != nil {
			return nil, err
		}
	}
	fit, unfit := compatible(members)
	merger := &Merger{}
	if len(fit) >= 2 {
		if err := merger.make(ctx, cat, actor, fit); err != nil {
			return nil, err
		}
	}
	for _, m := range members {
		if reason, out := unfit[m]; out {
			merger.Proofs = append(merger.Proofs, Proof{Item: m.Item, Differences: []string{reason}})
		} else if len(fit) < 2 {
			merger.Proofs = append(merger.Proofs, Proof{Item: m.Item, Differences: []string{"None of the others can be merged with it."}})
		}
	}
	return merger, nil
}

func (merger *Merger) make(ctx context.Context, cat *catalog.Catalog, actor auth.Actor, members []*member) error {
	u := newUnion(members)
	bundle, err := u.build()
	if err != nil {
		return err
	}
	merger.Name, merger.Inputs, merger.Notes = u.name, u.inputs, u.notes
	if merger.Restricted = slices.ContainsFunc(members, func(m *member) bool { return len(m.Item.Teams) > 0 }); merger.Restricted {
		merger.Notes = append(merger.Notes, "Some of the items are visible only to chosen teams, so the draft will be yours alone. "+
			"Whoever sees the merged item sees all its presets.")
	}
	if merger.Content, err = cat.Check(ctx, bundle, members[0].Positions); err != nil {
		return err
	}
	if problems := merger.Content.Template.Errors(); len(problems) > 0 {
		return fault.New(fault.Invalid, "These items cannot be merged, as the result would have an error: %s. Try fewer of them.", problems[0].Message)
	}
	request, err := cat.PlanRequest(ctx, actor, merger.Content)
	if err != nil {
		return err
	}
	for _, m := range members {
		proof, err := prove(ctx, request, merger.Content, m)
		if err != nil {
			return err
		}
		merger.Proofs = append(merger.Proofs, proof)
	}
	return nil
}
