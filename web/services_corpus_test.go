package web

import (
	"context"
	"encoding/json"
	"os"
	"testing"

	"libretto/catalog/form"
	"libretto/catalog/importer"
	"libretto/internal/auth"
	"libretto/internal/corpus"
	"libretto/internal/tosca"
	"libretto/internal/tosca/local"
)

const sampleSecret = "Sample-Secret-0123456789"

// sample returns a value that the field accepts.
func sample(f *form.Field) any {
	switch {
	case len(f.Choices) > 0:
		return f.Choices[0].Value
	case f.Control == form.Group:
		return samples(f.Fields)
	case f.Secret:
		return sampleSecret
	}
	candidates := []any{"sample", "a@example.org", "sample.example.org", int64(1), int64(8080), true, "1 GB", "1.0", []any{}, map[string]any{}}
	if f.Min != nil {
		candidates = append(candidates, f.Min.Value)
	}
	for _, v := range candidates {
		if typed, violations := tosca.Convert(v, f.Accepts(), nil); len(violations) == 0 {
			return typed
		}
	}
	return nil
}

func samples(fields []*form.Field) map[string]any {
	values := map[string]any{}
	for _, f := range fields {
		if f.Needed() || f.Secret && !f.Nested() && f.Default == nil {
			values[f.Name] = sample(f)
		}
	}
	return values
}

// Each real template that can be published is ordered and shown. Planning it
// again from what was stored must then find nothing to change.
func TestRealTemplatesAreOrdered(t *testing.T) {
	for folder, least := range map[string]int{"im-catalog": 15, "heat-translator": 60} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.importCorpus(t, folder)
			items, err := s.catalog.Published(t.Context(), s.actors[auth.Consumer])
			if err != nil || len(items) < least {
				t.Fatalf("%d items were published: %v", len(items), err)
			}
			for _, it := range items {
				t.Run(it.Slug, func(t *testing.T) { s.orderWithSamples(t, it.Slug) })
			}
		})
	}
}

func (s *site) importCorpus(t *testing.T, folder string) {
	t.Helper()
	im := &importer.Importer{
		Folder: os.DirFS(corpus.Path(t, folder)), Catalog: s.catalog, Library: s.library, Actor: auth.System(), Named: &local.Resolver{}, Profiles: &local.Resolver{},
		Draft: func(context.Context, string, tosca.Bundle) (bool, error) { return true, nil },
	}
	sources, err := im.Find()
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range sources {
		if _, err := im.Import(t.Context(), source); err != nil {
			t.Fatal(source, err)
		}
	}
}

func (s *site) orderWithSamples(t *testing.T, slug string) {
	t.Helper()
	source, err := s.services.Offered(t.Context(), s.actors[auth.Consumer], slug, "")
	if err != nil {
		t.Fatal(err)
	}
	order, err := json.Marshal(map[string]any{"item": slug, "name": slug, "inputs": tosca.Plain(samples(source.Form.Fields))})
	if err != nil {
		t.Fatal(err)
	}
	id := s.order(t, string(order))
	api := apiPrefix + "/services/" + id
	for _, path := range []string{api, "/services/" + id, "/services/" + id + "/parts", "/services/" + id + "/change"} {
		s.expect(t, "GET "+path, "", 200, "!"+sampleSecret)
	}
	for _, kind := range []string{"inputs", "refresh"} {
		s.expect(t, "POST "+api+"/changes/preview", `{"revision":1,"kind":"`+kind+`"}`, 200, `"difference":{}`)
	}
	s.expect(t, "POST /services/"+id+"/change", "_revision=1", 200, "the service stays as it is")
}
