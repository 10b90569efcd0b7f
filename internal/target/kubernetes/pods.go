package kubernetes

import (
	"cmp"
	"maps"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/target/kubernetes/profile"
	"libretto/internal/tosca"
)

// adoptPod gives a controller of the OASIS community's profile the pod that is drawn beside it.
func (t *translator) adoptPod(p *part) {
	if p.role != native || p.kind() == kindService {
		return
	}
	for _, r := range p.links {
		pod := t.byID[r.Target]
		if pod.role != podTemplate || r.Requirement != "pod" {
			continue
		}
		p.label, p.links = pod.label, append(p.links, pod.links...)
		if podOf(p.main.Manifest) == nil { // that profile copies it itself for some kinds
			t.buildNative(pod)
			template := ensure(p.main.Manifest, "spec", "template")
			template["metadata"], template["spec"] = maps.Clone(find(pod.main.Manifest, "metadata")), pod.main.Manifest["spec"]
			p.marked = p.marked || pod.marked
		}
		delete(find(podOf(p.main.Manifest), "metadata"), "name")
		delete(find(podOf(p.main.Manifest), "metadata"), "namespace")
	}
}

// labelPods lets selectors tell a workload's pods from all others, and fills in what its kind cannot do without.
func (t *translator) labelPods(p *part) {
	if p.role != native && p.role != application || podOf(p.main.Manifest) == nil {
		return
	}
	manifest := p.main.Manifest
	pod := podOf(manifest)
	labels := ensure(pod, "metadata", "labels")
	for key, value := range labels {
		if text, ok := value.(string); ok {
			t.podLabels[[2]string{key, text}] = true
		}
	}
	if labels[podsLabel] = p.label; t.service.ID != "" {
		labels[podsOfLabel] = t.service.ID
	}
	if p.needsSelector() {
		ensure(manifest, "spec", "selector", "matchLabels")[podsLabel] = p.label
	}
	// Otherwise the claims, which are not the service's own, would outlast it.
	if kindOf(manifest) == kindStatefulSet && holdsData(manifest) {
		setDefault(ensure(manifest, "spec", "persistentVolumeClaimRetentionPolicy"), "whenDeleted", "Delete")
	}
	if kind := kindOf(manifest); kind == kindJob || kind == "CronJob.batch" { // a pod's own default is not allowed here
		setDefault(ensure(pod, "spec"), "restartPolicy", "OnFailure")
	}
	if spec := find(manifest, "spec"); kindOf(manifest) == kindJob && spec["ttlSecondsAfterFinished"] != nil {
		delete(spec, "ttlSecondsAfterFinished")
		t.gaps.Add(target.Note, p.ID, "The finished job is kept, as it would otherwise be missed and run again.")
	}
	for _, container := range containersOf(manifest) {
		t.checkContainer(p, container)
	}
}

func (t *translator) checkContainer(p *part, container fields) {
	if name, ok := container["name"].(string); ok && !isLabel(name) {
		container["name"] = slug(name, maxName)
		t.gaps.Add(target.Note, p.ID, "Its container is named %s, as Kubernetes does not allow the name %q.", container["name"], name)
	}
	if container["image"] == nil && p.role == native && !p.open && !strings.Contains(field[string](p.main.Manifest, "apiVersion"), ".") {
		t.gaps.Add(target.Incomplete, p.ID, "Its container %v has no image.", container["name"])
	}
}

func (p *part) needsSelector() bool {
	switch kindOf(p.main.Manifest) {
	case kindDeployment, kindStatefulSet, kindDaemonSet, kindReplicaSet:
		return true
	case kindJob, kindPod: // a Job makes its own
		return false
	}
	spec := p.kindType.Properties.Get("spec")
	return spec != nil && schemaInside(schemaInside(&spec.Schema, "selector"), "matchLabels") != nil
}

// selectPods comes before the other relationships, as those need a Service's ports.
func (t *translator) selectPods(p *part) {
	if p.role != native {
		return
	}
	if kindOf(p.main.Manifest) == kindService {
		t.confine(find(p.main.Manifest, "spec", "selector"))
	}
	for _, r := range p.links {
		if p.selects(r) {
			if l := t.newLink(r); l.usable() {
				l.selectPods()
			}
		}
	}
}

func (p *part) selects(r *plan.Relationship) bool {
	return r.Requirement == "pods" && p.is(profile.Object) || r.Requirement == "pod" && kindOf(p.main.Manifest) == kindService
}

// confine keeps a selector that is written for the service's own pods from matching those of another
// order of the same item.
func (t *translator) confine(selector fields) {
	for key, value := range selector {
		if text, _ := value.(string); !t.podLabels[[2]string{key, text}] {
			return
		}
	}
	if len(selector) > 0 && t.service.ID != "" {
		selector[podsOfLabel] = t.service.ID
	}
}

func (l link) selectPods() {
	if l.to.role == existing {
		l.fail("It would select the pods of %s, which belong to another service.", l.to.Name)
		return
	}
	spec := ensure(l.source(), "spec")
	switch l.source()["kind"] {
	case kindService:
		l.from.open = l.from.open || l.to.open
		ensure(spec, "selector")[podsLabel] = l.to.label
		if spec["ports"] == nil {
			l.exposePorts(spec)
		}
		if spec["clusterIP"] == "None" && kindOf(l.target()) == kindStatefulSet {
			setDefault(ensure(l.target(), "spec"), "serviceName", nameOf(l.source()))
		}
	case "NetworkPolicy":
		ensure(spec, "podSelector", "matchLabels")[podsLabel] = l.to.label
	default:
		ensure(spec, "selector", "matchLabels")[podsLabel] = l.to.label
	}
}

func (l link) exposePorts(spec fields) {
	for _, container := range items(podOf(l.target()), "spec", "containers") {
		for _, port := range items(container, "ports") {
			protocol := cmp.Or(field[string](port, "protocol"), "TCP")
			name := cmp.Or(field[string](port, "name"), portName(protocol, port["containerPort"]))
			add(spec, "ports", fields{"name": name, "protocol": protocol, "port": port["containerPort"]})
			l.from.marked = l.from.marked || l.to.marked
		}
	}
	if spec["ports"] == nil && spec["clusterIP"] != "None" {
		l.fail("It has no ports, and the containers of %s name none.", l.to.Name)
	}
}

func portName(protocol string, number any) string {
	if _, secret := number.(hidden); secret {
		number = nil
	}
	return slug(protocol+" "+tosca.Format(number), 15)
}
