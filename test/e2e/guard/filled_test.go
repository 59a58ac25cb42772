package guard_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/e2e/harness"
)

const (
	emptySecret = "{apiVersion: v1, kind: Secret, metadata: {name: certs}}"
	clusterRole = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: '{{ .Release.Name }}'}, rules: [%s]}"
)

func readCerts(namespace string) func() (*corev1.Secret, error) {
	return harness.Get[corev1.Secret](world.Managed, namespace, "certs")
}

// replaceCerts writes the whole Secret, as an agent may, and so drops its owner reference.
func replaceCerts(namespace string) {
	GinkgoHelper()
	Eventually(readCerts(namespace)).Should(HaveField("OwnerReferences", HaveLen(1)))
	Expect(world.Managed.Client.Update(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "certs"}, Data: map[string][]byte{"ca.key": []byte("secret")},
	})).To(Succeed())
}

// awaitRecorded waits until the hub knows the Secret of the default namespace by its UID.
func (a tiny) awaitRecorded() {
	GinkgoHelper()
	Eventually(func() ([]guard.Filled, error) {
		w, err := a.guardWork()
		return guard.RecordOf(work.Observe(w)).Filled, err
	}).Should(ConsistOf(HaveField("Name", "certs")))
}

var _ = Describe("what the agent or the platform writes", Ordered, ContinueOnFailure, func() {
	var filler, emptied, lodger, hasty, reused, furnished tiny
	var manager *harness.Manager
	readsPods := []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get"}}}
	readRole := func(a tiny) func() (*rbacv1.ClusterRole, error) {
		return harness.Get[rbacv1.ClusterRole](world.Managed, "", a.Name)
	}

	BeforeAll(func() {
		filler = newChart("filler", fmt.Sprintf(clusterRole, ""), emptySecret)
		emptied = newChart("emptied", fmt.Sprintf(clusterRole, "{apiGroups: [''], resources: [pods], verbs: [get]}"))
		lodger, hasty, reused = newChart("lodger", emptySecret), newChart("hasty", emptySecret), newChart("reused", emptySecret)
		furnished = newChart("furnished")
		manager = serve([]tiny{filler, emptied, lodger, hasty, reused, furnished}, "--cleanup-leftover", "/ConfigMap/corporate-*")
		createNamespace(lodger.Name)
		install(filler, emptied, lodger, hasty, reused, furnished)
	})

	It("stays in a role that the chart ships without rules", func() {
		harness.Edit(world.Managed, readRole(filler), func(role *rbacv1.ClusterRole) { role.Rules = readsPods })

		// The Secret's return shows that the work has been applied again, and roles come before Secrets.
		Expect(world.Managed.Client.Delete(ctx, harness.Must(readCerts(filler.Name)))).To(Succeed())
		harness.Edit(world.Hub, harness.Get[workv1.ManifestWork](world.Hub, filler.Cluster, filler.agentWork()),
			func(w *workv1.ManifestWork) { w.Labels["example.test/touched"] = "true" })
		Eventually(readCerts(filler.Name)).ShouldNot(BeNil())

		Expect(readRole(filler)()).To(HaveField("Rules", readsPods))
	})

	It("goes with the addon if it is in the chart's own Secret, also from a user's namespace", func() {
		replaceCerts(lodger.Name)
		Eventually(readCerts(lodger.Name)).Should(And(HaveField("OwnerReferences", HaveLen(1)), HaveField("Data", HaveKey("ca.key"))))

		lodger.Uninstall()
		lodger.AwaitKept(lodger.Name)
		Expect(absent[corev1.Secret](world.Managed, lodger.Name, "certs")()).To(BeTrue())
	})

	It("keeps no namespace if that Secret is left behind, unless a user has made another of its name", func() {
		hasty.awaitRecorded()
		reused.awaitRecorded()
		manager.Crash()
		for _, a := range []tiny{hasty, reused} {
			replaceCerts(a.Name)
			a.Uninstall()
			a.awaitAgentGone()
			Expect(readCerts(a.Name)()).To(HaveField("Data", HaveKey("ca.key")))
		}
		Expect(world.Managed.Client.Delete(ctx, harness.Must(readCerts(reused.Name)))).To(Succeed())
		harness.Create(world.Managed, "{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: certs}}", reused.Name)
		emptied.publish("2.0.0", fmt.Sprintf(clusterRole, ""))

		manager.Start()
		hasty.AwaitDeleted(hasty.Name)
		Expect(reused.AwaitKept(reused.Name)).To(ContainSubstring(": Secret certs"))
	})

	It("does not include the rules that an earlier release gave a role", func() {
		Eventually(readRole(emptied)).Should(HaveField("Rules", BeEmpty()))
	})

	It("keeps no namespace if a mesh, OpenShift Pipelines or what the hub's owner named put it there", func() {
		harness.Edit(world.Managed, readNamespace(furnished.Name), func(n *corev1.Namespace) {
			metav1.SetMetaDataAnnotation(&n.ObjectMeta, "openshift.io/sa.scc.uid-range", "1000/10000")
		})
		harness.Create(world.Managed, `
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %[1]s, name: istio-ca-root-cert, labels: {istio.io/config: "true"}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %[1]s, name: corporate-ca}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: %[1]s, name: pipeline}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: %[1]s, name: pipelines-scc-rolebinding}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pipelines-scc-clusterrole}`, furnished.Name)

		furnished.Uninstall()
		furnished.AwaitDeleted(furnished.Name)
	})
})
