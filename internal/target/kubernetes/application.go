package kubernetes

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// The ports that a cluster opens on its machines, unless it is set up otherwise.
const firstNodePort, lastNodePort = 30000, 32767

// app builds the Deployment and the Service for a container application of the Simple Profile. It also
// knows the Docker types of that standard's appendix, which describe a container in its runtime.
type app struct {
	converter
	runtime   *part       // nil if it has none
	host      plan.Values // the runtime's capability
	container fields
	service   fields // the spec
}

func (t *translator) buildApplication(p *part) {
	a := &app{converter: converter{translator: t, part: p}, container: fields{"name": slug(p.Name, maxName)}, service: fields{}}
	for _, r := range p.links {
		if r.Hosting {
			a.runtime = t.byID[r.Target]
			a.host = a.runtime.Capabilities[r.Capability]
		}
	}
	spec := ensure(p.main.Manifest, "spec")
	ensure(spec, "template", "spec")["containers"] = []any{a.container}
	a.setImage()
	a.setProperties()
	a.setResources()
	a.setReplicas(spec)
	a.addEndpoints()
	a.addDockerPorts("expose_ports", false)
	a.addDockerPorts("publish_ports", true)
	a.addDockerVolumes()
	if a.service["ports"] != nil {
		a.service["selector"] = fields{podsLabel: p.label}
		p.service = p.sibling(kindService, p.label)
		p.service.Manifest["spec"] = a.service
	}
}

func isImage(artifact *tosca.Artifact) bool {
	if artifact == nil || artifact.Type.Is("tosca.artifacts.Deployment.Image.VM") {
		return false
	}
	// Templates use the Docker type of the standard's appendix without defining it.
	written := tosca.Metadata{YAML: artifact.YAML}.Get("type").Text()
	return artifact.Type.Is("tosca.artifacts.Deployment.Image") || strings.HasPrefix(written, "tosca.artifacts.Deployment.Image.Container")
}

// runsImage reports whether an operation only starts the node's image.
func runsImage(op *plan.Operation) bool {
	return op.Definition != nil && op.Definition.Implementation != nil && isImage(op.Definition.Implementation.Primary)
}

// open converts a value that must not be secret, and that Kubernetes does not expand.
func (c *converter) open(name string, v any) any {
	c.path = []string{name}
	defer func() { c.path = nil }()
	return c.uncover(c.part, c.convert(v, nil, nil), name)
}

func (a *app) setImage() {
	use := func(artifact *tosca.Artifact, location any) {
		image := tosca.Format(a.open("image", location))
		if artifact.Computed == nil {
			image = artifact.Location
		}
		if a.container["image"] != nil && a.container["image"] != inRegistry(artifact.Repository, image) {
			a.gaps.Add(target.Unrealisable, a.part.ID, "It has several images, and a container has only one.")
		}
		setDefault(a.container, "image", inRegistry(artifact.Repository, image))
	}
	for name, artifact := range a.part.Template.Artifacts.All() {
		if isImage(artifact) {
			use(artifact, a.part.Artifacts[name])
		} else {
			a.gaps.Add(target.Note, a.part.ID, "The file %s is not put into the container.", name)
		}
	}
	for _, op := range a.part.operations {
		if !runsImage(op) {
			continue
		}
		if artifact := op.Definition.Implementation.Primary; artifact.Name == "" {
			use(artifact, nil)
		}
		a.addVariables(fields(op.Inputs))
	}
	if image := a.container["image"]; image == nil || image == "" {
		a.gaps.Add(target.Unrealisable, a.part.ID, "It has no container image.")
	}
}

// inRegistry puts the host of a repository's URL before an image. Docker Hub needs none.
func inRegistry(repository, image string) string {
	if _, rest, hasScheme := strings.Cut(repository, "://"); hasScheme {
		repository = rest
	}
	repository = strings.Trim(repository, "/")
	if host, _, _ := strings.Cut(repository, "/"); repository == "" || strings.HasSuffix("."+host, ".hub.docker.com") {
		return image
	}
	return repository + "/" + image
}

func (a *app) setProperties() {
	for _, name := range slices.Sorted(maps.Keys(a.part.Properties)) {
		switch v := a.part.Properties[name]; name {
		case "environment":
			a.addVariables(v)
		case "command":
			a.put(a.container, name, v, nil, unwritten)
			if line := a.container[name]; line != nil && field[[]any](a.container, name) == nil {
				a.container[name] = []any{"/bin/sh", "-c", line}
			}
		default:
			a.gaps.Add(target.Note, a.part.ID, "Its setting %s is not passed on to the container.", name)
		}
	}
}

func (a *app) addVariables(v any) {
	a.path = []string{"environment"}
	values, _ := a.convert(v, nil, unwritten).(fields)
	a.path = nil
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		switch value.(type) {
		case hidden, computed:
		case fields, []any:
			value, a.part.marked = computed(tosca.Format(a.uncover(a.part, value, name))), true
		default:
			value = tosca.Format(value)
		}
		if item(a.container, "env", "name", name) == nil {
			add(a.container, "env", fields{"name": name, "value": value})
		}
	}
}

func (a *app) setResources() {
	for _, key := range slices.Sorted(maps.Keys(a.host)) {
		resource := map[string]string{"num_cpus": "cpu", "mem_size": "memory", "disk_size": "ephemeral-storage", "num_gpus": "nvidia.com/gpu"}[key]
		switch {
		case resource != "":
			if amount := a.quantity(key, a.host[key]); amount != "0" {
				ensure(a.container, "resources", "limits")[resource] = amount
			}
		case key == "publish_ports", key == "expose_ports", key == "volumes", a.host[key] == false:
		default:
			a.gaps.Add(target.Note, a.runtime.ID, "Its setting %s has no meaning on Kubernetes.", key)
		}
	}
}

// quantity writes a number or a size as Kubernetes does, in the largest unit that holds it exactly.
func (c *converter) quantity(name string, v any) string {
	size, isSize := v.(tosca.Scalar)
	if !isSize {
		return tosca.Format(c.open(name, v))
	}
	bytes := int64(size.Quantity)
	for _, unit := range []struct {
		suffix string
		bytes  int64
	}{{"Ti", 1 << 40}, {"T", 1e12}, {"Gi", 1 << 30}, {"G", 1e9}, {"Mi", 1 << 20}, {"M", 1e6}, {"Ki", 1 << 10}, {"k", 1e3}} {
		if bytes != 0 && bytes%unit.bytes == 0 {
			return strconv.FormatInt(bytes/unit.bytes, 10) + unit.suffix
		}
	}
	return strconv.FormatInt(bytes, 10)
}

// capabilities returns the values of a node's capabilities that have a type, in the order of their definition.
func (p *part) capabilities(typeID string) []plan.Values {
	var found []plan.Values
	if p != nil && p.Template != nil {
		for name, def := range p.Template.Type.Capabilities.All() {
			if def.Type.Is(typeID) {
				found = append(found, p.Capabilities[name])
			}
		}
	}
	return found
}

func (a *app) setReplicas(spec fields) {
	const scalable = "tosca.capabilities.Scalable"
	spec["replicas"] = int64(1)
	if found := append(a.part.capabilities(scalable), a.runtime.capabilities(scalable)...); len(found) > 0 {
		least, _ := a.open("min_instances", found[0]["min_instances"]).(int64)
		usual, _ := a.open("default_instances", found[0]["default_instances"]).(int64)
		spec["replicas"] = max(least, usual)
	}
}

func (a *app) addEndpoints() {
	for _, endpoint := range a.part.capabilities("tosca.capabilities.Endpoint") {
		values, _ := a.open("endpoint", fields(endpoint)).(fields)
		port, protocol := values["port"], field[string](values, "protocol")
		if port == nil && values["ports"] == nil {
			port = map[string]any{"http": int64(80), "https": int64(443)}[protocol]
		}
		if port != nil {
			a.addPort(protocol, port, port)
		}
		named := find(values, "ports")
		for _, name := range slices.Sorted(maps.Keys(named)) {
			spec := find(named, name)
			port = cmp.Or(spec["target"], spec["source"])
			a.addPort(field[string](spec, "protocol"), port, port)
		}
		if port == nil && endpoint != nil {
			a.gaps.Add(target.Note, a.part.ID, "One of its addresses names no port, and is not opened.")
		} else if values["network_name"] == "PUBLIC" {
			a.service["type"] = "LoadBalancer"
		}
	}
}

// addPort opens a port of the container under a port of the Service, and returns the latter, or nil.
func (a *app) addPort(protocol string, inside, outside any) fields {
	if inside == nil || protocol == "igmp" {
		a.gaps.Add(target.Unrealisable, a.part.ID, "Kubernetes opens only single TCP, UDP and SCTP ports.")
		return nil
	}
	if protocol = strings.ToUpper(protocol); protocol != "UDP" && protocol != "SCTP" {
		protocol = "TCP"
	}
	if name := portName(protocol, inside); item(a.container, "ports", "name", name) == nil {
		add(a.container, "ports", fields{"name": name, "containerPort": inside, "protocol": protocol})
	}
	name := portName(protocol, outside)
	if item(a.service, "ports", "name", name) == nil {
		add(a.service, "ports", fields{"name": name, "port": outside, "targetPort": inside, "protocol": protocol})
	}
	return item(a.service, "ports", "name", name)
}

func (a *app) addDockerPorts(property string, published bool) {
	ports, _ := a.open(property, a.host[property]).([]any)
	for _, entry := range ports {
		spec, _ := entry.(fields)
		inside, outside := spec["source"], spec["target"]
		if a.targetIsInside() {
			inside, outside = outside, inside
		}
		inside = cmp.Or(inside, outside)
		number, _ := outside.(int64)
		onMachines := published && number >= firstNodePort && number <= lastNodePort
		if onMachines || outside == nil {
			outside = inside
		}
		switch port := a.addPort(field[string](spec, "protocol"), inside, outside); {
		case port == nil:
		case onMachines:
			port["nodePort"] = number
			setDefault(a.service, "type", "NodePort")
		case published:
			a.service["type"] = "LoadBalancer"
		}
	}
}

// targetIsInside reports whether the runtime has the INDIGO types, whose ports run the other way round from the standard's.
func (a *app) targetIsInside() bool {
	if a.runtime.Template == nil {
		return false
	}
	return slices.ContainsFunc(a.runtime.Template.Type.Capabilities.Values(), func(def *tosca.CapabilityDef) bool {
		ports := def.Properties.Get("publish_ports")
		return ports != nil && ports.Entries() != nil && ports.Entries().Type.Is("tosca.datatypes.indigo.network.PortSpec")
	})
}

// addDockerVolumes reads "name:/path", where the name is that of a storage node, and "/path" for scratch space.
func (a *app) addDockerVolumes() {
	volumes, _ := a.open("volumes", a.host["volumes"]).([]any)
	for i, volume := range volumes {
		name, path, named := strings.Cut(tosca.Format(volume), ":")
		if !named {
			scratch := "scratch-" + strconv.Itoa(i)
			add(find(podOf(a.part.main.Manifest), "spec"), "volumes", fields{"name": scratch, "emptyDir": fields{}})
			add(a.container, "volumeMounts", fields{"name": scratch, "mountPath": name})
			continue
		}
		storage := a.byID[strings.TrimPrefix(a.runtime.Parent+"/"+name, "/")]
		if storage == nil || storage.role != disk {
			a.gaps.Add(target.Unrealisable, a.part.ID, "It mounts %s, which is not a disk of this service.", name)
			continue
		}
		path, readOnly := strings.CutSuffix(strings.TrimSuffix(path, ":rw"), ":ro")
		link{translator: a.translator, from: a.part, to: storage, properties: fields{"read_only": readOnly}}.attach(path)
	}
}

func (l link) wireApplication() {
	switch {
	case l.to.role == disk:
		l.attach(l.text("location"))
	case l.to.service != nil:
		l.connectTo(l.to.service.Manifest)
	case l.to.main != nil && (kindOf(l.target()) == kindService || l.to.Attributes["host"] != nil):
		l.connect()
	case l.to.role != foreign:
		l.gaps.Add(target.Note, l.from.ID, "It is not told the address of %s.", l.to.Name)
	}
}

// attach mounts a disk. Only one machine can have it, so the old pod has to go before the new one starts.
func (l link) attach(path string) {
	if size, ok := l.to.Properties["size"].(tosca.Scalar); ok && size.Quantity == 0 {
		return
	}
	l.mount(path)
	ensure(l.source(), "spec")["strategy"] = fields{"type": "Recreate"}
}

func (t *translator) buildClaim(p *part) {
	c := converter{translator: t, part: p}
	size := c.quantity("size", p.Properties["size"])
	if size == "0" {
		t.gaps.Add(target.Note, p.ID, "Its size is zero, so no disk is made.")
		p.main = nil
		return
	}
	if size == "" {
		t.gaps.Add(target.Unrealisable, p.ID, "A disk needs a size.")
	}
	spec := fields{"accessModes": []any{"ReadWriteOnce"}, "resources": fields{"requests": fields{"storage": size}}}
	if volume := c.open("volume_id", p.Properties["volume_id"]); volume != nil && volume != "" {
		spec["volumeName"] = volume
	}
	if snapshot := c.open("snapshot_id", p.Properties["snapshot_id"]); snapshot != nil && snapshot != "" {
		spec["dataSource"] = fields{"apiGroup": "snapshot.storage.k8s.io", "kind": "VolumeSnapshot", "name": snapshot}
	}
	p.main.Manifest["spec"] = spec
}
