// Package kubernetes translates plans into Kubernetes manifests, and applies them to a cluster.
//
// A translation names every object first, so that any value can refer to any name. It then builds
// each object from its node, lets the relationships wire the objects together, and last moves
// secrets out of the workloads into Secret objects.
package kubernetes

import (
	"encoding/json"
	"fmt"

	exactjson "k8s.io/apimachinery/pkg/util/json"

	"libretto/internal/target"
)

// The marks on what Libretto makes.
const (
	// serviceLabel holds the id of the service. Controllers copy labels to objects of their own, and
	// people copy whole objects, so an object is owned only if objectAnnotation also names that very object.
	serviceLabel     = "libretto/service"
	objectAnnotation = "libretto/object"
	nodeAnnotation   = "libretto/node"
	nameAnnotation   = "libretto/service-name"
	// Selectors match the pods of one workload by podsLabel, and those of one service by podsOfLabel.
	podsLabel   = "libretto/pods"
	podsOfLabel = "libretto/pods-of"
	// appliedAnnotation is the digest of what was last applied.
	appliedAnnotation = "libretto/applied"
	// settingsAnnotation changes with the ConfigMaps and Secrets that pods read, so that they restart.
	settingsAnnotation = "libretto/settings"
)

// Kind is the Kubernetes kind of target.
type Kind struct{}

// Name implements target.Kind.
func (Kind) Name() string { return "kubernetes" }

// Title implements target.Kind.
func (Kind) Title() string { return "Kubernetes" }

// Open implements target.Kind. The credentials are a kubeconfig.
func (Kind) Open(credentials []byte) (target.Driver, error) {
	cluster, err := Connect(credentials)
	if err != nil {
		return nil, err
	}
	return cluster, nil
}

// offer is what a cluster has.
type offer struct {
	// Kinds tells, by "apps/v1/Deployment", whether a kind lives in a namespace.
	Kinds map[string]bool `json:"kinds"`
}

// An object is one manifest of a translation. A list of them, in the order of applying, is Translation.Private.
type object struct {
	Node     string `json:"node"`
	Manifest fields `json:"manifest"`
	// Reads has the ids of the ConfigMaps and Secrets that its pods read, and After of the objects that must be ready first.
	Reads []string `json:"reads,omitempty"`
	After []string `json:"after,omitempty"`
	// Mounted is set for a claim that pods of the service use.
	Mounted bool `json:"mounted,omitzero"`
}

func objectsOf(t *target.Translation) ([]*object, error) {
	if !t.Realisable() {
		return nil, target.Refused("Kubernetes cannot realise all of this service.")
	}
	var objects []*object
	if err := exactjson.Unmarshal(t.Private, &objects); err != nil {
		return nil, fmt.Errorf("read the stored manifests: %w", err)
	}
	return objects, nil
}

func readOffer(raw json.RawMessage) (offer, error) {
	var o offer
	if len(raw) > 0 && json.Unmarshal(raw, &o) != nil {
		return o, invalid(`The offer must have the form {"kinds": {"apps/v1/Deployment": true}}.`)
	}
	return o, nil
}
