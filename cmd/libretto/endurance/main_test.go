// Package endurance tests the real binary under a crowd of clients, while its processes, disk and database fail.
package endurance

import (
	"testing"

	"libretto/internal/portaltest"
)

func TestMain(m *testing.M) { portaltest.Main(m) }

type object = map[string]any
