package cli

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("convert", func() {
	const template = "../../internal/convert/testdata/beacon.yaml"

	It("writes a folder that the other commands take, and never over one that has files", func() {
		dir := filepath.Join(GinkgoT().TempDir(), "new", "beacon")
		Expect(berth("", "convert", "-f", template, "-o", dir)).To(HaveField("Status", 0))
		Expect(berth("", "check", dir)).To(HaveField("Stdout", ContainSubstring("beacon: 0 errors")))

		mine := saved("addon.yaml", "mine")
		Expect(berth("", "convert", "-f", template, "-o", filepath.Dir(mine))).To(failWith(1, "overwrites nothing"))
		Expect(berth("", "convert", "-f", template, "-o", mine)).To(failWith(1, "name a new folder"))
		Expect(os.ReadFile(mine)).To(BeEquivalentTo("mine"))
	})

	It("writes nothing for a template that would not render", func() {
		text, err := os.ReadFile(template)
		Expect(err).NotTo(HaveOccurred())
		dir := filepath.Join(GinkgoT().TempDir(), "beacon")
		broken := strings.Replace(string(text), "selector: {", "replicas: '{{COUNT}}'\n            selector: {", 1)
		Expect(berth(broken, "convert", "-f", "-", "-o", dir)).To(failWith(1, "replicas"))
		Expect(dir).NotTo(BeAnExistingFile())
	})
})
