package portaltest

import (
	"testing"
	"time"
)

// Eventually waits for a condition, and fails the test if it does not come about.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * patience); !holds(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for", what)
		}
	}
}
