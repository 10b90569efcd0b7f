package web

import (
	"mime"
	"net/http"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"libretto/internal/fault"
	"libretto/views/ui"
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

// attachment makes the browser save the answer under a name.
func attachment(c echo.Context, name string) {
	c.Response().Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}
