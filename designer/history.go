package designer

import (
	"context"
	"math"
	"time"

	"libretto/catalog"
	"libretto/catalog/change"
	"libretto/designer/edit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

// Step is one thing that someone did to a draft.
type Step struct {
	First    int64     `json:"first" doc:"The first revision of the step."`
	Revision int64     `json:"revision" doc:"The revision after it."`
	Author   string    `json:"author"`
	Summary  string    `json:"summary"`
	At       time.Time `json:"at"`
}

// History returns a page of a draft's steps, the latest first: those before a revision or, for 0,
// the last ones. Changes that someone typed one after the other are one step.
func (d *Drafts) History(ctx context.Context, actor auth.Actor, id string, before int64) (steps []Step, more bool, err error) {
	if _, err := d.Get(ctx, actor, id); err != nil {
		return nil, false, err
	}
	if before <= 0 {
		before = math.MaxInt64
	}
	steps = []Step{}
	var later entry
	for {
		entries, err := d.headsBefore(ctx, id, before)
		if err != nil || len(entries) == 0 {
			return steps, false, err
		}
		for _, e := range entries {
			switch {
			case e.sameStepAs(later):
				steps[len(steps)-1].First = e.Revision
			case len(steps) == PageSize:
				return steps, true, nil
			default:
				prefix := map[entryKind]string{kindUndo: "Undo: ", kindRedo: "Redo: "}[e.Kind]
				steps = append(steps, Step{First: e.Revision, Revision: e.Revision, Author: e.Author, Summary: prefix + e.Summary, At: e.At})
			}
			later, before = e, e.Revision
		}
	}
}

// headsBefore returns some of the entries before a revision that are part of a step, the latest first, without their bodies.
func (d *Drafts) headsBefore(ctx context.Context, id string, before int64) ([]entry, error) {
	return store.All(ctx, d.db, func(row store.Row) (entry, error) {
		var e entry
		err := row.Scan(&e.Revision, &e.Step, &e.Kind, &e.Typed, &e.Author, &e.Summary, &e.At)
		return e, err
	}, `SELECT l.revision, l.step, l.kind, l.typed, u.name, l.summary, l.at FROM draft_log l JOIN users u ON u.id = l.author_id
		WHERE l.draft_id = $1 AND l.revision < $2 AND l.kind NOT IN ($3, $4) ORDER BY l.revision DESC LIMIT 500`,
		id, before, string(kindQuiet), string(kindSkip))
}

// typingBreak is the pause after which the history counts typing as a new step.
const typingBreak = 2 * time.Minute

func (e entry) sameStepAs(later entry) bool {
	return e.Step == later.Step ||
		e.Typed && later.Typed && e.Kind == later.Kind && e.Author == later.Author && e.Summary == later.Summary && later.At.Sub(e.At) < typingBreak
}

// Comparison is how one state of a draft differs from another.
type Comparison struct {
	Before, After *catalog.Content `json:"-"`

	Changes change.Changes     `json:"changes" doc:"In plain words. There are none while either side has errors."`
	Files   []catalog.FileDiff `json:"files"`
	Moved   int                `json:"moved" doc:"How many nodes have another position."`
}

// Compare returns how a draft at one revision differs from itself at another.
func (d *Drafts) Compare(ctx context.Context, actor auth.Actor, id string, from, to int64) (*Comparison, error) {
	draft, err := d.Get(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	var states [2]edit.State
	for i, revision := range []int64{from, to} {
		if revision < 1 || revision > draft.Revision {
			return nil, fault.New(fault.NotFound, "The draft's revisions go from 1 to %d.", draft.Revision)
		}
		if states[i], err = stateAt(ctx, d.db, id, revision); err != nil {
			return nil, err
		}
	}
	return d.compare(ctx, states[0], states[1])
}

func (d *Drafts) compare(ctx context.Context, before, after edit.State) (*Comparison, error) {
	var sides [2]*catalog.Content
	for i, state := range []edit.State{before, after} {
		positions, err := positionsJSON(state)
		if err != nil {
			return nil, err
		}
		if sides[i], err = d.catalog.Check(ctx, state.Bundle, positions); err != nil {
			return nil, err
		}
	}
	c := &Comparison{Before: sides[0], After: sides[1], Files: catalog.DiffFiles(sides[0], sides[1])}
	if c.Before.Form != nil && c.After.Form != nil {
		c.Changes = catalog.Compare(c.Before, c.After)
	}
	for name, p := range after.Positions {
		if old, placed := before.Positions[name]; placed && old != p {
			c.Moved++
		}
	}
	return c, nil
}
