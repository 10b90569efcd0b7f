// Package formtest makes forms and values for tests.
package formtest

import (
	"encoding/json"
	"strings"

	"libretto/catalog/form"
	"libretto/internal/tosca"
)

// T is what tests and property tests have in common.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Source returns a TOSCA 1.3 template that has only the given inputs.
func Source(inputs string) string {
	return "tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:\n  inputs:\n    " +
		strings.ReplaceAll(inputs, "\n", "\n    ") + "\n"
}

// Template checks a template, which must be valid.
func Template(t T, source string) *tosca.Template {
	t.Helper()
	template := tosca.Check(tosca.Single("service.yaml", []byte(source)), tosca.Options{})
	if err := template.Err(); err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return template
}

// New returns the form of a template, all of whose hints must be sound.
func New(t T, source string) *form.Form {
	t.Helper()
	f := form.New(Template(t, source))
	if len(f.Warnings) > 0 {
		t.Fatalf("%q\n%s", f.Warnings, source)
	}
	return f
}

// Inputs returns the form for definitions of inputs.
func Inputs(t T, inputs string) *form.Form {
	t.Helper()
	return New(t, Source(inputs))
}

// Values decodes JSON as the API does.
func Values(t T, text string) map[string]any {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var values map[string]any
	if err := decoder.Decode(&values); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return values
}

// JSON encodes a value, with the keys of maps in order.
func JSON(t T, v any) string {
	t.Helper()
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		t.Fatalf("%v", err)
	}
	return strings.TrimSpace(text.String())
}
