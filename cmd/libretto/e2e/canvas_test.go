package e2e

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestThreeTiersFromNothing(t *testing.T) {
	t.Parallel()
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
	c.Screenshot("canvas-missing-value")
	c.Click(".problems >> text=Ask for it in the form")
	c.Wait(".problems >> text=Add a DBMS")
	c.Screenshot("canvas-problem")
	c.Click(".problems >> text=Add a DBMS")
	c.waitCards(6)
	c.Do(chromedp.MouseClickXY(c.grip("dbms").X, c.grip("dbms").Y, chromedp.ButtonRight))
	c.Wait(".chooser")
	c.Screenshot("canvas-menu")
	c.Click(".chooser >> text=Host on")
	c.WaitText("Host dbms on")
	c.answer("A new host")
	c.waitCards(7)

	// While a requirement is dragged, its valid targets are lit, and another node says why it is none.
	orders := c.grip("orders")
	c.ClickAt(c.grip("shop"))
	release := c.hold(c.Centre("#handles >> text=Connect host"), orders)
	c.Wait("#hint.is-refused")
	c.Screenshot("canvas-refused")
	release(orders)
	c.Wait(".toast.danger")
	c.waitSaved()
	release = c.hold(c.Centre("#handles >> text=Connect dependency"), orders)
	c.Wait(".mark-valid")
	c.Wait(".mark-aimed")
	c.Screenshot("canvas-connecting")
	release(orders)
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

const twoServers = `tosca_definitions_version: tosca_2_0
imports:
  - profile: org.oasis-open.simple:2.0
service_template:
  node_templates:
    # The old one.
    blue:
      type: Compute
    web:
      type: WebServer
      requirements:
        - host: blue
        - dependency: green
    green:
      type: Compute
`

func TestMovingAndNesting(t *testing.T) {
	t.Parallel()
	_, c := startDesigning(t, twoServers)
	blue, green := c.place("blue"), c.place("green")

	c.Drag(c.grip("green"), beside(c.grip("green"), 40, 160))
	if got, want := c.place("green"), beside(green, 40, 160); got != want || c.place("blue") != blue {
		t.Errorf("green is at %v, want %v; blue is at %v, want %v", got, want, c.place("blue"), blue)
	}
	if c.source() != twoServers {
		t.Errorf("moving changed the text:\n%s", c.source())
	}

	// Escape gives a drag up.
	release := c.hold(c.grip("blue"), c.spot(0.1, 0.1))
	c.Type(kb.Escape)
	release(c.spot(0.1, 0.1))
	if c.place("blue") != blue {
		t.Errorf("a cancelled drag moved blue to %v", c.place("blue"))
	}

	c.Drag(c.spot(0.02, 0.1), c.spot(0.98, 0.9))
	c.WaitText("3 selected")
	c.Screenshot("canvas-several")
	c.Click("text=Align top")
	if c.place("green").Y != blue.Y {
		t.Errorf("green is at %v, and not level with %v", c.place("green"), blue)
	}
	c.ClickAt(c.spot(0.5, 0.9))

	c.Drag(c.grip("web"), c.grip("green"))
	c.wantSource("- host: green")
	c.Drag(c.grip("web"), c.spot(0.5, 0.8))
	if strings.Contains(c.source(), "host:") {
		t.Errorf("web is still hosted:\n%s", c.source())
	}
	c.Click("#undo")
	c.waitSaved()
	c.Click("#undo")
	if c.source() != twoServers {
		t.Errorf("undo left:\n%s", c.source())
	}

	c.command("Arrange automatically")
	if c.waitSaved(); c.place("green") != green {
		t.Errorf("after arranging, green is at %v, want %v", c.place("green"), green)
	}

	// An arrow that is dropped on nothing can be left to the inventory.
	c.ClickAt(c.grip("green"))
	c.Drag(c.Centre("#handles >> text=Connect local_storage"), c.spot(0.7, 0.75))
	c.Wait(".chooser")
	c.Screenshot("canvas-offer")
	c.answer("inventory")
	c.Wait("#handles >> text=Reconnect local_storage")
	c.Screenshot("canvas-dangling")
	c.Type(kb.Delete)
	c.WaitGone("#cards .is-placeholder")
}

func TestEverythingByKeyboard(t *testing.T) {
	t.Parallel()
	_, c := startDesigning(t, blankTemplate())
	add := func(typ, name string) {
		t.Helper()
		cards := c.Count("#cards > *")
		c.Type("a")
		c.answer(typ)
		c.waitCards(cards + 1)
		c.rename(name)
	}
	add("Compute", "vm")
	add("WebServer", "web") // onto the selected node, which can host it
	c.Type(kb.Escape)
	add("BlockStorage", "disk")
	c.wantSource("- host: vm")

	c.Type("/")
	c.answer("vm")
	c.Type("c")
	c.answer("local_storage")
	c.WaitText("Connect vm")
	c.Screenshot("canvas-picker")
	c.answer("disk")
	c.wantSource("local_storage: disk")

	before := c.place("vm")
	c.Type(kb.ArrowLeft + kb.ArrowLeft + kb.ArrowUp)
	c.WaitUntil(fmt.Sprintf(`document.querySelector(%q).getAttribute("transform") === "translate(%v %v)"`, card("vm"), before.X-16, before.Y-8))

	c.waitSaved()
	c.Type(kb.F2)
	c.answer("disk")
	c.Wait(".chooser-refusal:not(:empty)")
	if got := c.Value(".chooser-input"); got != "disk" {
		t.Errorf("after a refusal the name box holds %q", got)
	}
	c.Type(kb.Escape)
	c.WaitGone(".chooser")

	c.Type("e" + kb.Delete)
	c.WaitUntil(`document.querySelectorAll("#lines > *").length === 0`)
	c.waitSaved()
	c.Type("j")
	c.Type("d", kb.ModifierCtrl)
	c.waitCards(5)
	c.Type(kb.Delete)
	c.waitCards(3)

	c.Type("/")
	c.answer("web")
	c.Type("t")
	c.answer("SoftwareComponent")
	c.wantSource("type: SoftwareComponent")
	c.Type("h")
	c.answer("No host")
	c.WaitUntil(`document.querySelectorAll("#cards .is-host").length === 0`)

	c.Type("?")
	c.Wait(".chooser")
	c.Screenshot("canvas-commands")
	c.CheckAccessibility()
	c.answer("History")
	c.WaitUntil(`location.pathname.endsWith("/history")`)
}

func TestCopyingIntoAnotherDraft(t *testing.T) {
	t.Parallel()
	_, c := startDesigning(t, twoServers)
	c.ClickAt(c.grip("blue"))
	c.Type("c", kb.ModifierCtrl)
	c.WaitUntil(`document.querySelector("#announcer").textContent === "Copied 2 nodes"`)

	c.openNew(blankTemplate())
	c.ClickAt(c.spot(0.2, 0.2))
	c.Type("v", kb.ModifierCtrl)
	c.waitCards(2)
	c.wantSource("blue:", "- host: blue")
}

func TestAddingFromTheCatalog(t *testing.T) {
	t.Parallel()
	_, c := startDesigning(t, blankTemplate())
	c.Fill("#palette-search", "firewall on one")
	c.Type(kb.Enter)
	c.Wait(card("firewall"))
	c.wantSource("types/firewall.yaml", "directives: [substitute]")
	c.Wait(card("firewall") + `[data-kind="security"]`)
}

func TestArrowsAndTheView(t *testing.T) {
	t.Parallel()
	_, c := startDesigning(t, twoServers+"    red:\n      type: Compute\n    db:\n      type: DBMS\n      requirements:\n        - host: blue\n")
	c.Click("#labels .arrow-label")
	c.Drag(c.Centre("#handles >> text=Reconnect dependency"), c.grip("red"))
	c.wantSource("- dependency: red")

	// A guest can change places within its host.
	c.Drag(c.grip("web"), beside(c.grip("db"), 0, 40))
	if web, db := c.place("web"), c.place("db"); web.Y <= db.Y {
		t.Errorf("web is at %v, and not below db at %v", web, db)
	}
	c.wantSource("- host: blue\n        - dependency: red")
	c.Screenshot("canvas-siblings")

	// A host that will not do gives its reason, and the guest goes back.
	before := c.place("db")
	c.dragIn("LoadBalancer", c.spot(0.8, 0.85), "balancer")
	c.Drag(c.grip("db"), c.grip("balancer"))
	c.WaitText("cannot be the host")
	if c.place("db") != before {
		t.Errorf("after a refused drop db is at %v, and was at %v", c.place("db"), before)
	}

	at := c.grip("red")
	c.wheel(at, 30, 50, 0)
	c.WaitUntil(fmt.Sprintf(`(b => Math.hypot(b.x + b.width / 2 - %v, b.y + b.height / 2 - %v) <= 1)(
		document.querySelector(%q).getBoundingClientRect())`, at.X-30, at.Y-50, card("red")+" > .node-tile"))
	at = c.grip("red")
	c.wheel(at, 0, -100, kb.ModifierCtrl)
	c.WaitUntil(`document.querySelector("#zoom-level").innerText === "122%"`)
	if got := c.grip("red"); math.Hypot(got.X-at.X, got.Y-at.Y) > 1 {
		t.Errorf("zooming at red moved it from %v to %v", at, got)
	}

	c.Resize(390, 800)
	c.Click("text=Zoom to fit")
	c.wantAllInView(6)
	c.Screenshot("canvas-narrow")
}
