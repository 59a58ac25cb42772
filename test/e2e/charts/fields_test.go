package charts_test

import (
	"context"
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/e2e/harness"
)

var _ = Describe("fields that others own", func() {
	var (
		elastic   harness.Addon
		namespace string
	)
	BeforeEach(func() { elastic, namespace = world.Addon("elastic"), harness.Unique("team") })

	deployment := func(name string) func() (*appsv1.Deployment, error) {
		return harness.Get[appsv1.Deployment](world.Managed, namespace, name)
	}
	account := func() (*corev1.ServiceAccount, error) {
		return harness.Get[corev1.ServiceAccount](world.Managed, namespace, "elastic")()
	}
	scale := func(name, manager string, replicas int) {
		GinkgoHelper()
		patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas))
		Expect(world.Managed.Client.SubResource("scale").Patch(context.Background(), harness.Must(deployment(name)), patch,
			client.FieldOwner(manager), client.WithSubResourceBody(&autoscalingv1.Scale{}))).To(Succeed())
	}
	agentWork := func(g Gomega) *workv1.ManifestWork {
		w, err := harness.Get[workv1.ManifestWork](world.Hub, elastic.Cluster, work.Name("elastic", work.Agent, "0"))()
		g.Expect(err).NotTo(HaveOccurred())
		return w
	}
	// entry returns a function that reads what the agent work knows of an object, once that is acknowledged.
	entry := func(kind, name string) func(Gomega) work.Entry {
		return func(g Gomega) (found work.Entry) {
			w := agentWork(g)
			for _, e := range work.Observe(w).Entries {
				if e.ID.Kind == kind && e.ID.Name == name {
					found = e
				}
			}
			g.Expect(found.Acknowledged).To(BeTrue())
			return found
		}
	}
	// yields waits until the cluster applies the Deployment server-side. Before that, any write of the work undoes what others set.
	yields := func(name string) {
		GinkgoHelper()
		Eventually(func(g Gomega) {
			w := agentWork(g)
			g.Expect(work.Observe(w).Answered).To(BeTrue())
			g.Expect(w.Spec.ManifestConfigs).To(ContainElement(And(
				HaveField("ResourceIdentifier", And(HaveField("Resource", "deployments"), HaveField("Name", name))),
				HaveField("UpdateStrategy", HaveValue(HaveField("Type", workv1.UpdateStrategyTypeServerSideApply))))))
		}).Should(Succeed())
	}
	reporting := func(text string) OmegaMatcher { return HaveField("Feedback", ContainElement(HaveField("Text", text))) }
	replicas := func(n int) OmegaMatcher { return HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(n))) }
	secrets := func(names ...string) (refs []corev1.LocalObjectReference) {
		for _, name := range names {
			refs = append(refs, corev1.LocalObjectReference{Name: name})
		}
		return refs
	}

	It("outlast a reapply and a change, which still removes what the chart drops", func() {
		config := elastic.InstallIn(namespace)
		edit := func(edition string) {
			GinkgoHelper()
			config.Patch("{customizedVariables: [{name: edition, value: %s}]}", edition)
			Eventually(settings(namespace)).Should(HaveField("Data", HaveKeyWithValue("edition", edition)))
			elastic.AwaitIn(namespace)
		}
		Expect(deployment("elastic")()).To(replicas(2))
		Expect(elastic.Console()).To(ContainSubstring("%s/sloppy has an unknown field or a duplicate entry", namespace))

		By("scaling and injecting")
		yields("elastic")
		scale("elastic", "kube-controller-manager", 4)
		scale("fixed", "kube-controller-manager", 3)
		yields("fixed")
		harness.Edit(world.Managed, account, func(a *corev1.ServiceAccount) { a.ImagePullSecrets = secrets("first", "injected") })
		harness.Edit(world.Managed, deployment("patched"), func(d *appsv1.Deployment) { d.Spec.Template.Spec.ImagePullSecrets = secrets("mirror") })
		yields("patched")
		Eventually(elastic.Console).Should(ContainSubstring("sets the replicas of Deployment %s/fixed.", namespace))
		Eventually(entry("Deployment", "patched")).Should(reporting("mirror"))
		Eventually(entry("ServiceAccount", "elastic")).Should(reporting("injected"))
		Eventually(entry("Deployment", "elastic")).Should(reporting("4"))

		By("reapplying")
		reapply(namespace)
		rested := harness.Must(elastic.Generations)
		scale("elastic", "kube-controller-manager", 5)
		Eventually(entry("Deployment", "elastic")).Should(reporting("5"))
		Consistently(elastic.Generations).Should(Equal(rested))
		Expect(deployment("fixed")()).To(replicas(3))
		Expect(deployment("patched")()).To(HaveField("Spec.Template.Spec.ImagePullSecrets", secrets("mirror")))
		Expect(account()).To(HaveField("ImagePullSecrets", secrets("first", "injected")))

		By("dropping fields")
		edit("second")
		for name, want := range map[string]int{"elastic": 5, "fixed": 3, "patched": 2} {
			Eventually(deployment(name)).Should(And(replicas(want), HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Env", HaveLen(1))))))
		}
		Eventually(account).Should(And(HaveField("ImagePullSecrets", secrets("second", "injected")), HaveField("AutomountServiceAccountToken", BeNil())))

		By("taking the replicas back, and dropping the last pull secret")
		scale("fixed", "kubectl", 1)
		Eventually(deployment("fixed")).Should(replicas(2))
		Eventually(entry("ServiceAccount", "elastic")).Should(reporting("injected"))
		edit("third")
		Eventually(account).Should(HaveField("ImagePullSecrets", secrets("injected")))
		Expect(deployment("elastic")()).To(replicas(5))
	})

	It("outlast an adoption, by what a look reads of them", func(ctx context.Context) {
		text := fmt.Sprintf(`apiVersion: v1
kind: ServiceAccount
metadata: {namespace: %s, name: elastic}
automountServiceAccountToken: false
imagePullSecrets: [{name: vendor}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: %[1]s, name: elastic}
spec:
  replicas: 2
  selector: {matchLabels: {app: elastic}}
  template: {metadata: {labels: {app: elastic}}, spec: {containers: [{name: agent, image: registry.test/elastic:1}]}}`, namespace)
		harness.Create(world.Managed, "apiVersion: v1\nkind: Namespace\nmetadata: {name: %s}\n---\n%s", namespace, text)
		harness.Kubectl(world.Managed, "", "rollout", "restart", "-n", namespace, "deployment/elastic")
		harness.Edit(world.Managed, account, func(a *corev1.ServiceAccount) { a.ImagePullSecrets = secrets("vendor", "injected") })
		scale("elastic", "keda", 4)
		before := harness.Must(deployment("elastic"))

		// deliver writes a work that the manager does not know, and waits for its feedback.
		deliver := func(name string, items []work.Item) (seen *work.Seen) {
			write, _ := work.Desired{Cluster: elastic.Cluster, Name: name, Items: items}.WriteOver(nil)
			write.Work.Labels = nil
			Expect(world.Hub.Client.Create(ctx, write.Work)).To(Succeed())
			DeferCleanup(world.Hub.Client.Delete, context.Background(), write.Work)
			Eventually(func() []work.Entry {
				seen = work.Observe(harness.Must(harness.Get[workv1.ManifestWork](world.Hub, elastic.Cluster, name)))
				return seen.Entries
			}).Should(And(HaveEach(HaveField("Acknowledged", true)), ContainElement(reporting("keda"))))
			return seen
		}
		objects, err := manifest.Decode([]byte(text))
		Expect(err).NotTo(HaveOccurred())
		items, err := work.Encode("elastic", []addon.Object{{Unstructured: objects[0]}, {Unstructured: objects[1]}})
		Expect(err).NotTo(HaveOccurred())
		looks, readOnly := slices.Clone(items), &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeReadOnly}
		rule, _ := work.PullSecretsRule(items[0])
		looks[0].Treatment = work.Treatment{Orphan: true, Strategy: readOnly, Conditions: []workv1.ConditionRule{rule}}
		looks[1].Treatment = work.Treatment{Orphan: true, Strategy: readOnly, Feedback: work.ScaleFeedback()}

		look := deliver(harness.Unique("look"), looks)
		for i, item := range items {
			found, _ := look.Entry(item.ID)
			items[i] = item.Yielding(work.Site{Addon: "elastic", Found: found, Adopted: true})
		}
		deliver(harness.Unique("adoption"), items)
		Expect(deployment("elastic")()).To(HaveField("Spec", before.Spec))
		Expect(account()).To(HaveField("ImagePullSecrets", secrets("vendor", "injected")))
	})
})
