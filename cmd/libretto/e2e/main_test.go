// Package e2e tests the real binary from outside: by command line, HTTP and browser.
//
// Set SCREENSHOTS to a folder to keep pictures of the pages that the tests visit.
package e2e

import (
	"testing"

	"libretto/internal/portaltest"
	_ "libretto/web" // so that go test runs these tests again whenever the portal changes
)

func TestMain(m *testing.M) { portaltest.Main(m) }
