package family_test

import (
	"context"
	"maps"
	"os"
	"strings"
	"testing"

	"libretto/catalog"
	"libretto/catalog/family"
	"libretto/catalog/importer"
	"libretto/internal/auth"
	"libretto/internal/corpus"
	"libretto/internal/library"
	"libretto/internal/splice"
	"libretto/internal/store/storetest"
	"libretto/internal/tosca"
	"libretto/internal/tosca/local"
)

func importCorpus(t *testing.T, name string) *catalog.Catalog {
	folder, db := corpus.Path(t, name), storetest.Open(t)
	im := &importer.Importer{
		Folder: os.DirFS(folder), Library: library.New(db), Actor: auth.System(),
		Named: &local.Resolver{}, Profiles: &local.Resolver{Profiles: []string{folder}},
		Draft: func(context.Context, string, tosca.Bundle) (bool, error) { return true, nil },
	}
	im.Catalog = catalog.New(db, im.Library)
	sources, err := im.Find()
	for i := 0; i < len(sources) && err == nil; i++ {
		_, err = im.Import(t.Context(), sources[i])
	}
	if err != nil {
		t.Fatal(err)
	}
	return im.Catalog
}

// varied returns a copy of a template with other text in every property that takes any.
func varied(t *testing.T, r *catalog.Release) tosca.Bundle {
	doc := splice.New(r.Bundle.Files[r.Bundle.Entry], r.Template.Root)
	for name, node := range r.Template.Nodes.All() {
		for property, a := range node.Properties.All() {
			path := splice.Path{r.Template.Topology.Key.Value, "node_templates", name, "properties", property}
			text, isText := a.Value.Value.(string)
			if isText && a.Def != nil && a.Def.Value == nil && len(a.Def.Clauses()) == 0 && doc.Find(path) != nil {
				if err := doc.Set(path, splice.Text(strings.TrimPrefix(text, "$")+": 2")); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	files := maps.Clone(r.Bundle.Files)
	files[r.Bundle.Entry] = doc.Bytes()
	return tosca.Bundle{Entry: r.Bundle.Entry, Files: files}
}

func TestRealTemplates(t *testing.T) {
	for _, name := range []string{"im-catalog", "heat-translator", "oasis-community"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cat, ctx, admin := importCorpus(t, name), t.Context(), auth.System()
			families, err := family.Find(ctx, cat, admin)
			if err != nil {
				t.Fatal(err)
			}
			for _, f := range families { // each is merged, or says why not
				merger := merge(t, cat, f.Slugs()...)
				if len(merger.Proofs) != len(f.Members) {
					t.Errorf("%v gives %d proofs", f.Slugs(), len(merger.Proofs))
				}
			}

			items, err := cat.Published(ctx, admin)
			if err != nil {
				t.Fatal(err)
			}
			for _, it := range items {
				r, err := cat.Review(ctx, admin, it.Slug, "")
				if err != nil {
					t.Fatal(err)
				}
				if failures := r.Trials.Failures; len(failures) > 0 && failures[0].Input == "" {
					continue // what has no plan has no proof
				}
				t.Run(it.Slug, func(t *testing.T) {
					twin := catalog.Submission{Item: strings.ToLower(it.Current.ID), Bundle: varied(t, r.Release)}
					if _, err := cat.Publish(ctx, admin, twin); err != nil {
						t.Fatal(err)
					}
					mergeAll(t, cat, it.Slug, twin.Item)
				})
			}
		})
	}
}
