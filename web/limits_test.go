package web

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/labstack/echo/v4"

	"libretto/internal/auth"
	"libretto/static"
)

func TestLane(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, began := newLane(metrics.NewSet(), "test", 1), time.Now()
		enter := func(want error, after time.Duration) {
			if err := l.enter(t.Context()); err != want || time.Since(began) != after { //nolint:errorlint // it is not wrapped
				t.Errorf("%v after %v, want %v after %v", err, time.Since(began), want, after)
			}
		}
		enter(nil, 0)
		go enter(nil, queueTime/2)
		synctest.Wait()
		enter(errBusy, 0) // the queue is full
		time.Sleep(queueTime / 2)
		l.leave()
		synctest.Wait()
		enter(errBusy, queueTime/2+queueTime)
	})
}

func TestOverload(t *testing.T) {
	s := newSite(t)
	s.lanes.requests.places = make(chan struct{}, 1)
	working, finish := make(chan struct{}), make(chan struct{})
	s.get("/long", anyone, func(c echo.Context) error {
		close(working)
		<-finish
		return sayOK(c)
	})
	var long sync.WaitGroup
	long.Go(func() { s.send(anyone, "GET", "/long", "") })
	<-working

	if r := s.send(anyone, "GET", "/catalog", ""); r.Code != 503 || r.Header().Get("Retry-After") == "" || !strings.Contains(r.Body.String(), "<h1>Not available just now") {
		t.Errorf("a page: %d %v %s", r.Code, r.Header(), r.Body)
	}
	if r := s.send(auth.Admin, "POST", "/api/v1/teams", `{"name": "Shop"}`); r.Code != 503 || r.Header().Get("Content-Type") != problemType {
		t.Errorf("a call: %d %v %s", r.Code, r.Header(), r.Body)
	}
	for path, want := range map[string]string{
		"/healthz": "ok", "/readyz": "ok", static.Path("app.css"): "--accent",
		"/metrics": `libretto_http_requests_refused_total{lane="requests"} 2`,
	} {
		if r := s.send(auth.Admin, "GET", path, ""); r.Code != 200 || !strings.Contains(r.Body.String(), want) {
			t.Errorf("%s: %d %s", path, r.Code, r.Body)
		}
	}
	close(finish)
	long.Wait()
	if r := s.send(auth.Admin, "GET", "/api/v1/teams", ""); r.Code != 200 || strings.Contains(r.Body.String(), "Shop") {
		t.Errorf("afterwards: %d %s", r.Code, r.Body)
	}
}

// A stalledClient stops sending or receiving, until it is let go.
type stalledClient struct {
	*httptest.ResponseRecorder
	stalled, letGo chan struct{}
}

func (c stalledClient) Write([]byte) (int, error) { return c.Read(nil) }

func (c stalledClient) Read([]byte) (int, error) {
	select {
	case c.stalled <- struct{}{}:
		<-c.letGo
	case <-c.letGo:
	}
	return 0, io.ErrUnexpectedEOF
}

func TestSlowClientsHoldUpNobody(t *testing.T) {
	s := newSite(t)
	s.lanes.requests.places = make(chan struct{}, 1)
	s.get("/download", anyone, func(c echo.Context) error {
		_ = sayOK(c)
		return nil
	})
	client := stalledClient{httptest.NewRecorder(), make(chan struct{}), make(chan struct{})}
	var slow sync.WaitGroup
	for _, sent := range []int{10, 2 * maxSmallBody} {
		request := httptest.NewRequest(http.MethodPost, "/api/v1/drafts", io.MultiReader(strings.NewReader(strings.Repeat("#", sent)), client))
		request.Header.Set("Authorization", "Bearer "+s.tokens[auth.Designer])
		slow.Go(func() {
			response := httptest.NewRecorder()
			if s.ServeHTTP(response, request); response.Code != http.StatusBadRequest {
				t.Errorf("a body that breaks off after %d bytes: %d %s", sent, response.Code, response.Body)
			}
		})
		<-client.stalled
	}
	slow.Go(func() { s.ServeHTTP(client, httptest.NewRequest(http.MethodGet, "/download", nil)) })
	<-client.stalled

	if r := s.send(auth.Consumer, "GET", "/catalog", ""); r.Code != http.StatusOK {
		t.Errorf("%d %s", r.Code, r.Body)
	}
	close(client.letGo)
	slow.Wait()
}

func TestTooLargeAFormIsRefusedUnread(t *testing.T) {
	s, response := newSite(t), httptest.NewRecorder()
	request := httptest.NewRequest(http.MethodPost, signInPath, iotest.ErrReader(io.ErrNoProgress))
	request.ContentLength = maxAnonymousForm + 1
	request.Header.Set("Content-Type", echo.MIMEApplicationForm)
	if s.ServeHTTP(response, request); response.Code != http.StatusRequestEntityTooLarge {
		t.Errorf("%d %s", response.Code, response.Body)
	}
}

func TestWorkHasADeadline(t *testing.T) {
	s := newSite(t)
	s.get("/hangs", anyone, func(c echo.Context) error {
		<-c.Request().Context().Done()
		return context.Canceled
	})
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		r := s.send(anyone, "GET", "/hangs", "")
		if time.Since(began) != workTime || r.Code != 503 || !strings.Contains(r.Body.String(), "<p>The portal took too long") {
			t.Errorf("after %v: %d %s", time.Since(began), r.Code, r.Body)
		}
	})
}
