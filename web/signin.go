package web

import (
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"libretto/internal/auth/account"
	"libretto/views/accounts"
)

const (
	signInPath   = "/sign-in"
	markLifetime = 365 * 24 * time.Hour
)

// SetupPath returns the path of the one-time link that creates the first admin.
func SetupPath(secret string) string { return "/setup/" + secret }

// PasswordPath returns the path of a one-time link on which a user chooses a password.
func PasswordPath(secret string) string { return "/password/" + secret }

func (s *Server) signInRoutes() {
	s.get(signInPath, anyone, s.showSignIn)
	s.post(signInPath, anyone, s.signIn)
	s.ssoRoutes()
	s.post("/sign-out", anyone, s.signOut)
	s.get(SetupPath(":secret"), anyone, s.showSetup)
	s.post(SetupPath(":secret"), anyone, s.setUp)
	s.get(PasswordPath(":secret"), anyone, s.showPasswordLink)
	s.post(PasswordPath(":secret"), anyone, s.usePasswordLink)
}

func (s *Server) showSignIn(c echo.Context) error {
	ctx, actor := caller(c)
	next := c.FormValue("next")
	if actor.SignedIn() {
		return redirect(c, localPath(next), "")
	}
	needsSetup, err := s.accounts.NeedsSetup(ctx)
	if err != nil {
		return err
	}
	page := s.entrance(c, submitted(c, nil))
	page.NeedsSetup = needsSetup
	return render(c, accounts.SignIn(page))
}

func (s *Server) signIn(c echo.Context) error {
	from := account.Client{Address: c.RealIP(), Mark: cookie(c.Request(), markCookie)}
	session, err := s.accounts.SignIn(c.Request().Context(), from, c.FormValue("name"), c.FormValue("password"))
	if err != nil {
		return renderRefusal(c, err, accounts.SignIn(s.entrance(c, submitted(c, err))))
	}
	return startSession(c, session, localPath(c.FormValue("next")), "")
}

func (s *Server) signOut(c echo.Context) error {
	if err := s.accounts.SignOut(c.Request().Context(), cookie(c.Request(), sessionCookie)); err != nil {
		return err
	}
	setCookie(c, sessionCookie, "", -time.Second)
	return redirect(c, signInPath, "You are signed out.")
}

func (s *Server) showSetup(c echo.Context) error {
	if err := s.accounts.CheckSetupLink(c.Request().Context(), c.Param("secret")); err != nil {
		return err
	}
	return render(c, accounts.Setup(submitted(c, nil)))
}

func (s *Server) setUp(c echo.Context) error {
	session, err := s.accounts.SetUp(c.Request().Context(), c.Param("secret"), c.FormValue("name"), c.FormValue("password"))
	if err != nil {
		return renderRefusal(c, err, accounts.Setup(submitted(c, err)))
	}
	return startSession(c, session, "/catalog", "Your account is ready. Order something, or start a draft of your own.")
}

func (s *Server) showPasswordLink(c echo.Context) error {
	holder, err := s.accounts.LinkHolder(c.Request().Context(), c.Param("secret"))
	if err != nil {
		return err
	}
	return render(c, accounts.ChoosePassword(holder.Name, submitted(c, nil)))
}

func (s *Server) usePasswordLink(c echo.Context) error {
	ctx := c.Request().Context()
	holder, err := s.accounts.LinkHolder(ctx, c.Param("secret"))
	if err != nil {
		return err
	}
	session, err := s.accounts.UsePasswordLink(ctx, c.Param("secret"), c.FormValue("password"))
	if err != nil {
		return renderRefusal(c, err, accounts.ChoosePassword(holder.Name, submitted(c, err)))
	}
	return startSession(c, session, "/catalog", "Your password is set.")
}

func startSession(c echo.Context, admission account.Admission, path, flash string) error {
	setCookie(c, sessionCookie, admission.Session, admission.Lifetime)
	if admission.Mark != "" {
		setCookie(c, markCookie, admission.Mark, markLifetime)
	}
	return redirect(c, path, flash)
}

// localPath returns next if it is a path on this site, and otherwise the home page.
// Browsers read a backslash as a slash, and two slashes as the start of a host.
func localPath(next string) string {
	if _, err := url.Parse(next); err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}
