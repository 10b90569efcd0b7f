package heat_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"libretto/internal/fault"
	"libretto/internal/target"
	"libretto/internal/target/heat"
)

func TestCredentialsAreChecked(t *testing.T) {
	const auth = `auth: {auth_url: "https://cloud.invalid/v3", username: u, password: hunter2, project_name: p}`
	t.Setenv("OS_PASSWORD", "from the environment")
	for text, want := range map[string]string{
		"clouds: {a: {" + auth + "}}":          "",
		"\uFEFFclouds:\r\n  a:\r\n    " + auth: "",
		"cache: {}\nclouds: {a: {identity_api_version: 3, libretto: {key_name: ops}, " + auth + "}}": "",
		"clouds: {a: {libretto: {keyname: hunter2}, " + auth + "}}":                                  `Under "libretto"`,
		"clouds: {a: {libretto: {flavors: [{name: a, ram: 2GB}]}, " + auth + "}}":                    `Under "libretto"`,
		"clouds: {a: {auth: {password: [hunter2]}}}":                                                 "wrong form",
		"clouds: hunter2":                                                      "not a clouds.yaml",
		"clouds: {a: {" + auth + "}, b: {}}":                                   "several clouds (a, b)",
		"clouds: {a: {verify: false, " + auth + "}}":                           "always verifies TLS",
		"clouds: {a: {cacert: ca.pem, " + auth + "}}":                          "reads no file",
		"clouds: {a: {cert: a.pem, key: a.key, " + auth + "}}":                 "reads no file",
		"clouds: {a: {auth_type: v3oidcaccesstoken, " + auth + "}}":            "not by this auth_type",
		"clouds: {a: {" + strings.Replace(auth, "https", "http", 1) + "}}":     "must start with https",
		"clouds: {a: {" + strings.Replace(auth, "password", "other", 1) + "}}": "leaves the password out",
		"clouds: {a: {" + strings.Replace(auth, "project", "other", 1) + "}}":  "project_name",
	} {
		_, err := heat.Kind{}.Open([]byte(text))
		if want == "" && err != nil || want != "" && (!fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

// otherServices answers as the parts of OpenStack that the real test server lacks, over TLS.
func otherServices(t *testing.T) (heat.Fields, *atomic.Bool) {
	var down atomic.Bool
	var server *httptest.Server
	server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var catalog []string
		for _, kind := range []string{"orchestration", "compute", "image", "network", "object-store"} {
			catalog = append(catalog, fmt.Sprintf(`{"type": %q, "endpoints": [{"interface": "public", "url": "%s/%[1]s"}]}`, kind, server.URL))
		}
		w.Header().Set("Content-Type", "application/json")
		answer, found := map[string]string{
			"GET /orchestration/resource_types": `{"resource_types": []}`,
			"GET /orchestration/stacks":         `{"stacks": []}`,
			"HEAD /object-store/taken":          "",
			"GET /compute/flavors/detail":       `{"flavors": [{"id": "1", "name": "small", "vcpus": 1, "ram": 2048, "disk": 20, "swap": ""}]}`,
			"GET /image/v2/images":              `{"images": [{"id": "s", "name": "debian copy", "image_type": "snapshot"}, {"id": "d", "name": "Bookworm", "os_distro": "debian"}]}`,
			"GET /network/v2.0/networks":        `{"networks": [{"id": "out", "router:external": true}, {"id": "in", "subnets": ["sub"]}]}`,
		}[r.Method+" "+r.URL.Path]
		switch {
		case down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.Method == http.MethodPost:
			w.Header().Set("X-Subject-Token", "token")
			w.WriteHeader(http.StatusCreated)
			answer = `{"token": {"catalog": [` + strings.Join(catalog, ",") + `]}}`
		case strings.Count(strings.Trim(r.URL.Path, "/"), "/") == 0:
			answer = `{"versions": [{"id": "v1.0", "status": "CURRENT"}, {"id": "v2.0", "status": "CURRENT"}]}`
		case !found:
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, answer)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return heat.Fields{AuthURL: server.URL + "/v3", Username: "u", Password: "p", Project: "p", CACert: string(authority)}, &down
}

func openDriver(t *testing.T, fields heat.Fields) target.Driver {
	driver, err := heat.Kind{}.Open(heat.CloudsYAML(fields))
	must(t, err)
	return driver
}

func TestConnectionListsWhatTheCloudHas(t *testing.T) {
	fields, down := otherServices(t)
	tested, err := openDriver(t, fields).Test(t.Context())
	must(t, err)
	var offer heat.Offer
	must(t, json.Unmarshal(tested.Offer, &offer))
	if got := fmt.Sprint(offer, tested.Warnings); got != "{[1 vCPU, 2048 MiB of memory and 20 GiB of disk] [{d Bookworm  debian  }] in sub out  []} []" {
		t.Error(got)
	}
	down.Store(true)
	if _, err := openDriver(t, fields).Test(t.Context()); !target.CanRetry(err) {
		t.Error("want a failure that may pass, have", err)
	}
	fields.CACert = ""
	if _, err := openDriver(t, fields).Test(t.Context()); target.CanRetry(err) || !strings.Contains(fmt.Sprint(err), "cannot be verified") {
		t.Error("want the certificate refused, have", err)
	}
}

func TestAnothersContainerIsNotAdopted(t *testing.T) {
	fields, _ := otherServices(t)
	apply := func(name string) error {
		translation := order{topology: "\n  node_templates: {files: {type: ObjectStorage, properties: {name: " + name + "}}}"}.translate(t)
		return openDriver(t, fields).Apply(t.Context(), target.Service{ID: "a"}, translation)
	}
	must(t, apply("free"))
	if err := apply("taken"); target.CanRetry(err) || !strings.Contains(fmt.Sprint(err), "not this service's") {
		t.Error(err)
	}
}
