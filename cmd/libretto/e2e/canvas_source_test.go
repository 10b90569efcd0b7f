package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// typeAtEnd puts the cursor at the end of the source, and types there.
func (c *canvasPage) typeAtEnd(text string) {
	c.t.Helper()
	c.Click(".cm-line")
	c.Type(kb.End, kb.ModifierCtrl)
	c.Type(text)
}

func (c *canvasPage) waitInEditor(text string) {
	c.t.Helper()
	c.WaitUntil(fmt.Sprintf(`document.querySelector(".cm-content").innerText.includes(%q)`, text))
}

func TestSourceAndCanvasInStep(t *testing.T) {
	t.Parallel()
	_, c := startDesigning(t, twoServers)
	c.Click("#view-split")

	c.ClickAt(c.grip("green"))
	if got := c.Text(".source-selected"); got != "green:" {
		t.Errorf("selecting green marks the line %q", got)
	}
	c.rename("grün")
	c.waitInEditor("dependency: grün")

	// Until the colon comes the text is not YAML. It is saved all the same.
	c.typeAtEnd("    disk")
	c.WaitText("last good picture")
	c.Wait(card("grün"))
	c.Screenshot("source-broken")
	c.wantSource("    disk")

	c.Type(":" + kb.Enter + "ty")
	c.Wait(".cm-tooltip-autocomplete")
	c.Type("pe: BlockSt")
	c.Wait(".cm-lintRange-error")
	c.WaitUntil(`document.querySelector(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)")?.innerText.includes("BlockStorage")`)
	c.Screenshot("source-completion")
	c.Click(".cm-tooltip-autocomplete li")
	c.wantSource("    disk:\n      type: Storage.BlockStorage")
	c.Wait(card("disk") + `[data-kind="storage"]`)
	c.WaitGone("#broken")

	c.Click(".cm-line:nth-child(7)")
	c.WaitUntil(`document.querySelector("#handles [aria-label='Connect blue']")`)
	c.Screenshot("source-split")
	c.CheckAccessibility()

	// On a slow machine each key can be a step of its own.
	for range 40 {
		if c.source() == twoServers {
			return
		}
		c.Type("z", kb.ModifierCtrl)
	}
	t.Errorf("undo in the editor left:\n%s", c.source())
}

func TestFilesAndProblems(t *testing.T) {
	t.Parallel()
	template := strings.NewReplacer("imports:\n", "imports:\n  - types/web.yaml\n", "WebServer", "Nginx").Replace(twoServers)
	_, c := startDesigning(t, template)
	c.WaitText("types/web.yaml, which is missing")
	c.Click("#problems-toggle")
	c.Screenshot("source-missing")
	c.Click(".problem-place")
	c.WaitUntil(`document.activeElement.matches(".cm-content") && document.querySelector(".cm-activeLineGutter").innerText === "3"`)

	c.Upload("#file-input", "web.yaml", []byte(`tosca_definitions_version: tosca_2_0
imports:
  - profile: org.oasis-open.simple:2.0
node_types:
  Nginx: {derived_from: WebServer}
`))
	c.WaitText("No problems")
	c.Click("#view-source")
	c.Click("text=Actions for types/web.yaml")
	c.answer("Rename")
	c.Wait(".chooser-name")
	c.answer("types/nginx.yaml")
	c.waitInEditor("derived_from")
	c.wantSource("- types/nginx.yaml")

	c.Click("text=New file")
	c.answer("scripts/start.sh")
	c.WaitUntil(`document.querySelector("#source-name").innerText === "scripts/start.sh"`)
	c.typeAtEnd("exec nginx")
	c.waitSaved()
	c.Screenshot("source-files")
	c.CheckAccessibility()
	if _, text := c.user.Do(http.MethodGet, "/api/v1/drafts/"+c.id+"/source?file=scripts/start.sh", nil); string(text) != "exec nginx" {
		t.Errorf("the new file holds %q", text)
	}
	c.Click("text=Actions for scripts/start.sh")
	c.answer("Delete")
	c.waitInEditor("node_templates")

	c.Click("#view-canvas")
	c.Wait(`.palette-entry[data-type="Nginx"]`)
}

// drawTogether has two people change a draft of twoServers, each seeing what the other selects and does.
func drawTogether(dana, omar *canvasPage) {
	dana.t.Helper()
	omar.ClickAt(omar.grip("green"))
	dana.Wait(".mark-person")
	omar.rename("teal")
	dana.Wait(card("teal"))
	dana.dragIn("DBMS", dana.grip("teal"), "postgres")
	omar.Wait(card("postgres"))
}

func TestTwoPeopleAtOnce(t *testing.T) {
	t.Parallel()
	portal, dana := startDesigning(t, twoServers)
	omar := dana.join(portal, "omar")
	dana.Wait(".person-avatar")

	drawTogether(dana, omar)

	dana.Click("#view-split")
	omar.Click("#view-source")
	dana.typeAtEnd("# ")
	omar.Click(".cm-line:nth-child(6)")
	omar.Type(kb.End + " ")
	for i := range 6 {
		dana.Type("first "[i : i+1])
		omar.Type("second"[i : i+1])
	}
	dana.waitInEditor("one. second")
	omar.waitInEditor("# first")
	dana.Wait(".person-caret")
	dana.Screenshot("canvas-together")

	// Undo takes back one's own work only.
	omar.waitSaved()
	omar.Click("#undo")
	omar.waitSaved()
	if source := dana.source(); strings.Contains(source, "second") || !strings.Contains(source, "# first") {
		t.Errorf("after omar's undo:\n%s", source)
	}

	// What is typed while the server is away is kept, and merged.
	portal.Kill()
	dana.WaitText("Offline")
	dana.Type("offline")
	omar.Click(".cm-line:nth-child(6)")
	omar.Type(kb.End + " meanwhile")
	dana.WaitText("your changes are waiting")
	portal.Restart()
	omar.waitSaved()
	dana.wantSource("# first offline", "meanwhile")
	omar.waitInEditor("# first offline")

	omar.Go("/drafts")
	dana.WaitGone(".person-avatar")
	dana.user.Call(http.MethodDelete, "/api/v1/drafts/"+dana.id, nil, nil)
	dana.WaitText("This draft has closed")
}
