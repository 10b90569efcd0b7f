package web

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/static"
)

const (
	livenessPath  = "/healthz"
	readinessPath = "/readyz"
	metricsPath   = "/metrics"

	// probeTime is how long a probe or a scrape waits for the database.
	probeTime = 3 * time.Second
)

var (
	errStopping   = fault.New(fault.Unavailable, "The portal is stopping. Try again in a moment.")
	errNoDatabase = fault.New(fault.Unavailable, "The portal cannot use its database.")
)

func (s *Server) probeRoutes() {
	s.get(livenessPath, anyone, sayOK)
	s.get(readinessPath, anyone, s.showReadiness)
	s.get(metricsPath, auth.Admin, echo.WrapHandler(s.Metrics()))
}

// isProbeOrFile reports whether a request is one that is answered alike for everyone, however busy the portal is.
func isProbeOrFile(c echo.Context) bool {
	return c.Path() == livenessPath || c.Path() == readinessPath || strings.HasPrefix(c.Path(), static.Prefix)
}

func sayOK(c echo.Context) error { return c.String(http.StatusOK, "ok\n") }

func (s *Server) showReadiness(c echo.Context) error {
	if s.draining.Load() {
		return errStopping
	}
	ctx, cancel := context.WithTimeout(c.Request().Context(), probeTime)
	defer cancel()
	if err := s.db.Ready(ctx); err != nil {
		return fmt.Errorf("%w (%w)", errNoDatabase, err)
	}
	return sayOK(c)
}

// Drain makes the portal say that it is not ready, so that a load balancer turns to others. It still answers requests.
func (s *Server) Drain() { s.draining.Store(true) }

// CloseSockets closes the editors' WebSockets, refuses new ones, and waits for them to
// end or for ctx. The server's own shutdown knows nothing of them. Call it once.
func (s *Server) CloseSockets(ctx context.Context) {
	s.closeSockets()
	// When every place has been taken here, no socket has one.
	for range cap(s.lanes.sockets.places) {
		select {
		case s.lanes.sockets.places <- struct{}{}:
		case <-ctx.Done():
			return
		}
	}
}
