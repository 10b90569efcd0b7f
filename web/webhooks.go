package web

import (
	"github.com/labstack/echo/v4"

	"libretto/internal/auth"
	"libretto/internal/webhook"
	"libretto/views/ui"
	"libretto/views/webhooks"
)

func (s *Server) webhookRoutes() {
	const all, one = webhooks.Path, webhooks.Path + "/:webhook"
	s.get(all, auth.Admin, s.listWebhooks)
	s.get(all+"/new", auth.Admin, func(c echo.Context) error { return render(c, webhooks.New(ui.Form{})) })
	s.post(all, auth.Admin, s.addWebhook)
	s.get(one, auth.Admin, func(c echo.Context) error { return s.showWebhook(c, c.Param("webhook"), webhooks.Managed{}) })
	s.get(one+"/settings", auth.Admin, func(c echo.Context) error { return s.showWebhookSettings(c, ui.Form{}) })
	s.post(one+"/settings", auth.Admin, s.changeWebhook)
	s.post(one+"/secret", auth.Admin, s.replaceWebhookSecret)
	s.post(one+"/test", auth.Admin, s.testWebhook)
	s.post(one+"/deliveries/:delivery/redeliver", auth.Admin, s.redeliver)
	s.post(one+"/remove", auth.Admin, s.removeWebhook)
	s.webhookAPI()
}

func (s *Server) listWebhooks(c echo.Context) error {
	all, err := s.webhooks.List(caller(c))
	if err != nil {
		return err
	}
	return render(c, webhooks.List(all))
}

func webhookSettings(c echo.Context) webhook.Settings {
	settings := webhook.Settings{Name: c.FormValue("name"), URL: c.FormValue("url"), Disabled: c.FormValue("disabled") != ""}
	for _, event := range c.Request().Form["events"] {
		settings.Events = append(settings.Events, webhook.Type(event))
	}
	return settings
}

// addWebhook shows the secret in its own answer, so that it is in no address and no cookie.
func (s *Server) addWebhook(c echo.Context) error {
	ctx, actor := caller(c)
	added, secret, err := s.webhooks.Add(ctx, actor, webhookSettings(c))
	if err != nil {
		return renderRefusal(c, err, webhooks.New(submitted(c, err)))
	}
	return s.showWebhook(c, added.ID, webhooks.Managed{NewSecret: secret})
}

func (s *Server) showWebhook(c echo.Context, id string, page webhooks.Managed) (err error) {
	ctx, actor := caller(c)
	if page.Webhook, err = s.webhooks.Get(ctx, actor, id); err != nil {
		return err
	}
	page.Filter = webhook.Filter{Undelivered: c.QueryParam("undelivered") != "", Before: c.QueryParam("before")}
	if page.Deliveries, page.Next, err = s.webhooks.Deliveries(ctx, actor, id, page.Filter); err != nil {
		return err
	}
	return render(c, webhooks.Page(page))
}

func (s *Server) showWebhookSettings(c echo.Context, form ui.Form) error {
	ctx, actor := caller(c)
	found, err := s.webhooks.Get(ctx, actor, c.Param("webhook"))
	if err != nil {
		return err
	}
	return renderRefusal(c, form.Err, webhooks.Settings(found, form))
}

func (s *Server) changeWebhook(c echo.Context) error {
	ctx, actor := caller(c)
	changed, err := s.webhooks.Change(ctx, actor, c.Param("webhook"), webhookSettings(c))
	if err != nil {
		return s.showWebhookSettings(c, submitted(c, err))
	}
	return redirect(c, changed.Link(), "The settings are saved.")
}

func (s *Server) replaceWebhookSecret(c echo.Context) error {
	ctx, actor := caller(c)
	secret, err := s.webhooks.ReplaceSecret(ctx, actor, c.Param("webhook"))
	if err != nil {
		return err
	}
	return s.showWebhook(c, c.Param("webhook"), webhooks.Managed{NewSecret: secret})
}

func (s *Server) testWebhook(c echo.Context) error {
	ctx, actor := caller(c)
	sent, err := s.webhooks.Test(ctx, actor, c.Param("webhook"))
	if err != nil {
		return err
	}
	return showSent(c, sent)
}

func (s *Server) redeliver(c echo.Context) error {
	ctx, actor := caller(c)
	sent, err := s.webhooks.Redeliver(ctx, actor, c.Param("webhook"), c.Param("delivery"))
	if err != nil {
		return err
	}
	return showSent(c, sent)
}

// showSent leaves a failure to the list, since a flash message is for what went well.
func showSent(c echo.Context, sent webhook.Delivery) error {
	link := webhook.Webhook{ID: c.Param("webhook")}.Link()
	if sent.State == webhook.Delivered {
		return redirect(c, link, "The receiver has accepted it.")
	}
	return redirect(c, link+"?undelivered=true#"+sent.ID, "")
}

func (s *Server) removeWebhook(c echo.Context) error {
	ctx, actor := caller(c)
	if err := s.webhooks.Remove(ctx, actor, c.Param("webhook")); err != nil {
		return err
	}
	return redirect(c, webhooks.Path, "The webhook is removed.")
}
