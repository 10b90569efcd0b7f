package web

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"libretto/catalog/service"
	"libretto/internal/auth"
)

type upgradeRequest struct {
	Idempotent
	Body struct {
		service.UpgradeSettings
		Inputs exactValues `json:"inputs,omitempty" doc:"For the services that have no value for them. They never replace one."`
	}
}

type upgradeCommand struct {
	ByID
	Command service.Command `path:"command" enum:"pause,resume,retry,cancel,apply" doc:"retry tries the failed services again; apply starts for real what a finished dry run has tried."`
}

type upgradeResultQuery struct {
	ByID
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
