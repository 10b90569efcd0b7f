// Package sso signs people in through an OpenID Connect provider, by the
// authorization code flow with PKCE, and turns their groups into a role and teams.
package sso

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"libretto/internal/auth"
	"libretto/internal/auth/account"
)

// Config is what an operator says about the provider. Without an issuer there is no single sign-on.
type Config struct {
	Issuer       string
	ClientID     string
	ClientSecret string // "" for a public client
	Label        string // what people call the provider
	Scopes       []string
	GroupsClaim  string
	Roles        []Mapping
	DefaultRole  auth.Role // of those whose groups give them none; "" keeps them out
	Teams        []Mapping
}

// A Mapping gives the members of a group a role or a team.
type Mapping struct{ Group, To string }

// UnmarshalText reads GROUP=TO. The last sign parts them, since the names of LDAP groups hold others.
func (m *Mapping) UnmarshalText(text []byte) error {
	pair := string(text)
	if i := strings.LastIndexByte(pair, '='); i >= 0 {
		m.Group, m.To = strings.TrimSpace(pair[:i]), strings.TrimSpace(pair[i+1:])
	}
	if m.Group == "" || m.To == "" {
		return fmt.Errorf("%q is not a group, an equals sign, and what its members get", pair)
	}
	return nil
}

// Check returns what is wrong with the configuration, in the words of the flags.
func (c Config) Check() error {
	switch {
	case c.Issuer == "" && c.ClientID == "" && len(c.Roles)+len(c.Teams) == 0:
		return nil
	case !isSecure(c.Issuer):
		return errors.New("--oidc-issuer must be the provider's https:// address")
	case c.ClientID == "":
		return errors.New("--oidc-issuer needs --oidc-client-id")
	case len(c.Roles) == 0 && c.DefaultRole == "":
		return errors.New("nobody could sign in through the provider: give --oidc-role GROUP=ROLE, or --oidc-default-role")
	case c.DefaultRole != "" && !slices.Contains(auth.Roles, c.DefaultRole):
		return errors.New("--oidc-default-role must be consumer, designer, reviewer or admin")
	}
	for _, m := range c.Roles {
		if !slices.Contains(auth.Roles, auth.Role(m.To)) {
			return fmt.Errorf("--oidc-role %s=%s: the role must be consumer, designer, reviewer or admin", m.Group, m.To)
		}
	}
	for _, m := range c.Teams {
		if account.CheckName(m.To) != nil {
			return fmt.Errorf("--oidc-team %s=%s: the team's name is too long, or holds invisible characters", m.Group, m.To)
		}
	}
	return nil
}

// isSecure allows plain HTTP only where it does not leave the machine.
func isSecure(issuer string) bool {
	u, err := url.Parse(issuer)
	if err != nil || u.Host == "" {
		return false
	}
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (address.IsLoopback() || u.Hostname() == "localhost")
}

// access returns the highest role and all the teams that the groups give.
func (c Config) access(groups []string) (role auth.Role, teams []string) {
	role = c.DefaultRole
	for _, m := range c.Roles {
		if slices.Contains(groups, m.Group) && slices.Index(auth.Roles, auth.Role(m.To)) > slices.Index(auth.Roles, role) {
			role = auth.Role(m.To)
		}
	}
	for _, m := range c.Teams {
		if slices.Contains(groups, m.Group) {
			teams = append(teams, m.To)
		}
	}
	return role, teams
}
