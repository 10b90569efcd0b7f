package web

import (
	"net/http"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"
)

const (
	sessionCookie = "libretto_session"
	flashCookie   = "libretto_flash"
	themeCookie   = "libretto_theme"   // set by the page's script
	markCookie    = "libretto_browser" // holds the Mark of an account.Client
	// ticketCookie is followed by the state, so that sign-ins in two tabs do not disturb each other.
	ticketCookie = "libretto_ticket_"
)

func cookie(r *http.Request, name string) string {
	found, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	value, _ := url.QueryUnescape(found.Value)
	return value
}

// setCookie removes the cookie if its lifetime is negative.
func setCookie(c echo.Context, name, value string, lifetime time.Duration) {
	c.SetCookie(&http.Cookie{
		Name:     name,
		Value:    url.QueryEscape(value),
		Path:     "/",
		MaxAge:   int(lifetime.Seconds()),
		HttpOnly: true,
		Secure:   c.Scheme() == "https",
		SameSite: http.SameSiteLaxMode,
	})
}
