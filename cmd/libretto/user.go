package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"libretto/internal/auth"
	"libretto/internal/auth/account"
	"libretto/internal/store"
	"libretto/web"
)

func init() { register("user", "Manage users.", &userCmd{}) }

type userCmd struct {
	Add     userAddCmd     `cmd:"" help:"Add a user."`
	List    userListCmd    `cmd:"" help:"List the users."`
	Link    userLinkCmd    `cmd:"" help:"Reset a password: print a one-time link on which the user chooses a new one."`
	Disable userDisableCmd `cmd:"" help:"End a user's access at once, and revoke their tokens."`
	Enable  userEnableCmd  `cmd:"" help:"Let a disabled user sign in again."`
}

type userAddCmd struct {
	Name          string   `arg:"" help:"The name with which they sign in."`
	Role          string   `required:"" enum:"consumer,designer,reviewer,admin" placeholder:"ROLE" help:"One of consumer, designer, reviewer and admin. Each may do all that the ones before it may."`
	Team          []string `sep:"none" placeholder:"NAME" help:"A team to put them in, created if need be. Repeatable."`
	PasswordStdin bool     `help:"Read their password from standard input. Otherwise a link is printed on which they choose one."`
	linkFlags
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
		fmt.Printf("Added %s as %s to %s.\n", added.Name, added.Role, db)
		if c.PasswordStdin {
			return nil
		}
		return c.printPasswordLink(ctx, accounts, added)
	})
}

type userListCmd struct{ dataFlags }

func (c *userListCmd) Run(ctx context.Context) error {
	return c.withInstallation(ctx, func(db *store.DB) error {
		users, err := account.New(db).Users(ctx, auth.System())
		if err != nil {
			return err
		}
		rows := [][]string{{"NAME", "ROLE", "SIGN-IN", "STATE", "TEAMS"}}
		for _, user := range users {
			signIn, state := "none", "active"
			if user.Provided() {
				signIn = "provider"
			} else if user.HasPassword {
				signIn = "password"
			}
			if user.Disabled {
				state = "disabled"
			} else if user.Lapsed() {
				state = "lapsed"
			}
			rows = append(rows, []string{user.Name, string(user.Role), signIn, state, auth.TeamNames(user.Teams)})
		}
		return printTable(rows)
	})
}

func printTable(rows [][]string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

// userArgs name a user of an installation.
type userArgs struct {
	Name string `arg:"" help:"The user's name."`
	dataFlags
}

func (a userArgs) withUser(ctx context.Context, fn func(*account.Accounts, account.User) error) error {
	return a.withInstallation(ctx, func(db *store.DB) error {
		accounts := account.New(db)
		user, err := accounts.UserNamed(ctx, auth.System(), a.Name)
		if err != nil {
			return fmt.Errorf("%w See “libretto user list”, and check --data or --database.", err) //nolint:staticcheck // goes on from a sentence
		}
		return fn(accounts, user)
	})
}

type userLinkCmd struct {
	userArgs
	linkFlags
}

func (c *userLinkCmd) Run(ctx context.Context) error {
	return c.withUser(ctx, func(accounts *account.Accounts, user account.User) error {
		return c.printPasswordLink(ctx, accounts, user)
	})
}

type linkFlags struct {
	URL web.Origin `placeholder:"URL" help:"The portal's address, with which the link begins."`
}

func (f linkFlags) printPasswordLink(ctx context.Context, accounts *account.Accounts, user account.User) error {
	secret, err := accounts.NewPasswordLink(ctx, auth.System(), user.ID)
	if err != nil {
		return err
	}
	where := "this path of the portal: "
	if f.URL != "" {
		where = string(f.URL)
	}
	fmt.Printf("%s can choose a password, once, at %s%s\n", user.Name, where, web.PasswordPath(secret))
	return nil
}

type userDisableCmd struct{ userArgs }

func (c *userDisableCmd) Run(ctx context.Context) error {
	return c.setDisabled(ctx, true, "is disabled, signed out, and has no tokens left.")
}

type userEnableCmd struct{ userArgs }

func (c *userEnableCmd) Run(ctx context.Context) error {
	return c.setDisabled(ctx, false, "is enabled.")
}

func (a userArgs) setDisabled(ctx context.Context, disabled bool, result string) error {
	return a.withUser(ctx, func(accounts *account.Accounts, user account.User) error {
		_, err := accounts.SetDisabled(ctx, auth.System(), user.ID, disabled)
		if err == nil {
			fmt.Println(user.Name, result)
		}
		return err
	})
}
