package sso

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"libretto/internal/auth"
	"libretto/internal/auth/sso/ssotest"
	"libretto/internal/fault"
	"libretto/internal/secret"
)

type said = ssotest.Claims

func setUp(t *testing.T) (*ssotest.Provider, *Provider) {
	server := ssotest.Start(t)
	keeper, err := secret.New(make([]byte, 32))
	if err != nil {
		t.Fatal(err)
	}
	return server, New(Config{
		Issuer: server.URL, ClientID: ssotest.ClientID, ClientSecret: ssotest.ClientSecret, GroupsClaim: "groups",
		Roles: []Mapping{{"/it/admins", "admin"}, {"staff", "consumer"}, {"design team", "designer"}},
		Teams: []Mapping{{"shop", "Shop"}},
	}, keeper)
}

// visit begins a sign-in, and returns the ticket and the query with which the provider sends the browser back.
func visit(t *testing.T, p *Provider) (string, url.Values) {
	t.Helper()
	departure, err := p.Begin(t.Context(), "https://portal.example.org/back", "/next")
	if err != nil {
		t.Fatal(err)
	}
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := browser.Get(departure.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	back, err := response.Location()
	if err != nil {
		t.Fatal(err)
	}
	return departure.Ticket, back.Query()
}

func TestWhatProvidersSay(t *testing.T) {
	server, usual := setUp(t)
	const refused = "The provider's answer cannot be accepted"
	for name, c := range map[string]struct {
		person ssotest.Person
		config func(*Config)
		want   string
	}{
		"the highest role":     {person: ssotest.Person{Token: said{"preferred_username": "dana", "groups": []any{"design team", 7, "staff", "shop"}}}, want: "dana designer [Shop]"},
		"one group as text":    {person: ssotest.Person{Token: said{"email": "d@example.org", "groups": "design team"}}, want: "d@example.org designer []"},
		"a path":               {person: ssotest.Person{Token: said{"groups": []any{"/it/admins"}}}, want: "1 admin []"},
		"no part of a path":    {person: ssotest.Person{Token: said{"groups": []any{"admins", "/x/it/admins", "/staff", "Staff"}}}, want: "1  []"},
		"a team gives no role": {person: ssotest.Person{Token: said{"groups": "shop"}}, want: "1  [Shop]"},
		"a default role":       {person: ssotest.Person{Token: said{}}, config: func(c *Config) { c.DefaultRole = auth.Consumer }, want: "1 consumer []"},
		"a thin token":         {person: ssotest.Person{Token: said{"groups": nil}, UserInfo: said{"name": "Dana", "groups": []any{"staff"}}}, want: "Dana consumer []"},
		"the token goes first": {person: ssotest.Person{Token: said{"groups": []any{}}, UserInfo: said{"groups": []any{"staff"}}}, want: "1  []"},
		"a nested claim": {person: ssotest.Person{Token: said{"realm_access": said{"roles": []any{"staff"}}}},
			config: func(c *Config) { c.GroupsClaim = "realm_access.roles" }, want: "1 consumer []"},
		"a claim with dots": {person: ssotest.Person{Token: said{"https://example.org/groups": []any{"staff"}}},
			config: func(c *Config) { c.GroupsClaim = "https://example.org/groups" }, want: "1 consumer []"},
		"scopes of one's own": {person: ssotest.Person{Token: said{"groups": "staff"}}, config: func(c *Config) { c.Scopes = []string{"email"} }, want: "1  []"},
		"too many groups":     {person: ssotest.Person{Token: said{"_claim_names": said{"groups": "a"}, "_claim_sources": said{"a": said{}}}}, want: "You are in so many groups"},
		"a second audience":   {person: ssotest.Person{Token: said{"aud": []any{"api", ssotest.ClientID}, "azp": ssotest.ClientID}}, want: "1  []"},

		"declined":               {person: ssotest.Person{Token: said{}, Declines: true}, want: "The provider did not sign you in. It says: access_denied"},
		"another key":            {person: ssotest.Person{Token: said{}, Forged: true}, want: refused},
		"another nonce":          {person: ssotest.Person{Token: said{"nonce": "other"}}, want: refused},
		"another issuer":         {person: ssotest.Person{Token: said{"iss": "https://other.example.org"}}, want: refused},
		"another audience":       {person: ssotest.Person{Token: said{"aud": "other"}}, want: refused},
		"another party":          {person: ssotest.Person{Token: said{"azp": "other"}}, want: refused},
		"audiences and no party": {person: ssotest.Person{Token: said{"aud": []any{"other", ssotest.ClientID}}}, want: refused},
		"expired":                {person: ssotest.Person{Token: said{"exp": 1}}, want: refused},
		"no subject":             {person: ssotest.Person{Token: said{"sub": ""}}, want: refused},
		"another's UserInfo":     {person: ssotest.Person{Token: said{}, UserInfo: said{"sub": "2", "groups": "staff"}}, want: refused},
		"a wrong client secret":  {person: ssotest.Person{Token: said{}}, config: func(c *Config) { c.ClientSecret = "wrong" }, want: refused},
	} {
		if c.person.Token["sub"] == nil {
			c.person.Token["sub"] = "1"
		}
		server.Expect(c.person)
		config := usual.config
		if c.config != nil {
			c.config(&config)
		}
		ticket, answer := visit(t, New(config, usual.keeper))
		who, next, err := New(config, usual.keeper).Finish(t.Context(), ticket, answer)
		got := fault.Message(err)
		if err == nil {
			got = fmt.Sprintf("%s %s %v", who.Names[0], who.Role, who.Teams)
		}
		if !strings.HasPrefix(got, c.want) || next != "/next" {
			t.Errorf("%s: %q on the way to %q, want %q", name, got, next, c.want)
		}
	}
}

func TestASignInEndsOnceAndWhereItBegan(t *testing.T) {
	server, p := setUp(t)
	server.Expect(ssotest.Person{Token: said{"sub": "1"}})
	finish := func(what, ticket string, answer url.Values, want string) {
		t.Helper()
		if _, _, err := p.Finish(t.Context(), ticket, answer); (err == nil) != (want == "") || !strings.Contains(fault.Message(err), want) {
			t.Errorf("%s: %v", what, err)
		}
	}
	mine, myAnswer := visit(t, p)
	theirs, theirAnswer := visit(t, p)
	finish("no ticket", "", myAnswer, "another browser")
	finish("another's ticket", theirs, myAnswer, "another browser")
	finish("another's code", mine, url.Values{"state": myAnswer["state"], "code": theirAnswer["code"]}, "no longer accepts")

	old, _ := p.open(mine, myAnswer.Get("state"))
	old.Expires = time.Now().Add(-time.Second)
	plain, _ := json.Marshal(old)
	finish("too late", base64.RawURLEncoding.EncodeToString(p.keeper.Seal(plain, "sign-in "+myAnswer.Get("state"))), myAnswer, "has expired")

	finish("the first time", mine, myAnswer, "")
	finish("the second time", mine, myAnswer, "no longer accepts")

	mine, myAnswer = visit(t, p)
	server.GoDown()
	finish("with the provider down", mine, myAnswer, "cannot be reached")
}

func TestConfiguration(t *testing.T) {
	var dn Mapping
	if err := dn.UnmarshalText([]byte("cn=it,dc=example=admin")); err != nil || dn != (Mapping{"cn=it,dc=example", "admin"}) {
		t.Errorf("a distinguished name gave %+v (%v)", dn, err)
	}
	for _, text := range []string{"admins", "=admin", "admins="} {
		if new(Mapping).UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q is taken", text)
		}
	}
	for want, change := range map[string]func(*Config){
		"https://":            func(c *Config) { c.Issuer = "http://id.example.org" },
		"--oidc-issuer must":  func(c *Config) { c.Issuer = "" },
		"--oidc-client-id":    func(c *Config) { c.ClientID = "" },
		"nobody could":        func(c *Config) { c.Roles = nil },
		"--oidc-role it=root": func(c *Config) { c.Roles = []Mapping{{"it", "root"}} },
		"--oidc-default-role": func(c *Config) { c.DefaultRole = "root" },
		"--oidc-team":         func(c *Config) { c.Teams = []Mapping{{"it", strings.Repeat("x", 65)}} },
	} {
		config := Config{Issuer: "https://id.example.org", ClientID: "portal", Roles: []Mapping{dn}}
		if err := config.Check(); err != nil {
			t.Fatal(err)
		}
		change(&config)
		if err := config.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", config, err, want)
		}
	}
}
