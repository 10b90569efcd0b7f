package kubernetes_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/target/kubernetes"
	"libretto/internal/tosca"
)

type values = map[string]any

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, bundle tosca.Bundle) *tosca.Template {
	t.Helper()
	template := tosca.Check(bundle, tosca.Options{})
	if err := template.Err(); err != nil {
		t.Fatal(err)
	}
	return template
}

func load(t testing.TB, path string) *tosca.Template {
	t.Helper()
	return check(t, tosca.Single("service.yaml", must(os.ReadFile(path))))
}

// nodes checks a template with the given node templates, and with the inputs text and password.
func nodes(t testing.TB, text string) *tosca.Template {
	t.Helper()
	return check(t, tosca.Single("service.yaml", []byte(`tosca_definitions_version: tosca_2_0
imports: [profile: "libretto.kubernetes:1.34", profile: "org.oasis-open.simple:2.0"]
service_template:
  inputs:
    text: {type: string, default: hello}
    password: {type: string, default: swordfish}
  node_templates:`+text)))
}

// deployment returns a node template for nodes. The extras go into its spec and its container.
func deployment(name, image, spec, container string) string {
	return "\n    " + name + ":\n      type: k8s.Deployment\n      properties:\n        spec: {" + spec +
		" template: {spec: {containers: [{" + container + " name: main, image: " + image + ", ports: [containerPort: 80]}]}}}"
}

func makePlan(t testing.TB, req plan.Request) *plan.Plan {
	t.Helper()
	req.Secret = func(path []string) bool { return strings.Contains(path[0], "password") || path[0] == "secret_key" }
	p, err := plan.Make(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func translate(t testing.TB, template *tosca.Template, inputs values, s target.Service) *target.Translation {
	t.Helper()
	return must(kubernetes.Kind{}.Translate(target.Request{Plan: makePlan(t, plan.Request{Template: template, Inputs: inputs}), Service: s}))
}

// manifests reads a document as kubectl does. The keys are such as "Service web".
func manifests(t testing.TB, translation *target.Translation) values {
	t.Helper()
	all := values{}
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(translation.Document))
	for {
		var manifest values
		if err := decoder.Decode(&manifest); errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatalf("%v in:\n%s", err, translation.Document)
		}
		all[at(manifest, "kind")+" "+at(manifest, "metadata.name")] = manifest
	}
}

func dig(v any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		switch inside := v.(type) {
		case values:
			v = inside[key]
		case []any:
			v = nil
			for i, entry := range inside {
				if named, _ := entry.(values); named["name"] == key || tosca.Format(int64(i)) == key {
					v = entry
				}
			}
		default:
			return nil
		}
	}
	return v
}

// at returns the value at a path as text. A step into a list is an index, or an entry's name.
func at(v any, path string) string { return tosca.Format(dig(v, path)) }

func want(t testing.TB, v any, expected map[string]string) {
	t.Helper()
	for path, text := range expected {
		if got := at(v, strings.Replace(path, "~", "spec.template.spec", 1)); got != text {
			t.Errorf("%s is %s, want %s", path, got, text)
		}
	}
}

func wantGaps(t testing.TB, translation *target.Translation, expected ...string) {
	t.Helper()
	if len(translation.Gaps) != len(expected) {
		t.Fatalf("the gaps are %q, want %q", translation.Gaps, expected)
	}
	for i, gap := range translation.Gaps {
		severity, text, _ := strings.Cut(expected[i], " ")
		if string(gap.Severity) != severity || !strings.Contains(gap.String(), text) {
			t.Errorf("gap %d is %s %q, want %s", i, gap.Severity, gap, expected[i])
		}
	}
}
