package web

import "libretto/internal/auth"

func init() {
	allow(auth.Designer,
		"GET /drafts/:id/live",
		"GET /api/v1/drafts", "POST /api/v1/drafts", "POST /api/v1/drafts/clone",
		"GET /api/v1/drafts/:id", "PUT /api/v1/drafts/:id", "DELETE /api/v1/drafts/:id",
		"GET /api/v1/drafts/:id/source", "GET /api/v1/drafts/:id/csar", "POST /api/v1/drafts/:id/edits", "POST /api/v1/drafts/:id/submit",
		"GET /api/v1/drafts/:id/history", "GET /api/v1/drafts/:id/compare", "GET /api/v1/drafts/:id/origin", "POST /api/v1/drafts/:id/merge",
	)
}
