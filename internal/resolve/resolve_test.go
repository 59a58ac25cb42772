package resolve_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/test/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestResolve(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Resolving")
}

// references name configs in the namespace fleet.
func references(names ...string) (refs []addonv1.AddOnConfig) {
	for _, name := range names {
		refs = append(refs, addonv1.AddOnConfig{ConfigGroupResource: resolve.ConfigType, ConfigReferent: addonv1.ConfigReferent{Namespace: "fleet", Name: name}})
	}
	return refs
}

// assigned is an addon to which OCM has given these configs, in this order. Each chooses the namespace of its name.
func assigned(names ...string) resolve.Input {
	in := resolve.Input{
		Cluster: "edge", CMA: &addonv1.ClusterManagementAddOn{}, Configs: map[addonv1.ConfigReferent]resolve.Config{},
		MCA:            &addonv1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: "edge", Name: "agent", Annotations: map[string]string{}}},
		ManagedCluster: &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: "edge"}},
		Addon: &addon.Addon{Definition: addon.Definition{
			Name: "agent", Namespace: addon.Namespaces{Default: "home"}, Cleanup: addon.Cleanup{Policy: addon.IfCreatedAndUnused},
		}},
	}
	in.MCA.Status.Conditions = []metav1.Condition{{Type: addonv1.ManagedClusterAddOnConditionConfigured, Status: metav1.ConditionTrue}}
	for _, ref := range references(names...) {
		in.MCA.Status.ConfigReferences = append(in.MCA.Status.ConfigReferences,
			addonv1.ConfigReference{ConfigGroupResource: resolve.ConfigType, DesiredConfig: &addonv1.ConfigSpecHash{ConfigReferent: ref.ConfigReferent, SpecHash: "hash"}})
		in.Configs[ref.ConfigReferent] = resolve.Config{Hash: "hash", AddOnDeploymentConfig: &addonv1.AddOnDeploymentConfig{
			ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name}, Spec: addonv1.AddOnDeploymentConfigSpec{AgentInstallNamespace: ref.Name},
		}}
	}
	return in
}

func resolved(in resolve.Input) resolve.Resolved {
	GinkgoHelper()
	r, problem := resolve.Resolve(in)
	Expect(problem).To(BeNil())
	return r
}

var _ = Describe("Resolve", func() {
	definition, config := origin.Origin{Kind: origin.Definition}, origin.Origin{Kind: origin.Config, Name: "fleet/blue"}

	It("takes all from the definition when nothing else speaks", func() {
		Expect(resolved(assigned())).To(And(HaveField("To.Origin", definition),
			HaveField("Origins", resolve.Origins{Content: definition, Policy: definition, Values: []origin.Origin{definition}})))
	})

	DescribeTable("takes the last config of the spec, whatever their order in the status", func(name func(resolve.Input)) {
		for _, in := range []resolve.Input{assigned("red", "blue"), assigned("blue", "red")} {
			name(in)
			Expect(resolved(in)).To(And(HaveField("To.Namespace", "blue"), HaveField("Notices", ConsistOf(ContainSubstring("fleet/red is not applied")))))
		}
	},
		Entry("the addon's", func(in resolve.Input) { in.MCA.Spec.Configs = references("red", "blue") }),
		Entry("a placement's", func(in resolve.Input) {
			in.CMA.Spec.InstallStrategy.Placements = []addonv1.PlacementStrategy{{Configs: references("red", "blue")}, {Configs: references("green", "red")}}
		}),
	)

	It("takes OCM's placeholder for no config", func() {
		in := assigned(addonv1.ReservedNoDefaultConfigName)
		in.Configs, in.CMA.Spec.DefaultConfigs = nil, references(addonv1.ReservedNoDefaultConfigName)
		Expect(resolved(in)).To(And(HaveField("To.Namespace", "home"), HaveField("Hashes", "")))
	})

	It("says where each part came from", func() {
		in := assigned("blue")
		in.Configs[references("blue")[0].ConfigReferent].Spec.CustomizedVariables = []addonv1.CustomizedVariable{{Name: "size"}}
		in.MCA.Annotations[resolve.CleanupAnnotation] = "Never"
		in.ManagedCluster.Annotations = map[string]string{clusterv1.ClusterImageRegistriesAnnotationKey: `{"registries":[{"mirror":"mirror.test"}]}`}
		Expect(resolved(in)).To(And(HaveField("To.Origin", config), HaveField("Origins", resolve.Origins{
			Content: definition, Policy: origin.Origin{Kind: origin.Addon, Name: "edge/agent"},
			Values: []origin.Origin{definition, config}, Settings: []origin.Origin{{Kind: origin.Cluster, Name: "edge"}, config},
		})))
	})
})
