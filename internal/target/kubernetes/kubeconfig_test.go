package kubernetes_test

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"libretto/internal/fault"
	"libretto/internal/target"
	"libretto/internal/target/kubernetes"
)

func kubeconfig(cluster, user string) []byte {
	return fmt.Appendf(nil, "current-context: c\ncontexts: [{name: c, context: {cluster: a, user: b}}]\n"+
		"clusters: [{name: a, cluster: {%s}}]\nusers: [{name: other, user: {exec: {}}}, {name: b, user: {%s}}]\n", cluster, user)
}

// Open sends no request, so no address here is ever dialled.
func TestKubeconfigs(t *testing.T) {
	const server, token = "server: https://cluster.invalid", "token: swordfish"
	for _, c := range []struct {
		text      []byte
		complaint string
	}{
		{kubeconfig(server, token), ""},
		{[]byte("\ufeff" + strings.ReplaceAll(string(kubeconfig(server+", extensions: []", token+", exec: null")), "\n", "\r\n")), ""},
		{kubeconfig(server, token+", exec: {command: 'true'}"), "does not run"},
		{kubeconfig(server, "auth-provider: {name: oidc}"), "does not run"},
		{kubeconfig(server, "tokenFile: token.txt"), "does not read"},
		{kubeconfig(server, "client-certificate: a.crt, client-key: a.key"), "does not read"},
		{kubeconfig(server+", certificate-authority: ca.crt", token), "does not read"},
		{kubeconfig(server+", insecure-skip-tls-verify: true", token), "always verified"},
		{kubeconfig(server+", proxy-url: http://proxy.invalid", token), "not supported"},
		{kubeconfig("server: http://cluster.invalid", token), "https://"},
		{kubeconfig("server: https://a:swordfish@cluster.invalid", token), "no user in it"},
		{kubeconfig(server+", certificate-authority-data: '!'", token), "not Base64"},
		{kubeconfig(server+", certificate-authority-data: AAAA", token), "cannot be read"},
		{kubeconfig(server, "client-certificate-data: AAAA, client-key-data: AAAA"), "cannot be read"},
		{kubeconfig(server, ""), "needs a token"},
		{kubeconfig(server, "token swordfish: x"), "not known"},
		{[]byte("users: swordfish"), "not a kubeconfig"},
		{nil, "current-context"},
		{make([]byte, 1<<20+1), "limit"},
	} {
		_, err := kubernetes.Kind{}.Open(c.text)
		if c.complaint == "" && err == nil {
			continue
		}
		if c.complaint == "" || !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), c.complaint) || strings.Contains(err.Error(), "swordfish") {
			t.Errorf("%.300q: want %q, got %v", c.text, c.complaint, err)
		}
	}
}

func TestTheTokenGoesOnlyToTheVerifiedServer(t *testing.T) {
	var requests, redirected atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path == "/elsewhere" {
			redirected.Add(1)
		}
		http.Redirect(w, r, "/elsewhere", http.StatusFound)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	test := func(settings string) error {
		_, err := must(kubernetes.Connect(kubeconfig("server: "+server.URL+settings, "token: swordfish"))).Test(t.Context())
		return err
	}
	if err := test(""); err == nil || target.CanRetry(err) || !strings.Contains(err.Error(), "certificate cannot be verified") || requests.Load() > 0 {
		t.Errorf("an unknown certificate gives %v", err)
	}
	trusted := ", certificate-authority-data: " + base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	if err := test(trusted); err == nil || requests.Load() == 0 || redirected.Load() > 0 {
		t.Errorf("a redirect was followed %d times: %v", redirected.Load(), err)
	}
}
