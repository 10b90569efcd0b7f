package diagram

// bandHeight is about that of two rows of cards.
const bandHeight = 256

// A floor holds rectangles, and finds those in a place without looking at the ones far above or below.
// The zero value is empty.
type floor struct {
	rects []Rect
	bands map[int][]int // the rectangles that reach into each, in the order of their coming
}

func (f *floor) add(r Rect) {
	if f.bands == nil {
		f.bands = map[int][]int{}
	}
	for band := r.Y / bandHeight; band <= r.Bottom()/bandHeight; band++ {
		f.bands[band] = append(f.bands[band], len(f.rects))
	}
	f.rects = append(f.rects, r)
}

// covered returns the first rectangle that r overlaps or touches.
func (f *floor) covered(r Rect) (Rect, bool) {
	r = r.Grow(1)
	first := len(f.rects)
	for band := r.Y / bandHeight; band <= r.Bottom()/bandHeight; band++ {
		for _, i := range f.bands[band] {
			if i >= first || r.overlaps(f.rects[i]) {
				first = min(first, i)
				break
			}
		}
	}
	if first == len(f.rects) {
		return Rect{}, false
	}
	return f.rects[first], true
}

// dodge moves r out of the way of whatever it comes within margin of, until it is free. It gives up
// after mostDodges: such a place would be too far from where the card belongs to mean anything.
func (f *floor) dodge(r Rect, margin int, move func(r *Rect, other Rect)) (Rect, bool) {
	const mostDodges = 32
	for range mostDodges {
		other, inTheWay := f.covered(r.Grow(margin))
		if !inTheWay {
			return r, true
		}
		move(&r, other)
	}
	return r, false
}
