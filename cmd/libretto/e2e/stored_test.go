package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"libretto/internal/auth/sso/ssotest"
	"libretto/internal/portaltest"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
	"libretto/internal/target/kubernetes/kubetest"
)

func schemaFolder(schema any) string {
	return filepath.Join("testdata", "stored", fmt.Sprint("schema-", schema))
}

func TestWhatEveryReleaseHasStoredOpensWhole(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat(schemaFolder(store.Schema())); err != nil {
		t.Errorf("no data set has this schema; make one with `make stored-data`: %v", err)
	}
	server := storetest.StartPostgres(t)
	folders, _ := filepath.Glob(schemaFolder("*"))
	for _, folder := range folders {
		var stored recollection
		if err := decodeExactly(gunzipped(t, filepath.Join(folder, "answers.json.gz")), &stored); err != nil {
			t.Fatal(err)
		}
		backup, key, inPlace := filepath.Join(t.TempDir(), "backup.db"), filepath.Join(folder, "test.key"), t.TempDir()
		content := gunzipped(t, filepath.Join(folder, "backup.db.gz"))
		if err := errors.Join(os.WriteFile(backup, content, 0o600), os.WriteFile(filepath.Join(inPlace, "libretto.db"), content, 0o600)); err != nil {
			t.Fatal(err)
		}
		stored.wantWhole(t, portaltest.StartAt(t, store.Location{Dir: inPlace}, "--key-file", key))

		// PostgreSQL gets the rows at their own schema, so that its migrations have them to work on too.
		at := store.Location{Dir: t.TempDir(), URL: server.NewURL()}
		if err := store.Restore(t.Context(), backup, at); err != nil {
			t.Fatal(err)
		}
		stored.wantWhole(t, portaltest.StartAt(t, at, "--key-file", key))
	}
}

func gunzipped(t *testing.T, path string) []byte {
	t.Helper()
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	content, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

var record = flag.Bool("record", false, "store a data set of the present schema; `make stored-data` sets it")

func TestRecordADataSet(t *testing.T) {
	if !*record {
		t.Skip("it runs only under `make stored-data`")
	}
	cluster, provider := kubetest.Cluster(t), ssotest.Start(t)
	portal := portaltest.Start(t, providerFlags(provider)...)
	stored := furnish(t, portal, func(admin *portaltest.User) []string {
		provider.Expect(danaIn("staff", "shop"))
		page := portal.Browse()
		page.Go("/account")
		page.Click("text=Continue with Example ID")
		page.Wait(".account-menu")

		receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		defer receiver.Close()
		settings := object{"url": receiver.URL, "events": []string{"service.ordered"}}
		hook := "/webhooks/" + admin.Create("/api/v1/webhooks", settings)

		addTarget(t, admin, "cluster", "kubernetes", cluster.Kubeconfig, "Web", cluster.Name)
		id := admin.Create("/api/v1/services", object{"item": "web-on-kubernetes", "name": "Deployed", "target": "cluster"})
		awaitState(t, admin, id, "running")
		portaltest.Eventually(t, "the webhook is called", func() bool {
			var found struct{ Waiting int }
			admin.Call(http.MethodGet, "/api/v1"+hook, nil, &found)
			return found.Waiting == 0
		})
		// Or the portals that open this would post to a port that is someone else's by then.
		settings["disabled"] = true
		admin.Call(http.MethodPut, "/api/v1"+hook, settings, nil)
		return []string{"/targets", "/services/" + id, hook}
	})
	backup, folder := filepath.Join(t.TempDir(), "backup.db"), schemaFolder(store.Schema())
	portal.Run("backup", backup)
	content, backupErr := os.ReadFile(backup)
	key, keyErr := os.ReadFile(filepath.Join(portal.Dir, "secret.key"))
	answers, answersErr := json.Marshal(stored)
	// A set that exists is a promise to users, and is not made again.
	if err := errors.Join(backupErr, keyErr, answersErr, os.Mkdir(folder, 0o750)); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string][]byte{"backup.db.gz": gzipped(content), "answers.json.gz": gzipped(answers), "test.key": key} {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func gzipped(content []byte) []byte {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = writer.Write(content) // a buffer takes all
	_ = writer.Close()
	return buffer.Bytes()
}
