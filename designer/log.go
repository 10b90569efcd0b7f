package designer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"libretto/designer/edit"
	"libretto/internal/store"
	"libretto/internal/tosca"
)

// entryKind says what an entry of the log does to its author's steps of undo.
type entryKind string

const (
	kindCreate entryKind = "create"
	kindDo     entryKind = "do"
	kindUndo   entryKind = "undo"
	kindRedo   entryKind = "redo"
	kindQuiet  entryKind = "quiet" // is no step
	kindSkip   entryKind = "skip"  // gives up a step that can no longer be undone or redone
)

// entry is one revision in a draft's log.
type entry struct {
	Revision int64
	Step     int64
	Kind     entryKind
	Typed    bool  // it is typing, or undoes or redoes typing
	Reverts  int64 // the revision that it undoes, redoes or skips
	AuthorID string
	Author   string
	Request  string
	Summary  string
	At       time.Time
	body
}

type body struct {
	Change edit.Change `json:"change"`
	// Updates are the change as editors get it. A changed file that has none is sent whole.
	Updates []Update `json:"updates,omitempty"`
	Created []string `json:"created,omitempty"`
}

func (e entry) result() Result {
	return Result{Revision: e.Revision, Summary: e.Summary, Created: e.Created}
}

func insertEntry(ctx context.Context, tx *store.Tx, draftID string, e entry) error {
	return tx.Queue(ctx, `
		INSERT INTO draft_log (draft_id, revision, step, kind, typed, reverts, author_id, request, summary, at, body)
		VALUES ($1, $2, $3, $4, $5, $6, $7, NULLIF($8, ''), $9, $10, $11)`,
		draftID, e.Revision, e.Step, string(e.Kind), e.Typed, e.Reverts, e.AuthorID, e.Request, e.Summary, e.At, store.JSON(e.body))
}

const selectEntries = `
	SELECT l.revision, l.step, l.kind, l.typed, l.reverts, l.author_id, u.name, l.summary, l.at, l.body
	FROM draft_log l JOIN users u ON u.id = l.author_id`

func scanEntry(row store.Row) (entry, error) {
	var e entry
	err := row.Scan(&e.Revision, &e.Step, &e.Kind, &e.Typed, &e.Reverts, &e.AuthorID, &e.Author, &e.Summary, &e.At, store.JSON(&e.body))
	return e, err
}

// readEntries returns the entries after one revision, up to and with another.
func readEntries(ctx context.Context, q store.Querier, draftID string, after, upTo int64) ([]entry, error) {
	return store.All(ctx, q, scanEntry,
		selectEntries+` WHERE l.draft_id = $1 AND l.revision > $2 AND l.revision <= $3 ORDER BY l.revision`, draftID, after, upTo)
}

// checkpointEvery bounds how many entries are replayed to get any revision.
const checkpointEvery = 200

// storedState is a State with digests in place of its files' contents.
type storedState struct {
	Entry     string                `json:"entry"`
	Files     map[string]string     `json:"files"`
	Positions map[string]edit.Point `json:"positions,omitempty"`
	Edition   string                `json:"edition,omitempty"`
}

func saveContents(ctx context.Context, tx *store.Tx, draftID string, s edit.State) (storedState, error) {
	stored := storedState{Entry: s.Bundle.Entry, Files: map[string]string{}, Positions: s.Positions, Edition: s.Edition}
	for name, content := range s.Bundle.Files {
		stored.Files[name] = fmt.Sprintf("%x", sha256.Sum256(content))
		if len(content) == 0 {
			continue
		}
		err := tx.Exec(ctx, `INSERT INTO draft_contents (draft_id, digest, content) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			draftID, stored.Files[name], content)
		if err != nil {
			return stored, err
		}
	}
	return stored, nil
}

func (stored storedState) load(ctx context.Context, q store.Querier, draftID string) (edit.State, error) {
	s := edit.State{Bundle: tosca.Bundle{Entry: stored.Entry, Files: map[string][]byte{}}, Positions: stored.Positions, Edition: stored.Edition}
	empty := fmt.Sprintf("%x", sha256.Sum256(nil))
	for name, digest := range stored.Files {
		if s.Bundle.Files[name] = []byte{}; digest == empty {
			continue
		}
		content, err := store.Value[[]byte](ctx, q, `SELECT content FROM draft_contents WHERE draft_id = $1 AND digest = $2`, draftID, digest)
		if err != nil {
			return s, fmt.Errorf("reading %s of draft %s: %w", name, draftID, err)
		}
		s.Bundle.Files[name] = content
	}
	return s, nil
}

func saveCheckpoint(ctx context.Context, tx *store.Tx, draftID string, revision int64, s edit.State) error {
	stored, err := saveContents(ctx, tx, draftID, s)
	if err != nil {
		return err
	}
	return tx.Exec(ctx, `INSERT INTO draft_checkpoints (draft_id, revision, state) VALUES ($1, $2, $3)`, draftID, revision, store.JSON(stored))
}

// stateAt replays the log from the checkpoint before a revision.
func stateAt(ctx context.Context, q store.Querier, draftID string, revision int64) (edit.State, error) {
	var from int64
	var stored storedState
	err := q.QueryRow(ctx, `SELECT revision, state FROM draft_checkpoints WHERE draft_id = $1 AND revision <= $2 ORDER BY revision DESC LIMIT 1`,
		draftID, revision).Scan(&from, store.JSON(&stored))
	if err != nil {
		return edit.State{}, err
	}
	s, err := stored.load(ctx, q, draftID)
	if err != nil {
		return s, err
	}
	entries, err := readEntries(ctx, q, draftID, from, revision)
	if err != nil {
		return s, err
	}
	return replay(s, entries)
}

func replay(s edit.State, entries []entry) (edit.State, error) {
	for _, e := range entries {
		var err error
		if s, err = s.After(e.Change); err != nil {
			return s, fmt.Errorf("replaying revision %d: %w", e.Revision, err)
		}
	}
	return s, nil
}
