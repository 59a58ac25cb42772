package plan

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// operatorPriority has a detach delete an operator after its resources, whose works have the priority 0.
const operatorPriority = "50"

// stillTerminating waits for deleted works. Their objects may include an agent, and two must not run side by side.
// A rights work that is going can record no grant, so the work agent might never be able to remove what it is given.
// Resources are not waited for: they may need the agent to clear their finalizers.
func (in installation) stillTerminating() []*Trouble {
	for _, seen := range slices.Concat(in.payload(), in.own(work.Rights)) {
		if seen.Terminating() && seen.Role() != work.Resources {
			return []*Trouble{terminating(seen)}
		}
	}
	return nil
}

func terminating(seen *work.Seen) *Trouble {
	return trouble(WorksTerminating, "ManifestWork %s is still being deleted, and nothing is deployed until it is gone. If this lasts, look at the finalizers of its objects.", seen.Name)
}

func (in installation) bins() []*work.Bin {
	return work.Pack(in.Addon.Name, in.target(), living(in.own(objectRoles...)))
}

// record stores the state, and leaves the objects as they are.
func (in installation) record() (o outcome) {
	pending := work.PendingName(in.Addon.Name)
	works := slices.DeleteFunc(living(in.own(work.Agent, work.Spacer)), (*work.Seen).Inherited)
	for _, seen := range works {
		o = o.and(relabelling(in.desired(seen.Name, seen.Role(), nil), seen))
	}
	if !slices.ContainsFunc(works, func(seen *work.Seen) bool { return seen.Role() == work.Agent }) {
		o = o.and(writing(in.desired(pending, work.Agent, []work.Item{work.Placeholder(work.Agent, "")}), nil))
	}
	return o.announcing(in.announcements())
}

// deploy packs the target into the works. The addon's own resources follow when the cluster has the rest.
func (in installation) deploy() outcome {
	bins := in.bins()
	o := in.storeBackup().and(in.space(bins)).and(in.fill(bins, work.Agent).announcing(in.announcements())).and(in.fill(bins, work.Optional))
	behind := slices.ContainsFunc(living(in.own(work.Agent)), func(seen *work.Seen) bool { return !seen.Answered })
	if !o.changesSpec() && !behind && !slices.ContainsFunc(in.own(work.Resources), (*work.Seen).Terminating) {
		o = o.and(in.fill(bins, work.Resources))
	}
	return o.and(in.dropBackup())
}

// fill writes the bins of one role. Removals come last, so that some work always has the state.
func (in installation) fill(bins []*work.Bin, role work.Role) (o outcome) {
	var emptied []*work.Seen
	for _, bin := range bins {
		switch {
		case bin.Role != role || bin.Blocked && bin.Seen.Inherited():
		case bin.Blocked:
			o = o.and(relabelling(in.desired(bin.Name, role, nil), bin.Seen))
		case len(bin.Items) == 0:
			emptied = append(emptied, bin.Seen)
		default:
			o = o.and(writing(in.desired(bin.Name, role, bin.Items), bin.Seen))
		}
	}
	return o.and(removing(emptied...))
}

// space writes the spacers, which must exist before an inherited work loses its label.
func (in installation) space(bins []*work.Bin) outcome {
	spacers, err := work.Spacers(in.Addon.Name, bins, in.payload())
	if err != nil {
		return unencodable(err)
	}
	return in.fill(spacers, work.Spacer)
}

const awaitingApply = "Waiting for the managed cluster to apply the addon's objects."

// undelivered says why the works do not hold the target yet.
func (in installation) undelivered() []*Trouble {
	if i := slices.IndexFunc(in.own(work.Resources), (*work.Seen).Terminating); i >= 0 {
		return []*Trouble{terminating(in.own(work.Resources)[i])}
	}
	bins, change, q := in.bins(), in.next.Progress.Change, in.inquiry()
	uncleared := slices.ContainsFunc(in.wanted(), func(item work.Item) bool {
		seen, _ := in.holding(item.ID)
		return seen == nil && item.Role != work.Optional && !q.clear(item).verdict.Writes()
	})
	if uncleared || slices.ContainsFunc(bins, func(bin *work.Bin) bool { return bin.Blocked }) || change != nil && slices.ContainsFunc(change.Replaced, in.withdrawn) ||
		slices.ContainsFunc(objectRoles, func(role work.Role) bool { return in.fill(bins, role).changesSpec() }) {
		return []*Trouble{{Applying, awaitingApply}}
	}
	return nil
}

// desired returns one of the addon's works as the next state has it.
func (in installation) desired(name string, role work.Role, items []work.Item) work.Desired {
	d := work.Desired{Cluster: in.Cluster, Name: name, Addon: in.Addon.Name, Role: role, Annotations: map[string]string{}, Owner: in.owner(), Items: items}
	if role == work.Agent {
		if d.Annotations = in.next.Annotations(); in.backup != "" && len(in.backup) <= inlineBackup {
			d.Annotations[stored.BackupKey] = in.backup
		}
	}
	// OCM wants the config hash on every work that has its addon label.
	if role == work.Agent || role == work.Spacer {
		if hashes := in.earnedHash(); hashes != "" {
			d.Annotations[workv1.ManifestConfigSpecHashAnnotationKey] = hashes
		}
	}
	if role.Payload() && role != work.Resources && in.ordered() {
		d.Annotations[clusterv1.CleanupPriorityAnnotationKey] = operatorPriority
	}
	// A hook of a change that failed may have overwritten an object that it shares with the release that stays.
	if progress := in.next.Progress; role.Payload() && (progress.Retry != "" || progress.Change.Failed() && role != work.CRDs) {
		d.Reapply = hash(progress.Retry, progress.Change.Failed() && role != work.CRDs)
	}
	return d
}

// earnedHash returns what lets OCM's rollout go on to the next cluster, once this one runs the config.
func (in installation) earnedHash() string {
	change, stamped := in.next.Progress.Change, in.configHash()
	switch {
	case change != nil && (change.Kind != stored.Refresh || change.Failed()):
		return ""
	case in.intent == nil || stamped == in.intent.resolved.Hashes:
		return stamped
	case change == nil && in.examine().healthy():
		return in.intent.resolved.Hashes
	}
	return ""
}

// ordered reports whether an uninstall needs Berth.
func (in installation) ordered() bool {
	return !in.Installed() || len(in.own(work.Resources, work.Uninstall, work.Claims)) > 0 ||
		in.intent != nil && (in.deleteHooksDue() != "" || slices.ContainsFunc(in.intent.Items, func(item work.Item) bool { return item.Role == work.Resources }))
}

// owner is the MCA unless the works must outlive it. Garbage collection then uninstalls, also while the manager is down.
func (in installation) owner() *metav1.OwnerReference {
	if in.ordered() {
		return in.ownedByCMA()
	}
	return in.ownedByMCA()
}

// announcements returns the events for the write of the next state.
func (in installation) announcements() (events []Event) {
	was, next, name := in.was, in.next, in.displayName()
	if !next.Progress.Change.In(stored.Preparing) && slices.ContainsFunc(in.own(work.Agent), (*work.Seen).Inherited) {
		events = append(events, Event{Reason: TakenOver, Message: fmt.Sprintf(
			"Took over %s from its previous manager. Berth will never delete namespace %s.", name, was.Namespace)})
	}
	switch t := in.failure(); {
	case len(in.states()) == 0:
		events = append(events, Event{Reason: NamespaceResolved, Message: fmt.Sprintf("Installing %s in namespace %s, %s.", name, next.Namespace, next.Origin.Why())})
	case t != nil && (!was.Progress.Change.Failed() || was.Progress.Change.Phase != next.Progress.Change.Phase):
		events = append(events, Event{Warning: true, Reason: t.Reason, Message: t.Message})
	case was.Namespace != next.Namespace:
		events = append(events, Event{Reason: AgentMoved, Message: fmt.Sprintf("Moving %s from namespace %s to %s, %s.", name, was.Namespace, next.Namespace, next.Origin.Why())})
	}
	events = append(events, in.adoptionEvents()...)
	if next.Destination != "" && (was.Hold != next.Hold || was.Destination != next.Destination) {
		events = append(events, Event{Warning: true, Reason: MoveHeld, Message: heldNotice(next)})
	}
	return events
}

func (s Snapshot) displayName() string {
	return cmp.Or(s.Addon.DisplayName, s.Addon.Name)
}
