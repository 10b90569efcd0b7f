// Package designer holds drafts: their files, their log of edits and the rooms in which people edit them.
//
// The log in the database is the truth. Canvas operations and keystrokes both end there as splices,
// and live editing, undo, history and reconnection are all read from it. A room is a cache of the
// log's present state, which every use first compares with the database.
package designer

import (
	"context"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"libretto/catalog"
	"libretto/designer/edit"
	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/prose"
	"libretto/internal/store"
)

// Drafts is the set of drafts of one installation.
type Drafts struct {
	db      *store.DB
	library *library.Library
	catalog *catalog.Catalog
	newView func() View

	mu    sync.Mutex
	rooms map[string]*room
}

// New returns the drafts kept in db.
func New(db *store.DB, lib *library.Library, cat *catalog.Catalog) *Drafts {
	d := &Drafts{db: db, library: lib, catalog: cat, rooms: map[string]*room{}}
	db.Hear(bulletinTopic, d.hear)
	return d
}

// Draft describes a designer's editable bundle of files.
type Draft struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	OwnerID   string    `json:"-"`
	Owner     string    `json:"owner"`
	TeamID    string    `json:"-"`
	Team      string    `json:"team,omitempty" doc:"The team to which it is limited. Without one, all designers can edit it."`
	Origin    *Origin   `json:"origin,omitempty"`
	Revision  int64     `json:"revision"`
	Nodes     int       `json:"nodes"`
	Errors    int       `json:"errors" doc:"How many errors it had when it was last changed."`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	UpdatedBy string    `json:"updated_by"`

	goodRevision int64
}

// Link returns the path of the draft's page.
func (d Draft) Link() string { return "/drafts/" + d.ID }

// ManagedBy reports whether the actor may delete the draft, or change who can edit it.
func (d Draft) ManagedBy(actor auth.Actor) bool { return actor.ID == d.OwnerID || actor.Is(auth.Admin) }

func (d Draft) admits(actor auth.Actor) error {
	if err := actor.Require(auth.Designer); err != nil {
		return err
	}
	if d.TeamID != "" && !actor.ActsFor(d.TeamID) {
		return errNoDraft()
	}
	return nil
}

func (d Draft) dependent() library.Dependent {
	return library.Dependent{ID: d.ID, Name: d.Name, Link: d.Link()}
}

func errNoDraft() error {
	return fault.New(fault.NotFound, "There is no such draft, or it is limited to a team that you are not in.")
}

const selectDrafts = `
	SELECT d.id, d.name, d.owner_id, o.name, COALESCE(d.team_id, ''), COALESCE(t.name, ''), d.origin,
	       d.revision, d.good_revision, d.node_count, d.error_count, d.created_at, d.updated_at, u.name
	FROM drafts d
	JOIN users o ON o.id = d.owner_id
	JOIN users u ON u.id = d.updated_by
	LEFT JOIN teams t ON t.id = d.team_id`

func scanDraft(row store.Row) (Draft, error) {
	var d Draft
	err := row.Scan(&d.ID, &d.Name, &d.OwnerID, &d.Owner, &d.TeamID, &d.Team, store.JSON(&d.Origin),
		&d.Revision, &d.goodRevision, &d.Nodes, &d.Errors, &d.CreatedAt, &d.UpdatedAt, &d.UpdatedBy)
	return d, err
}

func readDraft(ctx context.Context, q store.Querier, id string) (Draft, error) {
	draft, err := scanDraft(q.QueryRow(ctx, selectDrafts+` WHERE d.id = $1`, id))
	if store.IsMissing(err) {
		return Draft{}, errNoDraft()
	}
	return draft, err
}

// Get describes a draft without reading its files.
func (d *Drafts) Get(ctx context.Context, actor auth.Actor, id string) (Draft, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return Draft{}, err
	}
	draft, err := readDraft(ctx, d.db, id)
	if err == nil {
		err = draft.admits(actor)
	}
	if err != nil {
		return Draft{}, err
	}
	return draft, nil
}

// PageSize is the number of drafts, or of steps of a history, on one page.
const PageSize = 50

// Query narrows the list of drafts.
type Query struct {
	Text string `query:"q" doc:"Words that must all occur in the name."`
	Mine bool   `query:"mine" doc:"Only one's own drafts."`
	Skip int    `query:"skip" minimum:"0" doc:"How many to pass over."`
}

// List returns a page of the drafts that the actor may edit, the last changed first, and whether more follow.
func (d *Drafts) List(ctx context.Context, actor auth.Actor, q Query) (drafts []Draft, more bool, err error) {
	if err := actor.Require(auth.Designer); err != nil {
		return nil, false, err
	}
	var args store.Args
	where := []string{"TRUE"}
	if !actor.Is(auth.Admin) {
		where = append(where, "(d.team_id IS NULL OR d.team_id IN "+args.In(actor.TeamIDs())+")")
	}
	if q.Mine {
		where = append(where, "d.owner_id = "+args.Add(actor.ID))
	}
	const maxWords = 10
	words := strings.Fields(strings.ToLower(q.Text))
	for _, word := range words[:min(len(words), maxWords)] {
		where = append(where, "d.name_key LIKE "+args.Add("%"+store.Like(word)+"%")+` ESCAPE '\'`)
	}
	query := selectDrafts + ` WHERE ` + strings.Join(where, " AND ") +
		` ORDER BY d.updated_at DESC, d.id DESC LIMIT ` + args.Add(PageSize+1) + ` OFFSET ` + args.Add(max(q.Skip, 0))
	drafts, err = store.All(ctx, d.db, scanDraft, query, args...)
	return drafts[:min(len(drafts), PageSize)], len(drafts) > PageSize, err
}

// Settings are what can be changed about a draft, apart from its content.
type Settings struct {
	Name string `json:"name"`
	Team string `json:"team,omitempty" doc:"The id or name of one of your teams, to limit the draft to. Without one, all designers can edit it."`
}

func cleanName(name string) (string, error) {
	name = strings.Join(strings.Fields(name), " ")
	switch {
	case name == "":
		return "", fault.InField("name", "Give the draft a name.")
	case utf8.RuneCountInString(name) > edit.MaxName:
		return "", fault.InField("name", "A name has at most %d characters.", edit.MaxName)
	case !prose.IsLine(name):
		return "", fault.InField("name", "A name cannot hold control characters.")
	}
	return name, nil
}

// teamFor returns the team to which the actor limits a draft: for "", none.
func teamFor(actor auth.Actor, idOrName string) (auth.Team, error) {
	if idOrName == "" {
		return auth.Team{}, nil
	}
	team, err := actor.Team(idOrName)
	if err != nil {
		return team, fault.InField("team", "Choose one of your own teams.")
	}
	return team, nil
}

// Configure renames a draft, and changes who can edit it. Those who no longer can are disconnected.
func (d *Drafts) Configure(ctx context.Context, actor auth.Actor, id string, s Settings) (Draft, error) {
	draft, err := d.Get(ctx, actor, id)
	if err != nil {
		return Draft{}, err
	}
	if draft.Name, err = cleanName(s.Name); err != nil {
		return Draft{}, err
	}
	regrouped := s.Team != draft.TeamID && s.Team != draft.Team
	if regrouped {
		if !draft.ManagedBy(actor) {
			return Draft{}, fault.New(fault.Forbidden, "Only %s or an admin can change who edits this draft.", draft.Owner)
		}
		team, err := teamFor(actor, s.Team)
		if err != nil {
			return Draft{}, err
		}
		draft.TeamID, draft.Team = team.ID, team.Name
	}
	err = d.db.Write(ctx, func(tx *store.Tx) error {
		err := tx.Exec(ctx, `UPDATE drafts SET name = $2, name_key = $3 WHERE id = $1`, id, draft.Name, strings.ToLower(draft.Name))
		if err != nil || !regrouped {
			return err
		}
		if err := tx.Exec(ctx, `UPDATE drafts SET team_id = NULLIF($2, '') WHERE id = $1`, id, draft.TeamID); err != nil {
			return err
		}
		detail := "Open to all designers"
		if draft.Team != "" {
			detail = "Limited to " + draft.Team
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: "draft.share", Subject: draft.Name, Link: draft.Link(), Detail: detail})
	})
	if err != nil {
		return Draft{}, err
	}
	d.refresh(ctx, id)
	return draft, nil
}

// Delete removes a draft with its history. What was submitted or ordered from it stays.
func (d *Drafts) Delete(ctx context.Context, actor auth.Actor, id string) error {
	draft, err := d.Get(ctx, actor, id)
	if err != nil {
		return err
	}
	if !draft.ManagedBy(actor) {
		return fault.New(fault.Forbidden, "Only %s or an admin can delete this draft.", draft.Owner)
	}
	err = d.db.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Exec(ctx, `DELETE FROM drafts WHERE id = $1`, id); err != nil {
			return err
		}
		if err := library.Use(ctx, tx, draft.dependent(), nil); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: "draft.delete", Subject: draft.Name})
	})
	if err == nil {
		d.refresh(ctx, id)
	}
	return err
}
