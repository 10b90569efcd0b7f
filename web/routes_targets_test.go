package web

import "libretto/internal/auth"

func init() {
	allow(auth.Consumer,
		"GET /services/:id/progress", "POST /services/:id/actions", "POST /api/v1/services/:id/actions/:action",
		"GET /api/v1/services/:id/translations/:kind", "GET /api/v1/items/:item/targets")
	allow(auth.Designer,
		"GET /services/:id/translations", "GET /services/:id/translations/:kind", "GET /services/:id/translations/:kind/download",
		"GET /drafts/:id/targets", "GET /drafts/:id/translations/:kind", "GET /drafts/:id/translations/:kind/download",
		"GET /items/:item/translations/:kind", "GET /items/:item/translations/:kind/download",
		"GET /api/v1/drafts/:id/targets", "GET /api/v1/drafts/:id/translations/:kind", "GET /api/v1/items/:item/translations/:kind")
	allow(auth.Admin,
		"GET /admin/targets", "GET /admin/targets/new", "POST /admin/targets/new", "GET /admin/targets/:name", "POST /admin/targets/:name",
		"POST /admin/targets/:name/test", "POST /admin/targets/:name/remove",
		"POST /admin/targets/:name/teams", "POST /admin/targets/:name/teams/withdraw",
		"GET /api/v1/targets", "POST /api/v1/targets", "GET /api/v1/targets/:name", "PUT /api/v1/targets/:name", "DELETE /api/v1/targets/:name",
		"POST /api/v1/targets/:name/test", "PUT /api/v1/targets/:name/teams/:team", "DELETE /api/v1/targets/:name/teams/:team")
}
