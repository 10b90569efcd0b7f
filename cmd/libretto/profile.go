package main

import (
	"context"
	"fmt"
	"os"

	"libretto/internal/target/kubernetes"
	"libretto/internal/target/kubernetes/profile"
)

func init() {
	register("profile", "Print a profile for the kinds of a Kubernetes cluster, or of CRD files.", &profileCmd{})
}

type profileCmd struct {
	Files      []string `arg:"" optional:"" name:"file" help:"Files with CustomResourceDefinitions, or OpenAPI v3 documents."`
	Kubeconfig string   `help:"Read the kinds of this cluster. Its credentials must be inline." placeholder:"FILE"`
	Kind       []string `help:"Take only this kind, Kind.group, group or group/version." placeholder:"KIND"`
	Name       string   `help:"The name by which templates import the profile." placeholder:"NAME"`
}

func (c *profileCmd) Run(ctx context.Context) error {
	if len(c.Files) == 0 && c.Kubeconfig == "" {
		fmt.Fprintln(os.Stderr, "libretto: name files with CustomResourceDefinitions, or a cluster with --kubeconfig")
		return exitWrongCall
	}
	api, err := c.read(ctx)
	if err != nil {
		return wrongCallIfUnreadable(err)
	}
	_, text, err := api.Generate(profile.Options{Name: c.Name, Kinds: c.Kind})
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(text)
	return err
}

func (c *profileCmd) read(ctx context.Context) (api *profile.API, err error) {
	api = &profile.API{}
	if c.Kubeconfig != "" {
		if api, err = c.readCluster(ctx); err != nil {
			return nil, err
		}
	}
	for _, name := range c.Files {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if err := api.Read(name, data); err != nil {
			return nil, err
		}
	}
	return api, nil
}

func (c *profileCmd) readCluster(ctx context.Context) (*profile.API, error) {
	kubeconfig, err := os.ReadFile(c.Kubeconfig)
	if err != nil {
		return nil, err
	}
	cluster, err := kubernetes.Connect(kubeconfig)
	if err != nil {
		return nil, err
	}
	api, missing, err := cluster.API(ctx)
	for _, group := range missing {
		fmt.Fprintf(os.Stderr, "warning: %s does not answer, and is left out\n", printable(group))
	}
	return api, err
}
