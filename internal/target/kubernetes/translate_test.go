package kubernetes_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"libretto/internal/corpus"
	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/target/kubernetes"
	"libretto/internal/tosca"
	"libretto/internal/tosca/local"
	"libretto/internal/tosca/toscatest"
)

var preview target.Service

func TestRelationshipsDoTheWiring(t *testing.T) {
	translation := translate(t, load(t, "testdata/shop.yaml"), nil, preview)
	wantGaps(t, translation)
	all := manifests(t, translation)
	want(t, all, map[string]string{
		"Service address.spec":                                               "{ports: [{name: http, port: 8080, protocol: TCP}], selector: {libretto/pods: web}}",
		"Deployment web.spec.selector.matchLabels":                           "{libretto/pods: web}",
		"Deployment web.spec.template.metadata.labels":                       "{libretto/pods: web}",
		"Deployment web.~.serviceAccountName":                                "account",
		"Deployment web.~.imagePullSecrets":                                  "[{name: keys}]",
		"Deployment web.~.volumes.0.persistentVolumeClaim.claimName":         "uploads",
		"Deployment web.~.volumes.1.secret.secretName":                       "keys",
		"Deployment web.~.containers.web.volumeMounts.0.mountPath":           "/uploads",
		"Deployment web.~.containers.web.volumeMounts.1.mountPath":           "/mnt/keys",
		"Deployment web.~.containers.web.envFrom":                            "[{configMapRef: {name: settings}}]",
		"Deployment web.~.containers.web.env.DB_USER.valueFrom.secretKeyRef": "{key: user, name: keys}",
		"Deployment web.~.containers.web.env.DB_ADDRESS_HOST.value":          "db-address",
		"Deployment web.~.containers.web.env.DB_ADDRESS_PORT.value":          "5432",
		"Deployment web.~.containers.web.env.SETTINGS.value":                 "settings",
		"Deployment web.~.containers.web.livenessProbe.httpGet":              "{port: 8080}",
		"StatefulSet db.spec.serviceName":                                    "db-address",
		"Ingress entrance.spec.rules.0.http.paths.0.backend.service":         "{name: address, port: {number: 8080}}",
		"Ingress entrance.spec.tls":                                          "[{hosts: [shop.example.org], secretName: keys}]",
		"HorizontalPodAutoscaler scaler.spec.scaleTargetRef":                 "{apiVersion: apps/v1, kind: Deployment, name: web}",
		"PodDisruptionBudget budget.spec.selector.matchLabels":               "{libretto/pods: web}",
		"NetworkPolicy fence.spec.podSelector.matchLabels":                   "{libretto/pods: db}",
		"RoleBinding binding.roleRef.name":                                   "reader",
		"RoleBinding binding.subjects":                                       "[{kind: ServiceAccount, name: account}]",
		"Job migrate.spec.selector":                                          "",
		"CronJob nightly.spec.jobTemplate.~.containers.0.envFrom":            "[{configMapRef: {name: settings}}]",
	})
}

func TestSecretsGoToSecrets(t *testing.T) {
	translation := translate(t, load(t, "testdata/shop.yaml"), nil, preview)
	encoded := func(text string) []byte { return []byte(base64.StdEncoding.EncodeToString([]byte(text))) }
	if bytes.Contains(translation.Document, []byte("swordfish")) || bytes.Contains(translation.Document, encoded("swordfish")) {
		t.Errorf("the preview has the secret:\n%s", translation.Document)
	}
	for _, text := range []string{"swordfish", "--password=swordfish", "db://swordfish@db-address"} {
		if !bytes.Contains(translation.Private, encoded(text)) || bytes.Contains(translation.Private, []byte(text)) {
			t.Errorf("%q is not in a Secret, and only there", text)
		}
	}
	want(t, manifests(t, translation), map[string]string{
		"Secret keys.data.password":              "(secret)",
		"Secret keys.stringData":                 "{user: shop}",
		"Deployment web.~.containers.web.args.2": "$(LIBRETTO_ARGS_2)",
		"Deployment web.~.containers.web.env.LIBRETTO_ARGS_2.valueFrom.secretKeyRef.name": "web-secrets",
		"Deployment web.~.containers.web.env.PASSWORD.valueFrom.secretKeyRef.name":        "web-secrets",
		"Deployment web.~.containers.web.env.MOTTO.value":                                 "hello",
	})
}

func TestUsersTextStaysText(t *testing.T) {
	template := load(t, "testdata/shop.yaml")
	texts := []string{"", "$(PASSWORD)", "$$(a)", "$get_input", "{{ x }}", "no", "Off", "1:20", "007", "1e3", "~", "a: b", "a:", "a #b", "- a",
		"two\nlines\n", "\n---\nkind: Pod", " é\u00a0\u2028\ufeff😀\x7f\x00", `"'\`, "=", "<<", "2024-01-01", "/a/b:c"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var text strings.Builder
		for range 1 + random.IntN(5) {
			text.WriteByte("aeEnNoy01_-.:/$( #"[random.IntN(18)])
		}
		texts = append(texts, text.String())
	}
	for _, text := range texts {
		all := manifests(t, translate(t, template, values{"greeting": text}, preview))
		container := dig(all, "Deployment web.spec.template.spec.containers.web")
		unexpanded := strings.ReplaceAll(text, "$", "$$")
		if dig(all, "ConfigMap settings.data.GREETING") != text || dig(container, "env.MOTTO.value") != unexpanded || dig(container, "args.1") != unexpanded {
			t.Errorf("%q became %q and %v", text, dig(all, "ConfigMap settings.data.GREETING"), container)
		}
		// What the template spells out is the designer's, and meant for Kubernetes.
		want(t, container, map[string]string{"args.0": "--home=$(HOME)"})
	}
}

func TestNames(t *testing.T) {
	var text string
	names := []string{"a_b", "a-b", "A_B", "a.b", "'1'", "größe", "日本", "中国", strings.Repeat("x", 80) + "1", strings.Repeat("x", 80) + "2"}
	for _, name := range names {
		text += "\n    " + name + ": {type: k8s.ConfigMap, count: 2}"
	}
	template := nodes(t, text)
	valid, seen := regexp.MustCompile(`^ConfigMap [a-z]([-a-z0-9]{0,50}[a-z0-9])?$`), map[string]bool{}
	for _, id := range []string{"", "one", "two"} {
		for name := range manifests(t, translate(t, template, nil, target.Service{ID: id, Namespaces: []string{"team"}})) {
			if seen[name] = true; !valid.MatchString(name) {
				t.Errorf("%s is not a valid name", name)
			}
		}
	}
	if len(seen) != 3*2*len(names) {
		t.Errorf("there are only %d names: %v", len(seen), seen)
	}
	for name := range manifests(t, translate(t, nodes(t, "\n    a-b: {type: k8s.ConfigMap, count: 1}"), nil, target.Service{ID: "one", Name: "renamed"})) {
		if !seen[name] {
			t.Errorf("%s depends on more than the service and the node", name)
		}
	}
}

func TestSelectorsStayInsideTheService(t *testing.T) {
	all := manifests(t, translate(t, nodes(t, `
    web:
      type: k8s.Deployment
      properties:
        spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: a}]}}}
    own: {type: k8s.Service, properties: {metadata: {name: own}, spec: {selector: {app: web}, ports: [port: 80]}}}
    other: {type: k8s.Service, properties: {metadata: {name: other}, spec: {selector: {app: db}, ports: [port: 80]}}}`),
		nil, target.Service{ID: "one", Namespaces: []string{"team"}}))
	want(t, all, map[string]string{"Service own.spec.selector": "{app: web, libretto/pods-of: one}", "Service other.spec.selector": "{app: db}"})
}

func TestGaps(t *testing.T) {
	team := target.Service{ID: "one", Namespaces: []string{"team", "spare"}}
	for _, c := range []struct {
		nodes string
		gaps  []string
	}{
		{"\n    a: {type: k8s.ConfigMap, properties: {metadata: {namespace: spare}}}", nil},
		{"\n    a: {type: k8s.ConfigMap, properties: {metadata: {namespace: kube-system}}}", []string{"unrealisable a: It asks for the namespace kube-system"}},
		{strings.Replace(deployment("a", "a", "ttlSecondsAfterFinished: 0,", ""), "Deployment", "Job", 1), []string{"note The finished job is kept"}},
		{"\n    a: {type: k8s.ClusterRole}", []string{"unrealisable belongs to the whole cluster"}},
		{"\n    a: {type: Compute}", []string{"unrealisable a: Kubernetes runs containers, and makes no servers"}},
		{"\n    a: {type: Container.Runtime}\n    b: {type: Container.Application, requirements: [host: a]}", []string{"unrealisable b: It has no container image"}},
		{"\n    a: {type: k8s.ConfigMap, count: 2, properties: {metadata: {name: x}}}", []string{"unrealisable a[1]: It would be the ConfigMap x, which a 1"}},
		{"\n    a: {type: k8s.ConfigMap, properties: {metadata: {name: My_Map}}}", []string{"note It is named my-map"}},
		{"\n    a: {type: k8s.ConfigMap, properties: {data: {b: {$get_input: password}}}}", []string{"unrealisable data.b is made from a secret"}},
		{"\n    a: {type: k8s.ConfigMap, properties: {metadata: {name: {$get_input: password}}}}", []string{"unrealisable name is made from a secret"}},
		{deployment("a", "{$get_input: password}", "", ""), []string{"unrealisable containers.0.image is made from a secret"}},
		{"\n    a: {type: k8s.Service}\n    b: {type: k8s.ConfigMap, properties: {data: {ip: {$get_attribute: [a, cluster_ip]}}}}",
			[]string{"unrealisable b: Its data.ip cannot be filled in"}},
		{"\n    a: {type: k8s.ConfigMap, properties: {metadata: {namespace: spare}}}" + deployment("b", "b", "", "") + "\n      requirements: [environment: a]",
			[]string{"unrealisable b: It uses a, which is in another namespace"}},
		{deployment("a", "a", "replicas: 3,", "") + "\n    b: {type: k8s.HorizontalPodAutoscaler, properties: {spec: {maxReplicas: 4}}, requirements: [scales: a]}",
			[]string{"note a: Its number of replicas is left to b"}},
		{deployment("a", "a", "", "") + "\n      requirements: [dependency: b]" + deployment("b", "b", "", "") + "\n      requirements: [service: c]\n    c: {type: k8s.Service, requirements: [pods: a]}", nil},
	} {
		translation := translate(t, nodes(t, c.nodes), nil, team)
		wantGaps(t, translation, c.gaps...)
		if shown := string(translation.Document) + fmt.Sprint(translation.Gaps); strings.Contains(shown, "swordfish") {
			t.Errorf("the secret is in %s", shown)
		}
	}
}

func TestOfferDecidesOnKinds(t *testing.T) {
	p := makePlan(t, plan.Request{Template: nodes(t, "\n    a: {type: k8s.ConfigMap}\n    b: {type: k8s.Ingress}")})
	translation := must(kubernetes.Kind{}.Translate(target.Request{Plan: p, Offer: json.RawMessage(`{"kinds": {"v1/ConfigMap": true}}`)}))
	wantGaps(t, translation, "unrealisable b: The cluster does not have the kind Ingress")
}

func TestOpenInputsDoNotRuleOutTheTarget(t *testing.T) {
	source := regexp.MustCompile(`, default: [^}]*`).ReplaceAll(load(t, "testdata/shop.yaml").Source, nil)
	p := makePlan(t, plan.Request{Template: check(t, tosca.Single("shop.yaml", source)), Trial: true})
	translation := must(kubernetes.Kind{}.Translate(target.Request{Plan: p}))
	if !translation.Realisable() || len(translation.Gaps) == 0 {
		t.Error(translation.Gaps)
	}
	want(t, manifests(t, translation), map[string]string{"Deployment web.~.containers.web.image": "(image)"})

	p = makePlan(t, plan.Request{Trial: true, Template: check(t, tosca.Single("open.yaml", []byte(`tosca_definitions_version: tosca_2_0
imports: [profile: "libretto.kubernetes:1.34"]
service_template:
  inputs: {spec: {type: k8s.DeploymentSpec}, namespace: {type: string}}
  node_templates:
    web: {type: k8s.Deployment, properties: {metadata: {namespace: {$get_input: namespace}}, spec: {$get_input: spec}}}
    address: {type: k8s.Service, requirements: [pods: web]}
    entrance: {type: k8s.Ingress, requirements: [backend: address]}`)))})
	translation = must(kubernetes.Kind{}.Translate(target.Request{Plan: p, Service: target.Service{Namespaces: []string{"team"}}}))
	if !translation.Realisable() {
		t.Error(translation.Gaps)
	}
}

func TestUsingAnotherService(t *testing.T) {
	other := makePlan(t, plan.Request{Template: nodes(t, "\n    db: {type: k8s.Service}"),
		Reported: map[string]values{"db": {"name": "db-x", "namespace": "data", "port": int64(5432)}}})
	p := makePlan(t, plan.Request{Inventory: plan.NewScan(other.Resources(func(id string) string { return id })),
		Template: nodes(t, deployment("web", "web", "", "")+"\n      requirements: [service: {node: k8s.Service}]")})
	all := manifests(t, must(kubernetes.Kind{}.Translate(target.Request{Plan: p})))
	want(t, all, map[string]string{
		"Deployment web.~.containers.0.env": `[{name: DB_HOST, value: db-x.data.svc}, {name: DB_PORT, value: "5432"}]`,
		"Service db-x":                      "",
	})
}

func TestContainerApplications(t *testing.T) {
	translation := translate(t, load(t, "testdata/containers.yaml"), nil, preview)
	wantGaps(t, translation, "note server: No server is made")
	want(t, manifests(t, translation), map[string]string{
		"Deployment blog.spec.replicas":                                              "2",
		"Deployment blog.~.containers.0.image":                                       "registry.example.org:5000/team/blog:1",
		"Deployment blog.~.containers.0.resources.limits":                            `{cpu: "2", memory: 1536Mi}`,
		"Deployment blog.~.containers.0.env.TITLE.value":                             "$$(id)",
		"Deployment blog.~.containers.0.env.WORKERS":                                 `{name: WORKERS, value: "4"}`,
		"Deployment blog.~.containers.0.env.DB_HOST.value":                           "db",
		"Deployment blog.~.containers.0.env.DB_PASSWORD.valueFrom.secretKeyRef.name": "blog-secrets",
		"Service blog.spec.ports.0.port":                                             "80",
		"Service db.spec.ports.0.targetPort":                                         "5432",
		"Deployment db.~.containers.0.volumeMounts.0.mountPath":                      "/var/lib/data",
		"Deployment db.spec.strategy.type":                                           "Recreate",
		"PersistentVolumeClaim data.spec.resources.requests.storage":                 "2G",
		"Deployment worker.~.containers.0.image":                                     "worker:1",
		"Service worker":                                                             "",
	})
}

func fromCorpus(t *testing.T, path string) *tosca.Template {
	t.Helper()
	return tosca.Check(must(local.Open(corpus.Path(t, path))), tosca.Options{Resolver: &local.Resolver{
		Profiles: []string{corpus.Path(t, "oasis-community", "profiles")},
		Map:      map[string]string{"https://raw.githubusercontent.com/grycap/tosca/main/custom_types.yaml": corpus.Path(t, "im-catalog", "custom_types.yaml")},
	}})
}

func TestCorpusContainer(t *testing.T) {
	translation := translate(t, fromCorpus(t, "im-catalog/templates/k8s_app.yaml"), values{"image": "mariadb:11", "cpu": 1.5}, preview)
	wantGaps(t, translation)
	want(t, manifests(t, translation), map[string]string{
		"Deployment container-app.~.containers.0.image":                       "mariadb:11",
		"Deployment container-app.~.containers.0.resources.limits":            `{cpu: "1.5", memory: 512M}`,
		"Deployment container-app.~.containers.0.volumeMounts.0.mountPath":    "/var/lib/mysql",
		"Service container-app.spec.ports":                                    "[{name: tcp-3306, nodePort: 32306, port: 3306, protocol: TCP, targetPort: 3306}]",
		"PersistentVolumeClaim container-vol.spec.resources.requests.storage": "10Gi",
	})
}

func TestCorpusOnlineBoutique(t *testing.T) {
	p := makePlan(t, plan.Request{
		Template:    fromCorpus(t, "oasis-community/examples/online_boutique/main.yaml"),
		Substitutes: []plan.Substitute{{Template: fromCorpus(t, "oasis-community/examples/substitutions/microservice/main.yaml")}},
	})
	translation := must(kubernetes.Kind{}.Translate(target.Request{Plan: p}))
	for _, gap := range translation.Gaps {
		if gap.Severity == target.Unrealisable {
			t.Error(gap)
		}
	}
	all := manifests(t, translation)
	if len(all) != 3*11 || translation.Realisable() {
		t.Errorf("%d objects, and the example's lack of images goes unnoticed", len(all))
	}
	want(t, all, map[string]string{
		"Service frontend.spec.ports":                       "[{name: http, port: 80, targetPort: 8080}]",
		"Service frontend.spec.selector":                    "{app: frontend, libretto/pods: frontend-pod}",
		"Deployment frontend.spec.template.metadata.labels": "{app: frontend, libretto/pods: frontend-pod}",
		"Deployment product-catalog.~.serviceAccountName":   "product-catalog",
	})
}

const tier = `
    settings_%[1]d:
      type: k8s.ConfigMap
      properties:
        data:
          TIER: "%[1]d"
          GREETING: {$get_input: text}
    keys_%[1]d:
      type: k8s.Secret
      properties:
        stringData:
          PASSWORD: {$get_input: password}
    web_%[1]d:
      type: k8s.Deployment
      properties:
        spec:
          replicas: 2
          template:
            spec:
              containers:
                - name: web
                  image: example.org/web:1
                  ports:
                    - containerPort: 8080
      requirements:
        - environment: settings_%[1]d
        - volume: keys_%[1]d
    address_%[1]d:
      type: k8s.Service
      requirements:
        - pods: web_%[1]d
    entrance_%[1]d:
      type: k8s.Ingress
      requirements:
        - backend: address_%[1]d`

// BenchmarkBudgetTranslate compares checking, planning and translating a file with parsing it as
// YAML. The budget is 5 times, and 200 MB for 10,000 nodes. MB-allocated counts garbage too.
func BenchmarkBudgetTranslate(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			var text strings.Builder
			for i := range size / 5 {
				fmt.Fprintf(&text, tier, i)
			}
			source := nodes(b, text.String()).Source
			work := func() {
				wantGaps(b, translate(b, check(b, tosca.Single("tiers.yaml", source)), nil, target.Service{ID: "one", Namespaces: []string{"team"}}))
			}
			toscatest.AgainstParse(b, [][]byte{source}, work)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			work()
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/1e6, "MB-allocated")
		})
	}
}
