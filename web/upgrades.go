package web

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"libretto/catalog/form"
	"libretto/catalog/service"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
	serviceview "libretto/views/services"
)

func (s *Server) upgradeRoutes() {
	s.form("/items/:item/services", auth.Designer, s.serveFleet)
	s.get("/upgrades/:id", auth.Designer, s.showUpgrade)
	s.post("/upgrades/:id", auth.Designer, s.steerUpgrade)
	s.upgradeAPI()
}

// serveFleet shows an item's services by version and, if any can move, the form of a bulk upgrade.
func (s *Server) serveFleet(c echo.Context) error {
	ctx, actor := caller(c)
	item, err := s.catalog.Managed(ctx, actor, c.Param("item"))
	if err != nil {
		return err
	}
	fleet, err := s.fleet(ctx, actor, item.Slug)
	if err != nil {
		return err
	}
	page := serviceview.Fleet{Item: item, Counts: fleet.Versions, Upgrades: fleet.Upgrades, Key: store.NewID()}
	if len(item.Versions()) < 2 || len(fleet.Versions) == 0 || !item.Orderable() {
		return render(c, serviceview.FleetPage(page))
	}
	to, err := s.services.Offered(ctx, actor, item.Slug, c.QueryParam("version"))
	if err != nil {
		return err
	}
	inputs, err := s.services.NewInputs(ctx, to, fleet.Versions)
	if err != nil {
		return err
	}
	state, done, err := s.formState(c, inputs, form.Options{})
	if done || err != nil {
		return err
	}
	page.To, page.State = to.Version.Number, state
	switch {
	case c.Request().Method != http.MethodPost:
		page.Form.Values = url.Values{"batch_size": {strconv.Itoa(service.DefaultBatch)}}
	case state.Acted:
		page.Form = submitted(c, nil)
	default:
		return s.startUpgrade(c, page)
	}
	return render(c, serviceview.FleetPage(page))
}

type fleet struct {
	Versions map[string]int     `json:"versions" doc:"The number of services of each version."`
	Upgrades []*service.Upgrade `json:"upgrades" doc:"The last ten bulk upgrades."`
}

func (s *Server) fleet(ctx context.Context, actor auth.Actor, item string) (f fleet, err error) {
	if f.Versions, err = s.services.CountByVersion(ctx, actor, item); err != nil {
		return f, err
	}
	f.Upgrades, err = s.services.Upgrades(ctx, actor, item)
	return f, err
}

func (s *Server) startUpgrade(c echo.Context, page serviceview.Fleet) error {
	ctx, actor := caller(c)
	inputs, err := page.State.Check()
	if page.Form = submitted(c, nil); err != nil {
		return renderRefusal(c, err, serviceview.FleetPage(page))
	}
	maps.DeleteFunc(inputs, func(_ string, v any) bool { return v == nil })
	u, err := s.services.StartUpgrade(ctx, actor, service.UpgradeSettings{
		Item: page.Item.Slug, Version: page.To, From: c.FormValue("from"), BatchSize: int(numberIn(c.FormValue("batch_size"))),
		DryRun:       c.FormValue("dry_run") != "false", // also for Enter in a field
		PauseBetween: c.FormValue("pause_between") != "", PassOverFails: c.FormValue("continue_on_failure") != "",
		AcceptLosses: c.FormValue("accept_losses") != "",
	}, inputs, c.FormValue(serviceview.ParamKey))
	if err == nil {
		return redirect(c, u.Link(), "")
	}
	for _, f := range fault.FieldsOf(err) {
		if input, isInput := strings.CutPrefix(f.Name, service.InputField); isInput {
			page.State.Blame(fault.Fields{{Name: input, Message: f.Message}})
		}
	}
	page.Form.Err = err
	return renderRefusal(c, err, serviceview.FleetPage(page))
}

func (s *Server) showUpgrade(c echo.Context) error {
	ctx, actor := caller(c)
	u, err := s.services.Upgrade(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	outcome := service.Outcome(c.QueryParam("outcome"))
	results, next, err := s.services.Results(ctx, actor, u.ID, outcome, c.QueryParam("after"))
	if err != nil {
		return err
	}
	return render(c, serviceview.UpgradePage(u, outcome, results, next))
}

func (s *Server) steerUpgrade(c echo.Context) error {
	ctx, actor := caller(c)
	u, err := s.services.Steer(ctx, actor, c.Param("id"), service.Command(c.FormValue("command")))
	if err != nil {
		return err
	}
	return redirect(c, u.Link(), "")
}
