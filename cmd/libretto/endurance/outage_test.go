package endurance

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"libretto/internal/portaltest"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

func TestPostgresGoesAwayAndComesBack(t *testing.T) {
	server := storetest.StartPostgres(t)
	first := portaltest.StartAt(t, store.Location{Dir: t.TempDir(), URL: server.URL}, "--log-level=warn")
	second := first.Replica()
	c := newCrowd(t, usual, first, second)
	c.start()
	for range 2 {
		c.awaitProgress()
		c.troubles.Clear()
		server.Crash()
		portaltest.Eventually(t, "clients are told why", func() bool { return c.wasTold("The database cannot be reached.") })
		for path, want := range map[string]int{"/healthz": http.StatusOK, "/readyz": http.StatusServiceUnavailable, "/catalog": http.StatusServiceUnavailable} {
			if status, answer := c.admin.Do(http.MethodGet, path, nil); status != want {
				t.Errorf("without a database, %s answers %d %s", path, status, answer)
			}
		}
		server.Start()
	}
	c.awaitProgress()
	c.finish()
	for _, replica := range []*portaltest.Portal{first, second} {
		portaltest.Eventually(t, "it is ready", func() bool {
			status, _ := c.admin.On(replica).Do(http.MethodGet, "/readyz", nil)
			return status == http.StatusOK
		})
	}
	c.audit(second)
	c.auditTables(second.Location())
}

func TestTheDiskFillsUpAndIsCleared(t *testing.T) {
	// The portal gets a small disk over its data folder, in a namespace that ends with it.
	private := []string{"unshare", "--map-root-user", "--mount"}
	if output, err := exec.CommandContext(t.Context(), private[0], append(private[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("this system gives no private mounts: %v %s", err, output)
	}
	portal := portaltest.StartAt(t, onSQLite(t), "--log-level=warn")
	c := newCrowd(t, usual, portal)
	portal.RestartUnder(append(private, "sh", "-c", `cd "$0" && mount -t tmpfs -o size=64m none "$0" && cp -p ./* "$0" && exec "$@"`, portal.Dir)...)
	disk := filepath.Join(fmt.Sprint("/proc/", portal.PID(), "/root"), portal.Dir)

	c.start()
	for range 2 {
		c.awaitProgress()
		c.troubles.Clear()
		filler := filepath.Join(disk, "filler")
		if err := os.WriteFile(filler, make([]byte, 64<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk gave %v", err)
		}
		portaltest.Eventually(t, "clients and editors are told why", func() bool {
			return c.wasTold("The database's disk is full") && c.wasTold("editor: The database's disk is full")
		})
		for _, path := range []string{"/catalog", "/api/v1/services"} {
			c.admin.Call(http.MethodGet, path, nil, nil)
		}
		if err := os.Remove(filler); err != nil {
			t.Fatal(err)
		}
	}
	c.awaitProgress()
	c.finish()
	c.audit(portal)
	kept := t.TempDir()
	if err := os.CopyFS(kept, os.DirFS(disk)); err != nil {
		t.Fatal(err)
	}
	c.auditTables(store.Location{Dir: kept})
}
