// Package splice changes YAML text without rewriting it. A Doc turns "set this value" or "delete that
// key" into the smallest edits of the text, so that every other byte stays: comments, anchors, quoting
// and line ends included. Edits can be inverted, composed and carried over other edits.
package splice

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
)

// Edit replaces the text Old, found at byte offset At, with New. The edits of a list are in order, do
// not overlap, and all count their offsets in the text as it was before any of them.
type Edit struct {
	At       int
	Old, New string
}

// End is the offset just past the replaced text.
func (e Edit) End() int { return e.At + len(e.Old) }

func (e Edit) growth() int { return len(e.New) - len(e.Old) }

// ErrMismatch reports edits that were made for another text.
var ErrMismatch = errors.New("the edits do not fit the text")

// Apply returns src with the edits made, and leaves src as it is.
func Apply(src []byte, edits []Edit) ([]byte, error) {
	size := len(src)
	done := 0
	for _, e := range edits {
		if e.At < done || e.End() > len(src) || !bytes.Equal(src[e.At:e.End()], []byte(e.Old)) {
			return nil, ErrMismatch
		}
		size += e.growth()
		done = e.End()
	}
	return appendEdited(make([]byte, 0, size), src, 0, len(src), edits), nil
}

// appendEdited appends src[from:to] to out, with the edits, which lie in that range, made.
func appendEdited(out, src []byte, from, to int, edits []Edit) []byte {
	for _, e := range edits {
		out = append(out, src[from:e.At]...)
		out = append(out, e.New...)
		from = e.End()
	}
	return append(out, src[from:to]...)
}

// Invert returns the edits that undo the given ones.
func Invert(edits []Edit) []Edit {
	inverse := make([]Edit, len(edits))
	shift := 0
	for i, e := range edits {
		inverse[i] = Edit{At: e.At + shift, Old: e.New, New: e.Old}
		shift += e.growth()
	}
	return inverse
}

// Compose returns one list that does what first and then second do; between is the text after first.
func Compose(first []Edit, between []byte, second []Edit) []Edit {
	back := Invert(first)
	var composed []Edit
	shift := 0
	for len(back) > 0 || len(second) > 0 {
		from := firstOffset(back, second)
		to, b, s := cluster(from, back, second)
		e := Edit{
			At:  from + shift,
			Old: string(appendEdited(nil, between, from, to, back[:b])),
			New: string(appendEdited(nil, between, from, to, second[:s])),
		}
		if e.Old != e.New {
			composed = append(composed, e)
		}
		shift += len(e.Old) - (to - from)
		back, second = back[b:], second[s:]
	}
	return composed
}

// firstOffset is where the first edit of two lists begins, which are not both empty.
func firstOffset(a, b []Edit) int {
	if len(b) == 0 || len(a) > 0 && a[0].At < b[0].At {
		return a[0].At
	}
	return b[0].At
}

// cluster counts the leading edits of a and b that touch each other from the given offset on.
func cluster(from int, a, b []Edit) (to, inA, inB int) {
	to = from
	for {
		switch {
		case inA < len(a) && a[inA].At <= to:
			to = max(to, a[inA].End())
			inA++
		case inB < len(b) && b[inB].At <= to:
			to = max(to, b[inB].End())
			inB++
		default:
			return to, inA, inB
		}
	}
}

// Rebase carries edits over others that were made to the same text, so that they apply after those.
// What the others wrote is kept. Where both insert at one place, first says whether these come first.
// The result is clean if no edit reached into one of the others.
func Rebase(edits, others []Edit, first bool) (rebased []Edit, clean bool) {
	clean = true
	shift := 0
	for _, e := range edits {
		for len(others) > 0 && others[0].End() <= e.At && precedes(others[0], e, !first) {
			shift += others[0].growth()
			others = others[1:]
		}
		if len(others) == 0 || others[0].At >= e.End() && !precedes(others[0], e, !first) {
			rebased = append(rebased, Edit{At: e.At + shift, Old: e.Old, New: e.New})
			continue
		}
		clean = false
		rebased = append(rebased, remainder(e, others, shift)...)
	}
	return rebased, clean
}

// precedes orders two edits of one text: by offset, then insertions before replacements, then by tie.
// Of two insertions the one that is indented further comes first, as it continues the lines above.
func precedes(a, b Edit, tie bool) bool {
	if a.At != b.At {
		return a.At < b.At
	}
	if (a.Old == "") != (b.Old == "") {
		return a.Old == ""
	}
	if a.Old == "" && Indentation(a.New) != Indentation(b.New) {
		return Indentation(a.New) > Indentation(b.New)
	}
	return tie
}

// Indentation counts the spaces in front of the first line of text that holds more than a comment.
// It returns -1 if there is no such line.
func Indentation(text string) int {
	for line := range strings.Lines(text) {
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' {
			return len(line) - len(strings.TrimLeft(line, " "))
		}
	}
	return -1
}

// remainder is what is left to do of e once the others, the first of which overlaps it, are made.
func remainder(e Edit, others []Edit, shift int) []Edit {
	var pieces []Edit
	at, text := e.At, e.New
	for _, other := range others {
		if other.At >= e.End() {
			break
		}
		if other.At > at {
			pieces = append(pieces, Edit{At: at + shift, Old: e.Old[at-e.At : other.At-e.At], New: text})
			text = ""
		}
		at = max(at, other.End())
		shift += other.growth()
	}
	rest := e.Old[min(at-e.At, len(e.Old)):]
	if rest != "" || text != "" {
		pieces = append(pieces, Edit{At: at + shift, Old: rest, New: text})
	}
	return pieces
}

func sortEdits(edits []Edit) { slices.SortStableFunc(edits, compareEdits) }

func compareEdits(a, b Edit) int {
	return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.End(), b.End()))
}
