package packaging_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/berth-addon/berth/pkg/manifest"
)

const everything = `
replicas: 2
addons: {greeter: {definition: {source: {chart: oci://registry.test/greeter, version: 1.0.0}}}}
helmCredentialsSecret: logins
viewers: [{kind: Group, name: ops}]
metrics: {enabled: true, serviceMonitor: {enabled: true}, prometheusRule: {enabled: true}}
`

func pod(valuesYAML string) corev1.PodTemplateSpec {
	GinkgoHelper()
	return only[appsv1.Deployment](release(valuesYAML), "Deployment").Spec.Template
}

func manager(valuesYAML string) corev1.Container {
	GinkgoHelper()
	return pod(valuesYAML).Spec.Containers[0]
}

var _ = Describe("The manager's chart", func() {
	It("stays in the release's namespace", func() {
		all := release(everything)
		for _, object := range all {
			want := "hub-tools"
			if strings.HasPrefix(object.GetKind(), "Cluster") {
				want = ""
			}
			Expect(object.GetNamespace()).To(Equal(want), "%s", manifest.IDOf(object))
		}
		Expect(pod("").Spec.ServiceAccountName).To(Equal(only[corev1.ServiceAccount](all, "ServiceAccount").Name))
	})

	It("meets the restricted Pod security profile without fixing a user", func() {
		spec := pod(everything).Spec
		Expect(spec.SecurityContext).To(Equal(&corev1.PodSecurityContext{
			RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		}))
		Expect(spec.Containers).To(HaveExactElements(HaveField("SecurityContext", &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
			Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		})))
		Expect([]bool{spec.HostNetwork, spec.HostPID, spec.HostIPC}).To(HaveEach(BeFalse()))
		Expect(spec.Volumes).To(HaveEach(HaveField("HostPath", BeNil())))
	})

	It("serves VolSync by default, under its predecessor's lease and with metrics off", func() {
		container := manager("")
		Expect(container.Command).To(BeEmpty())
		Expect(container.Args).To(HaveExactElements("controller", "--addon=volsync", "--health-probe-bind-address=:8081",
			"--leader-election-id=volsync-addon-controller-lock", "--zap-log-level=info"))
		Expect(container.Env).To(ContainElements(
			And(HaveField("Name", "POD_NAME"), HaveField("ValueFrom.FieldRef.FieldPath", "metadata.name")),
			And(HaveField("Name", "POD_NAMESPACE"), HaveField("ValueFrom.FieldRef.FieldPath", "metadata.namespace")),
		))
	})

	It("turns values into flags", func() {
		Expect(manager(`{workers: 8, kubeAPI: {qps: 1000000, burst: 70}, sweepImage: "r.test/s:1", volsync: {chartsDir: /charts},
			leaderElection: {id: mine, retryPeriod: 2s}, extraArgs: [--zap-devel]}`).Args).To(ContainElements(
			"--workers=8", "--kube-api-qps=1000000", "--kube-api-burst=70", "--sweep-image=r.test/s:1", "--charts-dir=/charts",
			"--leader-election-id=mine", "--leader-election-retry-period=2s", "--zap-devel"))
	})

	It("passes on the leftovers that the hub's owner names", func() {
		Expect(manager(`cleanup: {leftovers: [{kind: ConfigMap, name: ca}, {group: networking.k8s.io, kind: NetworkPolicy, name: "default-*"}]}`).Args).To(
			ContainElements("--cleanup-leftover=/ConfigMap/ca", "--cleanup-leftover=networking.k8s.io/NetworkPolicy/default-*"))
	})

	It("names the image by tag or by digest", func() {
		digest := "sha256:" + strings.Repeat("ab", 32)
		Expect(manager("").Image).To(MatchRegexp(`^ghcr\.io/berth-addon/berth:v\d`))
		Expect(manager("image: {repository: r.test/b, tag: v9}").Image).To(Equal("r.test/b:v9"))
		Expect(manager("image: {repository: r.test/b, tag: v9, digest: '" + digest + "'}").Image).To(Equal("r.test/b@" + digest))
	})

	It("places the Pod and mounts what it is given", func() {
		spec := pod(`{nodeSelector: {tier: "1"}, tolerations: [{operator: Exists}], priorityClassName: high, imagePullSecrets: [{name: pull}],
			extraVolumes: [{name: charts, configMap: {name: c}}], extraVolumeMounts: [{name: charts, mountPath: /charts}],
			extraEnv: [{name: HTTPS_PROXY, value: "http://proxy.test"}], helmCredentialsSecret: logins}`).Spec
		Expect(spec).To(And(HaveField("NodeSelector", HaveKeyWithValue("tier", "1")), HaveField("Tolerations", HaveLen(1)),
			HaveField("PriorityClassName", "high"), HaveField("ImagePullSecrets", HaveLen(1))))
		Expect(spec.Volumes).To(ContainElements(HaveField("Name", "charts"),
			And(HaveField("Name", "helm-credentials"), HaveField("Secret.SecretName", "logins"))))
		Expect(spec.Containers[0].VolumeMounts).To(ContainElements(HaveField("MountPath", "/charts"), HaveField("MountPath", "/etc/berth/helm")))
		Expect(spec.Containers[0].Env).To(ContainElements(HaveField("Name", "HTTPS_PROXY"),
			corev1.EnvVar{Name: "HELM_REGISTRY_CONFIG", Value: "/etc/berth/helm/.dockerconfigjson"},
			corev1.EnvVar{Name: "HELM_REPOSITORY_CONFIG", Value: "/etc/berth/helm/repositories.yaml"}))
	})

	It("protects two replicas from one drain, and never blocks the drain of one", func() {
		all := release("{replicas: 2, podLabels: {app.kubernetes.io/name: other}}")
		deployment := only[appsv1.Deployment](all, "Deployment")
		Expect(deployment.Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
		Expect(deployment.Spec.Template.Labels).To(HaveKeyWithValue("app.kubernetes.io/name", "berth"))
		Expect(only[policyv1.PodDisruptionBudget](all, "PodDisruptionBudget").Spec.Selector).To(Equal(deployment.Spec.Selector))
		Expect(release("")).NotTo(ContainElement(HaveField("GetKind()", "PodDisruptionBudget")))
	})
})

var _ = DescribeTable("The manager's chart refuses",
	func(valuesYAML, want string) {
		_, err := template(valuesYAML)
		Expect(err).To(MatchError(ContainSubstring(want)))
	},
	Entry("a misspelt key", "replica: 2", "replica"),
	Entry("a value of the wrong type", "metrics: {enabled: 'no'}", "enabled"),
	Entry("metrics on the probes' port", "metrics: {port: 8081}", "port"),
	Entry("a monitor without metrics", "metrics: {serviceMonitor: {enabled: true}}", "metrics.enabled=true"),
	Entry("nothing to serve", "volsync: {enabled: false}", "no addon to serve"),
	Entry("an addon's name that is a path", "addons: {../x: {definition: {source: {chart: /x}}}}", "../x"),
	Entry("a second volsync", "addons: {volsync: {definition: {source: {chart: /x}}}}", "volsync.enabled=false"),
	Entry("a definition with another name", "addons: {a: {definition: {name: b, source: {chart: /x}}}}", "is named b"),
	Entry("a definition without a source", "addons: {a: {definition: {displayName: A}}}", "needs a source"),
	Entry("a source that is only text", "addons: {a: {definition: {source: /x}}}", "needs a source"),
	Entry("a chart beside the definition's file", "addons: {a: {definition: {source: {chart: ./chart}}}}", `"./chart", which the manager's Pod cannot reach`),
	Entry("manifests beside it", "addons: {a: {definition: {source: {manifests: deploy}}}}", "cannot reach"),
	Entry("a definition that is not YAML", "addons: {a: {definition: 'a: ['}}", "not a YAML mapping"),
)
