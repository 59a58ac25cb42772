package check_test

import (
	"os"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/source"
)

var _ = Describe("The examples", func() {
	It("in the manual are valid definitions", func() {
		page, err := os.ReadFile("../../docs/adding-an-addon.md")
		Expect(err).NotTo(HaveOccurred())
		blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
		Expect(blocks).NotTo(BeEmpty())
		for _, block := range blocks {
			Expect(addon.Parse(block[1])).Error().NotTo(HaveOccurred())
		}
	})

	It("include a valid definition of yurt-manager", func() {
		Expect(source.Describe("../../manifests/examples/yurt-manager/addon.yaml")).To(HaveField("Namespace.Default", "openyurt"))
	})
})
