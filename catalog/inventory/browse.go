package inventory

import (
	"context"
	"net/url"
	"strings"

	"libretto/catalog/form"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/store"
	"libretto/internal/tosca"
)

// PageSize is the number of nodes on a page of a list.
const PageSize = 50

// An Entry is a node as lists show it.
type Entry struct {
	ID         string    `json:"id"`
	Name       string    `json:"name"`
	Type       string    `json:"type"`
	Team       auth.Team `json:"team"`
	Shared     bool      `json:"shared"`
	Registered bool      `json:"registered"`
	Service    string    `json:"service,omitempty" doc:"The id of the service that it is part of, if the caller may see that service."`
}

// Link returns the path of a node's page.
func Link(id string) string { return "/inventory/" + url.PathEscape(id) }

// A Filter narrows the list of nodes.
type Filter struct {
	Text       string `query:"q" maxLength:"200" doc:"A part of the name or of the type."`
	Registered bool   `query:"registered" doc:"Only registered nodes."`
	Before     string `query:"before" doc:"The next of the previous page."`
}

const selectNodes = `SELECT ` + rowColumns + `, t.name, t.personal FROM inventory_nodes n CROSS JOIN teams t WHERE t.id = n.team_id`

type listed struct {
	row
	team auth.Team
}

func scanListed(from store.Row) (*listed, error) {
	l := &listed{}
	err := from.Scan(append(l.fields(), &l.team.Name, &l.team.Personal)...)
	l.team.ID = l.teamID
	return l, err
}

func (l *listed) entry(actor auth.Actor, typeName string) Entry {
	e := Entry{ID: l.id, Name: l.name, Type: typeName, Team: l.team, Shared: l.audience == everyone, Registered: l.serviceID == ""}
	if actor.ActsFor(l.teamID) {
		e.Service = l.serviceID
	}
	return e
}

// visible returns the condition for the nodes that an actor may see.
func visible(args *store.Args, actor auth.Actor) string {
	if actor.Is(auth.Admin) {
		return ` AND n.audience <> ` + args.Add(nobody)
	}
	return ` AND n.audience IN ` + args.In(append(actor.TeamIDs(), everyone))
}

// List returns a page of the nodes that the actor may see, newest first, and
// the Before of the next page if there is one.
func (inv *Inventory) List(ctx context.Context, actor auth.Actor, f Filter) (page []Entry, next string, err error) {
	if err := actor.Require(auth.Consumer); err != nil {
		return nil, "", err
	}
	all, _, err := inv.allShapes(ctx)
	if err != nil {
		return nil, "", err
	}
	var args store.Args
	query := selectNodes + visible(&args, actor)
	if text := strings.TrimSpace(f.Text); text != "" {
		var ofType []string
		for _, sh := range all {
			if strings.Contains(strings.ToLower(sh.Type), strings.ToLower(text)) {
				ofType = append(ofType, sh.id)
			}
		}
		query += ` AND (` + args.Contains(`n.name`, text) + ` OR n.shape_id IN ` + args.In(ofType) + `)`
	}
	if f.Registered {
		query += ` AND n.id IN (SELECT node_id FROM inventory_registrations)`
	}
	if f.Before != "" {
		query += ` AND n.id < ` + args.Add(f.Before)
	}
	query += ` ORDER BY n.id DESC LIMIT ` + args.Add(PageSize+1)
	rows, err := store.All(ctx, inv.db, scanListed, query, args...)
	if err != nil {
		return nil, "", err
	}
	rows, next = store.Page(rows, PageSize, func(l *listed) string { return l.id })
	page = make([]Entry, len(rows))
	for i, l := range rows {
		sh, err := inv.shape(ctx, l.shapeID)
		if err != nil {
			return nil, "", err
		}
		page[i] = l.entry(actor, sh.Type)
	}
	return page, next, nil
}

// A Node is an entry with its values, of which secrets are masked.
type Node struct {
	Entry
	Library      string                 `json:"library,omitempty" doc:"The library's entry that defines the type of a registered node."`
	Properties   plan.Values            `json:"properties"`
	Capabilities map[string]plan.Values `json:"capabilities,omitempty"`
	Attributes   plan.Values            `json:"attributes,omitempty"`
	Allocations  []Allocation           `json:"allocations,omitempty"`
	Dependants   Dependants             `json:"dependants"`
}

// An Allocation says how much of a capacity is taken, in the canonical unit of its type.
type Allocation struct {
	plan.Slot
	Taken    float64 `json:"taken"`
	Capacity float64 `json:"capacity"`
}

func errNoNode() error { return fault.New(fault.NotFound, "The inventory has no such node.") }

// Node returns a node of one of the actor's teams, or a shared one.
func (inv *Inventory) Node(ctx context.Context, actor auth.Actor, id string) (*Node, error) {
	if err := actor.Require(auth.Consumer); err != nil {
		return nil, err
	}
	var args store.Args
	query := selectNodes + visible(&args, actor) + ` AND n.id = ` + args.Add(id)
	l, err := scanListed(inv.db.QueryRow(ctx, query, args...))
	if store.IsMissing(err) {
		return nil, errNoNode()
	} else if err != nil {
		return nil, err
	}
	r, err := inv.resource(ctx, &l.row)
	if err != nil {
		return nil, err
	}
	n := &Node{Entry: l.entry(actor, r.Type), Properties: masked(r.Properties), Attributes: masked(r.Attributes), Capabilities: map[string]plan.Values{}}
	for _, c := range r.Capabilities {
		if len(c.Properties) > 0 {
			n.Capabilities[c.Name] = masked(c.Properties)
		}
	}
	for _, s := range l.allocated {
		n.Allocations = append(n.Allocations, Allocation{Slot: s.Slot, Taken: s.amount(), Capacity: s.Capacity})
	}
	if n.Registered {
		if n.Library, err = store.Value[string](ctx, inv.db, `SELECT library FROM inventory_registrations WHERE node_id = $1`, id); err != nil {
			return nil, err
		}
	}
	n.Dependants, err = inv.dependants(ctx, actor, "node_id", id)
	return n, err
}

// masked uses the form's mask, which can be sent back to keep a secret as it is.
func masked(values plan.Typed) plan.Values {
	for name, v := range values {
		if _, secret := v.(plan.Secret); secret {
			values[name] = form.Mask
		}
	}
	return plan.Values(values)
}

// Dependants are the services that depend on a node or on another service.
type Dependants struct {
	Total int `json:"total"`
	// Known leaves out the services of other teams, whose names are theirs.
	Known []Dependant `json:"known" doc:"Up to 20 of those that the caller may see."`
}

// A Dependant is a service that has selected a node.
type Dependant struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// DependantsOf returns the services that depend on one. The caller has checked that the actor may see it.
func (inv *Inventory) DependantsOf(ctx context.Context, actor auth.Actor, serviceID string) (Dependants, error) {
	return inv.dependants(ctx, actor, "provider", serviceID)
}

func (inv *Inventory) dependants(ctx context.Context, actor auth.Actor, column, id string) (d Dependants, err error) {
	args := store.Args{id}
	claims := ` FROM inventory_claims WHERE ` + column + ` = $1 AND service_id <> provider`
	d.Known = []Dependant{}
	if d.Total, err = store.Value[int](ctx, inv.db, `SELECT COUNT(DISTINCT service_id)`+claims, id); err != nil || d.Total == 0 {
		return d, err
	}
	if !actor.Is(auth.Admin) {
		claims += ` AND team_id IN ` + args.In(actor.TeamIDs())
	}
	d.Known, err = store.All(ctx, inv.db, func(from store.Row) (Dependant, error) {
		var one Dependant
		err := from.Scan(&one.ID, &one.Name)
		return one, err
	}, `SELECT id, name FROM services WHERE id IN (SELECT DISTINCT service_id`+claims+` ORDER BY service_id LIMIT 20) ORDER BY id`, args...)
	return d, err
}

// MaxCount is the number of matches up to which Matches counts.
const MaxCount = 500

// Matches returns what a dangling requirement of a node template or, with no
// requirement, a "select" node would find now in an order of the actor's. The
// selection lists up to MaxCount matches. The template may be unfinished.
func (inv *Inventory) Matches(ctx context.Context, actor auth.Actor, t *tosca.Template, node, requirement string) (*plan.Selection, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return nil, err
	}
	team, err := actor.Team("")
	if err != nil {
		return nil, err
	}
	req := plan.Request{Template: t, Secret: form.New(t).HoldsSecret, Inventory: inv.View(team.ID)}
	return plan.Preview(ctx, req, node, requirement, MaxCount)
}
