package splice

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// style is how a file is written, and so how text is added to it.
type style struct {
	newline    string
	indent     int // of a mapping under its key
	listIndent int // of a dash under its key
	mapPad     string
	listPad    string
	quote      yaml.Style
	noLiterals bool
}

var defaultStyle = style{newline: "\n", indent: 2, listIndent: 2, mapPad: " ", quote: yaml.DoubleQuotedStyle}

// Newline returns the line end that a text uses.
func Newline(text []byte) string {
	if i := bytes.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// Format writes a value as a document of its own.
func Format(n *yaml.Node) string {
	if !isBlock(n) {
		return defaultStyle.inline(n, false) + "\n"
	}
	return defaultStyle.entries(n, 0) + "\n"
}

// styleSample is how many nodes are enough to learn a file's habits from.
const styleSample = 2000

type tally[T comparable] map[T]int

func (t tally[T]) vote(choice T, winner *T) {
	t[choice]++
	if t[choice] > t[*winner] {
		*winner = choice
	}
}

func learnStyle(s *source, root *yaml.Node) style {
	st := defaultStyle
	st.newline = Newline(s.text)
	indents, listIndents := tally[int]{}, tally[int]{}
	mapPads, listPads, quotes := tally[string]{}, tally[string]{}, tally[yaml.Style]{}
	pad := func(n *yaml.Node) string {
		if s.at(s.content(n)+1) == ' ' {
			return " "
		}
		return ""
	}
	queue := []*yaml.Node{root}
	for seen := 0; seen < min(len(queue), styleSample); seen++ {
		n := queue[seen]
		queue = append(queue, n.Content[:min(len(n.Content), 40)]...)
		switch quote := n.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle); {
		case quote != 0:
			quotes.vote(quote, &st.quote)
		case len(n.Content) == 0:
		case n.Kind == yaml.SequenceNode && !isBlock(n):
			listPads.vote(pad(n), &st.listPad)
		case !isBlock(n):
			mapPads.vote(pad(n), &st.mapPad)
		case n.Kind == yaml.MappingNode:
			for i := range min(size(n), 20) {
				value := valueAt(n, i)
				depth := value.Column - n.Content[2*i].Column
				switch {
				case !isBlock(value) || hasProperties(value):
				case value.Kind == yaml.SequenceNode:
					listIndents.vote(max(depth, 0), &st.listIndent)
				case depth > 0:
					indents.vote(depth, &st.indent)
				}
			}
		}
	}
	if len(listIndents) == 0 {
		st.listIndent = st.indent
	}
	return st
}

func (st style) lineAt(column int) string { return st.newline + strings.Repeat(" ", column) }

// entries writes the entries of a collection in block style, from its first character to its last.
func (st style) entries(n *yaml.Node, column int) string {
	var b strings.Builder
	for i := range size(n) {
		if i > 0 {
			b.WriteString(st.lineAt(column))
		}
		if n.Kind == yaml.SequenceNode {
			b.WriteString("-" + st.item(n.Content[i], column))
			continue
		}
		key, value := n.Content[2*i], valueAt(n, i)
		for line := range strings.Lines(key.HeadComment) {
			if line = strings.TrimSpace(line); line != "" {
				b.WriteString(line + st.lineAt(column))
			}
		}
		head, body := st.value(value, column)
		b.WriteString(st.inline(key, false) + ":" + head + lineComment(key, value) + body)
	}
	return b.String()
}

func lineComment(nodes ...*yaml.Node) string {
	for _, n := range nodes {
		if n.LineComment != "" {
			return " " + strings.Join(strings.Fields(n.LineComment), " ")
		}
	}
	return ""
}

// item writes what follows a dash at the given column.
func (st style) item(n *yaml.Node, column int) string {
	if isBlock(n) {
		return " " + st.entries(n, column+2)
	}
	head, body := st.value(n, column)
	return head + lineComment(n) + body
}

// value writes what follows the colon of a key at the given column: the head stays on the key's line,
// and the body is the lines below, each with the line break in front of it.
func (st style) value(n *yaml.Node, column int) (head, body string) {
	switch {
	case isBlock(n) && n.Kind == yaml.SequenceNode:
		return "", st.lineAt(column+st.listIndent) + st.entries(n, column+st.listIndent)
	case isBlock(n):
		return "", st.lineAt(column+st.indent) + st.entries(n, column+st.indent)
	case isBlockScalar(n) && !st.noLiterals && fitsLiteral(n.Value):
		text, ended := strings.CutSuffix(n.Value, "\n")
		head = " |"
		if n.Style&yaml.FoldedStyle != 0 && !strings.Contains(text, "\n") {
			head = " >"
		}
		if !ended {
			head += "-"
		}
		var b strings.Builder
		for line := range strings.SplitSeq(text, "\n") {
			if line == "" {
				b.WriteString(st.newline)
			} else {
				b.WriteString(st.lineAt(column+st.indent) + line)
			}
		}
		return head, b.String()
	}
	return " " + st.inline(n, false), ""
}

// fitsLiteral reports whether a block scalar can hold s without depending on the lines around it.
func fitsLiteral(s string) bool {
	s = strings.TrimSuffix(s, "\n")
	lastLine := s[strings.LastIndexByte(s, '\n')+1:]
	if strings.TrimSpace(lastLine) == "" || unicode.IsSpace(rune(s[0])) {
		return false
	}
	return !strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) })
}

// inline writes a node on one line.
func (st style) inline(n *yaml.Node, inFlow bool) string {
	n = Resolve(n)
	if !isCollection(n) {
		return st.scalar(n, inFlow)
	}
	opening, closing, pad := "[", "]", st.listPad
	if n.Kind == yaml.MappingNode {
		opening, closing, pad = "{", "}", st.mapPad
	}
	if len(n.Content) == 0 {
		return opening + closing
	}
	return opening + pad + st.flowEntries(n, ", ") + pad + closing
}

func (st style) flowEntries(n *yaml.Node, separator string) string {
	parts := make([]string, size(n))
	for i := range parts {
		parts[i] = st.inline(valueAt(n, i), true)
		if n.Kind == yaml.MappingNode {
			parts[i] = st.inline(n.Content[2*i], true) + ": " + parts[i]
		}
	}
	return strings.Join(parts, separator)
}

func (st style) scalar(n *yaml.Node, inFlow bool) string {
	tag := ""
	if n.Style&yaml.TaggedStyle != 0 {
		tag = n.Tag + " "
	}
	printable := !strings.ContainsFunc(n.Value, func(r rune) bool { return !unicode.IsPrint(r) })
	quote := n.Style &^ yaml.TaggedStyle
	switch {
	case isOmitted(n) && n.ShortTag() != "!!str":
		return "null"
	case quote == 0 && printable && n.Value != "" && (!inFlow || fitsFlow(n)):
		return tag + n.Value
	case quote == 0 || n.Line == 0 && quote == yaml.DoubleQuotedStyle:
		quote = st.quote
	}
	if quote == yaml.SingleQuotedStyle && printable {
		return tag + "'" + strings.ReplaceAll(n.Value, "'", "''") + "'"
	}
	return tag + strconv.Quote(n.Value)
}

// fitsFlow reports whether a plain scalar needs no quotes between brackets. Readers differ on colons.
func fitsFlow(n *yaml.Node) bool {
	return n.ShortTag() != "!!str" || !strings.ContainsAny(n.Value, ",[]{}?:")
}
