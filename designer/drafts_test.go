package designer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"libretto/catalog"
	"libretto/designer/edit"
	"libretto/internal/auth"
	"libretto/internal/auth/authtest"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
	"libretto/internal/tosca"
)

const shop = `tosca_definitions_version: tosca_simple_yaml_1_3
description: A shop.
topology_template:
  node_templates:
    server:
      type: tosca.nodes.Compute
    dbms:
      type: tosca.nodes.DBMS
      properties:
        port: 5432  # the usual one
      requirements:
        - host: server
    db:
      type: tosca.nodes.Database
      properties:
        name: orders
      requirements:
        - host: dbms
`

// site is an installation with two designers and one draft.
type site struct {
	*Drafts
	t        *testing.T
	ann, bob auth.Actor
	id       string
}

func open(db *store.DB) *Drafts {
	lib := library.New(db)
	return New(db, lib, catalog.New(db, lib))
}

func newSite(t *testing.T, text string) *site {
	db := storetest.Open(t)
	s := &site{Drafts: open(db), t: t, ann: authtest.User(t, db, "ann", auth.Designer), bob: authtest.User(t, db, "bob", auth.Designer)}
	s.id = must(s.Create(t.Context(), s.ann, NewDraft{Bundle: tosca.Single("shop.yaml", []byte(text))})).ID
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// restart forgets all that is in memory.
func (s *site) restart() { s.Drafts = open(s.db) }

func (s *site) now() *Snapshot { return must(s.Open(s.t.Context(), s.ann, s.id)) }

func (s *site) text() string { return string(s.now().Source()) }

func (s *site) try(actor auth.Actor, op string) error {
	var parsed edit.Op
	if err := json.Unmarshal([]byte(op), &parsed); err != nil {
		s.t.Fatal(err)
	}
	_, err := s.Apply(s.t.Context(), actor, s.id, parsed)
	return err
}

func (s *site) do(actor auth.Actor, ops ...string) {
	s.t.Helper()
	for _, op := range ops {
		if err := s.try(actor, op); err != nil {
			s.t.Fatalf("%s: %v", op, err)
		}
	}
}

func (s *site) want(text string) {
	s.t.Helper()
	if got := s.text(); got != text {
		s.t.Fatalf("the text is\n%s\nwant\n%s", got, text)
	}
}

func replaced(text string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(text)
}

const (
	undo = `{"op":"undo"}`
	redo = `{"op":"redo"}`
)

func setPort(port int) string {
	return fmt.Sprintf(`{"op":"set_property","node":"dbms","property":"port","value":%d}`, port)
}

func TestMovingNodesLeavesTheBytes(t *testing.T) {
	text := "\uFEFF" + strings.TrimSpace(strings.ReplaceAll(shop, "\n", "\r\n"))
	s := newSite(t, text)
	s.do(s.ann, `{"op":"place","positions":{"db":{"x":1,"y":2}}}`, `{"op":"move","node":"server","at":{"x":40,"y":0}}`,
		`{"op":"add_file","file":"logo.png","data":"/wAB"}`)
	s.restart()
	s.want(text)

	for _, format := range []string{"zip", "tgz"} {
		archive := must(s.now().Archive(format))
		again := must(s.Create(t.Context(), s.ann, must(ReadUpload(archive.Name, archive.Content))))
		s.id = again.ID
		s.want(text)
		if now := s.now(); now.Positions["server"].X != 40 || !bytes.Equal(now.Bundle.Files["logo.png"], []byte{255, 0, 1}) || now.Bundle.Files[positionsFile] != nil {
			t.Errorf("the archive gave %v and %q", now.Positions, now.Bundle.Files)
		}
	}
}

func TestBlankDraftsAreReadyToDrawOn(t *testing.T) {
	for dialect, compute := range map[tosca.Dialect]string{tosca.V20: "Compute", tosca.V13: "tosca.nodes.Compute"} {
		blank := Blank("no: 1", dialect)
		s := newSite(t, string(blank.Files[blank.Entry]))
		if now := s.now(); now.Name != "no: 1" || len(now.Template.Problems) > 0 {
			t.Errorf("%s: %q has %v", dialect, now.Name, now.Template.Problems)
		}
		s.do(s.ann, `{"op":"add_node","type":"`+compute+`"}`)
		if !s.now().Template.Nodes.Has("compute") || !s.now().Template.Valid() {
			t.Errorf("%s: %s", dialect, s.text())
		}
	}
}

func TestWhatIsNotATemplateIsRefused(t *testing.T) {
	s := newSite(t, shop)
	for _, text := range []string{"", "hello", "a: [", "services:\n  web: {}\n", "tosca_definitions_version: \xff"} {
		upload, err := ReadUpload("x.yaml", []byte(text))
		if err == nil {
			_, err = s.Create(t.Context(), s.ann, upload)
		}
		if !fault.Is(err, fault.Invalid) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestMissingImportsAreAskedForByName(t *testing.T) {
	s := newSite(t, replaced(shop, "description:", "imports: [lib/a.yaml, \"https://example.org/b.yaml\"]\ndescription:"))
	if got := fmt.Sprint(s.now().Missing); got != "[lib/a.yaml https://example.org/b.yaml]" {
		t.Fatalf("missing: %s", got)
	}
	const empty = "tosca_definitions_version: tosca_simple_yaml_1_3\n"
	s.do(s.ann, setPort(1), fmt.Sprintf(`{"op":"write_file","file":"lib/a.yaml","text":%q}`, empty))
	added := must(s.library.Add(t.Context(), s.ann, library.Upload{FileName: "b.yaml", Data: []byte(empty)}))
	if now := s.now(); len(now.Missing) > 0 || !now.Template.Valid() {
		t.Errorf("missing: %v; %v", now.Missing, now.Template.Problems)
	}
	if users := must(s.library.Users(t.Context(), s.ann, added, func(library.Dependent) bool { return true })); len(users) != 1 {
		t.Errorf("the file is used by %v", users)
	}
}

func TestUndoIsPerPersonAndSurvivesARestart(t *testing.T) {
	s := newSite(t, shop)
	s.do(s.ann, setPort(1), setPort(2))
	s.do(s.bob, `{"op":"rename_node","node":"server","to":"machine"}`)
	s.restart()
	s.do(s.ann, undo)
	s.want(replaced(shop, "5432", "1", "server", "machine"))
	s.do(s.ann, undo)
	s.want(replaced(shop, "server", "machine"))
	if err := s.try(s.ann, undo); !fault.Is(err, fault.Invalid) {
		t.Errorf("with nothing to undo: %v", err)
	}
	s.do(s.bob, undo)
	s.want(shop)
	s.restart()
	s.do(s.ann, redo, redo, undo, redo)
	s.want(replaced(shop, "5432", "2"))
}

func TestUndoNeverTakesOthersWork(t *testing.T) {
	addWeb := `{"op":"add_node","type":"tosca.nodes.WebServer","name":"web"}`
	cases := map[string][2]string{
		"the same value":       {setPort(1), setPort(2)},
		"a key under the node": {addWeb, `{"op":"set_property","node":"web","property":"component_version","value":"1.0"}`},
		"the node's name":      {addWeb, `{"op":"rename_node","node":"web","to":"httpd"}`},
		"the node around it":   {`{"op":"unset_property","node":"dbms","property":"port"}`, `{"op":"delete_node","node":"dbms"}`},
		"the end of the node":  {`{"op":"disconnect","node":"db","target":"dbms"}`, `{"op":"delete_node","node":"db"}`},
		"the end of a list":    {`{"op":"set_artifact","node":"dbms","name":"a","value":"a.sh"}`, `{"op":"set_artifact","node":"dbms","name":"b","value":"b.sh"}`},
		"the name again":       {`{"op":"delete_node","node":"server"}`, `{"op":"add_node","type":"tosca.nodes.Compute","name":"server"}`},
		"the file":             {`{"op":"add_file","file":"a.txt","text":"a\n"}`, `{"op":"write_file","file":"a.txt","text":"a\nb\n"}`},
	}
	for name, ops := range cases {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, shop)
			s.do(s.ann, `{"op":"set","kind":"template","path":["description"],"value":"Mine."}`, ops[0])
			s.do(s.bob, ops[1])
			text := s.text()
			if err := s.try(s.ann, undo); !strings.Contains(fault.Message(err), "has been changed since") {
				t.Fatalf("got %v, and\n%s", err, s.text())
			}
			s.want(text)
			s.do(s.ann, undo)
			s.want(replaced(text, "Mine.", "A shop."))
		})
	}
}

func TestUndoBesideOthersWork(t *testing.T) {
	s := newSite(t, shop)
	s.do(s.ann, `{"op":"add_node","type":"tosca.nodes.Compute","name":"a","at":{"x":1,"y":1}}`, `{"op":"disconnect","node":"db","target":"dbms"}`)
	s.do(s.bob, `{"op":"add_node","type":"tosca.nodes.Compute","name":"b"}`, setPort(1), undo)
	s.do(s.ann, undo, undo)
	s.want(shop + "    b:\n      type: tosca.nodes.Compute\n")
	if len(s.now().Positions) > 0 {
		t.Errorf("positions are left: %v", s.now().Positions)
	}
}

func TestHistoryIsComparedAndRestored(t *testing.T) {
	s := newSite(t, shop)
	const edits = checkpointEvery + 20
	for port := range edits {
		s.do(s.ann, setPort(port))
	}
	s.restart()
	steps, more, err := s.History(t.Context(), s.bob, s.id, 0)
	if err != nil || !more || len(steps) != PageSize || steps[0].Revision != edits+1 || steps[0].Summary != "Set port of dbms" || steps[0].Author != "ann" {
		t.Fatalf("%v, %v, %v", steps, more, err)
	}
	c := must(s.Compare(t.Context(), s.bob, s.id, 1, checkpointEvery+2))
	if len(c.Changes) != 1 || !strings.Contains(c.Files[0].Unified, fmt.Sprintf("+        port: %d ", checkpointEvery)) {
		t.Errorf("%+v", c)
	}
	s.do(s.bob, `{"op":"restore","revision":1}`)
	s.want(shop)
	s.do(s.bob, undo)
	s.want(replaced(shop, "5432", fmt.Sprint(edits-1)))
}

func TestWhoMayEdit(t *testing.T) {
	s := newSite(t, shop)
	ctx := t.Context()
	if err := s.try(authtest.User(t, s.db, "con", auth.Consumer), setPort(1)); !fault.Is(err, fault.Forbidden) {
		t.Errorf("a consumer: %v", err)
	}
	if _, err := s.Configure(ctx, s.bob, s.id, Settings{Name: "x", Team: "bob"}); !fault.Is(err, fault.Forbidden) {
		t.Errorf("taking over another's draft: %v", err)
	}
	if err := s.Delete(ctx, s.bob, s.id); !fault.Is(err, fault.Forbidden) {
		t.Errorf("deleting another's draft: %v", err)
	}
	must(s.Configure(ctx, s.ann, s.id, Settings{Name: "Secret 100%", Team: "ann"}))
	clone := must(s.Clone(ctx, s.ann, Source{Draft: s.id}))
	for _, id := range []string{s.id, clone.ID} {
		if _, err := s.Open(ctx, s.bob, id); !fault.Is(err, fault.NotFound) {
			t.Errorf("opening a limited draft: %v", err)
		}
	}
	if hidden, _, _ := s.List(ctx, s.bob, Query{}); len(hidden) > 0 {
		t.Errorf("bob sees %v", hidden)
	}
	if found, _, err := s.List(ctx, s.ann, Query{Text: "0% SECRET", Mine: true}); err != nil || len(found) != 2 {
		t.Errorf("ann finds %v, %v", found, err)
	}
}

func TestARoomFollowsADatabaseThatIsSetBack(t *testing.T) {
	s, ctx := newSite(t, shop), t.Context()
	if err := s.try(s.ann, `{"op":"rename_node","node":"db","to":"lost"}`); err != nil {
		t.Fatal(err)
	}
	err := s.db.Write(ctx, func(tx *store.Tx) error {
		_ = tx.Exec(ctx, `DELETE FROM draft_log WHERE revision > 1`)
		return tx.Exec(ctx, `UPDATE drafts SET revision = 1, good_revision = 1`)
	})
	if err != nil || s.text() != shop {
		t.Errorf("%v; the room has:\n%s", err, s.text())
	}
}
