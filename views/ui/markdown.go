package ui

import (
	"context"
	"io"
	"reflect"
	"slices"
	"sync"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Markdown renders a user's text. HTML in it stays text, and links cannot run scripts.
func Markdown(source string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		if _, err := io.WriteString(w, `<div class="prose">`); err != nil {
			return err
		}
		if err := markdown().Convert([]byte(source), w); err != nil {
			return err
		}
		_, err := io.WriteString(w, `</div>`)
		return err
	})
}

var markdown = sync.OnceValue(func() goldmark.Markdown {
	without := func(parsers []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
		return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return reflect.TypeOf(p.Value) == reflect.TypeOf(unwanted) })
	}
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
			parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
			parser.WithASTTransformers(util.Prioritized(fitIntoPage{}, 0)),
		)),
		goldmark.WithExtensions(extension.Linkify, extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
	)
})

// fitIntoPage keeps headings below the page's own, and turns images into
// links, as the Content-Security-Policy loads none from elsewhere.
type fitIntoPage struct{}

func (f fitIntoPage) Transform(document *ast.Document, _ text.Reader, _ parser.Context) {
	f.visit(document)
}

func (f fitIntoPage) visit(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		f.visit(n)
		switch old := n.(type) {
		case *ast.Heading:
			old.Level = min(max(old.Level+1, 3), 6)
		case *ast.Image:
			link := ast.NewLink()
			link.Destination = old.Destination
			for old.HasChildren() {
				link.AppendChild(link, old.FirstChild())
			}
			parent.ReplaceChild(parent, old, link)
			n = link
		}
	}
}
