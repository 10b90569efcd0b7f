package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"libretto/internal/fault"
	"libretto/internal/logs"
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
	Status    int          `json:"status"`
	Title     string       `json:"title"`
	Detail    string       `json:"detail" doc:"What is wrong, in words that can be shown to a person."`
	Errors    fault.Fields `json:"errors,omitempty" doc:"What is wrong with each field."`
	RequestID string       `json:"request_id,omitempty" doc:"With a status of 500 or more: what to look for in the log."`
}

const (
	problemType = "application/problem+json"
	// retryAfter is the number of seconds for which the sender of a 503 is asked to wait.
	retryAfter   = "2"
	bodyCutShort = "The request did not arrive whole. Try again."
)

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (*Problem) ContentType(string) string { return problemType }

// problemOf words an error for the caller, and notes for the log one that is not the caller's doing.
func problemOf(ctx context.Context, err error) *Problem {
	if cause := context.Cause(ctx); fault.Is(cause, fault.Unavailable) && fault.Is(err, fault.Internal) {
		err = fmt.Errorf("%w (%w)", cause, err) // the portal itself has stopped the request
	}
	status, detail := statusOf(err), fault.Message(err)
	if worded, ok := errors.AsType[*Problem](err); ok {
		status, detail = worded.Status, worded.Detail
	} else if routing, ok := errors.AsType[*echo.HTTPError](err); ok && routing.Code < http.StatusInternalServerError {
		status, detail = routing.Code, "This address does not take such a request."
		if status == http.StatusNotFound {
			detail = "There is nothing at this address."
		}
	}
	problem := &Problem{Status: status, Title: http.StatusText(status), Detail: detail, Errors: fault.FieldsOf(err)}
	if status >= http.StatusInternalServerError {
		exchangeOf(ctx).failure, problem.RequestID = err, logs.RequestID(ctx)
	}
	return problem
}

// showError answers scripts with a Problem, and people with a page.
func showError(err error, c echo.Context) {
	r := c.Request()
	if c.Response().Committed {
		e := exchangeOf(r.Context())
		e.failure, e.cutShort = err, true
		return
	}
	problem := problemOf(r.Context(), err)
	c.SetRequest(r.WithContext(context.WithoutCancel(r.Context()))) // a request that ran out of time gets its page too
	c.Response().Header().Del(echo.HeaderContentType)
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
		err = renderStatus(c, problem.Status, ui.ErrorPage(ui.Failure{
			Status: problem.Status, Message: problem.Detail, RequestID: problem.RequestID, Posted: r.Method == http.MethodPost,
		}))
	}
	if err != nil {
		slog.DebugContext(r.Context(), "the answer was not sent", "error", err)
	}
}

func wantsProblem(c echo.Context) bool {
	r := c.Request()
	fetched := r.Header.Get("Sec-Fetch-Dest") == "empty"
	return fetched || isFragment(c) || c.IsWebSocket() ||
		isProbeOrFile(c) || c.Path() == metricsPath ||
		strings.HasPrefix(r.URL.Path, "/api/") || strings.HasPrefix(r.Header.Get("Authorization"), "Bearer ")
}
