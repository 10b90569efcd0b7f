package service

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"libretto/catalog"
	"libretto/catalog/form"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/store"
)

// A Source is what a service is made from: a version of an item or, for a
// custom service, a frozen copy of a draft.
type Source struct {
	*catalog.Content
	// Item and Version are nil for a custom service, and DraftID is set.
	Item    *catalog.Item
	Version *catalog.Version
	DraftID string

	id      string
	unsaved bool
}

// SourceOf returns a release as the source of a service.
func SourceOf(r *catalog.Release) *Source {
	return &Source{Content: r.Content, Item: r.Item, Version: r.Version, id: r.Version.ID}
}

// Title returns what the source is called.
func (s *Source) Title() string {
	if s.Item == nil {
		return "Custom service"
	}
	return s.Item.Name
}

func (s *Source) slugAndNumber() (slug, number string) {
	if s.Item == nil {
		return "", ""
	}
	return s.Item.Slug, s.Version.Number
}

// Source returns what a revision of a service was made from.
func (s *Services) Source(ctx context.Context, of *Detail) (*Source, error) {
	if of.Custom() {
		return s.customSource(ctx, of.Current.sourceID)
	}
	release, err := s.catalog.Release(ctx, of.Current.sourceID)
	if err != nil {
		return nil, err
	}
	return SourceOf(release), nil
}

// Offered returns a version that takes the actor's orders; for the number "", the current one.
func (s *Services) Offered(ctx context.Context, actor auth.Actor, item, number string) (*Source, error) {
	release, err := s.catalog.OpenForOrder(ctx, actor, item, number)
	if err != nil {
		return nil, err
	}
	return SourceOf(release), nil
}

// FromDraft returns a draft's present content as the source of a custom service.
func (s *Services) FromDraft(ctx context.Context, actor auth.Actor, draft catalog.Submission) (*Source, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return nil, err
	}
	template, pins, err := s.library.Check(ctx, draft.Bundle)
	if err != nil {
		return nil, err
	}
	if problems := template.Errors(); len(problems) > 0 {
		return nil, fault.New(fault.Invalid, "The draft has errors to mend first, such as this one: %s", problems[0])
	}
	if template.Nodes.Len() == 0 {
		return nil, fault.New(fault.Invalid, "The draft has no nodes yet, so there is nothing to create.")
	}
	content := &catalog.Content{Bundle: draft.Bundle, Positions: draft.Positions, Pins: pins, Template: template, Form: form.New(template)}
	return &Source{Content: content, DraftID: draft.DraftID, id: store.NewID(), unsaved: true}, nil
}

func (s *Services) customSource(ctx context.Context, id string) (*Source, error) {
	if source, ok := s.customs.Get(id); ok {
		return source, nil
	}
	source := &Source{Content: &catalog.Content{}, id: id}
	err := s.db.QueryRow(ctx, `SELECT draft_id, bundle, pins, positions FROM service_sources WHERE id = $1`, id).
		Scan(&source.DraftID, store.JSON(&source.Bundle), store.JSON(&source.Pins), &source.Positions)
	if err != nil {
		return nil, err
	}
	if source.Template, err = s.library.CheckPinned(ctx, source.Bundle, source.Pins); err != nil {
		return nil, err
	}
	source.Form = form.New(source.Template)
	s.customs.Add(id, source)
	return source, nil
}

// save keeps the copy of a draft for a custom service. A version is kept by the catalog.
func (s *Source) save(ctx context.Context, tx *store.Tx, of Service, shouldExist bool) error {
	if of.Custom() && !shouldExist {
		return library.Use(ctx, tx, library.Dependent{ID: of.ID}, nil)
	}
	if !s.unsaved {
		return nil
	}
	err := tx.Exec(ctx, `INSERT INTO service_sources (id, draft_id, bundle, pins, positions) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		s.id, s.DraftID, store.JSON(s.Bundle), store.JSON(s.Pins), string(s.Positions))
	if err != nil {
		return err
	}
	return library.Use(ctx, tx, library.Dependent{ID: of.ID, Name: "A custom service of " + of.Team.Name, Link: of.Link()}, s.Pins)
}

func (s *Source) sameFiles(other *Source) bool {
	return s.Bundle.Entry == other.Bundle.Entry && slices.Equal(s.Pins, other.Pins) && maps.EqualFunc(s.Bundle.Files, other.Bundle.Files, bytes.Equal)
}
