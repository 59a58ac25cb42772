package guard_test

import (
	"fmt"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

func hookJob(event string) string {
	return fmt.Sprintf(`apiVersion: batch/v1
kind: Job
metadata: {name: %[1]s, annotations: {helm.sh/hook: %[1]s, helm.sh/hook-delete-policy: hook-succeeded}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "%[1]s"}]}}}`, event)
}

// turnstile holds each Pod of a namespace until its image is let through, and notes the order in which they come.
type turnstile struct {
	mu     sync.Mutex
	pods   []string
	images []string
	open   []string
}

func newTurnstile(namespace string) *turnstile {
	t := &turnstile{}
	world.Kubelet.SetBehaviour(func(pod *corev1.Pod) lab.Behaviour {
		if pod.Namespace != namespace {
			return fateOf(pod)
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		image := pod.Spec.Containers[0].Image
		if !slices.Contains(t.pods, pod.Name) {
			t.pods, t.images = append(t.pods, pod.Name), append(t.images, image)
		}
		if slices.Contains(t.open, image) {
			return lab.Run
		}
		return lab.Unready
	})
	DeferCleanup(world.Kubelet.SetBehaviour, fateOf)
	return t
}

func (t *turnstile) seen() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.images)
}

func (t *turnstile) admit(image string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open = append(t.open, image)
}

var _ = It("keeps Helm's order although the cluster goes offline, and the manager is killed, in every stage", func() {
	a := newTiny("staged")
	group := a.Name + ".example.test"
	objects := []string{crd(group, ""), fmt.Sprintf("{apiVersion: %s/v1, kind: Note, metadata: {name: main, finalizers: [%s]}}", group, finalizer)}
	for _, event := range []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete"} {
		objects = append(objects, hookJob(event))
	}
	a.publishImage("1.0.0", "one", objects...)
	manager, pods := serve([]tiny{a}), newTurnstile(a.Name)
	DeferCleanup(world.Online)
	var order []string
	interrupt := func(meanwhile func()) {
		world.StopWorkAgent()
		manager.Crash()
		meanwhile()
		manager.Start()
		world.Online()
	}
	pass := func(images ...string) {
		GinkgoHelper()
		for _, image := range images {
			By(image)
			order = append(order, image)
			Eventually(pods.seen).Should(Equal(order))
			interrupt(func() { pods.admit(image) })
		}
	}

	a.Install()
	Eventually(func() string { return world.Command("status", "--addon", a.Name).Stdout }).Should(MatchRegexp(`pre-install hook Job pre-install \(\d+s\)`))
	pass("pre-install", "one", "post-install")
	a.AwaitIn(a.Name)

	a.publishImage("2.0.0", "two", objects...)
	Expect(world.Command("plan", "--addon", a.dir).Stdout).To(MatchRegexp(`stages: .*pre-upgrade hook Job pre-upgrade; objects.*post-upgrade hook Job post-upgrade; prune`))
	interrupt(func() {})
	pass("pre-upgrade", "two", "post-upgrade")
	Eventually(a.WorkNames).ShouldNot(ContainElement(ContainSubstring(".hook.")))

	operator := witness(a.Deployment(a.Name))
	a.Uninstall()
	pass("pre-delete")
	note := []string{"-n", a.Name, "notes." + group, "main"}
	Eventually(func() string {
		return harness.Kubectl(world.Managed, "", slices.Concat([]string{"get", "-o", "jsonpath={.metadata.deletionTimestamp}"}, note)...)
	}).ShouldNot(BeEmpty())
	endure(operator)
	interrupt(func() {
		harness.Kubectl(world.Managed, "", slices.Concat([]string{"patch", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`}, note)...)
	})
	pass("post-delete")
	Expect(a.Agents()).To(BeEmpty())
	a.AwaitDeleted(a.Name)
	Expect(pods.seen()).To(Equal(order))
})
