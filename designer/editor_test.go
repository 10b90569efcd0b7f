package designer

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"libretto/designer/edit"
	"libretto/internal/auth"
	"libretto/internal/auth/authtest"
	"libretto/internal/fault"
	"libretto/internal/splice"
)

// client does what a browser does: it keeps the confirmed text of the entry template, carries its own
// typing over what others do, and sends again what it has no answer to.
type client struct {
	site     *site
	drafts   *Drafts
	actor    auth.Actor
	name     string
	editor   *Editor
	revision int64

	confirmed   []byte
	unconfirmed [][]splice.Edit
	unanswered  []Request
	pushing     bool
	lastID      int64
	answers     []Message
}

func (s *site) connect(actor auth.Actor, name string) *client {
	c := &client{site: s, drafts: s.Drafts, actor: actor, name: name}
	c.join()
	s.t.Cleanup(func() { c.editor.Leave() })
	return c
}

func (c *client) join() {
	c.editor, c.pushing = must(c.drafts.Join(c.site.t.Context(), c.actor, c.site.id, c.name, c.revision)), false
	for _, m := range c.editor.Backlog {
		c.receive(m)
	}
	for _, request := range slices.Clone(c.unanswered) {
		c.send(request)
	}
}

func (c *client) send(request Request) {
	if err := c.editor.Handle(c.site.t.Context(), c.actor, request); err != nil {
		c.site.t.Error(err)
	}
}

func (c *client) shown() []byte {
	text := c.confirmed
	for _, edits := range c.unconfirmed {
		text = must(splice.Apply(text, edits))
	}
	return text
}

func (c *client) typeAfter(anchor, text string) {
	at := strings.Index(string(c.shown()), anchor) + len(anchor)
	c.unconfirmed = append(c.unconfirmed, []splice.Edit{{At: at, New: text}})
}

func (c *client) operate(op edit.Op) {
	c.lastID++
	request := Request{Type: "op", ID: c.lastID, Op: &op}
	c.unanswered = append(c.unanswered, request)
	c.send(request)
}

func (c *client) push() {
	if c.pushing || len(c.unconfirmed) == 0 {
		return
	}
	request, text := Request{Type: "push", ID: -1, File: "shop.yaml", Base: c.revision}, c.confirmed
	for _, edits := range c.unconfirmed {
		next := must(splice.Apply(text, edits))
		request.Updates, text = append(request.Updates, encoded(changeSet(text, next, edits))), next
	}
	c.pushing = true
	c.send(request)
}

func (c *client) receive(m Message) {
	c.revision = max(c.revision, m.Revision)
	for _, file := range m.Files {
		c.confirmed = []byte(file.Text)
	}
	for _, u := range m.Updates {
		edits := must(typedEdits(c.confirmed, u.Changes))
		c.confirmed = must(splice.Apply(c.confirmed, edits))
		if u.ClientID == c.name {
			c.unconfirmed = c.unconfirmed[1:]
			continue
		}
		for i, own := range c.unconfirmed {
			c.unconfirmed[i], _ = splice.Rebase(own, edits, false)
			edits, _ = splice.Rebase(edits, own, true)
		}
	}
	if m.ID != 0 || m.Type == MessageClosed {
		c.pushing = c.pushing && m.ID != -1
		c.unanswered = slices.DeleteFunc(c.unanswered, func(r Request) bool { return r.ID == m.ID })
		c.answers = append(c.answers, m)
	}
}

// read takes up to n of the messages that wait, and reports whether the connection is still open.
func (c *client) read(n int) bool {
	for range n {
		select {
		case m, open := <-c.editor.Messages():
			if !open {
				return false
			}
			c.receive(m)
		default:
			return true
		}
	}
	return true
}

func (c *client) settle() {
	for settled := false; !settled; settled = len(c.unconfirmed)+len(c.unanswered) == 0 {
		if err := c.editor.Verify(c.site.t.Context(), c.actor); err != nil {
			c.site.t.Fatal(err)
		}
		c.read(maxQueued)
		c.push()
		c.read(maxQueued)
	}
}

func (c *client) lastAnswer() Message {
	c.read(maxQueued + 1)
	return c.answers[len(c.answers)-1]
}

// roam acts at random, and returns the words that it has typed and the nodes that it has added.
func (c *client) roam(r *rand.Rand) (written []string) {
	for i := range 60 {
		word := fmt.Sprintf("%s_%d_", c.name, i)
		switch r.IntN(8) {
		case 0, 1:
			c.typeAfter("# notes:", " é😀"+word)
			written = append(written, word)
		case 2:
			c.operate(edit.Op{Op: edit.AddNode, Type: "tosca.nodes.Compute", Name: word})
			written = append(written, word)
		case 3:
			c.operate(edit.Op{Op: edit.SetProperty, Node: "dbms", Property: "port", Value: json.RawMessage(fmt.Sprint(i))})
		case 4:
			// The answers that wait are lost with the connection.
			c.editor.Leave()
			c.join()
		case 5:
			c.push()
		default:
			c.read(r.IntN(20))
		}
	}
	return written
}

func TestConcurrentClientsConverge(t *testing.T) {
	for seed := range uint64(4) {
		s := newSite(t, "\uFEFF"+strings.ReplaceAll("# notes:\n"+shop, "\n", "\r\n"))
		var clients []*client
		for i := range 4 {
			if i == 2 {
				s.restart() // The other two are on a second server.
			}
			name := fmt.Sprint("c", i)
			clients = append(clients, s.connect(authtest.User(t, s.db, name, auth.Designer), name))
		}
		written := make([][]string, len(clients))
		var group sync.WaitGroup
		for i, c := range clients {
			group.Go(func() { written[i] = c.roam(rand.New(rand.NewPCG(seed, uint64(i)))) })
		}
		group.Wait()
		for _, c := range slices.Concat(clients, clients) {
			c.settle()
		}
		s.restart()
		text := s.text()
		for _, c := range clients {
			if string(c.shown()) != editorText([]byte(text)) {
				t.Fatalf("seed %d: %s shows\n%s\nand the draft is\n%s", seed, c.name, c.shown(), text)
			}
			if i := slices.IndexFunc(c.answers, func(m Message) bool { return m.Refusal != nil }); i >= 0 {
				t.Fatalf("seed %d: %s was refused: %v", seed, c.name, c.answers[i].Refusal)
			}
		}
		for _, word := range slices.Concat(written...) {
			if n := strings.Count(text, word); n != 1 {
				t.Fatalf("seed %d: %s is there %d times", seed, word, n)
			}
		}
		if !s.now().Template.Valid() || strings.Count(text, "\n") != strings.Count(text, "\r\n") {
			t.Fatalf("seed %d: %v in %q", seed, s.now().Template.Problems, text)
		}
	}
}

func TestBrokenSourceIsSavedAndKeepsTheLastGoodTemplate(t *testing.T) {
	s := newSite(t, shop)
	c := s.connect(s.ann, "a")
	c.typeAfter("port: ", "[")
	c.settle()
	s.restart()
	s.want(replaced(shop, "5432", "[5432"))
	if now := s.now(); !now.Broken || now.Good.Nodes.Len() != 3 || len(now.Template.Problems) == 0 {
		t.Errorf("broken: %v, with %d nodes", now.Broken, now.Good.Nodes.Len())
	}
	if err := s.try(s.bob, setPort(1)); !fault.Is(err, fault.Conflict) {
		t.Errorf("an operation on broken text: %v", err)
	}
	s.do(s.bob, `{"op":"move","node":"db","at":{"x":1,"y":1}}`)
	s.do(s.ann, undo)
	s.want(shop)
}

func TestTypingIsUndoneAroundOthersTyping(t *testing.T) {
	s := newSite(t, shop)
	ann, bob := s.connect(s.ann, "a"), s.connect(s.bob, "b")
	ann.typeAfter("A shop.", " One two.")
	ann.settle()
	bob.settle()
	bob.typeAfter("One ", "BOB")
	bob.settle()
	ann.typeAfter("two.", " Three.")
	ann.settle()
	// Unless the machine paused in between, both of her changes are one step.
	for s.try(s.ann, undo) == nil {
	}
	s.want(replaced(shop, "A shop.", "A shop.BOB"))
	for s.try(s.ann, redo) == nil {
	}
	s.want(replaced(shop, "A shop.", "A shop. One BOBtwo. Three."))
}

func TestOperationOnANodeThatHasGone(t *testing.T) {
	s := newSite(t, shop)
	c := s.connect(s.ann, "a")
	s.do(s.bob, `{"op":"delete_node","node":"db"}`)
	c.operate(edit.Op{Op: edit.RenameNode, Node: "db", To: "x"})
	if m := c.lastAnswer(); m.Type != MessageRefused || m.Refusal.Code != edit.Gone || !strings.Contains(m.Refusal.Message, `"db"`) {
		t.Errorf("%+v", m)
	}
}

func TestSlowEditorIsDroppedAndResumes(t *testing.T) {
	s := newSite(t, shop)
	slow, busy := s.connect(s.ann, "slow"), s.connect(s.bob, "busy")
	for range maxQueued {
		busy.send(Request{Type: "presence", Presence: json.RawMessage(`{}`)})
	}
	s.do(s.bob, setPort(1))
	if slow.read(maxQueued + 1) {
		t.Fatal("the slow editor is still connected")
	}
	slow.editor.Leave()
	slow.join()
	if string(slow.shown()) != s.text() {
		t.Errorf("after resuming it shows\n%s", slow.shown())
	}
}

func TestLostAccessDisconnects(t *testing.T) {
	ways := map[string]func(*site, *client) error{
		"limited to a team": func(s *site, _ *client) error {
			_, err := s.Configure(t.Context(), s.ann, s.id, Settings{Name: "x", Team: "ann"})
			return err
		},
		"deleted":    func(s *site, _ *client) error { return s.Delete(t.Context(), s.ann, s.id) },
		"signed out": func(_ *site, c *client) error { return c.editor.Verify(t.Context(), auth.Actor{}) },
	}
	for name, lose := range ways {
		s := newSite(t, shop)
		c := s.connect(s.bob, "b")
		if err := lose(s, c); err != nil {
			t.Fatal(err)
		}
		if m := c.lastAnswer(); m.Type != MessageClosed || c.read(1) {
			t.Errorf("%s: %+v", name, m)
		}
	}
}
