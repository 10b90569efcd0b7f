package kubernetes

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"libretto/internal/target"
)

// Drift implements target.Driver. It asks the server what applying again would change, so that
// defaults, and fields that others manage, are no drift.
func (c *Cluster) Drift(ctx context.Context, s target.Service, t *target.Translation) ([]target.Finding, error) {
	v, err := c.survey(ctx, s, t)
	if err != nil {
		return nil, err
	}
	messages, err := inParallel(ctx, v.entries, v.drift)
	if err != nil {
		return nil, err
	}
	var findings []target.Finding
	for i, message := range messages {
		if e := v.entries[i]; message != "" {
			findings = append(findings, target.Finding{Node: e.Node, Message: "The " + titleOf(e.Manifest) + " " + message + "."})
		}
	}
	leftovers, err := v.leftovers(ctx)
	for _, f := range leftovers {
		findings = append(findings, target.Finding{Message: "The " + titleOf(f.live) + " is still there, although the service no longer has it."})
	}
	return findings, err
}

// drift returns the rest of a sentence about an object, or "". It names fields, and never their values.
func (v *survey) drift(ctx context.Context, e *entry) (string, error) {
	switch {
	case e.live == nil || isGoing(e.live):
		return "has been deleted", nil
	case !owns(v.service, e.live):
		return "is no longer marked as this service's", nil
	}
	wanted, err := e.send(ctx, v.desired(e), true)
	if apierrors.IsInvalid(err) {
		return "has been changed in a way that cannot be undone in place", nil
	}
	if err != nil {
		return "", failure(err, e.Node)
	}
	const most = 4
	switch paths := differences(e.live, wanted, nil); {
	case len(paths) == 0:
		return "", nil
	case len(paths) > most:
		return fmt.Sprintf("has been changed in %s and %d more", strings.Join(paths[:most], ", "), len(paths)-most), nil
	default:
		return "has been changed in " + strings.Join(paths, ", "), nil
	}
}

// differences returns the paths at which two states of an object differ, bookkeeping aside.
func differences(a, b any, path []string) []string {
	where := strings.Join(path, ".")
	switch where {
	case "status", "metadata.managedFields", "metadata.resourceVersion", "metadata.generation",
		"metadata.annotations.deployment.kubernetes.io/revision":
		return nil
	}
	if reflect.DeepEqual(a, b) || strings.HasSuffix(where, appliedAnnotation) || strings.HasSuffix(where, settingsAnnotation) {
		return nil
	}
	var paths []string
	mapA, _ := a.(fields)
	mapB, _ := b.(fields)
	listA, _ := a.([]any)
	listB, _ := b.([]any)
	switch {
	case mapA != nil && mapB != nil:
		both := maps.Clone(mapA)
		maps.Copy(both, mapB)
		for _, key := range slices.Sorted(maps.Keys(both)) {
			paths = append(paths, differences(mapA[key], mapB[key], append(path, key))...)
		}
	case len(listA) > 0 && len(listA) == len(listB):
		for i := range listA {
			paths = append(paths, differences(listA[i], listB[i], append(path, strconv.Itoa(i)))...)
		}
	default:
		paths = []string{where}
	}
	return paths
}
