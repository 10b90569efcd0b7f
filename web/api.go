package web

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"libretto/internal/auth"
	"libretto/internal/tosca"
)

const apiPrefix = "/api/v1"

var useProblems = sync.OnceFunc(func() { huma.NewError = newProblem })

func newAPI(e *echo.Echo) huma.API {
	useProblems()
	config := huma.DefaultConfig("Libretto", "1")
	config.Info.Description = "Design TOSCA templates, publish them to a catalog, and order from it."
	// No page of documentation, as huma's comes from a CDN, and no "$schema" in answers.
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	format := huma.DefaultJSONFormat
	format.Unmarshal = func(data []byte, v any) error {
		return huma.DefaultJSONFormat.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), v)
	}
	// The last is the type that curl -d gives to whatever it sends.
	config.Formats = map[string]huma.Format{echo.MIMEApplicationJSON: format, "json": format, echo.MIMEApplicationForm: format}
	api := humaecho.NewV4(e, config)
	document := sync.OnceValues(api.OpenAPI().MarshalJSON)
	e.GET(apiPrefix+"/openapi.json", func(c echo.Context) error {
		text, err := document()
		if err != nil {
			return err
		}
		return c.JSONBlob(http.StatusOK, text)
	})
	return api
}

// schemaName puts the package before a type's name, since several packages have a Node or a Problem.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, pkg := huma.DefaultSchemaNamer(t, hint), path.Base(t.PkgPath())
	if t.PkgPath() == "" || pkg == "web" {
		return name
	}
	return pkg + "." + name
}

// newProblem words huma's own refusals. It leaves out the offending values, which may be secrets.
func newProblem(status int, message string, details ...error) huma.StatusError {
	if message == "cannot read request body" { // which huma takes for the server's fault
		status, message = http.StatusBadRequest, bodyCutShort
	}
	problem := &Problem{Status: status, Title: http.StatusText(status), Detail: message}
	for _, err := range details {
		if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			problem.Errors.Add(strings.TrimPrefix(detail.Location, "body."), "%s", detail.Message)
		}
	}
	switch {
	case status == http.StatusUnsupportedMediaType:
		problem.Detail = "Send the body as application/json."
	case status == http.StatusRequestEntityTooLarge:
		_, size, _ := strings.Cut(message, "limit=")
		problem.Detail = "The body is larger than the limit of " + size + "."
	case len(problem.Errors) > 0:
		first := problem.Errors[0]
		problem.Detail = "The request is not as the API describes it (" + first.Name + ": " + first.Message + ")."
	}
	return problem
}

// ByID is the input of an operation on one thing. It is exported, as huma reads only such embedded types.
type ByID struct {
	ID string `path:"id"`
}

// body is the input or output of an operation that is only a JSON body.
type body[T any] struct{ Body T }

// answer turns the results of a call into those of an operation.
func answer[T any](value T, err error) (*body[T], error) {
	if err != nil {
		return nil, err
	}
	return &body[T]{Body: value}, nil
}

// endpoint adds an operation to the API, for actors with the role. Its path is given without
// /api/v1, and its tag is by default the path's first part. An error of the handler is sent as a
// Problem, unless it is a huma.StatusError already.
func endpoint[I, O any](s *Server, role auth.Role, op huma.Operation, handler func(context.Context, auth.Actor, *I) (*O, error)) {
	if op.Tags == nil {
		op.Tags = []string{strings.Split(op.Path, "/")[1]}
	}
	if op.MaxBodyBytes == 0 {
		op.MaxBodyBytes = tosca.MaxFileSize
	}
	op.Path, op.BodyReadTimeout = apiPrefix+op.Path, uploadTime
	op.Description = strings.TrimSpace(op.Description + "\n\nNeeds the " + string(role) + " role, or a higher one.")
	// Checked before the body is read.
	op.Middlewares = append(op.Middlewares, func(ctx huma.Context, next func(huma.Context)) {
		if err := actorOf(ctx.Context()).Require(role); err != nil {
			showError(err, humaecho.UnwrapV4(ctx))
			return
		}
		next(ctx)
	})
	huma.Register(s.api, op, func(ctx context.Context, input *I) (*O, error) {
		output, err := handler(ctx, actorOf(ctx), input)
		if _, worded := errors.AsType[huma.StatusError](err); err != nil && !worded {
			return nil, problemOf(ctx, err)
		}
		return output, err
	})
}
