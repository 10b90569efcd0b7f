package web

import "libretto/internal/auth"

func init() {
	const version = "/api/v1/items/:item/versions/:version"
	allow(auth.Consumer,
		"GET /catalog", "GET /items/:item", "GET /items/:item/icon",
		"GET /api/v1/items", "GET /api/v1/items/:item", "GET /api/v1/items/:item/form",
	)
	allow(auth.Designer,
		"GET /items/:item/export.csar", "GET /items/:item/settings", "POST /items/:item/settings", "POST /items/:item/versions",
		"GET /reviews", "GET /reviews/:item/:version", "POST /reviews/:item/:version", "GET /reviews/:item/:version/text",
		"GET /reviews/:item/:version/form", "POST /reviews/:item/:version/form",
		"GET /drafts/:id/submit", "POST /drafts/:id/submit", "GET /api/v1/drafts/:id/proposal",
		"GET /families", "GET /families/:item", "POST /families/:item", "GET /items/:item/originals", "POST /items/:item/originals",
		"GET /api/v1/families", "POST /api/v1/families/merge", "POST /api/v1/items/:item/originals",
		"PUT /api/v1/items/:item/visibility", "GET /api/v1/reviews", "GET "+version, "POST "+version+"/withdraw",
		"POST "+version+"/comment", "POST "+version+"/deprecate", "POST "+version+"/retire", "POST "+version+"/reinstate",
	)
	allow(auth.Reviewer, "POST "+version+"/approve", "POST "+version+"/request-changes")
}
