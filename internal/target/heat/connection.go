package heat

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/flavors"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"

	"libretto/internal/pause"
	"libretto/internal/target"
)

// Test implements target.Driver.
func (d *driver) Test(ctx context.Context) (*target.Connection, error) {
	heat, err := d.connect(ctx)
	if err != nil {
		return nil, err
	}
	var types struct {
		Names []string `json:"resource_types"`
	}
	if err := get(ctx, heat, heat.ServiceURL("resource_types"), &types); err != nil {
		return nil, explain("Heat", err)
	}
	if err := d.tryStack(ctx); err != nil {
		return nil, err
	}
	offer := d.offer
	offer.Types = slices.Sorted(slices.Values(types.Names))
	connection := &target.Connection{Summary: summary(heat)}
	for _, ask := range []struct {
		what, otherwise string
		list            func(context.Context, *gophercloud.ProviderClient, *Offer) error
	}{
		{"flavors", "the usual m1 flavors", d.listFlavors},
		{"images", `images named like "debian-12"`, d.listImages},
		{"networks", `the networks "private" and "public"`, d.listNetworks},
	} {
		err := ask.list(ctx, heat.ProviderClient, &offer)
		if _, absent := errors.AsType[*gophercloud.ErrEndpointNotFound](err); absent {
			err = errors.New("the cloud does not list them")
		} else if _, unclear := errors.AsType[ambiguity](err); err != nil && !unclear {
			// A list that is missing by accident would change the images of all that is ordered next.
			if err = explain("The cloud", err); target.CanRetry(err) {
				return nil, err
			}
		}
		if err != nil {
			connection.Warnings = append(connection.Warnings, fmt.Sprintf(`The %s are not known (%s), so stacks ask for %s. Name others under "libretto" in clouds.yaml.`,
				ask.what, strings.TrimSuffix(err.Error(), "."), ask.otherwise))
		}
	}
	connection.Offer, err = json.Marshal(offer)
	return connection, err
}

func summary(heat *gophercloud.ServiceClient) string {
	text := "Heat at " + strings.TrimSuffix(heat.Endpoint, "/")
	result, ok := heat.GetAuthResult().(tokens.CreateResult)
	if !ok {
		return text
	}
	user, _ := result.ExtractUser() // a token that works has both
	project, _ := result.ExtractProject()
	if user == nil || project == nil {
		return text
	}
	return fmt.Sprintf("Signed in as %s to the project %s. %s", user.Name, project.Name, text)
}

// tryStack creates and deletes an empty stack, since nothing less shows whether
// Heat will. Each test has its own, as two deletions of one stack cancel each other.
func (d *driver) tryStack(ctx context.Context) error {
	probe := target.Service{ID: "connection-test-" + strings.ToLower(rand.Text())}
	empty := &target.Translation{Document: new(template).write(inParts), Private: []byte("{}")}
	if err := insist(ctx, func() (bool, error) { return true, d.Apply(ctx, probe, empty) }); err != nil {
		return err
	}
	return insist(ctx, func() (bool, error) { return d.Remove(ctx, probe) })
}

// insist calls step until it is done. For a while, it bears with errors that may pass.
func insist(ctx context.Context, step func() (done bool, err error)) error {
	const patience = 30 * time.Second
	for start := time.Now(); ; {
		done, err := step()
		if done && err == nil || err != nil && (!target.CanRetry(err) || time.Since(start) > patience) {
			return err
		}
		if err := pause.For(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
}

func (d *driver) listFlavors(ctx context.Context, provider *gophercloud.ProviderClient, offer *Offer) error {
	if len(offer.Flavors) > 0 {
		return nil
	}
	nova, err := openstack.NewComputeV2(provider, d.endpoint)
	if err != nil {
		return err
	}
	pages, err := flavors.ListDetail(nova, nil).AllPages(ctx)
	if err != nil {
		return err
	}
	all, err := flavors.ExtractFlavors(pages)
	for _, f := range all {
		offer.Flavors = append(offer.Flavors, Flavor{ID: f.ID, Name: f.Name, VCPUs: int64(f.VCPUs), RAM: int64(f.RAM), Disk: int64(f.Disk)})
	}
	return err
}

// listImages puts the oldest first, and the first that fits is chosen: a newer
// upload must not become a reason to rebuild the machines of a service.
func (d *driver) listImages(ctx context.Context, provider *gophercloud.ProviderClient, offer *Offer) error {
	if len(offer.Images) > 0 {
		return nil
	}
	glance, err := openstack.NewImageV2(provider, d.endpoint)
	if err != nil {
		return err
	}
	pages, err := images.List(glance, images.ListOpts{Status: images.ImageStatusActive, Sort: "created_at:asc", Limit: 200}).AllPages(ctx)
	if err != nil {
		return err
	}
	all, err := images.ExtractImages(pages)
	for _, i := range all {
		// A snapshot holds someone's data, and is no operating system to hand to others.
		if p := i.Properties; p["image_type"] != "snapshot" && p["image_type"] != "backup" {
			offer.Images = append(offer.Images, Image{ID: i.ID, Name: i.Name, Type: text(p["os_type"]),
				Distribution: text(p["os_distro"]), Version: text(p["os_version"]), Architecture: text(p["architecture"])})
		}
	}
	return err
}

// An ambiguity says why the cloud's answer settles nothing.
type ambiguity string

func (a ambiguity) Error() string { return string(a) }

// listNetworks takes a project's only network, and the only external one.
func (d *driver) listNetworks(ctx context.Context, provider *gophercloud.ProviderClient, offer *Offer) error {
	if offer.Network != "" && offer.PublicNetwork != "" && offer.Subnet != "" {
		return nil
	}
	neutron, err := openstack.NewNetworkV2(provider, d.endpoint)
	if err != nil {
		return err
	}
	var answer struct {
		Networks []struct {
			ID, Name string
			Subnets  []string
			External bool `json:"router:external"`
		}
	}
	if err := get(ctx, neutron, neutron.ServiceURL("networks"), &answer); err != nil {
		return err
	}
	var inner, outer []Offer
	for _, n := range answer.Networks {
		switch {
		case n.External:
			outer = append(outer, Offer{PublicNetwork: n.ID})
		case len(n.Subnets) == 0, strings.HasPrefix(n.Name, StackName("")):
		case offer.Network == "", offer.Network == n.Name, offer.Network == n.ID:
			inner = append(inner, Offer{Network: n.ID, Subnet: n.Subnets[0]})
		}
	}
	if len(inner) == 1 {
		offer.Network, offer.Subnet = cmp.Or(offer.Network, inner[0].Network), cmp.Or(offer.Subnet, inner[0].Subnet)
	}
	if len(outer) == 1 {
		offer.PublicNetwork = cmp.Or(offer.PublicNetwork, outer[0].PublicNetwork)
	}
	if offer.Network == "" || offer.PublicNetwork == "" {
		return ambiguity(fmt.Sprintf("the project has %d networks and %d external ones, not one of each", len(inner), len(outer)))
	}
	return nil
}
