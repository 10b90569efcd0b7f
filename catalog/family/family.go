// Package family finds near-identical items, and merges them into one template
// in which their differences are inputs and each of them is a preset.
package family

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"libretto/catalog"
	"libretto/catalog/shape"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/prose"
)

// A Family is two or more published items that are near-identical.
type Family struct {
	Name string
	// Members start with the one that the others resemble.
	Members []*catalog.Item
}

// Link returns the path of the family's page.
func (f Family) Link() string { return "/families/" + f.Members[0].Slug }

// Slugs returns those of the members.
func (f Family) Slugs() []string { return catalog.Slugs(f.Members) }

// Find returns the families among the items that the actor sees, the largest first.
func Find(ctx context.Context, cat *catalog.Catalog, actor auth.Actor) ([]Family, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return nil, err
	}
	items, err := cat.Published(ctx, actor)
	if err != nil {
		return nil, err
	}
	shapes := make([]shape.Shape, len(items))
	for i, it := range items {
		shapes[i] = it.Current.Shape
	}
	var families []Family
	for _, group := range shape.Cluster(shapes) {
		if len(group) < 2 {
			continue
		}
		var f Family
		for _, i := range group {
			f.Members = append(f.Members, items[i])
		}
		f.Name = commonName(f.Members)
		families = append(families, f)
	}
	slices.SortStableFunc(families, func(a, b Family) int { return cmp.Compare(len(b.Members), len(a.Members)) })
	return families, nil
}

// Of returns the family to which an item belongs.
func Of(ctx context.Context, cat *catalog.Catalog, actor auth.Actor, slug string) (Family, error) {
	families, err := Find(ctx, cat, actor)
	if err != nil {
		return Family{}, err
	}
	for _, f := range families {
		if slices.ContainsFunc(f.Members, func(it *catalog.Item) bool { return it.Slug == slug }) {
			return f, nil
		}
	}
	return Family{}, fault.New(fault.NotFound, "No published item is near-identical to %q.", slug)
}

// commonName is the first item's name, less the words that some of the others lack.
func commonName(items []*catalog.Item) string {
	split := func(name string) []string {
		return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(" ,()", r) })
	}
	words := split(items[0].Name)
	for _, it := range items[1:] {
		own := split(it.Name)
		words = slices.DeleteFunc(words, func(word string) bool {
			i := slices.IndexFunc(own, func(other string) bool { return strings.EqualFold(other, word) })
			own = own[i+1:]
			return i < 0
		})
	}
	joins := []string{"for", "of", "with", "in", "on", "-", "–"}
	endsIn := func(endings ...string) bool { return len(words) > 0 && slices.Contains(endings, words[len(words)-1]) }
	for endsIn(joins...) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 || endsIn("a", "an", "the") || slices.Contains(joins, words[0]) {
		return items[0].Name
	}
	if !strings.HasPrefix(items[0].Name, words[0]) {
		words[0] = prose.Capital(words[0])
	}
	return strings.Join(words, " ")
}
