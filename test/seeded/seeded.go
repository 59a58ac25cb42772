// Package seeded makes a package's property tests draw the same cases on every run.
package seeded

import (
	"flag"
	"log"
	"testing"

	_ "pgregory.net/rapid" // It defines the flag.
)

// Main is the TestMain of a package that has property tests. -rapid.seed=0 still draws a new seed.
func Main(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
