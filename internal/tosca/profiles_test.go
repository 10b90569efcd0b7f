package tosca_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"libretto/internal/corpus"
)

// departures lists where the built-in profiles differ on purpose from the
// community's copy, as the start of a fact, with the versions and the reason.
var departures = []struct{ fact, versions, reason string }{
	{"interface_types/tosca.interfaces.relationship.Configure/operations/remove_source", "1.0 1.1 1.2 1.3", "add_source needs its opposite, and templates implement it"},
	{"interface_types/Relationship.Configure/operations/remove_source", "2.0", "as in 1.x"},
	{"node_types/tosca.nodes.Compute/requirements/local_storage/node", "1.2", "the copy names tosca.nodes.BlockStorage, which 1.2 lacks"},
	{"node_types/tosca.nodes.Storage.BlockStorage", "1.1", "1.1 uses both names for a volume"},
	{"node_types/tosca.nodes.Database/properties/name/required", "1.0", "the examples of 1.0 leave it out, as real templates do"},
	{"node_types/tosca.nodes.BlockStorage/attributes", "1.0 1.1", "a new volume gets its id when it is made"},
	{"node_types/tosca.nodes.Storage.BlockStorage/attributes", "1.2 1.3", "as in 1.0"},
	{"node_types/Storage.BlockStorage/attributes", "2.0", "as in 1.0"},
	{"node_types/Database/properties/port/required", "2.0", "it is optional in every edition of the standard"},
	{"node_types/Storage.ObjectStorage/properties/maxsize/required", "2.0", "it is optional in every edition of the standard"},
	{"data_types/scalar-unit.", "2.0", "the copy uses 1.x's units, which 2.0 lacks"},
	{"data_types/range", "2.0", "the copy uses 1.x's range, which 2.0 lacks"},
	{"data_types/PortSpec/properties/source_range/", "2.0", "a range is a list of ports"},
	{"data_types/PortSpec/properties/target_range/", "2.0", "a range is a list of ports"},
}

// TestProfilesMatchTheStandard compares the structure of the built-in profiles
// with the OASIS community's copy. It reads both as plain YAML, since that
// copy of 2.0 is written in the grammar of 1.3, which the checker refuses.
func TestProfilesMatchTheStandard(t *testing.T) {
	for version, files := range map[string][]string{
		"1.3": {"simple-1"},
		"1.2": {"simple-1", "simple-1.2"},
		"1.1": {"simple-1", "simple-1.2", "simple-1.1"},
		"1.0": {"simple-1", "simple-1.2", "simple-1.1", "simple-1.0"},
		"2.0": {"simple-2.0"},
	} {
		t.Run(version, func(t *testing.T) {
			copies, err := filepath.Glob(corpus.Path(t, "oasis-community/profiles/org/oasis-open/simple", version, "*.yaml"))
			if err != nil || len(copies) == 0 {
				t.Fatalf("no copy of the profile: %v", err)
			}
			for i, name := range files {
				files[i] = filepath.Join("profiles", name+".yaml")
			}
			ours, theirs := profileFacts(t, files), profileFacts(t, copies)
			all := maps.Clone(ours)
			maps.Copy(all, theirs)
			used := map[string]bool{}
			for _, fact := range slices.Sorted(maps.Keys(all)) {
				if ours[fact] == theirs[fact] {
					continue
				}
				i := slices.IndexFunc(departures, func(d struct{ fact, versions, reason string }) bool {
					return strings.HasPrefix(fact, d.fact) && strings.Contains(d.versions, version)
				})
				if i < 0 {
					t.Errorf("%s is %q, and %q in the copy", fact, ours[fact], theirs[fact])
					continue
				}
				used[departures[i].fact] = true
			}
			for _, d := range departures {
				if strings.Contains(d.versions, version) && !used[d.fact] {
					t.Errorf("%s no longer departs from the copy (%s)", d.fact, d.reason)
				}
			}
		})
	}
}

// profileFacts reads files, each over the one before, as paths with their values.
func profileFacts(t *testing.T, files []string) map[string]string {
	t.Helper()
	types := map[string]map[string]any{}
	for _, name := range files {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		var file map[string]any
		if err := yaml.Unmarshal(source, &file); err != nil {
			t.Fatal(err)
		}
		for section, content := range file {
			if defined, ok := content.(map[string]any); ok && strings.HasSuffix(section, "_types") {
				for typeName, body := range defined {
					types[section+"/"+typeName], _ = body.(map[string]any)
				}
			}
		}
	}
	facts := map[string]string{}
	for path, body := range types {
		if body != nil {
			addFacts(facts, path, body)
		}
	}
	// A refinement need not repeat its type, and the copy leaves out 1.x's count of one.
	for fact, value := range facts {
		if strings.HasSuffix(fact, "/size/type") && strings.Contains(fact, "BlockStorage") || strings.HasSuffix(fact, "/occurrences") && value == "[1 1]" {
			delete(facts, fact)
		}
	}
	return facts
}

// addFacts writes one definition in the words of 1.3, and leaves out prose and
// what goes without saying.
func addFacts(facts map[string]string, path string, body map[string]any) {
	facts[path] = "defined"
	renamed := map[string]string{"count_range": "occurrences", "valid_capability_types": "valid_target_types", "valid_source_node_types": "valid_source_types"}
	for key, value := range body {
		if old, ok := renamed[key]; ok {
			key = old
		}
		inner, isMap := value.(map[string]any)
		text := fmt.Sprint(value)
		switch {
		case key == "description", key == "metadata", key == "status", key == "required" && value == true, text == "[]":
		case key == "occurrences" && strings.Contains(path, "/capabilities/") && text == "[0 UNBOUNDED]":
		case key == "constraints", key == "validation":
			facts[path+"/constraints"] = clauseFact(text)
		case key == "entry_schema" && isMap:
			facts[path+"/"+key] = fmt.Sprint(inner["type"])
		case key == "requirements":
			for _, entry := range value.([]any) {
				addDefinitions(facts, path+"/"+key, entry.(map[string]any))
			}
		case slices.Contains([]string{"properties", "attributes", "capabilities", "interfaces", "operations"}, key):
			addDefinitions(facts, path+"/"+key, inner)
		case isMap && strings.HasPrefix(path, "interface_types/"): // before 1.3 there is no "operations"
			addFacts(facts, path+"/operations/"+key, inner)
		default:
			facts[path+"/"+key] = text
		}
	}
}

func addDefinitions(facts map[string]string, path string, definitions map[string]any) {
	for name, definition := range definitions {
		body, isMap := definition.(map[string]any)
		switch {
		case !isMap && strings.HasSuffix(path, "/capabilities"):
			body = map[string]any{"type": definition}
		case !isMap:
			body = map[string]any{"value": definition}
		case body["value"] != nil:
			body = map[string]any{"value": body["value"]}
		}
		addFacts(facts, path+"/"+name, body)
	}
}

// clauseFact gives a 1.x constraint and the 2.0 clause that means the same one text.
func clauseFact(printed string) string {
	words := strings.Join(strings.Fields(regexp.MustCompile(`map\[|\$value|\$and|[][$:]`).ReplaceAllString(printed, " ")), " ")
	words = strings.Replace(words, "greater_or_equal length", "min_length", 1)
	return regexp.MustCompile(`greater_or_equal (\S+) less_or_equal`).ReplaceAllString(words, "in_range $1")
}
