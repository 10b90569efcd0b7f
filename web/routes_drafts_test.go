package web

import "libretto/internal/auth"

func init() {
	allow(auth.Designer,
		"GET /drafts", "GET /drafts/new", "POST /drafts", "POST /drafts/clone", "GET /drafts/:id/live",
		"GET /drafts/:id/export.yaml", "GET /drafts/:id/export.csar", "GET /drafts/:id/history", "POST /drafts/:id/restore",
		"GET /drafts/:id/origin", "POST /drafts/:id/merge", "GET /drafts/:id/settings", "POST /drafts/:id/settings", "POST /drafts/:id/delete",
		"GET /api/v1/drafts", "POST /api/v1/drafts", "POST /api/v1/drafts/clone",
		"GET /api/v1/drafts/:id", "PUT /api/v1/drafts/:id", "DELETE /api/v1/drafts/:id",
		"GET /api/v1/drafts/:id/source", "GET /api/v1/drafts/:id/csar", "POST /api/v1/drafts/:id/edits", "POST /api/v1/drafts/:id/submit",
		"GET /api/v1/drafts/:id/history", "GET /api/v1/drafts/:id/compare", "GET /api/v1/drafts/:id/origin", "POST /api/v1/drafts/:id/merge",
	)
}
