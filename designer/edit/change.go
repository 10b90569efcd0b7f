package edit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"unicode/utf8"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// State is all that a draft's log keeps track of. It is never modified: a Change makes a new one.
type State struct {
	Bundle    tosca.Bundle
	Positions map[string]Point
	// Edition names the last release or revision of its origin that a clone has taken in.
	Edition string
}

// Change leads from one State to the next, and holds enough to lead back.
type Change struct {
	Files     map[string]FileChange   `json:"files,omitempty"`
	Positions map[string]Swap[*Point] `json:"positions,omitempty"`
	Entry     Swap[string]            `json:"entry,omitzero"`
	Edition   Swap[string]            `json:"edition,omitzero"`
}

// Swap is a value before and after.
type Swap[T any] struct {
	From T `json:"from"`
	To   T `json:"to"`
}

func (s Swap[T]) invert() Swap[T] { return Swap[T]{From: s.To, To: s.From} }

// FileChange is what happens to one file. A file that is created or removed, or that is not text,
// has a single edit with its whole content.
type FileChange struct {
	Edits            []splice.Edit
	Created, Removed bool
}

// Invert returns the change that undoes f.
func (f FileChange) Invert() FileChange {
	return FileChange{Edits: splice.Invert(f.Edits), Created: f.Removed, Removed: f.Created}
}

// storedFileChange holds bytes, as JSON strings cannot carry what is not UTF-8.
type storedFileChange struct {
	Edits   []storedEdit `json:"edits"`
	Created bool         `json:"created,omitempty"`
	Removed bool         `json:"removed,omitempty"`
}

type storedEdit struct {
	At  int    `json:"at"`
	Old []byte `json:"old,omitempty"`
	New []byte `json:"new,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (f FileChange) MarshalJSON() ([]byte, error) {
	stored := storedFileChange{Created: f.Created, Removed: f.Removed}
	for _, e := range f.Edits {
		stored.Edits = append(stored.Edits, storedEdit{At: e.At, Old: []byte(e.Old), New: []byte(e.New)})
	}
	return json.Marshal(stored)
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *FileChange) UnmarshalJSON(data []byte) error {
	var stored storedFileChange
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*f = FileChange{Created: stored.Created, Removed: stored.Removed}
	for _, e := range stored.Edits {
		f.Edits = append(f.Edits, splice.Edit{At: e.At, Old: string(e.Old), New: string(e.New)})
	}
	return nil
}

// TouchesBundle reports whether the bundle is another after the change.
func (c Change) TouchesBundle() bool { return len(c.Files) > 0 || c.Entry.From != c.Entry.To }

// Empty reports whether the change does nothing.
func (c Change) Empty() bool {
	return !c.TouchesBundle() && len(c.Positions) == 0 && c.Edition.From == c.Edition.To
}

// Invert returns the change that undoes c.
func (c Change) Invert() Change {
	inverse := Change{
		Files:     map[string]FileChange{},
		Positions: map[string]Swap[*Point]{},
		Entry:     c.Entry.invert(),
		Edition:   c.Edition.invert(),
	}
	for name, file := range c.Files {
		inverse.Files[name] = file.Invert()
	}
	for name, position := range c.Positions {
		inverse.Positions[name] = position.invert()
	}
	return inverse
}

// After returns the state that a change leads to.
func (s State) After(c Change) (State, error) {
	if len(c.Files) > 0 {
		s.Bundle.Files = maps.Clone(s.Bundle.Files)
	}
	for name, file := range c.Files {
		old, exists := s.Bundle.Files[name]
		text, err := splice.Apply(old, file.Edits)
		if err != nil || exists == file.Created || file.Removed && len(text) > 0 {
			return State{}, fmt.Errorf("%s: %w", name, splice.ErrMismatch)
		}
		s.Bundle.Files[name] = text
		if file.Removed {
			delete(s.Bundle.Files, name)
		}
	}
	if len(c.Positions) > 0 {
		positions := make(map[string]Point, len(s.Positions))
		maps.Copy(positions, s.Positions)
		for name, position := range c.Positions {
			if delete(positions, name); position.To != nil {
				positions[name] = *position.To
			}
		}
		s.Positions = positions
	}
	if c.Entry.To != "" {
		s.Bundle.Entry = c.Entry.To
	}
	if c.Edition.To != "" {
		s.Edition = c.Edition.To
	}
	return s, nil
}

// Position returns where a node is, or nil if the automatic layout places it.
func (s State) Position(node string) *Point {
	if p, ok := s.Positions[node]; ok {
		return &p
	}
	return nil
}

// IsAt reports whether p, which may be nil, is the node's position.
func (s State) IsAt(node string, p *Point) bool {
	now, placed := s.Positions[node]
	return placed == (p != nil) && (p == nil || now == *p)
}

// Between returns the change from one state to another, in whole lines.
func Between(before, after State) Change {
	return difference(before, after, func(_ string, old, now []byte) []splice.Edit { return splice.Diff(old, now) })
}

// difference asks edits about each file that both states have, with different contents.
func difference(before, after State, edits func(name string, old, now []byte) []splice.Edit) Change {
	c := Change{Files: map[string]FileChange{}, Positions: map[string]Swap[*Point]{}}
	for name, old := range before.Bundle.Files {
		if now, kept := after.Bundle.Files[name]; !kept {
			c.Files[name] = removal(old)
		} else if !bytes.Equal(old, now) {
			c.Files[name] = FileChange{Edits: edits(name, old, now)}
		}
	}
	for name, now := range after.Bundle.Files {
		if _, known := before.Bundle.Files[name]; !known {
			c.Files[name] = removal(now).Invert()
		}
	}
	for _, positions := range []map[string]Point{before.Positions, after.Positions} {
		for name := range positions {
			if to := after.Position(name); !before.IsAt(name, to) {
				c.Positions[name] = Swap[*Point]{From: before.Position(name), To: to}
			}
		}
	}
	if before.Bundle.Entry != after.Bundle.Entry {
		c.Entry = Swap[string]{From: before.Bundle.Entry, To: after.Bundle.Entry}
	}
	if before.Edition != after.Edition {
		c.Edition = Swap[string]{From: before.Edition, To: after.Edition}
	}
	return c
}

func removal(content []byte) FileChange {
	return FileChange{Edits: []splice.Edit{{Old: string(content)}}, Removed: true}
}

// then returns one change for first and second, which lead from before through between to after.
func then(before State, first Change, between State, second Change, after State) Change {
	return difference(before, after, func(name string, old, now []byte) []splice.Edit {
		text, stayed := between.Bundle.Files[name]
		if !stayed || !utf8.Valid(old) || !utf8.Valid(now) {
			return splice.Diff(old, now)
		}
		return splice.Compose(first.Files[name].Edits, text, second.Files[name].Edits)
	})
}
