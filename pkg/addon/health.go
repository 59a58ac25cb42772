package addon

// Health says what shows that an agent works.
type Health string

// The sources of health. Empty means FromWorkloads.
const (
	FromWorkloads Health = "Workloads"
	FromLease     Health = "Lease"
)

// HealthCheck says when an object is healthy. With both fields, both must hold.
type HealthCheck struct {
	// Condition is the type of a status condition that must be True, such as Ready.
	Condition string `json:"condition,omitempty" is:"condition"`
	// Expression is CEL that must be true of the variable object, such as object.status.phase == 'Running'.
	Expression string `json:"expression,omitempty"`
}
