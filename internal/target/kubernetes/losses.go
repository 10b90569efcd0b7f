package kubernetes

import (
	"fmt"
	"slices"
	"strings"

	quantity "k8s.io/apimachinery/pkg/api/resource"

	"libretto/internal/target"
)

// holdsData reports whether stored data may go with an object. Of a custom kind that cannot be known.
func holdsData(manifest fields) bool {
	kind := kindOf(manifest)
	switch kind {
	case kindClaim, kindVolume, kindNamespace, kindDefinition:
		return true
	case kindStatefulSet:
		return len(items(manifest, "spec", "volumeClaimTemplates")) > 0
	}
	_, group, _ := strings.Cut(kind, ".")
	return strings.Contains(group, ".") && !slices.Contains([]string{rbacGroup, "networking.k8s.io", "gateway.networking.k8s.io"}, group)
}

// compareData gathers what judge finds for each object with stored data. kept is nil for one that goes.
func compareData(from, to *target.Translation, judge func(o *object, kept fields) []target.Finding) ([]target.Finding, error) {
	before, err := objectsOf(from)
	if err != nil {
		return nil, err
	}
	objects, err := objectsOf(to)
	if err != nil {
		return nil, err
	}
	after := map[string]fields{}
	for _, o := range objects {
		after[idOf(o.Manifest)] = o.Manifest
	}
	var findings []target.Finding
	for _, o := range before {
		if holdsData(o.Manifest) {
			findings = append(findings, judge(o, after[idOf(o.Manifest)])...)
		}
	}
	return findings, nil
}

// Losses implements target.Driver. An object with stored data is never replaced, so only pruning loses any.
func (*Cluster) Losses(from, to *target.Translation) ([]target.Finding, error) {
	return compareData(from, to, func(o *object, kept fields) []target.Finding {
		switch {
		case kept == nil:
			return []target.Finding{{Node: o.Node, Message: "The " + titleOf(o.Manifest) + " is deleted, with any data that it holds."}}
		case field[string](kept, "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled") == "Delete" && replicasOf(kept) < replicasOf(o.Manifest):
			return []target.Finding{{Node: o.Node, Message: "The " + titleOf(o.Manifest) + " gets fewer pods, and the disks of the others are deleted."}}
		}
		return nil
	})
}

// Obstacles implements target.Driver.
func (*Cluster) Obstacles(from, to *target.Translation) ([]target.Finding, error) {
	return compareData(from, to, func(o *object, kept fields) []target.Finding {
		had := claimSizes(o.Manifest)
		for name, size := range claimSizes(kept) {
			if size.Cmp(had[name]) < 0 {
				return []target.Finding{target.Shrunk(o.Node)}
			}
		}
		return nil
	})
}

// claimSizes returns, by name, the storage that a claim or the claims of a StatefulSet ask for.
func claimSizes(manifest fields) map[string]quantity.Quantity {
	sizes := map[string]quantity.Quantity{}
	for _, claim := range append(items(manifest, "spec", "volumeClaimTemplates"), manifest) {
		if size, err := quantity.ParseQuantity(fmt.Sprint(find(claim, "spec", "resources", "requests")["storage"])); err == nil {
			sizes[nameOf(claim)] = size
		}
	}
	return sizes
}
