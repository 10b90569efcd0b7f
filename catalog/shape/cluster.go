package shape

import (
	"cmp"
	"slices"
)

// Cluster sorts shapes into groups, given as indexes. Each group has a leader,
// its first member, to which all the others are near. Being near just any
// member would let a chain of small steps join templates with nothing in common.
func Cluster(shapes []Shape) [][]int {
	var (
		groups  [][]int
		leading = map[uint32][]int{} // the groups whose leader has a trait
		shared  []int                // by group, for the shape in hand
	)
	for _, twins := range identical(shapes) {
		own := shapes[twins[0]]
		clear(shared)
		for _, trait := range own {
			for _, group := range leading[trait] {
				shared[group]++
			}
		}
		nearest, best := -1, Near
		for group, count := range shared {
			if similarity := ratio(count, own, shapes[groups[group][0]]); similarity >= best {
				nearest, best = group, similarity
			}
		}
		if nearest >= 0 {
			groups[nearest] = append(groups[nearest], twins...)
			continue
		}
		for _, trait := range own {
			leading[trait] = append(leading[trait], len(groups))
		}
		groups, shared = append(groups, twins), append(shared, 0)
	}
	return groups
}

// identical groups equal shapes. The commonest come first, as they make the best leaders.
func identical(shapes []Shape) [][]int {
	var sets [][]int
	at := map[string]int{}
	for i, s := range shapes {
		key := string(s.Bytes())
		if _, known := at[key]; !known {
			at[key] = len(sets)
			sets = append(sets, nil)
		}
		sets[at[key]] = append(sets[at[key]], i)
	}
	slices.SortStableFunc(sets, func(a, b []int) int { return cmp.Compare(len(b), len(a)) })
	return sets
}
