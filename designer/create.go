package designer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"
	"unicode/utf8"

	"libretto/catalog"
	"libretto/designer/edit"
	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/splice"
	"libretto/internal/store"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

// NewDraft is what a draft starts from.
type NewDraft struct {
	Name      string // by default the template's own, else its file's
	Team      string // see Settings
	Bundle    tosca.Bundle
	Positions map[string]edit.Point
}

// Blank returns an empty template in TOSCA 2.0 or 1.3.
func Blank(name string, dialect tosca.Dialect) tosca.Bundle {
	imports, topology := "", "topology_template"
	if dialect == tosca.V20 {
		imports, topology = "imports:\n  - profile: "+tosca.SimpleProfile+"\n\n", "service_template"
	}
	metadata := splice.Format(splice.Pair("metadata", splice.Pair("template_name", splice.Text(strings.TrimSpace(name)))))
	text := fmt.Sprintf("tosca_definitions_version: %s\n\n%s\n%s%s:\n  node_templates: {}\n", dialect, metadata, imports, topology)
	return tosca.Single(csar.DefaultEntry, []byte(text))
}

// ReadUpload makes a NewDraft of a template or an archive. The file's name may be empty.
func ReadUpload(fileName string, data []byte) (NewDraft, error) {
	bundle, err := csar.Read(fileName, data)
	if errors.Is(err, csar.ErrLimit) {
		return NewDraft{}, fault.New(fault.TooLarge, "This cannot be opened: %v.", err)
	} else if err != nil {
		return NewDraft{}, fault.New(fault.Invalid, "This cannot be opened: %v.", err)
	}
	return NewDraft{Bundle: bundle}, nil
}

// Create starts a draft. Its template may have errors and lack its imports, but must be readable as TOSCA.
func (d *Drafts) Create(ctx context.Context, actor auth.Actor, n NewDraft) (Draft, error) {
	return d.create(ctx, actor, n, nil, "")
}

func (d *Drafts) create(ctx context.Context, actor auth.Actor, n NewDraft, origin *Origin, edition string) (Draft, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return Draft{}, err
	}
	team, err := teamFor(actor, n.Team)
	if err != nil {
		return Draft{}, err
	}
	state := edit.State{Bundle: tosca.Bundle{Entry: n.Bundle.Entry, Files: maps.Clone(n.Bundle.Files)}, Positions: n.Positions, Edition: edition}
	if saved, ok := state.Bundle.Files[positionsFile]; ok {
		state.Positions = readPositions(saved)
		delete(state.Bundle.Files, positionsFile)
	}
	if err := withinLimits(state.Bundle); err != nil {
		return Draft{}, err
	}
	t, pins, err := d.library.Check(ctx, state.Bundle)
	if err != nil {
		return Draft{}, err
	}
	if edit.Unreadable(t) {
		return Draft{}, fault.New(fault.Invalid, "This is not a TOSCA template that can be opened. %s", whyUnreadable(t))
	}
	name, err := cleanName(cmp.Or(strings.TrimSpace(n.Name), defaultName(t)))
	if err != nil {
		return Draft{}, err
	}
	now := store.Now()
	draft := Draft{
		ID: store.NewID(), Name: name, OwnerID: actor.ID, Owner: actor.Name, TeamID: team.ID, Team: team.Name, Origin: origin,
		Revision: 1, Nodes: t.Nodes.Len(), Errors: len(t.Errors()), CreatedAt: now, UpdatedAt: now, UpdatedBy: actor.Name,
	}
	return draft, d.db.Write(ctx, func(tx *store.Tx) error { return insertDraft(ctx, tx, actor, draft, state, pins) })
}

func insertDraft(ctx context.Context, tx *store.Tx, actor auth.Actor, draft Draft, state edit.State, pins library.Pins) error {
	err := tx.Exec(ctx, `
		INSERT INTO drafts (id, name, name_key, owner_id, team_id, origin, revision, good_revision, node_count, error_count, created_at, updated_at, updated_by)
		VALUES ($1, $2, $3, $4, NULLIF($5, ''), $6, 1, 1, $7, $8, $9, $9, $4)`,
		draft.ID, draft.Name, strings.ToLower(draft.Name), actor.ID, draft.TeamID, store.JSON(draft.Origin), draft.Nodes, draft.Errors, draft.CreatedAt)
	if err != nil {
		return err
	}
	first := entry{Revision: 1, Step: 1, Kind: kindCreate, AuthorID: actor.ID, Summary: "Create the draft", At: draft.CreatedAt}
	if draft.Origin != nil {
		first.Summary = "Clone " + draft.Origin.Name
		if err := saveEdition(ctx, tx, draft.ID, state); err != nil {
			return err
		}
	}
	if err := insertEntry(ctx, tx, draft.ID, first); err != nil {
		return err
	}
	if err := saveCheckpoint(ctx, tx, draft.ID, 1, state); err != nil {
		return err
	}
	if err := library.Use(ctx, tx, draft.dependent(), pins); err != nil {
		return err
	}
	return audit.Record(ctx, tx, actor, audit.Event{Action: "draft.create", Subject: draft.Name, Link: draft.Link()})
}

func whyUnreadable(t *tosca.Template) string {
	if !utf8.Valid(t.Source) {
		return t.Name + " is not UTF-8 text: save it in that encoding."
	}
	if problems := t.Errors(); len(problems) > 0 {
		return problems[0].String()
	}
	return t.Name + " must begin with tosca_definitions_version."
}

func defaultName(t *tosca.Template) string {
	if name, err := cleanName(catalog.NameOf(t)); err == nil {
		return name
	}
	if name, err := cleanName(stem(t.Name)); err == nil && t.Name != csar.DefaultEntry {
		return name
	}
	return "Untitled"
}

func stem(fileName string) string { return strings.TrimSuffix(path.Base(fileName), path.Ext(fileName)) }

// withinLimits refuses a bundle that could not be exported and read again.
func withinLimits(b tosca.Bundle) error {
	total := 0
	for name, content := range b.Files {
		if csar.IsYAML(name) && len(content) > tosca.MaxFileSize {
			return fault.New(fault.TooLarge, "%s would be larger than %d MB, the limit for a YAML file.", name, tosca.MaxFileSize>>20)
		}
		total += len(content)
	}
	if total > csar.MaxUnpacked || len(b.Files) > csar.MaxEntries {
		return fault.New(fault.TooLarge, "A draft holds at most %d files, of %d MB together.", csar.MaxEntries, csar.MaxUnpacked>>20)
	}
	return nil
}

// readPositions reads what positionsJSON wrote. Where it cannot, the automatic layout applies.
func readPositions(data []byte) map[string]edit.Point {
	var positions map[string]edit.Point
	if json.Unmarshal(data, &positions) != nil {
		return nil
	}
	for name, p := range positions {
		positions[name] = p.Clamped()
	}
	return positions
}
