package kubernetes

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"libretto/internal/target"
)

// Apply implements target.Driver.
func (c *Cluster) Apply(ctx context.Context, s target.Service, t *target.Translation) error {
	return c.apply(ctx, s, t, false)
}

// Repair implements target.Driver.
func (c *Cluster) Repair(ctx context.Context, s target.Service, t *target.Translation) error {
	return c.apply(ctx, s, t, true)
}

func (c *Cluster) apply(ctx context.Context, s target.Service, t *target.Translation, repair bool) error {
	v, err := c.survey(ctx, s, t)
	if err != nil {
		return err
	}
	if err := v.permit(); err != nil {
		return err
	}
	for _, e := range v.entries {
		switch current := v.isCurrent(e); {
		case current && readiness(e).Phase == target.Failed:
			err = v.tryAgain(ctx, e)
		case current && repair, !current && v.blocker(e) == nil:
			err = v.put(ctx, e)
		}
		if err != nil {
			return v.explain(ctx, e, err)
		}
	}
	return v.prune(ctx)
}

// put makes or changes an object.
func (v *survey) put(ctx context.Context, e *entry) error {
	switch {
	case e.client == nil && slices.ContainsFunc(v.entries, func(other *entry) bool { return other.defines(e) }):
		return target.Unavailable("The cluster does not serve the new kind %s yet.", e.Manifest["kind"])
	case e.client == nil:
		return refusal(e.Node, "The cluster does not have the kind %s in %s.", e.Manifest["kind"], e.Manifest["apiVersion"])
	case isGoing(e.live):
		return target.Unavailable("The old %s is still being deleted.", titleOf(e.Manifest))
	}
	live, err := e.send(ctx, v.desired(e), false)
	if apierrors.IsInvalid(err) && v.canReplace(ctx, e) {
		return v.replace(ctx, e)
	}
	if err == nil {
		e.live = live
	}
	return err
}

func (e *entry) defines(other *entry) bool {
	return kindOf(e.Manifest) == kindDefinition && find(e.Manifest, "spec", "names")["kind"] == other.Manifest["kind"]
}

// send applies a manifest on the server, but only to the very object that was found to be the service's
// own, or to none. Otherwise one that somebody made a moment ago would be taken over.
func (e *entry) send(ctx context.Context, manifest fields, dryRun bool) (fields, error) {
	metadata := ensure(manifest, "metadata")
	if e.live != nil && nameOf(e.live) == nameOf(manifest) {
		metadata["uid"] = field[string](e.live, "metadata", "uid")
	} else {
		metadata["resourceVersion"] = "1" // which a new object ignores, and an existing one never has
	}
	options := metav1.ApplyOptions{FieldManager: manager, Force: true}
	if dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	result, err := e.client.Apply(ctx, nameOf(manifest), &unstructured.Unstructured{Object: manifest}, options)
	if err != nil {
		return nil, err
	}
	return result.Object, nil
}

// canReplace reports whether a manifest that is refused as a change would do for a new object, and
// whether nothing is lost with the old one.
func (v *survey) canReplace(ctx context.Context, e *entry) bool {
	if e.live == nil || holdsData(e.live) {
		return false
	}
	fresh := v.desired(e)
	ensure(fresh, "metadata")["name"] = "trial-" + digest(idOf(e.Manifest))
	_, err := e.send(ctx, fresh, true)
	return err == nil
}

func (v *survey) replace(ctx context.Context, e *entry) error {
	if err := (found{e.live, e.client}).remove(ctx); err != nil {
		return err
	}
	e.live = nil
	return v.put(ctx, e)
}

// tryAgain gives a failed object a new start.
func (v *survey) tryAgain(ctx context.Context, e *entry) error {
	switch kindOf(e.Manifest) {
	case kindJob, kindPod:
		return v.replace(ctx, e)
	case kindDeployment:
		// As "kubectl rollout restart" does it. The new rollout has a deadline of its own.
		patch := fields{"metadata": fields{"uid": field[string](e.live, "metadata", "uid")}}
		ensure(patch, "spec", "template", "metadata", "annotations")["kubectl.kubernetes.io/restartedAt"] = time.Now().Format(time.RFC3339Nano)
		data, err := json.Marshal(patch)
		if err != nil {
			return err
		}
		if _, err = e.client.Patch(ctx, nameOf(e.Manifest), types.MergePatchType, data, metav1.PatchOptions{FieldManager: manager + "-retry"}); err != nil {
			return err
		}
	}
	return v.put(ctx, e)
}

// explain words a failure to apply. A port may be held by a Service that was about to be pruned.
func (v *survey) explain(ctx context.Context, e *entry, cause error) error {
	if !apierrors.IsInvalid(cause) || !strings.Contains(cause.Error(), "already allocated") {
		return failure(cause, e.Node)
	}
	leftovers, err := v.leftovers(ctx)
	if err != nil {
		return err
	}
	leftovers = slices.DeleteFunc(leftovers, func(f found) bool { return kindOf(f.live) != kindService })
	if len(leftovers) == 0 {
		return failure(cause, e.Node)
	}
	if err := v.removeAll(ctx, v.service, leftovers); err != nil {
		return err
	}
	return target.Unavailable("The %s waits for a port of the Service that it replaces.", titleOf(e.Manifest))
}

// prune deletes what the translation no longer has, once all of it is applied. Stored data stays until
// all is ready, so that a change that fails can still be rolled back.
func (v *survey) prune(ctx context.Context) error {
	ready := true
	for _, e := range v.entries {
		if !v.isCurrent(e) {
			return nil
		}
		ready = ready && readiness(e).Phase == target.Ready
	}
	leftovers, err := v.leftovers(ctx)
	if err != nil {
		return err
	}
	return v.removeAll(ctx, v.service, slices.DeleteFunc(leftovers, func(f found) bool { return !ready && holdsData(f.live) }))
}
