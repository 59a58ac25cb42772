package addon

import "time"

// Rollout says how long a change may take on a cluster, and what happens when it fails.
type Rollout struct {
	// Timeout is how long the Pods, or one hook, may take, such as 10m. The default is the manager's --degraded-after.
	Timeout string `json:"timeout,omitempty" is:"duration"`
	// OnFailure is Rollback, the default, to restore the last healthy objects, or Stop to leave the failed ones in place.
	OnFailure FailurePolicy `json:"onFailure,omitempty" enum:"Rollback,Stop"`
}

// FailurePolicy says what a cluster does when an upgrade or a move fails.
type FailurePolicy string

// The failure policies. Empty means Rollback.
const (
	Rollback FailurePolicy = "Rollback"
	Stop     FailurePolicy = "Stop"
)

// Duration returns the timeout, or zero when there is none.
func (r Rollout) Duration() time.Duration {
	timeout, _ := time.ParseDuration(r.Timeout) // Parse has refused a malformed one.
	return timeout
}
