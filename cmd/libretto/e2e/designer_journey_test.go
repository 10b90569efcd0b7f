package e2e

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

// lookOver checks that a page is accessible, and that it fits a phone.
func lookOver(t *testing.T, page *portaltest.Page, name string) {
	t.Helper()
	page.Screenshot(name)
	page.CheckAccessibility()
	page.Resize(390, 800)
	page.Screenshot(name + "-narrow")
	var overflow int
	if page.Eval(`document.documentElement.scrollWidth - document.documentElement.clientWidth`, &overflow); overflow > 0 {
		t.Errorf("%s is %d pixels too wide for a phone", page.Path(), overflow)
	}
	page.Resize(1440, 900)
}

// TestDesignersJourney draws a load-balanced application on a database from the inventory, publishes it,
// orders it, makes a breaking second version and upgrades to that. Nobody touches YAML.
func TestDesignersJourney(t *testing.T) {
	t.Parallel()
	j := startJob(t)
	ops := j.portal.AddUser("olga", auth.Admin)
	for name, port := range map[string]int{"orders": 5432, "legacy": 3306} {
		ops.Call(http.MethodPost, "/api/v1/inventory", map[string]any{
			"name": name, "shared": true, "type": "tosca.nodes.Database", "properties": map[string]any{"name": name, "port": port},
		}, nil)
	}
	c := j.designer
	c.Follow("text=Drafts")
	c.Follow("text=New draft")
	j.createDraft("Web shop")
	c.Screenshot("journey-empty")
	drawShop(c)
	lookOver(t, c.Page, "journey-canvas")

	c.Click("#view-form")
	c.Click(`#form-tab [name$="server_count"]`)
	c.shows("server_count")
	c.enter("Label", "Servers")
	c.Wait("#form-tab >> label=Servers")
	lookOver(t, c.Page, "journey-form")
	j.submit("1.0.0", "journey-first")

	j.find("web shop", "web-shop")
	j.consumer.Fill("label=Service name", "Spring sale")
	j.consumer.Fill("label=Servers", "2")
	j.consumer.Follow("text=Review")
	j.consumer.Follow("button[value=confirm]")
	j.consumer.WaitText("Recorded")
	showsAll(t, j.consumer, "#results", "orders:5432")

	// A new setting without a default is one that no service has a value for.
	c.open(c.id)
	showsAll(t, c.Page, ".designer-bar .standing", "Published", "1.0.0")
	c.selects("shop")
	c.press("Make context_root an input")
	c.settle()
	c.Click("#inspector a.function")
	c.shows("context_root")
	c.Screenshot("journey-input")
	c.Click("#inspector >> label=Required")
	c.settle()
	j.submit("2.0.0", "journey-second")

	c.Go("/items/web-shop")
	c.Follow("text=Upgrade them")
	c.Fill("label=Context root", "/sale")
	c.Follow("button[name=dry_run]")
	c.Follow("#apply")
	c.WaitText("Upgraded (1)")
	j.consumer.Reload()
	showsAll(t, j.consumer, "main", "2.0.0", "/sale")
}

func drawShop(c *canvasPage) {
	c.t.Helper()
	c.dragIn("LoadBalancer", c.spot(0.14, 0.4), "balancer")
	c.dragIn("Compute", c.spot(0.48, 0.3), "server")
	c.unfold("Instances")
	c.press("Make repeatable")
	c.dragIn("WebServer", c.grip("server"), "web")
	c.dragIn("WebApplication", c.grip("web"), "shop")
	c.selects("balancer")
	c.Screenshot("journey-balancer")
	c.Drag(c.Centre("#handles >> text=Connect application"), c.grip("shop"))
	c.Wait("#labels .arrow-label")

	c.dragIn("Database", c.spot(0.86, 0.45), "database")
	c.Screenshot("journey-database")
	c.Click(".problems >> text=Use one from the inventory")
	c.WaitText("2 inventory nodes match now")
	c.choose("Add a condition", "port")
	c.choose("Comparison 1", "is")
	c.enter("Value 1", "5432")
	c.WaitText("1 inventory node matches now")
	c.Screenshot("journey-selected")
	c.selects("shop")
	c.choose("dependency", "database")
	c.settle()
	c.Screenshot("journey-shop")

	c.ClickAt(c.spot(0.5, 0.85))
	c.shows("Template")
	c.enter("Description", "A shop on as many servers as it needs.")
	c.unfold("In the catalog")
	c.choose("Icon", "Cart")
	c.Screenshot("journey-template")
	c.add("output", "database")
	c.press("More for Value")
	c.Fill("#picker-text", "{database.name}:{database.port}")
	c.Screenshot("journey-output")
	c.Type(kb.Enter)
	c.WaitGone(".picker")
	c.press("Back")
	c.WaitText("No problems")
}

// submit sends the open draft for review with the version that is proposed, and has it approved.
func (j *job) submit(version, screen string) {
	j.t.Helper()
	j.designer.Follow("text=Submit for review")
	if proposed := j.designer.Value("label=Version"); proposed != version {
		j.t.Errorf("the proposed version is %s, want %s", proposed, version)
	}
	lookOver(j.t, j.designer.Page, screen+"-submit")
	j.designer.Follow("main button.primary")
	j.designer.Screenshot(screen + "-submitted")
	j.reviewer.Go("/reviews")
	j.reviewer.Screenshot(screen + "-queue")
	j.reviewer.Follow("main >> text=" + version)
	lookOver(j.t, j.reviewer, screen+"-review")
	j.reviewer.Follow("text=Approve")
	j.reviewer.Screenshot(screen + "-approved")
}
