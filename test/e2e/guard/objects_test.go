package guard_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/test/e2e/harness"
)

var _ = Describe("An object that is there already", func() {
	const (
		login   = `{apiVersion: v1, kind: Secret, metadata: {name: login, %s}, stringData: {password: "%s"}}`
		migrate = `{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, namespace: "%s", annotations: {helm.sh/hook: pre-upgrade}},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: hook, image: registry.test/hook:1}]}}}}`
	)

	It("is left alone without consent, adopted with it, upgraded, and handed back", func() {
		chart := []string{fmt.Sprintf(login, "labels: {}", "{{ randAlphaNum 20 }}"), fmt.Sprintf(migrate, "{{ .Release.Namespace }}")}
		a := newChart("by-hand", chart...)
		harness.Create(a.Managed, "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", a.Name)
		harness.Create(a.Managed, deployment, a.Name, a.Name)
		harness.Create(a.Managed, migrate, a.Name)
		harness.Create(a.Managed, login, fmt.Sprintf("namespace: %[1]s, annotations: {meta.helm.sh/release-name: %[1]s, meta.helm.sh/release-namespace: %[1]s}", a.Name), "opensesame")
		harness.Kubectl(a.Managed, "", "rollout", "restart", "deployment", "-n", a.Name, a.Name)
		secret, job := harness.Get[corev1.Secret](a.Managed, a.Name, "login"), harness.Get[batchv1.Job](a.Managed, a.Name, "migrate")
		theirs, agent, earlier := harness.Must(secret), harness.Must(a.Deployment(a.Name)), harness.Must(job)
		samePassword := And(HaveField("UID", theirs.UID), HaveField("Data", theirs.Data))
		manager := serve([]tiny{a})

		a.Install()
		Eventually(a.Console).Should(And(HavePrefix("Degraded: "), ContainSubstring("login exists, and belongs to the Helm release")))
		Expect(secret()).To(HaveField("ResourceVersion", theirs.ResourceVersion))

		a.Annotate(plan.AdoptAnnotation, "true")
		a.AwaitIn(a.Name)
		Expect(secret()).To(And(samePassword, HaveField("OwnerReferences", HaveLen(1))))
		Expect(a.Deployment(a.Name)()).To(And(HaveField("UID", agent.UID), HaveField("Spec.Template", agent.Spec.Template)))

		a.Annotate(plan.AdoptAnnotation, "false")
		manager.Down()
		a.publishImage("2.0.0", "registry.test/agent:2", chart...)
		manager.Start()
		Eventually(a.Deployment(a.Name)).Should(HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", "registry.test/agent:2"))))
		Expect(job()).To(HaveField("UID", Not(Equal(earlier.UID))), "Helm's own run of the hook does not count")

		a.Annotate(plan.HandBackAnnotation, "true")
		Eventually(a.WorkNames).Should(BeEmpty())
		a.Uninstall()
		Consistently(secret).Should(And(samePassword, HaveField("OwnerReferences", BeEmpty())))
		Expect(a.Deployment(a.Name)()).To(And(HaveField("UID", agent.UID), HaveField("OwnerReferences", BeEmpty())))
	})

	It("is the addon's own if an uninstall kept it, and keeps its password", func() {
		a := newChart("again", fmt.Sprintf(login, "annotations: {helm.sh/resource-policy: keep}", "{{ randAlphaNum 20 }}"))
		serve([]tiny{a})
		install(a)
		secret := harness.Get[corev1.Secret](a.Managed, a.Name, "login")
		kept := harness.Must(secret)
		a.Uninstall()
		a.AwaitKept(a.Name)

		install(a)

		Expect(secret()).To(And(HaveField("UID", kept.UID), HaveField("Data", kept.Data)))
	})
})
