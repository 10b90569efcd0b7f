package web

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"libretto/catalog/inventory"
	"libretto/catalog/service"
	"libretto/internal/auth"
	"libretto/internal/plan"
	"libretto/internal/store"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// exactValues is a JSON object whose numbers keep every digit.
type exactValues map[string]any

func (v *exactValues) UnmarshalJSON(text []byte) error {
	return store.JSON((*map[string]any)(v)).Scan(string(text))
}

// Idempotent is part of the input of each operation that is safe to send again.
type Idempotent struct {
	Key string `header:"Idempotency-Key" doc:"Any text that is unique to the request. Sending both again does nothing more, and gives the same result."`
}

// orderBody requires nothing of huma, so that all of an order's faults are reported together.
type orderBody struct {
	Item    string              `json:"item,omitempty" doc:"The slug of a catalog item. Required, but for a custom service."`
	Version string              `json:"version,omitempty" doc:"By default, the current one."`
	Draft   string              `json:"draft,omitempty" doc:"In place of item: the id of a draft from which to make a custom service."`
	Name    string              `json:"name,omitempty" doc:"Required."`
	Team    string              `json:"team,omitempty" doc:"The id or name of one of the caller's teams. By default, their first."`
	Target  string              `json:"target,omitempty" doc:"The name of one of the team's targets. By default, the service is only recorded in the inventory."`
	Shared  bool                `json:"shared,omitempty" doc:"Whether the orders of other teams may select its nodes."`
	Preset  string              `json:"preset,omitempty"`
	Inputs  exactValues         `json:"inputs,omitempty"`
	Choices map[string][]string `json:"choices,omitempty" doc:"By the key of a selection, the ids of the inventory nodes to use."`
}

type orderRequest struct {
	Idempotent
	Body orderBody
}

type changeRequest struct {
	ByID
	Idempotent
	Body struct {
		Kind         service.Kind        `json:"kind" enum:"inputs,upgrade,rollback,refresh,remove"`
		Revision     int64               `json:"revision" doc:"The revision on which the change is based. If the service has moved on, the answer is 409."`
		Version      string              `json:"version,omitempty" doc:"To upgrade to. By default, the current one."`
		Draft        string              `json:"draft,omitempty" doc:"To upgrade a custom service from."`
		To           int64               `json:"to,omitempty" doc:"The revision to roll back to."`
		Preset       string              `json:"preset,omitempty"`
		Inputs       exactValues         `json:"inputs,omitempty" doc:"For inputs and upgrade. Those left out stay as they are; null goes back to the default."`
		Choices      map[string][]string `json:"choices,omitempty"`
		AcceptLosses bool                `json:"accept_losses,omitempty" doc:"Lets the change replace or delete stored data. Without it, such a change gets 409."`
	}
}

type removalRequest struct {
	ByID
	Idempotent
	Revision int64 `query:"revision" doc:"If given, the service is removed only if it is still at this revision."`
}

type sharingRequest struct {
	ByID
	Body struct {
		Shared bool `json:"shared"`
	}
}

type renameRequest struct {
	ByID
	Body struct {
		Name string `json:"name"`
	}
}

type actionRequest struct {
	ByID
	Action service.Action `path:"action" enum:"retry,check,repair,abandon" doc:"retry is for a failed service; check and repair are about drift; abandon lets an admin give up on a removal."`
}

type serviceList struct {
	Services []service.Service `json:"services"`
	Next     string            `json:"next,omitempty" doc:"The before of the next page."`
}

type wholeService struct {
	service.Service
	Preset     string               `json:"preset,omitempty"`
	Inputs     map[string]any       `json:"inputs" doc:"Secrets are masked."`
	Outputs    plan.Values          `json:"outputs"`
	Plan       *plan.Plan           `json:"plan"`
	Notices    service.Notices      `json:"notices"`
	Dependants inventory.Dependants `json:"dependants"`
	Deployment *service.Deployment  `json:"deployment,omitempty" doc:"How it is doing on a real target."`
}

type servicePreview struct {
	State      string             `json:"state"`
	Version    string             `json:"version,omitempty"`
	Inputs     any                `json:"inputs"`
	Plan       *plan.Plan         `json:"plan"`
	Difference service.Difference `json:"difference"`
	First      []string           `json:"orders_first,omitempty" doc:"The items that a policy would order before it."`
	Notes      []target.Gap       `json:"notes,omitempty" doc:"What the target leaves out or does in another way."`
	Losses     []target.Finding   `json:"losses,omitempty" doc:"The stored data that would be replaced or deleted."`
}

type historyQuery struct {
	ByID
	Before int64 `query:"before" doc:"Only revisions below this number."`
}

type serviceHistory struct {
	Revisions []service.Entry `json:"revisions"`
}

type revisionQuery struct {
	ByID
	Number int64 `path:"number"`
}

type wholeRevision struct {
	service.Entry
	Inputs     map[string]any     `json:"inputs"`
	Plan       *plan.Plan         `json:"plan"`
	Difference service.Difference `json:"difference" doc:"From the revision before."`
}

type orderedService struct {
	Location string `header:"Location"`
	Replayed bool   `header:"Idempotent-Replayed" doc:"Whether this is the service of an earlier request, and nothing new was ordered."`
	Body     service.Service
}

func (s *Server) serviceAPI() {
	op := func(id, method, path, summary string) huma.Operation {
		return huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, Tags: []string{"services"}}
	}
	order := op("order-service", http.MethodPost, "/services", "Order a service")
	order.DefaultStatus = http.StatusCreated
	order.Description = "Without an idempotency key, an identical order within ten minutes is taken for a retry."
	endpoint(s, auth.Consumer, order, s.apiOrder)
	endpoint(s, auth.Consumer, op("preview-order", http.MethodPost, "/services/preview", "See what an order would create"), s.apiPreviewOrder)
	endpoint(s, auth.Consumer, op("list-services", http.MethodGet, "/services", "List services"), s.apiListServices)
	endpoint(s, auth.Consumer, op("export-services", http.MethodGet, "/services.csv", "Export a list of services as CSV"), s.apiExportServices)
	endpoint(s, auth.Consumer, op("get-service", http.MethodGet, "/services/{id}", "Get a service with its inputs and plan"), s.apiGetService)
	endpoint(s, auth.Consumer, op("remove-service", http.MethodDelete, "/services/{id}", "Remove a service"), s.apiRemoveService)
	endpoint(s, auth.Consumer, op("change-service", http.MethodPost, "/services/{id}/changes", "Change, upgrade, roll back, refresh or remove a service"), s.apiChange)
	endpoint(s, auth.Consumer, op("preview-change", http.MethodPost, "/services/{id}/changes/preview", "See what a change would do"), s.apiPreviewChange)
	act := op("act-on-service", http.MethodPost, "/services/{id}/actions/{action}", "Retry, check for drift, repair or abandon a service on a target")
	act.DefaultStatus = http.StatusAccepted
	endpoint(s, auth.Consumer, act, func(ctx context.Context, actor auth.Actor, in *actionRequest) (*body[service.Service], error) {
		return changed(s.services.Act(ctx, actor, in.ID, in.Action))
	})
	endpoint(s, auth.Consumer, op("list-service-revisions", http.MethodGet, "/services/{id}/revisions", "List a service's history"),
		func(ctx context.Context, actor auth.Actor, in *historyQuery) (*body[serviceHistory], error) {
			entries, err := s.services.History(ctx, actor, in.ID, in.Before)
			return answer(serviceHistory{entries}, err)
		})
	endpoint(s, auth.Consumer, op("get-service-revision", http.MethodGet, "/services/{id}/revisions/{number}", "Get a revision"), s.apiGetRevision)
	endpoint(s, auth.Consumer, op("reveal-secrets", http.MethodPost, "/services/{id}/reveal", "Reveal a service's secrets to its team, on the record"),
		func(ctx context.Context, actor auth.Actor, in *ByID) (*body[*service.Revealed], error) {
			return answer(s.services.Reveal(ctx, actor, in.ID))
		})
	endpoint(s, auth.Consumer, op("rename-service", http.MethodPut, "/services/{id}/name", "Rename a service"),
		func(ctx context.Context, actor auth.Actor, in *renameRequest) (*struct{}, error) {
			return nil, s.services.Rename(ctx, actor, in.ID, in.Body.Name)
		})
	endpoint(s, auth.Consumer, op("share-service", http.MethodPut, "/services/{id}/sharing", "Share a service's nodes with all teams, or stop"),
		func(ctx context.Context, actor auth.Actor, in *sharingRequest) (*struct{}, error) {
			return nil, s.services.Share(ctx, actor, in.ID, in.Body.Shared)
		})
}

func (s *Server) orderOf(ctx context.Context, actor auth.Actor, b orderBody) (o service.Order, err error) {
	o = service.Order{Item: b.Item, Version: b.Version, Name: b.Name, Team: b.Team, Target: b.Target, Shared: b.Shared, Preset: b.Preset, Inputs: plan.Values(b.Inputs), Choices: b.Choices}
	if b.Draft != "" {
		o.Draft, err = s.draftSource(ctx, actor, b.Draft)
	}
	return o, err
}

func (s *Server) apiOrder(ctx context.Context, actor auth.Actor, in *orderRequest) (*orderedService, error) {
	o, err := s.orderOf(ctx, actor, in.Body)
	if err != nil {
		return nil, err
	}
	o.Key = in.Key
	stored, err := s.services.Order(ctx, actor, o)
	if err != nil {
		return nil, err
	}
	return &orderedService{Location: apiPrefix + stored.Link(), Replayed: stored.Repeated, Body: stored.Service}, nil
}

func (s *Server) apiPreviewOrder(ctx context.Context, actor auth.Actor, in *body[orderBody]) (*body[servicePreview], error) {
	o, err := s.orderOf(ctx, actor, in.Body)
	if err != nil {
		return nil, err
	}
	return previewOf(s.services.PreviewOrder(ctx, actor, o))
}

func previewOf(p *service.Proposal, err error) (*body[servicePreview], error) {
	if err != nil {
		return nil, err
	}
	preview := servicePreview{State: string(p.Service.State), Version: p.Service.Version, Inputs: tosca.Plain(p.Inputs()), Plan: p.Plan(), Difference: p.Difference()}
	preview.Notes, preview.Losses = p.Notes, p.Losses
	for _, first := range p.First {
		preview.First = append(preview.First, first.Service.Item)
	}
	return answer(preview, nil)
}

func (s *Server) apiListServices(ctx context.Context, actor auth.Actor, filter *service.Filter) (*body[serviceList], error) {
	page, next, err := s.services.List(ctx, actor, *filter)
	return answer(serviceList{page, next}, err)
}

func (s *Server) apiExportServices(ctx context.Context, actor auth.Actor, filter *service.Filter) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(response huma.Context) {
		response.SetHeader(echo.HeaderContentType, csvType)
		if err := s.writeServices(ctx, actor, *filter, response.BodyWriter()); err != nil {
			showError(err, humaecho.UnwrapV4(response))
		}
	}}, nil
}

func (s *Server) apiGetService(ctx context.Context, actor auth.Actor, in *ByID) (*body[wholeService], error) {
	found, err := s.services.Get(ctx, actor, in.ID)
	if err != nil {
		return nil, err
	}
	now := found.Current
	whole := wholeService{Service: found.Service, Preset: now.Preset, Inputs: now.Inputs, Outputs: found.Outputs(), Plan: found.Plan(), Deployment: found.Deployment}
	if whole.Notices, err = s.services.Notices(ctx, actor, found); err != nil {
		return nil, err
	}
	whole.Dependants, err = s.inventory.DependantsOf(ctx, actor, found.ID)
	return answer(whole, err)
}

func (s *Server) apiGetRevision(ctx context.Context, actor auth.Actor, in *revisionQuery) (*body[wholeRevision], error) {
	r, difference, err := s.services.Revision(ctx, actor, in.ID, in.Number)
	if err != nil {
		return nil, err
	}
	return answer(wholeRevision{Entry: r.Entry, Inputs: r.Inputs, Plan: r.Plan, Difference: difference}, nil)
}

func (s *Server) changeOf(ctx context.Context, actor auth.Actor, in *changeRequest) (c service.Change, err error) {
	b := in.Body
	c = service.Change{Kind: b.Kind, Revision: b.Revision, Version: b.Version, To: b.To, Preset: b.Preset, Inputs: plan.Values(b.Inputs), Choices: b.Choices, Key: in.Key}
	c.AcceptLosses = b.AcceptLosses
	if b.Draft != "" {
		c.Draft, err = s.draftSource(ctx, actor, b.Draft)
	}
	return c, err
}

func (s *Server) apiChange(ctx context.Context, actor auth.Actor, in *changeRequest) (*body[service.Service], error) {
	c, err := s.changeOf(ctx, actor, in)
	if err != nil {
		return nil, err
	}
	return changed(s.services.Change(ctx, actor, in.ID, c))
}

func changed(stored *service.Detail, err error) (*body[service.Service], error) {
	if err != nil {
		return nil, err
	}
	return answer(stored.Service, nil)
}

func (s *Server) apiPreviewChange(ctx context.Context, actor auth.Actor, in *changeRequest) (*body[servicePreview], error) {
	c, err := s.changeOf(ctx, actor, in)
	if err != nil {
		return nil, err
	}
	return previewOf(s.services.PreviewChange(ctx, actor, in.ID, c))
}

func (s *Server) apiRemoveService(ctx context.Context, actor auth.Actor, in *removalRequest) (*body[service.Service], error) {
	found, err := s.services.Get(ctx, actor, in.ID)
	if err != nil || !found.Current.ShouldExist {
		return changed(found, err)
	}
	return changed(s.services.Change(ctx, actor, in.ID, service.Change{Kind: service.KindRemove, Revision: cmp.Or(in.Revision, found.Revision), Key: in.Key}))
}
