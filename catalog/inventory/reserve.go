package inventory

import (
	"context"
	"maps"
	"slices"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/store"
)

// Reserve is the half of Store that must come before a target starts its work,
// and refuses what Store would. Until Settle, the service keeps its old claims
// beside the new ones, and offers only the nodes that it had and will keep.
func (h *Holding) Reserve(ctx context.Context, tx *store.Tx) error {
	c, err := h.view.inv.begin(ctx, tx)
	if err != nil {
		return err
	}
	held, err := claimsOf(ctx, c, h.holder.ID)
	if err != nil {
		return err
	}
	before, err := h.vacate(ctx, c)
	if err != nil {
		return err
	}
	staying := make(map[string]description, len(h.nodes))
	for _, d := range h.nodes {
		staying[d.ID] = d
	}
	for _, r := range before {
		if d, stays := staying[r.id]; stays {
			if s, over := r.allocated.plus(h.claims[r.id]).of(d.Resource).overdrawn(); over {
				return tooSmall(r.name, s)
			}
		} else if r.audience != nobody {
			delete(held, r.id)
			if err := c.remove(ctx, r); err != nil {
				return err
			}
		}
	}
	selected := map[string]bool{}
	for id, taken := range h.claims {
		if !strings.HasPrefix(id, NodeID(h.holder.ID, "")) {
			held[id], selected[id] = held[id].atLeast(taken), true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(held)) {
		if err := h.claim(ctx, c, id, held[id], selected[id]); err != nil {
			return err
		}
	}
	return nil
}

// HoldFor is Hold for an existing service of a team, and a plan that is to be settled.
func (inv *Inventory) HoldFor(teamID string, holder Holder, p *plan.Plan) (*Holding, error) {
	v := inv.View(teamID)
	v.serviceID = holder.ID
	return v.Hold(holder, p)
}

// Settle is Store for a plan whose claims were reserved, once the target has carried it out.
func (h *Holding) Settle(ctx context.Context, tx *store.Tx) error { return h.store(ctx, tx, false) }

// Resources returns the nodes with the given ids and all that they link to, as
// far as the view has them: enough to make again the plan that selected them.
func (v *View) Resources(ctx context.Context, ids []string) ([]*plan.Resource, error) {
	var all []*plan.Resource
	seen := map[string]bool{}
	for queue := slices.Clone(ids); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		r, err := v.Get(ctx, queue[0])
		if err != nil {
			return nil, err
		}
		if r == nil {
			continue
		}
		all = append(all, r)
		for _, link := range r.Links {
			queue = append(queue, link.Target)
		}
	}
	return all, nil
}
