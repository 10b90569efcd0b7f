package kubernetes

import (
	"cmp"
	"strings"

	"libretto/internal/target/kubernetes/profile"
)

// fields is a manifest, or an object inside one.
type fields = map[string]any

// find returns the object at a path, or nil.
func find(f fields, path ...string) fields {
	for _, key := range path {
		f, _ = f[key].(fields)
	}
	return f
}

// ensure is like find, but makes what is missing.
func ensure(f fields, path ...string) fields {
	for _, key := range path {
		next, _ := f[key].(fields)
		if next == nil {
			next = fields{}
			f[key] = next
		}
		f = next
	}
	return f
}

// field returns the value at a path, or the zero value if it is of another type.
func field[T any](f fields, path ...string) T {
	last := len(path) - 1
	v, _ := find(f, path[:last]...)[path[last]].(T)
	return v
}

// items returns the objects in the list at a path.
func items(f fields, path ...string) []fields {
	var objects []fields
	for _, entry := range field[[]any](f, path...) {
		if object, ok := entry.(fields); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// item returns the object in a list that has a value under a key, or nil.
func item(f fields, list, key string, value string) fields {
	for _, entry := range field[[]any](f, list) {
		if object, ok := entry.(fields); ok && field[string](object, key) == value {
			return object
		}
	}
	return nil
}

func add(f fields, list string, entries ...any) {
	f[list] = append(field[[]any](f, list), entries...)
}

func setDefault(f fields, key string, value any) {
	if f[key] == nil {
		f[key] = value
	}
}

func nameOf(manifest fields) string      { return field[string](manifest, "metadata", "name") }
func namespaceOf(manifest fields) string { return field[string](manifest, "metadata", "namespace") }

// kindOf returns a kind with its group, as in "Deployment.apps". The core group has no name.
func kindOf(manifest fields) string {
	kind := field[string](manifest, "kind")
	if group, _, grouped := strings.Cut(field[string](manifest, "apiVersion"), "/"); grouped {
		return kind + "." + group
	}
	return kind
}

// idOf tells objects apart, whatever version of the API they are read in.
func idOf(manifest fields) string {
	return kindOf(manifest) + "/" + namespaceOf(manifest) + "/" + nameOf(manifest)
}

// titleOf names an object for people, as in "Deployment web".
func titleOf(manifest fields) string { return field[string](manifest, "kind") + " " + nameOf(manifest) }

// podOf returns the part of a workload that has the metadata and the spec of its pods, or nil.
func podOf(manifest fields) fields {
	for _, path := range profile.PodPaths() {
		if find(manifest, path...)["containers"] != nil {
			return find(manifest, path[:len(path)-1]...)
		}
	}
	return nil
}

// containersOf returns the containers of a workload, those that run first among them.
func containersOf(manifest fields) []fields {
	pod := podOf(manifest)
	return append(items(pod, "spec", "containers"), items(pod, "spec", "initContainers")...)
}

// hostOf returns the name of a Service inside the cluster.
func hostOf(service fields) string {
	if namespace := namespaceOf(service); namespace != "" {
		return nameOf(service) + "." + namespace + ".svc"
	}
	return nameOf(service)
}

// urlOf returns where the first rule of an Ingress answers. address stands in for a missing host.
func urlOf(ingress fields, address string) string {
	var rule, path fields
	if rules := items(ingress, "spec", "rules"); len(rules) > 0 {
		rule = rules[0]
	}
	if paths := items(rule, "http", "paths"); len(paths) > 0 {
		path = paths[0]
	}
	host, scheme := cmp.Or(field[string](rule, "host"), address), "http://"
	if host == "" {
		return ""
	}
	if len(items(ingress, "spec", "tls")) > 0 {
		scheme = "https://"
	}
	return scheme + host + field[string](path, "path")
}

// The kinds that have a meaning of their own here.
const (
	kindAutoscaler  = "HorizontalPodAutoscaler.autoscaling"
	kindClaim       = "PersistentVolumeClaim"
	kindConfigMap   = "ConfigMap"
	kindDaemonSet   = "DaemonSet.apps"
	kindDefinition  = "CustomResourceDefinition.apiextensions.k8s.io"
	kindDeployment  = "Deployment.apps"
	kindIngress     = "Ingress.networking.k8s.io"
	kindJob         = "Job.batch"
	kindNamespace   = "Namespace"
	kindPod         = "Pod"
	kindReplicaSet  = "ReplicaSet.apps"
	kindSecret      = "Secret"
	kindService     = "Service"
	kindStatefulSet = "StatefulSet.apps"
	kindVolume      = "PersistentVolume"

	rbacGroup = "rbac.authorization.k8s.io"
)
