package formview_test

import (
	"slices"
	"strings"
	"testing"

	"libretto/catalog/form"
	"libretto/catalog/form/formtest"
	"libretto/internal/corpus"
	"libretto/internal/tosca"
	"libretto/internal/tosca/local"
)

// Submitted as it is shown, each service's form gives what the API gives for no inputs.
func TestFormsOfTheIMCatalog(t *testing.T) {
	options := tosca.Options{Cache: tosca.NewCache(), Resolver: &local.Resolver{Map: map[string]string{
		"https://raw.githubusercontent.com/grycap/tosca/main/custom_types.yaml": corpus.Path(t, "im-catalog", "custom_types.yaml"),
	}}}
	opts := sealing(t)
	for line := range strings.Lines(string(corpus.Read(t, "im-catalog", "expected.tsv"))) {
		name, kind, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if kind != "service" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			template := tosca.Check(tosca.Single(name, corpus.Read(t, "im-catalog", name)), options)
			f := form.New(template)
			values, err := f.Check(nil, form.Options{})
			if slices.ContainsFunc(template.Problems, func(p tosca.Problem) bool { return p.Code == tosca.CodeConstraint && p.File == name }) {
				if _, errors := open(t, f, opts).submit(); (err == nil) != (errors == nil) {
					t.Errorf("of a default that breaks its constraint the API says %v, and the form %v", err, errors)
				}
				return
			}
			if err != nil || len(f.Warnings) > 0 || len(f.Fields) == 0 {
				t.Fatalf("%d fields, %v, %q", len(f.Fields), err, f.Warnings)
			}
			want := formtest.JSON(t, values)
			open(t, f, opts).accepts(want)
			if err := compile(t, f).Validate(formtest.Values(t, want)); err != nil {
				t.Error(err)
			}
		})
	}
}
