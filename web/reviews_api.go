package web

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"libretto/catalog"
	"libretto/catalog/change"
	"libretto/catalog/trial"
	"libretto/internal/auth"
	"libretto/internal/library"
)

// VersionPath names a version in a path of the API.
type VersionPath struct {
	Item    string `path:"item"`
	Version string `path:"version"`
}

// Findings are what the catalog has found out about a submission.
type Findings struct {
	Base    string         `json:"base,omitempty" doc:"The release with which it is compared."`
	Changes change.Changes `json:"changes"`
	Trials  trial.Report   `json:"trials"`
	Similar []string       `json:"similar" doc:"Other items that are near-identical."`
}

func findingsOf(base *catalog.Release, changes change.Changes, trials trial.Report, similar []*catalog.Item) Findings {
	f := Findings{Changes: append(change.Changes{}, changes...), Trials: trials, Similar: catalog.Slugs(similar)}
	if base != nil {
		f.Base = base.Version.Number
	}
	return f
}

type versionReview struct {
	catalog.Version
	Findings
	Files        []catalog.FileDiff `json:"files"`
	Pins         library.Pins       `json:"pins"`
	Conversation []catalog.Note     `json:"conversation"`
}

func (s *Server) reviewAPI() {
	const version = "/items/{item}/versions/{version}"
	endpoint(s, auth.Designer, huma.Operation{OperationID: "list-reviews", Method: http.MethodGet, Path: "/reviews", Summary: "List the open submissions"},
		func(ctx context.Context, actor auth.Actor, _ *struct{}) (*body[[]*catalog.Version], error) {
			return answer(s.catalog.Queue(ctx, actor))
		})
	endpoint(s, auth.Designer, huma.Operation{OperationID: "get-version", Method: http.MethodGet, Path: version, Summary: "Get a version with its changes, trials and conversation"},
		func(ctx context.Context, actor auth.Actor, in *VersionPath) (*body[versionReview], error) {
			r, err := s.catalog.Review(ctx, actor, in.Item, in.Version)
			if err != nil {
				return nil, err
			}
			return answer(versionReview{*r.Version, findingsOf(r.Base, r.Changes, r.Trials, r.Similar), r.Files, r.Pins, r.Notes}, nil)
		})

	type request struct {
		VersionPath
		Body *catalog.Verdict
	}
	for _, step := range []struct {
		path, summary string
		role          auth.Role
		action        catalog.Action
	}{
		{"approve", "Publish a submission", auth.Reviewer, catalog.Approved},
		{"request-changes", "Send a submission back, with a comment", auth.Reviewer, catalog.RequestChanges},
		{"withdraw", "Take a submission out of review", auth.Designer, catalog.Withdrew},
		{"comment", "Comment on a version", auth.Designer, catalog.Commented},
		{"deprecate", "Deprecate a version; the comment is the reason", auth.Designer, catalog.Deprecate},
		{"retire", "Retire a version; the comment is the reason", auth.Designer, catalog.Retire},
		{"reinstate", "Publish a deprecated or retired version again", auth.Designer, catalog.Reinstate},
	} {
		op := huma.Operation{OperationID: step.path + "-version", Method: http.MethodPost, Path: version + "/" + step.path, Summary: step.summary}
		endpoint(s, step.role, op, func(ctx context.Context, actor auth.Actor, in *request) (*body[*catalog.Version], error) {
			verdict := cmp.Or(in.Body, &catalog.Verdict{})
			if err := s.actOnReview(ctx, actor, step.action, in.Item, in.Version, *verdict); err != nil {
				return nil, err
			}
			r, err := s.catalog.Open(ctx, actor, in.Item, in.Version)
			if err != nil {
				return nil, err
			}
			return answer(r.Version, nil)
		})
	}
}
