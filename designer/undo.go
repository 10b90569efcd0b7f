package designer

import (
	"context"
	"errors"
	"slices"
	"time"

	"libretto/designer/edit"
	"libretto/internal/auth"
	"libretto/internal/store"
	"libretto/internal/tosca"
)

// Typing is one step of undo until it pauses, or has gone on for this many pushes.
const (
	typingPause     = time.Second
	maxStepEntries  = 40
	maxSteps        = 1000 // that a person can undo
	maxStackEntries = 5000 // how far back in a person's entries their steps are looked for
)

// step is what one undo or redo takes back.
type step struct {
	id        int64
	revisions []int64
	summary   string
	open      bool // it is fresh typing, which more may join
	at        time.Time
}

// stack is one person's steps in one draft. It follows from their entries in the log alone.
type stack struct{ done, undone []step }

func (r *room) stackOf(ctx context.Context, actor auth.Actor) (*stack, error) {
	if s := r.stacks[actor.ID]; s != nil {
		return s, nil
	}
	entries, err := store.All(ctx, r.drafts.db, func(row store.Row) (entry, error) {
		var e entry
		err := row.Scan(&e.Revision, &e.Step, &e.Kind, &e.Typed, &e.Reverts, &e.Summary, &e.At)
		return e, err
	}, `SELECT revision, step, kind, typed, reverts, summary, at FROM draft_log
		WHERE draft_id = $1 AND author_id = $2 AND revision <= $3 ORDER BY revision DESC LIMIT $4`,
		r.id, actor.ID, r.now.Revision, maxStackEntries)
	if err != nil {
		return nil, err
	}
	s := &stack{}
	for _, e := range slices.Backward(entries) {
		s.follow(e)
	}
	r.stacks[actor.ID] = s
	return s, nil
}

func (s *stack) follow(e entry) {
	switch e.Kind {
	case kindDo:
		s.done, s.undone = pushed(s.done, e), nil
	case kindUndo:
		s.done, s.undone = popped(s.done, e), pushed(s.undone, e)
	case kindRedo:
		s.done, s.undone = pushed(s.done, e), popped(s.undone, e)
	case kindSkip:
		s.done, s.undone = popped(s.done, e), popped(s.undone, e)
	case kindCreate, kindQuiet:
	}
}

func pushed(steps []step, e entry) []step {
	if len(steps) == 0 || steps[len(steps)-1].id != e.Step {
		steps = append(steps[max(len(steps)-maxSteps+1, 0):], step{id: e.Step, summary: e.Summary, open: e.Typed && e.Kind == kindDo})
	}
	top := &steps[len(steps)-1]
	top.revisions, top.at = append(top.revisions, e.Revision), e.At
	return steps
}

// popped removes the top step if e takes it back.
func popped(steps []step, e entry) []step {
	if len(steps) == 0 || !slices.Contains(steps[len(steps)-1].revisions, e.Reverts) {
		return steps
	}
	return steps[:len(steps)-1]
}

// openStep returns the step that typing with the given summary joins, or 0.
func (s *stack) openStep(summary string) int64 {
	if len(s.done) == 0 || len(s.undone) > 0 {
		return 0
	}
	top := s.done[len(s.done)-1]
	if top.open && top.summary == summary && len(top.revisions) < maxStepEntries && time.Since(top.at) < typingPause {
		return top.id
	}
	return 0
}

func (s *stack) state() *UndoState {
	var state UndoState
	if len(s.done) > 0 {
		state.Undo = s.done[len(s.done)-1].summary
	}
	if len(s.undone) > 0 {
		state.Redo = s.undone[len(s.undone)-1].summary
	}
	return &state
}

// revert undoes or redoes the actor's next step, and leaves what others have done since.
func (r *room) revert(ctx context.Context, actor auth.Actor, kind entryKind, request string) (Result, error) {
	s, err := r.stackOf(ctx, actor)
	if err != nil {
		return Result{}, err
	}
	steps := s.done
	if kind == kindRedo {
		steps = s.undone
	}
	if len(steps) == 0 {
		return Result{}, edit.Refuse(edit.Invalid, "You have nothing to %s.", kind)
	}
	top := steps[len(steps)-1]
	since, err := readEntries(ctx, r.drafts.db, r.id, top.revisions[0]-1, r.now.Revision)
	if err != nil {
		return Result{}, err
	}
	c, err := r.reversal(top, since)
	if err == nil {
		for i := range c.entries {
			c.entries[i].Kind = kind
		}
		c.entries[len(c.entries)-1].Request = request
		var result Result
		if result, err = r.commit(ctx, actor, c); !errors.Is(err, errWouldBreak) {
			return result, err
		}
	} else if !errors.Is(err, errBuiltUpon) {
		return Result{}, err
	}
	// Otherwise this step would bar the way to all before it.
	skip := entry{Kind: kindSkip, Reverts: top.revisions[0], Request: request}
	if _, err := r.commit(ctx, actor, commit{entries: []entry{skip}}); err != nil {
		return Result{}, err
	}
	return Result{}, edit.Refuse(edit.Gone, "You cannot %s “%s”, as that part has been changed since. The step was passed over; the history can restore it.", kind, top.summary)
}

// staysWellFormed also minds keys that would be there twice, such as a deleted node whose name
// someone has used again.
func staysWellFormed(now, next *Snapshot) bool {
	faults := func(s *Snapshot) (n int) {
		for _, p := range s.Template.Problems {
			if p.Code == tosca.CodeDuplicate || p.Code == tosca.CodeSyntax {
				n++
			}
		}
		return n
	}
	return staysReadable(now, next) && faults(next) <= faults(now)
}

// reversal returns an entry for each of a step's, last first. since is the log from the step's start.
func (r *room) reversal(s step, since []entry) (commit, error) {
	var t timeline
	for _, e := range since {
		t.add(e)
	}
	var c commit
	state := r.now.State
	for _, revision := range slices.Backward(s.revisions) {
		original := since[revision-since[0].Revision]
		change, carried, err := t.inverse(original, state)
		if err != nil {
			return c, err
		}
		if state, err = state.After(change); err != nil {
			return c, errBuiltUpon
		}
		e := entry{Typed: original.Typed, Reverts: revision, Summary: s.summary, body: body{Change: change}}
		t.add(e)
		c.entries = append(c.entries, e)
		if carried && !original.Typed {
			c.allows = staysWellFormed
		}
	}
	if _, ok := state.Bundle.Files[state.Bundle.Entry]; !ok {
		return c, errBuiltUpon
	}
	return c, nil
}
