package web

import "libretto/internal/auth"

func init() {
	allow(auth.Consumer,
		"GET /services", "GET /services.csv", "GET /services/:id", "GET /services/:id/parts",
		"GET /services/:id/history", "GET /services/:id/history/:number",
		"POST /services/:id/reveal", "POST /services/:id/sharing",
		"GET /services/:id/name", "POST /services/:id/name", "PUT /api/v1/services/:id/name",
		"GET /items/:item/order", "POST /items/:item/order",
		"GET /services/:id/change", "POST /services/:id/change",
		"GET /services/:id/upgrade", "POST /services/:id/upgrade",
		"GET /services/:id/rollback", "POST /services/:id/rollback",
		"GET /services/:id/refresh", "POST /services/:id/refresh",
		"GET /services/:id/remove", "POST /services/:id/remove",
		"GET /api/v1/services", "GET /api/v1/services.csv", "POST /api/v1/services", "POST /api/v1/services/preview",
		"GET /api/v1/services/:id", "DELETE /api/v1/services/:id",
		"POST /api/v1/services/:id/changes", "POST /api/v1/services/:id/changes/preview",
		"GET /api/v1/services/:id/revisions", "GET /api/v1/services/:id/revisions/:number",
		"POST /api/v1/services/:id/reveal", "PUT /api/v1/services/:id/sharing",
		"GET /api/v1/inventory", "GET /api/v1/inventory/:id")
	allow(auth.Designer,
		"GET /drafts/:id/order", "POST /drafts/:id/order",
		"GET /items/:item/services", "POST /items/:item/services", "GET /upgrades/:id", "POST /upgrades/:id",
		"GET /inventory", "GET /inventory/:id",
		"GET /api/v1/items/:item/services", "POST /api/v1/upgrades", "GET /api/v1/upgrades/:id",
		"GET /api/v1/upgrades/:id/services", "POST /api/v1/upgrades/:id/commands/:command")
	allow(auth.Admin,
		"GET /inventory/new", "POST /inventory/new", "GET /inventory/register", "POST /inventory/register",
		"GET /inventory/:id/edit", "POST /inventory/:id/edit", "POST /inventory/:id/sharing", "POST /inventory/:id/remove",
		"POST /api/v1/inventory", "PUT /api/v1/inventory/:id", "DELETE /api/v1/inventory/:id",
		"POST /api/v1/inventory/files", "PUT /api/v1/inventory/:id/sharing")
}
