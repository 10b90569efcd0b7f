package heat

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"libretto/internal/target"
)

func (t *translator) defaultNetwork() *parameter {
	return t.choice("network", cmp.Or(t.offer.Network, "private"), "The network of the machines that name none.")
}

func (t *translator) publicNetwork() *parameter {
	return t.choice("public_network", cmp.Or(t.offer.PublicNetwork, "public"), "The external network, from which floating addresses come.")
}

// addressing is the IP layer of a network.
type addressing struct{ cidr, version, gateway, dhcp, pools any }

// addressing reads the Simple Profile's properties, or else ETSI's.
func (n *node) addressing() addressing {
	p := n.Properties
	a := addressing{cidr: given(p["cidr"]), version: p["ip_version"], gateway: given(p["gateway_ip"])}
	// The 2.0 profile's default would leave machines without an address.
	if n.Template.Properties.Has("dhcp_enabled") {
		a.dhcp = p["dhcp_enabled"]
	}
	if start, end := given(p["start_ip"]), given(p["end_ip"]); start != nil && end != nil {
		a.pools = []any{map[string]any{"start": start, "end": end}}
	}
	if layer := n.protocolData("l3_protocol_data"); layer != nil {
		a = addressing{cidr: at(layer, "cidr"), version: int64(4), gateway: at(layer, "gateway_ip"), dhcp: at(layer, "dhcp_enabled")}
		if at(layer, "ip_version") == "ipv6" {
			a.version = int64(6)
		}
		var pools []any
		for _, pool := range list(at(layer, "ip_allocation_pools")) {
			pools = append(pools, map[string]any{"start": at(pool, "start_ip_address"), "end": at(pool, "end_ip_address")})
		}
		a.pools = some(pools)
	}
	return a
}

func (n *node) protocolData(layer string) any {
	for _, entry := range list(at(n.Properties["vl_profile"], "virtual_link_protocol_data")) {
		if found := at(entry, layer); found != nil {
			return found
		}
	}
	return nil
}

// isPublicNetwork is for the catalogs that ask for a public address by a port on a "public" network.
func (n *node) isPublicNetwork() bool {
	return strings.EqualFold(text(n.Properties["network_type"]), "public")
}

func (n *node) isOnPublicNetwork() bool { return n.network() != nil && n.network().isPublicNetwork() }

// isNewNetwork reports whether the stack creates a network. One that has a name
// and no addresses is taken to exist.
func (n *node) isNewNetwork() bool {
	return n != nil && n.created() && given(n.Properties["network_id"]) == nil && !n.isPublicNetwork() &&
		(given(n.Properties["network_name"]) == nil || n.addressing().cidr != nil)
}

// hasSubnet is false for an ETSI link that is not for IP.
func (n *node) hasSubnet() bool {
	if !n.isNewNetwork() {
		return false
	}
	protocols := list(at(n.Properties["connectivity_type"], "layer_protocols"))
	return protocols == nil || n.addressing().cidr != nil || slices.Contains(protocols, "ipv4") || slices.Contains(protocols, "ipv6")
}

// networkID takes nil for the cloud's usual network.
func (t *translator) networkID(n *node) any {
	switch {
	case n.isNewNetwork():
		return t.main(n)
	case n == nil || n.isPublicNetwork():
		return t.defaultNetwork()
	}
	id := given(n.Attributes["tosca_id"], n.Properties["network_id"], n.Properties["network_name"])
	if id == nil {
		t.gap(t.lacking(), n, "It is not known which of the cloud's networks this is.")
	}
	return given(t.setting(n, "network_name", id), t.defaultNetwork())
}

func (t *translator) realiseNetwork(n *node) {
	t.leaveOut(n, "", "network_name", "network_id", "ip_version", "cidr", "start_ip", "end_ip", "gateway_ip", "dhcp_enabled",
		"network_type", "physical_network", "segmentation_id", "vendor", "description", "connectivity_type", "vl_profile")
	if !n.isNewNetwork() {
		return
	}
	if n.Properties["vl_profile"] != nil {
		t.note(n, "Its bit rates are not enforced, since only a cloud's administrator can set such limits.")
	}
	protocols := list(at(n.Properties["connectivity_type"], "layer_protocols"))
	for _, protocol := range protocols {
		if !slices.Contains([]any{"ipv4", "ipv6", "ethernet"}, protocol) {
			t.gap(target.Incomplete, n, "OpenStack has no %s networks, so it is a plain Ethernet network.", text(protocol))
		}
	}
	layer2 := n.protocolData("l2_protocol_data")
	var provider object
	if kind := given(n.Properties["network_type"], at(layer2, "network_type")); !strings.EqualFold(text(kind), "private") {
		provider = obj("provider:network_type", t.setting(n, "network_type", kind),
			"provider:physical_network", t.property(n, "physical_network"),
			"provider:segmentation_id", t.setting(n, "segmentation_id", given(n.Properties["segmentation_id"], at(layer2, "segmentation_id"))))
	}
	provider = provider.with("mtu", t.setting(n, "mtu", at(layer2, "mtu")))
	t.define(t.main(n), n, nil, "OS::Neutron::Net",
		obj("name", t.setting(n, "network_name", given(n.Properties["network_name"], at(layer2, "name"))), "value_specs", some(provider)))
	if !n.hasSubnet() {
		return
	}
	a := n.addressing()
	if a.version == nil && len(protocols) > 0 && !slices.Contains(protocols, "ipv4") {
		a.version = int64(6)
	}
	if (given(n.Properties["start_ip"]) == nil) != (given(n.Properties["end_ip"]) == nil) {
		t.note(n, "Its range of addresses has only one end, and is left out.")
	}
	cidr := t.setting(n, "cidr", a.cidr)
	if cidr == nil {
		cidr = t.choice(n.name+"_cidr", usualRange(n, a.version == int64(6)), "The addresses of the network "+n.ID+".")
	}
	t.define(t.part(n, "subnet"), n, nil, "OS::Neutron::Subnet", obj(
		"network", t.main(n),
		"ip_version", t.setting(n, "ip_version", a.version),
		"cidr", cidr,
		"gateway_ip", t.setting(n, "gateway_ip", a.gateway),
		"enable_dhcp", t.setting(n, "dhcp_enabled", a.dhcp),
		"allocation_pools", t.setting(n, "addresses", a.pools),
	))
}

// route joins a new network to the outside, and returns what to wait for.
func (t *translator) route(n *node) []*resource {
	if !n.hasSubnet() {
		return nil
	}
	joint := t.part(n, "router_interface")
	if joint.kind == "" {
		router := t.define(t.part(n, "router"), n, nil, "OS::Neutron::Router", obj("external_gateway_info", obj("network", t.publicNetwork())))
		t.define(joint, n, nil, "OS::Neutron::RouterInterface", obj("router", router, "subnet", t.part(n, "subnet")))
	}
	return []*resource{joint}
}

func (t *translator) floatingAddress(n *node, port any, on *node) {
	r := t.define(t.part(n, "floating_ip"), n, n.group, "OS::Neutron::FloatingIP", obj("floating_network", t.publicNetwork(), "port_id", port))
	r.after = t.route(on)
}

// network returns the one that a port is on, or nil.
func (n *node) network() *node { return first(linked(n.out, network)) }

// boundTo returns the server that a port belongs to, or nil.
func (n *node) boundTo() *node { return first(linked(n.out, server)) }

func first(nodes []*node) *node {
	if len(nodes) == 0 {
		return nil
	}
	return nodes[0]
}

func (t *translator) realisePort(n *node) {
	on, host := n.network(), n.boundTo()
	if host != nil && host.machine == nil {
		t.gap(target.Unrealisable, n, "It cannot be added to %s, which is not one of this service's machines.", host.Name)
		host = nil
	}
	if host != nil {
		n.group = host.group
	}
	var id any
	if on == nil {
		p := t.choice(n.name+"_network", cmp.Or(t.offer.Network, "private"), "The network of the port "+n.ID+".")
		t.note(n, "It names no network, so the parameter %q chooses one.", p.name)
		id = p
	} else {
		id = t.networkID(on)
	}
	fixed := obj("ip_address", t.property(n, "ip_address"))
	if on.hasSubnet() {
		fixed = fixed.with("subnet", t.part(on, "subnet"))
	}
	if given(n.Properties["ip_address"], n.Properties["mac_address"]) != nil && n.group != nil {
		t.gap(target.Unrealisable, n, "Several copies of a machine cannot share one fixed address.")
	}
	properties := obj("name", t.property(n, "name"), "network", id, "mac_address", t.property(n, "mac_address"),
		"binding:vnic_type", t.interfaceType(n))
	if len(fixed) > 0 {
		properties = properties.with("fixed_ips", []any{fixed})
	}
	if n.Properties["anti_spoofing_protection"] == false {
		properties = properties.with("port_security_enabled", false)
	} else {
		groups := slices.Concat(t.ruleSets[n], list(t.property(n, "security_groups")))
		if host != nil {
			groups = append(groups, t.securityGroups(host)...)
		}
		properties = properties.with("security_groups", some(groups))
	}
	t.define(t.main(n), n, n.group, "OS::Neutron::Port", properties)
	t.leaveOut(n, "", "name", "description", "order", "is_default", "ip_address", "mac_address", "vnic_type", "type",
		"anti_spoofing_protection", "security_groups", "layer_protocols", "role", "management")
}

func (t *translator) interfaceType(n *node) any {
	kind := given(n.Properties["vnic_type"], n.Properties["type"])
	switch kind {
	case nil, "normal", "virtio", "vnic":
		return nil
	case "sriov":
		return "direct"
	case "direct", "macvtap", "direct-physical", "baremetal", "virtio-forwarder", "smart-nic":
		return kind
	}
	if known(kind) == nil {
		return t.setting(n, "vnic_type", kind)
	}
	t.note(n, "OpenStack has no interface of the kind %q, so it is a normal one.", text(kind))
	return nil
}

// usualRange depends on the network's id alone, so that adding another network
// does not renumber it.
func usualRange(n *node, ipv6 bool) string {
	sum := crc32.ChecksumIEEE([]byte(n.ID))
	if ipv6 {
		return fmt.Sprintf("fd00:%x:%x::/64", sum>>16, sum&0xffff)
	}
	return fmt.Sprintf("10.%d.%d.0/24", 128+sum>>8&0x7f, sum&0xff)
}
