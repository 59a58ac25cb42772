package harness

import (
	"errors"
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/answer"
	"github.com/berth-addon/berth/test/lab"
)

// Addon is one addon on one cluster, as a fleet owner handles it on the hub.
type Addon struct {
	*World
	Name, Cluster string
}

// Addon registers an addon, and removes it with all its works at the end of the spec.
// Its manager must still be running then.
func (w *World) Addon(name string) Addon {
	GinkgoHelper()
	a := Addon{World: w, Name: name, Cluster: lab.ClusterName}
	a.Enrol()
	DeferCleanup(a.Reset)
	return a
}

// On returns the same addon on another cluster.
func (a Addon) On(cluster string) Addon {
	a.Cluster = cluster
	return a
}

// Enrol creates the ClusterManagementAddOn.
func (a Addon) Enrol() {
	GinkgoHelper()
	Create(a.Hub, "{apiVersion: addon.open-cluster-management.io/v1alpha1, kind: ClusterManagementAddOn, metadata: {name: %s}, spec: {}}", a.Name)
}

// Unenrol deletes the ClusterManagementAddOn.
func (a Addon) Unenrol() {
	GinkgoHelper()
	cma := &addonv1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: a.Name}}
	Expect(client.IgnoreNotFound(a.Hub.Client.Delete(ctx, cma))).To(Succeed())
}

// Reset removes the addon from the hub without a sweep, and waits for its works to go.
func (a Addon) Reset() {
	GinkgoHelper()
	a.ReportOnFailure(a.Cluster)
	a.Unenrol()
	Expect(client.IgnoreNotFound(a.Hub.Client.Delete(ctx, a.blank()))).To(Succeed())
	Eventually(a.WorkNames).Should(BeEmpty())
	Expect(a.Hub.Client.DeleteAllOf(ctx, &corev1.Event{}, client.InNamespace(a.Cluster), client.MatchingFields{"involvedObject.name": a.Name})).To(Succeed())
}

func (a Addon) blank() *addonv1.ManagedClusterAddOn {
	return &addonv1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: a.Cluster, Name: a.Name}}
}

// Install creates the ManagedClusterAddOn.
func (a Addon) Install(configs ...Config) {
	GinkgoHelper()
	mca := a.blank()
	mca.Spec.Configs = References(configs...)
	Expect(a.Hub.Client.Create(ctx, mca)).To(Succeed())
}

// InstallIn installs the addon with a new config that names the namespace, and waits until it runs there.
func (a Addon) InstallIn(namespace string) Config {
	GinkgoHelper()
	config := a.NewConfig("{agentInstallNamespace: %s}", namespace)
	a.Install(config)
	a.AwaitIn(namespace)
	return config
}

// Use replaces the configs in the ManagedClusterAddOn's spec.
func (a Addon) Use(configs ...Config) {
	GinkgoHelper()
	Edit(a.Hub, a.MCA, func(mca *addonv1.ManagedClusterAddOn) { mca.Spec.Configs = References(configs...) })
}

// Annotate sets an annotation on the ManagedClusterAddOn.
func (a Addon) Annotate(key, value string) {
	GinkgoHelper()
	Edit(a.Hub, a.MCA, func(mca *addonv1.ManagedClusterAddOn) { metav1.SetMetaDataAnnotation(&mca.ObjectMeta, key, value) })
}

// Uninstall deletes the ManagedClusterAddOn.
func (a Addon) Uninstall(options ...client.DeleteOption) {
	GinkgoHelper()
	Expect(a.Hub.Client.Delete(ctx, a.blank(), options...)).To(Succeed())
}

// MCA reads the ManagedClusterAddOn.
func (a Addon) MCA() (*addonv1.ManagedClusterAddOn, error) {
	return Get[addonv1.ManagedClusterAddOn](a.Hub, a.Cluster, a.Name)()
}

// CMA reads the ClusterManagementAddOn.
func (a Addon) CMA() (*addonv1.ClusterManagementAddOn, error) {
	return Get[addonv1.ClusterManagementAddOn](a.Hub, "", a.Name)()
}

// Console returns what the ACM console would show, as "Available: message".
func (a Addon) Console() (string, error) {
	mca, err := a.MCA()
	return shown(mca), err
}

func shown(mca *addonv1.ManagedClusterAddOn) string {
	state, cause := plan.Shown(mca.Status.Conditions)
	if cause == nil {
		return string(state)
	}
	return string(state) + ": " + cause.Message
}

// Works reads the addon's works, inherited ones included.
func (a Addon) Works() ([]workv1.ManifestWork, error) {
	var list workv1.ManifestWorkList
	err := a.Hub.Client.List(ctx, &list, client.InNamespace(a.Cluster))
	return slices.DeleteFunc(list.Items, func(w workv1.ManifestWork) bool { return !a.owns(w.Labels) }), err
}

func (a Addon) owns(labels map[string]string) bool {
	return labels[work.AddonLabel] == a.Name || labels[addonv1.AddonLabelKey] == a.Name
}

// Generations returns the generation of each of the addon's works, by name.
func (a Addon) Generations() (map[string]int64, error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(schema.GroupVersion(workv1.GroupVersion).WithKind("ManifestWorkList"))
	err := a.Hub.Client.List(ctx, list, client.InNamespace(a.Cluster))
	generations := map[string]int64{}
	for _, w := range list.Items {
		if a.owns(w.Labels) {
			generations[w.Name] = w.Generation
		}
	}
	return generations, err
}

// WorkNames lists the addon's works.
func (a Addon) WorkNames() ([]string, error) {
	generations, err := a.Generations()
	return slices.Sorted(maps.Keys(generations)), err
}

// Answer speaks for a cluster that has no work agent, and lists the addon's works.
func (a Addon) Answer() (names []string, err error) {
	works, err := a.Works()
	for _, w := range works {
		if names = append(names, w.Name); !work.Observe(&w).Answered {
			before := w.DeepCopy()
			w.Status = answer.Status(&w)
			err = errors.Join(err, a.Hub.Client.Status().Patch(ctx, &w, client.MergeFrom(before)))
		}
	}
	return names, err
}

// Events returns the addon's events, each as "Reason: message".
func (a Addon) Events() ([]string, error) {
	var list corev1.EventList
	err := a.Hub.Client.List(ctx, &list, client.InNamespace(a.Cluster), client.MatchingFields{"involvedObject.name": a.Name})
	var events []string
	for _, event := range list.Items {
		events = append(events, event.Reason+": "+event.Message)
	}
	return events, err
}
