package web

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"libretto/internal/fault"
	"libretto/views/ui"
)

const (
	sessionCookie = "libretto_session"
	flashCookie   = "libretto_flash"
	themeCookie   = "libretto_theme" // set by the page's script
)

// render answers with a page or a fragment.
func render(c echo.Context, component templ.Component) error {
	return renderStatus(c, http.StatusOK, component)
}

// renderRefusal shows a form again if err is something that the user can put
// right, or can try again. Any other error is passed on, to end as an error page. With no error it is render.
func renderRefusal(c echo.Context, err error, component templ.Component) error {
	if err == nil {
		return render(c, component)
	}
	switch fault.KindOf(err) {
	case fault.Invalid, fault.Conflict, fault.TooLarge, fault.TooOften:
		return renderStatus(c, statusOf(err), component)
	case fault.Unavailable:
		if isFragment(c) {
			return err // the form is still on the page
		}
		exchangeOf(c.Request().Context()).failure = err
		return renderStatus(c, statusOf(err), component)
	default:
		return err
	}
}

func renderStatus(c echo.Context, status int, component templ.Component) error {
	ctx, actor := caller(c)
	visit := ui.Visit{Actor: actor, URL: c.Request().URL, Theme: cookie(c.Request(), themeCookie)}
	if visit.Flash = cookie(c.Request(), flashCookie); visit.Flash != "" && !isFragment(c) {
		setCookie(c, flashCookie, "", -time.Second)
	}
	// Buffered, so that a component that fails gives an error page and not half a page.
	page := templ.GetBuffer()
	defer templ.ReleaseBuffer(page)
	if err := component.Render(ui.WithVisit(ctx, visit), page); err != nil {
		return err
	}
	return c.HTMLBlob(status, page.Bytes())
}

// redirect sends the browser to a path, where it is shown the flash message if there is one.
func redirect(c echo.Context, path, flash string) error {
	if flash != "" {
		setCookie(c, flashCookie, flash, time.Minute)
	}
	if isFragment(c) {
		c.Response().Header().Set("HX-Redirect", path)
		return c.NoContent(http.StatusNoContent)
	}
	return c.Redirect(http.StatusSeeOther, path)
}

// isFragment reports whether htmx asks for a part of a page.
func isFragment(c echo.Context) bool {
	header := c.Request().Header
	return header.Get("HX-Request") != "" && header.Get("HX-History-Restore-Request") == ""
}

// attachment makes the browser save the answer under a name.
func attachment(c echo.Context, name string) {
	c.Response().Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// formFile returns the file that was uploaded in a field, or an empty name if none was chosen.
func formFile(c echo.Context, field string) (name string, data []byte, err error) {
	file, header, err := c.Request().FormFile(field)
	if errors.Is(err, http.ErrMissingFile) || errors.Is(err, http.ErrNotMultipart) {
		return "", nil, nil
	} else if err != nil {
		return "", nil, err
	}
	defer file.Close()
	data, err = io.ReadAll(file)
	return header.Filename, data, err
}

// submitted returns what a plain form needs in order to be shown again with its error.
func submitted(c echo.Context, err error) ui.Form {
	return ui.Form{Values: c.Request().Form, Err: err}
}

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
