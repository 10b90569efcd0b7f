package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"libretto/internal/auth"
	"libretto/internal/auth/account"
)

func init() { register("token", "Manage API tokens.", &tokenCmd{}) }

type tokenCmd struct {
	Add    tokenAddCmd    `cmd:"" help:"Print a new API token for a user."`
	List   tokenListCmd   `cmd:"" help:"List a user's API tokens."`
	Revoke tokenRevokeCmd `cmd:"" help:"Revoke one of a user's API tokens."`
}

type tokenAddCmd struct {
	userArgs
	Label string `default:"Command line" help:"What the token is for."`
	Days  *int   `placeholder:"DAYS" help:"The days after which it expires: by default 90, and with 0 never."`
}

func (c *tokenAddCmd) Run(ctx context.Context) error {
	return c.withUser(ctx, func(accounts *account.Accounts, user account.User) error {
		token, err := accounts.AddToken(ctx, auth.System(), user.ID, c.Label, *cmp.Or(c.Days, new(account.DefaultTokenDays)))
		if err == nil {
			fmt.Println(token)
		}
		return err
	})
}

type tokenListCmd struct{ userArgs }

func (c *tokenListCmd) Run(ctx context.Context) error {
	return c.withUser(ctx, func(accounts *account.Accounts, user account.User) error {
		tokens, err := accounts.Tokens(ctx, auth.System(), user.ID)
		if err != nil {
			return err
		}
		rows := [][]string{{"ID", "CREATED", "EXPIRES", "LABEL"}}
		for _, token := range tokens {
			expires := "never"
			if token.Expired() {
				expires = "expired"
			} else if token.ExpiresAt != nil {
				expires = token.ExpiresAt.Format(time.DateOnly)
			}
			rows = append(rows, []string{token.ID, token.CreatedAt.Format(time.DateOnly), expires, token.Label})
		}
		return printTable(rows)
	})
}

type tokenRevokeCmd struct {
	userArgs
	ID string `arg:"" help:"The token's id, as “token list” shows it."`
}

func (c *tokenRevokeCmd) Run(ctx context.Context) error {
	return c.withUser(ctx, func(accounts *account.Accounts, user account.User) error {
		err := accounts.RevokeToken(ctx, auth.System(), user.ID, c.ID)
		if err == nil {
			fmt.Println("The token is revoked.")
		}
		return err
	})
}
