package splice

import (
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"
)

// Shared reports whether the value at path (or, if there is none yet, the collection that it would
// go into) comes from an anchor, or is an anchor's that is used elsewhere.
func (d *Doc) Shared(path Path) bool {
	if d.refresh(path) != nil || d.root == nil {
		return false
	}
	n := d.root
	for _, key := range path {
		if len(d.users(n, key)) > 0 {
			return true
		}
		holder, i := d.index.locate(n, key)
		if holder == nil {
			return false
		}
		if holder != n || valueAt(n, i).Kind == yaml.AliasNode {
			return true
		}
		n = valueAt(n, i)
	}
	return len(d.users(n, nil)) > 0
}

// walk visits the node at s and all that are written inside it, until visit returns false.
func walk(s spot, visit func(spot) bool) bool {
	if !visit(s) {
		return false
	}
	for i := range size(s.node) {
		if !walk(s.child(i), visit) {
			return false
		}
	}
	return true
}

// users lists the aliases through which a change to the given key of n would show.
func (d *Doc) users(n *yaml.Node, key any) []spot {
	if n.Anchor == "" {
		return nil
	}
	if d.aliases == nil {
		d.aliases = map[*yaml.Node][]spot{}
		walk(spot{node: d.root}, func(s spot) bool {
			if s.node.Kind == yaml.AliasNode {
				d.aliases[s.node.Alias] = append(d.aliases[s.node.Alias], s)
			}
			return true
		})
	}
	return slices.DeleteFunc(slices.Clone(d.aliases[n]), func(alias spot) bool {
		return key != nil && merges(alias) && indexOf(alias.parent(), key) >= 0
	})
}

// merges reports whether s is the value of a merge key.
func merges(s spot) bool {
	return s.parent().Kind == yaml.MappingNode && isMerge(s.parent().Content[2*s.index])
}

func (d *Doc) spotOf(n *yaml.Node) (spot, error) {
	var found spot
	walk(spot{node: d.root}, func(s spot) bool {
		found = s
		return s.node != n
	})
	if found.node != n {
		return spot{}, fmt.Errorf("the anchor %q is on a key; change it in the text", n.Anchor)
	}
	return found, nil
}

func (s spot) up() spot {
	parent := spot{path: s.path.Parent(), around: s.around[:len(s.around)-1], node: s.parent()}
	if len(parent.around) > 0 {
		parent.index = slices.Index(parent.parent().Content, parent.node)
		if parent.parent().Kind == yaml.MappingNode {
			parent.index /= 2
		}
	}
	return parent
}

// reach follows path as far as it is written, and returns the steps that are left. Unless changes go
// Everywhere, it first makes the way there the path's own. replacing says that the node at the end
// will be replaced whole, so that it need not be copied.
func (d *Doc) reach(path Path, replacing bool) (s spot, rest Path, err error) {
	if d.stale(path) {
		return s, nil, errAgain
	}
	return d.descend(path, replacing)
}

// descend is reach for nodes that are known to be up to date.
func (d *Doc) descend(path Path, replacing bool) (s spot, rest Path, err error) {
	s = spot{node: d.root}
	for depth, key := range path {
		last := depth == len(path)-1
		if err := d.unshare(s.node, key); err != nil {
			return s, nil, err
		}
		holder, i := d.index.locate(s.node, key)
		switch {
		case holder == nil:
			return s, path[depth:], nil
		case holder == s.node:
		case d.Everywhere:
			if s, err = d.spotOf(holder); err != nil {
				return s, nil, err
			}
		case last && replacing:
			return s, path[depth:], nil
		default:
			return s, nil, again(d.override(s, key, valueAt(holder, i)))
		}
		s = s.child(i)
		switch {
		case s.node.Kind != yaml.AliasNode:
		case d.Everywhere:
			if s, err = d.spotOf(s.node.Alias); err != nil {
				return s, nil, err
			}
		case !last || !replacing:
			return s, nil, again(d.expand(s))
		}
	}
	return s, nil, d.unshare(s.node, nil)
}

// reachEntry is reach for an entry that is to be removed, renamed or moved rather than given a value.
func (d *Doc) reachEntry(path Path) (spot, error) {
	if d.stale(path) {
		return spot{}, errAgain
	}
	if len(path) == 0 || d.index.Get(d.root, path...) == nil {
		return spot{}, fmt.Errorf("there is no %s", path)
	}
	key := path[len(path)-1]
	s, _, err := d.descend(path.Parent(), false)
	if err != nil {
		return s, err
	}
	holder, i := d.index.locate(s.node, key)
	merged, _ := d.index.locateMerged(s.node, key)
	switch {
	case merged != nil && !d.Everywhere:
		return s, again(d.expandMerge(s))
	case holder != s.node:
		if s, err = d.spotOf(holder); err != nil {
			return s, err
		}
	}
	return s.child(i), nil
}

// again asks for a fresh start after a step that went well.
func again(err error) error {
	if err != nil {
		return err
	}
	return errAgain
}

// unshare gives each alias of n, before the given key of n changes, its own copy of what it has now.
func (d *Doc) unshare(n *yaml.Node, key any) error {
	if d.Everywhere {
		return nil
	}
	users := d.users(n, key)
	if len(users) == 0 {
		return nil
	}
	if len(d.pending) > 0 {
		return errAgain
	}
	for _, alias := range users {
		var err error
		if key != nil && merges(alias) && Get(n, key) != nil {
			err = d.override(alias.up(), key, Get(n, key))
		} else {
			err = d.expand(alias)
		}
		if err != nil {
			return err
		}
	}
	return errAgain
}

// override gives the mapping at s a key of its own, with a copy of the value that it merged so far.
func (d *Doc) override(s spot, key any, value *yaml.Node) error {
	value, err := Copy(value)
	if err != nil {
		return err
	}
	return d.extend(s, Pair(fmt.Sprint(key), value), -1)
}

// expand replaces an alias with a copy of what it stands for.
func (d *Doc) expand(alias spot) error {
	value, err := Copy(alias.node)
	if err != nil {
		return err
	}
	return d.replace(alias, value)
}

// expandMerge takes one step toward a mapping at s that spells out all that it merges: first it adds
// the keys, then it removes the merge key.
func (d *Doc) expandMerge(s spot) error {
	if len(d.pending) > 0 {
		return nil
	}
	whole, err := Copy(s.node)
	if err != nil {
		return err
	}
	if own := size(s.node) - 1; size(whole) > own {
		return d.extend(s, Map(whole.Content[2*own:]...), -1)
	}
	merge := []spot{s.child(indexOf(s.node, "<<"))}
	if err := d.release(merge, false); err != nil {
		return err
	}
	return d.remove(merge)
}

// release expands the aliases that would lose their anchor when the nodes at the spots go. With
// keepOwn, the anchors of those very nodes stay.
func (d *Doc) release(spots []spot, keepOwn bool) error {
	going := map[*yaml.Node]bool{}
	for _, s := range spots {
		going[s.node] = true
	}
	var orphans []spot
	for _, s := range spots {
		walk(s, func(inner spot) bool {
			if keepOwn && inner.node == s.node {
				return true
			}
			for _, alias := range d.users(inner.node, nil) {
				if !going[alias.node] && !slices.ContainsFunc(alias.around, func(n *yaml.Node) bool { return going[n] }) {
					orphans = append(orphans, alias)
				}
			}
			return true
		})
	}
	return d.expandAll(orphans)
}

// releaseBetween expands the aliases that would come before their anchor once s has moved to position.
func (d *Doc) releaseBetween(s spot, position int) error {
	parent := s.up()
	var earlier, later []*yaml.Node
	for i := min(s.index, position); i < max(s.index+1, position); i++ {
		if (i == s.index) == (s.index < position) {
			earlier = append(earlier, valueAt(parent.node, i))
		} else {
			later = append(later, valueAt(parent.node, i))
		}
	}
	var orphans []spot
	for _, n := range earlier {
		walk(spot{node: n}, func(inner spot) bool {
			for _, alias := range d.users(inner.node, nil) {
				overtakes := func(n *yaml.Node) bool { return n == alias.node || slices.Contains(alias.around, n) }
				if slices.ContainsFunc(later, overtakes) {
					orphans = append(orphans, alias)
				}
			}
			return true
		})
	}
	return d.expandAll(orphans)
}

func (d *Doc) expandAll(aliases []spot) error {
	if len(aliases) == 0 {
		return nil
	}
	if len(d.pending) > 0 {
		return errAgain
	}
	for _, alias := range aliases {
		if err := d.expand(alias); err != nil {
			return err
		}
	}
	return errAgain
}
