package importer

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"libretto/catalog"
	"libretto/catalog/catalogtest"
	"libretto/internal/auth"
	"libretto/internal/corpus"
	"libretto/internal/library"
	"libretto/internal/store/storetest"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
	"libretto/internal/tosca/local"
)

func newImporter(t *testing.T, folder fs.FS) *Importer {
	t.Parallel()
	db := storetest.Open(t)
	lib := library.New(db)
	return &Importer{
		Folder: folder, Catalog: catalog.New(db, lib), Library: lib, Actor: auth.System(), Named: &local.Resolver{}, Profiles: &local.Resolver{},
		Draft: func(context.Context, string, tosca.Bundle) (bool, error) { return true, nil },
	}
}

func run(t *testing.T, im *Importer) map[string]Result {
	t.Helper()
	sources, err := im.Find()
	if err != nil {
		t.Fatal(err)
	}
	results := map[string]Result{}
	for _, source := range sources {
		if results[source], err = im.Import(t.Context(), source); err != nil {
			t.Fatal(source, err)
		}
	}
	return results
}

func expect(t *testing.T, results map[string]Result, want map[string]string) {
	t.Helper()
	for source, words := range want {
		if r := results[source]; !strings.Contains(string(r.Outcome)+" "+r.Detail, words) {
			t.Errorf("%s: got %+v, want %q", source, r, words)
		}
	}
}

const (
	head   = "tosca_definitions_version: tosca_simple_yaml_1_3\n"
	server = head + "topology_template:\n  node_templates: {vm: {type: tosca.nodes.Compute}}\n"
	types  = head + "node_types: {App: {derived_from: tosca.nodes.Root, interfaces: {Standard: {operations: {create: scripts/make.sh}}}}}\n"
)

func app(imported string) string {
	return head + "metadata: {template_version: '1.10', icon: app.svg}\nimports: [" + imported + "]\ntopology_template:\n  node_templates: {app: {type: App}}\n"
}

func TestFolder(t *testing.T) {
	var archive bytes.Buffer
	if err := csar.WriteTarball(&archive, tosca.Single("a.yaml", []byte(server))); err != nil {
		t.Fatal(err)
	}
	folder := fstest.MapFS{}
	for name, text := range map[string]string{
		"shop/app/main.yaml": app("../common/types.yaml"), "shop/app/app.svg": "<svg/>", "shop/notes.txt": "private",
		"shop/common/types.yaml": types, "shop/common/scripts/make.sh": "#!/bin/sh",
		"by-url.yaml": app("'https://types.test/v1/shop/common/types.yaml'"), "lost.yaml": app("../outside.yaml"),
		"Packed.tar.gz": archive.String(), "empty.zip": "", "inputs.yaml": "a: 1", ".git/x.yaml": server,
		"unpacked/TOSCA.meta": "Entry-Definitions: d/x.yaml", "unpacked/d/x.yaml": server,
		"a/twin.yaml": server, "b/twin.yaml": server, "taken.yaml": server + "# other\n",
		"broken.yaml": server + "\tx", "add-on.yaml": head + "metadata: {parents: [a.yaml]}\n",
	} {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	im := newImporter(t, folder)
	catalogtest.Publish(t, im.Catalog, "taken", server)
	results := run(t, im)
	want := map[string]string{
		"shop/app/main.yaml": "published app 1.10.0", "shop/common/types.yaml": "skipped", "by-url.yaml": "published",
		"lost.yaml": "failed outside.yaml is missing", "Packed.tar.gz": "published packed 1.0.0", "empty.zip": "failed",
		"inputs.yaml": "skipped", "unpacked": "published unpacked", "a/twin.yaml": "published a-twin", "b/twin.yaml": "published b-twin",
		"taken.yaml": "was not imported", "broken.yaml": "failed", "add-on.yaml": "draft",
	}
	expect(t, results, want)
	if len(results) != len(want) {
		t.Errorf("it looked at %v", slices.Sorted(maps.Keys(results)))
	}
	r, err := im.Catalog.Open(t.Context(), im.Actor, "app", "")
	if err != nil {
		t.Fatal(err)
	}
	files := strings.Join(slices.Sorted(maps.Keys(r.Bundle.Files)), " ")
	if files != "app/app.svg app/main.yaml common/scripts/make.sh common/types.yaml" || r.Item.Image != "app/app.svg" {
		t.Errorf("the item has %s, and the icon %q", files, r.Item.Image)
	}

	folder["shop/common/scripts/make.sh"].Data = []byte("#!/bin/bash")
	expect(t, run(t, im), map[string]string{"shop/app/main.yaml": "published app 1.10.1", "by-url.yaml": "unchanged", "unpacked": "unchanged"})
}

func TestProfilesLandInTheLibrary(t *testing.T) {
	elsewhere := t.TempDir()
	for name, text := range map[string]string{
		"profile.yaml": "tosca_definitions_version: tosca_2_0\nprofile: acme:1\nimports: [nodes.yaml]\n",
		"nodes.yaml":   "tosca_definitions_version: tosca_2_0\nnode_types: {App: {}}\n",
	} {
		if err := os.WriteFile(filepath.Join(elsewhere, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	im := newImporter(t, fstest.MapFS{"a.yaml": {Data: []byte(
		"tosca_definitions_version: tosca_2_0\nimports: [profile: 'acme:1']\nservice_template: {node_templates: {app: {type: App}}}\n")}})
	expect(t, run(t, im), map[string]string{"a.yaml": "failed acme:1 is missing"})
	im.Named = &local.Resolver{Profiles: []string{elsewhere}}
	expect(t, run(t, im), map[string]string{"a.yaml": "published a 1.0.0"})
	expect(t, run(t, im), map[string]string{"a.yaml": "unchanged"})
	if err := os.WriteFile(filepath.Join(elsewhere, "nodes.yaml"), []byte("tosca_definitions_version: tosca_2_0\nnode_types: {App: {}, Db: {}}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, run(t, im), map[string]string{"a.yaml": "published a 1.0.1"})
}

func TestIMCatalog(t *testing.T) {
	im := newImporter(t, os.DirFS(corpus.Path(t, "im-catalog")))
	want := map[string]string{}
	for line := range strings.Lines(string(corpus.Read(t, "im-catalog", "expected.tsv"))) {
		name, kind, _ := strings.Cut(strings.TrimSpace(line), "\t")
		want[name] = map[string]string{"service": "published", "add-on": "draft"}[kind]
	}
	// One has defaults that its own constraints refuse; the other sets properties
	// that only another edition of the types has.
	const htcondor, kubernetesHA = "templates/htcondor_cluster.yml", "templates/kubernetes_ha.yaml"
	want[htcondor], want[kubernetesHA] = "failed it has errors", "failed it has errors"
	results := run(t, im)
	expect(t, results, want)
	if t.Failed() {
		return
	}
	if notes := results[htcondor].Notes; !strings.Contains(notes[0], `the default of input "fe_mem"`) {
		t.Errorf("the report says %q", notes)
	}
	mended := strings.ReplaceAll(string(corpus.Read(t, "im-catalog", htcondor)), "default: 1 GB", "default: 2 GB")
	catalogtest.Publish(t, im.Catalog, "htcondor", mended)

	found, err := im.Catalog.Search(t.Context(), im.Actor, catalog.Query{})
	if err != nil {
		t.Fatal(err)
	}
	if first := found.Items[0]; first.Name != "Deploy a VM" || first.Tag != "VM" || first.Current.Number != "1.2.3" {
		t.Errorf("the first item is %+v", first.Listing)
	}
	for _, it := range found.Items {
		r, err := im.Catalog.Review(t.Context(), im.Actor, it.Slug, "")
		if err != nil {
			t.Fatal(err)
		}
		for _, failure := range r.Trials.Failures {
			if failure.Input == "" {
				t.Errorf("%s cannot be planned with its defaults: %s", it.Slug, failure.Problem)
			}
		}
	}
}
