package plan

import (
	"cmp"
	"fmt"
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/work"
)

// stillTerminating waits for deleted works. Their objects may include an agent, and two must not run side by side.
// A rights work that is going can record no grant, so the work agent might never be able to remove what it is given.
func (in installation) stillTerminating() []*Trouble {
	for _, seen := range slices.Concat(in.payload(), in.own(work.Rights)) {
		if seen.Terminating() {
			return []*Trouble{trouble(WorksTerminating,
				"ManifestWork %s is still being deleted, and nothing is deployed until it is gone. If this lasts, look at the finalizers of its objects.", seen.Name)}
		}
	}
	return nil
}

// deploy packs the intent's objects into the works.
func (in installation) deploy() (o outcome) {
	bins := work.Pack(in.Addon.Name, in.intent.Items, in.own(work.CRDs, work.Agent, work.Optional))
	spacers, err := work.Spacers(in.Addon.Name, bins, in.payload())
	if err != nil {
		return unencodable(err)
	}
	events := in.announcements()
	// A spacer must exist before an inherited work loses its label.
	for _, bin := range slices.Concat(spacers, bins) {
		switch {
		case bin.Blocked:
		case len(bin.Items) == 0:
			o = o.and(removing(bin.Seen))
		case bin.Role != work.Agent:
			o = o.and(writing(in.desired(bin), bin.Seen))
		default:
			written := writing(in.desired(bin), bin.Seen, events...)
			if o = o.and(written); len(written.steps) > 0 {
				events = nil
			}
		}
	}
	return o
}

func (in installation) desired(bin *work.Bin) work.Desired {
	annotations := map[string]string{}
	if bin.Role == work.Agent {
		annotations = in.intent.To.state.Annotations()
	}
	// OCM wants the config hash on every work that has its addon label.
	if hashes := in.intent.resolved.Hashes; hashes != "" && (bin.Role == work.Agent || bin.Role == work.Spacer) {
		annotations[workv1.ManifestConfigSpecHashAnnotationKey] = hashes
	}
	return work.Desired{
		Cluster: in.Cluster, Name: bin.Name, Addon: in.Addon.Name, Role: bin.Role, Annotations: annotations, Owner: in.ownedByMCA(), Items: bin.Items,
	}
}

// announcements returns the events for the first write of an agent work.
func (in installation) announcements() (events []Event) {
	from, to, name := in.intent.From, in.intent.To, in.displayName()
	if slices.ContainsFunc(in.own(work.Agent), (*work.Seen).Inherited) {
		events = append(events, Event{Reason: TakenOver, Message: fmt.Sprintf(
			"Took over %s from its previous manager. Berth will never delete namespace %s.", name, from.Namespace)})
	}
	switch {
	case len(in.states()) == 0:
		events = append(events, Event{Reason: NamespaceResolved, Message: fmt.Sprintf("Installing %s in namespace %s, %s.", name, to.Namespace, to.Why)})
	case from.Namespace != to.Namespace:
		events = append(events, Event{Reason: AgentMoved, Message: fmt.Sprintf("Moving %s from namespace %s to %s, %s.", name, from.Namespace, to.Namespace, to.Why)})
	}
	if to.Hold != "" && (from.Hold != to.Hold || from.state.Destination != to.state.Destination) {
		events = append(events, Event{Warning: true, Reason: MoveHeld, Message: heldNotice(to.state)})
	}
	return events
}

// removeAgent removes what garbage collection will not: works that have no owner, because they were
// being protected or the MCA was deleted with the orphan policy.
func (in installation) removeAgent() outcome {
	return removing(living(in.payload())...)
}

func (s Snapshot) displayName() string {
	return cmp.Or(s.Addon.DisplayName, s.Addon.Name)
}
