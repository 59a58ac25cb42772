package plan

import (
	"crypto/sha256"
	"fmt"
	"testing/fstest"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/source"
	"github.com/berth-addon/berth/pkg/work"
)

// Reaching the bound through real renders would take seconds.
var _ = ginkgo.It("The render cache stays within its bound, and drops the least recently used render", func() {
	const size = 1 << 20
	var cache renderCache
	body, key := make([]byte, size), func(i int) digest { return sha256.Sum256(fmt.Append(nil, i)) }
	for i := range 2 * cacheBytes / size {
		cache.lookUp(key(0))
		cache.add(key(i), &rendered{items: []work.Item{{Raw: body, Digest: key(i)}, {Raw: body, Digest: key(-1)}}})
		gomega.Expect(len(cache.manifests) * size).To(gomega.BeNumerically("<=", cacheBytes))
	}

	gomega.Expect(cache.lookUp(key(0))).NotTo(gomega.BeNil())
	gomega.Expect(cache.lookUp(key(1))).To(gomega.BeNil())
	gomega.Expect(cache.renders.Len()).To(gomega.BeNumerically(">", cacheBytes/size*3/4), "a shared manifest counts once")
	cache.renders.Clear()
	gomega.Expect(cache.size).To(gomega.BeZero())
	gomega.Expect(cache.manifests).To(gomega.BeEmpty())
})

// From outside, two renders cannot be told from one, since they share their manifests.
var _ = ginkgo.It("The render cache renders once for all clusters when the chart does not read their names", func() {
	const template = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: {{ .Values.addonInstallNamespace }} }}`
	content, err := source.ChartFS(fstest.MapFS{
		"Chart.yaml": {Data: []byte("{apiVersion: v2, name: demo, version: 1.0.0}")}, "templates/a.yaml": {Data: []byte(template)},
	})
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	var cache renderCache
	input := render.Input{Definition: &addon.Definition{Name: "demo"}, Content: content, Namespace: "home", ClusterName: "north"}
	first := cache.get(input)
	gomega.Expect(first.items).To(gomega.HaveLen(1))

	input.ClusterName = "south"
	gomega.Expect(cache.get(input)).To(gomega.BeIdenticalTo(first))
})
