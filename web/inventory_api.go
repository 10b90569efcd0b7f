package web

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"libretto/catalog/inventory"
	"libretto/internal/auth"
	"libretto/internal/tosca/csar"
)

type nodeList struct {
	Nodes []inventory.Entry `json:"nodes"`
	Next  string            `json:"next,omitempty" doc:"The before of the next page."`
}

type registration struct {
	Name         string      `json:"name"`
	Type         string      `json:"type" example:"tosca.nodes.Database"`
	Library      string      `json:"library,omitempty" doc:"The library's entry that defines the type, unless it is of the Simple Profile."`
	Team         string      `json:"team,omitempty" doc:"The id or name of any team. By default, the caller's first."`
	Shared       bool        `json:"shared,omitempty"`
	Properties   exactValues `json:"properties,omitempty" doc:"A masked secret keeps its value."`
	Capabilities exactValues `json:"capabilities,omitempty" doc:"The properties of each capability, by its name."`
}

type replacement struct {
	ByID
	Body registration
}

type inventoryFile struct {
	Team    string `query:"team" doc:"The id or name of any team. By default, the caller's first."`
	Shared  bool   `query:"shared"`
	RawBody []byte `contentType:"application/octet-stream"`
}

type registeredNodes struct {
	IDs []string `json:"ids"`
}

func (s *Server) inventoryAPI() {
	endpoint(s, auth.Consumer, huma.Operation{
		OperationID: "list-inventory", Method: http.MethodGet, Path: "/inventory", Summary: "List the nodes of the caller's teams, and the shared ones",
	}, func(ctx context.Context, actor auth.Actor, filter *inventory.Filter) (*body[nodeList], error) {
		page, next, err := s.inventory.List(ctx, actor, *filter)
		return answer(nodeList{page, next}, err)
	})
	endpoint(s, auth.Consumer, huma.Operation{
		OperationID: "get-inventory-node", Method: http.MethodGet, Path: "/inventory/{id}", Summary: "Get a node with its allocations and dependants",
	}, func(ctx context.Context, actor auth.Actor, in *ByID) (*body[*inventory.Node], error) {
		return answer(s.inventory.Node(ctx, actor, in.ID))
	})
	endpoint(s, auth.Admin, huma.Operation{
		OperationID: "register-node", Method: http.MethodPost, Path: "/inventory", Summary: "Register an existing resource", DefaultStatus: http.StatusCreated,
	}, func(ctx context.Context, actor auth.Actor, in *body[registration]) (*body[*inventory.Node], error) {
		return answer(s.register(ctx, actor, "", in.Body))
	})
	endpoint(s, auth.Admin, huma.Operation{
		OperationID: "replace-node", Method: http.MethodPut, Path: "/inventory/{id}", Summary: "Replace a registered node",
	}, func(ctx context.Context, actor auth.Actor, in *replacement) (*body[*inventory.Node], error) {
		return answer(s.register(ctx, actor, in.ID, in.Body))
	})
	endpoint(s, auth.Admin, huma.Operation{
		OperationID: "register-file", Method: http.MethodPost, Path: "/inventory/files", Summary: "Register the nodes of a template or CSAR",
		DefaultStatus: http.StatusCreated, MaxBodyBytes: csar.MaxSize,
	}, func(ctx context.Context, actor auth.Actor, in *inventoryFile) (*body[registeredNodes], error) {
		ids, err := s.inventory.RegisterFile(ctx, actor, inventory.Owner{Team: in.Team, Shared: in.Shared}, "", in.RawBody)
		return answer(registeredNodes{ids}, err)
	})
	endpoint(s, auth.Admin, huma.Operation{
		OperationID: "share-node", Method: http.MethodPut, Path: "/inventory/{id}/sharing", Summary: "Share a registered node with all teams, or stop",
	}, func(ctx context.Context, actor auth.Actor, in *sharingRequest) (*struct{}, error) {
		return nil, s.inventory.ShareRegistered(ctx, actor, in.ID, in.Body.Shared)
	})
	endpoint(s, auth.Admin, huma.Operation{
		OperationID: "unregister-node", Method: http.MethodDelete, Path: "/inventory/{id}", Summary: "Remove a registered node",
	}, func(ctx context.Context, actor auth.Actor, in *ByID) (*struct{}, error) {
		return nil, s.inventory.Unregister(ctx, actor, in.ID)
	})
}

func (s *Server) register(ctx context.Context, actor auth.Actor, id string, r registration) (*inventory.Node, error) {
	kind, err := s.inventory.Kind(ctx, actor, r.Library, r.Type)
	if err != nil {
		return nil, err
	}
	id, err = s.inventory.Register(ctx, actor, inventory.Registration{
		ID: id, Name: r.Name, Owner: inventory.Owner{Team: r.Team, Shared: r.Shared}, Kind: kind, Values: inventory.Values(r.Properties, r.Capabilities),
	})
	if err != nil {
		return nil, err
	}
	return s.inventory.Node(ctx, actor, id)
}
