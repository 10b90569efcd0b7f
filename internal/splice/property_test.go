package splice

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"libretto/internal/proptest"
)

var samples = []string{
	`# head
a: 1 # one
b:
  - x
  - k: v
    l: [1, 2, {m: n}]
  -
  - - p
    - q
      r

  # about c
c:
    d: |
      text
        more

    e: >-
      folded
      text
    f:
    # under f
g: "quoted \" é😀"
h: 'it''s'
i: !!str 12
j:
- 1
- |+
  kept

- 3
k: end
`,
	`---
base: &base
  p: &one 1
  q: {r: &list [a, b]}
same: *base
merged:
  <<: *base
  p: 2
both: {<<: [*base, {z: 1}], y: *one}
list: *list
items:
  - &item
    n: 1
  - *item
`,
	`{
  "a": [1, 2, 3], # three
  "b": {"c": null, "d": [], e: , f: [g: h]},
  "i": [
    x, # first
    y,
  ],
  "j": {}
}
`,
}

func drawValue(t *rapid.T, depth int) *yaml.Node {
	switch rapid.IntRange(0, 2+2*min(depth, 1)).Draw(t, "kind") {
	case 0:
		return Plain(rapid.SampledFrom([]string{"1", "-2.5", "true", "null"}).Draw(t, "plain"))
	case 1:
		words := []string{"x", "007", "no", "", "a: b", "a, b", " #", "l1\nl2", "l1\n\nl2\n", "é\t\u2028", "*x", "- x"}
		return Text(rapid.SampledFrom(words).Draw(t, "word"))
	case 2:
		return Text(rapid.String().Draw(t, "text"))
	}
	n := List()
	if rapid.Bool().Draw(t, "map") {
		n = Map()
	}
	for i := range rapid.IntRange(0, 3).Draw(t, "size") {
		if n.Kind == yaml.MappingNode {
			n.Content = append(n.Content, Text(string("pqr"[i])))
		}
		n.Content = append(n.Content, drawValue(t, depth-1))
	}
	if rapid.Bool().Draw(t, "flow") {
		Flow(n)
	}
	return n
}

// changeBoth makes one random change to the document, and the same to a plain tree of its data.
func changeBoth(t *rapid.T, d *Doc, model *yaml.Node, fresh string) error {
	var spots []spot
	walk(spot{node: model}, func(s spot) bool {
		spots = append(spots, s)
		return true
	})
	s := spots[rapid.IntRange(1, len(spots)-1).Draw(t, "spot")]
	parent := s.parent()
	width := len(parent.Content) / size(parent)
	entry := slices.Clone(parent.Content[width*s.index : width*(s.index+1)])
	value := drawValue(t, 2)
	action := rapid.SampledFrom([]string{"set", "delete", "add", "rename", "move"}).Draw(t, "action")
	t.Log(action, s.path, Format(value))
	switch {
	case action == "delete" && (len(s.path) > 1 || size(parent) > 1):
		parent.Content = slices.Delete(parent.Content, width*s.index, width*(s.index+1))
		return d.Delete(s.path)
	case action == "add" && width == 1:
		parent.Content = slices.Insert(parent.Content, s.index, value)
		return d.add(s.path.Parent(), List(value), s.index)
	case action == "add":
		parent.Content = append(parent.Content, Text(fresh), value)
		return d.Set(s.path.Parent().To(fresh), value)
	case action == "rename" && width == 2:
		parent.Content[2*s.index] = Text(fresh)
		return d.Rename(s.path, fresh)
	case action == "move":
		parent.Content = append(slices.Delete(parent.Content, width*s.index, width*(s.index+1)), entry...)
		return d.Move(s.path, nil)
	}
	parent.Content[width*(s.index+1)-1] = value
	return d.Set(s.path, value)
}

func TestRandomChangesDoWhatTheySay(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom(samples).Draw(t, "sample")
		if rapid.Bool().Draw(t, "windows") {
			text = byteOrderMark + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\r\n")
		}
		d, err := Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		model, _ := Copy(d.root)
		for i := range rapid.IntRange(1, 6).Draw(t, "changes") {
			if err := changeBoth(t, d, model, fmt.Sprint("new", i)); err != nil {
				t.Fatalf("%v\n%s", err, d.Bytes())
			}
		}
		got, err := Parse(d.Bytes())
		if err != nil || !Equal(model, got.root) {
			t.Fatalf("%v\n%s\nwant\n%s", err, d.Bytes(), Format(model))
		}
		if forward, _ := Apply([]byte(text), d.Edits()); !bytes.Equal(forward, d.Bytes()) {
			t.Fatalf("the edits give\n%s", forward)
		}
		if back, _ := Apply(d.Bytes(), Invert(d.Edits())); string(back) != text {
			t.Fatalf("undoing gives\n%s", back)
		}
		if strings.Contains(text, "\r") && bytes.Count(d.Bytes(), []byte("\n")) != bytes.Count(d.Bytes(), []byte("\r\n")) {
			t.Fatalf("mixed line ends: %q", d.Bytes())
		}
	})
}

func drawEdits(t *rapid.T, text, insert string) []Edit {
	var edits []Edit
	for at := 0; at < len(text) && rapid.Bool().Draw(t, "more"); at++ {
		from := rapid.IntRange(at, len(text)).Draw(t, "from")
		at = rapid.IntRange(from, len(text)).Draw(t, "to")
		edits = append(edits, Edit{At: from, Old: text[from:at], New: insert[:rapid.IntRange(0, 2).Draw(t, "new")]})
	}
	return edits
}

func TestRebaseKeepsWhatBothWrote(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		const text = "abcdefghij"
		ours, theirs := drawEdits(t, text, "XX"), drawEdits(t, text, "YY")
		both := func(first, second []Edit, secondFirst bool) (string, bool) {
			between, _ := Apply([]byte(text), first)
			rebased, clean := Rebase(second, first, secondFirst)
			result, err := Apply(between, rebased)
			if err != nil {
				t.Fatalf("%v over %v gives %v", second, first, rebased)
			}
			if composed, _ := Apply([]byte(text), Compose(first, between, rebased)); !bytes.Equal(composed, result) {
				t.Fatalf("composed: %s, want %s", composed, result)
			}
			return string(result), clean
		}
		a, cleanA := both(ours, theirs, false)
		b, cleanB := both(theirs, ours, true)
		sorted := func(s string) []byte { return slices.Sorted(slices.Values([]byte(s))) }
		if cleanA != cleanB || cleanA && a != b || !bytes.Equal(sorted(a), sorted(b)) {
			t.Fatalf("%v and %v give %s (clean: %v) or %s (clean: %v)", ours, theirs, a, cleanA, b, cleanB)
		}
	})
}
