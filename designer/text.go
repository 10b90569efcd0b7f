package designer

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"libretto/designer/edit"
	"libretto/internal/splice"
)

// This file translates between a file's bytes and its text as the editor holds it.

const byteOrderMark = "\uFEFF"

// editorText returns a file as the editor holds it: without a byte-order mark, and with "\n" for every line end.
func editorText(content []byte) string {
	return unixLines(strings.TrimPrefix(string(content), byteOrderMark))
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func fileOf(name string, content []byte) File {
	if !utf8.Valid(content) {
		return File{Name: name, Size: len(content), Binary: true}
	}
	return File{Name: name, Size: len(content), Text: editorText(content)}
}

func textStart(content []byte) int {
	if bytes.HasPrefix(content, []byte(byteOrderMark)) {
		return len(byteOrderMark)
	}
	return 0
}

// nextUnit measures the character or line end that text begins with, in bytes and in UTF-16 units.
func nextUnit(text []byte) (size, units int) {
	switch {
	case text[0] == '\r' && len(text) > 1 && text[1] == '\n':
		return 2, 1
	case text[0] < utf8.RuneSelf:
		return 1, 1
	}
	r, size := utf8.DecodeRune(text)
	return size, utf16.RuneLen(r)
}

// unitsIn is the length that the editor gives to a part of a file.
func unitsIn(text []byte) int {
	length := utf8.RuneCount(text) - bytes.Count(text, []byte("\r\n"))
	// These begin the characters of four bytes, which take two units.
	for lead := byte(0xF0); lead <= 0xF4; lead++ {
		length += bytes.Count(text, []byte{lead})
	}
	return length
}

func editorLength(content []byte) int { return unitsIn(content[textStart(content):]) }

// updatesFor returns the changes to text files in the editor's terms.
func updatesFor(c edit.Change, before, after map[string][]byte) []Update {
	var updates []Update
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		file := c.Files[name]
		if !file.Created && !file.Removed && utf8.Valid(before[name]) && utf8.Valid(after[name]) {
			updates = append(updates, Update{File: name, Changes: encoded(changeSet(before[name], after[name], file.Edits))})
		}
	}
	return updates
}

// changeSet writes edits as CodeMirror's ChangeSet.toJSON does: a number is text that stays, and a
// list is the length of replaced text followed by the lines that replace it.
func changeSet(before, after []byte, edits []splice.Edit) []any {
	sections := []any{}
	oldLength, newLength := 0, 0
	keep := func(text []byte) {
		if n := unitsIn(text); n > 0 {
			sections = append(sections, n)
			oldLength, newLength = oldLength+n, newLength+n
		}
	}
	replace := func(old []byte, text string) {
		section := []any{unitsIn(old)}
		if text != "" {
			for line := range strings.SplitSeq(text, "\n") {
				section = append(section, line)
			}
		}
		sections = append(sections, section)
		oldLength, newLength = oldLength+unitsIn(old), newLength+unitsIn([]byte(text))
	}
	done := textStart(before)
	if done == textStart(after) && (len(edits) == 0 || edits[0].At >= done) {
		for _, e := range edits {
			keep(before[done:e.At])
			replace([]byte(e.Old), unixLines(e.New))
			done = e.End()
		}
		keep(before[done:])
		if oldLength == editorLength(before) && newLength == editorLength(after) {
			return sections
		}
	}
	// The edits reach into the byte-order mark, or split or join a CR and an LF.
	sections = sections[:0]
	replace(before[textStart(before):], editorText(after))
	return sections
}

var errBadChanges = errors.New("the changes do not fit the file")

// typedEdits turns an editor's ChangeSet into edits of a file's bytes.
func typedEdits(content []byte, changes json.RawMessage) ([]splice.Edit, error) {
	var sections []any
	if err := json.Unmarshal(changes, &sections); err != nil {
		return nil, errBadChanges
	}
	newline := splice.Newline(content)
	var edits []splice.Edit
	var wanted strings.Builder
	at := textStart(content)
	for _, section := range sections {
		length, text, replaces, err := readSection(section)
		if err != nil {
			return nil, err
		}
		from := at
		for length > 0 && at < len(content) {
			size, units := nextUnit(content[at:])
			at, length = at+size, length-units
		}
		if length != 0 {
			return nil, errBadChanges
		}
		if !replaces {
			text = unixLines(string(content[from:at]))
		} else if from < at || text != "" {
			edits = append(edits, splice.Edit{At: from, Old: string(content[from:at]), New: strings.ReplaceAll(text, "\n", newline)})
		}
		wanted.WriteString(text)
	}
	after, err := splice.Apply(content, edits)
	if err != nil || at != len(content) {
		return nil, errBadChanges
	}
	if editorText(after) == wanted.String() {
		return edits, nil
	}
	// A lone CR has met an LF, or the text now begins with what would be taken for a byte-order mark.
	whole := strings.ReplaceAll(wanted.String(), "\n", newline)
	if textStart(content) > 0 || strings.HasPrefix(whole, byteOrderMark) {
		whole = byteOrderMark + whole
	}
	return splice.Diff(content, []byte(whole)), nil
}

func readSection(section any) (length int, text string, replaces bool, err error) {
	parts, replaces := section.([]any)
	if replaces && len(parts) > 0 {
		section, parts = parts[0], parts[1:]
	}
	number, ok := section.(float64)
	if !ok || number < 0 || number != float64(int(number)) {
		return 0, "", false, errBadChanges
	}
	lines := make([]string, len(parts))
	for i, part := range parts {
		if lines[i], ok = part.(string); !ok || strings.ContainsAny(lines[i], "\r\n") {
			return 0, "", false, errBadChanges
		}
	}
	return int(number), strings.Join(lines, "\n"), replaces, nil
}
