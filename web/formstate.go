package web

import (
	"cmp"
	"html/template"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"libretto/catalog/form"
	formview "libretto/views/form"
)

// formHeader is set by a form's script, to ask for less than the whole page:
// "check" for a formVerdict, "fields" for one that has the fields anew as well.
const formHeader = "Libretto-Form"

// A formVerdict says what is wrong and what is hidden, by the names of slots.
type formVerdict struct {
	Errors map[string]string `json:"errors"`
	Hidden []string          `json:"hidden"`
	Fields template.HTML     `json:"fields,omitempty"`
}

// formState returns the state of a form for a request: as a link prefills it,
// or as it was posted. A request of the form's script is answered here, which
// done reports. Otherwise the caller shows the form if it is a GET or the state
// has Acted, and else checks and submits it.
func (s *Server) formState(c echo.Context, f *form.Form, opts form.Options) (state *form.State, done bool, err error) {
	r := c.Request()
	opts.Keeper, opts.Owner = s.keeper, actorOf(r.Context()).ID+" "+r.URL.Path
	if r.Method != http.MethodPost {
		opts.Preset = cmp.Or(c.QueryParam("preset"), opts.Preset)
		opts.Values = form.Join(opts.Values, f.FromLink(c.QueryParams()))
		return f.Fill(opts), false, nil
	}
	files, err := formFiles(c)
	if err != nil {
		return nil, false, err
	}
	state = f.Read(r.PostForm, files, opts)
	switch r.Header.Get(formHeader) {
	case "check":
		return state, true, c.JSON(http.StatusOK, verdictOf(state))
	case "fields":
		// Shown before they are checked: the script knows which errors are due.
		fields, err := templ.ToGoHTML(r.Context(), formview.Fields(state))
		if err != nil {
			return nil, false, err
		}
		verdict := verdictOf(state)
		verdict.Fields = fields
		return state, true, c.JSON(http.StatusOK, verdict)
	}
	return state, false, nil
}

func formFiles(c echo.Context) (map[string][]byte, error) {
	files := map[string][]byte{}
	if c.Request().MultipartForm == nil {
		return files, nil
	}
	for field := range c.Request().MultipartForm.File {
		_, data, err := formFile(c, field)
		if err != nil {
			return nil, err
		}
		files[field] = data
	}
	return files, nil
}

func verdictOf(state *form.State) formVerdict {
	verdict := formVerdict{Errors: map[string]string{}, Hidden: []string{}}
	_, _ = state.Check() // its errors are now in the slots
	for _, input := range state.Slots() {
		for slot := range input.All() {
			if slot.Error != "" {
				verdict.Errors[slot.Name] = slot.Error
			}
			if slot.Hidden {
				verdict.Hidden = append(verdict.Hidden, slot.Name)
			}
		}
	}
	return verdict
}
