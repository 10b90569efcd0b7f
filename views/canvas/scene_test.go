package canvas

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"libretto/designer"
	"libretto/designer/diagram"
	"libretto/designer/edit"
	"libretto/internal/tosca"
	"libretto/internal/tosca/toscatest"
)

func snapshotOf(source []byte, positions diagram.Positions) *designer.Snapshot {
	bundle := tosca.Single("service.yaml", source)
	template := tosca.Check(bundle, tosca.Options{})
	return &designer.Snapshot{State: edit.State{Bundle: bundle, Positions: positions}, Template: template, Good: template}
}

// changed names all that an update touches, with "~" before a card that is only moved.
func changed(update any) string {
	u := update.(Update)
	var names []string
	for _, card := range u.Cards {
		if card.SVG == "" {
			card.ID = "~" + card.ID
		}
		names = append(names, card.ID)
	}
	for _, arrow := range u.Arrows {
		names = append(names, arrow.From+">"+arrow.To)
	}
	for _, id := range slices.Concat(u.GoneCards, u.GoneArrows) {
		names = append(names, "-"+id)
	}
	if u.Problems != nil {
		names = append(names, "problems")
	}
	return strings.Join(names, " ")
}

func TestAnEditSendsWhatChanged(t *testing.T) {
	source := toscatest.Topology(200)
	replace := func(old, with string) []byte { return bytes.Replace(source, []byte(old), []byte(with), 1) }
	for name, c := range map[string]struct {
		source    []byte
		positions diagram.Positions
		want      string
	}{
		"a value":   {replace("/app7", "/shop"), nil, ""},
		"a mistake": {replace("context_root: /app7", "contxt_root: /app7"), nil, "app_7 problems"},
		"a new node": {
			replace("    server_7:", "    spare:\n      type: tosca.nodes.Compute\n    server_7:"), nil, "spare",
		},
		"a move": {
			source, diagram.Positions{"server_39": {X: -900, Y: 4000}},
			"~server_39 ~web_39 ~app_39 ~dbms_39 ~db_39 app_39>db_39 app_39>app_19",
		},
	} {
		scene := &Scene{}
		if whole := scene.Whole(snapshotOf(source, nil)).(Update); len(whole.Cards) != 200 || whole.Problems == nil {
			t.Fatalf("the whole scene has %d cards, and the problems %v", len(whole.Cards), whole.Problems)
		}
		if got := changed(scene.Delta(snapshotOf(c.source, c.positions))); got != c.want {
			t.Errorf("%s sends %q, want %q", name, got, c.want)
		}
	}
}

func TestMendingTheLastProblemSendsAnEmptyList(t *testing.T) {
	source := toscatest.Topology(5)
	scene := &Scene{}
	scene.Whole(snapshotOf(bytes.Replace(source, []byte("context_root"), []byte("contxt"), 1), nil))
	message, err := json.Marshal(scene.Delta(snapshotOf(source, nil)))
	if err != nil || !bytes.Contains(message, []byte(`"problems":[]`)) {
		t.Errorf("the update is %s (%v)", message, err)
	}
}

func TestOnlyARenameIsReportedAsOne(t *testing.T) {
	source := toscatest.Topology(10)
	for name, c := range map[string]struct {
		changes []string
		want    []Rename
	}{
		"a node":     {[]string{"web_1", "site"}, []Rename{{edit.KindNode, "web_1", "site"}}},
		"an input":   {[]string{"db_port", "port"}, []Rename{{edit.KindInput, "db_port", "port"}}},
		"a new node": {[]string{"    server_1:", "    spare: {type: Compute}\n    server_1:"}, nil},
		"a swap":     {[]string{"web_0", "web_1", "web_1", "web_0"}, nil},
	} {
		scene := &Scene{}
		scene.Whole(snapshotOf(source, nil))
		after := snapshotOf([]byte(strings.NewReplacer(c.changes...).Replace(string(source))), nil)
		if got := scene.Delta(after).(Update).Renamed; !slices.Equal(got, c.want) {
			t.Errorf("%s gives %v, want %v", name, got, c.want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	source := bytes.ReplaceAll(toscatest.Topology(5), []byte("db_0"), []byte(`a"><script>`))
	whole := (&Scene{}).Whole(snapshotOf(source, nil)).(Update)
	var all string
	for _, card := range whole.Cards {
		all += card.SVG
	}
	for _, arrow := range whole.Arrows {
		all += arrow.Line + arrow.Label
	}
	if strings.Contains(all, "<script") || !strings.Contains(all, "&lt;script&gt;") {
		t.Errorf("the markup is %s", all)
	}
}

// BenchmarkDelta is the picture's share of an edit at 1,000 nodes.
func BenchmarkDelta(b *testing.B) {
	source := toscatest.Topology(1000)
	snapshots := []*designer.Snapshot{
		snapshotOf(source, diagram.Positions{"server_39": {X: -900, Y: 4000}}),
		snapshotOf(source, diagram.Positions{"server_39": {X: -900, Y: 5000}}),
	}
	scene := &Scene{}
	scene.Whole(snapshots[1])
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		scene.Delta(snapshots[i%2])
	}
}
