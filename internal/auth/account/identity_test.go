package account_test

import (
	"strings"
	"testing"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/auth/account"
	"libretto/internal/auth/authtest"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

func identity(subject string, role auth.Role, names ...string) account.Identity {
	return account.Identity{Issuer: "https://id.example.org", Subject: subject, Role: role, Names: names}
}

func signInAs(t *testing.T, accounts *account.Accounts, who account.Identity) auth.Actor {
	t.Helper()
	return must(accounts.Authenticate(t.Context(), account.Session, must(accounts.SignInAs(t.Context(), who)).Session))
}

func TestAnIdentityNeverTakesOverAnAccount(t *testing.T) {
	db := storetest.Open(t)
	accounts, ids := account.New(db), map[string]bool{authtest.User(t, db, "ada", auth.Admin).ID: true}
	long, elsewhere := strings.Repeat("é", 64), identity("1", auth.Consumer, "ada")
	elsewhere.Issuer = "https://other.example.org"
	for _, c := range []struct {
		who  account.Identity
		name string
	}{
		{identity("1", auth.Consumer, "Ada", "ada@example.org"), "ada@example.org"},
		{identity("2", auth.Consumer, "ada"), "ada 2"},
		{elsewhere, "ada 3"},
		{identity("3", auth.Consumer, "", "two\nlines", long+"x", "Libretto"), "Libretto 2"},
		{identity("4", auth.Consumer, long), long},
		{identity("5", auth.Consumer, long), strings.Repeat("é", 62) + " 2"},
		{identity("6", auth.Consumer), "user"},
	} {
		first, again := signInAs(t, accounts, c.who), signInAs(t, accounts, c.who)
		if ids[first.ID] || first.Name != c.name || first.Role != auth.Consumer || again.ID != first.ID || again.Name != c.name {
			t.Errorf("%+v is %+v, then %+v", c.who, first, again)
		}
		ids[first.ID] = true
	}
	if renamed := signInAs(t, accounts, identity("2", auth.Consumer, "lovelace")); !ids[renamed.ID] || renamed.Name != "lovelace" {
		t.Errorf("with a new name they are %+v", renamed)
	}
}

func TestAccessFollowsTheProvider(t *testing.T) {
	db, ctx, admin := storetest.Open(t), t.Context(), auth.System()
	accounts, byHand := account.New(db), authtest.Team(t, db, "By hand")
	who := identity("1", auth.Reviewer, "dana")
	who.Teams = []string{"Shop", "Blog"}
	signInAs(t, accounts, who)
	dana := signInAs(t, accounts, who)
	if entries, _, _ := audit.List(ctx, db, admin, audit.Filter{Text: "dana"}); len(entries) != 1 || entries[0].Detail != "reviewer in Blog, Shop" {
		t.Errorf("two sign-ins left %+v", entries)
	}
	token := must(accounts.AddToken(ctx, dana, dana.ID, "", 0))
	acts := func(want string) {
		t.Helper()
		actor := must(accounts.Authenticate(ctx, account.APIToken, token))
		if got := string(actor.Role) + ": " + auth.TeamNames(actor.Teams); got != want {
			t.Errorf("her token acts as %q, want %q", got, want)
		}
	}

	_, roleErr := accounts.SetAccess(ctx, admin, dana.ID, account.Access{Role: auth.Admin})
	_, linkErr := accounts.NewPasswordLink(ctx, admin, dana.ID)
	for _, err := range []error{roleErr, linkErr, accounts.SetMember(ctx, admin, dana.Teams[0].ID, dana.ID, false)} {
		if !fault.Is(err, fault.Conflict) {
			t.Errorf("changing what the provider decides gave %v", err)
		}
	}
	must(accounts.SetAccess(ctx, admin, dana.ID, account.Access{Role: auth.Reviewer, Teams: []string{byHand.ID, "Blog"}}))
	acts("reviewer: Blog, By hand, Shop, dana")

	who.Role, who.Teams = auth.Designer, []string{"shop"}
	session := must(accounts.SignInAs(ctx, who)).Session
	acts("designer: By hand, Shop, dana")

	for _, subject := range []string{"1", "a stranger"} {
		out := identity(subject, "", "dana")
		out.Groups = []string{"/staff"}
		if _, err := accounts.SignInAs(ctx, out); !fault.Is(err, fault.Forbidden) || !strings.Contains(err.Error(), "/staff") {
			t.Errorf("without a role, %s got %v", subject, err)
		}
	}
	acts(": ")
	if users := must(accounts.Users(ctx, admin)); len(users) != 1 || users[0].Role != auth.Consumer || len(users[0].Teams) != 1 {
		t.Errorf("the users are %+v", users)
	}
	signInAs(t, accounts, who)
	acts("designer: By hand, Shop, dana")
	if must(accounts.Authenticate(ctx, account.Session, session)).SignedIn() {
		t.Error("a session outlived the refusal")
	}
	change(t, db, `UPDATE users SET admitted_until = $1 WHERE id = $2`, store.Now().AddDate(0, 0, -1), dana.ID)
	acts(": ")

	must(accounts.SetDisabled(ctx, admin, dana.ID, true))
	if _, err := accounts.SignInAs(ctx, who); !fault.Is(err, fault.Forbidden) {
		t.Errorf("a disabled user got %v", err)
	}
	if user := must(accounts.SetDisabled(ctx, admin, dana.ID, false)); len(user.Teams) != 2 {
		t.Errorf("enabled again she is %+v", user)
	}
}

func TestSetupLinkEndsWithTheFirstAdmin(t *testing.T) {
	accounts := account.New(storetest.Open(t))
	link := must(accounts.NewSetupLink(t.Context()))
	signInAs(t, accounts, identity("1", auth.Admin, "ada"))
	signInAs(t, accounts, identity("1", auth.Designer, "ada"))
	if err := accounts.CheckSetupLink(t.Context(), link); !fault.Is(err, fault.NotFound) {
		t.Errorf("after the only admin lost her role, the link gave %v", err)
	}
}
