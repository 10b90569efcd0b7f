package web

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"libretto/catalog/service"
	"libretto/internal/auth"
	"libretto/internal/target"
)

// censusAge is how long counts from the database serve, so that frequent scrapes cost no more than rare ones.
const censusAge = 10 * time.Second

type metrics struct {
	registry  *prometheus.Registry
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

func (s *Server) newMetrics() metrics {
	m := metrics{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "libretto_http_requests_total", Help: "Requests that have ended.",
		}, []string{"method", "route", "status"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "libretto_http_request_duration_seconds", Help: "The time from a request's headers to the end of its answer, without WebSockets.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, 1, 5, 30},
		}, []string{"method", "route"}),
	}
	gauge := func(name, help string, labels prometheus.Labels, value func() int) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 { return float64(value()) })
	}
	m.registry.MustRegister(m.requests, m.durations, newCensus(s.services),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		gauge("libretto_build_info", "Always 1, with the program's version.", prometheus.Labels{"version": s.config.Version}, func() int { return 1 }),
		gauge("libretto_editors", "Windows in which a draft is open.", nil, func() int { return len(s.lanes.sockets.places) }))
	for _, l := range []*lane{s.lanes.requests, s.lanes.uploads, s.lanes.signIns, s.lanes.sockets} {
		labels := prometheus.Labels{"lane": l.name}
		m.registry.MustRegister(
			gauge("libretto_http_requests_in_flight", "Requests that are being worked on.", labels, func() int { return len(l.places) }),
			gauge("libretto_http_requests_waiting", "Requests that wait for a place.", labels, func() int { return int(l.waiting.Load()) }),
			prometheus.NewCounterFunc(prometheus.CounterOpts{
				Name: "libretto_http_requests_refused_total", Help: "Requests that got a 503 because there was no place.", ConstLabels: labels,
			}, func() float64 { return float64(l.refused.Load()) }))
	}
	return m
}

func (m metrics) count(method, route string, status int, took time.Duration) {
	m.requests.WithLabelValues(method, route, strconv.Itoa(status)).Inc()
	if status != http.StatusSwitchingProtocols {
		m.durations.WithLabelValues(method, route).Observe(took.Seconds())
	}
}

// Metrics returns a handler that gives /metrics to whoever asks, and nothing else.
func (s *Server) Metrics() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET "+metricsPath, promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{DisableCompression: true}))
	return mux
}

// A census collects the metrics that are counted in the database.
type census struct {
	of                        *service.Services
	up, services, queue, late *prometheus.Desc

	mu    sync.Mutex
	last  service.Census
	taken time.Time
}

func newCensus(of *service.Services) *census {
	return &census{
		of:       of,
		up:       prometheus.NewDesc("libretto_database_up", "Whether the database could be read.", nil, nil),
		services: prometheus.NewDesc("libretto_services", "Services, by state.", []string{"state"}, nil),
		queue:    prometheus.NewDesc("libretto_deployments_queued", "Services on whose target there is work to do.", nil, nil),
		late:     prometheus.NewDesc("libretto_deployments_overdue", "Those whose next step is due, and not being taken.", nil, nil),
	}
}

func (c *census) Describe(to chan<- *prometheus.Desc) {
	for _, description := range []*prometheus.Desc{c.up, c.services, c.queue, c.late} {
		to <- description
	}
}

func (c *census) Collect(to chan<- prometheus.Metric) {
	gauge := func(description *prometheus.Desc, value int64, labels ...string) {
		to <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, float64(value), labels...)
	}
	counts, err := c.take()
	if err != nil {
		slog.Warn("services could not be counted for the metrics", "error", err)
		gauge(c.up, 0)
		return
	}
	gauge(c.up, 1)
	gauge(c.queue, counts.Queued)
	gauge(c.late, counts.Overdue)
	for _, state := range target.States() {
		gauge(c.services, counts.ByState[state], string(state))
	}
}

func (c *census) take() (service.Census, error) {
	ctx, cancel := context.WithTimeout(context.Background(), probeTime)
	defer cancel()
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.taken) > censusAge {
		counts, err := c.of.Census(ctx, auth.System())
		if err != nil {
			return counts, err
		}
		c.last, c.taken = counts, time.Now()
	}
	return c.last, nil
}
