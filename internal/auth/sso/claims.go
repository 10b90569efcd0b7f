package sso

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"libretto/internal/auth/account"
	"libretto/internal/fault"
)

// claims are what a provider says of a person.
type claims map[string]any

// find returns a claim by its name or, failing that, by a path such as realm_access.roles.
func (c claims) find(name string) any {
	if value, ok := c[name]; ok {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	if inner, ok := c[first].(map[string]any); ok {
		return claims(inner).find(rest)
	}
	return nil
}

// texts reads a list of strings. Some providers send a list of one as the string alone.
func texts(values ...any) []string {
	var all []string
	for _, value := range values {
		switch value := value.(type) {
		case string:
			all = append(all, value)
		case []any:
			all = append(all, texts(value...)...)
		}
	}
	return all
}

// verified returns the claims of the ID token, after the checks of OpenID Connect Core 3.1.3.7.
func (p *Provider) verified(ctx context.Context, server *oidc.Provider, tokens *oauth2.Token, nonce string) (claims, error) {
	raw, ok := tokens.Extra("id_token").(string)
	if !ok {
		return nil, errors.New("the answer has no ID token")
	}
	token, err := server.Verifier(&oidc.Config{ClientID: p.config.ClientID}).Verify(ctx, raw)
	if err != nil {
		return nil, err
	}
	var said claims
	if err := token.Claims(&said); err != nil {
		return nil, err
	}
	switch party := said["azp"]; {
	case token.Nonce != nonce:
		return nil, errors.New("the ID token has the nonce of another sign-in")
	case token.Subject == "":
		return nil, errors.New("the ID token has no subject")
	case (party != nil || len(token.Audience) > 1) && party != p.config.ClientID:
		return nil, errors.New("the ID token was issued to another client")
	}
	return said, nil
}

// complete adds what the UserInfo endpoint says, if the ID token lacks the name or the groups.
func (p *Provider) complete(ctx context.Context, server *oidc.Provider, tokens *oauth2.Token, said claims) (claims, error) {
	hasName := said["preferred_username"] != nil || said["email"] != nil
	if hasName && !p.lacksGroups(said) || server.UserInfoEndpoint() == "" {
		return said, nil
	}
	info, err := server.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return nil, fmt.Errorf("ask the UserInfo endpoint: %w", err)
	}
	if info.Subject != said["sub"] {
		return nil, errors.New("the UserInfo endpoint speaks of another subject")
	}
	var all claims
	if err := info.Claims(&all); err != nil {
		return nil, err
	}
	maps.DeleteFunc(said, func(_ string, value any) bool { return value == nil })
	maps.Copy(all, said)
	return all, nil
}

func (p *Provider) lacksGroups(said claims) bool {
	return len(p.config.Roles)+len(p.config.Teams) > 0 && said.find(p.config.GroupsClaim) == nil
}

func (p *Provider) identity(said claims) (account.Identity, error) {
	// Taking these for no groups would strip people of their access.
	if p.lacksGroups(said) && said.find("_claim_names."+p.config.GroupsClaim) != nil {
		return account.Identity{}, fault.New(fault.Forbidden,
			"You are in so many groups that the provider has left them out. Ask an administrator to have it send only those that Libretto needs.")
	}
	subject, _ := said["sub"].(string)
	who := account.Identity{
		Issuer: p.config.Issuer, Subject: subject,
		Names:  texts(said["preferred_username"], said["email"], said["name"], subject),
		Groups: texts(said.find(p.config.GroupsClaim)),
	}
	who.Role, who.Teams = p.config.access(who.Groups)
	return who, nil
}
