package catalog

import (
	"context"
	"slices"
	"time"

	"github.com/Masterminds/semver/v3"

	"libretto/catalog/shape"
	"libretto/internal/auth"
	"libretto/internal/fault"
)

// State is where a version is in its life.
type State string

// The states. The first three are those of a submission, which consumers never see.
const (
	InReview         State = "in_review"
	ChangesRequested State = "changes_requested"
	Withdrawn        State = "withdrawn"
	Published        State = "published"
	Deprecated       State = "deprecated" // can be ordered, with a warning
	Retired          State = "retired"    // takes no new orders
)

// Released reports whether the version has been approved.
func (s State) Released() bool { return s.Orderable() || s == Retired }

// Orderable reports whether the version takes new orders.
func (s State) Orderable() bool { return s == Published || s == Deprecated }

// Words returns the state as it reads in a sentence.
func (s State) Words() string {
	switch s {
	case InReview:
		return "in review"
	case ChangesRequested:
		return "waiting for changes"
	default:
		return string(s)
	}
}

// An Item is an entry of the catalog. Items and versions are shared, and must not be changed.
type Item struct {
	Slug string
	// Listing is that of the current version or, without one, of the highest submission.
	Listing
	Audience
	OwnerID, Owner string
	// Successor is the item to order instead, with the preset that is named after this one.
	Successor string
	// Current is the version that an order gets: the highest that is published,
	// else deprecated, else retired. It is nil until the first approval.
	Current *Version

	versions []*Version // the highest first
	revision int64
	words    searchText
}

// Audience says who sees an item, besides its owner, reviewers and admins.
type Audience struct {
	Teams []string `json:"teams" doc:"The teams that see the item, by id or name. None means everyone."`
	// A building block is hidden from consumers, but still substitutes nodes in their orders.
	BuildingBlock bool `json:"building_block,omitempty" doc:"Whether the item is hidden from consumers."`
}

// A Version is one submission of an item and, once approved, one release.
type Version struct {
	ID          string     `json:"id"`
	Item        string     `json:"item"`
	Number      string     `json:"version"`
	State       State      `json:"state" enum:"in_review,changes_requested,withdrawn,published,deprecated,retired"`
	Reason      string     `json:"reason,omitempty" doc:"Why it is deprecated or retired."`
	Digest      string     `json:"digest" doc:"Identifies the files, positions and pinned imports."`
	Notes       string     `json:"notes,omitempty" doc:"Release notes, in Markdown."`
	DraftID     string     `json:"-"`
	AuthorID    string     `json:"-"`
	Author      string     `json:"author"`
	SubmittedAt time.Time  `json:"submitted_at"`
	PublishedAt *time.Time `json:"published_at,omitempty"`
	// Substitutes is the id of the node type that the version can stand in for, if any.
	Substitutes string      `json:"substitutes,omitempty"`
	Warnings    []string    `json:"warnings,omitempty" doc:"Only in the answer to a submission: near-identical items, failed trials, faulty hints and secrets in the text."`
	Listing     Listing     `json:"-"`
	Shape       shape.Shape `json:"-"`

	semver      *semver.Version
	priorDigest string
}

// Link returns the path of the item's page.
func (it *Item) Link() string { return "/items/" + it.Slug }

// Link returns the path of the version's page.
func (v *Version) Link() string { return "/items/" + v.Item + "?version=" + v.Number }

// ReviewLink returns the path of the page on which the version is, or was, reviewed.
func (v *Version) ReviewLink() string { return "/reviews/" + v.Item + "/" + v.Number }

func (v *Version) String() string { return v.Item + " " + v.Number }

// NewerThan reports whether v has a higher number than other.
func (v *Version) NewerThan(other *Version) bool { return v.semver.GreaterThan(other.semver) }

// Orderable reports whether the item has a version that takes new orders.
func (it *Item) Orderable() bool { return it.Current != nil && it.Current.State.Orderable() }

// ManagedBy reports whether the actor may change who sees the item, and deprecate or retire it.
func (it *Item) ManagedBy(actor auth.Actor) bool {
	return actor.Is(auth.Reviewer) || actor.Is(auth.Designer) && actor.ID == it.OwnerID
}

func (it *Item) offeredTo(actor auth.Actor) bool {
	return len(it.Teams) == 0 || slices.ContainsFunc(it.Teams, actor.InTeam) || it.ManagedBy(actor)
}

func (it *Item) visibleTo(actor auth.Actor) bool {
	forConsumers := it.Current != nil && !it.BuildingBlock
	return it.offeredTo(actor) && (forConsumers || actor.Is(auth.Designer))
}

// Versions returns the item's released versions, the highest first.
func (it *Item) Versions() []*Version {
	return slices.DeleteFunc(slices.Clone(it.versions), func(v *Version) bool { return !v.State.Released() })
}

func (it *Item) version(number string) *Version {
	return it.first(func(v *Version) bool { return v.Number == number })
}

// releaseBefore returns the highest released version below a number, or nil.
func (it *Item) releaseBefore(number *semver.Version) *Version {
	return it.first(func(v *Version) bool { return v.State.Released() && v.semver.LessThan(number) })
}

// first returns the highest version that matches. it may be nil.
func (it *Item) first(matches func(*Version) bool) *Version {
	if it == nil {
		return nil
	}
	if i := slices.IndexFunc(it.versions, matches); i >= 0 {
		return it.versions[i]
	}
	return nil
}

// Item returns an item. One that is hidden from the actor does not exist for them.
func (c *Catalog) Item(ctx context.Context, actor auth.Actor, slug string) (*Item, error) {
	all, err := c.indexFor(ctx, actor, auth.Consumer)
	if err != nil {
		return nil, err
	}
	it := all.items[slug]
	if it == nil || !it.visibleTo(actor) {
		return nil, noSuchItem(slug)
	}
	return it, nil
}

func noSuchItem(slug string) error {
	return fault.New(fault.NotFound, "The catalog has no item %q.", slug)
}

// find returns a version that the actor may see; for the number "", the current one.
func (c *Catalog) find(ctx context.Context, actor auth.Actor, slug, number string) (*Item, *Version, error) {
	it, err := c.Item(ctx, actor, slug)
	if err != nil {
		return nil, nil, err
	}
	if number == "" {
		if it.Current == nil {
			return nil, nil, fault.New(fault.NotFound, "%s has no published version yet.", it.Name)
		}
		return it, it.Current, nil
	}
	v := it.version(number)
	if v == nil || !v.State.Released() && !actor.Is(auth.Designer) {
		return nil, nil, fault.New(fault.NotFound, "%s has no version %q.", it.Name, number)
	}
	return it, v, nil
}

// SuccessorOf returns the item to order in place of it, or nil if the actor can order none.
func (c *Catalog) SuccessorOf(ctx context.Context, actor auth.Actor, it *Item) (*Item, error) {
	if it.Successor == "" {
		return nil, nil
	}
	all, err := c.index(ctx)
	if err != nil {
		return nil, err
	}
	if next := all.items[it.Successor]; next != nil && next.Orderable() && next.visibleTo(actor) {
		return next, nil
	}
	return nil, nil
}

// Slugs returns the slug of each item.
func Slugs(items []*Item) []string {
	slugs := make([]string, len(items))
	for i, it := range items {
		slugs[i] = it.Slug
	}
	return slugs
}
