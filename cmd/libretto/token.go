package main

import (
	"context"
	"fmt"

	"libretto/internal/auth"
	"libretto/internal/auth/account"
)

func init() { register("token", "Manage API tokens.", &tokenCmd{}) }

type tokenCmd struct {
	Add tokenAddCmd `cmd:"" help:"Print a new API token for a user."`
}

type tokenAddCmd struct {
	Name  string `arg:"" help:"The user as whom the token acts."`
	Label string `default:"Command line" help:"What the token is for."`
	Days  int    `help:"The days after which it expires. By default it does not."`
	dataFlags
}

func (c *tokenAddCmd) Run(ctx context.Context) error {
	return c.withUser(ctx, c.Name, func(accounts *account.Accounts, user account.User) error {
		token, err := accounts.AddToken(ctx, auth.System(), user.ID, c.Label, c.Days)
		if err == nil {
			fmt.Println(token)
		}
		return err
	})
}
