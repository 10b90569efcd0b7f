package ui

import (
	"slices"
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		"# Title":                      "<h3>Title</h3>",
		"*a* <b onclick=x>":            "<em>a</em> &lt;b onclick=x&gt;",
		"<script>alert(1)</script>":    "&lt;script&gt;alert(1)&lt;/script&gt;",
		"[a](javascript:alert(1))":     `<a href="">a</a>`,
		"<javascript:alert(1)>":        `<a href="">`,
		"[a](JAVA&#115;cript:x)":       `<a href="">a</a>`,
		"![map](https://a.test/m.png)": `<a href="https://a.test/m.png">map</a>`,
		"|a|\n|-:|\n|1|":               `<td align="right">1</td>`,
	} {
		var page strings.Builder
		if err := Markdown(source).Render(t.Context(), &page); err != nil || !strings.Contains(page.String(), want) {
			t.Errorf("%q gives %s, %v", source, page.String(), err)
		}
	}
}

func TestDiffLines(t *testing.T) {
	got, _ := diffLines("--- a\n+++ a\n@@ -7,2 +9 @@\n x\r\n---\n+y\n\\ No newline at end of file\n")
	if want := []diffLine{{class: "hunk"}, {"", 7, 9, "x"}, {"removed", 8, 0, "--"}, {"added", 0, 10, "y"}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
