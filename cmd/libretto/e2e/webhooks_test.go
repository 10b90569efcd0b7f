package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

func TestWebhooksTellOfReviewsAndOrders(t *testing.T) {
	type request struct {
		header http.Header
		body   []byte
	}
	var up atomic.Bool
	requests := make(chan request, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); up.Load() {
			requests <- request{r.Header, body}
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer receiver.Close()
	portal := portaltest.Start(t)
	admin := portal.AddUser("ada", auth.Admin)

	page := admin.Browse()
	page.Go("/admin/webhooks")
	page.Screenshot("webhooks-empty")
	page.Follow("text=Add webhook")
	page.Fill("label=URL", strings.Replace(receiver.URL, "//", "//me@", 1))
	page.Fill("label=Name", "Billing <b>")
	page.Click("label=version.commented")
	page.Follow("form.card >> text=Add webhook")
	page.WaitText("Leave the user and password out.")
	lookOver(t, page, "webhooks-new")
	page.Fill("label=URL", receiver.URL)
	page.Follow("form.card >> text=Add webhook")
	secret := page.Text("#new-secret")
	page.Screenshot("webhooks-added")

	page.Follow("text=Send a test")
	showsAll(t, page, "#deliveries", "webhook.test", "Failed", "502 Bad Gateway")
	page.Click("#deliveries summary")
	lookOver(t, page, "webhooks-failed")
	up.Store(true)
	page.Follow("text=Redeliver")
	showsAll(t, page, "#deliveries", "Delivered", "200 OK")

	const version = "/api/v1/items/server/versions/1.0.0"
	publishTemplate(t, admin, admin, "server", reviewedServer)
	admin.Call(http.MethodPost, version+"/comment", object{"comment": "Not chosen."}, nil)
	id := admin.Create("/api/v1/services", object{"item": "server", "name": "builds", "inputs": object{"memory": "17 GB"}})
	changeService(admin, id, "inputs", object{"inputs": object{"memory": "19 GB"}})
	changeService(admin, id, "remove", nil)
	admin.Call(http.MethodPost, version+"/deprecate", object{"comment": "Old."}, nil)

	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"service.changed builds", "service.ordered builds", "service.recorded builds", "service.recorded builds",
		"service.removal_requested builds", "service.removed builds",
		"version.deprecated Build server", "version.published Build server", "version.submitted Build server", "webhook.test Billing <b>",
	}
	var got []string
	for len(got) < len(want) {
		select {
		case r := <-requests:
			var event struct {
				Type string
				Data struct{ Name string }
			}
			if json.Unmarshal(r.body, &event) != nil || verifier.VerifyIgnoringTimestamp(r.body, r.header) != nil || strings.Contains(string(r.body), " GB") {
				t.Errorf("this is not signed, or holds an input: %s", r.body)
			}
			got = append(got, event.Type+" "+event.Data.Name)
		case <-time.After(time.Minute):
			t.Fatalf("only %q came", got)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("the receiver got %q", got)
	}

	link := page.Path()
	wantNowhere(t, strings.TrimPrefix(secret, "whsec_"), portal, admin, link, link+"/settings", "/api/v1/webhooks", "/api/v1/audit")
	page.Reload()
	page.Screenshot("webhooks-deliveries")
	page.Follow("main >> text=Settings")
	page.Click("label=Disabled")
	page.Follow("text=Save")
	page.Follow("text=Webhooks")
	showsAll(t, page, ".table", "Billing <b>", "Disabled", "15 events")
	page.Screenshot("webhooks-list")
	page.Go(link + "/settings")
	page.Follow("text=Remove webhook")
	page.WaitText("No webhooks yet")
}
