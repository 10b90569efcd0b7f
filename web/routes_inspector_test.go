package web

import "libretto/internal/auth"

func init() {
	allow(auth.Designer,
		"GET /drafts/:id/inspector", "POST /drafts/:id/inspector", "POST /drafts/:id/inspector/picker",
		"GET /drafts/:id/form", "POST /drafts/:id/form")
}
