package render

import "time"

// UnfinishedError is a render that did not run to its end. Render never returns one, but a renderer with limits does.
type UnfinishedError struct {
	Message string
	// RetryAfter is when the same input is worth another try. It is zero for one that has passed a limit, and would again.
	RetryAfter time.Duration
	// Queued is true when it is only not this render's turn, and nothing is known to be wrong.
	Queued bool
}

func (e *UnfinishedError) Error() string { return e.Message }
