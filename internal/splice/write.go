package splice

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// begin writes the first content of a document that has none.
func (d *Doc) begin(value *yaml.Node) error {
	if !isBlock(value) {
		return fmt.Errorf("a document cannot begin with %s", strings.TrimSpace(Format(value)))
	}
	st := defaultStyle
	st.newline = Newline(d.text)
	text := st.entries(value, 0) + st.newline
	if d.lineStart(len(d.text)) < len(d.text) {
		text = st.newline + text
	}
	return d.record([]Edit{{At: len(d.text), New: text}})
}

// styleBefore is the style for text that will stand in front of the line that starts at next. A block
// scalar would swallow a comment or white space there that is indented beyond the given column, and
// would lose its last line break at the end of a text that has none.
func (d *Doc) styleBefore(next, column int) style {
	st := d.style()
	st.noLiterals = next == len(d.text) && d.lineStart(next) < next
	for line := next; line < len(d.text) && !st.noLiterals; line = d.nextLine(line) {
		st.noLiterals = d.skipBlanks(line)-line > column
		if !d.blank(line) {
			break
		}
	}
	return st
}

// quotedLike returns value in the style of the old one, where that style can hold it.
func quotedLike(old, value *yaml.Node) *yaml.Node {
	styled := *value
	styled.LineComment = ""
	const quotes = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	isText := value.Kind == yaml.ScalarNode && value.ShortTag() == "!!str"
	switch {
	case isText && isBlockScalar(old):
		styled.Style = old.Style &^ yaml.TaggedStyle
	case isText && old.Style&quotes != 0 && !isBlockScalar(value):
		styled.Style = old.Style & quotes
		styled.Line = old.Line
	case value.Kind == old.Kind && len(old.Content) > 0:
		styled.Style |= old.Style & yaml.FlowStyle
	}
	return &styled
}

func (d *Doc) replace(s spot, value *yaml.Node) error {
	if len(s.around) == 0 {
		return fmt.Errorf("the document as a whole cannot be replaced")
	}
	if err := d.record(d.replaceEdits(s, value)); err != nil {
		return err
	}
	d.mark(s, d.outdated)
	return nil
}

func (d *Doc) replaceEdits(s spot, value *yaml.Node) []Edit {
	old, parent := s.node, s.parent()
	value = quotedLike(old, value)
	anchor := ""
	if old.Anchor != "" {
		anchor = " &" + old.Anchor
	}
	end := d.entryEnd(parent, s.index)
	inline := func(text string) []Edit {
		switch {
		case hasProperties(old) || !isOmitted(old):
			return []Edit{d.edit(d.start(old), end, (anchor + " " + text)[1:])}
		case d.indicator(parent, s.index) < 0:
			return []Edit{{At: end, New: ": " + text}}
		}
		return []Edit{{At: end, New: " " + text}}
	}
	if s.inFlow() || d.indicator(parent, s.index) < 0 {
		return inline(d.style().inline(value, s.inFlow()))
	}

	from, column := d.indicator(parent, s.index), d.column(d.entryStart(parent, s.index))
	st := d.styleBefore(d.nextLine(end), column)
	head, body := st.value(value, column)
	oldHasBody := isBlock(old) || isBlockScalar(old)
	if !oldHasBody && body == "" {
		return inline(head[1:])
	}
	if parent.Kind == yaml.SequenceNode && isBlock(value) && anchor == "" {
		st.noLiterals = st.noLiterals || !d.blank(end)
		return []Edit{d.edit(from, end, st.item(value, column))}
	}
	// A comment on the key's line stays there, between the head and the body.
	headEnd := end
	switch {
	case isBlockScalar(old):
		headEnd = d.wordEnd(d.content(old))
	case isBlock(old) && hasProperties(old):
		headEnd = d.afterProperties(old)
	case isBlock(old) && d.endsLine(from):
		headEnd = from
	}
	return []Edit{d.edit(from, headEnd, anchor+head), d.edit(d.lineEnd(headEnd), d.lineEnd(end), body)}
}

// extend adds the entries of more to the collection at s, at a position or, with -1, where they belong.
func (d *Doc) extend(s spot, more *yaml.Node, position int) error {
	n := s.node
	if d.reshaped[n] {
		return errAgain
	}
	switch {
	case n.Kind == more.Kind && len(n.Content) > 0:
	case len(s.around) == 0 && n.Kind == more.Kind:
	case IsNull(n) || isCollection(n) && len(n.Content) == 0:
		return d.replace(s, more)
	case more.Kind == yaml.SequenceNode:
		return fmt.Errorf("%s is not a list", s.path)
	default:
		return fmt.Errorf("%s is not a map", s.path)
	}
	for key := range Entries(more) {
		if d.index.indexOf(n, key) >= 0 {
			return fmt.Errorf("%s has a key %q already", s.path, key)
		}
	}
	if position < 0 || position > size(n) {
		position = d.customaryPosition(s, more)
	}
	edits := d.flowInsertEdits
	if isBlock(n) {
		edits = d.blockInsertEdits
	}
	if err := d.record(edits(n, more, position)); err != nil {
		return err
	}
	d.mark(s, d.reshaped)
	return nil
}

func (d *Doc) customaryPosition(s spot, more *yaml.Node) int {
	n := s.node
	if d.KeyOrder == nil || n.Kind != yaml.MappingNode {
		return size(n)
	}
	order := d.KeyOrder(s.path)
	rank := slices.Index(order, keyAt(more, 0))
	position := size(n)
	for rank >= 0 && position > 0 && slices.Index(order, keyAt(n, position-1)) > rank {
		position--
	}
	return position
}

func (d *Doc) blockInsertEdits(n, more *yaml.Node, position int) []Edit {
	first := d.entryStart(n, 0)
	column := d.column(first)
	indent := strings.Repeat(" ", column)
	if position == 0 {
		st := d.style()
		if !d.beginsLine(first) {
			return []Edit{{At: first, New: st.entries(more, column) + st.lineAt(column)}}
		}
		return []Edit{{At: d.entryLinesStart(n, 0), New: indent + st.entries(more, column) + st.newline + d.gap(n)}}
	}
	at := d.entryLinesEnd(n, position-1)
	st := d.styleBefore(at, column)
	return d.linesAt(at, n, d.gap(n)+indent+st.entries(more, column)+st.newline)
}

// gap is an empty line if the entries of n are set apart by such lines.
func (d *Doc) gap(n *yaml.Node) string {
	last := size(n) - 1
	if last == 0 || !d.blank(d.entryLinesEnd(n, last-1)) {
		return ""
	}
	for i := range size(n) {
		if d.keepsBlankLines(lastLeaf(valueAt(n, i))) {
			return ""
		}
	}
	return d.style().newline
}

func (d *Doc) keepsBlankLines(n *yaml.Node) bool {
	return isBlockScalar(n) && strings.Contains(d.header(n), "+")
}

func (d *Doc) header(blockScalar *yaml.Node) string {
	at := d.content(blockScalar)
	return string(d.text[at:d.wordEnd(at)])
}

func lastLeaf(n *yaml.Node) *yaml.Node {
	for isBlock(n) {
		n = n.Content[len(n.Content)-1]
	}
	return n
}

// linesAt inserts whole lines into n at the start of a line, or at the end of a text that has no last
// line break, which then still has none.
func (d *Doc) linesAt(at int, n *yaml.Node, lines string) []Edit {
	if d.lineStart(at) == at {
		return []Edit{{At: at, New: lines}}
	}
	newline := d.style().newline
	edits := []Edit{{At: at, New: newline + strings.TrimSuffix(lines, newline)}}
	// The line break must not become part of a block scalar that ended the text.
	if leaf := lastLeaf(n); isBlockScalar(leaf) && d.end(leaf) == at && !strings.Contains(d.header(leaf), "-") {
		header, from := d.header(leaf), d.content(leaf)
		edits = append(edits, d.edit(from, from+len(header), strings.ReplaceAll(header, "+", "")+"-"))
	}
	return edits
}

func (d *Doc) flowInsertEdits(n, more *yaml.Node, position int) []Edit {
	st := d.style()
	if size(n) == 0 {
		return []Edit{d.edit(d.content(n), d.end(n), st.inline(more, true))}
	}
	separator := ", "
	if last := d.entryStart(n, size(n)-1); d.beginsLine(last) {
		separator = "," + st.lineAt(d.column(last))
	}
	text := st.flowEntries(more, separator)
	end := d.entryEnd(n, size(n)-1)
	var edits []Edit
	switch {
	case position < size(n):
		edits = []Edit{{At: d.entryStart(n, position), New: text + separator}}
	case d.at(end-1) == ':' && isOmitted(valueAt(n, size(n)-1)):
		edits = []Edit{{At: end, New: " " + separator + text}}
	case separator != ", " && d.endsLine(end) && d.comma(end) < 0:
		edits = []Edit{{At: end, New: ","}, {At: d.lineEnd(end), New: separator[1:] + text}}
	case separator != ", " && d.at(end) == ',' && d.endsLine(end+1):
		edits = []Edit{{At: d.lineEnd(end), New: separator[1:] + text + ","}}
	default:
		edits = []Edit{{At: end, New: separator + text}}
	}
	if d.isBarePair(n) {
		edits = slices.Concat([]Edit{{At: d.start(n), New: "{"}}, edits, []Edit{{At: end, New: "}"}})
	}
	return edits
}
