package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/Masterminds/semver/v3"

	"libretto/catalog/shape"
	"libretto/catalog/trial"
	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/store"
	"libretto/internal/tosca"
)

// maxText is the number of characters that release notes or a comment may have.
const maxText = 20_000

// A Submission is a draft's content, offered as a version of an item.
type Submission struct {
	Item    string // the slug; a new one makes a new item
	Name    string // to list it under; "" takes the proposed name
	Version string // "" takes the proposed number
	Notes   string
	// Audience applies to one's own item that has never been published. Without one, a
	// new item is for everyone, and a building block if its metadata says so.
	Audience *Audience

	Bundle    tosca.Bundle
	Positions []byte
	DraftID   string
}

// Submit puts a copy of the submission's content up for review. It may reuse
// the number of a submission that was withdrawn or sent back for changes.
func (c *Catalog) Submit(ctx context.Context, actor auth.Actor, s Submission) (*Version, error) {
	return c.submit(ctx, actor, s, InReview)
}

// Publish is Submit and Approve in one step, with which an admin brings in what
// has been reviewed elsewhere. No page and no route of the API leads here.
func (c *Catalog) Publish(ctx context.Context, actor auth.Actor, s Submission) (*Version, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, err
	}
	return c.submit(ctx, actor, s, Published)
}

func (c *Catalog) submit(ctx context.Context, actor auth.Actor, s Submission, state State) (*Version, error) {
	p, err := c.propose(ctx, actor, s)
	if err != nil {
		return nil, err
	}
	if p.Refusal != nil {
		return nil, p.Refusal
	}
	audience, err := c.audienceFor(ctx, s, p)
	if err != nil {
		return nil, err
	}
	trials, err := c.try(ctx, actor, p.Content)
	if err != nil {
		return nil, err
	}
	v := &Version{
		ID: store.NewID(), Item: s.Item, Number: p.number.String(), State: state, Digest: p.Content.Digest(),
		Notes: strings.TrimSpace(s.Notes), DraftID: s.DraftID, AuthorID: actor.ID, Author: actor.Name, SubmittedAt: store.Now(),
		Listing: listingOf(cmp.Or(strings.TrimSpace(s.Name), p.Name), s.Bundle, p.Content.Template), Shape: shape.Of(p.Content.Template), semver: p.number,
	}
	if mapping := p.Content.Template.Substitution; mapping != nil && mapping.Type != nil {
		v.Substitutes = mapping.Type.ID
	}
	if earlier := p.Item.version(v.Number); earlier != nil {
		v.ID, v.priorDigest = earlier.ID, earlier.Digest
	}
	action := Submitted
	if state == Published {
		v.PublishedAt, action = &v.SubmittedAt, Imported
	} else if v.Warnings, err = c.warnings(ctx, actor, v, p, trials); err != nil {
		return nil, err
	}
	err = c.db.Write(ctx, func(tx *store.Tx) error {
		if err := saveItem(ctx, tx, actor, p.Item, s.Item, audience); err != nil {
			return err
		}
		if err := p.Content.save(ctx, tx, v.Digest); err != nil {
			return err
		}
		if err := v.save(ctx, tx, trials); err != nil {
			return err
		}
		if err := library.Use(ctx, tx, library.Dependent{ID: v.ID, Name: v.String(), Link: v.Link()}, p.Content.Pins); err != nil {
			return err
		}
		return record(ctx, tx, actor, v, action, "")
	})
	if err != nil {
		return nil, err
	}
	return v, nil
}

// warnings are for those who submit without having seen a Proposal.
func (c *Catalog) warnings(ctx context.Context, actor auth.Actor, v *Version, p *Proposal, trials trial.Report) ([]string, error) {
	var all []string
	if p.Base == nil {
		similar, err := c.similar(ctx, actor, v, p.Content)
		if err != nil {
			return nil, err
		}
		if len(similar) > 0 {
			all = append(all, "This is nearly the same as "+oneLine(strings.Join(Slugs(similar), ", "), 200)+". An input or a preset may serve better than a copy.")
		}
	}
	for _, failure := range trials.Failures {
		all = append(all, failure.Order()+", the form accepts an order that cannot be planned: "+failure.Problem)
	}
	return append(all, p.Content.Warnings()...), nil
}

// Warnings name the hints that the form cannot follow, and the secrets that the text gives away.
func (c *Content) Warnings() []string {
	all := slices.Clone(c.Form.Warnings)
	for _, input := range c.Form.WrittenSecrets() {
		all = append(all, "The secret "+input+" has a default or a preset's value. Designers can read it in the text, and orders that leave it empty share it.")
	}
	return all
}

func (c *Catalog) audienceFor(ctx context.Context, s Submission, p *Proposal) (Audience, error) {
	if s.Audience == nil || !p.TakesAudience {
		return p.Audience, nil
	}
	audience, _, err := c.checkAudience(ctx, *s.Audience)
	return audience, err
}

// saveItem claims an item, or adds it if it is nil.
func saveItem(ctx context.Context, tx *store.Tx, actor auth.Actor, it *Item, slug string, audience Audience) error {
	if it != nil {
		if err := claim(ctx, tx, it); err != nil {
			return err
		}
		return audience.save(ctx, tx, slug)
	}
	revision, err := nextRevision(ctx, tx)
	if err != nil {
		return err
	}
	err = tx.Exec(ctx, `INSERT INTO items (slug, owner_id, teams, building_block, revision) VALUES ($1, $2, $3, $4, $5)`,
		slug, actor.ID, store.JSON(audience.Teams), audience.BuildingBlock, revision)
	if store.IsDuplicate(err) {
		return changedMeanwhile(slug)
	}
	return err
}

func (v *Version) save(ctx context.Context, tx *store.Tx, trials trial.Report) error {
	return tx.Exec(ctx, `
		INSERT INTO versions (id, item, number, state, digest, prior_digest, notes, draft_id, author_id,
			submitted_at, published_at, listing, substitutes, shape, trials)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
		ON CONFLICT (id) DO UPDATE SET state = $4, digest = $5, prior_digest = $6, notes = $7, draft_id = $8, author_id = $9,
			submitted_at = $10, published_at = $11, listing = $12, substitutes = $13, shape = $14, trials = $15`,
		v.ID, v.Item, v.Number, v.State, v.Digest, v.priorDigest, v.Notes, v.DraftID, v.AuthorID,
		v.SubmittedAt, v.PublishedAt, store.JSON(v.Listing), v.Substitutes, v.Shape.Bytes(), store.JSON(trials))
}

// record adds a step to the version's conversation and to the audit log, and announces it.
func record(ctx context.Context, tx *store.Tx, actor auth.Actor, v *Version, action Action, text string) error {
	text = strings.TrimSpace(text)
	if err := checkText("comment", text); err != nil {
		return err
	}
	err := tx.Exec(ctx, `INSERT INTO review_notes (id, version_id, author_id, action, body, created_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		store.NewID(), v.ID, actor.ID, action, text, store.Now())
	if err != nil {
		return err
	}
	if err := announce(ctx, tx, actor, v, action); err != nil {
		return err
	}
	return audit.Record(ctx, tx, actor, audit.Event{
		Action: "version." + string(action), Subject: v.String(), Link: v.ReviewLink(), Detail: oneLine(text, 200),
	})
}

func checkText(field, text string) error {
	switch {
	case utf8.RuneCountInString(text) > maxText:
		return fault.InField(field, "Use at most %d characters.", maxText)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return fault.InField(field, "This is not text in UTF-8.")
	}
	return nil
}

func parseNumber(text string) (*semver.Version, error) {
	number, err := semver.StrictNewVersion(strings.TrimSpace(text))
	if err != nil || number.Prerelease() != "" || number.Metadata() != "" || max(number.Major(), number.Minor(), number.Patch()) >= 1e12 {
		return nil, fault.InField("version", "Give the version as three numbers, such as 1.0.0.")
	}
	return number, nil
}
