package work

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
)

// An agent that replaces a whole object drops the work agent's owner reference. Until the work is
// applied again, which can take six minutes, an uninstall or a move would leave the object behind.

// reappliedPrefix starts the label that a work gets for each object that has lost its owner.
const reappliedPrefix = stored.Prefix + "reapplied-"

var ownershipFeedback = []workv1.JsonPath{{Name: "uid", Path: ".metadata.uid"}, OwnersFeedback()}

// FilledIn reports whether the agent writes the object, and it is to go with its work.
func (i Item) FilledIn() bool {
	return slices.Equal(i.Feedback, ownershipFeedback)
}

// Owned returns the UID of an object that the agent fills in, if the work was last seen to be its only owner and
// so would delete it. Otherwise it returns "".
func (s *Seen) Owned(entry Entry) string {
	owners := entry.Owners()
	if entry.Orphaned || len(owners) != 1 || !strings.HasSuffix(owners[0], "-"+s.Name) {
		return ""
	}
	return entry.Feedback.Text("uid")
}

// reapplyLabels make the work agent apply the work at once, as any change of a label does. An object
// gets its label once and keeps it, so an agent that replaces it again and again causes no more writes.
// One that has content in the chart gets none, since applying that would undo what the agent wrote.
func reapplyLabels(items []Item, seen *Seen) map[string]string {
	labels := map[string]string{}
	for _, item := range items {
		if !item.empty || !item.FilledIn() {
			continue
		}
		entry, _ := seen.Entry(item.ID)
		uid := entry.Feedback.Text("uid")
		sum := sha256.Sum256([]byte(uid))
		key := fmt.Sprintf("%s%x", reappliedPrefix, sum[:6])
		if lost := uid != "" && len(entry.Owners()) == 0 && !entry.Missing; lost || seen.Labels[key] != "" {
			labels[key] = "true"
		}
	}
	return labels
}
