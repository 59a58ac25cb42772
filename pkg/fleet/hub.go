// Package fleet says how a fleet is doing and what a change would do to it. It decides nothing for
// the controller: it asks the planner, and stands in for OCM only to see a change through.
package fleet

import (
	"maps"
	"slices"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/placement"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// Hub is a hub's objects at one moment. Its maps may be changed, but not the objects in them.
type Hub struct {
	CMAs       map[string]*addonv1.ClusterManagementAddOn
	MCAs       map[types.NamespacedName]*addonv1.ManagedClusterAddOn
	Clusters   map[string]*clusterv1.ManagedCluster
	Configs    map[addonv1.ConfigReferent]plan.Config
	ConfigMaps map[types.NamespacedName]*corev1.ConfigMap
	// Sources holds the ConfigMaps and Secrets that a definition may name.
	Sources resolve.Sources
	// Works are by cluster.
	Works map[string][]Work
	// Placed holds the clusters of each Placement whose decisions are known.
	Placed map[addonv1.PlacementRef][]string
	// Placing is what those decisions follow from.
	Placing placement.Objects
	// Definitions hold the current spec of each AddonDefinition. Revisions are those that the manager is known to have stored.
	Definitions map[string]revision.Revision
	Revisions   map[revision.ID]revision.Revision
	// Failed holds the revisions to which a cluster has failed to go. Only a Case needs them.
	Failed []revision.ID
	// Loaded holds the revisions whose source has been asked for.
	Loaded map[revision.ID]Loaded
}

// Work is a work with those of its manifests that were read.
type Work struct {
	*work.Seen
	// Bodies are JSON. Equal ones are stored once, however many clusters have them.
	Bodies map[manifest.ID]unique.Handle[string]
}

// NewHub returns a hub without objects.
func NewHub() Hub {
	return Hub{
		CMAs:       map[string]*addonv1.ClusterManagementAddOn{},
		MCAs:       map[types.NamespacedName]*addonv1.ManagedClusterAddOn{},
		Clusters:   map[string]*clusterv1.ManagedCluster{},
		Configs:    map[addonv1.ConfigReferent]plan.Config{},
		ConfigMaps: map[types.NamespacedName]*corev1.ConfigMap{},
		Sources:    resolve.NewSources(""),
		Works:      map[string][]Work{},
		Placed:     map[addonv1.PlacementRef][]string{},
		Placing:    placement.NewObjects(),

		Definitions: map[string]revision.Revision{},
		Revisions:   map[revision.ID]revision.Revision{},
		Loaded:      map[revision.ID]Loaded{},
	}
}

// Clone returns a hub whose maps can be changed without changing this one.
func (h Hub) Clone() Hub {
	return Hub{
		CMAs: maps.Clone(h.CMAs), MCAs: maps.Clone(h.MCAs), Clusters: maps.Clone(h.Clusters), Configs: maps.Clone(h.Configs),
		ConfigMaps: maps.Clone(h.ConfigMaps), Works: maps.Clone(h.Works), Placed: maps.Clone(h.Placed), Placing: h.Placing.Clone(),
		Definitions: maps.Clone(h.Definitions), Revisions: maps.Clone(h.Revisions), Loaded: maps.Clone(h.Loaded), Sources: h.Sources.Clone(),
		Failed: slices.Clone(h.Failed),
	}
}

// Snapshot returns what the controller would see of the addon on the cluster.
func (h Hub) Snapshot(a *addon.Addon, cluster string) plan.Snapshot {
	return h.snapshot(a, cluster, h.mca(a.Name, cluster))
}

func (h Hub) snapshot(a *addon.Addon, cluster string, mca *addonv1.ManagedClusterAddOn) plan.Snapshot {
	s := h.defined(plan.Snapshot{Cluster: cluster, Addon: a, MCA: mca, CMA: h.CMAs[a.Name], ManagedCluster: h.Clusters[cluster]})
	for _, w := range h.Works[cluster] {
		s.Works = append(s.Works, w.Seen)
	}
	if selector, err := labels.Parse(a.ConfigMapSelector); err == nil && !selector.Empty() {
		for _, configMap := range h.ConfigMaps {
			if selector.Matches(labels.Set(configMap.Labels)) {
				s.ConfigMaps = append(s.ConfigMaps, configMap)
			}
		}
	}
	s.Configs = h.configsOf(s.Definition.Apply(s.MCA))
	return h.withInputs(s)
}

func (h Hub) mca(addonName, cluster string) *addonv1.ManagedClusterAddOn {
	return h.MCAs[types.NamespacedName{Namespace: cluster, Name: addonName}]
}

func (h Hub) configsOf(mca *addonv1.ManagedClusterAddOn) map[addonv1.ConfigReferent]plan.Config {
	configs := map[addonv1.ConfigReferent]plan.Config{}
	if mca == nil {
		return configs
	}
	for _, ref := range plan.ConfigsOf(mca) {
		if config, exists := h.Configs[ref]; exists {
			configs[ref] = config
		}
	}
	h.addBases(configs)
	return configs
}

// installations lists the clusters that have the addon's MCA or any of its works.
func (h Hub) installations(addonName string) []string {
	var clusters []string
	for key := range h.MCAs {
		if key.Name == addonName {
			clusters = append(clusters, key.Namespace)
		}
	}
	for cluster := range h.Works {
		if len(h.worksOf(addonName, cluster)) > 0 {
			clusters = append(clusters, cluster)
		}
	}
	slices.Sort(clusters)
	return slices.Compact(clusters)
}

// Knows reports whether the hub has any trace of the addon.
func (h Hub) Knows(addonName string) bool {
	return h.CMAs[addonName] != nil || len(h.DefinitionsOf(addonName)) > 0 || len(h.installations(addonName)) > 0
}

func (h Hub) worksOf(addonName, cluster string) []Work {
	return slices.DeleteFunc(slices.Clone(h.Works[cluster]), func(w Work) bool { return w.Addon() != addonName })
}

// selects takes a cluster that no longer exists to have no labels.
func (h Hub) selects(selector labels.Selector, cluster string) bool {
	var set labels.Set
	if c := h.Clusters[cluster]; c != nil {
		set = c.Labels
	}
	return selector == nil || selector.Matches(set)
}

func describe(ref addonv1.ConfigReferent) string {
	if ref.Namespace == "" {
		return "AddOnDeploymentConfig " + ref.Name
	}
	return "AddOnDeploymentConfig " + ref.Namespace + "/" + ref.Name
}
