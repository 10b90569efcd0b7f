package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"libretto/catalog/form"
	"libretto/internal/plan"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
	"libretto/internal/tosca/local"
)

func init() { register("plan", "Print the plan of a template or CSAR as JSON.", &planCmd{}) }

type planCmd struct {
	planFlags
	ShowSecrets bool `help:"Print secrets, and what is computed from them, unmasked."`
}

// planFlags say what to plan.
type planFlags struct {
	File        string   `arg:"" help:"A template or a CSAR."`
	Inputs      string   `help:"A YAML or JSON file with the values of the inputs." placeholder:"FILE"`
	Inventory   string   `help:"A template whose nodes count as existing." placeholder:"FILE"`
	Substitutes []string `help:"A folder in which substituting templates are looked up, at any depth." placeholder:"DIR" sep:"none"`
	sourceFlags
}

func (c *planCmd) Run(ctx context.Context) error {
	req, err := c.request(ctx)
	if err != nil {
		return wrongCallIfUnreadable(err)
	}
	p, err := makePlan(ctx, req)
	if err != nil {
		return err
	}
	printWarnings(p)
	if c.ShowSecrets {
		p.Reveal()
	}
	encoder := json.NewEncoder(os.Stdout)
	// A large plan is for programs, and indenting it takes longer than making it.
	if len(p.Nodes) < 1000 {
		encoder.SetIndent("", "  ")
	}
	encoder.SetEscapeHTML(false)
	return encoder.Encode(p)
}

func wrongCallIfUnreadable(err error) error {
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		fmt.Fprintln(os.Stderr, "libretto:", err)
		return exitWrongCall
	}
	return err
}

func printWarnings(p *plan.Plan) {
	for _, warning := range p.Warnings {
		warning.Message = "warning: " + warning.Message
		fmt.Fprintln(os.Stderr, printable(warning.String()))
	}
	for _, s := range p.Selections {
		if s.State == plan.Waiting {
			fmt.Fprintln(os.Stderr, printable(fmt.Sprintf("warning: %s waits for a %s. %s", s.Key, s.Wants, s.Reason)))
		}
	}
}

func (f *planFlags) request(ctx context.Context) (plan.Request, error) {
	var req plan.Request
	var err error
	if req.Template, err = f.checkValid(f.File); err != nil {
		return req, err
	}
	if req.Inputs, err = f.readInputs(req.Template); err != nil {
		return req, err
	}
	if req.Substitutes, err = f.findSubstitutes(req.Template); err != nil {
		return req, err
	}
	if f.Inventory != "" {
		existing, err := f.checkValid(f.Inventory)
		if err != nil {
			return req, err
		}
		// As a trial, since what these nodes need in their turn is not our concern.
		p, err := makePlan(ctx, plan.Request{Template: existing, Substitutes: req.Substitutes, Trial: true})
		if err != nil {
			return req, err
		}
		req.Inventory = plan.NewScan(p.Resources(func(node string) string { return node }))
	}
	return req, nil
}

func makePlan(ctx context.Context, req plan.Request) (*plan.Plan, error) {
	req.Secret = form.New(req.Template).HoldsSecret
	p, err := plan.Make(ctx, req)
	failure, ok := errors.AsType[*plan.Error](err)
	if !ok {
		return p, err
	}
	for _, problem := range failure.Problems {
		fmt.Fprintln(os.Stderr, printable(problem.String()))
	}
	return nil, exitFailed
}

// checkValid prints the errors of a template that has any. Its warnings are left to "validate".
func (f *planFlags) checkValid(name string) (*tosca.Template, error) {
	t, err := f.check(name, false)
	if err == nil && !t.Valid() {
		printProblems(os.Stderr, t, t.Errors())
		return nil, exitFailed
	}
	return t, err
}

func (f *planFlags) readInputs(t *tosca.Template) (map[string]any, error) {
	if f.Inputs == "" {
		return map[string]any{}, nil
	}
	source, err := os.ReadFile(f.Inputs)
	if err != nil {
		return nil, err
	}
	data, err := tosca.ParseData(f.Inputs, source)
	if err != nil {
		return nil, err
	}
	inputs, ok := data.(map[string]any)
	if !ok && data != nil {
		return nil, fmt.Errorf("%s must map the names of inputs to their values", f.Inputs)
	}
	// An empty value does not meet a required input.
	maps.DeleteFunc(inputs, func(name string, v any) bool {
		def := t.Inputs.Get(name)
		return v == nil && def != nil && def.Required
	})
	return inputs, nil
}

// findSubstitutes returns those that the planned CSAR offers, then those of the folders.
func (f *planFlags) findSubstitutes(t *tosca.Template) ([]plan.Substitute, error) {
	abstract := func(n *tosca.Node) bool { return slices.Contains(n.Directives, tosca.Substitute) }
	var found []plan.Substitute
	if slices.ContainsFunc(t.Nodes.Values(), abstract) {
		bundle, err := local.Open(f.File)
		if err != nil {
			return nil, err
		}
		for _, bundle.Entry = range csar.OtherDefinitions(bundle) {
			found = f.appendSubstitute(found, bundle.Entry, bundle)
		}
	}
	for _, dir := range f.Substitutes {
		// The slash makes the walk enter a folder that is a link.
		root := dir
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			root += string(filepath.Separator)
		}
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || !mayHoldTemplate(path) {
				return err
			}
			bundle, err := local.Open(path)
			if err != nil {
				fmt.Fprintln(os.Stderr, printable(fmt.Sprintf("warning: %s is left out of the substitutes: %v", path, err)))
				return nil
			}
			name, err := filepath.Rel(dir, path)
			if err != nil || name == "." {
				name = entry.Name()
			}
			found = f.appendSubstitute(found, filepath.ToSlash(name), bundle)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func mayHoldTemplate(path string) bool {
	archives := []string{".csar", ".zip", ".tar", ".tgz", ".gz"}
	return csar.IsYAML(path) || slices.Contains(archives, strings.ToLower(filepath.Ext(path)))
}

func (f *planFlags) appendSubstitute(list []plan.Substitute, name string, bundle tosca.Bundle) []plan.Substitute {
	// A folder may also hold large profiles, and files that are not TOSCA at all.
	if source, loaded := bundle.Files[bundle.Entry]; loaded && !bytes.Contains(source, []byte("substitution_mappings")) {
		return list
	}
	resolver := f.resolver()
	t := tosca.Check(bundle, tosca.Options{Resolver: resolver, Cache: f.cache})
	switch {
	case !t.Valid():
		fmt.Fprintln(os.Stderr, printable("warning: "+name+" is left out of the substitutes: "+t.Errors()[0].String()))
	case t.Substitution != nil:
		list = append(list, plan.Substitute{Source: plan.Source{Name: name, Version: t.Metadata.Get("template_version").Text()}, Template: t})
	}
	return list
}
