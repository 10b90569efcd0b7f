package web

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"libretto/catalog"
	"libretto/internal/auth"
)

// ItemSummary is an item as a search finds it.
type ItemSummary struct {
	Item string `json:"item"`
	catalog.Listing
	Version string        `json:"version" doc:"The current version."`
	State   catalog.State `json:"state"`
}

func itemSummary(it *catalog.Item) ItemSummary {
	return ItemSummary{it.Slug, it.Listing, it.Current.Number, it.Current.State}
}

type itemList struct {
	Items      []ItemSummary   `json:"items"`
	Total      int             `json:"total"`
	Page       int             `json:"page"`
	Pages      int             `json:"pages"`
	Categories []catalog.Facet `json:"categories"`
	Tags       []catalog.Facet `json:"tags"`
}

type itemDetails struct {
	ItemSummary
	Description string             `json:"description" doc:"In Markdown."`
	Owner       string             `json:"owner"`
	Successor   string             `json:"successor,omitempty" doc:"The item to order instead, with the preset that is named after this one."`
	Presets     []string           `json:"presets"`
	Versions    []*catalog.Version `json:"versions"`
	Visibility  *catalog.Audience  `json:"visibility,omitempty" doc:"Only for those who may change it."`
}

// ItemPath names an item in a path of the API.
type ItemPath struct {
	Item string `path:"item"`
}

func (s *Server) itemAPI() {
	endpoint(s, auth.Consumer, huma.Operation{OperationID: "search-items", Method: http.MethodGet, Path: "/items", Summary: "Search the catalog"}, s.searchItems)
	endpoint(s, auth.Consumer, huma.Operation{OperationID: "get-item", Method: http.MethodGet, Path: "/items/{item}", Summary: "Get an item with its versions"}, s.getItem)

	type formRequest struct {
		ItemPath
		Version string `query:"version" doc:"By default, the current one."`
	}
	endpoint(s, auth.Consumer, huma.Operation{OperationID: "get-item-form", Method: http.MethodGet, Path: "/items/{item}/form", Summary: "Get the JSON Schema of an item's inputs"},
		func(ctx context.Context, actor auth.Actor, in *formRequest) (*body[any], error) {
			r, err := s.catalog.Open(ctx, actor, in.Item, in.Version)
			if err != nil {
				return nil, err
			}
			return answer[any](r.Form.JSONSchema(), nil)
		})

	type visibilityRequest struct {
		ItemPath
		Body catalog.Audience
	}
	endpoint(s, auth.Designer, huma.Operation{OperationID: "set-item-visibility", Method: http.MethodPut, Path: "/items/{item}/visibility", Summary: "Choose who sees an item"},
		func(ctx context.Context, actor auth.Actor, in *visibilityRequest) (*struct{}, error) {
			return nil, s.catalog.SetAudience(ctx, actor, in.Item, in.Body)
		})
}

func (s *Server) searchItems(ctx context.Context, actor auth.Actor, q *catalog.Query) (*body[itemList], error) {
	found, err := s.catalog.Search(ctx, actor, *q)
	list := itemList{[]ItemSummary{}, found.Total, found.Page, found.Pages, found.Categories, found.Tags}
	for _, it := range found.Items {
		list.Items = append(list.Items, itemSummary(it))
	}
	return answer(list, err)
}

func (s *Server) getItem(ctx context.Context, actor auth.Actor, in *ItemPath) (*body[itemDetails], error) {
	r, err := s.catalog.Open(ctx, actor, in.Item, "")
	if err != nil {
		return nil, err
	}
	it := r.Item
	details := itemDetails{ItemSummary: itemSummary(it), Description: r.Description(), Owner: it.Owner, Presets: []string{}, Versions: it.Versions()}
	for _, preset := range r.Form.Presets {
		details.Presets = append(details.Presets, preset.Name)
	}
	if it.ManagedBy(actor) {
		details.Visibility = &it.Audience
	}
	successor, err := s.catalog.SuccessorOf(ctx, actor, it)
	if successor != nil {
		details.Successor = successor.Slug
	}
	return answer(details, err)
}
