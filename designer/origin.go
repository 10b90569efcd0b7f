package designer

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/Masterminds/semver/v3"

	"libretto/designer/edit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

// Origin is the item or the draft that a clone was made from.
type Origin struct {
	Item  string `json:"item,omitempty"`
	Draft string `json:"draft,omitempty"`
	Name  string `json:"name"`
}

// Link returns the path of the origin's page.
func (o Origin) Link() string {
	if o.Item != "" {
		return "/items/" + o.Item
	}
	return Draft{ID: o.Draft}.Link()
}

// Edition words an edition of the origin: an item's version, or a draft's revision.
func (o Origin) Edition(edition string) string {
	if o.Item != "" {
		return "version " + edition
	}
	return "revision " + edition
}

// Source says what to clone: a version of an item, or a draft.
type Source struct {
	Item    string `json:"item,omitempty"`
	Version string `json:"version,omitempty" doc:"By default the current one."`
	Draft   string `json:"draft,omitempty"`
	Name    string `json:"name,omitempty" doc:"The clone's name."`
}

// original is an origin at one edition.
type original struct {
	edit.State
	name string
	team string // to which a clone must be limited, so as not to show it to more people
}

func (d *Drafts) readOriginal(ctx context.Context, actor auth.Actor, from Source) (original, error) {
	if (from.Item == "") == (from.Draft == "") {
		return original{}, fault.New(fault.Invalid, "Name either an item or a draft to clone.")
	}
	if from.Draft != "" {
		s, err := d.Open(ctx, actor, from.Draft)
		if err != nil {
			return original{}, err
		}
		state := s.State
		state.Edition = strconv.FormatInt(s.Revision, 10)
		return original{State: state, name: s.Name, team: narrowest(actor, s.TeamID)}, nil
	}
	release, err := d.catalog.Open(ctx, actor, from.Item, from.Version)
	if err != nil {
		return original{}, err
	}
	state := edit.State{Bundle: release.Bundle, Positions: readPositions(release.Positions), Edition: release.Version.Number}
	return original{State: state, name: release.Version.Listing.Name, team: narrowest(actor, release.Item.Teams...)}, nil
}

// narrowest picks, of the teams that may see something, one of the actor's; else their personal one.
func narrowest(actor auth.Actor, teams ...string) string {
	if len(teams) == 0 || teams[0] == "" {
		return ""
	}
	if i := slices.IndexFunc(teams, actor.InTeam); i >= 0 {
		return teams[i]
	}
	return actor.ID
}

// Clone starts a draft as a copy that remembers its origin.
func (d *Drafts) Clone(ctx context.Context, actor auth.Actor, from Source) (Draft, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return Draft{}, err
	}
	o, err := d.readOriginal(ctx, actor, from)
	if err != nil {
		return Draft{}, err
	}
	name := o.name
	if copied, err := cleanName(name + " (copy)"); err == nil && from.Draft != "" {
		name = copied
	}
	n := NewDraft{Name: cmp.Or(from.Name, name), Team: o.team, Bundle: o.Bundle, Positions: o.Positions}
	return d.create(ctx, actor, n, &Origin{Item: from.Item, Draft: from.Draft, Name: o.name}, o.Edition)
}

func saveEdition(ctx context.Context, tx *store.Tx, draftID string, s edit.State) error {
	stored, err := saveContents(ctx, tx, draftID, s)
	if err != nil {
		return err
	}
	return tx.Exec(ctx, `
		INSERT INTO draft_editions (draft_id, edition, state) VALUES ($1, $2, $3)
		ON CONFLICT (draft_id, edition) DO UPDATE SET state = excluded.state`, draftID, s.Edition, store.JSON(stored))
}

// base returns the origin as the clone last took it in.
func (d *Drafts) base(ctx context.Context, s *Snapshot) (edit.State, error) {
	if s.Origin == nil {
		return edit.State{}, fault.New(fault.NotFound, "This draft is not a clone, so it has no origin.")
	}
	var stored storedState
	err := d.db.QueryRow(ctx, `SELECT state FROM draft_editions WHERE draft_id = $1 AND edition = $2`, s.ID, s.Edition).Scan(store.JSON(&stored))
	if err != nil {
		return edit.State{}, err
	}
	return stored.load(ctx, d.db, s.ID)
}

// newer returns the origin as it is now, if the actor can see it and its files have moved on from base.
func (d *Drafts) newer(ctx context.Context, actor auth.Actor, origin Origin, base edit.State) (*edit.State, error) {
	o, err := d.readOriginal(ctx, actor, Source{Item: origin.Item, Draft: origin.Draft})
	if fault.Is(err, fault.NotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	now, errNow := semver.NewVersion(o.Edition)
	then, errThen := semver.NewVersion(base.Edition)
	if errNow != nil || errThen != nil || !now.GreaterThan(then) || !edit.Between(base, o.State).TouchesBundle() {
		return nil, nil
	}
	return &o.State, nil
}

// Lineage is how a clone stands to its origin.
type Lineage struct {
	Origin   Origin      `json:"origin"`
	Revision int64       `json:"revision" doc:"The clone's."`
	Edition  string      `json:"edition" doc:"The version or revision of the origin that the clone last took in."`
	Own      *Comparison `json:"own" doc:"How the clone differs from that edition."`

	Newer     string      `json:"newer,omitempty" doc:"The origin's present edition, if that has changed."`
	Theirs    *Comparison `json:"theirs,omitempty" doc:"How the origin has changed."`
	Conflicts []Conflict  `json:"conflicts,omitempty" doc:"What a merge cannot settle by itself."`
}

// Lineage compares a clone with its origin, and tries the merge of a newer edition.
func (d *Drafts) Lineage(ctx context.Context, actor auth.Actor, id string) (*Lineage, error) {
	s, err := d.Open(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	base, err := d.base(ctx, s)
	if err != nil {
		return nil, err
	}
	l := &Lineage{Origin: *s.Origin, Revision: s.Revision, Edition: s.Edition}
	if l.Own, err = d.compare(ctx, base, s.State); err != nil {
		return nil, err
	}
	theirs, err := d.newer(ctx, actor, *s.Origin, base)
	if err != nil || theirs == nil {
		return l, err
	}
	l.Newer = theirs.Edition
	_, l.Conflicts = merge(base, s.State, *theirs, nil)
	l.Theirs, err = d.compare(ctx, base, *theirs)
	return l, err
}
