package lease

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// noticeInterval is how soon a change of the wanted addons is noticed. Looking costs no request.
const noticeInterval = 100 * time.Millisecond

// Claims are the addons that a leader has to itself. A nil Claims holds every addon.
type Claims struct {
	lock   *lock
	period time.Duration
	held   atomic.Pointer[[]string]

	// The rest is Keep's. rivals holds by addon the lease that was last logged.
	wanted    []string
	due       time.Time
	rivals    map[string]string
	shortView bool
}

// Holds reports whether this process may write for the addon.
func (c *Claims) Holds(addon string) bool {
	if c == nil {
		return true
	}
	held := c.held.Load()
	return held != nil && slices.Contains(*held, addon)
}

// Keep claims the wanted addons, which must be sorted. It returns after a first try, and goes on until the context ends.
func (c *Claims) Keep(ctx context.Context, wanted func() []string) {
	if c == nil {
		return
	}
	c.rivals = map[string]string{}
	c.attend(ctx, wanted())
	go wait.UntilWithContext(ctx, func(ctx context.Context) { c.attend(ctx, wanted()) }, noticeInterval)
}

// attend also looks while it holds all that it wants: a lease that was deleted has hidden its addons from others.
func (c *Claims) attend(ctx context.Context, wanted []string) {
	if slices.Equal(wanted, c.wanted) && time.Now().Before(c.due) {
		return
	}
	held, err := c.claim(ctx, wanted)
	if err == nil {
		c.held.Store(&held)
	} else if ctx.Err() == nil {
		logr.FromContextOrDiscard(ctx).Error(err, "Cannot check which addons other managers serve")
	}
	if c.wanted, c.due = wanted, time.Now().Add(c.period); err != nil || len(held) < len(wanted) {
		// Two that have both stepped back must not come again together.
		c.due = time.Now().Add(wait.Jitter(tryInterval, 1))
	}
}

// claim looks again after each write. Of two managers that list an addon at once, at least one then sees the other.
func (c *Claims) claim(ctx context.Context, addons []string) ([]string, error) {
	for {
		roster, err := c.read(ctx)
		if err != nil {
			return nil, err
		}
		addons = slices.DeleteFunc(slices.Clone(addons), func(addon string) bool { return c.yields(ctx, addon, roster.rival(c.lock.Describe(), addon)) })
		if before := c.held.Load(); before != nil {
			c.held.Store(new(slices.DeleteFunc(slices.Clone(*before), func(addon string) bool { return !slices.Contains(addons, addon) })))
		}
		if wrote, err := c.lock.publish(ctx, addons); err != nil || !wrote {
			return addons, err
		}
	}
}

func (c *Claims) yields(ctx context.Context, addon, rival string) bool {
	if rival != "" && rival != c.rivals[addon] {
		logr.FromContextOrDiscard(ctx).Info("Another manager serves the addon, so this one leaves it alone until that stops", "addon", addon, "lease", rival)
	}
	c.rivals[addon] = rival
	return rival != ""
}

// read makes do with the leases that the manager may list.
func (c *Claims) read(ctx context.Context) (Roster, error) {
	r := Roster{now: time.Now()}
	err := r.add(ctx, c.lock.leases, metav1.NamespaceAll, managerLabel)
	if apierrors.IsForbidden(err) && !c.shortView {
		c.shortView = true
		logr.FromContextOrDiscard(ctx).Info("This manager may not list all Leases, and so may not notice another that serves one of its addons")
	}
	if err == nil || apierrors.IsForbidden(err) {
		err = r.add(ctx, c.lock.leases, c.lock.namespace, "")
	}
	if apierrors.IsForbidden(err) {
		return r, nil
	}
	return r, err
}
