package library_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/auth/authtest"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

func typesFile(port int) []byte {
	return fmt.Appendf(nil, `tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  acme.Cache:
    derived_from: tosca.nodes.SoftwareComponent
    description: Keeps answers for later.
    properties:
      port: {type: integer, default: %d, constraints: [{greater_than: 0}]}
  acme.FastCache:
    derived_from: acme.Cache
    properties:
      shards: {type: integer, required: false}
`, port)
}

func importing(address string) tosca.Bundle {
	return tosca.Single("shop.yaml", fmt.Appendf(nil, `tosca_definitions_version: tosca_simple_yaml_1_3
imports: [%q]
topology_template:
  node_templates:
    cache: {type: acme.Cache}
`, address))
}

type fixture struct {
	*library.Library
	t        *testing.T
	db       *store.DB
	designer auth.Actor
}

func newFixture(t *testing.T) fixture {
	db := storetest.Open(t)
	return fixture{library.New(db), t, db, authtest.User(t, db, "dana", auth.Designer)}
}

func (f fixture) add(upload library.Upload) library.Entry {
	f.t.Helper()
	entry, err := f.Add(f.t.Context(), f.designer, upload)
	if err != nil {
		f.t.Fatal(err)
	}
	return entry
}

func (f fixture) check(bundle tosca.Bundle) (*tosca.Template, library.Pins) {
	f.t.Helper()
	template, pins, err := f.Check(f.t.Context(), bundle)
	if err != nil {
		f.t.Fatal(err)
	}
	return template, pins
}

// portOf returns the default that the template's node got from the library, or the template's errors.
func portOf(template *tosca.Template) string {
	if err := template.Err(); err != nil {
		return err.Error()
	}
	return template.Nodes.Get("cache").Property("port").String()
}

func TestReplacingAFileLeavesPinnedChecksAlone(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	const address = "https://example.invalid/types.yaml"
	entry := f.add(library.Upload{Name: address, Data: typesFile(1)})
	_, pins := f.check(importing(address))
	before, _ := f.Revision(ctx)

	replacement := library.Upload{Name: address, Data: typesFile(2)}
	if _, err := f.Add(ctx, f.designer, replacement); !fault.Is(err, fault.Conflict) {
		t.Fatalf("replacing without saying so gave %v", err)
	}
	replacement.Replace = true
	f.add(replacement)
	if template, _ := f.check(importing(address)); portOf(template) != "2" {
		t.Errorf("after the replacement the port is %s", portOf(template))
	}
	if after, _ := f.Revision(ctx); after == before {
		t.Error("the revision did not change")
	}

	if err := f.Remove(ctx, f.designer, entry.ID); err != nil {
		t.Fatal(err)
	}
	if template, _ := f.check(importing(address)); len(template.Missing) != 1 {
		t.Errorf("after the removal, missing are %v", template.Missing)
	}
	restarted := library.New(f.db)
	if template, err := restarted.CheckPinned(ctx, importing(address), pins); err != nil || portOf(template) != "1" {
		t.Errorf("pinned, the port is %s (%v)", portOf(template), err)
	}
}

func TestWhichEntryAnswersAnImport(t *testing.T) {
	f := newFixture(t)
	f.add(library.Upload{FileName: "types.yaml", Data: typesFile(1)})
	f.add(library.Upload{Name: "v2/types.yaml", Data: typesFile(2)})
	f.add(library.Upload{Name: "https://example.invalid/exact/types.yaml", Data: typesFile(3)})
	for address, want := range map[string]string{
		"types.yaml":                               "1",
		"common/types.yaml":                        "1",
		"https://example.invalid/any/types.yaml":   "1",
		"https://example.invalid/v2/types.yaml":    "2",
		"https://example.invalid/exact/types.yaml": "3",
	} {
		if template, _ := f.check(importing(address)); portOf(template) != want {
			t.Errorf("%s gave %s, want %s", address, portOf(template), want)
		}
	}
	if template, _ := f.check(importing("my_types.yaml")); len(template.Missing) != 1 {
		t.Error("my_types.yaml was answered by types.yaml")
	}
}

func TestArchiveIsImportedByItsProfile(t *testing.T) {
	f := newFixture(t)
	var archive bytes.Buffer
	err := csar.WriteZip(&archive, tosca.Bundle{Entry: "profile.yaml", Files: map[string][]byte{
		"profile.yaml":     []byte("tosca_definitions_version: tosca_2_0\nprofile: org.acme:1.0\nimports: [parts/nodes.yaml]\n"),
		"parts/nodes.yaml": []byte("tosca_definitions_version: tosca_2_0\nnode_types:\n  Cache: {description: A cache.}\n"),
		"empty.txt":        nil,
	}})
	if err != nil {
		t.Fatal(err)
	}
	entry := f.add(library.Upload{FileName: "acme.zip", Data: archive.Bytes()})
	template, pins := f.check(tosca.Single("shop.yaml", []byte(`tosca_definitions_version: tosca_2_0
imports: [{profile: "org.acme:1.0", namespace: acme}]
service_template: {node_templates: {cache: {type: "acme:Cache"}}}`)))
	if err := template.Err(); err != nil || len(pins) != 1 || pins[0].Digest != entry.Digest || entry.Name != "org.acme:1.0" {
		t.Errorf("entry %+v, pins %+v: %v", entry, pins, err)
	}
	if found, err := f.Search(t.Context(), f.designer, library.Query{Source: entry.ID}); err != nil || len(found) != 1 {
		t.Errorf("the archive lists %d types (%v)", len(found), err)
	}
	if _, err := f.Add(t.Context(), f.designer, library.Upload{Name: "again", Data: archive.Bytes()}); !fault.Is(err, fault.Conflict) {
		t.Errorf("a second entry with the same profile gave %v", err)
	}
}

func TestRefusedUploads(t *testing.T) {
	f := newFixture(t)
	for name, c := range map[string]struct {
		upload library.Upload
		field  string
	}{
		"not YAML":  {library.Upload{FileName: "a.yaml", Data: []byte("a: [")}, "file"},
		"not TOSCA": {library.Upload{FileName: "a.yaml", Data: []byte("kind: Pod\n")}, "file"},
		"empty":     {library.Upload{FileName: "a.yaml"}, "file"},
		"cut short": {library.Upload{FileName: "a.zip", Data: []byte("PK\x03\x04 and no more")}, "file"},
		"built in":  {library.Upload{Data: []byte("tosca_definitions_version: tosca_2_0\nprofile: " + tosca.SimpleProfile)}, "file"},
		"no name":   {library.Upload{Data: typesFile(1)}, "name"},
	} {
		if _, err := f.Add(t.Context(), f.designer, c.upload); fault.FieldsOf(err).Get(c.field) == "" {
			t.Errorf("%s: got %v, want an error in %s", name, err, c.field)
		}
	}
	consumer := authtest.User(t, f.db, "cleo", auth.Consumer)
	if _, err := f.Add(t.Context(), consumer, library.Upload{Name: "a", Data: typesFile(1)}); !fault.Is(err, fault.Forbidden) {
		t.Errorf("a consumer's upload gave %v", err)
	}
}

func TestImportsDoNotReachTheServersFiles(t *testing.T) {
	f, path := newFixture(t), filepath.Join(t.TempDir(), "types.yaml")
	if err := os.WriteFile(path, typesFile(1), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{path, "file://" + path, strings.Repeat("../", 20) + path} {
		bundle := importing(address)
		bundle.Read = os.ReadFile
		if template, _ := f.check(bundle); template.Valid() {
			t.Errorf("%s was read", address)
		}
	}
}

func TestOnlyAllowedHostsAreAsked(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	var asked, askedElsewhere atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { askedElsewhere.Add(1) }))
	defer elsewhere.Close()
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		switch r.URL.Path {
		case "/main.yaml":
			fmt.Fprint(w, "tosca_definitions_version: tosca_simple_yaml_1_3\nimports: [types.yaml]\n")
		case "/types.yaml":
			_, _ = w.Write(typesFile(7))
		case "/moved.yaml":
			http.Redirect(w, r, elsewhere.URL, http.StatusFound)
		case "/page.yaml":
			fmt.Fprint(w, "<html>Down for maintenance</html>")
		default:
			http.NotFound(w, r)
		}
	}))
	defer host.Close()

	if template, _ := f.check(importing(host.URL + "/main.yaml")); template.Valid() || asked.Load() != 0 {
		t.Fatal("a host that is not allowed was asked")
	}
	if err := f.AllowHost(ctx, f.designer, host.Listener.Addr().String()); !fault.Is(err, fault.Forbidden) {
		t.Fatalf("a designer allowing a host gave %v", err)
	}
	if err := f.AllowHost(ctx, auth.System(), host.Listener.Addr().String()); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		for path, want := range map[string]string{
			"/main.yaml":  "7",
			"/gone.yaml":  "404 Not Found",
			"/moved.yaml": "not an allowed host",
			"/page.yaml":  "not a TOSCA file",
		} {
			if template, _ := f.check(importing(host.URL + path)); !strings.Contains(portOf(template), want) {
				t.Errorf("%s gave %q, want %q", path, portOf(template), want)
			}
		}
	}
	if asked.Load() != 5 || askedElsewhere.Load() != 0 {
		t.Errorf("the host was asked %d times, want once for each of 5 files; the other %d times", asked.Load(), askedElsewhere.Load())
	}
	for _, bad := range []string{"", "https://example.invalid", "example.invalid/path", "*.example.invalid", "a b", strings.Repeat("a.", 200)} {
		if err := f.AllowHost(ctx, auth.System(), bad); !fault.Is(err, fault.Invalid) {
			t.Errorf("the host %q gave %v", bad, err)
		}
	}
}

func TestSearchAndDefinition(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	entry := f.add(library.Upload{FileName: "types.yaml", Data: typesFile(1)})
	f.add(library.Upload{Name: "https://example.org/types.yaml", FileName: "types.yaml", Data: typesFile(1)})
	for query, want := range map[library.Query][]string{
		{Text: "CACHE"}:                    {"acme.Cache", "acme.FastCache"},
		{Text: "answers later"}:            {"acme.Cache"},
		{Text: "shards"}:                   {"acme.FastCache"},
		{Text: "cache", Kind: "policy"}:    nil,
		{Text: "nodes.DBMS", Kind: "node"}: {"tosca.nodes.DBMS"},
	} {
		found, err := f.Search(ctx, f.designer, query)
		var ids []string
		for _, t := range found {
			ids = append(ids, t.ID)
		}
		if err != nil || !slices.Equal(ids, want) {
			t.Errorf("%+v found %v (%v), want %v", query, ids, err, want)
		}
	}

	found, err := f.Type(ctx, f.designer, entry.ID, "node", "acme.FastCache")
	if err != nil {
		t.Fatal(err)
	}
	d := found.Definition()
	members := map[string]library.Member{}
	for _, m := range slices.Concat(d.Properties, d.Capabilities, d.Requirements) {
		members[m.Name] = m
	}
	for name, want := range map[string]string{"port": "acme.Cache", "host": "tosca.nodes.SoftwareComponent", "feature": "tosca.nodes.Root"} {
		if from := members[name].From; from == nil || from.Name != want {
			t.Errorf("%s is from %v, want %s", name, from, want)
		}
	}
	if port := members["port"]; port.Default != "1" || len(port.Rules) != 1 || members["shards"].From != nil || len(d.Ancestors) != 3 {
		t.Errorf("got %+v", d)
	}
}

// Every link on the page of a type must lead to a type.
func TestEveryReferenceResolves(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	f.add(library.Upload{FileName: "types.yaml", Data: typesFile(1)})
	f.add(library.Upload{FileName: "early.yaml", Data: []byte(`tosca_definitions_version: tosca_simple_yaml_1_0
node_types:
  acme.Job:
    requirements: [host: {capability: tosca.capabilities.Compute}] # which came with 1.1
`)})
	sources, err := f.Sources(ctx, f.designer)
	if err != nil || len(sources) < 2 {
		t.Fatalf("%d sources, %v", len(sources), err)
	}
	refs := map[library.TypeRef]bool{}
	for _, source := range sources {
		for _, typ := range source.Types {
			d := typ.Definition()
			for _, ref := range slices.Concat([]library.TypeRef{d.TypeRef}, d.Ancestors, d.Sources, d.Targets) {
				refs[ref] = true
			}
			for _, m := range slices.Concat(d.Properties, d.Attributes, d.Capabilities, d.Requirements, d.Interfaces) {
				for _, ref := range []*library.TypeRef{m.Type, m.Entries, m.Node, m.Relationship, m.From} {
					if ref != nil {
						refs[*ref] = true
					}
				}
			}
		}
	}
	for ref := range refs {
		if found, err := f.Type(ctx, f.designer, ref.Source, ref.Kind, ref.Name); err != nil || found.Definition().TypeRef != ref {
			t.Errorf("%+v: %v", ref, err)
		}
	}
}

func TestUsers(t *testing.T) {
	const folder = "https://example.invalid/tosca/"
	f, ctx := newFixture(t), t.Context()
	f.add(library.Upload{Name: folder + "types.yaml", Data: typesFile(1)})
	f.add(library.Upload{Name: folder + "more.yaml", Data: []byte("tosca_definitions_version: tosca_simple_yaml_1_3\nimports: [types.yaml]\n")})
	_, pins := f.check(importing(folder + "more.yaml"))
	for _, id := range []string{"shop", "hidden"} {
		if err := f.db.Write(ctx, func(tx *store.Tx) error { return library.Use(ctx, tx, library.Dependent{ID: id, Name: id}, pins) }); err != nil {
			t.Fatal(err)
		}
	}
	entry := f.add(library.Upload{Name: folder + "types.yaml", Data: typesFile(2), Replace: true})
	users, err := f.Users(ctx, f.designer, entry, func(d library.Dependent) bool { return d.ID != "hidden" })
	if err != nil || len(users) != 2 || users[0].Name != folder+"more.yaml" || users[1].Name != "shop" || users[1].Current {
		t.Errorf("got %+v, %v", users, err)
	}
}
