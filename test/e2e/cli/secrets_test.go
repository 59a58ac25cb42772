package cli_test

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

// talkativeChart repeats its password wherever it can: in a URL, in a Service that no cluster accepts, and in an error.
const talkativeChart = `{{ $password := randAlphaNum 20 }}
{{ if eq .Values.host "nowhere" }}{{ fail (print "cannot log in with " $password " and " .Values.token) }}{{ end }}
apiVersion: v1
kind: Secret
metadata: {name: database}
stringData: {password: "{{ $password }}"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: connection}
data: {url: "postgres://app:{{ $password }}@{{ .Values.host }}/app", header: "{{ print .Values.host ":" $password | b64enc }}"}
{{ if eq .Values.host "outside" }}
---
apiVersion: v1
kind: Service
metadata: {name: outside-db}
spec: {type: ExternalName, externalName: "app:{{ $password }}@db"}
{{ end }}`

// talkativeAddon returns the path of its definition.
func talkativeAddon(name string) string {
	GinkgoHelper()
	definition := saved(`{apiVersion: berth.dev/v1alpha1, kind: AddonDefinition, name: ` + name + `, source: {chart: ./chart},
  values: {host: primary, token: supplied-token}, variables: {host: host}}`)
	chart := filepath.Join(filepath.Dir(definition), "chart")
	Expect(os.MkdirAll(filepath.Join(chart, "templates"), 0o700)).To(Succeed())
	Expect(os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: talkative, version: 1.0.0}"), 0o600)).To(Succeed())
	Expect(os.WriteFile(filepath.Join(chart, "templates", "all.yaml"), []byte(talkativeChart), 0o600)).To(Succeed())
	return definition
}

var _ = It("A password is shown by render, and by no other command, condition, event or log", func() {
	name := harness.Unique("talkative")
	definition, talkative := talkativeAddon(name), world.Addon(name)
	manager := world.StartManager("--addon", definition)
	DeferCleanup(manager.ReportOnFailure)
	config := world.Config(harness.Unique("config"))
	at := func(host string) string {
		return saved(config.File("{agentInstallNamespace: %s, customizedVariables: [{name: host, value: %s}]}", name, host))
	}
	apply(at("primary"))
	talkative.Install(config)
	Eventually(talkative.Console).Should(HavePrefix("Available"))
	password := string(harness.Must(harness.Get[corev1.Secret](world.Managed, name, "database")).Data["password"])
	discreet := Not(Or(ContainSubstring(password), ContainSubstring("supplied-token"),
		ContainSubstring(base64.StdEncoding.EncodeToString([]byte("primary:"+password)))))
	run := func(args ...string) string {
		outcome := read(append(args, "--addon", definition)...)
		return outcome.Stdout + outcome.Stderr
	}
	everything := func() string {
		mca, err := json.Marshal(harness.Must(talkative.MCA))
		Expect(err).NotTo(HaveOccurred())
		return strings.Join(append(harness.Must(talkative.Events), string(mca), manager.Log(),
			run("status"), run("status", "-o", "json"), run("plan", "--diff"), run("explain", "--cluster", lab.ClusterName)), "\n")
	}
	Expect(run("render", "--cluster", lab.ClusterName)).To(ContainSubstring(password))

	By("planning a change of the fields that repeat it")
	for _, format := range [][]string{nil, {"-o", "wide"}, {"-o", "json"}, {"-o", "yaml"}} {
		Expect(run(append([]string{"plan", "--diff", "-f", at("standby")}, format...)...)).To(And(discreet,
			ContainSubstring("app:(hidden)@primary"), ContainSubstring("app:(hidden)@standby"), ContainSubstring("data.header")))
	}

	By("having the chart quote it")
	apply(at("nowhere"))
	Eventually(talkative.Console).Should(ContainSubstring("cannot log in with"))
	Expect(everything()).To(discreet)

	By("having the cluster quote it")
	apply(at("outside"))
	Eventually(talkative.Console).Should(And(HavePrefix("Degraded"), ContainSubstring("outside-db")))
	Expect(everything()).To(And(discreet, ContainSubstring("app:(hidden)@db")))
})
