package plan

import (
	"iter"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// Snapshot is what the hub holds for one addon on one cluster. Planning modifies none of it.
type Snapshot struct {
	Cluster string
	Addon   *addon.Addon
	// SourceErr is why the addon's content could not be loaded, if so.
	SourceErr error
	// CodeErr is why the addon's Go code has given no content, if so. Checked is what its own health check finds wrong.
	CodeErr error
	Checked stored.Cause
	// Definition says which revision of an AddonDefinition Addon is, if any.
	Definition resolve.Assignment

	// Each of these is nil when it does not exist. An MCA with a deletion timestamp is an uninstall.
	MCA            *addonv1.ManagedClusterAddOn
	CMA            *addonv1.ClusterManagementAddOn
	ManagedCluster *clusterv1.ManagedCluster
	// Configs holds those that the MCA refers to, and their bases, as far as they exist.
	Configs    map[addonv1.ConfigReferent]Config
	ConfigMaps []*corev1.ConfigMap
	// OwnConfigs are those of the addon's ConfigKinds that the MCA refers to and that exist.
	OwnConfigs map[addonv1.AddOnConfig]resolve.OwnConfig
	// Sources and Dependencies hold what the definition names under valuesFrom and dependsOn.
	Sources      resolve.Sources
	Dependencies resolve.Dependencies
	// Works are the cluster's works that Berth wrote, for any addon, and those it is to take over.
	// What a plan reads of another addon's, neighbour.ReachOf must compare.
	Works []*work.Seen
	// MayLackWorks is true when one may have lost its labels. The executor then asks the hub before it plans.
	MayLackWorks bool
	// AbsentWorks are those of NamespaceOwners that do not exist, and OwnerWorks those that do.
	AbsentWorks []string
	OwnerWorks  []*work.Seen

	// Registration is nil in a prediction, which leaves the agent's credentials as they are.
	Registration *Registration

	// Since is the Report.Since of the previous pass. Losing it only delays a Degraded condition.
	Since map[Reason]time.Time
	// Nonce is random, and differs on every pass.
	Nonce string
}

// Installed reports whether the addon is meant to be on the cluster.
func (s Snapshot) Installed() bool {
	return s.MCA != nil && s.MCA.DeletionTimestamp == nil
}

// own returns the addon's works that have one of the roles.
func (s Snapshot) own(roles ...work.Role) []*work.Seen {
	var found []*work.Seen
	for _, seen := range s.Works {
		if seen.Addon() == s.Addon.Name && slices.Contains(roles, seen.Role()) {
			found = append(found, seen)
		}
	}
	slices.SortFunc(found, func(a, b *work.Seen) int { return strings.Compare(a.Name, b.Name) })
	return found
}

// payload returns the works that go with the agent.
func (s Snapshot) payload() []*work.Seen {
	return s.own(work.CRDs, work.Agent, work.Optional, work.Resources, work.Spacer, work.Backup)
}

// entries yields the manifests in the addon's works of these roles, unless those are being deleted.
func (s Snapshot) entries(roles ...work.Role) iter.Seq2[*work.Seen, work.Entry] {
	return func(yield func(*work.Seen, work.Entry) bool) {
		for _, seen := range living(s.own(roles...)) {
			for _, entry := range seen.Entries {
				if !yield(seen, entry) {
					return
				}
			}
		}
	}
}

// find returns the first work that holds one of the release's objects, or nil.
func (s Snapshot) find(id manifest.ID) (*work.Seen, work.Entry) {
	for _, seen := range living(s.own(objectRoles...)) {
		if entry, held := seen.Entry(id); held {
			return seen, entry
		}
	}
	return nil, work.Entry{}
}

func living(works []*work.Seen) []*work.Seen {
	return slices.DeleteFunc(works, (*work.Seen).Terminating)
}

func (s Snapshot) work(name string) *work.Seen {
	for _, seen := range s.Works {
		if seen.Name == name {
			return seen
		}
	}
	return nil
}

func (s Snapshot) detaching() bool {
	return s.ManagedCluster == nil || s.ManagedCluster.DeletionTimestamp != nil
}

func (s Snapshot) hasCMA() bool {
	return s.CMA != nil && s.CMA.DeletionTimestamp == nil
}

// unreachable reports whether the hub has lost touch with the cluster.
func (s Snapshot) unreachable() bool {
	return s.ManagedCluster != nil &&
		meta.IsStatusConditionPresentAndEqual(s.ManagedCluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionUnknown)
}

// The owner references do not block deletion, so that an offline cluster cannot hold up an uninstall.

func (s Snapshot) ownedByMCA() *metav1.OwnerReference {
	return &metav1.OwnerReference{
		APIVersion: addonv1.GroupVersion.String(), Kind: "ManagedClusterAddOn", Name: s.MCA.Name, UID: s.MCA.UID, Controller: new(true),
	}
}

func (s Snapshot) ownedByCMA() *metav1.OwnerReference {
	if s.CMA == nil {
		// A work that lost the reference to its deleted owner would never be collected, and the
		// manager is often removed together with the CMA.
		for _, seen := range s.own(work.Namespace, work.Rights) {
			if len(seen.OwnerReferences) > 0 {
				return new(seen.OwnerReferences[0])
			}
		}
		return nil
	}
	return &metav1.OwnerReference{APIVersion: addonv1.GroupVersion.String(), Kind: "ClusterManagementAddOn", Name: s.CMA.Name, UID: s.CMA.UID}
}
