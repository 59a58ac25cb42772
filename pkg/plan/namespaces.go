package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/work"
)

// guardNamespaces takes each of the addon's namespaces a step further, and claims a new one.
func (in installation) guardNamespaces() (o outcome) {
	for _, namespace := range in.namespacesToClaim() {
		if in.namespaceWork(namespace) == nil && in.sweptBy(namespace) == "" {
			o = o.and(in.guard(namespace))
		}
	}
	for _, seen := range living(in.own(work.Namespace)) {
		o = o.and(in.guard(guard.RecordOf(seen).Namespace))
	}
	return o
}

// namespacesToClaim names those that need a work. An inherited one does even if the agent is to leave it at once,
// or the configuration is wrong: no other work shows whether the orphan rule has left an owner behind.
func (in installation) namespacesToClaim() []string {
	var names []string
	if intent := in.intent; intent != nil && !intent.To.Fixed {
		names = append(names, intent.To.Namespace)
	}
	if !in.Installed() || in.detaching() || !in.hasCMA() || in.handsBack() {
		return names
	}
	for _, seen := range living(in.own(work.Agent)) {
		for _, entry := range seen.Entries {
			if name := entry.ID.Name; seen.Inherited() && entry.ID.GroupKind() == work.NamespaceKind && seen.Uses(name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (s Snapshot) namespaceWork(namespace string) *work.Seen {
	return s.work(work.Name(s.Addon.Name, work.Namespace, namespace))
}

func (in installation) guard(namespace string) outcome {
	situation := in.planner.situation(in.Snapshot, in.intent, namespace, in.now)
	step := guard.Advance(situation)
	if step.Verdict != nil {
		return in.release(situation, step)
	}
	desired, err := step.Record.Work(in.Cluster, in.Addon.Name)
	if err != nil {
		return unencodable(err)
	}
	desired.Owner = in.ownedByCMA()
	o := writing(desired, situation.Work)
	if o.rechecks = []time.Time{step.RecheckAt}; len(o.steps) > 0 && situation.Work != nil {
		before, after := guard.RecordOf(situation.Work), step.Record
		o.steps[0].Deferrable = o.steps[0].Verb == work.Annotate && before.Wish.Policy == after.Wish.Policy && slices.Equal(before.Filled, after.Filled)
		o.confirm = after.Phase != before.Phase && (after.Phase == guard.Releasing || after.Phase == guard.Sweeping)
	}
	return o
}

// release removes a namespace's work, unless it is all that shows an eviction to come and there is a status to say so.
func (in installation) release(situation guard.Situation, step guard.Step) outcome {
	events := in.farewell(step)
	if t := in.eviction(situation.Work); t != nil {
		if in.Installed() && situation.Abandoned == "" && !step.Record.Phase.Dangerous() {
			return outcome{}
		}
		events = append(events, Event{Warning: true, Reason: t.Reason, Message: t.Message})
	}
	return outcome{steps: []Step{{Write: work.Remove(situation.Work), Verdict: step.Verdict, Events: events}}, confirm: true}
}

func (p *Planner) situation(s Snapshot, intent *Intent, namespace string, now time.Time) guard.Situation {
	situation := guard.Situation{
		Namespace: namespace, Work: s.namespaceWork(namespace), Policy: resolve.Veto(s.input()),
		Used: s.uses(namespace), SharedWith: s.sharedWith(namespace),
		SweepTimeout: cmp.Or(p.SweepTimeout, DefaultSweepTimeout), Leftovers: s.leftovers(),
		Addon: s.Addon.Name, Payload: slices.DeleteFunc(slices.Clone(s.Works), func(seen *work.Seen) bool { return !seen.Role().Payload() }),
		Now: now, Nonce: s.Nonce,
	}
	switch {
	case !s.Installed() || s.handsBack():
		situation.Demand = guard.Unwanted
	case intent == nil:
	case intent.To.Namespace == namespace && !intent.To.Fixed:
		situation.Demand, situation.Wish, situation.Policy = guard.Wanted, &intent.wish, intent.Policy.Value
		situation.Items = intent.Items
	default:
		situation.Demand = guard.Unwanted
		// The namespace keeps the policy under which the agent lived there, unless the new one is
		// stricter. Withdrawing a config that said Never must not delete what it protected.
		situation.Policy = ""
		if intent.Policy.Value == addon.Never {
			situation.Policy = addon.Never
		}
	}
	switch {
	case s.detaching():
		situation.Abandoned = guard.Detaching
	case !s.hasCMA():
		situation.Abandoned = guard.AddonRemoved
	case s.handsBack():
		situation.Abandoned = guard.HandedBack
	}
	if situation.Work != nil && p.SweepImage != "" {
		situation.SweepCommand = p.SweepCommand
		situation.SweepImage = render.Mirror(guard.RecordOf(situation.Work).Wish.Registries, p.SweepImage)
	}
	return situation
}

// Forecast returns why the namespace would be kept if the agent left it, or "" if it would be swept.
// intent is that of the plan which makes it leave, and nil for an uninstall.
func (p *Planner) Forecast(s Snapshot, intent *Intent, namespace string) guard.Reason {
	return guard.Forecast(p.situation(s, intent, namespace, time.Time{}))
}

// uses reports whether the addon has objects in the namespace, or may yet go back or run a delete hook there.
func (s Snapshot) uses(namespace string) bool {
	if !s.Installed() && s.uninstallWork() != nil {
		return true
	}
	return slices.ContainsFunc(slices.Concat(s.payload(), s.own(work.Hook)), func(seen *work.Seen) bool {
		return seen.Uses(namespace) || seen.Role() == work.Agent && (stateOf(seen).Namespace == namespace || lastGood(stateOf(seen)).Namespace == namespace)
	})
}

// sharedWith names another addon that has objects in the namespace or holds it.
func (s Snapshot) sharedWith(namespace string) string {
	for _, seen := range s.Works {
		if seen.Addon() == s.Addon.Name {
			continue
		}
		if (seen.Role().Payload() || seen.Role() == work.Hook) && seen.Uses(namespace) || seen.Name == work.Name(seen.Addon(), work.Namespace, namespace) {
			return seen.Addon()
		}
	}
	return ""
}

// sweptBy names an addon, this one included, whose Job may be about to delete the namespace.
func (s Snapshot) sweptBy(namespace string) string {
	for _, seen := range s.Works {
		if seen.Name == work.Name(seen.Addon(), work.Namespace, namespace) && guard.RecordOf(seen).Phase.Dangerous() {
			return seen.Addon()
		}
	}
	return ""
}

func (in installation) namespaceUnready() []*Trouble {
	from, to := in.intent.From, in.intent.To
	// Whether a restored addon has run its hooks depends on whether its namespace was there.
	restored := len(in.states()) == 0 && from.Hold == HoldRestore && to.state.Release.Hooks
	why := in.unusable(to.Namespace, restored || len(in.states()) > 0 && from.Namespace != to.Namespace)
	if why == "" && guard.AwaitsMetadata(in.intent.wish, in.namespaceWork(to.Namespace)) {
		why = "the managed cluster has not confirmed its labels and annotations"
	}
	if to.Fixed || why == "" {
		return nil
	}
	return []*Trouble{trouble(NamespaceUnusable, "Waiting for namespace %s: %s.", to.Namespace, why)}
}

// unusable returns why nothing may be deployed into the namespace yet, or "". A first install goes
// ahead unless something speaks against it; a move gives up a running agent, so it needs proof.
func (s Snapshot) unusable(namespace string, moving bool) string {
	const unconfirmed = "the managed cluster has not confirmed that it exists"
	if sweeper := s.sweptBy(namespace); sweeper != "" {
		return "a cleanup Job of " + sweeper + " has yet to stop"
	}
	seen := s.namespaceWork(namespace)
	if seen == nil {
		if moving {
			return unconfirmed
		}
		return ""
	}
	record := guard.RecordOf(seen)
	sight := record.Sight(seen)
	switch {
	case seen.Terminating():
		return "ManifestWork " + seen.Name + " is being deleted"
	case sight.Terminating:
		return "it is being deleted; if that is stuck, look at the finalizers of what is left in it"
	case record.Phase == guard.Claiming && record.Round > 1, record.Phase != guard.Claiming && sight.Missing:
		return unconfirmed
	case moving && (record.Phase != guard.Holding || !sight.Active || !seen.Answered):
		return unconfirmed
	}
	return ""
}

// farewell returns the events for a namespace whose guard has finished.
func (in installation) farewell(step guard.Step) []Event {
	record, reason := step.Record, NamespaceKept
	if step.Verdict.Delete {
		reason = NamespaceDeleted
	}
	unplanned := slices.Contains([]guard.Reason{guard.SurveyIncomplete, guard.Expired, guard.SweepFailed}, step.Verdict.Reason)
	events := []Event{{Warning: unplanned, Reason: reason, Message: step.Verdict.Describe(record.Namespace)}}
	if !in.Installed() && len(record.Wish.Conversions) > 0 {
		events = append(events, Event{Warning: true, Reason: ConversionWebhookGone, Message: fmt.Sprintf(
			"The CRDs %s were kept, but their conversion webhook has left namespace %s. Requests that need a conversion will fail. Reinstall the addon, or delete the CRDs.",
			strings.Join(record.Wish.Conversions, ", "), record.Namespace)})
	}
	return events
}
