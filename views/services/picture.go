package serviceview

import (
	"slices"
	"strings"

	"libretto/catalog/service"
	"libretto/designer/diagram"
	"libretto/internal/plan"
	"libretto/internal/prose"
	"libretto/views/items"
)

// picture draws one level of a plan. link, which may be nil, gives the address that opens a part.
func picture(source *service.Source, p *plan.Plan, inside string, link func(id string) string) *diagram.Picture {
	pic := diagram.FromPlan(p, inside, link).Plain()
	for _, card := range pic.Nodes {
		if !strings.HasPrefix(card.ID, plan.InventoryPrefix) {
			card.Title = prose.Counted(card.Title)
		}
	}
	if inside == "" {
		return items.Arranged(pic, source.Content)
	}
	pic.Arrange(nil, nil)
	return pic
}

// trail returns the ids of the parts that lead to one inside others, and its own.
func trail(p *plan.Plan, id string) []string {
	var ids []string
	for n := p.Node(id); n != nil; n = p.Node(n.Parent) {
		ids = append(ids, n.ID)
	}
	slices.Reverse(ids)
	return ids
}
