package web

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"libretto/catalog/service"
	"libretto/internal/auth"
	"libretto/internal/target"
)

// censusAge is how long counts from the database serve, so that frequent scrapes cost no more than rare ones.
const censusAge = 10 * time.Second

var durationBuckets = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, 1, 5, 30}

// newMetrics returns the set to which lanes and requests add their own.
// Prometheus's own library would take a twentieth of the memory that an idle portal may have.
func (s *Server) newMetrics() *metrics.Set {
	metrics.ExposeMetadata(true)
	set := metrics.NewSet()
	set.NewGauge(fmt.Sprintf("libretto_build_info{version=%q}", s.config.Version), nil).Set(1)
	set.NewGauge("libretto_editors", func() float64 { return s.lanes.sockets.inFlight() })
	set.RegisterMetricsWriter((&census{of: s.services}).write)
	set.RegisterMetricsWriter(metrics.WriteProcessMetrics)
	set.RegisterMetricsWriter(metrics.WriteFDMetrics)
	return set
}

func (s *Server) countRequest(method, route string, status int, took time.Duration) {
	labels := fmt.Sprintf("method=%q,route=%q", method, route)
	s.metrics.GetOrCreateCounter(fmt.Sprintf(`libretto_http_requests_total{%s,status="%d"}`, labels, status)).Inc()
	if status != http.StatusSwitchingProtocols {
		s.metrics.GetOrCreatePrometheusHistogramExt("libretto_http_request_duration_seconds{"+labels+"}", durationBuckets).Update(took.Seconds())
	}
}

// Metrics returns a handler that gives /metrics to whoever asks, and nothing else.
func (s *Server) Metrics() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+metricsPath, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		s.metrics.WritePrometheus(w)
	})
	return mux
}

// A census has the metrics that are counted in the database.
type census struct {
	of *service.Services

	mu    sync.Mutex
	last  *metrics.Set
	taken time.Time
}

func (c *census) write(w io.Writer) {
	counts, err := c.take()
	if err != nil {
		metrics.WriteGaugeUint64(w, "libretto_database_up", 0)
		return
	}
	metrics.WriteGaugeUint64(w, "libretto_database_up", 1)
	counts.WritePrometheus(w)
}

func (c *census) take() (*metrics.Set, error) {
	ctx, cancel := context.WithTimeout(context.Background(), probeTime)
	defer cancel()
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.taken) < censusAge {
		return c.last, nil
	}
	counts, err := c.of.Census(ctx, auth.System())
	if err != nil {
		// logs.Failure would pass over running out of time.
		slog.Warn("services could not be counted for the metrics", "error", err)
		return nil, err
	}
	c.last, c.taken = metrics.NewSet(), time.Now()
	c.last.NewGauge("libretto_deployments_queued", nil).Set(float64(counts.Queued))
	c.last.NewGauge("libretto_deployments_overdue", nil).Set(float64(counts.Overdue))
	for _, state := range target.States() {
		c.last.NewGauge(fmt.Sprintf("libretto_services{state=%q}", state), nil).Set(float64(counts.ByState[state]))
	}
	return c.last, nil
}
