package installns_test

import (
	"flag"
	"log"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// TestMain seeds the properties, so that a run repeats. -rapid.seed=0 draws a new seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func TestInstallNamespace(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "installns")
}
