package kubernetes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/target/kubernetes/profile"
	"libretto/internal/tosca"
)

// A link is a relationship between two nodes that both have an object.
type link struct {
	*translator
	from, to   *part
	properties fields
}

func (l link) source() fields         { return l.from.main.Manifest }
func (l link) target() fields         { return l.to.main.Manifest }
func (l link) text(key string) string { return tosca.Format(l.properties[key]) }

func (l link) fail(format string, args ...any) {
	severity := target.Unrealisable
	if l.from.open || l.to.open {
		severity = target.Note
	}
	l.gaps.Add(severity, l.from.ID, format, args...)
}

func (t *translator) newLink(r *plan.Relationship) link {
	l := link{translator: t, from: t.byID[r.Source], to: t.byID[r.Target]}
	if len(r.Properties) > 0 {
		c := converter{translator: t, part: l.from, path: []string{r.Requirement}}
		l.properties, _ = t.uncover(l.from, c.convert(fields(r.Properties), nil, nil), r.Requirement).(fields)
	}
	return l
}

// usable reports whether the target is an object in the source's namespace.
func (l link) usable() bool {
	if l.to.main == nil {
		if l.to.role == existing {
			l.fail("It uses %s, which is not known to run on Kubernetes.", l.to.Name)
		}
		return false
	}
	if here, there := namespaceOf(l.source()), namespaceOf(l.target()); here != there && here != "" && there != "" {
		l.fail("It uses %s, which is in another namespace.", l.to.Name)
		return false
	}
	return true
}

// wire carries out a node's relationships. They are told by the name of the requirement, which a derived type keeps.
func (t *translator) wire(p *part) {
	if p.role != native && p.role != application {
		return
	}
	for _, r := range p.links {
		l := t.newLink(r)
		l.from = p // also for the links of an adopted pod
		switch {
		case r.Hosting, r.Requirement == "namespace", r.Requirement == "cluster", r.Requirement == "pod", p.selects(r):
		case r.Requirement == "dependency":
			l.waitFor()
		case p.role == application:
			l.wireApplication()
		case r.Requirement == "runsAs" && l.usable():
			l.runAs()
		case p.is(profile.Object) && p.kindType.Requirements.Has(r.Requirement):
			l.wire(r.Requirement)
		}
	}
	if kindOf(p.main.Manifest) == kindIngress {
		listHosts(p.main.Manifest)
	}
}

func (l link) wire(requirement string) {
	// These can reach into another namespace.
	if anywhere := map[string]func(link){"service": link.connect, "subject": link.grantTo, "reference": link.refer}[requirement]; anywhere != nil && l.to.main != nil {
		anywhere(l)
		return
	}
	if !l.usable() {
		return
	}
	name := nameOf(l.target())
	switch requirement {
	case "environment":
		l.read()
	case "volume":
		l.mount(l.text("path"))
	case "account":
		l.runAs()
	case "pull_secret":
		add(l.podSpec(), "imagePullSecrets", fields{"name": name})
	case "backend":
		l.route()
	case "certificate":
		add(ensure(l.source(), "spec"), "tls", fields{"secretName": name})
	case "scales":
		l.scale()
	case "role":
		l.source()["roleRef"] = fields{"apiGroup": rbacGroup, "kind": l.target()["kind"], "name": name}
	}
}

// podSpec is never nil. In a trial a workload's whole spec may still be open.
func (l link) podSpec() fields {
	if pod := podOf(l.source()); pod != nil {
		return ensure(pod, "spec")
	}
	return fields{}
}

// containers returns those that the relationship is about.
func (l link) containers() []fields {
	all, name := containersOf(l.source()), l.text("container")
	if name == "" {
		return all
	}
	named := slices.DeleteFunc(all, func(container fields) bool { return container["name"] != name })
	if len(named) == 0 {
		l.fail("It has no container named %s.", name)
	}
	return named
}

func (l link) waitFor() {
	// A claim may stay unbound until a pod mounts it, so to wait for one could be for ever.
	if l.to.main != nil && l.to.role != existing && l.to.role != podTemplate && kindOf(l.target()) != kindClaim {
		l.from.main.After = append(l.from.main.After, idOf(l.target()))
	}
}

func (l link) runAs() { l.podSpec()["serviceAccountName"] = nameOf(l.target()) }

func (l link) noteReading() {
	if id := idOf(l.target()); l.to.role != existing && !slices.Contains(l.from.main.Reads, id) {
		l.from.main.Reads = append(l.from.main.Reads, id)
	}
}

func (l link) read() {
	l.noteReading()
	prefix := "configMap"
	if kindOf(l.target()) == kindSecret {
		prefix = "secret"
	}
	name, key, variable := nameOf(l.target()), l.text("key"), l.text("variable")
	for _, container := range l.containers() {
		if key != "" {
			provide(container, fields{"name": cmp.Or(variable, key), "valueFrom": fields{prefix + "KeyRef": fields{"name": name, "key": key}}})
			continue
		}
		source := fields{prefix + "Ref": fields{"name": name}}
		if variable != "" {
			source["prefix"] = variable
		}
		add(container, "envFrom", source)
	}
}

// provide adds a variable before the container's own, which can then refer to it. One of that name wins.
func provide(container, variable fields) {
	if item(container, "env", "name", field[string](variable, "name")) == nil {
		container["env"] = append([]any{variable}, field[[]any](container, "env")...)
	}
}

func (l link) mount(path string) {
	name := nameOf(l.target())
	var volume fields
	switch kindOf(l.target()) {
	case kindClaim:
		volume, l.to.main.Mounted = fields{"persistentVolumeClaim": fields{"claimName": name}}, true
	case kindSecret:
		volume = fields{"secret": fields{"secretName": name}}
		l.noteReading()
	default:
		volume = fields{"configMap": fields{"name": name}}
		l.noteReading()
	}
	volumeName := slug(l.to.Name, 40) + "-" + digest(l.to.ID)[:5]
	if volume["name"] = volumeName; item(l.podSpec(), "volumes", "name", volumeName) == nil {
		add(l.podSpec(), "volumes", volume)
	}
	path = cmp.Or(path, "/mnt/"+slug(l.to.ID, maxName))
	for _, container := range l.containers() {
		if item(container, "volumeMounts", "mountPath", path) != nil {
			l.fail("It mounts two things at %s.", path)
			continue
		}
		mount := fields{"name": volumeName, "mountPath": path}
		if sub := l.text("sub_path"); sub != "" {
			mount["subPath"] = sub
		}
		if l.properties["read_only"] == true {
			mount["readOnly"] = true
		}
		add(container, "volumeMounts", mount)
	}
}

func (l link) connect() { l.connectTo(l.target()) }

func (l link) connectTo(service fields) {
	prefix := cmp.Or(l.text("variable"), variableName(l.to.Name))
	for _, container := range l.containers() {
		if port := firstPort(service); port != nil {
			provide(container, fields{"name": prefix + "_PORT", "value": tosca.Format(port)})
		}
		provide(container, fields{"name": prefix + "_HOST", "value": hostOf(service)})
	}
}

// firstPort returns the number of a Service's first port, or nil.
func firstPort(service fields) any {
	if ports := items(service, "spec", "ports"); len(ports) > 0 {
		if _, secret := ports[0]["port"].(hidden); !secret {
			return ports[0]["port"]
		}
	}
	return nil
}

func (l link) route() {
	port := fields{"number": firstPort(l.target())}
	if given := l.text("port"); given != "" {
		if number, err := strconv.ParseInt(given, 10, 32); err == nil {
			port["number"] = number
		} else {
			port = fields{"name": given}
		}
	} else if port["number"] == nil {
		l.fail("It routes to %s, which has no port.", l.to.Name)
	}
	spec, host := ensure(l.source(), "spec"), l.text("host")
	rule := item(spec, "rules", "host", host)
	if rule == nil {
		rule = fields{}
		add(spec, "rules", rule)
	}
	if host != "" {
		rule["host"] = host
	}
	add(ensure(rule, "http"), "paths", fields{
		"path": cmp.Or(l.text("path"), "/"), "pathType": "Prefix",
		"backend": fields{"service": fields{"name": nameOf(l.target()), "port": port}},
	})
}

// listHosts makes a certificate that names no hosts serve those of the rules.
func listHosts(ingress fields) {
	for _, certificate := range items(ingress, "spec", "tls") {
		if certificate["hosts"] != nil {
			continue
		}
		for _, rule := range items(ingress, "spec", "rules") {
			if rule["host"] != nil {
				add(certificate, "hosts", rule["host"])
			}
		}
	}
}

func (l link) scale() {
	if l.to.role == existing {
		l.fail("It would scale %s, which belongs to another service.", l.to.Name)
		return
	}
	ensure(l.source(), "spec")["scaleTargetRef"] = fields{"apiVersion": l.target()["apiVersion"], "kind": l.target()["kind"], "name": nameOf(l.target())}
	// Each apply would otherwise undo the autoscaler's work.
	if spec := find(l.target(), "spec"); spec["replicas"] != nil {
		delete(spec, "replicas")
		l.gaps.Add(target.Note, l.to.ID, "Its number of replicas is left to %s.", l.from.Name)
	}
}

func (l link) grantTo() {
	subject := fields{"kind": "ServiceAccount", "name": nameOf(l.target())}
	if namespace := namespaceOf(l.target()); namespace != "" {
		subject["namespace"] = namespace
	} else if l.source()["kind"] == "ClusterRoleBinding" { // in a preview
		subject["namespace"] = "default"
	}
	add(l.source(), "subjects", subject)
}

func (l link) refer() {
	path := strings.Split(l.text("field"), ".")
	if slices.Contains(path, "") || slices.Contains([]string{"apiVersion", "kind", "metadata"}, path[0]) || !write(l.source(), path, nameOf(l.target())) {
		l.fail("The name of %s cannot be written into its field %q.", l.to.Name, l.text("field"))
	}
}

// write sets the value at a path, and makes the objects that lead there. A list must have the entry already.
func write(into any, path []string, value string) bool {
	switch into := into.(type) {
	case fields:
		if len(path) == 1 {
			into[path[0]] = value
			return true
		}
		if _, err := strconv.Atoi(path[1]); err != nil {
			setDefault(into, path[0], fields{})
		}
		return write(into[path[0]], path[1:], value)
	case []any:
		i, err := strconv.Atoi(path[0])
		if err != nil || i < 0 || i >= len(into) {
			return false
		}
		if len(path) == 1 {
			into[i] = value
			return true
		}
		return write(into[i], path[1:], value)
	}
	return false
}
