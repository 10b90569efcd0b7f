package kubernetes

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"libretto/internal/target"
)

// A survey sets the objects of a translation beside what the cluster has under their names.
type survey struct {
	*Cluster
	service target.Service
	entries []*entry
	byID    map[string]*entry
}

type entry struct {
	*object
	client dynamic.ResourceInterface // nil while the cluster lacks the kind
	live   fields                    // nil if there is no such object
}

func (c *Cluster) survey(ctx context.Context, s target.Service, t *target.Translation) (*survey, error) {
	objects, err := objectsOf(t)
	if err != nil {
		return nil, err
	}
	v := &survey{Cluster: c, service: s, byID: map[string]*entry{}}
	resources := map[string][]resource{}
	for _, o := range objects {
		e := &entry{object: o}
		v.entries, v.byID[idOf(o.Manifest)] = append(v.entries, e), e
		apiVersion := field[string](o.Manifest, "apiVersion")
		if _, known := resources[apiVersion]; !known {
			if resources[apiVersion], err = c.resourcesIn(ctx, apiVersion); err != nil {
				return nil, failure(err, o.Node)
			}
		}
		for _, r := range resources[apiVersion] {
			if r.kind != o.Manifest["kind"] {
				continue
			}
			if r.namespaced != (namespaceOf(o.Manifest) != "") {
				return nil, refusal(o.Node, "The cluster and the template disagree on whether a %s lives in a namespace.", r.kind)
			}
			e.client = c.client(r, namespaceOf(o.Manifest))
		}
	}
	_, err = inParallel(ctx, v.entries, func(ctx context.Context, e *entry) (struct{}, error) {
		return struct{}{}, failure(e.read(ctx), e.Node)
	})
	return v, err
}

func (e *entry) read(ctx context.Context) error {
	if e.live = nil; e.client == nil {
		return nil
	}
	live, err := e.client.Get(ctx, nameOf(e.Manifest), metav1.GetOptions{})
	if err == nil {
		e.live = live.Object
	}
	return ignoreNotFound(err)
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func refusal(node, format string, args ...any) error {
	return &target.Error{Node: node, Message: fmt.Sprintf(format, args...)}
}

func owns(s target.Service, live fields) bool {
	return s.ID != "" && field[string](live, "metadata", "labels", serviceLabel) == s.ID &&
		field[string](live, "metadata", "annotations", objectAnnotation) == idOf(live)
}

func isGoing(live fields) bool { return field[string](live, "metadata", "deletionTimestamp") != "" }

// permit refuses a translation that reaches beyond what the service may have now. One that was stored
// earlier may come from a time when the team had other namespaces.
func (v *survey) permit() error {
	for _, e := range v.entries {
		namespace := namespaceOf(e.Manifest)
		switch {
		case !owns(v.service, e.Manifest):
			return target.Refused("These manifests were not made for this service.")
		case namespace == "" && !v.service.ClusterWide:
			return refusal(e.Node, "The %s belongs to the whole cluster, and the team may only use its namespaces there.", titleOf(e.Manifest))
		case namespace != "" && !slices.Contains(v.service.Namespaces, namespace) && v.byID[kindNamespace+"//"+namespace] == nil:
			return refusal(e.Node, "The namespace %s is not one of the team's.", namespace)
		case e.live != nil && !owns(v.service, e.live):
			return refusal(e.Node, "There is already a %s that does not belong to this service. It is left as it is.", titleOf(e.Manifest))
		}
	}
	return nil
}

// desired returns what to apply for an entry, with the digests that tell later whether it was.
func (v *survey) desired(e *entry) fields {
	manifest := runtime.DeepCopyJSON(e.Manifest)
	var settings []string
	for _, id := range e.Reads {
		// The uid salts the digest, which people can see who may not read the Secret.
		if read := v.byID[id]; read != nil {
			settings = append(settings, field[string](read.live, "metadata", "uid"),
				digestOf([]any{read.Manifest["data"], read.Manifest["binaryData"]}))
		}
	}
	if pod := podOf(manifest); pod != nil && settings != nil {
		ensure(pod, "metadata", "annotations")[settingsAnnotation] = digest(settings...)
	}
	ensure(manifest, "metadata", "annotations")[appliedAnnotation] = digestOf(manifest)
	return manifest
}

func digestOf(v any) string {
	text, _ := json.Marshal(v) // it was read from JSON
	return digest(string(text))
}

// isCurrent reports whether the cluster has been given the entry as it is now.
func (v *survey) isCurrent(e *entry) bool {
	applied := func(manifest fields) string {
		return field[string](manifest, "metadata", "annotations", appliedAnnotation)
	}
	return owns(v.service, e.live) && !isGoing(e.live) && applied(e.live) == applied(v.desired(e))
}

// blocker returns an entry that has to be there, or ready, before e is applied, or nil.
func (v *survey) blocker(e *entry) *entry {
	for _, id := range e.Reads {
		if other := v.byID[id]; other != nil && !v.isCurrent(other) {
			return other
		}
	}
	for _, id := range e.After {
		if other := v.byID[id]; other != nil && (!v.isCurrent(other) || readiness(other).Phase != target.Ready) {
			return other
		}
	}
	return nil
}

// A found is an object of the cluster, with the way to reach it.
type found struct {
	live   fields
	client dynamic.ResourceInterface
}

// owned finds all that a service has in the cluster by its label, so that no record of what was applied can go missing.
func (c *Cluster) owned(ctx context.Context, s target.Service) ([]found, error) {
	if s.ID == "" {
		return nil, target.Refused("The service has no id.")
	}
	objects, err := c.everything(ctx, func(ctx context.Context, r resource) ([]found, error) {
		selector := serviceLabel + "=" + s.ID
		objects, err := c.list(ctx, r, "", selector)
		if !apierrors.IsForbidden(err) {
			return objects, err
		}
		for _, namespace := range s.Namespaces {
			if !r.namespaced {
				break
			}
			more, err := c.list(ctx, r, namespace, selector)
			if err != nil && !apierrors.IsForbidden(err) {
				return nil, err
			}
			objects = append(objects, more...)
		}
		return objects, nil
	})
	return slices.DeleteFunc(objects, func(f found) bool { return !owns(s, f.live) }), failure(err, "")
}

// everything gathers objects of every kind but events.
func (c *Cluster) everything(ctx context.Context, list func(context.Context, resource) ([]found, error)) ([]found, error) {
	resources, err := c.resources(ctx)
	if err != nil {
		return nil, err
	}
	seen := map[schema.GroupResource]bool{}
	resources = slices.DeleteFunc(resources, func(r resource) bool {
		again := seen[r.GroupResource()]
		seen[r.GroupResource()] = true
		return again || r.kind == "Event" && (r.Group == "" || strings.HasSuffix(r.Group, ".k8s.io"))
	})
	lists, err := inParallel(ctx, resources, list)
	return slices.Concat(lists...), err
}

func (c *Cluster) list(ctx context.Context, r resource, namespace, selector string) ([]found, error) {
	list, err := c.client(r, namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, ignoreNotFound(err)
	}
	var objects []found
	for _, object := range list.Items {
		objects = append(objects, found{object.Object, c.client(r, object.GetNamespace())})
	}
	return objects, nil
}

// leftovers returns what the service has that the translation lacks.
func (v *survey) leftovers(ctx context.Context) ([]found, error) {
	objects, err := v.owned(ctx, v.service)
	return slices.DeleteFunc(objects, func(f found) bool { return v.byID[idOf(f.live)] != nil }), err
}
