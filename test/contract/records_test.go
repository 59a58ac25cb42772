package contract_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// silence has the hub refuse the work's status for as long as it has the annotation "silenced".
func silence(work *workv1.ManifestWork) {
	GinkgoHelper()
	name := unique("silence")
	for _, text := range []string{`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: ` + name + `}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [` + workv1.GroupName + `], apiVersions: [v1], operations: [UPDATE], resources: [manifestworks/status]}]}
  validations: [{expression: "!has(object.metadata.annotations) || !('silenced' in object.metadata.annotations)"}]`, `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: ` + name + `}
spec: {policyName: ` + name + `, validationActions: [Deny]}`,
	} {
		DeferCleanup(hub.Client.Delete, ctx, create(hub, parse(text)))
	}
	edit(hub, work, func(live *workv1.ManifestWork) { live.Annotations = map[string]string{"silenced": "true"} })
	Eventually(func() error {
		return hub.Client.Status().Patch(ctx, work.DeepCopy(), client.RawPatch(client.Merge.Type(), []byte("{}")), client.DryRunAll)
	}).Should(MatchError(ContainSubstring("failed expression")))
}

// startEviction says when the record's grace period begins, so that no spec races with it. With nil the work agent decides.
func startEviction(record *workv1.AppliedManifestWork, at *metav1.Time) {
	GinkgoHelper()
	editStatus(managed, record, func(live *workv1.AppliedManifestWork) { live.Status.EvictionStartTime = at })
}

var _ = Describe("The work agent's record", func() {
	It("lacks an object if the spec changes before the apply was reported, so that it is never pruned", func() {
		forgotten, other := configMap(), configMap()
		work := deliver(holding(other))
		recordOf(work)
		silence(work)
		rewrite(work, holding(forgotten, other))
		Eventually(exists(managed, forgotten)).Should(BeTrue())

		edit(hub, work, func(live *workv1.ManifestWork) {
			live.Annotations = nil
			holding(other)(&live.Spec)
		})

		await(work, workv1.WorkApplied, metav1.ConditionTrue)
		Consistently(stored(managed, forgotten)).Should(beOwnedBy(work))
		Expect(recordOf(work).Status.AppliedResources).To(ConsistOf(HaveField("Name", other.Name)))
	})

	It("gets a successor when the hub's URL changes, and its eviction deletes what only that has let go of", func() {
		orphaned, owned := configMap(), configMap()
		work := deliver(holding(orphaned, owned), reporting(orphaned, owners))
		first := recordOf(work)
		// The finalizer lets the spec look at the first record once it is evicted.
		edit(managed, &first, func(live *workv1.AppliedManifestWork) { live.Finalizers = []string{hold} })
		l.StopWorkAgent()
		startEviction(&first, new(metav1.NewTime(time.Now().Add(time.Hour))))

		Expect(l.ChangeHubURL(ctx)).To(Succeed())

		Eventually(stored(managed, owned)).Should(beOwnedBy(work, work))
		Consistently(feedbackOf(work)).Should(HaveKeyWithValue("owner", text(first.Name)), "only the first of several owners is fed back")
		redeliver(work, orphaning(idOf(orphaned)))
		Expect(stored(managed, orphaned)()).To(HaveField("OwnerReferences", ConsistOf(HaveField("UID", first.UID))))

		startEviction(&first, nil)
		Eventually(stored(managed, &first)).ShouldNot(HaveField("DeletionTimestamp", BeNil()), "it is evicted although its work exists")
		kept, err := stored(managed, owned)()
		Expect(err).NotTo(HaveOccurred())
		edit(managed, &first, func(live *workv1.AppliedManifestWork) { live.Finalizers = nil })
		// Kubernetes' garbage collector does the rest, once it has discovered the kind.
		Eventually(exists(managed, orphaned)).Should(BeFalse())
		Eventually(stored(managed, owned)).Should(And(beOwnedBy(work), HaveField("UID", kept.UID)))
	})
})
