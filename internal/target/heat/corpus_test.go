package heat_test

import (
	"cmp"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"libretto/internal/corpus"
	"libretto/internal/plan"
	"libretto/internal/store"
	"libretto/internal/target"
	"libretto/internal/target/heat"
	"libretto/internal/target/heat/heattest"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
	"libretto/internal/tosca/local"
)

func load(t *testing.T, path string) *tosca.Template {
	t.Helper()
	bundle, err := local.Open(path)
	must(t, err)
	return tosca.Check(bundle, tosca.Options{Resolver: &local.Resolver{Map: map[string]string{
		"https://raw.githubusercontent.com/grycap/tosca/main/custom_types.yaml": corpus.Path(t, "im-catalog", "custom_types.yaml"),
		"https://example.com/custom_types/wordpress.yaml":                       corpus.Path(t, "heat-translator", "custom_types", "wordpress.yaml"),
	}}})
}

// together returns a t.Run for several subtests at a time, whatever the number
// of processors: they mostly wait for Heat. The test has to call wait.
func together(t *testing.T) (run func(string, func(*testing.T)), wait func()) {
	var group sync.WaitGroup
	slots := make(chan struct{}, 10)
	return func(name string, test func(*testing.T)) {
		slots <- struct{}{}
		group.Go(func() {
			defer func() { <-slots }()
			t.Run(name, test)
		})
	}, group.Wait
}

// eachSample runs a test on the translation of each valid template of heat-translator.
func eachSample(t *testing.T, test func(*testing.T, *target.Translation)) {
	count := 0
	run, wait := together(t)
	defer wait()
	must(t, filepath.WalkDir(corpus.Path(t, "heat-translator"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "hot_output" {
			return cmp.Or(err, fs.SkipDir)
		}
		if filepath.Ext(path) != ".yaml" {
			return nil
		}
		if template := load(t, path); template.Valid() && template.Topology.Key != nil {
			count++
			run(entry.Name(), func(t *testing.T) { test(t, translate(t, template, nil, nil)) })
		}
		return nil
	}))
	if count < 60 {
		t.Errorf("only %d templates are valid", count)
	}
}

// eachService is eachSample for the whole services of im-catalog.
func eachService(t *testing.T, test func(*testing.T, *target.Translation)) {
	run, wait := together(t)
	defer wait()
	for line := range strings.Lines(string(corpus.Read(t, "im-catalog", "expected.tsv"))) {
		if file, kind, _ := strings.Cut(strings.TrimSpace(line), "\t"); kind == "service" {
			if template := load(t, corpus.Path(t, "im-catalog", file)); template.Valid() {
				run(filepath.Base(file), func(t *testing.T) { test(t, translate(t, template, nil, nil)) })
			}
		}
	}
}

func realisesAll(t *testing.T, translation *target.Translation) {
	parse(t, translation.Document)
	for _, gap := range translation.Gaps {
		if gap.Severity == target.Unrealisable {
			t.Error(gap)
		}
	}
}

func TestSamplesTranslate(t *testing.T) { eachSample(t, realisesAll) }

func TestCatalogTranslates(t *testing.T) {
	eachService(t, func(t *testing.T, translation *target.Translation) {
		if !strings.Contains(string(translation.Document), "OS::Nova::Server") {
			// It is for another platform, and has to say so.
			expectGaps(t, translation, "unrealisable")
			return
		}
		realisesAll(t, translation)
	})
}

func TestRealHeatCreatesTheSamples(t *testing.T) {
	heattest.Cloud(t)
	t.Parallel()
	eachSample(t, func(t *testing.T, translation *target.Translation) {
		createByHand(t, translation.Document, nil)
	})
}

func TestRealHeatCreatesTheCatalog(t *testing.T) {
	heattest.Cloud(t)
	t.Parallel()
	eachService(t, func(t *testing.T, translation *target.Translation) {
		// The catalog's services are much alike, and all of them take a minute.
		if os.Getenv("LIBRETTO_TEST_ALL") == "" && !strings.Contains(t.Name(), "kubernetes.") && !strings.Contains(t.Name(), "simple-node") {
			t.Skip("set LIBRETTO_TEST_ALL to create this one too")
		}
		main := translation.Document
		if translation.Files != nil {
			main = translation.Files["main.yaml"]
		}
		createByHand(t, main, translation.Files)
	})
}

// createByHand does what someone would with a download: it supplies the scripts
// and the parameters that are missing.
func createByHand(t *testing.T, main []byte, parts map[string][]byte) {
	t.Helper()
	cloud, id := heattest.Cloud(t), store.NewID()
	files, parameters := map[string]string{}, map[string]any{}
	for name, text := range parts {
		files[name] = string(text)
	}
	for _, match := range regexp.MustCompile(`get_file: "?([^"\n]+)`).FindAllSubmatch(main, -1) {
		files[string(match[1])] = "#!/bin/sh\n"
	}
	declared, _ := parse(t, main)["parameters"].(map[string]any)
	for name, p := range declared {
		if find(p, "default") == nil {
			parameters[name] = example(name, p)
		}
	}
	cloud.Call(http.MethodPost, "/stacks", map[string]any{
		"stack_name": heat.StackName(id), "template": string(main), "files": files, "parameters": parameters}, nil)
	var answer struct {
		Stack struct{ Outputs []map[string]any }
	}
	cloud.Call(http.MethodGet, cloud.Await(id, "CREATE_COMPLETE").Path(), nil, &answer)
	for _, o := range answer.Stack.Outputs {
		if o["output_error"] != nil {
			t.Errorf("output %s: %s", o["output_key"], o["output_error"])
		}
	}
}

func example(name string, parameter any) any {
	constraints, _ := find(parameter, "constraints").([]any)
	for _, constraint := range constraints {
		if allowed, ok := find(constraint, "allowed_values").([]any); ok {
			return allowed[0]
		}
	}
	if strings.Contains(name, "cidr") {
		return "10.0.0.0/24"
	}
	return map[any]any{"string": "an-example-of-text", "number": 2, "boolean": true, "json": []any{}}[find(parameter, "type")]
}

// Most of these are no cloud services at all, and have to come out as gaps.
func TestWhateverPlansTranslates(t *testing.T) {
	count := 0
	for _, folder := range []string{"oasis-2.0", "oasis-1.0", "oasis-community", "im-catalog"} {
		must(t, filepath.WalkDir(corpus.Path(t, folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !csar.IsYAML(path) {
				return err
			}
			p, unplanned := plan.Make(t.Context(), plan.Request{Template: load(t, path), Trial: true})
			if unplanned != nil {
				return nil // many are invalid on purpose
			}
			translation, err := heat.Kind{}.Translate(target.Request{Plan: p})
			must(t, err)
			count++
			declaresWhatItUses(t, path, translation.Document)
			return nil
		}))
	}
	if count < 100 {
		t.Errorf("only %d templates have a plan", count)
	}
}

func declaresWhatItUses(t *testing.T, path string, text []byte) {
	hot := parse(t, text)
	// Only those outside the text of a member's template, which is indented further.
	for _, use := range regexp.MustCompile(`(?m)^ {4,10}[^ ].*?get_(resource|attr|param): \[?([\w.-]+)`).FindAllSubmatch(text, -1) {
		section := "resources "
		if string(use[1]) == "param" {
			section = "parameters "
		}
		if find(hot, section+string(use[2])) == nil {
			t.Errorf("%s: %s is not declared", path, use[2])
		}
	}
}
