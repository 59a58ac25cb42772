package work_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/work"
)

var _ = Describe("Shield", func() {
	namespace := object("v1 Namespace", "team-blue", "")
	shield := func(w *workv1.ManifestWork, items []work.Item) {
		GinkgoHelper()
		write, needed := work.Shield(work.Observe(w), items)
		Expect(needed).To(BeTrue())
		Expect(write.Verb).To(Equal(work.Protect))
		w.ObjectMeta, w.Spec.DeleteOption = write.Work.ObjectMeta, write.Work.Spec.DeleteOption
		w.Generation++
	}
	unprotected := func(w *workv1.ManifestWork) []work.Entry { return work.Observe(w).Unprotected() }

	It("orphans all that holds data, and takes the work from its owner", func() {
		crd := object(crdType, "things.agent.test", "")
		crd.SetNamespace("team-blue")
		w := inherited(namespace, crd, object("v1 PersistentVolumeClaim", "data", ""), object("v1 PersistentVolume", "disk", ""), configMap("settings"))

		shield(w, nil)

		Expect(w.OwnerReferences).To(BeEmpty())
		Expect(w.Spec.DeleteOption.SelectivelyOrphan.OrphaningRules).To(ConsistOf(
			workv1.OrphaningRule{Resource: "namespaces", Name: "team-blue"},
			workv1.OrphaningRule{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions", Name: "things.agent.test"},
			workv1.OrphaningRule{Resource: "persistentvolumeclaims", Namespace: "team-blue", Name: "data"},
			workv1.OrphaningRule{Resource: "persistentvolumes", Name: "disk"},
		))
		_, again := work.Shield(work.Observe(w), nil)
		Expect(again).To(BeFalse())
	})

	It("counts an object as safe only once its own manifest is applied at the new generation", func() {
		w := answered(inherited(namespace, configMap("settings")))
		Expect(unprotected(w)).To(HaveLen(1))
		shield(w, nil)
		Expect(unprotected(w)).To(HaveLen(1))
		Expect(unprotected(answered(w, "team-blue"))).To(ConsistOf(HaveField("Failure", "team-blue is forbidden")))
		Expect(unprotected(answered(w, "settings"))).To(BeEmpty())
	})

	It("does not wait for an object that is missing and cannot be created", func() {
		w := answered(inherited(object("v1 PersistentVolumeClaim", "data", "")))
		missing := func() {
			entry := &w.Status.ResourceStatus.Manifests[0]
			entry.Conditions = append(entry.Conditions, metav1.Condition{Type: workv1.ManifestAvailable, Status: metav1.ConditionFalse})
		}
		shield(w, nil)
		missing()
		Expect(unprotected(w)).To(HaveLen(1), "an old reading alone proves nothing")
		answered(w, "data")
		missing()
		Expect(unprotected(w)).To(BeEmpty())
	})

	It("shields an object that a release starts to keep, and goes on waiting for earlier ones", func() {
		w := answered(inherited(namespace, configMap("settings")))
		shield(w, nil)
		shield(w, encode(kept(configMap("settings"))))
		Expect(w.Spec.DeleteOption.SelectivelyOrphan.OrphaningRules).To(HaveLen(2))
		Expect(unprotected(w)).To(HaveLen(2))
	})

	It("is not fooled by a rule that gives a cluster-scoped object a namespace", func() {
		w := inherited(namespace)
		w.Spec.DeleteOption = &workv1.DeleteOption{
			PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan,
			SelectivelyOrphan: &workv1.SelectivelyOrphan{OrphaningRules: []workv1.OrphaningRule{{Resource: "namespaces", Namespace: "team-blue", Name: "team-blue"}}},
		}
		shield(w, nil)
	})

	It("waits for every orphan when its note is damaged", func() {
		w := answered(inherited(namespace))
		shield(w, nil)
		w.Annotations["berth.dev/protecting"] = "{"
		Expect(unprotected(w)).To(HaveLen(1))
	})

	It("has nothing to do for a work that Berth wrote", func() {
		items := encode(namespace, object("v1 PersistentVolumeClaim", "data", ""), kept(object("odd.test/v1 Octopus", "one", "")))
		w := created(desired(work.Agent, "0", items))
		for _, seen := range []*work.Seen{work.Observe(w), work.Observe(answered(w))} {
			_, needed := work.Shield(seen, items)
			Expect(needed).To(BeFalse())
			Expect(seen.Unprotected()).To(BeEmpty())
		}
	})
})
