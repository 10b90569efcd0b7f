package tosca_test

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"libretto/internal/corpus"
	"libretto/internal/tosca"
	"libretto/internal/tosca/local"
)

func checkFile(t *testing.T, name string, resolver tosca.Resolver, strict bool) *tosca.Template {
	t.Helper()
	bundle, err := local.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	return tosca.Check(bundle, tosca.Options{Resolver: resolver, Strict: strict})
}

func verdicts(t *testing.T, folder string) map[string]string {
	all := map[string]string{}
	for line := range strings.Lines(string(corpus.Read(t, folder, "expected.tsv"))) {
		name, verdict, _ := strings.Cut(strings.TrimSpace(line), "\t")
		all[name] = verdict
	}
	return all
}

func TestOASISSuites(t *testing.T) {
	// docs/conformance.md gives the reason for each.
	contradictory := []string{
		"namespaces/s36.yaml",
		"node-template/node-template-filter.yaml",
		"profiles/profiles-profile-tree.yaml",
		"schema-definition/schema-definition-map-bad-entry-schema-inv.yaml",
		"time/s70.yaml",
	}
	const assertions = "https://github.com/oasis-open/tosca-test-assertions/raw/master/"
	for _, suite := range []string{"oasis-2.0", "oasis-1.0"} {
		folder := corpus.Path(t, suite)
		resolver := &local.Resolver{Profiles: []string{folder}, Map: map[string]string{
			"https://raw.githubusercontent.com/oasis-open/tosca-community-contributions/refs/heads/master/tests/tosca_2_0": folder,
			assertions + "tests/tosca_2_0":  folder,
			assertions + "Parser-Validator": folder,
		}}
		for name, verdict := range verdicts(t, suite) {
			template := checkFile(t, filepath.Join(folder, name), resolver, true)
			if agrees := template.Valid() == (verdict == "valid"); agrees == slices.Contains(contradictory, name) {
				t.Errorf("%s/%s is %s; we say: %v", suite, name, verdict, template.Err())
			}
			if verdict == "invalid" {
				checkReason(t, name, template)
			}
		}
	}
}

// checkReason holds an invalid case to the error and the line that its metadata names.
func checkReason(t *testing.T, name string, template *tosca.Template) {
	codes := map[string][]tosca.Code{
		"InvalidTOSCAVersion": {tosca.CodeVersion}, "MissingTOSCAVersion": {tosca.CodeVersion}, "TOSCAVersionMustBeFirstLine": {tosca.CodeVersion},
		"InvalidType": {tosca.CodeShape}, "MissingRequiredKeyname": {tosca.CodeMissingKey}, "ValueTypeMismatch": {tosca.CodeValue},
		"MissingImportFile": {tosca.CodeMissingImport}, "MissingImportFile, UnknownRepository": {tosca.CodeUnknownName},
		"MissingArtifactType": {tosca.CodeUnknownType}, "InvalidParentType": {tosca.CodeUnknownType}, "UnknownDataType": {tosca.CodeUnknownType},
		"UnknownCapabilityType": {tosca.CodeUnknownType}, "InvalidNativeTypeExtend": {tosca.CodeMisplaced},
	}[template.Metadata.Get("oasis.testAssertion.tags.errors").Text()]
	// The lines in the 2.0 suite were not kept up as its files changed.
	line, err := strconv.Atoi(template.Metadata.Get("oasis.testAssertion.tags.errors_lines").Text())
	if codes != nil && !slices.ContainsFunc(template.Errors(), func(p tosca.Problem) bool {
		return slices.Contains(codes, p.Code) && (err != nil || template.Dialect == tosca.V20 || max(p.Line-line, line-p.Line) <= 2)
	}) {
		t.Errorf("%s is invalid for another reason: %v", name, template.Err())
	}
}

// Every template and profile loads, but for those with a real fault, which is named.
func TestPublicTemplatesLoad(t *testing.T) {
	faults := map[string]string{
		"htcondor_cluster.yml":                                 `the default of input "fe_mem" is "1 GB", but must be 2 GB`,
		"kubernetes_ha.yaml":                                   "tosca_ha/tosca/custom_types.yaml\" is not at hand",
		"tosca_helloworld_invalid.yaml":                        "tosca_definitions_version is missing",
		"tosca_nfv_cp_with_extended_vnic_type.yaml":            `property "vnic_type" is "direct", but must be normal`,
		"tosca_nfv_vdu_affinity_with_unsupported_scope.yaml":   `the key "properties" is given twice`,
		"tosca_nfv_vdu_affinity_with_unsupported_targets.yaml": `needs a value for property "description"`,
		"tosca_nfv_vdu_with_unsupported_storage.yaml":          `cannot fulfil requirement "virtual_storage"`,
	}
	heat, im := corpus.Path(t, "heat-translator"), corpus.Path(t, "im-catalog")
	resolver := &local.Resolver{Profiles: []string{corpus.Path(t, "oasis-community")}, Map: map[string]string{
		"https://raw.githubusercontent.com/grycap/tosca/main": im,
		"https://example.com": heat,
		"samples/tests/data":  heat,
		"/tmp":                heat + "/custom_types",
	}}
	var names []string
	for name, verdict := range verdicts(t, "im-catalog") {
		if verdict == "service" {
			names = append(names, filepath.Join(im, name))
		}
	}
	for _, folder := range []string{heat, corpus.Path(t, "oasis-community")} {
		err := filepath.WalkDir(folder+"/", func(name string, _ fs.DirEntry, err error) error {
			if filepath.Ext(name) == ".yaml" && !strings.Contains(name, "hot_output") {
				file := checkFile(t, name, resolver, false)
				if file.Nodes.Len() > 0 || filepath.Base(name) == "profile.yaml" || faults[filepath.Base(name)] != "" {
					names = append(names, name)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range names {
		err, want := checkFile(t, name, resolver, false).Err(), faults[filepath.Base(name)]
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	t.Logf("%d files, %d with faults", len(names), len(faults))
}
