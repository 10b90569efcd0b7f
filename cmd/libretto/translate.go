package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/target/heat"
	"libretto/internal/target/kubernetes"
	"libretto/internal/tosca"
)

func init() {
	register("translate", "Print a template or CSAR as a Heat template or as Kubernetes manifests.", &translateCmd{})
}

type translateCmd struct {
	planFlags
	To       string `help:"The kind of target: heat or kubernetes." enum:"heat,kubernetes" required:"" placeholder:"KIND"`
	Offer    string `help:"A YAML or JSON file that lists what the target has, such as flavors and images." placeholder:"FILE"`
	Files    string `help:"Also write the result into this folder, in parts where the target takes it better so." placeholder:"DIR"`
	Complete bool   `help:"Fail if anything is left out or still to be supplied, however small."`
}

func (c *translateCmd) Run(ctx context.Context) error {
	translation, err := c.translate(ctx)
	if err != nil {
		return wrongCallIfUnreadable(err)
	}
	if _, err := os.Stdout.Write(translation.Document); err != nil {
		return err
	}
	if err := c.writeFiles(translation); err != nil {
		return err
	}
	var result error
	var report strings.Builder
	for _, gap := range translation.Gaps {
		label := "warning"
		if gap.Severity == target.Unrealisable || c.Complete {
			label, result = "error", exitFailed
		}
		fmt.Fprintf(&report, "%s: %s\n", label, printable(gap.String()))
	}
	fmt.Fprint(os.Stderr, report.String())
	return result
}

func (c *translateCmd) translate(ctx context.Context) (*target.Translation, error) {
	var kind target.Kind = heat.Kind{}
	if c.To != kind.Name() {
		kind = kubernetes.Kind{}
	}
	offer, err := readAsJSON(c.Offer)
	if err != nil {
		return nil, err
	}
	req, err := c.request(ctx)
	if err != nil {
		return nil, err
	}
	// An input without a value is for the translation to make a parameter of, or to name.
	open, err := openInputs(req)
	if err != nil {
		return nil, err
	}
	req.Trial = len(open) > 0
	p, err := makePlan(ctx, req)
	if err != nil {
		return nil, err
	}
	printWarnings(p)
	if len(open) > 0 && len(p.Substitutions)+len(p.Selections) > 0 {
		fmt.Fprintln(os.Stderr, printable("warning: substitutes and existing nodes were chosen without values for "+strings.Join(open, ", ")))
	}
	return kind.Translate(target.Request{Plan: p, Offer: offer})
}

// openInputs names the required inputs that have no value. It refuses one that
// says how many nodes there are, which no parameter can do later.
func openInputs(req plan.Request) ([]string, error) {
	var open []string
	for name, def := range req.Template.Inputs.All() {
		if def.Required && def.Preset() == nil && req.Inputs[name] == nil {
			open = append(open, name)
		}
	}
	for _, node := range req.Template.Nodes.Values() {
		counts := []*tosca.Expr{node.Count}
		for _, requirement := range node.Requirements {
			counts = append(counts, requirement.Count)
		}
		for _, count := range counts {
			for call := range count.Calls() {
				if call.Func == "get_input" && slices.Contains(open, tosca.Format(call.Args[0].Value)) {
					return nil, fmt.Errorf("input %q needs a value, since a count of node %q depends on it; give it with --inputs", call.Args[0].Value, node.Name)
				}
			}
		}
	}
	return open, nil
}

func (c *translateCmd) writeFiles(t *target.Translation) error {
	if c.Files == "" {
		return nil
	}
	files := t.Files
	if len(files) == 0 {
		files = map[string][]byte{"main.yaml": t.Document}
	}
	if err := os.MkdirAll(c.Files, 0o755); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(c.Files, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func readAsJSON(name string) (json.RawMessage, error) {
	if name == "" {
		return nil, nil
	}
	source, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	data, err := tosca.ParseData(name, source)
	if err != nil {
		return nil, err
	}
	return json.Marshal(tosca.Plain(data))
}
