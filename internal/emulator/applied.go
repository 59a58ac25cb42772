package emulator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/managedfields"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/manifest"
)

// applyManager is the field manager of kubectl apply.
const applyManager = "kubectl-client-side-apply"

// Applied returns what the hub would hold after kubectl apply of the files, and asks nothing of the
// hub. namespace is for objects that name none; an addon's own ConfigMaps count only in managerNamespace.
func (s *Store) Applied(files *Files, namespace, managerNamespace string) (*Store, error) {
	next := &Store{Hub: s.Clone(), configs: maps.Clone(s.configs), definitions: maps.Clone(s.definitions), sources: maps.Clone(s.sources)}
	next.Sources.ManagerNamespace = managerNamespace
	for _, file := range files.objects {
		file = file.DeepCopy()
		kind := file.GetKind()
		if !slices.Contains(clusterScoped, kind) {
			file.SetNamespace(cmp.Or(file.GetNamespace(), namespace))
		}
		if kind == "ManifestWork" || kind == "PlacementDecision" {
			next.Warnings = append(next.Warnings, fmt.Sprintf("%s is left out: only controllers write that kind.", manifest.IDOf(file)))
			continue
		}
		if err := next.apply(file); err != nil {
			return nil, fmt.Errorf("apply %s: %w", manifest.IDOf(file), err)
		}
	}
	return next, nil
}

func (s *Store) apply(file *unstructured.Unstructured) error {
	current, err := s.stored(file)
	if err != nil {
		return err
	}
	merged, err := merge(current, file)
	if err != nil {
		return err
	}
	s.warnOfKept(file, merged)
	if file.GetKind() == configKind {
		if merged, err = admitConfig(current, merged); err != nil {
			return err
		}
	}
	return s.AddUnstructured(merged)
}

// stored returns the hub's object in the file's API version. It is empty when there is none.
func (s *Store) stored(file *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	key := types.NamespacedName{Namespace: file.GetNamespace(), Name: file.GetName()}
	var found runtime.Object
	var exists bool
	switch file.GetKind() {
	case configKind:
		found, exists = s.configs[addonv1.ConfigReferent{Namespace: key.Namespace, Name: key.Name}]
	case addon.Kind:
		found, exists = s.definitions[key.Name]
	case mcaKind:
		found, exists = s.MCAs[key]
	case cmaKind:
		found, exists = s.CMAs[key.Name]
	case clusterKind:
		found, exists = s.Clusters[key.Name]
	case placementKind:
		found, exists = s.Placing.Placements[key]
	case setKind:
		found, exists = s.Placing.Sets[key.Name]
	case bindingKind:
		found, exists = s.Placing.Bindings[key]
	default:
		found, exists = s.storedSource(file)
	}
	current := &unstructured.Unstructured{}
	var err error
	if exists && file.GroupVersionKind().GroupVersion() == schema.GroupVersion(addonv1alpha1.GroupVersion) {
		found, err = toAlpha(found)
	}
	if exists && err == nil {
		current.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(found.DeepCopyObject())
	}
	current.SetGroupVersionKind(file.GroupVersionKind())
	return current, err
}

// merge is kubectl's three-way merge: a field that the file omits goes only if the last apply set it.
func merge(current, file *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	file = file.DeepCopy()
	unstructured.RemoveNestedField(file.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	record, err := json.Marshal(file.Object)
	if err != nil {
		return nil, err
	}
	annotations := map[string]string{corev1.LastAppliedConfigAnnotation: string(record) + "\n"}
	maps.Copy(annotations, file.GetAnnotations())
	file.SetAnnotations(annotations)

	wanted, wantedErr := json.Marshal(file.Object)
	live, liveErr := json.Marshal(current.Object)
	patch, patchErr := jsonmergepatch.CreateThreeWayJSONMergePatch([]byte(current.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), wanted, live)
	if err := cmp.Or(wantedErr, liveErr, patchErr); err != nil {
		return nil, err
	}
	text, err := jsonpatch.MergePatch(live, patch)
	if err != nil {
		return nil, err
	}
	merged := &unstructured.Unstructured{}
	if err := merged.UnmarshalJSON(text); err != nil {
		return nil, err
	}
	// These are the server's, whatever an exported file says.
	merged.Object["status"] = current.Object["status"]
	merged.SetUID(cmp.Or(current.GetUID(), types.UID("new "+manifest.IDOf(file).String())))
	merged.SetDeletionTimestamp(current.GetDeletionTimestamp())
	merged.SetManagedFields(current.GetManagedFields())
	dropNulls(merged.Object)
	return merged, nil
}

// warnOfKept names the settings that someone may think the file removes.
func (s *Store) warnOfKept(file, merged *unstructured.Unstructured) {
	written, _ := file.Object["spec"].(map[string]any)
	result, _ := merged.Object["spec"].(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(result)) {
		settable := file.GetKind() == configKind || file.GetKind() == addon.Kind || key == "configs" || key == "defaultConfigs" || key == "supportedConfigs"
		// A Go client writes an empty proxyConfig, which sets nothing.
		fields, isMap := result[key].(map[string]any)
		blank := isMap && len(fields) == 0 || result[key] == installns.CRDDefault
		if _, named := written[key]; settable && !named && !blank {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s keeps spec.%s although the file omits it: kubectl apply removes only what it has set. To remove it, set it to null.",
				manifest.IDOf(file), key))
		}
	}
}

// admitConfig does what the API server does to the evidence: it fills in the default, and only
// then records who owns the field.
func admitConfig(current, config *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if _, set, _ := unstructured.NestedString(config.Object, "spec", "agentInstallNamespace"); !set {
		if err := unstructured.SetNestedField(config.Object, installns.CRDDefault, "spec", "agentInstallNamespace"); err != nil {
			return nil, err
		}
	}
	kind := config.GroupVersionKind()
	manager, err := managedfields.NewDefaultCRDFieldManager(managedfields.NewDeducedTypeConverter(),
		sameSchema{}, sameSchema{}, sameSchema{}, kind, kind.GroupVersion(), "", nil)
	if err != nil {
		return nil, err
	}
	updated, err := manager.Update(current, config, applyManager)
	if recorded, ok := updated.(metav1.Object); ok {
		config.SetManagedFields(recorded.GetManagedFields())
	}
	return config, err
}

// sameSchema is the scheme of a kind whose versions differ only in name.
type sameSchema struct {
	runtime.ObjectConvertor
}

func (sameSchema) ConvertToVersion(in runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	out := in.DeepCopyObject()
	if kind, ok := target.KindForGroupVersionKinds([]schema.GroupVersionKind{in.GetObjectKind().GroupVersionKind()}); ok {
		out.GetObjectKind().SetGroupVersionKind(kind)
	}
	return out, nil
}

func (sameSchema) Default(runtime.Object) {}

func (sameSchema) New(kind schema.GroupVersionKind) (runtime.Object, error) {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(kind)
	return obj, nil
}
