package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"libretto/internal/auth"
	"libretto/internal/auth/sso/ssotest"
	"libretto/internal/portaltest"
	"libretto/internal/webhook"
)

// mark is in every secret of this test. It is letters and digits, so no escaping for URLs, JSON, YAML or HTML hides it.
const mark = "Marked7f3a9c51"

// written is in the secrets that are part of a template's text, which only consumers must not see.
const written = "Written5b2e8d"

// marked returns a secret that says where it was entered.
func marked(where string) string { return mark + where + ` <"é&+/>` }

// A secrecy is a portal through which secrets are sent, by people whose every reply is kept.
type secrecy struct {
	t                      *testing.T
	portal                 *portaltest.Portal
	admin, owner, stranger *visitor
	nobody                 *visitor
	// secrets are the mark and those that the portal has made.
	secrets []string
	// codes have been through the browser on purpose, and must not be kept.
	codes []string

	mu     sync.Mutex
	posted []byte // by the webhook
}

func TestSecretsAreNowhere(t *testing.T) {
	t.Parallel()
	provider := ssotest.Start(t)
	provider.Expect(danaIn("staff"))
	portal := portaltest.Start(t, append(providerFlags(provider), "--log-level", "debug")...)
	ada, olga, sam := portal.AddUser("ada", auth.Admin, "Shop"), portal.AddUser("olga", auth.Consumer, "Shop"), portal.AddUser("sam", auth.Consumer, "Other")
	s := &secrecy{
		t: t, portal: portal, secrets: []string{mark, portaltest.Password, ssotest.ClientSecret, ada.Token, olga.Token, sam.Token},
		admin: signedIn(t, portal, "ada"), owner: signedIn(t, portal, "olga"), stranger: signedIn(t, portal, "sam"), nobody: newVisitor(t, portal.URL),
	}
	s.addWebhook(ada)
	s.admin.call(http.MethodPost, "/library/files?name=safes.yaml", testdata(t, "secrets/types.yaml"), http.StatusCreated)
	for _, item := range []string{"block", "vault", "guest", "pods"} {
		s.admin.publish(item, "1.0.0", testdata(t, "secrets/"+item+".yaml"))
	}
	s.useAccounts(ada)
	s.addTargets()
	s.register()
	byPage, byAPI := s.orderByPage(), s.orderByAPI()
	guest := s.selectFrom(byAPI)
	s.change(byPage, byAPI)
	s.upgrade(byPage, byAPI)

	for service, want := range map[string][]string{byPage: {"changeform", "upgradeform", "prefillmap"}, byAPI: {"change", "token", "label", "bulk"}} {
		_, revealed := olga.Do(http.MethodPost, "/api/v1/services/"+service+"/reveal", nil)
		for _, where := range want {
			if leakIn(revealed, mark+where) == "" {
				t.Errorf("the secret of %q is not revealed to its owner: %s", where, revealed)
			}
		}
	}
	if _, revealed := sam.Do(http.MethodPost, "/api/v1/services/"+guest+"/reveal", nil); leakIn(revealed, mark+"guess") == "" || leakIn(revealed, mark+"order", mark+"change", mark+"node") != "" {
		t.Errorf("another team must be shown its own secret and no other: %s", revealed)
	}
	s.stranger.call(http.MethodPost, "/services/"+byAPI+"/reveal", nil, http.StatusNotFound)
	if audit := s.admin.get("/api/v1/audit?q=reveal").text(); !strings.Contains(audit, "olga") {
		t.Error("the audit log lacks the reveal:", audit)
	}
	s.lookEverywhere()
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func (v *visitor) publish(item, version string, template any) (draft string) {
	v.t.Helper()
	draft = v.call(http.MethodPost, "/drafts", template, http.StatusCreated)
	v.call(http.MethodPost, "/drafts/"+draft+"/submit", object{"item": item, "version": version}, http.StatusCreated)
	v.call(http.MethodPost, "/items/"+item+"/versions/"+version+"/approve", nil, http.StatusOK)
	return draft
}

func allEvents() (types []webhook.Type) {
	for _, choice := range webhook.Choices {
		types = append(types, choice.Type)
	}
	return types
}

func (s *secrecy) addWebhook(ada *portaltest.User) {
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		request, _ := httputil.DumpRequest(r, true)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.posted = append(s.posted, request...)
	}))
	s.t.Cleanup(receiver.Close)
	var first, second struct{ ID, Secret string }
	ada.Call(http.MethodPost, "/api/v1/webhooks", object{"url": receiver.URL, "events": allEvents()}, &first)
	ada.Call(http.MethodPost, "/api/v1/webhooks/"+first.ID+"/secret", nil, &second)
	s.secrets = append(s.secrets, strings.TrimPrefix(first.Secret, "whsec_"), strings.TrimPrefix(second.Secret, "whsec_"))
}

func (s *secrecy) useAccounts(ada *portaltest.User) {
	s.admin.submit(s.admin.get("/admin/users/new"), http.StatusUnprocessableEntity, "password", marked("newuser"), "name", "")
	s.admin.call(http.MethodPost, "/users", object{"name": "uma", "role": "consumer", "password": marked("user")}, http.StatusCreated)
	s.admin.call(http.MethodPost, "/users", object{"name": "una", "role": "none", "password": marked("refuseduser")}, http.StatusUnprocessableEntity)
	s.admin.call(http.MethodPost, "/users", `{"password": `+mark+`}`, http.StatusBadRequest)
	// A password typed into the wrong field comes back in it, to that person alone.
	careless := newVisitor(s.t, s.portal.URL)
	careless.submit(careless.get("/sign-in"), http.StatusUnprocessableEntity, "name", mark+"asname", "password", "uma")
	careless.get("/items/vault/order?in.password=" + mark + "signedout")
	s.nobody.submit(s.nobody.get("/sign-in"), http.StatusUnprocessableEntity, "name", "uma", "password", marked("wrong"))
	s.portal.UserWithToken("nobody", mark+"bearer").Do(http.MethodGet, "/api/v1/me", nil)

	s.nobody.expect(s.nobody.get("/sign-in/oidc"), http.StatusOK)
	for _, r := range s.nobody.replies {
		if back, _ := url.Parse(r.path); back.Query().Has("code") {
			s.codes = append(s.codes, back.Query().Get("code"))
		}
	}

	printed := strings.Fields(s.portal.Run("user", "link", "uma"))
	link := printed[slices.IndexFunc(printed, func(word string) bool { return strings.Contains(word, "/password/") })]
	_, key, _ := strings.Cut(link, "/password/")
	careless.submit(careless.get("/password/"+key), http.StatusOK, "password", marked("chosen"))
	var me, made struct{ ID, Token string }
	ada.Call(http.MethodGet, "/api/v1/me", nil, &me)
	ada.Call(http.MethodPost, "/api/v1/users/"+me.ID+"/tokens", object{"label": "script"}, &made)
	s.secrets = append(s.secrets, key, made.Token)
}

// addTargets uses a cloud and a cluster that refuse the credentials, and quote them as they do.
func (s *secrecy) addTargets() {
	remote := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "message": %[1]q, "error": {"message": %[1]q}}`, "Invalid: "+r.Header.Get("Authorization")+string(sent))
	}))
	s.t.Cleanup(remote.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: remote.Certificate().Raw})
	cloud := object{"auth_url": remote.URL + "/v3", "cacert": string(authority), "username": "demo", "project": "demo", "password": marked("cloud")}
	s.admin.call(http.MethodPost, "/targets", object{"name": "cloud", "kind": "heat", "openstack": cloud}, http.StatusCreated)
	s.admin.call(http.MethodPut, "/targets/cloud", object{"openstack": cloud}, http.StatusUnprocessableEntity)
	kubeconfig := fmt.Sprintf(`{current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
 clusters: [{name: c, cluster: {server: %q, certificate-authority-data: %q}}], users: [{name: u, user: {token: %q}}]}`,
		remote.URL, base64.StdEncoding.EncodeToString(authority), mark+"cluster")
	s.admin.submit(s.admin.get("/admin/targets/new?kind=kubernetes"), http.StatusOK, "credentials", kubeconfig, "name", "cluster")
	for _, kind := range []string{"heat", "kubernetes"} {
		form := s.admin.get("/admin/targets/new?kind=" + kind)
		s.admin.submit(form, http.StatusUnprocessableEntity, "credentials", "{clouds: {a: {auth: "+mark+"}}, users: "+mark+"}", "name", "broken")
		s.admin.submit(form, http.StatusUnprocessableEntity, "credentials", "password: *"+mark, "name", "broken")
	}
}

func (s *secrecy) register() {
	node := object{"name": "Legacy", "type": "tosca.nodes.DBMS", "shared": true, "properties": object{"root_password": marked("node"), "port": 1}}
	id := s.admin.call(http.MethodPost, "/inventory", node, http.StatusCreated)
	form := s.admin.submit(s.admin.get("/inventory/"+id+"/edit"), http.StatusUnprocessableEntity,
		"in.properties.root_password", marked("nodeform"), "in.properties.port", "none")
	s.admin.submit(form, http.StatusOK, "in.properties.port", "2")
	node["properties"] = object{"root_password": []string{marked("nodelist")}}
	s.admin.call(http.MethodPut, "/inventory/"+id, node, http.StatusUnprocessableEntity)
	const file = `{tosca_definitions_version: tosca_simple_yaml_1_3, topology_template: {node_templates: {
 old: {type: tosca.nodes.SoftwareComponent, properties: {admin_credential: {user: root, token: %q}}},
 older: {type: tosca.nodes.DBMS, properties: {root_password: %q}}}}}`
	s.admin.call(http.MethodPost, "/inventory/files", fmt.Sprintf(file, marked("filetoken"), marked("file")), http.StatusCreated)
}

func (s *secrecy) orderByPage() (id string) {
	v := s.owner
	form := v.get("/items/vault/order?preset=large&in.size=3&in.password=" + url.QueryEscape(marked("link")) + "&in.login.token=" + mark + "link")
	form = v.submit(form, http.StatusOK, "_inputs", fmt.Sprintf("phrase: %q\nlabels: {a: %q}", marked("prefill"), marked("prefillmap")), "_form", "load:")
	for _, start := range []string{"*", "!", "!!int ", "&", "@", "[", "{", `"\`} {
		v.submit(form, http.StatusOK, "_inputs", "password: "+start+mark+"brokenfile", "_form", "load:")
	}
	form = v.submit(form, http.StatusUnprocessableEntity, "in.password", marked("pattern!"), "_name", "By page")
	form = v.submit(form, http.StatusUnprocessableEntity, "in.password", marked("orderform"), "in.size", "99")
	summary := v.submit(form, http.StatusOK, "in.size", "4")
	summary = v.submit(v.submit(summary, http.StatusOK, "_do", "back"), http.StatusOK, "in.size", "5")
	id = strings.TrimPrefix(v.submit(summary, http.StatusOK, "_do", "confirm").path, "/services/")
	v.get("/items/vault/order?from=" + id)
	return id
}

func (s *secrecy) orderByAPI() (id string) {
	order := func(item string, inputs object) object {
		return object{"item": item, "name": "By API", "shared": true, "inputs": inputs}
	}
	for _, wrong := range []object{
		{"password": marked("pattern!")},
		{"password": []string{marked("list")}},
		{"password": marked("unplannable") + strings.Repeat(".", 200)},
		{"password": marked("beside"), "size": 99, "pasword": marked("misspelt")},
		{"password": "fine", "login": marked("whole"), "labels": object{"a": []string{marked("entry")}}},
	} {
		s.owner.call(http.MethodPost, "/services", order("vault", wrong), http.StatusUnprocessableEntity)
	}
	inputs := object{"password": marked("order"), "login": object{"user": "olga", "token": marked("token")}, "labels": object{"a": marked("label")}, "phrase": marked("phrase")}
	s.owner.call(http.MethodPost, "/services/preview", order("vault", inputs), http.StatusOK)
	s.owner.call(http.MethodPost, "/services", order("pods", object{"password": marked("pods")}), http.StatusCreated)
	custom := s.admin.call(http.MethodPost, "/drafts", testdata(s.t, "secrets/vault.yaml"), http.StatusCreated)
	s.admin.call(http.MethodPost, "/services", object{"draft": custom, "name": "Custom", "inputs": inputs}, http.StatusCreated)
	return s.owner.call(http.MethodPost, "/services", order("vault", inputs), http.StatusCreated)
}

// selectFrom has another team order what depends on a shared service.
func (s *secrecy) selectFrom(shared string) (id string) {
	order := object{"item": "guest", "name": "Guest", "inputs": object{"password": marked("guess")}}
	s.stranger.call(http.MethodPost, "/services/preview", order, http.StatusOK)
	s.stranger.submit(s.stranger.get("/items/guest/order"), http.StatusOK, "in.password", marked("guess"), "_name", "Guest")
	id = s.stranger.call(http.MethodPost, "/services", order, http.StatusCreated)
	s.owner.call(http.MethodDelete, "/services/"+shared, nil, http.StatusConflict)
	return id
}

func (s *secrecy) change(byPage, byAPI string) {
	v := s.owner
	summary := v.submit(v.get("/services/"+byPage+"/change"), http.StatusOK, "in.password", marked("changeform"))
	v.submit(summary, http.StatusOK, "_do", "confirm")
	v.submit(summary, http.StatusConflict, "_do", "confirm", "_key", "overtaken")
	change := object{"kind": "inputs", "revision": 1, "inputs": object{"password": marked("change")}}
	v.call(http.MethodPost, "/services/"+byAPI+"/changes/preview", change, http.StatusOK)
	v.call(http.MethodPost, "/services/"+byAPI+"/changes", change, http.StatusOK)
	v.call(http.MethodPost, "/services/"+byAPI+"/changes/preview", object{"kind": "rollback", "revision": 2, "to": 1}, http.StatusOK)
}

// upgrade moves to a version that has a new secret, and in which an old one is no longer secret.
func (s *secrecy) upgrade(byPage, byAPI string) {
	vault := testdata(s.t, "secrets/vault.yaml")
	vault = strings.Replace(vault, `phrase: {type: string, default: "", metadata: {secret: true}}`, `phrase: {type: string, default: ""}`+"\n    new_token: {type: string}", 1)
	s.admin.publish("vault", "2.0.0", vault)
	summary := s.owner.submit(s.owner.get("/services/"+byPage+"/upgrade"), http.StatusOK, "in.new_token", marked("upgradeform"))
	s.owner.submit(summary, http.StatusOK, "_do", "confirm")

	finish := func(upgrade string) {
		portaltest.Eventually(s.t, "the bulk upgrade", func() bool { return !strings.Contains(s.admin.get("/api/v1"+upgrade).text(), `"state":"running"`) })
		s.admin.get("/api/v1" + upgrade + "/services")
	}
	fleet := s.admin.get("/items/vault/services")
	s.admin.submit(fleet, http.StatusUnprocessableEntity, "in.new_token", marked("bulkrefused"), "batch_size", "5000")
	finish(s.admin.submit(fleet, http.StatusOK, "in.new_token", marked("dryrun"), "dry_run", "true").path)
	finish("/upgrades/" + s.admin.call(http.MethodPost, "/upgrades", object{"item": "vault", "inputs": object{"new_token": marked("bulk"), "phrase": "plain"}}, http.StatusCreated))
	// It must not carry the secret of then into an input that is now shown.
	s.owner.get("/services/" + byAPI + "/rollback?to=1")
}

func (s *secrecy) lookEverywhere() {
	t := s.t
	given := map[string][]string{"item": {"vault", "block", "guest", "pods"}, "version": {"1.0.0", "2.0.0"}, "kind": {"heat", "kubernetes"}, "from": {"1"}, "to": {"1"}}
	s.admin.call(http.MethodPost, "/drafts/clone", object{"item": "vault"}, http.StatusCreated)
	first := gjson.GetBytes(s.admin.get("/api/v1/library/types?q=Safe").body, "0")
	s.admin.get(fmt.Sprintf("/api/v1/library/types/%s/%s/%s", first.Get("source"), first.Get("kind"), first.Get("name")))
	if missed := s.admin.walkAPI(given); len(missed) > 0 {
		t.Error("these operations were not tried with anything that exists; give their parameters values:", missed)
	}
	s.admin.crawl("/")
	for _, v := range []*visitor{s.owner, s.stranger} {
		v.walkAPI(given)
		v.crawl("/")
	}

	s.admin.expect(s.admin.get("/metrics"), http.StatusOK)

	portal, _ := url.Parse(s.portal.URL)
	for _, v := range []*visitor{s.admin, s.owner, s.stranger, s.nobody} {
		for _, cookie := range v.client.Jar.Cookies(portal) {
			s.secrets = append(s.secrets, cookie.Value)
		}
	}
	look := func(where string, content []byte, secrets ...string) {
		if leak := leakIn(content, secrets...); leak != "" {
			t.Errorf("%s has a secret: %q", where, leak)
		}
	}
	for _, v := range []*visitor{s.admin, s.owner, s.stranger, s.nobody} {
		for _, r := range v.replies {
			look(r.method+" "+r.path, r.body, s.secrets...)
			look("the headers of "+r.path, fmt.Append(nil, r.header), mark)
			if v != s.admin {
				look("for a consumer, "+r.method+" "+r.path, r.body, written)
			}
		}
	}

	portaltest.Eventually(t, "the webhook's deliveries", func() bool { return strings.Contains(s.admin.get("/api/v1/webhooks").text(), `"waiting":0`) })
	s.mu.Lock()
	defer s.mu.Unlock()
	if look("a webhook", s.posted, s.secrets...); !bytes.Contains(s.posted, []byte("service.changed")) {
		t.Errorf("the webhook has not told of the changes: %s", s.posted)
	}

	// The portal is killed, so that the write-ahead log stays as it is.
	backups := t.TempDir()
	s.portal.Run("backup", filepath.Join(backups, "backup"))
	s.portal.Kill()
	s.secrets = append(s.secrets, s.codes...)
	look("the log", []byte(s.portal.Log()), s.secrets...)
	wantInNoFile(t, s.portal.Dir, s.secrets...)
	wantInNoFile(t, backups, s.secrets...)
}
