package guard_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/e2e/harness"
)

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
