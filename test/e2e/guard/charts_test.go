package guard_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/e2e/harness"
)

const (
	stamp      = `namespace: "{{ .Release.Namespace }}"`
	keptByHelm = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: history, annotations: {helm.sh/resource-policy: keep}}"
	volume     = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: state}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`
)

var _ = Describe("what a source holds", Ordered, ContinueOnFailure, func() {
	var stamped, relocated, stateful tiny
	var config harness.Config

	BeforeAll(func() {
		stamped = newChart("stamped", "apiVersion: v1\nkind: Namespace\nmetadata: {name: workloads, "+stamp+"}", crd("stamped.example.test", stamp), keptByHelm)
		relocated, stateful = newFolder("relocated"), newChart("stateful", volume)
		serve([]tiny{stamped, relocated, stateful})
		createNamespace("tenant")
		stamped.Install()
		relocated.choose("tenant")
		config = stateful.choose(stateful.Name)
	})

	It("survives the uninstall if it is a Namespace or a CRD stamped with a namespace, or has Helm's keep policy", func() {
		stamped.AwaitIn(stamped.Name)
		stamped.awaitApplied()
		survivors := []func(Gomega){
			witness(readNamespace("workloads")), witness(readConfigMap(stamped.Name, "history")),
			witness(harness.Get[apiextensionsv1.CustomResourceDefinition](world.Managed, "", "notes.stamped.example.test")),
		}

		stamped.Uninstall()
		Expect(stamped.AwaitKept(stamped.Name)).To(ContainSubstring(": ConfigMap history"))
		stamped.awaitRemoved()
		endure(survivors...)
	})

	It("neither owns nor labels an existing namespace that its own Namespace is relocated onto", func() {
		relocated.AwaitIn("tenant")
		relocated.awaitApplied()
		Expect(readNamespace("tenant")()).To(And(HaveField("OwnerReferences", BeEmpty()), HaveField("Labels", Not(HaveKey("tier")))))
		Expect(world.Exists(relocated.Name)()).To(BeFalse(), "the namespace that the source was written for")

		relocated.Uninstall()
		Expect(relocated.AwaitKept("tenant")).To(ContainSubstring(guard.NotCreatedByAddon.Explain()))
		relocated.awaitRemoved()
	})

	It("holds a move until it is allowed if it has a volume claim, which survives the move and the uninstall", func() {
		from, to := stateful.Name, harness.Unique("roomier")
		stateful.AwaitIn(from)
		agent, first := witness(stateful.Deployment(from)), witness(harness.Get[corev1.PersistentVolumeClaim](world.Managed, from, "state"))

		config.MoveTo(to)
		Eventually(stateful.Console).Should(And(HavePrefix("Available: "), ContainSubstring("The move to %s is held because %s", to, plan.HoldClaims.Explain())))
		endure(agent)
		Expect(world.Exists(to)()).To(BeFalse())

		stateful.Annotate(plan.AllowMoveAnnotation, "true")
		stateful.AwaitIn(to)
		Expect(stateful.AwaitKept(from)).To(ContainSubstring(": PersistentVolumeClaim state"))
		second := witness(harness.Get[corev1.PersistentVolumeClaim](world.Managed, to, "state"))

		stateful.Uninstall()
		Expect(stateful.AwaitKept(to)).To(ContainSubstring(": PersistentVolumeClaim state"))
		endure(first, second)
	})
})

var _ = Describe("a new version of a chart", Ordered, ContinueOnFailure, func() {
	var dropping, versioned, growing tiny
	var witnesses map[string][]func(Gomega)
	parts := []string{"first", "second", "third"}
	readScaler := func() (*autoscalingv2.HorizontalPodAutoscaler, error) {
		return harness.Get[autoscalingv2.HorizontalPodAutoscaler](world.Managed, versioned.Name, "scaler")()
	}

	BeforeAll(func() {
		dropping = newChart("dropping", ownNamespace, "apiVersion: v1\nkind: Namespace\nmetadata: {name: sandbox}")
		versioned, growing = newChart("versioned", scaler("v1", 2)), newChart("growing", bulk(parts, 1)...)
		all := []tiny{dropping, versioned, growing}
		manager := serve(all)
		install(all...)
		Eventually(readNamespace(dropping.Name)).Should(HaveField("Labels", HaveKey("tier")))
		witnesses = map[string][]func(Gomega){
			dropping.Name:  {witness(readNamespace(dropping.Name)), witness(readNamespace("sandbox"))},
			versioned.Name: {witness(readScaler)},
		}
		for _, part := range parts {
			witnesses[growing.Name] = append(witnesses[growing.Name], witness(readConfigMap(growing.Name, part)))
		}
		for _, a := range all {
			a.awaitApplied()
			witnesses[a.Name] = append(witnesses[a.Name], witness(a.Deployment(a.Name)))
		}

		manager.Down()
		dropping.publish("2.0.0")
		versioned.publish("2.0.0", scaler("v2", 3))
		growing.publish("2.0.0", bulk(parts, 200<<10)...)
		manager.Start()
	})

	It("deletes no Namespace that it drops", func() {
		Eventually(dropping.agentEntries).Should(ConsistOf(HaveField("ID.Kind", "Deployment")))
		dropping.awaitApplied()
		Eventually(readNamespace(dropping.Name)).Should(HaveField("Labels", Not(HaveKey("tier"))))
		endure(witnesses[dropping.Name]...)
	})

	It("recreates no object whose API version it changes", func() {
		Eventually(readScaler).Should(HaveField("Spec.MaxReplicas", BeEquivalentTo(3)))
		versioned.awaitApplied()
		endure(witnesses[versioned.Name]...)
	})

	It("recreates no object when it outgrows its work", func() {
		Eventually(growing.WorkNames).Should(ContainElement(work.Name(growing.Name, work.Agent, "1")))
		Eventually(growing.agentEntries).Should(HaveLen(len(parts)+1), "each object should end up in one work")
		growing.awaitApplied()
		for _, part := range parts {
			Eventually(func() (int, error) {
				configMap, err := readConfigMap(growing.Name, part)()
				return len(configMap.Data["text"]), err
			}).Should(Equal(200 << 10))
			Eventually(readConfigMap(growing.Name, part)).Should(HaveField("OwnerReferences", HaveLen(1)))
		}
		endure(witnesses[growing.Name]...)
	})
})

func scaler(version string, replicas int) string {
	return fmt.Sprintf(`apiVersion: autoscaling/%s
kind: HorizontalPodAutoscaler
metadata: {name: scaler}
spec: {maxReplicas: %d, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "{{ .Release.Name }}"}}`, version, replicas)
}

// bulk returns a ConfigMap of this many bytes for each name.
func bulk(names []string, size int) []string {
	var objects []string
	for _, name := range names {
		objects = append(objects, fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {text: %s}", name, strings.Repeat("x", size)))
	}
	return objects
}

// agentEntries lists the manifests of all agent works.
func (a tiny) agentEntries() (entries []work.Entry, err error) {
	works, err := a.Works()
	for i := range works {
		if seen := work.Observe(&works[i]); seen.Role() == work.Agent {
			entries = append(entries, seen.Entries...)
		}
	}
	return entries, err
}
