package auth

import (
	"context"
	"strings"

	"libretto/internal/store"
)

// SharedTeams returns, by name, the teams that are not personal.
func SharedTeams(ctx context.Context, q store.Querier) ([]Team, error) {
	return store.All(ctx, q, func(row store.Row) (Team, error) {
		var team Team
		err := row.Scan(&team.ID, &team.Name)
		return team, err
	}, `SELECT id, name FROM teams WHERE NOT personal ORDER BY name_key`)
}

// OthersWithRole reports whether anyone but the actor can sign in with exactly one of the roles.
func OthersWithRole(ctx context.Context, q store.Querier, actor Actor, roles ...Role) (bool, error) {
	names := make([]string, len(roles))
	for i, role := range roles {
		names[i] = string(role)
	}
	args := store.Args{actor.ID}
	query := `SELECT EXISTS (SELECT 1 FROM users WHERE id <> $1 AND NOT disabled AND role IN ` + args.In(names) + `)`
	return store.Value[bool](ctx, q, query, args...)
}

// TeamNames returns the names of the teams, with commas between them.
func TeamNames(teams []Team) string {
	names := make([]string, len(teams))
	for i, team := range teams {
		names[i] = team.Name
	}
	return strings.Join(names, ", ")
}
