package web

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"libretto/catalog/service"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/tosca"
	serviceview "libretto/views/services"
	"libretto/views/ui"
)

func (s *Server) upgradeRoutes() {
	s.get("/items/:item/services", auth.Designer, func(c echo.Context) error {
		return s.showFleet(c, ui.Form{Values: url.Values{"batch_size": {strconv.Itoa(service.DefaultBatch)}}})
	})
	s.post("/items/:item/services", auth.Designer, s.startUpgrade)
	s.get("/upgrades/:id", auth.Designer, s.showUpgrade)
	s.post("/upgrades/:id", auth.Designer, s.steerUpgrade)
	s.upgradeAPI()
}

func (s *Server) showFleet(c echo.Context, form ui.Form) error {
	ctx, actor := caller(c)
	item, err := s.catalog.Managed(ctx, actor, c.Param("item"))
	if err != nil {
		return err
	}
	fleet, err := s.fleet(ctx, actor, item.Slug)
	if err != nil {
		return err
	}
	page := serviceview.Fleet{Item: item, Counts: fleet.Versions, Upgrades: fleet.Upgrades, Form: form, Key: store.NewID()}
	return renderRefusal(c, form.Err, serviceview.FleetPage(page))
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

func (s *Server) startUpgrade(c echo.Context) error {
	ctx, actor := caller(c)
	how := service.UpgradeSettings{
		Item: c.Param("item"), Version: c.FormValue("version"), From: c.FormValue("from"), BatchSize: int(numberIn(c.FormValue("batch_size"))),
		DryRun: c.FormValue("dry_run") != "", PauseBetween: c.FormValue("pause_between") != "", PassOverFails: c.FormValue("continue_on_failure") != "",
		AcceptLosses: c.FormValue("accept_losses") != "",
	}
	data, err := tosca.ParseData("values", []byte(c.FormValue("inputs")))
	inputs, isMap := data.(map[string]any)
	if strings.TrimSpace(c.FormValue("inputs")) != "" && (err != nil || !isMap) {
		return s.refuseUpgrade(c, how, fault.InField("inputs", "Write one “name: value” a line."))
	}
	u, err := s.services.StartUpgrade(ctx, actor, how, inputs, c.FormValue(serviceview.ParamKey))
	if err == nil {
		return redirect(c, u.Link(), "")
	}
	for i, f := range fault.FieldsOf(err) { // all inputs share one control
		fault.FieldsOf(err)[i].Name, _, _ = strings.Cut(f.Name, ".")
	}
	return s.refuseUpgrade(c, how, err)
}

// refuseUpgrade shows the form again, without the secrets that were typed into it.
func (s *Server) refuseUpgrade(c echo.Context, how service.UpgradeSettings, refusal error) error {
	ctx, actor := caller(c)
	typed, kept := submitted(c, refusal), ""
	if source, err := s.services.Offered(ctx, actor, how.Item, how.Version); err == nil {
		kept = source.Form.Blanked(typed.Value("inputs"))
	}
	typed.Values.Set("inputs", kept)
	return s.showFleet(c, typed)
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
	if fault.Is(err, fault.Conflict) {
		return redirect(c, "/upgrades/"+c.Param("id"), fault.Message(err))
	} else if err != nil {
		return err
	}
	return redirect(c, u.Link(), "")
}

type upgradeRequest struct {
	Idempotent
	Body struct {
		service.UpgradeSettings
		Inputs exactValues `json:"inputs,omitempty" doc:"For the services that have no value for them. They never replace one."`
	}
}

type upgradeCommand struct {
	ID      string          `path:"id"`
	Command service.Command `path:"command" enum:"pause,resume,retry,cancel,apply" doc:"retry tries the failed services again; apply starts for real what a finished dry run has tried."`
}

type upgradeResultQuery struct {
	ID      string          `path:"id"`
	Outcome service.Outcome `query:"outcome" enum:"pending,applying,upgraded,failed,skipped"`
	After   string          `query:"after" doc:"The next of the previous page."`
}

type upgradeResults struct {
	Services []service.Result `json:"services"`
	Next     string           `json:"next,omitempty"`
}

type fleetQuery struct {
	Item string `path:"item"`
}

func (s *Server) upgradeAPI() {
	endpoint(s, auth.Designer, huma.Operation{
		OperationID: "count-services", Method: http.MethodGet, Path: "/items/{item}/services", Summary: "Count an item's services by version",
	}, func(ctx context.Context, actor auth.Actor, in *fleetQuery) (*body[fleet], error) {
		return answer(s.fleet(ctx, actor, in.Item))
	})
	endpoint(s, auth.Designer, huma.Operation{
		OperationID: "start-upgrade", Method: http.MethodPost, Path: "/upgrades", Summary: "Upgrade many services of an item", DefaultStatus: http.StatusCreated,
	}, func(ctx context.Context, actor auth.Actor, in *upgradeRequest) (*body[*service.Upgrade], error) {
		return answer(s.services.StartUpgrade(ctx, actor, in.Body.UpgradeSettings, in.Body.Inputs, in.Key))
	})
	endpoint(s, auth.Designer, huma.Operation{
		OperationID: "get-upgrade", Method: http.MethodGet, Path: "/upgrades/{id}", Summary: "Get the progress of a bulk upgrade",
	}, func(ctx context.Context, actor auth.Actor, in *ByID) (*body[*service.Upgrade], error) {
		return answer(s.services.Upgrade(ctx, actor, in.ID))
	})
	endpoint(s, auth.Designer, huma.Operation{
		OperationID: "list-upgrade-results", Method: http.MethodGet, Path: "/upgrades/{id}/services", Summary: "List how each service fared",
	}, func(ctx context.Context, actor auth.Actor, in *upgradeResultQuery) (*body[upgradeResults], error) {
		results, next, err := s.services.Results(ctx, actor, in.ID, in.Outcome, in.After)
		return answer(upgradeResults{results, next}, err)
	})
	endpoint(s, auth.Designer, huma.Operation{
		OperationID: "steer-upgrade", Method: http.MethodPost, Path: "/upgrades/{id}/commands/{command}", Summary: "Pause, resume, retry, cancel or apply a bulk upgrade",
	}, func(ctx context.Context, actor auth.Actor, in *upgradeCommand) (*body[*service.Upgrade], error) {
		return answer(s.services.Steer(ctx, actor, in.ID, in.Command))
	})
}
