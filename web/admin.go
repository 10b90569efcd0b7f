package web

import (
	"net/url"

	"github.com/labstack/echo/v4"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/auth/account"
	"libretto/views/accounts"
	"libretto/views/ui"
)

func (s *Server) adminRoutes() {
	s.get("/admin", auth.Admin, func(c echo.Context) error { return redirect(c, "/admin/users", "") })

	s.get("/admin/users", auth.Admin, s.listUsers)
	s.get("/admin/users/new", auth.Admin, func(c echo.Context) error {
		return s.showNewUser(c, ui.Form{Values: url.Values{"role": {string(auth.Consumer)}}})
	})
	s.post("/admin/users", auth.Admin, s.addUser)
	s.get("/admin/users/:user", auth.Admin, func(c echo.Context) error { return s.showUser(c, c.Param("user"), accounts.Managed{}) })
	s.post("/admin/users/:user", auth.Admin, s.changeUser)
	s.post("/admin/users/:user/link", auth.Admin, func(c echo.Context) error { return s.showNewLink(c, c.Param("user")) })
	s.post("/admin/users/:user/tokens/:token/revoke", auth.Admin, s.revokeUserToken)

	s.get("/admin/teams", auth.Admin, func(c echo.Context) error { return s.listTeams(c, ui.Form{}) })
	s.post("/admin/teams", auth.Admin, s.addTeam)
	s.get("/admin/teams/:team", auth.Admin, func(c echo.Context) error { return s.showTeam(c, ui.Form{}) })
	s.post("/admin/teams/:team", auth.Admin, s.renameTeam)
	s.post("/admin/teams/:team/members", auth.Admin, s.changeMember)
	s.post("/admin/teams/:team/remove", auth.Admin, s.removeTeam)

	s.get("/admin/hosts", auth.Admin, func(c echo.Context) error { return s.listHosts(c, ui.Form{}) })
	s.post("/admin/hosts", auth.Admin, s.allowHost)
	s.post("/admin/hosts/remove", auth.Admin, s.forbidHost)

	s.get("/admin/audit", auth.Admin, s.showAuditLog)
}

func (s *Server) listUsers(c echo.Context) error {
	ctx, actor := caller(c)
	users, next, err := s.accounts.FindUsers(ctx, actor, c.QueryParam("q"), c.QueryParam("after"))
	if err != nil {
		return err
	}
	return render(c, accounts.Users(users, c.QueryParam("q"), next))
}

func (s *Server) showNewUser(c echo.Context, form ui.Form) error {
	teams, err := s.accounts.Teams(caller(c))
	if err != nil {
		return err
	}
	return renderRefusal(c, form.Err, accounts.NewUser(form, teams))
}

func (s *Server) addUser(c echo.Context) error {
	ctx, actor := caller(c)
	user, err := s.accounts.AddUser(ctx, actor, account.NewUser{
		Name:     c.FormValue("name"),
		Role:     auth.Role(c.FormValue("role")),
		Password: c.FormValue("password"),
		Teams:    c.Request().Form["teams"],
	})
	if err != nil {
		return s.showNewUser(c, submitted(c, err))
	}
	if !user.HasPassword {
		return s.showNewLink(c, user.ID)
	}
	return redirect(c, "/admin/users", user.Name+" can now sign in.")
}

func (s *Server) showUser(c echo.Context, id string, page accounts.Managed) (err error) {
	ctx, actor := caller(c)
	if page.User, err = s.accounts.User(ctx, actor, id); err != nil {
		return err
	}
	if page.Teams, err = s.accounts.Teams(ctx, actor); err != nil {
		return err
	}
	if page.Tokens, err = s.accounts.Tokens(ctx, actor, id); err != nil {
		return err
	}
	return renderRefusal(c, page.Form.Err, accounts.UserPage(page))
}

func (s *Server) showNewLink(c echo.Context, id string) error {
	ctx, actor := caller(c)
	secret, err := s.accounts.NewPasswordLink(ctx, actor, id)
	if err != nil {
		return err
	}
	return s.showUser(c, id, accounts.Managed{NewLink: s.link(c, PasswordPath(secret))})
}

func (s *Server) changeUser(c echo.Context) error {
	ctx, actor := caller(c)
	user, err := s.accounts.SetAccess(ctx, actor, c.Param("user"), account.Access{
		Role:     auth.Role(c.FormValue("role")),
		Teams:    c.Request().Form["teams"],
		Disabled: c.FormValue("disabled") != "",
	})
	switch {
	case err != nil:
		return s.showUser(c, c.Param("user"), accounts.Managed{Form: submitted(c, err)})
	case user.ID == actor.ID && user.Role != auth.Admin:
		return redirect(c, "/account", "You are no longer an admin.")
	}
	return redirect(c, "/admin/users", "The changes to "+user.Name+" are saved.")
}

func (s *Server) revokeUserToken(c echo.Context) error {
	ctx, actor := caller(c)
	if err := s.accounts.RevokeToken(ctx, actor, c.Param("user"), c.Param("token")); err != nil {
		return err
	}
	return redirect(c, account.User{ID: c.Param("user")}.Link(), "The token is revoked.")
}

func (s *Server) listTeams(c echo.Context, form ui.Form) error {
	teams, err := s.accounts.Teams(caller(c))
	if err != nil {
		return err
	}
	users, err := s.accounts.Users(caller(c))
	if err != nil {
		return err
	}
	return renderRefusal(c, form.Err, accounts.Teams(teams, users, form))
}

func (s *Server) addTeam(c echo.Context) error {
	ctx, actor := caller(c)
	team, err := s.accounts.AddTeam(ctx, actor, c.FormValue("name"))
	if err != nil {
		return s.listTeams(c, submitted(c, err))
	}
	return redirect(c, account.TeamLink(team), "The team is added.")
}

func (s *Server) showTeam(c echo.Context, form ui.Form) error {
	ctx, actor := caller(c)
	team, err := s.accounts.Team(ctx, actor, c.Param("team"))
	if err != nil {
		return err
	}
	users, err := s.accounts.Users(ctx, actor)
	if err != nil {
		return err
	}
	if !form.Values.Has("name") {
		form.Values = url.Values{"name": {team.Name}}
	}
	return renderRefusal(c, form.Err, accounts.TeamPage(team, users, form))
}

func (s *Server) renameTeam(c echo.Context) error {
	ctx, actor := caller(c)
	team, err := s.accounts.RenameTeam(ctx, actor, c.Param("team"), c.FormValue("name"))
	if err != nil {
		return s.showTeam(c, submitted(c, err))
	}
	return redirect(c, account.TeamLink(team), "The team is renamed.")
}

func (s *Server) changeMember(c echo.Context) error {
	ctx, actor := caller(c)
	if err := s.accounts.SetMember(ctx, actor, c.Param("team"), c.FormValue("user"), c.FormValue("leave") == ""); err != nil {
		return err
	}
	return redirect(c, account.TeamLink(auth.Team{ID: c.Param("team")}), "")
}

func (s *Server) removeTeam(c echo.Context) error {
	ctx, actor := caller(c)
	if err := s.accounts.RemoveTeam(ctx, actor, c.Param("team")); err != nil {
		return s.showTeam(c, submitted(c, err))
	}
	return redirect(c, "/admin/teams", "The team is removed.")
}

func (s *Server) listHosts(c echo.Context, form ui.Form) error {
	hosts, err := s.library.Hosts(caller(c))
	if err != nil {
		return err
	}
	return renderRefusal(c, form.Err, accounts.Hosts(hosts, form))
}

func (s *Server) allowHost(c echo.Context) error {
	ctx, actor := caller(c)
	if err := s.library.AllowHost(ctx, actor, c.FormValue("host")); err != nil {
		return s.listHosts(c, submitted(c, err))
	}
	return redirect(c, "/admin/hosts", "Imports are now fetched from this host.")
}

func (s *Server) forbidHost(c echo.Context) error {
	ctx, actor := caller(c)
	if err := s.library.ForbidHost(ctx, actor, c.FormValue("host")); err != nil {
		return err
	}
	return redirect(c, "/admin/hosts", "Nothing more is fetched from this host.")
}

func (s *Server) showAuditLog(c echo.Context) error {
	ctx, actor := caller(c)
	filter := audit.Filter{Text: c.QueryParam("q"), Before: c.QueryParam("before")}
	entries, next, err := audit.List(ctx, s.db, actor, filter)
	if err != nil {
		return err
	}
	return render(c, accounts.AuditLog(entries, filter, next))
}
