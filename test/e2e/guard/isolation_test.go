package guard_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

// greedy takes all memory in a namespace whose name says so.
const greedy = `{{ if hasPrefix "greedy" .Release.Namespace }}{{ repeat 2000000000 "x" | len }}{{ end }}`

var _ = Describe("two managers whose addons overlap", Ordered, func() {
	var (
		shared, late  tiny
		first, second *harness.Manager
		config        harness.Config
	)
	strip := func(a tiny) {
		harness.Kubectl(world.Hub, "", "label", "manifestworks", "-n", a.Cluster, "-l", work.AddonLabel+"="+a.Name,
			work.AddonLabel+"-", work.RoleLabel+"-", "open-cluster-management.io/addon-name-")
	}
	status := func(a tiny) string { return world.Command("status", "--addon", a.Name).Stdout }

	BeforeAll(func() {
		shared, late = newChart("shared", greedy), newChart("late")
		first = serve([]tiny{shared})
		config = shared.InstallIn(shared.Name)
		second = serve([]tiny{shared, late})
	})

	It("serve each addon once, and keep a runaway template's trouble to its addon", func() {
		config.MoveTo(harness.Unique("greedy"))
		install(late)
		Eventually(shared.Console).Should(MatchRegexp("^Degraded: .*chart %s was stopped at the limit of 512 MiB of memory", shared.Name))
		Expect(shared.Agents()).To(ConsistOf(shared.Name))
		Expect(second.Log()).To(MatchRegexp(`Another manager serves the addon.*berth-%s"`, shared.Name))
		config.MoveTo(shared.Name)
		shared.AwaitIn(shared.Name)
		Expect(worksWritten(second, shared)).To(BeZero())
	})

	It("give works their labels again, and change nothing else", func() {
		shared.awaitApplied()
		before := harness.Must(shared.Generations)
		strip(shared)
		Eventually(shared.Generations).Should(Equal(before))
	})

	It("are Degraded while someone else's work has the name of one of theirs", func() {
		name := work.Name(late.Name, work.Namespace, "taken-"+late.Name)
		harness.Create(world.Hub, `{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork, metadata: {namespace: %s, name: %s},
			spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: %s}}]}}}`, late.Cluster, name, late.Name)
		late.Use(world.NewConfig("{agentInstallNamespace: taken-%s}", late.Name))
		Eventually(late.Console).Should(MatchRegexp("^Degraded: .*ManifestWork %s exists, and nothing marks it as Berth's", name))
		late.Use()
		late.AwaitIn(late.Name)
	})

	It("hand an addon over when its manager stops", func() {
		first.Down()
		Expect(harness.Get[coordinationv1.Lease](world.Hub, lab.HubNamespace, "berth-"+shared.Name)()).To(HaveField("Spec.HolderIdentity", HaveValue(BeEmpty())))
		shared.Uninstall()
		shared.AwaitDeleted(shared.Name)
	})

	It("are missed by berth status, and finish an uninstall whose works were stripped meanwhile", func() {
		Expect(status(late)).To(And(ContainSubstring("1 Available"), Not(ContainSubstring("No manager"))))
		second.Down()
		Expect(status(late)).To(ContainSubstring("No manager serves %s, so this status may be out of date", late.Name))
		late.Uninstall()
		Expect(status(late)).To(MatchRegexp("Removing.*No manager serves %s, so its removal cannot finish", late.Name))
		strip(late)
		second.Start()
		late.AwaitDeleted(late.Name)
	})
})
