package web

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"libretto/internal/fault"
	"libretto/internal/logs"
)

// statusClientGone is what nginx and others log for a request whose sender did not wait for the answer.
const statusClientGone = 499

// An exchange gathers what the log will say about a request.
type exchange struct {
	user string
	// failure is an error that is not the caller's doing. The caller's own are not logged: they may quote what was sent.
	failure error
	// cutShort is set if the failure came after a part of the answer had been sent.
	cutShort bool
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// observe gives a request its id, and at its end writes one line of the log and counts it.
func (s *Server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began, id, e := time.Now(), requestID(c.Request()), &exchange{}
		ctx := context.WithValue(logs.WithRequestID(c.Request().Context(), id), exchangeKey{}, e)
		c.SetRequest(c.Request().WithContext(ctx))
		c.Response().Header().Set(echo.HeaderXRequestID, id)
		c.Response().Before(func() {
			if c.Response().Status == http.StatusServiceUnavailable {
				c.Response().Header().Set(echo.HeaderRetryAfter, retryAfter)
			}
		})
		if err := next(c); err != nil {
			showError(err, c)
		}

		status, took := c.Response().Status, time.Since(began)
		switch {
		case isSocket(c) && status == http.StatusOK:
			status = http.StatusSwitchingProtocols
		case e.failure != nil && ctx.Err() != nil:
			status = statusClientGone
		}
		method, route := routeOf(c)
		s.countRequest(method, route, status, took)
		if level := e.level(c, status); slog.Default().Enabled(ctx, level) {
			attrs := []slog.Attr{
				slog.String("method", method), slog.String("route", route), slog.Int("status", status),
				slog.Float64("ms", float64(took.Microseconds())/1000), slog.Int64("bytes", c.Response().Size), slog.String("client", c.RealIP()),
			}
			if e.user != "" {
				attrs = append(attrs, slog.String("user", e.user))
			}
			if e.failure != nil {
				attrs = append(attrs, slog.String("error", e.failure.Error()))
			}
			slog.LogAttrs(ctx, level, "request", attrs...)
		}
		if e.cutShort {
			panic(http.ErrAbortHandler) // breaks the connection, so that half a file is not taken for the whole
		}
		return nil
	}
}

func (e *exchange) level(c echo.Context, status int) slog.Level {
	switch {
	case status == statusClientGone:
		return slog.LevelInfo
	case status == http.StatusServiceUnavailable || fault.Is(e.failure, fault.Unavailable):
		return slog.LevelWarn
	case e.failure != nil || status >= http.StatusInternalServerError:
		return slog.LevelError
	case isProbeOrFile(c) || c.Path() == metricsPath:
		return slog.LevelDebug
	default:
		return slog.LevelInfo
	}
}

// requestID takes the id that a proxy has given a request, if it is no more than an id.
func requestID(r *http.Request) string {
	const allowed = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_."
	if id := r.Header.Get(echo.HeaderXRequestID); len(id) >= 8 && len(id) <= 64 && strings.Trim(id, allowed) == "" {
		return id
	}
	return fmt.Sprintf("%016x", rand.Uint64())
}

// routeOf names a request by words of the portal's own. Its path and query may hold the secret
// of a link or the values of a form, and a method that the sender made up would be a new metric.
func routeOf(c echo.Context) (method, route string) {
	switch method = c.Request().Method; method {
	case http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions:
	default:
		method = "other"
	}
	if c.Path() == "" {
		return method, "none"
	}
	return method, c.Path()
}
