// Package docs_test keeps the manual in step with the code.
package docs_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/source"
)

const root = "../.."

func TestDocs(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The manual")
}

func files(patterns ...string) []string {
	GinkgoHelper()
	var paths []string
	for _, pattern := range patterns {
		found, err := filepath.Glob(filepath.Join(root, pattern))
		Expect(err).NotTo(HaveOccurred())
		Expect(found).NotTo(BeEmpty(), pattern)
		paths = append(paths, found...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") })
}

func pages() []string {
	return files("*.md", "docs/*.md", "manifests/examples/*/*.md")
}

func read(path string) string {
	GinkgoHelper()
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// captured returns the first group of each match in the files.
func captured(pattern string, paths ...string) []string {
	var found []string
	for _, path := range paths {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(read(path), -1) {
			found = append(found, match[1])
		}
	}
	return found
}

var _ = Describe("the manual", func() {
	It("has only examples that Berth loads without a warning", func() {
		examples := captured("(?s)```yaml\n(.*?)```", pages()...)
		for _, path := range files("manifests/examples/*/*.yaml") {
			examples = append(examples, read(path))
		}
		Expect(len(examples)).To(BeNumerically(">", 8))
		for _, example := range examples {
			if strings.Contains(example, "kind: "+addon.Kind+"\nmetadata:") {
				path := filepath.Join(GinkgoT().TempDir(), "object.yaml")
				Expect(os.WriteFile(path, []byte(example), 0o600)).To(Succeed())
				Expect(source.Local(path)).Error().NotTo(HaveOccurred(), example)
				continue
			}
			if strings.Contains(example, "kind: "+addon.Kind) {
				Expect(addon.Parse([]byte(example))).Error().NotTo(HaveOccurred(), example)
				continue
			}
			var objects emulator.Files
			Expect(objects.Add("example", []byte(example))).To(Succeed(), example)
			Expect(objects.Warnings).To(BeEmpty(), example)
		}
	})

	DescribeTable("names everything of a kind that the code has",
		func(pattern string, code []string, pages ...string) {
			names := captured(pattern, files(code...)...)
			Expect(len(names)).To(BeNumerically(">", 5))
			Expect(captured("[`|] ?([-\\w./]+)", files(pages...)...)).To(ContainElements(names))
		},
		Entry("reasons", `\bReason = "(\w+)"`, []string{"pkg/plan/*.go", "pkg/guard/*.go", "internal/resolve/*.go"}, "docs/troubleshooting.md"),
		Entry("metrics", `"(berth_\w+)"`, []string{"controllers/*.go"}, "docs/cli.md"),
		Entry("annotations and labels", `= "(berth\.dev/[-a-z]+)"`, []string{"pkg/*/*.go", "internal/*/*.go"}, "docs/*.md"),
	)

	It("has no broken link", func() {
		for _, page := range pages() {
			for _, link := range captured(`\]\(([^):]+)\)`, page) {
				path, anchor, _ := strings.Cut(link, "#")
				target := filepath.Join(filepath.Dir(page), cmp.Or(path, filepath.Base(page)))
				Expect(target).To(BeAnExistingFile(), "in %s", page)
				if anchor != "" {
					Expect(read(target)).To(MatchRegexp("(?im)^#+ %s$", strings.ReplaceAll(anchor, "-", ".")), "%s in %s", link, page)
				}
			}
		}
	})
})
