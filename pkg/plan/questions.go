package plan

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/berth-addon/berth/internal/look"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/work"
)

// A chart's questions are put to the cluster once for each change, as Helm does, and the answers then stand. Live ones would
// undo themselves in a chart that creates what it does not find.

// mostRounds bounds a chain of questions, each of which follows from the answer before.
const mostRounds = 8

// questions is how far a chart's have been answered.
type questions struct {
	// occasion is what the answers are for. probes is empty unless the cluster is being asked now.
	occasion string
	probes   []look.Probe
	// packed are the answers, and open is the reason to wait for more.
	packed string
	open   *Trouble
}

func (q questions) waits() []*Trouble {
	if q.open == nil {
		return nil
	}
	return []*Trouble{q.open}
}

// asks reports whether an input is new to the answers. An installation that has none is asked at its next change.
func (s Snapshot) asks(was stored.State, input, occasion string) bool {
	if was.Progress.AskedFor != "" || len(s.states()) == 0 {
		return was.Progress.AskedFor != occasion
	}
	if change := was.Progress.Change; change != nil && change.Input == input {
		return s.retried(was)
	}
	return s.retried(was) || was.Release.Input != "" && was.Release.Input != input
}

// answered renders the chart with the cluster's answers, as far as it has given them.
func (p *renderPass) answered(s Snapshot, r resolve.Resolved, input render.Input, release string) (render.Input, *rendered, questions) {
	progress := r.From.Progress
	q := questions{occasion: hash(release, s.retry(r.From)), packed: progress.Answers}
	input.Answers, _ = stored.UnpackAnswers(progress.Answers) // A damaged record is as good as none.
	out := p.render(input)
	if len(out.Questions) == 0 {
		return input, out, questions{}
	}
	if !s.asks(r.From, release, q.occasion) {
		q.occasion = progress.AskedFor
		return input, out, q
	}
	inquiry, earlier := s.inquiry(r.From, r.To.Namespace, out), input.Answers
	var own []stored.Question
	for range mostRounds {
		var answers []stored.Answer
		if answers, own, q = inquiry.put(out, earlier, q); reflect.DeepEqual(answers, input.Answers) {
			break
		}
		input = out.again(input)
		input.Answers = answers
		out = p.render(input)
	}
	input, out = p.withoutOwn(out.again(input), out, own)
	input, out = p.keepingCertificates(s, r, input, out, own)
	var err error
	if q.packed, err = stored.PackAnswers(input.Answers); err != nil {
		out = &rendered{err: err}
	}
	return input, out, q
}

// put asks the render's questions. An earlier answer stands in for one that has not come. own are those that found an object of the addon's.
func (q inquiry) put(out *rendered, earlier []stored.Answer, asked questions) (answers []stored.Answer, own []stored.Question, _ questions) {
	asked.open = nil
	for _, question := range out.Questions {
		_, id := look.IDOf(question)
		sought, kind := q.sought(question, out, asked.probes)
		answer, s := q.report.Answer(q.Addon.Name, sought)
		answer.Question, asked.probes = question, slices.Concat(asked.probes, kind.Probes, s.Probes)
		if s.Presence == look.Pending || s.Presence == look.Unreadable {
			asked.open = unanswered(question, s, asked.open)
			i := slices.IndexFunc(earlier, func(a stored.Answer) bool { return a.Question == question })
			if i < 0 {
				continue
			}
			answer = earlier[i]
		}
		if seen, _ := q.holding(id); answer.Found && question.Name != "" && (seen != nil || s.Owner().Is(q.Addon.Name)) {
			own = append(own, question)
		}
		answers = append(answers, answer)
	}
	return answers, own, asked
}

// sought returns the question to put in the place of the chart's, since a work can name an object under only one version.
// Of several that the chart asks for, that is the first which the cluster serves, and kind says whether it serves this one.
func (q inquiry) sought(question stored.Question, out *rendered, earlier []look.Probe) (_ stored.Question, kind look.Sighting) {
	_, id := look.IDOf(question)
	otherVersion := func(other stored.Question) bool {
		_, otherID := look.IDOf(other)
		return otherID == id && other.APIVersion != question.APIVersion
	}
	switch i := slices.IndexFunc(out.items, func(item work.Item) bool { return item.ID == id }); {
	case question.Name == "":
	case i >= 0:
		question.APIVersion = out.items[i].APIVersion
	case slices.ContainsFunc(out.Questions, otherVersion):
		if kind = q.report.Kind(question.APIVersion, question.Kind); kind.Presence != look.Present {
			return stored.Question{APIVersion: question.APIVersion, Kind: question.Kind}, kind
		}
		if j := slices.IndexFunc(earlier, func(p look.Probe) bool { return p.ID == id }); j >= 0 {
			question.APIVersion = earlier[j].APIVersion
		}
	}
	return question, kind
}

func unanswered(question stored.Question, s look.Sighting, before *Trouble) *Trouble {
	if _, id := look.IDOf(question); s.Presence == look.Unreadable {
		return trouble(LookFailed, "The work agent cannot read %s, which the chart asks about. Check the work agent's rights.", id)
	}
	if before != nil {
		return before
	}
	return &Trouble{Applying, awaitingCluster}
}

// withoutOwn hides an object of the addon's from a chart that would otherwise leave it out, and so have it deleted.
func (p *renderPass) withoutOwn(input render.Input, out *rendered, own []stored.Question) (render.Input, *rendered) {
	for _, question := range own {
		_, id := look.IDOf(question)
		if out.err == nil && has(out.items, id) {
			continue
		}
		hidden := hiding(input, question)
		if other := p.render(hidden); other.err == nil && has(other.items, id) {
			input, out = other.again(hidden), other
		}
	}
	return input, out
}

// keepingCertificates hides all the addon's own objects, if that changes no object. A chart that reads its certificate
// back would otherwise only copy it, and Berth could neither renew it nor tell when it expires.
func (p *renderPass) keepingCertificates(s Snapshot, r resolve.Resolved, input render.Input, out *rendered, own []stored.Question) (render.Input, *rendered) {
	if len(own) == 0 || out.err != nil {
		return input, out
	}
	hidden := hiding(input, own...)
	other := p.render(hidden)
	if other.err != nil || other.RenewAt.IsZero() && other.Expires.IsZero() || p.recovered(s, r, hidden, other).Revision != p.recovered(s, r, input, out).Revision {
		return input, out
	}
	return other.again(hidden), other
}

func hiding(input render.Input, questions ...stored.Question) render.Input {
	input.Answers = slices.Clone(input.Answers)
	for i, answer := range input.Answers {
		if slices.Contains(questions, answer.Question) {
			input.Answers[i] = stored.Answer{Question: answer.Question}
		}
	}
	return input
}

// notices tell of the questions that nobody is going to answer.
func (q questions) notices(s Snapshot, input render.Input, out *rendered) []string {
	i := slices.IndexFunc(out.Questions, func(question stored.Question) bool {
		return !slices.ContainsFunc(input.Answers, func(a stored.Answer) bool { return a.Question == question })
	})
	if i < 0 || len(q.probes) > 0 {
		return nil
	}
	question := out.Questions[i]
	what := "the API " + question.APIVersion
	if _, id := look.IDOf(question); question.Name != "" {
		what = id.String()
	}
	return []string{fmt.Sprintf("The chart asks for %s, and is rendered as if the cluster lacked it. Berth asks the cluster at the next change, or when you run: %s.", what, s.retryCommand())}
}
