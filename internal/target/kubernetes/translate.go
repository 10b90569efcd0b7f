package kubernetes

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/target/kubernetes/profile"
	"libretto/internal/tosca"
)

// A role is what a node is to Kubernetes.
type role uint8

const (
	foreign     role = iota // nothing
	native                  // an object of a kind that its type names
	application             // a container application of the Simple Profile
	disk                    // block storage
	platform                // a container runtime or its server, for which the cluster stands in
	podTemplate             // a pod that only describes those of a controller
	existing                // a node of the inventory
)

// A part is a node with the objects that realise it.
type part struct {
	*plan.Node
	role       role
	kindType   *tosca.Type // for a native node, the ancestor that names the kind
	links      []*plan.Relationship
	operations []*plan.Operation

	main    *object
	service *object // of an application that has ports
	secret  *object // of a workload that reads secret values
	// label is the value of podsLabel on its pods.
	label string
	// marked is set if main holds hidden or computed values.
	marked bool
	// open is set if it lacks an input, as it can in a trial. What else it then lacks may come with that.
	open bool
}

type translator struct {
	service    target.Service
	offer      offer
	gaps       target.Gaps
	parts      []*part
	byID       map[string]*part
	names      map[string]bool    // those taken in a preview
	namespaces map[string]bool    // those that the service makes itself
	podLabels  map[[2]string]bool // the keys and values that the template gives pods
}

// Translate implements target.Kind.
func (Kind) Translate(req target.Request) (*target.Translation, error) {
	offered, err := readOffer(req.Offer)
	if err != nil {
		return nil, err
	}
	t := &translator{
		service: req.Service, offer: offered, byID: make(map[string]*part, len(req.Plan.Nodes)),
		names: map[string]bool{}, namespaces: map[string]bool{}, podLabels: map[[2]string]bool{},
	}
	t.sortOut(req.Plan)
	for _, phase := range []func(*part){t.name, t.place, t.build, t.adoptPod, t.labelPods, t.selectPods, t.wire, t.settle} {
		for _, p := range t.parts {
			phase(p)
		}
	}
	t.nameTheRest(req.Plan)
	objects := t.collect()

	translation := &target.Translation{Document: document(objects), Gaps: t.gaps.List}
	for _, o := range objects {
		encodeSecret(o.Manifest)
	}
	translation.Private, err = json.Marshal(objects)
	return translation, err
}

// sortOut gives each node its role.
func (t *translator) sortOut(p *plan.Plan) {
	for _, n := range p.Nodes {
		if n.State == plan.Substituted || n.State == plan.Waiting {
			continue
		}
		next := &part{Node: n}
		if n.Template != nil {
			next.kindType = kindType(n.Template.Type)
		}
		switch {
		case n.State == plan.Existing:
			next.role = existing
		case next.kindType != nil:
			next.role = native
		case next.is("tosca.nodes.Container.Application"):
			next.role = application
		case next.is("tosca.nodes.Storage.BlockStorage"):
			next.role = disk
		case next.is("tosca.nodes.Container.Runtime"):
			next.role = platform
		}
		t.parts, t.byID[n.ID] = append(t.parts, next), next
	}
	for _, step := range p.Steps {
		if owner := t.byID[step.Nodes[0]]; owner != nil {
			owner.operations = step.Operations
		}
	}
	for _, r := range p.Relationships {
		source, to := t.byID[r.Source], t.byID[r.Target]
		if source == nil || to == nil {
			continue
		}
		source.links = append(source.links, r)
		switch {
		case source.is("tosca.nodes.Container.Runtime") && r.Hosting && to.role == foreign && to.is("tosca.nodes.Compute"):
			to.role = platform
		case source.role == native && to.role == native && to.kind() == kindPod && r.Requirement == "pod" && source.kind() != kindService:
			to.role = podTemplate
		}
	}
}

func (p *part) is(typeID string) bool { return slices.Contains(p.Lineage, typeID) }

// kind returns the kind that a native node's type names, without its group.
func (p *part) kind() string { return p.kindType.Metadata.Get(profile.KindKey).Get("kind").Text() }

func kindType(t *tosca.Type) *tosca.Type {
	for t != nil && !t.Metadata.Get(profile.KindKey).Get("kind").Present() {
		t = t.Parent
	}
	return t
}

func newObject(p *part, apiVersion, kind, name string) *object {
	return &object{Node: p.ID, Manifest: fields{"apiVersion": apiVersion, "kind": kind, "metadata": fields{"name": name}}}
}

// sibling returns a further object of a node, beside its main one.
func (p *part) sibling(kind, name string) *object {
	o := newObject(p, "v1", kind, name)
	if namespace := namespaceOf(p.main.Manifest); namespace != "" {
		ensure(o.Manifest, "metadata")["namespace"] = namespace
	}
	return o
}

// name makes each node's main object, with nothing in it but its name.
func (t *translator) name(p *part) {
	switch p.role {
	case application:
		p.label = t.newName(p.ID, "")
		p.main = newObject(p, "apps/v1", "Deployment", p.label)
	case disk:
		p.main = newObject(p, "v1", kindClaim, t.newName(p.ID, ""))
	case native, podTemplate:
		id := p.kindType.Metadata.Get(profile.KindKey)
		apiVersion := strings.TrimPrefix(id.Get("group").Text()+"/"+id.Get("version").Text(), "/")
		p.label = t.newName(p.ID, "")
		p.main = newObject(p, apiVersion, p.kind(), p.label)
		if given := t.givenMetadata(p, "name"); given != "" {
			name := validName(p.main.Manifest, given)
			ensure(p.main.Manifest, "metadata")["name"] = name
			if name != given {
				t.gaps.Add(target.Note, p.ID, "It is named %s, as Kubernetes does not allow the name %q.", name, given)
			}
		}
		if kindOf(p.main.Manifest) == kindNamespace {
			t.namespaces[nameOf(p.main.Manifest)] = true
		}
	case existing:
		p.main = existingObject(p)
	case foreign, platform:
	}
}

// givenMetadata returns the name or the namespace that the template gives an object.
func (t *translator) givenMetadata(p *part, key string) string {
	metadata := p.Properties["metadata"]
	if secret, ok := metadata.(plan.Secret); ok {
		metadata = secret.Parts()
	}
	values, _ := metadata.(fields)
	c := converter{translator: t, part: p, path: []string{"metadata", key}}
	switch v := c.convert(values[key], nil, nil).(type) {
	case hidden:
		t.gaps.Add(target.Unrealisable, p.ID, "Its %s is made from a secret, and anyone could read it.", key)
	case string:
		if _, pending := values[key].(tosca.Pending); !pending || !p.open {
			return v
		}
	case computed:
		return string(v)
	}
	return ""
}

// existingObject returns enough of another service's object to refer to it, or nil.
func existingObject(p *part) *object {
	name, _ := p.Attributes["name"].(string)
	if name == "" {
		return nil
	}
	kind := p.Type
	if i := slices.IndexFunc(p.Lineage, func(id string) bool { return strings.HasPrefix(id, "k8s.Abstract.") }); i > 0 {
		kind = p.Lineage[i-1]
	}
	o := newObject(p, "v1", kind[strings.LastIndexByte(kind, '.')+1:], name)
	if namespace, ok := p.Attributes["namespace"].(string); ok {
		ensure(o.Manifest, "metadata")["namespace"] = namespace
	}
	if port := p.Attributes["port"]; port != nil {
		o.Manifest["spec"] = fields{"ports": []any{fields{"port": port}}}
	}
	return o
}

// place puts an object in its namespace, if the team may have it there.
func (t *translator) place(p *part) {
	if p.main == nil || p.role == existing {
		return
	}
	manifest := p.main.Manifest
	preview := t.service.ID == "" && len(t.service.Namespaces) == 0
	namespaced, offered := t.offer.Kinds[field[string](manifest, "apiVersion")+"/"+field[string](manifest, "kind")]
	if !offered {
		// The second type is the base of the OASIS community's profile.
		namespaced = p.kindType == nil || p.is(profile.Namespaced) || p.is("NamespacedResource") || !p.is(profile.Object) && !p.is("Resource")
	}
	if !namespaced {
		if !preview && !t.service.ClusterWide {
			t.gaps.Add(target.Unrealisable, p.ID, "A %s belongs to the whole cluster, and the team may only use its namespaces there.", manifest["kind"])
		}
		return
	}
	namespace := t.givenMetadata(p, "namespace")
	for _, link := range p.links {
		if scope := t.byID[link.Target].main; link.Requirement == "namespace" && scope != nil && kindOf(scope.Manifest) == kindNamespace {
			namespace = nameOf(scope.Manifest)
		}
	}
	if namespace == "" && len(t.service.Namespaces) > 0 {
		namespace = t.service.Namespaces[0]
	}
	switch {
	case preview || t.service.ClusterWide && t.namespaces[namespace]:
	case namespace == "":
		t.gaps.Add(target.Unrealisable, "", "The team has no namespace in this cluster.")
	case !slices.Contains(t.service.Namespaces, namespace):
		t.gaps.Add(target.Unrealisable, p.ID, "It asks for the namespace %s, which is not one of the team's.", namespace)
	}
	if namespace != "" {
		ensure(manifest, "metadata")["namespace"] = namespace
	}
}

// build fills an object with what its own node says.
func (t *translator) build(p *part) {
	switch p.role {
	case native:
		t.buildNative(p)
	case application:
		t.buildApplication(p)
	case disk:
		t.buildClaim(p)
	case platform:
		if p.is("tosca.nodes.Compute") {
			t.gaps.Add(target.Note, p.ID, "No server is made. The cluster takes its place.")
		}
	case foreign:
		if p.is("tosca.nodes.Compute") {
			t.gaps.Add(target.Unrealisable, p.ID, "Kubernetes runs containers, and makes no servers.")
		} else {
			t.gaps.Add(target.Unrealisable, p.ID, "Kubernetes has nothing like it.")
		}
	case existing, podTemplate:
	}
}

// buildNative takes the properties of the kind itself. Those that a derived type adds are the template's own.
func (t *translator) buildNative(p *part) {
	manifest := p.main.Manifest
	identity := find(manifest, "metadata")
	c := converter{translator: t, part: p}
	for _, name := range p.kindType.Properties.Names() {
		if v := p.Properties[name]; v != nil && name != "apiVersion" && name != "kind" && name != "status" {
			c.put(manifest, name, v, &p.Template.Type.Properties.Get(name).Schema, p.Template.Property(name))
		}
	}
	metadata := ensure(manifest, "metadata")
	metadata["name"] = identity["name"]
	if metadata["namespace"] = identity["namespace"]; identity["namespace"] == nil {
		delete(metadata, "namespace")
	}
}

// nameTheRest reports the parts of a plan that no object realises.
func (t *translator) nameTheRest(p *plan.Plan) {
	for _, s := range p.Selections {
		if s.State == plan.Waiting {
			t.gaps.Add(target.Note, s.Node, "It needs an existing %s, which is not chosen yet.", s.Wants)
		}
	}
	for _, owner := range t.parts {
		for _, op := range owner.operations {
			switch {
			case owner.role == foreign || op.Implementation == "" || runsImage(op):
			case owner.appliesItself(op):
				t.gaps.Add(target.Note, "", "The scripts that come with the kinds are not run. Their objects are applied directly.")
			case owner.role == platform:
				t.gaps.Add(target.Note, owner.ID, "The script %s is not run, as the cluster is set up already.", op.Implementation)
			default:
				t.gaps.Add(target.Unrealisable, owner.ID, "Kubernetes does not run the script %s.", op.Implementation)
			}
		}
	}
	for _, policy := range p.Policies {
		if policy.Type != plan.SelectionPolicy {
			t.gaps.Add(target.Note, "", "The rule %s is not carried out on Kubernetes.", policy.Name)
		}
	}
	for _, workflow := range p.Workflows {
		t.gaps.Add(target.Note, "", "The procedure %s is not carried out on Kubernetes.", workflow.Name)
	}
}

// appliesItself reports whether an operation is one by which a profile makes or deletes its kind.
func (p *part) appliesItself(op *plan.Operation) bool {
	if p.kindType == nil || op.Definition == nil || op.Definition.Implementation == nil {
		return false
	}
	return slices.ContainsFunc(p.kindType.Interfaces.Values(), func(face *tosca.Interface) bool {
		own := face.Operations.Get(op.Definition.Name)
		return own != nil && own.Implementation == op.Definition.Implementation
	})
}

// collect marks the objects as the service's, and returns them in the order of applying.
func (t *translator) collect() []*object {
	objects := make([]*object, 0, len(t.parts))
	owners := make(map[string]string, len(t.parts))
	defined := map[string]bool{}
	for _, p := range t.parts {
		for _, o := range []*object{p.secret, p.main, p.service} {
			if o == nil || p.role == existing || p.role == podTemplate {
				continue
			}
			id := idOf(o.Manifest)
			if other, taken := owners[id]; taken {
				t.gaps.Add(target.Unrealisable, p.ID, "It would be the %s, which %s is already.", titleOf(o.Manifest), other)
				continue
			}
			if kindOf(o.Manifest) == kindDefinition {
				defined[field[string](o.Manifest, "spec", "names", "kind")] = true
			}
			owners[id], objects = p.ID, append(objects, o)
			t.mark(o, id)
		}
	}
	for _, o := range objects {
		apiVersion, kind := field[string](o.Manifest, "apiVersion"), field[string](o.Manifest, "kind")
		if _, offered := t.offer.Kinds[apiVersion+"/"+kind]; !offered && t.offer.Kinds != nil && !defined[kind] {
			t.gaps.Add(target.Unrealisable, o.Node, "The cluster does not have the kind %s in %s.", kind, apiVersion)
		}
	}
	var stages [stageCount][]*object
	for _, o := range objects {
		stage := stageOf(o.Manifest)
		stages[stage] = append(stages[stage], o)
	}
	return slices.Concat(stages[:]...)
}

func (t *translator) mark(o *object, id string) {
	labels := ensure(o.Manifest, "metadata", "labels")
	labels["app.kubernetes.io/managed-by"] = manager
	delete(labels, serviceLabel)
	if t.service.ID == "" {
		return
	}
	labels[serviceLabel] = t.service.ID
	annotations := ensure(o.Manifest, "metadata", "annotations")
	annotations[objectAnnotation], annotations[nodeAnnotation] = id, o.Node
	annotations[nameAnnotation] = cmp.Or(t.service.Name, t.service.ID)
}

const stageCount = 4

// stageOf puts first what other objects need in order to be accepted, or their pods to start.
func stageOf(manifest fields) int {
	switch kind := kindOf(manifest); {
	case kind == kindNamespace, kind == kindDefinition:
		return 0
	case kind == kindSecret, kind == kindConfigMap, kind == kindClaim, kind == kindVolume, kind == "ServiceAccount",
		kind == "Role."+rbacGroup, kind == "ClusterRole."+rbacGroup:
		return 1
	case kind == kindService, strings.HasSuffix(kind, "."+rbacGroup):
		return 2
	}
	return 3
}
