package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/berth-addon/berth/internal/generated"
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
