package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"libretto/catalog/form"
	"libretto/catalog/inventory"
	"libretto/catalog/service"
	"libretto/internal/auth"
	"libretto/internal/fault"
	serviceview "libretto/views/services"
	"libretto/views/ui"
)

func (s *Server) orderRoutes() {
	s.form("/items/:item/order", auth.Consumer, s.orderItem)
	s.form("/drafts/:id/order", auth.Designer, s.orderDraft)
	s.form("/services/:id/change", auth.Consumer, s.changeInputs)
	s.form("/services/:id/upgrade", auth.Consumer, s.upgradeService)
	s.form("/services/:id/rollback", auth.Consumer, s.rollBackService)
	s.form("/services/:id/refresh", auth.Consumer, s.refreshService)
	s.form("/services/:id/remove", auth.Consumer, s.removeService)
}

func (s *Server) orderItem(c echo.Context) error {
	ctx, actor := caller(c)
	source, err := s.services.Offered(ctx, actor, c.Param("item"), c.QueryParam("version"))
	if err != nil {
		return err
	}
	item := source.Item
	successor, err := s.catalog.SuccessorOf(ctx, actor, item)
	if err != nil {
		return err
	}
	// The address names the version, lest another be published between the two pages.
	return s.order(c, service.Order{Item: item.Slug, Version: source.Version.Number}, serviceview.Wizard{
		Title: "Order " + item.Name, Lead: item.Summary, Source: source, Successor: successor,
		Crumbs: []ui.Link{{Label: "Catalog", Href: "/catalog"}, {Label: item.Name, Href: item.Link()}},
		Action: item.Link() + "/order?version=" + url.QueryEscape(source.Version.Number),
	})
}

func (s *Server) orderDraft(c echo.Context) error {
	ctx, actor := caller(c)
	source, err := s.draftSource(ctx, actor, c.Param("id"))
	if err != nil {
		return err
	}
	draft := "/drafts/" + source.DraftID
	return s.order(c, service.Order{Draft: source}, serviceview.Wizard{
		Title: "Create a custom service", Source: source, Action: draft + "/order",
		Crumbs: []ui.Link{{Label: "Drafts", Href: "/drafts"}, {Label: "This draft", Href: draft}},
	})
}

func (s *Server) draftSource(ctx context.Context, actor auth.Actor, id string) (*service.Source, error) {
	draft, err := s.drafts.Submission(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	return s.services.FromDraft(ctx, actor, draft)
}

func (s *Server) order(c echo.Context, o service.Order, view serviceview.Wizard) error {
	ctx, actor := caller(c)
	start, err := s.prefill(c, view.Source)
	if err != nil {
		return err
	}
	state, done, err := s.formState(c, view.Source.Form, start)
	if done || err != nil {
		return err
	}
	w := &wizard{Wizard: view, done: "Your service has been ordered."}
	w.State, w.Confirm = state, "Order"
	if w.Fits, err = s.services.Fits(ctx, actor, view.Source); err != nil {
		return err
	}
	w.Own.Values = url.Values{
		serviceview.ParamName:   {c.QueryParam("name")},
		serviceview.ParamTarget: {cmp.Or(c.QueryParam("target"), w.DefaultTarget(actor))},
	}
	if c.Request().Method == http.MethodPost {
		w.Own.Values = c.Request().Form
		o.Name, o.Team = w.Own.Value(serviceview.ParamName), w.Own.Value(serviceview.ParamTeam)
		o.Target, o.Shared = w.Own.Value(serviceview.ParamTarget), w.Own.Value(serviceview.ParamShared) != ""
		// The name's fault is shown together with those of the inputs.
		if err := inventory.CheckName(o.Name); err != nil && !state.Acted {
			w.Own.Err = fault.InField(serviceview.ParamName, "%s", fault.Message(err))
		}
	}
	with := func(a answers) service.Order {
		o.Inputs, o.Preset, o.Choices, o.Key = a.inputs, a.preset, a.choices, a.key
		return o
	}
	w.preview = func(a answers) (*service.Proposal, error) { return s.services.PreviewOrder(ctx, actor, with(a)) }
	w.commit = func(a answers) (*service.Detail, error) { return s.services.Order(ctx, actor, with(a)) }
	return w.serve(c)
}

// prefill returns the values of the service that the address names, without its secrets.
func (s *Server) prefill(c echo.Context, source *service.Source) (form.Options, error) {
	ctx, actor := caller(c)
	id := c.QueryParam("from")
	if id == "" {
		return form.Options{}, nil
	}
	like, err := s.services.Get(ctx, actor, id)
	if err != nil {
		return form.Options{}, err
	}
	start := form.Options{Values: like.Current.Inputs}
	if source.Form.Preset(like.Current.Preset) != nil {
		start.Preset = like.Current.Preset
	}
	return start, nil
}
