package relocate_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/relocate"
)

const blue = "team-blue"

// moved checks a fixture, and that relocating the result changes nothing. It returns the warnings.
func moved(fixture string, opts relocate.Options) []string {
	GinkgoHelper()
	input := written(fixture, opts.From, opts.From, opts.To)

	result := relocate.Relocate(input, opts)

	Expect(result.Objects).To(BeComparableTo(written(fixture, opts.To, opts.From, opts.To)))
	Expect(input).To(BeComparableTo(written(fixture, opts.From, opts.From, opts.To)), "the input must not change")
	Expect(relocate.Relocate(result.Objects, opts).Objects).To(BeComparableTo(result.Objects), "a second pass must change nothing")
	var warnings []string
	for _, warning := range result.Warnings {
		warnings = append(warnings, warning.String())
	}
	return warnings
}

func from(namespace string) relocate.Options {
	return relocate.Options{From: namespace, To: blue}
}

func pinning(opts relocate.Options, kind, name, namespace string) relocate.Options {
	opts.Pinned = func(id manifest.ID) (string, bool) { return namespace, id.Kind == kind && id.Name == name }
	return opts
}

func secret(value []byte) string {
	return namespaced("v1", "Secret", "data: {value: "+base64.StdEncoding.EncodeToString(value)+"}")
}

var _ = Describe("Relocate", func() {
	// The second is also the name of the agent's objects, and the third is the cluster's own.
	for _, namespace := range []string{"tide-system", "tide", "kube-system"} {
		for _, rule := range rules {
			It("judges "+rule.name+" in "+namespace, func() { moved(agent+rule.fixture, from(namespace)) })
		}
	}

	DescribeTable("leaves kube-system where it is the cluster's that is meant",
		func(fixture string) { moved(agent+fixture, from("kube-system")) },
		Entry("the auth-reader binding", binding("@STAY", "extension-apiserver-authentication-reader", "[{kind: ServiceAccount, name: tide, namespace: @MOVE}]")),
		Entry("the first of two exemptions", webhook(exempting("[@STAY, @MOVE]"))),
		Entry("the first of two in a flag", container(`args: ["--exempt-namespaces=@STAY,@MOVE", --skip-ns=@STAY, --skip-ns=@MOVE]`)),
		Entry("a list of system namespaces", webhook(exempting("[@STAY, kube-public]"))),
		Entry("an exempting flag", container("args: [--ignore-namespace=@STAY]")),
		Entry("a flag for somebody else's namespace", container("args: [--dns-namespace=@STAY]")),
		Entry("a triple that is a pattern", file("skip: '[*,@STAY,*] [Service,@MOVE,tide-hook]'")),
		Entry("a Role for the cluster's DNS, and that Service's name", role("@STAY", "[{resources: [services], resourceNames: [kube-dns]}]")+
			binding("@STAY", "reader", "[{kind: ServiceAccount, name: tide, namespace: @MOVE}]")+container("args: [kube-dns.@STAY.svc]")),
		Entry("egress to DNS by port", egress("ports: [{port: 53}], to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: @STAY}}}]")),
		Entry("egress to DNS by label", egress("to: [{namespaceSelector: {matchLabels: {name: @STAY}}, podSelector: {matchLabels: {k8s-app: kube-dns}}}]")),
		Entry("a monitor of the cluster's Pods", monitor("@STAY", "dns")+
			object("v1", "Service", "metadata: {name: dns, namespace: @STAY, labels: {app: dns}}\nspec: {selector: {k8s-app: kube-dns}}")),
	)

	It("moves a Role for an object of the set's that is named like the cluster's", func() {
		moved(object("v1", "ConfigMap", "metadata: {name: coredns, namespace: @MOVE}")+
			role("@MOVE", "[{resources: [configmaps], resourceNames: [coredns]}]"), from("kube-system"))
	})

	It("warns of a Role for both the cluster's objects and the agent's", func() {
		warnings := moved(role("@MOVE", "[{resources: [services], resourceNames: [kube-dns]}, {resources: [leases]}]")+
			container("args: [kube-dns.@STAY.svc]"), from("kube-system"))
		Expect(warnings).To(ConsistOf(HavePrefix("Role team-blue/reader: metadata.namespace: moved, but some of its rules")))
	})

	It("moves the patterns among triples that name the set's objects", func() {
		Expect(moved(agent+file("skip: '[*/*,@MOVE,*] [Pod,@MOVE,tide-*] [Secret,@MOVE,@STAY] [Service,@MOVE,tide-hook]'"), from("sea"))).To(BeEmpty())
	})

	DescribeTable("lists the objects that it relocated",
		func(fixture string, want ...string) {
			result := relocate.Relocate(written(strings.ReplaceAll(agent, "@MOVE", "@TO")+fixture, "sea", "sea", blue), from("sea"))
			var kinds []string
			for _, id := range result.Relocated {
				kinds = append(kinds, id.Kind)
			}
			Expect(kinds).To(ConsistOf(want))
		},
		Entry("by their own namespace", namespaced("v1", "Secret", ""), "Secret"),
		Entry("by name", object("v1", "Namespace", "metadata: {name: @MOVE}"), "Namespace"),
		Entry("by a reference", conversion("@MOVE"), "CustomResourceDefinition"),
		Entry("by text", webhook(`clientConfig: {url: "https://tide-hook.@MOVE.svc"}`), "ValidatingWebhookConfiguration"),
		Entry("but not one whose namespace was absent", object("v1", "Secret", "metadata: {name: a, labels: {app: @STAY}}")),
	)

	DescribeTable("in a chart that was rendered for the destination",
		func(fixture string) { moved(strings.ReplaceAll(agent, "@MOVE", "@TO")+fixture, from("kube-system")) },
		Entry("repairs a CRD", conversion("@MOVE")),
		Entry("moves what is hard-coded", container("args: [--namespace=@MOVE, --hook=tide-hook.@MOVE.svc]")),
		Entry("leaves the auth-reader binding", binding("@STAY", "extension-apiserver-authentication-reader", "[{kind: ServiceAccount, name: tide, namespace: @TO}]")),
		Entry("leaves a deliberate grant, and the flag that uses it", rbac("Role", "metadata: {name: lead, namespace: @STAY}")+
			binding("@STAY", "lead", "[{kind: ServiceAccount, name: tide, namespace: @TO}]")+container("args: [--leader-election-namespace=@STAY]")),
		Entry("leaves an exemption beside the destination", webhook(exempting("[@STAY, @TO]"))),
		Entry("leaves an exemption of a templated webhook", webhook("clientConfig: {service: {name: tide-hook, namespace: @TO}}, "+exempting("[@STAY]"))),
		Entry("does not overwrite a twin", object("v1", "ConfigMap", "metadata: {name: tide-config, namespace: @STAY}")),
	)

	DescribeTable("fills in and strips namespaces",
		func(source string) {
			const set = `[{apiVersion: v1, kind: ConfigMap, metadata: {name: a%1}}, {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: b%2}},
  {apiVersion: sea.example/v1, kind: Wave, metadata: {name: c%2}}]` + "\n---\n"
			crd := written(conversion(blue), "", "sea", "")
			input := decode(strings.NewReplacer("%1", "", "%2", ", namespace: stray").Replace(set))
			want := decode(strings.NewReplacer("%1", ", namespace: "+blue, "%2", "").Replace(set))

			Expect(relocate.Relocate(append(input, crd...), from(source)).Objects).To(BeComparableTo(append(want, crd...)))
		},
		Entry("on a move", "tide-system"), Entry("without a source", ""), Entry("when the source is the destination", blue),
	)

	It("edits the text in a Secret's data", func() {
		result := relocate.Relocate(written(agent+secret([]byte("url: tide-hook.sea.svc\nuser: sea\n")), "sea", "", ""), from("sea"))
		Expect(result.Objects).To(BeComparableTo(written(agent+secret([]byte("url: tide-hook.team-blue.svc\nuser: sea\n")), blue, "", "")))
	})

	It("quotes a namespace that embedded YAML would read as a number", func() {
		result := relocate.Relocate(written(file("namespace: @MOVE"), "sea", "", ""), relocate.Options{From: "sea", To: "42"})
		Expect(result.Objects[0].Object["data"]).To(HaveKeyWithValue("file", "namespace: \"42\"\n"))
	})

	Describe("with a pinned object", func() {
		DescribeTable("makes references follow it",
			func(source, written string) {
				set := func(home, pin string) string {
					return object("v1", "Service", "metadata: {name: hook, namespace: "+pin+"}") +
						object("v1", "ConfigMap", "metadata: {name: hook, namespace: "+home+"}\ndata: {url: hook."+pin+".svc, service: "+pin+"/hook, configMap: "+home+"/hook}") +
						webhook("clientConfig: {service: {name: hook, namespace: "+pin+"}}")
				}
				result := relocate.Relocate(decode(set(written, written)), pinning(from(source), "Service", "hook", "edge"))
				Expect(result.Objects).To(BeComparableTo(decode(set(blue, "edge"))))
			},
			Entry("from the source", "sea", "sea"), Entry("from the destination", "", blue),
		)

		DescribeTable("makes a namespace follow the name beside it",
			func(settings string) {
				set := func(home, pin string) string {
					return object("v1", "Service", "metadata: {name: hook, namespace: "+pin+"}") +
						strings.NewReplacer("@MOVE", home, "@PIN", pin).Replace(container(settings))
				}
				for source, written := range map[string]string{"sea": "sea", "": blue} {
					result := relocate.Relocate(decode(set(written, written)), pinning(from(source), "Service", "hook", "edge"))
					Expect(result.Objects).To(BeComparableTo(decode(set(blue, "edge"))))
				}
			},
			Entry("in flags", "args: [--service-name=hook, --service-namespace=@PIN, --namespace=@MOVE, --secret-name=hook, --secret-namespace=@MOVE]"),
			Entry("in flags with separate values", "args: [--webhook-service, hook, --webhook-service-namespace, @PIN]"),
			Entry("in variables", "env: [{name: PEER_NAMESPACE, value: @PIN}, {name: PEER_NAME, value: hook}, {name: POD_NAMESPACE, value: @MOVE}]"),
			Entry("in fields", "serviceName: hook, serviceNamespace: @PIN, other-service-name: hook, other-service-namespace: @PIN"),
		)

		It("keeps a binding with its Role, and its subject with the agent", func() {
			set := func(namespace, subject string) string {
				return agent + rbac("Role", "metadata: {name: lead, namespace: "+namespace+"}") + binding(namespace, "lead", "[{kind: ServiceAccount, name: tide"+subject+"}]")
			}
			result := relocate.Relocate(written(set("sea", ""), "sea", "", ""), pinning(from("sea"), "Role", "lead", "edge"))
			Expect(result.Objects).To(BeComparableTo(written(set("edge", ", namespace: "+blue), blue, "", "")))
		})

		It("warns of Pods that it leaves without their ConfigMap", func() {
			result := relocate.Relocate(written(agent, "sea", "", ""), pinning(from("sea"), "ConfigMap", "tide-config", "sea"))
			Expect(result.Warnings).To(ConsistOf(HaveField("String()", HavePrefix("Deployment team-blue/tide: spec: its Pods need the ConfigMap tide-config, which is in sea"))))
		})
	})

	DescribeTable("warns once, with object and path",
		func(fixture, want string) {
			Expect(moved(agent, from("sea"))).To(BeEmpty(), "the baseline must be free of doubt")
			Expect(moved(agent+fixture, from("sea"))).To(ConsistOf(HavePrefix(want)))
		},
		Entry("of another's account", subjects("[{kind: ServiceAccount, name: spy, namespace: @STAY}]"),
			"ClusterRoleBinding tide: subjects[0].namespace: still names sea, because the set has no ServiceAccount spy"),
		Entry("of another's Service", file("db:\n  a.url: db.@STAY.svc"), `ConfigMap team-blue/other: data.file.db["a.url"]: still names sea`),
		Entry("of a flag that may mean another namespace", container("args: [--target-namespace=@MOVE]"),
			"Pod team-blue/other: spec.containers[0].args[0]: changed to team-blue"),
		Entry("of a target that the agent can still reach", container("args: [--target-namespace=@STAY]")+subjects("[{kind: ServiceAccount, name: tide, namespace: @MOVE}]"),
			"Pod team-blue/other: spec.containers[0].args[0]: still names sea"),
		Entry("of a path", container("args: [--state=/var/lib/@STAY/db]"), "Pod team-blue/other: spec.containers[0].args[0]: still contains sea"),
		Entry("of a compound word", object("networking.k8s.io/v1", "Ingress", "metadata: {name: a, namespace: @MOVE, annotations: {chain: @STAY-auth@crd}}"),
			"Ingress team-blue/a: metadata.annotations.chain: still contains sea"),
		Entry("of a parameter", object("storage.k8s.io/v1", "StorageClass", "metadata: {name: a}\nparameters: {poolID: @STAY}"),
			"StorageClass a: parameters.poolID: still contains sea"),
		Entry("of a key", file("namespaces:\n  @STAY: {}"), "ConfigMap team-blue/other: data.file.namespaces.sea: still names sea, because keys"),
		Entry("of namespaces selected by another label", webhook("namespaceSelector: {matchLabels: {team: @STAY}}"),
			"ValidatingWebhookConfiguration tide: webhooks[0].namespaceSelector.matchLabels.team: still selects"),
		Entry("of a selector of a label that is said to be a namespace", webhook("objectSelector: {matchLabels: {home-ns: @STAY}}"),
			"ValidatingWebhookConfiguration tide: webhooks[0].objectSelector.matchLabels.home-ns: still names sea"),
		Entry("of a private syntax", file("[Pod,@STAY,*] [Job,@STAY,*]"), "ConfigMap team-blue/other: data.file: still contains sea"),
		Entry("of a label that is said to be a namespace", namespaced("batch/v1", "Job", "spec: {template: {metadata: {labels: {home-ns: @STAY}}}}"),
			"Job team-blue/other: spec.template.metadata.labels.home-ns: still names sea"),
		Entry("of a binding without its Role", binding("@MOVE", "absent", "[]"), "RoleBinding team-blue/grant: metadata.namespace: moved, but its Role"),
		Entry("of an unknown kind", object("sea.example/v1", "ClusterBuoy", "metadata: {name: a}"), "ClusterBuoy a: metadata.namespace: the kind"),
		Entry("of a third namespace", webhook("clientConfig: {service: {name: tide-hook, namespace: system}}"),
			"ValidatingWebhookConfiguration tide: webhooks[0].clientConfig.service.namespace: names system"),
		Entry("of a document that it cannot edit", file(`{"namespace": "se\u0061", "name": "@STAY"}`), "ConfigMap team-blue/other: data.file: holds a document"),
	)

	DescribeTable("warns of a name or label that was built from the namespace",
		func(namespace, built string) {
			fixture := rbac("ClusterRole", "metadata: {name: @NAME}") +
				rbac("ClusterRoleBinding", "metadata: {name: grant, labels: {instance: @NAME, @NAME: 'yes', app: tide}}\nroleRef: {kind: ClusterRole, name: @NAME}") +
				namespaced("v1", "Service", "spec: {selector: {instance: @NAME}}") +
				webhook("objectSelector: {matchExpressions: [{key: instance, operator: In, values: [@NAME]}]}") + container("args: [--role=@NAME]")
			Expect(moved(agent+strings.ReplaceAll(fixture, "@NAME", "tide-reader"), from(namespace))).To(BeEmpty(), "the baseline must be free of doubt")

			result := relocate.Relocate(written(agent+strings.ReplaceAll(fixture, "@NAME", built), namespace, namespace, blue), from(namespace))

			Expect(result.Warnings).To(HaveEach(HaveField("Message", ContainSubstring("still contains "+namespace))))
			Expect(result.Warnings).To(HaveExactElements(
				HaveField("Path", "metadata.name"), HaveField("Path", "metadata.labels.instance"), HaveField("Path", "metadata.labels."+built),
				HaveField("Path", "roleRef.name"), HaveField("Path", "spec.selector.instance"),
				HaveField("Path", HaveSuffix("values[0]")), HaveField("Path", HaveSuffix("args[0]"))))
		},
		Entry(nil, "sea", "tide-sea"), Entry(nil, "tide-system", "tide-system-reader"), Entry(nil, "kube-system", "tide-kube-system"),
		Entry("although the product has that name", "tide", "tide-tide-reader"),
		Entry("although it is a common word", "default", "tide-default"),
	)

	It("warns of a namespaced object's name too, and of a reference to it", func() {
		Expect(moved(agent+object("v1", "Secret", "metadata: {name: @STAY-key, namespace: @MOVE}")+container("envFrom: [{secretRef: {name: @STAY-key}}]"), from("sea"))).To(
			ConsistOf(HavePrefix("Secret team-blue/sea-key: metadata.name: the name sea-key still contains sea"), ContainSubstring("secretRef.name")))
	})

	It("does not warn of a product's name in paths and longer words", func() {
		Expect(moved(agent+container("args: [/var/lib/@STAY/db, --id=@STAY-leader, @STAY.example/enabled]"), from("tide"))).To(BeEmpty())
	})

	It("does not warn of a product's name in a dashboard's queries", func() {
		dashboard := object("v1", "ConfigMap", `metadata: {name: @STAY-board, namespace: @MOVE}
data: {query: 'rate(@STAY_bytes_total{container="@STAY",namespace="@MOVE"})'}`)
		Expect(moved(agent+dashboard, from("sea"))).To(ConsistOf(HavePrefix("ConfigMap team-blue/sea-board: metadata.name:")))
	})

	It("warns of a certificate for the old name", func() {
		public, private, err := ed25519.GenerateKey(rand.Reader)
		Expect(err).NotTo(HaveOccurred())
		template := &x509.Certificate{DNSNames: []string{"tide-hook", "tide-hook.sea.svc"}}
		der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
		Expect(err).NotTo(HaveOccurred())

		warnings := moved(agent+secret(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), from("sea"))

		Expect(warnings).To(ConsistOf(ContainSubstring("clients of tide-hook.team-blue.svc will refuse it")))
	})
})
