package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"libretto/designer"
	"libretto/designer/edit"
	"libretto/internal/auth"
	"libretto/internal/tosca/toscatest"
	"libretto/views/canvas"
)

func (s *site) uploadDraft(t testing.TB, template string) string {
	t.Helper()
	response := s.send(auth.Designer, http.MethodPost, "/api/v1/drafts", template)
	var draft designer.Draft
	if err := json.Unmarshal(response.Body.Bytes(), &draft); err != nil || response.Code != http.StatusCreated {
		t.Fatalf("%d %s", response.Code, response.Body)
	}
	return draft.ID
}

func TestDraftAPI(t *testing.T) {
	s := newSite(t)
	template := strings.Replace(string(toscatest.Topology(5)), "context_root: /app0", "context_root: &root /app0\n      description: *root", 1)
	draft := "/api/v1/drafts/" + s.uploadDraft(t, template)
	for _, c := range []struct {
		method, path, body string
		status             int
		has                string
	}{
		{"GET", draft + "/source", "", 200, template},
		{"POST", draft + "/edits", `{"op":"rename_node","node":"db_0","to":"orders"}`, 200, `"revision":2`},
		{"POST", draft + "/edits", `{"op":"set_property","node":"orders","property":"port","value":9007199254740993}`, 200, "Set port of orders"},
		{"GET", draft + "/source", "", 200, "port: 9007199254740993\n"},
		{"POST", draft + "/edits", `{"op":"set_property","node":"orders","property":"user","value":null}`, 200, ""},
		{"POST", draft + "/edits", `{"op":"set_property","node":"db_0","property":"port","value":1}`, 422, `"code":"gone"`},
		{"POST", draft + "/edits", `{"op":"set_property","node":"app_0","property":"context_root","value":"/"}`, 409, `"code":"shared"`},
		{"POST", draft + "/edits", `{"op":"rename_node","nod":"x"}`, 422, "nod"},
		{"GET", draft + "/history", "", 200, "Rename db_0 to orders"},
		{"GET", draft + "/compare?from=1&to=2", "", 200, "+    orders:"},
		{"GET", draft + "/compare?from=1&to=99", "", 404, "from 1 to 4"},
		{"GET", draft + "/origin", "", 404, "not a clone"},
		{"POST", draft + "/edits", `{"op":"undo"}`, 200, ""},
		{"POST", draft + "/edits", `{"op":"undo"}`, 200, ""},
		{"POST", draft + "/edits", `{"op":"undo"}`, 200, ""},
		{"GET", draft + "/source", "", 200, template},
		{"GET", draft + "/csar", "", 200, "PK"},
		{"GET", draft, "", 200, `"problems":[]`},
		{"POST", draft + "/submit", `{"item":"shop","version":"1.0.0"}`, 201, `"state":"in_review"`},
		{"POST", "/api/v1/drafts", "a: [", 422, "not a TOSCA template"},
		{"POST", "/api/v1/drafts", "PK\x03\x04 torn", 422, "cannot be opened"},
		{"POST", "/drafts", "from=paste&name=Mine&text=a:+[<b>", 422, "a: [&lt;b&gt;"},
		{"DELETE", draft, "", 204, ""},
		{"GET", draft + "/source", "", 404, ""},
	} {
		if response := s.send(auth.Designer, c.method, c.path, c.body); response.Code != c.status || !strings.Contains(response.Body.String(), c.has) {
			t.Errorf("%s %s %s: %d %.400s", c.method, c.path, c.body, response.Code, response.Body)
		}
	}
}

// liveClient is a WebSocket connection to a draft.
type liveClient struct {
	t    testing.TB
	conn *websocket.Conn
}

func (s *site) dialDraft(t testing.TB, role auth.Role, id, query string, header http.Header) (*liveClient, int) {
	t.Helper()
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	header.Set("Authorization", "Bearer "+s.tokens[role])
	conn, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(server.URL, "http")+"/drafts/"+id+"/live?"+query, header)
	if response == nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	if err == nil {
		t.Cleanup(func() { _ = conn.Close() })
	}
	return &liveClient{t, conn}, response.StatusCode
}

func (c *liveClient) send(format string, args ...any) {
	c.t.Helper()
	if err := c.conn.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, format, args...)); err != nil {
		c.t.Fatal(err)
	}
}

// await returns the next message of a type.
func (c *liveClient) await(messageType string) string {
	c.t.Helper()
	for {
		_ = c.conn.SetReadDeadline(time.Now().Add(time.Minute))
		_, data, err := c.conn.ReadMessage()
		if err != nil {
			c.t.Fatalf("waiting for %q: %v", messageType, err)
		}
		if message := string(data); strings.HasPrefix(message, `{"type":"`+messageType+`"`) {
			return message
		} else if strings.HasPrefix(message, `{"type":"refused"`) {
			c.t.Fatalf("waiting for %q: %s", messageType, message)
		}
	}
}

func TestLiveConnection(t *testing.T) {
	s := newSite(t)
	id := s.uploadDraft(t, string(toscatest.Topology(5)))
	if _, status := s.dialDraft(t, auth.Designer, id, "client=x", http.Header{"Origin": {"http://other.invalid"}}); status != http.StatusForbidden {
		t.Errorf("from another origin: %d", status)
	}
	ann, _ := s.dialDraft(t, auth.Designer, id, "client=a", http.Header{})
	ann.await("welcome")
	bob, _ := s.dialDraft(t, auth.Reviewer, id, "client=b", http.Header{})
	if welcome := bob.await("welcome"); !strings.Contains(welcome, `"peers":[{"client":"a","name":"designer"}]`) {
		t.Errorf("%.200s", welcome)
	}

	ann.send(`{"id":7,"type":[]}`)
	if refused := ann.await("refused"); !strings.Contains(refused, `"id":7`) {
		t.Error(refused)
	}
	const add = `{"type":"op","id":1,"op":{"op":"add_node","type":"tosca.nodes.Compute"}}`
	ann.send(add)
	if change := bob.await("change"); !strings.Contains(change, `"    compute:"`) || strings.Contains(change, "server_0") {
		t.Errorf("the change should hold what changed, and no more: %s", change)
	}

	ann, _ = s.dialDraft(t, auth.Designer, id, "client=a&revision=1", http.Header{})
	ann.await("change")
	ann.await("resumed")
	ann.send(add)
	if done := ann.await("done"); !strings.Contains(done, `"revision":2`) || !strings.Contains(done, `["compute"]`) {
		t.Errorf("sent again: %s", done)
	}

	tokens, err := s.accounts.Tokens(t.Context(), s.actors[auth.Reviewer], s.actors[auth.Reviewer].ID)
	if err != nil {
		t.Fatal(err)
	}
	if err := s.accounts.RevokeToken(t.Context(), s.actors[auth.Reviewer], s.actors[auth.Reviewer].ID, tokens[0].ID); err != nil {
		t.Fatal(err)
	}
	bob.await("closed")
	ann.await("left")
}

// pinLayout saves the automatic layout, as the designer page does before its first edit.
func pinLayout(b *testing.B, editor, other *liveClient) map[string]edit.Point {
	var welcome struct{ View struct{ Cards []canvas.Card } }
	if err := json.Unmarshal([]byte(editor.await("welcome")), &welcome); err != nil || len(welcome.View.Cards) == 0 {
		b.Fatalf("no cards: %v", err)
	}
	op := edit.Op{Op: edit.Place, Positions: map[string]edit.Point{}}
	for _, card := range welcome.View.Cards {
		if card.Host == "" {
			op.Positions[card.ID] = edit.Point{X: float64(card.X), Y: float64(card.Y)}
		}
	}
	other.await("welcome")
	if err := editor.conn.WriteJSON(designer.Request{Type: "op", Op: &op}); err != nil {
		b.Fatal(err)
	}
	editor.await("done")
	other.await("change")
	return op.Positions
}

// BenchmarkBudgetEdit times an operation from one editor's socket until another editor has received
// it: stored, checked and drawn.
func BenchmarkBudgetEdit(b *testing.B) {
	for _, nodes := range []int{100, 1000} {
		b.Run(fmt.Sprint(nodes, "-nodes"), func(b *testing.B) {
			s := newSite(b)
			id := s.uploadDraft(b, string(toscatest.Topology(nodes)))
			ann, _ := s.dialDraft(b, auth.Designer, id, "client=a", http.Header{})
			bob, _ := s.dialDraft(b, auth.Reviewer, id, "client=b", http.Header{})
			positions := pinLayout(b, ann, bob)
			ops := []string{
				`{"op":"set_property","node":"app_TIER","property":"context_root","value":"/shop/ROUND"}`,
				`{"op":"add_node","type":"tosca.nodes.WebApplication","name":"extra","host":"web_TIER"}`,
				`{"op":"connect","node":"extra","target":"db_TIER"}`,
				`{"op":"move","node":"server_TIER","at":POSITION}`,
				`{"op":"rename_node","node":"dbms_TIER","to":"renamed"}`,
				`{"op":"undo"}`,
				`{"op":"property_to_input","node":"app_TIER","property":"context_root"}`,
				`{"op":"undo"}`,
				`{"op":"delete_node","node":"extra"}`,
			}
			var times []time.Duration
			var sizes []int
			for i := 0; b.Loop(); i++ {
				round := i / len(ops)
				tier := fmt.Sprint(round * 7 % (nodes / 5))
				moved := fmt.Sprintf(`{"x":%v,"y":%v}`, positions["server_"+tier].X+16, positions["server_"+tier].Y+float64(round%41))
				op := strings.NewReplacer("TIER", tier, "ROUND", fmt.Sprint(round), "POSITION", moved).Replace(ops[i%len(ops)])
				start := time.Now()
				ann.send(`{"type":"op","id":%d,"op":%s}`, i+1, op)
				sizes = append(sizes, len(bob.await("change")))
				times = append(times, time.Since(start))
				ann.await("done")
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
			slices.Sort(sizes)
			b.ReportMetric(float64(sizes[len(sizes)/2]), "median-B")
			b.ReportMetric(float64(sizes[len(sizes)*95/100]), "p95-B")
			b.ReportMetric(float64(slices.Max(sizes)), "largest-B")
		})
	}
}
