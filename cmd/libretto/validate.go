package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"libretto/internal/tosca"
)

func init() { register("validate", "Check templates or CSARs.", &validateCmd{}) }

type validateCmd struct {
	Files  []string `arg:"" name:"file" help:"A template or a CSAR."`
	Strict bool     `help:"Reject all that the specification rejects, even where the meaning is clear."`
	Format string   `help:"How to print problems: text or json." enum:"text,json" default:"text"`
	sourceFlags
}

// A verdict is one file's entry in the JSON output.
type verdict struct {
	File     string          `json:"file"`
	Valid    bool            `json:"valid"`
	Problems []tosca.Problem `json:"problems"`
}

func (c *validateCmd) Run(context.Context) error {
	out := bufio.NewWriter(os.Stdout)
	verdicts := []verdict{}
	var status exitCode
	for _, name := range c.Files {
		t, err := c.check(name, c.Strict)
		if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
			fmt.Fprintln(os.Stderr, "libretto:", err)
			status = exitWrongCall
			continue
		}
		if err != nil {
			t = &tosca.Template{Problems: []tosca.Problem{
				{Severity: tosca.Error, Code: tosca.CodeArchive, File: name, Line: 1, Column: 1, Message: err.Error()}}}
		}
		if !t.Valid() {
			status = max(status, exitFailed)
		}
		if c.Format == "json" {
			verdicts = append(verdicts, verdict{name, t.Valid(), append([]tosca.Problem{}, t.Problems...)})
		} else {
			printVerdict(out, name, t)
		}
	}
	if c.Format == "json" {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(verdicts); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil || status == 0 {
		return err
	}
	return status
}

func printVerdict(w io.Writer, name string, t *tosca.Template) {
	printProblems(w, t, t.Problems)
	count := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprintf("%d %s", n, noun)
	}
	failures := len(t.Errors())
	summary := "valid"
	if failures > 0 {
		summary = "invalid, " + count(failures, "error")
	}
	if warnings := len(t.Problems) - failures; warnings > 0 {
		summary += ", " + count(warnings, "warning")
	}
	fmt.Fprintf(w, "%s: %s\n", printable(name), summary)
}
