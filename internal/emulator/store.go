// Package emulator stands in for a hub's API server, for the commands that must not write to one: it
// holds objects in memory, and validates, defaults, converts and applies them as the server would.
package emulator

import (
	"slices"
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// Store is a hub's objects, read once from a server or from files.
type Store struct {
	fleet.Hub
	// Warnings say what could not be read, and what follows from that.
	Warnings []string
	// DefinedIn is the namespace of the manager that serves the AddonDefinitions, if their status says.
	DefinedIn string

	// configs are as they came, since a typed one cannot tell an empty field from a missing one.
	configs map[addonv1.ConfigReferent]*unstructured.Unstructured
	// definitions are as they came too, since a typed one would hash differently.
	definitions map[string]*unstructured.Unstructured
	// sources are the objects behind Sources.
	sources map[resolve.SourceID]runtime.Object
}

// NewStore returns a hub without objects.
func NewStore() *Store {
	return &Store{
		Hub: fleet.NewHub(), configs: map[addonv1.ConfigReferent]*unstructured.Unstructured{}, definitions: map[string]*unstructured.Unstructured{},
		sources: map[resolve.SourceID]runtime.Object{},
	}
}

// AddUnstructured stores an object in any of its API versions.
func (s *Store) AddUnstructured(obj *unstructured.Unstructured) error {
	if obj.GetKind() == addon.Kind {
		return s.addDefinition(obj)
	}
	if obj.GetKind() == configKind {
		ref := addonv1.ConfigReferent{Namespace: obj.GetNamespace(), Name: obj.GetName()}
		config, err := hubapi.ConfigOf(obj)
		s.Configs[ref], s.configs[ref] = config, obj
		return err
	}
	typed, _, err := typedOf(obj)
	if err == nil {
		typed, err = toBeta(typed)
	}
	if err == nil {
		s.Add(typed)
	}
	return err
}

// Add stores a typed object of the API version that Berth uses.
func (s *Store) Add(obj metav1.Object) {
	obj.SetManagedFields(nil)
	key := types.NamespacedName{Namespace: obj.GetNamespace(), Name: obj.GetName()}
	s.addSource(obj)
	switch obj := obj.(type) {
	case *addonv1.ManagedClusterAddOn:
		s.MCAs[key] = obj
	case *addonv1.ClusterManagementAddOn:
		s.CMAs[key.Name] = obj
	case *clusterv1.ManagedCluster:
		s.Clusters[key.Name] = obj
	case *clusterv1beta1.Placement:
		s.Placing.Placements[key] = obj
	case *clusterv1beta2.ManagedClusterSet:
		s.Placing.Sets[key.Name] = obj
	case *clusterv1beta2.ManagedClusterSetBinding:
		s.Placing.Bindings[key] = obj
	case *corev1.ConfigMap:
		if manager := s.Sources.ManagerNamespace; manager == "" || manager == key.Namespace {
			s.ConfigMaps[key] = obj
		}
	case *workv1.ManifestWork:
		if obj.Labels[addonv1.AddonNamespaceLabelKey] == "" {
			s.AddWork(obj, false)
		}
	case *clusterv1beta1.PlacementDecision:
		ref := addonv1.PlacementRef{Namespace: key.Namespace, Name: obj.Labels[clusterv1beta1.PlacementLabel]}
		clusters := slices.Clone(s.Placed[ref])
		for _, decision := range obj.Status.Decisions {
			clusters = append(clusters, decision.ClusterName)
		}
		s.Placed[ref] = clusters
	}
}

// AddWork replaces a work of the same name: one that is taken over between two lists is in both.
func (s *Store) AddWork(w *workv1.ManifestWork, bodies bool) {
	found := fleet.Work{Seen: work.Observe(w)}
	if manifests := w.Spec.Workload.Manifests; bodies && len(manifests) == len(found.Entries) {
		found.Bodies = make(map[manifest.ID]unique.Handle[string], len(manifests))
		for i, entry := range found.Entries {
			found.Bodies[entry.ID] = unique.Make(string(manifests[i].Raw))
		}
	}
	others := slices.DeleteFunc(s.Works[w.Namespace], func(other fleet.Work) bool { return other.Name == w.Name })
	s.Works[w.Namespace] = append(others, found)
}
