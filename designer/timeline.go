package designer

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"libretto/designer/edit"
	"libretto/internal/splice"
)

var errBuiltUpon = errors.New("later changes depend on the entry")

// timeline is a stretch of the log from which every entry that was undone has vanished, along with
// its undoing. Only what is left stands between an entry and its own undoing.
type timeline []moment

type moment struct {
	revision int64
	files    map[string]edit.FileChange
}

func (t *timeline) add(e entry) {
	if i := t.index(e.Reverts); i >= 0 && e.Kind != kindSkip {
		inverse, rest, clean := t.without(i)
		if clean && maps.EqualFunc(inverse, e.Change.Files, sameFileChange) {
			*t = append((*t)[:i], rest...)
			return
		}
	}
	*t = append(*t, moment{e.Revision, e.Change.Files})
}

func (t timeline) index(revision int64) int {
	if revision == 0 {
		return -1
	}
	return slices.IndexFunc(t, func(m moment) bool { return m.revision == revision })
}

func sameFileChange(a, b edit.FileChange) bool {
	return a.Created == b.Created && a.Removed == b.Removed && slices.Equal(a.Edits, b.Edits)
}

// without returns what takes back moment i at the end of the timeline, and the later moments as they
// would have been without it. It is clean if none of them reached into what moment i wrote. The
// inverse is nil if a file has come or gone in between.
func (t timeline) without(i int) (inverse map[string]edit.FileChange, rest []moment, clean bool) {
	inverse, clean = edit.Change{Files: t[i].files}.Invert().Files, true
	for _, later := range t[i+1:] {
		later.files = maps.Clone(later.files)
		for name, theirs := range later.files {
			ours, shared := inverse[name]
			if !shared {
				continue
			}
			if isWhole(ours) || isWhole(theirs) {
				return nil, nil, false
			}
			carried, fits := splice.Rebase(ours.Edits, theirs.Edits, false)
			fits = fits && !orphans(theirs.Edits, ours.Edits)
			theirs.Edits, _ = splice.Rebase(theirs.Edits, ours.Edits, true)
			inverse[name], later.files[name], clean = edit.FileChange{Edits: carried}, theirs, clean && fits
		}
		rest = append(rest, later)
	}
	return inverse, rest, clean
}

// orphans reports whether one of the edits removes a key that lines which an insertion adds right
// after it belong under.
func orphans(edits, insertions []splice.Edit) bool {
	for _, e := range edits {
		reach := e.End()
		if !strings.HasSuffix(e.Old, "\n") {
			reach += len("\r\n")
		}
		i, _ := slices.BinarySearchFunc(insertions, e.End(), func(other splice.Edit, at int) int { return other.At - at })
		if i == len(insertions) || insertions[i].At > reach || insertions[i].Old != "" || !strings.Contains(e.Old, "\n") {
			continue
		}
		depth := depthOf(insertions[i].New)
		for line := range strings.Lines(e.Old) {
			if above := depthOf(line); above >= 0 && above < depth {
				return true
			}
		}
	}
	return false
}

// depthOf is the indentation of a text's first line, where a dash counts as one more: a list need not
// be indented under its key.
func depthOf(text string) int {
	for line := range strings.Lines(text) {
		if depth := splice.Indentation(line); depth >= 0 {
			if strings.HasPrefix(line[depth:], "- ") {
				depth++
			}
			return depth
		}
	}
	return -1
}

// isWhole reports whether a change is about a file as a whole, rather than about places in its text.
func isWhole(f edit.FileChange) bool {
	return f.Created || f.Removed || len(f.Edits) == 1 && (!utf8.ValidString(f.Edits[0].Old) || !utf8.ValidString(f.Edits[0].New))
}

// inverse returns the change that takes back an entry in the present state, and whether it had to be
// carried over changes to the same files. Typing is taken back as far as it is still there; an
// operation only as a whole.
func (t timeline) inverse(e entry, now edit.State) (change edit.Change, carried bool, err error) {
	i := t.index(e.Revision)
	files, rest, clean := t.without(i)
	if files == nil || !clean && !e.Typed {
		return change, false, errBuiltUpon
	}
	for name, file := range files {
		if slices.ContainsFunc(rest, func(m moment) bool { return len(m.files[name].Edits) > 0 }) {
			carried = true
			if !e.Typed && !keepsNesting(now.Bundle.Files[name], file.Edits) {
				return change, false, errBuiltUpon
			}
		}
	}
	change = e.Change.Invert()
	change.Files = files
	// What someone has set anew since stays as they set it.
	maps.DeleteFunc(change.Positions, func(node string, p edit.Swap[*edit.Point]) bool { return !now.IsAt(node, p.From) })
	if change.Entry.From != now.Bundle.Entry {
		change.Entry = edit.Swap[string]{}
	}
	if change.Edition.From != now.Edition {
		change.Edition = edit.Swap[string]{}
	}
	return change, carried, nil
}

// keepsNesting reports whether edits that add or remove lines leave the lines around them under the
// same keys. Removing a node would otherwise hand what someone has added to it to the node above.
func keepsNesting(text []byte, edits []splice.Edit) bool {
	for i, e := range edits {
		lines := e.Old + e.New
		if !strings.Contains(lines, "\n") {
			continue
		}
		// Edits that begin or end inside a line are judged by their whole lines.
		if e.At > 0 && text[e.At-1] != '\n' {
			_, lines, _ = strings.Cut(lines, "\n")
		}
		depth := depthOf(lines)
		below := text[e.End():]
		if e.End() > 0 && text[e.End()-1] != '\n' {
			_, below, _ = bytes.Cut(below, []byte("\n"))
		}
		next := depthOf(string(below))
		continues := i+1 < len(edits) && strings.TrimSpace(string(text[e.End():edits[i+1].At])) == ""
		if depth >= 0 && next > depth && !continues {
			return false
		}
		if e.Old == "" && !canHold(text[:e.At], depth) {
			return false
		}
	}
	return true
}

// canHold reports whether a line with the given indentation can follow a text.
func canHold(text []byte, depth int) bool {
	for len(text) > 0 {
		start := bytes.LastIndexByte(text[:len(text)-1], '\n') + 1
		line := string(text[start:])
		if above := depthOf(line); above >= 0 {
			content, _, _ := strings.Cut(line, " #")
			content = strings.TrimSpace(content)
			return above >= depth || strings.HasSuffix(content, ":") || strings.HasPrefix(content, "- ") || strings.Contains(content, ": &")
		}
		text = text[:start]
	}
	return true
}
