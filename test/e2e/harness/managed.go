package harness

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/work"
)

// Agents lists the namespaces that have a Deployment named after the addon.
func (a Addon) Agents() ([]string, error) {
	var list appsv1.DeploymentList
	err := a.Managed.Client.List(ctx, &list, client.MatchingFields{"metadata.name": a.Name})
	var namespaces []string
	for _, deployment := range list.Items {
		namespaces = append(namespaces, deployment.Namespace)
	}
	return namespaces, err
}

// Deployment returns a function that reads the agent's Deployment.
func (a Addon) Deployment(namespace string) func() (*appsv1.Deployment, error) {
	return Get[appsv1.Deployment](a.Managed, namespace, a.Name)
}

// Phase returns a function that reads the guard's phase for a namespace; "" is none.
func (a Addon) Phase(namespace string) func() (guard.Phase, error) {
	return func() (guard.Phase, error) {
		w, err := Get[workv1.ManifestWork](a.Hub, a.Cluster, work.Name(a.Name, work.Namespace, namespace))()
		if err != nil {
			return "", client.IgnoreNotFound(err)
		}
		return guard.RecordOf(work.Observe(w)).Phase, nil
	}
}

// AwaitIn waits until the one agent runs in the namespace, the guard holds that, and the console says so.
func (a Addon) AwaitIn(namespace string) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		mca, err := a.MCA()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(shown(mca)).To(And(HavePrefix("Available: "), ContainSubstring("runs in namespace "+namespace+",")))
		// Berth can be ahead of OCM's addon manager, which would then still turn the console to Progressing.
		g.Expect(mca.Status.Conditions).To(ContainElement(And(
			HaveField("Type", addonv1.ManagedClusterAddOnConditionProgressing), HaveField("Reason", addonv1.ProgressingReasonCompleted))))
	}).Should(Succeed())
	Eventually(a.Agents).Should(ConsistOf(namespace))
	Eventually(a.Phase(namespace)).Should(Equal(guard.Holding))
}

// AwaitDeleted waits until the guard has deleted the namespace and finished with it.
func (a Addon) AwaitDeleted(namespace string) {
	GinkgoHelper()
	Expect(a.verdict(namespace)).To(HavePrefix("NamespaceDeleted: "))
	Expect(a.Exists(namespace)()).To(BeFalse(), "namespace %s should be gone or terminating", namespace)
}

// AwaitKept waits until the guard has finished with the namespace, finds it intact, and returns the event.
func (a Addon) AwaitKept(namespace string) string {
	GinkgoHelper()
	event := a.verdict(namespace)
	Expect(event).To(HavePrefix("NamespaceKept: "))
	Expect(a.Exists(namespace)()).To(BeTrue(), "namespace %s should be intact", namespace)
	return event
}

// verdict waits for the namespace work to go, and takes the event that it left off the hub.
func (a Addon) verdict(namespace string) string {
	GinkgoHelper()
	Eventually(a.Phase(namespace)).Should(BeEmpty())
	var events corev1.EventList
	Expect(a.Hub.Client.List(ctx, &events, client.InNamespace(a.Cluster), client.MatchingFields{"involvedObject.name": a.Name})).To(Succeed())
	for _, event := range events.Items {
		if (event.Reason == "NamespaceKept" || event.Reason == "NamespaceDeleted") && strings.Contains(strings.ReplaceAll(event.Message, ":", " "), " namespace "+namespace+" ") {
			Expect(a.Hub.Client.Delete(ctx, &event)).To(Succeed())
			return event.Reason + ": " + event.Message
		}
	}
	Fail("no event says what became of namespace " + namespace)
	return ""
}

// Exists returns a function that reports whether the managed cluster has the namespace, and is not deleting it.
func (w *World) Exists(namespace string) func() (bool, error) {
	return func() (bool, error) {
		found, err := Get[corev1.Namespace](w.Managed, "", namespace)()
		return err == nil && found.DeletionTimestamp == nil, client.IgnoreNotFound(err)
	}
}

// Claim is a user's PersistentVolumeClaim.
type Claim struct {
	world     *World
	Namespace string
	Name      string
}

// NewClaim puts a user's claim into a namespace of the managed cluster.
func (w *World) NewClaim(namespace string) Claim {
	GinkgoHelper()
	claim := Claim{world: w, Namespace: namespace, Name: Unique("data")}
	Create(w.Managed, `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: %s, name: %s}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`, namespace, claim.Name)
	return claim
}

// Survives checks for a moment that neither the claim nor its namespace is being deleted.
func (c Claim) Survives() {
	GinkgoHelper()
	Consistently(func(g Gomega) {
		g.Expect(c.world.Exists(c.Namespace)()).To(BeTrue(), "namespace %s should be intact", c.Namespace)
		g.Expect(Get[corev1.PersistentVolumeClaim](c.world.Managed, c.Namespace, c.Name)()).To(HaveField("DeletionTimestamp", BeNil()))
	}, Moment/3).Should(Succeed())
}
