package account_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/auth/account"
	"libretto/internal/auth/authtest"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

const password = "pässword with spaces"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func change(t *testing.T, db *store.DB, statement string, args ...any) {
	t.Helper()
	if err := db.Write(t.Context(), func(tx *store.Tx) error { return tx.Exec(t.Context(), statement, args...) }); err != nil {
		t.Fatal(err)
	}
}

func TestSetupLinkCreatesOneAdmin(t *testing.T) {
	db := storetest.Open(t)
	accounts, ctx := account.New(db), t.Context()
	stale := must(accounts.NewSetupLink(ctx))
	change(t, db, `UPDATE credentials SET created_at = $1`, store.Now().Add(-2*time.Hour))
	link := must(accounts.NewSetupLink(ctx))
	ofAnotherReplica := must(accounts.NewSetupLink(ctx))
	if _, err := accounts.SetUp(ctx, stale, "ada", password); !fault.Is(err, fault.NotFound) {
		t.Errorf("the link of an earlier start gave %v", err)
	}
	if _, err := accounts.SetUp(ctx, link, " ", "short"); len(fault.FieldsOf(err)) != 2 {
		t.Errorf("no name and a short password gave %v", err)
	}
	if must(accounts.Authenticate(ctx, account.Session, link)).SignedIn() {
		t.Error("the link serves as a session")
	}
	var wg sync.WaitGroup
	for name, link := range map[string]string{"ada": link, "bob": link, "cleo": ofAnotherReplica} {
		wg.Go(func() { _, _ = accounts.SetUp(ctx, link, name, password) })
	}
	wg.Wait()
	if users := must(accounts.Users(ctx, auth.System())); len(users) != 1 || users[0].Role != auth.Admin {
		t.Errorf("three uses of the links made %+v", users)
	}
	if must(accounts.NewSetupLink(ctx)) != "" {
		t.Error("there is a link although there is an admin")
	}
}

func TestSigningInAndOut(t *testing.T) {
	accounts, ctx := account.New(storetest.Open(t)), t.Context()
	must(accounts.AddUser(ctx, auth.System(), account.NewUser{Name: "Åsa", Role: auth.Designer, Password: password}))
	must(accounts.AddUser(ctx, auth.System(), account.NewUser{Name: "robot", Role: auth.Designer}))
	for _, wrong := range [][2]string{{"Åsa", "wrong"}, {"nobody", password}, {"robot", ""}, {"", ""}, {"Libretto", ""}} {
		if _, err := accounts.SignIn(ctx, account.Client{}, wrong[0], wrong[1]); fault.Message(err) != "The name or the password is wrong." {
			t.Errorf("%q gave %v", wrong, err)
		}
	}
	session := must(accounts.SignIn(ctx, account.Client{}, " åSA ", password)).Session
	actor := must(accounts.Authenticate(ctx, account.Session, session))
	if team, err := actor.Team(""); actor.Name != "Åsa" || err != nil || !team.Personal {
		t.Errorf("signed in as %+v", actor)
	}
	if must(accounts.Authenticate(ctx, account.APIToken, session)).SignedIn() {
		t.Error("a session serves as a token")
	}

	if _, err := accounts.ChangePassword(ctx, actor, "wrong", "another password"); fault.FieldsOf(err).Get("current") == "" {
		t.Errorf("a change without the current password gave %v", err)
	}
	renewed := must(accounts.ChangePassword(ctx, actor, password, "another password")).Session
	if must(accounts.Authenticate(ctx, account.Session, session)).SignedIn() {
		t.Error("a session outlived the change of password")
	}
	if err := accounts.SignOut(ctx, renewed); err != nil || must(accounts.Authenticate(ctx, account.Session, renewed)).SignedIn() {
		t.Errorf("a session outlived signing out (%v)", err)
	}
}

func TestPasswordLinkWorksOnce(t *testing.T) {
	db, ctx := storetest.Open(t), t.Context()
	accounts, cleo := account.New(db), authtest.User(t, db, "cleo", auth.Consumer)
	if _, err := accounts.NewPasswordLink(ctx, cleo, cleo.ID); !fault.Is(err, fault.Forbidden) {
		t.Errorf("a consumer making a link gave %v", err)
	}
	link := must(accounts.NewPasswordLink(ctx, auth.System(), cleo.ID))
	must(accounts.UsePasswordLink(ctx, link, password))
	if _, err := accounts.UsePasswordLink(ctx, link, "another password"); !fault.Is(err, fault.NotFound) {
		t.Errorf("the second use gave %v", err)
	}
	must(accounts.SignIn(ctx, account.Client{}, "cleo", password))
}

func TestATokenLastsNoLongerThanItsMaker(t *testing.T) {
	db, ctx := storetest.Open(t), t.Context()
	accounts := account.New(db)
	ada := authtest.User(t, db, "ada", auth.Admin)
	for i, c := range []struct{ maker, asked, want int }{{7, 0, 7}, {7, 30, 7}, {7, 2, 2}, {0, 30, 30}, {0, 0, 0}} {
		maker := must(accounts.Authenticate(ctx, account.APIToken, must(accounts.AddToken(ctx, ada, ada.ID, "", c.maker))))
		user := authtest.User(t, db, fmt.Sprint("script", i), auth.Consumer)
		must(accounts.AddToken(ctx, maker, user.ID, "", c.asked))
		made, days := must(accounts.Tokens(ctx, ada, user.ID))[0], 0
		if made.ExpiresAt != nil {
			days = int(made.ExpiresAt.Sub(made.CreatedAt).Round(24*time.Hour).Hours()) / 24
		}
		if days != c.want {
			t.Errorf("a token for %d days asked for %d, and got %d; want %d", c.maker, c.asked, days, c.want)
		}
	}
}

func TestTokensEnd(t *testing.T) {
	db, ctx := storetest.Open(t), t.Context()
	accounts := account.New(db)
	cleo, dana := authtest.User(t, db, "cleo", auth.Consumer), authtest.User(t, db, "dana", auth.Reviewer)
	works := func(token string) bool { return must(accounts.Authenticate(ctx, account.APIToken, token)).SignedIn() }
	if _, err := accounts.AddToken(ctx, dana, cleo.ID, "", 0); !fault.Is(err, fault.Forbidden) {
		t.Errorf("a token for someone else gave %v", err)
	}

	token := must(accounts.AddToken(ctx, cleo, cleo.ID, "revoked", 0))
	id := must(accounts.Tokens(ctx, cleo, cleo.ID))[0].ID
	if err := accounts.RevokeToken(ctx, dana, dana.ID, id); !fault.Is(err, fault.NotFound) || !works(token) {
		t.Errorf("revoking someone else's token gave %v", err)
	}
	if err := accounts.RevokeToken(ctx, cleo, cleo.ID, id); err != nil || works(token) {
		t.Errorf("a revoked token works (%v)", err)
	}

	token = must(accounts.AddToken(ctx, cleo, cleo.ID, "expired", 1))
	if !works(token) {
		t.Error("a token for a day does not work")
	}
	change(t, db, `UPDATE credentials SET expires_at = created_at`)
	if works(token) {
		t.Error("an expired token works")
	}
	must(accounts.AddToken(ctx, cleo, cleo.ID, "lasting", 0))
	if err := accounts.Sweep(ctx); err != nil || !must(accounts.Tokens(ctx, cleo, cleo.ID))[1].Expired() {
		t.Errorf("a token that has just expired is not listed as such (%v)", err)
	}
	change(t, db, `UPDATE credentials SET expires_at = $1 WHERE label = 'expired'`, store.Now().AddDate(0, 0, -8))
	if err := accounts.Sweep(ctx); err != nil || len(must(accounts.Tokens(ctx, cleo, cleo.ID))) != 1 {
		t.Errorf("the sweep did not leave the lasting token alone (%v)", err)
	}

	token = must(accounts.AddToken(ctx, cleo, cleo.ID, "disabled", 0))
	must(accounts.SetAccess(ctx, auth.System(), cleo.ID, account.Access{Role: auth.Consumer, Disabled: true}))
	if works(token) {
		t.Error("the token of a disabled user works")
	}
}

func TestAccessAndTeams(t *testing.T) {
	db, ctx := storetest.Open(t), t.Context()
	accounts, ada := account.New(db), authtest.User(t, db, "ada", auth.Admin)
	if _, err := accounts.SetAccess(ctx, ada, ada.ID, account.Access{Role: auth.Designer}); !fault.Is(err, fault.Conflict) {
		t.Errorf("demoting the only admin gave %v", err)
	}
	shop := must(accounts.AddTeam(ctx, ada, "Shop"))
	if _, err := accounts.AddTeam(ctx, ada, "shop"); !fault.Is(err, fault.Invalid) {
		t.Errorf("a second team of that name gave %v", err)
	}
	for field, bad := range map[string]account.NewUser{
		"name":  {Name: "ADA", Role: auth.Consumer},
		"role":  {Name: "bob", Role: "root"},
		"teams": {Name: "bob", Role: auth.Consumer, Teams: []string{ada.ID}},
	} {
		if _, err := accounts.AddUser(ctx, ada, bad); fault.FieldsOf(err).Get(field) == "" {
			t.Errorf("%+v gave %v", bad, err)
		}
	}

	bob := must(accounts.AddUser(ctx, ada, account.NewUser{Name: "bob", Role: auth.Consumer, Teams: []string{"shop"}}))
	token := must(accounts.AddToken(ctx, ada, bob.ID, "", 0))
	if actor := must(accounts.Authenticate(ctx, account.APIToken, token)); must(actor.Team("")) != shop || actor.Is(auth.Designer) {
		t.Errorf("bob is %+v", actor)
	}
	must(accounts.SetAccess(ctx, ada, bob.ID, account.Access{Role: auth.Reviewer}))
	if actor := must(accounts.Authenticate(ctx, account.APIToken, token)); actor.ActsFor(shop.ID) || !actor.Is(auth.Designer) {
		t.Errorf("after the change bob is %+v", actor)
	}

	entries, _, err := audit.List(ctx, db, ada, audit.Filter{Text: "BOB user."})
	if err != nil || len(entries) != 2 || entries[0].Detail != "reviewer" || !strings.Contains(entries[1].Detail, "Shop") {
		t.Errorf("the audit log has %+v (%v)", entries, err)
	}
}

func TestFindingUsers(t *testing.T) {
	db := storetest.Open(t)
	accounts, ada := account.New(db), authtest.User(t, db, "ada", auth.Admin)
	teams := []auth.Team{authtest.Team(t, db, "Shop"), authtest.Team(t, db, "Blog")}
	for n := range 52 {
		authtest.User(t, db, fmt.Sprintf("User_%02d", n), auth.Consumer, teams...)
	}
	first, next, err := accounts.FindUsers(t.Context(), ada, " USER_", "")
	if err != nil || len(first) != 50 || len(first[49].Teams) != 2 {
		t.Fatalf("the first page is %+v (%v)", first, err)
	}
	if rest, next, err := accounts.FindUsers(t.Context(), ada, "_", next); err != nil || len(rest) != 2 || rest[0].Name != "User_50" || next != "" {
		t.Errorf("the second page is %+v (%v)", rest, err)
	}
}
