package simulation_test

import (
	"errors"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/plan"
)

// loss is a part of an AddonDefinition that the hub lacks.
type loss string

const (
	lostDefinition loss = "definition"
	lostRevision   loss = "revision"
)

// withLostDefinition gives the first addon what the manager would for such a loss.
func (w *world) withLostDefinition(a int, s plan.Snapshot) plan.Snapshot {
	if a != 0 || w.definitionLost == "" {
		return s
	}
	s.Definition = resolve.Assignment{RevisionID: revision.ID{Definition: s.Addon.Name, Hash: "hash"}, Deleted: w.definitionLost == lostDefinition}
	if w.definitionLost == lostRevision {
		s.Addon, s.SourceErr = revision.StandIn(s.Addon.Name, nil), errors.New("the addon's source is not loaded")
	}
	return s
}

func (w *world) setDefinitionLost(lost loss) {
	if w.definitionLost != lost {
		w.definitionLost, w.manager.woken[0] = lost, true
	}
}

func (w *world) checkLostDefinition() {
	lost := []loss{lostDefinition, lostRevision}[w.dice.IntN(2)]
	w.checkLost(string(lost), func() { w.setDefinitionLost(lost) })
}
