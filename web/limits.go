package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/labstack/echo/v4"

	"libretto/internal/fault"
)

// The time that each stage of a request may take.
const (
	headerTime = 10 * time.Second
	bodyTime   = 30 * time.Second // for the headers and a small body together
	uploadTime = 5 * time.Minute
	queueTime  = time.Second
	workTime   = 90 * time.Second // until the answer begins
	answerTime = 5 * time.Minute  // from then on
	idleTime   = 2 * time.Minute
)

const (
	maxHeader = 64 << 10
	// maxSmallBody is the size past which a body is an upload.
	maxSmallBody = 64 << 10
)

// How many requests of each kind are served at a time.
const (
	defaultMaxRequests = 256
	maxUploads         = 16
	maxSignIns         = 128
	maxSockets         = 2000
)

var (
	errBusy    = fault.New(fault.Unavailable, "The portal has too much to do just now. Try again in a moment.")
	errTooSlow = fault.New(fault.Unavailable, "The portal took too long to answer. If you were changing something, see whether it has changed before you try again.")
)

// HTTPServer returns a server with the portal's limits on connections, and no handler yet.
func HTTPServer() *http.Server {
	return &http.Server{
		MaxHeaderBytes:    maxHeader,
		ReadHeaderTimeout: headerTime, ReadTimeout: bodyTime, WriteTimeout: answerTime, IdleTimeout: idleTime,
	}
}

// A lane lets a number of requests in at a time, and as many again wait for a moment.
type lane struct {
	places  chan struct{}
	waiting atomic.Int64
	refused *metrics.Counter
}

func newLane(set *metrics.Set, name string, size int) *lane {
	labels := fmt.Sprintf("{lane=%q}", name)
	l := &lane{places: make(chan struct{}, size), refused: set.NewCounter("libretto_http_requests_refused_total" + labels)}
	set.NewGauge("libretto_http_requests_in_flight"+labels, l.inFlight)
	set.NewGauge("libretto_http_requests_waiting"+labels, func() float64 { return float64(l.waiting.Load()) })
	return l
}

func (l *lane) inFlight() float64 { return float64(len(l.places)) }

func (l *lane) enter(ctx context.Context) error {
	select {
	case l.places <- struct{}{}:
		return nil
	default:
	}
	defer l.waiting.Add(-1)
	if l.waiting.Add(1) <= int64(cap(l.places)) {
		select {
		case l.places <- struct{}{}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(queueTime):
		}
	}
	l.refused.Inc()
	return errBusy
}

func (l *lane) leave() { <-l.places }

// lanes keeps apart the kinds of request that stay long, so that they hold up only their like.
type lanes struct{ requests, uploads, signIns, sockets *lane }

func newLanes(set *metrics.Set, maxRequests int) lanes {
	return lanes{
		requests: newLane(set, "requests", cmp.Or(maxRequests, defaultMaxRequests)),
		uploads:  newLane(set, "uploads", maxUploads),
		signIns:  newLane(set, "sign-ins", maxSignIns),
		sockets:  newLane(set, "sockets", maxSockets),
	}
}

// admit refuses what the portal has no room for, and limits the time of the rest. A request has
// its place only while it is worked on, and not while a slow client sends it or takes the answer.
func (s *Server) admit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if isProbeOrFile(c) || c.Path() == metricsPath {
			ctx, cancel := context.WithTimeoutCause(c.Request().Context(), workTime, errTooSlow)
			defer cancel()
			c.SetRequest(c.Request().WithContext(ctx))
			return next(c)
		} else if isSocket(c) {
			return s.admitSocket(c, next)
		}
		small, err := receiveSmallBody(c.Request())
		if err != nil {
			return err
		}
		// A deadline fails to be set only on a connection that is closed, which reading and writing find out.
		connection, lane, patience := http.NewResponseController(c.Response().Writer), s.lanes.requests, workTime
		if !small {
			lane, patience = s.lanes.uploads, uploadTime+workTime
			_ = connection.SetReadDeadline(time.Now().Add(uploadTime))
			_ = connection.SetWriteDeadline(time.Now().Add(patience + answerTime))
		} else if strings.HasPrefix(c.Path(), signInPath) {
			lane = s.lanes.signIns
		}
		if err := lane.enter(c.Request().Context()); err != nil {
			return err
		}
		ctx, cancel := context.WithCancelCause(c.Request().Context()) // its parent ends with the request
		limit := time.AfterFunc(patience, func() { cancel(errTooSlow) })
		worked := sync.OnceFunc(func() {
			limit.Stop()
			lane.leave()
			_ = connection.SetWriteDeadline(time.Now().Add(answerTime))
		})
		defer worked()
		c.Response().Before(worked)
		c.SetRequest(c.Request().WithContext(ctx))
		return next(c)
	}
}

func isSocket(c echo.Context) bool { return c.IsWebSocket() && strings.HasSuffix(c.Path(), "/live") }

// admitSocket ends the socket's context when the portal closes its sockets.
func (s *Server) admitSocket(c echo.Context, next echo.HandlerFunc) error {
	ctx, cancel := context.WithCancelCause(c.Request().Context())
	defer cancel(nil)
	if s.closing.Err() != nil {
		return errStopping
	} else if err := s.lanes.sockets.enter(ctx); err != nil {
		return err
	}
	defer s.lanes.sockets.leave()
	defer context.AfterFunc(s.closing, func() { cancel(errStopping) })()
	c.SetRequest(c.Request().WithContext(ctx))
	return next(c)
}

// receiveSmallBody takes a request's body into memory, unless it is an upload. Either way it can then be read as usual.
func receiveSmallBody(r *http.Request) (small bool, err error) {
	if r.ContentLength == 0 || r.ContentLength > maxSmallBody {
		return r.ContentLength == 0, nil
	}
	start, err := io.ReadAll(io.LimitReader(r.Body, maxSmallBody+1))
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return false, &Problem{Status: http.StatusRequestTimeout, Detail: "The request took too long to arrive. Check your connection, and try again."}
	} else if err != nil {
		return false, &Problem{Status: http.StatusBadRequest, Detail: bodyCutShort}
	}
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), r.Body), r.Body}
	return len(start) <= maxSmallBody, nil
}
