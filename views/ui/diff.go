package ui

import (
	"fmt"
	"strings"
)

// maxDiffLines is how much of one diff a page shows.
const maxDiffLines = 5000

type diffLine struct {
	class    string // added, removed, hunk or ""
	old, now int    // line numbers; 0 where the line is not on that side
	text     string
}

// diffLines numbers the lines of a unified diff, and says how many more it has than are shown.
func diffLines(unified string) (lines []diffLine, more int) {
	var old, now int
	for line := range strings.Lines(unified) {
		text := strings.TrimRight(line[1:], "\r\n")
		switch {
		case len(lines) == maxDiffLines:
			more++
		case strings.HasPrefix(line, "@@"):
			before, after, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(before, "@@ -%d", &old) // without numbers the lines still show
			_, _ = fmt.Sscanf(after, "%d", &now)
			lines = append(lines, diffLine{class: "hunk"})
		case len(lines) == 0: // the names of the files
		case line[0] == '+':
			lines = append(lines, diffLine{"added", 0, now, text})
			now++
		case line[0] == '-':
			lines = append(lines, diffLine{"removed", old, 0, text})
			old++
		case line[0] == ' ':
			lines = append(lines, diffLine{"", old, now, text})
			old, now = old+1, now+1
		}
	}
	return lines, more
}
