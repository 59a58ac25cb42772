package lab_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/lab"
)

var l *lab.Lab

func TestLab(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	RunSpecs(t, "Lab")
}

var _ = BeforeSuite(func(ctx context.Context) {
	var err error
	l, err = lab.Start(ctx, lab.Options{})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(l.Stop)
})

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: lab.AddonNamespace, Name: name}
}

func template(name string, args ...string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": name}},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{
			Name: "main", Image: "example.invalid/image", Args: args,
			Env: []corev1.EnvVar{{Name: "PATH", Value: os.Getenv("PATH")}, {Name: "HOME", Value: l.Dir}},
		}}},
	}
}

func selector(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
}

func job(name string, args ...string) *batchv1.Job {
	j := &batchv1.Job{ObjectMeta: named(name), Spec: batchv1.JobSpec{BackoffLimit: ptr.To[int32](0), Template: template(name, args...)}}
	j.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return j
}

func fresh(c *lab.Cluster, object client.Object) func(context.Context) (client.Object, error) {
	return func(ctx context.Context) (client.Object, error) {
		return object, c.Client.Get(ctx, client.ObjectKeyFromObject(object), object)
	}
}

func podsOf(name string) func(context.Context) ([]corev1.Pod, error) {
	return func(ctx context.Context) ([]corev1.Pod, error) {
		var pods corev1.PodList
		err := l.Managed.Client.List(ctx, &pods, client.MatchingLabels{"app": name})
		return pods.Items, err
	}
}

// berthThatRuns makes the Kubelet run a shell script for the cleanup Job, and returns a file that the script may write.
func berthThatRuns(script string) (result string) {
	dir := GinkgoT().TempDir()
	Expect(os.WriteFile(filepath.Join(dir, "berth"), []byte("#!/bin/sh\n"+script+"\n"), 0o700)).To(Succeed())
	l.Kubelet.SetBerth(filepath.Join(dir, "berth"))
	return filepath.Join(dir, "result")
}

var _ = Describe("The kubelet", func() {
	AfterEach(func() { l.Kubelet.SetBehaviour(nil) })

	It("makes every kind of workload ready, and finishes Jobs", func(ctx context.Context) {
		deployment := &appsv1.Deployment{ObjectMeta: named("a"), Spec: appsv1.DeploymentSpec{Selector: selector("a"), Template: template("a")}}
		daemons := &appsv1.DaemonSet{ObjectMeta: named("b"), Spec: appsv1.DaemonSetSpec{Selector: selector("b"), Template: template("b")}}
		stateful := &appsv1.StatefulSet{ObjectMeta: named("c"), Spec: appsv1.StatefulSetSpec{Selector: selector("c"), Template: template("c")}}
		hook := job("d")
		for _, object := range []client.Object{deployment, daemons, stateful, hook} {
			Expect(l.Managed.Client.Create(ctx, object)).To(Succeed())
		}
		Eventually(fresh(l.Managed, deployment)).WithContext(ctx).Should(HaveField("Status.AvailableReplicas", int32(1)))
		Eventually(fresh(l.Managed, daemons)).WithContext(ctx).Should(HaveField("Status.NumberReady", int32(1)))
		Eventually(fresh(l.Managed, stateful)).WithContext(ctx).Should(HaveField("Status.ReadyReplicas", int32(1)))
		Eventually(fresh(l.Managed, hook)).WithContext(ctx).Should(HaveField("Status.Succeeded", int32(1)))

		l.Kubelet.SetBehaviour(func(*corev1.Pod) lab.Behaviour { return lab.Unready })
		Eventually(fresh(l.Managed, deployment)).WithContext(ctx).Should(HaveField("Status.AvailableReplicas", int32(0)))
	}, SpecTimeout(time.Minute))

	It("holds a Pod that cannot pull its image, and can evict it", func(ctx context.Context) {
		l.Kubelet.SetBehaviour(func(*corev1.Pod) lab.Behaviour { return lab.ImagePullBackOff })
		Expect(l.Managed.Client.Create(ctx, job("unlucky"))).To(Succeed())
		Eventually(podsOf("unlucky")).WithContext(ctx).Should(ConsistOf(
			HaveField("Status.ContainerStatuses", ConsistOf(HaveField("State.Waiting.Reason", "ImagePullBackOff")))))

		l.Kubelet.SetBehaviour(func(pod *corev1.Pod) lab.Behaviour {
			return map[string]lab.Behaviour{"unlucky": lab.Evicted}[pod.Labels["app"]]
		})
		Eventually(podsOf("unlucky")).WithContext(ctx).Should(ConsistOf(HaveField("Status.Reason", "Evicted")))
	}, SpecTimeout(time.Minute))

	It("runs the cleanup command as the Pod's ServiceAccount and reports its exit status", func(ctx context.Context) {
		result := berthThatRuns(`kubectl auth whoami >"$2"; exit 3`)
		Expect(l.Managed.Client.Create(ctx, job("failing", "sweep", result))).To(Succeed())

		Eventually(podsOf("failing")).WithContext(ctx).Should(ConsistOf(HaveField("Status.Phase", corev1.PodFailed)))
		Expect(podsOf("failing")(ctx)).To(ConsistOf(HaveField("Status.ContainerStatuses", ConsistOf(HaveField("State.Terminated.ExitCode", int32(3))))))
		Expect(os.ReadFile(result)).To(ContainSubstring("system:serviceaccount:" + lab.AddonNamespace + ":default"))
	}, SpecTimeout(time.Minute))

	It("kills the cleanup command when its Pod is deleted", func(ctx context.Context) {
		result := berthThatRuns(`echo $$ >"$2"; exec sleep 600`)
		slow := job("slow", "sweep", result)
		Expect(l.Managed.Client.Create(ctx, slow)).To(Succeed())
		var pid int
		Eventually(func() (err error) {
			text, _ := os.ReadFile(result)
			pid, err = strconv.Atoi(strings.TrimSpace(string(text)))
			return err
		}).Should(Succeed())
		Expect(syscall.Kill(pid, 0)).To(Succeed())

		Expect(l.Managed.Client.Delete(ctx, slow, client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())

		Eventually(podsOf("slow")).WithContext(ctx).Should(BeEmpty())
		Expect(syscall.Kill(pid, 0)).To(MatchError(syscall.ESRCH))
	}, SpecTimeout(time.Minute))
})

var _ = Describe("The hub", func() {
	It("detaches a cluster once its addons have let go, and can register it again", func(ctx context.Context) {
		cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: "edge"}}
		addon := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: "edge", Name: "stuck", Finalizers: []string{"example.com/hold"}}}
		Expect(l.Register(ctx, "edge", nil)).To(Succeed())
		Expect(l.Hub.Client.Create(ctx, addon)).To(Succeed())

		detached := make(chan error, 1)
		go func() { detached <- l.Detach(ctx, "edge") }()
		Eventually(fresh(l.Hub, addon)).WithContext(ctx).ShouldNot(HaveField("DeletionTimestamp", BeNil()))
		Expect(fresh(l.Hub, cluster)(ctx)).NotTo(HaveField("DeletionTimestamp", BeNil()))
		addon.Finalizers = nil
		Expect(l.Hub.Client.Update(ctx, addon)).To(Succeed())
		Eventually(detached).Should(Receive(Succeed()))

		Expect(l.Register(ctx, "edge", map[string]string{"vendor": "OpenShift"})).To(Succeed())
		Expect(fresh(l.Hub, &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: "edge"}})(ctx)).To(And(
			HaveField("DeletionTimestamp", BeNil()), HaveField("Labels", HaveKey("vendor")), HaveField("Status.Version.Kubernetes", HavePrefix("v1."))))
	}, SpecTimeout(time.Minute))

	It("refuses a work with more than 500 KiB of manifests", func(ctx context.Context) {
		submit := func(size int) error {
			manifest := `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"big"},"data":{"key":"` + strings.Repeat("x", size) + `"}}`
			work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: lab.ClusterName, Name: "big"}}
			work.Spec.Workload.Manifests = []workv1.Manifest{{RawExtension: runtime.RawExtension{Raw: []byte(manifest)}}}
			return l.Hub.Client.Create(ctx, work, client.DryRunAll)
		}
		Expect(submit(499 * 1024)).To(Succeed())
		Expect(submit(500 * 1024)).To(MatchError(ContainSubstring("bytes of manifests")))
	})

	It("converts an addon's v1alpha1 install namespace, defaulted too, into an annotation and back", func(ctx context.Context) {
		const annotation = "addon.open-cluster-management.io/v1alpha1-install-namespace"
		addon := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: lab.ClusterName, Name: "converted"}}
		Expect(l.Hub.Client.Create(ctx, addon)).To(Succeed())
		Expect(fresh(l.Hub, addon)(ctx)).To(HaveField("Annotations", HaveKeyWithValue(annotation, lab.AddonNamespace)))

		addon.Annotations[annotation] = "team-blue"
		Expect(l.Hub.Client.Update(ctx, addon)).To(Succeed())
		Expect(l.Hub.Kubectl(ctx, "", "get", "managedclusteraddons.v1alpha1.addon.open-cluster-management.io", "converted",
			"-n", lab.ClusterName, "-o", "jsonpath={.spec.installNamespace}{.metadata.annotations}")).To(Equal("team-blue"))
	})

	It("keeps its objects and address when its API server restarts", func(ctx context.Context) {
		Expect(l.Hub.RestartAPIServer(ctx)).To(Succeed())
		Expect(l.Hub.Kubectl(ctx, "", "get", "managedclusters", "-o", "name")).To(ContainSubstring(lab.ClusterName))
	}, SpecTimeout(2*time.Minute))
})

var _ = It("Run keeps a program's output and returns its exit error", func() {
	p, err := l.Run("greeter", []string{"WHO=lab"}, "sh", "-c", `echo "hello $WHO"; exec sleep 600`)
	Expect(err).NotTo(HaveOccurred())
	Eventually(p.Log).Should(Equal("hello lab\n"))
	Expect(p.Stop()).To(MatchError(ContainSubstring("terminated")))
})

var _ = It("Start names the programs that are not on PATH", func(ctx context.Context) {
	GinkgoT().Setenv("PATH", GinkgoT().TempDir())
	Expect(lab.Start(ctx, lab.Options{})).Error().To(MatchError(ContainSubstring("etcd, kube-apiserver")))
})
