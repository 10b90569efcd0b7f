// Package items shows the catalog and its items.
package items

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strconv"

	"libretto/catalog"
	"libretto/catalog/service"
	"libretto/designer/diagram"
	"libretto/internal/auth"
	"libretto/internal/target"
	"libretto/static"
	"libretto/views/ui"
)

// Page is what an item's page shows.
type Page struct {
	*catalog.Release
	Successor *catalog.Item // nil if there is none, or the reader may not see it
	Originals []*catalog.Item
	Fits      []service.Fit
	Kinds     []target.Kind
	// Behind is set if the reader manages the item, and it has services to upgrade.
	Behind bool
}

// Arranged lays a picture out with the positions that a version holds.
func Arranged(picture *diagram.Picture, content *catalog.Content) *diagram.Picture {
	var positions diagram.Positions
	if json.Unmarshal(content.Positions, &positions) != nil {
		positions = nil // it has none, so all is laid out afresh
	}
	picture.Arrange(positions, nil)
	return picture
}

func iconOf(l catalog.Listing) string {
	if static.Icon(l.Icon) != "" {
		return l.Icon
	}
	byCategory := map[string]string{
		"Applications": "app-window", "Compute": "server", "Containers": "container", "Data": "database", "Network": "network",
	}
	return cmp.Or(byCategory[l.Category], "package")
}

func toneOf(state catalog.State) ui.Tone {
	return map[catalog.State]ui.Tone{
		catalog.InReview: ui.Accent, catalog.ChangesRequested: ui.Warning, catalog.Published: ui.Success,
		catalog.Deprecated: ui.Warning, catalog.Retired: ui.Danger,
	}[state]
}

func orderLink(v *catalog.Version, current bool, preset string) string {
	query := url.Values{}
	if !current {
		query.Set("version", v.Number)
	}
	if preset != "" {
		query.Set("preset", preset)
	}
	return (&url.URL{Path: "/items/" + v.Item + "/order", RawQuery: query.Encode()}).String()
}

func (p Page) orderLink(preset string) string {
	return orderLink(p.Version, p.Version == p.Item.Current, preset)
}

// searchLink returns the address of a search.
func searchLink(q catalog.Query) string {
	query := url.Values{}
	for name, value := range map[string]string{"q": q.Text, "category": q.Category, "tag": q.Tag, "show": q.Show} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if q.Page > 1 {
		query.Set("page", strconv.Itoa(q.Page))
	}
	return (&url.URL{Path: "/catalog", RawQuery: query.Encode()}).String()
}

func inCategory(q catalog.Query, category string) string {
	q.Category, q.Page = category, 1
	return searchLink(q)
}

// toggleTag links to the search with a tag, or without it if it is chosen already.
func toggleTag(q catalog.Query, tag string) string {
	if q.Tag == tag {
		tag = ""
	}
	q.Tag, q.Page = tag, 1
	return searchLink(q)
}

func onPage(q catalog.Query, page int) string {
	q.Page = page
	return searchLink(q)
}

func showOptions() []ui.Option {
	return []ui.Option{
		{Value: "", Label: "All on offer"}, {Value: catalog.ShowMine, Label: "My items"},
		{Value: catalog.ShowBlocks, Label: "Building blocks"}, {Value: catalog.ShowDeprecated, Label: "Deprecated"},
		{Value: catalog.ShowRetired, Label: "Retired"},
	}
}

func designs(ctx context.Context) bool { return ui.Actor(ctx).Is(auth.Designer) }

// AudienceValues returns an audience as its form holds it.
func AudienceValues(a catalog.Audience) url.Values {
	values := url.Values{"visibility": {"everyone"}, "teams": a.Teams}
	if len(a.Teams) > 0 {
		values.Set("visibility", "teams")
	}
	if a.BuildingBlock {
		values.Set("building_block", "on")
	}
	return values
}
