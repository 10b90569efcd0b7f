package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestThreeTiersFromNothing(t *testing.T) {
	_, c := startDesigning(t, blankTemplate())
	c.WaitText("Nothing here yet")
	c.Screenshot("canvas-empty")

	c.dragIn("LoadBalancer", c.spot(0.14, 0.2), "balancer")
	c.dragIn("Compute", c.spot(0.3, 0.5), "front")
	c.dragIn("WebServer", c.grip("front"), "web")
	c.dragIn("WebApplication", c.grip("web"), "shop")
	c.dragIn("Database", c.spot(0.78, 0.4), "orders")
	c.wantSource("- host: front", "- host: web")

	// The database has no host, and the problem offers one.
	c.Screenshot("canvas-problem")
	c.Click(".problems >> text=Add a DBMS")
	c.waitCards(6)
	c.Click(".problems >> text=Add a Compute")
	c.waitCards(7)

	// While a requirement is dragged, its valid targets are lit, and another node says why it is none.
	c.ClickAt(c.grip("shop"))
	release := c.hold(c.Centre("#handles >> text=Connect host"), c.grip("orders"))
	c.Wait("#hint.is-refused")
	c.Screenshot("canvas-refused")
	release(c.grip("orders"))
	c.Wait(".toast.danger")
	release = c.hold(c.Centre("#handles >> text=Connect dependency"), c.grip("orders"))
	c.Wait(".mark-valid")
	c.Wait(".mark-aimed")
	c.Screenshot("canvas-connecting")
	release(c.grip("orders"))
	c.Wait("#labels .arrow-label")

	c.ClickAt(c.grip("balancer"))
	c.Drag(c.Centre(".handle-dot"), c.grip("shop"))
	c.WaitUntil(`document.querySelectorAll("#lines > *").length === 2`)
	c.wantSource("- dependency: orders", "- application: shop")

	c.ClickAt(c.grip("shop"))
	c.Fill("#inspector >> label=context_root", "/shop")
	c.Type(kb.Enter)
	c.Screenshot("canvas-three-tiers")
	c.CheckAccessibility()

	before := c.place("front")
	c.Reload()
	if after := c.place("front"); after != before {
		t.Errorf("after a reload the server is at %v, and was at %v", after, before)
	}
	c.wantSource("context_root: /shop")
	c.Type("z", kb.ModifierCtrl)
	if source := c.source(); strings.Contains(source, "context_root") {
		t.Errorf("undo did not survive the reload:\n%s", source)
	}
}
