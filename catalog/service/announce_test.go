package service

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"libretto/internal/target"
	"libretto/internal/webhook"
)

func TestWebhooksFollowAServiceOnATarget(t *testing.T) {
	w := newWorld(t).withCloud()
	hooks, settings := webhook.New(w.db, w.keeper), webhook.Settings{URL: "https://hooks.invalid"}
	for _, choice := range webhook.Choices {
		settings.Events = append(settings.Events, choice.Type)
	}
	hook, _, err := hooks.Add(t.Context(), w.admin, settings)
	w.ok(err)
	w.background()
	db := w.settled(w.launch("db", "main", nil), target.Running)
	db = w.settled(w.change(w.ann, db, Change{Kind: KindInputs, Inputs: values{"version": "13.0"}, AcceptLosses: true}), target.Faulty)
	w.settled(w.change(w.ann, db, Change{Kind: KindRemove, AcceptLosses: true}), target.Removed)

	deliveries, _, err := hooks.Deliveries(t.Context(), w.admin, hook.ID, webhook.Filter{})
	w.ok(err)
	var told []string
	for _, d := range slices.Backward(deliveries) {
		var payload struct{ Data announcement }
		w.ok(json.Unmarshal([]byte(d.Payload), &payload))
		told = append(told, strings.TrimSpace(fmt.Sprint(d.Type, " ", payload.Data.Revision, " ", payload.Data.State, " ", payload.Data.Actor)))
		if strings.Contains(d.Payload, `"13.0"`) || strings.Contains(d.Payload, "Unlucky") {
			t.Errorf("an input or the target's reason is in %s", d.Payload)
		}
	}
	w.equal(strings.Join(told, "; "), "service.ordered 1 creating ann; service.running 1 running; service.changed 2 updating ann; "+
		"service.failed 2 failed; service.removal_requested 3 removing ann; service.removed 3 removed")
}
