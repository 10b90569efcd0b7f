package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"libretto/internal/auth"
	"libretto/internal/corpus"
	"libretto/internal/portaltest"
)

// job is a new installation in which a designer, an admin who reviews, and a consumer each have a window.
type job struct {
	t                  *testing.T
	portal             *portaltest.Portal
	designer           *canvasPage
	reviewer, consumer *portaltest.Page
}

func startJob(t *testing.T) *job {
	portal := portaltest.Start(t)
	j := &job{t: t, portal: portal, reviewer: setUp(portal), consumer: portal.AddUser("cleo", auth.Consumer).Browse()}
	dana := portal.AddUser("dana", auth.Designer)
	j.designer = &canvasPage{Page: dana.Browse(), t: t, user: dana}
	return j
}

// createDraft sends the form of a new draft, and waits for the designer.
func (j *job) createDraft(name string) {
	j.t.Helper()
	j.designer.Fill("label=Name", name)
	j.designer.Follow("text=Create draft")
	j.inDesigner()
}

func (j *job) inDesigner() {
	j.t.Helper()
	j.designer.id = strings.TrimPrefix(j.designer.Path(), "/drafts/")
	j.designer.waitSaved()
}

func (j *job) upload(name, file string, content []byte) {
	j.t.Helper()
	j.designer.Go("/drafts")
	j.designer.Follow("main >> text=Upload")
	j.designer.Upload("#file", file, content)
	j.createDraft(name)
}

// publish submits the open draft, and has it approved.
func (j *job) publish(item string) {
	j.t.Helper()
	j.designer.waitSaved()
	j.designer.Screenshot("job-" + item + "-draft")
	j.designer.Follow("text=Submit for review")
	j.designer.Fill("label=Item", item)
	j.designer.Enter() // before the number for this item is proposed

	j.reviewer.Follow("text=Reviews")
	j.reviewer.Follow(`main a[href="/reviews/` + item + `/1.0.0"]`)
	j.reviewer.Screenshot("job-" + item + "-review")
	j.reviewer.Follow("text=Approve")
}

// find searches the catalog as the consumer, and opens the item's form.
func (j *job) find(words, item string) {
	j.t.Helper()
	j.consumer.Follow("text=Catalog")
	j.consumer.Fill("label=Search", words)
	j.consumer.WaitUntil(`location.search.includes("q=") && !document.querySelector(".htmx-request, .htmx-settling")`)
	j.consumer.Follow(`main a[href="/items/` + item + `"]`)
	j.consumer.Screenshot("job-" + item + "-item")
	j.consumer.Follow("main >> text=Order")
	j.consumer.Screenshot("job-" + item + "-form")
}

// refused sends the form, and expects a message beside a field.
func (j *job) refused(label, message string) {
	j.t.Helper()
	j.consumer.Follow("text=Review")
	var beside []string
	j.consumer.Eval(`[...document.querySelectorAll("[aria-invalid=true]")].map(field => field.labels[0].innerText + ": " +
		field.getAttribute("aria-describedby").split(" ").map(id => document.getElementById(id)?.innerText).join(" "))`, &beside)
	if len(beside) != 1 || !strings.HasPrefix(beside[0], label) || !strings.Contains(beside[0], message) {
		j.t.Errorf("beside the fields is %q, want %q at %s", beside, message, label)
	}
}

// shown is what the parts of a service's page must say.
type shown struct{ diagram, settings, results []string }

// order confirms the form, and finds the service, the item and the draft again after the portal has been killed.
func (j *job) order(item, name string, want shown) {
	j.t.Helper()
	j.consumer.Type(kb.Tab)
	j.consumer.WaitGone("[aria-invalid=true]") // the page moves when a message goes
	j.consumer.Follow("text=Review")
	j.consumer.Follow("button[value=confirm]")
	j.designer.open(j.designer.id)
	service, source := j.consumer.Path(), j.designer.source()

	j.portal.Restart()
	j.consumer.Follow("text=Services")
	j.consumer.Follow("main >> text=" + name)
	if j.consumer.Path() != service {
		j.t.Errorf("the list leads to %s, and the order led to %s", j.consumer.Path(), service)
	}
	j.consumer.Screenshot("job-" + item + "-service")
	showsAll(j.t, j.consumer, "main", name, "Recorded")
	showsAll(j.t, j.consumer, "#diagram svg", want.diagram...)
	showsAll(j.t, j.consumer, "#settings", want.settings...)
	if want.results != nil {
		showsAll(j.t, j.consumer, "#results", want.results...)
	}
	j.consumer.Follow(`main a[href^="/items/` + item + `"]`)
	j.consumer.Wait("main >> text=Order")
	j.designer.open(j.designer.id)
	if after := j.designer.source(); after != source {
		j.t.Errorf("after the restart the draft is:\n%s", after)
	}
}

func TestMainJobFromAnEmptyCanvas(t *testing.T) {
	j := startJob(t)
	c := j.designer
	c.Follow("text=Drafts")
	c.Follow("text=New draft")
	j.createDraft("Order book")
	c.dragIn("Compute", c.spot(0.3, 0.4), "server")
	c.dragIn("DBMS", c.grip("server"), "postgres")
	c.dragIn("SoftwareComponent", c.spot(0.7, 0.4), "agent")
	c.Wait(".problems >> text=Add a Compute")
	c.selects("agent")
	c.Drag(c.Centre("#handles >> text=Connect host"), c.grip("server"))
	c.WaitGone(".problems >> text=Add a Compute")
	c.selects("postgres")
	c.enter("port", "5432")
	c.wantSource("port: 5432")
	c.press("Make port an input")
	c.Wait("#inspector a.function")
	j.publish("order-book")

	j.find("order book", "order-book")
	j.consumer.Fill("label=Service name", "Orders of March")
	j.consumer.Fill("label=Port", "54,3")
	j.refused("Port", "comma")
	j.consumer.Fill("label=Port", "5433")
	j.order("order-book", "Orders of March", shown{diagram: []string{"erver", "ostgres", "gent"}, settings: []string{"Port", "5433"}})
}

func TestMainJobFromAClone(t *testing.T) {
	j := startJob(t)
	c := j.designer
	c.Follow(`main a[href="/items/virtual-machine"]`)
	c.Follow("text=Clone")
	j.inDesigner()
	c.dragIn("Storage.ObjectStorage", c.spot(0.8, 0.8), "backups")
	c.Fill("#inspector >> label=name", "nightly")
	c.Type(kb.Enter)
	c.WaitText(`needs a value for property "size"`)
	c.enter("size", "50")
	c.WaitText("No problems")
	j.publish("backed-up-machine")

	j.find("machine", "backed-up-machine")
	j.refused("Service name", "name")
	j.consumer.Fill("label=Service name", "Build server")
	j.order("backed-up-machine", "Build server", shown{diagram: []string{"ackups"}})
}

func TestMainJobWithASingleServer(t *testing.T) {
	template := corpus.Read(t, "heat-translator", "tosca_single_server.yaml")
	j := startJob(t)
	j.upload("Single server", "tosca_single_server.yaml", template)
	j.designer.Wait(card("my_server"))
	j.publish("single-server")

	j.find("single compute", "single-server")
	j.consumer.Fill("label=Service name", "Jump host")
	j.refused("CPUs", "required")
	j.consumer.Choose("label=CPUs", "4")
	j.order("single-server", "Jump host", shown{diagram: []string{"server"}, settings: []string{"4"}, results: []string{"Private IP"}})
	if source := j.designer.source(); source != string(template) {
		t.Errorf("the draft is no longer the file:\n%s", source)
	}
}

func TestMainJobWithWordPress(t *testing.T) {
	template := corpus.Read(t, "heat-translator", "tosca_single_instance_wordpress.yaml")
	j := startJob(t)
	j.upload("WordPress", "tosca_single_instance_wordpress.yaml", template)
	showsAll(t, j.designer.Page, "#missing", "custom_types/wordpress.yaml")
	j.designer.Upload("#file-input", "wordpress.yaml", corpus.Read(t, "heat-translator", "custom_types", "wordpress.yaml"))
	j.designer.WaitGone("#missing li")
	j.publish("wordpress")

	j.find("wordpress", "wordpress")
	j.consumer.Fill("label=Service name", "Blog")
	j.consumer.Fill("label=Database port", "70000")
	j.consumer.Fill("label=Database root", "root of all")
	j.refused("Database port", "65535")
	j.consumer.Fill("label=Database port", "3307")
	j.order("wordpress", "Blog", shown{diagram: []string{"ordpress", "database"}, settings: []string{"3307"}, results: []string{"Website URL"}})
}

func TestMainJobWithTypesFromTheLibrary(t *testing.T) {
	template := corpus.Read(t, "im-catalog", "templates", "simple-node-disk.yml")
	j := startJob(t)
	j.upload("Node with a disk", "simple-node-disk.yml", template)
	showsAll(t, j.designer.Page, "#missing", "custom_types.yaml")

	j.reviewer.Go("/library/upload")
	j.reviewer.Upload("#file", "custom_types.yaml", corpus.Read(t, "im-catalog", "custom_types.yaml"))
	j.reviewer.Follow("form.card >> text=Upload")
	libraryFile := j.reviewer.Path()
	j.designer.WaitGone("#missing li")
	j.publish("node-disk")

	// The version has pinned the file, so the rest works without it.
	j.reviewer.Go(libraryFile)
	j.reviewer.Wait(`main a[href^="/items/node-disk"]`)
	j.reviewer.Screenshot("job-node-disk-library")
	j.reviewer.Follow("text=Remove")

	j.find("extra disk", "node-disk")
	j.consumer.Fill("label=Service name", "Scratch VM")
	j.consumer.Fill("label=Number of instances", "two")
	j.refused("Number of instances", "whole number")
	j.consumer.Fill("label=Number of instances", "2")
	j.order("node-disk", "Scratch VM", shown{diagram: []string{"imple"}, settings: []string{"4 GB"}, results: []string{"IP"}})
}
