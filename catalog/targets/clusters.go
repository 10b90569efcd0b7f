package targets

import (
	"context"
	"errors"
	"slices"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/target"
	"libretto/internal/target/kubernetes"
	"libretto/internal/target/kubernetes/profile"
)

// Clusters names the Kubernetes targets whose kinds a designer may read: those of their teams or, for an admin, all.
func (ts *Targets) Clusters(ctx context.Context, actor auth.Actor) ([]string, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return nil, err
	}
	var args store.Args
	query := `SELECT name FROM targets WHERE kind = ` + args.Add(kubernetes.Kind{}.Name())
	if !actor.Is(auth.Admin) {
		query += ` AND name IN (SELECT target FROM target_teams WHERE team_id IN ` + args.In(actor.TeamIDs()) + `)`
	}
	return store.Column[string](ctx, ts.db, query+` ORDER BY name`, args...)
}

// clusterAPI reads the kinds of one of Clusters, and names the groups that did not answer.
func (ts *Targets) clusterAPI(ctx context.Context, actor auth.Actor, name string) (api *profile.API, missing []string, err error) {
	names, err := ts.Clusters(ctx, actor)
	if err != nil {
		return nil, nil, err
	}
	if !slices.Contains(names, name) {
		return nil, nil, fault.InField("cluster", "None of your teams has a cluster with this name.")
	}
	t, err := ts.Named(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	driver, err := ts.Driver(t)
	if err != nil {
		return nil, nil, err
	}
	api, missing, err = driver.(*kubernetes.Cluster).API(ctx)
	if failure, worded := errors.AsType[*target.Error](err); worded {
		err = fault.InField("cluster", "%s", failure.Message)
	}
	return api, missing, err
}
