package inventory

import (
	"fmt"
	"strings"
	"testing"

	"libretto/catalog/form"
	"libretto/internal/auth"
	"libretto/internal/auth/authtest"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/store"
)

func TestRegisterAndReplace(t *testing.T) {
	ctx := t.Context()
	inv, admin := open(t)
	member := authtest.User(t, inv.db, "dana", auth.Designer, authtest.Team(t, inv.db, "red"))
	if _, err := inv.Kind(ctx, member, "", "Database"); !fault.Is(err, fault.Forbidden) {
		t.Errorf("a designer may register: %v", err)
	}
	kind, err := inv.Kind(ctx, admin, "", "tosca.nodes.Database")
	check(t, err)

	r := Registration{Owner: Owner{Team: "green"}, Kind: kind, Values: Values(map[string]any{"port": "high"}, nil)}
	_, err = inv.Register(ctx, admin, r)
	for _, field := range []string{"name", "team", "properties.name", "properties.port"} {
		if fault.FieldsOf(err).Get(field) == "" {
			t.Errorf("no fault in %s: %v", field, err)
		}
	}

	r.Name, r.Team, r.Values = "Legacy", "red", Values(map[string]any{"name": "crm", "password": "hunter2"}, nil)
	id, err := inv.Register(ctx, admin, r)
	check(t, err)
	if _, err := inv.Register(ctx, admin, r); fault.FieldsOf(err).Get("name") == "" {
		t.Errorf("a second node of that name: %v", err)
	}
	r.ID, r.Values = id, Values(map[string]any{"name": "erp", "password": form.Mask}, nil)
	_, err = inv.Register(ctx, admin, r)
	check(t, err)

	node, err := inv.Node(ctx, member, id)
	check(t, err)
	kept, err := inv.FormValues(ctx, admin, id)
	check(t, err)
	stored, err := store.Value[string](ctx, inv.db, `SELECT body || secrets FROM inventory_nodes, inventory_registrations`)
	check(t, err)
	if got := fmt.Sprint(node.Properties, kept["properties"]); got != "map[name:erp password:********] map[name:erp password:hunter2]" || strings.Contains(stored, "hunter2") {
		t.Errorf("got %s, stored as %q", got, stored)
	}

	check(t, inv.Unregister(ctx, admin, id))
	if page, _, _ := inv.List(ctx, admin, Filter{}); len(page) != 0 {
		t.Errorf("still listed: %v", page)
	}
}

func TestKindsComeFromTheLibrary(t *testing.T) {
	inv, admin := open(t)
	for name, dialect := range map[string]string{"old.yaml": "tosca_simple_yaml_1_1", "new.yaml": "tosca_2_0", "example.racks": "tosca_2_0\nprofile: example.racks"} {
		source := "tosca_definitions_version: " + dialect + "\nnode_types:\n  Rack: {properties: {units: {type: integer}}}\n"
		_, err := inv.library.Add(t.Context(), admin, library.Upload{Name: name, FileName: "types.yaml", Data: []byte(source)})
		check(t, err)
		found, err := inv.Types(t.Context(), admin, name)
		check(t, err)
		if len(found) != 1 || found[0].Name != "Rack" {
			t.Errorf("%s has %v", name, found)
		}
	}
}

func TestBadFileRegistersNothing(t *testing.T) {
	inv, admin := open(t)
	_, err := inv.RegisterFile(t.Context(), admin, Owner{}, "nodes.yaml", []byte(types+"    a: {type: Store}\n    b: {type: Stor}\n"))
	if message := fault.FieldsOf(err).Get("file"); !strings.Contains(message, "nodes.yaml:") {
		t.Errorf("got %v", err)
	}
	if page, _, _ := inv.List(t.Context(), admin, Filter{}); len(page) != 0 {
		t.Errorf("registered: %v", page)
	}
}

func TestMatchesAreCountedForTheDesignersTeam(t *testing.T) {
	ctx := t.Context()
	inv, admin := open(t)
	designer := authtest.User(t, inv.db, "dana", auth.Designer)
	nodes := types + "    a: {type: Store, properties: {version: 9.6}}\n    b: {type: Store, properties: {version: 15.0}}\n    c: {type: Twin, properties: {version: 16.0}}\n"
	for _, team := range []string{"admin", "dana"} {
		_, err := inv.RegisterFile(ctx, admin, Owner{Team: team}, "nodes.yaml", []byte(nodes))
		check(t, err)
	}
	draft := template(t, `    client: {type: Client, requirements: [store: {node: Store, node_filter: {$greater_or_equal: [$get_property: [SELF, TARGET, version], "15.0"]}}]}`)
	found, err := inv.Matches(ctx, designer, draft, "client", "store")
	check(t, err)
	if len(found.Matches) != 2 || len(found.Misses) != 1 {
		t.Errorf("got %+v", found)
	}
}

func TestSecretsInAFileAreEncrypted(t *testing.T) {
	inv, admin := open(t)
	nodes := "    a: {type: Store, properties: {password: hunter2, label: {$concat: [x, $get_input: token]}}}\n  inputs: {token: {type: string, default: hunter3}}\n"
	ids, err := inv.RegisterFile(t.Context(), admin, Owner{}, "nodes.yaml", []byte(types+nodes))
	check(t, err)
	stored, err := store.Value[string](t.Context(), inv.db, `SELECT body || secrets FROM inventory_nodes, inventory_registrations`)
	check(t, err)
	kept, err := inv.FormValues(t.Context(), admin, ids[0])
	check(t, err)
	if got := fmt.Sprint(kept["properties"]); got != "map[label:xhunter3 password:hunter2]" || strings.Contains(stored, "hunter") {
		t.Errorf("got %s, stored as %q", got, stored)
	}
}
