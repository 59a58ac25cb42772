package acm_test

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

func freeAddress() string {
	GinkgoHelper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	return listener.Addr().String()
}

// fetch returns the status line and the body. The manager's certificate is self-signed.
func fetch(url, token string) (string, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := (&http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.Status + "\n" + string(body), err
}

var _ = Describe("the manager", func() {
	It("holds the predecessor's lease, and releases it when it is stopped", func() {
		lease := harness.Get[coordinationv1.Lease](world.Hub, lab.HubNamespace, "volsync-addon-controller-lock")
		Eventually(lease).Should(HaveField("Spec.HolderIdentity", HaveValue(Not(BeEmpty()))))

		manager.Down()
		Expect(lease()).To(HaveField("Spec.HolderIdentity", HaveValue(BeEmpty())))
		manager.Start()
	})

	It("exits at once, with one line, on a server without the v1beta1 addon API", func() {
		outcome := world.Command("controller", "--kubeconfig", world.Managed.Kubeconfig, "--health-probe-bind-address=0")
		Expect(outcome).To(And(HaveField("Status", 1), HaveField("Stderr", MatchRegexp(`^.*Open Cluster Management 1\.2 or later.*ACM 2\.16.*\n$`))))
	})

	It("does its job as its chart runs it, and the chart's uninstall removes no agent", func(ctx context.Context) {
		const namespace = "any-namespace"
		manager.Down()
		DeferCleanup(manager.Start)
		volsync.Unenrol()
		_, err := world.Hub.Helm(ctx, "install", "berth", "../../../manifests/berth", "--namespace", namespace, "--create-namespace",
			"--set", "metrics.enabled=true", "--set", "image.repository=registry.test/from-chart")
		Expect(err).NotTo(HaveOccurred())

		// The hub runs no Pods, so the spec creates the Deployment's one and runs its command.
		pod := &corev1.Pod{Spec: harness.Must(harness.Get[appsv1.Deployment](world.Hub, namespace, "berth")).Spec.Template.Spec}
		pod.Namespace, pod.Name = namespace, "berth-0"
		harness.Kubectl(world.Hub, "", "label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
		Expect(world.Hub.Client.Create(ctx, pod)).To(Succeed())
		kubeconfig, err := world.Hub.KubeconfigFor(ctx, namespace, pod.Spec.ServiceAccountName)
		Expect(err).NotTo(HaveOccurred())
		probes, metrics := freeAddress(), freeAddress()
		process, err := world.Run("charted", []string{"KUBECONFIG=" + kubeconfig, "POD_NAMESPACE=" + namespace, "POD_NAME=" + pod.Name}, world.Berth,
			append(pod.Spec.Containers[0].Args, "--health-probe-bind-address="+probes, "--metrics-bind-address="+metrics)...)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(process.Kill)

		first, second := harness.Unique("charted"), harness.Unique("charted")
		volsync.InstallIn(first).MoveTo(second)
		volsync.AwaitIn(second)
		volsync.AwaitDeleted(first)
		for _, path := range []string{"/healthz", "/readyz"} {
			Expect(fetch("http://"+probes+path, "")).To(HavePrefix("200"))
		}
		Eventually(fetch).WithArguments("https://"+metrics+"/metrics", "").Should(HavePrefix("401"))
		Eventually(fetch).WithArguments("https://"+metrics+"/metrics", world.Hub.Config.BearerToken).Should(And(
			ContainSubstring(`berth_installs{addon="volsync",reason="AgentReady",state="Available"} 1`),
			ContainSubstring(`berth_cleanup_verdicts_total{addon="volsync",reason="Empty",verdict="deleted"} 1`),
			ContainSubstring(`berth_unprotected_namespaces{addon="volsync"} 0`),
			ContainSubstring(`berth_writes_total{addon="volsync",resource="manifestworks",verb="create"}`),
			Not(ContainSubstring(lab.ClusterName))))
		Expect(process.Log()).To(And(ContainSubstring(`"sweepImage":"registry.test/from-chart:`), Not(ContainSubstring("forbidden"))))
		Expect(process.Stop()).To(Succeed())

		_, err = world.Hub.Helm(ctx, "uninstall", "berth", "--namespace", namespace)
		Expect(err).NotTo(HaveOccurred())
		Consistently(volsync.Agents).Should(ConsistOf(second))
		Expect(volsync.CMA()).To(HaveField("DeletionTimestamp", BeNil()))
	})
})
