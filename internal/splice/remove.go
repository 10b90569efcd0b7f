package splice

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// remove deletes the entries at the spots, none of which lies inside another.
func (d *Doc) remove(spots []spot) error {
	doomed := map[*yaml.Node][]int{}
	var parents []spot
	for _, s := range spots {
		if doomed[s.parent()] == nil {
			parents = append(parents, s.up())
		}
		doomed[s.parent()] = append(doomed[s.parent()], s.index)
	}
	var edits []Edit
	for _, parent := range parents {
		n, indexes := parent.node, doomed[parent.node]
		slices.Sort(indexes)
		switch {
		case len(indexes) == size(n) && len(parent.around) > 0:
			edits = append(edits, d.replaceEdits(parent, &yaml.Node{Kind: n.Kind})...)
		case isBlock(n):
			edits = append(edits, d.blockRemoveEdits(n, indexes)...)
		default:
			edits = append(edits, d.flowRemoveEdits(n, indexes)...)
		}
	}
	if err := d.record(withoutOverlap(edits)); err != nil {
		return err
	}
	for _, s := range spots {
		d.mark(s, d.outdated)
		d.reshaped[s.parent()] = true
	}
	return nil
}

// withoutOverlap trims removals that claim the same white space.
func withoutOverlap(edits []Edit) []Edit {
	sortEdits(edits)
	done := 0
	for i, e := range edits {
		if overlap := min(done-e.At, len(e.Old)); overlap > 0 {
			edits[i] = Edit{At: done, Old: e.Old[overlap:], New: e.New}
		}
		done = max(done, e.End())
	}
	return edits
}

func (d *Doc) blockRemoveEdits(n *yaml.Node, indexes []int) []Edit {
	var edits []Edit
	if first := d.entryStart(n, 0); indexes[0] == 0 && !d.beginsLine(first) {
		// The entries that follow a dash on its line give their place to the next one.
		count := 0
		for count < len(indexes) && indexes[count] == count {
			count++
		}
		edits = append(edits, d.edit(first, d.skipBlanks(d.entryLinesEnd(n, count-1)), ""))
		indexes = indexes[count:]
	}
	for _, i := range indexes {
		edits = append(edits, d.removeLines(n, i, d.lineStart(d.entryStart(n, i))))
	}
	return edits
}

// removeLines removes the lines of entry i from the given one on, with the empty line that set it apart.
func (d *Doc) removeLines(n *yaml.Node, i, from int) Edit {
	to := d.entryLinesEnd(n, i)
	if i == 0 {
		if d.blank(to) && from == d.entryLinesStart(n, 0) {
			to = d.nextLine(to)
		}
		return d.edit(from, to, "")
	}
	above := d.previousLine(from)
	if d.blank(above) && above >= d.entryLinesEnd(n, i-1) && (i == size(n)-1 || d.blank(to)) {
		from = above
	}
	// White space that comes to follow a block scalar could become part of it.
	if before := lastLeaf(valueAt(n, i-1)); isBlockScalar(before) {
		for to < len(d.text) && d.blank(to) && (d.keepsBlankLines(before) || d.skipBlanks(to) > to) {
			to = d.nextLine(to)
		}
	}
	return d.edit(from, to, "")
}

func (d *Doc) flowRemoveEdits(n *yaml.Node, indexes []int) []Edit {
	var edits []Edit
	for _, i := range indexes {
		from, to := d.entryStart(n, i), d.entryEnd(n, i)
		if comma := d.comma(to); comma >= 0 {
			to = d.skipBlanks(comma + 1)
		}
		if d.beginsLine(from) && d.endsLine(to) {
			from, to = d.lineStart(from), d.nextLine(to)
		}
		edits = append(edits, d.edit(from, to, ""))
	}
	kept := size(n) - 1
	for kept >= 0 && slices.Contains(indexes, kept) {
		kept--
	}
	if kept >= 0 && kept < size(n)-1 && d.comma(d.entryEnd(n, size(n)-1)) < 0 {
		comma := d.comma(d.entryEnd(n, kept))
		to := comma + 1
		if !d.endsLine(to) {
			to = d.skipBlanks(to)
		}
		edits = append(edits, d.edit(comma, to, ""))
	}
	return edits
}
