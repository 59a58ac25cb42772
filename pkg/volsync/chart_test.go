package volsync_test

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

const (
	chartImage     = "quay.io/backube/volsync:0.16.0"
	pullSecret     = "open-cluster-management-image-pull-credentials"
	operatorImages = 6
)

func operator(settings ...setting) appsv1.Deployment {
	GinkgoHelper()
	deployments := ofKind[appsv1.Deployment](rendered(builtIn, settings...).Objects, "Deployment")
	Expect(deployments).To(HaveLen(1))
	return deployments[0]
}

// images returns the images of the operator and its movers.
func images(settings ...setting) []string {
	GinkgoHelper()
	container := operator(settings...).Spec.Template.Spec.Containers[0]
	found := []string{container.Image}
	for _, arg := range container.Args {
		if _, image, isImage := strings.Cut(arg, "-container-image="); isImage {
			found = append(found, image)
		}
	}
	Expect(found).To(HaveLen(operatorImages))
	return found
}

var _ = Describe("The definition", func() {
	It("installs where its predecessor did, and by the same label", func() {
		Expect(builtIn.Name).To(Equal("volsync"))
		Expect(builtIn.Namespace.Default).To(Equal("volsync-system"))
		Expect(builtIn.Namespace.HonourInstallNamespace).To(BeFalse())
		Expect(builtIn.InstallLabel).To(Equal("addons.open-cluster-management.io/volsync"))
		Expect(builtIn.ConfigMapSelector).To(Equal("ocm-configmap-type=image-manifest"))
	})

	It("counts only the operator's Lease as a leftover", func() {
		Expect(builtIn.Cleanup.Policy).To(Equal(addon.IfCreatedAndUnused))
		Expect(builtIn.Cleanup.Leftovers).To(ConsistOf(addon.Leftover{Group: "coordination.k8s.io", Kind: "Lease", Name: "b95b3104.backube"}))
	})
})

var _ = Describe("The built-in chart", func() {
	It("puts everything, and every binding's subject, in the chosen namespace", func() {
		output := rendered(builtIn)
		Expect(output.Warnings).To(BeEmpty())
		Expect(output.Objects).To(HaveLen(12))
		for _, object := range output.Objects {
			Expect(object.GetNamespace()).To(BeElementOf("", "backup"), "%s", manifest.IDOf(object.Unstructured))
		}
		account := HaveField("Subjects", ConsistOf(rbacv1.Subject{Kind: "ServiceAccount", Name: "volsync", Namespace: "backup"}))
		Expect(ofKind[rbacv1.ClusterRoleBinding](output.Objects, "ClusterRoleBinding")).To(HaveExactElements(account, account))
		Expect(ofKind[rbacv1.RoleBinding](output.Objects, "RoleBinding")).To(HaveExactElements(account))
	})

	It("keeps the selector and the Pod template that a takeover finds", func() {
		deployment := operator()
		Expect(deployment.Spec.Selector.MatchLabels).To(Equal(deployment.Spec.Template.Labels))
		Expect(json.Marshal(deployment.Spec.Template)).To(MatchJSON(inheritedTemplate))
	})

	It("uses the pull secret on a plain cluster", func() {
		Expect(operator().Spec.Template.Spec.ImagePullSecrets).To(ConsistOf(HaveField("Name", pullSecret)))
	})

	It("has no fixed user and no pull secret on OpenShift", func() {
		pod := operator(openShift).Spec.Template.Spec
		Expect(pod.SecurityContext.RunAsNonRoot).To(HaveValue(BeTrue()))
		Expect(pod.SecurityContext.RunAsUser).To(BeNil())
		Expect(pod.SecurityContext.RunAsGroup).To(BeNil())
		Expect(pod.ImagePullSecrets).To(BeEmpty())
		Expect(pod.Containers[0].Args).NotTo(ContainElement(ContainSubstring(pullSecret)))
	})

	It("lets registries reach every image", func() {
		mirrored := func(t *addon.Target) {
			t.Config.Registries = []addonv1.ImageMirror{{Source: "quay.io/backube", Mirror: "mirror.test/b"}}
		}
		Expect(images(mirrored)).To(HaveEach("mirror.test/b/volsync:0.16.0"))
	})

	It("has both CRDs, small and with every mover", func() {
		movers := map[string][]string{
			"replicationdestinations.volsync.backube": {"rclone", "restic", "rsync", "rsyncTLS", "external"},
			"replicationsources.volsync.backube":      {"rclone", "restic", "rsync", "rsyncTLS", "external", "syncthing"},
		}
		crds := ofKind[apiextensionsv1.CustomResourceDefinition](rendered(builtIn).Objects, "CustomResourceDefinition")
		Expect(crds).To(HaveLen(len(movers)))
		for _, crd := range crds {
			Expect(movers).To(HaveKey(crd.Name))
			version := crd.Spec.Versions[0]
			Expect(version.Subresources.Status).NotTo(BeNil())
			for _, mover := range movers[crd.Name] {
				Expect(version.Schema.OpenAPIV3Schema.Properties["spec"].Properties).To(HaveKey(mover))
			}
			Expect(json.Marshal(crd)).NotTo(ContainSubstring(`"description"`))
		}
	})

	It("takes the scalar values of VolSync's own chart as variables", func() {
		Expect(operator(variable("replicaCount", "0")).Spec.Replicas).To(HaveValue(BeEquivalentTo(0)))
		Expect(operator(variable("replicaCount", "3")).Spec.Replicas).To(HaveValue(BeEquivalentTo(3)))
		Expect(operator(variable("fullnameOverride", "copier")).Name).To(Equal("copier"))
		Expect(operator(variable("nameOverride", "blue")).Name).To(Equal("volsync-blue"))
		Expect(rendered(builtIn, variable("manageCRDs", "false")).Objects).To(HaveLen(10))
	})
})

// inheritedTemplate is the Pod template of an operator that volsync-addon-controller put on a plain cluster.
const inheritedTemplate = `{
  "metadata": {
    "annotations": {"kubectl.kubernetes.io/default-container": "manager"},
    "labels": {"app.kubernetes.io/instance": "volsync", "app.kubernetes.io/name": "volsync", "control-plane": "volsync-controller"}
  },
  "spec": {
    "containers": [{
      "name": "manager", "image": "` + chartImage + `", "imagePullPolicy": "IfNotPresent", "command": ["/manager"],
      "args": [
        "--health-probe-bind-address=:8081", "--metrics-bind-address=:8443", "--leader-elect",
        "--rclone-container-image=` + chartImage + `", "--restic-container-image=` + chartImage + `",
        "--rsync-container-image=` + chartImage + `", "--rsync-tls-container-image=` + chartImage + `",
        "--syncthing-container-image=` + chartImage + `",
        "--scc-name=volsync-privileged-mover", "--mover-image-pull-secrets=` + pullSecret + `"
      ],
      "env": [{"name": "VOLSYNC_NAMESPACE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}}],
      "livenessProbe": {"httpGet": {"path": "/healthz", "port": 8081}, "initialDelaySeconds": 15, "periodSeconds": 20},
      "readinessProbe": {"httpGet": {"path": "/readyz", "port": 8081}, "initialDelaySeconds": 5, "periodSeconds": 10},
      "resources": {"limits": {"cpu": "1", "memory": "1Gi"}, "requests": {"cpu": "100m", "memory": "64Mi"}},
      "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}, "readOnlyRootFilesystem": true},
      "volumeMounts": [{"mountPath": "/tmp", "name": "tempdir"}]
    }],
    "imagePullSecrets": [{"name": "` + pullSecret + `"}],
    "securityContext": {"runAsGroup": 65534, "runAsNonRoot": true, "runAsUser": 65534, "seccompProfile": {"type": "RuntimeDefault"}},
    "serviceAccountName": "volsync",
    "terminationGracePeriodSeconds": 10,
    "volumes": [{"emptyDir": {"medium": "Memory"}, "name": "tempdir"}]
  }
}`
