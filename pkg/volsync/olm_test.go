package volsync_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
)

func subscriptionSpec(settings ...setting) map[string]any {
	GinkgoHelper()
	variant := tailored(builtIn, append(settings, olm)...)
	Expect(variant.Notices).To(BeEmpty())
	return variant.Extras[0].DeepCopy().Object["spec"].(map[string]any)
}

func memoryLimit(containerID, limit string) setting {
	return func(t *addon.Target) {
		t.Config.ResourceRequirements = append(t.Config.ResourceRequirements, addonv1.ContainerResourceRequirements{
			ContainerID: containerID,
			Resources:   corev1.ResourceRequirements{Limits: corev1.ResourceList{"memory": resource.MustParse(limit)}},
		})
	}
}

var _ = Describe("OLM mode", func() {
	It("delivers only a Subscription, to a namespace that is not Berth's", func() {
		variant := tailored(builtIn, olm, imageManifest("a", "1.0.0", "r.test/v:1"))
		Expect(variant.Content).To(BeNil())
		Expect(variant.FixedNamespace).To(Equal("openshift-operators"))
		Expect(variant.Notices).To(BeEmpty())
		Expect(variant.Extras).To(HaveLen(1))
		Expect(json.Marshal(variant.Extras[0].Object)).To(MatchJSON(`{
			"apiVersion": "operators.coreos.com/v1alpha1", "kind": "Subscription",
			"metadata": {"name": "volsync-product", "namespace": "openshift-operators"},
			"spec": {"name": "volsync-product", "channel": "stable-0.16", "installPlanApproval": "Automatic",
				"source": "redhat-operators", "sourceNamespace": "openshift-marketplace"}}`))
	})

	It("carries node placement, the last matching resources and the proxy", func() {
		spec := subscriptionSpec(memoryLimit("deployments:volsync:manager", "1Gi"), memoryLimit("*:*:*", "3Gi"), func(t *addon.Target) {
			t.Config.NodePlacement = &addonv1.NodePlacement{
				NodeSelector: map[string]string{"tier": "1"},
				Tolerations:  []corev1.Toleration{{Key: "infra", Operator: corev1.TolerationOpExists}},
			}
			t.Config.ProxyConfig = addonv1.ProxyConfig{HTTPSProxy: "http://u:a$$@proxy.test:3128", NoProxy: ".svc"}
		})
		Expect(json.Marshal(spec["config"])).To(MatchJSON(`{
			"nodeSelector": {"tier": "1"}, "tolerations": [{"key": "infra", "operator": "Exists"}],
			"resources": {"limits": {"memory": "3Gi"}},
			"env": [{"name": "HTTPS_PROXY", "value": "http://u:a$$$$@proxy.test:3128"},
				{"name": "NO_PROXY", "value": ".svc,$(KUBERNETES_SERVICE_HOST),localhost,127.0.0.1,kubernetes.default,.cluster.local"}]}`))
	})

	It("refuses node placement that the cluster would", func() {
		_, err := builtIn.VariantFor(target(olm, func(t *addon.Target) {
			t.Config.NodePlacement = &addonv1.NodePlacement{NodeSelector: map[string]string{"no spaces": "x"}}
		}))
		Expect(err).To(MatchError(ContainSubstring("no spaces")))
	})

	DescribeTable("takes an override from an annotation, or rather from a variable, and checks it",
		func(field, variableName, good, better, bad string) {
			key := "operator-subscription-" + field
			Expect(subscriptionSpec(annotation(key, ""))).To(Equal(subscriptionSpec()))
			Expect(subscriptionSpec(annotation(key, good))).To(HaveKeyWithValue(field, good))
			Expect(subscriptionSpec(annotation(key, good), variable(variableName, better))).To(HaveKeyWithValue(field, better))

			_, err := builtIn.VariantFor(target(olm, annotation(key, bad)))
			Expect(err).To(MatchError(ContainSubstring("annotation " + key)))
			_, err = builtIn.VariantFor(target(olm, variable(variableName, bad)))
			Expect(err).To(MatchError(ContainSubstring("variable " + variableName)))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "channel", "Channel", "0.10", "acm-2.9", "stable\nconfig: {}"),
		Entry(nil, "installPlanApproval", "InstallPlanApproval", "Manual", "Automatic", "manual"),
		Entry(nil, "source", "CatalogSource", "mirror", "my.index", "My Index"),
		Entry(nil, "sourceNamespace", "CatalogSourceNamespace", "olm", "indexes", "a.b"),
		Entry(nil, "startingCSV", "StartingCSV", "volsync-product.v0.15.1", "volsync-product.v0.16.0", `v1"`),
	)

	DescribeTable("has a notice for a setting that it cannot carry",
		func(want string, unusable setting) {
			variant := tailored(builtIn, olm, unusable)
			Expect(variant.Notices).To(ConsistOf(And(ContainSubstring(want), ContainSubstring("OLM mode"))))
			Expect(variant.Extras).To(Equal(tailored(builtIn, olm).Extras))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "helm-chart-key", annotation("helm-chart-key", "dev")),
		Entry(nil, imageVariable, variable(imageVariable, "r.test/v:1")),
		Entry(nil, "replicaCount", variable("replicaCount", "2")),
		Entry(nil, "daemonsets:*:*", memoryLimit("daemonsets:*:*", "1Gi")),
		Entry(nil, "registries", setting(func(t *addon.Target) { t.Config.Registries = []addonv1.ImageMirror{{Mirror: "mirror.test"}} })),
		Entry(nil, "caBundle", setting(func(t *addon.Target) { t.Config.ProxyConfig.CABundle = []byte("certificates") })),
	)
})
