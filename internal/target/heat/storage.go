package heat

import (
	"slices"
	"strings"

	"libretto/internal/prose"
	"libretto/internal/tosca"
)

func (n *node) volumeSize() any {
	return given(n.Properties["size"], at(n.Properties["virtual_block_storage_data"], "size_of_storage"))
}

// isNone reports whether a volume has a size of zero, by which catalogs say "no disk".
func (n *node) isNone() bool {
	size, ok := n.volumeSize().(tosca.Scalar)
	return ok && size.Quantity == 0 && given(n.Properties["volume_id"], n.Properties["snapshot_id"]) == nil
}

func (n *node) isNewVolume() bool {
	return n.created() && !n.isNone() && given(n.Properties["volume_id"]) == nil
}

func (n *node) hasImage() bool {
	return given(n.Properties["image"], n.Capabilities["os"]["image"], n.Properties["sw_image_data"]) != nil ||
		n.Template != nil && slices.ContainsFunc(n.Template.Artifacts.Values(), isMachineImage)
}

// bootVolume returns the volume with an image from which a server without one starts, or nil.
func (n *node) bootVolume() *node {
	for _, v := range linked(n.out, volume) {
		if v.hasImage() && !n.hasImage() {
			return v
		}
	}
	return nil
}

func (t *translator) volumeID(n *node) any {
	if n.isNewVolume() {
		return t.main(n)
	}
	id := given(n.Attributes["tosca_id"], n.Properties["volume_id"])
	if id == nil {
		t.gap(t.lacking(), n, "It is not known which of the cloud's disks this is.")
		return t.choice(n.name+"_id", "", "The id of the volume "+n.ID+".")
	}
	return t.setting(n, "volume_id", id)
}

func (t *translator) realiseVolume(n *node) {
	if !n.isNewVolume() {
		return
	}
	t.leaveOut(n, "", "name", "size", "volume_id", "snapshot_id", "virtual_block_storage_data", "sw_image_data", "image", "volume_type", "availability_zone")
	if at(n.Properties["virtual_block_storage_data"], "rdma_enabled") == true {
		t.note(n, "OpenStack cannot be asked for a disk with RDMA, so it is an ordinary one.")
	}
	users := slices.DeleteFunc(linked(n.in, server), func(s *node) bool { return s.machine == nil })
	kind, zone := t.property(n, "volume_type"), t.property(n, "availability_zone")
	if len(users) == 1 {
		n.group = users[0].group
	}
	if len(users) > 1 && kind == nil {
		p := t.choice("shared_volume_type", "multiattach", "A volume type that allows attachment to several machines.")
		t.note(n, "Several machines share it, which takes a kind of disk that allows that. The parameter %q names it.", p.name)
		kind = p
	}
	snapshot := t.property(n, "snapshot_id")
	size := t.size(n, "size", n.volumeSize(), gibibyte, "GiB")
	if size == nil && snapshot == nil {
		size = int64(1)
	}
	r := t.define(t.main(n), n, n.group, "OS::Cinder::Volume", obj("name", t.property(n, "name"), "size", size,
		"snapshot_id", snapshot, "image", t.namedImage(n), "volume_type", kind, "availability_zone", zone))
	r.after = t.prerequisites(n)
}

// attachments returns the relationships by which a server has volumes attached, one for each.
func (n *node) attachments() []link {
	var links []link
	boot := n.bootVolume()
	for _, l := range n.out {
		attaches := l.Template.Type.Is("tosca.relationships.AttachesTo") || l.Requirement == "local_storage" || l.Requirement == "virtual_storage"
		repeated := slices.ContainsFunc(links, func(earlier link) bool { return earlier.other == l.other })
		if l.other.role == volume && attaches && !repeated && !l.other.isNone() && l.other != boot {
			links = append(links, l)
		}
	}
	return links
}

func (t *translator) attachment(n *node, l link) *resource {
	return t.part(n, "attachment."+l.other.name)
}

// mountPath returns where a volume is to be mounted, or nil. Many write a device there.
func mountPath(l link) any {
	if strings.HasPrefix(text(l.Properties["location"]), "/dev/") {
		return nil
	}
	return given(l.Properties["location"])
}

// mounts reports whether the stack mounts a volume. That takes Heat's agents,
// which only a machine with scripts is sure to have.
func (n *node) mounts(l link) bool {
	return mountPath(l) != nil && n.machine.scripted && len(linked(l.other.in, server)) == 1
}

// mountsItself reports whether a machine's own start-up data sees to the folder of a volume.
func (n *node) mountsItself(l link) bool {
	return slices.Contains(strings.Fields(text(userData(n))), text(mountPath(l)))
}

func (t *translator) attachVolumes(n *node) {
	for _, l := range n.attachments() {
		device := given(l.Properties["device"])
		if mountPath(l) == nil {
			device = given(device, l.Properties["location"])
		}
		id := t.volumeID(l.other)
		attached := t.define(t.attachment(n, l), n, n.group, "OS::Cinder::VolumeAttachment",
			obj("instance_uuid", t.main(n), "volume_id", id, "mountpoint", t.setting(n, "device", device)))
		switch {
		case n.mounts(l):
			inputs := obj("volume_id", id, "location", t.setting(n, "location", mountPath(l)),
				"fs_type", given(t.setting(n, "fs_type", given(l.Properties["fs_type"])), "ext4"))
			mount := t.deploy(t.part(n, "mount."+l.other.name), n, n, t.builtInScript("mount"), inputs)
			mount.after = []*resource{attached}
		case mountPath(l) != nil && !n.mountsItself(l):
			t.note(n, "The disk %s is attached to it, but is not formatted or mounted.", prose.Name(l.other.Name))
		}
	}
}

func (t *translator) realiseContainer(n *node) {
	t.leaveOut(n, "", "name", "size", "maxsize", "virtual_object_storage_data")
	limit := given(n.Properties["maxsize"], at(n.Properties["virtual_object_storage_data"], "max_size_of_storage"))
	properties := obj("name", t.property(n, "name"), "PurgeOnDelete", true)
	if name := text(n.Properties["name"]); name != "" {
		t.containers[n.name] = name
	}
	if quota := t.size(n, "maxsize", limit, 1, "bytes"); quota != nil {
		properties = properties.with("X-Container-Meta", obj("Quota-Bytes", quota))
	}
	t.define(t.main(n), n, nil, "OS::Swift::Container", properties).after = t.prerequisites(n)
}
