package contract_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/lab"
)

var completion = workv1.ConditionRule{Type: workv1.WellKnownConditionsType, Condition: workv1.ManifestComplete}

func expression(condition string, expressions ...string) workv1.ConditionRule {
	return workv1.ConditionRule{Type: workv1.CelConditionExpressionsType, Condition: condition, CelExpressions: expressions}
}

func judging(object client.Object, rules ...workv1.ConditionRule) option {
	return configured(object, workv1.ManifestConfigOption{ConditionRules: rules})
}

func unconfigured(spec *workv1.ManifestWorkSpec) { spec.ManifestConfigs = nil }

func job() *unstructured.Unstructured {
	return parse(`
apiVersion: batch/v1
kind: Job
metadata: {name: ` + unique("hook") + `, namespace: ` + lab.AddonNamespace + `}
spec:
  backoffLimit: 0
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: example.invalid/hook}]}}`)
}

// podsDo sets what becomes of every Pod, for the rest of the spec.
func podsDo(behaviour lab.Behaviour) {
	l.Kubelet.SetBehaviour(func(*corev1.Pod) lab.Behaviour { return behaviour })
	DeferCleanup(func() { l.Kubelet.SetBehaviour(nil) })
}

// inFirstManifest matches the conditions of a work's first manifest.
func inFirstManifest(conditions types.GomegaMatcher) types.GomegaMatcher {
	return HaveField("Status.ResourceStatus.Manifests", ContainElement(And(HaveField("ResourceMeta.Ordinal", BeZero()), HaveField("Conditions", conditions))))
}

var _ = Describe("A condition rule", func() {
	const yes, no = metav1.ConditionTrue, metav1.ConditionFalse
	var object *corev1.ConfigMap
	BeforeEach(func() {
		object = configMap()
		object.Data = map[string]string{"state": "new"}
	})
	finish := func(object *corev1.ConfigMap) {
		edit(managed, object, func(live *corev1.ConfigMap) { live.Data["state"] = "done" })
	}
	const isDone = `object.data.state == "done"`

	It("in CEL is True when all its expressions are, outlasts the object, and goes with the rule", func() {
		rule := expression("Ready", `has(object.data)`, isDone)
		rule.MessageExpression = `(result ? "at " : "only ") + object.data.state`
		says := func(status metav1.ConditionStatus, message string) types.GomegaMatcher {
			ready := ContainElement(And(HaveField("Type", "Ready"), HaveField("Status", status), HaveField("Message", message)))
			return And(inFirstManifest(ready), HaveField("Status.Conditions", ready))
		}
		work := deliverAtRest(holding(object), by(createOnly, object), judging(object, rule))
		Expect(stored(hub, work)()).To(says(no, "only new"))

		finish(object)
		Eventually(stored(hub, work)).Should(says(yes, "at done"))

		Expect(managed.Client.Delete(ctx, object)).To(Succeed())
		Expect(await(work, workv1.WorkAvailable, no)).To(says(yes, "at done"))

		relabel(work)
		Eventually(stored(hub, work), beforeReapply).Should(says(no, "only new"))

		rewrite(work, unconfigured)
		Eventually(stored(hub, work)).Should(HaveField("Status.Conditions", Not(ContainElement(HaveField("Type", "Ready")))))
	})

	It("is False for any error, and absent if it is well known only for other kinds", func() {
		work := deliver(holding(object), judging(object, completion,
			expression("Missing", `object.status.ready`), expression("Malformed", `object.data ==`), expression("Text", `object.data.state`),
			expression("Extended", `object.?status.orValue("").lowerAscii() == "" && !hasConditions(object.data)`)))

		failed := func(kind string) types.GomegaMatcher {
			return And(HaveField("Type", kind), HaveField("Status", no), HaveField("Reason", workv1.ConditionRuleExpressionError))
		}
		Expect(await(work, "Extended", yes)).To(inFirstManifest(And(
			ContainElements(failed("Missing"), failed("Malformed"), failed("Text")), Not(ContainElement(HaveField("Type", workv1.ManifestComplete))))))
	})

	DescribeTable("calls a Job Complete however it ends, so that only feedback tells how", func(end lab.Behaviour, outcome string) {
		podsDo(lab.Unready)
		hook := job()
		work := deliver(holding(hook), by(createOnly, hook), judging(hook, completion), reporting(hook, paths(
			"Complete", `.status.conditions[?(@.type=="Complete")].status`, "Failed", `.status.conditions[?(@.type=="Failed")].status`)))
		await(work, workv1.WorkComplete, no)
		Expect(feedbackOf(work)()).To(BeEmpty())

		podsDo(end)

		await(work, workv1.WorkComplete, yes)
		Expect(feedbackOf(work)()).To(Equal(map[string]workv1.FieldValue{outcome: text("True")}))
	}, Entry("well", lab.Run, "Complete"), Entry("badly", lab.Evicted, "Failed"))

	It("makes a Complete work ignore edits and a deleted Job, which any other work runs again", func() {
		hook, plain, added := job(), job(), configMap()
		work := await(deliver(holding(hook, object), by(createOnly, hook), judging(hook, completion)), workv1.WorkComplete, yes)
		control := deliver(holding(plain), by(createOnly, plain))
		for _, ran := range []client.Object{hook, plain} {
			Expect(managed.Client.Delete(ctx, ran, client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())
		}

		relabel(rewrite(work, holding(hook, added), orphaning(idOf(object))))
		relabel(control)

		Eventually(exists(managed, plain), beforeReapply).Should(BeTrue())
		Expect(await(await(work, workv1.WorkAvailable, no), workv1.WorkComplete, yes)).To(HaveField("Status.Conditions",
			ContainElement(And(HaveField("Type", workv1.WorkApplied), HaveField("ObservedGeneration", work.Generation)))), "Applied stays behind, and Complete does not")
		Consistently(exists(managed, hook)).Should(BeFalse())
		Expect(exists(managed, added)()).To(BeFalse())
		Expect(stored(managed, object)()).To(beOwnedBy(work))

		withdraw(work)
		Eventually(exists(managed, object)).Should(BeFalse())
	})

	It("reports a Complete manifest as Applied without applying it, while the work waits for another", func() {
		second := configMap()
		second.Data = map[string]string{"state": "new"}
		rule := expression(workv1.ManifestComplete, isDone)
		object.Data["state"] = "done"
		work := await(deliver(holding(object, second), judging(object, rule), judging(second, rule)), workv1.WorkComplete, no)
		Expect(work).To(inFirstManifest(condition(workv1.ManifestComplete, yes)))

		object.Data["more"], second.Data["more"] = "yes", "yes"
		redeliver(work, holding(object, second), orphaning(idOf(object)))

		Expect(stored(managed, second)()).To(HaveField("Data", HaveKey("more")))
		Expect(stored(managed, object)()).To(And(beOwnedBy(work), HaveField("Data", Not(HaveKey("more")))))
	})

	It("calls a work Complete although one of its Jobs was refused", func() {
		hook, refused := job(), job()
		refused.SetNamespace("absent")

		work := submit(holding(hook, refused), by(createOnly, hook), judging(hook, completion), judging(refused, completion))

		Expect(await(work, workv1.WorkComplete, yes)).To(failToApply("absent", "not found"))
	})
})
