package work

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	workv1 "open-cluster-management.io/api/work/v1"
)

// An agent that replaces a whole object drops the work agent's owner reference. Until the work is
// applied again, which can take six minutes, an uninstall or a move would leave the object behind.

// reappliedPrefix starts the label that a work gets for each object that has lost its owner.
const reappliedPrefix = keyPrefix + "reapplied-"

var ownershipFeedback = []workv1.JsonPath{
	{Name: "uid", Path: ".metadata.uid"},
	{Name: "owner", Path: `.metadata.ownerReferences[?(@.kind=="AppliedManifestWork")].name`},
}

// FilledIn reports whether the agent writes the object, and it is to go with its work.
func (i Item) FilledIn() bool {
	return slices.Equal(i.Feedback, ownershipFeedback)
}

// Owned returns the UID of an object that the agent fills in, if the work was last seen to own it and
// so would delete it. Otherwise it returns "".
func (s *Seen) Owned(entry Entry) string {
	if entry.Orphaned || !strings.HasSuffix(entry.Feedback.Text("owner"), "-"+s.Name) {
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
		if lost := uid != "" && entry.Feedback.Text("owner") == "" && !entry.Missing; lost || seen.Labels[key] != "" {
			labels[key] = "true"
		}
	}
	return labels
}
