package plan

import (
	"cmp"
	"fmt"
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/work"
)

// install brings the payload works in line with the intent, once nothing stands in the way.
func (c *pass) install(intent *Intent) {
	works := c.payload()
	rights := c.work(work.Name(c.Addon.Name, work.Rights, "0"))
	awaited := slices.Concat(works, c.own(work.Rights))
	if i := slices.IndexFunc(awaited, (*work.Seen).Terminating); i >= 0 {
		// Its objects may include an agent, and two must not run side by side. A rights work that is
		// going can record no grant, so the work agent might never be able to remove what it is given.
		c.note(WorksTerminating, "ManifestWork %s is still being deleted, and nothing is deployed until it is gone. If this lasts, look at the finalizers of its objects.", awaited[i].Name)
		// The work may be waiting for a right that went with an earlier ClusterManagementAddOn.
		c.grant(work.Grants(intent.Items), rights)
		return
	}
	_, running := c.Running("")
	if to := intent.To; !to.Fixed {
		if why := c.unusable(to.Namespace, running && intent.From.Namespace != to.Namespace); why != "" {
			c.note(NamespaceUnusable, "Waiting for namespace %s: %s.", to.Namespace, why)
			return
		}
		if intent.wish.AwaitedIn(c.namespaceWork(to.Namespace)) {
			c.note(NamespaceUnusable, "Waiting for namespace %s: the work agent has not confirmed its labels and annotations.", to.Namespace)
			return
		}
	}
	c.grant(work.Grants(intent.Items), rights)

	bins := work.Pack(c.Addon.Name, intent.Items, c.own(work.CRDs, work.Agent, work.Optional))
	spacers, err := work.Spacers(c.Addon.Name, bins, works)
	if err != nil {
		c.note(RenderFailed, "%s", sentence(err.Error()))
		return
	}
	events := c.announce(intent, running)
	// A spacer must exist before an inherited work loses its label.
	for _, bin := range slices.Concat(spacers, bins) {
		switch {
		case bin.Blocked:
		case len(bin.Items) == 0:
			c.remove(bin.Seen, nil)
		case bin.Role == work.Spacer:
			c.write(c.desired(bin, intent.stamped(map[string]string{})), bin.Seen)
		case bin.Role != work.Agent:
			c.write(c.desired(bin, nil), bin.Seen)
		case c.write(c.desired(bin, intent.stamped(intent.To.annotations())), bin.Seen, events...):
			events = nil
		}
	}
}

func (c *pass) desired(bin *work.Bin, annotations map[string]string) work.Desired {
	return work.Desired{
		Cluster: c.Cluster, Name: bin.Name, Addon: c.Addon.Name, Role: bin.Role,
		Annotations: annotations, Owner: c.ownedByMCA(), Items: bin.Items,
	}
}

// stamped adds the config hash, which OCM wants on every work that has its addon label.
func (i *Intent) stamped(annotations map[string]string) map[string]string {
	if i.hashes != "" {
		annotations[workv1.ManifestConfigSpecHashAnnotationKey] = i.hashes
	}
	return annotations
}

// announce returns the events for the first write of an agent work.
func (c *pass) announce(intent *Intent, running bool) []Event {
	from, to, name := intent.From, intent.To, c.displayName()
	var events []Event
	if slices.ContainsFunc(c.own(work.Agent), (*work.Seen).Inherited) {
		events = append(events, Event{Reason: TakenOver, Message: fmt.Sprintf(
			"Took over %s from its previous manager. Berth will never delete namespace %s.", name, from.Namespace)})
	}
	switch {
	case !running:
		events = append(events, Event{Reason: NamespaceResolved, Message: fmt.Sprintf("Installing %s in namespace %s, %s.", name, to.Namespace, to.Why)})
	case from.Namespace != to.Namespace:
		events = append(events, Event{Reason: AgentMoved, Message: fmt.Sprintf("Moving %s from namespace %s to %s, %s.", name, from.Namespace, to.Namespace, to.Why)})
	}
	if to.Hold != "" && !slices.Contains(from.Notices, to.Notices[0]) {
		events = append(events, Event{Warning: true, Reason: MoveHeld, Message: to.Notices[0]})
	}
	return events
}

// uninstall removes what garbage collection will not: works that have no owner, because they were
// being protected or the MCA was deleted with the orphan policy. Then it revokes the extra rights.
func (c *pass) uninstall() {
	works := c.payload()
	if len(works) == 0 {
		c.grant(nil, nil)
	}
	for _, seen := range living(works) {
		c.remove(seen, nil)
	}
}

// grant keeps the work agent's extra rights at what is needed, and what previous still has to remove.
func (c *pass) grant(needed []work.Grant, previous *work.Seen) {
	seen := c.work(work.Name(c.Addon.Name, work.Rights, "0"))
	if seen == nil && len(needed) == 0 || seen != nil && seen.Terminating() {
		return
	}
	desired, spent, err := work.RightsWork(c.Cluster, c.Addon.Name, needed, previous)
	if err != nil {
		c.note(RenderFailed, "%s", sentence(err.Error()))
		return
	}
	desired.Owner = c.ownedByCMA()
	switch written := c.write(desired, seen); {
	case spent && written:
		c.plan.Confirm = true
	case spent && (seen.Answered || !seen.Noticed()):
		c.remove(seen, nil)
	}
}

func (s Snapshot) displayName() string {
	return cmp.Or(s.Addon.DisplayName, s.Addon.Name)
}
