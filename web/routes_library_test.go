package web

import "libretto/internal/auth"

func init() {
	allow(auth.Designer,
		"GET /library", "GET /library/types/:source/:kind/:name", "GET /library/upload",
		"GET /library/kubernetes", "POST /library/kubernetes", "POST /api/v1/library/kubernetes",
		"GET /library/files", "POST /library/files",
		"GET /library/files/:id", "GET /library/files/:id/download", "POST /library/files/:id/remove",
		"GET /api/v1/library/files", "POST /api/v1/library/files",
		"GET /api/v1/library/files/:id", "DELETE /api/v1/library/files/:id",
		"GET /api/v1/library/types", "GET /api/v1/library/types/:source/:kind/:name",
	)
	allow(auth.Admin, "GET /api/v1/library/hosts", "PUT /api/v1/library/hosts/:host", "DELETE /api/v1/library/hosts/:host")
}
