package e2e

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"libretto/internal/auth"
	"libretto/internal/auth/account"
	"libretto/internal/auth/sso/ssotest"
	"libretto/internal/portaltest"
	"libretto/internal/tosca/toscatest"
)

func providerFlags(provider *ssotest.Provider) []string {
	return []string{
		"--oidc-issuer", provider.URL, "--oidc-client-id", ssotest.ClientID, "--oidc-client-secret", ssotest.ClientSecret, "--oidc-label", "Example ID",
		"--oidc-role", "cn=design,dc=example=designer;staff=consumer", "--oidc-team", "shop=Web shop",
	}
}

func danaIn(groups ...string) ssotest.Person {
	return ssotest.Person{Token: ssotest.Claims{"sub": "7", "preferred_username": "dana", "groups": groups}}
}

func TestSingleSignOn(t *testing.T) {
	provider := ssotest.Start(t)
	portal := portaltest.Start(t, providerFlags(provider)...)
	admin := portal.AddUser("ada", auth.Admin, "Platform").Browse()

	provider.Expect(danaIn("<b>guests</b>"))
	dana := portal.Browse()
	dana.Go("/account")
	dana.Screenshot("sso-sign-in")
	dana.Click("text=Continue with Example ID")
	dana.WaitText("reported these groups: <b>guests</b>")
	lookOver(t, dana, "sso-refused")

	provider.Expect(danaIn("staff", "cn=design,dc=example", "shop"))
	dana.Click("text=Continue with Example ID")
	dana.WaitText("have no password here")
	showsAll(t, dana, ".facts", "dana", "Designer", "Web shop")
	dana.Screenshot("sso-account")

	admin.Go("/admin/users")
	admin.WaitText("Single sign-on")
	admin.Screenshot("sso-users")
	admin.Follow("text=dana")
	lookOver(t, admin, "sso-user")
	admin.Click("label=Platform")
	admin.Follow("text=Save")
	admin.WaitText("Platform, Web shop")
	admin.Follow("text=Teams")
	admin.Follow("text=Web shop")
	admin.WaitText("Through a group")
	admin.Screenshot("sso-team")

	provider.Expect(danaIn("staff"))
	dana.Click(".account-menu summary")
	dana.Follow("text=Sign out")
	dana.Click("text=Continue with Example ID")
	dana.Wait(".account-menu")
	dana.Go("/account")
	if facts := dana.Text(".facts"); !strings.Contains(facts, "Consumer") || !strings.Contains(facts, "Platform") || strings.Contains(facts, "Web shop") {
		t.Errorf("after leaving two groups, her profile says %q", facts)
	}
}

// answerText returns the status and the body of a response.
func answerText(response *http.Response, err error) string {
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.Status + "\n" + string(body)
}

func TestSingleSignOnThroughAProxyToTwoProcesses(t *testing.T) {
	provider, front := ssotest.Start(t), httptest.NewUnstartedServer(nil)
	flags := append(providerFlags(provider), "--url", "https://"+front.Listener.Addr().String())
	first := portaltest.Start(t, flags...)
	portals := []*portaltest.Portal{first, portaltest.StartAt(t, first.Location(), flags...)}
	var requests atomic.Int32
	front.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		next, _ := url.Parse(portals[requests.Add(1)%2].URL)
		r.SetURL(next)
	}}
	front.StartTLS()
	defer front.Close()
	browser := front.Client()
	browser.Jar, _ = cookiejar.New(nil)

	provider.Expect(danaIn("staff"))
	if page := answerText(browser.Get(front.URL + "/sign-in/oidc?next=/account")); !strings.Contains(page, "<dd>dana</dd>") {
		t.Errorf("the sign-in ended at %s", page)
	}
	if page := answerText(browser.Get(front.URL + "/sign-in/oidc?next=//other.invalid")); !strings.Contains(page, "<title>Catalog") {
		t.Errorf("a sign-in that leads elsewhere ended at %s", page)
	}

	provider.GoDown()
	first.Restart()
	first.AddUser("ada", auth.Admin)
	if page := answerText(http.Get(first.URL + "/sign-in/oidc")); !strings.HasPrefix(page, "503") || !strings.Contains(page, "cannot be reached") {
		t.Errorf("with the provider down: %s", page)
	}
	browser.Jar, _ = cookiejar.New(nil)
	password := url.Values{"name": {"ada"}, "password": {portaltest.Password}, "next": {"/account"}}
	if page := answerText(browser.PostForm(front.URL+"/sign-in", password)); !strings.Contains(page, "<dd>ada</dd>") {
		t.Errorf("a password, with the provider down: %s", page)
	}
	if strings.Contains(first.Log(), ssotest.ClientSecret) {
		t.Error("the client's secret is in the log")
	}
}

func TestWrongPasswordsHoldUpOnlyStrangers(t *testing.T) {
	portal := portaltest.Start(t)
	own, stranger := portal.AddUser("ada", auth.Admin).Browse(), portal.Browse()
	own.Click(".account-menu summary")
	own.Follow("text=Sign out")
	try := func(page *portaltest.Page, password string) {
		page.Fill("label=Name", "ada")
		page.Fill("label=Password", password)
		page.Enter()
	}
	for range 9 {
		answerText(http.PostForm(portal.URL+"/sign-in", url.Values{"name": {"ada"}, "password": {"wrong"}}))
	}
	portal.Restart()
	stranger.Go("/sign-in")
	// The tenth is the last that is free. On a slow machine, each minute adds one.
	for tries := 0; tries == 0 || !strings.Contains(stranger.Text(".notice.danger"), "too many wrong passwords"); tries++ {
		if tries == 9 {
			t.Fatal("the restart has forgotten the wrong passwords")
		}
		try(stranger, "wrong")
	}
	stranger.Screenshot("sign-in-limited")
	try(own, portaltest.Password)
	own.Wait(".account-menu")
}

func TestEndingAccessFromTheCommandLine(t *testing.T) {
	portal := portaltest.Start(t)
	dana := portal.AddUser("dana", auth.Designer, "Shop")
	turnedAway := func(who *portaltest.User) bool {
		status, _ := who.Do(http.MethodGet, "/api/v1/me", nil)
		return status == http.StatusUnauthorized
	}
	script := portal.UserWithToken("dana", portal.Run("token", "add", "dana", "--days", "0", "--label", "Nightly"))
	row := strings.Fields(strings.Split(portal.Run("token", "list", "dana"), "\n")[1])
	var me auth.Actor
	script.Call(http.MethodGet, "/api/v1/me", nil, &me)
	script.Call(http.MethodPost, "/api/v1/users/"+me.ID+"/tokens", struct{}{}, nil)
	if portal.Run("token", "revoke", "dana", row[0]); row[2] != "never" || row[3] != "Nightly" || !turnedAway(script) {
		t.Errorf("the token %v was not revoked", row)
	}

	var tokens []account.Token
	if dana.Call(http.MethodGet, "/api/v1/users/"+me.ID+"/tokens", nil, &tokens); len(tokens) != 2 {
		t.Errorf("her tokens are %+v", tokens)
	}
	for _, token := range tokens {
		if token.ExpiresAt == nil || token.ExpiresAt.Sub(token.CreatedAt) != 90*24*time.Hour {
			t.Errorf("by default, a token is %+v", token)
		}
	}

	socket, err := dana.Dial(t.Context(), portal.URL+"/drafts/"+dana.Create("/api/v1/drafts", toscatest.Topology(5))+"/live?client=a")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	if _, _, err := socket.ReadMessage(); err != nil {
		t.Fatal(err)
	}
	portal.Run("user", "disable", "dana")
	for err = socket.SetReadDeadline(time.Now().Add(time.Minute)); err == nil; {
		_, _, err = socket.ReadMessage()
	}
	if os.IsTimeout(err) || !turnedAway(dana) {
		t.Errorf("she still has access (%v)", err)
	}
	if list := strings.Join(strings.Fields(portal.Run("user", "list")), " "); !strings.HasSuffix(list, "dana designer password disabled Shop") {
		t.Errorf("the users are %q", list)
	}
	if portal.Run("user", "enable", "dana"); !turnedAway(dana) || turnedAway(portal.UserWithToken("dana", portal.Run("token", "add", "dana"))) {
		t.Error("once she is enabled, only new tokens should work")
	}
	if link := portal.Run("user", "link", "dana", "--url", "https://portal.example.org"); !strings.Contains(link, " https://portal.example.org/password/") {
		t.Errorf("the link is %q", link)
	}
}
