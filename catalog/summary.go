package catalog

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// firstParagraph returns the first paragraph of a Markdown text, without its markup.
func firstParagraph(markdown string) string {
	source := []byte(markdown)
	block := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild()
	for block != nil && block.Kind() != ast.KindParagraph {
		block = block.NextSibling()
	}
	if block == nil {
		return ""
	}
	var plain strings.Builder
	writeText(&plain, block, source)
	return plain.String()
}

func writeText(plain *strings.Builder, n ast.Node, source []byte) {
	switch n := n.(type) {
	case *ast.Text:
		plain.Write(n.Value(source))
		if n.SoftLineBreak() || n.HardLineBreak() {
			plain.WriteByte(' ')
		}
	case *ast.AutoLink:
		plain.Write(n.Label(source))
	case *ast.RawHTML:
		plain.Write(n.Segments.Value(source))
	default:
		for child := n.FirstChild(); child != nil; child = child.NextSibling() {
			writeText(plain, child, source)
		}
	}
}
