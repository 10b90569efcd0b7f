package designer

import (
	"strings"
	"testing"

	"libretto/catalog"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/tosca"
)

func (s *site) publish(version, text string) {
	submission := catalog.Submission{Item: "shop", Version: version, Bundle: tosca.Single("shop.yaml", []byte(text))}
	must(s.catalog.Publish(s.t.Context(), auth.System(), submission))
}

func TestCloneTakesInANewerVersion(t *testing.T) {
	s := newSite(t, shop)
	ctx := t.Context()
	s.publish("1.0.0", shop)
	s.id = must(s.Clone(ctx, s.ann, Source{Item: "shop"})).ID
	s.do(s.ann, setPort(1), `{"op":"rename_node","node":"db","to":"mine"}`, `{"op":"rename_file","file":"shop.yaml","to":"own.yaml"}`)
	if l := must(s.Lineage(ctx, s.ann, s.id)); l.Newer != "" || len(l.Own.Changes) == 0 {
		t.Fatalf("%+v", l)
	}

	s.publish("1.1.0", strings.ReplaceAll(replaced(shop, "5432", "2", "A shop.", "A better shop."), "\n", "\r\n"))
	l := must(s.Lineage(ctx, s.ann, s.id))
	if l.Newer != "1.1.0" || len(l.Conflicts) != 1 || l.Conflicts[0].Line != 10 || !strings.Contains(l.Conflicts[0].Ours, "port: 1") || !strings.Contains(l.Conflicts[0].Theirs, "port: 2") {
		t.Fatalf("%+v", l)
	}
	before := s.text()
	if _, err := s.Merge(ctx, s.ann, s.id, MergeRequest{}); !fault.Is(err, fault.Invalid) {
		t.Fatalf("a conflict without a choice: %v", err)
	}
	must(s.Merge(ctx, s.ann, s.id, MergeRequest{Edition: "1.1.0", Choices: map[string]Choice{l.Conflicts[0].ID: Theirs}}))
	s.want(replaced(shop, "5432", "2", "A shop.", "A better shop.", " db:", " mine:"))
	if l := must(s.Lineage(ctx, s.ann, s.id)); l.Edition != "1.1.0" || l.Newer != "" {
		t.Errorf("after the merge: %+v", l)
	}

	s.do(s.ann, undo)
	s.want(before)
	if l := must(s.Lineage(ctx, s.ann, s.id)); l.Edition != "1.0.0" || l.Newer != "1.1.0" {
		t.Errorf("after undoing it: %+v", l)
	}
}

func TestCloneOfADraftMergesFiles(t *testing.T) {
	s := newSite(t, shop)
	ctx, origin := t.Context(), s.id
	s.do(s.ann, `{"op":"add_file","file":"a.sh","text":"a\n"}`, `{"op":"add_file","file":"b.sh","text":"b\n"}`)
	clone := must(s.Clone(ctx, s.bob, Source{Draft: origin})).ID
	s.do(s.ann, `{"op":"delete_file","file":"a.sh"}`, `{"op":"delete_file","file":"b.sh"}`, `{"op":"add_file","file":"c.sh"}`,
		`{"op":"add_node","type":"tosca.nodes.Compute","name":"theirs","at":{"x":5,"y":5}}`)
	s.id = clone
	s.do(s.bob, `{"op":"write_file","file":"b.sh","text":"mine\n"}`, `{"op":"add_node","type":"tosca.nodes.Compute","name":"ours"}`)

	choices := map[string]Choice{}
	for _, c := range must(s.Lineage(ctx, s.bob, clone)).Conflicts {
		if choices[c.ID] = Both; c.Whole {
			choices[c.ID] = Ours
		}
	}
	must(s.Merge(ctx, s.bob, clone, MergeRequest{Choices: choices}))
	now := s.now()
	if files := now.Bundle.Files; len(choices) != 2 || len(files) != 3 || string(files["b.sh"]) != "mine\n" || files["a.sh"] != nil {
		t.Errorf("%v give %q", choices, files)
	}
	if !now.Template.Valid() || now.Template.Nodes.Len() != 5 || now.Positions["theirs"].X != 5 {
		t.Errorf("%v in\n%s", now.Positions, now.Source())
	}

	if err := s.Delete(ctx, s.ann, origin); err != nil {
		t.Fatal(err)
	}
	if l := must(s.Lineage(ctx, s.bob, clone)); len(l.Own.Files) == 0 {
		t.Errorf("without its origin the clone shows no difference")
	}
}
