package packaging_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// monitoring holds the fields of a ServiceMonitor and of a PrometheusRule that the chart sets.
type monitoring struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Selector  metav1.LabelSelector `json:"selector"`
		Endpoints []map[string]any     `json:"endpoints"`
		Groups    []struct {
			Name  string `json:"name"`
			Rules []struct {
				Alert       string            `json:"alert"`
				Expr        string            `json:"expr"`
				For         string            `json:"for"`
				Labels      map[string]string `json:"labels"`
				Annotations map[string]string `json:"annotations"`
			} `json:"rules"`
		} `json:"groups"`
	} `json:"spec"`
}

var _ = Describe("Metrics in the manager's chart", func() {
	It("are not exposed by default", func() {
		Expect(release("")).NotTo(ContainElement(HaveField("GetKind()", BeElementOf("Service", "ServiceMonitor", "PrometheusRule"))))
		Expect(manager("").Ports).To(HaveExactElements(HaveField("Name", "health")))
	})

	It("lead from the monitor through the Service to the manager's port", func() {
		const values = "metrics: {enabled: true, port: 9443, serviceMonitor: {enabled: true}}"
		service := only[corev1.Service](release(values), "Service")
		monitor := only[monitoring](release(values), "ServiceMonitor")

		Expect(monitor.Spec.Endpoints).To(HaveExactElements(And(
			HaveKeyWithValue("port", service.Spec.Ports[0].Name), HaveKeyWithValue("scheme", "https"), HaveKey("bearerTokenFile"))))
		Expect(monitor.Spec.Selector.MatchLabels).To(And(Not(BeEmpty()), Equal(service.Spec.Selector)))
		for key, value := range service.Spec.Selector {
			Expect(service.Labels).To(HaveKeyWithValue(key, value))
			Expect(pod(values).Labels).To(HaveKeyWithValue(key, value))
		}
		Expect(manager(values).Ports).To(ContainElement(corev1.ContainerPort{Name: service.Spec.Ports[0].TargetPort.StrVal, ContainerPort: 9443}))
		Expect(manager(values).Args).To(ContainElement("--metrics-bind-address=:9443"))
	})

	It("use one token only, since Prometheus refuses an endpoint with two", func() {
		all := release("metrics: {enabled: true, serviceMonitor: {enabled: true, endpoint: {authorization: {credentials: {name: s, key: token}}}}}")
		Expect(only[monitoring](all, "ServiceMonitor").Spec.Endpoints[0]).To(And(HaveKey("authorization"), Not(HaveKey("bearerTokenFile"))))
	})

	It("alert on this release's series only, and leave Prometheus's templates to it", func() {
		rules := only[monitoring](release(everything), "PrometheusRule").Spec.Groups[0].Rules
		Expect(rules).To(HaveEach(HaveField("Expr", ContainSubstring(`{job="fleet-berth-metrics",namespace="hub-tools"`))))
		Expect(rules).To(ContainElement(HaveField("Annotations", HaveKeyWithValue("description", HavePrefix("{{ $labels.addon }} is degraded")))))
	})
})
