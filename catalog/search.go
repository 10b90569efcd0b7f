package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"libretto/internal/auth"
)

// PageSize is the number of items on a page of results.
const PageSize = 48

// maxTerms bounds the work of one search; later words are ignored.
const maxTerms = 12

// What a search may be limited to, in place of all that is published.
const (
	ShowBlocks     = "blocks"
	ShowDeprecated = "deprecated"
	ShowRetired    = "retired"
	ShowMine       = "mine"
)

// A Query narrows the catalog.
type Query struct {
	Text     string `query:"q" doc:"Words that must all occur in the name, summary, category or keywords."`
	Category string `query:"category"`
	Tag      string `query:"tag"`
	Show     string `query:"show" enum:"blocks,deprecated,retired,mine" doc:"Only building blocks, deprecated, retired or one's own items. By default, all that can be ordered."`
	Page     int    `query:"page" doc:"From 1."`
}

// A Facet is a value of a filter, with the number of items that choosing it would show.
type Facet struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Results are one page of a search.
type Results struct {
	Items              []*Item
	Total, Page, Pages int
	Categories, Tags   []Facet
}

// searchText is an item's words, folded, with a space before each.
type searchText struct{ name, all string }

func searchTextOf(it *Item) searchText {
	name := " " + fold(it.Name)
	return searchText{name, name + " " + fold(strings.Join([]string{it.Slug, it.Keywords, it.Category, it.Tag, it.Summary}, " "))}
}

// score is zero unless every term, which starts with a space, occurs. A term
// counts most at the start of a word of the name.
func (s searchText) score(terms []string) int {
	total := 1
	for _, term := range terms {
		switch {
		case !strings.Contains(s.all, term[1:]):
			return 0
		case strings.Contains(s.name, term):
			total += 4
		case strings.Contains(s.all, term):
			total += 2
		}
	}
	return total
}

func (q Query) shows(it *Item, actor auth.Actor) bool {
	switch q.Show {
	case ShowBlocks:
		return it.Orderable() && it.BuildingBlock
	case ShowDeprecated:
		return it.Current.State == Deprecated
	case ShowRetired:
		return it.Current.State == Retired && actor.Is(auth.Designer)
	case ShowMine:
		return it.OwnerID == actor.ID
	}
	return it.Orderable()
}

// Search returns the items that the actor may see and that match, the best
// first, with deprecated ones after the others.
func (c *Catalog) Search(ctx context.Context, actor auth.Actor, q Query) (Results, error) {
	all, err := c.indexFor(ctx, actor, auth.Consumer)
	if err != nil {
		return Results{}, err
	}
	var terms []string
	for word := range strings.FieldsSeq(fold(q.Text)) {
		if len(terms) < maxTerms {
			terms = append(terms, " "+word)
		}
	}
	byScore := map[int][]*Item{}
	categories, tags := map[string]int{}, map[string]int{}
	for _, it := range all.ordered() {
		if it.Current == nil || !q.shows(it, actor) || !it.visibleTo(actor) {
			continue
		}
		score := it.words.score(terms)
		if score == 0 {
			continue
		}
		inCategory, hasTag := q.Category == "" || q.Category == it.Category, q.Tag == "" || q.Tag == it.Tag
		if hasTag {
			categories[it.Category]++
		}
		if inCategory && it.Tag != "" {
			tags[it.Tag]++
		}
		if it.Current.State != Published {
			score -= 4*maxTerms + 1
		}
		if inCategory && hasTag {
			byScore[score] = append(byScore[score], it)
		}
	}
	var found []*Item
	for _, score := range slices.Backward(slices.Sorted(maps.Keys(byScore))) {
		found = append(found, byScore[score]...)
	}
	r := Results{Total: len(found), Pages: max((len(found)+PageSize-1)/PageSize, 1), Categories: facets(categories), Tags: facets(tags)}
	r.Page = min(max(q.Page, 1), r.Pages+1)
	r.Items = found[min((r.Page-1)*PageSize, len(found)):min(r.Page*PageSize, len(found))]
	return r, nil
}

func facets(counts map[string]int) []Facet {
	list := make([]Facet, 0, len(counts))
	for name, count := range counts {
		list = append(list, Facet{name, count})
	}
	slices.SortFunc(list, func(a, b Facet) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return list
}

// Published returns the items with a published version that the actor may see, as the catalog lists them.
func (c *Catalog) Published(ctx context.Context, actor auth.Actor) ([]*Item, error) {
	all, err := c.indexFor(ctx, actor, auth.Consumer)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(all.ordered()), func(it *Item) bool {
		return it.Current == nil || it.Current.State != Published || !it.visibleTo(actor)
	}), nil
}
