package splice

import (
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

func at(dotted string) Path {
	var path Path
	for key := range strings.SplitSeq(dotted, ".") {
		if len(key) == 1 && key[0] >= '0' && key[0] <= '9' {
			path = append(path, int(key[0]-'0'))
		} else {
			path = append(path, key)
		}
	}
	return path
}

func mustJSON(text string) *yaml.Node {
	n, err := FromJSON([]byte(text))
	if err != nil {
		panic(err)
	}
	return n
}

type change func(*Doc) error

func set(path, value string) change {
	return func(d *Doc) error { return d.Set(at(path), mustJSON(value)) }
}

func del(paths ...string) change {
	return func(d *Doc) error {
		var all []Path
		for _, path := range paths {
			all = append(all, at(path))
		}
		return d.Delete(all...)
	}
}

func move(path string, before any) change {
	return func(d *Doc) error { return d.Move(at(path), before) }
}

func everywhere(c change) change {
	return func(d *Doc) error {
		d.Everywhere = true
		return c(d)
	}
}

func TestChanges(t *testing.T) {
	const anchored = "a: &x\n  p: 1\n  q: 2\nb: *x\nc:\n  <<: *x\n"
	cases := []struct {
		name, text string
		change     change
		want       string
	}{
		{"beside a comment", "a:   1  # one\nb: 2\n", set("a", "5"), "a:   5  # one\nb: 2\n"},
		{"in a flow map", "a: {x: 1,  y: 2}\n", set("a.y", `"b,c"`), "a: {x: 1,  y: \"b,c\"}\n"},
		{"keeps quotes", "a: 'x'\n", set("a", `"it's"`), "a: 'it''s'\n"},
		{"text stays text", "a: x\n", set("b", `["007","no","1.10","","a: b"]`),
			"a: x\nb:\n  - \"007\"\n  - \"no\"\n  - \"1.10\"\n  - \"\"\n  - \"a: b\"\n"},
		{"big number", "a: 1\n", set("a", "9007199254740993"), "a: 9007199254740993\n"},
		{"block scalar", "a: | # why\n  x\n  y\n\nb: 1\n", set("a", `"z\n"`), "a: | # why\n  z\n\nb: 1\n"},
		{"block scalar to number", "a: >-\n  x\n  y\nb: 1\n", set("a", "1"), "a: 1\nb: 1\n"},
		{"lines above an indented comment", "a: x\n    # c\n", set("a", `"1\n2"`), "a: \"1\\n2\"\n    # c\n"},
		{"omitted value", "a: # none\nb:\n", set("a.x", "1"), "a: # none\n  x: 1\nb:\n"},
		{"mark, CRLF, no last newline", "\uFEFFé: ü\r\nb:\r\n    c: 1", set("b.d.e", "2"),
			"\uFEFFé: ü\r\nb:\r\n    c: 1\r\n    d:\r\n        e: 2"},
		{"after wide characters", "\uFEFF{é😀: ü, b: 1}", set("b", "2"), "\uFEFF{é😀: ü, b: 2}"},
		{"unindented lists", "a:\n- 1\n", set("b", "[2]"), "a:\n- 1\nb:\n- 2\n"},
		{"spaced entries", "a: 1\n\nb: 2\n", set("c", "3"), "a: 1\n\nb: 2\n\nc: 3\n"},
		{"only what differs", "a:\n  x: 1 # x\n  y: 2\n", set("a", `{"x":1,"z":3}`), "a:\n  x: 1 # x\n  z: 3\n"},
		{"flow over lines", "a: [\n  1 # one\n]\n", set("a.1", "2"), "a: [\n  1, # one\n  2\n]\n"},
		{"bare pair", "a: [x: 1]\n", set("a.0.z", "2"), "a: [{x: 1, z: 2}]\n"},
		{"empty document", "# nothing\n", set("a.b", "1"), "# nothing\na:\n  b: 1\n"},
		{"after a last block scalar", "a: |\n  x", set("b", "1"), "a: |-\n  x\nb: 1"},

		{"delete", "# a\na: 1\nb:\n  c: 2\n  # c\n# d\nd: 3\n", del("b"), "# a\na: 1\n# d\nd: 3\n"},
		{"delete after a dash", "- a: 1\n  b: 2\n", del("0.a"), "- b: 2\n"},
		{"delete the only one", "a: # list\n  - 1\nb: 2\n", del("a.0"), "a: [] # list\nb: 2\n"},
		{"delete in flow", "a: [ 1, 2, 3, 4 ]\n", del("a.0", "a.2", "a.3"), "a: [ 2 ]\n"},
		{"delete spaced", "a: 1\n\nb: 2\n\nc: 3\n", del("b"), "a: 1\n\nc: 3\n"},
		{"move with comments", "a: 1\n# b\nb: 2 # two\nc: 3\n", move("b", nil), "a: 1\nc: 3\n# b\nb: 2 # two\n"},
		{"move spaced", "a: 1\n\nb: 2\n\nc: 3\n", move("c", "a"), "c: 3\n\na: 1\n\nb: 2\n"},
		{"move in flow", "[a, b, c]", move("2", 0), "[c, a, b]"},

		{"through an alias", anchored, set("b.p", "5"), "a: &x\n  p: 1\n  q: 2\nb:\n  p: 5\n  q: 2\nc:\n  <<: *x\n"},
		{"through a merge", anchored, set("c.p", "5"), anchored + "  p: 5\n"},
		{"at the anchor", anchored, set("a.p", "5"), "a: &x\n  p: 5\n  q: 2\nb:\n  p: 1\n  q: 2\nc:\n  <<: *x\n  p: 1\n"},
		{"everywhere", anchored, everywhere(set("c.p", "5")), strings.Replace(anchored, "1", "5", 1)},
		{"a merged key goes", anchored, del("c.p"), "a: &x\n  p: 1\n  q: 2\nb: *x\nc:\n  q: 2\n"},
		{"an anchor goes", "a: &x 1\nb: *x\n", del("a"), "b: 1\n"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d, err := Parse([]byte(c.text))
			if err != nil {
				t.Fatal(err)
			}
			if err := c.change(d); err != nil {
				t.Fatal(err)
			}
			if got := string(d.Bytes()); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

func TestEndlessAliasIsRefused(t *testing.T) {
	d, err := Parse([]byte("a: &x [*x]\nb: *x\n"))
	if err != nil {
		t.Fatal(err)
	}
	if err := d.Set(at("b.0"), Text("v")); err == nil {
		t.Errorf("got %q, want an error", d.Bytes())
	}
}
