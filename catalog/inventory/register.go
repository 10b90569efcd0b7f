package inventory

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"libretto/catalog/form"
	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/prose"
	"libretto/internal/store"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

// MaxName is the number of characters that the name of a service or of a registered node may have.
const MaxName = 100

// CheckName says why a service or a registered node cannot have that name.
func CheckName(name string) error {
	switch name = strings.TrimSpace(name); {
	case name == "":
		return fault.InField("name", "Give it a name.")
	case utf8.RuneCountInString(name) > MaxName:
		return fault.InField("name", "The name can have at most %d characters.", MaxName)
	case !prose.IsLine(name):
		return fault.InField("name", "The name must be plain text on one line.")
	}
	return nil
}

// An Owner says whose a registered node is, and who may select it.
type Owner struct {
	Team   string // an id or a name; "" for the actor's first
	Shared bool
}

// A Registration describes a resource that exists outside the portal.
type Registration struct {
	ID   string // of the node to replace; "" for a new one
	Name string
	Owner
	Kind   *Kind
	Values map[string]any // those of the kind's form; a masked secret is kept
}

// registered is a resource with what the inventory keeps beside it.
type registered struct {
	description
	library string
	sealed  []byte
}

// Register adds a resource to the inventory, or replaces one, and returns its id.
func (inv *Inventory) Register(ctx context.Context, actor auth.Actor, r Registration) (string, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return "", err
	}
	id := store.NewID()
	var previous map[string]any
	if r.ID != "" {
		var err error
		if previous, err = inv.FormValues(ctx, actor, r.ID); err != nil {
			return "", err
		}
		id = r.ID
	}
	teamID, teamErr := inv.team(ctx, actor, r.Team)
	if fault.IsFailure(teamErr) {
		return "", teamErr
	}
	resource, secrets, valuesErr := r.Kind.resource(id, r.Values, previous)
	faults := append(fault.FieldsOf(CheckName(r.Name)), fault.FieldsOf(teamErr)...)
	if err := append(faults, fault.FieldsOf(valuesErr)...).Err(); err != nil {
		return "", err
	}
	resource.Name = strings.TrimSpace(r.Name)
	one, err := inv.prepare(resource, r.Kind.Library, secrets)
	if err != nil {
		return "", err
	}
	event := audit.Event{Action: "inventory.register", Subject: resource.Name, Link: Link(id), Detail: resource.Type}
	return id, inv.register(ctx, actor, event, place{teamID: teamID, shared: r.Shared}, []registered{one})
}

// RegisterFile registers the nodes of a template or an archive, all or none. A
// node takes the place of the team's registered node of the same name. It
// returns the ids, in the order of the file.
func (inv *Inventory) RegisterFile(ctx context.Context, actor auth.Actor, owner Owner, name string, data []byte) ([]string, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, err
	}
	teamID, err := inv.team(ctx, actor, owner.Team)
	if err != nil {
		return nil, err
	}
	p, err := inv.planFile(ctx, name, data)
	if err != nil {
		return nil, err
	}
	ids, err := inv.idsFor(ctx, teamID, p.Nodes)
	if err != nil {
		return nil, err
	}
	secrets := map[string]map[string]any{}
	for _, n := range p.Nodes {
		secrets[ids[n.ID]] = takeSecrets(n)
	}
	var all []registered
	var order []string
	for _, resource := range p.Resources(func(node string) string { return ids[node] }) {
		one, err := inv.prepare(resource, "", secrets[resource.ID])
		if err != nil {
			return nil, err
		}
		all, order = append(all, one), append(order, resource.ID)
	}
	if len(all) == 0 {
		return nil, fault.InField("file", "The file has no node templates to register.")
	}
	event := audit.Event{Action: "inventory.register", Subject: all[0].Name, Link: Link(all[0].ID), Detail: "with the other nodes of a file"}
	return order, inv.register(ctx, actor, event, place{teamID: teamID, shared: owner.Shared}, all)
}

// atATime is how many nodes are looked up together, which spares a round trip for each.
const atATime = 250

// idsFor returns, by name, the id under which a team has registered each node, or else a new one.
func (inv *Inventory) idsFor(ctx context.Context, teamID string, nodes []*plan.Node) (map[string]string, error) {
	ids, names := make(map[string]string, len(nodes)), make([]string, len(nodes))
	for i, n := range nodes {
		ids[n.ID], names[i] = store.NewID(), n.ID
	}
	for some := range slices.Chunk(names, atATime) {
		args := store.Args{teamID}
		query := `SELECT name, node_id FROM inventory_registrations WHERE team_id = $1 AND name IN ` + args.In(some)
		err := inv.db.Each(ctx, func(row store.Row) error {
			var name, id string
			err := row.Scan(&name, &id)
			ids[name] = id
			return err
		}, query, args...)
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func (inv *Inventory) planFile(ctx context.Context, name string, data []byte) (*plan.Plan, error) {
	const shown = 10
	bundle, err := csar.Read(name, data)
	if err != nil {
		return nil, fault.InField("file", "%v", err)
	}
	t, _, err := inv.library.Check(ctx, bundle)
	if err != nil {
		return nil, err
	}
	var faults fault.Fields
	for _, problem := range t.Errors()[:min(shown, len(t.Errors()))] {
		faults.Add("file", "%s", problem)
	}
	if len(faults) > 0 {
		return nil, faults.Err()
	}
	p, err := plan.Make(ctx, plan.Request{Template: t, Secret: form.New(t).HoldsSecret, Trial: true})
	if failure, ok := errors.AsType[*plan.Error](err); ok {
		return nil, fault.InField("file", "%s", failure.Problems[0])
	}
	return p, err
}

func (inv *Inventory) prepare(r *plan.Resource, library string, secrets map[string]any) (registered, error) {
	d, err := describe(r)
	if err != nil || len(secrets) == 0 {
		return registered{description: d, library: library}, err
	}
	text, err := json.Marshal(tosca.Plain(secrets))
	return registered{description: d, library: library, sealed: inv.keeper.Seal(text, r.ID)}, err
}

func (inv *Inventory) register(ctx context.Context, actor auth.Actor, event audit.Event, at place, all []registered) error {
	err := inv.write(ctx, func(c change) error {
		for some := range slices.Chunk(all, atATime) {
			if err := c.register(ctx, at, some); err != nil {
				return err
			}
		}
		return audit.Record(ctx, c.Tx, actor, event)
	})
	if store.IsDuplicate(err) {
		return fault.InField("name", "That team already has a registered node of this name.")
	}
	return err
}

func (c change) register(ctx context.Context, at place, all []registered) error {
	ids := make([]string, len(all))
	for i, r := range all {
		ids[i] = r.ID
	}
	var args store.Args
	query := `SELECT ` + rowColumns + ` FROM inventory_nodes n WHERE n.id IN ` + args.In(ids)
	rows, err := store.All(ctx, c, scanRow, query, args...)
	if err != nil {
		return err
	}
	old := byID(rows)
	for _, r := range all {
		if err := c.put(ctx, r.description, at, old[r.ID]); err != nil {
			return err
		}
		err := c.Queue(ctx, `
			INSERT INTO inventory_registrations (node_id, team_id, name, library, secrets) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (node_id) DO UPDATE SET team_id = $2, name = $3, library = $4, secrets = $5`,
			r.ID, at.teamID, r.Name, r.library, r.sealed)
		if err != nil {
			return err
		}
	}
	return nil
}

// team returns the id of any team, which an admin names by id or by name.
func (inv *Inventory) team(ctx context.Context, actor auth.Actor, idOrName string) (string, error) {
	if own, err := actor.Team(idOrName); err == nil {
		return own.ID, nil
	}
	id, err := store.Value[string](ctx, inv.db, `SELECT id FROM teams WHERE id = $1 OR name = $1 ORDER BY personal LIMIT 1`, idOrName)
	if store.IsMissing(err) {
		return "", fault.InField("team", "There is no team “%s”.", idOrName)
	}
	return id, err
}

// Unregister removes a registered node, unless a service depends on it.
func (inv *Inventory) Unregister(ctx context.Context, actor auth.Actor, id string) error {
	return inv.changeRegistered(ctx, actor, id, "inventory.remove", func(c change, r *row) error {
		if err := c.remove(ctx, r); err != nil {
			return err
		}
		return c.Exec(ctx, `DELETE FROM inventory_registrations WHERE node_id = $1`, id)
	})
}

// ShareRegistered sets whether every team may select a registered node.
func (inv *Inventory) ShareRegistered(ctx context.Context, actor auth.Actor, id string, shared bool) error {
	action := "inventory.unshare"
	if shared {
		action = "inventory.share"
	}
	return inv.changeRegistered(ctx, actor, id, action, func(c change, r *row) error { return c.share(ctx, r, shared) })
}

func (inv *Inventory) changeRegistered(ctx context.Context, actor auth.Actor, id, action string, fn func(change, *row) error) error {
	return inv.write(ctx, func(c change) error {
		r, err := registeredRow(ctx, c, actor, id)
		if err != nil {
			return err
		}
		if err := fn(c, r); err != nil {
			return err
		}
		return audit.Record(ctx, c.Tx, actor, audit.Event{Action: action, Subject: r.name, Link: Link(id)})
	})
}

func registeredRow(ctx context.Context, q store.Querier, actor auth.Actor, id string) (*row, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, err
	}
	r, err := readRow(ctx, q, id)
	switch {
	case store.IsMissing(err) || err == nil && r.audience == nobody:
		return nil, errNoNode()
	case err == nil && r.serviceID != "":
		return nil, fault.New(fault.Conflict, "This node belongs to a service. Change or remove that service.")
	}
	return r, err
}

// FormValues returns a registered node's values as its Kind's form takes them.
// They hold its real secrets: give them only to that form, as Previous.
func (inv *Inventory) FormValues(ctx context.Context, actor auth.Actor, id string) (map[string]any, error) {
	r, err := registeredRow(ctx, inv.db, actor, id)
	if err != nil {
		return nil, err
	}
	resource, err := inv.resource(ctx, r)
	if err != nil {
		return nil, err
	}
	secrets, err := inv.secretsOf(ctx, id)
	if err != nil {
		return nil, err
	}
	values := map[string]any{}
	add := func(group string, properties map[string]any) {
		if len(properties) > 0 {
			maps.Copy(properties, secrets[group])
			values[group] = properties
		}
	}
	add(propertiesField, resource.Properties)
	for _, c := range resource.Capabilities {
		add(c.Name, c.Properties)
	}
	return values, nil
}

func (inv *Inventory) secretsOf(ctx context.Context, id string) (secrets map[string]map[string]any, err error) {
	sealed, err := store.Value[[]byte](ctx, inv.db, `SELECT secrets FROM inventory_registrations WHERE node_id = $1`, id)
	if err != nil || len(sealed) == 0 {
		return nil, err
	}
	text, err := inv.keeper.Open(sealed, id)
	if err != nil {
		return nil, err
	}
	err = store.JSON(&secrets).Scan(string(text))
	return secrets, err
}
