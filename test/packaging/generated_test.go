package packaging_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("hack/verify-generated.sh",
	func(file, content, complaint string) {
		script, err := os.ReadFile("../../hack/verify-generated.sh")
		Expect(err).NotTo(HaveOccurred())
		dir := GinkgoT().TempDir()
		Expect(os.CopyFS(dir, fstest.MapFS{
			"hack/verify-generated.sh": {Data: script},
			"Makefile":                 {Data: []byte("generate:\n\tcp types schema\n")},
			"types":                    {Data: []byte("new\n")},
			file:                       {Data: []byte(content)},
		})).To(Succeed())

		output, err := exec.Command("bash", filepath.Join(dir, "hack/verify-generated.sh")).CombinedOutput()
		Expect(err != nil).To(Equal(complaint != ""), "%s", output)
		Expect(string(output)).To(ContainSubstring(complaint))
		Expect(os.ReadFile(filepath.Join(dir, file))).To(BeEquivalentTo(content))
	},
	Entry("passes a file that is up to date", "schema", "new\n", ""),
	Entry("fails on a stale file, and leaves it", "schema", "old\n", "Run make generate"),
	Entry("fails on a file that was never committed", "other", "", "Only in generated: schema"),
	Entry("fails if the generator does", "Makefile", "generate:\n\tfalse\n", "Error 1"),
)
