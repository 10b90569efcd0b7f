package inventory

import (
	"context"
	"errors"
	"maps"
	"math/big"
	"slices"

	"libretto/catalog/form"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/store"
	"libretto/internal/tosca"
)

// ErrChanged says that a node which a plan selected has changed, gone or filled
// up since the plan was made. Planning again gives another choice, or the reason.
var ErrChanged = errors.New("the inventory has changed")

// A Holder is the service whose nodes and claims a Holding stores.
type Holder struct {
	ID, Name string
	Shared   bool
}

// A Holding is all that one service has in the inventory: its own nodes, and
// its claims on nodes. The work of making it is done before the transaction.
type Holding struct {
	view   *View
	holder Holder
	nodes  []description
	claims map[string]shares
}

// NodeID returns the inventory's id for a node of a service's plan.
func NodeID(serviceID, node string) string { return serviceID + "." + node }

// Hold returns what a plan, made from this view, puts into the inventory. A
// plan that waits keeps what it has selected, and offers no nodes yet.
func (v *View) Hold(holder Holder, p *plan.Plan) (*Holding, error) {
	h := &Holding{view: v, holder: holder, claims: map[string]shares{}}
	for _, id := range p.Uses() {
		h.claims[id] = nil
	}
	if !p.Waits() {
		nodes := make(map[string]*plan.Node, len(p.Nodes))
		for _, n := range p.Nodes {
			nodes[n.ID] = n
		}
		for _, r := range p.Resources(func(node string) string { return NodeID(holder.ID, node) }) {
			hideSecrets(r, nodes[r.Name].Template.Type)
			r.Name = nodeName(holder.Name, r.Name)
			d, err := describe(r)
			if err != nil {
				return nil, err
			}
			h.nodes = append(h.nodes, d)
		}
	}
	for _, a := range p.Allocations {
		id := a.Resource
		if id == "" {
			if p.Waits() {
				continue
			}
			id = NodeID(holder.ID, a.Target)
		}
		h.claims[id] = h.claims[id].plus(shares{{Slot: a.Slot, Taken: new(big.Rat).SetFloat64(a.Amount), Capacity: a.Capacity}})
	}
	return h, nil
}

// hideSecrets seals the secrets that come from no input, but are written in the template or its types.
func hideSecrets(r *plan.Resource, t *tosca.Type) {
	hide := func(values map[string]any, defs tosca.Table[*tosca.Property]) {
		for name, v := range values {
			if form.HasSecret(defs.Get(name), v) {
				values[name] = plan.Secret{}
			}
		}
	}
	hide(r.Properties, t.Properties)
	hide(r.Attributes, t.Attributes)
	for _, c := range r.Capabilities {
		hide(c.Properties, t.Capabilities.Get(c.Name).Properties)
	}
}

// Store replaces what the service had in the inventory. It refuses to take
// away what other services depend on, and may fail with ErrChanged.
func (h *Holding) Store(ctx context.Context, tx *store.Tx) error { return h.store(ctx, tx, true) }

func (h *Holding) store(ctx context.Context, tx *store.Tx, fresh bool) error {
	c, err := h.view.inv.begin(ctx, tx)
	if err != nil {
		return err
	}
	before, err := h.vacate(ctx, c)
	if err != nil {
		return err
	}
	if err := h.storeNodes(ctx, c, before); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(h.claims)) {
		if err := h.claim(ctx, c, id, h.claims[id], fresh); err != nil {
			return err
		}
	}
	return nil
}

// vacate gives back the service's claims, and returns the nodes that it has had.
func (h *Holding) vacate(ctx context.Context, c change) ([]*row, error) {
	if h.view.serviceID == "" {
		return nil, nil
	}
	if err := c.release(ctx, h.holder.ID); err != nil {
		return nil, err
	}
	return store.All(ctx, c, scanRow, `SELECT `+rowColumns+` FROM inventory_nodes n WHERE n.service_id = $1`, h.holder.ID)
}

func (h *Holding) storeNodes(ctx context.Context, c change, before []*row) error {
	old := byID(before)
	at := place{serviceID: h.holder.ID, teamID: h.view.teamID, shared: h.holder.Shared}
	for _, d := range h.nodes {
		if err := c.put(ctx, d, at, old[d.ID]); err != nil {
			return err
		}
		delete(old, d.ID)
	}
	for _, r := range before {
		if old[r.id] != nil && r.audience != nobody {
			if err := c.remove(ctx, r); err != nil {
				return err
			}
		}
	}
	return nil
}

// claim takes shares of a node. If the node is freshly selected, it must still be as the plan saw it.
func (h *Holding) claim(ctx context.Context, c change, id string, taken shares, fresh bool) error {
	r, err := readRow(ctx, c, id)
	if err != nil {
		return err
	}
	own := r.serviceID == h.holder.ID
	if fresh && !own && h.view.expected[id] == nil && (!r.visibleTo(h.view.teamID) || r.described != h.view.seen[id]) {
		return ErrChanged
	}
	if fresh && !own && h.view.serviceID != "" {
		if circular, err := dependsOn(ctx, c, r.serviceID, h.holder.ID); err != nil {
			return err
		} else if circular {
			return ErrChanged
		}
	}
	if len(taken) > 0 {
		total := r.allocated.plus(taken)
		if s, over := total.overdrawn(); over && own {
			return tooSmall(r.name, s)
		} else if over {
			return ErrChanged
		}
		if err := c.setAllocated(ctx, id, total); err != nil {
			return err
		}
	}
	return c.Queue(ctx, `INSERT INTO inventory_claims (service_id, node_id, provider, team_id, amounts) VALUES ($1, $2, $3, $4, $5)`,
		h.holder.ID, id, r.serviceID, h.view.teamID, store.JSON(taken))
}

// release gives back all that a service has claimed.
func (c change) release(ctx context.Context, serviceID string) error {
	claims, err := claimsOf(ctx, c, serviceID)
	if err != nil {
		return err
	}
	for id, taken := range claims {
		if len(taken) == 0 {
			continue
		}
		r, err := readRow(ctx, c, id)
		if err != nil {
			return err
		}
		if err := c.setAllocated(ctx, id, r.allocated.minus(taken)); err != nil {
			return err
		}
	}
	return c.Exec(ctx, `DELETE FROM inventory_claims WHERE service_id = $1`, serviceID)
}

func (c change) setAllocated(ctx context.Context, id string, all shares) error {
	return c.Queue(ctx, `UPDATE inventory_nodes SET allocated = $1, tick = $2 WHERE id = $3`, store.JSON(all), c.tick, id)
}

func claimsOf(ctx context.Context, q store.Querier, serviceID string) (map[string]shares, error) {
	claims := map[string]shares{}
	err := q.Each(ctx, func(from store.Row) error {
		var id string
		var taken shares
		err := from.Scan(&id, store.JSON(&taken))
		claims[id] = taken
		return err
	}, `SELECT node_id, amounts FROM inventory_claims WHERE service_id = $1`, serviceID)
	return claims, err
}

// dependsOn reports whether one service depends on another, directly or not.
func dependsOn(ctx context.Context, q store.Querier, serviceID, providerID string) (bool, error) {
	return store.Value[bool](ctx, q, `
		WITH RECURSIVE providers (id) AS (
			SELECT provider FROM inventory_claims WHERE service_id = $1
			UNION
			SELECT c.provider FROM inventory_claims c JOIN providers p ON c.service_id = p.id
		)
		SELECT EXISTS (SELECT 1 FROM providers WHERE id = $2)`, serviceID, providerID)
}

func tooSmall(name string, s share) error {
	return fault.New(fault.Conflict, "Other services take more of the %s of “%s” than this would leave. They must give some back first.", s.Property, name)
}
