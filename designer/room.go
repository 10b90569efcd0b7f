package designer

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/store"
)

// An unused room stays in memory for a while, unless there are many.
const (
	roomLinger  = time.Minute
	maxLingered = 32
)

// room is one draft in memory, with the people who are editing it.
type room struct {
	drafts *Drafts
	id     string

	// These belong to the lock of drafts.
	users  int
	expiry *time.Timer
	inbox  []bulletin // while it has any, a goroutine works through them

	mu              sync.Mutex
	now             *Snapshot
	libraryRevision int64
	loadedAt        int64            // the revision at which the room opened
	changedAt       map[string]int64 // by file: the last revision since then that changed it
	stacks          map[string]*stack
	editors         []*Editor
	elsewhere       map[string]remotePeer // by client
	view            View
}

func (d *Drafts) acquire(id string) *room {
	d.mu.Lock()
	defer d.mu.Unlock()
	r := d.rooms[id]
	if r == nil {
		r = &room{drafts: d, id: id, changedAt: map[string]int64{}, stacks: map[string]*stack{}, elsewhere: map[string]remotePeer{}}
		d.rooms[id] = r
	}
	if r.users++; r.expiry != nil {
		r.expiry.Stop()
	}
	return r
}

func (d *Drafts) release(r *room) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r.users--; r.users > 0 {
		return
	}
	if r.now == nil || len(d.rooms) > maxLingered {
		delete(d.rooms, r.id)
		return
	}
	r.expiry = time.AfterFunc(roomLinger, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if r.users == 0 && d.rooms[r.id] == r {
			delete(d.rooms, r.id)
		}
	})
}

// errOvertaken reports that another process wrote the revision first.
var errOvertaken = errors.New("the draft has changed meanwhile")

// inRoom runs fn alone in a draft's room, once that is up to date and has admitted the actor.
func (d *Drafts) inRoom(ctx context.Context, actor auth.Actor, id string, fn func(*room) error) error {
	if err := actor.Require(auth.Designer); err != nil {
		return err
	}
	r := d.acquire(id)
	defer d.release(r)
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		draft, err := r.describe(ctx)
		if err != nil {
			return err
		}
		if err := draft.admits(actor); err != nil {
			return err
		}
		if err := r.catchUp(ctx, draft); err != nil {
			return err
		}
		if err := fn(r); !errors.Is(err, errOvertaken) {
			return err
		}
	}
}

// refresh shows the door at once to editors who have just lost access to a draft.
func (d *Drafts) refresh(ctx context.Context, id string) {
	r := d.acquire(id)
	defer d.release(r)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tell(bulletin{Type: MessageChange})
	_, _ = r.describe(ctx) // Each editor's next Verify does the same, should this fail.
}

// describe reads the draft's row, and disconnects the editors that it does not admit.
func (r *room) describe(ctx context.Context) (Draft, error) {
	draft, err := readDraft(ctx, r.drafts.db, r.id)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return draft, err
	}
	for _, e := range slices.Clone(r.editors) {
		if err != nil {
			r.expel(e, "This draft has been deleted.")
		} else if draft.admits(e.actor) != nil {
			r.expel(e, lostAccess)
		}
	}
	return draft, err
}

// catchUp takes in what has happened to the draft, or to the library, outside this room.
func (r *room) catchUp(ctx context.Context, draft Draft) error {
	libraryRevision, err := r.drafts.library.Revision(ctx)
	if err != nil {
		return err
	}
	if r.now != nil && draft.Revision < r.now.Revision {
		r.startOver()
	}
	if r.now == nil {
		return r.load(ctx, draft, libraryRevision)
	}
	next := *r.now
	next.Draft = draft
	if draft.Revision == r.now.Revision && libraryRevision == r.libraryRevision {
		if draft.Name != r.now.Name || draft.TeamID != r.now.TeamID {
			r.now = &next
		}
		return nil
	}
	entries, err := readEntries(ctx, r.drafts.db, r.id, r.now.Revision, draft.Revision)
	if err != nil {
		return err
	}
	if next.State, err = replay(r.now.State, entries); err != nil {
		return err
	}
	if libraryRevision != r.libraryRevision || slices.ContainsFunc(entries, func(e entry) bool { return e.Change.TouchesBundle() }) {
		if err := r.drafts.check(ctx, &next); err != nil {
			return err
		}
	}
	if !slices.Equal(next.pins, r.now.pins) {
		err := r.drafts.db.Write(ctx, func(tx *store.Tx) error { return library.Use(ctx, tx, next.dependent(), next.pins) })
		if err != nil {
			return err
		}
	}
	r.libraryRevision = libraryRevision
	r.publish(&next, entries)
	return nil
}

// startOver forgets what a database that has been set back no longer has. The editors reconnect, and get the draft anew.
func (r *room) startOver() {
	for _, e := range slices.Clone(r.editors) {
		r.drop(e)
	}
	r.now, r.view = nil, nil
	clear(r.changedAt)
	clear(r.stacks)
}

func (r *room) load(ctx context.Context, draft Draft, libraryRevision int64) error {
	s, err := r.drafts.snapshotAt(ctx, draft, draft.Revision)
	if err != nil {
		return err
	}
	if s.Broken {
		good, err := r.drafts.snapshotAt(ctx, draft, draft.goodRevision)
		if err != nil {
			return err
		}
		s.Good = good.Template
	}
	r.now, r.libraryRevision, r.loadedAt = s, libraryRevision, draft.Revision
	return nil
}

func (d *Drafts) snapshotAt(ctx context.Context, draft Draft, revision int64) (s *Snapshot, err error) {
	s = &Snapshot{Draft: draft}
	s.Revision = revision
	if s.State, err = stateAt(ctx, d.db, draft.ID, revision); err != nil {
		return nil, err
	}
	return s, d.check(ctx, s)
}

// commit is entries on their way into the log.
type commit struct {
	entries []entry
	// allows, if set, has the last word on what the entries lead to.
	allows func(now, next *Snapshot) bool
	// also is written in the same transaction.
	also func(*store.Tx) error
}

var errWouldBreak = errors.New("the change would break the source")

func staysReadable(now, next *Snapshot) bool { return now.Broken || !next.Broken }

// commit checks what the entries lead to, stores them, and only then shows them to anyone.
func (r *room) commit(ctx context.Context, actor auth.Actor, c commit) (Result, error) {
	next := *r.now
	next.UpdatedAt, next.UpdatedBy = store.Now(), actor.Name
	touched := false
	for i := range c.entries {
		e := &c.entries[i]
		next.Revision++
		e.Revision, e.AuthorID, e.Author, e.At = next.Revision, actor.ID, actor.Name, next.UpdatedAt
		if e.Step == 0 {
			e.Step = r.now.Revision + 1
		}
		after, err := next.After(e.Change)
		if err != nil {
			return Result{}, err
		}
		if e.Updates == nil {
			e.Updates = updatesFor(e.Change, next.Bundle.Files, after.Bundle.Files)
		}
		next.State, touched = after, touched || e.Change.TouchesBundle()
	}
	if touched {
		if err := withinLimits(next.Bundle); err != nil {
			return Result{}, err
		}
		if err := r.drafts.check(ctx, &next); err != nil {
			return Result{}, err
		}
	}
	if c.allows != nil && !c.allows(r.now, &next) {
		return Result{}, errWouldBreak
	}
	last := c.entries[len(c.entries)-1]
	// A caller who hangs up must not leave it open whether the entries were stored.
	ctx = context.WithoutCancel(ctx)
	if err := r.drafts.db.Write(ctx, func(tx *store.Tx) error { return r.store(ctx, tx, &next, c) }); err != nil {
		return Result{}, err
	}
	r.tell(bulletin{Type: MessageChange})
	r.publish(&next, c.entries)
	return last.result(), nil
}

func (r *room) store(ctx context.Context, tx *store.Tx, next *Snapshot, c commit) error {
	changed, err := tx.Change(ctx, `
		UPDATE drafts SET revision = $3, good_revision = $4, node_count = $5, error_count = $6 WHERE id = $1 AND revision = $2`,
		r.id, r.now.Revision, next.Revision, next.goodRevision, next.Nodes, next.Errors)
	if err != nil {
		return err
	} else if changed == 0 {
		return errOvertaken
	}
	for _, e := range c.entries {
		if err := insertEntry(ctx, tx, r.id, e); err != nil {
			return err
		}
	}
	// Merely looking at a draft pins its layout, which nobody would call changing it.
	if first := c.entries[0]; first.Kind != kindQuiet {
		if err := tx.Queue(ctx, `UPDATE drafts SET updated_at = $2, updated_by = $3 WHERE id = $1`, r.id, first.At, first.AuthorID); err != nil {
			return err
		}
	}
	if next.Revision/checkpointEvery > r.now.Revision/checkpointEvery {
		if err := saveCheckpoint(ctx, tx, r.id, next.Revision, next.State); err != nil {
			return err
		}
	}
	if r.now.Revision == r.loadedAt || !slices.Equal(next.pins, r.now.pins) {
		if err := library.Use(ctx, tx, next.dependent(), next.pins); err != nil {
			return err
		}
	}
	if c.also != nil {
		return c.also(tx)
	}
	return nil
}

// publish makes next the present, and tells the editors of the entries, if any, that led to it.
func (r *room) publish(next *Snapshot, entries []entry) {
	r.now = next
	for _, e := range entries {
		for name := range e.Change.Files {
			r.changedAt[name] = e.Revision
		}
		if s := r.stacks[e.AuthorID]; s != nil {
			s.follow(e)
		}
	}
	if len(r.editors) == 0 {
		return
	}
	messages := changeMessages(entries)
	if len(messages) == 0 {
		messages = []Message{{Type: MessageChange, Revision: next.Revision}}
	}
	last := len(messages) - 1
	if r.view != nil {
		messages[last].View = encoded(r.view.Delta(next))
	}
	for _, e := range slices.Clone(r.editors) {
		for i, m := range messages {
			if i == last {
				m.Undo = r.stacks[e.actor.ID].state()
			}
			r.send(e, m)
		}
	}
}
