package seeded_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestEveryPackageWithPropertiesIsSeeded(t *testing.T) {
	g := NewWithT(t)
	files, err := filepath.Glob("../../pkg/*/*_test.go")
	g.Expect(err).NotTo(HaveOccurred())
	properties, seeded := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		if strings.Contains(string(text), `"pgregory.net/rapid"`) {
			properties[filepath.Dir(file)] = true
		}
		if strings.Contains(string(text), "seeded.Main(m)") {
			seeded[filepath.Dir(file)] = true
		}
	}
	g.Expect(properties).NotTo(BeEmpty())
	g.Expect(seeded).To(Equal(properties))
}
