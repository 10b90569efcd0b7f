// Package kubetest gives tests a namespace on the real API server that server.sh starts, and plays
// the kubelet that this server lacks.
package kubetest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"libretto/internal/target/kubernetes"
)

// Images that the stand-in kubelet knows by name. A pod of any other image becomes ready or, in a job, succeeds.
const (
	// MissingImage cannot be pulled, so that its pod waits for ever.
	MissingImage = "example.org/missing"
	// FailingImage exits with an error.
	FailingImage = "example.org/failing"
)

// A Namespace is one that a test has to itself.
type Namespace struct {
	Name       string
	Kubeconfig []byte // an admin's

	t      testing.TB
	client dynamic.Interface
}

// Cluster returns a new namespace, or skips the test if LIBRETTO_TEST_KUBECONFIG is not set.
func Cluster(t testing.TB) *Namespace {
	t.Helper()
	path := os.Getenv("LIBRETTO_TEST_KUBECONFIG")
	if path == "" {
		t.Skip("needs a Kubernetes API server: run make test-targets")
	}
	n := &Namespace{t: t, Name: "test-" + strings.ToLower(rand.Text()[:10])}
	var err error
	n.Kubeconfig, err = os.ReadFile(path)
	n.must(err)
	config, err := kubernetes.RESTConfig(n.Kubeconfig)
	n.must(err)
	n.client, err = dynamic.NewForConfig(config)
	n.must(err)
	n.Create("/v1/namespaces", `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "`+n.Name+`"}}`)

	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		n.playKubelet(t.Context())
	}()
	t.Cleanup(func() { <-stopped })
	return n
}

func (n *Namespace) must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

// Resource returns the client for "deployments" and the like, or for "group/version/plural" in this
// namespace, or for "/group/version/plural" outside any. The core group is left out, as in "/v1/namespaces".
func (n *Namespace) Resource(name string) dynamic.ResourceInterface {
	name, global := strings.CutPrefix(name, "/")
	cut := strings.LastIndexByte(name, '/')
	apiVersion := map[string]string{"deployments": "apps/v1", "statefulsets": "apps/v1", "jobs": "batch/v1", "ingresses": "networking.k8s.io/v1"}[name]
	if cut >= 0 {
		apiVersion = name[:cut]
	} else if apiVersion == "" {
		apiVersion = "v1"
	}
	version, err := schema.ParseGroupVersion(apiVersion)
	n.must(err)
	client := n.client.Resource(version.WithResource(name[cut+1:]))
	if global {
		return client
	}
	return client.Namespace(n.Name)
}

// Create makes an object from JSON, as somebody other than Libretto.
func (n *Namespace) Create(resource, manifest string) *unstructured.Unstructured {
	n.t.Helper()
	object := &unstructured.Unstructured{}
	n.must(object.UnmarshalJSON([]byte(manifest)))
	object, err := n.Resource(resource).Create(n.t.Context(), object, metav1.CreateOptions{})
	n.must(err)
	return object
}

// List returns the objects that a service has made. With an empty id, it returns all.
func (n *Namespace) List(resource, serviceID string) []unstructured.Unstructured {
	n.t.Helper()
	var options metav1.ListOptions
	if serviceID != "" {
		options.LabelSelector = "libretto/service=" + serviceID
	}
	list, err := n.Resource(resource).List(n.t.Context(), options)
	n.must(err)
	return list.Items
}

// Patch changes an object with a JSON merge patch.
func (n *Namespace) Patch(resource, name, patch string, subresource ...string) {
	n.t.Helper()
	_, err := n.Resource(resource).Patch(n.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	n.must(err)
}

// Delete deletes an object.
func (n *Namespace) Delete(resource, name string) {
	n.t.Helper()
	n.must(n.Resource(resource).Delete(n.t.Context(), name, metav1.DeleteOptions{}))
}

// playKubelet gives each new pod the status that its image calls for, and binds each claim. What
// fails is tried again in the next round.
func (n *Namespace) playKubelet(ctx context.Context) {
	report := func(resource string, statusOf func(*unstructured.Unstructured) map[string]any) {
		client := n.Resource(resource)
		list, err := client.List(ctx, metav1.ListOptions{})
		if err != nil {
			return
		}
		for _, object := range list.Items {
			if status := statusOf(&object); status != nil {
				patch, _ := json.Marshal(map[string]any{"status": status})
				_, _ = client.Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
			}
		}
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
			report("pods", podStatus)
			report("persistentvolumeclaims", claimStatus)
		}
	}
}

func claimStatus(claim *unstructured.Unstructured) map[string]any {
	if phase, _, _ := unstructured.NestedString(claim.Object, "status", "phase"); phase == "Bound" {
		return nil
	}
	// Without a capacity, the server would let a bound claim shrink.
	size, _, _ := unstructured.NestedString(claim.Object, "spec", "resources", "requests", "storage")
	return map[string]any{"phase": "Bound", "capacity": map[string]any{"storage": size}}
}

func podStatus(pod *unstructured.Unstructured) map[string]any {
	if _, reported, _ := unstructured.NestedString(pod.Object, "status", "startTime"); reported {
		return nil
	}
	containers, _, _ := unstructured.NestedSlice(pod.Object, "spec", "containers")
	first := containers[0].(map[string]any)
	now := time.Now().UTC().Format(time.RFC3339)
	status := map[string]any{"startTime": now}
	switch policy, _, _ := unstructured.NestedString(pod.Object, "spec", "restartPolicy"); {
	case first["image"] == MissingImage:
		status["containerStatuses"] = []any{map[string]any{
			"name": first["name"], "image": MissingImage, "imageID": "", "ready": false, "restartCount": 0,
			"state": map[string]any{"waiting": map[string]any{"reason": "ImagePullBackOff", "message": "Back-off pulling image " + MissingImage}},
		}}
	case first["image"] == FailingImage:
		status["phase"] = "Failed"
	case policy != "Always":
		status["phase"] = "Succeeded"
	default:
		status["phase"] = "Running"
		status["conditions"] = []any{map[string]any{"type": "Ready", "status": "True", "lastTransitionTime": now}}
	}
	return status
}
