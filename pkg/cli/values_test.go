package cli

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("explains values from files that leave their namespaces to kubectl", func() {
	chart := filepath.Dir(saved("Chart.yaml", "{apiVersion: v2, name: tide, version: 1.0.0}"))
	Expect(os.WriteFile(filepath.Join(chart, "values.yaml"), []byte("size: 1"), 0o600)).To(Succeed())
	definition := saved("addon.yaml", `{apiVersion: berth.dev/v1alpha1, kind: AddonDefinition, name: tide, source: {chart: "`+chart+`"}, dependsOn: [store], variables: {ZONE: zone},
  valuesFrom: [{kind: Secret, name: login, namespace: Cluster}, {kind: ConfigMap, name: more, optional: true}]}`)
	files := object("v1beta1", "AddOnDeploymentConfig", "name: base", "spec: {customizedVariables: [{name: ZONE, value: north}]}") +
		object("v1beta1", "AddOnDeploymentConfig", "name: own, annotations: {berth.dev/extends: base}", "spec: {}") +
		"---\n{apiVersion: v1, kind: Secret, metadata: {name: login, labels: {berth.dev/values: 'true'}}, stringData: {values.yaml: 'pin: 4711'}}"

	Expect(explain(files, "--values", "--addon", definition, "--manager-namespace", "hub")).To(And(HaveField("Stderr", ""), HaveField("Stdout", MatchJSON(`{
		"absent": ["key values.yaml of ConfigMap hub/more"], "values": [
		{"path": "pin", "value": "(hidden)", "from": "key values.yaml of Secret cluster1/login"}, {"path": "size", "value": 1, "from": "the chart"},
		{"path": "zone", "value": "north", "from": "variable ZONE of AddOnDeploymentConfig default/base"}]}`))))
})
