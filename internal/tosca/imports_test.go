package tosca_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"libretto/internal/tosca"
)

// bundleOf takes names and sources in turn. The first is the entry.
func bundleOf(files ...string) tosca.Bundle {
	b := tosca.Bundle{Entry: files[0], Files: map[string][]byte{}}
	for pair := range slices.Chunk(files, 2) {
		b.Files[pair[0]] = []byte(pair[1])
	}
	return b
}

type shelf map[string]tosca.Bundle

func (s shelf) Resolve(ref tosca.Ref) (tosca.Bundle, error) {
	if b, ok := s[ref.String()]; ok {
		return b, nil
	}
	return tosca.Bundle{}, tosca.ErrNotFound
}

func TestDiamondsAndCirclesLoadOnce(t *testing.T) {
	template := tosca.Check(bundleOf(
		"main.yaml", header20+"imports: [a/left.yaml, {url: right.yaml, namespace: r}]\nservice_template: {node_templates: {x: {type: 'r:Right'}}}",
		"a/left.yaml", header20+"imports: [../base.yaml, /right.yaml]\nnode_types: {Left: {derived_from: Base}}",
		"right.yaml", header20+"imports: [./base.yaml, a/left.yaml]\nnode_types: {Right: {derived_from: Left}}",
		"base.yaml", header20+"node_types: {Base: {}}\nservice_template: {node_templates: {ignored: {type: Base}}}",
	), tosca.Options{})
	if len(template.Problems) != 1 || !strings.Contains(template.Problems[0].String(), "base.yaml:3:1: warning: the service_template of an imported file is ignored") {
		t.Errorf("problems: %v", template.Problems)
	}
	if lineage := template.Nodes.Get("x").Type.Lineage(); len(template.Files) != 4 || template.Nodes.Len() != 1 || !slices.Equal(lineage, []string{"Right", "Left", "Base"}) {
		t.Errorf("%d files, lineage %v", len(template.Files), lineage)
	}
}

func TestImportsStayInTheirBundle(t *testing.T) {
	template := tosca.Check(bundleOf("defs/main.yaml",
		header13+"imports: [../../../etc/passwd, /etc/hosts, 'file:///etc/group', 'https://example.org/a.yaml']"), tosca.Options{})
	want := []tosca.Ref{{Path: "etc/passwd"}, {Path: "etc/hosts"}, {Path: "etc/group"}, {URL: "https://example.org/a.yaml"}}
	if !slices.Equal(template.Missing, want) || len(template.Errors()) != 4 {
		t.Errorf("missing %v, with %v", template.Missing, template.Problems)
	}
}

func TestImportsByURLAreRelativeToIt(t *testing.T) {
	template := tosca.Check(bundleOf("main.yaml", header13+"repositories: {hub: 'https://example.org/t/'}\nimports: [{file: v1/app.yaml, repository: hub}]"),
		tosca.Options{Resolver: shelf{
			"https://example.org/t/v1/app.yaml": bundleOf("upload.yaml", header13+"imports: [../base.yaml]\nnode_types: {App: {derived_from: Base}}"),
			"https://example.org/t/base.yaml":   bundleOf("upload.yaml", header13+"node_types: {Base: {}}"),
		}})
	if len(template.Problems) > 0 || len(template.Resolved) != 2 || !template.Lookup(tosca.NodeType, "App").Is("Base") {
		t.Errorf("resolved %v, with %v", template.Resolved, template.Problems)
	}
}

func TestImportDepthIsLimited(t *testing.T) {
	var files []string
	for i := range tosca.MaxImportDepth + 5 {
		files = append(files, fmt.Sprint(i), fmt.Sprintf("%simports: ['%d']", header20, i+1))
	}
	if problems := tosca.Check(bundleOf(files...), tosca.Options{}).Problems; len(problems) != 1 || problems[0].Code != tosca.CodeLimit {
		t.Errorf("problems: %v", problems)
	}
}

func TestOnlyFaultsInUsedTypesStopATemplate(t *testing.T) {
	types := header13 + `node_types:
  Good: {derived_from: tosca.nodes.Root}
  Bad:
    properties: {size: {type: integer, default: large}}
  Orphan: {derived_from: Gone}
`
	for typ, want := range map[string]string{"Good": "", "Bad": "must be a whole number", "Orphan": `descends from "Gone"`} {
		b := bundleOf("main.yaml", header13+"imports: [types.yaml]\ntopology_template: {node_templates: {x: {type: "+typ+"}}}", "types.yaml", types)
		if err := tosca.Check(b, tosca.Options{}).Err(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", typ, err, want)
		}
		if tosca.Check(b, tosca.Options{Strict: true}).Valid() {
			t.Errorf("%s: valid when strict", typ)
		}
	}
}

func TestCacheSharesAndNeverGoesStale(t *testing.T) {
	options := tosca.Options{Cache: tosca.NewCache()}
	typeOf := func(imports, base string) *tosca.Type {
		return tosca.Check(bundleOf(
			"main.yaml", header13+"imports: "+imports,
			"app.yaml", header13+"imports: [base.yaml]\nnode_types: {App: {derived_from: Base, properties: {p: {type: Borrowed}}}}",
			"base.yaml", header13+"node_types: {Base: {derived_from: "+base+"}}",
			"sibling.yaml", header13+"data_types: {Borrowed: {derived_from: integer}}",
		), options).Lookup(tosca.NodeType, "App")
	}
	first := typeOf("[app.yaml]", "Compute")
	if typeOf("[app.yaml]", "Compute") != first {
		t.Error("an unchanged import was checked again")
	}
	if !typeOf("[app.yaml]", "DBMS").Is("tosca.nodes.DBMS") {
		t.Error("a change in what an import imports was missed")
	}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			with, without := typeOf("[app.yaml, sibling.yaml]", "DBMS"), typeOf("[app.yaml]", "DBMS")
			if with.Properties.Get("p").Base() != tosca.IntegerBase || without.Properties.Get("p").Type != nil {
				t.Error("a type from a sibling import was missed, or kept")
			}
		})
	}
	group.Wait()
}

func TestArtifactsAreRelativeToTheFileThatNamesThem(t *testing.T) {
	template := tosca.Check(bundleOf(
		"defs/main.yaml", header13+"imports: [types/app.yaml]\ntopology_template: {node_templates: {x: {type: App, interfaces: {Standard: {start: ../run.sh}}}}}",
		"defs/types/app.yaml", header13+"node_types: {App: {derived_from: Root, interfaces: {Standard: {create: bin/install.sh}}}}",
	), tosca.Options{})
	operations := &template.Nodes.Get("x").Interfaces.Get("Standard").Operations
	create, start := operations.Get("create").Implementation.Primary.Path(), operations.Get("start").Implementation.Primary.Path()
	if create != "defs/types/bin/install.sh" || start != "run.sh" {
		t.Errorf("got %q and %q", create, start)
	}
}
