package e2e

import (
	"net/http"
	"strings"
	"testing"

	"libretto/catalog/catalogtest"
	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

const reviewedServer = `tosca_definitions_version: tosca_simple_yaml_1_3
metadata: {display_name: Build server}
description: A server for <b>builds</b>.
topology_template:
  inputs:
    memory: {type: scalar-unit.size, default: 4 GB, constraints: [in_range: [1 GB, 32 GB]]}
    cpus: {type: integer, default: 2, constraints: [in_range: [0, 8]]}
  node_templates:
    vm:
      type: tosca.nodes.Compute
      capabilities: {host: {properties: {mem_size: {get_input: memory}, num_cpus: {get_input: cpus}}}}
    agent: {type: tosca.nodes.SoftwareComponent, requirements: [host: vm]}
`

func publishTemplate(t *testing.T, author, reviewer *portaltest.User, slug, source string) {
	t.Helper()
	draft := author.Create("/api/v1/drafts", []byte(source))
	author.Call(http.MethodPost, "/api/v1/drafts/"+draft+"/submit", map[string]string{"item": slug, "version": "1.0.0"}, nil)
	reviewer.Call(http.MethodPost, "/api/v1/items/"+slug+"/versions/1.0.0/approve", nil, nil)
}

func TestReviewWithChangeRequest(t *testing.T) {
	portal := portaltest.Start(t)
	dana, rita := portal.AddUser("dana", auth.Designer), portal.AddUser("rita", auth.Reviewer)
	publishTemplate(t, dana, rita, "build-server", reviewedServer)
	draft := dana.Create("/api/v1/drafts", []byte(strings.Replace(reviewedServer, "32 GB", "64 GB", 1)+
		"    cache:\n      type: tosca.nodes.DBMS\n      properties: {port: 23}\n      requirements: [host: vm]\n"))

	author := dana.Browse()
	author.Go("/drafts/" + draft + "/submit")
	author.WaitText("Input memory now allows up to 64 GB")
	author.WaitText("With cpus set to 0")
	if proposed := author.Value("label=Version"); proposed != "1.1.0" {
		t.Errorf("the proposed version is %q", proposed)
	}
	author.Fill("label=Release notes", "More *memory*, and a cache.")
	author.Fill("label=Item", "one-more")
	author.WaitText("nearly the same as 1 item")
	if name := author.Value("label=Listed as"); name != "One more" {
		t.Errorf("the copy would be listed as %q", name)
	}
	author.Screenshot("submit-copy")
	// A number that has been typed stays, whenever the proposal for the item comes.
	author.Fill("label=Item", "build-server")
	author.Fill("label=Version", "1.0.0")
	author.WaitText("1.1.0 is proposed")
	author.Follow("main button.primary")
	author.WaitText("a release never changes")
	lookOver(t, author, "submit")
	author.Fill("label=Version", "1.1.0")
	author.Follow("main button.primary")
	author.WaitText("In review")

	reviewer := rita.Browse()
	reviewer.Go("/reviews")
	lookOver(t, reviewer, "queue")
	reviewer.Follow("text=Build server 1.1.0")
	if mark := reviewer.Text(`[data-node="cache"] .node-badge`); mark != "added" {
		t.Errorf("the new node is marked %q", mark)
	}
	reviewer.Follow("text=Request changes")
	reviewer.WaitText("Say what should change.")
	reviewer.Fill("label=Comment", "Port 23 is telnet's.")
	reviewer.Follow("text=Request changes")
	reviewer.WaitText("Waiting for changes")

	dana.Call(http.MethodPost, "/api/v1/drafts/"+draft+"/edits", map[string]any{"op": "set_property", "node": "cache", "property": "port", "value": 6379}, nil)
	author.Go("/drafts")
	author.Screenshot("drafts-standing")
	author.Follow("text=Waiting for changes")
	author.WaitText("Port 23 is telnet's.")
	author.Go("/drafts/" + draft + "/submit")
	author.Follow("main button.primary") // with the number and the notes of the first round

	reviewer.Reload()
	lookOver(t, reviewer, "review")
	reviewer.Follow(`.tabs [href$="/text"]`)
	if added := reviewer.Text(".text-diff ins"); !strings.Contains(added, "6379") {
		t.Errorf("since the last round, %q is added", added)
	}
	lookOver(t, reviewer, "review-text")
	reviewer.Follow(`.tabs [href$="/form"]`)
	reviewer.Wait("label=Memory")
	lookOver(t, reviewer, "review-form")
	reviewer.Follow("text=Approve")
	reviewer.WaitText("More memory, and a cache.")
	reviewer.WaitText("<b>builds</b>")

	reviewer.Go("/items/build-server/settings")
	reviewer.Fill(`[aria-label="Reason for 1.0.0"]`, "It has no cache.")
	reviewer.Follow(`li:last-child [value="deprecate"]`)
	lookOver(t, reviewer, "settings")
	reviewer.Follow(`a[href$="version=1.0.0"]`)
	reviewer.WaitText("It has no cache.")
}

func TestCatalogSearch(t *testing.T) {
	page := portaltest.Start(t).AddUser("carl", auth.Consumer).Browse()
	page.Go("/catalog")
	lookOver(t, page, "catalog")
	page.Fill("[name=q]", "wik")
	page.WaitGone(`[href="/items/virtual-machine"]`)
	if found := page.Text("#found"); found != "2 items" || page.Count(".item-card") != 2 {
		t.Errorf("the count of the two wikis is %q", found)
	}
	page.Follow(`[href="/items/wiki"]`)
	lookOver(t, page, "item")

	page.DisableScripts()
	page.Go("/catalog")
	page.Fill("[name=q]", "ubuntu")
	page.Follow("main form button")
	if n := page.Count(".item-card"); n != 1 {
		t.Errorf("without a script, the search finds %d", n)
	}
}

func TestMergeIntoOne(t *testing.T) {
	portal := portaltest.Start(t)
	ada := portal.AddUser("ada", auth.Admin)
	for i, slug := range []string{"north", "south", "east", "west"} {
		publishTemplate(t, ada, ada, slug, catalogtest.Variant(2, i))
	}
	page := ada.Browse()
	page.Go("/families")
	lookOver(t, page, "families")
	page.Follow(".item-card")
	page.WaitText("covers 4 of 4 items")
	lookOver(t, page, "merge")
	page.Click("label=west 1.0.0")
	page.WaitText("covers 3 of 3 items")
	page.Click("label=west 1.0.0")
	page.Follow("text=Merge into one")

	page.Go(page.Path() + "/submit")
	page.Follow("main button.primary")
	page.Follow("text=Approve")
	page.Follow("text=Deprecate the originals in its favour.")
	lookOver(t, page, "originals")
	page.Follow("text=Deprecate the chosen items")

	page.Go("/items/south")
	page.Screenshot("item-deprecated")
	page.Follow(".notice a")
	if path := page.Path(); !strings.HasSuffix(path, "/order?preset=south") {
		t.Errorf("the successor's link leads to %s", path)
	}
}

func TestImportBesideThePortal(t *testing.T) {
	addOn := strings.Replace(reviewedServer, "display_name: Build server", "display_name: Extra, parents: [build.yaml]", 1)
	folder := folderWith(t, map[string]string{"build.yaml": reviewedServer, "extra.yaml": addOn})
	portal := portaltest.Start(t)
	dana := portal.AddUser("dana", auth.Designer)
	dana.Call(http.MethodGet, "/api/v1/items", nil, nil) // so that the portal has something to be out of date
	for _, want := range []string{"1 published, 1 drafted, 0 unchanged", "0 published, 0 drafted, 2 unchanged"} {
		if report := portal.Run("import", folder); !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
	dana.Create("/api/v1/services", map[string]any{"item": "build", "name": "first", "inputs": map[string]any{}})
	if _, drafts := dana.Do(http.MethodGet, "/api/v1/drafts", nil); !strings.Contains(string(drafts), "Extra (extra.yaml)") {
		t.Errorf("the drafts are %s", drafts)
	}
}
