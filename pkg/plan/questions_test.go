package plan_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/plan"
)

// telling is a chart with a ConfigMap that holds the value of an expression.
func telling(expression string) *scene {
	return newScene().with(versioned("1.0.0", deployment, `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"told"},"data":{"told":"{{ `+expression+` }}"}}`))
}

var _ = Describe("A chart's question", func() {
	const lookup = `(lookup "v1" "ConfigMap" "agent-system" "settings")`

	DescribeTable("gets the cluster's answer", func(expression, want string) {
		s := telling(expression).having(settings, `{"apiVersion":"apiregistration.k8s.io/v1","kind":"APIService","metadata":{"name":"v1.present.test"}}`,
			`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b","namespace":"agent-system"},"data":{"next":"end"}}`,
			`{"apiVersion":"apps/v1","kind":"DaemonSet","metadata":{"name":"node","namespace":"agent-system"}}`)
		s.unserved = []string{"absent.test/v1/Monitor", "apps/v1beta2/DaemonSet"}
		Expect(s.run().body("ConfigMap")).To(ContainSubstring(`"told":"` + want + `"`))
		Expect(console(s)).To(HavePrefix("Available: "))
		Expect(s.work(lookWork)).To(BeNil())
	},
		Entry(nil, `.Capabilities.APIVersions.Has "present.test/v1/Monitor"`, "true"),
		Entry(nil, `.Capabilities.APIVersions.Has "absent.test/v1/Monitor"`, "false"),
		Entry(nil, `.Capabilities.APIVersions.Has "present.test/v1"`, "true"),
		Entry(nil, `.Capabilities.APIVersions.Has "absent.test/v1"`, "false"),
		Entry(nil, `len (lookup "v1" "ConfigMap" "agent-system" "absent")`, "0"),
		Entry("also for one object under two versions", `len (or (lookup "present.test/v1" "Monitor" "agent-system" "m") (lookup "present.test/v2" "Monitor" "agent-system" "m"))`, "0"),
		Entry("of which the cluster lacks the first", `(or (lookup "apps/v1beta2" "DaemonSet" "agent-system" "node") (lookup "apps/v1" "DaemonSet" "agent-system" "node")).apiVersion`, "apps/v1"),
		Entry("of which the cluster lacks the second", `(or (lookup "apps/v1" "DaemonSet" "agent-system" "node") (lookup "apps/v1beta2" "DaemonSet" "agent-system" "node")).apiVersion`, "apps/v1"),
		Entry("although the chart fails without it", `required "no settings" `+lookup+`.data.a`, "b"),
		Entry("also when it follows from another", `(lookup "v1" "ConfigMap" "agent-system" `+lookup+`.data.a).data.next`, "end"),
	)

	It("is asked again for a change or a retry, and not at rest", func() {
		s := telling(lookup + ".data.a").having(settings).run()
		Expect(s.having(strings.Replace(settings, `"b"`, `"c"`, 1)).after(time.Hour).tally()).To(BeEmpty())

		s.MCA.Annotations[plan.RetryAnnotation] = "1"
		Expect(s.run().body("ConfigMap")).To(ContainSubstring(`"told":"c"`))

		s.having(settings).configured(home).Configs[place].Spec.ProxyConfig.HTTPProxy = "http://proxy.test"
		Expect(s.run().body("ConfigMap")).To(ContainSubstring(`"told":"b"`))
	})

	It("heals a chart that fails until the user has created what it looks for", func() {
		s := telling(`required "create the settings" ` + lookup + `.data`).run()
		Expect(console(s)).To(And(HavePrefix("Degraded: "), ContainSubstring("create the settings")))
		Expect(console(s.having(settings).run())).To(HavePrefix("Available: "))
	})

	It("does not have the addon's own Secret dropped because it is there", func() {
		once := `{{ if not (lookup "v1" "Secret" .Release.Namespace "login") }}` + login + `{{ end }}`
		s := newScene().with(versioned("1.0.0", deployment, once)).having(annotated(storedLogin, marked)).run()
		Expect(s.with(versioned("2.0.0", tagged("2"), once)).run().body("Secret")).To(ContainSubstring("opensesame"))
	})
})

var _ = Describe("A generated certificate", func() {
	const issued = `{{ $key := genPrivateKey "ecdsa" }}{{ $ca := genCAWithKey "ca" 3650 $key }}{{ $leaf := genSignedCertWithKey "agent" nil (list "agent") 90 $ca $key }}
{{ $old := (lookup "v1" "Secret" .Release.Namespace "tls").data | default dict }}
{"apiVersion":"v1","kind":"Secret","metadata":{"name":"tls","namespace":"agent-system"},"data":{
	"ca":"{{ $old.ca | default (b64enc $ca.Cert) }}","leaf":"{{ $old.leaf | default (b64enc $leaf.Cert) }}"}}`

	It("is renewed in time under the same CA, with no hook, even by a chart that reads it back", func() {
		s := newScene()
		s.now = time.Now() // A chart's certificates start from the real time.
		first := manifests(s.with(versioned("1.0.0", deployment, issued)).run().body("Secret")).Manifests[0]
		s.having(s.body("Secret")).with(versioned("2.0.0", tagged("2"), issued, hook("migrate", "pre-upgrade", 0, ""))).run()
		Expect(s.next().RecheckAt).To(BeTemporally("~", s.now.AddDate(0, 0, 60), time.Hour))

		s.started = nil
		renewed := manifests(s.after(61 * 24 * time.Hour).body("Secret")).Manifests[0]
		data := first.Object["data"].(map[string]any)
		Expect(renewed.Object["data"]).To(And(HaveKeyWithValue("ca", data["ca"]), HaveKeyWithValue("leaf", Not(Equal(data["leaf"])))))
		Expect(s.started).To(BeEmpty())
		Expect(console(s.after(40 * 24 * time.Hour))).To(And(HavePrefix("Available: "), Not(ContainSubstring("expire"))))
	})
})
