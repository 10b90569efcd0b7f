package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

// showsAll fails unless the text of an element has each of the parts.
func showsAll(t *testing.T, page *portaltest.Page, selector string, parts ...string) {
	t.Helper()
	text := page.Text(selector)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s of %s lacks %q:\n%s", selector, page.Path(), part, text)
		}
	}
}

// inspectForConsumer checks that a page is accessible, fits a phone, and is free of TOSCA's words.
func inspectForConsumer(t *testing.T, page *portaltest.Page, name string) {
	t.Helper()
	lookOver(t, page, name)
	var text string
	page.Eval(`document.querySelector("main").textContent`, &text)
	if word := regexp.MustCompile(`(?i)tosca|\bnodes?\b|template|topolog|capabilit|requirement|substitut|\w\[\d+]`).FindString(text); word != "" {
		t.Errorf("%s shows a consumer the word %q", page.Path(), word)
	}
}

// TestFirstService takes the steps of the README.
func TestFirstService(t *testing.T) {
	t.Parallel()
	page := setUp(portaltest.Start(t))
	page.Follow("text=Team wiki")
	page.Follow("main >> text=Order")
	page.Fill("label=Service name", "Handbook")
	page.Fill("label=Password of the administrator", "a long password")
	page.Fill("label=Password of the database", "another long password")
	page.Follow("text=Review")
	page.Follow("button[value=confirm]")
	showsAll(t, page, "main", "Handbook", "Recorded", "nothing has been started", "MediaWiki")
}

func TestVPNThroughItsLife(t *testing.T) {
	t.Parallel()
	const password = "a long shared secret"
	portal := portaltest.Start(t)
	page := portal.AddUser("carol", auth.Consumer, "Network").Browse()

	page.Go("/items/vpn/order?in.firewall=true")
	page.Follow("text=Review")
	showsAll(t, page, "main", "Give it a name.", "Shared secret is required.")
	page.Fill("label=Service name", "Offices <b>")
	page.Fill("label=Shared secret", password)
	inspectForConsumer(t, page, "order-form")
	page.Follow("text=Review")
	showsAll(t, page, "#choices", "Firewall on one server")
	inspectForConsumer(t, page, "order-summary")
	page.Follow("button[value=confirm]")

	portal.Restart()
	page.Reload()
	showsAll(t, page, "main", "Offices <b>", "Recorded", "Head office, Branch", "Known once it runs")
	inspectForConsumer(t, page, "service")
	service := page.Path()
	page.Follow("#diagram svg a")
	showsAll(t, page, "#diagram", "Whole service")
	page.Screenshot("service-inside")

	page.Follow("text=Change settings")
	page.Fill("label=Throughput in Mbit/s", "5000")
	page.Follow("text=Review")
	showsAll(t, page, "#difference", "5000", "Firewall cluster")
	inspectForConsumer(t, page, "change-summary")
	page.Follow("button[value=confirm]")

	page.Go(service + "/history")
	inspectForConsumer(t, page, "history")
	page.Follow("text=Roll back to this")
	page.Follow("button[value=confirm]")
	showsAll(t, page, "#choices", "Firewall on one server")

	for _, path := range []string{"", "/parts", "/change", "/history/2"} {
		page.Go(service + path)
		var html string
		if page.Eval(`document.documentElement.outerHTML`, &html); strings.Contains(html, password) {
			t.Errorf("%s has the secret", path)
		}
		if path == "/parts" {
			inspectForConsumer(t, page, "parts")
		}
	}
	page.Go(service)
	page.Follow("text=Reveal secrets")
	showsAll(t, page, "#secrets", password)

	page.Click("text=More")
	page.Follow("text=Rename")
	page.Fill("label=Service name", " ")
	page.Follow("text=Save")
	showsAll(t, page, "main", "Give it a name.")
	page.Fill("label=Service name", "All offices")
	page.Follow("text=Save")
	showsAll(t, page, "h1", "All offices")
}

func TestApplicationsShareADatabaseWithoutScripts(t *testing.T) {
	t.Parallel()
	portal := portaltest.Start(t)
	carol := portal.AddUser("carol", auth.Consumer, "Shop")
	page := carol.Browse()
	page.DisableScripts()
	review := func(address, name string) {
		page.Go(address)
		page.Fill("label=Service name", name)
		page.Follow("text=Review")
	}

	review("/items/team-app/order", "Storefront")
	showsAll(t, page, "main", "will be ordered first")
	page.Screenshot("order-first")
	page.Follow("button[value=confirm]")
	showsAll(t, page, "#choices", "Shared database for Storefront")
	storefront := strings.TrimPrefix(page.Path(), "/services/")

	spare := carol.Create("/api/v1/services", map[string]any{"item": "shared-database", "name": "Spare"})
	carol.Create("/api/v1/services", map[string]any{"item": "shared-database", "name": "Far away", "inputs": map[string]any{"region": "Asia"}})
	review("/items/team-app/order?from="+storefront, "Back office")
	showsAll(t, page, "#choices", "Spare", "1 does not fit")
	page.Screenshot("order-choice")
	page.Click("label=Shared database for Storefront / database")
	page.Follow("text=Update the summary")
	page.Follow("button[value=confirm]")
	showsAll(t, page, "#choices", "Shared database for Storefront", "chosen in the order")

	page.Go("/services?q=shared")
	page.Follow("text=Shared database for Storefront")
	page.Go(page.Path() + "/remove")
	showsAll(t, page, "main", "cannot be removed", "Storefront", "Back office")
	page.Screenshot("remove-refused")

	page.Go("/services/" + spare + "/remove")
	page.Screenshot("remove")
	page.Follow("button[value=confirm]")
	showsAll(t, page, "main", "carol removed this service")
	page.Go("/services")
	page.Screenshot("services")
	if rows := page.Count("#services tbody tr"); rows != 4 {
		t.Errorf("%d services are listed, want 4", rows)
	}
}

const sizedBox = `tosca_definitions_version: tosca_simple_yaml_1_3
metadata: {display_name: Box}
topology_template:
  inputs:
    cpus: {type: integer, default: 2, constraints: [in_range: [1, %d]]}
    %s
  node_templates:
    box:
      type: tosca.nodes.Compute
      capabilities: {host: {properties: {num_cpus: {get_input: cpus}}}}
`

func TestUpgradesAndCustomServices(t *testing.T) {
	t.Parallel()
	portal := portaltest.Start(t)
	dana, carol := portal.AddUser("dana", auth.Reviewer), portal.AddUser("carol", auth.Consumer)
	publish := func(version string, most int, input string) string {
		draft := dana.Create("/api/v1/drafts", fmt.Sprintf(sizedBox, most, input))
		dana.Call(http.MethodPost, "/api/v1/drafts/"+draft+"/submit", map[string]any{"item": "box", "version": version}, nil)
		dana.Call(http.MethodPost, "/api/v1/items/box/versions/"+version+"/approve", nil, nil)
		return draft
	}
	publish("1.0.0", 16, "")
	var ids []string
	for _, cpus := range []int{1, 2, 12, 4} {
		ids = append(ids, carol.Create("/api/v1/services", map[string]any{"item": "box", "name": fmt.Sprint("Box ", cpus), "inputs": map[string]any{"cpus": cpus}}))
	}
	draft := publish("2.0.0", 8, "zone: {type: string}")

	page := carol.Browse()
	page.Go("/services/" + ids[0])
	page.Screenshot("service-newer")
	page.Follow(".notice >> text=Upgrade")
	if fields := page.Count("[data-slot]"); fields != 1 {
		t.Errorf("the upgrade asks for %d values, want only the new one", fields)
	}
	page.Fill("label=Zone", "north")
	inspectForConsumer(t, page, "upgrade-form")
	page.Follow("text=Review")
	showsAll(t, page, "#difference", "2.0.0", "north")
	page.Follow("button[value=confirm]")

	page = dana.Browse()
	page.Go("/items/box")
	page.Screenshot("item-behind")
	page.Follow("text=Upgrade them")
	page.Follow("text=Dry run")
	showsAll(t, page, "main", "Zone is required.")
	lookOver(t, page, "fleet")
	page.Fill("label=Zone", "south")
	page.Enter()
	page.WaitText("Finished with failures")
	lookOver(t, page, "dry-run")
	page.Follow("#apply")
	page.WaitText("Stopped by a failure")
	page.Follow("#resume")
	page.WaitText("Upgraded (2)")

	page.Go("/drafts/" + draft + "/order?name=One-off&in.zone=west")
	page.Follow("text=Review")
	page.Follow("button[value=confirm]")
	showsAll(t, page, "main", "One-off", "Custom", "outside the catalog", "west")
}

func TestRegisteringResources(t *testing.T) {
	t.Parallel()
	page := portaltest.Start(t).AddUser("ada", auth.Admin, "Operations").Browse()
	page.Go("/inventory/new")
	page.Choose("label=Node type", "tosca.nodes.Database")
	page.Screenshot("register")
	page.CheckAccessibility()
	page.Follow("text=Continue")
	page.Fill("label=Resource name", "Legacy CRM")
	page.Follow("text=Save")
	showsAll(t, page, "main", "Name is required.")
	page.Fill(`[name="in.properties.name"]`, "crm")
	page.Fill("label=Password", "hunter2")
	page.Screenshot("register-form")
	page.CheckAccessibility()
	page.Follow("text=Save")
	page.Follow("text=Edit")
	page.Fill(`[name="in.properties.port"]`, "5432")
	page.Follow("text=Save")
	page.Follow("text=Share with all teams")
	showsAll(t, page, "main", "Legacy CRM", "5432", "********", "Shared")
	page.Screenshot("node")
	page.CheckAccessibility()

	page.Go("/inventory/new")
	page.Upload("[name=file]", "boxes.yaml", fmt.Appendf(nil, sizedBox, 8, ""))
	page.Follow("text=Register the file's nodes")
	showsAll(t, page, "#nodes", "Legacy CRM", "box")
	page.Screenshot("inventory")
	page.CheckAccessibility()
}

const guest = `tosca_definitions_version: tosca_simple_yaml_1_3
imports: [libretto]
topology_template:
  node_templates:
    web:
      type: tosca.nodes.WebServer
      requirements:
        - host: {node_filter: {capabilities: [host: {properties: [num_cpus: {greater_or_equal: 8}]}]}}
  policies:
    - patience: {type: libretto.Selection, targets: [web], properties: {when_too_few: %s}}
`

func TestWaitingForWhatIsMissing(t *testing.T) {
	t.Parallel()
	dana := portaltest.Start(t).AddUser("dana", auth.Designer)
	box := dana.Create("/api/v1/drafts", fmt.Sprintf(sizedBox, 16, ""))
	orderBox := func(cpus int) {
		dana.Create("/api/v1/services", map[string]any{"draft": box, "name": fmt.Sprint("Box of ", cpus), "inputs": map[string]any{"cpus": cpus}})
	}
	orderBox(2)
	page := dana.Browse()
	review := func(whenTooFew string) {
		page.Go("/drafts/" + dana.Create("/api/v1/drafts", fmt.Sprintf(guest, whenTooFew)) + "/order?name=Site")
		page.Follow("text=Review")
		showsAll(t, page, "#choices", "Box of 2", "at least 8")
		inspectForConsumer(t, page, "missing-"+whenTooFew)
	}
	review("fail")
	review("wait")
	page.Follow("button[value=confirm]")
	showsAll(t, page, "main", "Waiting")

	inspectForConsumer(t, page, "service-waiting")

	orderBox(8)
	page.WaitText("Went on, as what it waited for exists now")
	showsAll(t, page, "main", "Recorded", "Box of 8")
}
