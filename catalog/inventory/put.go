package inventory

import (
	"context"

	"libretto/internal/fault"
	"libretto/internal/store"
)

// A place says whose a node is, and who may select it.
type place struct {
	serviceID, teamID string
	shared            bool
}

// put stores a node, in the place of old if there is one.
func (c change) put(ctx context.Context, d description, at place, old *row) error {
	if err := c.putShape(ctx, d); err != nil {
		return err
	}
	audience := audienceOf(at.teamID, at.shared)
	if old == nil {
		return c.Queue(ctx, `
			INSERT INTO inventory_nodes (id, shape_id, service_id, team_id, audience, name, allocated, described, tick, body)
			VALUES ($1, $2, $3, $4, $5, $6, 'null', $7, $7, $8)`,
			d.ID, d.shapeID, at.serviceID, at.teamID, audience, d.Name, c.tick, d.body)
	}
	if old.shapeID == d.shapeID && old.body == d.body && old.audience == audience && old.teamID == at.teamID && old.name == d.Name {
		return nil
	}
	if !at.shared {
		if err := c.refuseIfUsed(ctx, old, at.teamID); err != nil {
			return err
		}
	}
	allocated := old.allocated.of(d.Resource)
	if s, over := allocated.overdrawn(); over {
		return tooSmall(old.name, s)
	}
	return c.Queue(ctx, `
		UPDATE inventory_nodes SET shape_id = $1, team_id = $2, audience = $3, name = $4, allocated = $5, described = $6, tick = $6, body = $7
		WHERE id = $8`,
		d.shapeID, at.teamID, audience, d.Name, store.JSON(allocated), c.tick, d.body, d.ID)
}

func (c change) putShape(ctx context.Context, d description) error {
	if _, known := c.inv.shapes.byID.Load(d.shapeID); known {
		return nil
	}
	// Reading the shapes back spares the next node this statement. If that fails, the next node tries again.
	c.AfterCommit(func() { _, _ = c.inv.shape(ctx, d.shapeID) })
	return c.Queue(ctx, `INSERT INTO inventory_shapes (id, body, tick) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, d.shapeID, d.shape, c.tick)
}

func (c change) remove(ctx context.Context, r *row) error {
	if err := c.refuseIfUsed(ctx, r, ""); err != nil {
		return err
	}
	return c.Queue(ctx, `UPDATE inventory_nodes SET audience = $1, body = '{}', described = $2, tick = $2 WHERE id = $3`, nobody, c.tick, r.id)
}

// refuseIfUsed fails if a service of any team but the given one has a claim on the node.
func (c change) refuseIfUsed(ctx context.Context, r *row, exceptTeam string) error {
	used, err := store.Value[bool](ctx, c, `SELECT EXISTS (SELECT 1 FROM inventory_claims WHERE node_id = $1 AND team_id <> $2)`, r.id, exceptTeam)
	switch {
	case err != nil || !used:
		return err
	case exceptTeam != "":
		return fault.New(fault.Conflict, "Services of other teams depend on “%s”. It must stay shared until they let go of it.", r.name)
	}
	return fault.New(fault.Conflict, "Other services depend on “%s”. It cannot be removed until they let go of it.", r.name)
}

// Share sets whether every team may select the nodes of a service. The caller
// has checked that the actor may change that service.
func (inv *Inventory) Share(ctx context.Context, tx *store.Tx, serviceID string, shared bool) error {
	c, err := inv.begin(ctx, tx)
	if err != nil {
		return err
	}
	rows, err := store.All(ctx, tx, scanRow, `SELECT `+rowColumns+` FROM inventory_nodes n WHERE n.service_id = $1 AND n.audience <> $2`, serviceID, nobody)
	if err != nil {
		return err
	}
	for _, r := range rows {
		if err := c.share(ctx, r, shared); err != nil {
			return err
		}
	}
	return nil
}

func (c change) share(ctx context.Context, r *row, shared bool) error {
	if !shared {
		if err := c.refuseIfUsed(ctx, r, r.teamID); err != nil {
			return err
		}
	}
	return c.Queue(ctx, `UPDATE inventory_nodes SET audience = $1, tick = $2 WHERE id = $3`, audienceOf(r.teamID, shared), c.tick, r.id)
}
