package profile_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"libretto/internal/fault"
	"libretto/internal/target/kubernetes/profile"
	"libretto/internal/tosca"
)

func widgets(t *testing.T) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/widgets.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func generate(data []byte, opts profile.Options) (string, []byte, error) {
	var api profile.API
	if err := api.Read("widgets.yaml", data); err != nil {
		return "", nil, err
	}
	return api.Generate(opts)
}

func TestProfileChecksWhatTheDefinitionSays(t *testing.T) {
	name, text, err := generate(widgets(t), profile.Options{})
	if err != nil || name != "org.example:v1" {
		t.Fatal(name, err)
	}
	for spec, complaint := range map[string]string{
		`{colour: red}`: "",
		`{colour: $$gold, size: 10, ratio: 0.5, code: AB, port: http, memory: 1Gi, since: "2024-01-01T00:00:00Z", blob: AAEC,
			anything: "[1]", values: {a: [b]}, open: {known: true, x-other-fields: {b: 1}}, parts: [{name: a, limits: {x: [1]}}]}`: "",
		`{size: 2}`:                                           "colour",
		`{colour: blue}`:                                      "red",
		`{colour: red, size: 11}`:                             "at most 10",
		`{colour: red, ratio: 0.0}`:                           "0",
		`{colour: red, code: ab}`:                             "[A-Z]",
		`{colour: red, code: ABCDE}`:                          "4",
		`{colour: red, memory: 1 GB}`:                         "memory",
		`{colour: red, shade: dark}`:                          "shade",
		`{colour: red, parts: [limits: {}]}`:                  "name",
		`{colour: red, parts: [{name: a, limits: {x: [3]}}]}`: "1",
	} {
		service := "tosca_definitions_version: tosca_2_0\nimports: [widgets.yaml]\nservice_template:\n  node_templates:\n" +
			"    w: {type: org.example.v1.Widget, properties: {spec: " + strings.ReplaceAll(spec, "\n\t\t\t", " ") + "}}\n"
		bundle := tosca.Bundle{Entry: "service.yaml", Files: map[string][]byte{"service.yaml": []byte(service), "widgets.yaml": text}}
		switch problems := tosca.Check(bundle, tosca.Options{Strict: true}).Problems; {
		case complaint == "" && len(problems) > 0:
			t.Errorf("%s: %v", spec, problems)
		case complaint != "" && (len(problems) != 1 || !strings.Contains(problems[0].Message, complaint)):
			t.Errorf("%s: want one problem about %q, got %v", spec, complaint, problems)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	_, want, _ := generate(widgets(t), profile.Options{})
	saved := append([]byte("\ufeff---\r\n"), bytes.ReplaceAll(bytes.TrimSpace(widgets(t)), []byte("\n"), []byte("\r\n"))...)
	if _, got, err := generate(saved, profile.Options{}); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%v:\n%s", err, got)
	}
}

func TestChoosingAVersion(t *testing.T) {
	name, text, err := generate(widgets(t), profile.Options{Kinds: []string{"example.org/v1alpha1"}})
	if err != nil || name != "org.example:v1alpha1" || !bytes.Contains(text, []byte("org.example.v1alpha1.Widget:")) {
		t.Errorf("%s, %v:\n%s", name, err, text)
	}
}

func TestRefusals(t *testing.T) {
	for complaint, c := range map[string]struct {
		data string
		opts profile.Options
	}{
		"holds no CustomResourceDefinition": {data: "kind: Pod"},
		"cannot be read":                    {data: "a: [b"},
		"apiextensions.k8s.io/v1":           {data: "{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition}"},
		"needs spec.group":                  {data: "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}"},
		"no kind that can be applied":       {data: `{"openapi": "3.0.0"}`},
		"limit of 16 MiB":                   {data: strings.Repeat(" ", profile.MaxDocument+1)},
		`named "Gadget"`:                    {data: string(widgets(t)), opts: profile.Options{Kinds: []string{"Gadget"}}},
		"no spaces":                         {data: string(widgets(t)), opts: profile.Options{Name: "my widgets"}},
	} {
		_, _, err := generate([]byte(c.data), c.opts)
		if !fault.Is(err, fault.Invalid) && !fault.Is(err, fault.TooLarge) || !strings.Contains(err.Error(), complaint) {
			t.Errorf("want %q, got %v", complaint, err)
		}
	}
}

// A list whose entries are lists of its own kind has no end, and no data type to break it.
func TestEndlessSchema(t *testing.T) {
	const document = `{"openapi": "3.0.0",
		"paths": {"/apis/a.b/v1/loops/{name}": {"patch": {"x-kubernetes-group-version-kind": {"group": "a.b", "version": "v1", "kind": "Loop"}}}},
		"components": {"schemas": {
			"List": {"type": "array", "items": {"$ref": "#/components/schemas/List"}},
			"Loop": {"properties": {"spec": {"$ref": "#/components/schemas/List"}, "nothing": null},
				"x-kubernetes-group-version-kind": [{"group": "a.b", "version": "v1", "kind": "Loop"}]}}}}`
	_, text, err := generate([]byte(document), profile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if problems := tosca.Check(tosca.Single("loops.yaml", text), tosca.Options{Strict: true}).Problems; len(problems) > 0 {
		t.Error(problems)
	}
}
