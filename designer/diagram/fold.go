package diagram

import (
	"cmp"
	"slices"
)

// A layout in layers is as tall as its fullest column, so that a large tree or star comes out as a strip.
// This file cuts such a strip into bands, and sets them side by side.

const (
	tallestUnfolded = 3000
	// mostCut is how many separate lines may have to pass from one band to the next.
	mostCut = mostLanes
	bandGap = 2*clearance + 2*mostLanes*laneSpacing
)

// fold gives a laid out component the shape that fills most of a screen, unless that would cut many arrows.
func fold(part *component, space spacing) {
	whole := extent(part.boxes)
	if whole.H <= tallestUnfolded {
		return
	}
	boxes := slices.SortedStableFunc(slices.Values(part.boxes), func(a, b *box) int { return cmp.Compare(a.rect.Y, b.rect.Y) })
	cut := linesCut(boxes, part.links)
	best := [][]*box{boxes}
	least := screenHeight(best, space)
	// The search ends where the gaps alone would need a larger screen.
	for count := 2; float64(count*bandGap) < least*space.aspect && count <= len(boxes); count++ {
		if bands := split(boxes, cut, count); bands != nil && screenHeight(bands, space) < least {
			best, least = bands, screenHeight(bands, space)
		}
	}
	x := 0
	for _, band := range best {
		was := extent(band)
		shift(band, x-was.X, -was.Y)
		x += was.W + bandGap
	}
}

// screenHeight is the height of the smallest screen of the wanted shape that shows the bands side by side.
func screenHeight(bands [][]*box, space spacing) float64 {
	width, height := -bandGap, 0
	for _, band := range bands {
		size := extent(band)
		width, height = width+bandGap+size.W, max(height, size.H)
	}
	return max(float64(width)/space.aspect, float64(height))
}

// split cuts the sorted boxes into bands of about one height, or returns nil if there is no good place for a cut.
func split(boxes []*box, cut []int, count int) (bands [][]*box) {
	whole := extent(boxes)
	height, start := whole.H/count, 0
	for band := 1; band < count; band++ {
		end := bestCut(boxes, cut, whole.Y+band*height, height/10)
		if end <= start || cut[end] > mostCut {
			return nil
		}
		bands, start = append(bands, boxes[start:end]), end
	}
	return append(bands, boxes[start:])
}

// linesCut counts, for each of the sorted boxes, the lines that a cut just above it goes through.
// Arrows to one head join, and count once.
func linesCut(boxes []*box, links []link) []int {
	place := make(map[*box]int, len(boxes))
	for i, b := range boxes {
		place[b] = i
	}
	reach := map[*box][2]int{}
	for _, l := range links {
		known, ok := reach[l.arrow.head]
		if !ok {
			known = [2]int{place[l.to], place[l.to]}
		}
		reach[l.arrow.head] = [2]int{min(known[0], place[l.from]), max(known[1], place[l.from])}
	}
	cut := make([]int, len(boxes)+1)
	for _, ends := range reach {
		cut[ends[0]+1]++
		cut[ends[1]+1]--
	}
	for i := range boxes {
		cut[i+1] += cut[i]
	}
	return cut
}

// bestCut returns the box, at most leeway from y, above which the fewest lines are cut; or 0 if there is none.
func bestCut(boxes []*box, cut []int, y, leeway int) (best int) {
	off := func(i int) int { return abs(boxes[i].rect.Y - y) }
	first, _ := slices.BinarySearchFunc(boxes, y-leeway, func(b *box, y int) int { return cmp.Compare(b.rect.Y, y) })
	for i := max(first, 1); i < len(boxes) && off(i) <= leeway; i++ {
		if best == 0 || cmp.Or(cut[i]-cut[best], off(i)-off(best)) < 0 {
			best = i
		}
	}
	return best
}
