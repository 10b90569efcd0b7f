package e2e

import (
	"net/http"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

const cacheTypes = `tosca_definitions_version: tosca_simple_yaml_1_3
description: The caches that we run.
node_types:
  acme.Cache:
    derived_from: tosca.nodes.SoftwareComponent
    description: Keeps answers for later.
    properties:
      port:
        type: integer
        description: Where it listens.
        default: 6379
        constraints: [{in_range: [1024, 65535]}]
`

func TestUploadAndBrowseTypes(t *testing.T) {
	const address = "https://example.invalid/tosca/caches.yaml"
	dana := portaltest.Start(t).AddUser("dana", auth.Designer)
	page := dana.Browse()
	page.Follow("text=Library")
	page.Follow("text=Upload types")
	page.Upload("#file", "notes.txt", []byte("Buy milk.\n"))
	page.Fill("label=Imported as", address)
	page.Follow("form.card >> text=Upload")
	page.WaitText("This is not a TOSCA file")
	lookOver(t, page, "library-upload")
	page.Upload("#file", "caches.yaml", []byte(cacheTypes))
	page.Follow("form.card >> text=Upload")
	if name := page.Text("h1"); name != address {
		t.Fatalf("the file is named %q", name)
	}
	if _, content := dana.Do(http.MethodGet, page.Path()+"/download", nil); string(content) != cacheTypes {
		t.Errorf("downloaded:\n%s", content)
	}
	lookOver(t, page, "library-file")

	page.Go("/library")
	page.Fill("label=Search", "answers later")
	page.WaitUntil(`document.querySelectorAll("#types tbody tr").length === 1`)
	page.Follow("text=acme.Cache")
	for _, text := range []string{"Default: 6379", "component_version", "from nodes.SoftwareComponent", "relationships.HostedOn"} {
		page.WaitText(text)
	}
	lookOver(t, page, "library-type")
	page.Follow("text=nodes.Compute")
	page.WaitText("num_cpus")
}
