package e2e

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"libretto/internal/auth"
	"libretto/internal/portaltest"
)

// BenchmarkBudgetPortalStart times a process from its launch to its first answer.
// A first start also creates the database and loads the starter catalog.
func BenchmarkBudgetPortalStart(b *testing.B) {
	portaltest.Binary(b)
	var first, later []time.Duration
	for b.Loop() {
		began := time.Now()
		portal := portaltest.Start(b)
		nobody := portal.UserWithToken("nobody", "")
		nobody.Call(http.MethodGet, "/healthz", nil, nil)
		first = append(first, time.Since(began))

		portal.Kill()
		began = time.Now()
		portal.Restart()
		nobody.Call(http.MethodGet, "/healthz", nil, nil)
		later = append(later, time.Since(began))
		portal.Kill()
	}
	for unit, times := range map[string][]time.Duration{"first-start-ms": first, "start-ms": later} {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, unit)
	}
}

// BenchmarkBudgetIdleMemory reads the resident size of a portal after a start, and after a sign-in and some pages.
func BenchmarkBudgetIdleMemory(b *testing.B) {
	for b.Loop() {
		portal := portaltest.Start(b)
		b.ReportMetric(residentMegabytes(b, portal), "started-MB")
		ada := portal.AddUser("ada", auth.Admin)
		page := ada.Browse()
		for _, path := range []string{"/catalog", "/items/wiki", "/items/wiki/order", "/services", "/drafts", "/library"} {
			page.Go(path)
		}
		ada.Call(http.MethodGet, "/api/v1/openapi.json", nil, nil)
		b.ReportMetric(residentMegabytes(b, portal), "used-MB")
		portal.Kill()
	}
}

func residentMegabytes(b *testing.B, portal *portaltest.Portal) float64 {
	time.Sleep(3 * time.Second)
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", portal.PID()))
	if err != nil {
		b.Skip("the resident size is read on Linux only:", err)
	}
	var kibibytes float64
	_, resident, _ := strings.Cut(string(status), "VmRSS:")
	if _, err := fmt.Sscan(resident, &kibibytes); err != nil {
		b.Fatal(err)
	}
	return kibibytes * 1024 / 1e6
}
