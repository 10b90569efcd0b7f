package catalog

import (
	"context"

	"libretto/internal/auth"
	"libretto/internal/store"
	"libretto/internal/webhook"
)

var eventTypes = map[Action]webhook.Type{
	Submitted:      webhook.VersionSubmitted,
	Commented:      webhook.VersionCommented,
	RequestChanges: webhook.VersionChangesRequested,
	Withdrew:       webhook.VersionWithdrawn,
	Approved:       webhook.VersionPublished,
	Imported:       webhook.VersionPublished,
	Deprecate:      webhook.VersionDeprecated,
	Retire:         webhook.VersionRetired,
	Reinstate:      webhook.VersionReinstated,
}

// announce tells the webhooks of a step in a version's life. It leaves out the comment, which may quote the template.
func announce(ctx context.Context, tx *store.Tx, actor auth.Actor, v *Version, action Action) error {
	return webhook.Emit(ctx, tx, webhook.Event{Type: eventTypes[action], Subject: v.ID, Data: map[string]string{
		"item": v.Item, "version": v.Number, "name": v.Listing.Name, "author": v.Author, "actor": actor.Name, "path": v.ReviewLink(),
	}})
}
