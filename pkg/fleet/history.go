package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/berth-addon/berth/internal/revision"
)

// HistoryEntry is one revision in an addon's history.
type HistoryEntry struct {
	Revision   int64     `json:"revision"`
	Definition string    `json:"definition"`
	Created    time.Time `json:"created,omitzero"`
	Version    string    `json:"version,omitempty"`
	Digest     string    `json:"digest"`
	// Current is true for the spec that the AddonDefinition has now.
	Current bool `json:"current,omitempty"`
	// Clusters have completed this revision and no later change. Failed have failed to go to it.
	Clusters []string `json:"clusters,omitempty"`
	Failed   []string `json:"failed,omitempty"`

	id revision.ID
}

// History lists the addon's revisions, the oldest first.
func (h Hub) History(addonName string) []HistoryEntry {
	running, failed := map[revision.ID][]string{}, map[revision.ID][]string{}
	for _, cluster := range h.installations(addonName) {
		if mca := h.mca(addonName, cluster); mca != nil {
			_, applied := revision.Progress(mca)
			running[applied] = append(running[applied], cluster)
			if id, has := revision.FailedOn(mca); has {
				failed[id] = append(failed[id], cluster)
			}
		}
	}
	entries := []HistoryEntry{}
	for _, r := range slices.SortedFunc(maps.Values(h.Revisions), revision.ByNumber) {
		if r.Addon == addonName {
			entries = append(entries, HistoryEntry{
				Revision: r.Number, Definition: r.Definition, Created: r.Created, Version: r.Version, Digest: r.Digest,
				Current: h.Definitions[r.Definition].ID == r.ID, Clusters: running[r.ID], Failed: failed[r.ID], id: r.ID,
			})
		}
	}
	return entries
}

// Earlier returns the revision of that number, or for 0 the one to go back to.
func (h Hub) Earlier(addonName string, number int64) (revision.Revision, error) {
	entries := h.History(addonName)
	if number == 0 {
		entry, err := previous(entries)
		return h.Revisions[entry.id], err
	}
	if i := slices.IndexFunc(entries, func(e HistoryEntry) bool { return e.Revision == number }); i >= 0 {
		return h.Revisions[entries[i].id], nil
	}
	return revision.Revision{}, fmt.Errorf("it has no revision %d", number)
}

// previous is what the most clusters still run while a rollout is unfinished, since the revision
// before the current one may have failed too. Otherwise it is that one.
func previous(entries []HistoryEntry) (HistoryEntry, error) {
	if slices.ContainsFunc(entries, func(e HistoryEntry) bool { return e.Definition != entries[0].Definition }) {
		return HistoryEntry{}, errors.New("it has several AddonDefinitions, so name a revision")
	}
	var candidates []HistoryEntry
	past := false
	for _, e := range entries {
		if past = past || e.Current; !e.Current && (!past || len(e.Clusters) > 0) {
			candidates = append(candidates, e)
		}
	}
	current := slices.IndexFunc(entries, func(e HistoryEntry) bool { return e.Current })
	if len(candidates) == 0 {
		return HistoryEntry{}, errors.New("it has no revision before the current one")
	}
	best := slices.MaxFunc(candidates, func(a, b HistoryEntry) int {
		return cmp.Or(cmp.Compare(len(a.Clusters), len(b.Clusters)), cmp.Compare(a.Revision, b.Revision))
	})
	if current >= 0 && best.Revision > entries[current].Revision {
		// Running the command twice must not send the fleet to the revision that it is leaving.
		return HistoryEntry{}, fmt.Errorf("it is still going back from revision %d to %d, so name a revision", best.Revision, entries[current].Revision)
	}
	return best, nil
}
