package volsync_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/volsync"
	"github.com/berth-addon/berth/test/seeded"
)

func TestMain(m *testing.M) {
	seeded.Main(m)
}

func TestVolSync(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "VolSync")
}

var builtIn *addon.Addon

var _ = BeforeSuite(func() {
	var err error
	builtIn, err = volsync.New(nil)
	Expect(err).NotTo(HaveOccurred())
})

// A setting changes a target.
type setting func(*addon.Target)

func target(settings ...setting) addon.Target {
	t := addon.Target{Cluster: addon.Cluster{Name: "east", KubeVersion: "v1.34.3"}, Annotations: map[string]string{}}
	for _, set := range settings {
		set(&t)
	}
	return t
}

func openShift(t *addon.Target) { t.Cluster.OpenShift = true }

func olm(t *addon.Target) {
	openShift(t)
	t.Annotations["volsync-addon-deploy-type"] = "olm"
}

func annotation(key, value string) setting {
	return func(t *addon.Target) { t.Annotations[key] = value }
}

func variable(name, value string) setting {
	return func(t *addon.Target) {
		t.Config.CustomizedVariables = append(t.Config.CustomizedVariables, addonv1.CustomizedVariable{Name: name, Value: value})
	}
}

func imageManifest(name, version, image string) setting {
	return func(t *addon.Target) {
		t.ConfigMaps = append(t.ConfigMaps, &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "acm", Labels: map[string]string{
				"ocm-configmap-type": "image-manifest", "ocm-release-version": version,
			}},
			Data: map[string]string{"volsync": image},
		})
	}
}

func tailored(a *addon.Addon, settings ...setting) addon.Variant {
	GinkgoHelper()
	variant, err := a.VariantFor(target(settings...))
	Expect(err).NotTo(HaveOccurred())
	return variant
}

// rendered renders what the target gets into the namespace backup.
func rendered(a *addon.Addon, settings ...setting) render.Output {
	GinkgoHelper()
	t, variant := target(settings...), tailored(a, settings...)
	output, err := render.Render(render.Input{
		Definition: &a.Definition, Content: variant.Content, Namespace: "backup",
		Values: variant.Values, Variables: variant.Variables,
		Workloads:   render.Workloads{Registries: t.Config.Registries},
		KubeVersion: t.Cluster.KubeVersion, OpenShift: t.Cluster.OpenShift,
	})
	Expect(err).NotTo(HaveOccurred())
	return output
}

func ofKind[T any](objects []addon.Object, kind string) []T {
	GinkgoHelper()
	var found []T
	for _, object := range objects {
		if object.GetKind() == kind {
			var typed T
			Expect(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &typed, true)).To(Succeed())
			found = append(found, typed)
		}
	}
	return found
}
