package endurance

import (
	"flag"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"libretto/internal/portaltest"
	"libretto/internal/store/storetest"
)

var (
	soakFor    = flag.Duration("soak", 0, "how long TestSoak runs; `make soak` sets it")
	checkLevel = flag.Bool("level", true, "whether memory must be level, which under the race detector it is not")
)

func TestSoak(t *testing.T) {
	if *soakFor == 0 {
		t.Skip("it runs only under `make soak`")
	}
	portal := portaltest.StartAt(t, storetest.Location(t), "--log-level=warn")
	replicas := []*portaltest.Portal{portal}
	if portal.Database != "" {
		replicas = append(replicas, portal.Replica())
	}
	c := newCrowd(t, mix{drafts: 20, editorsEach: 10, buyers: 32, seats: 80, pause: time.Second}, replicas...)
	c.start()

	// The heap's goal is a fixed multiple of what is alive, without the ups and downs of garbage.
	const periods, samplesEach = 10, 20
	heap, resident := make([]float64, periods), make([]float64, periods)
	for period := range periods {
		var heaps, residents []float64
		for range samplesEach {
			time.Sleep(*soakFor / periods / samplesEach)
			_, metrics := c.admin.Do(http.MethodGet, "/metrics", nil)
			heaps = append(heaps, megabytes(t, metrics, "go_memstats_next_gc_bytes"))
			residents = append(residents, megabytes(t, metrics, "process_resident_memory_bytes"))
		}
		heap[period], resident[period] = median(heaps), median(residents)
	}
	c.finish()
	t.Logf("MB in each tenth of the time: heap %.0f, resident %.0f", heap, resident)
	c.audit(portal)
	c.auditTables(portal.Location())
	if c.wasTold("") {
		t.Error("a client got a 503")
	}
	// Caches fill during the first third.
	const warm, tolerance = 3, 1.15
	if last := periods - 1; *checkLevel && (heap[last] > tolerance*heap[warm] || resident[last] > tolerance*resident[warm]) {
		t.Error("memory grows")
	}
}

func megabytes(t *testing.T, metrics []byte, name string) float64 {
	t.Helper()
	found := regexp.MustCompile(`(?m)^` + name + ` (.*)$`).FindSubmatch(metrics)
	if found == nil {
		t.Fatalf("no metric %s in:\n%s", name, metrics)
	}
	size, err := strconv.ParseFloat(string(found[1]), 64)
	if err != nil {
		t.Fatal(err)
	}
	return size / 1e6
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
