package web

import "libretto/internal/auth"

func init() {
	allow(anyone,
		"GET /healthz", "GET /readyz",
		"GET /static/*",
		"GET /api/v1/openapi.json",
		"GET /sign-in", "POST /sign-in", "POST /sign-out",
		"GET /sign-in/oidc", "GET /sign-in/oidc/callback",
		"GET /setup/:secret", "POST /setup/:secret",
		"GET /password/:secret", "POST /password/:secret",
	)
	allow(auth.Consumer,
		"GET /",
		"GET /account", "POST /account/password", "POST /account/tokens", "POST /account/tokens/:token/revoke",
		"GET /api/v1/me",
		"GET /api/v1/users/:user/tokens", "POST /api/v1/users/:user/tokens", "DELETE /api/v1/users/:user/tokens/:token",
	)
	allow(auth.Admin,
		"GET /metrics", "GET /admin", "GET /admin/audit",
		"GET /admin/users", "GET /admin/users/new", "POST /admin/users",
		"GET /admin/users/:user", "POST /admin/users/:user", "POST /admin/users/:user/link",
		"POST /admin/users/:user/tokens/:token/revoke",
		"GET /admin/teams", "POST /admin/teams", "GET /admin/teams/:team", "POST /admin/teams/:team",
		"POST /admin/teams/:team/members", "POST /admin/teams/:team/remove",
		"GET /admin/hosts", "POST /admin/hosts", "POST /admin/hosts/remove",
		"GET /api/v1/audit",
		"GET /api/v1/users", "POST /api/v1/users", "PUT /api/v1/users/:user", "POST /api/v1/users/:user/password-link",
		"GET /api/v1/teams", "POST /api/v1/teams", "DELETE /api/v1/teams/:team",
	)
}
