package web

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"libretto/catalog/service"
	"libretto/internal/auth"
)

type translationQuery struct {
	ByID
	Kind string `path:"kind" enum:"heat,kubernetes"`
}

// ItemVersion names a version of an item. It is exported, as huma reads only such embedded types.
type ItemVersion struct {
	Item    string `path:"item"`
	Version string `query:"version" doc:"By default, the current one."`
}

type itemTranslationQuery struct {
	ItemVersion
	Kind string `path:"kind" enum:"heat,kubernetes"`
}

type fitList struct {
	Targets []service.Fit `json:"targets"`
}

func (s *Server) translationAPI() {
	op := func(id, path, summary string) huma.Operation {
		return huma.Operation{OperationID: id, Method: http.MethodGet, Path: path, Summary: summary}
	}
	translate := func(ctx context.Context, actor auth.Actor, find subjectFinder, id, version, kindName string) (*body[*service.Preview], error) {
		sub, kind, err := s.subjectAndKind(ctx, actor, find, id, version, kindName)
		if err != nil {
			return nil, err
		}
		return answer(sub.translate(kind))
	}
	fits := func(sub *subject, err error) (*body[fitList], error) {
		if err != nil {
			return nil, err
		}
		all, err := sub.fits()
		return answer(fitList{all}, err)
	}
	endpoint(s, auth.Designer, op("translate-draft", "/drafts/{id}/translations/{kind}", "Get a draft as a Heat template or as manifests"),
		func(ctx context.Context, actor auth.Actor, in *translationQuery) (*body[*service.Preview], error) {
			return translate(ctx, actor, s.draftSubject, in.ID, "", in.Kind)
		})
	endpoint(s, auth.Designer, op("translate-item", "/items/{item}/translations/{kind}", "Get an item as a Heat template or as manifests"),
		func(ctx context.Context, actor auth.Actor, in *itemTranslationQuery) (*body[*service.Preview], error) {
			return translate(ctx, actor, s.itemSubject, in.Item, in.Version, in.Kind)
		})
	endpoint(s, auth.Consumer, op("translate-service", "/services/{id}/translations/{kind}", "Get a service as a Heat template or as manifests"),
		func(ctx context.Context, actor auth.Actor, in *translationQuery) (*body[*service.Preview], error) {
			return translate(ctx, actor, s.serviceSubject, in.ID, "", in.Kind)
		})
	endpoint(s, auth.Designer, op("list-draft-targets", "/drafts/{id}/targets", "See which of the caller's targets can realise a draft"),
		func(ctx context.Context, actor auth.Actor, in *ByID) (*body[fitList], error) {
			return fits(s.draftSubject(ctx, actor, in.ID, ""))
		})
	endpoint(s, auth.Consumer, op("list-item-targets", "/items/{item}/targets", "See which of the caller's targets can realise an item"),
		func(ctx context.Context, actor auth.Actor, in *ItemVersion) (*body[fitList], error) {
			return fits(s.itemSubject(ctx, actor, in.Item, in.Version))
		})
}
