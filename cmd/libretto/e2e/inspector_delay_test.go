package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// slow holds up the inspector's requests of one method, and returns the function that lets them through.
// A GET waits on its way back, and so brings old news. A POST waits on its way out, and so finds a changed draft.
func (c *canvasPage) slow(method string) (release func()) {
	c.t.Helper()
	c.settle()
	c.Eval(fmt.Sprintf(`{
		const plain = window.fetch, gate = Promise.withResolvers();
		const wait = () => (window.isHeld = true, gate.promise);
		window.isHeld = false;
		window.release = () => (window.fetch = plain, gate.resolve());
		window.fetch = (url, init) => !url.includes("/inspector?") || (init?.method ?? "GET") !== %q ? plain(url, init)
			: init ? wait().then(() => plain(url, init))
			: plain(url).then(response => wait().then(() => response));
	}; true`, method), nil)
	return func() {
		c.t.Helper()
		c.WaitUntil(`window.isHeld`)
		c.Eval(`window.release()`, nil)
	}
}

// editElsewhere changes the draft as another editor would.
func (c *canvasPage) editElsewhere(op string) {
	c.t.Helper()
	c.user.Call(http.MethodPost, "/api/v1/drafts/"+c.id+"/edits", json.RawMessage(op), nil)
}

func TestNothingTypedInTheInspectorIsLost(t *testing.T) {
	t.Parallel()
	_, c := inspect(t)

	// The sheet still has the old name when typing begins, and gets the new one in mid-word.
	c.selects("app")
	release := c.slow(http.MethodGet)
	c.rename("shop")
	c.Fill("#inspector >> label=context_root", "/sh")
	release()
	c.shows("shop")
	c.Type("op" + kb.Enter)
	c.wantSource("context_root: /shop\n")

	// A problem and a field come above the caret, which is inside the text.
	c.Fill("#inspector >> label=orders", "14")
	c.Type(kb.ArrowLeft + "2")
	c.editElsewhere(`{"op":"set","kind":"node_type","name":"Shop","path":["derived_from"],"value":"WebServer"}`)
	c.Wait(".inspector-problem")
	c.Type("3" + kb.Enter)
	c.wantSource("orders: 1234\n")

	// Before the change arrives its node is renamed, and another takes the name.
	c.selects("web")
	release = c.slow(http.MethodPost)
	c.Fill("#inspector >> label=component_version", "2.4")
	c.Type(kb.Enter)
	c.editElsewhere(`{"op":"rename_node","node":"web","to":"site"}`)
	c.editElsewhere(`{"op":"add_node","type":"WebServer","name":"web"}`)
	release()
	c.wantSource("    site:\n      type: WebServer\n      properties:\n        component_version: ")
	if source := c.source(); strings.Count(source, "component_version") != 1 {
		t.Errorf("the version has reached the wrong node:\n%s", source)
	}

	// Once another node is selected, the last one's sheet takes no more typing, and what it held is applied.
	c.shows("site")
	release = c.slow(http.MethodGet)
	c.Fill("#inspector >> label=component_version", "2.5")
	box, front := c.Centre("#inspector >> label=component_version"), c.grip("front")
	c.ClickAt(front)
	c.ClickAt(box)
	c.Type("9")
	c.Screenshot("inspector-loading")
	release()
	c.shows("front")
	if source := c.source(); !strings.Contains(source, "2.5") || strings.Contains(source, "9") {
		t.Errorf("after turning to another node:\n%s", source)
	}

	// A link waits for the change that leaving the box has begun.
	c.selects("site")
	release = c.slow(http.MethodPost)
	c.Fill("#inspector >> label=component_version", "2.6")
	c.Click("text=Submit for review")
	c.WaitText("Saving…")
	release()
	c.WaitUntil(`location.pathname.endsWith("/submit")`)
	c.open(c.id)
	c.wantSource("2.6")

	// What has nowhere to go is quoted.
	c.selects("site")
	c.Fill("#inspector >> label=component_version", "2.7")
	c.editElsewhere(`{"op":"delete_node","node":"site"}`)
	c.WaitText("“2.7” was not saved.")
}

func TestPanelsThatFailToLoadCanBeRetried(t *testing.T) {
	t.Parallel()
	_, c := inspect(t)
	c.settle()
	c.Eval(`window.plain = fetch; window.fetch = () => Promise.reject(new TypeError()); true`, nil)
	c.Click("#view-form")
	c.WaitText("The form could not be loaded.")
	c.WaitText("The inspector could not be loaded.")
	c.Screenshot("designer-failed")
	c.Eval(`window.fetch = plain; true`, nil)
	c.Click("#form-tab >> text=Try again")
	c.WaitText("The form asks for nothing yet")
	c.Click("#inspector >> text=Try again")
	c.shows("Form")
}
