package designer

import (
	"context"
	"errors"
	"fmt"

	"libretto/designer/edit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/tosca"
)

// Apply carries out an operation. What is refused is an *edit.Refusal, and a fault as well.
func (d *Drafts) Apply(ctx context.Context, actor auth.Actor, id string, op edit.Op) (result Result, err error) {
	err = d.inRoom(ctx, actor, id, func(r *room) (err error) {
		result, err = r.apply(ctx, actor, op, "")
		return err
	})
	return result, withFault(err)
}

// refusedFault lets callers treat a refusal as either.
type refusedFault struct {
	*edit.Refusal
	fault error
}

func (e refusedFault) Unwrap() []error { return []error{e.Refusal, e.fault} }

func withFault(err error) error {
	refusal, ok := errors.AsType[*edit.Refusal](err)
	if !ok {
		return err
	}
	kind := fault.Invalid
	if refusal.Code == edit.Shared || refusal.Code == edit.Broken {
		kind = fault.Conflict
	}
	return refusedFault{refusal, fault.New(kind, "%s", refusal.Message)}
}

// apply does nothing if the log has the request already, and answers as it did then.
func (r *room) apply(ctx context.Context, actor auth.Actor, op edit.Op, request string) (Result, error) {
	if request != "" {
		earlier, err := scanEntry(r.drafts.db.QueryRow(ctx,
			selectEntries+` WHERE l.draft_id = $1 AND l.author_id = $2 AND l.request = $3`, r.id, actor.ID, request))
		if !store.IsMissing(err) {
			return earlier.result(), err
		}
	}
	if op.Op == edit.Undo || op.Op == edit.Redo {
		return r.revert(ctx, actor, entryKind(op.Op), request)
	}
	outcome, err := r.outcome(ctx, op)
	if err != nil {
		return Result{}, err
	}
	if outcome.Change.Empty() {
		return Result{Revision: r.now.Revision, Text: outcome.Text}, nil
	}
	e := entry{Kind: kindDo, Request: request, Summary: outcome.Summary, body: body{Change: outcome.Change, Created: outcome.Created}}
	if op.Op == edit.Place {
		e.Kind = kindQuiet
	}
	c := commit{entries: []entry{e}, allows: staysReadable}
	if op.Op == edit.WriteFile || op.Op == edit.Restore {
		c.allows = nil
	}
	result, err := r.commit(ctx, actor, c)
	if errors.Is(err, errWouldBreak) {
		return result, edit.Refuse(edit.Invalid, "This would leave the draft without a readable TOSCA template, so nothing was changed.")
	}
	result.Text, result.Note = outcome.Text, outcome.Note
	return result, err
}

func (r *room) outcome(ctx context.Context, op edit.Op) (edit.Outcome, error) {
	if op.Op != edit.Restore {
		return edit.Apply(r.now.State, r.now.Template, op, func(b tosca.Bundle) (*tosca.Template, error) {
			t, _, err := r.drafts.library.Check(ctx, b)
			return t, err
		})
	}
	if op.Revision < 1 || op.Revision > r.now.Revision {
		return edit.Outcome{}, edit.Refuse(edit.Invalid, "The draft's revisions go from 1 to %d.", r.now.Revision)
	}
	then, err := stateAt(ctx, r.drafts.db, r.id, op.Revision)
	return edit.Outcome{Change: edit.Between(r.now.State, then), Summary: fmt.Sprintf("Restore revision %d", op.Revision)}, err
}
