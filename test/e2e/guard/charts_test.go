package guard_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/test/e2e/harness"
)

const (
	stamp      = `namespace: "{{ .Release.Namespace }}"`
	keptByHelm = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: history, annotations: {helm.sh/resource-policy: keep}}"
	volume     = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: state}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`
)

var _ = Describe("what a source holds", Ordered, ContinueOnFailure, func() {
	var stamped, relocated, stateful tiny
	var config harness.Config

	BeforeAll(func() {
		stamped = newChart("stamped", "apiVersion: v1\nkind: Namespace\nmetadata: {name: workloads, "+stamp+"}", crd("stamped.example.test", stamp), keptByHelm)
		relocated, stateful = newFolder("relocated"), newChart("stateful", volume)
		serve([]tiny{stamped, relocated, stateful})
		createNamespace("tenant")
		stamped.Install()
		relocated.choose("tenant")
		config = stateful.choose(stateful.Name)
	})

	It("survives the uninstall if it is a Namespace or a CRD stamped with a namespace, or has Helm's keep policy", func() {
		stamped.AwaitIn(stamped.Name)
		stamped.awaitApplied()
		survivors := []func(Gomega){
			witness(readNamespace("workloads")), witness(readConfigMap(stamped.Name, "history")),
			witness(harness.Get[apiextensionsv1.CustomResourceDefinition](world.Managed, "", "notes.stamped.example.test")),
		}

		stamped.Uninstall()
		Expect(stamped.AwaitKept(stamped.Name)).To(ContainSubstring(": ConfigMap history"))
		stamped.awaitRemoved()
		endure(survivors...)
	})

	It("neither owns nor labels an existing namespace that its own Namespace is relocated onto", func() {
		relocated.AwaitIn("tenant")
		relocated.awaitApplied()
		Expect(readNamespace("tenant")()).To(And(HaveField("OwnerReferences", BeEmpty()), HaveField("Labels", Not(HaveKey("tier")))))
		Expect(world.Exists(relocated.Name)()).To(BeFalse(), "the namespace that the source was written for")

		relocated.Uninstall()
		Expect(relocated.AwaitKept("tenant")).To(ContainSubstring(guard.NotCreatedByAddon.Explain()))
		relocated.awaitRemoved()
	})

	It("holds a move until it is allowed if it has a volume claim, which survives the move and the uninstall", func() {
		from, to := stateful.Name, harness.Unique("roomier")
		stateful.AwaitIn(from)
		agent, first := witness(stateful.Deployment(from)), witness(harness.Get[corev1.PersistentVolumeClaim](world.Managed, from, "state"))

		config.MoveTo(to)
		Eventually(stateful.Console).Should(And(HavePrefix("Available: "), ContainSubstring("The move to %s is held because %s", to, plan.HoldClaims.Explain())))
		endure(agent)
		Expect(world.Exists(to)()).To(BeFalse())

		stateful.Annotate(plan.AllowMoveAnnotation, "true")
		stateful.AwaitIn(to)
		Expect(stateful.AwaitKept(from)).To(ContainSubstring(": PersistentVolumeClaim state"))
		second := witness(harness.Get[corev1.PersistentVolumeClaim](world.Managed, to, "state"))

		stateful.Uninstall()
		Expect(stateful.AwaitKept(to)).To(ContainSubstring(": PersistentVolumeClaim state"))
		endure(first, second)
	})
})
