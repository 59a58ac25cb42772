package render_test

import (
	"cmp"
	"encoding/pem"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/util/cert"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/render"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: agent, namespace: team-blue}
spec:
  template:
    spec:
      nodeSelector: {kubernetes.io/os: linux, disk: hdd}
      tolerations: [{key: own, operator: Exists}]
      initContainers: [{name: init, image: busybox}]
      containers:
      - name: manager
        image: quay.io/team/agent:1
        env: [{name: HTTP_PROXY, valueFrom: {secretKeyRef: {name: a, key: b}}}]
        resources: {limits: {memory: 1Gi}}`

const cronJob = `{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly, namespace: team-blue},
  spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: run, image: tool}]}}}}}}`

const inCluster = "$(KUBERNETES_SERVICE_HOST),localhost,127.0.0.1,kubernetes.default,.svc,.cluster.local"

func configured(settings render.Workloads) (corev1.PodSpec, render.Output) {
	GinkgoHelper()
	in := fromManifests(deployment, cronJob)
	in.Workloads = settings
	out := rendered(in)
	return typed[appsv1.Deployment](out.Objects[0]).Spec.Template.Spec, out
}

func list(name corev1.ResourceName, amount string) corev1.ResourceList {
	return corev1.ResourceList{name: resource.MustParse(amount)}
}

func sized(id string, requests, limits corev1.ResourceList) []addonv1.ContainerResourceRequirements {
	return []addonv1.ContainerResourceRequirements{{ContainerID: id, Resources: corev1.ResourceRequirements{Requests: requests, Limits: limits}}}
}

func tolerating(tolerations ...corev1.Toleration) render.Workloads {
	return render.Workloads{NodePlacement: &addonv1.NodePlacement{Tolerations: tolerations}}
}

func selecting(key, value string) render.Workloads {
	return render.Workloads{NodePlacement: &addonv1.NodePlacement{NodeSelector: map[string]string{key: value}}}
}

func newBundle() []byte {
	GinkgoHelper()
	bundle, _, err := cert.GenerateSelfSignedCertKey("proxy.example", nil, nil)
	Expect(err).NotTo(HaveOccurred())
	return bundle
}

var _ = Describe("Workload settings", func() {
	It("change nothing when there are none", func() {
		_, out := configured(render.Workloads{NodePlacement: &addonv1.NodePlacement{}})
		for i, written := range fromManifests(deployment, cronJob).Content.Manifests {
			Expect(out.Objects[i].Object).To(Equal(written.Object))
		}
		Expect(out.Notices).To(BeEmpty())
	})

	It("add to the placement of every workload", func() {
		own, added := corev1.Toleration{Key: "own", Operator: "Exists"}, corev1.Toleration{Key: "infra", Value: "a"}
		settings := tolerating(own, added)
		settings.NodePlacement.NodeSelector = map[string]string{"disk": "ssd"}
		pod, out := configured(settings)
		Expect(pod.NodeSelector).To(Equal(map[string]string{"kubernetes.io/os": "linux", "disk": "ssd"}))
		Expect(pod.Tolerations).To(HaveExactElements(own, added))
		Expect(typed[batchv1.CronJob](out.Objects[1]).Spec.JobTemplate.Spec.Template.Spec.NodeSelector).To(HaveKeyWithValue("disk", "ssd"))
	})

	It("replace a container's resources with the last match, and report an ID that matches nothing", func() {
		resources := sized("*:*:*", list("cpu", "1"), nil)
		resources = append(resources, sized("deployments:ag*:manager", list("cpu", "2"), nil)...)
		resources = append(resources, sized("daemonsets:agent:manager", list("cpu", "3"), nil)...)
		pod, out := configured(render.Workloads{Resources: resources})
		Expect(pod.InitContainers[0].Resources).To(BeComparableTo(resources[0].Resources))
		Expect(pod.Containers[0].Resources).To(BeComparableTo(resources[1].Resources))
		Expect(out.Notices).To(ConsistOf(ContainSubstring("daemonsets:agent:manager")))
	})

	It("set the proxy in both letter cases, over the chart's", func() {
		pod, _ := configured(render.Workloads{Proxy: addonv1.ProxyConfig{HTTPProxy: "http://u:a$$@proxy:3128", NoProxy: "$(a)"}})
		Expect(pod.Containers[0].Env).To(Equal([]corev1.EnvVar{
			{Name: "HTTP_PROXY", Value: "http://u:a$$$$@proxy:3128"}, {Name: "http_proxy", Value: "http://u:a$$$$@proxy:3128"},
			{Name: "NO_PROXY", Value: "$$(a)," + inCluster}, {Name: "no_proxy", Value: "$$(a)," + inCluster},
		}))
	})

	DescribeTable("exempt the cluster from the proxy", func(proxy, noProxy, own, want string) {
		in := fromManifests("{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, " + own + "}]}}")
		in.Workloads.Proxy = addonv1.ProxyConfig{HTTPSProxy: proxy, NoProxy: noProxy}
		Expect(typed[corev1.Pod](rendered(in).Objects[0]).Spec.Containers[0].Env).To(
			ContainElements(corev1.EnvVar{Name: "NO_PROXY", Value: want}, corev1.EnvVar{Name: "no_proxy", Value: want}))
	},
		Entry("when nothing else is", "http://p", "", "", inCluster),
		Entry("after the chart's list", "http://p", "", "env: [{name: no_proxy, value: db}]", "db,"+inCluster),
		Entry("after the owner's, which replaces the chart's", "http://p", "git", "env: [{name: NO_PROXY, value: db}]", "git,"+inCluster),
		Entry("after a list in a Secret", "http://p", "", "env: [{name: NO_PROXY, valueFrom: {secretKeyRef: {name: a, key: b}}}]", "$(CHART_NO_PROXY),"+inCluster),
		Entry("after one that may be in envFrom", "http://p", "", "envFrom: [{secretRef: {name: a}}]", "$(NO_PROXY),$(no_proxy),"+inCluster),
		Entry("only once", "http://p", "", "env: [{name: NO_PROXY, value: '"+inCluster+"'}]", inCluster),
		Entry("unless every host is", "http://p", "*", "", "*"),
		Entry("unless there is no proxy", "", "git", "", "git"),
	)

	It("mount the proxy's CA bundle beside the system's roots, and restart Pods when it changes", func() {
		bundle := newBundle()
		pod, out := configured(render.Workloads{Proxy: addonv1.ProxyConfig{CABundle: bundle}})
		Expect(data(out, pod.Volumes[0].ConfigMap.Name)).To(ConsistOf(string(bundle)))
		mount := pod.Containers[0].VolumeMounts[0]
		Expect(mount.Name).To(Equal(pod.Volumes[0].Name))
		Expect(pod.Containers[0].Env).To(ContainElement(And(HaveField("Name", "SSL_CERT_DIR"),
			HaveField("Value", And(HavePrefix("/etc/ssl/certs:"), HaveSuffix(":"+mount.MountPath))))))

		changed, _ := configured(render.Workloads{Proxy: addonv1.ProxyConfig{CABundle: newBundle()}})
		Expect(changed).NotTo(Equal(pod))
	})

	It("are reported when there is no workload", func() {
		in := fromManifests(configMap("a", "k: v"))
		in.Workloads = selecting("disk", "ssd")
		Expect(rendered(in).Notices).To(ConsistOf(ContainSubstring("no workload")))
	})

	DescribeTable("are refused on the hub", func(settings render.Workloads, message string) {
		in := fromManifests(deployment)
		in.Workloads = settings
		Expect(failure(in)).To(MatchError(ContainSubstring(message)))
	},
		Entry(nil, selecting("a b", "c"), "nodeSelector"),
		Entry(nil, selecting("a", "b c"), "nodeSelector"),
		Entry(nil, tolerating(corev1.Toleration{Key: "a", Operator: "Exists", Value: "b"}), "takes no value"),
		Entry(nil, tolerating(corev1.Toleration{Key: "a", Operator: "exists"}), "Equal or Exists"),
		Entry(nil, tolerating(corev1.Toleration{Value: "b"}), "empty key"),
		Entry(nil, tolerating(corev1.Toleration{Key: "a", Effect: "Never"}), "the effect must be"),
		Entry(nil, tolerating(corev1.Toleration{Key: "a", TolerationSeconds: new(int64(1))}), "NoExecute"),
		Entry(nil, render.Workloads{Resources: sized("*:*:*", list("cpu", "2"), list("cpu", "1"))}, "request of 2, above its limit of 1"),
		Entry(nil, render.Workloads{Resources: sized("*:*:*", list("cpus", "2"), nil)}, "not a resource"),
		Entry(nil, render.Workloads{Resources: sized("*:*:*", list("cpu", "-1"), nil)}, "negative"),
		Entry(nil, render.Workloads{Resources: sized("*:*:*", list("example.com/gpu", "1"), nil)}, "overcommitted"),
		Entry(nil, render.Workloads{Resources: sized("*:*", nil, nil)}, "container ID"),
		Entry(nil, render.Workloads{Proxy: addonv1.ProxyConfig{HTTPSProxy: "proxy:3128"}}, "httpsProxy"),
		Entry(nil, render.Workloads{Proxy: addonv1.ProxyConfig{CABundle: []byte("LS0tLS1CRUdJTg==")}}, "caBundle"),
		Entry(nil, render.Workloads{Proxy: addonv1.ProxyConfig{CABundle: pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY"})}}, "caBundle"),
		Entry(nil, render.Workloads{Registries: []addonv1.ImageMirror{{Source: "quay.io", Mirror: "https://m.example"}}}, "container manager: \"https://"),
	)
})

var _ = Describe("Registries", func() {
	DescribeTable("match at a path boundary", func(source, mirror, image, want string) {
		Expect(render.Mirror([]addonv1.ImageMirror{{Source: source, Mirror: mirror}}, image)).To(Equal(want))
	},
		Entry(nil, "quay.io/team/", "m.example/", "quay.io/team/a:1", "m.example/a:1"),
		Entry(nil, "quay.io/team/a", "m.example/b", "quay.io/team/a:1", "m.example/b:1"),
		Entry(nil, "quay.io/team/a", "m.example/b", "quay.io/team/a@sha256:1", "m.example/b@sha256:1"),
		Entry(nil, "quay.io/team", "m.example", "quay.io/teammate/a:1", "quay.io/teammate/a:1"),
		Entry(nil, "quay.io", "m.example", "quay.io:5000/a", "quay.io:5000/a"),
		Entry(nil, "", "m.example/all", "quay.io/team/a:1", "m.example/all/a:1"),
		Entry(nil, "quay.io", "", "quay.io/a", "quay.io/a"),
		Entry(nil, "docker.io", "m.example", "alpine", "m.example/library/alpine"),
		Entry(nil, "docker.io/team", "m.example", "team/a:1", "m.example/a:1"),
		Entry(nil, "docker.io/library", "m.example", "docker.io/alpine:3", "m.example/alpine:3"),
		Entry(nil, "docker.io/alpine", "m.example/base", "alpine:3", "m.example/base:3"),
		Entry(nil, "index.docker.io", "m.example", "team/a", "m.example/team/a"),
		Entry(nil, "team", "m.example", "team/a", "m.example/a"),
		Entry(nil, "docker.io", "m.example", "registry:5000/a", "registry:5000/a"),
		Entry(nil, "", "m.example", "auto", "auto"),
	)

	It("do not chain, and the last match wins", func() {
		Expect(render.Mirror([]addonv1.ImageMirror{
			{Source: "a.io", Mirror: "b.io"}, {Source: "a.io", Mirror: "c.io"}, {Source: "c.io", Mirror: "d.io"},
		}, "a.io/x")).To(Equal("c.io/x"))
	})

	const unchanged = ""
	DescribeTable("reach images in arguments and environment, and nothing else there", func(source, written, want string) {
		const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: m.io/a, %s}]}}"
		in := fromManifests(fmt.Sprintf(pod, written))
		in.Workloads.Registries = []addonv1.ImageMirror{{Source: source, Mirror: "m.io"}}
		Expect(rendered(in).Objects).To(Equal(rendered(fromManifests(fmt.Sprintf(pod, cmp.Or(want, written)))).Objects))
	},
		Entry(nil, "", "args: ['--mover-container-image=q.io/t/a:1']", "args: ['--mover-container-image=m.io/a:1']"),
		Entry(nil, "", "command: [run, --image, team/a]", "command: [run, --image, m.io/a]"),
		Entry(nil, "", "env: [{name: RELATED_IMAGE_DB, value: q.io/db}]", "env: [{name: RELATED_IMAGE_DB, value: m.io/db}]"),
		Entry(nil, "q.io", "args: ['--sidecar=q.io/a:1']", "args: ['--sidecar=m.io/a:1']"),
		Entry(nil, "q.io", "args: [--label=q.io/a]", unchanged),
		Entry(nil, "docker.io", "args: ['--init-image=alpine:3', '--image-of-db=team/db:v1']", "args: ['--init-image=m.io/library/alpine:3', '--image-of-db=m.io/team/db:v1']"),
		Entry(nil, "docker.io", "args: [--image-pull-secret=team/a, '--image-cache=cache:5000', '--service=team/db:http']", unchanged),
		Entry(nil, "", "args: [--image-pull-secret=team/a, '--taint=q.io/gpu:NoSchedule', '--db=host:5432', --pull-image=true]", unchanged),
	)

	It("are not called unused when only a ConfigMap has an image", func() {
		in := fromManifests(configMap("a", "HELPER_IMAGE: q.io/helper"))
		in.Workloads.Registries = []addonv1.ImageMirror{{Source: "q.io", Mirror: "m.io"}}
		Expect(data(rendered(in), "a")).To(ConsistOf("m.io/helper"))
		Expect(rendered(in).Notices).To(BeEmpty())
	})

	DescribeTable("reach the images that an operator is told to run, or say that they do not", func(source, written, want, left string) {
		const engine = "{apiVersion: example.com/v1, kind: Engine, metadata: {name: a}, spec: {%s}}"
		in := fromManifests(fmt.Sprintf(engine, written), deployment)
		in.Workloads.Registries = []addonv1.ImageMirror{{Source: source, Mirror: "m.io"}}
		out := rendered(in)
		Expect(out.Objects[0]).To(Equal(rendered(fromManifests(fmt.Sprintf(engine, cmp.Or(want, written)))).Objects[0]))
		if left == "" {
			Expect(out.Notices).To(BeEmpty())
		} else {
			Expect(out.Notices).To(ConsistOf(ContainSubstring(left + " of Engine team-blue/a")))
		}
	},
		Entry(nil, "q.io", "dbImage: 'q.io/db:1', home: q.io/docs", "dbImage: 'm.io/db:1', home: q.io/docs", ""),
		Entry(nil, "", "images: {db: q.io/t/db}, image: {repository: q.io/t/a, tag: v1}", "images: {db: m.io/db}, image: {repository: m.io/a, tag: v1}", ""),
		Entry(nil, "docker.io", "pod: {initContainers: [{image: alpine}]}", "pod: {initContainers: [{image: m.io/library/alpine}]}", ""),
		Entry(nil, "", "imagePullSecret: team/a, pullImage: 'true'", unchanged, ""),
		Entry(nil, "docker.io", "image: {registry: q.io, repository: team/a}", unchanged, ""),
		Entry(nil, "q.io", "image: {registry: q.io, repository: team/a}", unchanged, "spec.image.repository"),
		Entry(nil, "docker.io", "image: team/a", unchanged, "spec.image"),
		Entry(nil, "", "imageRegistry: q.io/team", unchanged, "spec.imageRegistry"),
		Entry(nil, "q.io", `template: "name: a\nimage: q.io/a"`, unchanged, "spec.template"),
	)
})
