package web

import (
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"libretto/views/ui"
)

// isFragment reports whether htmx asks for a part of a page.
func isFragment(c echo.Context) bool {
	header := c.Request().Header
	return header.Get("HX-Request") != "" && header.Get("HX-History-Restore-Request") == ""
}

// fromQuery reads the parameters of an address into the fields that the API reads them into.
func fromQuery[T any](c echo.Context) (T, error) {
	var value T
	err := new(echo.DefaultBinder).BindQueryParams(c, &value)
	return value, err
}

// numberIn reads a number that a link or a hidden control gives. What is no number is 0.
func numberIn(text string) int64 {
	number, _ := strconv.ParseInt(text, 10, 64)
	return number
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
