package web

import (
	"io"
	"mime/multipart"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"libretto/internal/fault"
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

// wordsIn reads a list that is typed with commas or spaces.
func wordsIn(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

func uploadsIn(c echo.Context, field string) []*multipart.FileHeader {
	if form := c.Request().MultipartForm; form != nil {
		return form.File[field]
	}
	return nil
}

func contentOf(upload *multipart.FileHeader) ([]byte, error) {
	file, err := upload.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// formFile returns the file that was uploaded in a field, or an empty name if none was chosen.
func formFile(c echo.Context, field string) (name string, data []byte, err error) {
	uploads := uploadsIn(c, field)
	if len(uploads) == 0 {
		return "", nil, nil
	}
	data, err = contentOf(uploads[0])
	return uploads[0].Filename, data, err
}

// requiredFile is formFile for a field that must not be left empty.
func requiredFile(c echo.Context, field string) (name string, data []byte, err error) {
	if name, data, err = formFile(c, field); err == nil && name == "" {
		err = fault.InField(field, "Choose a file.")
	}
	return name, data, err
}

// submitted returns what a plain form needs in order to be shown again with its error.
func submitted(c echo.Context, err error) ui.Form {
	return ui.Form{Values: c.Request().Form, Err: err}
}
