package e2e

import (
	"net/http"
	"strings"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

// setUp creates the admin through the one-time link, and returns her window.
func setUp(portal *portaltest.Portal) *portaltest.Page {
	page := portal.Browse()
	page.Go(portal.SetupPath())
	page.Fill("label=Name", "ada")
	page.Fill("label=Password", portaltest.Password)
	page.Follow("text=Create account")
	return page
}

func TestAdminBringsInAColleague(t *testing.T) {
	portal := portaltest.Start(t)
	admin := setUp(portal)
	admin.Follow("text=Admin")
	admin.Follow("text=Teams")
	admin.Fill("label=Name", "Web <shop>")
	admin.Follow("text=Add team")

	admin.Go("/admin/users/new")
	admin.Fill("label=Name", "Ada")
	admin.Click("label=Designer")
	admin.Click("label=Web <shop>")
	admin.Follow("form.card >> text=Add user")
	admin.WaitText("There is already a user named Ada.")
	admin.Screenshot("admin-new-user")
	admin.CheckAccessibility()
	admin.Fill("label=Name", "dana")
	admin.Follow("form.card >> text=Add user")
	link := strings.TrimPrefix(admin.Text("#password-link"), portal.URL)
	admin.Screenshot("admin-user")

	dana := portal.Browse()
	dana.Go("/account")
	dana.WaitText("Sign in to Libretto")
	dana.Screenshot("sign-in")
	dana.CheckAccessibility()
	dana.Go(link)
	dana.Fill("label=Password", "short")
	dana.Follow("text=Set password")
	dana.WaitText("Use at least 8 characters.")
	dana.Fill("label=Password", portaltest.Password)
	dana.Follow("text=Set password")

	dana.Click(".account-menu summary")
	dana.Click("text=Dark")
	dana.Click(".account-menu summary")
	dana.Follow("text=Account and API tokens")
	dana.Wait("html[data-theme=dark]")
	dana.WaitText("Web <shop>")
	dana.Fill("label=What it is for", "Nightly orders")
	dana.Follow("text=Create token")
	script := portal.UserWithToken("dana", dana.Text("#new-token"))
	dana.Click(".account-menu summary")
	dana.Screenshot("account-token")
	var me auth.Actor
	if script.Call(http.MethodGet, "/api/v1/me", nil, &me); me.Role != auth.Designer || me.Teams[0].Name != "Web <shop>" {
		t.Errorf("the token acts as %+v", me)
	}

	admin.Click("label=Disabled")
	admin.Follow("text=Save")
	admin.Screenshot("admin-users")
	dana.Go("/account")
	dana.WaitText("Sign in to Libretto")
	if status, _ := script.Do(http.MethodGet, "/api/v1/me", nil); status != http.StatusUnauthorized {
		t.Errorf("the token of a disabled user got %d", status)
	}

	admin.Follow("text=Audit log")
	admin.Screenshot("admin-audit")
	admin.Fill("label=Search", "disabled")
	admin.WaitUntil(`document.querySelectorAll("#entries tbody tr").length === 1`)
	admin.WaitText("designer in Web <shop>; disabled")
}
