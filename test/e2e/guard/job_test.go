package guard_test

import (
	"encoding/json"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

var _ = Describe("the cleanup Job", Ordered, ContinueOnFailure, func() {
	var evicted, confined, blind, distant tiny

	BeforeAll(func() {
		evicted, confined, blind, distant = newChart("evicted"), newChart("confined"), newChart("blind"), newChart("distant")
		serve([]tiny{evicted, confined, blind, distant})
		install(evicted, confined, blind, distant)
		enforceRestricted(guard.JobNamespace)
		// Kubernetes takes half a minute to give up on this Job, so its spec is the last.
		fates.Store(evicted.Name, lab.Evicted)
		stallSweep(confined.Name)
		stallSweep(blind.Name)
		uninstall(evicted, confined, blind)
	})

	It("may list its one namespace, delete it and annotate itself, and runs under restricted Pod security", func() {
		job := awaitJob(confined.Name)
		confined.awaitApplied()
		account := job.Spec.Template.Spec.ServiceAccountName
		remove := authorizationv1.ResourceRule{Verbs: []string{"get", "delete"}, APIGroups: []string{""}, Resources: []string{"namespaces"}, ResourceNames: []string{confined.Name}}
		list := authorizationv1.ResourceRule{Verbs: []string{"list"}, APIGroups: []string{"*"}, Resources: []string{"*"}}
		annotate := authorizationv1.ResourceRule{Verbs: []string{"patch"}, APIGroups: []string{"batch"}, Resources: []string{"jobs"}, ResourceNames: []string{job.Name}}
		Eventually(rightsOf).WithArguments(account, confined.Name).Should(ConsistOf(remove, list))
		Eventually(rightsOf).WithArguments(account, guard.JobNamespace).Should(ConsistOf(remove, annotate))
		Expect(rightsOf(account, blind.Name)).To(ConsistOf(remove))

		resumeSweep(confined.Name)
		confined.AwaitDeleted(confined.Name)
		Expect(harness.Kubectl(world.Managed, "", "get", "-A", "-o", "name", "clusterroles,clusterrolebindings,roles,rolebindings,serviceaccounts,jobs")).
			NotTo(ContainSubstring(job.Name))
	})

	It("keeps the namespace when an aggregated API does not answer", func() {
		job := awaitJob(blind.Name)
		blind.awaitApplied()
		awaitCollected(blind.Name)
		harness.Create(world.Managed, `apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.silent.example.test}
spec: {group: silent.example.test, version: v1, groupPriorityMinimum: 100, versionPriority: 100, service: {namespace: default, name: absent}}`)
		DeferCleanup(harness.Kubectl, world.Managed, "", "delete", "apiservice", "v1.silent.example.test")
		Eventually(func() error {
			_, err := discover()
			return err
		}).Should(MatchError(ContainSubstring("silent.example.test")))

		By("running the Job's command with its rights, but without its minute of patience")
		pod := job.Spec.Template.Spec
		kubeconfig, err := world.Managed.KubeconfigFor(ctx, job.Namespace, pod.ServiceAccountName)
		Expect(err).NotTo(HaveOccurred())
		Expect(world.Command(append(pod.Containers[0].Args, "--patience=1s", "--kubeconfig", kubeconfig)...)).To(HaveField("Status", 0))

		Expect(blind.AwaitKept(blind.Name)).To(HaveSuffix(guard.SurveyIncomplete.Explain() + ": the API silent.example.test/v1 does not answer."))
		blind.awaitRemoved()
	})

	Context("past its deadline", func() {
		var unpulled, late tiny

		BeforeAll(func() {
			unpulled, late = newChart("unpulled"), newChart("late")
			hasty := serve([]tiny{unpulled, late}, "--sweep-timeout=10s")
			install(unpulled, late)
			stallSweep(unpulled.Name)
			unpulled.Uninstall()
			unpulled.awaitPhase(guard.Sweeping)
			// A slow work agent must not turn this case into the next one.
			hasty.Crash()
			unpulled.awaitApplied()

			late.Uninstall()
			late.awaitAgentGone()
			world.Offline()
			hasty.Start()
		})

		It("does not hold up the deletion of an addon whose cluster is offline", func() {
			distant.Uninstall(client.PropagationPolicy(metav1.DeletePropagationForeground))
			Eventually(absent[addonv1.ManagedClusterAddOn](world.Hub, distant.Cluster, distant.Name)).Should(BeTrue())
			Expect(distant.Agents()).To(ConsistOf(distant.Name))
		})

		It("deletes nothing when it reaches the cluster after all", func() {
			Eventually(late.guardWork).Should(HaveField("DeletionTimestamp", Not(BeNil())), "the hub should stop waiting")
			awaitCollected(late.Name)

			deliverByHand(harness.Must(late.guardWork))
			Eventually(verdictOn).WithArguments(awaitJob(late.Name).Name).Should(Equal(guard.Verdict{Reason: guard.Expired}))
			Expect(world.Exists(late.Name)()).To(BeTrue())
		})

		It("keeps the namespace of a cluster that came back too late, and says so", func() {
			world.Online()
			Expect(late.AwaitKept(late.Name)).To(HaveSuffix(guard.Expired.Explain() + ": the cluster did not answer."))
			late.awaitRemoved()
		})

		It("keeps the namespace when its image cannot be pulled, and names the image", func() {
			Expect(unpulled.AwaitKept(unpulled.Name)).To(ContainSubstring("check that the cluster can pull " + harness.SweepImage))
			unpulled.awaitRemoved()
			Eventually(jobsFor(unpulled.Name)).Should(BeEmpty())
		})
	})

	It("starts only when a cluster that was offline has removed the agent", func() {
		distant.AwaitDeleted(distant.Name)
		distant.awaitRemoved()
	})

	It("keeps the namespace when its Pods are evicted, and says that it failed", func() {
		Expect(evicted.AwaitKept(evicted.Name)).To(And(ContainSubstring(guard.SweepFailed.Explain()), ContainSubstring("BackoffLimitExceeded")))
		evicted.awaitRemoved()
	})
})

// enforceRestricted returns once the namespace refuses an ordinary Pod, which it does until the end of the container.
func enforceRestricted(namespace string) {
	GinkgoHelper()
	const label = "pod-security.kubernetes.io/enforce"
	harness.Edit(world.Managed, readNamespace(namespace), func(n *corev1.Namespace) { n.Labels[label] = "restricted" })
	DeferCleanup(func() {
		harness.Edit(world.Managed, readNamespace(namespace), func(n *corev1.Namespace) { delete(n.Labels, label) })
	})
	Eventually(func() error {
		return world.Managed.Client.Create(ctx, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "ordinary"},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: harness.SweepImage}}},
		}, client.DryRunAll)
	}).Should(MatchError(ContainSubstring(`violates PodSecurity "restricted`)))
}

// rightsOf returns what a cleanup Job's ServiceAccount may do in a namespace, beyond what every one may.
func rightsOf(account, namespace string) []authorizationv1.ResourceRule {
	GinkgoHelper()
	rules := func(account string) []authorizationv1.ResourceRule {
		config := rest.CopyConfig(world.Managed.Config)
		config.Impersonate.UserName = "system:serviceaccount:" + guard.JobNamespace + ":" + account
		as, err := client.New(config, client.Options{Mapper: world.Managed.Client.RESTMapper()})
		Expect(err).NotTo(HaveOccurred())
		review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}
		Expect(as.Create(ctx, review)).To(Succeed())
		return review.Status.ResourceRules
	}
	common := rules("default")
	return slices.DeleteFunc(rules(account), func(rule authorizationv1.ResourceRule) bool {
		return slices.ContainsFunc(common, func(other authorizationv1.ResourceRule) bool { return equality.Semantic.DeepEqual(rule, other) })
	})
}

// awaitCollected waits until nothing of the agent could keep the namespace. Its Pod is the last to go.
func awaitCollected(namespace string) {
	GinkgoHelper()
	Eventually(podsIn(namespace)).Should(BeEmpty())
}

// deliverByHand creates a work's Job and its rights, as a work agent with an old copy of the work would.
func deliverByHand(w *workv1.ManifestWork) {
	GinkgoHelper()
	for _, manifest := range w.Spec.Workload.Manifests {
		obj := &unstructured.Unstructured{}
		Expect(json.Unmarshal(manifest.Raw, obj)).To(Succeed())
		if obj.GetKind() == "Namespace" {
			continue
		}
		// This limit counts from the Job's start. On a slow machine it would end the Pod before its verdict.
		unstructured.RemoveNestedField(obj.Object, "spec", "activeDeadlineSeconds")
		Expect(world.Managed.Client.Create(ctx, obj)).To(Succeed())
		DeferCleanup(func() error {
			return world.Managed.Client.Delete(ctx, obj, client.PropagationPolicy(metav1.DeletePropagationBackground))
		})
	}
}

func verdictOn(job string) (verdict guard.Verdict, err error) {
	found, err := harness.Get[batchv1.Job](world.Managed, guard.JobNamespace, job)()
	if err == nil {
		err = json.Unmarshal([]byte(found.Annotations[guard.VerdictAnnotation]), &verdict)
	}
	return verdict, err
}
