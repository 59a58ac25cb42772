package contract_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

func answer(resource string, applied, available metav1.ConditionStatus) types.GomegaMatcher {
	return And(HaveField("ResourceMeta.Resource", resource),
		HaveField("Conditions", And(condition(workv1.ManifestApplied, applied), condition(workv1.ManifestAvailable, available))))
}

var _ = Describe("A ReadOnly manifest", func() {
	It("writes nothing, and tells an object that exists from a missing one, an unknown kind and a lack of rights", func() {
		const yes, no, unknown = metav1.ConditionTrue, metav1.ConditionFalse, metav1.ConditionUnknown
		present, missing := configMap(), configMap()
		create(managed, present.DeepCopy())
		unserved := parse(`{apiVersion: unknown.example.com/v1, kind: Absent, metadata: {name: a, namespace: default}}`)
		forbidden := parse(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.apps}}`)

		work := submit(holding(present, missing, unserved, forbidden), by(readOnly, present), by(readOnly, missing), by(readOnly, unserved), by(readOnly, forbidden))

		Eventually(stored(hub, work)).Should(HaveField("Status.ResourceStatus.Manifests", HaveExactElements(
			answer("configmaps", yes, yes), answer("configmaps", yes, no), answer("", no, unknown), answer("apiservices", yes, unknown))))
		Expect(stored(managed, present)()).To(beUnowned())
		Expect(exists(managed, missing)()).To(BeFalse())
	})

	It("learns of a new kind at the next reapply", func() {
		definition := crd()
		widget := parse(`{apiVersion: ` + strings.TrimPrefix(definition.GetName(), "widgets.") + `/v1, kind: Widget, metadata: {name: a, namespace: default}}`)
		work := await(submit(holding(widget), by(readOnly, widget)), workv1.WorkApplied, metav1.ConditionFalse)

		create(managed, definition)
		relabel(work)

		Eventually(stored(hub, work), beforeReapply).Should(HaveField("Status.ResourceStatus.Manifests",
			HaveExactElements(answer("widgets", metav1.ConditionTrue, metav1.ConditionUnknown))))
	})

	DescribeTable("wipes and adopts the object if its rule has another plural", func(plural string) {
		stub := configMap()
		filled := stub.DeepCopy()
		filled.Data = map[string]string{"key": "theirs"}
		create(managed, filled)

		work := deliver(holding(stub), by(readOnly, stub), func(spec *workv1.ManifestWorkSpec) { spec.ManifestConfigs[0].ResourceIdentifier.Resource = plural })

		Expect(stored(managed, stub)()).To(And(beOwnedBy(work), HaveField("Data", BeEmpty())))
	}, Entry(nil, "configmap"), Entry(nil, "*"))
})
