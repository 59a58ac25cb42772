package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// checkup is what the cluster says of a release's objects.
type checkup struct {
	// unanswered is true while a work has not been tried at its generation.
	unanswered bool
	// cause is the first reason why an object is not healthy.
	cause stored.Cause
}

func (c checkup) healthy() bool {
	return c == checkup{}
}

// examine judges the objects of the release, and not those that only linger.
func (in installation) examine() checkup {
	return in.examining(in.judged())
}

// examineAll judges every object in the works that is not optional.
func (in installation) examineAll() checkup {
	return in.examining(notOptional)
}

func notOptional(seen *work.Seen, _ manifest.ID) bool {
	return seen.Role() != work.Optional
}

// judged returns the test for whether an object's health counts.
func (in installation) judged() func(*work.Seen, manifest.ID) bool {
	change := in.next.Progress.Change
	if in.intent == nil || change.In(stored.RollingBack) || change.In(stored.Preparing) || in.starting() {
		return notOptional
	}
	required := in.intent.having(work.Agent, work.Resources)
	return func(seen *work.Seen, id manifest.ID) bool {
		return has(required, id) || change == nil && seen.Role() != work.Optional
	}
}

func (in installation) examining(counts func(*work.Seen, manifest.ID) bool) (found checkup) {
	found.unanswered = slices.ContainsFunc(living(in.own(objectRoles...)), func(seen *work.Seen) bool { return !seen.Answered })
	var refused stored.Cause
	for seen, entry := range in.entries(objectRoles...) {
		if !counts(seen, entry.ID) {
			continue
		}
		if cause := in.causeOf(entry); found.cause.Problem == "" || cause.Problem == stored.Failed {
			found.cause = cause
		}
		if entry.Failure != "" && (seen.Role() != work.Resources || found.cause.Problem == "") {
			refused = cmp.Or(refused, stored.Cause{Object: entry.ID, Problem: stored.Refused, Detail: entry.Failure})
		}
	}
	found.cause = cmp.Or(refused, found.cause, in.leaseCause(), in.Checked)
	return found
}

// causeOf also counts a DaemonSet that the change has left without Pods.
func (in installation) causeOf(entry work.Entry) stored.Cause {
	change := in.next.Progress.Change
	if change.In(stored.Deploying) && entry.Unscheduled() && slices.ContainsFunc(change.Scheduled, func(id manifest.ID) bool { return id.Name == entry.ID.Name }) {
		return stored.Cause{Object: entry.ID, Problem: stored.Unscheduled}
	}
	return entry.Cause()
}

// leaseCause repeats what OCM's registration agent says of the agent's Lease. A prediction has no such agent.
func (in installation) leaseCause() stored.Cause {
	if in.MCA == nil {
		return stored.Cause{}
	}
	said := meta.FindStatusCondition(in.MCA.Status.Conditions, addonv1.ManagedClusterAddOnConditionAvailable)
	if in.Addon.Health != addon.FromLease || in.Registration == nil || said != nil && said.Reason == addonv1.AddonAvailableReasonLeaseLeaseUpdated {
		return stored.Cause{}
	}
	lease := manifest.ID{Group: "coordination.k8s.io", Kind: "Lease", Namespace: in.next.Namespace, Name: in.Addon.Name}
	return stored.Cause{Object: lease, Problem: stored.NotRenewed}
}

// unhealthy waits for the release to run.
func (in installation) unhealthy() []*Trouble {
	if in.next.Progress.Change == nil {
		return nil
	}
	if troubles := in.inspect().troubles(); len(troubles) > 0 {
		return troubles
	}
	if waits := in.undelivered(); len(waits) > 0 || in.examine().healthy() && !in.starting() {
		return waits
	}
	return []*Trouble{{Applying, awaitingApply}}
}
