package web

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"libretto/catalog"
	"libretto/catalog/service"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/target"
	serviceview "libretto/views/services"
	"libretto/views/ui"
)

func (s *Server) serviceRoutes() {
	s.get("/services", auth.Consumer, s.listServices)
	s.get("/services.csv", auth.Consumer, s.exportServices)
	s.get("/services/:id", auth.Consumer, func(c echo.Context) error { return s.showService(c, nil, nil) })
	s.get("/services/:id/parts", auth.Consumer, s.showParts)
	s.get("/services/:id/history", auth.Consumer, s.showServiceHistory)
	s.get("/services/:id/history/:number", auth.Consumer, s.showRevision)
	s.get("/services/:id/progress", auth.Consumer, s.showProgress)
	s.post("/services/:id/actions", auth.Consumer, s.actOnService)
	s.post("/services/:id/reveal", auth.Consumer, s.revealSecrets)
	s.post("/services/:id/sharing", auth.Consumer, s.shareService)
	s.form("/services/:id/name", auth.Consumer, s.renameService)
	s.orderRoutes()
	s.upgradeRoutes()
	s.inventoryRoutes()
	s.serviceAPI()
}

func (s *Server) listServices(c echo.Context) error {
	ctx, actor := caller(c)
	filter, err := fromQuery[service.Filter](c)
	if err != nil {
		return err
	}
	l := serviceview.Listing{Filter: filter, Query: c.QueryParams(), Items: map[string]*catalog.Item{}}
	if l.Services, l.Next, err = s.services.List(ctx, actor, filter); err != nil {
		return err
	}
	if l.Teams, err = s.accounts.TeamsFor(ctx, actor); err != nil {
		return err
	}
	if l.Slugs, err = s.services.Items(ctx, actor); err != nil {
		return err
	}
	if filter.Item != "" && !slices.Contains(l.Slugs, filter.Item) {
		l.Slugs = append(l.Slugs, filter.Item)
	}
	for _, slug := range l.Slugs {
		// An item that has since been hidden goes by its slug.
		if l.Items[slug], err = s.catalog.Item(ctx, actor, slug); fault.IsFailure(err) {
			return err
		}
	}
	return render(c, serviceview.List(l))
}

func (s *Server) openService(c echo.Context) (*service.Detail, *service.Source, error) {
	ctx, actor := caller(c)
	found, err := s.services.Get(ctx, actor, c.Param("id"))
	if err != nil {
		return nil, nil, err
	}
	source, err := s.services.Source(ctx, found)
	return found, source, err
}

// showService shows the overview, with what has just been revealed or refused.
func (s *Server) showService(c echo.Context, revealed *service.Revealed, refusal error) error {
	ctx, actor := caller(c)
	found, source, err := s.openService(c)
	if err != nil {
		return err
	}
	o := serviceview.Overview{Detail: found, Source: source, Revealed: revealed, Err: refusal}
	if inside := c.QueryParam("inside"); found.Current.Plan.Node(inside) != nil {
		o.Inside = inside
	}
	if o.Notices, err = s.services.Notices(ctx, actor, found); err != nil {
		return err
	}
	if o.Dependants, err = s.inventory.DependantsOf(ctx, actor, found.ID); err != nil {
		return err
	}
	if o.History, err = s.services.History(ctx, actor, found.ID, 0); err != nil {
		return err
	}
	return renderRefusal(c, refusal, serviceview.Page(o))
}

// showProgress answers the service page's polls, and has it load again once its task or its wait is over.
func (s *Server) showProgress(c echo.Context) error {
	ctx, actor := caller(c)
	found, err := s.services.Get(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	if found.State == target.Waiting {
		return c.NoContent(http.StatusNoContent)
	}
	// A page that has waited shows no progress yet.
	if found.Deployment == nil || !found.Deployment.Busy || c.QueryParam("waited") != "" {
		return redirect(c, found.Link(), "")
	}
	return render(c, serviceview.Progress(found))
}

func (s *Server) actOnService(c echo.Context) error {
	ctx, actor := caller(c)
	found, err := s.services.Act(ctx, actor, c.Param("id"), service.Action(c.FormValue("action")))
	if fault.Is(err, fault.Invalid) { // it names a field that this page lacks
		err = fault.New(fault.Conflict, "%s", fault.Message(err))
	}
	if err != nil {
		return s.showService(c, nil, err)
	}
	return redirect(c, found.Link(), "")
}

func (s *Server) showParts(c echo.Context) error {
	found, source, err := s.openService(c)
	if err != nil {
		return err
	}
	return render(c, serviceview.Parts(found, source))
}

func (s *Server) showServiceHistory(c echo.Context) error {
	ctx, actor := caller(c)
	found, source, err := s.openService(c)
	if err != nil {
		return err
	}
	entries, err := s.services.History(ctx, actor, found.ID, numberIn(c.QueryParam("before")))
	if err != nil {
		return err
	}
	return render(c, serviceview.History(found, source, entries))
}

func (s *Server) showRevision(c echo.Context) error {
	ctx, actor := caller(c)
	found, err := s.services.Get(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	revision, difference, err := s.services.Revision(ctx, actor, found.ID, numberIn(c.Param("number")))
	if err != nil {
		return err
	}
	source, err := s.services.Source(ctx, &service.Detail{Service: found.Service, Current: revision})
	if err != nil {
		return err
	}
	return render(c, serviceview.Revision(found, revision, source, difference))
}

func (s *Server) revealSecrets(c echo.Context) error {
	ctx, actor := caller(c)
	revealed, err := s.services.Reveal(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	return s.showService(c, revealed, nil)
}

func (s *Server) shareService(c echo.Context) error {
	ctx, actor := caller(c)
	shared := c.FormValue("shared") == "true"
	if err := s.services.Share(ctx, actor, c.Param("id"), shared); err != nil {
		return s.showService(c, nil, err)
	}
	return redirect(c, service.Service{ID: c.Param("id")}.Link(), sharingFlash(shared))
}

func (s *Server) renameService(c echo.Context) error {
	ctx, actor := caller(c)
	found, err := s.services.Get(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	name := found.Name
	if c.Request().Method == http.MethodPost {
		name = c.FormValue("name")
		if err = s.services.Rename(ctx, actor, found.ID, name); err == nil {
			return redirect(c, found.Link(), "The service has been renamed.")
		}
	}
	return renderRefusal(c, err, serviceview.Rename(found.Service, ui.Form{Values: url.Values{"name": {name}}, Err: err}))
}

func sharingFlash(shared bool) string {
	if shared {
		return "Other teams can now use it."
	}
	return "It is no longer shared."
}
