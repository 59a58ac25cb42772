package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/plan"
)

// AssumedCluster names the cluster when nothing else does.
const AssumedCluster = "cluster1"

// Case is one addon on one cluster, ready for the planner.
type Case struct {
	plan.Snapshot
	// layer is where its config is named.
	layer layer
	// absent is true when the hub has no MCA that a command could change.
	absent   bool
	Warnings []string
}

// Candidates lists the clusters that a hub read from files can answer for.
func (h Hub) Candidates(addonName string) []string {
	if clusters := slices.DeleteFunc(h.installations(addonName), func(name string) bool { return name == "" }); len(clusters) > 0 {
		return clusters
	}
	return slices.Sorted(maps.Keys(h.Clusters))
}

// Live returns the case as the controller sees it, or will once OCM has had its turn.
func (h Hub) Live(a *addon.Addon, cluster string) Case {
	settled, assigned := h.settled(a, cluster)
	c := Case{Snapshot: settled, layer: assigned.layer, Warnings: assigned.doubts}
	now := h.Snapshot(a, cluster)
	if c.absent = !now.Installed(); c.absent {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s is not installed on %s. This is for a new install.", a.Name, cluster))
		return c
	}
	switch _, t := plan.Choose(now); {
	case t == nil || !t.Reason.Waiting():
		c.Snapshot, c.Warnings = now, nil
	case now.Definition.Hash != "" && now.Definition.RevisionID != settled.Definition.RevisionID:
		c.Addon, c.SourceErr = now.Addon, now.SourceErr
		c.Warnings = append(c.Warnings, t.Message+" This is for the revision that it still runs; berth plan shows the next.")
	default:
		c.Warnings = append(c.Warnings, t.Message+" This is for when the wait is over.")
	}
	return c
}

// Assume returns the case for a hub read from files, making up the objects that they lack.
// cluster may be empty.
func (h Hub) Assume(a *addon.Addon, cluster string) (Case, error) {
	cluster = cmp.Or(cluster, AssumedCluster)
	warnings := h.otherAddons(a.Name)
	h = h.Clone()
	h.assumeInputs(a, cluster)
	if h.Clusters[cluster] == nil {
		h.Clusters[cluster] = &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: cluster}}
	}
	given := cmp.Or(h.mca(a.Name, cluster), h.mca(a.Name, ""))
	mca := cmp.Or(given, newMCA(a.Name, cluster)).DeepCopy()
	mca.Namespace, mca.DeletionTimestamp = cluster, nil
	h.MCAs[types.NamespacedName{Namespace: cluster, Name: a.Name}] = mca
	if h.CMAs[a.Name] == nil {
		h.CMAs[a.Name] = assumeCMA(mca)
	}
	named := slices.Concat(namedBy(h.CMAs[a.Name]), mca.Spec.Configs)
	h.adoptNamespaces(named)
	if given == nil && len(ofType(named, plan.ConfigType)) == 0 {
		var err error
		if mca.Spec.Configs, err = h.onlyConfig(); err != nil {
			return Case{}, err
		}
	}
	s, assigned := h.settled(a, cluster)
	return Case{Snapshot: s, layer: assigned.layer, Warnings: slices.Concat(warnings, assigned.doubts, h.unused(s, named))}, nil
}

// assumeCMA takes the configs that OCM gave a stored MCA, and that it does not name, to be the defaults.
func assumeCMA(mca *addonv1.ManagedClusterAddOn) *addonv1.ClusterManagementAddOn {
	cma := &addonv1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: mca.Name}}
	if len(mca.Spec.Configs) == 0 {
		cma.Spec.DefaultConfigs = resolve.LastAssigned(mca)
	}
	return cma
}

// adoptNamespaces puts a config whose file leaves its namespace to kubectl where it is looked for.
func (h Hub) adoptNamespaces(named []addonv1.AddOnConfig) {
	for _, ref := range slices.Backward(named) {
		bare := addonv1.ConfigReferent{Name: ref.Name}
		config, found := h.Configs[bare]
		if _, taken := h.Configs[ref.ConfigReferent]; found && !taken {
			config.AddOnDeploymentConfig = config.DeepCopy()
			config.Namespace = ref.Namespace
			h.Configs[ref.ConfigReferent] = config
			delete(h.Configs, bare)
			if base, extends := resolve.BaseOf(config.AddOnDeploymentConfig); extends && base.Namespace != "" {
				h.adoptNamespaces([]addonv1.AddOnConfig{{ConfigReferent: base}})
			}
		}
	}
}

func (h Hub) onlyConfig() ([]addonv1.AddOnConfig, error) {
	refs := slices.DeleteFunc(h.configRefs(), h.extended)
	switch len(refs) {
	case 0:
		return nil, nil
	case 1:
		config := configAt(refs[0])
		config.Namespace = cmp.Or(config.Namespace, metav1.NamespaceDefault)
		h.adoptNamespaces([]addonv1.AddOnConfig{config})
		return []addonv1.AddOnConfig{config}, nil
	}
	return nil, fmt.Errorf("the files hold %d AddOnDeploymentConfigs and nothing that names one; give only one, or add the ManagedClusterAddOn or ClusterManagementAddOn", len(refs))
}

func (h Hub) configRefs() []addonv1.ConfigReferent {
	return slices.SortedFunc(maps.Keys(h.Configs), func(a, b addonv1.ConfigReferent) int { return strings.Compare(describe(a), describe(b)) })
}

// unused warns of configs that nothing names, which is what a misspelt reference looks like.
func (h Hub) unused(s plan.Snapshot, named []addonv1.AddOnConfig) []string {
	for _, cma := range h.CMAs {
		named = append(named, namedBy(cma)...)
	}
	for _, mca := range h.MCAs {
		named = append(named, mca.Spec.Configs...)
	}
	var warnings []string
	for _, ref := range h.configRefs() {
		if !slices.Contains(named, configAt(ref)) && !h.extended(ref) {
			warnings = append(warnings, fmt.Sprintf("%s is not applied: no addon names it. Add it to spec.configs of ManagedClusterAddOn %s/%s.",
				describe(ref), s.Cluster, s.Addon.Name))
		}
	}
	return warnings
}

func (h Hub) otherAddons(addonName string) []string {
	others := slices.Collect(maps.Keys(h.CMAs))
	for key := range h.MCAs {
		others = append(others, key.Name)
	}
	if len(others) == 0 || slices.Contains(others, addonName) {
		return nil
	}
	return []string{fmt.Sprintf("The files are about the addon %s, but this is for %s. Pass --addon to change that.", slices.Min(others), addonName)}
}

// In returns the case as if its config chose the namespace and nothing held the move.
func (c Case) In(namespace string) Case {
	chosen := *c.Addon
	chosen.Namespace.Default, chosen.Namespace.HonourInstallNamespace = namespace, false
	c.Addon, c.MCA, c.Configs = &chosen, c.MCA.DeepCopy(), maps.Clone(c.Configs)
	metav1.SetMetaDataAnnotation(&c.MCA.ObjectMeta, plan.AllowMoveAnnotation, "true")
	for ref, config := range c.Configs {
		config.AddOnDeploymentConfig = config.DeepCopy()
		config.Spec.AgentInstallNamespace = namespace
		metav1.SetMetaDataAnnotation(&config.ObjectMeta, installns.IntentAnnotation, "explicit")
		c.Configs[ref] = config
	}
	return c
}
