package kubernetes

import (
	"context"

	"libretto/internal/target"
)

// ApplyUnseen applies one object of a translation as if the cluster had lacked it a moment ago.
func ApplyUnseen(ctx context.Context, c *Cluster, s target.Service, t *target.Translation, index int) error {
	v, err := c.survey(ctx, s, t)
	if err != nil {
		return err
	}
	e := v.entries[index]
	e.live = nil
	return failure(v.put(ctx, e), e.Node)
}
