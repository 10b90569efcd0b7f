package inventory

import (
	"context"
	"iter"
	"slices"

	"libretto/internal/plan"
	"libretto/internal/store"
)

// A View is the inventory as one service may select from it: the nodes of its
// team and the shared ones, without what the service holds itself. It
// implements plan.Inventory, and serves one plan.
type View struct {
	inv       *Inventory
	teamID    string
	serviceID string
	claims    map[string]shares // by node
	needed    bool              // other services depend on this one
	seen      map[string]int64  // by node: when it was described, as the plan saw it
	expected  map[string]*plan.Resource
}

// View returns what a new service of a team may select from.
func (inv *Inventory) View(teamID string) *View {
	return &View{inv: inv, teamID: teamID, seen: map[string]int64{}, expected: map[string]*plan.Resource{}}
}

// ViewOf returns what an existing service may select from.
func (inv *Inventory) ViewOf(ctx context.Context, teamID, serviceID string) (*View, error) {
	v := inv.View(teamID)
	v.serviceID = serviceID
	var err error
	if v.claims, err = claimsOf(ctx, inv.db, serviceID); err != nil {
		return nil, err
	}
	v.needed, err = store.Value[bool](ctx, inv.db,
		`SELECT EXISTS (SELECT 1 FROM inventory_claims WHERE provider = $1 AND service_id <> $1)`, serviceID)
	return v, err
}

// Expect adds the nodes of a holding that will be stored just before this
// view's own, in the same transaction.
func (v *View) Expect(h *Holding) {
	for _, d := range h.nodes {
		v.expected[d.ID] = d.Resource
	}
}

// Get implements plan.Inventory.
func (v *View) Get(ctx context.Context, id string) (*plan.Resource, error) {
	if r := v.expected[id]; r != nil {
		return r, nil
	}
	r, err := readRow(ctx, v.inv.db, id)
	if store.IsMissing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return v.admit(ctx, r)
}

// admit returns the resource of a row, or nil if the view leaves it out.
func (v *View) admit(ctx context.Context, r *row) (*plan.Resource, error) {
	if !r.visibleTo(v.teamID) || v.serviceID != "" && r.serviceID == v.serviceID {
		return nil, nil
	}
	if v.needed {
		// Two services that depend on each other could never be removed.
		if circular, err := dependsOn(ctx, v.inv.db, r.serviceID, v.serviceID); circular || err != nil {
			return nil, err
		}
	}
	if _, ok := v.seen[r.id]; !ok {
		v.seen[r.id] = r.described
	}
	r.allocated = r.allocated.minus(v.claims[r.id])
	return v.inv.resource(ctx, r)
}

// Find implements plan.Inventory.
func (v *View) Find(ctx context.Context, q plan.Query) iter.Seq2[*plan.Resource, error] {
	return func(yield func(*plan.Resource, error) bool) {
		// The index counts the service's own allocations, so it may misplace
		// the nodes that have them. Those, and the expected ones, are merged in.
		held, given, err := v.held(ctx, q)
		if err != nil {
			yield(nil, err)
			return
		}
		for r, err := range v.indexed(ctx, q, given) {
			if err != nil {
				yield(nil, err)
				return
			}
			for ; len(held) > 0 && q.Compare(held[0], r) < 0; held = held[1:] {
				if !yield(held[0], nil) {
					return
				}
			}
			if !yield(r, nil) {
				return
			}
		}
		for _, r := range held {
			if !yield(r, nil) {
				return
			}
		}
	}
}

// held returns, in order and with their ids, the nodes of q's type that are
// expected or from which the service has allocated.
func (v *View) held(ctx context.Context, q plan.Query) ([]*plan.Resource, map[string]bool, error) {
	var held []*plan.Resource
	for _, r := range v.expected {
		if q.HasType(r) {
			held = append(held, r)
		}
	}
	ids := map[string]bool{}
	for id, taken := range v.claims {
		if len(taken) == 0 {
			continue
		}
		r, err := v.Get(ctx, id)
		if err != nil {
			return nil, nil, err
		}
		if ids[id] = true; r != nil && q.HasType(r) {
			held = append(held, r)
		}
	}
	slices.SortFunc(held, q.Compare)
	return held, ids, nil
}

// indexed yields what the index finds beyond those given already. It searches
// again, for more, as long as its caller reads on.
func (v *View) indexed(ctx context.Context, q plan.Query, given map[string]bool) iter.Seq2[*plan.Resource, error] {
	const firstLimit, growth = 64, 16
	return func(yield func(*plan.Resource, error) bool) {
		for limit := firstLimit; ; limit *= growth {
			hits, err := v.inv.search(ctx, v.teamID, q, limit)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, hit := range hits {
				if given[hit.id] {
					continue
				}
				r, err := v.fetch(ctx, hit)
				given[hit.id] = r != nil
				if (r != nil || err != nil) && !yield(r, err) {
					return
				}
			}
			if len(hits) < limit {
				return
			}
		}
	}
}

func (v *View) fetch(ctx context.Context, hit ranked) (*plan.Resource, error) {
	r, err := readRow(ctx, v.inv.db, hit.id)
	// A node that has changed its type is still in the table of the old one.
	if err != nil || r.shapeID != hit.shapeID {
		return nil, err
	}
	return v.admit(ctx, r)
}
