package lease

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestLease(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Lease")
}

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

type edit = func(*coordinationv1.Lease)

func leaseOf(name, addons string) coordinationv1.Lease {
	return coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "hub", Name: name, Labels: map[string]string{managerLabel: "true"},
			Annotations: map[string]string{addonsAnnotation: addons, holderAnnotation: name},
		},
		Spec: coordinationv1.LeaseSpec{HolderIdentity: &name, RenewTime: &metav1.MicroTime{Time: now.Add(-time.Minute)}, LeaseDurationSeconds: new(int32(137))},
	}
}

func unlisted(name string) edit {
	return func(l *coordinationv1.Lease) { l.Name, l.Labels, l.Annotations = name, nil, nil }
}

var _ = DescribeTable("Another lease, for the addon keda,", func(change edit, rival, served bool) {
	other := leaseOf("other", "fluent-bit,keda")
	change(&other)
	found := Roster{[]coordinationv1.Lease{leaseOf("own", "keda"), other}, now}.rival("hub/own", "keda") != ""
	Expect(found).To(Equal(rival))
	Expect(Roster{[]coordinationv1.Lease{leaseOf("own", "volsync"), other}, now}.Unserved("keda")).To(Equal(!served))
},
	Entry("counts when it lists it", func(*coordinationv1.Lease) {}, true, true),
	Entry("counts in another namespace under the same name", func(l *coordinationv1.Lease) { l.Namespace, l.Name = "team", "own" }, true, true),
	Entry("does not count when it lists others", func(l *coordinationv1.Lease) { l.Annotations[addonsAnnotation] = "keda-http" }, false, false),
	Entry("does not count once it is released", func(l *coordinationv1.Lease) { l.Spec.HolderIdentity = new("") }, false, false),
	Entry("does not count once it has expired", func(l *coordinationv1.Lease) { l.Spec.LeaseDurationSeconds = new(int32(59)) }, false, false),
	Entry("may serve it when an earlier release has taken it", func(l *coordinationv1.Lease) { l.Spec.HolderIdentity = new("old") }, false, true),
	Entry("counts when an earlier release has named it so", unlisted("berth-keda-zot"), true, true),
	Entry("may serve it when it is an earlier chart's", unlisted("fleet-berth-lock"), false, true),
	Entry("may serve it when it is the addon's previous manager's", unlisted("keda-addon-controller-lock"), false, true),
	Entry("does not count when it is a stranger's", unlisted("kube-scheduler"), false, false),
)

var _ = It("No addon is unserved where no manager has ever listed any", func() {
	Expect(Roster{}.Unserved("keda")).To(BeFalse())
})
