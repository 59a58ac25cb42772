package plan_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

var _ = Describe("a namespace work whose ClusterManagementAddOn has just been deleted", func() {
	It("keeps its owner reference, so that it is collected even if the manager goes too", func() {
		now, owner := time.Unix(1e9, 0), metav1.OwnerReference{Kind: "ClusterManagementAddOn", Name: "scanner", UID: "deleted"}
		desired, err := guard.Advance(guard.Situation{Namespace: "team", Now: now, Nonce: "marker"}).Record.Work("cluster1", "scanner")
		Expect(err).NotTo(HaveOccurred())
		desired.Owner = &owner
		created, _ := desired.WriteOver(nil)
		created.Work.Generation = 2 // As after an edit by hand, which the plan has to undo.

		next := (&plan.Planner{}).Plan(plan.Snapshot{
			Cluster: "cluster1", Addon: &addon.Addon{Definition: addon.Definition{Name: "scanner"}},
			MCA: &addonv1.ManagedClusterAddOn{}, ManagedCluster: &clusterv1.ManagedCluster{}, Works: []*work.Seen{work.Observe(created.Work)},
		}, now)

		Expect(next.Steps).To(ConsistOf(HaveField("Work.OwnerReferences", ConsistOf(owner))))
	})
})
