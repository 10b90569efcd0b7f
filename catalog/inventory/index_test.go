package inventory

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/auth/authtest"
	"libretto/internal/library"
	"libretto/internal/plan"
	"libretto/internal/secret"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
	"libretto/internal/tosca"
)

func open(t testing.TB) (*Inventory, auth.Actor) {
	t.Helper()
	db := storetest.Open(t)
	keeper, err := secret.New([]byte(t.Name()))
	check(t, err)
	return New(db, library.New(db), keeper), authtest.User(t, db, "admin", auth.Admin)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const types = `tosca_definitions_version: tosca_2_0
imports: [profile: "org.oasis-open.simple:2.0", profile: libretto]
capability_types:
  Pool:
    properties:
      seats: {type: integer, required: false}
      space: {type: scalar-unit.size, required: false}
node_types:
  Store:
    properties:
      region: {type: string, required: false}
      version: {type: version, required: false}
      price: {type: float, required: false}
      fast: {type: boolean, required: false}
      label: {type: string, required: false}
      password: {type: string, required: false}
    capabilities: {main: Pool}
  Twin:
    derived_from: Store
    capabilities: {spare: Pool}
  Other:
    capabilities: {main: Pool}
  Client:
    requirements:
      - store: {capability: Pool, relationship: DependsOn, count_range: [0, UNBOUNDED]}
service_template:
  node_templates:
`

func template(t testing.TB, nodes string) *tosca.Template {
	t.Helper()
	checked := tosca.Check(tosca.Single("test.yaml", []byte(types+nodes)), tosca.Options{})
	if err := checked.Err(); err != nil {
		t.Fatalf("%v\n%s", err, nodes)
	}
	return checked
}

type dice struct{ *rand.Rand }

func (d dice) pick(options ...string) string { return options[d.IntN(len(options))] }

var domains = map[string][]string{
	"region": {"eu", "us", "asia", `"007"`, `"<é\"&>"`}, "version": {"9.6", "1.10", "15.0", "15.0.0", "16.2.1"},
	"price": {"0.5", "1.0", "2", "10.25"}, "fast": {"true", "false"}, "password": {"eu", "us"},
	"seats": {"0", "1", "2", "5"}, "space": {"1 GB", "1000 MB", "1 GiB", "3 GB"},
}

// some returns a flow map with values for most of the names.
func (d dice) some(names ...string) string {
	var entries []string
	for _, name := range names {
		if d.IntN(6) > 0 {
			entries = append(entries, name+": "+d.pick(domains[name]...))
		}
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func (d dice) node(name string) string {
	kind, pools := d.pick("Store", "Store", "Twin", "Other"), "main: {properties: "+d.some("seats", "space")+"}"
	properties := d.some("region", "version", "price", "fast", "password")
	switch kind {
	case "Twin":
		pools += ", spare: {properties: " + d.some("seats", "space") + "}"
	case "Other":
		properties = "{}"
	}
	return fmt.Sprintf("    %s: {type: %s, properties: %s, capabilities: {%s}}\n", name, kind, properties, pools)
}

func (d dice) clause() string {
	property := d.pick("region", "version", "price", "fast", "password", "seats", "space")
	path := "TARGET, " + property
	if property == "seats" || property == "space" {
		path = d.pick("CAPABILITY, ", "TARGET, CAPABILITY, main, ") + property
	}
	op, operand := d.pick("equal", "greater_than", "greater_or_equal", "less_than", "less_or_equal", "valid_values"), d.pick(domains[property]...)
	switch {
	case property == "fast":
		op = "equal"
	case op == "valid_values":
		operand = "[" + operand + ", " + d.pick(domains[property]...) + "]"
	}
	clause := fmt.Sprintf("{$%s: [$get_property: [SELF, %s], %s]}", op, path, operand)
	switch d.IntN(12) {
	case 0:
		return "{$not: [" + clause + "]}"
	case 1, 2, 3:
		return "{$or: [" + clause + ", " + d.clause() + "]}"
	case 4:
		return "{$and: [" + clause + ", " + d.clause() + "]}"
	}
	return clause
}

func (d dice) client() string {
	demands := fmt.Sprintf("node: %s, optional: true, count: %s", d.pick("Store", "Store", "Twin"), d.pick("1", "1", "3", "80"))
	switch d.IntN(4) {
	case 0, 1:
		demands += ", node_filter: " + d.clause()
	case 2:
		demands += ", node_filter: {$and: [" + d.clause() + ", " + d.clause() + "]}"
	}
	demands += d.pick("", ", allocation: {seats: 1}", ", allocation: {seats: 1, space: 400 MB}")
	var prefer []string
	for range d.IntN(3) {
		prefer = append(prefer, d.pick("{by: least_allocated}", "{by: most_allocated, property: seats}", "{by: lowest, property: price}",
			"{by: highest, property: version}", "{by: equal, property: region, value: us}", "{by: highest, capability: main, property: space}"))
	}
	return fmt.Sprintf("    client: {type: Client, requirements: [store: {%s}]}\n  policies:\n"+
		"    - choice: {type: libretto.Selection, targets: [client], properties: {prefer: [%s]}}\n", demands, strings.Join(prefer, ", "))
}

// scan reads what a service of the team may see straight from the tables, and
// adds up the claims of the others itself.
func scan(t *testing.T, inv *Inventory, teamID, serviceID string) *plan.Scan {
	t.Helper()
	rows, err := store.All(t.Context(), inv.db, scanRow, `SELECT `+rowColumns+` FROM inventory_nodes n WHERE n.service_id = '' AND n.audience IN ('*', $1)`, teamID)
	check(t, err)
	var resources []*plan.Resource
	for _, r := range rows {
		r.allocated = nil
		check(t, inv.db.Each(t.Context(), func(from store.Row) error {
			var taken shares
			err := from.Scan(store.JSON(&taken))
			r.allocated = r.allocated.plus(taken)
			return err
		}, `SELECT amounts FROM inventory_claims WHERE node_id = $1 AND service_id <> $2`, r.id, serviceID))
		resource, err := inv.resource(t.Context(), r)
		check(t, err)
		for slot, taken := range resource.Allocated {
			if capacity, _ := plan.Amount(resource.Value(slot)); !plan.Fits(taken, capacity) {
				t.Fatalf("%s: %v of %v is allocated", r.name, taken, capacity)
			}
		}
		resources = append(resources, resource)
	}
	return plan.NewScan(resources)
}

// The index is asked between changes of every kind, so that it has to keep up with them.
func TestIndexedSelectionEqualsAPlainScan(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			ctx, d := t.Context(), dice{rand.New(rand.NewPCG(seed, 1))}
			inv, admin := open(t)
			teams := []string{authtest.Team(t, inv.db, "red").ID, authtest.Team(t, inv.db, "blue").ID}
			known := map[string]bool{}
			register := func(count int) error {
				nodes := ""
				for _, n := range d.Perm(250)[:count] {
					nodes += d.node(fmt.Sprint("n", n))
				}
				ids, err := inv.RegisterFile(ctx, admin, Owner{Team: d.pick(teams...), Shared: d.IntN(3) > 0}, "nodes.yaml", []byte(types+nodes))
				for _, id := range ids {
					known[id] = true
				}
				return err
			}
			for range 3 {
				check(t, register(150))
			}
			selected := 0
			for range 50 {
				// Each of these may be refused for the sake of a dependant, which changes nothing.
				id := d.pick(slices.Sorted(maps.Keys(known))...)
				_, _ = register(2), inv.ShareRegistered(ctx, admin, id, d.IntN(2) == 0)
				_ = inv.Unregister(ctx, admin, d.pick(slices.Sorted(maps.Keys(known))...))
				team := d.IntN(2)
				selected += compare(ctx, t, inv, teams[team], fmt.Sprint("service-", team, d.IntN(4)), d.client())
			}
			if selected < 100 {
				t.Errorf("only %d nodes were selected, which proves little", selected)
			}
		})
	}
}

// compare plans a service both ways, stores it, and returns how many nodes it selected.
func compare(ctx context.Context, t *testing.T, inv *Inventory, teamID, serviceID, client string) int {
	t.Helper()
	view, err := inv.ViewOf(ctx, teamID, serviceID)
	check(t, err)
	var texts []string
	var p *plan.Plan
	for _, from := range []plan.Inventory{scan(t, inv, teamID, serviceID), view} {
		p, err = plan.Make(ctx, plan.Request{Template: template(t, client), Inventory: from})
		check(t, err)
		text, err := json.Marshal(p.Selections)
		check(t, err)
		texts = append(texts, string(text))
	}
	if texts[0] != texts[1] {
		t.Fatalf("%s\nscan:  %s\nindex: %s", client, texts[0], texts[1])
	}
	holding, err := view.Hold(Holder{ID: serviceID, Name: serviceID}, p)
	check(t, err)
	check(t, inv.db.Write(ctx, func(tx *store.Tx) error { return holding.Store(ctx, tx) }))
	return len(p.Uses())
}

// With several blocks of rows, stored in no order, searches skip some and must lose nothing by it.
func TestLargeTablesAreSearchedInOrder(t *testing.T) {
	t.Parallel()
	ctx, d := t.Context(), dice{rand.New(rand.NewPCG(7, 1))}
	inv, admin := open(t)
	var nodes strings.Builder
	for i := range 3 * block {
		fmt.Fprintf(&nodes, "    n%d: {type: Store, properties: %s}\n", i, d.some("region", "price"))
	}
	ids, err := inv.RegisterFile(ctx, admin, Owner{}, "nodes.yaml", []byte(types+nodes.String()))
	check(t, err)
	for _, i := range d.Perm(block)[:40] { // which moves them to the end of the table
		check(t, inv.ShareRegistered(ctx, admin, ids[i], true))
	}
	all := scan(t, inv, admin.ID, "")
	for _, q := range []plan.Query{{}, {Prefer: []plan.Preference{{By: plan.Highest, Property: "price"}, {By: plan.Equal, Property: "region", Value: "us"}}}} {
		first := func(from plan.Inventory) (found []string) {
			for r, err := range from.Find(ctx, q) {
				check(t, err)
				if found = append(found, r.ID); len(found) == 300 {
					break
				}
			}
			return found
		}
		if got, want := first(inv.View(admin.ID)), first(all); !slices.Equal(got, want) {
			t.Errorf("%+v:\nindex: %v\nscan:  %v", q, got, want)
		}
	}
}
