// Package endurance tests the real binary under a crowd of clients, while its processes, disk and database fail.
package endurance

import (
	"testing"
	"time"

	"libretto/internal/portaltest"
)

func TestMain(m *testing.M) { portaltest.Main(m) }

type object = map[string]any

// patience ends a test that would otherwise hang. Nothing is expected to come near it.
const patience = 2 * time.Minute

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if t.Failed() {
			t.FailNow()
		} else if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
