package sandbox

import "time"

const (
	// maxWorkers bounds the renders that run at once, not counting slow ones. One addon gets addonShare, slow ones included.
	maxWorkers, addonShare = 4, 2
	// slow is how long a render may run before a manager stops waiting for it, or behind it.
	slow = time.Second
	// maxRunaways in a row show that the fault is not one cluster's.
	maxRunaways = 3
)

// demand is what decides whether a job may start.
type demand struct {
	// patient is true for a command, which has nothing else to do.
	patient bool
	// runaways counts the chart's renders that were stopped since one last ran to its end.
	runaways int
	// own counts the addon's running jobs, and quick those of all addons that are not slow yet.
	own, quick int
	// waited is the longer of how long this job has waited, and how long one of the addon's has run.
	waited time.Duration
}

type admission int

const (
	// postpone says nothing of the chart, and refuse that it keeps running away.
	postpone admission = iota
	refuse
	wait
	start
)

// admit keeps a chart that runs away on thousands of clusters from taking the manager's workers.
func admit(d demand) admission {
	share := addonShare
	if d.runaways > 0 {
		share = 1
	}
	switch {
	case d.patient && d.runaways >= maxRunaways:
		return refuse
	case d.own < share && d.quick < maxWorkers:
		return start
	case d.runaways >= maxRunaways:
		return refuse
	case d.patient || d.runaways == 0 && d.waited < slow:
		return wait
	}
	return postpone
}
