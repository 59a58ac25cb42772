package manager_test

import (
	"os"
	"reflect"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"open-cluster-management.io/addon-framework/pkg/agent"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manager"
)

var _ = Describe("Add", func() {
	configured := func(config workv1.ManifestConfigOption) manager.Addon {
		return manager.Agent(scanner{AddonName: "scanner", ManifestConfigs: []workv1.ManifestConfigOption{config}})
	}
	reporter, maps := os.DirFS("../../examples/reporter"), schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}

	DescribeTable("refuses", func(a manager.Addon, message string) {
		m, err := manager.New(hub, manager.Options{})
		Expect(err).NotTo(HaveOccurred())
		Expect(m.Add(a)).To(MatchError(ContainSubstring(message)))
	},
		Entry("the zero value", manager.Addon{}, "the addon is empty"),
		Entry("no agent", manager.Agent(nil), "the agent is nil"),
		Entry("a name that no work can have", manager.Agent(scanner{AddonName: "a.b"}), `AddonName "a.b"`),
		Entry("an unknown prober", manager.Agent(scanner{AddonName: "a", HealthProber: &agent.HealthProber{Type: "Ping"}}), `unknown type "Ping"`),
		Entry("probes that would not count", manager.Agent(scanner{AddonName: "a", HealthProber: &agent.HealthProber{WorkProber: &agent.WorkHealthProber{}}}), "only with the type Work"),
		Entry("a config kind twice", manager.Agent(scanner{AddonName: "a", SupportedConfigGVRs: []schema.GroupVersionResource{maps, maps}}), "configmaps is given twice"),
		Entry("a read-only object", configured(workv1.ManifestConfigOption{UpdateStrategy: &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeReadOnly}}), "ReadOnly"),
		Entry("watched feedback", configured(workv1.ManifestConfigOption{FeedbackScrapeType: workv1.FeedbackWatchType}), "scrape type Watch"),
		Entry("a rule that would freeze the work", configured(workv1.ManifestConfigOption{ConditionRules: []workv1.ConditionRule{{Condition: "Complete"}}}), "condition Complete"),
		Entry("a definition that a file could not hold", manager.Define(addon.Definition{Name: "Bad_Name", Source: addon.Source{Chart: "."}}), "Bad_Name"),
		Entry("files without a chart at their root", manager.Chart(addon.Definition{Name: "a"}, reporter, nil), "set Source.Chart"),
		Entry("an embedded chart with a version", manager.Chart(addon.Definition{Name: "a", Source: addon.Source{Version: "1"}}, reporter, nil), "at most Chart"),
		Entry("config kinds that nothing reads", manager.Chart(addon.Definition{Name: "a", Source: addon.Source{Chart: "./chart"}}, reporter, nil, maps), "no values function"),
	)

	DescribeTable("knows every option of the addon-framework, so that a new one is not ignored", func(options any, known ...string) {
		var names []string
		for field := range reflect.TypeOf(options).Fields() {
			names = append(names, field.Name)
		}
		Expect(names).To(ConsistOf(known))
	},
		Entry(nil, agent.AgentAddonOptions{}, "AddonName", "Registration", "HealthProber", "AgentInstallNamespace", "HostedModeEnabled", "HostedModeInfoFunc",
			"SupportedConfigGVRs", "AgentDeployTriggerClusterFilter", "ManifestConfigs", "ConfigCheckEnabled"),
		Entry(nil, agent.RegistrationOption{}, "Configurations", "CSRApproveCheck", "PermissionConfig", "CSRSign"),
		Entry(nil, agent.WorkHealthProber{}, "ProbeFields", "HealthChecker"),
		Entry(nil, workv1.ManifestConfigOption{}, "ResourceIdentifier", "FeedbackRules", "UpdateStrategy", "ConditionRules", "FeedbackScrapeType"),
	)
})
