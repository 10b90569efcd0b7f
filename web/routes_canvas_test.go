package web

import "libretto/internal/auth"

func init() {
	allow(auth.Designer,
		"GET /drafts/:id",
		"GET /drafts/:id/picture.svg",
		"GET /drafts/:id/palette",
		"GET /drafts/:id/palette/:item",
		"GET /drafts/:id/verdicts",
		"GET /drafts/:id/completions",
	)
}
