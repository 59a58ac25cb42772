package render

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/berth-addon/berth/internal/generated"
	"github.com/berth-addon/berth/internal/stored"
)

// renderError is a failed render.
type renderError struct {
	message   string
	questions []Question
	// cause is nil if it quotes a secret.
	cause error
}

func (e *renderError) Error() string { return e.message }

func (e *renderError) Unwrap() error { return e.cause }

func (e *renderError) Questions() []Question { return e.questions }

// askingError is also what such an error is when it comes from another process.
type askingError interface {
	error
	Questions() []Question
}

// QuestionsOf returns what a failed render had asked. A chart may fail until that is answered.
func QuestionsOf(err error) []Question {
	if failed, ok := errors.AsType[askingError](err); ok {
		return failed.Questions()
	}
	return nil
}

func (t *trail) failure(in Input, cause error) error {
	secrets := slices.Concat(t.secrets, stored.GeneratedTexts(string(in.Generated)))
	failed := &renderError{message: generated.Hide(cause.Error(), secrets)}
	if failed.message == cause.Error() {
		failed.cause = cause
	}
	var unanswerable []Unanswerable
	if failed.questions, unanswerable = t.asked(); len(unanswerable) > 0 {
		// A failed render has no notices, and this may be why it failed.
		failed.message += " (" + strings.TrimSuffix(unanswerable[0].String(), ".") + ")"
	}
	return failed
}

// UnfinishedError is a render that did not run to its end. Render never returns one, but a renderer with limits does.
type UnfinishedError struct {
	Message string
	// RetryAfter is when the same input is worth another try. It is zero for one that has passed a limit, and would again.
	RetryAfter time.Duration
	// Queued is true when it is only not this render's turn, and nothing is known to be wrong.
	Queued bool
}

func (e *UnfinishedError) Error() string { return e.Message }
