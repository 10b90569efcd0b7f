package splice

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

const byteOrderMark = "\uFEFF"

// source finds where nodes begin and end in a text. yaml.v3 records only the line and column of a start.
type source struct {
	text  []byte
	lines []int
	// strides has, for each long line that was asked about, the offset of every stride-th column.
	strides map[int][]int
}

const stride = 256

// breakLen is the length of the line break at i, as yaml.v3 counts breaks, or 0.
func (s *source) breakLen(i int) int {
	switch s.at(i) {
	case '\n':
		return 1
	case '\r':
		if s.at(i+1) == '\n' {
			return 2
		}
		return 1
	case 0xC2, 0xE2:
		if r, size := utf8.DecodeRune(s.text[i:]); isUnicodeBreak(r) {
			return size
		}
	}
	return 0
}

func isUnicodeBreak(r rune) bool { return r == '\u0085' || r == '\u2028' || r == '\u2029' }

func (s *source) at(i int) byte {
	if i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

func (s *source) origin() int {
	if bytes.HasPrefix(s.text, []byte(byteOrderMark)) {
		return len(byteOrderMark)
	}
	return 0
}

// start is the offset of n, or of its anchor or tag.
func (s *source) start(n *yaml.Node) int {
	if s.lines == nil {
		s.lines = []int{s.origin()}
	}
	for len(s.lines) < n.Line {
		s.lines = append(s.lines, s.nextLine(s.lines[len(s.lines)-1]))
	}
	from, column := s.lines[n.Line-1], n.Column-1
	if column >= stride {
		from = s.strideOf(n.Line, column/stride)
	}
	return s.advance(from, column%stride)
}

// strideOf spares a file that is all on one line, as JSON often is, a count from its start for each node.
func (s *source) strideOf(line, n int) int {
	if s.strides == nil {
		s.strides = map[int][]int{}
	}
	known := s.strides[line]
	if known == nil {
		known = []int{s.lines[line-1]}
	}
	for len(known) <= n {
		known = append(known, s.advance(known[len(known)-1], stride))
	}
	s.strides[line] = known
	return known[n]
}

func (s *source) advance(i, characters int) int {
	for range characters {
		_, size := utf8.DecodeRune(s.text[i:])
		i += size
	}
	return i
}

func (s *source) lineStart(i int) int {
	return max(bytes.LastIndexAny(s.text[:i], "\r\n")+1, s.origin())
}

func (s *source) lineEnd(i int) int {
	for i < len(s.text) && s.breakLen(i) == 0 {
		i++
	}
	return i
}

func (s *source) nextLine(i int) int {
	i = s.lineEnd(i)
	return i + s.breakLen(i)
}

// previousLine is the start of the line before the one that starts at i, or -1.
func (s *source) previousLine(i int) int {
	if i <= s.origin() {
		return -1
	}
	if bytes.HasSuffix(s.text[:i], []byte("\r\n")) {
		i--
	}
	return s.lineStart(i - 1)
}

func (s *source) column(i int) int { return utf8.RuneCount(s.text[s.lineStart(i):i]) }

func (s *source) skipBlanks(i int) int {
	for s.at(i) == ' ' || s.at(i) == '\t' {
		i++
	}
	return i
}

// skipSpace moves past blanks, line breaks and comments.
func (s *source) skipSpace(i int) int {
	for {
		i = s.skipBlanks(i)
		if s.at(i) != '#' && s.breakLen(i) == 0 {
			return i
		}
		i = s.nextLine(i)
	}
}

// blanksBefore is the start of the blanks that end at i.
func (s *source) blanksBefore(i int) int { return len(bytes.TrimRight(s.text[:i], " \t")) }

func (s *source) beginsLine(i int) bool {
	start := s.blanksBefore(i)
	return s.skipBlanks(i) == i && (start == s.origin() || start > 0 && (s.text[start-1] == '\n' || s.text[start-1] == '\r'))
}

// blank reports whether only blanks follow i on its line.
func (s *source) blank(i int) bool {
	i = s.skipBlanks(i)
	return i >= len(s.text) || s.breakLen(i) > 0
}

// endsLine reports whether at most a comment follows i on its line.
func (s *source) endsLine(i int) bool { return s.blank(i) || s.at(s.skipBlanks(i)) == '#' }

// afterProperties is the offset past the anchor and tag of n, or its start if it has neither.
func (s *source) afterProperties(n *yaml.Node) int {
	i := s.start(n)
	anchored, tagged := n.Anchor != "", n.Style&yaml.TaggedStyle != 0
	for anchored || tagged {
		i = s.skipSpace(i)
		if anchored && s.at(i) == '&' {
			i += 1 + len(n.Anchor)
			anchored = false
			continue
		}
		i = s.wordEnd(i)
		tagged = false
	}
	// The tag "!" leaves no trace in the node.
	if n.Kind == yaml.ScalarNode && s.at(i) == '!' && s.wordEnd(i) == i+1 {
		i++
	}
	return i
}

func (s *source) wordEnd(i int) int {
	for i < len(s.text) && s.at(i) != ' ' && s.at(i) != '\t' && s.breakLen(i) == 0 {
		i++
	}
	return i
}

// content is the offset of n itself, past its anchor and tag.
func (s *source) content(n *yaml.Node) int {
	if isOmitted(n) {
		return s.afterProperties(n)
	}
	return s.skipSpace(s.afterProperties(n))
}

// end is the offset just past the last character of n.
func (s *source) end(n *yaml.Node) int {
	switch {
	case n.Kind == yaml.AliasNode:
		return s.start(n) + 1 + len(n.Value)
	case n.Kind == yaml.ScalarNode:
		return s.scalarEnd(n)
	case isBlock(n) || s.isBarePair(n):
		return s.entryEnd(n, size(n)-1)
	case len(n.Content) == 0:
		return s.skipSpace(s.content(n)+1) + 1
	}
	i := s.entryEnd(n, size(n)-1)
	if comma := s.comma(i); comma >= 0 {
		i = comma + 1
	}
	return s.skipSpace(i) + 1
}

// isBarePair reports whether n is a mapping without braces in a flow sequence, as in [a: b].
func (s *source) isBarePair(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode && !isBlock(n) && s.at(s.content(n)) != '{'
}

// comma is the offset of the comma that follows i, or -1.
func (s *source) comma(i int) int {
	if i = s.skipSpace(i); s.at(i) == ',' {
		return i
	}
	return -1
}

func (s *source) scalarEnd(n *yaml.Node) int {
	i := s.content(n)
	switch {
	case n.Style&yaml.DoubleQuotedStyle != 0:
		for i++; i < len(s.text) && s.text[i] != '"'; i++ {
			if s.text[i] == '\\' {
				i++
			}
		}
		return i + 1
	case n.Style&yaml.SingleQuotedStyle != 0:
		for i++; i < len(s.text) && (s.text[i] != '\'' || s.at(i+1) == '\''); i++ {
			if s.text[i] == '\'' {
				i++
			}
		}
		return i + 1
	case isBlockScalar(n):
		return s.blockScalarEnd(n, i)
	}
	return s.follow(i, n.Value)
}

// follow moves from i along the text of an unquoted value, which differs from it in white space only.
func (s *source) follow(i int, value string) int {
	isSpace := func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) || isUnicodeBreak(r) }
	for word := range strings.FieldsFuncSeq(value, isSpace) {
		i += bytes.IndexFunc(s.text[i:], func(r rune) bool { return !isSpace(r) }) + len(word)
	}
	return i
}

func (s *source) blockScalarEnd(n *yaml.Node, header int) int {
	end := s.wordEnd(header)
	keeps := bytes.ContainsRune(s.text[header:end], '+')
	if strings.Trim(n.Value, " \t\n") != "" {
		end = s.lineEnd(s.follow(s.nextLine(header), n.Value))
	}
	// Lines of white space belong to the value if it keeps them, or if they are indented further.
	tail := n.Value[len(strings.TrimRight(n.Value, " \t\n")):]
	if keeps {
		tail = strings.TrimSuffix(tail, "\n")
	} else {
		tail = strings.TrimRight(tail, "\n")
	}
	for range strings.Count(tail, "\n") {
		end = s.lineEnd(s.nextLine(end))
	}
	return end
}

// entryStart is the offset of the i-th key of a mapping, or of the i-th dash or item of a sequence.
func (s *source) entryStart(n *yaml.Node, i int) int {
	switch {
	case n.Kind == yaml.SequenceNode && !isBlock(n):
		return s.start(n.Content[i])
	case n.Kind == yaml.SequenceNode && i == 0:
		return s.content(n)
	case n.Kind == yaml.SequenceNode:
		return s.skipSpace(s.entryEnd(n, i-1))
	}
	key := s.start(n.Content[2*i])
	if mark := s.blanksBefore(key) - 1; mark >= 0 && s.text[mark] == '?' && s.beginsLine(mark) {
		return mark
	}
	return key
}

// indicator is the offset past the colon or dash in front of the i-th value, or -1 if it has none.
func (s *source) indicator(n *yaml.Node, i int) int {
	if n.Kind == yaml.SequenceNode {
		return s.entryStart(n, i) + 1
	}
	if colon := s.skipSpace(s.end(n.Content[2*i])); s.at(colon) == ':' {
		return colon + 1
	}
	return -1
}

func (s *source) entryEnd(n *yaml.Node, i int) int {
	v := valueAt(n, i)
	if n.Kind == yaml.SequenceNode || !isOmitted(v) || hasProperties(v) {
		return s.end(v)
	}
	return max(s.indicator(n, i), s.end(n.Content[2*i]))
}

// entryLinesEnd is the start of the line after the i-th entry of a block collection and after the
// comments that are indented under it.
func (s *source) entryLinesEnd(n *yaml.Node, i int) int {
	column := s.column(s.entryStart(n, i))
	end := s.nextLine(s.entryEnd(n, i))
	for line := end; line < len(s.text); line = s.nextLine(line) {
		first := s.skipBlanks(line)
		if s.at(first) == '#' && first-line > column {
			end = s.nextLine(line)
		} else if !s.blank(line) {
			break
		}
	}
	return end
}

// entryLinesStart is the start of the first line of the comments right above the i-th entry of a
// block collection, or of the entry's own line.
func (s *source) entryLinesStart(n *yaml.Node, i int) int {
	at := s.entryStart(n, i)
	start := s.lineStart(at)
	for {
		line := s.previousLine(start)
		if line < 0 || s.at(s.skipBlanks(line)) != '#' || s.skipBlanks(line)-line != s.column(at) {
			return start
		}
		start = line
	}
}

func (s *source) edit(from, to int, text string) Edit {
	return Edit{At: from, Old: string(s.text[from:to]), New: text}
}
