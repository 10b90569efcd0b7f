package web

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"libretto/catalog/targets"
	"libretto/internal/auth"
)

// TargetSettings is what can be said of a target at any time. It is exported, as huma reads only such embedded types.
type TargetSettings struct {
	Description string      `json:"description,omitempty"`
	Credentials string      `json:"credentials,omitempty" doc:"The text of a clouds.yaml or a kubeconfig. It is never given back."`
	Fields      cloudFields `json:"openstack,omitzero" doc:"In place of a clouds.yaml."`
}

func (b TargetSettings) of(name, kind string) (targets.Settings, error) {
	credentials, err := credentialsFrom(b.Credentials, nil, b.Fields)
	return targets.Settings{Name: name, Kind: kind, Description: b.Description, Credentials: credentials}, err
}

type newTarget struct {
	Name string `json:"name"`
	Kind string `json:"kind" enum:"heat,kubernetes"`
	TargetSettings
}

type targetQuery struct {
	Name string `path:"name"`
}

type targetChange struct {
	Name string `path:"name"`
	Body TargetSettings
}

type grantQuery struct {
	Name string `path:"name"`
	Team string `path:"team" doc:"Its id or name."`
}

type grantRequest struct {
	Name string `path:"name"`
	Team string `path:"team" doc:"Its id or name."`
	Body *targets.Scope
}

type targetList struct {
	Targets []*targets.Detail `json:"targets"`
}

func (s *Server) targetAPI() {
	op := func(id, method, path, summary string) huma.Operation {
		return huma.Operation{OperationID: id, Method: method, Path: "/targets" + path, Summary: summary}
	}
	endpoint(s, auth.Admin, op("list-targets", http.MethodGet, "", "List the targets"),
		func(ctx context.Context, actor auth.Actor, _ *struct{}) (*body[targetList], error) {
			all, err := s.targets.List(ctx, actor)
			return answer(targetList{all}, err)
		})
	add := op("add-target", http.MethodPost, "", "Add a target, and test it")
	add.DefaultStatus = http.StatusCreated
	endpoint(s, auth.Admin, add, func(ctx context.Context, actor auth.Actor, in *body[newTarget]) (*body[*targets.Detail], error) {
		settings, err := in.Body.of(in.Body.Name, in.Body.Kind)
		if err != nil {
			return nil, err
		}
		return answer(s.targets.Add(ctx, actor, settings))
	})
	endpoint(s, auth.Admin, op("get-target", http.MethodGet, "/{name}", "Get a target"),
		func(ctx context.Context, actor auth.Actor, in *targetQuery) (*body[*targets.Detail], error) {
			return answer(s.targets.Get(ctx, actor, in.Name))
		})
	endpoint(s, auth.Admin, op("change-target", http.MethodPut, "/{name}", "Set a target's description, and replace its credentials if any are given"),
		func(ctx context.Context, actor auth.Actor, in *targetChange) (*body[*targets.Detail], error) {
			settings, err := in.Body.of(in.Name, "")
			if err != nil {
				return nil, err
			}
			return answer(s.targets.Change(ctx, actor, settings))
		})
	endpoint(s, auth.Admin, op("test-target", http.MethodPost, "/{name}/test", "Test the connection, and read again what the target offers"),
		func(ctx context.Context, actor auth.Actor, in *targetQuery) (*body[*targets.Detail], error) {
			return answer(s.targets.Test(ctx, actor, in.Name))
		})
	endpoint(s, auth.Admin, op("remove-target", http.MethodDelete, "/{name}", "Remove a target that has no services"),
		func(ctx context.Context, actor auth.Actor, in *targetQuery) (*struct{}, error) {
			return nil, s.targets.Remove(ctx, actor, in.Name)
		})
	endpoint(s, auth.Admin, op("give-target", http.MethodPut, "/{name}/teams/{team}", "Give a target to a team"),
		func(ctx context.Context, actor auth.Actor, in *grantRequest) (*struct{}, error) {
			var scope targets.Scope
			if in.Body != nil {
				scope = *in.Body
			}
			return nil, s.targets.Give(ctx, actor, in.Name, in.Team, scope)
		})
	endpoint(s, auth.Admin, op("withdraw-target", http.MethodDelete, "/{name}/teams/{team}", "Withdraw a target from a team"),
		func(ctx context.Context, actor auth.Actor, in *grantQuery) (*struct{}, error) {
			return nil, s.targets.Withdraw(ctx, actor, in.Name, in.Team)
		})
}
