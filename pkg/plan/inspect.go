package plan

import (
	"fmt"
	"time"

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
	// workloads is true when there are any; unready names one that is not ready.
	workloads bool
	unready   string
	notices   []string
	// advice may explain why Pods are refused. The console shows no notice beside a Degraded condition.
	advice string
}

// inspect reads the works' status, and notes what is wrong.
func (c *pass) inspect(agent Agent) findings {
	var f findings
	for _, seen := range living(c.own(work.Namespace)) {
		c.inspectNamespace(seen, &f)
	}
	c.inspectOwners(&f)
	for _, seen := range living(c.own(work.Rights, work.CRDs, work.Agent, work.Optional)) {
		role := seen.Role()
		f.pending = f.pending || !seen.Answered && (role == work.CRDs || role == work.Agent)
		for _, entry := range seen.Entries {
			switch {
			case entry.Failure == "" || seen.Inherited() || role == work.Rights && entry.ID.Kind != "ClusterRole":
			case role == work.Optional:
				f.notices = append(f.notices, fmt.Sprintf("The optional %s is not applied: %s", entry.ID, sentence(entry.Failure)))
			default:
				f.fail(entry, seen)
			}
			if role == work.Agent {
				c.inspectWorkload(entry, &f)
			}
		}
	}
	if f.failure != "" {
		c.note(ApplyFailed, "%s", f.failure)
	}
	if f.unready != "" {
		c.note(AgentUnready, "%s Look at its Pods and events on the managed cluster.%s", f.unready, f.advice)
	}
	c.inspectExpiry(agent, &f)
	return f
}

func (f *findings) fail(entry work.Entry, seen *work.Seen) {
	if f.failure == "" {
		f.failure = fmt.Sprintf("The managed cluster refused %s, of ManifestWork %s: %s", entry.ID, seen.Name, sentence(entry.Failure))
	}
}

func (c *pass) inspectWorkload(entry work.Entry, f *findings) {
	f.workloads = f.workloads || entry.IsWorkload()
	health := entry.Health()
	if health.Unready != "" && f.unready == "" {
		f.unready = fmt.Sprintf("%s %s.", entry.ID, health.Unready)
	}
	if health.Stalled != "" {
		c.note(AgentStalled, "%s %s. Look at its Pods and events on the managed cluster.%s", entry.ID, health.Stalled, f.advice)
	}
}

func (c *pass) inspectNamespace(seen *work.Seen, f *findings) {
	record := guard.RecordOf(seen)
	if record.Phase != guard.Claiming && record.Phase != guard.Holding {
		return
	}
	sight := record.Sight(seen)
	if sight.Failure != "" {
		f.fail(sight.Entry, seen)
	}
	if text := withheld(record); text != "" {
		f.notices, f.advice = append(f.notices, text), f.advice+" "+text
	}
}

func (c *pass) inspectExpiry(agent Agent, f *findings) {
	if agent.Expires.IsZero() {
		return
	}
	c.recheck(agent.Expires.Add(-expiryWarning))
	c.recheck(agent.Expires)
	fix := fmt.Sprintf("To make all generated certificates and passwords anew, run: kubectl annotate manifestwork -n %s -l %s=%s %s-",
		c.Cluster, work.AddonLabel, c.Addon.Name, generatedAnnotation)
	switch date := agent.Expires.Format(time.DateOnly); {
	case !c.now.Before(agent.Expires):
		c.note(CertificateExpired, "A certificate that the chart generated expired on %s. %s", date, fix)
	case !c.now.Before(agent.Expires.Add(-expiryWarning)):
		f.notices = append(f.notices, fmt.Sprintf("A certificate that the chart generated expires on %s. %s", date, fix))
	}
}
