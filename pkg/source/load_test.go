package source_test

import (
	"archive/tar"
	"fmt"
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/source"
)

const workload = "{apiVersion: v1, kind: Pod, metadata: {name: agent, namespace: sea}}"

var _ = Describe("Load", func() {
	It("makes up the definition of a bare chart", func() {
		path := chartTree("Tide_Chart", "1.0.0").write("")
		Expect(loaded(path).Definition).To(Equal(addon.Definition{
			APIVersion: addon.APIVersion, Kind: addon.Kind, Name: "tide-chart", Source: addon.Source{Chart: path},
			Namespace: addon.Namespaces{Default: "tide-chart", HonourInstallNamespace: true},
			Cleanup:   addon.Cleanup{Policy: addon.IfCreatedAndUnused},
		}))
	})

	DescribeTable("finds the same chart",
		func(files func() tree, path string) {
			want, err := source.ChartFS(os.DirFS(tide().write("")))
			Expect(err).NotTo(HaveOccurred())

			got := loaded(files().write(path)).Content

			Expect(got.Digest).To(Equal(want.Digest))
			Expect(got.Chart.Values).To(HaveKeyWithValue("height", 2.0))
			Expect(got.Chart.Templates).To(ConsistOf(HaveField("Name", "templates/config.yaml")))
		},
		Entry("in an archive", func() tree { return tree{"a.tgz": tide().packed()} }, "a.tgz"),
		Entry("beside a definition", func() tree {
			return tide().in("chart").with(tree{"defs/a.yml": header + "source: {chart: ../chart}"})
		}, "defs/a.yml"),
		Entry("by its digest", func() tree {
			return tree{"a.tgz": tide().packed(), "a.yaml": header + "source: {chart: a.tgz, digest: '" + sha(tide().packed()) + "'}"}
		}, "a.yaml"),
		Entry("in a mounted ConfigMap", func() tree { return tide().mounted() }, ""),
		Entry("beside a mounted definition", func() tree {
			return tide().in("chart").with(tree{"a.yaml": header + "source: {chart: chart}"}).mounted()
		}, "a.yaml"),
		Entry("with a byte order mark", func() tree { return tide().with(tree{"templates/config.yaml": "\ufeff" + configMap}) }, ""),
	)

	It("gives another digest to another chart", func() {
		Expect(loaded(tide().with(tree{"values.yaml": "height: 3\n"}).write("")).Content.Digest).NotTo(Equal(loaded(tide().write("")).Content.Digest))
	})

	It("reads a chart in UTF-16, but leaves the files that it only carries as they are", func() {
		files := tide().with(tree{"templates/_helpers.txt": "{{/* grüß */}}", "values.schema.json": "{}", "files/setup.ps1": "exit"})
		for name, text := range files {
			files[name], _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		}

		got := loaded(chartTree("outer", "1.0.0").with(files.in("charts/tide")).write("")).Content.Chart.Dependencies()[0]

		Expect(got.Values).To(HaveKeyWithValue("height", 2.0))
		Expect(got.Schema).To(BeEquivalentTo("{}"))
		Expect(got.Templates).To(ConsistOf(HaveField("Data", []byte(configMap)), HaveField("Data", []byte("{{/* grüß */}}"))))
		Expect(got.Files).To(ConsistOf(HaveField("Data", []byte(files["files/setup.ps1"]))))
	})

	It("obeys .helmignore, also for a link that leads nowhere", func() {
		files := tide().with(tree{".helmignore": "notes/\n*.bak\n", "notes/a": "a", "old.bak": "-> ../gone"})
		Expect(loaded(files.write("")).Content.Chart.Files).To(ConsistOf(HaveField("Name", ".helmignore")))
	})

	It("loads subcharts, packed or not, in a fixed order", func() {
		inner := chartTree("b", "1.0.0").with(tree{"charts/deep.tgz": chartTree("deep", "1.0.0").packed()})
		files := tide().with(chartTree("c", "1.0.0").in("charts/c")).with(chartTree("a", "1.0.0").in("charts/z")).with(tree{"charts/b-1.0.0.tgz": inner.packed()})

		subcharts := loaded(files.write("")).Content.Chart.Dependencies()

		Expect(subcharts).To(HaveExactElements(HaveField("Name()", "a"), HaveField("Name()", "b"), HaveField("Name()", "c")))
		Expect(subcharts[1].Dependencies()).To(ConsistOf(HaveField("ChartFullPath()", "tide/charts/b/charts/deep")))
	})

	Describe("of manifests", func() {
		named := func(name string) string { return strings.Replace(configMap, "tide", name, 1) }
		files := tree{
			"b.yml": named("b"), "a/z.YAML": named("a"), "c.json": `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}}`,
			"README.md": "prose", ".github/ci.yaml": "on: push", "empty.yaml": "",
		}

		DescribeTable("reads them once each, in the order of their paths",
			func(files tree, path string) {
				Expect(loaded(files.write(path)).Content.Manifests).To(HaveExactElements(
					HaveField("GetName()", "a"), HaveField("GetName()", "b"), HaveField("GetName()", "c")))
			},
			Entry("from a bare folder", files, ""),
			Entry("from a mounted one", files.mounted(), ""),
			Entry("from around the definition", files.with(tree{"addon.yaml": header + "source: {manifests: .}"}).mounted(), "addon.yaml"),
		)

		It("has a digest of the objects, however they were saved", func() {
			digest := func(name, text string) string { return loaded(tree{name: text}.write("")).Content.Digest }
			Expect(digest("a.yaml", configMap)).To(And(
				Equal(digest("b.yml", "\ufeff---\r\n"+strings.ReplaceAll(configMap, "\n", "\r\n"))), Not(Equal(digest("a.yaml", named("b"))))))
		})

		DescribeTable("chooses the default namespace",
			func(objects, settings, want string) {
				path := tree{"m/a.yaml": objects, "addon.yaml": header + "source: {manifests: m}\nnamespace: {" + settings + "}"}.write("addon.yaml")
				definition := loaded(path).Definition
				Expect(definition.Namespace).To(And(HaveField("Default", want), HaveField("HonourInstallNamespace", false)))
				Expect(source.Describe(path)).To(Equal(definition))
			},
			Entry("from the definition", workload, "default: bay, writtenFor: cove", "bay"),
			Entry("from what it says the source was written for", workload, "writtenFor: cove", "cove"),
			Entry("from the objects", workload, "", "sea"),
			Entry("from the addon's name", configMap, "", "shore"),
		)

		It("names a bare folder's addon after it", func() {
			Expect(loaded(tree{"My Agent/a.yaml": workload}.write("My Agent")).Definition).To(And(
				HaveField("Name", "my-agent"), HaveField("Namespace", addon.Namespaces{Default: "sea", HonourInstallNamespace: true})))
		})
	})

	DescribeTable("refuses for good",
		func(files func() tree, path, want string) {
			Expect(load(files().write(path))).Error().To(And(MatchError(ContainSubstring(want)), Not(MatchError(source.ErrUnreachable))))
		},
		Entry("a missing path", func() tree { return nil }, "gone", "gone: no such file"),
		Entry("a folder without objects", func() tree { return tree{"a.yaml": "# nothing"} }, "", "no objects"),
		Entry("a broken manifest", func() tree { return tree{"a/b.yaml": configMap + "---\nkind: Pod"} }, "", "a/b.yaml: document 2: line 6"),
		Entry("an object without a name", func() tree { return tree{"a.yaml": "apiVersion: v1\nkind: Pod"} }, "", "no metadata.name"),
		Entry("a kustomization", func() tree { return tree{"kustomization.yaml": "resources: []"} }, "", "kustomize build"),
		Entry("the folder of a definition", func() tree { return tree{"other.yaml": header} }, "", "name this file"),
		Entry("a chart without its dependency", func() tree {
			return tide().with(tree{"Chart.yaml": tide()["Chart.yaml"] + "dependencies: [{name: db, version: 1.0.0}]"})
		}, "", "helm dependency build"),
		Entry("a library chart", func() tree { return tide().with(tree{"Chart.yaml": tide()["Chart.yaml"] + "type: library"}) }, "", "library chart"),
		Entry("another digest", func() tree {
			return tree{"a.tgz": tide().packed(), "a.yaml": header + "source: {chart: a.tgz, digest: '" + sha("") + "'}"}
		}, "a.yaml", "so it is not used"),
		Entry("a link out of a chart", func() tree {
			return tide().in("chart").with(tree{"private": "text", "chart/files/a": "-> ../../private"})
		}, "chart", "inside the folder"),
		Entry("a link out of manifests", func() tree { return tree{"a.yaml": configMap, "m/a.yaml": "-> ../a.yaml"} }, "m", "inside the folder"),
		Entry("a loop of links", func() tree { return tide().with(tree{"loop": "-> ."}) }, "", "loop/loop"),
		Entry("deep folders", func() tree { return tide().with(tree{strings.Repeat("a/", 40) + "b": ""}) }, "", "limit of 32 folders"),
		Entry("deep values", func() tree {
			return tide().with(tree{"values.yaml": "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300)})
		}, "", "values.yaml: document 1: line 1: it nests deeper"),
	)

	DescribeTable("refuses an archive",
		func(archive func() string, want string) {
			Expect(source.Chart(tree{"a.tgz": archive()}.write("a.tgz"))).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry("that is none", func() string { return configMap }, "not a chart archive"),
		Entry("with a path that leaves it", func() string { return tide().packed(&tar.Header{Name: "chart/../../a"}) }, "leaves the chart"),
		Entry("with an absolute path", func() string { return tide().packed(&tar.Header{Name: "/chart/a"}) }, "leaves the chart"),
		Entry("with a link", func() string {
			return tide().packed(&tar.Header{Name: "chart/a", Typeflag: tar.TypeSymlink, Linkname: "../a"})
		}, "is a link"),
		Entry("with a huge file, by its header alone", func() string { return tide().packed(&tar.Header{Name: "chart/a", Size: 1 << 32}) }, "limit of 100 MiB"),
		Entry("whose subcharts are too large together", func() string {
			second := tide().packed(&tar.Header{Name: "chart/a", Size: 99 << 20})
			return tide().with(tree{"charts/a.tgz": tree{"a": strings.Repeat("a", 2<<20)}.packed(), "charts/b.tgz": second}).packed()
		}, "limit of 100 MiB"),
		Entry("with too many entries", func() string {
			return tide().packed(slices.Repeat([]*tar.Header{{Name: "chart/a/", Typeflag: tar.TypeDir}}, 10_000)...)
		}, "limit of 10000 files"),
		Entry("that nests archives too deeply", func() string {
			archive := tide().packed()
			for i := range 20 {
				archive = tide().with(tree{fmt.Sprintf("charts/%d.tgz", i): archive}).packed()
			}
			return archive
		}, "limit of 32 folders"),
	)
})
