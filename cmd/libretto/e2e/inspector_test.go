package e2e

import (
	"fmt"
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

// An inspection is the designer page, worked through its side panel.
type inspection struct {
	*canvasPage
	portal *portaltest.Portal
}

func inspect(t *testing.T) inspection {
	t.Helper()
	portal, page := startDesigning(t, inspectedShop)
	in := inspection{page, portal}
	in.shows("Template")
	return in
}

func (in inspection) shows(title string) {
	in.WaitUntil(fmt.Sprintf(`document.querySelector("#inspector h2")?.textContent === %q`, title))
}

func (in inspection) selects(node string) {
	in.waitSaved()
	in.ClickAt(in.grip(node))
	in.shows(node)
}

// settle waits for the panel to stop moving, so that a click lands where it is aimed.
func (in inspection) settle() { in.WaitGone("#inspector[aria-busy]") }

func (in inspection) press(text string) {
	in.settle()
	in.Click("#inspector >> text=" + text)
}

func (in inspection) unfold(section string) {
	in.settle()
	in.Click("#inspector details:not([open]) >> text=" + section)
}

func (in inspection) enter(label, text string) {
	in.settle()
	in.Fill("#inspector >> label="+label, text)
	in.Type(kb.Enter)
	in.WaitUntil(`!document.querySelector("#inspector").ariaBusy || !!document.querySelector("#inspector-scope[open]")`)
}

// wrote waits for the draft's text to hold each of some texts.
func (in inspection) wrote(texts ...string) {
	for _, text := range texts {
		in.WaitUntil(fmt.Sprintf(`fetch("/api/v1/drafts/%s/source").then((r) => r.text()).then((s) => s.includes(%q) || null)`, in.id, text))
	}
}

func TestInspectorEditsValues(t *testing.T) {
	in := inspect(t)
	in.selects("app")
	in.enter("orders", "1,5")
	in.WaitText("comma")
	in.enter("orders", "9007199254740993")
	in.Fill("#inspector >> label=context_root", "/shop")
	in.press("Add label")
	in.Wait(`#inspector [name="in.labels.0:key"]`)
	in.Type("team\tweb" + kb.Enter)
	in.wrote("orders: 9007199254740993", "context_root: /shop", "team: web")
	in.press("Add label")
	in.Wait(`#inspector [name="in.labels.1:key"]`)
	in.Type("area\tnorth" + kb.Enter)
	in.wrote("area: north")
	in.settle()
	in.Type("-east" + kb.Enter)
	in.wrote("area: north-east", "team: web")

	in.press("Add login")
	in.enter("token", "t0")
	in.wrote("token: t0")
	in.press("More for user")
	in.Wait(".picker")
	in.Screenshot("inspector-picker")
	in.CheckAccessibility()
	in.Type("front.pub" + kb.Enter)
	in.wrote("user: {$get_attribute: [front, public_address]}")

	in.press("Make context_root an input")
	in.Wait("#inspector a.function")
	in.Screenshot("inspector-node")
	in.open(in.id)
	in.selects("app")
	in.Click("#inspector a.function")
	in.Fill("#inspector >> label=Default", "x")
	in.Type(kb.Backspace + kb.Enter)
	in.wrote(`default: ""`)
	in.press("Back")
	in.shows("app")

	in.selects("back")
	in.enter("num_cpus", "8")
	in.Wait("#inspector-scope")
	in.Screenshot("inspector-shared")
	in.Click("text=Change it only here")
	in.wrote("num_cpus: 8", "num_cpus: 2 # enough for now")
	in.enter("Name", "store")
	in.shows("store")
	in.enter("Name", "front")
	in.WaitText("is taken")
	in.Screenshot("inspector-refusal")
}

func TestInspectorCountsMatches(t *testing.T) {
	in := inspect(t)
	ada := in.portal.AddUser("ada", auth.Admin)
	for name, port := range map[string]int{"orders": 5432, "legacy": 3306} {
		ada.Call("POST", "/api/v1/inventory", map[string]any{
			"name": name, "shared": true, "type": "tosca.nodes.Database", "properties": map[string]any{"name": name, "port": port},
		}, nil)
	}
	in.selects("app")
	in.Choose("#inspector >> label=data", "From the inventory")
	in.WaitText("2 inventory nodes match now")
	in.press("Details of data")
	in.Choose("#inspector >> label=Add a condition", "port")
	in.enter("Value 1", "5000")
	in.WaitText("1 inventory node matches now")
	in.Screenshot("inspector-filter")
	in.CheckAccessibility()
	in.press("Remove the condition")
	in.WaitText("2 inventory nodes match now")
}

func TestFormTab(t *testing.T) {
	in := inspect(t)
	in.selects("web")
	in.unfold("Instances")
	in.press("Make optional")
	in.Wait("#inspector .function")
	in.selects("app")
	in.enter("context_root", "/shop")
	in.press("Make context_root an input")
	in.Wait("#inspector a.function")

	in.Click("header >> text=Form")
	in.shows("Form")
	in.Click(`#form-tab [name$="context_root"]`)
	in.enter("Label", "Path")
	in.enter("Section", "Address")
	in.Fill("#inspector >> label=Choices", "/shop = Shop\n/store = Store")
	in.Type(kb.Tab)
	in.Choose("#form-tab >> label=Path", "Store")
	if got := in.Text("#form-tab .form-section:has(.picked) h2"); !strings.Contains(got, "Address") {
		t.Errorf("the field is in the section %q", got)
	}
	in.Screenshot("form-tab-field")
	in.CheckAccessibility()

	in.press("Back")
	in.unfold("Presets")
	in.press("Add preset")
	in.Fill("#inspector .inspector-adder[open] >> label=Name", "small")
	in.Type(kb.Enter)
	in.shows("Small")
	in.Wait("#form-tab >> text=Small")
	in.press("Back")
	in.shows("Form")
	in.Screenshot("form-tab")
	in.Click("header >> text=Canvas")
	in.shows("Template")
	in.Screenshot("inspector-template")
}
