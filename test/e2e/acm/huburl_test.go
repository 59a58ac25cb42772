package acm_test

import (
	"context"
	"os"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

var _ = It("warns of a takeover after the hub's URL has changed, with a command that saves the namespace and the CRDs", func(ctx context.Context) {
	const sources, destinations = "replicationsources.volsync.backube", "replicationdestinations.volsync.backube"
	namespace, crd := harness.Get[corev1.Namespace](world.Managed, "", home), harness.Get[apiextensionsv1.CustomResourceDefinition](world.Managed, "", sources)
	left := inherit()
	DeferCleanup(manager.Start)
	By("having the predecessor own the CRDs too, as other managers do")
	harness.Edit(world.Hub, harness.Get[workv1.ManifestWork](world.Hub, lab.ClusterName, "addon-volsync-deploy-0"), func(w *workv1.ManifestWork) { w.Spec.DeleteOption = nil })
	Eventually(harness.Get[apiextensionsv1.CustomResourceDefinition](world.Managed, "", destinations)).Should(HaveField("OwnerReferences", HaveLen(1)))
	Eventually(crd).Should(HaveField("OwnerReferences", HaveLen(1)))
	var old workv1.AppliedManifestWorkList
	Expect(world.Managed.Client.List(ctx, &old)).To(Succeed())
	owner := harness.Must(namespace).OwnerReferences[0].Name

	Expect(world.ChangeHubURL(ctx)).To(Succeed())
	Eventually(namespace).Should(HaveField("OwnerReferences", HaveLen(2)))
	Eventually(crd).Should(HaveField("OwnerReferences", HaveLen(2)))
	world.StartManager("--degraded-after=2s")

	Eventually(volsync.Console).Should(And(
		HavePrefix("Degraded: AppliedManifestWork %s owns namespace %s", owner, home), ContainSubstring(sources), ContainSubstring(destinations)))
	_, command, _ := strings.Cut(harness.Must(volsync.Console), "On the managed cluster, run: ")
	shell := exec.Command("sh", "-ec", command)
	shell.Env = append(os.Environ(), "KUBECONFIG="+world.Managed.Kubeconfig, "KUBECACHEDIR="+GinkgoT().TempDir())
	Expect(shell.CombinedOutput()).To(ContainSubstring("patched"))
	volsync.AwaitIn(home)

	By("evicting the old records, as the work agent does after an hour")
	for _, record := range old.Items {
		Expect(world.Managed.Client.Delete(ctx, &record)).To(Succeed())
		Eventually(world.Managed.Kubectl).WithArguments(ctx, "", "get", "appliedmanifestwork", record.Name, "--ignore-not-found").Should(BeEmpty())
	}
	left.claim.Survives()
	Expect(crds()).To(Equal(left.crds))
	Expect(volsync.Deployment(home)()).To(HaveField("UID", left.deployment.UID))
})
