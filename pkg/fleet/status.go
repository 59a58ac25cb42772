package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// Row is how one addon is doing on one cluster.
type Row struct {
	Cluster   string     `json:"cluster"`
	Addon     string     `json:"addon"`
	State     plan.State `json:"state"`
	Reason    string     `json:"reason,omitempty"`
	Namespace string     `json:"namespace,omitempty"`
	ChosenBy  string     `json:"chosenBy,omitempty"`
	// Version is that of the chart that the works hold.
	Version string `json:"version,omitempty"`
	// Revision is the number of the last revision of an AddonDefinition that the cluster has completed, where that is known.
	Revision int64 `json:"revision,omitempty"`
	// Config is the AddOnDeploymentConfig that OCM has assigned, as namespace/name.
	Config string `json:"config,omitempty"`
	// Activity lists the moves, takeovers and cleanups that are under way.
	Activity []string `json:"activity,omitempty"`
	// Stage is how far a change or an uninstall has got, and Since when it got there.
	Stage   string    `json:"stage,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	Problem string    `json:"problem,omitempty"`
	// Message is what the ACM console shows.
	Message string `json:"message,omitempty"`
}

// NeedsAttention reports whether the installation is anything but available and as configured.
func (r Row) NeedsAttention() bool {
	return r.State != plan.Available || r.Problem != ""
}

// Status returns a row for each installation of the addons, also where only works are left.
func (h Hub) Status(addons []string, selector labels.Selector) []Row {
	rows := []Row{}
	for _, name := range addons {
		a := &addon.Addon{Definition: addon.Definition{Name: name}}
		for _, cluster := range h.installations(name) {
			if h.selects(selector, cluster) {
				row := rowOf(h.Snapshot(a, cluster), h.worksOf(name, cluster))
				_, applied := h.Progress(name, cluster)
				row.Revision = h.Revisions[applied].Number
				rows = append(rows, row)
			}
		}
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Addon, b.Addon)) })
	return rows
}

func rowOf(s plan.Snapshot, works []Work) Row {
	slices.SortFunc(works, func(a, b Work) int { return cmp.Compare(a.Name, b.Name) })
	agent, _ := s.Running("")
	row := Row{
		Cluster: s.Cluster, Addon: s.Addon.Name, State: plan.Removing, Namespace: agent.Namespace, Version: agent.ChartVersion,
		ChosenBy: agent.Origin.Chooser(), Activity: activity(s, agent, works), Problem: failure(s, works),
	}
	stage := s.Stage()
	if row.Stage, row.Since = stage.Name, stage.Since; !s.Installed() {
		if len(s.FailedDeleteHooks()) > 0 {
			row.Problem = "A delete hook has failed. Look at its log on the managed cluster; berth retry runs it again."
		}
		return row
	}
	if configs := resolve.Assigned(s.MCA, s.CMA); len(configs) > 0 {
		row.Config = configs[len(configs)-1].Namespace + "/" + configs[len(configs)-1].Name
	}
	conditions := s.MCA.Status.Conditions
	var cause *metav1.Condition
	row.State, cause = plan.Shown(conditions)
	available := meta.FindStatusCondition(conditions, addonv1.ManagedClusterAddOnConditionAvailable)
	if cause != nil {
		row.Message = cause.Message
	}
	// OCM's Progressing says only that something is not finished. Berth's Available says what.
	if row.State == plan.Progressing && available != nil && available.Status != metav1.ConditionTrue {
		cause = available
	}
	if cause == nil {
		row.Problem = cmp.Or(row.Problem, "No manager has reported on this addon yet.")
		return row
	}
	row.Reason = cause.Reason
	switch {
	case row.State == plan.Degraded || row.State == plan.Unknown:
		row.Problem = cause.Message
	case applyFailure(conditions) != "":
		// The controller can hide more than failure can: it knows the configs and the definition.
		row.Problem = applyFailure(conditions)
	case row.Problem != "":
	case cause.Type == addonv1.ManagedClusterAddOnConditionProgressing && row.Stage != "":
		// OCM calls every change a mismatch. The stage says what is under way.
	case row.State != plan.Available || cause.Reason == string(plan.NoPods):
		row.Problem = cause.Message
	default:
		row.Problem = strings.Join(agent.Notices, " ")
	}
	return row
}

// applyFailure is what the controller reported. It covers the CRD works, whose status is not read.
func applyFailure(conditions []metav1.Condition) string {
	if applied := meta.FindStatusCondition(conditions, addonv1.ManagedClusterAddOnManifestApplied); applied != nil && applied.Reason == string(plan.ApplyFailed) {
		return applied.Message
	}
	return ""
}

// mayFail lists the roles of works whose refusal is no problem. A cluster may lack an optional kind, and it applies no look.
var mayFail = []work.Role{work.Optional, work.Rights, work.Look}

// failure names the first object that the managed cluster has refused.
func failure(s plan.Snapshot, works []Work) string {
	for _, w := range works {
		for _, entry := range w.Entries {
			if entry.Failure != "" && !slices.Contains(mayFail, w.Role()) && !w.Inherited() {
				return fmt.Sprintf("The managed cluster refused %s, of ManifestWork %s: %s", entry.ID, w.Name, s.Secrets(nil).Hide(entry.Failure))
			}
		}
	}
	return ""
}

func activity(s plan.Snapshot, agent plan.Agent, works []Work) []string {
	var found []string
	var home metav1.Time
	for _, w := range works {
		switch {
		case w.Name == work.Name(s.Addon.Name, work.Namespace, agent.Namespace):
			home = w.CreationTimestamp
		case w.Role().Payload() && (w.Terminating() && w.Name != work.PendingName(s.Addon.Name) || !s.Installed()):
			found = append(found, "removing its objects")
		case w.Inherited() && w.Role() == work.Agent && slices.ContainsFunc(w.Unprotected(), func(e work.Entry) bool { return !e.Orphaned }):
			found = append(found, "not taken over yet")
		case w.Inherited() && w.Role() == work.Agent:
			found = append(found, "taking over")
		}
	}
	for _, w := range works {
		if w.Role() == work.Namespace {
			found = append(found, guarding(s, agent, w, home)...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// guarding says what is happening to a namespace. home is when the agent's own was first claimed.
func guarding(s plan.Snapshot, agent plan.Agent, w Work, home metav1.Time) []string {
	record := guard.RecordOf(w.Seen)
	held := !w.Terminating() && (record.Phase == guard.Claiming || record.Phase == guard.Holding)
	switch {
	case held && s.Installed() && (agent.Namespace == "" || agent.Namespace == record.Namespace):
		if record.Phase == guard.Holding {
			return nil
		}
		return []string{"preparing " + record.Namespace}
	case held && s.Installed() && !agent.Fixed && (record.Phase == guard.Claiming || home.Before(&w.CreationTimestamp)):
		return []string{"moving to " + record.Namespace}
	case record.Phase == guard.Sweeping && !w.Terminating():
		return []string{"cleaning up " + record.Namespace}
	case record.Phase == guard.Cancelling:
		return []string{"cancelling the cleanup of " + record.Namespace}
	}
	return []string{"waiting to clean up " + record.Namespace}
}
