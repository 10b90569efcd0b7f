package web

import (
	"bytes"
	"context"
	"errors"
	"mime"
	"net/http"
	"path"

	"github.com/danielgtaylor/huma/v2"

	"libretto/catalog"
	"libretto/designer"
	"libretto/designer/edit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

type draftRequest[T any] struct {
	ByID
	Body T
}

type draftUpload struct {
	Name    string `query:"name" doc:"By default the template's own."`
	File    string `query:"file" doc:"The file name of a single template."`
	Team    string `query:"team" doc:"One of your teams, to limit the draft to."`
	RawBody []byte `contentType:"application/octet-stream"`
}

type draftList struct {
	Drafts []designer.Draft `json:"drafts"`
	More   bool             `json:"more"`
}

type draftDetails struct {
	designer.Draft
	Entry     string                `json:"entry"`
	Files     map[string]int        `json:"files" doc:"The size of each file."`
	Positions map[string]edit.Point `json:"positions,omitempty"`
	Problems  []tosca.Problem       `json:"problems"`
	Missing   []string              `json:"missing,omitempty" doc:"The imports that neither the draft nor the library has."`
}

type draftSourceQuery struct {
	ByID
	File string `query:"file" doc:"Another file of the draft than its entry template."`
}

type draftFile struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

type draftSubmission struct {
	Item    string `json:"item" doc:"The item's slug. A new one makes a new item."`
	Version string `json:"version,omitempty" doc:"By default the number that the catalog proposes."`
	Notes   string `json:"notes,omitempty" doc:"Release notes, in Markdown."`
}

type draftHistoryQuery struct {
	ByID
	Before int64 `query:"before" doc:"Only steps before this revision."`
}

type draftHistory struct {
	Steps []designer.Step `json:"steps"`
	More  bool            `json:"more"`
}

type draftComparisonQuery struct {
	ByID
	From int64 `query:"from" required:"true"`
	To   int64 `query:"to" required:"true"`
}

func (s *Server) draftAPI() {
	get := func(id, path, summary string) huma.Operation {
		return huma.Operation{OperationID: id, Method: http.MethodGet, Path: path, Summary: summary}
	}
	post := func(id, path, summary string, status int) huma.Operation {
		return huma.Operation{OperationID: id, Method: http.MethodPost, Path: path, Summary: summary, DefaultStatus: status, MaxBodyBytes: csar.MaxSize}
	}
	endpoint(s, auth.Designer, get("list-drafts", "/drafts", "List drafts"), s.apiListDrafts)
	endpoint(s, auth.Designer, post("create-draft", "/drafts", "Start a draft from a template or a CSAR", http.StatusCreated), s.apiCreateDraft)
	endpoint(s, auth.Designer, post("clone-draft", "/drafts/clone", "Clone a version or a draft", http.StatusCreated),
		func(ctx context.Context, actor auth.Actor, in *body[designer.Source]) (*body[designer.Draft], error) {
			return answer(s.drafts.Clone(ctx, actor, in.Body))
		})
	endpoint(s, auth.Designer, get("get-draft", "/drafts/{id}", "Describe a draft, with its files and problems"), s.apiGetDraft)
	endpoint(s, auth.Designer, huma.Operation{OperationID: "configure-draft", Method: http.MethodPut, Path: "/drafts/{id}", Summary: "Rename a draft, or change who edits it"},
		func(ctx context.Context, actor auth.Actor, in *draftRequest[designer.Settings]) (*body[designer.Draft], error) {
			return answer(s.drafts.Configure(ctx, actor, in.ID, in.Body))
		})
	endpoint(s, auth.Designer, huma.Operation{OperationID: "delete-draft", Method: http.MethodDelete, Path: "/drafts/{id}", Summary: "Delete a draft"},
		func(ctx context.Context, actor auth.Actor, in *ByID) (*struct{}, error) {
			return nil, s.drafts.Delete(ctx, actor, in.ID)
		})
	endpoint(s, auth.Designer, get("get-draft-source", "/drafts/{id}/source", "Get the bytes of the entry template"), s.apiDraftSource)
	endpoint(s, auth.Designer, get("get-draft-archive", "/drafts/{id}/csar", "Get a draft as a CSAR"), s.apiDraftArchive)
	endpoint(s, auth.Designer, post("edit-draft", "/drafts/{id}/edits", "Carry out an operation", http.StatusOK), s.apiEditDraft)
	endpoint(s, auth.Designer, post("submit-draft", "/drafts/{id}/submit", "Submit a draft for review", http.StatusCreated), s.apiSubmitDraft)
	endpoint(s, auth.Designer, get("get-draft-history", "/drafts/{id}/history", "List a draft's steps"),
		func(ctx context.Context, actor auth.Actor, in *draftHistoryQuery) (*body[draftHistory], error) {
			steps, more, err := s.drafts.History(ctx, actor, in.ID, in.Before)
			return answer(draftHistory{Steps: steps, More: more}, err)
		})
	endpoint(s, auth.Designer, get("compare-draft", "/drafts/{id}/compare", "Compare two revisions"),
		func(ctx context.Context, actor auth.Actor, in *draftComparisonQuery) (*body[*designer.Comparison], error) {
			return answer(s.drafts.Compare(ctx, actor, in.ID, in.From, in.To))
		})
	endpoint(s, auth.Designer, get("get-draft-origin", "/drafts/{id}/origin", "Compare a clone with its origin"),
		func(ctx context.Context, actor auth.Actor, in *ByID) (*body[*designer.Lineage], error) {
			return answer(s.drafts.Lineage(ctx, actor, in.ID))
		})
	endpoint(s, auth.Designer, post("merge-draft", "/drafts/{id}/merge", "Take in the origin's newer edition", http.StatusOK),
		func(ctx context.Context, actor auth.Actor, in *draftRequest[designer.MergeRequest]) (*body[designer.Result], error) {
			return answer(s.drafts.Merge(ctx, actor, in.ID, in.Body))
		})
}

func (s *Server) apiListDrafts(ctx context.Context, actor auth.Actor, in *designer.Query) (*body[draftList], error) {
	drafts, more, err := s.drafts.List(ctx, actor, *in)
	return answer(draftList{Drafts: append([]designer.Draft{}, drafts...), More: more}, err)
}

func (s *Server) apiCreateDraft(ctx context.Context, actor auth.Actor, in *draftUpload) (*body[designer.Draft], error) {
	// The body's buffer goes back to a pool when the request ends.
	upload, err := designer.ReadUpload(in.File, bytes.Clone(in.RawBody))
	if err != nil {
		return nil, err
	}
	upload.Name, upload.Team = in.Name, in.Team
	return answer(s.drafts.Create(ctx, actor, upload))
}

func (s *Server) apiGetDraft(ctx context.Context, actor auth.Actor, in *ByID) (*body[draftDetails], error) {
	snapshot, err := s.drafts.Open(ctx, actor, in.ID)
	if err != nil {
		return nil, err
	}
	details := draftDetails{
		Draft: snapshot.Draft, Entry: snapshot.Bundle.Entry, Files: map[string]int{}, Positions: snapshot.Positions,
		Problems: append([]tosca.Problem{}, snapshot.Template.Problems...), Missing: snapshot.Missing,
	}
	for name, content := range snapshot.Bundle.Files {
		details.Files[name] = len(content)
	}
	return answer(details, nil)
}

func newDraftFile(name, contentType string, content []byte) *draftFile {
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)})
	return &draftFile{ContentType: contentType, Disposition: disposition, Body: content}
}

func (s *Server) apiDraftSource(ctx context.Context, actor auth.Actor, in *draftSourceQuery) (*draftFile, error) {
	snapshot, err := s.drafts.Open(ctx, actor, in.ID)
	if err != nil {
		return nil, err
	}
	if in.File == "" {
		return newDraftFile(snapshot.Bundle.Entry, "application/yaml", snapshot.Source()), nil
	}
	content, ok := snapshot.Bundle.Files[in.File]
	if !ok {
		return nil, fault.New(fault.NotFound, "The draft has no file %q.", in.File)
	}
	return newDraftFile(in.File, "application/octet-stream", content), nil
}

type draftArchiveRequest struct {
	ByID
	Format string `query:"format" enum:"zip,tgz" default:"zip"`
}

func (s *Server) apiDraftArchive(ctx context.Context, actor auth.Actor, in *draftArchiveRequest) (*draftFile, error) {
	snapshot, err := s.drafts.Open(ctx, actor, in.ID)
	if err != nil {
		return nil, err
	}
	archive, err := snapshot.Archive(in.Format)
	if err != nil {
		return nil, err
	}
	return newDraftFile(archive.Name, archive.MediaType, archive.Content), nil
}

// refusedEdit is a Problem that also has the code of the refusal.
type refusedEdit struct {
	*Problem
	Code string `json:"code"`
}

func (s *Server) apiEditDraft(ctx context.Context, actor auth.Actor, in *draftRequest[edit.Op]) (*body[designer.Result], error) {
	result, err := s.drafts.Apply(ctx, actor, in.ID, in.Body)
	if refusal, ok := errors.AsType[*edit.Refusal](err); ok {
		return nil, refusedEdit{Problem: problemOf(ctx, err), Code: refusal.Code}
	}
	return answer(result, err)
}

func (s *Server) apiSubmitDraft(ctx context.Context, actor auth.Actor, in *draftRequest[draftSubmission]) (*body[*catalog.Version], error) {
	submission, err := s.drafts.Submission(ctx, actor, in.ID)
	if err != nil {
		return nil, err
	}
	submission.Item, submission.Version, submission.Notes = in.Body.Item, in.Body.Version, in.Body.Notes
	return answer(s.catalog.Submit(ctx, actor, submission))
}
