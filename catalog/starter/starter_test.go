package starter

import (
	"testing"

	"libretto/catalog"
	"libretto/internal/auth"
	"libretto/internal/library"
	"libretto/internal/store/storetest"
	"libretto/internal/tosca"
	"libretto/static"
)

func TestItemsAreExemplary(t *testing.T) {
	db, ctx := storetest.Open(t), t.Context()
	cat := catalog.New(db, library.New(db))
	for range 2 { // the second start adds nothing
		if err := Load(ctx, cat); err != nil {
			t.Fatal(err)
		}
	}
	all, err := submissions()
	if err != nil || len(all) < 2 {
		t.Fatal(len(all), err)
	}
	for _, s := range all {
		r, err := cat.Review(ctx, auth.System(), s.Item, "")
		if err != nil {
			t.Fatal(err)
		}
		if problems := tosca.Check(s.Bundle, tosca.Options{Strict: true}).Problems; len(problems) > 0 {
			t.Errorf("%s has problems: %v", s.Item, problems)
		}
		if len(r.Form.Warnings)+len(r.Trials.Failures) > 0 || len(r.Item.Versions()) != 1 {
			t.Errorf("%s: warnings %v, trials %+v, versions %v", s.Item, r.Form.Warnings, r.Trials, r.Item.Versions())
		}
		if l := r.Item.Listing; l.Summary == "" || l.Image == "" && static.Icon(l.Icon) == "" {
			t.Errorf("%s lacks a summary or an icon: %+v", s.Item, l)
		}
	}
}
