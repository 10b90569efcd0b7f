package heat

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"libretto/internal/target"
	"libretto/internal/tosca"
)

// An Offer is what a cloud has. An empty field is not known.
type Offer struct {
	Flavors []Flavor `json:"flavors,omitempty" yaml:"flavors,omitempty"`
	Images  []Image  `json:"images,omitempty" yaml:"images,omitempty"`
	// Network and Subnet are for machines and load balancers that name none.
	Network string `json:"network,omitempty" yaml:"network"`
	Subnet  string `json:"subnet,omitempty" yaml:"subnet"`
	// PublicNetwork is where floating addresses come from.
	PublicNetwork string `json:"public_network,omitempty" yaml:"public_network"`
	// KeyName is the key pair for machines that name none.
	KeyName string `json:"key_name,omitempty" yaml:"key_name"`
	// Types are the types of resource that Heat can create there.
	Types []string `json:"types,omitempty" yaml:"-"`
}

// A Flavor is a size of machine, in Nova's units.
type Flavor struct {
	ID    string `json:"id,omitempty" yaml:"id"`
	Name  string `json:"name" yaml:"name"`
	VCPUs int64  `json:"vcpus" yaml:"vcpus"`
	RAM   int64  `json:"ram" yaml:"ram"`   // MiB
	Disk  int64  `json:"disk" yaml:"disk"` // GiB
}

// An Image is an operating system, with Glance's standard properties. Where
// they are empty, its name stands in for them.
type Image struct {
	ID           string `json:"id,omitempty" yaml:"id"`
	Name         string `json:"name" yaml:"name"`
	Type         string `json:"os_type,omitempty" yaml:"os_type"`
	Distribution string `json:"os_distro,omitempty" yaml:"os_distro"`
	Version      string `json:"os_version,omitempty" yaml:"os_version"`
	Architecture string `json:"architecture,omitempty" yaml:"architecture"`
}

// usualFlavors are the ones of OpenStack's installation guides.
var usualFlavors = []Flavor{
	{Name: "m1.tiny", VCPUs: 1, RAM: 512, Disk: 1},
	{Name: "m1.small", VCPUs: 1, RAM: 2048, Disk: 20},
	{Name: "m1.medium", VCPUs: 2, RAM: 4096, Disk: 40},
	{Name: "m1.large", VCPUs: 4, RAM: 8192, Disk: 80},
	{Name: "m1.xlarge", VCPUs: 8, RAM: 16384, Disk: 160},
}

func (f Flavor) String() string {
	return fmt.Sprintf("%d vCPU, %d MiB of memory and %d GiB of disk", f.VCPUs, f.RAM, f.Disk)
}

func smallestFit(flavors []Flavor, need Flavor) (best Flavor, found bool) {
	for _, f := range flavors {
		// A flavor without a disk is for booting from a volume.
		fits := f.VCPUs >= need.VCPUs && f.RAM >= need.RAM && f.Disk >= max(need.Disk, 1)
		if fits && (!found || cmp.Or(cmp.Compare(f.VCPUs, best.VCPUs), cmp.Compare(f.RAM, best.RAM),
			cmp.Compare(f.Disk, best.Disk), cmp.Compare(f.Name, best.Name)) < 0) {
			best, found = f, true
		}
	}
	return best, found
}

func (t *translator) flavor(n *node) any {
	host, virtual := n.Capabilities["host"], n.Capabilities["virtual_compute"]
	if name := given(n.Properties["flavor"], host["instance_type"]); name != nil {
		is := func(f Flavor) bool { return f.Name == name || f.ID == name }
		if known(name) != nil && len(t.offer.Flavors) > 0 && !slices.ContainsFunc(t.offer.Flavors, is) {
			t.gap(target.Unrealisable, n, "This cloud has no machine size called %q.", text(name))
		}
		return t.setting(n, "flavor", name)
	}
	tacker := n.Capabilities["nfv_compute"]
	cpus := given(host["num_cpus"], at(virtual["virtual_cpu"], "num_virtual_cpu"), tacker["num_cpus"])
	memory := given(host["mem_size"], at(virtual["virtual_memory"], "virtual_mem_size"), n.sizeIn(tacker["mem_size"]))
	disk := given(host["disk_size"], at(virtual["virtual_local_storage"], int64(0), "size_of_storage"), n.sizeIn(tacker["disk_size"]))
	need := Flavor{VCPUs: max(units(cpus, 1), 1), RAM: units(memory, mebibyte), Disk: units(disk, gibibyte)}
	if need.RAM == 0 && need.Disk == 0 {
		need.RAM = 1024 // what a general system needs to start
	}
	open := slices.ContainsFunc([]any{cpus, memory, disk}, func(v any) bool { return v != nil && known(v) == nil })
	if len(t.offer.Flavors) == 0 {
		return t.flavorParameter(n, need, open)
	}
	if open {
		t.note(n, "Its size is not fully known yet, so it gets the smallest that fits what is known.")
	}
	best, found := smallestFit(t.offer.Flavors, need)
	if !found {
		t.gap(target.Unrealisable, n, "This cloud has no machine size with at least %s.", need)
		return t.flavorParameter(n, need, open)
	}
	return best.Name
}

// sizeIn reads a size that Tacker's types declare as text.
func (n *node) sizeIn(v any) any {
	written, isText := v.(string)
	if !isText {
		return v
	}
	if size := n.Within.Lookup(tosca.DataType, "scalar-unit.size"); size != nil {
		if scalar, err := size.Units.Parse(written); err == nil {
			return scalar
		}
	}
	return tosca.Pending{}
}

// flavorParameter is shared by all machines of one size.
func (t *translator) flavorParameter(n *node, need Flavor, open bool) *parameter {
	name := "flavor_" + strconv.FormatInt(need.VCPUs, 10) + "cpu_" + strconv.FormatInt(need.RAM, 10) + "mib_" + strconv.FormatInt(need.Disk, 10) + "gib"
	if open {
		name = n.name + "_flavor"
	}
	usual, found := smallestFit(usualFlavors, need)
	if !found {
		usual = usualFlavors[len(usualFlavors)-1]
	}
	p := t.choice(name, usual.Name, "A flavor with at least "+need.String()+".")
	switch {
	case open:
		t.note(n, "Its size is not fully known yet. The parameter %q chooses it.", p.name)
	case !found && len(t.offer.Flavors) == 0:
		t.gap(target.Incomplete, n, "No usual machine size has %s. The parameter %q has to name one that does.", need, p.name)
	}
	return p
}

// namedImage returns the image that a machine or a disk asks for by name, or nil.
func (t *translator) namedImage(n *node) any {
	name := given(n.Properties["image"], n.Capabilities["os"]["image"], at(n.Properties["sw_image_data"], "name"))
	for _, a := range n.Template.Artifacts.Values() {
		if !isMachineImage(a) {
			continue
		}
		if own := a.Properties.Get("name"); own != nil {
			constant, _ := own.Value.Constant()
			name = given(name, constant)
		}
		name = given(name, n.Artifacts[a.Name], a.Location)
		t.note(n, "Libretto uploads no image: the cloud has to have one called %q.", text(name))
	}
	is := func(i Image) bool { return i.Name == name || i.ID == name }
	if known(name) != nil && len(t.offer.Images) > 0 && !slices.ContainsFunc(t.offer.Images, is) {
		t.gap(target.Unrealisable, n, "This cloud has no image called %q.", text(name))
	}
	return t.setting(n, "image", name)
}

func isMachineImage(a *tosca.Artifact) bool {
	return a.Type.Is("tosca.artifacts.Deployment.Image.VM") || a.Type.Is("tosca.artifacts.nfv.SwImage")
}

// matchingImage returns an image with the operating system that a machine asks for.
func (t *translator) matchingImage(n *node) any {
	system := n.Capabilities["os"]
	word := func(name string) string {
		if v := system[name]; v != nil && known(v) == nil {
			t.note(n, "The %s of its operating system is not known yet, and does not count in the choice of an image.", name)
		}
		return strings.ToLower(text(system[name]))
	}
	need := Image{Type: word("type"), Distribution: word("distribution"), Version: strings.TrimSuffix(word("version"), ".0"),
		Architecture: word("architecture")}
	if i := slices.IndexFunc(t.offer.Images, need.isMetBy); i >= 0 {
		// By id where there is one, since names of images need not be unique.
		return cmp.Or(t.offer.Images[i].ID, t.offer.Images[i].Name)
	}
	wanted := strings.Join(strings.Fields(cmp.Or(need.Distribution, need.Type, "linux")+" "+need.Version+" "+need.Architecture), " ")
	if len(t.offer.Images) > 0 {
		t.gap(target.Unrealisable, n, "This cloud has no image of %s.", wanted)
	}
	usual := cmp.Or(need.Distribution, "ubuntu")
	if need.Distribution == "" && need.Type == "windows" {
		usual = need.Type
	}
	if need.Version != "" {
		usual += "-" + need.Version
	}
	return t.choice("image_"+strings.NewReplacer(" ", "_", ".", "_").Replace(wanted), usual,
		"An image of "+wanted+". Where scripts run, it needs Heat's software agents.")
}

func (need Image) isMetBy(i Image) bool {
	name := strings.ToLower(i.Name)
	kind := "linux"
	if strings.Contains(name, "windows") {
		kind = "windows"
	}
	versions := []string{i.Version}
	if i.Version == "" {
		versions = strings.FieldsFunc(name, func(r rune) bool { return r != '.' && (r < '0' || r > '9') })
	}
	sameVersion := func(v string) bool {
		return v == need.Version || strings.HasPrefix(v, need.Version+".")
	}
	return (need.Type == "" || strings.EqualFold(cmp.Or(i.Type, kind), need.Type)) &&
		strings.Contains(strings.ToLower(cmp.Or(i.Distribution, name)), need.Distribution) &&
		(need.Version == "" || slices.ContainsFunc(versions, sameVersion)) &&
		(need.Architecture == "" || i.Architecture == "" || strings.EqualFold(i.Architecture, need.Architecture))
}

// checkTypes names what needs a service that the cloud does not run.
func (t *translator) checkTypes() {
	if len(t.offer.Types) == 0 {
		return
	}
	offered := map[string]bool{}
	for _, kind := range t.offer.Types {
		offered[kind] = true
	}
	services := map[string]string{"Nova": "machines", "Cinder": "disks", "Neutron": "networks",
		"Swift": "object storage", "Octavia": "load balancers", "Aodh": "alarms", "Heat": "scripts or scaling"}
	for _, r := range t.resources {
		if service := strings.Split(r.kind, "::")[1]; !offered[r.kind] {
			t.gap(target.Unrealisable, r.owner, "This cloud does not offer the %s (%s) that it needs.", services[service], service)
		}
	}
}
