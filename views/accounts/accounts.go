// Package accounts holds the pages for signing in, for one's own account, and for admins.
package accounts

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"libretto/internal/auth"
	"libretto/internal/auth/account"
	"libretto/views/ui"
)

// Entrance is what the sign-in page shows.
type Entrance struct {
	Form        ui.Form
	NeedsSetup  bool
	Provider    ui.Link // none without single sign-on
	ProviderErr error
}

func (e Entrance) hasProvider() bool { return e.Provider.Href != "" }

// Own is what the page of one's own account shows.
type Own struct {
	User         account.User
	Tokens       []account.Token
	NewToken     string
	TokenForm    ui.Form
	PasswordForm ui.Form
}

// Managed is what an admin sees of a user.
type Managed struct {
	User    account.User
	Teams   []auth.Team // all that there are
	Tokens  []account.Token
	NewLink string
	Form    ui.Form
}

// form returns what was entered or, at first, the user's present access.
func (m Managed) form() ui.Form {
	if m.Form.Values != nil {
		return m.Form
	}
	values := url.Values{"role": {string(m.User.Role)}}
	for _, team := range m.User.Teams {
		values.Add("teams", team.ID)
	}
	if m.User.Disabled {
		values.Set("disabled", "on")
	}
	return ui.Form{Values: values}
}

var roleWords = map[auth.Role]struct{ label, help string }{
	auth.Consumer: {"Consumer", "Orders from the catalog, and looks after their teams' services."},
	auth.Designer: {"Designer", "Also designs drafts, submits them, and adds to the library."},
	auth.Reviewer: {"Reviewer", "Also approves what is submitted."},
	auth.Admin:    {"Admin", "Also manages users, teams and the inventory, and sees everything."},
}

var tokenLifetimes = []ui.Option{
	{Value: strconv.Itoa(account.DefaultTokenDays), Label: fmt.Sprintf("In %d days", account.DefaultTokenDays)},
	{Value: "365", Label: "In a year"},
	{Value: "7", Label: "In 7 days"},
	{Value: "0", Label: "Never"},
}

// split parts the users into the team's members and, as options, those who could join it.
func split(users []account.User, team auth.Team) (members []account.User, others []ui.Option) {
	for _, user := range users {
		if slices.Contains(user.Teams, team) {
			members = append(members, user)
		} else if !user.Disabled {
			others = append(others, ui.Option{Value: user.ID, Label: user.Name})
		}
	}
	return members, others
}

func teamSizes(users []account.User) map[string]int {
	sizes := map[string]int{}
	for _, user := range users {
		for _, team := range user.Teams {
			sizes[team.ID]++
		}
	}
	return sizes
}

func renameHelp(members []account.User, team auth.Team) string {
	if slices.ContainsFunc(members, func(u account.User) bool { return u.ProvidedTeam(team.ID) }) {
		return "Single sign-on finds this team by its name. If you rename it, change --oidc-team too."
	}
	return ""
}
