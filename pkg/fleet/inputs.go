package fleet

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
)

// withInputs adds the ConfigMaps, Secrets and addons that the definition names.
func (h Hub) withInputs(s plan.Snapshot) plan.Snapshot {
	s.Sources = h.Sources
	s.Dependencies = resolve.Gather(s.Addon.DependsOn, func(name string) resolve.Dependency {
		return resolve.DependencyOf(h.CMAs[name], h.mca(name, s.Cluster))
	})
	return s
}

func (h Hub) addBases(configs map[addonv1.ConfigReferent]plan.Config) {
	resolve.AddBases(configs, func(ref addonv1.ConfigReferent) (plan.Config, bool) {
		config, found := h.Configs[ref]
		return config, found
	})
}

// withBases adds all that the configs extend.
func (h Hub) withBases(named []addonv1.AddOnConfig) []addonv1.AddOnConfig {
	configs := h.configsOf(&addonv1.ManagedClusterAddOn{Spec: addonv1.ManagedClusterAddOnSpec{Configs: named}})
	for ref := range configs {
		named = append(slices.Clip(named), configAt(ref))
	}
	return named
}

// afterWaiting returns the dependencies as they will be when an install's wait is over, and names those that it waits for.
func afterWaiting(s plan.Snapshot) (_ resolve.Dependencies, warnings []string) {
	_, running := s.Running("")
	ready := maps.Clone(s.Dependencies)
	for _, name := range s.Addon.DependsOn {
		d := ready[name]
		if d.Registered && !d.Available && !running {
			warnings = append(warnings, fmt.Sprintf("Where %s is not Available, the install of %s waits for it.", name, s.Addon.Name))
		}
		d.Available = true
		ready[name] = d
	}
	return ready, warnings
}

// assumeInputs takes the files to hold all the values that there are, and the addon's dependencies to be in order.
// An object whose file leaves its namespace to kubectl is put where it is looked for.
func (h *Hub) assumeInputs(a *addon.Addon, cluster string) {
	given := h.Sources
	h.Sources = resolve.NewSources(given.ManagerNamespace)
	for _, ref := range a.ValuesFrom {
		id := given.IDOf(ref, cluster)
		if h.Sources.Objects[id] = given.Objects[id]; given.Objects[id] == nil {
			h.Sources.Objects[id] = given.Objects[resolve.SourceID{Kind: id.Kind, Name: id.Name}]
		}
		h.Sources.Read[resolve.PlaceOf(ref)] = true
	}
	for _, name := range a.DependsOn {
		if h.CMAs[name] == nil {
			mca := newMCA(name, cluster)
			mca.Status.Conditions = []metav1.Condition{{Type: addonv1.ManagedClusterAddOnConditionAvailable, Status: metav1.ConditionTrue}}
			h.CMAs[name], h.MCAs[types.NamespacedName{Namespace: cluster, Name: name}] = &addonv1.ClusterManagementAddOn{}, mca
		}
	}
}

// extended reports whether another config extends this one.
func (h Hub) extended(ref addonv1.ConfigReferent) bool {
	for _, config := range h.Configs {
		if base, extends := resolve.BaseOf(config.AddOnDeploymentConfig); extends && (base == ref || ref.Namespace == "" && base.Name == ref.Name) {
			return true
		}
	}
	return false
}
