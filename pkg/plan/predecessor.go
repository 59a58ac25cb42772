package plan

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// atHome corrects the state of an inherited work. An addon may have objects in several namespaces, spread over
// its works in any order, and taking the wrong one for its own would move the rest there.
func (s Snapshot) atHome(state stored.State) stored.State {
	var withPods, withAny []string
	for seen, entry := range s.entries(work.Agent) {
		if !seen.Inherited() || entry.ID.Namespace == "" {
			continue
		}
		if withAny = append(withAny, entry.ID.Namespace); entry.ID.Group == "apps" {
			withPods = append(withPods, entry.ID.Namespace)
		}
	}
	candidates := withPods
	if len(withPods) == 0 {
		candidates = withAny
	}
	if len(candidates) == 0 || state.Fixed && len(withPods) == 0 {
		return state
	}
	for _, namespace := range slices.Concat(s.likelyHomes(), []string{state.Namespace}, candidates) {
		if slices.Contains(candidates, namespace) {
			state.Namespace, state.Fixed = namespace, false
			break
		}
	}
	return state
}

// likelyHomes lists where a manager on the addon-framework would install, the likeliest first.
func (s Snapshot) likelyHomes() []string {
	if s.MCA == nil {
		return []string{s.Addon.Namespace.Default}
	}
	homes := []string{s.MCA.Status.Namespace}
	for _, ref := range ConfigsOf(s.MCA) {
		if config, exists := s.Configs[ref]; exists {
			homes = append(homes, config.Spec.AgentInstallNamespace)
		}
	}
	return append(homes, s.MCA.Annotations[addonv1.InstallNamespaceAnnotation], s.Addon.Namespace.Default)
}

// inheritedHookRuns keeps the addon for a pre-delete hook that the previous manager had started.
func (in installation) inheritedHookRuns() []*Trouble {
	for seen, entry := range in.entries(work.InheritedHook) {
		if entry.Feedback.Text("JobComplete") != "True" && entry.Feedback.Text("PodPhase") != "Succeeded" {
			return []*Trouble{trouble(HookRunning, "The uninstall waits for %s, a pre-delete hook that the previous manager started. "+
				"To go on without it: kubectl delete manifestwork -n %s %s", entry.ID, in.Cluster, seen.Name)}
		}
	}
	return nil
}

// finalizerNotices tell of the finalizer that the addon-framework sets for a pre-delete hook, and that nothing removes after a takeover.
func (s Snapshot) finalizerNotices() []string {
	if s.MCA == nil || !slices.Contains(s.MCA.Finalizers, addonv1.AddonPreDeleteHookFinalizer) {
		return nil
	}
	path := fmt.Sprint("/metadata/finalizers/", slices.Index(s.MCA.Finalizers, addonv1.AddonPreDeleteHookFinalizer))
	return []string{fmt.Sprintf(`The previous manager left a finalizer that blocks the deletion of this ManagedClusterAddOn. To remove it, run: `+
		`kubectl patch managedclusteraddon %s -n %s --type=json -p '[{"op":"test","path":%q,"value":%q},{"op":"remove","path":%[3]q}]'`,
		s.MCA.Name, s.Cluster, path, addonv1.AddonPreDeleteHookFinalizer)}
}

// blockedStatus returns the status of an MCA whose deletion waits for that finalizer, or nil when there is nothing to write.
func (in installation) blockedStatus() *addonv1.ManagedClusterAddOnStatus {
	notices := in.finalizerNotices()
	if len(notices) == 0 {
		return nil
	}
	if shown := meta.FindStatusCondition(in.MCA.Status.Conditions, addonv1.ManagedClusterAddOnConditionDegraded); shown != nil && shown.Status == metav1.ConditionTrue && shown.Message == notices[0] {
		return nil
	}
	status := in.MCA.Status.DeepCopy()
	in.set(status, addonv1.ManagedClusterAddOnConditionDegraded, true, FinalizerLeft, notices[0])
	return status
}
