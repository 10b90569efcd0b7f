package kubernetes

import (
	"cmp"
	"slices"
	"strings"

	"libretto/internal/prose"
	"libretto/internal/target"
)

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
				t.gaps.Add(target.Unrealisable, p.ID, "It would be the %s, which %s is already.", titleOf(o.Manifest), prose.Name(other))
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
