package web

import "libretto/internal/auth"

func init() {
	allow(auth.Admin,
		"GET /admin/webhooks", "GET /admin/webhooks/new", "POST /admin/webhooks", "GET /admin/webhooks/:webhook",
		"GET /admin/webhooks/:webhook/settings", "POST /admin/webhooks/:webhook/settings",
		"POST /admin/webhooks/:webhook/secret", "POST /admin/webhooks/:webhook/test", "POST /admin/webhooks/:webhook/remove",
		"POST /admin/webhooks/:webhook/deliveries/:delivery/redeliver",
		"GET /api/v1/webhooks", "POST /api/v1/webhooks",
		"GET /api/v1/webhooks/:webhook", "PUT /api/v1/webhooks/:webhook", "DELETE /api/v1/webhooks/:webhook",
		"POST /api/v1/webhooks/:webhook/secret", "POST /api/v1/webhooks/:webhook/test",
		"GET /api/v1/webhooks/:webhook/deliveries", "POST /api/v1/webhooks/:webhook/deliveries/:delivery/redeliver",
	)
}
