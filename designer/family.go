package designer

import (
	"context"

	"libretto/catalog/family"
	"libretto/internal/auth"
	"libretto/internal/fault"
)

// FromMerger makes the draft of an item that can replace a family.
func (d *Drafts) FromMerger(ctx context.Context, actor auth.Actor, merger *family.Merger) (Draft, error) {
	if merger.Content == nil {
		last := merger.Proofs[len(merger.Proofs)-1]
		return Draft{}, fault.New(fault.Invalid, "No two of these items can be merged. %s: %s", last.Item.Slug, last.Differences[0])
	}
	draft := NewDraft{Name: merger.Name, Bundle: merger.Content.Portable()}
	if merger.Restricted {
		draft.Team = actor.ID // their personal team: the draft must not show other designers what the catalog hides
	}
	return d.Create(ctx, actor, draft)
}
