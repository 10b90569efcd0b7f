package targets

import (
	"context"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/target/kubernetes/profile"
	"libretto/internal/tosca"
)

// ProfileRequest says what to generate a Kubernetes profile from.
type ProfileRequest struct {
	Cluster string   `query:"cluster" doc:"A Kubernetes target of one of your teams, to read the kinds from."`
	Kinds   []string `query:"kinds" doc:"The kinds or groups to take. By default all."`
	Name    string   `query:"name" doc:"The name by which templates import the profile."`
	Replace bool     `query:"replace" doc:"Whether it may take the place of another profile with this name."`
}

// Definitions is a file of CustomResourceDefinitions.
type Definitions struct {
	Name string
	Data []byte
}

// AddProfile generates a profile, and adds it to a library. It also names the cluster's groups that did not answer.
func (ts *Targets) AddProfile(ctx context.Context, actor auth.Actor, to *library.Library, req ProfileRequest, files []Definitions) (entry library.Entry, missing []string, err error) {
	api := &profile.API{}
	switch {
	case req.Cluster != "":
		if api, missing, err = ts.clusterAPI(ctx, actor, req.Cluster); err != nil {
			return entry, nil, err
		}
	case len(files) == 0:
		return entry, nil, fault.InField("files", "Choose files with CustomResourceDefinitions, or a cluster.")
	}
	for _, file := range files {
		if err := api.Read(file.Name, file.Data); err != nil {
			return entry, nil, fault.InField("files", "%s", fault.Message(err))
		}
	}
	name, text, err := api.Generate(profile.Options{Name: req.Name, Kinds: req.Kinds})
	if err != nil {
		return entry, nil, err
	}
	if name == tosca.KubernetesProfile {
		return entry, nil, fault.InField("name", "This is the name of the built-in profile. Choose another.")
	}
	entry, err = to.Add(ctx, actor, library.Upload{Name: name, FileName: "profile.yaml", Data: text, Replace: req.Replace})
	return entry, missing, err
}
