package web

import (
	"strconv"

	"github.com/labstack/echo/v4"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/views/accounts"
)

func (s *Server) accountRoutes() {
	s.get("/account", auth.Consumer, func(c echo.Context) error { return s.showAccount(c, accounts.Own{}, nil) })
	s.post("/account/password", auth.Consumer, s.changePassword)
	s.post("/account/tokens", auth.Consumer, s.addOwnToken)
	s.post("/account/tokens/:token/revoke", auth.Consumer, s.revokeOwnToken)
}

func (s *Server) showAccount(c echo.Context, page accounts.Own, refusal error) (err error) {
	ctx, actor := caller(c)
	if page.User, err = s.accounts.Managed(ctx, actor, actor.ID); err != nil {
		return err
	}
	if page.Tokens, err = s.accounts.Tokens(ctx, actor, actor.ID); err != nil {
		return err
	}
	return renderRefusal(c, refusal, accounts.OwnPage(page))
}

func (s *Server) changePassword(c echo.Context) error {
	ctx, actor := caller(c)
	session, err := s.accounts.ChangePassword(ctx, actor, c.FormValue("current"), c.FormValue("password"))
	if err != nil {
		return s.showAccount(c, accounts.Own{PasswordForm: submitted(c, err)}, err)
	}
	return startSession(c, session, "/account", "Your password is changed, and you are signed out everywhere else.")
}

// addOwnToken shows the token in its own answer, so that it is in no address and no cookie.
func (s *Server) addOwnToken(c echo.Context) error {
	ctx, actor := caller(c)
	days, err := strconv.Atoi(c.FormValue("days"))
	if err != nil {
		return fault.InField("days", "Choose when the token expires.")
	}
	secret, err := s.accounts.AddToken(ctx, actor, actor.ID, c.FormValue("label"), days)
	if err != nil {
		return s.showAccount(c, accounts.Own{TokenForm: submitted(c, err)}, err)
	}
	return s.showAccount(c, accounts.Own{NewToken: secret}, nil)
}

func (s *Server) revokeOwnToken(c echo.Context) error {
	ctx, actor := caller(c)
	if err := s.accounts.RevokeToken(ctx, actor, actor.ID, c.Param("token")); err != nil {
		return err
	}
	return redirect(c, "/account", "The token is revoked.")
}
