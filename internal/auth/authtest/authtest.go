// Package authtest makes users and teams for tests.
package authtest

import (
	"testing"

	"libretto/internal/auth"
	"libretto/internal/store"
)

// Team adds a shared team.
func Team(t testing.TB, db *store.DB, name string) auth.Team {
	t.Helper()
	team := auth.Team{ID: store.NewID(), Name: name}
	exec(t, db, `INSERT INTO teams (id, name, name_key, personal) VALUES ($1, $2, LOWER($2), FALSE)`, team.ID, name)
	return team
}

// User adds a user who belongs to the given teams, and returns them as an actor.
func User(t testing.TB, db *store.DB, name string, role auth.Role, teams ...auth.Team) auth.Actor {
	t.Helper()
	id := store.NewID()
	exec(t, db, `INSERT INTO users (id, name, name_key, role, created_at) VALUES ($1, $2, LOWER($2), $3, $4)`, id, name, role, store.Now())
	exec(t, db, `INSERT INTO teams (id, name, personal) VALUES ($1, $2, TRUE)`, id, name)
	teams = append(teams[:len(teams):len(teams)], auth.Team{ID: id, Name: name, Personal: true})
	for _, team := range teams {
		exec(t, db, `INSERT INTO team_members (user_id, team_id) VALUES ($1, $2)`, id, team.ID)
	}
	return auth.Actor{ID: id, Name: name, Role: role, Teams: teams}
}

func exec(t testing.TB, db *store.DB, query string, args ...any) {
	t.Helper()
	if err := db.Write(t.Context(), func(tx *store.Tx) error { return tx.Exec(t.Context(), query, args...) }); err != nil {
		t.Fatal(err)
	}
}
