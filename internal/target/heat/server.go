package heat

import (
	"cmp"
	"slices"

	"libretto/internal/target"
)

// A machine has what others ask of a server.
type machine struct {
	scripted  bool // something is deployed on it
	balanced  bool // it is behind a load balancer
	public    bool
	rules     []rule
	placement *resource
	zone      any
}

// ports returns the ports that the plan gives a server, in their order.
func (n *node) ports() []*node {
	ports := slices.DeleteFunc(linked(n.in, port), func(p *node) bool { return !p.created() || p.boundTo() != n })
	rank := func(p *node) int64 {
		if p.Properties["is_default"] == true {
			return -1
		}
		return units(p.Properties["order"], 1)
	}
	slices.SortStableFunc(ports, func(a, b *node) int { return cmp.Compare(rank(a), rank(b)) })
	return ports
}

// firstPort returns the port that has a server's private address.
func (t *translator) firstPort(n *node) *resource {
	if ports := n.ports(); len(ports) > 0 {
		return t.main(ports[0])
	}
	return t.part(n, "port")
}

func (t *translator) privateAddress(n *node) attribute {
	if n.group != nil && n.group.isBare() {
		return t.main(n).attribute("first_address")
	}
	return addressOf(t.firstPort(n))
}

func addressOf(port *resource) attribute { return port.attribute("fixed_ips", int64(0), "ip_address") }

func (t *translator) publicAddress(n *node) attribute {
	return t.part(n, "floating_ip").attribute("floating_ip_address")
}

func (t *translator) realiseServer(n *node) {
	m := n.machine
	image, bootDisk := t.namedImage(n), n.bootVolume()
	if image == nil && bootDisk == nil {
		image = t.matchingImage(n)
	}
	properties := obj(
		"name", t.setting(n, "name", given(n.Properties["name"], n.Properties["instance_name"])),
		"flavor", t.flavor(n),
		"image", image,
		"key_name", given(t.property(n, "key_name"), t.offer.KeyName),
		"availability_zone", given(t.property(n, "availability_zone"), m.zone),
		"config_drive", t.property(n, "config_drive"),
		"metadata", t.serverMetadata(n),
		"user_data_format", t.userDataFormat(n),
		"user_data", t.setting(n, "user_data", userData(n)),
	)
	if bootDisk != nil {
		properties = properties.with("block_device_mapping_v2", []any{obj("volume_id", t.volumeID(bootDisk), "boot_index", int64(0))})
	}
	if m.placement != nil {
		properties = properties.with("scheduler_hints", obj("group", m.placement))
	}
	r := t.define(t.main(n), n, n.group, "OS::Nova::Server", properties.with(t.serverNetworks(n)...))
	r.after = append(r.after, t.prerequisites(n)...)
	t.attachVolumes(n)

	t.leaveOut(n, "", "name", "instance_name", "description", "flavor", "image", "key_name", "availability_zone", "config_drive",
		"metadata", "tags", "user_data", "user_data_format", "boot_data", "sw_image_data", "vdu_profile")
	t.leaveOut(n, "host", "num_cpus", "mem_size", "disk_size", "instance_type")
	t.leaveOut(n, "nfv_compute", "num_cpus", "mem_size", "disk_size")
	t.leaveOut(n, "virtual_compute", "virtual_cpu", "virtual_memory", "virtual_local_storage")
	t.leaveOut(n, "os", "type", "distribution", "version", "architecture", "image")
	t.leaveOut(n, "scalable", "min_instances", "max_instances", "default_instances", "count")
	if len(list(n.Capabilities["virtual_compute"]["virtual_local_storage"])) > 1 {
		t.gap(target.Incomplete, n, "A machine gets only the first of its local disks.")
	}
}

func userData(n *node) any {
	boot := n.Properties["boot_data"]
	if _, structured := boot.(map[string]any); structured {
		boot = at(boot, "content_or_file_data", "content")
	}
	return given(n.Properties["user_data"], boot)
}

// userDataFormat asks for Heat's agents only where they have work, so that
// any image serves elsewhere.
func (t *translator) userDataFormat(n *node) any {
	if n.machine.scripted {
		return "SOFTWARE_CONFIG"
	}
	return given(t.property(n, "user_data_format"), "RAW")
}

func (t *translator) serverMetadata(n *node) any {
	var all []any
	for _, name := range []string{"metadata", "tags"} {
		if v := n.Properties[name]; !isBlank(v) && list(v) == nil {
			all = append(all, given(t.setting(n, name, v), object{}))
		}
	}
	if n.group != nil && len(n.group.alarms) > 0 {
		all = append(all, obj("metering.server_group", n.group.meteringName()))
	}
	switch len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	}
	return call("map_merge", all...)
}

// serverNetworks returns the properties that connect a server. It has ports of
// its own where it can, so that it keeps its address when it is replaced, and
// is not replaced when its security groups change.
func (t *translator) serverNetworks(n *node) []any {
	if n.group != nil && n.group.isBare() {
		return []any{"networks", []any{obj("network", t.defaultNetwork())}, "security_groups", t.securityGroups(n)}
	}
	ports := n.ports()
	var networks []any
	for _, p := range ports {
		networks = append(networks, obj("port", t.main(p)))
	}
	if len(ports) == 0 {
		own := t.define(t.part(n, "port"), n, n.group, "OS::Neutron::Port",
			obj("network", t.defaultNetwork(), "security_groups", t.securityGroups(n)))
		networks = append(networks, obj("port", own))
	}
	var way *node // the network of the port that leads out
	outward := t.firstPort(n)
	if len(ports) > 0 {
		p := ports[max(0, slices.IndexFunc(ports, (*node).isOnPublicNetwork))]
		way, outward = p.network(), t.main(p)
	}
	if n.machine.public {
		t.floatingAddress(n, outward, way)
	}
	if n.machine.scripted {
		// Its agents have to reach Heat.
		t.main(n).after = append(t.main(n).after, t.route(way)...)
	}
	return []any{"networks", networks}
}
