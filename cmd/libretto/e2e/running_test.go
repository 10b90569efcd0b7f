package e2e

import (
	"bufio"
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"libretto/designer"
	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

// edit opens a draft's socket from a page of some origin, and reads the welcome.
func (v *visitor) edit(draft, origin string) (*websocket.Conn, error) {
	dialer := websocket.Dialer{Jar: v.client.Jar}
	if transport, ok := v.client.Transport.(*http.Transport); ok {
		dialer.TLSClientConfig = &tls.Config{RootCAs: transport.TLSClientConfig.RootCAs}
	}
	socket, response, err := dialer.Dial("ws"+strings.TrimPrefix(v.origin, "http")+"/drafts/"+draft+"/live?client=test", http.Header{"Origin": {origin}})
	if err != nil {
		return nil, err
	}
	v.t.Cleanup(func() { _ = errors.Join(socket.Close(), response.Body.Close()) })
	var welcome designer.Message
	if err := socket.ReadJSON(&welcome); err != nil || welcome.Type != designer.MessageWelcome {
		v.t.Fatalf("the socket begins with %q, %v", welcome.Type, err)
	}
	return socket, nil
}

// wantSecureSite sets up a new portal over HTTPS, and edits a draft in it.
func wantSecureSite(t *testing.T, v *visitor, setupPath string) {
	t.Helper()
	v.submit(v.get(setupPath), http.StatusOK, "name", "ada", "password", portaltest.Password)
	cookies := 0
	for _, r := range v.replies {
		if r.header.Get("Strict-Transport-Security") == "" {
			t.Errorf("%s has no HSTS", r.path)
		}
		for _, cookie := range r.header.Values("Set-Cookie") {
			if cookies++; !strings.Contains(cookie, "; Secure") {
				t.Errorf("a cookie is %s", cookie)
			}
		}
	}
	if cookies == 0 {
		t.Error("no cookie was set")
	}
	draft := v.call(http.MethodPost, "/drafts", shopTemplate, http.StatusCreated)
	if _, err := v.edit(draft, v.origin); err != nil {
		t.Error("the portal's own page cannot edit:", err)
	}
	if _, err := v.edit(draft, "https://other.invalid"); !errors.Is(err, websocket.ErrBadHandshake) {
		t.Error("another site's page is not refused:", err)
	}
}

func TestBehindAProxyThatRewritesHost(t *testing.T) {
	t.Parallel()
	proxy := httptest.NewUnstartedServer(nil)
	t.Cleanup(proxy.Close)
	public := "https://" + proxy.Listener.Addr().String()
	portal := portaltest.Start(t, "--url", public, "--log-format", "json")
	inner, err := url.Parse(portal.URL)
	if err != nil {
		t.Fatal(err)
	}
	proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(inner)
		r.Out.Header.Set("X-Forwarded-For", "198.51.100.1, 203.0.113.7") // what the client claims, and who it is
	}}
	proxy.StartTLS()

	setupPath, isPublic := strings.CutPrefix(portal.SetupPath(), public)
	if !isPublic {
		t.Fatal("the printed link is", setupPath)
	}
	v := newVisitor(t, public)
	v.client.Transport = proxy.Client().Transport
	wantSecureSite(t, v, setupPath)
	user := v.call(http.MethodPost, "/users", object{"name": "cleo", "role": "consumer"}, http.StatusCreated)
	if page := v.send(http.MethodPost, "/admin/users/"+user+"/link", "", nil); !strings.Contains(page.text(), public+"/password/") {
		t.Errorf("the link for a password is not public:\n%s", page.text())
	}
	portaltest.Eventually(t, "the client's address in the log", func() bool { return strings.Contains(portal.Log(), `"client":"203.0.113.7"`) })
}

// writeCertificate writes a new self-signed certificate for loopback, and its key.
func writeCertificate(t *testing.T, certFile, keyFile string) *x509.CertPool {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, certErr := x509.CreateCertificate(nil, template, template, public, private)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	err = errors.Join(certErr, keyErr, os.WriteFile(certFile, text, 0o600),
		os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(text)
	return roots
}

func TestServingTLSThroughARenewal(t *testing.T) {
	t.Parallel()
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	first := writeCertificate(t, certFile, keyFile)
	portal := portaltest.Start(t, "--tls-cert", certFile, "--tls-key", keyFile)
	v := newVisitor(t, portal.URL)
	v.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: first}, ForceAttemptHTTP2: true}
	wantSecureSite(t, v, portal.SetupPath())

	shows := func(certificate *x509.CertPool) bool {
		connection, err := tls.Dial("tcp", strings.TrimPrefix(portal.URL, "https://"), &tls.Config{RootCAs: certificate})
		return err == nil && connection.Close() == nil
	}
	if err := os.WriteFile(keyFile, []byte("half written"), 0o600); err != nil {
		t.Fatal(err)
	}
	portaltest.Eventually(t, "a warning", func() bool {
		if !shows(first) {
			t.Fatal("a broken file has put the certificate out of use")
		}
		return strings.Contains(portal.Log(), "the last one stays in use")
	})
	second := writeCertificate(t, certFile, keyFile)
	portaltest.Eventually(t, "the new certificate", func() bool { return shows(second) })
}

func TestStoppingFinishesRequestsAndClosesSockets(t *testing.T) {
	t.Parallel()
	portal := portaltest.Start(t)
	ada := portal.AddUser("ada", auth.Admin)
	socket, err := signedIn(t, portal, "ada").edit(ada.Create("/api/v1/drafts", shopTemplate), portal.URL)
	if err != nil {
		t.Fatal(err)
	}
	if _, metrics := ada.Do(http.MethodGet, "/metrics", nil); !strings.Contains(string(metrics), "libretto_editors 1\n") {
		t.Errorf("the editor is not counted:\n%s", metrics)
	}

	// The portal asks for the body once the request is in its hands.
	const body = `{"name": "Shop"}`
	connection, err := net.Dial("tcp", strings.TrimPrefix(portal.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	answers := bufio.NewReader(connection)
	exchange := func(text string, want int) {
		t.Helper()
		_, _ = io.WriteString(connection, text) // a failure shows in the answer
		response, err := http.ReadResponse(answers, nil)
		if err != nil || response.StatusCode != want {
			t.Fatalf("the answer is %v, %v; want %d", response, err, want)
		}
		_ = response.Body.Close()
	}
	exchange(fmt.Sprintf("POST /api/v1/teams HTTP/1.1\r\nHost: portal\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n",
		ada.Token, len(body)), http.StatusContinue)

	stopped := make(chan error, 1)
	go func() { stopped <- portal.Stop() }()
	for err == nil {
		_, _, err = socket.ReadMessage()
	}
	if !websocket.IsCloseError(err, websocket.CloseServiceRestart) {
		t.Error("the editor is not told to come back:", err)
	}
	exchange(body, http.StatusCreated)
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}

func TestDrainingAndMetricsOnTheirOwnAddress(t *testing.T) {
	t.Parallel()
	portal := portaltest.Start(t, "--drain-delay", "1h", "--metrics-listen", "127.0.0.1:0")
	portal.AddUser("cleo", auth.Consumer).Create("/api/v1/services", object{"item": "shared-database", "name": "Shared"})
	var address []string
	portaltest.Eventually(t, "the address of the metrics", func() bool {
		address = regexp.MustCompile(`address=(\S+)/metrics`).FindStringSubmatch(portal.Log())
		return address != nil
	})
	v, scraper := newVisitor(t, portal.URL), newVisitor(t, address[1])
	if metrics := scraper.get("/metrics").text(); !strings.Contains(metrics, `libretto_services{state="recorded"} 1`) {
		t.Errorf("the service is not counted:\n%s", metrics)
	}
	scraper.expect(scraper.get("/sign-in"), http.StatusNotFound)
	v.expect(v.get("/metrics"), http.StatusUnauthorized)
	v.expect(v.get("/readyz"), http.StatusOK)

	process, err := os.FindProcess(portal.PID())
	if err != nil || process.Signal(syscall.SIGTERM) != nil {
		t.Fatal("the portal is gone:", err)
	}
	portaltest.Eventually(t, "readiness to drop", func() bool { return v.get("/readyz").status == http.StatusServiceUnavailable })
	v.expect(v.get("/healthz"), http.StatusOK)
	v.expect(v.get("/sign-in"), http.StatusOK)
}

func TestAFormThatMeetsOverloadCanBeSentAgain(t *testing.T) {
	t.Parallel()
	asked, answer := make(chan struct{}, 10), make(chan struct{})
	cloud := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then does the context end with the connection
		asked <- struct{}{}
		select {
		case <-answer:
		case <-r.Context().Done():
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(cloud.Close)
	portal := portaltest.Start(t, "--max-requests", "1")
	portal.ExpectErrors()
	ada := portal.AddUser("ada", auth.Admin)
	page := ada.Browse()
	page.Go("/admin/teams")
	page.Fill("label=Name", "Typed with care")

	// The test of a target takes the only place, for as long as the cloud is silent.
	added := make(chan struct{})
	go func() {
		defer close(added)
		ada.Do(http.MethodPost, "/api/v1/targets", object{"name": "cloud", "kind": "heat",
			"openstack": object{"auth_url": cloud.URL + "/v3", "username": "u", "password": "p", "project": "p"}})
	}()
	select {
	case <-asked:
	case <-added:
		t.Fatal("the cloud was not asked")
	}
	page.Enter()
	close(answer)
	<-added
	showsAll(t, page, "main", "too much to do", "What you entered is kept", "request id")
	lookOver(t, page, "overload")
	page.Follow("text=Try again")
	showsAll(t, page, "h1", "Typed with care")
}
