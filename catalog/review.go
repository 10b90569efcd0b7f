package catalog

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"libretto/catalog/change"
	"libretto/catalog/trial"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

// Action is a step in the life of a version.
type Action string

// The actions, as the audit log names them after "version.".
const (
	Submitted      Action = "submit"
	Imported       Action = "import"
	Commented      Action = "comment"
	RequestChanges Action = "request_changes"
	Approved       Action = "approve"
	Withdrew       Action = "withdraw"
	Deprecate      Action = "deprecate"
	Retire         Action = "retire"
	Reinstate      Action = "reinstate"
)

// A Note is one step in a version's conversation.
type Note struct {
	Author string    `json:"author"`
	Action Action    `json:"action"`
	Text   string    `json:"text,omitempty"`
	At     time.Time `json:"at"`
}

// A Review is all that a reviewer sees of a version.
type Review struct {
	*Release
	Base    *Release // the release before it, or nil
	Changes change.Changes
	Files   []FileDiff
	// SinceLastRound is how the files differ from those last submitted under this number.
	SinceLastRound []FileDiff
	Trials         trial.Report
	Similar        []*Item
	Notes          []Note
	// Barred is why the actor cannot approve the version, or nil.
	Barred error
}

// A Verdict is a decision about a submission.
type Verdict struct {
	Comment string `json:"comment,omitempty"`
	Digest  string `json:"digest,omitempty" doc:"The digest of what was reviewed. If other content has been submitted since, the request fails."`
	// Round is like Digest, but tells apart submissions that differ only in their name or notes too.
	Round string `json:"-"`
}

// Queue returns the submissions that are in review or waiting for changes, the oldest first.
func (c *Catalog) Queue(ctx context.Context, actor auth.Actor) ([]*Version, error) {
	all, err := c.indexFor(ctx, actor, auth.Designer)
	if err != nil {
		return nil, err
	}
	found := []*Version{}
	for _, it := range all.items {
		for _, v := range it.versions {
			if (v.State == InReview || v.State == ChangesRequested) && it.visibleTo(actor) {
				found = append(found, v)
			}
		}
	}
	slices.SortFunc(found, func(a, b *Version) int { return a.SubmittedAt.Compare(b.SubmittedAt) })
	return found, nil
}

func (c *Catalog) findAs(ctx context.Context, actor auth.Actor, role auth.Role, slug, number string) (*Item, *Version, error) {
	if err := actor.Require(role); err != nil {
		return nil, nil, err
	}
	return c.find(ctx, actor, slug, number)
}

// Review returns a version with its differences from the release before, and its conversation.
func (c *Catalog) Review(ctx context.Context, actor auth.Actor, slug, number string) (*Review, error) {
	it, v, err := c.findAs(ctx, actor, auth.Designer, slug, number)
	if err != nil {
		return nil, err
	}
	r := &Review{}
	if r.Release, err = c.release(ctx, it, v); err != nil {
		return nil, err
	}
	if err := c.addDifferences(ctx, r); err != nil {
		return nil, err
	}
	if err := c.db.QueryRow(ctx, `SELECT trials FROM versions WHERE id = $1`, v.ID).Scan(store.JSON(&r.Trials)); err != nil {
		return nil, err
	}
	if r.Similar, err = c.similar(ctx, actor, v, r.Content); err != nil {
		return nil, err
	}
	if r.Barred = c.checkApproval(ctx, actor, it, v); fault.IsFailure(r.Barred) {
		return nil, r.Barred
	}
	r.Notes, err = store.All(ctx, c.db, func(row store.Row) (Note, error) {
		var n Note
		err := row.Scan(&n.Author, &n.Action, &n.Text, &n.At)
		return n, err
	}, `SELECT u.name, n.action, n.body, n.created_at FROM review_notes n JOIN users u ON u.id = n.author_id
		WHERE n.version_id = $1 ORDER BY n.id`, v.ID)
	return r, err
}

func (c *Catalog) addDifferences(ctx context.Context, r *Review) error {
	before := &Content{}
	if v := r.Item.releaseBefore(r.Version.semver); v != nil {
		var err error
		if r.Base, err = c.release(ctx, r.Item, v); err != nil {
			return err
		}
		before = r.Base.Content
		r.Changes = Compare(before, r.Content)
	}
	r.Files = DiffFiles(before, r.Content)
	if r.Version.priorDigest != "" {
		prior, err := c.content(ctx, r.Version.priorDigest)
		if err != nil {
			return err
		}
		r.SinceLastRound = DiffFiles(prior, r.Content)
	}
	return nil
}

// Comment adds to a version's conversation.
func (c *Catalog) Comment(ctx context.Context, actor auth.Actor, slug, number, text string) error {
	_, v, err := c.findAs(ctx, actor, auth.Designer, slug, number)
	if err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" {
		return fault.InField("comment", "Write a comment first.")
	}
	return c.db.Write(ctx, func(tx *store.Tx) error { return record(ctx, tx, actor, v, Commented, text) })
}

// Approve publishes a submission.
func (c *Catalog) Approve(ctx context.Context, actor auth.Actor, slug, number string, verdict Verdict) error {
	it, v, err := c.findAs(ctx, actor, auth.Reviewer, slug, number)
	if err != nil {
		return err
	}
	if err := verdict.isAbout(v); err != nil {
		return err
	}
	if err := c.checkApproval(ctx, actor, it, v); err != nil {
		return err
	}
	return c.move(ctx, actor, it, v, Published, Approved, verdict.Comment)
}

func (c *Catalog) checkApproval(ctx context.Context, actor auth.Actor, it *Item, v *Version) error {
	if err := actor.Require(auth.Reviewer); err != nil {
		return err
	}
	if err := checkState(v, InReview); err != nil {
		return err
	}
	if v.AuthorID == actor.ID {
		// There is always an admin, who does not make a sole reviewer one of two.
		others, err := auth.OthersWithRole(ctx, c.db, actor, auth.Reviewer, actor.Role)
		if err != nil {
			return err
		}
		if others {
			return fault.New(fault.Forbidden, "You submitted this version, so another reviewer has to approve it.")
		}
	}
	// Another version may have been published since this one was submitted.
	content, err := c.content(ctx, v.Digest)
	if err != nil {
		return err
	}
	return c.checkNumber(ctx, it, v.semver, content)
}

// RequestChanges sends a submission back to its author.
func (c *Catalog) RequestChanges(ctx context.Context, actor auth.Actor, slug, number string, verdict Verdict) error {
	it, v, err := c.findAs(ctx, actor, auth.Reviewer, slug, number)
	if err != nil {
		return err
	}
	if err := cmp.Or(verdict.isAbout(v), checkState(v, InReview)); err != nil {
		return err
	}
	if strings.TrimSpace(verdict.Comment) == "" {
		return fault.InField("comment", "Say what should change.")
	}
	return c.move(ctx, actor, it, v, ChangesRequested, RequestChanges, verdict.Comment)
}

// WithdrawableBy reports whether the actor may take the submission out of review.
func (v *Version) WithdrawableBy(actor auth.Actor) bool {
	return actor.ID == v.AuthorID || actor.Is(auth.Reviewer)
}

// Withdraw takes a submission out of review.
func (c *Catalog) Withdraw(ctx context.Context, actor auth.Actor, slug, number string, verdict Verdict) error {
	it, v, err := c.findAs(ctx, actor, auth.Designer, slug, number)
	if err != nil {
		return err
	}
	if !v.WithdrawableBy(actor) {
		return fault.New(fault.Forbidden, "Only %s or a reviewer can withdraw this submission.", v.Author)
	}
	if err := cmp.Or(verdict.isAbout(v), checkState(v, InReview, ChangesRequested)); err != nil {
		return err
	}
	return c.move(ctx, actor, it, v, Withdrawn, Withdrew, verdict.Comment)
}

// Round identifies one submission under the version's number.
func (v *Version) Round() string { return strconv.FormatInt(v.SubmittedAt.UnixMicro(), 10) }

func (verdict Verdict) isAbout(v *Version) error {
	if verdict.Digest != "" && verdict.Digest != v.Digest || verdict.Round != "" && verdict.Round != v.Round() {
		return fault.New(fault.Conflict, "%s has been submitted again since you opened it. Review what it holds now.", v)
	}
	return nil
}

func checkState(v *Version, allowed ...State) error {
	if !slices.Contains(allowed, v.State) {
		return fault.New(fault.Conflict, "%s is %s, not %s.", v, v.State.Words(), allowed[0].Words())
	}
	return nil
}
