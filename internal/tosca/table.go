package tosca

import (
	"iter"
	"slices"
)

// A Table is a set of named things in the order of their definition. The zero
// Table is empty.
//
// A derived table shares what it inherits, so that the cost of a type is that
// of its own text, however long its chain of ancestors.
type Table[T any] struct {
	names   []string
	items   []T
	index   *tableIndex
	patches *patch[T] // replace some of the shared items
	shared  bool      // the slices belong to the table that this one was derived from
}

// A tableIndex may serve several tables of which each extends the one before.
type tableIndex struct {
	at    map[string]int
	owner *File // only the file that is being checked may add to it
}

type patch[T any] struct {
	at   int
	item T
	next *patch[T]
}

const (
	smallTable = 12 // up to this size a scan beats a map
	largeTable = 64 // from this size a patch beats a copy
	maxPatches = 16
)

// Len returns the number of entries.
func (t *Table[T]) Len() int { return len(t.items) }

// Get returns the entry of that name, or the zero value.
func (t *Table[T]) Get(name string) (item T) {
	i := t.find(name)
	if i < 0 {
		return item
	}
	for p := t.patches; p != nil; p = p.next {
		if p.at == i {
			return p.item
		}
	}
	return t.items[i]
}

// Has reports whether there is an entry of that name.
func (t *Table[T]) Has(name string) bool { return t.find(name) >= 0 }

// Values returns the entries in order. The caller must not change the slice.
func (t *Table[T]) Values() []T {
	if t.patches == nil {
		return slices.Clip(t.items)
	}
	return t.copyItems()
}

// Names returns the names in order. The caller must not change the slice.
func (t *Table[T]) Names() []string { return slices.Clip(t.names) }

// All yields names and entries in order.
func (t *Table[T]) All() iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for i, item := range t.Values() {
			if !yield(t.names[i], item) {
				return
			}
		}
	}
}

func (t *Table[T]) copyItems() []T {
	items := append(make([]T, 0, len(t.items)+1), t.items...)
	for p := t.patches; p != nil; p = p.next {
		items[p.at] = p.item
	}
	return items
}

func (t *Table[T]) find(name string) int {
	if t.index == nil {
		return slices.Index(t.names, name)
	}
	if i, ok := t.index.at[name]; ok && i < len(t.names) {
		return i
	}
	return -1
}

// derive returns a table with the same entries that can be changed without
// changing t.
func (t *Table[T]) derive() Table[T] {
	derived := *t
	derived.shared = true
	return derived
}

// reserve makes room for n entries in an empty table.
func (t *Table[T]) reserve(owner *File, n int) {
	if len(t.names) > 0 || n == 0 {
		return
	}
	*t = Table[T]{names: make([]string, 0, n), items: make([]T, 0, n)}
	if n > smallTable {
		t.index = &tableIndex{at: make(map[string]int, n), owner: owner}
	}
}

// put adds or replaces an entry on behalf of the file being checked.
func (t *Table[T]) put(owner *File, name string, item T) {
	if i := t.find(name); i >= 0 {
		t.replace(i, item)
		return
	}
	// The last table of a chain may grow in place: the others end sooner.
	last := t.index != nil && t.index.owner == owner && len(t.index.at) == len(t.names)
	if !last && (t.shared || t.index != nil) {
		t.own()
		t.names, t.index = slices.Clip(t.names), nil
	}
	t.names, t.items = append(t.names, name), append(t.items, item)
	if last {
		t.index.at[name] = len(t.names) - 1
	} else if len(t.names) > smallTable {
		t.index = &tableIndex{at: make(map[string]int, len(t.names)), owner: owner}
		for i, known := range t.names {
			t.index.at[known] = i
		}
	}
}

func (t *Table[T]) replace(i int, item T) {
	if t.shared && t.Len() >= largeTable {
		patches, count := &patch[T]{at: i, item: item}, 1
		for p := t.patches; p != nil; p = p.next {
			if p.at != i {
				patches, count = &patch[T]{p.at, p.item, patches}, count+1
			}
		}
		if t.patches = patches; count <= maxPatches {
			return
		}
	}
	if t.shared {
		t.own()
		if t.index == nil {
			t.names = slices.Clip(t.names)
		}
	}
	t.items[i] = item
}

func (t *Table[T]) own() { t.items, t.patches, t.shared = t.copyItems(), nil, false }
