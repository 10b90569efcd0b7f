package splice

import (
	"bytes"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns edits of whole lines that turn before into after. Unless both are text, it is one edit
// that replaces everything.
func Diff(before, after []byte) []Edit {
	old, now := string(before), string(after)
	if old == now {
		return nil
	}
	if !utf8.Valid(before) || !utf8.Valid(after) {
		return []Edit{{Old: old, New: now}}
	}
	var edits []Edit
	for _, e := range udiff.Lines(old, now) {
		edits = append(edits, Edit{At: e.Start, Old: old[e.Start:e.End], New: e.New})
	}
	return edits
}

// A Conflict is a stretch of lines that two sides changed in different ways.
type Conflict struct {
	Base, Ours, Theirs string
	Line               int // where it begins on our side
}

// Merge returns base with the changes of both sides. settle gives the text for each conflict.
func Merge(base, ours, theirs []byte, settle func(Conflict) string) []byte {
	a, b := Diff(base, ours), Diff(base, theirs)
	var merged []Edit
	shift := 0
	for len(a) > 0 || len(b) > 0 {
		from, to, inA, inB := overlap(a, b)
		c := Conflict{
			Base:   string(base[from:to]),
			Ours:   string(appendEdited(nil, base, from, to, a[:inA])),
			Theirs: string(appendEdited(nil, base, from, to, b[:inB])),
		}
		text := c.Ours
		if inA == 0 {
			text = c.Theirs
		} else if inB > 0 && c.Ours != c.Theirs {
			c.Line = 1 + bytes.Count(ours[:from+shift], []byte("\n"))
			text = settle(c)
		}
		merged = append(merged, Edit{At: from, Old: c.Base, New: text})
		shift += len(c.Ours) - len(c.Base)
		a, b = a[inA:], b[inB:]
	}
	return appendEdited(nil, base, 0, len(base), merged)
}

// overlap finds the next stretch that a or b changes. Neighbouring lines that each side merely
// rewrote are separate stretches; where lines come or go, neighbours may depend on each other.
func overlap(a, b []Edit) (from, to, inA, inB int) {
	from = firstOffset(a, b)
	to, inA, inB = cluster(from, a, b)
	if inA != 1 || inB != 1 || !rewrites(a[0]) || !rewrites(b[0]) {
		return from, to, inA, inB
	}
	switch {
	case a[0].End() == b[0].At:
		return from, a[0].End(), 1, 0
	case b[0].End() == a[0].At:
		return from, b[0].End(), 0, 1
	}
	return from, to, inA, inB
}

func rewrites(e Edit) bool {
	return e.Old != "" && e.New != "" && Indentation(e.Old) == Indentation(e.New)
}
