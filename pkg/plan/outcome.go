package plan

import (
	"slices"
	"time"

	"github.com/berth-addon/berth/pkg/work"
)

// outcome is one part's share of a plan. The zero value asks for nothing.
type outcome struct {
	steps []Step
	// confirm is true when the steps remove something.
	confirm  bool
	troubles []*Trouble
	// rechecks are the times at which the outcome may change with nothing else.
	rechecks []time.Time
	// timers run, in Report.Since, for as long as each pass names them.
	timers []Reason
}

func (o outcome) and(next outcome) outcome {
	return outcome{
		slices.Concat(o.steps, next.steps), o.confirm || next.confirm, slices.Concat(o.troubles, next.troubles),
		slices.Concat(o.rechecks, next.rechecks), slices.Concat(o.timers, next.timers),
	}
}

// changesSpec reports whether a step gives the work agent something to do.
func (o outcome) changesSpec() bool {
	return slices.ContainsFunc(o.steps, func(step Step) bool { return step.Verb != work.Annotate })
}

// announcing adds the events to the first step, if there is one.
func (o outcome) announcing(events []Event) outcome {
	if len(o.steps) > 0 {
		o.steps = slices.Clone(o.steps)
		o.steps[0].Events = events
	}
	return o
}

// relabelling gives the work the desired metadata, and leaves its manifests as they are.
func relabelling(desired work.Desired, seen *work.Seen) outcome {
	if write, needed := desired.Relabel(seen); needed {
		return outcome{steps: []Step{{Write: write}}}
	}
	return outcome{}
}

// writing makes the work as desired. It has no step when the work is that already.
func writing(desired work.Desired, seen *work.Seen) outcome {
	if write, needed := desired.WriteOver(seen); needed {
		return outcome{steps: []Step{{Write: write}}}
	}
	return outcome{}
}

func removing(works ...*work.Seen) (o outcome) {
	for _, seen := range works {
		o.steps, o.confirm = append(o.steps, Step{Write: work.Remove(seen)}), true
	}
	return o
}

func troubled(troubles ...*Trouble) outcome {
	return outcome{troubles: troubles}
}

func unencodable(err error) outcome {
	return troubled(&Trouble{RenderFailed, sentence(err.Error())})
}

// firstAfter returns zero if none of the times is after now.
func firstAfter(now time.Time, times []time.Time) (first time.Time) {
	for _, at := range times {
		if at.After(now) && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first
}
