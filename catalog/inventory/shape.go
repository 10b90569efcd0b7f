package inventory

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"libretto/internal/plan"
	"libretto/internal/store"
)

// A shape is a resource without its values: what all nodes of a type share.
// It is stored once, and has the index of its nodes.
type shape struct {
	id string
	plan.Resource
	table table
}

// shapes caches the stored shapes, which never change and are never removed.
type shapes struct {
	byID sync.Map

	mu   sync.Mutex
	tick int64
	all  []*shape
}

// upTo returns every shape that was stored until tick.
func (s *shapes) upTo(ctx context.Context, db *store.DB, tick int64) ([]*shape, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if tick <= s.tick {
		return s.all, nil
	}
	added, err := store.All(ctx, db, func(row store.Row) (*shape, error) {
		sh := &shape{}
		return sh, row.Scan(&sh.id, store.JSON(&sh.Resource))
	}, `SELECT id, body FROM inventory_shapes WHERE tick > $1 AND tick <= $2`, s.tick, tick)
	if err != nil {
		return nil, err
	}
	for _, sh := range added {
		s.byID.Store(sh.id, sh)
	}
	s.all, s.tick = append(slices.Clip(s.all), added...), tick
	return s.all, nil
}

func (inv *Inventory) allShapes(ctx context.Context) ([]*shape, int64, error) {
	tick, err := inv.Tick(ctx)
	if err != nil {
		return nil, 0, err
	}
	all, err := inv.shapes.upTo(ctx, inv.db, tick)
	return all, tick, err
}

func (inv *Inventory) shape(ctx context.Context, id string) (*shape, error) {
	if sh, ok := inv.shapes.byID.Load(id); ok {
		return sh.(*shape), nil
	}
	if _, _, err := inv.allShapes(ctx); err != nil {
		return nil, err
	}
	if sh, ok := inv.shapes.byID.Load(id); ok {
		return sh.(*shape), nil
	}
	return nil, fmt.Errorf("the inventory has no shape %s", id)
}

// targets returns the names of the capabilities at which q may end.
func (sh *shape) targets(q plan.Query) []string {
	var names []string
	only := plan.Query{CapabilityType: q.CapabilityType, CapabilityName: q.CapabilityName}
	for i, c := range sh.Capabilities {
		if only.HasType(&plan.Resource{Capabilities: sh.Capabilities[i : i+1]}) {
			names = append(names, c.Name)
		}
	}
	return names
}

// A body is what a resource has beyond its shape. The index reads single
// values from its JSON; see pathOf.
type body struct {
	Properties   plan.Typed            `json:"p,omitempty"`
	Capabilities map[string]plan.Typed `json:"c,omitempty"`
	Attributes   plan.Typed            `json:"a,omitempty"`
	Links        []plan.Link           `json:"l,omitempty"`
}

// A description is a resource, ready to be stored.
type description struct {
	*plan.Resource
	shapeID, shape, body string
}

func describe(r *plan.Resource) (description, error) {
	common := plan.Resource{Type: r.Type, Lineage: r.Lineage, Capabilities: slices.Clone(r.Capabilities)}
	own := body{Properties: r.Properties, Attributes: r.Attributes, Links: r.Links, Capabilities: map[string]plan.Typed{}}
	for i, c := range r.Capabilities {
		if len(c.Properties) > 0 {
			own.Capabilities[c.Name] = c.Properties
		}
		common.Capabilities[i].Properties = nil
	}
	shapeText, err := json.Marshal(common)
	if err != nil {
		return description{}, err
	}
	bodyText, err := json.Marshal(own)
	digest := sha256.Sum256(shapeText)
	return description{Resource: r, shapeID: hex.EncodeToString(digest[:12]), shape: string(shapeText), body: string(bodyText)}, err
}

// A row is a node as it is stored.
type row struct {
	id, shapeID, serviceID, teamID, audience, name string
	allocated                                      shares
	described                                      int64
	body                                           string
}

const rowColumns = `n.id, n.shape_id, n.service_id, n.team_id, n.audience, n.name, n.allocated, n.described, n.body`

func (r *row) fields() []any {
	return []any{&r.id, &r.shapeID, &r.serviceID, &r.teamID, &r.audience, &r.name, store.JSON(&r.allocated), &r.described, &r.body}
}

func scanRow(from store.Row) (*row, error) {
	r := &row{}
	return r, from.Scan(r.fields()...)
}

func byID(rows []*row) map[string]*row {
	found := make(map[string]*row, len(rows))
	for _, r := range rows {
		found[r.id] = r
	}
	return found
}

func readRow(ctx context.Context, q store.Querier, id string) (*row, error) {
	return scanRow(q.QueryRow(ctx, `SELECT `+rowColumns+` FROM inventory_nodes n WHERE n.id = $1`, id))
}

func (r *row) visibleTo(teamID string) bool { return r.audience == everyone || r.audience == teamID }

// resource joins a row with its shape.
func (inv *Inventory) resource(ctx context.Context, r *row) (*plan.Resource, error) {
	sh, err := inv.shape(ctx, r.shapeID)
	if err != nil {
		return nil, err
	}
	var own body
	if err := json.Unmarshal([]byte(r.body), &own); err != nil {
		return nil, fmt.Errorf("read inventory node %s: %w", r.id, err)
	}
	whole := &plan.Resource{
		ID: r.id, Name: r.name, Type: sh.Type, Lineage: sh.Lineage,
		Properties: own.Properties, Attributes: own.Attributes, Links: own.Links,
		Capabilities: slices.Clone(sh.Capabilities), Allocated: r.allocated.amounts(),
	}
	for i, c := range whole.Capabilities {
		whole.Capabilities[i].Properties = own.Capabilities[c.Name]
	}
	return whole, nil
}
