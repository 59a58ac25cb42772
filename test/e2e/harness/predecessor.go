package harness

import (
	"encoding/json"
	"os"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/volsync"
	"github.com/berth-addon/berth/test/lab"
)

// InheritedNamespace is where volsync-addon-controller installs VolSync.
const InheritedNamespace = "volsync-system"

// Predecessor returns the program of volsync-addon-controller that PREDECESSOR_BIN names, or "".
// It serves metrics on every interface, so use a network namespace that has only loopback.
func Predecessor() string {
	return os.Getenv("PREDECESSOR_BIN")
}

// RunPredecessor runs that program until stop is called.
func (w *World) RunPredecessor() (stop func()) {
	GinkgoHelper()
	process, err := w.Run(Unique("predecessor"), []string{"KUBECONFIG=" + w.ManagerKubeconfig, "POD_NAMESPACE=" + lab.HubNamespace}, Predecessor(),
		"controller", "--health-probe-bind-address=0", "--leader-election-namespace", lab.HubNamespace, "--leader-election-retry-period=500ms")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(process.Kill)
	return func() { Expect(process.Stop()).To(Succeed()) }
}

// InstallAsPredecessor installs VolSync as volsync-addon-controller does, with works that own its
// namespace, and waits until it is ready. Berth must be down. The real Predecessor does it, if there is one.
func (a Addon) InstallAsPredecessor(configs ...Config) {
	GinkgoHelper()
	a.Install(configs...)
	if Predecessor() != "" {
		defer a.RunPredecessor()()
	} else {
		for _, w := range a.inheritedWorks() {
			Expect(a.Hub.Client.Create(ctx, w)).To(Succeed())
		}
	}
	Eventually(a.Deployment(InheritedNamespace)).Should(HaveField("Status.ReadyReplicas", BeEquivalentTo(1)))
	Eventually(Get[corev1.Namespace](a.Managed, "", InheritedNamespace)).Should(HaveField("OwnerReferences", HaveLen(1)))
	Eventually(Get[workv1.ManifestWork](a.Hub, a.Cluster, "addon-volsync-deploy-0")).Should(HaveField("Status.Conditions", Not(BeEmpty())))
}

// inheritedWorks are the CRDs in one work, and all else in another, the Namespace last.
func (a Addon) inheritedWorks() []*workv1.ManifestWork {
	GinkgoHelper()
	var manifests [2][]workv1.Manifest
	var orphans []workv1.OrphaningRule
	for _, obj := range a.volsyncObjects() {
		raw, err := json.Marshal(obj.Object)
		Expect(err).NotTo(HaveOccurred())
		n := 1
		if obj.GetKind() == "CustomResourceDefinition" {
			n, orphans = 0, append(orphans, workv1.OrphaningRule{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions", Name: obj.GetName()})
		}
		manifests[n] = append(manifests[n], workv1.Manifest{RawExtension: runtime.RawExtension{Raw: raw}})
	}
	manifests[1] = append(manifests[1], workv1.Manifest{RawExtension: runtime.RawExtension{Raw: []byte(
		`{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"volsync-system","labels":{"addon.open-cluster-management.io/namespace":"true"}}}`)}})

	owner := metav1.NewControllerRef(Must(a.MCA), schema.GroupVersion(addonv1alpha1.GroupVersion).WithKind("ManagedClusterAddOn"))
	var works []*workv1.ManifestWork
	for n, held := range manifests {
		works = append(works, &workv1.ManifestWork{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: a.Cluster, Name: "addon-volsync-deploy-" + strconv.Itoa(n),
				Labels: map[string]string{addonv1.AddonLabelKey: volsync.Name}, OwnerReferences: []metav1.OwnerReference{*owner},
			},
			Spec: workv1.ManifestWorkSpec{
				Workload: workv1.ManifestsTemplate{Manifests: held},
				DeleteOption: &workv1.DeleteOption{
					PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan, SelectivelyOrphan: &workv1.SelectivelyOrphan{OrphaningRules: orphans},
				},
				ManifestConfigs: []workv1.ManifestConfigOption{{
					ResourceIdentifier: workv1.ResourceIdentifier{Group: "apps", Resource: "deployments", Namespace: "*", Name: volsync.Name},
					FeedbackRules:      []workv1.FeedbackRule{{Type: workv1.WellKnownStatusType}},
				}},
			},
		})
	}
	return works
}

func (a Addon) volsyncObjects() []addon.Object {
	GinkgoHelper()
	builtIn, err := volsync.New(nil)
	Expect(err).NotTo(HaveOccurred())
	openShift := Must(Get[clusterv1.ManagedCluster](a.Hub, "", a.Cluster)).Labels["vendor"] == "OpenShift"
	variant, err := builtIn.VariantFor(addon.Target{Cluster: addon.Cluster{Name: a.Cluster, OpenShift: openShift}})
	Expect(err).NotTo(HaveOccurred())
	output, err := render.Render(render.Input{
		Definition: &builtIn.Definition, Content: variant.Content, Namespace: InheritedNamespace, Values: variant.Values, OpenShift: openShift,
	})
	Expect(err).NotTo(HaveOccurred())
	return append(output.Objects, variant.Extras...)
}
