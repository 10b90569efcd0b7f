package splice

import (
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"
)

// Set makes value the node at path, and adds the mappings and lists on the way that are missing.
// A position at or past the end of a list appends. Parts of the old value that stay are not touched.
func (d *Doc) Set(path Path, value *yaml.Node) error {
	value, err := Copy(value)
	if err != nil {
		return err
	}
	return d.set(path, value)
}

func (d *Doc) set(path Path, value *yaml.Node) error {
	if err := d.refresh(path); err != nil {
		return err
	}
	old := d.index.Get(d.root, path...)
	switch {
	case Equal(value, old):
		return nil
	case old == nil || old.Kind != value.Kind:
	case old.Kind == yaml.MappingNode && sharesKey(old, value):
		return d.setEntries(path, old, value)
	case old.Kind == yaml.SequenceNode && len(old.Content) > 0 && len(value.Content) > 0:
		return d.setItems(path, old.Content, value.Content)
	}
	return d.retry(func() error {
		if d.root == nil {
			return d.begin(nest(path, value))
		}
		s, rest, err := d.reach(path, true)
		if err != nil {
			return err
		}
		if len(rest) > 0 {
			return d.extend(s, nest(rest, value), -1)
		}
		if err := d.release([]spot{s}, true); err != nil {
			return err
		}
		return d.replace(s, value)
	})
}

func sharesKey(a, b *yaml.Node) bool {
	for key := range Entries(b) {
		if Get(a, key) != nil {
			return true
		}
	}
	return false
}

func (d *Doc) setEntries(path Path, old, value *yaml.Node) error {
	var dropped []Path
	for key := range Entries(old) {
		if Get(value, key) == nil {
			dropped = append(dropped, path.To(key))
		}
	}
	for key, child := range Entries(value) {
		if err := d.set(path.To(key), child); err != nil {
			return err
		}
	}
	return d.Delete(dropped...)
}

func (d *Doc) setItems(path Path, old, items []*yaml.Node) error {
	start := commonPrefix(items, old)
	old, items = old[start:], items[start:]
	for len(old) > 0 && len(items) > 0 && Equal(items[len(items)-1], old[len(old)-1]) {
		old, items = old[:len(old)-1], items[:len(items)-1]
	}
	var dropped []Path
	for i := range old {
		if i >= len(items) {
			dropped = append(dropped, path.To(start+i))
		} else if err := d.set(path.To(start+i), items[i]); err != nil {
			return err
		}
	}
	if len(items) > len(old) {
		return d.add(path, List(items[len(old):]...), start+len(old))
	}
	return d.Delete(dropped...)
}

// nest wraps value in the collections that path leads through.
func nest(path Path, value *yaml.Node) *yaml.Node {
	for _, key := range slices.Backward(path) {
		if name, ok := key.(string); ok {
			value = Pair(name, value)
		} else {
			value = List(value)
		}
	}
	return value
}

// Append adds the entries of a mapping, or the items of a list, to the one at path, which may be missing.
func (d *Doc) Append(path Path, more *yaml.Node) error { return d.add(path, more, -1) }

func (d *Doc) add(path Path, more *yaml.Node, position int) error {
	more, err := Copy(more)
	if err != nil || len(more.Content) == 0 {
		return err
	}
	if d.Find(path) == nil {
		return d.set(path, more)
	}
	return d.retry(func() error {
		s, _, err := d.reach(path, false)
		if err != nil {
			return err
		}
		return d.extend(s, more, position)
	})
}

// Delete removes the entries and items at the given paths, all counted before any is removed.
// Paths that lead nowhere are ignored.
func (d *Doc) Delete(paths ...Path) error {
	return d.retry(func() error {
		var spots []spot
		for _, path := range paths {
			if d.stale(path) {
				return errAgain
			}
			if len(path) == 0 || d.index.Get(d.root, path...) == nil {
				continue
			}
			s, err := d.reachEntry(path)
			if err != nil {
				return err
			}
			if d.reshaped[s.parent()] {
				return errAgain
			}
			spots = append(spots, s)
		}
		spots = outermost(spots)
		if err := d.release(spots, false); err != nil {
			return err
		}
		return d.remove(spots)
	})
}

// outermost drops the spots that repeat another or lie inside one.
func outermost(spots []spot) []spot {
	chosen := map[*yaml.Node]bool{}
	spots = slices.DeleteFunc(spots, func(s spot) bool {
		repeated := chosen[s.node]
		chosen[s.node] = true
		return repeated
	})
	return slices.DeleteFunc(spots, func(s spot) bool {
		return slices.ContainsFunc(s.around, func(n *yaml.Node) bool { return chosen[n] })
	})
}

// Rename changes the key that path ends with.
func (d *Doc) Rename(path Path, key string) error {
	if d.Find(path.Parent().To(key)) != nil {
		return fmt.Errorf("%s has a key %q already", path.Parent(), key)
	}
	return d.retry(func() error {
		s, err := d.reachEntry(path)
		if err != nil {
			return err
		}
		if s.parent().Kind != yaml.MappingNode {
			return fmt.Errorf("%s is not a key", path)
		}
		old := s.parent().Content[2*s.index]
		text := d.style().inline(quotedLike(old, Text(key)), s.inFlow())
		if err := d.record([]Edit{d.edit(d.content(old), d.end(old), text)}); err != nil {
			return err
		}
		d.mark(s, d.outdated)
		d.reshaped[s.parent()] = true
		return nil
	})
}

// Move puts the entry or item at path in front of its sibling before, or last if that is nil.
// The comments above and inside it move along.
func (d *Doc) Move(path Path, before any) error {
	return d.retry(func() error {
		if d.stale(path.Parent()) {
			return errAgain
		}
		s, err := d.reachEntry(path)
		if err != nil {
			return err
		}
		position := size(s.parent())
		if before != nil {
			if position = indexOf(s.parent(), before); position < 0 {
				return fmt.Errorf("there is no %s", path.Parent().To(before))
			}
		}
		if position == s.index || position == s.index+1 {
			return nil
		}
		if err := d.releaseBetween(s, position); err != nil {
			return err
		}
		if err := d.record(withoutOverlap(d.moveEdits(s.parent(), s.index, position))); err != nil {
			return err
		}
		return d.flush()
	})
}
