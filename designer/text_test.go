package designer

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"libretto/internal/proptest"
	"libretto/internal/splice"
)

func TestTypingCountsInUTF16(t *testing.T) {
	cases := []struct{ file, changes, want string }{
		{"é😀x", `[3,[1,"y"]]`, "é😀y"},
		{"\uFEFFa\r\nb", `[[0,"x"],2,[0,"1",""],1]`, "\uFEFFxa\r\n1\r\nb"},
		{"a\r\nb", `[1,[1],1]`, "ab"},
		{"a\rx\nb", `[2,[1],2]`, "a\n\nb"},
		{"", `[[0,"\ufeff"]]`, "\uFEFF\uFEFF"},
		{"😀", `[1,[1]]`, ""},
		{"ab", `[1]`, ""},
		{"ab", `[3]`, ""},
		{"ab", `[2,[0,"\r"]]`, ""},
		{"ab", `[-1,3]`, ""},
		{"ab", `[[],2]`, ""},
	}
	for _, c := range cases {
		edits, err := typedEdits([]byte(c.file), json.RawMessage(c.changes))
		if (err != nil) != (c.want == "") {
			t.Errorf("%s on %q: %v", c.changes, c.file, err)
		} else if got, _ := splice.Apply([]byte(c.file), edits); err == nil && string(got) != c.want {
			t.Errorf("%s on %q gives %q, want %q", c.changes, c.file, got, c.want)
		}
	}
}

func TestEditorsSeeWhatAnyEditDid(t *testing.T) {
	text := rapid.StringOf(rapid.SampledFrom([]rune("a\n\r😀é\uFEFF")))
	proptest.Check(t, func(t *rapid.T) {
		head, old, now, tail := text.Draw(t, "head"), text.Draw(t, "old"), text.Draw(t, "new"), text.Draw(t, "tail")
		before, after := []byte(head+old+tail), []byte(head+now+tail)
		changes := encoded(changeSet(before, after, []splice.Edit{{At: len(head), Old: old, New: now}}))
		shown := []byte(byteOrderMark + editorText(before))
		edits, err := typedEdits(shown, changes)
		got, _ := splice.Apply(shown, edits)
		if err != nil || strings.TrimPrefix(string(got), byteOrderMark) != editorText(after) {
			t.Fatalf("%s gives %q: %v", changes, got, err)
		}
	})
}
