package splice

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"libretto/internal/tosca"
)

// Path leads from the root of a document to a node: a string is a key, an int a position in a list.
type Path []any

// To returns a new path that goes on from p.
func (p Path) To(keys ...any) Path { return slices.Concat(p, keys) }

// Parent returns the path without its last step.
func (p Path) Parent() Path { return p[:len(p)-1] }

// HasPrefix reports whether p is prefix, or leads through it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

func (p Path) String() string {
	parts := make([]string, len(p))
	for i, key := range p {
		parts[i] = fmt.Sprint(key)
	}
	return strings.Join(parts, ".")
}

// Doc is a YAML text that is being changed. Each change sees the result of those before it, but the
// text is parsed again only when a change depends on an earlier one. The nodes are never modified.
// After an error, a Doc may hold part of the change that failed.
type Doc struct {
	// Everywhere makes a change to a value that is shared through an anchor show wherever the value
	// is used. By default only the path that is named changes, and the other places keep what they had.
	Everywhere bool

	// KeyOrder, if set, gives the customary order of the keys of the mapping at a path. A new key
	// that it lists is put in its place there, and any other key last.
	KeyOrder func(Path) []string

	source
	root    *yaml.Node
	index   Index
	learned *style
	made    []Edit // from the first text to the one that root was parsed from
	pending []Edit
	aliases map[*yaml.Node][]spot

	// What the pending edits have made of the nodes.
	outdated map[*yaml.Node]bool // replaced or removed
	reshaped map[*yaml.Node]bool // entries were added, removed or renamed
	holding  map[*yaml.Node]bool // something inside has changed
}

// Parse reads a text for editing.
func Parse(text []byte) (*Doc, error) {
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	return New(text, root), nil
}

func parse(text []byte) (*yaml.Node, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("the text is not UTF-8")
	}
	roots, err := tosca.DecodeYAML(text)
	if err != nil || len(roots) == 0 {
		return nil, err
	}
	return roots[0], nil
}

// New is Parse for a caller who has parsed the text already. root is nil if it holds nothing.
func New(text []byte, root *yaml.Node) *Doc {
	d := &Doc{}
	d.load(text, root)
	return d
}

func (d *Doc) load(text []byte, root *yaml.Node) {
	d.source, d.root, d.index = source{text: text}, root, Index{}
	d.pending, d.aliases = nil, nil
	d.outdated, d.reshaped, d.holding = map[*yaml.Node]bool{}, map[*yaml.Node]bool{}, map[*yaml.Node]bool{}
}

// Bytes returns the text with all changes made.
func (d *Doc) Bytes() []byte { return appendEdited(nil, d.text, 0, len(d.text), d.pending) }

// Edits returns the edits that lead from the first text to Bytes.
func (d *Doc) Edits() []Edit { return Compose(d.made, d.text, d.pending) }

// Find returns the node that is now at path, through aliases and merges, or nil.
func (d *Doc) Find(path Path) *yaml.Node {
	if err := d.refresh(path); err != nil {
		return nil
	}
	return d.index.Get(d.root, path...)
}

// refresh parses the text again if the pending edits have changed what is at path.
func (d *Doc) refresh(path Path) error {
	if d.stale(path) {
		return d.flush()
	}
	return nil
}

func (d *Doc) stale(path Path) bool {
	if len(d.pending) == 0 {
		return false
	}
	n := d.root
	for _, key := range path {
		holder, i := d.index.locate(n, key)
		if holder != n || n == nil {
			return n == nil || d.reshaped[n] || len(d.index.merged(n)) > 0
		}
		if d.reshaped[n] && n.Kind == yaml.SequenceNode || d.outdated[valueAt(n, i)] {
			return true
		}
		if n = valueAt(n, i); n.Kind == yaml.AliasNode {
			return true
		}
	}
	return n == nil || d.holding[n] || d.reshaped[n]
}

func (d *Doc) flush() error {
	if len(d.pending) == 0 {
		return nil
	}
	text := d.Bytes()
	root, err := parse(text)
	if err != nil {
		return fmt.Errorf("the change cannot be written here: %w", err)
	}
	d.made = d.Edits()
	d.load(text, root)
	return nil
}

func (d *Doc) style() style {
	if d.learned == nil {
		st := learnStyle(&d.source, d.root)
		d.learned = &st
	}
	return *d.learned
}

// errAgain makes retry start over on a fresh parse.
var errAgain = errors.New("the nodes are out of date")

// retry runs a change until it no longer asks for a fresh parse. A change asks when it meets a
// pending edit, or when it has made a first step, so there is always something to flush.
func (d *Doc) retry(change func() error) error {
	for {
		err := change()
		if !errors.Is(err, errAgain) {
			return err
		}
		if len(d.pending) == 0 {
			return errors.New("the change cannot be written here")
		}
		if err := d.flush(); err != nil {
			return err
		}
	}
}

// record adds edits to the pending ones, unless they touch one: their order would then be a guess.
func (d *Doc) record(edits []Edit) error {
	for _, e := range edits {
		i, _ := slices.BinarySearchFunc(d.pending, e.At, func(p Edit, at int) int { return p.End() - at })
		if i < len(d.pending) && d.pending[i].At <= e.End() {
			return errAgain
		}
	}
	for _, e := range edits {
		if e.Old != e.New {
			i := sort.Search(len(d.pending), func(i int) bool { return compareEdits(d.pending[i], e) > 0 })
			d.pending = slices.Insert(d.pending, i, e)
		}
	}
	return nil
}

// spot is the place where a node is written: the collections around it, and its index in the last.
type spot struct {
	path   Path
	around []*yaml.Node
	index  int
	node   *yaml.Node
}

func (s spot) parent() *yaml.Node { return s.around[len(s.around)-1] }

func (s spot) child(i int) spot {
	return spot{path: s.path.To(stepTo(s.node, i)), around: append(slices.Clip(s.around), s.node), index: i, node: valueAt(s.node, i)}
}

func (s spot) inFlow() bool { return len(s.around) > 0 && !isBlock(s.parent()) }

// mark notes that the node at s has changed, in the way that how stands for.
func (d *Doc) mark(s spot, how map[*yaml.Node]bool) {
	how[s.node] = true
	for _, n := range s.around {
		d.holding[n] = true
	}
}
