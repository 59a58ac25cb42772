package controllers

import (
	"context"
	"sync"

	"github.com/berth-addon/berth/internal/execute"
	"github.com/berth-addon/berth/pkg/work"
)

// turns lets a pass write a cluster's works only if no other has since its snapshot, because addons may share a namespace.
// Planning takes no lock, or one addon's slow render would hold up the cluster's others.
type turns struct {
	clusters sync.Map
}

type clusterTurns struct {
	sync.Mutex
	// taken counts the passes that have written.
	taken int
}

// turn is the hub of one pass.
type turn struct {
	execute.Hub
	cluster *clusterTurns
	// after is the number of turns that the snapshot can show.
	after   int
	writing bool
}

// begin must come before the check that the caches are current, and so before the snapshot.
func (t *turns) begin(cluster string, hub execute.Hub) *turn {
	found, _ := t.clusters.LoadOrStore(cluster, &clusterTurns{})
	c := found.(*clusterTurns)
	c.Lock()
	defer c.Unlock()
	return &turn{Hub: hub, cluster: c, after: c.taken}
}

// Apply takes the turn with the first write.
func (t *turn) Apply(ctx context.Context, write work.Write) error {
	if !t.writing {
		t.cluster.Lock()
		if t.cluster.taken != t.after {
			t.cluster.Unlock()
			return execute.ErrStale
		}
		t.cluster.taken++
		t.writing = true
	}
	return t.Hub.Apply(ctx, write)
}

func (t *turn) end() {
	if t.writing {
		t.cluster.Unlock()
	}
}
