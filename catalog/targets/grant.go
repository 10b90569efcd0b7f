package targets

import (
	"context"
	"slices"
	"strings"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/target/kubernetes"
)

// A Scope is what a team may use of a Kubernetes cluster.
type Scope struct {
	Namespaces  []string `json:"namespaces,omitempty" doc:"For Kubernetes, where the team's services may be. The first is the default."`
	ClusterWide bool     `json:"cluster_wide,omitempty" doc:"For Kubernetes, whether they may make objects that are in no namespace."`
}

// A Grant lets a team order services on a target.
type Grant struct {
	Team auth.Team `json:"team"`
	Scope
}

// HasNamespaces reports whether the target's teams need a Scope.
func (t *Target) HasNamespaces() bool { return t.KindName == kubernetes.Kind{}.Name() }

const grantColumns = `m.id, m.name, m.personal, g.namespaces, g.cluster_wide`

func (g *Grant) fields() []any {
	return []any{&g.Team.ID, &g.Team.Name, &g.Team.Personal, store.JSON(&g.Namespaces), &g.ClusterWide}
}

func (ts *Targets) grantsOf(ctx context.Context, name string) ([]Grant, error) {
	return store.All(ctx, ts.db, func(row store.Row) (Grant, error) {
		var g Grant
		err := row.Scan(g.fields()...)
		return g, err
	}, `SELECT `+grantColumns+` FROM target_teams g JOIN teams m ON m.id = g.team_id WHERE g.target = $1 ORDER BY m.personal, m.name`, name)
}

// Teams returns those to whom a target can be given: the shared teams, and then each user's own.
func (ts *Targets) Teams(ctx context.Context, actor auth.Actor) ([]auth.Team, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, err
	}
	return store.All(ctx, ts.db, func(row store.Row) (auth.Team, error) {
		var team auth.Team
		err := row.Scan(&team.ID, &team.Name, &team.Personal)
		return team, err
	}, `SELECT id, name, personal FROM teams WHERE id <> $1 ORDER BY personal, name`, auth.SystemID)
}

func (ts *Targets) targetAndTeam(ctx context.Context, actor auth.Actor, name, team string) (*Target, auth.Team, error) {
	teams, err := ts.Teams(ctx, actor)
	if err != nil {
		return nil, auth.Team{}, err
	}
	t, err := ts.Named(ctx, name)
	if err != nil {
		return nil, auth.Team{}, err
	}
	i := slices.IndexFunc(teams, func(one auth.Team) bool { return one.ID == team || one.Name == team })
	if i < 0 {
		return nil, auth.Team{}, fault.InField("team", "There is no such team.")
	}
	return t, teams[i], nil
}

// Give lets a team, named by id or name, order on a target, or changes its scope there.
func (ts *Targets) Give(ctx context.Context, actor auth.Actor, name, team string, scope Scope) error {
	t, to, err := ts.targetAndTeam(ctx, actor, name, team)
	if err != nil {
		return err
	}
	if err := scope.check(t); err != nil {
		return err
	}
	detail := strings.Join(append([]string{to.Name}, scope.Namespaces...), " ")
	if scope.ClusterWide {
		detail += " (cluster-wide)"
	}
	return ts.db.Write(ctx, func(tx *store.Tx) error {
		err := tx.Exec(ctx, `
			INSERT INTO target_teams (target, team_id, namespaces, cluster_wide) VALUES ($1, $2, $3, $4)
			ON CONFLICT (team_id, target) DO UPDATE SET namespaces = excluded.namespaces, cluster_wide = excluded.cluster_wide`,
			name, to.ID, store.JSON(scope.Namespaces), scope.ClusterWide)
		if err != nil {
			return err
		}
		return record(ctx, tx, actor, t, "give", detail)
	})
}

func (s Scope) check(on *Target) error {
	switch {
	case !on.HasNamespaces() && (len(s.Namespaces) > 0 || s.ClusterWide):
		return fault.InField("namespaces", "Only a Kubernetes cluster has namespaces.")
	case on.HasNamespaces() && len(s.Namespaces) == 0:
		return fault.InField("namespaces", "Name at least one namespace for the team's services.")
	}
	for _, namespace := range s.Namespaces {
		if err := kubernetes.CheckNamespace(namespace); err != nil {
			return fault.InField("namespaces", "%s", fault.Message(err))
		}
	}
	return nil
}

// Withdraw takes a target from a team. Its services there go on, and can only be removed.
func (ts *Targets) Withdraw(ctx context.Context, actor auth.Actor, name, team string) error {
	t, from, err := ts.targetAndTeam(ctx, actor, name, team)
	if err != nil {
		return err
	}
	return ts.db.Write(ctx, func(tx *store.Tx) error {
		changed, err := tx.Change(ctx, `DELETE FROM target_teams WHERE target = $1 AND team_id = $2`, name, from.ID)
		if err != nil || changed == 0 {
			return err
		}
		return record(ctx, tx, actor, t, "withdraw", from.Name)
	})
}

// A Place is a target as one team may use it.
type Place struct {
	*Target
	Grant
}

// Places returns, by name, the targets on which the teams can order.
func (ts *Targets) Places(ctx context.Context, teamIDs ...string) ([]Place, error) {
	var args store.Args
	query := `
		SELECT ` + targetColumns + `, ` + grantColumns + `
		FROM target_teams g JOIN targets t ON t.name = g.target JOIN teams m ON m.id = g.team_id
		WHERE g.team_id IN ` + args.In(teamIDs) + ` ORDER BY t.name, m.personal, m.name`
	places, err := store.All(ctx, ts.db, func(row store.Row) (p Place, err error) {
		p.Target, err = ts.scan(row, p.fields()...)
		return p, err
	}, query, args...)
	return slices.DeleteFunc(places, func(p Place) bool { return p.Connection == nil }), err
}

// Place returns a target as a team may use it.
func (ts *Targets) Place(ctx context.Context, name string, team auth.Team) (*Place, error) {
	places, err := ts.Places(ctx, team.ID)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(places, func(p Place) bool { return p.Name == name }); i >= 0 {
		return &places[i], nil
	}
	return nil, fault.InField("target", "%s cannot use a target called “%s”. An administrator can give it to the team.", team.Name, name)
}
