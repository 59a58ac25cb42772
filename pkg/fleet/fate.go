package fleet

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// fates asks the planner about each namespace that the addon has and the intent leaves.
func fates(planner *plan.Planner, s plan.Snapshot, intent *plan.Intent) []Fate {
	var namespaces []string
	if agent, running := s.Running(""); running && !agent.Fixed && agent.Namespace != "" {
		namespaces = append(namespaces, agent.Namespace)
	}
	for _, seen := range s.Works {
		if seen.Addon() == s.Addon.Name && seen.Role() == work.Namespace && !seen.Terminating() {
			namespaces = append(namespaces, guard.RecordOf(seen).Namespace)
		}
	}
	slices.Sort(namespaces)
	var found []Fate
	for _, namespace := range slices.Compact(namespaces) {
		if intent == nil || intent.To.Fixed || intent.To.Namespace != namespace {
			found = append(found, Fate{Namespace: namespace, KeptFor: planner.Forecast(s, intent, namespace)})
		}
	}
	return found
}

// fatesOnUninstall is for the deletion of the MCA. Garbage collection then deletes its works without
// asking Berth, and with them a namespace that they still own.
func fatesOnUninstall(planner *plan.Planner, s plan.Snapshot) []Fate {
	if s.Installed() {
		s.MCA = s.MCA.DeepCopy()
		s.MCA.DeletionTimestamp = &metav1.Time{}
	}
	found := fates(planner, s, nil)
	for _, seen := range s.Works {
		if seen.Addon() != s.Addon.Name || len(seen.OwnerReferences) == 0 {
			continue
		}
		for _, entry := range seen.Unprotected() {
			if entry.ID.GroupKind() == work.NamespaceKind {
				found = slices.DeleteFunc(found, func(f Fate) bool { return f.Namespace == entry.ID.Name })
				found = append(found, Fate{Namespace: entry.ID.Name, Unprotected: true})
			}
		}
	}
	return found
}
