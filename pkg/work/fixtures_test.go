package work_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	crdType     = "apiextensions.k8s.io/v1 CustomResourceDefinition"
	webhookType = "admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// object takes "apiVersion Kind", and further top-level fields as JSON.
func object(typ, name, fields string) addon.Object {
	obj := &unstructured.Unstructured{}
	if err := json.Unmarshal([]byte("{"+fields+"}"), &obj.Object); err != nil {
		panic(err)
	}
	apiVersion, kind, _ := strings.Cut(typ, " ")
	obj.SetAPIVersion(apiVersion)
	obj.SetKind(kind)
	obj.SetName(name)
	if namespaced, _ := (manifest.Kinds{}).Namespaced(obj.GroupVersionKind().GroupKind()); namespaced {
		obj.SetNamespace("team-blue")
	}
	return addon.Object{Unstructured: obj}
}

func kept(obj addon.Object) addon.Object {
	obj.Keep = true
	return obj
}

func encode(objects ...addon.Object) []work.Item {
	return must(work.Encode("agent", objects))
}

func configMap(name string) addon.Object {
	return object("v1 ConfigMap", name, `"data":{"a":"b"}`)
}

func desired(role work.Role, qualifier string, items []work.Item) work.Desired {
	return work.Desired{Cluster: "edge", Name: work.Name("agent", role, qualifier), Addon: "agent", Role: role, Items: items}
}

func created(d work.Desired) *workv1.ManifestWork {
	write, _ := d.WriteOver(nil)
	write.Work.Generation = 1
	return write.Work
}

// inherited is another manager's work, which owns all that it holds.
func inherited(objects ...addon.Object) *workv1.ManifestWork {
	w := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{
		Name: "addon-agent-deploy-0", Generation: 1, Labels: map[string]string{addonv1.AddonLabelKey: "agent"}, OwnerReferences: []metav1.OwnerReference{{UID: "mca"}},
	}}
	for _, obj := range objects {
		w.Spec.Workload.Manifests = append(w.Spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: must(obj.MarshalJSON())}})
	}
	return w
}

// answered has the work agent apply every manifest at the current generation, except the named ones.
func answered(w *workv1.ManifestWork, failing ...string) *workv1.ManifestWork {
	w.Finalizers = []string{workv1.ManifestWorkFinalizer}
	w.Status = workv1.ManifestWorkStatus{Conditions: []metav1.Condition{{Type: workv1.WorkApplied, Status: metav1.ConditionTrue, ObservedGeneration: w.Generation}}}
	for _, entry := range work.Observe(w).Entries {
		applied := metav1.Condition{Type: workv1.ManifestApplied, Status: metav1.ConditionTrue, ObservedGeneration: w.Generation}
		if slices.Contains(failing, entry.ID.Name) {
			applied.Status, applied.Message = metav1.ConditionFalse, fmt.Sprintf("Failed to apply manifest: %s is forbidden", entry.ID.Name)
		}
		plural, _ := manifest.Kinds{}.Resource(entry.ID.GroupKind())
		w.Status.ResourceStatus.Manifests = append(w.Status.ResourceStatus.Manifests, workv1.ManifestCondition{
			ResourceMeta: workv1.ManifestResourceMeta{Group: entry.ID.Group, Kind: entry.ID.Kind, Resource: plural, Namespace: entry.ID.Namespace, Name: entry.ID.Name},
			Conditions:   []metav1.Condition{applied},
		})
	}
	return w
}

func names(items []work.Item) (found []string) {
	for _, item := range items {
		found = append(found, item.ID.Name)
	}
	return found
}
