// Package webhooks holds the pages on which admins manage webhooks.
package webhooks

import (
	"bytes"
	"encoding/json"
	"net/url"

	"github.com/tidwall/gjson"

	"libretto/internal/webhook"
	"libretto/views/ui"
)

// Path is that of the list of webhooks.
const Path = "/admin/webhooks"

var listLink = ui.Link{Label: "Webhooks", Href: Path}

// Managed is what the page of a webhook shows.
type Managed struct {
	webhook.Webhook
	NewSecret  string
	Filter     webhook.Filter
	Deliveries []webhook.Delivery
	Next       string
}

// filled returns what was entered or, at first, the settings.
func filled(form ui.Form, settings webhook.Settings) ui.Form {
	if form.Values != nil {
		return form
	}
	values := url.Values{"name": {settings.Name}, "url": {settings.URL}}
	for _, event := range settings.Events {
		values.Add("events", string(event))
	}
	if settings.Disabled {
		values.Set("disabled", "on")
	}
	return ui.Form{Values: values}
}

func everyEvent() (settings webhook.Settings) {
	for _, choice := range webhook.Choices {
		settings.Events = append(settings.Events, choice.Type)
	}
	return settings
}

func events(w webhook.Webhook) string {
	if len(w.Events) == len(webhook.Choices) {
		return "All events"
	}
	return ui.Count(len(w.Events), "event", "events")
}

func health(w webhook.Webhook) (ui.Tone, string) {
	switch {
	case w.Disabled:
		return ui.Neutral, "Disabled"
	case w.Failing:
		return ui.Danger, "Failing"
	default:
		return ui.Success, "Active"
	}
}

func progress(d webhook.Delivery) (ui.Tone, string) {
	switch {
	case d.State == webhook.Delivered:
		return ui.Success, "Delivered"
	case d.State == webhook.Failed:
		return ui.Danger, "Failed"
	case d.Attempts > 0:
		return ui.Warning, "Retrying"
	default:
		return ui.Neutral, "Waiting"
	}
}

// subject names what an event is about.
func subject(d webhook.Delivery) string {
	data := gjson.Get(d.Payload, "data")
	if d.Type.About() == "version" {
		return data.Get("item").String() + " " + data.Get("version").String()
	}
	return data.Get("name").String()
}

func indented(payload string) string {
	var text bytes.Buffer
	_ = json.Indent(&text, []byte(payload), "", "  ") // the portal wrote it
	return text.String()
}
