package kubernetes

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// parallelRequests bounds what one call has in flight.
const parallelRequests = 8

// A resource is where the API serves a kind. client-go's discovery package is not used, as it brings
// in every typed client, and with them a slower start of the program.
type resource struct {
	schema.GroupVersionResource
	kind       string
	namespaced bool
}

func (r resource) apiVersion() string { return r.GroupVersion().String() }

func (c *Cluster) client(r resource, namespace string) dynamic.ResourceInterface {
	return c.objects.Resource(r.GroupVersionResource).Namespace(namespace)
}

// resourcesIn returns those of one version of a group that can be applied, found again and deleted.
func (c *Cluster) resourcesIn(ctx context.Context, apiVersion string) ([]resource, error) {
	version, err := schema.ParseGroupVersion(apiVersion)
	if err != nil || !isLabel(version.Version) || strings.Contains(version.Group, "..") {
		return nil, nil //nolint:nilerr // a cluster serves nothing under such a name
	}
	path := "/apis/" + apiVersion
	if version.Group == "" {
		path = "/api/" + apiVersion
	}
	var list metav1.APIResourceList
	if err := c.get(ctx, path, &list); err != nil && !apierrors.IsNotFound(err) {
		return nil, err
	}
	var resources []resource
	for _, r := range list.APIResources {
		if !strings.Contains(r.Name, "/") && slices.Contains(r.Verbs, "patch") && slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "delete") {
			resources = append(resources, resource{version.WithResource(r.Name), r.Kind, r.Namespaced})
		}
	}
	return resources, nil
}

// resources returns all that the cluster has, each kind's preferred version before its others. A group
// whose extension server is down is left out: a broken metrics server must not keep services from changing.
func (c *Cluster) resources(ctx context.Context) ([]resource, error) {
	var groups metav1.APIGroupList
	if err := c.get(ctx, "/apis", &groups); err != nil {
		return nil, err
	}
	versions := []string{"v1"}
	for _, group := range groups.Groups {
		for _, version := range group.Versions {
			versions = append(versions, version.GroupVersion)
		}
	}
	lists, err := inParallel(ctx, versions, func(ctx context.Context, version string) ([]resource, error) {
		resources, err := c.resourcesIn(ctx, version)
		if apierrors.IsServiceUnavailable(err) && strings.Contains(version, ".") {
			return nil, nil
		}
		return resources, err
	})
	return slices.Concat(lists...), err
}

// inParallel returns the result of a request for each input, or the first error.
func inParallel[In, Out any](ctx context.Context, inputs []In, request func(context.Context, In) (Out, error)) ([]Out, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	results := make([]Out, len(inputs))
	for i, input := range inputs {
		group.Go(func() (err error) {
			results[i], err = request(ctx, input)
			return err
		})
	}
	return results, group.Wait()
}
