package web

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"libretto/catalog"
	"libretto/designer"
	"libretto/designer/complete"
	"libretto/designer/diagram"
	"libretto/designer/edit"
	"libretto/designer/palette"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/views/canvas"
	"libretto/views/svg"
)

func (s *Server) canvasRoutes() {
	s.drafts.SetView(func() designer.View { return &canvas.Scene{} })
	s.get("/drafts/:id", auth.Designer, s.onSnapshot(s.showDesigner))
	s.get("/drafts/:id/picture.svg", auth.Designer, s.onSnapshot(exportPicture))
	s.get("/drafts/:id/palette", auth.Designer, s.onSnapshot(s.showPalette))
	s.get("/drafts/:id/palette/:item", auth.Designer, s.onSnapshot(s.borrowFromItem))
	s.get("/drafts/:id/verdicts", auth.Designer, s.onSnapshot(s.judgeTargets))
	s.get("/drafts/:id/completions", auth.Designer, s.onSnapshot(suggestCompletions))
}

// onSnapshot gives a handler the draft that the path names, as it is now.
func (s *Server) onSnapshot(handler func(echo.Context, *designer.Snapshot) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx, actor := caller(c)
		snapshot, err := s.drafts.Open(ctx, actor, c.Param("id"))
		if err != nil {
			return err
		}
		return handler(c, snapshot)
	}
}

func (s *Server) showDesigner(c echo.Context, draft *designer.Snapshot) error {
	last, err := s.catalog.LastSubmissions(caller(c))
	if err != nil {
		return err
	}
	return render(c, canvas.Page(draft.Draft, last[draft.ID]))
}

func exportPicture(c echo.Context, draft *designer.Snapshot) error {
	picture := diagram.FromTemplate(draft.Good)
	picture.Arrange(draft.Positions, nil)
	attachment(c, cmp.Or(catalog.Slugify(draft.Name), "draft")+".svg")
	c.Response().Header().Set(echo.HeaderContentType, "image/svg+xml; charset=utf-8")
	return svg.File(picture, draft.Name).Render(c.Request().Context(), c.Response())
}

func (s *Server) showPalette(c echo.Context, draft *designer.Snapshot) error {
	ctx, actor := caller(c)
	sources, err := s.library.Sources(ctx, actor)
	if err != nil {
		return err
	}
	substitutes, err := s.catalog.Substitutes(ctx, actor)
	if err != nil {
		return err
	}
	return render(c, canvas.Palette(palette.Groups(draft.Good, sources, substitutes)))
}

func (s *Server) borrowFromItem(c echo.Context, draft *designer.Snapshot) error {
	ctx, actor := caller(c)
	release, err := s.catalog.Open(ctx, actor, c.Param("item"), "")
	if err != nil {
		return err
	}
	if release.Template.Substitution == nil {
		return fault.New(fault.NotFound, "%s cannot stand in for a node.", release.Item.Name)
	}
	return c.JSON(http.StatusOK, palette.Borrow(draft.Bundle, release.Content))
}

// verdicts tell the canvas where a drag may end.
type verdicts struct {
	Reasons map[string]string `json:"reasons"`         // why each node will not do, or ""
	Types   []string          `json:"types,omitempty"` // those of which a new node would
}

// judgeTargets answers for a node's requirement, for a guest in search of a host, or for a type from the palette.
func (s *Server) judgeTargets(c echo.Context, draft *designer.Snapshot) error {
	t := draft.Good
	if guest := c.QueryParam("guest"); guest != "" {
		return c.JSON(http.StatusOK, verdicts{Reasons: edit.Hosts(t, guest)})
	}
	if node, requirement := c.QueryParam("node"), c.QueryParam("requirement"); node != "" {
		return c.JSON(http.StatusOK, verdicts{edit.Targets(t, node, requirement), palette.Fitting(t, node, requirement)})
	}
	sources, err := s.library.Sources(caller(c))
	if err != nil {
		return err
	}
	entry := palette.Entry{Name: c.QueryParam("type"), Import: c.QueryParam("import")}
	reasons := edit.HostsForNew(t, diagram.TypeLabel(entry.Name), palette.TypeOf(t, sources, entry))
	return c.JSON(http.StatusOK, verdicts{Reasons: reasons})
}

func suggestCompletions(c echo.Context, draft *designer.Snapshot) error {
	place := complete.Place{File: c.QueryParam("file"), Path: c.QueryParams()["path"], InValue: c.QueryParam("in") == "value"}
	return c.JSON(http.StatusOK, complete.At(draft.Good, place))
}
