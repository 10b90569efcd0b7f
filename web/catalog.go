package web

import (
	"bytes"
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"libretto/catalog"
	"libretto/catalog/family"
	"libretto/catalog/service"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/tosca/csar"
	"libretto/views/items"
	"libretto/views/ui"
)

func (s *Server) catalogRoutes() {
	s.get("/catalog", auth.Consumer, s.browseCatalog)
	s.get("/items/:item", auth.Consumer, s.showItem)
	s.get("/items/:item/icon", auth.Consumer, s.showItemIcon)
	s.get("/items/:item/export.csar", auth.Designer, s.exportVersion)
	s.get("/items/:item/settings", auth.Designer, s.showItemSettings)
	s.post("/items/:item/settings", auth.Designer, s.setItemAudience)
	s.post("/items/:item/versions", auth.Designer, s.markVersion)
	s.submitRoutes()
	s.reviewRoutes()
	s.familyRoutes()
	s.itemAPI()
	s.reviewAPI()
}

func (s *Server) browseCatalog(c echo.Context) error {
	ctx, actor := caller(c)
	q := catalog.Query{Text: c.QueryParam("q"), Category: c.QueryParam("category"), Tag: c.QueryParam("tag"), Show: c.QueryParam("show")}
	q.Page = int(numberIn(c.QueryParam("page")))
	found, err := s.catalog.Search(ctx, actor, q)
	if err != nil {
		return err
	}
	return render(c, items.Browse(q, found))
}

func (s *Server) showItem(c echo.Context) error {
	ctx, actor := caller(c)
	r, err := s.catalog.Open(ctx, actor, c.Param("item"), c.QueryParam("version"))
	if err != nil {
		return err
	}
	if !r.Version.State.Released() {
		return redirect(c, r.Version.ReviewLink(), "")
	}
	page := items.Page{Release: r}
	if page.Successor, err = s.catalog.SuccessorOf(ctx, actor, r.Item); err != nil {
		return err
	}
	if page.Originals, err = family.Originals(ctx, s.catalog, actor, r); err != nil {
		return err
	}
	if page.Behind, err = s.services.Behind(ctx, actor, r.Item); err != nil {
		return err
	}
	page.Kinds = s.targets.Kinds()
	if page.Fits, err = s.services.Fits(ctx, actor, service.SourceOf(r)); err != nil {
		return err
	}
	return render(c, items.Item(page))
}

func (s *Server) showItemIcon(c echo.Context) error {
	ctx, actor := caller(c)
	image, mediaType, err := s.catalog.Icon(ctx, actor, c.Param("item"), c.QueryParam("version"))
	if err != nil {
		return err
	}
	// An SVG file that is opened by itself must not run scripts in this origin.
	c.Response().Header().Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'")
	c.Response().Header().Set("Cache-Control", "private, max-age=600")
	return c.Blob(http.StatusOK, mediaType, image)
}

func (s *Server) exportVersion(c echo.Context) error {
	ctx, actor := caller(c)
	r, err := s.catalog.Open(ctx, actor, c.Param("item"), c.QueryParam("version"))
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	if err := csar.WriteZip(&archive, r.Portable()); err != nil {
		return err
	}
	attachment(c, r.Item.Slug+"-"+r.Version.Number+".csar")
	return c.Blob(http.StatusOK, "application/zip", archive.Bytes())
}

func (s *Server) showItemSettings(c echo.Context) error {
	return s.itemSettings(c, ui.Form{}, ui.Form{})
}

// itemSettings shows the page, with the error of at most one of its two forms.
func (s *Server) itemSettings(c echo.Context, audience, marked ui.Form) error {
	ctx, actor := caller(c)
	it, err := s.catalog.Managed(ctx, actor, c.Param("item"))
	if err != nil {
		return err
	}
	teams, err := s.catalog.Teams(ctx, actor)
	if err != nil {
		return err
	}
	if audience.Err == nil {
		audience.Values = items.AudienceValues(it.Audience)
	}
	return renderRefusal(c, cmp.Or(audience.Err, marked.Err), items.Settings(it, teams, audience, marked))
}

func (s *Server) setItemAudience(c echo.Context) error {
	ctx, actor := caller(c)
	audience, err := postedAudience(c)
	if err == nil {
		err = s.catalog.SetAudience(ctx, actor, c.Param("item"), audience)
	}
	if err != nil {
		return s.itemSettings(c, submitted(c, err), ui.Form{})
	}
	return redirect(c, "/items/"+c.Param("item")+"/settings", "The visibility is saved.")
}

func postedAudience(c echo.Context) (catalog.Audience, error) {
	audience := catalog.Audience{BuildingBlock: c.FormValue("building_block") != ""}
	if c.FormValue("visibility") == "teams" {
		if audience.Teams = c.Request().Form["teams"]; len(audience.Teams) == 0 {
			return audience, fault.InField("teams", "Choose at least one team.")
		}
	}
	return audience, nil
}

func (s *Server) markVersion(c echo.Context) error {
	ctx, actor := caller(c)
	number, action := c.FormValue("version"), catalog.Action(c.FormValue("action"))
	if err := s.catalog.Mark(ctx, actor, c.Param("item"), number, action, c.FormValue("reason")); err != nil {
		return s.itemSettings(c, ui.Form{}, submitted(c, err))
	}
	now := map[catalog.Action]string{catalog.Deprecate: "deprecated", catalog.Retire: "retired", catalog.Reinstate: "published again"}[action]
	return redirect(c, "/items/"+c.Param("item")+"/settings", "Version "+number+" is "+now+".")
}
