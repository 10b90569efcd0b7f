package web

import (
	"net/url"

	"github.com/labstack/echo/v4"

	"libretto/catalog/family"
	"libretto/designer"
	"libretto/internal/auth"
	"libretto/views/families"
	"libretto/views/ui"
)

func (s *Server) familyRoutes() {
	s.get("/families", auth.Designer, s.listFamilies)
	s.get("/families/:item", auth.Designer, s.showFamily)
	s.post("/families/:item", auth.Designer, s.mergeFamily)
	s.get("/items/:item/originals", auth.Designer, func(c echo.Context) error { return s.showOriginals(c, nil) })
	s.post("/items/:item/originals", auth.Designer, s.deprecateOriginals)
	s.familyAPI()
}

func (s *Server) listFamilies(c echo.Context) error {
	ctx, actor := caller(c)
	all, err := family.Find(ctx, s.catalog, actor)
	if err != nil {
		return err
	}
	return render(c, families.List(all))
}

func (s *Server) showFamily(c echo.Context) error {
	ctx, actor := caller(c)
	f, err := family.Of(ctx, s.catalog, actor, c.Param("item"))
	if err != nil {
		return err
	}
	merger, err := family.Merge(ctx, s.catalog, actor, f.Slugs())
	return renderRefusal(c, err, families.Merge(f, merger, ui.Form{Values: url.Values{"items": f.Slugs()}, Err: err}))
}

func (s *Server) mergeFamily(c echo.Context) error {
	ctx, actor := caller(c)
	f, err := family.Of(ctx, s.catalog, actor, c.Param("item"))
	if err != nil {
		return err
	}
	merger, err := family.Merge(ctx, s.catalog, actor, c.Request().Form["items"])
	if err == nil && c.FormValue("action") == "merge" {
		var draft designer.Draft
		if draft, err = s.drafts.FromMerger(ctx, actor, merger); err == nil {
			return redirect(c, draft.Link(), "The items are merged. Look the draft over, then submit it.")
		}
	}
	return renderRefusal(c, err, families.Merge(f, merger, submitted(c, err)))
}

func (s *Server) showOriginals(c echo.Context, refusal error) error {
	ctx, actor := caller(c)
	merged, err := s.catalog.Item(ctx, actor, c.Param("item"))
	if err != nil {
		return err
	}
	proofs, err := family.Prove(ctx, s.catalog, actor, merged.Slug)
	if err != nil {
		return err
	}
	chosen := submitted(c, refusal)
	if refusal == nil {
		chosen.Values = url.Values{}
		for _, proof := range proofs {
			if proof.Item.ManagedBy(actor) {
				chosen.Values.Add("items", proof.Item.Slug)
			}
		}
	}
	return renderRefusal(c, refusal, families.Originals(merged, proofs, chosen))
}

func (s *Server) deprecateOriginals(c echo.Context) error {
	ctx, actor := caller(c)
	originals := c.Request().Form["items"]
	if err := family.Replace(ctx, s.catalog, actor, c.Param("item"), originals); err != nil {
		return s.showOriginals(c, err)
	}
	return redirect(c, "/items/"+c.Param("item"), ui.Count(len(originals), "item is", "items are")+" deprecated in favour of this one.")
}
