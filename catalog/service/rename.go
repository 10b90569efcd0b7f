package service

import (
	"context"
	"strings"

	"libretto/catalog/inventory"
	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/store"
	"libretto/internal/webhook"
)

// Rename changes what a service is called, in the inventory too. It makes no revision and
// leaves the target alone, where everything is named after the service's id.
func (s *Services) Rename(ctx context.Context, actor auth.Actor, id, name string) error {
	found, err := s.find(ctx, actor, id)
	if err != nil {
		return err
	}
	if err := inventory.CheckName(name); err != nil {
		return err
	}
	name = strings.TrimSpace(name)
	return s.db.Write(ctx, func(tx *store.Tx) error {
		old, err := store.Value[string](ctx, tx, `SELECT name FROM services WHERE id = $1`, id)
		if err != nil || old == name {
			return err
		}
		for _, word := range wordsOf(old) {
			if err := tx.Exec(ctx, `DELETE FROM service_words WHERE word = $1 AND service_id = $2`, word, id); err != nil {
				return err
			}
		}
		words, err := indexName(ctx, tx, id, name)
		if err != nil {
			return err
		}
		if err := tx.Exec(ctx, `UPDATE services SET name = $1, words = $2, updated_at = $3 WHERE id = $4`, name, words, store.Now(), id); err != nil {
			return err
		}
		// An order with the old name and no key of its own is now a new order, and no retry.
		if err := tx.Exec(ctx, `UPDATE service_revisions SET request_key = NULL WHERE service_id = $1 AND request_key = fingerprint AND number = 1`, id); err != nil {
			return err
		}
		if err := s.inventory.Rename(ctx, tx, id, old, name); err != nil {
			return err
		}
		found.Name = name
		if err := found.announce(ctx, tx, webhook.ServiceChanged, "rename", actor.Name); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: "service.rename", Subject: name, Link: found.Link(), Detail: "Was " + old})
	})
}

// indexName lets searches find a service by the words of its name, and returns them as its row holds them.
func indexName(ctx context.Context, tx *store.Tx, id, name string) (string, error) {
	words := wordsOf(name)
	for _, word := range words {
		if err := tx.Queue(ctx, `INSERT INTO service_words (word, service_id) VALUES ($1, $2)`, word, id); err != nil {
			return "", err
		}
	}
	return " " + strings.Join(words, " "), nil
}
