// Package proptest runs property tests with a fixed seed, so that a run can be repeated.
package proptest

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// rapid takes its seed only from its flag, with which -rapid.seed still chooses another.
func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// Check is rapid.Check with that seed.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property)
}
