package hub

import (
	"sync"
	"time"
)

// rolloutMeter remembers when OCM last assigned configurations.
type rolloutMeter struct {
	mu     sync.Mutex
	recent [10]time.Time
}

func (m *rolloutMeter) tick() {
	m.mu.Lock()
	defer m.mu.Unlock()
	copy(m.recent[:], m.recent[1:])
	m.recent[len(m.recent)-1] = time.Now()
}

// RolloutUnderWay reports whether OCM's addon manager is in a pass over many addons. It patches them one
// at a time from a snapshot, and each patch fails if anyone has written that addon since.
func (c *Cache) RolloutUnderWay() bool {
	c.rollout.mu.Lock()
	defer c.rollout.mu.Unlock()
	// On a busy hub that pass is slow, and gives way the most.
	recent := &c.rollout.recent
	return time.Since(recent[0]) < 10*time.Second && time.Since(recent[len(recent)-1]) < 2*time.Second
}
