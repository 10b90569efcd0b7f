package designer

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"time"

	"libretto/internal/store"
)

// A draft has a room in each replica on which someone edits it. The rooms tell
// each other who is there, and that the log has grown. Should such a bulletin
// get lost, each editor's next Verify makes up for it.

const bulletinTopic = "draft"

// An editor of another replica is named again from time to time, and forgotten when that stops.
const (
	remindEvery = 3 * time.Second
	forgetAfter = 3 * remindEvery
)

const catchUpTimeout = time.Minute

type bulletin struct {
	Draft string `json:"draft"`
	// Type is MessageChange, MessagePresence, MessageLeft or, for a presence that asks for the others', MessageWelcome.
	Type string `json:"type"`
	Peer Peer   `json:"peer,omitzero"`
}

type remotePeer struct {
	Peer
	heardAt time.Time
}

func (r *room) tell(b bulletin) {
	if !r.drafts.db.HasReplicas() {
		return
	}
	b.Draft = r.id
	text := encoded(b)
	// Others then see that the person is there, but not their selection of hundreds of nodes.
	if len(text) > store.MaxNews {
		b.Peer.Presence = nil
		text = encoded(b)
	}
	r.drafts.db.Tell(bulletinTopic, string(bytes.ToValidUTF8(text, nil)))
}

func (r *room) tellOf(e *Editor, kind string) {
	e.toldAt = time.Now()
	r.tell(bulletin{Type: kind, Peer: e.peer()})
}

// hear does not wait for a room, so that no busy draft holds up the news of others.
func (d *Drafts) hear(text string) {
	var b bulletin
	if json.Unmarshal([]byte(text), &b) != nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	r := d.rooms[b.Draft]
	if r == nil || r.users == 0 {
		return
	}
	if r.inbox = append(r.inbox, b); len(r.inbox) == 1 {
		go r.readInbox()
	}
}

func (r *room) readInbox() {
	for done := 0; ; {
		r.drafts.mu.Lock()
		r.inbox = slices.Clone(r.inbox[done:])
		bulletins := r.inbox
		r.drafts.mu.Unlock()
		if done = len(bulletins); done == 0 {
			return
		}
		r.takeIn(bulletins)
	}
}

func (r *room) takeIn(bulletins []bulletin) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.editors) == 0 {
		return
	}
	// The changes come first, as a cursor may stand in what they have added.
	if slices.ContainsFunc(bulletins, func(b bulletin) bool { return b.Type == MessageChange }) {
		ctx, cancel := context.WithTimeout(context.Background(), catchUpTimeout)
		defer cancel()
		if draft, err := r.describe(ctx); err == nil {
			_ = r.catchUp(ctx, draft) // the next Verify tries again, and reports a failure
		}
	}
	for _, b := range bulletins {
		if b.Type != MessageChange {
			r.notePeer(b)
		}
	}
	if slices.ContainsFunc(bulletins, func(b bulletin) bool { return b.Type == MessageWelcome }) {
		for _, e := range r.editors {
			r.tellOf(e, MessagePresence)
		}
	}
}

func (r *room) notePeer(b bulletin) {
	client := b.Peer.Client
	if slices.ContainsFunc(r.editors, func(e *Editor) bool { return e.client == client }) {
		// This is of a connection that the client has given up for the one here, or the other way round.
		return
	}
	known, isKnown := r.elsewhere[client]
	switch {
	case b.Type == MessageLeft && isKnown:
		r.forgetPeer(known.Peer)
	case b.Type != MessageLeft:
		r.elsewhere[client] = remotePeer{b.Peer, time.Now()}
		if !isKnown || !bytes.Equal(known.Presence, b.Peer.Presence) {
			r.broadcast(Message{Type: MessagePresence, Peers: []Peer{b.Peer}}, nil)
		}
	}
}

func (r *room) forgetPeer(p Peer) {
	delete(r.elsewhere, p.Client)
	r.broadcast(Message{Type: MessageLeft, Peers: []Peer{{Client: p.Client, Name: p.Name}}}, nil)
}

// forgetSilentPeers drops the editors of a replica that has died.
func (r *room) forgetSilentPeers() {
	for _, other := range r.elsewhere {
		if time.Since(other.heardAt) > forgetAfter {
			r.forgetPeer(other.Peer)
		}
	}
}
