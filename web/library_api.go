package web

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"libretto/internal/auth"
	"libretto/internal/library"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

type libraryUpload struct {
	Name    string `query:"name" doc:"The profile name, path or URL by which templates import it. By default the profile that it declares."`
	Replace bool   `query:"replace" doc:"Whether it may take the place of another file with this name."`
	RawBody []byte `contentType:"application/octet-stream"`
}

type libraryFileDetail struct {
	library.Entry
	Problems []tosca.Problem `json:"problems"`
	Imports  library.Pins    `json:"imports"`
	UsedBy   []library.User  `json:"used_by"`
}

type typeSearch struct {
	Text   string `query:"q"`
	Kind   string `query:"kind" enum:"node,capability,relationship,data,artifact,interface,group,policy"`
	Source string `query:"source" doc:"The id of a library file or built-in profile."`
}

type typePath struct {
	Source string `path:"source"`
	Kind   string `path:"kind"`
	Name   string `path:"name"`
}

type hostPath struct {
	Host string `path:"host" doc:"A host's name, with its port if URLs name one."`
}

func (s *Server) libraryAPI() {
	endpoint(s, auth.Designer, huma.Operation{OperationID: "list-library-files", Method: http.MethodGet, Path: "/library/files", Summary: "List the library's files"},
		func(ctx context.Context, actor auth.Actor, _ *struct{}) (*body[[]library.Entry], error) {
			return answer(s.library.Entries(ctx, actor))
		})
	endpoint(s, auth.Designer, huma.Operation{OperationID: "add-library-file", Method: http.MethodPost, Path: "/library/files", Summary: "Upload a types file or an archive", DefaultStatus: http.StatusCreated, MaxBodyBytes: csar.MaxSize + 1},
		func(ctx context.Context, actor auth.Actor, in *libraryUpload) (*body[library.Entry], error) {
			return answer(s.library.Add(ctx, actor, library.Upload{Name: in.Name, Data: in.RawBody, Replace: in.Replace}))
		})
	endpoint(s, auth.Designer, huma.Operation{OperationID: "get-library-file", Method: http.MethodGet, Path: "/library/files/{id}", Summary: "Read a file's problems, and what uses it"},
		func(ctx context.Context, actor auth.Actor, in *ByID) (*body[libraryFileDetail], error) {
			source, users, err := s.libraryFile(ctx, actor, in.ID)
			if err != nil {
				return nil, err
			}
			return answer(libraryFileDetail{Entry: *source.Entry, Problems: source.Problems, Imports: source.Imports, UsedBy: users}, nil)
		})
	endpoint(s, auth.Designer, huma.Operation{OperationID: "remove-library-file", Method: http.MethodDelete, Path: "/library/files/{id}", Summary: "Remove a file"},
		func(ctx context.Context, actor auth.Actor, in *ByID) (*struct{}, error) {
			return nil, s.library.Remove(ctx, actor, in.ID)
		})

	endpoint(s, auth.Designer, huma.Operation{OperationID: "search-types", Method: http.MethodGet, Path: "/library/types", Summary: "Search the types"},
		func(ctx context.Context, actor auth.Actor, in *typeSearch) (*body[[]library.TypeRef], error) {
			found, err := s.library.Search(ctx, actor, library.Query(*in))
			refs := make([]library.TypeRef, len(found))
			for i, t := range found {
				refs[i] = t.Ref()
			}
			return answer(refs, err)
		})
	endpoint(s, auth.Designer, huma.Operation{OperationID: "get-type", Method: http.MethodGet, Path: "/library/types/{source}/{kind}/{name}", Summary: "Read a type, with all that it inherits"},
		func(ctx context.Context, actor auth.Actor, in *typePath) (*body[library.Definition], error) {
			found, err := s.library.Type(ctx, actor, in.Source, in.Kind, in.Name)
			if err != nil {
				return nil, err
			}
			return answer(found.Definition(), nil)
		})

	endpoint(s, auth.Admin, huma.Operation{OperationID: "list-hosts", Method: http.MethodGet, Path: "/library/hosts", Summary: "List the hosts from which imports are fetched"},
		func(ctx context.Context, actor auth.Actor, _ *struct{}) (*body[[]string], error) {
			return answer(s.library.Hosts(ctx, actor))
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "allow-host", Method: http.MethodPut, Path: "/library/hosts/{host}", Summary: "Fetch imports from a host"},
		func(ctx context.Context, actor auth.Actor, in *hostPath) (*struct{}, error) {
			return nil, s.library.AllowHost(ctx, actor, in.Host)
		})
	endpoint(s, auth.Admin, huma.Operation{OperationID: "forbid-host", Method: http.MethodDelete, Path: "/library/hosts/{host}", Summary: "Stop fetching from a host"},
		func(ctx context.Context, actor auth.Actor, in *hostPath) (*struct{}, error) {
			return nil, s.library.ForbidHost(ctx, actor, in.Host)
		})
}
