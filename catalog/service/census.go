package service

import (
	"context"

	"libretto/internal/auth"
	"libretto/internal/store"
	"libretto/internal/target"
)

// A Census counts the services of all teams.
type Census struct {
	ByState map[target.State]int64
	// Queued services have work to be done on their target. For the Overdue among them, a step is due and no worker has it.
	Queued, Overdue int64
}

// Census counts services, for an admin.
func (s *Services) Census(ctx context.Context, actor auth.Actor) (Census, error) {
	c := Census{ByState: map[target.State]int64{}}
	if err := actor.Require(auth.Admin); err != nil {
		return c, err
	}
	err := s.db.Each(ctx, func(row store.Row) error {
		var state target.State
		var count int64
		err := row.Scan(&state, &count)
		c.ByState[state] = count
		return err
	}, `SELECT state, count(*) FROM services GROUP BY state`)
	if err != nil {
		return c, err
	}
	err = s.db.QueryRow(ctx, `SELECT count(*), count(*) FILTER (WHERE due_at <= $1 AND leased_until <= $1) FROM deployments WHERE due_at IS NOT NULL`,
		store.Now()).Scan(&c.Queued, &c.Overdue)
	return c, err
}
