package heat

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"

	"libretto/internal/target"
)

// A container's name is its identity, and Swift answers the creation of one
// that exists with that one. Heat takes it for new, and deletes it in the end.

func ownContainer(parts []part, name string) (part, bool) {
	i := slices.IndexFunc(parts, func(p part) bool { return p.Kind == "OS::Swift::Container" && p.Physical == name })
	if i < 0 {
		return part{}, false
	}
	return parts[i], true
}

// checkContainersAreNew refuses to adopt another's container.
func (d *driver) checkContainersAreNew(ctx context.Context, heat *gophercloud.ServiceClient, want *desired, parts []part) error {
	for _, resource := range sortedKeys(want.Containers) {
		name := want.Containers[resource]
		if _, own := ownContainer(parts, name); own {
			continue
		}
		swift, err := openstack.NewObjectStorageV1(heat.ProviderClient, d.endpoint)
		if _, absent := errors.AsType[*gophercloud.ErrEndpointNotFound](err); absent {
			return nil // so none exists
		}
		if err == nil {
			options := &gophercloud.RequestOpts{OkCodes: []int{http.StatusOK, http.StatusNoContent}}
			_, err = swift.Head(ctx, swift.ServiceURL(url.PathEscape(name)), options) //nolint:bodyclose // gophercloud closes it
		}
		if err == nil {
			return &target.Error{Node: want.Owners[resource], Message: "The cloud has an object store called " + name + " already, which is not this service's. Choose another name."}
		}
		if !isNotFound(err) {
			return explain("Swift", err)
		}
	}
	return nil
}

// checkContainersStay refuses to replace a container by one of the same name,
// which would leave neither.
func (s *stack) checkContainersStay(ctx context.Context, want *desired, parts []part) error {
	if len(want.Containers) == 0 {
		return nil
	}
	actual, wanted, err := s.documents(ctx, want)
	if err != nil {
		return err
	}
	for _, resource := range sortedKeys(want.Containers) {
		p, own := ownContainer(parts, want.Containers[resource])
		if own && (p.Name != resource || !alike(actual.Resources[resource], wanted.Resources[resource])) {
			return &target.Error{Node: want.Owners[resource], Message: "Heat cannot change an object store that keeps its name. Leave it as it is, or give it a new name, which starts it empty."}
		}
	}
	return nil
}
