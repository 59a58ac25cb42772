package manifest_test

import (
	"reflect"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/berth-addon/berth/pkg/manifest"
)

var _ = Describe("Kinds", func() {
	It("agrees with client-go on the scope and plural of every kind that it can list", func() {
		checked := 0
		for group := range reflect.TypeFor[kubernetes.Interface]().Methods() {
			for getter := range group.Type.Out(0).Methods() {
				if getter.Type.NumOut() != 1 || getter.Type.Out(0).Kind() != reflect.Interface {
					continue
				}
				list, ok := getter.Type.Out(0).MethodByName("List")
				if !ok {
					continue
				}
				kinds, _, err := scheme.Scheme.ObjectKinds(reflect.New(list.Type.Out(0).Elem()).Interface().(runtime.Object))
				Expect(err).NotTo(HaveOccurred())
				kind := schema.GroupKind{Group: kinds[0].Group, Kind: strings.TrimSuffix(kinds[0].Kind, "List")}

				namespaced, known := manifest.Kinds{}.Namespaced(kind)
				plural, _ := manifest.Kinds{}.Resource(kind)
				Expect([]any{known, namespaced, plural}).To(Equal([]any{true, getter.Type.NumIn() == 1, strings.ToLower(getter.Name)}), kind.String())
				checked++
			}
		}
		Expect(checked).To(BeNumerically(">", 80))
	})

	DescribeTable("answers for custom kinds",
		func(kind string, wantNamespaced bool, wantPlural string, wantKnown bool) {
			crds, err := manifest.Decode([]byte(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  spec: {group: zoo.example, scope: Cluster, names: {kind: Goose, plural: geese}}}`))
			Expect(err).NotTo(HaveOccurred())

			namespaced, scopeKnown := manifest.KindsOf(crds).Namespaced(schema.ParseGroupKind(kind))
			plural, pluralKnown := manifest.KindsOf(crds).Resource(schema.ParseGroupKind(kind))

			Expect([]any{namespaced, plural, scopeKnown, pluralKnown}).To(Equal([]any{wantNamespaced, wantPlural, wantKnown, wantKnown}))
		},
		Entry("from the set's CRD", "Goose.zoo.example", false, "geese", true),
		Entry("that are well known", "SecurityContextConstraints.security.openshift.io", false, "securitycontextconstraints", true),
		Entry("with an odd plural", "Assign.mutations.gatekeeper.sh", false, "assign", true),
		Entry("by guessing", "Gateway.zoo.example", true, "gateways", false),
		Entry("named for the cluster", "ClusterAviary.zoo.example", false, "clusteraviaries", false),
		Entry("named as a class", "PenClass.zoo.example", false, "penclasses", false),
		Entry("that are a cluster", "Cluster.zoo.example", true, "clusters", false),
	)
})

var _ = DescribeTable("PodSpec",
	func(text string, want bool) {
		objs, err := manifest.Decode([]byte(text))
		Expect(err).NotTo(HaveOccurred())

		spec, ok := manifest.PodSpec(objs[0])

		Expect(ok).To(Equal(want))
		if ok {
			spec["hostname"] = "changed"
			again, _ := manifest.PodSpec(objs[0])
			Expect(again).To(Equal(map[string]any{"hostname": "changed", "subdomain": "pod"}))
		}
	},
	Entry("of a Pod", `{apiVersion: v1, kind: Pod, spec: {subdomain: pod}}`, true),
	Entry("of a Deployment", `{apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {subdomain: pod}}}}`, true),
	Entry("of a CronJob", `{apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: {subdomain: pod}}}}}}`, true),
	Entry("of another group's Job", `{apiVersion: zoo.example/v1, kind: Job, spec: {template: {spec: {subdomain: pod}}}}`, false),
	Entry("of a malformed workload", `{apiVersion: apps/v1, kind: Deployment, spec: text}`, false),
)
