package lab_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/lab"
)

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
	}, SpecTimeout(patience))

	It("holds a Pod that cannot pull its image, and can evict it", func(ctx context.Context) {
		l.Kubelet.SetBehaviour(func(*corev1.Pod) lab.Behaviour { return lab.ImagePullBackOff })
		Expect(l.Managed.Client.Create(ctx, job("unlucky"))).To(Succeed())
		Eventually(podsOf("unlucky")).WithContext(ctx).Should(ConsistOf(
			HaveField("Status.ContainerStatuses", ConsistOf(HaveField("State.Waiting.Reason", "ImagePullBackOff")))))

		l.Kubelet.SetBehaviour(func(pod *corev1.Pod) lab.Behaviour {
			return map[string]lab.Behaviour{"unlucky": lab.Evicted}[pod.Labels["app"]]
		})
		Eventually(podsOf("unlucky")).WithContext(ctx).Should(ConsistOf(HaveField("Status.Reason", "Evicted")))
	}, SpecTimeout(patience))

	It("runs the cleanup command as the Pod's ServiceAccount and reports its exit status", func(ctx context.Context) {
		result := berthThatRuns(`kubectl auth whoami >"$2"; exit 3`)
		Expect(l.Managed.Client.Create(ctx, job("failing", "sweep", result))).To(Succeed())

		Eventually(podsOf("failing")).WithContext(ctx).Should(ConsistOf(HaveField("Status.Phase", corev1.PodFailed)))
		Expect(podsOf("failing")(ctx)).To(ConsistOf(HaveField("Status.ContainerStatuses", ConsistOf(HaveField("State.Terminated.ExitCode", int32(3))))))
		Expect(os.ReadFile(result)).To(ContainSubstring("system:serviceaccount:" + lab.AddonNamespace + ":default"))
	}, SpecTimeout(patience))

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
	}, SpecTimeout(patience))
})
