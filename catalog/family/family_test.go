package family_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"libretto/catalog"
	"libretto/catalog/catalogtest"
	"libretto/catalog/family"
	"libretto/catalog/form"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

func open(db *store.DB) *catalog.Catalog { return catalog.New(db, library.New(db)) }

func find(t testing.TB, cat *catalog.Catalog, templates, variants int) []family.Family {
	t.Helper()
	families, err := family.Find(t.Context(), cat, auth.System())
	if err != nil || len(families) != templates {
		t.Fatalf("found %d families, %v", len(families), err)
	}
	for _, f := range families {
		template, _, _ := strings.Cut(f.Members[0].Slug, "-")
		stranger := slices.ContainsFunc(f.Members, func(it *catalog.Item) bool { return !strings.HasPrefix(it.Slug, template+"-") })
		if stranger || len(f.Members) != variants {
			t.Fatalf("the family of %s has %d members; a stranger among them: %t", template, len(f.Members), stranger)
		}
	}
	return families
}

func merge(t testing.TB, cat *catalog.Catalog, slugs ...string) *family.Merger {
	t.Helper()
	merger, err := family.Merge(t.Context(), cat, auth.System(), slugs)
	if err != nil {
		t.Fatal(err)
	}
	return merger
}

func text(merger *family.Merger) string {
	if merger.Content == nil {
		return ""
	}
	return string(merger.Content.Bundle.Files[merger.Content.Bundle.Entry])
}

func mergeAll(t testing.TB, cat *catalog.Catalog, slugs ...string) *family.Merger {
	t.Helper()
	merger := merge(t, cat, slugs...)
	for _, p := range merger.Proofs {
		if !p.Holds() || p.Nodes == 0 {
			t.Fatalf("%s is left out: %v\n%s", p.Item.Slug, p.Differences, text(merger))
		}
	}
	if f := merger.Content.Form; len(f.Presets) != len(slugs) || len(f.Warnings) > 0 {
		t.Fatalf("%d presets for %d items; %v\n%s", len(f.Presets), len(slugs), f.Warnings, text(merger))
	}
	return merger
}

func TestGeneratedVariantsAreFoundAndMerge(t *testing.T) {
	t.Parallel()
	cat := open(storetest.Open(t))
	catalogtest.Sprawl(t, cat, 10, 20)
	for _, f := range find(t, cat, 10, 20) {
		merger := mergeAll(t, cat, f.Slugs()...)
		if !strings.Contains(text(merger), "# as ordered") || !strings.HasSuffix(merger.Name, "for customer") {
			t.Errorf("%q has lost its comment or its name:\n%s", merger.Name, text(merger))
		}
	}
}

const shop = `tosca_definitions_version: tosca_simple_yaml_1_3
dsl_definitions:
  size: &size {num_cpus: 1, mem_size: 2 GB}
topology_template:
  inputs:
    port: {type: integer, default: 80, constraints: [in_range: [1, 100]]}
  node_templates:
    vm:
      type: tosca.nodes.Compute
      capabilities: {host: {properties: *size}}
    db:
      type: tosca.nodes.DBMS
      properties:
        port: {get_input: port}
        root_password: hunter2
      requirements: [host: vm]
      interfaces:
        Standard:
          operations:
            create: {implementation: install.sh, inputs: {edition: free}}
`

// shops publishes the shop as "a", and as "b", "c" and so on with replacements.
func shops(t *testing.T, replacements ...[]string) *catalog.Catalog {
	t.Parallel()
	cat := open(storetest.Open(t))
	for i, pairs := range append([][]string{nil}, replacements...) {
		catalogtest.Publish(t, cat, fmt.Sprintf("%c", 'a'+i), strings.NewReplacer(pairs...).Replace(shop))
	}
	return cat
}

func TestDifferencesBecomeInputs(t *testing.T) {
	cat := shops(t,
		[]string{"num_cpus: 1", "num_cpus: 4", "2 GB", "2000 MB", "free", "'007'"},
		[]string{"default: 80", "default: 443", "100]", "1000]", "hunter2", "hunter3"},
		[]string{"{get_input: port}", "5432", "    port: {type", "    unused: {type", "num_cpus: 1, ", ""},
	)
	merger := mergeAll(t, cat, "a", "b", "c", "d")
	if got, want := fmt.Sprint(merger.Inputs), "[{vm_num_cpus num_cpus of the node vm [1 4 nothing]} "+
		"{db_root_password root_password of the node db []} {db_edition edition of the node db [free 007]}]"; got != want {
		t.Errorf("the inputs are %s", got)
	}
	for preset, port := range map[string]int64{"a": 80, "c": 443, "d": 5432} {
		values, err := merger.Content.Form.Check(nil, form.Options{Preset: preset})
		if err != nil || values["port"] != port {
			t.Errorf("an order of %s gives %v, %v", preset, values, err)
		}
	}
	if _, err := merger.Content.Form.Check(map[string]any{"vm_num_cpus": int64(0)}, form.Options{Preset: "a"}); err == nil {
		t.Error("the new input lacks its property's constraint")
	}
}

func TestWhatCannotBeMergedIsExplained(t *testing.T) {
	cat := shops(t,
		[]string{"free", "paid"},
		[]string{"    db:", "    extra: {type: tosca.nodes.Compute}\n    db:"},
		[]string{"install.sh", "other.sh"},
		[]string{"{get_input: port}", "{get_property: [vm, host, num_cpus]}"},
		[]string{"yaml_1_3", "yaml_1_2", "          operations:\n", ""},
	)
	merger := merge(t, cat, "a", "b", "c", "d", "e", "f")
	want := map[string]string{"c": "Only TOSCA 2.0", "d": "create.implementation of the node db", "e": "how port of the node db", "f": "written in"}
	for _, p := range merger.Proofs {
		reason, out := want[p.Item.Slug]
		hasPreset := merger.Content.Form.Preset(p.Item.Slug) != nil
		if p.Holds() == out || hasPreset == out || !strings.Contains(fmt.Sprint(p.Differences), reason) {
			t.Errorf("%s: %v; has a preset: %t", p.Item.Slug, p.Differences, hasPreset)
		}
	}
	if none := merge(t, cat, "a", "c"); none.Content != nil || len(none.Proofs) != 2 {
		t.Errorf("two that cannot be merged give %+v", none)
	}
}

func TestOriginalsAreDeprecatedOnlyWithProof(t *testing.T) {
	cat, ctx, admin := shops(t, []string{"free", "paid"}, []string{"free", "gold"}), t.Context(), auth.System()
	// The draft was edited after the merge.
	catalogtest.Publish(t, cat, "merged", strings.Replace(text(mergeAll(t, cat, "a", "b", "c")), "gold", "tin", 1))
	if err := family.Replace(ctx, cat, admin, "merged", []string{"a", "c"}); !fault.Is(err, fault.Invalid) {
		t.Fatalf("with a wrong preset, got %v", err)
	}
	if err := family.Replace(ctx, cat, admin, "merged", []string{"a", "b"}); err != nil {
		t.Fatal(err)
	}
	for slug, want := range map[string]string{"a": "deprecated merged", "b": "deprecated merged", "c": "published "} {
		it, err := cat.Item(ctx, admin, slug)
		if got := string(it.Current.State) + " " + it.Successor; err != nil || got != want {
			t.Errorf("%s is %q, %v", slug, got, err)
		}
	}
}

// BenchmarkBudgetFamilies finds 30 families among 3,000 items, from a cold start, and merges each.
func BenchmarkBudgetFamilies(b *testing.B) {
	db := storetest.Open(b)
	catalogtest.Sprawl(b, open(db), 30, 100)
	var finding, merging time.Duration
	for b.Loop() {
		cat, start := open(db), time.Now()
		families := find(b, cat, 30, 100)
		finding, start = time.Since(start), time.Now()
		for _, f := range families {
			mergeAll(b, cat, f.Slugs()...)
		}
		merging = time.Since(start)
	}
	b.ReportMetric(float64(finding.Milliseconds()), "find-ms")
	b.ReportMetric(float64(merging.Milliseconds()), "merge-all-ms")
}
