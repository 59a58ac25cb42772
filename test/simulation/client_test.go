package simulation_test

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/execute"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// client is the executor's hub. Anything may happen before each of its requests arrives.
type client struct {
	*world
	addon int
	// turn returns when the request arrives, or false when the manager was killed first.
	turn func() bool
	// overlooked is an MCA that the hub had when the pass began, and the caches did not.
	overlooked types.UID
	// installed and allowed are what the caches said of the addon and its moves, and abandoned what the hub said when it was last read.
	installed, allowed, abandoned bool
	// consent and works are from the caches too.
	consent bool
	works   []*stored
	// blind is true when they lack a stripped work.
	blind bool
}

func (c *client) FindWorks(_ context.Context, _ string, names []string) (found []*work.Seen, absent []string, _ error) {
	for _, name := range names {
		if live := c.hub.work(name); live != nil {
			found = append(found, live.seen())
		} else {
			absent = append(absent, name)
		}
	}
	return found, absent, nil
}

func (c *client) RolloutUnderWay() bool {
	return c.now.Before(c.hub.busyUntil)
}

func (c *client) Live(_ context.Context, s plan.Snapshot) (execute.Live, error) {
	if !c.turn() {
		return execute.Live{}, context.Canceled
	}
	c.abandoned = c.hub.abandoned(c.addon)
	live := execute.Live{Abandoned: c.abandoned}
	if mca := c.hub.mcas[c.addon]; mca != nil {
		live.MCA = &mca.ObjectMeta
	}
	for _, w := range c.hub.works {
		live.Works = append(live.Works, w.served())
	}
	if !live.Matches(s) {
		c.total["write: not confirmed"]++
	}
	return live, nil
}

func (c *client) conflict() error {
	c.total["write: conflict"]++
	return apierrors.NewConflict(schema.GroupResource{}, "", nil)
}

func (c *client) Apply(_ context.Context, write work.Write) error {
	if !c.turn() {
		return context.Canceled
	}
	m, before := &c.manager, c.hub.work(write.Work.Name)
	if !c.applyWrite(c.addon, write) {
		return c.conflict()
	}
	m.writes, m.passWrote = m.writes+1, true
	c.checkStripped(before, write)
	c.checkRemoval(c.overlooked, before, write)
	c.total["write: "+string(write.Verb)]++
	c.log("berth: %s %s %s%s", write.Verb, write.Work.Name, write.Work.Annotations["berth.dev/guard"], write.Work.Annotations["berth.dev/state"])
	if write.Verb == work.Delete {
		if applied := c.agent.appliedWork(write.Work.Name); applied != nil {
			applied.uninstalled, applied.abandoned = !c.installed, !c.installed && (c.manager.cmas[c.addon] == nil || !c.hub.attached())
		}
		if !c.installed && before.seen().Role() == work.Rights {
			c.noteRightsWithdrawn(c.addon)
		}
		// The controller waits for its caches to show every write but a delete.
		return nil
	}
	after := c.hub.work(write.Work.Name)
	if after.inherited() {
		c.deliverWorks(&m.inherited)
	} else {
		c.deliverWorks(&m.own)
	}
	c.notePermits(after)
	if after.seen().Role() == work.Look {
		return nil
	}
	c.checkWrite(before, after)
	c.checkChange(c, before, after)
	c.passWrite(write.Verb, before, after)
	return nil
}

func (c *client) Record(_ context.Context, _ plan.Snapshot, event plan.Event, _ string) error {
	c.total["event: "+string(event.Reason)]++
	c.log("berth: %s", event.Message)
	return nil
}

func (c *client) SetInstalledIn(_ context.Context, mca *addonv1.ManagedClusterAddOn, namespace string) error {
	return c.writeMCA(mca, func(mca *addonv1.ManagedClusterAddOn) {
		c.log("berth: %s is installed in %q", mca.Name, namespace)
		if metav1.SetMetaDataAnnotation(&mca.ObjectMeta, plan.InstalledInAnnotation, namespace); namespace == "" {
			delete(mca.Annotations, plan.InstalledInAnnotation)
		}
	})
}

func (c *client) SetStatus(_ context.Context, mca *addonv1.ManagedClusterAddOn, status *addonv1.ManagedClusterAddOnStatus) error {
	return c.writeMCA(mca, func(mca *addonv1.ManagedClusterAddOn) { mca.Status = *status })
}

func (c *client) writeMCA(seen *addonv1.ManagedClusterAddOn, change func(*addonv1.ManagedClusterAddOn)) error {
	if !c.turn() {
		return context.Canceled
	}
	if live := c.hub.mcas[c.addon]; live == nil || live.ResourceVersion != seen.ResourceVersion {
		return c.conflict()
	}
	c.hub.editMCA(c.addon, change)
	c.manager.writes++
	c.deliverMCA(c.addon)
	return nil
}
