package kubernetes

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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

	shown := make([]fields, len(objects))
	for i, o := range objects {
		if shown[i] = o.Manifest; kindOf(o.Manifest) == kindSecret {
			shown[i] = masked(o.Manifest)
			encodeSecret(o.Manifest)
		}
	}

	// Writing the manifests out twice is half of the work, so the two go side by side.
	translation := &target.Translation{Gaps: t.gaps.List}
	var writing sync.WaitGroup
	writing.Go(func() { translation.Document = document(shown) })
	translation.Private, err = encode(objects)
	writing.Wait()
	return translation, err
}

// encode makes Translation.Private, in less time and memory than encoding/json needs for maps.
func encode(objects []*object) ([]byte, error) {
	text := bytes.NewBuffer(make([]byte, 0, 750*len(objects)))
	err := json.MarshalWrite(text, objects,
		json.Deterministic(true), json.FormatNilMapAsNull(true), json.FormatNilSliceAsNull(true), jsontext.AllowInvalidUTF8(true))
	return text.Bytes(), err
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
