// Package families shows near-identical items, and their merging into one.
package families

import (
	"maps"
	"slices"
	"strings"

	"libretto/catalog"
	"libretto/catalog/family"
	"libretto/views/ui"
)

// shown is how many names or values stand for a long list of them.
const shown = 5

func few(all []string) string {
	if len(all) > shown {
		return strings.Join(all[:shown], ", ") + " and " + ui.Count(len(all)-shown, "other", "others")
	}
	return strings.Join(all, ", ")
}

func names(items []*catalog.Item) string {
	all := make([]string, len(items))
	for i, it := range items {
		all[i] = it.Name
	}
	return few(all)
}

func holding(proofs []family.Proof) int {
	return len(slices.DeleteFunc(slices.Clone(proofs), func(p family.Proof) bool { return !p.Holds() }))
}

// failuresFirst puts what needs reading above what may be a hundred ticks.
func failuresFirst(proofs []family.Proof) []family.Proof {
	var failed, held []family.Proof
	for _, p := range proofs {
		if p.Holds() {
			held = append(held, p)
		} else {
			failed = append(failed, p)
		}
	}
	return append(failed, held...)
}

func verdict(p family.Proof) string {
	if !p.Holds() {
		return strings.Join(p.Differences[:min(len(p.Differences), shown)], " ")
	}
	text := "Plans to the same " + ui.Count(p.Nodes, "node", "nodes") + ", values and " + ui.Count(p.Relationships, "relationship", "relationships") + "."
	for _, old := range slices.Sorted(maps.Keys(p.Renamed)) {
		text += " Its node " + old + " is called " + p.Renamed[old] + "."
	}
	return text
}
