package kubernetes

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"libretto/internal/target"
)

// Holds implements target.Driver.
func (c *Cluster) Holds(ctx context.Context, s target.Service) (bool, error) {
	objects, err := c.owned(ctx, s)
	return len(objects) > 0, err
}

// Remove implements target.Driver.
func (c *Cluster) Remove(ctx context.Context, s target.Service) (gone bool, err error) {
	objects, err := c.owned(ctx, s)
	if err != nil {
		return false, err
	}
	return len(objects) == 0, c.removeAll(ctx, s, objects)
}

// removeAll deletes objects. Those whose deletion takes others with it come last, and only if those are the service's too.
func (c *Cluster) removeAll(ctx context.Context, s target.Service, objects []found) error {
	slices.SortStableFunc(objects, func(a, b found) int { return stageOf(b.live) - stageOf(a.live) })
	for _, f := range objects {
		if isGoing(f.live) {
			continue
		}
		node := field[string](f.live, "metadata", "annotations", nodeAnnotation)
		stranger, err := c.strangerIn(ctx, s, f.live)
		if err == nil && stranger != nil {
			return refusal(node, "The %s is not deleted, as the %s would go with it, which does not belong to this service.",
				titleOf(f.live), titleOf(stranger))
		}
		if err == nil {
			err = f.remove(ctx)
		}
		if err != nil {
			return failure(err, node)
		}
	}
	return nil
}

// remove deletes this very object, and never a newer one of its name.
func (f found) remove(ctx context.Context) error {
	uid, policy := types.UID(field[string](f.live, "metadata", "uid")), metav1.DeletePropagationBackground
	options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &uid}, PropagationPolicy: &policy}
	return ignoreNotFound(f.client.Delete(ctx, nameOf(f.live), options))
}

// strangerIn returns somebody else's object in a namespace, or of a definition's kind, or nil.
func (c *Cluster) strangerIn(ctx context.Context, s target.Service, container fields) (fields, error) {
	kind := kindOf(container)
	if kind != kindNamespace && kind != kindDefinition {
		return nil, nil
	}
	contents, err := c.everything(ctx, func(ctx context.Context, r resource) ([]found, error) {
		switch {
		case kind == kindNamespace && r.namespaced:
			return c.list(ctx, r, nameOf(container), "")
		case kind == kindDefinition && r.GroupResource().String() == nameOf(container):
			return c.list(ctx, r, "", "")
		}
		return nil, nil
	})
	for _, f := range contents {
		// What a controller made has an owner or, as Endpoints do, the owner's labels.
		made := field[[]any](f.live, "metadata", "ownerReferences") != nil || field[string](f.live, "metadata", "labels", serviceLabel) == s.ID
		if !made && !isGoing(f.live) && !isStandard(f.live) {
			return f.live, nil
		}
	}
	return nil, err
}

// isStandard reports whether every namespace has the object.
func isStandard(live fields) bool {
	title := titleOf(live)
	return title == "ServiceAccount default" || title == "ConfigMap kube-root-ca.crt"
}
