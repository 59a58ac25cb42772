package execute

import (
	"context"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/plan"
)

type quoterKey struct{}

// quoting returns the context for a plan's requests. The secrets are gathered only if the hub has something to say.
func quoting(ctx context.Context, s plan.Snapshot, next plan.Plan) context.Context {
	return context.WithValue(ctx, quoterKey{}, func(text string) string {
		secrets := s.Secrets(next.Intent)
		for _, step := range next.Steps {
			// Anyone can unpack these.
			records := step.Work.Annotations
			secrets = secrets.With(records[stored.GeneratedKey], records[stored.BackupKey], records[stored.HooksKey])
		}
		return secrets.Hide(text)
	})
}

// Quote hides the addon's secrets in what the hub has said to the request of a pass, since an admission rule
// may quote the work. The text of any other request is returned as it is.
func Quote(ctx context.Context, text string) string {
	if quote, ok := ctx.Value(quoterKey{}).(func(string) string); ok {
		return quote(text)
	}
	return text
}

// quotedError is an error of the hub's that is fit for a log or a status.
type quotedError struct {
	text  string
	cause error
}

func (e quotedError) Error() string { return e.text }
func (e quotedError) Unwrap() error { return e.cause }
