package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"libretto/catalog/service"
	"libretto/internal/fault"
	"libretto/internal/store"
	serviceview "libretto/views/services"
)

// A wizard serves the two pages of an order or a change: the form, and the summary to confirm.
type wizard struct {
	serviceview.Wizard
	preview func(answers) (*service.Proposal, error)
	commit  func(answers) (*service.Detail, error)
	done    string // the flash after it is confirmed
	// overtaken, if set, answers in place of the conflict with someone else's change.
	overtaken func(inputs map[string]any) error
}

// answers are what the pages of a wizard have collected.
type answers struct {
	inputs  map[string]any
	preset  string
	choices map[string][]string
	key     string
}

func (w *wizard) serve(c echo.Context) error {
	do := c.Request().PostForm.Get(serviceview.ParamDo)
	asks := w.State != nil && (w.Only == nil || len(w.Only) > 0)
	if asks && (c.Request().Method != http.MethodPost || w.State.Acted || do == serviceview.DoBack) {
		return render(c, serviceview.FormPage(&w.Wizard))
	}
	a := answers{choices: choicesIn(c), key: c.Request().PostForm.Get(serviceview.ParamKey)}
	var err error
	if w.State != nil {
		a.preset = w.State.PresetName()
		if a.inputs, err = w.State.Check(); err != nil {
			return renderRefusal(c, err, serviceview.FormPage(&w.Wizard))
		}
	}
	if do == serviceview.DoConfirm {
		var stored *service.Detail
		if stored, err = w.commit(a); err == nil {
			if stored.State.Busy() {
				w.done = "Work on " + stored.Target + " has started."
			}
			return redirect(c, stored.Link(), w.done)
		} else if fault.Is(err, fault.Unavailable) {
			return err // it may have been stored; the error page sends it again under the same key
		}
	} else if w.Proposal, err = w.preview(a); err == nil {
		w.Key = store.NewID()
		return render(c, serviceview.SummaryPage(&w.Wizard))
	}
	if w.overtaken != nil && fault.Is(err, fault.Conflict) {
		return w.overtaken(a.inputs)
	}
	return w.refuse(c, err)
}

func choicesIn(c echo.Context) map[string][]string {
	choices := map[string][]string{}
	for name, ids := range c.Request().PostForm {
		if key, ok := strings.CutPrefix(name, serviceview.ParamChoice); ok {
			choices[key] = ids
		}
	}
	return choices
}

// refuse shows the form again, with each fault beside its control if it has one.
func (w *wizard) refuse(c echo.Context, err error) error {
	faults := fault.FieldsOf(err)
	if unplanned, ok := errors.AsType[*service.NoPlan](err); ok {
		faults = unplanned.Plain()
	}
	var own fault.Fields
	for _, f := range faults {
		input, isInput := strings.CutPrefix(f.Name, service.InputField)
		switch {
		case f.Name == "name" || f.Name == "team":
			own.Add("_"+f.Name, "%s", f.Message)
		case isInput && w.State != nil && w.Only == nil:
			w.Faults = append(w.Faults, w.State.Blame(fault.Fields{{Name: input, Message: f.Message}})...)
		default:
			w.Faults = append(w.Faults, f)
		}
	}
	if w.Err = err; len(own) > 0 {
		w.Own.Err = own.Err()
	}
	return renderRefusal(c, err, serviceview.FormPage(&w.Wizard))
}
