package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/logs"
	"libretto/views/accounts"
)

// TestMain logs as a portal does by default, so that benchmarks pay for it, and shows only errors.
func TestMain(m *testing.M) {
	nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		panic(err)
	}
	slog.SetDefault(slog.New(slog.NewMultiHandler(
		logs.New(nowhere, logs.Text, slog.LevelInfo).Handler(), logs.New(os.Stderr, logs.Text, slog.LevelError).Handler())))
	m.Run()
}

type logLine struct {
	Level, Method, Route, Client, User, Error string
	Status                                    int
	ID                                        string `json:"request_id"`
}

// logged returns the one line that is logged while fn runs.
func logged(t *testing.T, fn func()) (line logLine, text string) {
	t.Helper()
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(logs.New(&log, logs.JSON, slog.LevelDebug))
	fn()
	if err := json.Unmarshal(log.Bytes(), &line); err != nil {
		t.Fatalf("%v in the log:\n%s", err, &log)
	}
	return line, log.String()
}

func TestLogAndMetricsNameRoutes(t *testing.T) {
	s := newSite(t)
	for _, c := range []struct {
		role         auth.Role
		method, path string
		want         logLine
	}{
		{auth.Consumer, "GET", "/items/hush/order?password=hush", logLine{Level: "INFO", Method: "GET", Route: "/items/:item/order", Status: 404, User: "consumer"}},
		{anyone, "GET", "/password/hush", logLine{Level: "INFO", Method: "GET", Route: "/password/:secret", Status: 404}},
		{anyone, "GET", "/hush", logLine{Level: "INFO", Method: "GET", Route: "none", Status: 404}},
		{anyone, "hush", "/catalog", logLine{Level: "INFO", Method: "other", Route: "/catalog", Status: 405}},
		{auth.Admin, "GET", "/readyz", logLine{Level: "DEBUG", Method: "GET", Route: "/readyz", Status: 200}},
	} {
		line, text := logged(t, func() { c.want.ID = s.send(c.role, c.method, c.path, "").Header().Get("X-Request-Id") })
		if c.want.Client = "192.0.2.1"; line != c.want || line.ID == "" || strings.Contains(text, "hush") {
			t.Errorf("%s %s is logged as %s", c.method, c.path, text)
		}
	}
	metrics := s.send(auth.Admin, "GET", "/metrics", "").Body.String()
	for _, want := range []string{
		`libretto_http_requests_total{method="GET",route="/password/:secret",status="404"} 1`,
		`libretto_http_request_duration_seconds_count{method="other",route="/catalog"} 1`,
		`libretto_http_requests_in_flight{lane="requests"} 0`,
		"libretto_database_up 1", `libretto_services{state="running"} 0`, "libretto_deployments_queued 0", "go_goroutines ",
	} {
		if !strings.Contains(metrics, want) || strings.Contains(metrics, "hush") {
			t.Fatalf("want %s, and no path, in:\n%s", want, metrics)
		}
	}
}

func TestRequestIDFromAProxy(t *testing.T) {
	s := newSite(t)
	for id, taken := range map[string]bool{
		"0f8fad5b-d9cb-469f-a165-70867728950e": true,
		"short":                                false,
		"abcd level=WARN abcd":                 false,
		"abcd<b>abcd":                          false,
		strings.Repeat("a", 65):                false,
	} {
		if got := s.send(anyone, "GET", "/healthz", "", "X-Request-Id", id).Header().Get("X-Request-Id"); (got == id) != taken || got == "" {
			t.Errorf("%q is answered with %q", id, got)
		}
	}
}

func TestFailuresCanBeFoundInTheLog(t *testing.T) {
	s := newSite(t)
	full := fmt.Errorf("%w: %w", fault.New(fault.Unavailable, "The disk is full."), errors.New("the cause"))
	s.get("/panics", anyone, func(echo.Context) error { panic("the cause") })
	s.get("/api/fails", anyone, func(echo.Context) error { return errors.New("the cause") })
	s.post("/lost", anyone, func(echo.Context) error { return full })
	s.post("/form", anyone, func(c echo.Context) error { return renderRefusal(c, full, accounts.Setup(submitted(c, full))) })
	for _, c := range []struct {
		method, path string
		status       int
		level, has   string
	}{
		{"GET", "/panics", 500, "ERROR", "<code>an-id-to-quote</code>"},
		{"GET", "/api/fails", 500, "ERROR", `"request_id":"an-id-to-quote"`},
		{"POST", "/lost", 503, "WARN", "The disk is full."},
		{"POST", "/form", 503, "WARN", `value="typed"`},
	} {
		var response *httptest.ResponseRecorder
		line, text := logged(t, func() { response = s.send(anyone, c.method, c.path, "name=typed", "X-Request-Id", "an-id-to-quote") })
		if body := response.Body.String(); response.Code != c.status || !strings.Contains(body, c.has) || strings.Contains(body, "the cause") {
			t.Errorf("%s: %d %s", c.path, response.Code, body)
		}
		if waits := response.Header().Get("Retry-After") != ""; waits != (c.status == 503) {
			t.Errorf("%s: the headers are %v", c.path, response.Header())
		}
		if line.Level != c.level || line.ID != "an-id-to-quote" || !strings.Contains(line.Error, "the cause") {
			t.Errorf("%s is logged as %s", c.path, text)
		}
	}
}

func TestHalfAnAnswerIsNotTakenForTheWhole(t *testing.T) {
	s := newSite(t)
	s.get("/half", anyone, func(c echo.Context) error {
		_, _ = c.Response().Write([]byte("the first rows"))
		c.Response().Flush()
		return errNoDatabase
	})
	server := httptest.NewServer(s)
	defer server.Close()
	response, err := server.Client().Get(server.URL + "/half")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if text, err := io.ReadAll(response.Body); err == nil {
		t.Errorf("%q was read without an error", text)
	}
}

func TestClientAddress(t *testing.T) {
	var config Config
	if err := json.Unmarshal([]byte(`["10.1.2.3/16", "::1"]`), &config.TrustedProxies); err != nil {
		t.Fatal(err)
	}
	address := config.clientAddress()
	for _, c := range []struct{ peer, forwarded, want string }{
		{"10.1.0.1:1", "203.0.113.7", "203.0.113.7"},
		{"[::1]:1", "198.51.100.1, 203.0.113.7, 10.1.9.9", "203.0.113.7"},
		{"10.2.0.1:1", "203.0.113.7", "10.2.0.1"},
		{"127.0.0.1:1", "203.0.113.7", "127.0.0.1"},
		{"10.1.0.1:1", "nonsense", "10.1.0.1"},
	} {
		if got := address(&http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.forwarded}}}); got != c.want {
			t.Errorf("%s, for %s, is taken for %s", c.peer, c.forwarded, got)
		}
	}
}

func TestOrigins(t *testing.T) {
	for text, want := range map[string]Origin{
		"HTTPS://Portal.Example.org:443/": "https://portal.example.org",
		"http://[::1]:8080":               "http://[::1]:8080",
		"portal.example.org":              "",
		"https://example.org/portal":      "",
		"https://ada@example.org":         "",
	} {
		var got Origin
		if err := got.UnmarshalText([]byte(text)); got != want || (err != nil) != (want == "") {
			t.Errorf("%s is read as %q, %v", text, got, err)
		}
	}
}
