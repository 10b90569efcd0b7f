package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

const inspectedShop = `tosca_definitions_version: tosca_2_0
imports:
  - profile: org.oasis-open.simple:2.0
dsl_definitions:
  small: &small
    num_cpus: 2 # enough for now
node_types:
  Shop:
    derived_from: WebApplication
    properties:
      orders: {type: integer, required: false}
      labels: {type: map, entry_schema: string, required: false}
      login: {type: Credential, required: false}
    requirements:
      - data: {capability: Endpoint.Database, node: Database, relationship: ConnectsTo, count_range: [0, 1]}
service_template:
  node_templates:
    front:
      type: Compute
      capabilities:
        host:
          properties: *small
    back:
      type: Compute
      capabilities:
        host:
          properties: *small
    web:
      type: WebServer
      requirements:
        - host: front
    app:
      type: Shop
      requirements:
        - host: web
`

func inspect(t *testing.T) (*portaltest.Portal, *canvasPage) {
	t.Helper()
	portal, c := startDesigning(t, inspectedShop)
	c.shows("Template")
	return portal, c
}

func TestInspectorEditsValues(t *testing.T) {
	_, c := inspect(t)
	c.selects("app")
	c.enter("orders", "1,5")
	c.WaitText("comma")
	c.enter("orders", "9007199254740993")
	c.settle()
	c.Fill("#inspector >> label=context_root", "/shop")
	c.press("Add label")
	c.Wait(`#inspector [name="in.labels.0:key"]`)
	c.Type("team\tweb" + kb.Enter)
	c.wantSource("orders: 9007199254740993", "context_root: /shop", "team: web")
	c.press("Add label")
	c.Wait(`#inspector [name="in.labels.1:key"]`)
	c.Type("area\tnorth" + kb.Enter)
	c.wantSource("area: north")
	c.settle()
	c.Type("-east" + kb.Enter)
	c.wantSource("area: north-east", "team: web")

	c.press("Add login")
	c.enter("token", "t0")
	c.wantSource("token: t0")
	c.press("More for user")
	c.WaitUntil(`document.activeElement.matches("#picker-search")`)
	c.Screenshot("inspector-picker")
	c.CheckAccessibility()
	c.Type("front.pub" + kb.Enter)
	c.WaitGone(".picker")
	c.wantSource("user: {$get_attribute: [front, public_address]}")

	// A mistake in text that is put together leaves the text where it is.
	c.press("More for token")
	c.Fill("#picker-text", "{order}-key")
	c.Type(kb.Enter)
	c.Wait(".picker .field-error:not(:empty)")
	c.Type(kb.Home + strings.Repeat(kb.ArrowRight, len("{order")) + "s" + kb.Enter)
	c.WaitGone(".picker")
	c.wantSource("$get_property: [SELF, orders]", "-key")

	c.press("Make context_root an input")
	c.Wait("#inspector a.function")
	c.Screenshot("inspector-node")
	c.open(c.id)
	c.selects("app")
	c.Click("#inspector a.function")
	c.shows("context_root")
	c.Fill("#inspector >> label=Default", "x")
	c.Type(kb.Backspace + kb.Enter)
	c.wantSource(`default: ""`)
	c.press("Back")
	c.shows("app")

	c.selects("back")
	c.Fill("#inspector >> label=num_cpus", "8")
	c.Type(kb.Enter)
	c.Wait("#scope")
	c.Screenshot("inspector-shared")
	c.Click("text=Change it only here")
	c.wantSource("num_cpus: 8", "num_cpus: 2 # enough for now")
	c.enter("Name", "store")
	c.shows("store")
	c.enter("Name", "front")
	c.WaitText("is taken")
	c.Screenshot("inspector-refusal")
}

func TestInspectorCountsMatches(t *testing.T) {
	portal, c := inspect(t)
	ada := portal.AddUser("ada", auth.Admin)
	for name, port := range map[string]int{"orders": 5432, "legacy": 3306} {
		ada.Call("POST", "/api/v1/inventory", map[string]any{
			"name": name, "shared": true, "type": "tosca.nodes.Database", "properties": map[string]any{"name": name, "port": port},
		}, nil)
	}
	c.selects("app")
	c.choose("data", "From the inventory")
	c.WaitText("2 inventory nodes match now")
	c.press("Details of data")
	c.choose("Add a condition", "port")
	c.enter("Value 1", "5000")
	c.WaitText("1 inventory node matches now")
	c.choose("Add a condition", "name")
	c.enter("Value 2", "legacy")
	c.WaitText("No inventory node matches now")
	c.choose("Join 2", "or")
	c.WaitText("2 inventory nodes match now")
	c.Screenshot("inspector-filter")
	c.CheckAccessibility()
	c.press("Remove the condition")
	c.WaitText("1 inventory node matches now")
	c.press("Remove the condition")
	c.WaitText("2 inventory nodes match now")
}

func TestFormTab(t *testing.T) {
	_, c := inspect(t)
	c.selects("web")
	c.unfold("Instances")
	c.press("Make optional")
	c.Wait("#inspector .function")
	c.selects("app")
	c.enter("context_root", "/shop")
	c.press("Make context_root an input")
	c.Wait("#inspector a.function")

	c.Click("header >> text=Form")
	c.shows("Form")
	c.Click(`#form-tab [name$="context_root"]`)
	c.shows("context_root")
	c.enter("Label", "Path")
	c.enter("Section", "Address")
	c.settle()
	c.Fill("#inspector >> label=Choices", "/shop = Shop\n/store = Store")
	c.Type(kb.Tab)
	c.Choose("#form-tab >> label=Path", "Store")
	c.WaitUntil(`document.querySelector("#form-tab .form-section:has(.picked) h2")?.innerText.includes("Address")`)
	c.Screenshot("form-tab-field")
	c.CheckAccessibility()

	c.press("Back")
	c.unfold("Presets")
	c.add("preset", "small")
	c.shows("Small")
	c.Wait("#form-tab >> text=Small")
	c.press("Back")
	c.shows("Form")
	c.Screenshot("form-tab")
	c.Click("header >> text=Canvas")
	c.shows("Template")
	c.Screenshot("inspector-template")
}
