package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"

	"libretto/internal/auth"
	"libretto/internal/auth/account"
	"libretto/internal/store"
	"libretto/web"
)

func init() { register("user", "Manage users.", &userCmd{}) }

type userCmd struct {
	Add  userAddCmd  `cmd:"" help:"Add a user."`
	Link userLinkCmd `cmd:"" help:"Print a one-time link on which a user chooses a new password."`
}

type userAddCmd struct {
	Name          string   `arg:"" help:"The name with which they sign in."`
	Role          string   `required:"" enum:"consumer,designer,reviewer,admin" placeholder:"ROLE" help:"One of consumer, designer, reviewer and admin. Each may do all that the ones before it may."`
	Team          []string `sep:"none" placeholder:"NAME" help:"A team to put them in, created if need be. Repeatable."`
	PasswordStdin bool     `help:"Read their password from standard input. Otherwise a link is printed on which they choose one."`
	dataFlags
}

func (c *userAddCmd) Run(ctx context.Context) error {
	user := account.NewUser{Name: c.Name, Role: auth.Role(c.Role), Teams: c.Team}
	if c.PasswordStdin {
		lines := bufio.NewScanner(os.Stdin)
		if !lines.Scan() || lines.Text() == "" {
			return errors.New("there is no password on standard input")
		}
		user.Password = lines.Text()
	}
	return c.withStore(ctx, func(db *store.DB) error {
		accounts := account.New(db)
		for _, team := range c.Team {
			if err := accounts.EnsureTeam(ctx, auth.System(), team); err != nil {
				return err
			}
		}
		added, err := accounts.AddUser(ctx, auth.System(), user)
		if err != nil {
			return err
		}
		fmt.Printf("Added %s as %s.\n", added.Name, added.Role)
		if c.PasswordStdin {
			return nil
		}
		return printPasswordLink(ctx, accounts, added)
	})
}

type userLinkCmd struct {
	Name string `arg:"" help:"The user's name."`
	dataFlags
}

func (c *userLinkCmd) Run(ctx context.Context) error {
	return c.withUser(ctx, c.Name, func(accounts *account.Accounts, user account.User) error {
		return printPasswordLink(ctx, accounts, user)
	})
}

func printPasswordLink(ctx context.Context, accounts *account.Accounts, user account.User) error {
	secret, err := accounts.NewPasswordLink(ctx, auth.System(), user.ID)
	if err == nil {
		fmt.Printf("%s can choose a password, once, at this path of the portal: %s\n", user.Name, web.PasswordPath(secret))
	}
	return err
}

func (f dataFlags) withUser(ctx context.Context, name string, fn func(*account.Accounts, account.User) error) error {
	return f.withStore(ctx, func(db *store.DB) error {
		accounts := account.New(db)
		user, err := accounts.UserNamed(ctx, auth.System(), name)
		if err != nil {
			return fmt.Errorf("%s: %w", f.Data, err)
		}
		return fn(accounts, user)
	})
}
