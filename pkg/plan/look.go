package plan

import (
	"fmt"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-addon/berth/internal/look"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// This file is the stage that looks before a change writes. Its work asks about each object until another work holds that,
// so the answer is fresh until the write, and nothing has to remember it.

// awaitingCluster serves the look and the CRDs alike, so that an install's status is written once for both.
const awaitingCluster = "Waiting for the managed cluster to answer, before the addon's objects are written."

// survey is what the look finds of all that is still to be written.
type survey struct {
	clearances []clearance
	questions  questions
	// wayBack asks about the last healthy objects that are still to come back while a new change waits.
	wayBack []look.Probe
}

func (in installation) inquiry() inquiry {
	if in.intent == nil {
		return in.Snapshot.inquiry(in.next, in.next.Namespace, nil)
	}
	return in.Snapshot.inquiry(in.next, in.intent.To.Namespace, in.intent.rendered)
}

// subjects returns the objects that the works are to hold, now or later in the change.
func (in installation) subjects() (items []work.Item) {
	var turns []turn
	switch change := in.next.Progress.Change; {
	case !in.Installed():
		turns = slices.Concat(in.deleteTurns(helmrelease.HookPreDelete), in.deleteTurns(helmrelease.HookPostDelete))
	case change.In(stored.RollingBack):
		return in.lastHealthy()
	case in.intent == nil || change.Failed() && change.In(stored.Preparing):
	case change.Failed():
		return in.wanted()
	default:
		items, turns = in.intent.having(work.CRDs, work.Agent, work.Optional, work.Resources), in.ahead()
	}
	for _, t := range turns {
		if !has(items, t.item.ID) {
			items = append(items, t.item)
		}
	}
	return items
}

// surveyed looks at what no work holds yet, and at what a change alters.
func (in installation) surveyed() installation {
	q := in.inquiry()
	in.survey.clearances = nil
	for _, item := range in.subjects() {
		if seen, _ := in.holding(item.ID); seen != nil && in.next.Progress.Change == nil && item.Role != work.CRDs {
			continue
		}
		if c := q.clear(item); c.verdict != look.Write || len(c.Probes) > 0 {
			in.survey.clearances = append(in.survey.clearances, c)
		}
	}
	if in.was.Progress.Change.In(stored.RollingBack) && !in.next.Progress.Change.In(stored.RollingBack) {
		back := in
		back.intent, back.next, back.survey = nil, in.was, survey{}
		in.survey.wayBack = back.surveyed().survey.probes()
	}
	return in
}

func (s survey) probes() []look.Probe {
	probes := slices.Concat(s.questions.probes, s.wayBack)
	for _, c := range s.clearances {
		probes = append(probes, c.Probes...)
	}
	return probes
}

// of returns the clearances of these hooks.
func (s survey) of(turns []turn) []clearance {
	return slices.DeleteFunc(slices.Clone(s.clearances), func(c clearance) bool {
		return !slices.ContainsFunc(turns, func(t turn) bool { return t.item.ID == c.item.ID })
	})
}

// lasting reports whether the look has only such questions left as it goes on asking at rest.
func (s survey) lasting() bool {
	return len(s.questions.probes)+len(s.wayBack) == 0 && !slices.ContainsFunc(s.clearances, func(c clearance) bool { return c.verdict != look.Use })
}

// ask writes the look's work, and removes it once nothing is left to ask.
func (in installation) ask() outcome {
	seen, probes := in.lookWork(), in.survey.probes()
	switch {
	case seen != nil && seen.Terminating():
		return outcome{}
	case len(probes) == 0 && seen != nil:
		// It owns nothing, so no stale snapshot can make this wrong.
		return outcome{steps: []Step{{Write: work.Remove(seen)}}}
	case len(probes) == 0:
		return outcome{}
	}
	desired := in.desired(work.Name(in.Addon.Name, work.Look, "0"), work.Look, nil)
	desired.Reapply = in.askAgain(probes)
	in.notePending(desired)
	// The probes follow from the answers, so a work that has none yet would lose those that came of earlier ones.
	if seen != nil && (!seen.Answered || in.unreachable() || look.Covers(seen, probes) && !in.survey.lasting()) {
		return relabelling(desired, seen)
	}
	desired.Items = look.Items(probes)
	return writing(desired, seen)
}

// askAgain changes when the work agent may have a new right or kind, which it would otherwise notice only after minutes.
func (in installation) askAgain(probes []look.Probe) string {
	retry := ""
	if in.Installed() {
		retry = in.MCA.Annotations[RetryAnnotation]
	}
	granted := in.rights() != nil && in.rights().Answered && len(look.Grants(probes)) > 0
	defined := slices.ContainsFunc(in.survey.clearances, func(c clearance) bool { return c.item.Role == work.Resources }) && in.crdsApplied()
	if retry == "" && !granted && !defined {
		return ""
	}
	return hash(retry, granted, defined)
}

// blocks reports whether the object holds the change up. An optional one may need rights that the others bring.
func (c clearance) blocks() bool {
	return c.verdict == look.Stop || c.verdict == look.Wait && (c.item.Role != work.Optional || c.Presence != look.Unreadable && c.Presence != look.Pending)
}

// uncleared waits until every object may be written.
func (in installation) uncleared() []*Trouble {
	if in.next.Progress.Change.In(stored.RollingBack) {
		// Going back does not wait: target leaves out what is not cleared.
		return in.survey.questions.waits()
	}
	if waits := in.survey.questions.waits(); len(waits) > 0 {
		return waits
	}
	return in.obstacles(in.survey.clearances)
}

func (in installation) obstacles(clearances []clearance) []*Trouble {
	var troubles []*Trouble
	waiting := false
	for _, c := range clearances {
		if waiting = waiting || c.blocks(); c.blocks() && c.trouble != nil {
			troubles = append(troubles, c.trouble)
		}
	}
	switch {
	case len(troubles) > 0:
		t := inTheWay(troubles)
		t.Message += in.effect()
		return []*Trouble{t}
	case waiting:
		return []*Trouble{{Applying, awaitingCluster}}
	}
	return nil
}

// effect says what follows from an object in the way.
func (in installation) effect() string {
	restored := slices.ContainsFunc(in.survey.clearances, func(c clearance) bool { return c.owner.Applied(in.Addon.Name) })
	switch change := in.next.Progress.Change; {
	case !in.Installed():
		return fmt.Sprintf(" To go on without delete hooks: kubectl delete manifestwork -n %s %s", in.Cluster, in.uninstallWork().Name)
	case change.In(stored.RollingBack):
		return " The addon has gone back without that."
	case in.was.Progress.Change.In(stored.Deploying):
		return " The change goes no further."
	case in.deployed():
		return stillRunning
	case restored:
		return " The addon's own objects are on the cluster without a work, and the work agent deletes those within an hour."
	}
	return nothingInstalled
}

// leftOut tells of the last healthy objects that cannot come back yet.
func (in installation) leftOut() outcome {
	if !in.next.Progress.Change.In(stored.RollingBack) {
		return outcome{}
	}
	return troubled(in.obstacles(in.survey.clearances)...)
}

// lookNotices tell what the addon goes without.
func (in installation) lookNotices() (notices []string) {
	for _, c := range in.survey.clearances {
		switch {
		case c.verdict == look.Use:
			notices = append(notices, fmt.Sprintf("%s is used as it is, since it is someone else's or newer than the addon's.", c.item.ID))
		case !c.blocks() && c.trouble != nil && in.next.Progress.Change == nil:
			notices = append(notices, fmt.Sprintf("The optional %s is not applied. %s", c.item.ID, c.trouble.Message))
		}
	}
	return notices
}
