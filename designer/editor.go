package designer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"libretto/designer/edit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/splice"
)

// View makes what editors see of a draft besides its text. Each room has its own, and calls one
// method at a time. What the methods return is sent as JSON.
type View interface {
	// Whole returns everything, for someone who joins.
	Whole(*Snapshot) any
	// Delta returns what has changed since the last snapshot that either method was given.
	Delta(*Snapshot) any
}

// SetView says how rooms get their View. Call it before anyone joins.
func (d *Drafts) SetView(newView func() View) { d.newView = newView }

// Limits on one connection.
const (
	maxQueued   = 1024 // messages that wait to be sent
	maxClientID = 64
	maxPresence = 64 << 10
)

const lostAccess = "You can no longer edit this draft."

// Editor is one connection to a draft's room.
type Editor struct {
	// Backlog holds the first messages, which come before all of Messages.
	Backlog []Message

	room   *room
	client string
	queue  chan Message

	// These belong to the room's lock.
	actor    auth.Actor
	presence json.RawMessage
	toldAt   time.Time // when other replicas last heard of it
	gone     bool
}

// Join enters a draft's room. A client that comes back gives the last revision that it received,
// and a new one 0. Leave must follow.
func (d *Drafts) Join(ctx context.Context, actor auth.Actor, id, client string, revision int64) (*Editor, error) {
	e := &Editor{client: client, actor: actor, queue: make(chan Message, maxQueued)}
	err := d.inRoom(ctx, actor, id, func(r *room) (err error) {
		if client == "" || len(client) > maxClientID || !utf8.ValidString(client) {
			return fault.New(fault.Invalid, "The client needs an id of at most %d characters.", maxClientID)
		}
		// The old connection of a client that comes back may not have noticed its end yet.
		for _, other := range slices.Clone(r.editors) {
			if other.client == client && other.actor.ID != actor.ID {
				return fault.New(fault.Conflict, "Someone else uses this client id.")
			} else if other.client == client {
				r.drop(other)
			}
		}
		delete(r.elsewhere, client)
		if e.Backlog, err = r.greet(ctx, actor, revision); err != nil {
			return err
		}
		e.room = d.acquire(id)
		r.broadcast(Message{Type: MessagePresence, Peers: []Peer{e.peer()}}, nil)
		r.editors = append(r.editors, e)
		r.tellOf(e, MessageWelcome)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (r *room) greet(ctx context.Context, actor auth.Actor, revision int64) ([]Message, error) {
	s, err := r.stackOf(ctx, actor)
	if err != nil {
		return nil, err
	}
	var backlog []Message
	greeting := Message{Type: MessageWelcome, Revision: r.now.Revision, Undo: s.state()}
	if revision > 0 && revision <= r.now.Revision {
		missed, err := readEntries(ctx, r.drafts.db, r.id, revision, r.now.Revision)
		if err != nil {
			return nil, err
		}
		greeting.Type, backlog = MessageResumed, changeMessages(missed)
	} else {
		greeting.Entry, greeting.Positions = r.now.Bundle.Entry, map[string]*edit.Point{}
		for _, name := range slices.Sorted(maps.Keys(r.now.Bundle.Files)) {
			greeting.Files = append(greeting.Files, fileOf(name, r.now.Bundle.Files[name]))
		}
		for name, p := range r.now.Positions {
			greeting.Positions[name] = &p
		}
	}
	for _, other := range r.editors {
		greeting.Peers = append(greeting.Peers, other.peer())
	}
	r.forgetSilentPeers()
	for _, other := range r.elsewhere {
		greeting.Peers = append(greeting.Peers, other.Peer)
	}
	if r.view == nil && r.drafts.newView != nil {
		r.view = r.drafts.newView()
	}
	if r.view != nil {
		greeting.View = encoded(r.view.Whole(r.now))
	}
	return append(backlog, greeting), nil
}

// encoded turns a value into JSON once, however many editors get it.
func encoded(value any) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		slog.Error("encoding a message for editors", "error", err)
		return json.RawMessage("null")
	}
	return data
}

func changeMessages(entries []entry) []Message {
	messages := make([]Message, len(entries))
	for i, e := range entries {
		m := Message{Type: MessageChange, Revision: e.Revision, Author: e.Author, Entry: e.Change.Entry.To, Updates: e.Updates}
		for _, name := range slices.Sorted(maps.Keys(e.Change.Files)) {
			switch file := e.Change.Files[name]; {
			case file.Removed:
				m.Removed = append(m.Removed, name)
			case !slices.ContainsFunc(e.Updates, func(u Update) bool { return u.File == name }):
				m.Files = append(m.Files, fileOf(name, []byte(file.Edits[0].New)))
			}
		}
		m.Positions = map[string]*edit.Point{}
		for name, position := range e.Change.Positions {
			m.Positions[name] = position.To
		}
		messages[i] = m
	}
	return messages
}

func (e *Editor) peer() Peer { return Peer{Client: e.client, Name: e.actor.Name, Presence: e.presence} }

// Messages yields what is to be sent to the editor. It is closed when the editor has left, has lost
// access, or has fallen so far behind that it had better reconnect.
func (e *Editor) Messages() <-chan Message { return e.queue }

// Leave ends the connection. Call it once.
func (e *Editor) Leave() {
	e.room.mu.Lock()
	e.room.drop(e)
	e.room.mu.Unlock()
	e.room.drafts.release(e.room)
}

// send never waits, so that no editor can hold up the others.
func (r *room) send(e *Editor, m Message) {
	if e.gone {
		return
	}
	select {
	case e.queue <- m:
	default:
		r.drop(e)
	}
}

func (r *room) broadcast(m Message, except *Editor) {
	for _, e := range slices.Clone(r.editors) {
		if e != except {
			r.send(e, m)
		}
	}
}

func (r *room) drop(e *Editor) {
	if e.gone {
		return
	}
	e.gone = true
	close(e.queue)
	r.editors = slices.DeleteFunc(r.editors, func(other *Editor) bool { return other == e })
	left := Peer{Client: e.client, Name: e.actor.Name}
	r.broadcast(Message{Type: MessageLeft, Peers: []Peer{left}}, nil)
	r.tell(bulletin{Type: MessageLeft, Peer: left})
}

func (r *room) expel(e *Editor, why string) {
	r.send(e, Message{Type: MessageClosed, Refusal: &edit.Refusal{Code: edit.Gone, Message: why}})
	r.drop(e)
}

// Verify disconnects the editor unless actor, which is who its credentials stand for now, may go on.
// It also passes on changes of which no news came. Call it every second or so.
func (e *Editor) Verify(ctx context.Context, actor auth.Actor) error {
	return e.inRoom(ctx, actor, func(r *room) error {
		if time.Since(e.toldAt) > remindEvery {
			r.tellOf(e, MessagePresence)
		}
		r.forgetSilentPeers()
		return nil
	})
}

func (e *Editor) inRoom(ctx context.Context, actor auth.Actor, fn func(*room) error) error {
	admitted := false
	err := e.room.drafts.inRoom(ctx, actor, e.room.id, func(r *room) error {
		if admitted = true; e.gone {
			return nil
		}
		e.actor = actor
		return fn(r)
	})
	if admitted || fault.IsFailure(err) {
		return err
	}
	e.room.mu.Lock()
	defer e.room.mu.Unlock()
	e.room.expel(e, lostAccess)
	return nil
}

// Handle carries out a request, and queues the answer. After an error, end the connection: the
// client then resumes, and sends again what it has no answer to.
func (e *Editor) Handle(ctx context.Context, actor auth.Actor, request Request) error {
	if request.Type == "presence" {
		e.announce(request.Presence)
		return nil
	}
	return e.inRoom(ctx, actor, func(r *room) error {
		result, err := e.carryOut(ctx, request)
		answer := Message{Type: MessageRefused, ID: request.ID}
		switch {
		case err == nil:
			answer.Type, answer.Result = MessageDone, &result
		case errors.Is(err, errStale):
			answer.Type = MessageStale
		case errors.As(err, &answer.Refusal):
		case !fault.IsFailure(err):
			answer.Refusal = &edit.Refusal{Code: edit.Invalid, Message: fault.Message(err)}
		default:
			return err
		}
		r.send(e, answer)
		return nil
	})
}

func (e *Editor) announce(presence json.RawMessage) {
	e.room.mu.Lock()
	defer e.room.mu.Unlock()
	if !e.gone && len(presence) <= maxPresence {
		e.presence = presence
		e.room.broadcast(Message{Type: MessagePresence, Peers: []Peer{e.peer()}}, e)
		e.room.tellOf(e, MessagePresence)
	}
}

func (e *Editor) carryOut(ctx context.Context, request Request) (Result, error) {
	switch {
	case request.Type == "push":
		return e.push(ctx, request)
	case request.Type != "op" || request.Op == nil:
		return Result{}, edit.Refuse(edit.Invalid, "A request is an op, a push or a presence.")
	case request.ID == 0:
		return e.room.apply(ctx, e.actor, *request.Op, "")
	}
	return e.room.apply(ctx, e.actor, *request.Op, fmt.Sprintf("%q %d", e.client, request.ID))
}

var errStale = errors.New("the file has changed since the push's base")

// push takes typed text only on top of all that its file has seen. The editor has then mapped it
// over the others' changes itself, and a push that is sent twice is stale the second time.
func (e *Editor) push(ctx context.Context, request Request) (Result, error) {
	r, name := e.room, request.File
	if request.Base < max(r.loadedAt, r.changedAt[name]) {
		return Result{}, errStale
	}
	content, exists := r.now.Bundle.Files[name]
	if !exists || !utf8.Valid(content) {
		return Result{}, edit.Refuse(edit.Gone, "There is no text file %q. It may have been renamed or deleted.", name)
	}
	if len(request.Updates) == 0 {
		return Result{Revision: r.now.Revision}, nil
	}
	typed := entry{Kind: kindDo, Typed: true, Summary: "Edit " + name}
	var edits []splice.Edit
	for _, changes := range request.Updates {
		more, err := typedEdits(content, changes)
		if err != nil {
			return Result{}, edit.Refuse(edit.Invalid, "The typed changes do not fit %s. Reload the page.", name)
		}
		edits = splice.Compose(edits, content, more)
		if content, err = splice.Apply(content, more); err != nil {
			return Result{}, err
		}
		typed.Updates = append(typed.Updates, Update{File: name, ClientID: e.client, Changes: changes})
	}
	typed.Change.Files = map[string]edit.FileChange{name: {Edits: edits}}
	typed.Step = r.stacks[e.actor.ID].openStep(typed.Summary)
	return r.commit(ctx, e.actor, commit{entries: []entry{typed}})
}
