package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"libretto/catalog/form"
	"libretto/catalog/service"
	"libretto/internal/fault"
	"libretto/internal/tosca"
	serviceview "libretto/views/services"
	"libretto/views/ui"
)

// changeWizard returns the wizard for a change to the service of the address, and that service.
func (s *Server) changeWizard(c echo.Context, change *service.Change, page string) (*wizard, *service.Detail, error) {
	ctx, actor := caller(c)
	found, source, err := s.openService(c)
	if err != nil {
		return nil, nil, err
	}
	change.Revision = found.Revision
	if c.Request().Method == http.MethodPost {
		change.Revision = numberIn(c.FormValue(serviceview.ParamRevision))
		change.AcceptLosses = c.FormValue(serviceview.ParamAccept) != ""
	}
	w := &wizard{done: "The service has been changed."}
	w.Service, w.Source, w.Action = &found.Service, source, found.Link()+page
	w.Crumbs = []ui.Link{{Label: "Services", Href: "/services"}, {Label: found.Name, Href: found.Link()}}
	w.basedOn(change.Revision)
	with := func(a answers) service.Change {
		change.Inputs, change.Preset, change.Whole, change.Choices, change.Key = a.inputs, a.preset, true, a.choices, a.key
		return *change
	}
	w.preview = func(a answers) (*service.Proposal, error) {
		return s.services.PreviewChange(ctx, actor, found.ID, with(a))
	}
	w.commit = func(a answers) (*service.Detail, error) { return s.services.Change(ctx, actor, found.ID, with(a)) }
	w.Dependants, err = s.inventory.DependantsOf(ctx, actor, found.ID)
	return w, found, err
}

func (w *wizard) basedOn(revision int64) {
	w.Own.Values = url.Values{serviceview.ParamRevision: {strconv.FormatInt(revision, 10)}}
}

func (s *Server) changeInputs(c echo.Context) error {
	change := &service.Change{Kind: service.KindInputs}
	w, found, err := s.changeWizard(c, change, "/change")
	if err != nil {
		return err
	}
	w.Title, w.Lead, w.Confirm = "Change settings", "You will see what changes before it does.", "Apply the change"
	return s.askForInputs(c, w, found, change, false)
}

func (s *Server) upgradeService(c echo.Context) error {
	ctx, actor := caller(c)
	change := &service.Change{Kind: service.KindUpgrade, Version: c.QueryParam("version")}
	w, found, err := s.changeWizard(c, change, "/upgrade")
	if err != nil {
		return err
	}
	if found.Custom() {
		if change.Draft, err = s.draftSource(ctx, actor, w.Source.DraftID); err != nil {
			return err
		}
	}
	if w.Source, err = s.services.UpgradeSource(ctx, actor, found.Service, *change); err != nil {
		return err
	}
	w.Title, w.Lead, w.Confirm = "Update from the draft", "Only what is new or no longer fits is asked for.", "Upgrade"
	if v := w.Source.Version; v != nil {
		w.Title, change.Version = "Upgrade to version "+v.Number, v.Number
	}
	w.done = "The service has been upgraded."
	w.Action += "?version=" + url.QueryEscape(change.Version)
	w.Everything = w.Action + "&all=true"
	all := c.QueryParam("all") != ""
	if all {
		w.Action, w.Lead = w.Everything, ""
	}
	return s.askForInputs(c, w, found, change, !all)
}

// askForInputs serves a change that has a form, which starts from the service's values.
func (s *Server) askForInputs(c echo.Context, w *wizard, found *service.Detail, change *service.Change, onlyNew bool) error {
	ctx, _ := caller(c)
	f := w.Source.Form
	start, err := s.services.FormOptions(ctx, found, w.Source)
	if err != nil {
		return err
	}
	state, done, err := s.formState(c, f, start)
	if done || err != nil {
		return err
	}
	if w.State = state; onlyNew {
		old, err := s.services.Source(ctx, found)
		if err != nil {
			return err
		}
		w.Only = newOrFaulty(old.Form, f.Fill(start))
		if c.Request().Method == http.MethodPost && !state.Acted {
			w.Only = append(w.Only, newOrFaulty(f, state)...)
		}
	}
	if change.Revision != found.Revision {
		w.overtaken = func(typed map[string]any) error { return s.rebase(c, w, found, change.Revision, typed) }
	}
	return w.serve(c)
}

// newOrFaulty returns the inputs that the old form lacks, or that the state has no good value for.
func newOrFaulty(old *form.Form, state *form.State) []string {
	_, _ = state.Check() // which leaves its errors beside the fields
	names := []string{}
	for _, slot := range state.Slots() {
		faulty := slices.ContainsFunc(slices.Collect(slot.All()), func(s *form.Slot) bool { return s.Error != "" })
		if faulty || old.Field(slot.Field.Name) == nil {
			names = append(names, slot.Field.Name)
		}
	}
	return names
}

// rebase shows the form again after someone else has changed the service: with
// their values, and over them what this person had changed.
func (s *Server) rebase(c echo.Context, w *wizard, found *service.Detail, seen int64, typed map[string]any) error {
	ctx, actor := caller(c)
	base, _, err := s.services.Revision(ctx, actor, found.ID, seen)
	if err != nil {
		return err
	}
	f := w.Source.Form
	edited := map[string]any{}
	for name, shown := range f.Masked(typed) {
		if f.Field(name).Secret || tosca.Format(shown) != tosca.Format(base.Inputs[name]) {
			edited[name] = typed[name]
		}
	}
	w.State, w.Only = w.State.Refill(edited), nil
	w.basedOn(found.Revision)
	return w.refuse(c, fault.New(fault.Conflict,
		"%s has changed this service in the meantime. The form now has their changes as well as yours. Look it over, and review it again.", found.Current.Actor))
}

func (s *Server) rollBackService(c echo.Context) error {
	to := numberIn(c.QueryParam("to"))
	w, _, err := s.changeWizard(c, &service.Change{Kind: service.KindRollback, To: to}, fmt.Sprint("/rollback?to=", to))
	if err != nil {
		return err
	}
	w.Title, w.Confirm, w.done = fmt.Sprint("Roll back to revision ", to), "Roll back", "The service has been rolled back."
	return w.serve(c)
}

func (s *Server) refreshService(c echo.Context) error {
	w, _, err := s.changeWizard(c, &service.Change{Kind: service.KindRefresh}, "/refresh")
	if err != nil {
		return err
	}
	w.Title, w.Confirm = "Bring up to date", "Apply"
	return w.serve(c)
}

func (s *Server) removeService(c echo.Context) error {
	w, found, err := s.changeWizard(c, &service.Change{Kind: service.KindRemove}, "/remove")
	if err != nil {
		return err
	}
	w.Title, w.Confirm, w.done, w.Removal = "Remove "+found.Name, "Remove the service", "The service has been removed.", true
	return w.serve(c)
}
