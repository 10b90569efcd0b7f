package library

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"libretto/internal/auth"
	"libretto/internal/tosca"
)

// Query narrows the library's types. Each field may be empty.
type Query struct {
	Text   string // words that each occur in a type's name or description, or name one of its properties, capabilities or requirements
	Kind   string
	Source string // an id
}

// Search returns the types that fit a query, the best matches first. Unless a source is
// chosen, a built-in type is listed once, from the newest profile that has it, and so is a type of
// a file that is in the library under several names.
func (l *Library) Search(ctx context.Context, actor auth.Actor, q Query) ([]Type, error) {
	sources, err := l.Sources(ctx, actor)
	if err != nil {
		return nil, err
	}
	type match struct {
		Type
		rank int
	}
	var matches []match
	words, listed := strings.Fields(strings.ToLower(q.Text)), map[string]bool{}
	digests := map[string]bool{}
	for _, source := range sources {
		if q.Source != "" && q.Source != source.ID {
			continue
		}
		if entry := source.Entry; entry != nil {
			if digests[entry.Digest] {
				continue
			}
			digests[entry.Digest] = true
		}
		for _, t := range source.Types {
			if q.Kind != "" && q.Kind != t.Kind.String() || t.BuiltIn() && listed[t.ID] {
				continue
			}
			listed[t.ID] = t.BuiltIn()
			if rank, ok := rankOf(t.Type, words); ok {
				matches = append(matches, match{t, rank})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(
			cmp.Compare(a.rank, b.rank),
			cmp.Compare(slices.Index(Kinds, a.Kind), slices.Index(Kinds, b.Kind)),
			strings.Compare(a.Name, b.Name),
		)
	})
	types := make([]Type, len(matches))
	for i, m := range matches {
		types[i] = m.Type
	}
	return types, nil
}

// rankOf reports whether all the words fit the type, and how well: lower is better.
func rankOf(t *tosca.Type, words []string) (rank int, ok bool) {
	for _, word := range words {
		switch {
		case strings.EqualFold(t.ShortName(), word):
		case strings.Contains(strings.ToLower(t.Name+" "+t.ID), word):
			rank++
		case strings.Contains(strings.ToLower(t.Description), word):
			rank += 2
		case t.Properties.Has(word) || t.Capabilities.Has(word) || t.Requirements.Has(word):
			rank += 3
		default:
			return 0, false
		}
	}
	return rank, true
}
