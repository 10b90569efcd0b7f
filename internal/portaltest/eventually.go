package portaltest

import (
	"testing"
	"time"
)

// LongestWait ends a wait that would otherwise hang. Nothing is expected to come near it.
const LongestWait = 2 * time.Minute

// Eventually waits for a condition. It ends the test if that does not come about, or if the test has failed meanwhile.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(LongestWait); !holds(); time.Sleep(pollInterval) {
		if t.Failed() || time.Now().After(deadline) {
			t.Fatal("gave up waiting:", what)
		}
	}
}
