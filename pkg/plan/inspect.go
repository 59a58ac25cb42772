package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/work"
)

// expiryWarning is how long before a generated certificate expires that the status says so.
const expiryWarning = 30 * 24 * time.Hour

// findings is what the works say of the agent's health.
type findings struct {
	// pending is true while a work has not been tried at its generation; failure names a manifest that failed.
	pending bool
	failure string
	// workloads is true when there are any; unready names one that is not ready, and stalled one that will not be.
	workloads        bool
	unready, stalled string
	// unobserved is true when that is only because the cluster has not got to its new manifest, and unscheduled when a DaemonSet has no Pod.
	unobserved, unscheduled bool
	notices                 []string
	// advice may explain why Pods are refused. The console shows no notice beside a Degraded condition.
	advice string
	// stay says why a change that is not healthy does not go back.
	stay string
}

// inspect reads the works' status.
func (in installation) inspect() (f findings) {
	for _, seen := range living(in.own(work.Namespace)) {
		if record := guard.RecordOf(seen); record.Phase == guard.Claiming || record.Phase == guard.Holding {
			f.failure = cmp.Or(f.failure, in.refusal(record.Sight(seen).Entry, seen))
			if text := withheld(record); text != "" {
				f.notices, f.advice = append(f.notices, text), f.advice+" "+text
			}
		}
	}
	f.notices = slices.Concat(f.notices, in.otherOwners(), in.remarks(), in.scaleNotices(), in.lookNotices(), in.retireHelm(), in.finalizerNotices())
	counts := in.judged()
	for seen, entry := range in.entries(work.Rights, work.CRDs, work.Agent, work.Optional, work.Resources) {
		role := seen.Role()
		f.pending = f.pending || !seen.Answered && role != work.Rights && role != work.Optional
		counted := role == work.Rights || role == work.CRDs || counts(seen, entry.ID)
		switch {
		case entry.Failure == "" || seen.Inherited() || role == work.Rights && entry.ID.Kind != "ClusterRole":
		case role == work.Resources && f.unready != "":
			// The operator's webhook cannot answer yet.
		case counted:
			f.failure = cmp.Or(f.failure, in.refusal(entry, seen))
		case role == work.Optional:
			f.notices = append(f.notices, fmt.Sprintf("The optional %s is not applied: %s", entry.ID, sentence(in.quote(entry.Failure))))
		}
		if counted && entry.IsWorkload() {
			f = in.withWorkload(f, entry)
		}
	}
	if cause := in.leaseCause(); f.unready == "" && cause.Problem != "" && in.deployed() {
		f.unready = cause.String()
	}
	if f.unready == "" && in.Checked.Problem != "" {
		f.unready = sentence(in.quoteCause(in.Checked).String())
	}
	if f.unready != "" || f.failure != "" {
		f.stay = in.advice()
	}
	return f
}

func (in installation) withWorkload(f findings, entry work.Entry) findings {
	f.workloads = true
	switch cause := in.quoteCause(in.causeOf(entry)); {
	case cause.Problem == stored.Failed || cause.Problem == stored.NoProgress:
		f.stalled = cmp.Or(f.stalled, sentence(cause.String()))
		fallthrough
	case cause.Problem != "":
		if f.unready == "" || f.unobserved {
			f.unready, f.unobserved = sentence(cause.String()), cause.Problem == stored.Unobserved
		}
	case entry.Unscheduled():
		f.unscheduled, f.notices = true, append(f.notices, stored.Cause{Object: entry.ID, Problem: stored.Unscheduled}.String())
	case entry.Completed() && entry.CreateOnly() && !in.next.Release.OldHooks:
		f.notices = append(f.notices, fmt.Sprintf("%s has completed, and is not run again for the settings that have changed since.", entry.ID))
	}
	return f
}

// remarks tell what the last change left, and what an uninstall would leave out.
func (in installation) remarks() (notices []string) {
	for _, id := range in.next.Progress.Left {
		why := "since it may hold data."
		if runsPods(id) {
			why = "since it is kept. It runs on until you delete it there."
		}
		notices = append(notices, fmt.Sprintf("%s is no longer part of the addon, and was left on the cluster %s", id, why))
	}
	if in.intent != nil && in.intent.rendered.deleteHooks != "" && in.deleteHooksDue() == "" && in.deleteHooksSetting() == "" {
		notices = append(notices, fmt.Sprintf("An uninstall will not run the chart's delete hooks. To have it do so, annotate the ManagedClusterAddOn with %s=true.", DeleteHooksAnnotation))
	}
	return notices
}

func (in installation) refusal(entry work.Entry, seen *work.Seen) string {
	if entry.Failure == "" {
		return ""
	}
	return fmt.Sprintf("The managed cluster refused %s, of ManifestWork %s: %s", entry.ID, seen.Name, sentence(in.quote(entry.Failure)))
}

func (f findings) troubles() (found []*Trouble) {
	const look = "%s Look at its Pods and events on the managed cluster.%s"
	if f.stalled != "" {
		found = append(found, trouble(AgentStalled, look, f.stalled, f.advice+f.stay))
	}
	if f.failure != "" {
		found = append(found, &Trouble{ApplyFailed, f.failure + f.stay})
	}
	if f.unready != "" {
		found = append(found, trouble(AgentUnready, look, f.unready, f.advice+f.stay))
	}
	return found
}

// expiry returns a notice while a generated certificate is about to expire, and an error once it has.
func (in installation) expiry(at time.Time) (notices []string, o outcome) {
	if at.IsZero() {
		return nil, o
	}
	o.rechecks = []time.Time{at.Add(-expiryWarning), at}
	fix := fmt.Sprintf("To make all generated certificates and passwords anew, run: kubectl annotate manifestwork -n %s -l %s=%s %s-",
		in.Cluster, work.AddonLabel, in.Addon.Name, stored.GeneratedKey)
	switch date := at.Format(time.DateOnly); {
	case !in.now.Before(at):
		o.troubles = []*Trouble{trouble(CertificateExpired, "A certificate that the chart generated expired on %s. %s", date, fix)}
	case !in.now.Before(at.Add(-expiryWarning)):
		notices = []string{fmt.Sprintf("A certificate that the chart generated expires on %s. %s", date, fix)}
	}
	return notices, o
}
