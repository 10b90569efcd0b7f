// Libretto is a portal in which TOSCA templates are designed, published and
// ordered, and a command line that checks and plans them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"libretto/internal/fault"
)

// version is set when a release is linked.
var version = "development"

// A command is an option of kong's that knows its name.
type command struct {
	kong.Option
	name string
}

// commands is filled by the file of each command.
var commands []command

// register adds a command: a struct of flags with the method Run(context.Context) error.
func register(name, help string, flags any) {
	commands = append(commands, command{kong.DynamicCommand(name, help, "", flags), name})
}

// offered returns the command that args name, or else all. Reading the flags of every command would take a tenth of a short one's time.
func offered(args []string) (options []kong.Option) {
	for _, c := range commands {
		if len(args) > 0 && c.name == args[0] {
			return []kong.Option{c.Option}
		}
		options = append(options, c.Option)
	}
	return options
}

// exitCode is the error of a command that has said all that there is to say.
type exitCode int

// The statuses other than success.
const (
	exitFailed    exitCode = 1
	exitWrongCall exitCode = 2
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func main() {
	postponeFirstCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	err := run(ctx, os.Args[1:])
	if err == nil {
		return
	}
	code, silent := errors.AsType[exitCode](err)
	if !silent {
		if ctx.Err() != nil && errors.Is(err, context.Canceled) {
			err = errors.New("interrupted before it was done; run it again")
		}
		fmt.Fprintln(os.Stderr, "libretto:", describe(err))
		code = exitFailed
	}
	os.Exit(int(code))
}

// describe leaves out the name of a form's field, which means nothing on the command line.
func describe(err error) string {
	if fields := fault.FieldsOf(err); len(fields) == 1 && errors.Unwrap(err) == nil {
		return fields[0].Message
	}
	return err.Error()
}

func run(ctx context.Context, args []string) error {
	var flags struct {
		Version kong.VersionFlag `help:"Print the version." env:"-"`
	}
	parser, err := kong.New(&flags, append([]kong.Option{
		kong.Name("libretto"),
		kong.Description("Design TOSCA templates, publish them to a catalog, and order from it."),
		kong.Vars{"version": version},
		kong.DefaultEnvars("LIBRETTO"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
	}, offered(args)...)...)
	if err != nil {
		return err
	}
	called, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "libretto: %v\nRun \"libretto --help\" to see how to call it.\n", err)
		return exitWrongCall
	}
	return called.Run()
}
