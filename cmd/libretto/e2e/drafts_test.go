package e2e

import (
	"net/http"
	"strings"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
	"libretto/internal/tosca/toscatest"
)

func TestDraftsStartFromNothingAFileOrTheClipboard(t *testing.T) {
	page := portaltest.Start(t).AddUser("dana", auth.Designer).Browse()
	page.Go("/drafts")
	page.WaitText("No drafts yet")
	page.Screenshot("drafts-empty")
	page.Follow("text=Start a draft")
	page.Fill("label=Name", "Web shop")
	lookOver(t, page, "drafts-new")
	page.Follow("text=Create draft")
	page.Wait(".palette-entry")

	page.Go("/drafts/new?from=paste")
	page.Fill("label=Template", "tosca_definitions_version: [")
	page.Follow("text=Create draft")
	page.WaitText("not a TOSCA template")
	if kept := page.Value("label=Template"); kept != "tosca_definitions_version: [" {
		t.Errorf("the form holds %q", kept)
	}
	page.Screenshot("drafts-paste-refused")

	page.Follow("text=Upload a file")
	page.Upload("#import [name=file]", "tiers.yaml", toscatest.Topology(5))
	page.Follow("text=Create draft")
	page.Wait(card("db_0"))

	for event, data := range map[string]string{
		`DragEvent("drop", {dataTransfer: data})`:        `data.items.add(new File([text], "dropped.yaml"))`,
		`ClipboardEvent("paste", {clipboardData: data})`: `data.setData("text/plain", text)`,
	} {
		page.Go("/drafts")
		page.Eval(`{ const text = "tosca_definitions_version: tosca_2_0\n", data = new DataTransfer(); `+data+`; document.dispatchEvent(new `+event+`) }`, nil)
		page.WaitUntil(`location.pathname.startsWith("/drafts/")`)
	}

	page.Go("/drafts")
	if list := page.Text("#results"); !strings.Contains(list, "Web shop") || !strings.Contains(list, "tiers") || !strings.Contains(list, "dropped") || !strings.Contains(list, "Untitled") {
		t.Errorf("the list is %q", list)
	}
	lookOver(t, page, "drafts-list")
}

func TestCloneMergesItsOriginAndRestoresItsHistory(t *testing.T) {
	dana := portaltest.Start(t).AddUser("dana", auth.Designer)
	origin := dana.Create("/api/v1/drafts?name=Shop", toscatest.Topology(5))
	clone := dana.Create("/api/v1/drafts/clone", map[string]string{"draft": origin})
	apply := func(id string, op map[string]any) { dana.Call(http.MethodPost, "/api/v1/drafts/"+id+"/edits", op, nil) }
	wantSource := func(part string) {
		t.Helper()
		if _, source := dana.Do(http.MethodGet, "/api/v1/drafts/"+clone+"/source", nil); !strings.Contains(string(source), part) {
			t.Fatalf("the source lacks %q:\n%s", part, source)
		}
	}
	apply(origin, map[string]any{"op": "set_property", "node": "app_0", "property": "context_root", "value": "/theirs"})
	apply(origin, map[string]any{"op": "set", "kind": "input", "name": "cpus", "path": []string{"default"}, "value": 4})
	apply(clone, map[string]any{"op": "set_property", "node": "app_0", "property": "context_root", "value": "/ours"})
	apply(clone, map[string]any{"op": "add_node", "type": "tosca.nodes.Compute", "name": "spare"})

	page := dana.Browse()
	page.Go("/drafts/" + clone + "/origin")
	page.WaitText("both sides have changed")
	lookOver(t, page, "drafts-origin")
	page.Click("label=Keep this draft's")
	page.Follow("text=Take in revision 3")
	wantSource("context_root: /ours")
	wantSource("default: 4")

	page.Go("/drafts/" + clone + "/history")
	page.Follow("text=Add spare")
	lookOver(t, page, "drafts-history")
	page.Follow("text=Restore revision 3")
	wantSource("default: 2")

	page.Go("/drafts/" + clone + "/settings")
	page.Fill("label=Name", "Our shop")
	page.Choose("label=Who can edit it", "Only me")
	page.Follow("text=Save")
	page.WaitText("The settings are saved.")
	lookOver(t, page, "drafts-settings")
}
