package web

import (
	"net/http"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"

	"libretto/internal/auth/account"
	"libretto/internal/auth/sso"
	"libretto/internal/fault"
	"libretto/views/accounts"
	"libretto/views/ui"
)

const (
	ssoPath       = signInPath + "/oidc"
	ssoReturnPath = ssoPath + "/callback"
	// maxNext keeps a ticket within the size of a cookie.
	maxNext = 400
)

func (s *Server) ssoRoutes() {
	provider := sso.New(s.config.SSO, s.keeper)
	for path, handler := range map[string]func(echo.Context, *sso.Provider) error{ssoPath: s.leaveForProvider, ssoReturnPath: s.returnFromProvider} {
		s.get(path, anyone, func(c echo.Context) error {
			if s.config.SSO.Issuer == "" {
				return fault.New(fault.NotFound, "This portal has no single sign-on.")
			}
			return handler(c, provider)
		})
	}
}

// entrance returns the sign-in page with its way to the provider, if there is one. That is
// a link, because the policy lets no form lead to another site, and it has the
// portal's public address, because the ticket must be kept for the host to which the provider returns.
func (s *Server) entrance(c echo.Context, form ui.Form) accounts.Entrance {
	page := accounts.Entrance{Form: form}
	if s.config.SSO.Issuer != "" {
		page.Provider = ui.Link{Label: s.config.SSO.Label, Href: s.link(c, ssoPath+"?next="+url.QueryEscape(form.Value("next")))}
	}
	return page
}

func (s *Server) leaveForProvider(c echo.Context, provider *sso.Provider) error {
	next := c.QueryParam("next")
	if len(next) > maxNext {
		next = ""
	}
	departure, err := provider.Begin(c.Request().Context(), s.link(c, ssoReturnPath), next)
	if err != nil {
		return s.showProviderFailure(c, err, next)
	}
	setCookie(c, ticketCookie+departure.State, departure.Ticket, sso.Patience)
	return c.Redirect(http.StatusSeeOther, departure.URL)
}

func (s *Server) returnFromProvider(c echo.Context, provider *sso.Provider) error {
	ctx, name := c.Request().Context(), ticketCookie+c.QueryParam("state")
	ticket := cookie(c.Request(), name)
	if ticket != "" {
		setCookie(c, name, "", -time.Second)
	}
	var admission account.Admission
	who, next, err := provider.Finish(ctx, ticket, c.QueryParams())
	if err == nil {
		admission, err = s.accounts.SignInAs(ctx, who)
	}
	if err != nil {
		return s.showProviderFailure(c, err, next)
	}
	return startSession(c, admission, localPath(next), "")
}

func (s *Server) showProviderFailure(c echo.Context, err error, next string) error {
	page := s.entrance(c, ui.Form{Values: url.Values{"next": {next}}})
	page.ProviderErr = err
	if fault.Is(err, fault.Forbidden) {
		return renderStatus(c, http.StatusForbidden, accounts.SignIn(page))
	}
	return renderRefusal(c, err, accounts.SignIn(page))
}
