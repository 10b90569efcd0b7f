// Package ssotest runs an OpenID Connect provider on loopback. Like a real one it
// checks the client, its return address and PKCE, and takes each code once.
package ssotest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
)

// The one client that the provider knows.
const (
	ClientID     = "libretto"
	ClientSecret = "client+secret"
)

// Claims are what is said of a person.
type Claims = map[string]any

// Person is who signs in at the provider.
type Person struct {
	Token    Claims // added to the ID token, over what the provider puts there
	UserInfo Claims
	Declines bool
	Forged   bool // the ID token is signed with a key that the provider does not publish
}

// Provider is a running provider. Its URL is the issuer.
type Provider struct {
	*httptest.Server
	key *ecdsa.PrivateKey

	mu       sync.Mutex
	down     bool
	person   Person
	codes    map[string]grant
	userInfo map[string]Claims // by access token
}

type grant struct {
	request url.Values
	person  Person
}

func newKey() *ecdsa.PrivateKey {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // crypto/rand does not fail
	return key
}

// Start runs a provider until the test ends.
func Start(t testing.TB) *Provider {
	p := &Provider{key: newKey(), codes: map[string]grant{}, userInfo: map[string]Claims{}}
	mux := http.NewServeMux()
	mux.Handle("GET /keys", &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: p.key.Public(), KeyID: "1", Algorithm: oidc.ES256}}})
	mux.HandleFunc("GET /.well-known/openid-configuration", p.describe)
	mux.HandleFunc("GET /authorize", p.authorize)
	mux.HandleFunc("POST /token", p.redeem)
	mux.HandleFunc("GET /userinfo", p.tell)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.down {
			panic(http.ErrAbortHandler)
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

// Expect sets who signs in from now on.
func (p *Provider) Expect(person Person) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.person = person
}

// GoDown makes the provider drop every request. It keeps its port, which another test might otherwise get.
func (p *Provider) GoDown() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = true
}

func reply(w http.ResponseWriter, status int, body Claims) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (p *Provider) describe(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, Claims{
		"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
		"userinfo_endpoint": p.URL + "/userinfo", "jwks_uri": p.URL + "/keys",
		"scopes_supported":                      []string{"openid", "profile", "email", "groups"},
		"id_token_signing_alg_values_supported": []string{oidc.ES256},
	})
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	request := r.URL.Query()
	if request.Get("client_id") != ClientID || request.Get("response_type") != "code" || request.Get("code_challenge_method") != "S256" ||
		!slices.Contains(strings.Fields(request.Get("scope")), "openid") {
		http.Error(w, "invalid_request", http.StatusBadRequest)
		return
	}
	answer := url.Values{"state": {request.Get("state")}}
	if p.person.Declines {
		answer.Set("error", "access_denied")
	} else {
		answer.Set("code", rand.Text())
		p.codes[answer.Get("code")] = grant{request, p.person}
	}
	http.Redirect(w, r, request.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (p *Provider) redeem(w http.ResponseWriter, r *http.Request) {
	id, secret, basic := r.BasicAuth()
	if secret, _ = url.QueryUnescape(secret); !basic {
		id, secret = r.PostFormValue("client_id"), r.PostFormValue("client_secret")
	}
	if id != ClientID || secret != ClientSecret {
		reply(w, http.StatusUnauthorized, Claims{"error": "invalid_client"})
		return
	}
	g, known := p.codes[r.PostFormValue("code")]
	delete(p.codes, r.PostFormValue("code"))
	proof := sha256.Sum256([]byte(r.PostFormValue("code_verifier")))
	if !known || r.PostFormValue("redirect_uri") != g.request.Get("redirect_uri") ||
		base64.RawURLEncoding.EncodeToString(proof[:]) != g.request.Get("code_challenge") {
		reply(w, http.StatusBadRequest, Claims{"error": "invalid_grant"})
		return
	}
	claims := Claims{"iss": p.URL, "aud": ClientID, "nonce": g.request.Get("nonce"), "iat": time.Now().Unix(), "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, g.person.Token)
	if !slices.Contains(strings.Fields(g.request.Get("scope")), "groups") {
		delete(claims, "groups")
	}
	key := p.key
	if g.person.Forged {
		key = newKey()
	}
	payload, _ := json.Marshal(claims)
	access := rand.Text()
	p.userInfo[access] = Claims{"sub": claims["sub"]}
	maps.Copy(p.userInfo[access], g.person.UserInfo)
	reply(w, http.StatusOK, Claims{"access_token": access, "token_type": "Bearer", "id_token": oidctest.SignIDToken(key, "1", oidc.ES256, string(payload))})
}

func (p *Provider) tell(w http.ResponseWriter, r *http.Request) {
	if info, known := p.userInfo[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]; known {
		reply(w, http.StatusOK, info)
	} else {
		reply(w, http.StatusUnauthorized, Claims{"error": "invalid_token"})
	}
}
