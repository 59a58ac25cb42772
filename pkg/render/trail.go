package render

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-addon/berth/internal/generated"
	"github.com/berth-addon/berth/internal/stored"
)

// maxQuestions bounds what one chart can have a cluster asked.
const maxQuestions = 50

// trail is what the runs of one Render have asked, and the secrets that they have seen.
// Runs with stand-ins are left out, since they may ask for names that do not exist.
type trail struct {
	questions    []Question
	unanswerable []Unanswerable
	secrets      []string
}

func (t *trail) add(r *run) {
	t.questions, t.secrets = append(t.questions, r.asker.questions...), append(t.secrets, r.asker.secrets...)
	t.unanswerable = append(t.unanswerable, r.asker.unanswerable...)
	for _, call := range r.calls.made {
		t.secrets = append(t.secrets, call.Secret())
	}
}

// asked returns the questions for the cluster, and what it will not be asked.
func (t *trail) asked() ([]Question, []Unanswerable) {
	questions := slices.Compact(slices.SortedFunc(slices.Values(t.questions), compareQuestions))
	unanswerable := slices.Compact(slices.SortedFunc(slices.Values(t.unanswerable), func(a, b Unanswerable) int {
		return cmp.Compare(a.String(), b.String())
	}))
	unanswerable = unanswerable[:min(len(unanswerable), maxQuestions)]
	for i := range unanswerable {
		unanswerable[i].Subject = generated.Hide(unanswerable[i].Subject, t.secrets)
	}
	if more := len(questions) - maxQuestions; more > 0 {
		questions, unanswerable = questions[:maxQuestions], append(unanswerable, Unanswerable{
			fmt.Sprintf("%d objects and APIs", len(questions)),
			fmt.Sprintf("a cluster is asked for at most %d, so it finds none of the other %d", maxQuestions, more),
			"List APIs under apiVersions in the definition, and supply the rest as values.",
		})
	}
	return questions, unanswerable
}

func compareQuestions(a, b Question) int {
	return cmp.Or(cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// complete adds the questions to a render that has succeeded.
func (t *trail) complete(in Input, out *Output, report *Report) {
	out.Questions, report.Unanswerable = t.asked()
	for _, u := range report.Unanswerable {
		out.Notices = append(out.Notices, u.String())
	}
	for _, q := range out.Questions {
		if _, answered := answerTo(q, in.Answers); !answered && q.Name == "" {
			report.UnknownAPIs = append(report.UnknownAPIs, apiOf(q))
		} else if !answered {
			report.UnknownObjects = append(report.UnknownObjects, q)
		}
	}
	out.Warnings = report.warnings()
}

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

// valuesOf returns the decoded values of a Secret as a cluster stores it.
func valuesOf(secret map[string]any) (values []string) {
	data := mapAt(secret, "data")
	for key := range data {
		if value, err := base64.StdEncoding.DecodeString(textAt(data, key)); err == nil {
			values = append(values, string(value))
		}
	}
	return values
}
