package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

// orderPageOf publishes a template, and opens its order form.
func orderPageOf(t *testing.T, source string, scripts bool) (*portaltest.User, *portaltest.Page) {
	t.Helper()
	ada := portaltest.Start(t).AddUser("ada", auth.Admin)
	draft := ada.Create("/api/v1/drafts", source)
	ada.Call("POST", "/api/v1/drafts/"+draft+"/submit", map[string]string{"item": "gateway", "version": "1.0.0"}, nil)
	ada.Call("POST", "/api/v1/items/gateway/versions/1.0.0/approve", nil, nil)
	page := ada.Browse()
	if !scripts {
		page.DisableScripts()
	}
	page.Go("/items/gateway/order?in.most=8")
	return ada, page
}

func gatewaySource(t *testing.T) string {
	t.Helper()
	source, err := os.ReadFile("testdata/gateway.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func control(name string) string { return `[name="in.` + name + `"]` }

func TestNestedForm(t *testing.T) {
	for name, scripts := range map[string]bool{"with JavaScript": true, "without": false} {
		t.Run(name, func(t *testing.T) {
			ada, page := orderPageOf(t, gatewaySource(t), scripts)
			press := page.Follow
			if scripts {
				press = func(selector string) {
					page.Eval(`document.querySelector(".form-fields").classList.add("old")`, nil)
					page.Click(selector)
					page.WaitGone(".form-fields.old")
				}
			}
			page.Fill(`[name="_name"]`, "edge")
			page.Fill("label=Admin password", "correct horse")
			page.Fill("label=Memory", "1")
			if scripts {
				page.WaitText("Memory must be between 2 GB and 64 GB.")
			}
			press("text=Add route")
			page.Fill(control("routes.0.path"), "/shop")
			for i, address := range []string{"a.example", "b.example", "c.example"} {
				press("text=Add server")
				page.Fill(control("routes.0.servers."+string(rune('0'+i))+".address"), address)
			}
			page.Fill(control("routes.0.servers.2.port"), "0")
			press("text=Remove Server 1")
			press("text=Move Server 2 up")
			page.Click("label=TLS")
			page.Fill("label=Domain", "shop.example")
			page.Click("label=TLS")
			if scripts {
				page.WaitGone("label=Domain")
			}

			page.Follow("text=Review")
			page.WaitText("Memory must be between 2 GB and 64 GB.")
			page.WaitText("Port must be more than 0.")
			if scripts {
				page.Resize(1280, 2000)
				page.Screenshot("nested-form")
				page.CheckAccessibility()
			}
			var html string
			if page.Eval(`document.documentElement.outerHTML`, &html); strings.Contains(html, "correct horse") {
				t.Error("the password came back to the browser")
			}
			page.Fill("label=Memory", " 8 ")
			page.Fill(control("routes.0.servers.0.port"), "8443")
			if scripts {
				page.WaitText("All corrected")
			}
			page.Type(kb.Enter)
			page.WaitText("Nothing happens until you confirm.")
			page.Follow("main >> text=Order")

			var service struct{ Inputs map[string]json.RawMessage }
			ada.Call("GET", "/api/v1"+page.Path(), nil, &service)
			for name, want := range map[string]string{
				"memory": `"8 GB"`, "most": "8", "domain": "null", "release": `"1.10"`, "ports": "[8000,8010]", "admin_password": `"********"`,
				"routes": `[{"path":"/shop","servers":[{"address":"c.example","port":8443},{"address":"b.example","port":80}],"sticky":false}]`,
			} {
				if got := string(service.Inputs[name]); got != want {
					t.Errorf("%s is %s, want %s", name, got, want)
				}
			}
		})
	}
}

func TestFormChecksAsOneTypes(t *testing.T) {
	_, page := orderPageOf(t, strings.Replace(gatewaySource(t), "  rules:", "  layout: steps\n  rules:", 1), true)
	page.Fill("label=Fewest workers", "9")
	page.WaitText("Make sure that Fewest workers is at most Most workers.")
	page.Click("text=Next")
	page.WaitUntil(`document.activeElement.name === "in.least"`)
	page.Click("text=Large")
	page.Wait(control("memory") + ":disabled")
	page.WaitGone("[aria-invalid=true]")
	page.Screenshot("form-steps")

	page.Click("text=Next")
	page.Click("text=Add header")
	page.WaitUntil(`document.activeElement.name === "in.headers.1:key"`)
	page.Click("text=Access")
	page.WaitGone("label=Domain")
	page.Click("label=TLS")
	page.Wait("label=Domain")

	page.Click("text=Advanced")
	page.Upload(control("error_page:file"), "page.html", []byte("\uFEFF<h1>Sorry</h1>\r\n"))
	page.WaitUntil(`document.getElementsByName("in.error_page")[0].value === "<h1>Sorry</h1>\n"`)
	page.Upload(`[name="_inputs"]`, "inputs.yaml", []byte("release: 2.10\nmemory: 2 GB\n"))
	page.WaitText("Filled in 1 value from the file.")
	if got := page.Value("label=Release"); got != "2.10" {
		t.Errorf("the release is %q", got)
	}
	page.Screenshot("form-advanced")
}

func TestAFormKeepsStillUnderThePointer(t *testing.T) {
	_, page := orderPageOf(t, gatewaySource(t), true)
	page.Resize(1280, 3000)
	page.Fill("label=Fewest workers", "9")
	page.WaitText("Make sure that")
	review := page.Centre("text=Review")
	page.Fill("label=Fewest workers", "2")
	page.WaitGone("[aria-invalid=true]")
	if now := page.Centre("text=Review"); now != review {
		t.Errorf("a correction has moved the button from %v to %v", review, now)
	}

	// The switch shows another field, but only once the button is let go.
	page.Eval(`{
		const send = fetch;
		fetch = (...request) => send(...request).then(async (answer) => {
			const verdict = await answer.json();
			setTimeout(() => window.answered = true);
			return {ok: true, json: () => verdict};
		});
	}`, nil)
	press := func(kind input.DispatchMouseEventType) {
		page.Do(chromedp.MouseEvent(kind, 5, review.Y, chromedp.ButtonLeft))
	}
	press(input.DispatchMouseEventTypeMousePressed)
	page.Eval(`document.querySelector("[type=checkbox][name='in.tls']").click()`, nil)
	page.WaitUntil("window.answered")
	if now := page.Centre("text=Review"); now != review {
		t.Errorf("under a pressed pointer the button has moved from %v to %v", review, now)
	}
	press(input.DispatchMouseEventTypeMouseReleased)
	page.Wait("label=Domain")
}
