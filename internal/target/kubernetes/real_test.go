package kubernetes_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/target/kubernetes"
	"libretto/internal/target/kubernetes/kubetest"
	"libretto/internal/target/kubernetes/profile"
	"libretto/internal/tosca"
)

// A run is one service on the real API server, driven as the worker drives it.
type run struct {
	*testing.T
	*kubetest.Namespace
	driver  *kubernetes.Cluster
	service target.Service
}

func newRun(t *testing.T) *run {
	t.Helper()
	t.Parallel()
	n := kubetest.Cluster(t)
	return &run{t, n, must(kubernetes.Connect(n.Kubeconfig)), target.Service{ID: n.Name, Name: "Shop", Namespaces: []string{n.Name}}}
}

func (r *run) translate(template *tosca.Template, inputs values) *target.Translation {
	r.Helper()
	translation := translate(r.T, template, inputs, r.service)
	if !translation.Realisable() {
		r.Fatal(translation.Gaps)
	}
	return translation
}

func (r *run) until(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(60 * time.Second); !done(); time.Sleep(150 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting for %s", what)
		}
	}
}

// realise applies a translation, and follows it until it is ready or has failed.
func (r *run) realise(translation *target.Translation, phase target.Phase) *target.Status {
	r.Helper()
	status := &target.Status{Phase: target.Pending}
	defer func() {
		if r.Failed() {
			r.Logf("the status is %s (%s): %v", status.Phase, status.Reason, status.Nodes)
		}
	}()
	r.until("the service", func() bool {
		if status.Phase == target.Pending {
			if err := r.driver.Apply(r.Context(), r.service, translation); err != nil && !target.CanRetry(err) {
				r.Fatal(err)
			}
		}
		status = must(r.driver.Observe(r.Context(), r.service, translation))
		return status.Phase == target.Ready || status.Phase == target.Failed
	})
	if status.Phase != phase {
		r.Fatalf("want %s", phase)
	}
	return status
}

func (r *run) remove() {
	r.Helper()
	r.until("the removal", func() bool { return must(r.driver.Remove(r.Context(), r.service)) })
}

// only returns the one object of a resource that the service has.
func (r *run) only(resource string) *unstructured.Unstructured {
	r.Helper()
	objects := r.List(resource, r.service.ID)
	if len(objects) != 1 {
		r.Fatalf("there are %d %s", len(objects), resource)
	}
	return &objects[0]
}

func (r *run) wantRefusal(err error, node, text string) {
	r.Helper()
	failure, ok := errors.AsType[*target.Error](err)
	if !ok || failure.Temporary || failure.Node != node || !strings.Contains(failure.Message, text) {
		r.Fatalf("want a refusal for %q about %q, got %#v", node, text, err)
	}
}

func (r *run) wantFindings(findings []target.Finding, patterns ...string) {
	r.Helper()
	if len(findings) != len(patterns) {
		r.Fatalf("found %v, want %v", findings, patterns)
	}
	for i, f := range findings {
		if !regexp.MustCompile(patterns[i]).MatchString(f.Node + ": " + f.Message) {
			r.Errorf("found %v, want %s", f, patterns[i])
		}
	}
}

func (r *run) drift(translation *target.Translation) []target.Finding {
	return must(r.driver.Drift(r.Context(), r.service, translation))
}

func TestRealLifeOfAService(t *testing.T) {
	r := newRun(t)
	shop := load(t, "testdata/shop.yaml")
	first := r.translate(shop, nil)

	if err := r.driver.Apply(t.Context(), r.service, first); err != nil {
		t.Fatal(err)
	}
	if len(r.List("deployments", r.service.ID)) > 0 {
		t.Error("the application did not wait for the migration")
	}
	status := r.realise(first, target.Ready)
	if len(status.Nodes) != shop.Nodes.Len() || strings.Contains(string(must(json.Marshal(status))), "swordfish") {
		t.Errorf("%+v", status)
	}
	want(t, values(makePlan(t, plan.Request{Template: shop, Reported: status.Attributes}).Outputs), map[string]string{"url": "https://shop.example.org/"})
	r.wantFindings(r.drift(first))

	web := r.only("deployments")
	r.realise(first, target.Ready)
	if again := r.only("deployments"); again.GetGeneration() != web.GetGeneration() {
		t.Error("applying again changed the Deployment")
	}

	// A new password reaches only Secrets, and must still restart the pods. A Job cannot be changed in place.
	job := r.only("jobs")
	second := r.translate(shop, values{"password": "marlin", "migration": "example.org/migrate:2"})
	r.wantFindings(must(r.driver.Losses(first, second)))
	if phase := must(r.driver.Observe(t.Context(), r.service, second)).Phase; phase != target.Pending {
		t.Errorf("a change that is not applied is %s", phase)
	}
	r.realise(second, target.Ready)
	if at(r.only("deployments").Object, "spec.template.metadata") == at(web.Object, "spec.template.metadata") || r.only("jobs").GetUID() == job.GetUID() {
		t.Error("the pods were not restarted, or the job was not run again")
	}

	third := r.translate(nodes(t, deployment("web", "example.org/shop:2", "", "")), nil)
	r.wantFindings(must(r.driver.Losses(second, third)), "uploads: .*is deleted", "db: .*is deleted")
	r.realise(third, target.Ready)
	if now := r.only("deployments"); now.GetUID() != web.GetUID() || dig(now.Object, "spec.template.spec.volumes") != nil {
		t.Errorf("the Deployment was replaced, or kept old fields: %v", now)
	}
	for _, resource := range []string{"secrets", "configmaps", "services", "ingresses", "jobs", "statefulsets"} {
		if left := r.List(resource, r.service.ID); len(left) > 0 {
			t.Errorf("%s were not pruned", resource)
		}
	}
	r.remove()
	r.until("the pods and claims to go", func() bool { return len(r.List("pods", ""))+len(r.List("persistentvolumeclaims", "")) == 0 })
}

func TestRealDriftAndRepair(t *testing.T) {
	r := newRun(t)
	translation := r.translate(load(t, "../../../catalog/starter/items/web-on-kubernetes/web-on-kubernetes.yaml"),
		values{"secret_key": "swordfish", "domains": []any{"a.example.org"}})
	r.realise(translation, target.Ready)
	r.Patch("services", r.only("services").GetName(), `{"metadata": {"labels": {"billing": "42"}}}`)
	r.wantFindings(r.drift(translation))

	r.Patch("secrets", r.only("secrets").GetName(), `{"stringData": {"SECRET_KEY": "other"}}`)
	r.Patch("deployments", r.only("deployments").GetName(), `{"spec": {"replicas": 1}}`)
	r.Delete("ingresses", r.only("ingresses").GetName())
	r.wantFindings(r.drift(translation), `^secrets: .* changed in data.SECRET_KEY\.$`, `^application: .* changed in spec.replicas\.$`, `^entrance\[0\]: .*deleted`)
	if err := r.driver.Repair(t.Context(), r.service, translation); err != nil {
		t.Fatal(err)
	}
	r.realise(translation, target.Ready)
	r.wantFindings(r.drift(translation))
	want(t, r.only("services").Object, map[string]string{"metadata.labels.billing": "42"})
}

func TestRealFailureRetryAndRollBack(t *testing.T) {
	r := newRun(t)
	const claim = "\n    data: {type: k8s.PersistentVolumeClaim, properties: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}}}"
	good := r.translate(nodes(t, deployment("web", "example.org/web", "", "")+fmt.Sprintf(claim, "2Gi")), nil)
	r.realise(good, target.Ready)
	data := r.only("persistentvolumeclaims")

	bad := r.translate(nodes(t, deployment("web", kubetest.MissingImage, "progressDeadlineSeconds: 2,", "")), nil)
	if web := r.realise(bad, target.Failed).Nodes["web"]; web.Phase != target.Failed || !strings.Contains(web.Reason, "ImagePullBackOff") {
		t.Errorf("%+v", web)
	}
	generation := r.only("deployments").GetGeneration()
	r.realise(bad, target.Failed)
	if r.only("deployments").GetGeneration() == generation {
		t.Error("the retry started no new rollout")
	}
	r.realise(good, target.Ready)

	smaller := r.translate(nodes(t, deployment("web", "example.org/web", "", "")+fmt.Sprintf(claim, "1Gi")), nil)
	r.wantRefusal(r.driver.Apply(t.Context(), r.service, smaller), "data", "is invalid")
	if now := r.only("persistentvolumeclaims"); now.GetUID() != data.GetUID() || now.GetDeletionTimestamp() != nil {
		t.Error("the stored data did not survive")
	}
	web := r.only("deployments")
	invalid := r.translate(nodes(t, deployment("web", "example.org/web", "replicas: -1,", "")), nil)
	r.wantRefusal(r.driver.Apply(t.Context(), r.service, invalid), "web", "spec.replicas")
	if r.only("deployments").GetUID() != web.GetUID() {
		t.Error("an invalid change cost the Deployment")
	}
}

func TestRealFailedJobHoldsUpWhatDependsOnIt(t *testing.T) {
	r := newRun(t)
	template := nodes(t, deployment("web", "example.org/web", "", "")+`
      requirements: [dependency: job]
    job:
      type: k8s.Job
      properties:
        spec: {backoffLimit: 0, template: {spec: {containers: [{name: a, image: `+kubetest.FailingImage+`}]}}}`)
	translation := r.translate(template, nil)
	status := r.realise(translation, target.Failed)
	if !strings.Contains(status.Nodes["job"].Reason, "BackoffLimitExceeded") || status.Nodes["web"].Phase != target.Pending {
		t.Errorf("%+v", status.Nodes)
	}
	job := r.only("jobs")
	r.realise(translation, target.Failed)
	if r.only("jobs").GetUID() == job.GetUID() {
		t.Error("the retry did not run the job again")
	}
}

func TestRealOthersObjectsAreLeftAlone(t *testing.T) {
	r := newRun(t)
	theirs := r.Create("configmaps", `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "theirs"}, "data": {"a": "1"}}`)
	taking := r.translate(nodes(t, "\n    a: {type: k8s.Secret}\n    b: {type: k8s.ConfigMap, properties: {metadata: {name: theirs}, data: {a: x}}}"), nil)
	r.wantRefusal(r.driver.Apply(t.Context(), r.service, taking), "b", "does not belong to this service")
	r.wantRefusal(r.driver.Repair(t.Context(), r.service, taking), "b", "does not belong to this service")
	if len(r.List("secrets", "")) > 0 {
		t.Error("a part of a refused translation was applied")
	}
	if err := kubernetes.ApplyUnseen(t.Context(), r.driver, r.service, taking, 1); !target.CanRetry(err) {
		t.Errorf("an object that appeared at the last moment gives %v", err)
	}

	template := nodes(t, "\n    a: {type: k8s.ConfigMap}")
	translation := r.translate(template, nil)
	r.realise(translation, target.Ready)
	duplicate := r.only("configmaps")
	duplicate.SetName("copy")
	duplicate.SetResourceVersion("")
	r.Create("configmaps", string(must(duplicate.MarshalJSON())))

	neighbour := *r
	neighbour.service.ID += "-2"
	neighbour.realise(neighbour.translate(template, nil), target.Ready)
	r.wantRefusal(r.driver.Apply(t.Context(), neighbour.service, translation), "", "not made for this service")
	moved := target.Service{ID: r.service.ID, Namespaces: []string{"elsewhere"}}
	r.wantRefusal(r.driver.Apply(t.Context(), moved, translation), "a", "not one of the team's")

	r.remove()
	neighbour.only("configmaps")
	if r.only("configmaps").GetName() != "copy" {
		t.Error("the service's own object is still there")
	}
	if now := must(r.Resource("configmaps").Get(t.Context(), "theirs", metav1.GetOptions{})); now.GetResourceVersion() != theirs.GetResourceVersion() {
		t.Errorf("somebody else's object became %v", now)
	}
}

func TestRealNamespaceOfItsOwn(t *testing.T) {
	r := newRun(t)
	r.service.ClusterWide = true
	translation := r.translate(nodes(t, "\n    own: {type: k8s.Namespace}\n    a: {type: k8s.ConfigMap, requirements: [namespace: own]}"), nil)
	limited := target.Service{ID: r.service.ID, Namespaces: r.service.Namespaces}
	r.wantRefusal(r.driver.Apply(t.Context(), limited, translation), "own", "whole cluster")

	inside := *r.Namespace
	inside.Name = r.realise(translation, target.Ready).Attributes["a"]["namespace"].(string)
	inside.Create("secrets", `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "theirs"}}`)
	_, err := r.driver.Remove(t.Context(), r.service)
	r.wantRefusal(err, "own", "Secret theirs would go with it")
	inside.Delete("secrets", "theirs")
	r.remove()
}

func TestRealContainersWithCredentialsForOneNamespace(t *testing.T) {
	r := newRun(t)
	r.Create("serviceaccounts", `{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "portal"}}`)
	r.Create("rbac.authorization.k8s.io/v1/rolebindings", `{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "portal"},
		"roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "admin"}, "subjects": [{"kind": "ServiceAccount", "name": "portal"}]}`)
	request := &unstructured.Unstructured{Object: values{"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "metadata": values{"name": "portal"}}}
	token := at(must(r.Resource("serviceaccounts").Create(t.Context(), request, metav1.CreateOptions{}, "token")).Object, "status.token")
	withToken := func(token string) *kubernetes.Cluster {
		return must(kubernetes.Connect(regexp.MustCompile(`token: "\w+"`).ReplaceAll(r.Kubeconfig, []byte("token: "+token))))
	}
	_, err := withToken("expired").Test(t.Context())
	r.wantRefusal(err, "", "does not accept the credentials")

	r.driver = withToken(token)
	connection := must(r.driver.Test(t.Context()))
	if !strings.Contains(connection.Summary, r.Name+":portal") || len(connection.Warnings) != 1 || !bytes.Contains(connection.Offer, []byte(`"apps/v1/Deployment":true`)) {
		t.Errorf("%+v", connection)
	}
	status := r.realise(r.translate(load(t, "testdata/containers.yaml"), nil), target.Ready)
	if endpoints := at(status.Attributes["db"], "endpoints.0"); !strings.HasSuffix(endpoints, "."+r.Name+".svc:5432") {
		t.Errorf("the endpoints are %s", endpoints)
	}
	r.remove()
	if len(r.List("deployments", ""))+len(r.List("secrets", ""))+len(r.List("persistentvolumeclaims", "")) > 0 {
		t.Error("objects are left")
	}
}

func TestRealCustomKind(t *testing.T) {
	r := newRun(t)
	group := r.Name + ".example.org"
	definition := bytes.ReplaceAll(must(os.ReadFile("profile/testdata/widgets.yaml")), []byte("example.org"), []byte(group))
	_, definition, _ = bytes.Cut(definition, []byte("---\n"))
	var fromFile profile.API
	if err := fromFile.Read("widgets.yaml", definition); err != nil {
		t.Fatal(err)
	}
	_, types, err := fromFile.Generate(profile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	translation := r.translate(check(t, tosca.Bundle{Entry: "service.yaml", Files: map[string][]byte{"types.yaml": types, "service.yaml": []byte(`
tosca_definitions_version: tosca_2_0
imports: [types.yaml]
service_template:
  node_templates:
    key: {type: k8s.Secret}
    widget:
      type: org.example.` + r.Name + `.v1.Widget
      properties:
        spec: {colour: "no", port: "80", memory: 1Gi, ratio: 0.5, since: "2024-01-01T00:00:00Z", blob: AAEC,
          anything: '{"a": [9007199254740993]}', values: {b: [c]}, open: {known: true, x-other-fields: {d: 1}}}
      requirements:
        - reference: {node: key, relationship: {type: k8s.References, properties: {field: spec.secretName}}}`)}}), nil)
	r.wantRefusal(r.driver.Apply(t.Context(), r.service, translation), "widget", "does not have the kind Widget")

	r.Create("/apiextensions.k8s.io/v1/customresourcedefinitions", string(must(yaml.ToJSON(definition))))
	r.until("the kind", func() bool { return r.driver.Apply(t.Context(), r.service, translation) == nil })
	widgets := group + "/v1/widgets"
	widget := r.only(widgets)
	want(t, widget.Object, map[string]string{
		"spec.colour": "no", "spec.size": "3", "spec.blob": "AAEC", "spec.anything": "{a: [9007199254740993]}",
		"spec.open": "{d: 1, known: true}", "spec.secretName": r.only("secrets").GetName(),
	})
	if dig(widget.Object, "spec.port") != int64(80) {
		t.Error("the port is not a number")
	}
	for _, step := range []struct {
		condition string
		phase     target.Phase
	}{
		{`"type": "Ready", "status": "False", "message": "Painting."`, target.Working},
		{`"type": "Stalled", "status": "True", "message": "Painting."`, target.Failed},
		{`"type": "Ready", "status": "True", "observedGeneration": 0, "message": "Painting."`, target.Working},
		{`"type": "Ready", "status": "True"`, target.Ready},
	} {
		r.Patch(widgets, widget.GetName(), `{"status": {"conditions": [{`+step.condition+`}]}}`, "status")
		if status := must(r.driver.Observe(t.Context(), r.service, translation)); status.Phase != step.phase || (status.Reason == "Painting.") == (step.phase == target.Ready) {
			t.Errorf("%s gives %s: %s", step.condition, status.Phase, status.Reason)
		}
	}
	r.wantFindings(r.drift(translation))

	r.until("the cluster to describe the kind", func() bool {
		api, _, err := r.driver.API(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		_, fromCluster, _ := api.Generate(profile.Options{Kinds: []string{group}})
		return bytes.Contains(fromCluster, []byte("[red, green, \"no\", $$gold]"))
	})
	r.remove()
}

func TestRealProfiles(t *testing.T) {
	r := newRun(t)
	api, missing, err := r.driver.API(t.Context())
	if err != nil {
		t.Fatal(err, missing)
	}
	_, whole, err := api.Generate(profile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	checked := tosca.Check(tosca.Single("cluster.yaml", whole), tosca.Options{Strict: true})
	if len(checked.Problems) > 0 || checked.Defined[tosca.NodeType].Len() < 40 {
		t.Errorf("%d kinds: %v", checked.Defined[tosca.NodeType].Len(), checked.Problems)
	}

	builtIn := must(os.ReadFile("../../tosca/profiles/kubernetes-1.34.yaml"))
	options := profile.Options{Name: tosca.KubernetesProfile}
	for _, match := range regexp.MustCompile(`kind: (\w+)}`).FindAllSubmatch(builtIn, -1) {
		options.Kinds = append(options.Kinds, string(match[1]))
	}
	if _, again, err := api.Generate(options); err != nil || !bytes.Equal(again, builtIn) {
		t.Errorf("the built-in profile is stale: run make kubernetes-profile (%v)", err)
	}
}
