package endurance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"libretto/designer"
	"libretto/internal/portaltest"
)

// stampWidth is the length of the comment in a draft's first line, which editors type over.
const stampWidth = 12

func draftTemplate(editors int) string {
	var text strings.Builder
	text.WriteString("#" + strings.Repeat("0", stampWidth) + "\n" + types + "  node_templates:\n")
	for seat := range editors {
		fmt.Fprintf(&text, "    seat_%d:\n      type: Part\n", seat)
	}
	return text.String()
}

// An editor follows the live protocol as the designer page does, and keeps its own copy of the text.
type editor struct {
	*crowd
	draft, client string
	seat          int

	conn     *websocket.Conn
	revision int64
	text     string
	lastID   int64
	// typed is set when the editor sees its own push come back.
	typed bool
	// done counts its acknowledged changes, and note is the last that it set.
	done int64
	note string
}

func (e *editor) act(ctx context.Context, turn int) {
	e.lastID++
	spare, note := fmt.Sprint("spare_", e.seat), fmt.Sprint("turn ", turn)
	op := []object{
		{"op": "set_property", "node": fmt.Sprint("seat_", e.seat), "property": "note", "value": note},
		{"op": "add_node", "type": "Part", "name": spare},
		nil, // typing
		{"op": "delete_node", "node": spare},
	}[turn%4]
	for e.typed = false; ctx.Err() == nil && !e.t.Failed(); {
		done, err := e.attempt(ctx, op)
		if done {
			if e.done++; turn%4 == 0 {
				e.note = note
			}
			e.edits.Add(1)
			return
		} else if err != nil {
			e.lose(err)
		}
	}
}

func (e *editor) attempt(ctx context.Context, op object) (done bool, err error) {
	if err := e.connect(ctx); err != nil || e.typed {
		return e.typed, err
	}
	request := object{"type": "op", "id": e.lastID, "op": op}
	if op == nil {
		stamp := fmt.Sprintf("%0*d", stampWidth, e.lastID*1000+int64(e.seat))
		change := []any{1, []any{stampWidth, stamp}, len(e.text) - 1 - stampWidth}
		request = object{"type": "push", "id": e.lastID, "file": "service.yaml", "base": e.revision, "updates": []any{change}}
	}
	presence := object{"type": "presence", "presence": object{"turn": e.lastID}}
	if err := errors.Join(e.conn.WriteJSON(presence), e.conn.WriteJSON(request)); err != nil {
		return false, err
	}
	for {
		m, err := e.receive()
		if err != nil || m.ID == e.lastID {
			return m.Type == designer.MessageDone, err
		}
	}
}

func (e *editor) connect(ctx context.Context) error {
	if e.conn != nil {
		return nil
	}
	conn, err := e.designer.Dial(ctx, fmt.Sprintf("%s/drafts/%s/live?client=%s&revision=%d", e.anyURL(), e.draft, e.client, e.revision))
	for e.conn = conn; err == nil; {
		var m designer.Message
		if m, err = e.receive(); m.Type == designer.MessageWelcome || m.Type == designer.MessageResumed {
			break
		}
	}
	return err
}

func (e *editor) lose(err error) {
	if farewell, ok := errors.AsType[*websocket.CloseError](err); ok && farewell.Code == websocket.CloseTryAgainLater {
		e.troubles.Store("editor: "+farewell.Text, true)
	}
	e.hangUp()
	time.Sleep(retryAfter)
}

func (e *editor) hangUp() {
	if e.conn != nil {
		_ = e.conn.Close()
	}
	e.conn = nil
}

func (e *editor) receive() (m designer.Message, err error) {
	_ = e.conn.SetReadDeadline(time.Now().Add(portaltest.LongestWait))
	if err := e.conn.ReadJSON(&m); err != nil {
		return designer.Message{}, err
	}
	switch m.Type {
	case designer.MessageWelcome:
		if e.revision > 0 {
			e.t.Errorf("%s had revision %d, which the portal no longer has", e.client, e.revision)
		}
		e.revision, e.text = m.Revision, m.Files[0].Text
	case designer.MessageChange:
		if e.revision++; m.Revision != e.revision {
			e.t.Errorf("%s expected revision %d, and got %d", e.client, e.revision, m.Revision)
		}
		for _, update := range m.Updates {
			e.text, e.typed = applyChanges(e.text, update.Changes), e.typed || update.ClientID == e.client
		}
	case designer.MessageRefused, designer.MessageClosed:
		e.t.Errorf("%s is refused: %s", e.client, m.Refusal.Message)
	}
	return m, nil
}

// applyChanges reads CodeMirror's form: a length to keep, or a length to remove with the lines to put there.
func applyChanges(text string, changes json.RawMessage) string {
	var parts []any
	_ = json.Unmarshal(changes, &parts)
	var changed strings.Builder
	for _, part := range parts {
		if kept, ok := part.(float64); ok {
			changed.WriteString(text[:int(kept)])
			text = text[int(kept):]
			continue
		}
		replacement := part.([]any)
		text = text[int(replacement[0].(float64)):]
		for i, line := range replacement[1:] {
			if i > 0 {
				changed.WriteByte('\n')
			}
			changed.WriteString(line.(string))
		}
	}
	return changed.String()
}
