package service

import (
	"context"
	"slices"

	"libretto/catalog"
	"libretto/catalog/form"
	"libretto/internal/auth"
	"libretto/internal/store"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// CountByVersion returns how many services each version of an item has, to whoever manages it.
func (s *Services) CountByVersion(ctx context.Context, actor auth.Actor, item string) (map[string]int, error) {
	if _, err := s.catalog.Managed(ctx, actor, item); err != nil {
		return nil, err
	}
	counts := map[string]int{}
	err := s.db.Each(ctx, func(row store.Row) error {
		var version string
		var count int
		err := row.Scan(&version, &count)
		counts[version] = count
		return err
	}, `SELECT version, COUNT(*) FROM services WHERE item = $1 AND state <> $2 GROUP BY version`, item, string(target.Removed))
	return counts, err
}

// Behind reports, to whoever manages an item, whether it has services on a version below the current one.
func (s *Services) Behind(ctx context.Context, actor auth.Actor, item *catalog.Item) (bool, error) {
	var older []string
	for _, v := range item.Versions() {
		if item.Orderable() && item.Current.NewerThan(v) {
			older = append(older, v.Number)
		}
	}
	if len(older) == 0 {
		return false, nil
	}
	if manages, err := s.manages(ctx, actor, item.Slug); !manages {
		return false, err
	}
	args := store.Args{item.Slug, string(target.Removed)}
	query := `SELECT EXISTS (SELECT 1 FROM services WHERE item = $1 AND state <> $2 AND version IN ` + args.In(older) + `)`
	return store.Value[bool](ctx, s.db, query, args...)
}

// NewInputs returns the form for a bulk upgrade to a source: the inputs for which services may
// have no value yet. inUse is the result of CountByVersion.
func (s *Services) NewInputs(ctx context.Context, to *Source, inUse map[string]int) (*form.Form, error) {
	var others []*form.Form
	for _, v := range to.Item.Versions() {
		if inUse[v.Number] == 0 || v.ID == to.id {
			continue
		}
		release, err := s.catalog.Release(ctx, v.ID)
		if err != nil {
			return nil, err
		}
		others = append(others, release.Form)
	}
	var asked []*tosca.Property
	for _, field := range to.Form.Fields {
		lacks := func(f *form.Form) bool {
			old := f.Field(field.Name)
			return old == nil || field.Required && !old.Required
		}
		if slices.ContainsFunc(others, lacks) {
			asked = append(asked, to.Template.Inputs.Get(field.Name))
		}
	}
	return form.Of(asked...), nil
}
