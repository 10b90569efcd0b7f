package tosca

import (
	"iter"
	"slices"
)

// A Table is a set of named things in the order of their definition. The zero
// Table is empty.
type Table[T any] struct {
	names []string
	items []T
	index *tableIndex
	// shared is set while the slices belong to the table that this one was
	// derived from, so that a type which adds nothing costs nothing.
	shared bool
}

// A tableIndex may serve several tables of which each extends the one before,
// which keeps long chains of derivation linear.
type tableIndex struct {
	at    map[string]int
	owner *File // only the file that is being checked may add to it
}

// Below this size a scan beats a map.
const smallTable = 12

// Len returns the number of entries.
func (t *Table[T]) Len() int { return len(t.items) }

// Get returns the entry of that name, or the zero value.
func (t *Table[T]) Get(name string) (item T) {
	if i := t.find(name); i >= 0 {
		return t.items[i]
	}
	return item
}

// Has reports whether there is an entry of that name.
func (t *Table[T]) Has(name string) bool { return t.find(name) >= 0 }

// Values returns the entries in order. The caller must not change the slice.
func (t *Table[T]) Values() []T { return slices.Clip(t.items) }

// Names returns the names in order. The caller must not change the slice.
func (t *Table[T]) Names() []string { return slices.Clip(t.names) }

// All yields names and entries in order.
func (t *Table[T]) All() iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for i, item := range t.items {
			if !yield(t.names[i], item) {
				return
			}
		}
	}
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
	return Table[T]{names: t.names, items: t.items, index: t.index, shared: true}
}

// reserve makes room for n entries in an empty table.
func (t *Table[T]) reserve(owner *File, n int) {
	if len(t.names) > 0 {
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
		if t.shared {
			t.names, t.items, t.shared = slices.Clip(t.names), slices.Clone(t.items), false
		}
		t.items[i] = item
		return
	}
	// The last table of a chain may grow in place: the others end sooner.
	last := t.index != nil && t.index.owner == owner && len(t.index.at) == len(t.names)
	if !last {
		t.index = nil
		if t.shared || len(t.names) > smallTable {
			t.names = append(make([]string, 0, len(t.names)+4), t.names...)
			t.items = append(make([]T, 0, len(t.items)+4), t.items...)
			t.shared = false
		}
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
