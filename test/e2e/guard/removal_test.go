package guard_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/test/lab"
)

var _ = Describe("a wholesale removal", Ordered, ContinueOnFailure, func() {
	var withdrawn, detached tiny

	BeforeAll(func() {
		withdrawn, detached = newChart("withdrawn", ownNamespace), newChart("detached", ownNamespace)
		serve([]tiny{withdrawn, detached})
		install(withdrawn, detached)
	})

	It("is not blocked, and keeps the namespace, when the ClusterManagementAddOn is deleted", func() {
		namespace := witness(readNamespace(withdrawn.Name))
		Eventually(withdrawn.MCA).Should(HaveField("OwnerReferences", Not(BeEmpty())))

		withdrawn.Unenrol()
		Eventually(absent[addonv1.ClusterManagementAddOn](world.Hub, "", withdrawn.Name)).Should(BeTrue())
		withdrawn.awaitRemoved()
		endure(namespace)
	})

	It("is not blocked, and keeps the namespace, when the cluster is detached", func(ctx context.Context) {
		namespace := witness(readNamespace(detached.Name))
		DeferCleanup(func(ctx context.Context) error { return world.Register(ctx, lab.ClusterName, nil) })

		Expect(world.Detach(ctx, lab.ClusterName)).To(Succeed())
		detached.awaitRemoved()
		endure(namespace)
	}, NodeTimeout(5*time.Minute))
})
