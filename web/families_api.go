package web

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"libretto/catalog/family"
	"libretto/internal/auth"
)

type familySummary struct {
	Name  string   `json:"name"`
	Items []string `json:"items"`
}

type chosenItems struct {
	Items []string `json:"items"`
}

type mergedDraft struct {
	ID      string              `json:"id" doc:"The new draft."`
	Inputs  []family.Input      `json:"inputs"`
	Notes   []string            `json:"notes"`
	Proved  []string            `json:"proved" doc:"The items whose presets plan as they do."`
	LeftOut map[string][]string `json:"left_out" doc:"The other items, each with the reasons."`
}

type originalsRequest struct {
	ItemPath
	Body chosenItems
}

func (s *Server) familyAPI() {
	endpoint(s, auth.Designer, huma.Operation{
		OperationID: "list-families", Method: http.MethodGet, Path: "/families", Summary: "List the families of near-identical items",
	}, s.getFamilies)
	endpoint(s, auth.Designer, huma.Operation{
		OperationID: "merge-items", Method: http.MethodPost, Path: "/families/merge", Summary: "Merge items into one draft", DefaultStatus: http.StatusCreated,
	}, s.mergeItems)
	endpoint(s, auth.Designer, huma.Operation{
		OperationID: "deprecate-originals", Method: http.MethodPost, Path: "/items/{item}/originals", Summary: "Deprecate the items that were merged into this one",
	}, func(ctx context.Context, actor auth.Actor, in *originalsRequest) (*struct{}, error) {
		return nil, family.Replace(ctx, s.catalog, actor, in.Item, in.Body.Items)
	})
}

func (s *Server) getFamilies(ctx context.Context, actor auth.Actor, _ *struct{}) (*body[[]familySummary], error) {
	all, err := family.Find(ctx, s.catalog, actor)
	list := make([]familySummary, len(all))
	for i, f := range all {
		list[i] = familySummary{f.Name, f.Slugs()}
	}
	return answer(list, err)
}

func (s *Server) mergeItems(ctx context.Context, actor auth.Actor, in *body[chosenItems]) (*body[mergedDraft], error) {
	merger, err := family.Merge(ctx, s.catalog, actor, in.Body.Items)
	if err != nil {
		return nil, err
	}
	draft, err := s.drafts.FromMerger(ctx, actor, merger)
	merged := mergedDraft{
		ID: draft.ID, Inputs: append([]family.Input{}, merger.Inputs...), Notes: append([]string{}, merger.Notes...),
		LeftOut: map[string][]string{},
	}
	for _, proof := range merger.Proofs {
		if proof.Holds() {
			merged.Proved = append(merged.Proved, proof.Item.Slug)
		} else {
			merged.LeftOut[proof.Item.Slug] = proof.Differences
		}
	}
	return answer(merged, err)
}
