package main

import (
	"libretto/internal/auth"
	"libretto/internal/auth/sso"
)

// oidcFlags are sso.Config as flags. Mappings are parted by semicolons, since the names of LDAP groups hold commas.
type oidcFlags struct {
	Issuer       string        `placeholder:"URL" help:"The OpenID Connect provider through which people can sign in."`
	ClientID     string        `placeholder:"ID" help:"The portal's client id at the provider."`
	ClientSecret string        `placeholder:"SECRET" help:"Its secret, best given as a variable. A public client has none."`
	Label        string        `default:"single sign-on" placeholder:"TEXT" help:"What follows “Continue with” on the button (default: ${default})."`
	Scopes       []string      `name:"scope" placeholder:"SCOPE" help:"The scopes to ask for beside openid (default: profile, email and, if the provider has it, groups)."`
	GroupsClaim  string        `default:"groups" placeholder:"CLAIM" help:"The claim that lists a person's groups, or a path such as realm_access.roles (default: ${default})."`
	Roles        []sso.Mapping `name:"role" sep:";" placeholder:"GROUP=ROLE" help:"Give a group's members a role. Repeatable; the highest counts."`
	DefaultRole  auth.Role     `placeholder:"ROLE" help:"The least role of everyone whom the provider signs in. Without it, those in no such group are kept out."`
	Teams        []sso.Mapping `name:"team" sep:";" placeholder:"GROUP=TEAM" help:"Put a group's members in a team, created if need be. Repeatable."`
}

// Validate is called by kong.
func (f oidcFlags) Validate() error { return sso.Config(f).Check() }
