package render_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/test/seeded"
)

func TestMain(m *testing.M) {
	seeded.Main(m)
}

func TestRender(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Render")
}

// files is a chart. It needs no Chart.yaml.
type files map[string]string

const chartYAML = "apiVersion: v2\nname: demo\nversion: 1.0.0\n"

func chartInput(g Gomega, chart files) render.Input {
	all := files{"Chart.yaml": chartYAML}
	maps.Copy(all, chart)
	var buffered []*archive.BufferedFile
	for _, name := range slices.Sorted(maps.Keys(all)) {
		buffered = append(buffered, &archive.BufferedFile{Name: name, Data: []byte(all[name])})
	}
	loaded, err := loader.LoadFiles(buffered)
	g.Expect(err).NotTo(HaveOccurred())
	return render.Input{
		Definition: &addon.Definition{Name: "agent"}, Content: &addon.Content{Chart: loaded},
		Namespace: "team-blue", KubeVersion: "v1.34.3",
	}
}

func fromChart(chart files) render.Input { return chartInput(Default, chart) }

func fromManifests(documents ...string) render.Input {
	GinkgoHelper()
	objs, err := manifest.Decode([]byte(strings.Join(documents, "\n---\n")))
	Expect(err).NotTo(HaveOccurred())
	return render.Input{Definition: &addon.Definition{Name: "agent"}, Content: &addon.Content{Manifests: objs}, Namespace: "team-blue"}
}

func configMap(name, data string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  " + strings.ReplaceAll(data, "\n", "\n  ") + "\n"
}

func rendered(in render.Input) render.Output {
	GinkgoHelper()
	out, err := render.Render(in)
	Expect(err).NotTo(HaveOccurred())
	return out
}

func failure(in render.Input) error {
	_, err := render.Render(in)
	return err
}

func ids(out render.Output) []string {
	var names []string
	for _, obj := range out.Objects {
		names = append(names, manifest.IDOf(obj.Unstructured).String())
	}
	return names
}

// object returns the first one whose name starts with the prefix.
func object(out render.Output, kind, prefix string) addon.Object {
	GinkgoHelper()
	i := slices.IndexFunc(out.Objects, func(obj addon.Object) bool {
		return obj.GetKind() == kind && strings.HasPrefix(obj.GetName(), prefix)
	})
	Expect(i).NotTo(Equal(-1), "no %s %s among %v", kind, prefix, ids(out))
	return out.Objects[i]
}

func typed[T any](obj addon.Object) T {
	GinkgoHelper()
	var value T
	Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &value)).To(Succeed())
	return value
}

func data(out render.Output, name string) map[string]any {
	GinkgoHelper()
	return object(out, "ConfigMap", name).Object["data"].(map[string]any)
}
