package cli_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

var _ = Describe("What plan says is what happens", func() {
	It("through a config edit, a refusal, a move and an uninstall", func() {
		serve()
		blue, red := harness.Unique("blue"), harness.Unique("red")
		harness.Create(world.Managed, "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", red)
		config := world.Config(harness.Unique("config"))
		apply(saved(config.File("{agentInstallNamespace: %s}", blue)))
		volsync.Install(config)
		volsync.AwaitIn(blue)
		Expect(planned().Summary).To(Equal("unchanged"))
		before := harness.Must(volsync.Deployment(blue))

		By("scaling, which restarts nothing")
		edit := saved(config.File("{agentInstallNamespace: %s, customizedVariables: [{name: replicaCount, value: '2'}]}", blue))
		generations := harness.Must(volsync.Generations)
		Expect(planned("-f", edit, "--diff").Outcome).To(Equal(fleet.Outcome{
			Action: fleet.Update, From: blue, To: blue, Stages: []string{"CRDs", "objects, until healthy", "prune"}, Changed: []string{"Deployment volsync"},
			Diff: []fleet.ObjectDiff{{Object: "Deployment volsync", Fields: []fleet.Field{{Path: "spec.replicas", Before: "1", After: "2"}}}},
		}))
		Expect(volsync.Generations()).To(Equal(generations))
		apply(edit)
		Eventually(volsync.Deployment(blue)).Should(And(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(2))), HaveField("Spec.Template", before.Spec.Template)))

		By("adding a node selector, which restarts the Pods, and dropping the variable")
		edit = saved(config.File("{agentInstallNamespace: %s, nodePlacement: {nodeSelector: {disk: ssd}}}", blue))
		Expect(read("plan", "-f", edit, "--diff").Stdout).To(ContainSubstring(`+ spec.template.spec.nodeSelector: {"disk":"ssd"}`))
		Expect(planned("-f", edit)).To(And(HaveField("Restarts", ConsistOf("Deployment volsync")), HaveField("CRDs", false)))
		apply(edit)
		Eventually(volsync.Deployment(blue)).Should(And(
			HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(1))), HaveField("Spec.Template.Spec.NodeSelector", HaveKeyWithValue("disk", "ssd"))))

		By("naming an image that is none")
		edit = saved(config.File("{agentInstallNamespace: %s, customizedVariables: [{name: OPERAND_IMAGE_VOLSYNC, value: 'Not An Image'}]}", blue))
		Expect(read("plan", "-f", edit).Status).To(Equal(1))
		refusal := planned("-f", edit)
		Expect(refusal.Action).To(Equal(fleet.Refused))
		apply(edit)
		Eventually(volsync.Console).Should(Equal("Degraded: " + refusal.Problem))
		Expect(read("status", "--problems")).To(And(HaveField("Status", 1), HaveField("Stdout", ContainSubstring(refusal.Problem))))

		By("moving")
		edit = saved(config.File("{agentInstallNamespace: %s}", red))
		Expect(planned("-f", edit).Summary).To(Equal("move " + blue + " -> " + red + "; " + blue + " is deleted if empty"))
		world.Offline()
		apply(edit)
		Eventually(rows).Should(HaveExactElements(And(HaveField("Namespace", blue), HaveField("Activity", ConsistOf("moving to "+red)))))
		world.Online()
		volsync.AwaitIn(red)
		volsync.AwaitDeleted(blue)
		Expect(planned().Summary).To(Equal("unchanged"))

		By("uninstalling")
		Expect(planned("--uninstall")).To(And(
			HaveField("Action", fleet.Uninstall), HaveField("Fates", ConsistOf(fleet.Fate{Namespace: red, KeptFor: guard.NotCreatedByAddon}))))
		world.Offline()
		volsync.Uninstall()
		Expect(rows()).To(HaveExactElements(And(HaveField("State", BeEquivalentTo("Removing")), HaveField("Activity", ContainElement("waiting to clean up "+red)))))
		world.Online()
		Expect(volsync.AwaitKept(red)).To(ContainSubstring(guard.NotCreatedByAddon.Explain()))
	})

	It("through a takeover, whose move is held", func() {
		const home = harness.InheritedNamespace
		volsync.InstallAsPredecessor(world.NewConfig("{agentInstallNamespace: elsewhere}"))
		before := harness.Must(volsync.Deployment(home))

		Expect(rows()).To(HaveExactElements(And(HaveField("ChosenBy", "previous manager"), HaveField("Activity", ConsistOf("not taken over yet")))))
		Expect(planned("--uninstall").Fates).To(ConsistOf(fleet.Fate{Namespace: home, Unprotected: true}))
		Expect(planned()).To(And(HaveField("Takeover", true), HaveField("To", home), HaveField("Restarts", BeEmpty()),
			HaveField("Removed", BeEmpty()), HaveField("Held", HavePrefix("the move to elsewhere is held"))))

		serve()
		Eventually(volsync.Console).Should(ContainSubstring("The move to elsewhere is held"))
		volsync.AwaitIn(home)
		Expect(volsync.Deployment(home)()).To(And(HaveField("UID", before.UID), HaveField("Spec.Template", before.Spec.Template)))
		Expect(harness.Get[corev1.Namespace](world.Managed, "", home)()).To(HaveField("OwnerReferences", BeEmpty()))
		Eventually(planned).Should(And(HaveField("Action", fleet.Unchanged), HaveField("Takeover", false)))
		Expect(planned("--uninstall").Fates).To(ConsistOf(fleet.Fate{Namespace: home, KeptFor: guard.NotCreatedByAddon}))
		Eventually(read).WithArguments("status", "--problems").Should(And(HaveField("Status", 0), HaveField("Stdout", ContainSubstring("is held"))))
		Expect(read("explain", "--cluster", lab.ClusterName).Stdout).To(ContainSubstring("berth.dev/allow-move=true"))
	})

	// The real API server is the judge of what kubectl apply does to the evidence.
	DescribeTable("for each way in which the config was written", func(verb []string, first, second string, keeps bool) {
		config := world.Config(harness.Unique("config"))
		harness.Kubectl(world.Hub, config.File("%s", first), append(verb, "-f", "-")...)
		volsync.Install(config)
		edit := saved(config.File("%s", second))

		outcome := read("plan", "-f", edit, "-o", "json")
		apply(edit)

		actual := decode[installns.Answer](read("explain", "--cluster", lab.ClusterName, "-o", "json"))
		Expect(decode[fleet.Forecast](outcome).Groups).To(HaveExactElements(HaveField("To", actual.Namespace)))
		Expect(strings.Contains(outcome.Stderr, "although the file omits it")).To(Equal(keeps), outcome.Stderr)
	},
		Entry("applied with a name, then without", []string{"apply"}, "{agentInstallNamespace: blue}", "{}", false),
		Entry("created with a name, then applied without", []string{"create"}, "{agentInstallNamespace: blue}", "{}", true),
		Entry("created without, then applied with the API's default", []string{"create", "--save-config"}, "{}", "{agentInstallNamespace: "+installns.CRDDefault+"}", false),
		Entry("applied server-side with the API's default, then client-side without", []string{"apply", "--server-side", "--field-manager=gitops"},
			"{agentInstallNamespace: "+installns.CRDDefault+"}", "{}", false),
	)
})
