package plan

import (
	"cmp"
	"fmt"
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
	notices          []string
	// advice may explain why Pods are refused. The console shows no notice beside a Degraded condition.
	advice string
}

// inspect reads the works' status.
func (s Snapshot) inspect() (f findings) {
	for _, seen := range living(s.own(work.Namespace)) {
		if record := guard.RecordOf(seen); record.Phase == guard.Claiming || record.Phase == guard.Holding {
			f.failure = cmp.Or(f.failure, refusal(record.Sight(seen).Entry, seen))
			if text := withheld(record); text != "" {
				f.notices, f.advice = append(f.notices, text), f.advice+" "+text
			}
		}
	}
	f.notices = append(f.notices, s.otherOwners()...)
	for _, seen := range living(s.own(work.Rights, work.CRDs, work.Agent, work.Optional)) {
		role := seen.Role()
		f.pending = f.pending || !seen.Answered && (role == work.CRDs || role == work.Agent)
		for _, entry := range seen.Entries {
			switch {
			case entry.Failure == "" || seen.Inherited() || role == work.Rights && entry.ID.Kind != "ClusterRole":
			case role == work.Optional:
				f.notices = append(f.notices, fmt.Sprintf("The optional %s is not applied: %s", entry.ID, sentence(entry.Failure)))
			default:
				f.failure = cmp.Or(f.failure, refusal(entry, seen))
			}
			if role == work.Agent && entry.IsWorkload() {
				health := entry.Health()
				f.workloads, f.unready, f.stalled = true, cmp.Or(f.unready, about(entry, health.Unready)), cmp.Or(f.stalled, about(entry, health.Stalled))
			}
		}
	}
	return f
}

func refusal(entry work.Entry, seen *work.Seen) string {
	if entry.Failure == "" {
		return ""
	}
	return fmt.Sprintf("The managed cluster refused %s, of ManifestWork %s: %s", entry.ID, seen.Name, sentence(entry.Failure))
}

func about(entry work.Entry, predicate string) string {
	if predicate == "" {
		return ""
	}
	return fmt.Sprintf("%s %s.", entry.ID, predicate)
}

func (f findings) troubles() (found []*Trouble) {
	const look = "%s Look at its Pods and events on the managed cluster.%s"
	if f.stalled != "" {
		found = append(found, trouble(AgentStalled, look, f.stalled, f.advice))
	}
	if f.failure != "" {
		found = append(found, &Trouble{ApplyFailed, f.failure})
	}
	if f.unready != "" {
		found = append(found, trouble(AgentUnready, look, f.unready, f.advice))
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
