package splice

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// moveEdits moves entry i of n in front of the one at position.
func (d *Doc) moveEdits(n *yaml.Node, i, position int) []Edit {
	if !isBlock(n) {
		return rotateEdits(i, position, func(j int) Edit {
			return d.edit(d.entryStart(n, j), d.entryEnd(n, j), "")
		})
	}
	if !d.beginsLine(d.entryStart(n, 0)) {
		return rotateEdits(i, position, func(j int) Edit {
			return d.edit(d.entryStart(n, j), d.lineEnd(d.entryEnd(n, j)), "")
		})
	}
	from, to := d.entryLinesStart(n, i), d.entryLinesEnd(n, i)
	lines := string(d.text[from:to])
	if d.lineStart(to) < to {
		lines += d.style().newline
	}
	at := d.entryLinesStart(n, 0)
	if position == 0 {
		lines += d.gap(n)
	} else {
		at, lines = d.entryLinesEnd(n, position-1), d.gap(n)+lines
	}
	if d.lineStart(at) < at && isBlockScalar(lastLeaf(valueAt(n, i))) {
		lines += d.style().newline
	}
	return append(d.linesAt(at, n, lines), d.removeLines(n, i, from))
}

// rotateEdits moves an entry by passing the text of each entry on to its neighbour's place.
func rotateEdits(i, position int, entry func(int) Edit) []Edit {
	var edits []Edit
	for j := min(i, position); j < max(i+1, position); j++ {
		edits = append(edits, entry(j))
	}
	step := 1
	if position < i {
		step = len(edits) - 1
	}
	for j := range edits {
		edits[j].New = edits[(j+step)%len(edits)].Old
		if strings.HasSuffix(edits[j].New, ":") {
			edits[j].New += " "
		}
	}
	return edits
}
