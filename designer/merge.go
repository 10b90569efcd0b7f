package designer

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"libretto/designer/edit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/splice"
	"libretto/internal/store"
	"libretto/internal/tosca"
)

// Conflict is a place that a clone and its origin have changed in different ways.
type Conflict struct {
	ID     string `json:"id" doc:"It stays the same for as long as the conflict does."`
	File   string `json:"file"`
	Line   int    `json:"line,omitempty" doc:"Where it begins in the clone's file."`
	Whole  bool   `json:"whole,omitempty" doc:"It is about the file as a whole, and the texts only describe it."`
	Base   string `json:"base"`
	Ours   string `json:"ours"`
	Theirs string `json:"theirs"`
}

// Choice settles a conflict.
type Choice string

// The choices. Both is the clone's lines, followed by the origin's.
const (
	Ours   Choice = "ours"
	Theirs Choice = "theirs"
	Both   Choice = "both"
)

// MergeRequest takes in a newer edition of a clone's origin.
type MergeRequest struct {
	Edition string            `json:"edition,omitempty" doc:"The edition that was looked at. If the origin has moved on, the request fails."`
	Choices map[string]Choice `json:"choices,omitempty" doc:"For each conflict's id: ours, theirs or both."`
}

// Merge takes the origin's changes into a clone, as one step that can be undone.
func (d *Drafts) Merge(ctx context.Context, actor auth.Actor, id string, request MergeRequest) (result Result, err error) {
	s, err := d.Open(ctx, actor, id)
	if err != nil {
		return result, err
	}
	base, err := d.base(ctx, s)
	if err != nil {
		return result, err
	}
	theirs, err := d.newer(ctx, actor, *s.Origin, base)
	switch {
	case err != nil:
		return result, err
	case theirs == nil:
		return result, fault.New(fault.Conflict, "The origin has nothing newer to take in.")
	case request.Edition != "" && request.Edition != theirs.Edition:
		return result, fault.New(fault.Conflict, "The origin has moved on to %s. Look at its changes again.", s.Origin.Edition(theirs.Edition))
	}
	err = d.inRoom(ctx, actor, id, func(r *room) (err error) {
		merged, conflicts := merge(base, r.now.State, *theirs, request.Choices)
		if r.now.Edition != base.Edition {
			return fault.New(fault.Conflict, "Someone has just taken in the origin's changes.")
		}
		var unsettled fault.Fields
		for _, c := range conflicts {
			if !slices.Contains(c.Choices(), request.Choices[c.ID]) {
				unsettled.Add(c.ID, "Choose what to keep in %s.", c.File)
			}
		}
		if len(unsettled) > 0 {
			return unsettled.Err()
		}
		summary := fmt.Sprintf("Take in %s of %s", s.Origin.Edition(theirs.Edition), s.Origin.Name)
		result, err = r.commit(ctx, actor, commit{
			entries: []entry{{Kind: kindDo, Summary: summary, body: body{Change: edit.Between(r.now.State, merged)}}},
			also:    func(tx *store.Tx) error { return saveEdition(context.WithoutCancel(ctx), tx, id, *theirs) },
		})
		return err
	})
	return result, err
}

// Choices lists the ways in which the conflict can be settled.
func (c Conflict) Choices() []Choice {
	if c.Whole || c.Ours == "" || c.Theirs == "" {
		return []Choice{Ours, Theirs}
	}
	return []Choice{Ours, Theirs, Both}
}

// merger merges three states. A conflict without a choice keeps the clone's side.
type merger struct {
	choices   map[string]Choice
	conflicts []Conflict
}

func merge(base, ours, theirs edit.State, choices map[string]Choice) (edit.State, []Conflict) {
	// The entry template is the same file on all sides, whatever each calls it.
	entry := ours.Bundle.Entry
	if entry == base.Bundle.Entry {
		entry = theirs.Bundle.Entry
	}
	var sides [3]map[string][]byte
	names := map[string]bool{}
	for i, side := range []tosca.Bundle{base.Bundle, ours.Bundle, theirs.Bundle} {
		sides[i] = maps.Clone(side.Files)
		if _, taken := side.Files[entry]; !taken {
			sides[i][entry] = side.Files[side.Entry]
			delete(sides[i], side.Entry)
		}
		for name := range sides[i] {
			names[name] = true
		}
	}
	m := merger{choices: choices}
	merged := edit.State{Bundle: tosca.Bundle{Entry: entry, Files: map[string][]byte{}}, Positions: map[string]edit.Point{}, Edition: theirs.Edition}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		var versions [3]fileVersion
		for i, side := range sides {
			versions[i].content, versions[i].exists = side[name]
		}
		if file := m.file(name, versions[0], versions[1], versions[2]); file.exists {
			merged.Bundle.Files[name] = file.content
		}
	}
	maps.Copy(merged.Positions, ours.Positions)
	for name, p := range theirs.Positions {
		if ours.IsAt(name, base.Position(name)) {
			merged.Positions[name] = p
		}
	}
	return merged, m.conflicts
}

type fileVersion struct {
	content []byte
	exists  bool
}

func (f fileVersion) same(other fileVersion) bool {
	return f.exists == other.exists && bytes.Equal(f.content, other.content)
}

func (f fileVersion) isText() bool { return f.exists && utf8.Valid(f.content) }

func (f fileVersion) String() string {
	if !f.exists {
		return "No such file"
	}
	return fmt.Sprintf("A file of %d bytes", len(f.content))
}

// savedLike returns the text with the byte-order mark and the line ends of another, which are no change.
func (f fileVersion) savedLike(other fileVersion) []byte {
	if splice.Newline(f.content) == splice.Newline(other.content) && textStart(f.content) == textStart(other.content) {
		return f.content
	}
	text := strings.ReplaceAll(editorText(f.content), "\n", splice.Newline(other.content))
	return slices.Concat(other.content[:textStart(other.content)], []byte(text))
}

func (m *merger) file(name string, base, ours, theirs fileVersion) fileVersion {
	switch {
	case theirs.same(base) || theirs.same(ours):
		return ours
	case ours.same(base):
		return theirs
	case !ours.isText() || !theirs.isText() || !utf8.Valid(base.content):
		if m.settle(Conflict{File: name, Whole: true, Base: base.String(), Ours: ours.String(), Theirs: theirs.String()}) == Theirs {
			return theirs
		}
		return ours
	}
	ours.content = splice.Merge(base.savedLike(ours), ours.content, theirs.savedLike(ours), func(c splice.Conflict) string {
		switch m.settle(Conflict{File: name, Line: c.Line, Base: c.Base, Ours: c.Ours, Theirs: c.Theirs}) {
		case Theirs:
			return c.Theirs
		case Both:
			if !strings.HasSuffix(c.Ours, "\n") {
				c.Ours += splice.Newline(ours.content)
			}
			return c.Ours + c.Theirs
		default:
			return c.Ours
		}
	})
	return ours
}

func (m *merger) settle(c Conflict) Choice {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", []string{c.File, c.Base, c.Ours, c.Theirs}))
	c.ID = fmt.Sprintf("c%d-%x", len(m.conflicts)+1, digest[:4])
	m.conflicts = append(m.conflicts, c)
	return m.choices[c.ID]
}
