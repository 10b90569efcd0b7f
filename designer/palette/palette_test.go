package palette

import (
	"slices"
	"testing"

	"libretto/catalog"
	"libretto/designer"
	"libretto/designer/edit"
	"libretto/internal/auth"
	"libretto/internal/auth/authtest"
	"libretto/internal/library"
	"libretto/internal/store/storetest"
	"libretto/internal/tosca"
)

const queueTypes = `tosca_definitions_version: tosca_2_0
imports: [{profile: "org.oasis-open.simple:2.0"}]
node_types:
  acme.Queue: {derived_from: SoftwareComponent}
  com.acme.Compute: {derived_from: Compute}
`

// cacheItem defines the type that it stands in for in its own file.
const cacheItem = `tosca_definitions_version: tosca_2_0
metadata: {display_name: Small cache}
imports: [{profile: "org.oasis-open.simple:2.0"}]
node_types:
  acme.Cache: {derived_from: Root}
service_template:
  substitution_mappings: {node_type: acme.Cache}
  node_templates:
    vm: {type: Compute}
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEveryEntryCanBeAdded(t *testing.T) {
	ctx, db := t.Context(), storetest.Open(t)
	admin := authtest.User(t, db, "ada", auth.Admin)
	lib := library.New(db)
	items := catalog.New(db, lib)
	drafts := designer.New(db, lib, items)
	must(lib.Add(ctx, admin, library.Upload{FileName: "queue.yaml", Data: []byte(queueTypes)}))
	must(items.Publish(ctx, admin, catalog.Submission{Item: "cache", Version: "1.0.0", Bundle: tosca.Single("cache.yaml", []byte(cacheItem))}))
	sources, substitutes := must(lib.Sources(ctx, admin)), must(items.Substitutes(ctx, admin))

	for name, c := range map[string]struct {
		bundle    tosca.Bundle
		want, not []string
	}{
		"2.0":  {designer.Blank("a", tosca.V20), []string{"Compute", "Compute (acme)", "Queue", "Small cache"}, nil},
		"1.3":  {designer.Blank("a", tosca.V13), []string{"Compute"}, []string{"Queue", "Small cache"}},
		"bare": {tosca.Single("a.yaml", []byte("tosca_definitions_version: tosca_2_0\n")), []string{"Compute"}, nil},
	} {
		draft := must(drafts.Create(ctx, admin, designer.NewDraft{Name: name, Bundle: c.bundle}))
		start := must(drafts.Open(ctx, admin, draft.ID))
		var labels []string
		for _, group := range Groups(start.Good, sources, substitutes) {
			for _, entry := range group.Entries {
				labels = append(labels, entry.Label)
				op := edit.Op{Op: edit.AddNode, Type: entry.Name, Import: entry.Import}
				if entry.Item != "" {
					op = edit.Op{Op: edit.Batch, Ops: Borrow(start.Bundle, substitutes[0].Content)}
				} else if TypeOf(start.Good, sources, entry) == nil {
					t.Errorf("%s: the type of %s is not found", name, entry.Label)
				}
				result := must(drafts.Apply(ctx, admin, draft.ID, op))
				node := must(drafts.Open(ctx, admin, draft.ID)).Template.Nodes.Get(result.Created[0])
				if node.Type == nil || slices.Contains(node.Directives, tosca.Substitute) != entry.Substitute {
					t.Errorf("%s: %s adds the node %+v", name, entry.Label, node)
				}
				must(drafts.Apply(ctx, admin, draft.ID, edit.Op{Op: edit.Undo}))
			}
		}
		for _, label := range slices.Concat(c.want, c.not) {
			if slices.Contains(labels, label) != slices.Contains(c.want, label) {
				t.Errorf("%s: wrong about %s in %v", name, label, labels)
			}
		}
	}
}

func TestFitting(t *testing.T) {
	template := tosca.Check(tosca.Single("a.yaml", []byte(cacheItem)), tosca.Options{})
	if got := Fitting(template, "vm", "local_storage"); !slices.Equal(got, []string{"Storage.BlockStorage"}) {
		t.Errorf("these fit as storage: %v", got)
	}
	if got := Fitting(template, "vm", ""); !slices.Contains(got, "Database") {
		t.Errorf("these fit any requirement: %v", got)
	}
}
