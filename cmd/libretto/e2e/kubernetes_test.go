package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"k8s.io/apimachinery/pkg/util/yaml"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
	"libretto/internal/target/kubernetes"
	"libretto/internal/target/kubernetes/kubetest"
	"libretto/internal/target/kubernetes/profile"
	"libretto/internal/tosca"
)

func queueDefinition(group string) []byte {
	return fmt.Appendf(nil, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Queue, plural: queues}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Holds messages until they are read.
          required: [spec]
          properties:
            spec:
              type: object
              required: [length]
              properties:
                length: {type: integer, minimum: 1, maximum: 100, description: How many messages it holds.}
                overflow: {type: string, enum: [drop, block]}
`, group)
}

func TestProfileFromTheCommandLine(t *testing.T) {
	definition := fileWith(t, "queues.crd", string(queueDefinition("example.org")))
	shell := portaltest.Shell{Dir: folderWith(t, map[string]string{
		"queues.yaml": portaltest.Shell{}.Expect(t, 0, "profile", definition).Stdout,
		"service.yaml": `tosca_definitions_version: tosca_2_0
imports: [profile: "org.example:v1"]
service_template:
  node_templates:
    jobs: {type: org.example.v1.Queue, properties: {spec: {length: 5}}}`,
	})}
	shell.Expect(t, 0, "validate", "--strict", "--profiles", ".", "queues.yaml", "service.yaml")
	if manifest := shell.Expect(t, 0, "translate", "service.yaml", "--to", "kubernetes", "--profiles", ".").Stdout; !strings.Contains(manifest, "kind: Queue\n") {
		t.Error(manifest)
	}
	shell.Expect(t, 1, "profile", "service.yaml")
	shell.Expect(t, 2, "profile", "missing.yaml")
	shell.Expect(t, 2, "profile")
}

func TestProfileFromTheLibraryPage(t *testing.T) {
	dana := portaltest.Start(t).AddUser("dana", auth.Designer)
	page := dana.Browse()
	page.Follow("text=Library")
	page.Follow("text=From Kubernetes")
	page.Upload("#files", "pod.yaml", []byte("kind: Pod\n"))
	page.Fill("label=Imported as", "org.example.queues:1.0")
	page.Follow("form.card >> text=Generate")
	page.WaitText("pod.yaml holds no CustomResourceDefinition")
	page.Screenshot("library-kubernetes")
	page.CheckAccessibility()
	page.Upload("#files", "queues.yaml", queueDefinition("example.org"))
	page.Follow("form.card >> text=Generate")
	showsAll(t, page, "main", "org.example.queues:1.0", "Holds messages until they are read.")

	for query, want := range map[string]int{
		"":                                 http.StatusCreated,
		"?kinds=Topic":                     http.StatusUnprocessableEntity,
		"?cluster=prod":                    http.StatusUnprocessableEntity,
		"?name=" + tosca.KubernetesProfile: http.StatusUnprocessableEntity,
	} {
		if status, answer := dana.Do(http.MethodPost, "/api/v1/library/kubernetes"+query, queueDefinition("example.org")); status != want {
			t.Errorf("%q gives %d: %s", query, status, answer)
		}
	}
}

func TestRealKubernetesKindFromDefinitionToCluster(t *testing.T) {
	cluster := kubetest.Cluster(t)
	group := cluster.Name + ".example.org"
	definition, err := yaml.ToJSON(queueDefinition(group))
	if err != nil {
		t.Fatal(err)
	}
	cluster.Create("/apiextensions.k8s.io/v1/customresourcedefinitions", string(definition))

	j := startJob(t)
	admin := j.portal.AddUser("root", auth.Admin)
	admin.Call(http.MethodPost, "/api/v1/targets", map[string]any{"name": "lab", "kind": "kubernetes", "credentials": string(cluster.Kubeconfig)}, nil)
	for _, team := range []string{"dana", "cleo"} {
		admin.Call(http.MethodPut, "/api/v1/targets/lab/teams/"+team, map[string]any{"namespaces": []string{cluster.Name}}, nil)
	}
	admin.Call(http.MethodPost, "/api/v1/library/kubernetes?cluster=lab&kinds=Lease", nil, nil)

	driver, err := kubernetes.Connect(cluster.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	portaltest.Eventually(t, "the cluster describes the new kind", func() bool {
		api, _, err := driver.API(t.Context())
		if err == nil {
			_, _, err = api.Generate(profile.Options{Kinds: []string{group}})
		}
		return err == nil
	})

	c := j.designer
	c.Go("/library/kubernetes")
	c.Choose("label=Cluster", "lab")
	c.Fill("label=Kinds", group)
	c.Screenshot("library-kubernetes-cluster")
	c.Follow("form.card >> text=Generate")
	generated := c.Text("h1")

	c.Follow("text=Drafts")
	c.Follow("text=New draft")
	j.createDraft("Mail room")
	c.Click(".palette-group >> text=" + generated)
	c.dragIn(strings.TrimSuffix(generated, ":v1")+".v1.Queue", c.spot(0.5, 0.8), "letters")
	c.selects("letters")
	c.press("Add spec")
	c.enter("length", "500")
	c.WaitText("100")
	c.enter("length", "50")
	c.wantSource("length: 50")

	c.dragIn("k8s.Service", c.spot(0.15, 0.2), "address")
	c.dragIn("k8s.ConfigMap", c.spot(0.85, 0.2), "settings")
	c.dragIn("k8s.Deployment", c.spot(0.5, 0.3), "sorter")
	c.selects("sorter")
	c.press("Add spec")
	c.press("Add container")
	c.Fill(`#inspector [name="in.spec.template.spec.containers.0.name"]`, "sorter")
	c.Type(kb.Enter)
	c.settle()
	c.Fill(`#inspector [name="in.spec.template.spec.containers.0.image"]`, "example.org/sorter")
	c.Type(kb.Enter)
	c.wantSource("image: example.org/sorter")
	c.press("Add port")
	c.enter("containerPort", "8080")
	c.wantSource("containerPort: 8080")
	for _, arrow := range [][2]string{{"sorter", "settings"}, {"address", "sorter"}} {
		c.selects(arrow[0])
		c.Drag(c.Centre("#handles .handle-dot"), c.grip(arrow[1]))
		c.wantSource(": " + arrow[1] + "\n")
	}
	c.wantSource("environment: settings", "pods: sorter")
	j.publish("mail-room")

	j.find("mail room", "mail-room")
	j.consumer.Fill("label=Service name", "Letters of March")
	j.consumer.Follow("text=Review")
	j.consumer.Follow("button[value=confirm]")
	j.consumer.WaitText("Running")
	j.consumer.Screenshot("kubernetes-service")

	id := strings.TrimPrefix(j.consumer.Path(), "/services/")
	for resource, want := range map[string]string{
		group + "/v1/queues": "length: 50", "services": "port: 8080", "deployments": "configMapRef: {name: settings-", "configmaps": "Letters of March",
	} {
		objects := cluster.List(resource, id)
		if len(objects) != 1 || !strings.Contains(tosca.Format(objects[0].Object), want) {
			t.Errorf("the %s lack %q: %v", resource, want, objects)
		}
	}
}
