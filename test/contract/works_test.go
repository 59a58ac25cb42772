package contract_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/test/lab"
)

const (
	update     = workv1.UpdateStrategyTypeUpdate
	createOnly = workv1.UpdateStrategyTypeCreateOnly
	serverSide = workv1.UpdateStrategyTypeServerSideApply
	readOnly   = workv1.UpdateStrategyTypeReadOnly
)

// option shapes a work's spec.
type option func(*workv1.ManifestWorkSpec)

func configMap() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: lab.AddonNamespace, Name: unique("map")}}
}

func namespace() *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: unique("team")}}
}

func parse(text string) *unstructured.Unstructured {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal([]byte(text), object)).To(Succeed())
	return object
}

func withKind(object client.Object) client.Object {
	GinkgoHelper()
	kind, err := managed.Client.GroupVersionKindFor(object)
	Expect(err).NotTo(HaveOccurred())
	object = object.DeepCopyObject().(client.Object)
	object.GetObjectKind().SetGroupVersionKind(kind)
	return object
}

func idOf(object client.Object) workv1.ResourceIdentifier {
	resource, _ := meta.UnsafeGuessKindToResource(withKind(object).GetObjectKind().GroupVersionKind())
	return workv1.ResourceIdentifier{Group: resource.Group, Resource: resource.Resource, Namespace: object.GetNamespace(), Name: object.GetName()}
}

// holding replaces the work's manifests.
func holding(objects ...client.Object) option {
	return func(spec *workv1.ManifestWorkSpec) {
		spec.Workload.Manifests = nil
		for _, object := range objects {
			spec.Workload.Manifests = append(spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Object: withKind(object)}})
		}
	}
}

func orphaning(id workv1.ResourceIdentifier) option {
	return func(spec *workv1.ManifestWorkSpec) {
		spec.DeleteOption = &workv1.DeleteOption{
			PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan,
			SelectivelyOrphan: &workv1.SelectivelyOrphan{OrphaningRules: []workv1.OrphaningRule{workv1.OrphaningRule(id)}},
		}
	}
}

func configured(object client.Object, config workv1.ManifestConfigOption) option {
	config.ResourceIdentifier = idOf(object)
	return func(spec *workv1.ManifestWorkSpec) { spec.ManifestConfigs = append(spec.ManifestConfigs, config) }
}

func by(strategy workv1.UpdateStrategyType, object client.Object) option {
	return configured(object, workv1.ManifestConfigOption{UpdateStrategy: &workv1.UpdateStrategy{Type: strategy}})
}

// submit creates a work without waiting for the agent.
func submit(options ...option) *workv1.ManifestWork {
	GinkgoHelper()
	work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: lab.ClusterName, Name: unique("work")}}
	for _, apply := range options {
		apply(&work.Spec)
	}
	DeferCleanup(func() error { return client.IgnoreNotFound(hub.Client.Delete(ctx, work)) })
	return create(hub, work)
}

func deliver(options ...option) *workv1.ManifestWork {
	GinkgoHelper()
	return await(submit(options...), workv1.WorkApplied, metav1.ConditionTrue)
}

// rewrite changes a work's spec in one write.
func rewrite(work *workv1.ManifestWork, options ...option) *workv1.ManifestWork {
	GinkgoHelper()
	edit(hub, work, func(live *workv1.ManifestWork) {
		for _, apply := range options {
			apply(&live.Spec)
		}
	})
	return work
}

func redeliver(work *workv1.ManifestWork, options ...option) {
	GinkgoHelper()
	await(rewrite(work, options...), workv1.WorkApplied, metav1.ConditionTrue)
}

// await returns the work once it has the condition at its current generation.
func await(work *workv1.ManifestWork, kind string, status metav1.ConditionStatus) (live *workv1.ManifestWork) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		var err error
		live, err = stored(hub, work)()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(live.Status.Conditions).To(ContainElement(And(
			HaveField("Type", kind), HaveField("Status", status), HaveField("ObservedGeneration", live.Generation))))
	}).Should(Succeed())
	return live
}

// withdraw deletes a work and waits until the agent has let it go.
func withdraw(work *workv1.ManifestWork) {
	GinkgoHelper()
	Expect(hub.Client.Delete(ctx, work)).To(Succeed())
	Eventually(exists(hub, work)).Should(BeFalse())
}

// recordOf returns a work's AppliedManifestWork once it lists the work's objects. OCM writes that list after the work's status.
func recordOf(work *workv1.ManifestWork) (record workv1.AppliedManifestWork) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		var records workv1.AppliedManifestWorkList
		g.Expect(managed.Client.List(ctx, &records)).To(Succeed())
		g.Expect(records.Items).To(ContainElement(And(
			HaveField("Spec.ManifestWorkName", work.Name), HaveField("Status.AppliedResources", Not(BeEmpty()))), &record))
	}).Should(Succeed())
	return record
}

// offline runs steps while the agent is away.
func offline(steps func()) {
	GinkgoHelper()
	l.StopWorkAgent()
	defer func() { Expect(l.StartWorkAgent(ctx)).To(Succeed()) }()
	steps()
}

func beOwnedBy(works ...*workv1.ManifestWork) types.GomegaMatcher {
	var owners []types.GomegaMatcher
	for _, work := range works {
		owners = append(owners, And(HaveField("Kind", "AppliedManifestWork"), HaveField("Name", MatchRegexp("^[0-9a-f]{64}-%s$", work.Name))))
	}
	return HaveField("GetOwnerReferences()", ConsistOf(owners))
}

func beUnowned() types.GomegaMatcher { return HaveField("GetOwnerReferences()", BeEmpty()) }

func failToApply(words ...string) types.GomegaMatcher {
	return HaveField("Status.ResourceStatus.Manifests", ContainElement(HaveField("Conditions", ContainElement(And(
		HaveField("Type", workv1.ManifestApplied), HaveField("Status", metav1.ConditionFalse),
		HaveField("Message", MatchRegexp(strings.Join(words, ".*"))))))))
}

// relabel has the work applied again.
func relabel(work *workv1.ManifestWork) {
	GinkgoHelper()
	edit(hub, work, func(live *workv1.ManifestWork) { metav1.SetMetaDataLabel(&live.ObjectMeta, "round", unique("round")) })
}

// deliverAtRest returns once no retry is left that could apply the work again.
// The real agent's first passes often conflict with its own writes, which its caches have yet to show.
func deliverAtRest(options ...option) *workv1.ManifestWork {
	GinkgoHelper()
	work := await(deliver(options...), workv1.WorkAvailable, metav1.ConditionTrue)
	recordOf(work)
	Consistently(stored(hub, work), time.Second).Should(haveCondition(workv1.WorkApplied, metav1.ConditionTrue))
	return work
}
