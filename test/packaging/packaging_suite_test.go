// Package packaging_test checks what Berth ships besides the binary: its chart, examples and scripts.
package packaging_test

import (
	"maps"
	"path"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"helm.sh/helm/v4/pkg/chart/common"
	chartutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-addon/berth/pkg/manifest"
)

func TestPackaging(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Packaging")
}

type objects = []*unstructured.Unstructured

// template renders the manager's chart as the release fleet in the namespace hub-tools.
func template(valuesYAML string) (objects, error) {
	GinkgoHelper()
	chart, err := loader.Load("../../manifests/berth")
	Expect(err).NotTo(HaveOccurred())
	given, err := common.ReadValues([]byte(valuesYAML))
	Expect(err).NotTo(HaveOccurred())

	values, err := chartutil.ToRenderValues(chart, given, common.ReleaseOptions{Name: "fleet", Namespace: "hub-tools"}, nil)
	if err != nil {
		return nil, err
	}
	files, err := engine.Render(chart, values)
	if err != nil {
		return nil, err
	}
	var all objects
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Ext(name) == ".yaml" {
			decoded, err := manifest.Decode([]byte(files[name]))
			Expect(err).NotTo(HaveOccurred(), name)
			all = append(all, decoded...)
		}
	}
	return all, nil
}

func release(valuesYAML string) objects {
	GinkgoHelper()
	all, err := template(valuesYAML)
	Expect(err).NotTo(HaveOccurred())
	return all
}

// every decodes the objects of a kind, and fails on a field that the type does not have.
func every[T any](all objects, kind string) []T {
	GinkgoHelper()
	var found []T
	for _, object := range all {
		if object.GetKind() == kind {
			var typed T
			Expect(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &typed, true)).To(Succeed())
			found = append(found, typed)
		}
	}
	return found
}

func only[T any](all objects, kind string) T {
	GinkgoHelper()
	found := every[T](all, kind)
	Expect(found).To(HaveLen(1), kind)
	return found[0]
}
