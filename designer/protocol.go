package designer

import (
	"encoding/json"

	"libretto/designer/edit"
)

// The live protocol: JSON text frames on GET /drafts/{id}/live?client=C[&revision=N].
//
// C is a random id of the browser tab. Without a revision the first message is "welcome", with every
// file. With one (a reconnection) the server first sends a "change" for each revision after it, then
// "resumed"; where it cannot, it sends "welcome". The client then sends again, with the same ids, the
// operations that got no answer, and pushes its unconfirmed text. Neither is ever applied twice.
//
// Text is as CodeMirror holds it: no byte-order mark, "\n" for every line end, offsets in UTF-16 units.
// The client keeps one collab state a file, with clientID C, starting at version 0 at "welcome". Each
// Update of a "change" is one update for receiveUpdates. Only one "push" is in flight at a time: it is
// answered with "done" (after its "change") or, if the file changed after Base, with "stale" (after
// the changes that were missed), upon which the client pushes what sendableUpdates now gives.

// Request is a message from an editor.
type Request struct {
	Type string `json:"type"`         // "op", "push" or "presence"
	ID   int64  `json:"id,omitempty"` // counts up from 1 for each client; the answer repeats it

	Op *edit.Op `json:"op,omitempty"`

	File    string            `json:"file,omitempty"`
	Base    int64             `json:"base,omitempty"`    // the last revision that the client received
	Updates []json.RawMessage `json:"updates,omitempty"` // each a ChangeSet.toJSON()

	Presence json.RawMessage `json:"presence,omitempty"` // selection and cursor, passed on as they are; at most 64 KB
}

// The types of a Message.
const (
	MessageWelcome  = "welcome"  // revision entry files positions peers view undo
	MessageResumed  = "resumed"  // revision peers view undo
	MessageChange   = "change"   // revision author [updates files removed entry positions view undo]
	MessageDone     = "done"     // id result
	MessageRefused  = "refused"  // id refusal
	MessageStale    = "stale"    // id
	MessagePresence = "presence" // peers: one, who has come or whose selection has changed
	MessageLeft     = "left"     // peers: one
	MessageClosed   = "closed"   // refusal: access is lost or the draft is deleted, so do not reconnect
)

// Message is a message to an editor.
type Message struct {
	Type     string `json:"type"`
	ID       int64  `json:"id,omitempty"`
	Revision int64  `json:"revision,omitempty"`
	Author   string `json:"author,omitempty"`

	Entry     string                 `json:"entry,omitempty"`
	Files     []File                 `json:"files,omitempty"` // new or wholly replaced: their collab state starts again
	Removed   []string               `json:"removed,omitempty"`
	Updates   []Update               `json:"updates,omitempty"`
	Positions map[string]*edit.Point `json:"positions,omitempty"` // those that changed; null: forgotten

	// View is what the room's View made: whole in "welcome" and "resumed", a delta in a live "change".
	View any `json:"view,omitempty"`

	Undo    *UndoState    `json:"undo,omitempty"` // the receiver's own
	Peers   []Peer        `json:"peers,omitempty"`
	Result  *Result       `json:"result,omitempty"`
	Refusal *edit.Refusal `json:"refusal,omitempty"`
}

// File is a file of a draft as an editor sees it.
type File struct {
	Name   string `json:"name"`
	Text   string `json:"text"`
	Size   int    `json:"size"`
	Binary bool   `json:"binary,omitempty"` // not UTF-8, so it has no text
}

// Update is one change of a file's text.
type Update struct {
	File     string          `json:"file"`
	ClientID string          `json:"clientID"` // the client that typed it; empty for an operation
	Changes  json.RawMessage `json:"changes"`  // for ChangeSet.fromJSON
}

// Peer is someone else's connection to the room.
type Peer struct {
	Client   string          `json:"client"`
	Name     string          `json:"name"`
	Presence json.RawMessage `json:"presence,omitempty"`
}

// UndoState describes the steps that a person can undo and redo next; empty where there is none.
type UndoState struct {
	Undo string `json:"undo"`
	Redo string `json:"redo"`
}

// Result is the outcome of an operation.
type Result struct {
	Revision int64    `json:"revision"`
	Summary  string   `json:"summary,omitempty" doc:"What was done, in words"`
	Created  []string `json:"created,omitempty" doc:"The names of the nodes or inputs that it made"`
	Text     string   `json:"text,omitempty" doc:"What copy copied"`
	Note     string   `json:"note,omitempty" doc:"What else a deletion removed"`
}
