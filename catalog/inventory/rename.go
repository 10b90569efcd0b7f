package inventory

import (
	"context"
	"unicode/utf8"

	"libretto/internal/prose"
	"libretto/internal/store"
)

// nodeName returns what the inventory calls a node of a service's plan.
func nodeName(service, node string) string { return service + " / " + prose.Name(node) }

// Rename names the nodes of a service after its new name. The caller has checked that the actor may change that service.
func (*Inventory) Rename(ctx context.Context, tx *store.Tx, serviceID, old, name string) error {
	return tx.Exec(ctx, `UPDATE inventory_nodes SET name = CAST($1 AS TEXT) || SUBSTR(name, CAST($2 AS INTEGER)) WHERE service_id = $3 AND audience <> $4`,
		name, utf8.RuneCountInString(old)+1, serviceID, nobody)
}
