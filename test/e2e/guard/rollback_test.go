package guard_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-addon/berth/test/e2e/harness"
)

func imageOf(d *appsv1.Deployment) string {
	return d.Spec.Template.Spec.Containers[0].Image
}

var _ = Describe("a change that cannot start", Ordered, ContinueOnFailure, func() {
	var upgraded, moved, claiming tiny
	var destination string
	var oldPod func(Gomega)

	BeforeAll(func() {
		upgraded, moved, claiming = newChart("upgraded"), newChart("moved"), newChart("claiming", volume)
		manager := serve([]tiny{upgraded, moved, claiming}, "--degraded-after=3s")
		config := moved.choose(moved.Name)
		install(upgraded, claiming)
		moved.AwaitIn(moved.Name)
		oldPod = witness(harness.Get[corev1.Pod](world.Managed, upgraded.Name, harness.Must(podsIn(upgraded.Name))[0].Name))

		manager.Down()
		upgraded.publishImage("2.0.0", brokenImage)
		claiming.publishImage("2.0.0", brokenImage, volume)
		destination = harness.Unique("strict")
		harness.Create(world.Managed, "{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}}", destination)
		config.MoveTo(destination)
		manager.Start()
	})

	It("goes back to the old version, whose Pod never stopped, and is tried again on request", func() {
		wentBack := func() ([]string, error) {
			events, err := upgraded.Events()
			return slices.DeleteFunc(events, func(event string) bool { return !strings.HasPrefix(event, "RolledBack: ") }), err
		}
		Eventually(upgraded.Console).Should(And(HavePrefix("Degraded: "), ContainSubstring("went back"), ContainSubstring(brokenImage)))
		Eventually(upgraded.Deployment(upgraded.Name)).Should(WithTransform(imageOf, Not(Equal(brokenImage))))
		Consistently(wentBack).Should(HaveLen(1))

		Expect(world.Command("retry", "--addon", upgraded.Name).Stdout).To(ContainSubstring("asked to try again"))
		Eventually(wentBack).Should(HaveLen(2))
		endure(oldPod)
	})

	It("goes back to the old namespace, and says what refused its Pods", func() {
		Eventually(moved.Console).Should(And(HavePrefix("Degraded: "), ContainSubstring("move to namespace "+destination), ContainSubstring("PodSecurity")))
		Eventually(moved.Agents).Should(ConsistOf(moved.Name))
		Eventually(moved.Deployment(moved.Name)).Should(HaveField("Status.ReadyReplicas", BeEquivalentTo(1)))
		Expect(jobsFor(moved.Name)()).To(BeEmpty())
	})

	It("stays if it has a volume claim, until it is asked to go back", func() {
		Eventually(claiming.Console).Should(And(HavePrefix("Degraded: "), ContainSubstring("does not go back")))
		Expect(claiming.Deployment(claiming.Name)()).To(WithTransform(imageOf, Equal(brokenImage)))
		Expect(world.Command("retry", "--rollback", "--addon", claiming.Name, "--cluster", claiming.Cluster).Status).To(BeZero())
		Eventually(claiming.Deployment(claiming.Name)).Should(WithTransform(imageOf, Not(Equal(brokenImage))))
	})
})

var _ = It("has berth retry repair drift at once, and waits for the health checks of a definition", func() {
	a := newTiny("checked")
	group := a.Name + ".example.test"
	a.write("manifests/all.yaml", fmt.Sprintf(deployment, a.Name, a.Name), crd(group, ""),
		fmt.Sprintf("{apiVersion: %s/v1, kind: Note, metadata: {name: main}}", group), "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: b}}")
	a.write("addon.yaml", fmt.Sprintf(`{apiVersion: berth.dev/v1alpha1, kind: AddonDefinition, name: %s, source: {manifests: manifests},
  objects: [{kind: Note, healthy: {condition: Ready, expression: "object.status.copies > 1"}}]}`, a.Name))
	serve(nil, "--addon", a.dir+"/addon.yaml")
	report := func(status string) {
		harness.Kubectl(world.Managed, "", "patch", "-n", a.Name, "notes."+group, "main", "--type=merge", "-p", `{"status":`+status+`}`)
	}
	says := func(text string) OmegaMatcher {
		return HaveField("Status.Conditions", ContainElement(And(HaveField("Type", "Available"), HaveField("Status", BeEquivalentTo("False")), HaveField("Message", ContainSubstring(text)))))
	}

	a.Install()
	Eventually(a.MCA).Should(says("Note " + a.Name + "/main does not pass its health check"))
	report(`{"copies":1,"conditions":[{"type":"Ready","status":"False","message":"No disk."}]}`)
	Eventually(a.MCA).Should(says("No disk"))
	report(`{"conditions":[{"type":"Ready","status":"True"}]}`)
	Eventually(a.MCA).Should(says("copies > 1"))
	report(`{"copies":2}`)
	a.AwaitIn(a.Name)

	harness.Edit(world.Managed, readConfigMap(a.Name, "settings"), func(c *corev1.ConfigMap) { c.Data = nil })
	Expect(world.Command("retry", "--addon", a.Name, "--cluster", a.Cluster).Stdout).To(ContainSubstring("apply its objects again"))
	Eventually(readConfigMap(a.Name, "settings")).Should(HaveField("Data", HaveKey("a")))
})
