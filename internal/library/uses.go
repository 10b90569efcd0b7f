package library

import (
	"context"
	"slices"

	"libretto/internal/auth"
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
	if err := tx.Queue(ctx, `DELETE FROM library_uses WHERE dependent_id = $1`, d.ID); err != nil {
		return err
	}
	for _, pin := range pins {
		err := tx.Queue(ctx, `
			INSERT INTO library_uses (dependent_id, entry_name, digest, name, link) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT DO NOTHING`, d.ID, pin.Entry, pin.Digest, d.Name, d.Link)
		if err != nil {
			return err
		}
	}
	return nil
}

// MaxUsers is the most that Users lists.
const MaxUsers = 100

// User is something that imports an entry.
type User struct {
	Dependent
	Current bool `json:"current" doc:"False if it has pinned content that has since been replaced."`
}

// Users lists the other entries that import an entry, and then the newest of the dependents
// that the actor may know of, which is for sees to say.
func (l *Library) Users(ctx context.Context, actor auth.Actor, entry Entry, sees func(Dependent) bool) ([]User, error) {
	sources, err := l.Sources(ctx, actor)
	if err != nil {
		return nil, err
	}
	users := []User{}
	for _, source := range sources {
		if source.ID != entry.ID && slices.ContainsFunc(source.Imports, func(p Pin) bool { return p.Entry == entry.Name }) {
			users = append(users, User{Dependent: Dependent{ID: source.ID, Name: source.Name, Link: source.Entry.Link()}, Current: true})
		}
	}
	recorded, err := store.All(ctx, l.db, func(row store.Row) (User, error) {
		var u User
		err := row.Scan(&u.ID, &u.Name, &u.Link, &u.Current)
		return u, err
	}, `SELECT dependent_id, name, link, digest = $2 FROM library_uses WHERE entry_name = $1 ORDER BY dependent_id DESC`, entry.Name, entry.Digest)
	for _, user := range recorded {
		if len(users) < MaxUsers && sees(user.Dependent) {
			users = append(users, user)
		}
	}
	return users, err
}
