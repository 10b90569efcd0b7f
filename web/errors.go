package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"libretto/internal/fault"
	"libretto/views/ui"
)

func statusOf(err error) int {
	switch fault.KindOf(err) {
	case fault.Invalid:
		return http.StatusUnprocessableEntity
	case fault.Unauthenticated:
		return http.StatusUnauthorized
	case fault.Forbidden:
		return http.StatusForbidden
	case fault.NotFound:
		return http.StatusNotFound
	case fault.Conflict:
		return http.StatusConflict
	case fault.TooLarge:
		return http.StatusRequestEntityTooLarge
	case fault.TooOften:
		return http.StatusTooManyRequests
	case fault.Unavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}

// Problem is an error as the API sends it, in the form of RFC 9457.
type Problem struct {
	Status int          `json:"status"`
	Title  string       `json:"title"`
	Detail string       `json:"detail" doc:"What is wrong, in words that can be shown to a person."`
	Errors fault.Fields `json:"errors,omitempty" doc:"What is wrong with each field."`
}

const problemType = "application/problem+json"

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (*Problem) ContentType(string) string { return problemType }

// problemOf words an error for the caller, and logs one that is the server's own fault.
// The route is the pattern and not the path, which may hold the secret of a link.
func problemOf(ctx context.Context, route string, err error) *Problem {
	status, detail := statusOf(err), fault.Message(err)
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok && routing.Code < http.StatusInternalServerError {
		status, detail = routing.Code, "This address does not take such a request."
		if status == http.StatusNotFound {
			detail = "There is nothing at this address."
		}
	}
	if status == http.StatusInternalServerError && ctx.Err() == nil {
		slog.ErrorContext(ctx, "request failed", "route", route, "error", err)
	}
	return &Problem{Status: status, Title: http.StatusText(status), Detail: detail, Errors: fault.FieldsOf(err)}
}

// showError answers scripts with a Problem, and people with a page.
func showError(err error, c echo.Context) {
	r := c.Request()
	problem := problemOf(r.Context(), r.Method+" "+c.Path(), err)
	if c.Response().Committed {
		return
	}
	c.Response().Header().Del("Content-Disposition")
	signedOut := problem.Status == http.StatusUnauthorized
	switch {
	case wantsProblem(c):
		if signedOut {
			c.Response().Header().Set("WWW-Authenticate", "Bearer")
		}
		c.Response().Header().Set(echo.HeaderContentType, problemType)
		err = c.JSON(problem.Status, problem)
	case signedOut && r.Method == http.MethodGet && r.URL.Path != "/":
		err = redirect(c, signInPath+"?next="+url.QueryEscape(r.URL.RequestURI()), "")
	case signedOut:
		err = redirect(c, signInPath, "")
	default:
		err = renderStatus(c, problem.Status, ui.ErrorPage(problem.Status, problem.Detail))
	}
	if err != nil {
		slog.DebugContext(r.Context(), "the answer was not sent", "error", err)
	}
}

func wantsProblem(c echo.Context) bool {
	r := c.Request()
	fetched := r.Header.Get("Sec-Fetch-Dest") == "empty"
	return fetched || isFragment(c) || c.IsWebSocket() ||
		strings.HasPrefix(r.URL.Path, "/api/") || strings.HasPrefix(r.Header.Get("Authorization"), "Bearer ")
}
