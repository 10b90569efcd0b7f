package library

import (
	"context"

	"libretto/internal/store"
)

// Dependent is something that imports from the library, such as a version or a draft.
type Dependent struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Link string `json:"link" doc:"The path of its page."`
}

// Use records that the dependent now imports exactly the pins. With none, it is forgotten.
func Use(ctx context.Context, tx *store.Tx, d Dependent, pins Pins) error {
	if err := tx.Exec(ctx, `DELETE FROM library_uses WHERE dependent_id = $1`, d.ID); err != nil {
		return err
	}
	for _, pin := range pins {
		err := tx.Exec(ctx, `
			INSERT INTO library_uses (dependent_id, entry_name, digest, name, link) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT DO NOTHING`, d.ID, pin.Entry, pin.Digest, d.Name, d.Link)
		if err != nil {
			return err
		}
	}
	return nil
}
